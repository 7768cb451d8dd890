/* Who a history's visits are: groups, names, and a user's corrections. */
#include "core/history/cast.h"

#define assert_together(a, b) \
  fail_unless (cast_group_of (a) != 0 && cast_group_of (a) == cast_group_of (b))
#define assert_apart(a, b) fail_unless (cast_group_of (a) != cast_group_of (b))

static FiVisitRecord *
made_poor (FiVisitRecord *record)
{
  record->is_good = FALSE;
  record->quality.usual = (FI_QUALITY_TO_NAME + FI_QUALITY_TO_ENROLL) / 2;
  return record;
}

static FiVisitRecord *
seen_with (FiVisitRecord *record, const gchar *uuid)
{
  g_ptr_array_add (record->companions, g_strdup (uuid));
  return record;
}

static void
undo (gint64 correction)
{
  g_autoptr (GError) error = NULL;

  fail_unless (fi_history_undo (history, correction, NULL));
  fail_if (fi_history_undo (history, correction, &error));
  fi_assert_error (&error, FI_ERROR_NOT_FOUND, "no correction");
}

GST_START_TEST (test_each_person_keeps_one_number)
{
  enum {
    N_PEOPLE = 12,
    N_VISITS = 150
  };
  g_autoptr (GPtrArray) people = g_ptr_array_new_with_free_func ((GDestroyNotify) g_bytes_unref);
  g_autoptr (FiHistory) other = fi_test_history (location);
  g_autoptr (GRand) rand = fi_test_rand ();
  gint64 numbers[N_PEOPLE] = { 0 };

  for (guint i = 0; i < N_PEOPLE; i++)
    g_ptr_array_add (people, cast_invent ());
  for (guint i = 0; i < N_VISITS; i++) {
    guint person = i < N_PEOPLE ? i : (guint) g_rand_int_range (rand, 0, N_PEOPLE);
    FiVisitRecord *record = cast_visit_between (people->pdata[person], people->pdata[person], 0);
    gint64 group = cast_group_of (cast_store_in (g_rand_boolean (rand) ? history : other, record));

    if (i < N_PEOPLE)
      numbers[person] = i + 1;
    fail_unless_equals_int64 (group, numbers[person]);
  }
}
GST_END_TEST;

/* Each of these faces is plainly the one before it, and the last is nothing like the first. */
GST_START_TEST (test_groups_do_not_chain)
{
  g_autoptr (GBytes) from = cast_invent (), to = cast_invent ();
  const gchar *first = cast_store (cast_visit_between (from, to, 0)), *last = NULL;

  assert_together (first, cast_store (cast_visit_between (from, to, 0.1f)));
  for (guint step = 2; step <= 20; step++)
    last = cast_store (cast_visit_between (from, to, step / 20.0f));
  assert_apart (first, last);
}
GST_END_TEST;

GST_START_TEST (test_faces_seen_at_once_are_two_people)
{
  const gchar *one = cast_store (cast_visit (ADA));
  const gchar *twin = cast_store (seen_with (cast_visit (ADA), one));

  assert_apart (one, twin);
  for (guint i = 0; i < 3; i++)
    cast_store (cast_visit (ADA));
  assert_apart (one, twin);
  fail_unless_equals_int (cast_count_groups (FI_GROUPS_ALL), 2);

  cast_enroll (ADA, "Ada");
  fail_if (cast_name_of (one) == cast_name_of (twin));
  fail_unless_equals_int (cast_count_named ("Ada"), 4);

  /* Only a user can know of a mirror. */
  fail_unless (fi_history_merge_groups (history, cast_group_of (twin), cast_group_of (one), NULL));
  fail_unless_equals_int (cast_count_named ("Ada"), 5);
}
GST_END_TEST;

