#include <json-glib/json-glib.h>
#include <math.h>

#include "support/support.h"

static const FiCandidate candidates[] = { { .id = 3, .name = "Ada Lovelace", .score = 4.2 },
  { .name = "Bo", .score = 0.00049 } };
static const FiFace ada = { { 1, 2, 30, 40 }, 7, FI_STATUS_KNOWN, 3, "Ada Lovelace", 4.2, 0.6,
  candidates, 2, .given = -1 };
static const FiFace unmatched = {
  .box = { 0, 0, 5, 5 }, .status = FI_STATUS_UNCERTAIN, .score = NAN, .visible = NAN
};

#define ADA \
  "{\"box\":[1,2,30,40],\"track\":7,\"status\":\"known\",\"id\":3,\"name\":\"Ada Lovelace\"," \
  "\"score\":4.2,\"visible\":0.6,\"candidates\":[{\"id\":3,\"name\":\"Ada Lovelace\"," \
  "\"score\":4.2},{\"id\":null,\"name\":\"Bo\",\"score\":0}]}"

static void
assert_json (gchar *json, const gchar *wanted)
{
  assert_equals_string (json, wanted);
  g_free (json);
}

GST_START_TEST (test_each_record_has_the_documented_form)
{
  g_autoptr (GError) error = g_error_new_literal (FI_ERROR, FI_ERROR_PHOTO, "no \"picture\"");
  FiEvent event = { FI_EVENT_IDENTIFIED, "v", 1234000000, .face = ada };

  assert_json (fi_json_photo ("a.jpg", &(FiResult){ .faces = &unmatched, .n_faces = 1 }),
      "{\"file\":\"a.jpg\",\"faces\":[{\"box\":[0,0,5,5],\"status\":\"uncertain\",\"id\":null,"
      "\"name\":null,\"score\":null,\"visible\":null,\"candidates\":[]}]}");
  assert_json (fi_json_photo_error ("a.jpg", error),
      "{\"file\":\"a.jpg\",\"error\":\"no \\\"picture\\\"\"}");
  assert_json (fi_json_frame ("door", 86400033333333, 1280, 720,
                   &(FiResult){ .analysed = TRUE, .faces = (FiFace[]){ ada, ada }, .n_faces = 2 }),
      "{\"source\":\"door\",\"pts\":86400.033,\"width\":1280,\"height\":720,\"analysed\":true,"
      "\"faces\":[" ADA "," ADA "]}");
  assert_json (fi_json_frame ("door", FI_TIME_NONE, 2, 2, &(FiResult){ 0 }),
      "{\"source\":\"door\",\"pts\":null,\"width\":2,\"height\":2,\"analysed\":false,\"faces\":[]"
      "}");
  assert_json (fi_json_event ("door", &event, NULL),
      "{\"event\":\"identified\",\"source\":\"door\",\"visit\":\"v\",\"pts\":1.234,\"time\":null,"
      "\"face\":" ADA "}");
}
GST_END_TEST;

static void
assert_survives (const gchar *text)
{
  g_autoptr (GError) error = NULL;
  g_autofree gchar *valid = g_utf8_make_valid (text, -1);
  g_autofree gchar *json = fi_json_photo (text, &(FiResult){ 0 });
  g_autoptr (JsonNode) root = json_from_string (json, &error);

  fi_assert_ok (error);
  fail_unless (g_utf8_validate (json, -1, NULL));
  for (const gchar *c = json; *c; c++)
    fail_if ((guchar) *c < ' ', "control character %d is not escaped", *c);
  assert_equals_string (json_object_get_string_member (json_node_get_object (root), "file"), valid);
}

GST_START_TEST (test_any_text_stays_text)
{
  g_autoptr (GRand) rand = fi_test_rand ();
  const gchar *names[] = { "", "Zoë", "민수", "O'Neil \"J\"", "<b>x", "%s\\", "{", "caf\xe9" };

  for (gsize i = 0; i < G_N_ELEMENTS (names); i++)
    assert_survives (names[i]);
  for (gint i = 0; i < 500; i++) {
    gchar bytes[12] = { 0 };

    for (gsize j = 0; j < sizeof bytes - 1; j++)
      bytes[j] = g_rand_int_range (rand, 1, 256);
    assert_survives (bytes);
  }
}
GST_END_TEST;

static Suite *
json_suite (void)
{
  Suite *suite = suite_create ("json");
  TCase *tcase = tcase_create ("json");

  suite_add_tcase (suite, tcase);
  tcase_add_test (tcase, test_each_record_has_the_documented_form);
  tcase_add_test (tcase, test_any_text_stays_text);
  return suite;
}

GST_CHECK_MAIN (json);
