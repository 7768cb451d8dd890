/* The formats and memory that hardware decoders give. A file in memory stands in for a DMABuf:
 * GStreamer maps both in the same way. */
#include <fcntl.h>
#include <gst/allocators/allocators.h>
#include <sys/mman.h>
#include <unistd.h>

#include "faceident/canvas.h"
#include "image/view.h"
#include "rig.h"

#define NAMING "faceident gallery=@/people"
#define FRAMES_TO_NAME 4
#define DMABUF "video/x-raw(memory:DMABuf)"
#define VA_MEMORY "video/x-raw(memory:VAMemory)"
#define SHAPE ", width=320, height=240, framerate=25/1"

static const struct {
  const gchar *caps;
  GstVideoFormat meta_format;
} decoders[] = {
  { DMABUF ", format=P010_10LE" SHAPE, GST_VIDEO_FORMAT_P010_10LE },
  { VA_MEMORY ", format=P010_10LE" SHAPE, GST_VIDEO_FORMAT_P010_10LE },
#if GST_CHECK_VERSION(1, 24, 0)
  { DMABUF ", format=DMA_DRM, drm-format=P010" SHAPE, GST_VIDEO_FORMAT_P010_10LE },
  { DMABUF ", format=DMA_DRM, drm-format=P010" SHAPE, GST_VIDEO_FORMAT_DMA_DRM },
#endif
};

/* Rows and planes aligned as a decoder aligns them. */
static GstVideoInfo
surface_info (void)
{
  GstVideoInfo info = rig_info (GST_VIDEO_FORMAT_P010_10LE, 320, 240);

  fail_unless (gst_video_info_align (
      &info, &(GstVideoAlignment){ .padding_right = 64, .padding_bottom = 16 }));
  return info;
}

/* Grace, in a file that is open as @mode says. */
static GstBuffer *
make_surface (const GstVideoInfo *info, gint mode)
{
  g_autoptr (GdkPixbuf) scene = rig_scene_of_one ();
  g_autoptr (GstAllocator) allocator = gst_dmabuf_allocator_new ();
  GstBuffer *buffer = rig_render (scene, info);
  gint fd = memfd_create ("surface", MFD_CLOEXEC);
  g_autofree gchar *path = g_strdup_printf ("/proc/self/fd/%d", fd);
  g_autofree guint8 *pixels = g_malloc (info->size);

  gst_buffer_extract (buffer, 0, pixels, info->size);
  fail_unless (write (fd, pixels, info->size) == (gssize) info->size);
  gst_buffer_replace_all_memory (
      buffer, gst_dmabuf_allocator_alloc (allocator, open (path, mode | O_CLOEXEC), info->size));
  close (fd);
  return buffer;
}

static gboolean
have_same_bytes (GstBuffer *a, GstBuffer *b)
{
  g_autofree guint8 *bytes = NULL;
  gsize size;

  gst_buffer_extract_dup (a, 0, -1, (gpointer *) &bytes, &size);
  return size > 0 && gst_buffer_memcmp (b, 0, bytes, size) == 0;
}

GST_START_TEST (test_decoders_memory_is_read_where_it_lies)
{
  g_autoptr (Rig) rig = rig_new (NAMING " ! faceidentlog mode=frames location=/dev/null");
  GstVideoInfo info = surface_info ();
  g_autoptr (GstBuffer) in = make_surface (&info, O_RDONLY);

  gst_buffer_get_video_meta (in)->format = decoders[__i__].meta_format;
  gst_harness_set_src_caps_str (rig->harness, decoders[__i__].caps);

  g_autoptr (GstBuffer) out = rig_repeat (rig, in, FRAMES_TO_NAME);
  g_autoptr (GstCaps) sent = gst_pad_get_current_caps (rig->harness->srcpad);
  g_autoptr (GstCaps) passed_on = gst_pad_get_current_caps (rig->harness->sinkpad);
  rig_assert_grace (out, RIG_GRACE_BOX);
  fail_unless (gst_buffer_peek_memory (out, 0) == gst_buffer_peek_memory (in, 0));
  fail_unless (gst_caps_is_equal (passed_on, sent));

  g_autoptr (GstQuery) query = gst_query_new_allocation (sent, FALSE);
  fail_unless (gst_pad_peer_query (rig->harness->srcpad, query));
  fail_unless (gst_query_find_allocation_meta (query, GST_VIDEO_META_API_TYPE, NULL));
}
GST_END_TEST