GST_START_TEST (test_a_poor_visit_joins_but_founds_nothing)
{
  FiVisitRecord *hopeless = made_poor (cast_visit (ADA));
  hopeless->quality.usual = 0;

  const gchar *worst = cast_store (hopeless), *early = cast_store (made_poor (cast_visit (ADA)));
  cast_store (made_poor (cast_visit (ADA)));
  cast_store (cast_visit (BOB));
  fail_unless_equals_int64 (cast_group_of (early), 0);

  const gchar *good = cast_store (cast_visit (ADA));
  assert_together (good, early);
  assert_together (good, cast_store (made_poor (cast_visit (ADA))));
  fail_unless_equals_int64 (cast_group_of (worst), 0);
  fail_unless_equals_int (cast_count_groups (FI_GROUPS_ALL), 2);
}
GST_END_TEST;

/* Returns a visit that is plainly of @person, but only just. */
static FiVisitRecord *
visit_in_disguise (GBytes *person)
{
  g_autoptr (GBytes) disguise = cast_invent ();
  g_autoptr (FiMatcher) matcher = fi_test_matcher (NULL);

  for (guint percent = 80;; percent--) {
    g_autoptr (FiVisitRecord) record = cast_visit_between (person, disguise, percent / 100.0f);

    if (fi_match_pair (matcher, g_bytes_get_data (person, NULL),
            g_bytes_get_data (record->template, NULL)) > 7)
      return g_steal_pointer (&record);
  }
}

/* The first visit is too unlike the second, but not unlike the person as a whole. */
GST_START_TEST (test_groups_that_prove_one_person_unite)
{
  g_autoptr (GBytes) person = cast_invent ();
  g_autoptr (FiMatcher) matcher = fi_test_matcher (NULL);
  FiVisitRecord *first = visit_in_disguise (person), *second = NULL;

  for (guint i = 0; i < 50 && !second; i++) {
    g_autoptr (FiVisitRecord) record = visit_in_disguise (person);

    if (fi_match_pair (matcher, g_bytes_get_data (first->template, NULL),
            g_bytes_get_data (record->template, NULL)) < 4.5)
      second = g_steal_pointer (&record);
  }
  fail_unless (second != NULL);

  const gchar *odd = cast_store (first), *other = cast_store (second);
  assert_apart (odd, other);
  for (guint i = 0; i < 16; i++) {
    FiVisitRecord *better = cast_visit_between (person, person, 0);

    better->quality.usual++;
    cast_store (better);
  }
  assert_together (odd, other);
  for (gint64 number = 1; number <= 2; number++) {
    g_autoptr (FiGroup) group = fi_history_get_group (history, number, NULL);

    fail_unless (group && group->number == cast_group_of (odd) && group->n_visits == 18);
  }
}
GST_END_TEST;

GST_START_TEST (test_the_gallery_reaches_the_past)
{
  const gchar *ada = cast_store (cast_visit (ADA)), *bob = cast_store (cast_visit (BOB));
  const gchar *latest = cast_store (cast_visit (ADA));
  g_autoptr (FiGallery) gallery = fi_test_gallery ("people.db", FI_OPEN_CREATE);
  g_autoptr (FiVisitQuery) query = fi_visit_query_new ();
  g_autoptr (GError) error = NULL;

  fail_unless_equals_string (cast_name_of (ada), "");
  fi_visit_query_set_group (query, cast_group_of (ada));

  g_autoptr (GPtrArray) photos = fi_history_enroll (history, query, gallery, "Ada", &error);
  fi_assert_ok (error);
  fail_unless_equals_int (photos->len, 1);
  cast_enroll (CY, "Cy");
  fail_unless_equals_string (cast_name_of (ada), "Ada");
  fail_unless_equals_string (cast_name_of (bob), "");
  fail_unless_equals_int (cast_count_named ("Ada"), 2);
  fail_unless_equals_int (cast_count_named ("Cy"), 0);
  fail_unless_equals_int (cast_count_groups (FI_GROUPS_STRANGERS), 1);

  g_autoptr (GPtrArray) seen = fi_history_list_last_seen (history, NULL);
  fail_unless_equals_int (seen->len, 1);
  fail_unless_equals_string (((FiVisit *) seen->pdata[0])->uuid, latest);

  fail_unless (fi_gallery_remove (gallery, "Ada", 0, NULL, NULL));
  cast_reload ();
  fail_unless_equals_string (cast_name_of (ada), "");
  fi_visit_query_set_name (query, "Ada");
  fail_if (fi_history_list_visits (history, query, NULL, 0, NULL, &error));
  fi_assert_error (&error, FI_ERROR_NOT_FOUND, "Ada");
}
GST_END_TEST;

