/* Times a history of 100,000 visits over 100 days: a household of four who make two fifths of them,
 * and strangers who come twice on average. The portraits are real and the templates made up, but
 * for the household's, whom a gallery holds with 96 others. It fails only if an answer is wrong.
 * Given a folder, it keeps its files there for the next run. */
#include <stdio.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include "core/history/fixtures.h"
#include "history/portraits.h"
#include "support/footage.h"

#define N_VISITS 100000
#define N_DAYS 100
#define N_HOUSEHOLD 4
#define N_ENROLLED 100
#define N_STRANGERS 35000
#define N_CAMERAS 8
#define N_TIMED 200
#define GUEST_VISITS 200
#define PAGE 50

typedef struct {
  const gchar *location;
  gchar *gallery;
  GStrv photos;
  FiHistory *history;
  GPtrArray *people; /* A visit of each of the household, and then of a guest. */
  FiSource *cameras[N_CAMERAS];
  GRand *rand;
  gint64 start_us;
} Bench;

typedef struct {
  gdouble cpu_ms, wall_ms;
} Time;

static Time
now (void)
{
  Time time = { 0, g_get_monotonic_time () / 1e3 };

  for (guint i = 0; i < 2; i++) {
    struct rusage usage;

    getrusage (i ? RUSAGE_CHILDREN : RUSAGE_SELF, &usage);
    time.cpu_ms += (usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * 1e3 +
        (usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e3;
  }
  return time;
}

static void
report (const gchar *work, Time start, guint n_times, guint n_results)
{
  Time end = now ();

  printf ("%-44s %8.1f ms, %8.1f of CPU; %u results\n", work,
      (end.wall_ms - start.wall_ms) / n_times, (end.cpu_ms - start.cpu_ms) / n_times, n_results);
  fflush (stdout);
}

static void
enroll (Bench *self)
{
  g_autoptr (FiGallery) gallery = fi_gallery_open (self->gallery, FI_OPEN_CREATE, NULL, NULL);
  g_autoptr (FiAnalyzer) analyzer =
      fi_analyzer_new (&(FiAnalyzerParams) FI_ANALYZER_PARAMS_INIT, NULL);

  for (guint i = 0; i < N_ENROLLED; i++) {
    g_autoptr (FiPhoto) photo = fi_photo_load (self->photos[i], 0, NULL);
    g_autofree gchar *name = g_strdup_printf ("%u", i);
    FiVisitRecord *subject = NULL;

    g_assert_true (fi_gallery_enroll_image (
        gallery, fi_photo_get_image (photo), "", &(FiEnrollParams){ .name = name }, NULL));
    if (i > N_HOUSEHOLD)
      continue;

    G_GNUC_UNUSED g_autoptr (GPtrArray) records =
        fi_test_film (analyzer, fi_photo_get_image (photo), "", &subject);
    g_ptr_array_add (self->people, fi_test_repeat_visit (subject, subject->source, 0));
  }
}

/* As many portraits as a visit has room for. */
static void
fill_portraits (FiVisitRecord *record)
{
  g_autoptr (GPtrArray) one = fi_portraits_unpack (record->portraits);
  const FiPortrait *all[] = { one->pdata[0], one->pdata[0], one->pdata[0] };

  record->n_portraits = G_N_ELEMENTS (all);
  g_bytes_unref (record->portraits);
  record->portraits = fi_portraits_pack (all, &record->n_portraits, NULL);
}

static FiVisitRecord *
make_visit (Bench *self, guint index, gboolean is_guest)
{
  gint draw = g_rand_int_range (self->rand, 0, N_HOUSEHOLD * 5 / 2);
  const FiVisitRecord *model = self->people->pdata[is_guest ? N_HOUSEHOLD : draw % N_HOUSEHOLD];
  FiVisitRecord *record = fi_test_repeat_visit (model, self->cameras[index % N_CAMERAS],
      self->start_us + index * (N_DAYS * G_TIME_SPAN_DAY / N_VISITS));
  g_autoptr (GRand) stranger = g_rand_new_with_seed (g_rand_int_range (self->rand, 0, N_STRANGERS));
  g_autoptr (GBytes) face = is_guest || draw < N_HOUSEHOLD
      ? g_bytes_ref (model->template)
      : fi_test_invent_template (((FiVisitRecord *) self->people->pdata[0])->template, stranger);
  g_autoptr (GBytes) noise = fi_test_invent_template (face, self->rand);

  g_bytes_unref (record->template);
  record->template = fi_test_blend_templates (face, noise, 0.35f);
  record->quality.usual = g_rand_double_range (self->rand, 4, 7);
  return record;
}

static void
add_visits (Bench *self, guint first, guint n, guint step, gboolean are_guests)
{
  g_autoptr (GPtrArray) records = fi_test_records_new ();

  for (guint i = 0; i < n; i++)
    g_ptr_array_add (records, make_visit (self, first + i * step, are_guests));
  fi_test_add_visits (self->history, records);
}

/* Each stretch of visits begins with the guest's, whom the last run will have forgotten. */
static void
fill (Bench *self)
{
  const guint stretch = N_VISITS / GUEST_VISITS;
  struct stat status;
  gint64 serial;

  for (guint i = 0; i < self->people->len; i++)
    fill_portraits (self->people->pdata[i]);
  g_assert_true (fi_history_get_revision (self->history, NULL, &serial, NULL));
  for (guint first = 0; first < N_VISITS && serial == 0; first += stretch)
    add_visits (self, first + 1, stretch - 1, 1, FALSE);
  add_visits (self, 0, GUEST_VISITS, stretch, TRUE);

  Time start = now ();
  for (guint i = 0; i < N_TIMED; i++)
    add_visits (self, N_VISITS + i, 1, 1, FALSE);
  report ("store and group one visit", start, N_TIMED, 1);

  g_autoptr (GPtrArray) all = fi_history_list_visits (self->history, NULL, NULL, 0, NULL, NULL);
  guint n_visits = all->len;
  if (stat (self->location, &status) == 0)
    printf ("a visit takes %.1f kB\n", status.st_size / 1e3 / n_visits);
}

static guint
time_command (Bench *self, const gchar *work, const gchar *const *options)
{
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_autofree gchar *output = NULL;
  Time start = now ();
  guint n_lines = 0;
  gint status;

  g_strv_builder_add_many (builder, "faceident", "visits", "--json", self->location, NULL);
  g_strv_builder_addv (builder, (const gchar **) options);

  g_auto (GStrv) words = g_strv_builder_end (builder);
  g_assert_true (g_spawn_sync (
      NULL, words, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, &output, NULL, &status, NULL));
  g_assert_cmpint (status, ==, 0);
  for (const gchar *c = output; *c; c++)
    n_lines += *c == '\n';
  report (work, start, 1, n_lines);
  return n_lines;
}

static void
time_commands (Bench *self)
{
  g_autofree gchar *since = fi_format_time (self->start_us + N_DAYS / 2 * G_TIME_SPAN_DAY);
  g_autofree gchar *until = fi_format_time (self->start_us + (N_DAYS / 2 + 1) * G_TIME_SPAN_DAY);
  const gchar *by_name[] = { "--gallery", self->gallery, "--name", G_STRINGIFY (N_HOUSEHOLD),
    NULL };
  const gchar *by_photo[] = { "--like", self->photos[N_HOUSEHOLD], NULL };
  const gchar *by_day[] = { "--gallery", self->gallery, "--since", since, "--until", until, NULL };

  g_assert_cmpuint (time_command (self, "visits --name, a guest", by_name), >=, GUEST_VISITS);
  g_assert_cmpuint (time_command (self, "visits --like, a guest", by_photo), >=, GUEST_VISITS);
  g_assert_cmpuint (time_command (self, "visits of one day", by_day), ==, N_VISITS / N_DAYS);
  by_name[3] = "0";
  by_photo[1] = self->photos[0];
  time_command (self, "visits --name, one of the household", by_name);
  time_command (self, "visits --like, one of the household", by_photo);
}

/* Takes @results. */
static void
report_list (const gchar *work, Time start, GPtrArray *results)
{
  g_assert_true (results && results->len > 0);
  report (work, start, 1, results->len);
  g_ptr_array_unref (results);
}

#define TIME_LIST(work, call) \
  G_STMT_START \
  { \
    Time began = now (); \
    report_list (work, began, call); \
  } \
  G_STMT_END

static void
time_library (Bench *self)
{
  g_autoptr (FiRoster) roster = fi_roster_new (self->gallery, NULL, NULL);
  g_autoptr (FiVisitQuery) query = fi_visit_query_new ();
  FiHistory *history = self->history;
  guint n_erased;

  g_assert_true (fi_roster_wait (roster, NULL, NULL));
  fi_history_set_roster (history, roster, FI_DEFAULT_FALSE_ALARM_RATE);
  TIME_LIST ("a page of visits", fi_history_list_visits (history, NULL, NULL, PAGE, NULL, NULL));
  fi_visit_query_set_name (query, "0");
  TIME_LIST ("a page of one of the household's",
      fi_history_list_visits (history, query, NULL, PAGE, NULL, NULL));
  TIME_LIST ("a page of strangers",
      fi_history_list_groups (history, FI_GROUPS_STRANGERS, NULL, PAGE, NULL, NULL));
  TIME_LIST ("everyone's last visit", fi_history_list_last_seen (history, NULL));

  g_autoptr (GPtrArray) latest = fi_history_list_visits (history, query, NULL, 1, NULL, NULL);
  Time start = now ();
  gint64 correction = fi_history_reject_visit (history, ((FiVisit *) latest->pdata[0])->uuid, NULL);
  g_assert_true (correction && fi_history_undo (history, correction, NULL));
  report ("\"not this person\", and undoing it", start, 1, 1);

  start = now ();
  fi_visit_query_set_name (query, G_STRINGIFY (N_HOUSEHOLD));
  g_assert_true (fi_history_forget (history, query, &n_erased, NULL));
  report ("forget the guest", start, 1, n_erased);
}

int
main (int argc, char **argv)
{
  if (!fi_test_has_data ("history", "london"))
    return 77;

  g_autoptr (FiScratch) scratch = fi_scratch_new ();
  const gchar *folder = argc > 1 ? argv[1] : scratch;
  g_autofree gchar *path = g_build_filename (folder, "history.db", NULL);
  Bench self = { fi_test_new_location (path), g_build_filename (folder, "people.db", NULL),
    fi_footage_list ("london/*/neutral.jpg"), .people = fi_test_records_new (),
    .rand = fi_test_rand (), .start_us = 1767225600 * G_TIME_SPAN_SECOND };

  self.history = fi_test_history (self.location);
  for (guint i = 0; i < N_CAMERAS; i++) {
    g_autofree gchar *name = g_strdup_printf ("camera %u", i);

    self.cameras[i] = fi_source_new (FI_SOURCE_CAMERA, NULL, name);
  }
  enroll (&self);
  fill (&self);
  time_commands (&self);
  time_library (&self);
  return 0;
}