/* A decoder goes on predicting from the frames that it has given out. */
GST_START_TEST (test_painting_leaves_a_frame_that_the_decoder_holds)
{
  g_autoptr (Rig) rig = rig_new (NAMING " ! faceidentredact ! faceidentoverlay");
  GstVideoInfo info = surface_info ();
  g_autoptr (GstBuffer) in = make_surface (&info, __i__ ? O_RDWR : O_RDONLY);
  g_autoptr (GstBuffer) before = make_surface (&info, O_RDONLY);

  gst_harness_set_src_caps_str (rig->harness, decoders[0].caps);

  g_autoptr (GstBuffer) out = rig_repeat (rig, in, 1);
  g_autoptr (GdkPixbuf) picture = rig_look (out, &info);
  FiBox face = RIG_GRACE_BOX;
  for (gint x = face.x + 10; x < face.x + face.w - 10; x++) {
    const guint8 *row =
        gdk_pixbuf_read_pixels (picture) + (face.y + 24) * gdk_pixbuf_get_rowstride (picture);

    fail_unless (ABS (row[3 * x] - row[3 * (face.x + 10)]) <= 2, "the eyes show at %d", x);
  }
  fail_unless (have_same_bytes (in, before));
}
GST_END_TEST

GST_START_TEST (test_memory_that_cannot_be_mapped_is_an_error)
{
  g_autoptr (Rig) rig = rig_new ("faceident ! faceidentredact");
  GstVideoInfo info = surface_info ();
  GstBuffer *in = make_surface (&info, O_WRONLY);

  gst_harness_set_src_caps_str (rig->harness, decoders[0].caps);
  fail_unless_equals_int (rig_push (rig, in), GST_FLOW_ERROR);
  rig_assert_message (rig->bus, GST_MESSAGE_ERROR, "the CPU cannot read");
  fail_unless_equals_int (gst_harness_buffers_received (rig->harness), 0);
}
GST_END_TEST

/* Whether a decoder that can give @possible is offered @wanted by faceident. */
static gboolean
is_offered (const gchar *possible, const gchar *wanted)
{
  g_autoptr (GstElement) element =
      gst_object_ref_sink (gst_element_factory_make ("faceident", NULL));
  g_autoptr (GstPad) sink = gst_element_get_static_pad (element, "sink");
  g_autoptr (GstCaps) possible_caps = gst_caps_from_string (possible);
  g_autoptr (GstCaps) wanted_caps = gst_caps_from_string (wanted);
  g_autoptr (GstPadTemplate) template = gst_object_ref_sink (
      gst_pad_template_new ("src", GST_PAD_SRC, GST_PAD_ALWAYS, possible_caps));
  g_autoptr (GstPad) source = gst_object_ref_sink (gst_pad_new_from_template (template, "src"));

  if (gst_pad_link (source, sink) != GST_PAD_LINK_OK)
    return FALSE;

  g_autoptr (GstCaps) offer = gst_pad_peer_query_caps (source, NULL);
  return gst_caps_can_intersect (offer, wanted_caps);
}

GST_START_TEST (test_system_memory_is_taken_where_it_is_to_be_had)
{
  const gchar *all = VA_MEMORY "; " DMABUF "; video/x-raw, format=P010_10LE";

  fail_unless (is_offered (all, "video/x-raw, format=P010_10LE"));
  fail_if (is_offered (all, DMABUF "; " VA_MEMORY));
  fail_unless (is_offered (DMABUF, DMABUF));
  fail_unless (is_offered (VA_MEMORY, VA_MEMORY));
  fail_unless (is_offered ("ANY", DMABUF));
  fail_if (is_offered ("video/x-raw(memory:NVMM)", "ANY"));
  fail_if (
      is_offered (DMABUF ", format=DMA_DRM, drm-format=(string)NV12:0x0100000000000002", "ANY"));
}
GST_END_TEST

/* A row of 16-bit AYUV or ARGB, whatever the format's depth. */
static void
unpack_row (const GstVideoFrame *frame, gint y, guint16 *row)
{
  const GstVideoFormatInfo *format = frame->info.finfo;

  format->unpack_func (format, GST_VIDEO_PACK_FLAG_NONE, row, (gpointer *) frame->data,
      frame->info.stride, 0, y, frame->info.width);
  for (gint i = format->bits > 8 ? 0 : 4 * frame->info.width; i-- > 0;)
    row[i] = ((const guint8 *) row)[i] * 257;
}

