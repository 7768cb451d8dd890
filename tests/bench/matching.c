/* `fused` and `parts`: features, scans beside a plain read of the same bytes, and what the
 * shortlist costs in accuracy. */
#include <math.h>
#include <time.h>

#include "cloned.h"
#include "face/subject.h"
#include "match/fused/fused.h"
#include "match/fused/scan.h"
#include "match/verdict.h"
#include "study/scene.h"
#include "support/support.h"

#define ROUNDS 9
#define SHORTLIST_RATE 0.01

typedef struct {
  FiEngine *engine;
  FiPortrait *face;
  FiMatcher *matcher;
  gpointer probe;
  FiTemplates templates;
} Work;

static gdouble
time_ms (void (*job) (Work *), Work *work)
{
  gdouble best = INFINITY;

  for (gint round = 0; round < ROUNDS; round++) {
    clock_t start = clock ();

    job (work);
    best = fmin (best, 1e3 * (clock () - start) / CLOCKS_PER_SEC);
  }
  return best;
}

static void
describe (Work *work)
{
  g_free (work->probe);
  work->probe = fi_matcher_make_probe (work->matcher, work->engine, work->face, NULL);
}

static void
match (Work *work)
{
  FiMatch result;

  fi_match_probe (work->matcher, work->face, work->probe, &work->templates, 0, &result);
}

FI_CLONED static void
read_bytes (Work *work)
{
  const guint64 *words = (const guint64 *) work->templates.data;
  gsize n = work->templates.n_templates * work->matcher->template_bytes / sizeof *words;
  static volatile guint64 sink G_GNUC_UNUSED;
  guint64 sum = 0;

  for (gsize i = 0; i < n; i++)
    sum += words[i];
  sink = sum;
}

static guint32 *
number_people (guint n)
{
  guint32 *people = g_new (guint32, n);

  for (guint i = 0; i < n; i++)
    people[i] = i;
  return people;
}

static void
time_matcher (Work *work, const gchar *name)
{
  g_autoptr (FiMatcher) matcher = work->matcher = fi_test_matcher (name);
  const guint most = 100000;
  g_autofree gint8 *data = g_malloc (most * matcher->template_bytes);
  g_autofree guint32 *people = number_people (most);
  guint32 noise = 1;

  for (gsize i = 0; i < most * matcher->template_bytes; i++) {
    noise = noise * 1664525 + 1013904223;
    data[i] = (gint32) noise >> 27;
  }
  for (gsize i = 0; i < most; i++) {
    FiFusedTemplate *template = (gpointer) (data + i * matcher->template_bytes);

    memset (template->cues, 0, sizeof template->cues);
    template->embedding_scale = 0.01f;
  }

  g_print ("%s: features %.2f ms\n", name, time_ms (describe, work));
  for (guint n = 1000; n <= most; n *= 10) {
    work->templates = (FiTemplates){ n, (const guint8 *) data, people, n };

    gdouble match_ms = time_ms (match, work);
    g_print ("  %6u templates of %zu bytes: %.2f ms, %.2fx the time to read them\n", n,
        matcher->template_bytes, match_ms, match_ms / time_ms (read_bytes, work));
  }
}

static gboolean
is_named (const Work *work, gconstpointer probe, gboolean shortlist, guint person, gboolean *first)
{
  const FiTemplates *templates = &work->templates;
  g_autofree gfloat *evidence = g_new (gfloat, templates->n_templates);

  if (shortlist)
    work->matcher->klass->scan (work->matcher, probe, templates, evidence, NULL);
  else
    fi_fused_scan_in_full (work->matcher, probe, templates, evidence);
  *first = TRUE;
  for (guint i = 0; i < templates->n_templates; i++)
    *first &= evidence[i] <= evidence[person];
  return *first &&
      fi_calibration_gallery_score (
          fi_calibration_pair_score (&work->matcher->calibration, evidence[person]),
          templates->n_templates) >= -log10 (SHORTLIST_RATE);
}

/* Each person's first photo is enrolled, and their second is the probe. */
static void
measure_shortlist (Work *work, const gchar *folder)
{
  static const gchar *const occlusions[] = { "none", "sunglasses", "mask", "combined" };
  g_autoptr (GPtrArray) photos = fi_find_photos ((const gchar *[]){ folder, NULL }, FI_FIND_NAMED);
  g_autoptr (FiMatcher) matcher = work->matcher = fi_test_matcher ("fused");
  g_autofree guint8 *templates = g_malloc_n (photos->len, matcher->template_bytes);
  g_autofree guint32 *people = number_people (photos->len);
  g_autoptr (GPtrArray) scenes = g_ptr_array_new ();
  FiEntry **entries = (FiEntry **) photos->pdata;

  for (guint i = 0; i < photos->len; i++) {
    if (i > 0 && g_str_equal (entries[i]->name, entries[i - 1]->name))
      continue;

    g_autoptr (FiPortrait) face = fi_subject_load (work->engine, entries[i]->file, 0, FALSE, NULL);
    gboolean has_second =
        i + 1 < photos->len && g_str_equal (entries[i]->name, entries[i + 1]->name);
    if (face &&
        fi_matcher_make_template (
            matcher, work->engine, face, templates + scenes->len * matcher->template_bytes, NULL))
      g_ptr_array_add (scenes,
          has_second ? fi_scene_load (
                           &(FiSceneParams){ work->engine, FALSE, 48 }, entries[i + 1]->file, NULL)
                     : NULL);
  }
  work->templates = (FiTemplates){ scenes->len, templates, people, scenes->len };

  for (gsize o = 0; o < G_N_ELEMENTS (occlusions); o++) {
    g_autoptr (FiCondition) condition = fi_condition_new (occlusions[o], "none", NULL);
    gdouble n = 0, named[2] = { 0 }, ranked[2] = { 0 };

    for (guint person = 0; person < scenes->len; person++) {
      g_autoptr (FiPortrait) face = scenes->pdata[person]
          ? fi_scene_look (scenes->pdata[person], condition, person, NULL, NULL)
          : NULL;
      g_autofree gpointer probe =
          face ? fi_matcher_make_probe (matcher, work->engine, face, NULL) : NULL;

      n += scenes->pdata[person] != NULL;
      for (gint shortlist = FALSE; probe && shortlist <= TRUE; shortlist++) {
        gboolean first;

        named[shortlist] += is_named (work, probe, shortlist, person, &first);
        ranked[shortlist] += first;
      }
    }
    g_print ("shortlist, %u people, %s: named %.1f%% against %.1f%% in full, rank-1 %.1f%% against "
             "%.1f%%\n",
        scenes->len, occlusions[o], 100 * named[1] / n, 100 * named[0] / n, 100 * ranked[1] / n,
        100 * ranked[0] / n);
  }
  for (guint i = 0; i < scenes->len; i++)
    g_clear_pointer (&scenes->pdata[i], fi_scene_free);
}

int
main (void)
{
  g_autoptr (FiEngine) engine = fi_engine_new (NULL, 1, NULL);
  g_autoptr (FiPortrait) face = fi_subject_load (engine, FI_TEST_HOPPER, 0, FALSE, NULL);
  g_autofree gchar *lfw = fi_test_data ("lfw/test");
  Work work = { .engine = engine, .face = face };

  time_matcher (&work, "parts");
  time_matcher (&work, "fused");
  if (fi_test_has_data ("shortlist", "lfw/test"))
    measure_shortlist (&work, lfw);
  g_free (work.probe);
  return 0;
}
