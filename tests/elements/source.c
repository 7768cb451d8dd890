/* faceidentsrc, as an application drives it. The examples' tests give it real cameras. */
#include "rig.h"

#define VARIABLE "FACEIDENT_TEST_URI"

/* Plays @uri until its end or an error, and returns that message. */
static GstMessage *
play (GstElement *pipeline, const gchar *uri)
{
  g_autoptr (GstBus) bus = gst_element_get_bus (pipeline);

  g_setenv (VARIABLE, uri, TRUE);
  gst_element_set_state (pipeline, GST_STATE_PLAYING);

  GstMessage *message =
      gst_bus_timed_pop_filtered (bus, GST_CLOCK_TIME_NONE, GST_MESSAGE_EOS | GST_MESSAGE_ERROR);
  gst_element_set_state (pipeline, GST_STATE_NULL);
  gst_bus_set_flushing (bus, TRUE);
  gst_bus_set_flushing (bus, FALSE);
  return message;
}

static void
link_pad (GstElement *source, GstPad *pad, GstElement *sink)
{
  fail_unless (gst_element_link (source, sink));
}

GST_START_TEST (test_each_start_reads_the_variable_and_no_error_quotes_it)
{
  g_autoptr (GstElement) pipeline = gst_object_ref_sink (gst_pipeline_new (NULL));
  GstElement *source =
      gst_element_factory_make_full ("faceidentsrc", "uri-variable", VARIABLE, NULL);
  GstElement *sink = gst_element_factory_make ("fakesink", NULL);
  const gchar *faulty[] = { "", "viewer:hunter2@door", "file://viewer:hunter2@/stream#1" };

  gst_bin_add_many (GST_BIN (pipeline), source, sink, NULL);
  g_signal_connect (source, "pad-added", G_CALLBACK (link_pad), sink);
  for (gsize i = 0; i < G_N_ELEMENTS (faulty); i++) {
    g_autoptr (GstMessage) error = play (pipeline, faulty[i]);
    g_autofree gchar *text = gst_structure_to_string (gst_message_get_structure (error));

    fail_unless_equals_int (GST_MESSAGE_TYPE (error), GST_MESSAGE_ERROR);
    fail_if (strstr (text, "hunter2") != NULL, "%s", text);

    g_autoptr (GstMessage) end = play (pipeline, "file://" FI_TEST_HOPPER);
    fail_unless_equals_int (GST_MESSAGE_TYPE (end), GST_MESSAGE_EOS);
    fail_unless_equals_int (source->numsrcpads, 0);
  }
}
GST_END_TEST

static Suite *
source_suite (void)
{
  Suite *suite = rig_suite_new ("source");
  TCase *tcase = tcase_create ("general");

  suite_add_tcase (suite, tcase);
  tcase_add_test (tcase, test_each_start_reads_the_variable_and_no_error_quotes_it);
  return suite;
}

GST_CHECK_MAIN (source)
