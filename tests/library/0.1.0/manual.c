/* The C in the manual of release 0.1.0, word for word but for the one line that is marked. It
 * enrols ada.jpg, and names her in that photo and in a pipeline. */
#include <gst/gst.h>

#include <faceident.h>

static gboolean
print_names (const gchar *gallery, const gchar *file, GError **error)
{
  FiAnalyzerParams params = FI_ANALYZER_PARAMS_INIT;
  g_autoptr (FiRoster) roster = fi_roster_new (gallery, NULL, NULL);
  g_autoptr (FiAnalyzer) analyzer = fi_analyzer_new (&params, error);
  g_autoptr (FiPhoto) photo = analyzer ? fi_photo_load (file, 0, error) : NULL;

  if (!photo || !fi_roster_wait (roster, NULL, error))
    return FALSE;
  fi_analyzer_set_roster (analyzer, roster);

  const FiResult *result =
      fi_analyzer_analyse_still (analyzer, fi_photo_get_image (photo), FALSE, error);
  for (guint i = 0; result && i < result->n_faces; i++) {
    const FiFace *face = &result->faces[i];

    g_print ("%s\n", face->name ? face->name : fi_status_name (face->status));
  }
  return result != NULL;
}

static void
enroll (void)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (FiGallery) gallery = fi_gallery_open ("people.db", FI_OPEN_CREATE, NULL, &error);
  g_autoptr (FiPhoto) photo = gallery ? fi_photo_load ("ada.jpg", 0, &error) : NULL;
  FiEnrollParams params = { .name = "Ada Lovelace" };

  if (!photo ||
      !fi_gallery_enroll_image (gallery, fi_photo_get_image (photo), "ada.jpg", &params, &error))
    g_printerr ("%s\n", error->message);
}

static void
on_frame (GstElement *sink, GstBuffer *buffer, GstPad *pad, gpointer data)
{
  GstCustomMeta *meta = gst_buffer_get_custom_meta (buffer, "GstFaceIdentMeta");
  const GValue *faces = gst_structure_get_value (gst_custom_meta_get_structure (meta), "faces");

  for (guint i = 0; i < gst_value_array_get_size (faces); i++) {
    const GstStructure *face = gst_value_get_structure (gst_value_array_get_value (faces, i));
    const gchar *name = gst_structure_get_string (face, "name"); /* NULL unless known. */
    g_print ("in the pipeline: %s\n", name);                     /* Added. */
  }
}

int
main (int argc, char **argv)
{
  gst_init (&argc, &argv);
  enroll ();
  if (!print_names ("people.db", "ada.jpg", NULL))
    return 1;

  g_autoptr (GstElement) pipeline =
      gst_parse_launch ("filesrc location=ada.jpg ! jpegdec ! "
                        "faceident gallery=people.db ! fakesink name=sink signal-handoffs=true",
          NULL);
  g_autoptr (GstElement) sink = gst_bin_get_by_name (GST_BIN (pipeline), "sink");
  g_autoptr (GstBus) bus = gst_element_get_bus (pipeline);

  g_signal_connect (sink, "handoff", G_CALLBACK (on_frame), NULL);
  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  gst_message_unref (
      gst_bus_timed_pop_filtered (bus, GST_CLOCK_TIME_NONE, GST_MESSAGE_EOS | GST_MESSAGE_ERROR));
  gst_element_set_state (pipeline, GST_STATE_NULL);
  return 0;
}
