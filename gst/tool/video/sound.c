#include "video/sound.h"

#include <gst/audio/audio.h>

#include "video/chain.h"
#include "video/report.h"
#include "video/track.h"

#define POSITION(name) GST_AUDIO_CHANNEL_POSITION_MASK (name)
#define SIDES (POSITION (SIDE_LEFT) | POSITION (SIDE_RIGHT))
#define REARS (POSITION (REAR_LEFT) | POSITION (REAR_RIGHT))
#define BACK POSITION (REAR_CENTER)
#define LFE POSITION (LFE1)
#define STEREO (POSITION (FRONT_LEFT) | POSITION (FRONT_RIGHT))
#define FRONTS (STEREO | POSITION (FRONT_CENTER))

#define BITRATE_PER_CHANNEL 80000
#define VORBIS_QUALITY 0.5

/* avenc_aac puts this much silence ahead of the sound, and does not tell the muxer. */
#define AAC_DELAY (1024 * GST_SECOND / 48000)

typedef struct {
  gint channels;
  guint64 mask; /* 0 if the channels have no positions. */
} Layout;

typedef struct {
  const gchar *encoder;
  Layout copy;
  GstAudioInfo named; /* The present input, as name_channels() described it. */
} Plan;

/* The encoders' caps take more than this, but opusenc shuffles the channels of other layouts, and
 * avenc_aac describes them in a way that players misread. The first for each count is the usual. */
static const struct {
  Layout layout;
  const gchar *encoders[4];
} layouts[] = {
  { { 8, FRONTS | LFE | REARS | SIDES }, { "avenc_aac", "vorbisenc" } },
  { { 7, FRONTS | LFE | BACK | SIDES }, { "vorbisenc" } },
  { { 6, FRONTS | LFE | REARS }, { "avenc_aac", "opusenc" } },
  { { 5, FRONTS | REARS }, { "avenc_aac", "vorbisenc" } },
  { { 4, STEREO | REARS }, { "avenc_aac", "opusenc" } },
  { { 4, FRONTS | BACK }, { "avenc_aac" } },
  { { 3, FRONTS }, { "avenc_aac", "opusenc" } },
};

static Layout
read_layout (const GstCaps *caps)
{
  const GstStructure *fields = gst_caps_get_structure (caps, 0);
  Layout layout = { 2, 0 };

  gst_structure_get_int (fields, "channels", &layout.channels);
  if (layout.channels > 2)
    gst_structure_get (fields, "channel-mask", GST_TYPE_BITMASK, &layout.mask, NULL);
  /* Formats differ in what they call a single pair of surround speakers. */
  if ((layout.mask & (SIDES | REARS | BACK)) == SIDES)
    layout.mask ^= SIDES | REARS;
  return layout;
}

static void
write_layout (GstCaps *caps, Layout layout)
{
  gst_caps_set_simple (caps, "channels", G_TYPE_INT, layout.channels, NULL);
  if (layout.channels > 1)
    gst_caps_set_simple (caps, "channel-mask", GST_TYPE_BITMASK, layout.mask, NULL);
}

static Layout
usual_layout (gint channels)
{
  if (channels <= 2)
    return (Layout){ channels, STEREO };
  for (gsize i = 0; i < G_N_ELEMENTS (layouts); i++) {
    if (layouts[i].layout.channels == channels)
      return layouts[i].layout;
  }
  /* So many are to be mixed, for which any positions will do. */
  return (Layout){ channels, G_MAXUINT64 >> (64 - MIN (channels, 64)) };
}

static gboolean
has_room (const gchar *encoder, gint channels)
{
  g_autoptr (GstElementFactory) factory = gst_element_factory_find (encoder);
  g_autoptr (GstCaps) caps =
      gst_caps_new_simple ("audio/x-raw", "channels", G_TYPE_INT, channels, NULL);

  return factory && gst_element_factory_can_sink_any_caps (factory, caps);
}

/* Keeps as many channels as can be kept, at their own positions if possible. */
static Plan
plan_track (Layout source, const gchar *const *encoders)
{
  Plan plan = { encoders[0], .copy = usual_layout (MIN (source.channels, 2)) };

  for (gsize i = 0; i < G_N_ELEMENTS (layouts); i++) {
    Layout layout = layouts[i].layout;
    gboolean is_better = layout.channels <= source.channels &&
        (layout.channels > plan.copy.channels || layout.mask == source.mask);

    for (const gchar *const *encoder = encoders; is_better && *encoder; encoder++) {
      if (g_strv_contains (layouts[i].encoders, *encoder) && has_room (*encoder, layout.channels))
        plan = (Plan){ *encoder, .copy = layout };
    }
  }
  return plan;
}