/* A search reads few templates, and must find all that reading every one would. */
GST_START_TEST (test_a_search_finds_what_a_listing_names)
{
  g_autoptr (FiVisitRecord) ada = cast_visit (ADA);
  guint n_named = 0;

  cast_enroll (ADA, "Ada");
  for (guint i = 0; i < 60; i++) {
    g_autoptr (GBytes) stranger = cast_invent ();

    cast_store (cast_visit_between (ada->template, stranger, 0.2f + i / 100.0f));
  }

  g_autoptr (GPtrArray) all = fi_history_list_visits (history, NULL, NULL, 0, NULL, NULL);
  for (guint i = 0; i < all->len; i++)
    n_named += ((FiVisit *) all->pdata[i])->name != NULL;
  fail_unless (n_named > 10 && n_named < 50, "%u are named", n_named);
  fail_unless_equals_int (cast_count_named ("Ada"), n_named);
}
GST_END_TEST;

static FiVisitRecord *
visit_again (const FiVisitRecord *model)
{
  FiVisitRecord *record = cast_visit (ADA);

  g_bytes_unref (record->template);
  record->template = g_bytes_ref (model->template);
  return record;
}

GST_START_TEST (test_not_this_person)
{
  g_autoptr (FiVisitRecord) ada = cast_visit (ADA);
  g_autoptr (FiVisitRecord) look_alike = visit_in_disguise (ada->template);
  const gchar *real = cast_store (cast_visit (ADA));
  const gchar *alike = cast_store (visit_again (look_alike));

  cast_enroll (ADA, "Ada");
  assert_together (real, alike);
  fail_unless_equals_string (cast_name_of (alike), "Ada");

  gint64 correction = fi_history_reject_visit (history, alike, NULL);
  assert_apart (real, alike);
  undo (correction);
  assert_together (real, alike);
  fail_unless_equals_int (cast_count_named ("Ada"), 2);

  fail_unless (fi_history_reject_visit (history, alike, NULL));
  const gchar *again = cast_store (visit_again (look_alike));
  assert_together (real, cast_store (cast_visit (ADA)));
  assert_together (alike, again);
  assert_apart (real, alike);
  fail_unless_equals_string (cast_name_of (again), "");
  fail_unless_equals_int (cast_count_named ("Ada"), 2);
}
GST_END_TEST;

GST_START_TEST (test_this_is)
{
  const gchar *bob = cast_store (cast_visit (BOB)), *ada = cast_store (cast_visit (ADA));
  const gchar *mistaken = cast_store (cast_visit (ADA));
  g_autoptr (GError) error = NULL;

  cast_enroll (ADA, "Ada");
  cast_enroll (CY, "Cy");
  fail_if (fi_history_name_visit (history, bob, "Nobody", &error));
  fi_assert_error (&error, FI_ERROR_NOT_FOUND, "Nobody");

  gint64 correction = fi_history_name_visit (history, bob, "Cy", NULL);
  fail_unless_equals_string (cast_name_of (cast_store (cast_visit (BOB))), "Cy");
  fail_unless (fi_history_name_visit (history, mistaken, "Cy", NULL));
  assert_apart (ada, mistaken);
  fail_unless_equals_string (cast_name_of (ada), "Ada");

  /* The correction follows the person, and not the name. */
  g_autoptr (FiGallery) gallery = fi_test_gallery ("people.db", FI_OPEN_CHANGE);
  fail_unless (fi_gallery_rename (gallery, "Cy", "Cyril", NULL));
  fail_unless (fi_gallery_rename (gallery, "Ada", "Cy", NULL));
  cast_reload ();
  fail_unless_equals_int (cast_count_named ("Cyril"), 3);
  undo (correction);
  fail_unless_equals_int (cast_count_named ("Cyril"), 1);
}
GST_END_TEST;

