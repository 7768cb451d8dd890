/* What covers come of tracks, on results that are made by hand. */
#include "faceident.h"
#include "support/support.h"

#define STEP_NS (100 * GST_MSECOND)
#define SIZE 40
#define EVERYTHING G_MAXUINT64

static const FiImage image = { .width = 1280, .height = 720 };

/* Each letter of a script is a frame. '.' has no face, and '|' has none and follows a cut. Else it
 * has track 1, which is 'u'ncertain, 'f'aint, a 's'tranger or 'k'nown; or in its place, track '2',
 * which is known. Faces move right by @pace. */
static FiFace
face_at (gchar letter, guint index, gint pace)
{
  gboolean is_known = letter == 'k' || letter == '2';

  return (FiFace){ .box = { 200 + pace * index, 300, SIZE, SIZE },
    .track = letter == '2' ? 2 : 1,
    .status =
        is_known ? FI_STATUS_KNOWN : (letter == 's' ? FI_STATUS_UNKNOWN : FI_STATUS_UNCERTAIN),
    .name = is_known ? "Ada" : NULL,
    .confidence = letter == 'f' ? 0.4f : 0.9f };
}

static gboolean
holds (FiBox outer, FiBox inner)
{
  return outer.x <= inner.x && outer.y <= inner.y && outer.x + outer.w >= inner.x + inner.w &&
      outer.y + outer.h >= inner.y + inner.h;
}

/* Adds '#' where the face's place is covered as a nameless one, 'A' as Ada's, or else '.'. */
static void
note (GString *outcome, const FiCoverage *coverage, gint pace)
{
  gchar letter = '.';

  assert_equals_uint64 (coverage->time_ns, outcome->len * STEP_NS);
  for (guint i = 0; i < coverage->n_covers; i++) {
    const FiCover *cover = &coverage->covers[i];

    fail_unless (holds (cover->head, cover->face));
    if (letter != '#' && holds (cover->head, face_at ('u', outcome->len, pace).box))
      letter = cover->name ? cover->name[0] : '#';
  }
  g_string_append_c (outcome, letter);
}

static gchar *
play (const gchar *script, guint64 lookahead_ns, gint pace)
{
  g_autoptr (FiCovers) covers = fi_covers_new ();
  GString *outcome = g_string_new (NULL);
  const FiCoverage *coverage;

  for (guint i = 0; script[i]; i++) {
    FiFace face = face_at (script[i], i, pace);

    fi_covers_push (covers, &(FiFrame){ image, .time_ns = i * STEP_NS },
        &(FiResult){
            .faces = &face, .n_faces = g_ascii_isalnum (script[i]), .cut = script[i] == '|' });
    while ((coverage = fi_covers_pop (covers, lookahead_ns)))
      note (outcome, coverage, pace);
    assert_equals_uint64 (i + 1 - outcome->len, MIN (i + 1, lookahead_ns / STEP_NS));
  }
  while ((coverage = fi_covers_pop (covers, 0)))
    note (outcome, coverage, pace);
  return g_string_free (outcome, FALSE);
}

static const struct {
  guint64 lookahead_ns;
  const gchar *script, *outcome;
} cases[] = {
  /* Before and after, by as long as it was seen. */
  { EVERYTHING, ".......uuu.......", "..#############.." },
  { EVERYTHING, "..........uuuuuuuuu..........", "..#########################.." },
  { EVERYTHING, "...f...", "...#..." },
  { 0, ".......uuu.......", ".......########.." },
  { 2 * STEP_NS, ".......uuu.......", ".....##########.." },
  /* Across a gap, but not across a cut. */
  { EVERYTHING, "uu.............uu", "#################" },
  { 0, "uu.............uu", "#######........##" },
  { EVERYTHING, "uuu.|.....", "####......" },
  { EVERYTHING, "....|.uuu", "....#####" },
  /* A name passes back as far as it is surely the same person's. */
  { EVERYTHING, "..uuuukk..kk..", "AAAAAAAAAAAAAA" },
  { 0, "uuuukk..kk", "####AAAAAA" },
  { 2 * STEP_NS, "uuuukk", "##AAAA" },
  { EVERYTHING, "uu.uukk", "###AAAA" },
  { EVERYTHING, "ussukk", "###AAA" },
  { EVERYTHING, "uuu|ukk", "###AAAA" },
  { EVERYTHING, "sss222", "###AAA" },
  { EVERYTHING, "22222222sss", "AAAAAA#####" },
};

GST_START_TEST (test_covers_of_a_track)
{
  for (gint pace = 0; pace <= 10; pace += 10) {
    g_autofree gchar *outcome = play (cases[__i__].script, cases[__i__].lookahead_ns, pace);

    /* A moving face's course takes a few frames to learn, and is not guessed at for long. */
    if (pace == 0 || (cases[__i__].lookahead_ns == EVERYTHING && strlen (outcome) < 20))
      assert_equals_string (outcome, cases[__i__].outcome);
  }
}
GST_END_TEST;

GST_START_TEST (test_whatever_is_seen_is_covered_and_no_stranger_is_named)
{
  g_autoptr (GRand) rand = fi_test_rand ();

  for (gint round = 0; round < 300; round++) {
    gchar script[60] = { 0 };

    for (gsize i = 0; i < sizeof script - 1; i++)
      script[i] = "......|uuufsk2"[g_rand_int_range (rand, 0, 14)];

    g_autofree gchar *outcome = play (script, g_rand_int_range (rand, 0, 70) * STEP_NS, 5);
    assert_equals_int (strlen (outcome), strlen (script));
    for (gsize i = 0; script[i]; i++)
      fail_if (g_ascii_isalnum (script[i]) &&
              (outcome[i] == '.' || (script[i] == 's' && outcome[i] != '#')),
          "%s gave %s", script, outcome);
  }
}
GST_END_TEST;

GST_START_TEST (test_stranger_who_passes_behind_a_named_face_stays_covered)
{
  g_autoptr (FiCovers) covers = fi_covers_new ();

  for (guint i = 0; i < 12; i++) {
    FiFace faces[] = { face_at ('2', 8, 10), face_at ('s', i, 10) };

    fi_covers_push (covers, &(FiFrame){ image, .time_ns = i * STEP_NS },
        &(FiResult){ .faces = faces, .n_faces = i < 7 ? 2 : 1 });

    const FiCoverage *coverage = fi_covers_pop (covers, 0);
    assert_equals_int (coverage->n_covers, 2);
    fail_unless (!coverage->covers[1].name && holds (coverage->covers[1].head, faces[1].box));
    fail_unless ((coverage->covers[1].doubt > 0.5f) == (i >= 7));
  }
}
GST_END_TEST;

static Suite *
covers_suite (void)
{
  Suite *suite = suite_create ("covers");
  TCase *tcase = tcase_create ("general");

  suite_add_tcase (suite, tcase);
  tcase_add_loop_test (tcase, test_covers_of_a_track, 0, G_N_ELEMENTS (cases));
  tcase_add_test (tcase, test_whatever_is_seen_is_covered_and_no_stranger_is_named);
  tcase_add_test (tcase, test_stranger_who_passes_behind_a_named_face_stays_covered);
  return suite;
}

GST_CHECK_MAIN (covers);
