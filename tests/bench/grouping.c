/* How well a history groups photos that are each shown as a clip of one second, in several orders.
 * It takes the half to measure on, `test` unless `fit` is given, and fails if LFW's figures fall
 * short.
 */
#include <stdio.h>

#include "core/history/fixtures.h"
#include "support/footage.h"

#define N_STRANGERS 2000
#define N_SHUFFLES 3
#define BATCH_VISITS 256

#define LEAST_PRECISION 0.995
#define LEAST_RECALL 0.90

typedef struct {
  gchar *path;
  GQuark person;
  GPtrArray *records; /* Bystanders' too. */
  FiVisitRecord *subject;
  gint64 group; /* The subject's. */
} Clip;

static void
clip_free (gpointer data)
{
  Clip *clip = data;

  g_free (clip->path);
  g_ptr_array_unref (clip->records);
  g_free (clip);
}

static gpointer
film (guint job, guint thread, gpointer data, GError **error)
{
  Clip *clip = ((GPtrArray *) data)->pdata[job];
  g_autoptr (FiAnalyzer) analyzer =
      fi_analyzer_new (&(FiAnalyzerParams) FI_ANALYZER_PARAMS_INIT, error);
  g_autoptr (FiPhoto) photo = analyzer ? fi_photo_load (clip->path, 0, error) : NULL;

  if (photo)
    clip->records = fi_test_film (analyzer, fi_photo_get_image (photo), clip->path, &clip->subject);
  return NULL;
}

static gboolean
check_filmed (guint job, gpointer result, const GError *error, gpointer data)
{
  g_assert_no_error (error);
  return TRUE;
}

static GPtrArray *
film_all (const gchar *pattern, guint limit)
{
  g_auto (GStrv) paths = fi_footage_list (pattern);
  GPtrArray *clips = g_ptr_array_new_with_free_func (clip_free);

  for (guint i = 0; paths[i] && i < limit; i++) {
    g_autofree gchar *owner = fi_footage_owner (paths[i]);
    Clip *clip = g_new0 (Clip, 1);

    clip->path = g_strdup (paths[i]);
    clip->person = g_quark_from_string (owner);
    g_ptr_array_add (clips, clip);
  }
  fi_jobs_run (
      &(FiJobs){ .n_jobs = clips->len, .work = film, .deliver = check_filmed, .data = clips });
  return clips;
}

/* Sets the clips' groups. */
static void
group (GPtrArray *clips)
{
  g_autoptr (FiScratch) scratch = fi_scratch_new ();
  g_autofree gchar *path = g_build_filename (scratch, "history.db", NULL);
  g_autoptr (FiHistory) history = fi_test_history (path);
  g_autoptr (GPtrArray) batch = g_ptr_array_new ();
  g_autoptr (GHashTable) subjects = g_hash_table_new (g_str_hash, g_str_equal);

  for (guint i = 0; i < clips->len; i++) {
    Clip *clip = clips->pdata[i];

    clip->group = 0;
    if (clip->subject)
      g_hash_table_insert (subjects, clip->subject->uuid, clip);
    g_ptr_array_extend (batch, clip->records, NULL, NULL);
    if (batch->len >= BATCH_VISITS || i + 1 == clips->len) {
      fi_test_add_visits (history, batch);
      g_ptr_array_set_size (batch, 0);
    }
  }

  g_autoptr (GPtrArray) visits = fi_history_list_visits (history, NULL, NULL, 0, NULL, NULL);
  for (guint i = 0; i < visits->len; i++) {
    const FiVisit *visit = visits->pdata[i];
    Clip *clip = g_hash_table_lookup (subjects, visit->uuid);

    if (clip)
      clip->group = visit->group;
  }
}

static void
shuffle (GPtrArray *clips, GRand *rand)
{
  for (guint i = clips->len; i > 1; i--) {
    guint other = g_rand_int_range (rand, 0, i);
    gpointer clip = clips->pdata[other];

    clips->pdata[other] = clips->pdata[i - 1];
    clips->pdata[i - 1] = clip;
  }
}

/* A clip that gave no visit, or no group, has missed all its pairs. */
static gboolean
report_pairs (const GPtrArray *clips, const gchar *order)
{
  guint n_true = 0, n_found = 0, n_right = 0, n_ungrouped = 0;

  for (guint i = 0; i < clips->len; i++) {
    const Clip *clip = clips->pdata[i];

    n_ungrouped += clip->group == 0;
    for (guint j = 0; j < i; j++) {
      const Clip *other = clips->pdata[j];
      gboolean is_found = clip->group != 0 && clip->group == other->group;

      n_true += clip->person == other->person;
      n_found += is_found;
      n_right += is_found && clip->person == other->person;
      if (is_found && clip->person != other->person)
        g_debug ("%s is with %s", clip->path, other->path);
    }
  }

  gdouble precision = (gdouble) n_right / n_found, recall = (gdouble) n_right / n_true;
  printf ("LFW, %u clips, %-8s: precision %.2f%% (%u wrong pairs), recall %.1f%% of %u pairs, "
          "%u without a group\n",
      clips->len, order, 100 * precision, n_found - n_right, 100 * recall, n_true, n_ungrouped);
  return precision >= LEAST_PRECISION && recall >= LEAST_RECALL;
}

/* Some people recur in the set, so no figure is right or wrong until those who share a group have
 * been looked at. They are listed. */
static void
report_strangers (const GPtrArray *clips)
{
  guint n_grouped = 0, n_alone = 0, largest = 0;

  for (guint i = 0; i < clips->len; i++) {
    gint64 own = ((Clip *) clips->pdata[i])->group;
    guint size = 0;

    for (guint j = 0; j < clips->len && own != 0; j++)
      size += ((Clip *) clips->pdata[j])->group == own;
    if (size > 1)
      printf ("group %" G_GINT64_FORMAT " has %s\n", own, ((Clip *) clips->pdata[i])->path);
    n_grouped += size > 0;
    n_alone += size == 1;
    largest = MAX (largest, size);
  }
  printf ("FairFace, %u clips: %u have a group, and %.2f%% of those are alone in it; the largest "
          "group has %u\n",
      clips->len, n_grouped, 100.0 * n_alone / n_grouped, largest);
}

int
main (int argc, char **argv)
{
  const gchar *half = argc > 1 ? argv[1] : "test";
  g_autofree gchar *lfw = g_strdup_printf ("lfw/%s/*/*.jpg", half);
  g_autofree gchar *fairface = g_strdup_printf ("fairface/%s/*.jpg", half);

  if (!fi_test_has_data ("grouping", "lfw") || !fi_test_has_data ("grouping", "fairface"))
    return 77;

  g_autoptr (GRand) rand = fi_test_rand ();
  g_autoptr (GPtrArray) people = film_all (lfw, G_MAXUINT);
  gboolean is_met = TRUE;
  for (guint i = 0; i <= N_SHUFFLES; i++) {
    group (people);
    is_met &= report_pairs (people, i == 0 ? "by name" : "shuffled");
    shuffle (people, rand);
  }

  g_autoptr (GPtrArray) strangers = film_all (fairface, N_STRANGERS);
  group (strangers);
  report_strangers (strangers);
  return is_met ? 0 : 1;
}
