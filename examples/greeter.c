/* Says who is in view, from each frame's metadata. Type a name and press Enter to enrol the face in
 * view while the video plays on; Ctrl-D quits.
 *
 *   cc greeter.c -o greeter $(pkg-config --cflags --libs faceident-gst)
 *   ./greeter people.db v4l2:///dev/video0
 */
#include <faceident-gst.h>
#include <locale.h>

#define PIPELINE \
  "uridecodebin name=source ! videoconvert ! videoflip video-direction=auto ! " \
  "faceident name=faces ! fakesink name=sink sync=true signal-handoffs=true"

typedef struct {
  GMainLoop *loop;
  FiGallery *gallery;
  GstElement *sink;
  gchar *in_view; /* What was printed last. For the streaming thread. */
  gboolean failed;
} Greeter;

/* Returns the name, or else the status, of each face from left to right. */
static gchar *
describe (const FiResult *result)
{
  GString *text = g_string_new (NULL);

  for (guint i = 0; i < result->n_faces; i++) {
    const FiFace *face = &result->faces[i];

    g_string_append_printf (
        text, "%s%s", i ? ", " : "", face->name ? face->name : fi_status_name (face->status));
  }
  return g_string_free (text, FALSE);
}

static void
on_frame (GstElement *sink, GstBuffer *buffer, GstPad *pad, Greeter *self)
{
  g_autoptr (FiResult) result = fi_result_from_buffer (buffer);
  gchar *in_view = describe (result);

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

  g_object_get (self->sink, "last-sample", &sample, NULL);
  if (!sample) {
    g_printerr ("There is no picture yet.\n");
    return;
  }

  g_autoptr (FiImage) image = fi_image_new_from_sample (sample, &error);
  FiEnrollParams params = { .name = name };
  if (!image || !fi_gallery_enroll_image (self->gallery, image, "greeter", &params, &error))
    g_printerr ("%s\n", error->message);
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