GST_START_TEST (test_same_person)
{
  const gchar *young = cast_store (cast_visit (ADA)), *old = cast_store (cast_visit (BOB));
  gint64 number = cast_group_of (old);

  gint64 correction = fi_history_merge_groups (history, number, cast_group_of (young), NULL);
  const gchar *later = cast_store (cast_visit (BOB));
  undo (correction);
  fail_unless_equals_int64 (cast_group_of (old), number);
  assert_together (old, later);

  fail_unless (fi_history_merge_groups (history, number, cast_group_of (young), NULL));
  assert_together (young, old);
  cast_enroll (ADA, "Ada");
  fail_unless_equals_string (cast_name_of (old), "Ada");

  /* Both faces go on coming, and however often one does, the other is still known. */
  for (guint i = 0; i < 20; i++) {
    FiVisitRecord *better = cast_visit (ADA);

    better->quality.usual = 10;
    assert_together (young, cast_store (better));
  }
  assert_together (young, cast_store (cast_visit (BOB)));
  fail_unless_equals_int (cast_count_named ("Ada"), 24);
  fail_unless_equals_int (cast_count_groups (FI_GROUPS_ALL), 1);
}
GST_END_TEST;

GST_START_TEST (test_split_and_ignore)
{
  const gchar *kept = cast_store (cast_visit (ADA));
  const gchar *moved[] = { cast_store (cast_visit (ADA)), cast_store (cast_visit (ADA)), NULL };
  const gchar *all[] = { kept, moved[0], moved[1], NULL };
  g_autoptr (GError) error = NULL;

  fail_if (fi_history_split_group (history, 1, all, &error));
  fi_assert_error (&error, FI_ERROR_PARAMS, "not all");
  undo (fi_history_split_group (history, 1, moved, NULL));
  fail_unless_equals_int (cast_count_groups (FI_GROUPS_ALL), 1);

  gint64 ignoring = fi_history_ignore_group (history, 1, TRUE, NULL);
  cast_store (cast_visit (ADA));
  fail_unless_equals_int (cast_count (NULL) + cast_count_groups (FI_GROUPS_ALL), 0);
  fail_unless_equals_int (cast_count_groups (FI_GROUPS_IGNORED), 1);
  undo (ignoring);
  fail_unless_equals_int (cast_count (NULL), 4);

  fail_unless (fi_history_split_group (history, 1, moved, NULL));
  for (guint i = 0; i < 4; i++)
    cast_store (cast_visit (ADA));
  assert_together (moved[0], moved[1]);
  assert_apart (kept, moved[0]);
  fail_unless_equals_int (cast_count_groups (FI_GROUPS_ALL), 2);
}
GST_END_TEST;

GST_START_TEST (test_corrections_outlast_the_visits_that_they_were_made_on)
{
  g_autoptr (FiVisitRecord) ada = cast_visit (ADA);
  g_autoptr (FiVisitRecord) look_alike = visit_in_disguise (ada->template);
  g_autoptr (FiVisitQuery) old = fi_visit_query_new ();

  cast_enroll (ADA, "Ada");
  cast_enroll (CY, "Cy");
  cast_store (cast_visit (ADA));
  fail_unless (fi_history_reject_visit (history, cast_store (visit_again (look_alike)), NULL));
  fail_unless (fi_history_name_visit (history, cast_store (cast_visit (BOB)), "Cy", NULL));

  FiVisitRecord *record = cast_visit (ADA);
  fi_visit_query_set_until (old, record->time_us);
  const gchar *real = cast_store (record), *bob = cast_store (cast_visit (BOB));
  const gchar *alike = cast_store (visit_again (look_alike));
  fail_unless (fi_history_forget (history, old, NULL, NULL));

  cast_store (cast_visit (ADA));
  assert_apart (real, alike);
  fail_unless_equals_string (cast_name_of (alike), "");
  fail_unless_equals_string (cast_name_of (bob), "Cy");
}
GST_END_TEST;

