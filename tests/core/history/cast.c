#include "core/history/cast.h"

#include "support/stage.h"

const gchar *location;
FiHistory *history;
FiSource *door;

static FiVisitRecord *models[N_CAST];
static GRand *dice;
static gint64 now_us;
static guint n_galleries;

static void
film_cast (void)
{
  g_autoptr (FiAnalyzer) analyzer =
      fi_analyzer_new (&(FiAnalyzerParams) FI_ANALYZER_PARAMS_INIT, NULL);

  for (guint person = 0; person < N_CAST; person++) {
    FiImage image = fi_picture_as_image (fi_stage_actor (person));
    FiVisitRecord *subject = NULL;
    G_GNUC_UNUSED g_autoptr (GPtrArray) records = fi_test_film (analyzer, &image, "film", &subject);

    g_assert_true (subject && subject->is_good);
    models[person] = fi_test_repeat_visit (subject, subject->source, 0);
  }
}

static void
set_up (void)
{
  fi_test_enter_scratch ();
  location = fi_test_new_location ("history.db");
  history = fi_test_history (location);
  door = fi_source_new (FI_SOURCE_CAMERA, NULL, "door");
  dice = fi_test_rand ();
  now_us = g_get_real_time () - G_TIME_SPAN_HOUR;
}

static void
tear_down (void)
{
  g_rand_free (dice);
  fi_source_unref (door);
  g_clear_pointer (&history, fi_history_unref);
  fi_test_leave_scratch ();
}

TCase *
cast_case_new (Suite *suite)
{
  TCase *tcase = tcase_create ("general");

  suite_add_tcase (suite, tcase);
  tcase_add_unchecked_fixture (tcase, film_cast, NULL);
  tcase_add_checked_fixture (tcase, set_up, tear_down);
  return tcase;
}

FiVisitRecord *
cast_visit (guint person)
{
  return fi_test_repeat_visit (models[person], door, now_us += G_USEC_PER_SEC);
}

GBytes *
cast_invent (void)
{
  return fi_test_invent_template (models[ADA]->template, dice);
}

FiVisitRecord *
cast_visit_between (GBytes *from, GBytes *to, gfloat share)
{
  FiVisitRecord *record = cast_visit (ADA);
  g_autoptr (GBytes) between = fi_test_blend_templates (from, to, share), noise = cast_invent ();

  g_bytes_unref (record->template);
  record->template = fi_test_blend_templates (between, noise, 0.3f);
  return record;
}

const gchar *
cast_store_in (FiHistory *other, FiVisitRecord *record)
{
  g_autoptr (GPtrArray) records = fi_test_records_new ();

  g_ptr_array_add (records, record);
  fi_test_add_visits (other, records);
  return g_intern_string (record->uuid);
}

const gchar *
cast_store (FiVisitRecord *record)
{
  return cast_store_in (history, record);
}

static FiVisit *
get_visit (const gchar *uuid)
{
  g_autoptr (GError) error = NULL;
  FiVisit *visit = fi_history_get_visit (history, uuid, &error);

  fi_assert_ok (error);
  return visit;
}

gint64
cast_group_of (const gchar *uuid)
{
  g_autoptr (FiVisit) visit = get_visit (uuid);

  return visit->group;
}

const gchar *
cast_name_of (const gchar *uuid)
{
  g_autoptr (FiVisit) visit = get_visit (uuid);

  fail_unless_equals_int (visit->status == FI_STATUS_KNOWN, visit->name != NULL);
  return g_intern_string (visit->name ? visit->name : "");
}

guint
cast_count (const FiVisitQuery *query)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GPtrArray) visits = fi_history_list_visits (history, query, NULL, 0, NULL, &error);

  fi_assert_ok (error);
  return visits->len;
}

guint
cast_count_named (const gchar *name)
{
  g_autoptr (FiVisitQuery) query = fi_visit_query_new ();

  fi_visit_query_set_name (query, name);
  return cast_count (query);
}

guint
cast_count_groups (FiGroupChoice choice)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GPtrArray) groups = fi_history_list_groups (history, choice, NULL, 0, NULL, &error);

  fi_assert_ok (error);
  return groups->len;
}

void
cast_enroll (guint person, const gchar *name)
{
  g_autoptr (FiGallery) gallery = fi_test_gallery ("people.db", FI_OPEN_CREATE);
  FiImage image = fi_picture_as_image (fi_stage_actor (person));
  g_autoptr (GError) error = NULL;

  fi_gallery_enroll_image (gallery, &image, "", &(FiEnrollParams){ .name = name }, &error);
  fi_assert_ok (error);
  cast_reload ();
}

/* A roster of a copy has no earlier state to be caught in. */
void
cast_reload (void)
{
  g_autofree gchar *copy = g_strdup_printf ("people-%u.db", ++n_galleries);

  fi_test_copy ("people.db", ".", copy);

  g_autoptr (FiRoster) roster = fi_roster_new (copy, NULL, NULL);
  fail_unless (fi_roster_wait (roster, NULL, NULL));
  fi_history_set_roster (history, roster, FI_DEFAULT_FALSE_ALARM_RATE);
}