/* On noise, so that any bit that is lost or left shows. */
static void
check_painting (GstVideoFormat format, gboolean through_mask, GRand *rand)
{
  enum {
    SIDE = 23
  };
  GstVideoInfo info = rig_info (format, SIDE, SIDE);
  g_autoptr (GstBuffer) before = gst_buffer_new_allocate (NULL, info.size, NULL);
  FiBox box = { 2 * g_rand_int_range (rand, -2, 9), 2 * g_rand_int_range (rand, -2, 9), 8, 10 };

  for (gsize i = 0; i < info.size; i++)
    gst_buffer_memset (before, i, g_rand_int (rand), 1);

  g_autoptr (GstBuffer) after = gst_buffer_copy_deep (before);
  g_autoptr (cairo_surface_t) mask = cairo_image_surface_create (CAIRO_FORMAT_A8, box.w, box.h);
  g_auto (GstFiFrame) old = { 0 }, new = { 0 };
  fail_unless (gst_fi_frame_map_buffer (&old, &info, before, GST_MAP_READ, NULL));
  fail_unless (gst_fi_frame_map_buffer (&new, &info, after, GST_MAP_READWRITE, NULL));
  memset (cairo_image_surface_get_data (mask), 255, cairo_image_surface_get_stride (mask) * box.h);

  GstFiCanvas canvas = gst_fi_canvas_for (&new);
  if (through_mask)
    gst_fi_canvas_stencil (&canvas, mask, box.x, box.y, 0xc07828);
  else
    gst_fi_canvas_fill (&canvas, box, 0xc07828);

  g_autoptr (GdkPixbuf) plain = rig_scene_new (SIDE, SIDE);
  gdk_pixbuf_fill (plain, 0xc07828ff);

  g_autoptr (GstBuffer) painted = rig_render (plain, &info);
  g_auto (GstFiFrame) all = { 0 };
  fail_unless (gst_fi_frame_map_buffer (&all, &info, painted, GST_MAP_READ, NULL));
  for (gint y = 0; y < SIDE; y++) {
    guint16 was[4 * SIDE], is[4 * SIDE], colour[4 * SIDE];

    unpack_row (&old.video, y, was);
    unpack_row (&new.video, y, is);
    unpack_row (&all.video, y, colour);
    for (gint i = 0; i < 4 * SIDE; i++) {
      gboolean inside = gst_fi_box_clip ((FiBox){ i / 4, y, 1, 1 }, box).w > 0;

      if (i % 4 > 0 && (inside ? ABS (is[i] - colour[i]) > 2 * 257 : is[i] != was[i]))
        fail ("%s at %d, %d: %d, from %d, for %d", info.finfo->name, i / 4, y, is[i], was[i],
            colour[i]);
    }
  }
}

GST_START_TEST (test_paint_has_its_colour_and_touches_nothing_else_in_any_format)
{
  g_autoptr (GstCaps) caps = gst_fi_frame_make_caps ();
  const GValue *formats = gst_structure_get_value (gst_caps_get_structure (caps, 0), "format");
  g_autoptr (GRand) rand = fi_test_rand ();

  for (guint i = 0; i < 4 * gst_value_list_get_size (formats); i++) {
    GstVideoFormat format = gst_video_format_from_string (
        g_value_get_string (gst_value_list_get_value (formats, i / 4)));

    check_painting (format, i % 2, rand);
  }
}
GST_END_TEST

GST_START_TEST (test_every_format_is_read_in_its_true_colours)
{
  g_autoptr (GstCaps) caps = gst_fi_frame_make_caps ();
  const GValue *formats = gst_structure_get_value (gst_caps_get_structure (caps, 0), "format");
  g_autoptr (GdkPixbuf) plain = rig_scene_new (17, 9);

  gdk_pixbuf_fill (plain, 0xc07828ff);
  for (guint i = 0; i < gst_value_list_get_size (formats); i++) {
    const gchar *name = g_value_get_string (gst_value_list_get_value (formats, i));
    GstVideoInfo info = rig_info (gst_video_format_from_string (name), 17, 9);
    g_autoptr (GstBuffer) buffer = rig_render (plain, &info);
    g_auto (GstFiFrame) frame = { 0 };

    if (GST_VIDEO_INFO_IS_GRAY (&info))
      continue;
    fail_unless (gst_fi_frame_map_buffer (&frame, &info, buffer, GST_MAP_READ, NULL));

    g_autoptr (FiPicture) seen =
        fi_view_extract (&frame.image, fi_view_bounds (&frame.image), 1, NULL);
    for (gint at = 0; at < 17 * 9 * 4; at++) {
      if (ABS (seen->pixels[at] - ((guint8[]){ 0x28, 0x78, 0xc0, 0xff })[at % 4]) > 4)
        fail ("%s has %d at byte %d", name, seen->pixels[at], at);
    }
  }
}
GST_END_TEST

static Suite *
hardware_suite (void)
{
  Suite *suite = rig_suite_new ("hardware");
  TCase *tcase = tcase_create ("general");

  suite_add_tcase (suite, tcase);
  tcase_add_loop_test (
      tcase, test_decoders_memory_is_read_where_it_lies, 0, G_N_ELEMENTS (decoders));
  tcase_add_loop_test (tcase, test_painting_leaves_a_frame_that_the_decoder_holds, 0, 2);
  tcase_add_test (tcase, test_memory_that_cannot_be_mapped_is_an_error);
  tcase_add_test (tcase, test_system_memory_is_taken_where_it_is_to_be_had);
  tcase_add_test (tcase, test_paint_has_its_colour_and_touches_nothing_else_in_any_format);
  tcase_add_test (tcase, test_every_format_is_read_in_its_true_colours);
  return suite;
}

GST_CHECK_MAIN (hardware)