static void
act_at_random (GRand *rand, GPtrArray *uuids, GArray *corrections)
{
  const gchar *one = uuids->pdata[g_rand_int_range (rand, 0, uuids->len)];
  const gchar *other = uuids->pdata[g_rand_int_range (rand, 0, uuids->len)];
  g_autoptr (FiVisitQuery) query = fi_visit_query_new ();
  g_autoptr (GError) error = NULL;
  gint64 correction = 0;

  fi_visit_query_set_visit (query, one);
  switch (g_rand_int_range (rand, 0, 7)) {
    case 0:
      correction = fi_history_reject_visit (history, one, &error);
      break;
    case 1:
      correction = fi_history_name_visit (history, one, "Ada", &error);
      break;
    case 2:
      correction =
          fi_history_merge_groups (history, cast_group_of (one), cast_group_of (other), &error);
      break;
    case 3:
      correction = fi_history_split_group (
          history, cast_group_of (one), (const gchar *[]){ one, NULL }, &error);
      break;
    case 4:
      fail_unless (fi_history_forget (history, query, NULL, NULL));
      g_ptr_array_remove (uuids, (gpointer) one);
      break;
    default:
      fi_history_undo (
          history, FI_ID (corrections, g_rand_int_range (rand, 0, corrections->len)), &error);
  }
  fail_if (error && error->code != FI_ERROR_NOT_FOUND && error->code != FI_ERROR_PARAMS, "%s",
      error ? error->message : "");
  if (correction != 0)
    fi_ids_add (corrections, correction);
}

GST_START_TEST (test_groups_stay_sound_whatever_users_do)
{
  g_autoptr (GRand) rand = fi_test_rand ();
  g_autoptr (GPtrArray) uuids = g_ptr_array_new ();
  g_autoptr (GArray) corrections = fi_ids_add (fi_ids_new (), 1);

  cast_enroll (ADA, "Ada");
  for (guint i = 0; i < 60; i++) {
    FiVisitRecord *record = cast_visit (g_rand_int_range (rand, 0, N_CAST));
    guint n_grouped = 0, n_named = 0;

    g_ptr_array_add (uuids, (gpointer) cast_store (i % 4 == 3 ? made_poor (record) : record));
    act_at_random (rand, uuids, corrections);

    g_autoptr (GPtrArray) visits = fi_history_list_visits (history, NULL, NULL, 0, NULL, NULL);
    g_autoptr (GPtrArray) groups =
        fi_history_list_groups (history, FI_GROUPS_ALL, NULL, 0, NULL, NULL);
    fail_unless_equals_int (visits->len, uuids->len);
    for (guint j = 0; j < visits->len; j++) {
      n_grouped += ((FiVisit *) visits->pdata[j])->group != 0;
      n_named += ((FiVisit *) visits->pdata[j])->name != NULL;
    }
    for (guint j = 0; j < groups->len; j++) {
      const FiGroup *group = groups->pdata[j];

      fail_unless_equals_int64 (cast_group_of (group->best_visit), group->number);
      n_grouped -= group->n_visits;
    }
    fail_unless_equals_int (n_grouped, 0);
    fail_unless_equals_int (cast_count_named ("Ada"), n_named);
  }
}
GST_END_TEST;

static Suite *
history_groups_suite (void)
{
  Suite *suite = suite_create ("history-groups");
  TCase *tcase = cast_case_new (suite);

  tcase_add_test (tcase, test_each_person_keeps_one_number);
  tcase_add_test (tcase, test_groups_do_not_chain);
  tcase_add_test (tcase, test_faces_seen_at_once_are_two_people);
  tcase_add_test (tcase, test_a_poor_visit_joins_but_founds_nothing);
  tcase_add_test (tcase, test_groups_that_prove_one_person_unite);
  tcase_add_test (tcase, test_the_gallery_reaches_the_past);
  tcase_add_test (tcase, test_a_search_finds_what_a_listing_names);
  tcase_add_test (tcase, test_not_this_person);
  tcase_add_test (tcase, test_this_is);
  tcase_add_test (tcase, test_same_person);
  tcase_add_test (tcase, test_split_and_ignore);
  tcase_add_test (tcase, test_corrections_outlast_the_visits_that_they_were_made_on);
  tcase_add_test (tcase, test_groups_stay_sound_whatever_users_do);
  return suite;
}

GST_CHECK_MAIN (history_groups);
