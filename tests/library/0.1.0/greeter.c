/* Says who is in view, from each frame's metadata. Type a name and press Enter to enrol the face in
 * view while the video plays on; Ctrl-D quits.
 *
 *   cc greeter.c -o greeter $(pkg-config --cflags --libs faceident gstreamer-video-1.0)
 *   ./greeter people.db v4l2:///dev/video0
 */
#include <faceident.h>
#include <gst/video/video.h>
#include <locale.h>

#define PIPELINE \
  "uridecodebin name=source ! videoconvert ! videoflip video-direction=auto ! " \
  "faceident name=faces ! videoconvert ! video/x-raw,format=RGB ! " \
  "fakesink name=sink sync=true signal-handoffs=true"

typedef struct {
  GMainLoop *loop;
  FiGallery *gallery;
  GstElement *sink;
  gchar *in_view; /* What was printed last. For the streaming thread. */
  gboolean failed;
} Greeter;

/* Returns the name, or else the status, of each face from left to right. */
static gchar *
describe (GstCustomMeta *meta)
{
  const GValue *faces = gst_structure_get_value (gst_custom_meta_get_structure (meta), "faces");
  GString *text = g_string_new (NULL);

  for (guint i = 0; i < gst_value_array_get_size (faces); i++) {
    const GstStructure *face = gst_value_get_structure (gst_value_array_get_value (faces, i));
    const gchar *field = gst_structure_has_field (face, "name") ? "name" : "status";

    g_string_append_printf (text, "%s%s", i ? ", " : "", gst_structure_get_string (face, field));
  }
  return g_string_free (text, FALSE);
}

static void
on_frame (GstElement *sink, GstBuffer *buffer, GstPad *pad, Greeter *self)
{
  gchar *in_view = describe (gst_buffer_get_custom_meta (buffer, "GstFaceIdentMeta"));

  if (g_strcmp0 (in_view, self->in_view) != 0)
    g_print ("In view: %s\n", *in_view ? in_view : "nobody");
  g_free (self->in_view);
  self->in_view = in_view;
}

/* The element follows the gallery's file, so it needs no word of the change. */
static void
enroll (Greeter *self, const gchar *name)
{
  g_autoptr (GstSample) sample = NULL;
  g_autoptr (GError) error = NULL;
  GstVideoInfo info;
  GstVideoFrame frame;

  g_object_get (self->sink, "last-sample", &sample, NULL);
  if (!sample || !gst_video_info_from_caps (&info, gst_sample_get_caps (sample)) ||
      !gst_video_frame_map (&frame, &info, gst_sample_get_buffer (sample), GST_MAP_READ)) {
    g_printerr ("There is no picture yet.\n");
    return;
  }

  FiImage image = {
    .format = FI_FORMAT_RGB,
    .width = info.width,
    .height = info.height,
    .planes = { GST_VIDEO_FRAME_PLANE_DATA (&frame, 0) },
    .strides_bytes = { GST_VIDEO_FRAME_PLANE_STRIDE (&frame, 0) },
    .pixel_aspect = (gdouble) info.par_n / info.par_d,
  };
  FiEnrollParams params = { .name = name };

  if (!fi_gallery_enroll_image (self->gallery, &image, "greeter", &params, &error))
    g_printerr ("%s\n", error->message);
  gst_video_frame_unmap (&frame);
}

static gboolean
on_input (GIOChannel *input, GIOCondition condition, gpointer data)
{
  Greeter *self = data;
  g_autofree gchar *line = NULL;

  if (g_io_channel_read_line (input, &line, NULL, NULL, NULL) == G_IO_STATUS_NORMAL)
    enroll (self, g_strstrip (line));
  else
    g_main_loop_quit (self->loop);
  return G_SOURCE_CONTINUE;
}

static gboolean
on_message (GstBus *bus, GstMessage *message, gpointer data)
{
  Greeter *self = data;
  g_autoptr (GError) error = NULL;

  if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR) {
    gst_message_parse_error (message, &error, NULL);
    g_printerr ("%s\n", error->message);
    self->failed = TRUE;
  }
  if (error || GST_MESSAGE_TYPE (message) == GST_MESSAGE_EOS)
    g_main_loop_quit (self->loop);
  return G_SOURCE_CONTINUE;
}

static gboolean
play (GstElement *pipeline, FiGallery *gallery)
{
  g_autoptr (GMainLoop) loop = g_main_loop_new (NULL, FALSE);
  g_autoptr (GIOChannel) input = g_io_channel_unix_new (0);
  g_autoptr (GstBus) bus = gst_element_get_bus (pipeline);
  g_autoptr (GstElement) sink = gst_bin_get_by_name (GST_BIN (pipeline), "sink");
  Greeter self = { .loop = loop, .gallery = gallery, .sink = sink };

  g_signal_connect (sink, "handoff", G_CALLBACK (on_frame), &self);
  g_io_add_watch (input, G_IO_IN | G_IO_HUP, on_input, &self);
  gst_bus_add_watch (bus, on_message, &self);

  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  g_main_loop_run (loop);
  gst_element_set_state (pipeline, GST_STATE_NULL);
  g_free (self.in_view);
  return !self.failed;
}

int
main (int argc, char **argv)
{
  g_autoptr (GError) error = NULL;

  setlocale (LC_CTYPE, "C.UTF-8");
  gst_init (&argc, &argv);
  if (argc != 3) {
    g_printerr ("Usage: greeter GALLERY.db URI\n");
    return 2;
  }

  g_autoptr (FiGallery) gallery = fi_gallery_open (argv[1], FI_OPEN_CREATE, NULL, &error);
  g_autoptr (GstElement) pipeline = gallery ? gst_parse_launch (PIPELINE, &error) : NULL;
  if (error) {
    g_printerr ("%s\n", error->message);
    return 1;
  }

  /* Set as properties, since a description would take their spaces and quotes for syntax. */
  gst_child_proxy_set (
      GST_CHILD_PROXY (pipeline), "faces::gallery", argv[1], "source::uri", argv[2], NULL);
  return play (pipeline, gallery) ? 0 : 1;
}
