/* avdec's own skip-frame property passes FFmpeg values that it no longer heeds. */
#include "video/thinning.h"

#include <gst/base/gstbytereader.h>

/* A longer step between frames would be reported as a gap in the video. */
#define MAX_SPACING (200 * GST_MSECOND)

#define NAL_REF_IDC 0x60
#define NAL_TYPE 0x1f
#define NAL_SLICE 1

typedef struct {
  guint64 spacing_ns;
  GstClockTime frame_ns; /* 0 if the stream is to be left whole. */
  guint length_bytes;    /* Before each NAL unit; 0 for start codes. */
} Thinning;

static void
take_caps (Thinning *self, const GstCaps *caps)
{
  const GstStructure *fields = gst_caps_get_structure (caps, 0);
  const gchar *interlacing = gst_structure_get_string (fields, "interlace-mode");
  g_autoptr (GstBuffer) config = NULL;
  gint rate_n = 0, rate_d = 1;
  guint8 length = 0;

  gst_structure_get_fraction (fields, "framerate", &rate_n, &rate_d);
  gst_structure_get (fields, "codec_data", GST_TYPE_BUFFER, &config, NULL);
  self->length_bytes = config && gst_buffer_extract (config, 4, &length, 1) ? (length & 3) + 1 : 0;
  /* The two fields of a frame may come apart, and go together or not at all. */
  self->frame_ns = rate_n > 0 && (!interlacing || g_str_equal (interlacing, "progressive"))
      ? gst_util_uint64_scale_int_ceil (GST_SECOND, rate_d, rate_n)
      : 0;
}

/* Moves @units on to the next NAL unit, and gets its first byte. */
static gboolean
next_header (const Thinning *self, GstByteReader *units, guint8 *header)
{
  guint left = gst_byte_reader_get_remaining (units), size = 0;

  if (left <= 4)
    return FALSE;
  if (self->length_bytes == 0) {
    gint at = gst_byte_reader_masked_scan_uint32 (units, 0xffffff00, 0x00000100, 0, left);

    return at >= 0 && gst_byte_reader_skip (units, at + 3) &&
        gst_byte_reader_get_uint8 (units, header);
  }
  for (guint i = 0; i < self->length_bytes; i++)
    size = size << 8 | gst_byte_reader_get_uint8_unchecked (units);
  return gst_byte_reader_peek_uint8 (units, header) && gst_byte_reader_skip (units, size);
}

static gboolean
is_disposable (const Thinning *self, GstBuffer *buffer)
{
  gboolean has_slice = FALSE, is_needed = FALSE;
  GstMapInfo map;

  if (!gst_buffer_map (buffer, &map, GST_MAP_READ))
    return FALSE;

  GstByteReader units = { .data = map.data, .size = map.size };
  for (guint8 header; !is_needed && next_header (self, &units, &header);) {
    has_slice |= (header & NAL_TYPE) == NAL_SLICE;
    is_needed = header & NAL_REF_IDC;
  }
  gst_buffer_unmap (buffer, &map);
  return has_slice && !is_needed;
}

static GstPadProbeReturn
on_data (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  Thinning *self = data;
  GstCaps *caps;

  if (info->type & GST_PAD_PROBE_TYPE_BUFFER) {
    GstBuffer *buffer = info->data;

    if (self->frame_ns > 0 && GST_BUFFER_PTS_IS_VALID (buffer) && !GST_BUFFER_IS_DISCONT (buffer) &&
        GST_BUFFER_PTS (buffer) % self->spacing_ns >= self->frame_ns &&
        is_disposable (self, buffer))
      return GST_PAD_PROBE_DROP;
  } else if (GST_EVENT_TYPE (info->data) == GST_EVENT_CAPS) {
    gst_event_parse_caps (info->data, &caps);
    take_caps (self, caps);
  }
  return GST_PAD_PROBE_OK;
}

static void
on_element_added (GstBin *pipeline, GstBin *bin, GstElement *element, gpointer thinning)
{
  GstElementFactory *factory = gst_element_get_factory (element);

  if (!factory || !g_str_equal (GST_OBJECT_NAME (factory), "avdec_h264"))
    return;

  g_autoptr (GstPad) pad = gst_element_get_static_pad (element, "sink");
  gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_BUFFER | GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, on_data,
      g_memdup2 (thinning, sizeof (Thinning)), g_free);
}

static void
free_thinning (gpointer thinning, GClosure *closure)
{
  g_free (thinning);
}

void
video_thin_out (GstElement *pipeline, guint64 spacing_ns)
{
  Thinning thinning = { .spacing_ns = MIN (spacing_ns, MAX_SPACING) };

  g_signal_connect_data (pipeline, "deep-element-added", G_CALLBACK (on_element_added),
      g_memdup2 (&thinning, sizeof thinning), free_thinning, 0);
}