/* Names the channels, so that audioconvert passes on one for one those that the copy has room for,
 * and can mix any others. */
static GstPadProbeReturn
name_channels (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  Plan *plan = data;
  GstCaps *given;

  if (GST_EVENT_TYPE (info->data) != GST_EVENT_CAPS)
    return GST_PAD_PROBE_OK;
  gst_event_parse_caps (info->data, &given);

  Layout layout = read_layout (given);
  if (layout.channels == plan->copy.channels) {
    if (layout.mask && layout.mask != plan->copy.mask)
      video_post_note (GST_PAD_PARENT (pad),
          "has %d sound channels in a layout that the copy cannot name; it keeps them in order",
          layout.channels);
    layout = plan->copy;
  } else {
    if (layout.channels > plan->copy.channels)
      video_post_note (GST_PAD_PARENT (pad), "has %d sound channels, which the copy mixes into %d",
          layout.channels, plan->copy.channels);
    /* audioconvert drops the channels at positions that it does not know. */
    if (!layout.mask || layout.mask & ~(FRONTS | LFE | REARS | SIDES | BACK))
      layout = usual_layout (layout.channels);
  }

  g_autoptr (GstCaps) caps = gst_caps_copy (given);
  write_layout (caps, layout);
  gst_audio_info_from_caps (&plan->named, caps);
  gst_event_unref (info->data);
  info->data = gst_event_new_caps (caps);
  return GST_PAD_PROBE_OK;
}

/* A planar buffer repeats its caps in a meta, and the two must agree. */
static GstPadProbeReturn
name_planes (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  if (gst_buffer_get_audio_meta (info->data)) {
    info->data = gst_buffer_make_writable (info->data);
    gst_buffer_get_audio_meta (info->data)->info = ((Plan *) data)->named;
  }
  return GST_PAD_PROBE_OK;
}

/* audiorate fills a gap with silence only once it has had a buffer, for which an empty one does. A
 * new segment makes it start afresh, after a gap that is too long to fill. */
static GstPadProbeReturn
prepare_gap (GstPad *pad, GstPadProbeInfo *info, gpointer unused)
{
  GstClockTime start, duration;

  if (GST_EVENT_TYPE (info->data) != GST_EVENT_GAP)
    return GST_PAD_PROBE_OK;
  gst_event_parse_gap (info->data, &start, &duration);
  if (duration > VIDEO_MAX_SILENCE) {
    GstSegment rest;

    start += duration;
    gst_segment_init (&rest, GST_FORMAT_TIME);
    rest.start = rest.time = rest.base = start;
    gst_pad_send_event (pad, gst_event_new_segment (&rest));
  }

  GstBuffer *empty = gst_buffer_new ();
  GST_BUFFER_PTS (empty) = start;
  gst_pad_chain (pad, empty);
  return GST_PAD_PROBE_OK;
}

GPtrArray *
video_add_sound_branch (
    GstElement *pipeline, const GstCaps *caps, const gchar *const *encoders, GError **error)
{
  Plan plan = plan_track (read_layout (caps), encoders);
  const gchar *const descriptions[] = { "queue", "audioconvert", "audioresample", "capsfilter",
    "audiorate skip-to-first=true", "audioconvert", plan.encoder, NULL };
  GPtrArray *chain = video_add_chain (pipeline, NULL, descriptions, error);

  if (!chain)
    return NULL;

  /* Every encoder takes 48 kHz. */
  g_autoptr (GstCaps) shape = gst_caps_from_string (
      "audio/x-raw,format=" GST_AUDIO_NE (F32) ",layout=interleaved,rate=48000");
  write_layout (shape, plan.copy);
  g_object_set (chain->pdata[3], "caps", shape, NULL);
  if (g_str_equal (plan.encoder, "vorbisenc"))
    g_object_set (chain->pdata[6], "quality", VORBIS_QUALITY, NULL);
  else
    g_object_set (
        chain->pdata[6], "bitrate", MAX (plan.copy.channels, 2) * BITRATE_PER_CHANNEL, NULL);

  if (g_str_equal (plan.encoder, "avenc_aac")) {
    g_autoptr (GstPad) pad = gst_element_get_static_pad (chain->pdata[6], "src");

    gst_pad_set_offset (pad, -AAC_DELAY);
  }

  Plan *kept = g_memdup2 (&plan, sizeof plan);
  g_object_set_data_full (chain->pdata[0], "plan", kept, g_free);
  video_add_probe (
      chain->pdata[0], "src", GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, name_channels, kept);
  video_add_probe (chain->pdata[0], "src", GST_PAD_PROBE_TYPE_BUFFER, name_planes, kept);
  video_add_probe (chain->pdata[4], "sink", GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, prepare_gap, NULL);
  return chain;
}
