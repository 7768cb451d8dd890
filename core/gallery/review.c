#include "gallery/review.h"

#include <math.h>

#include "gallery/store.h"

/* Two photos under one name hang together if no more than one stranger in 100 would do as well. */
#define KIN_SCORE 2

/* The share of galleries that may draw a warning of two people who only chance to look alike. */
#define IDLE_WARNING_SHARE 0.01

/* When all photos are chosen, each is compared with those after it, and with at least this many,
 * from which the matcher learns what the gallery's strangers are like. */
#define MIN_COMPARED 256

typedef struct {
  const FiReview *review;
  const FiSnapshot *snapshot;
  GArray *chosen;  /* Of templates. */
  guint32 *starts; /* Each person's first template, and at last the number of templates. */
  /* Union-find forests: of the templates that hang together, and of the people who look alike. */
  guint32 *groups, *twins;
  guint n_compared; /* Of the present person's templates. */
} Work;

static guint32 *
forest_new (guint n)
{
  guint32 *forest = g_new (guint32, n);

  for (guint i = 0; i < n; i++)
    forest[i] = i;
  return forest;
}

static guint
find_root (guint32 *forest, guint node)
{
  while (forest[node] != node)
    node = forest[node] = forest[forest[node]];
  return node;
}

/* Returns whether the two were apart. */
static gboolean
join (guint32 *forest, guint a, guint b)
{
  a = find_root (forest, a);
  b = find_root (forest, b);
  forest[MAX (a, b)] = MIN (a, b);
  return a != b;
}

/* The pair score at which two names look like one person. */
static gdouble
find_twin_score (const FiReview *review, gdouble n_templates)
{
  return review->false_alarm_rate > 0
      ? fi_calibration_needed_pair_score (review->false_alarm_rate, n_templates)
      : fi_calibration_needed_pair_score (FI_DEFAULT_FALSE_ALARM_RATE,
            n_templates *
                MAX (n_templates / 2 * FI_DEFAULT_FALSE_ALARM_RATE / IDLE_WARNING_SHARE, 1));
}

/* Returns an array of the templates that this one looks like. */
static gpointer
compare (guint job, guint thread, gpointer data, GError **error)
{
  const Work *work = data;
  const FiMatcher *matcher = work->snapshot->matcher;
  const FiTemplates *all = &work->snapshot->templates;
  guint photo = g_array_index (work->chosen, guint, job), person = all->people[photo];
  guint n_own = work->starts[person + 1] - work->starts[person];
  guint first = work->chosen->len < all->n_templates
      ? 0
      : MIN (photo, all->n_templates - MIN (all->n_templates, MIN_COMPARED));
  FiTemplates rest = { all->n_templates - first, all->data + first * matcher->template_bytes,
    all->people + first, all->n_people };
  g_autofree gfloat *evidence = g_new (gfloat, rest.n_templates);
  g_autofree gfloat *ranks = matcher->klass->ranks_people ? g_new (gfloat, all->n_people) : NULL;
  gdouble kin_score = KIN_SCORE + log10 (MAX (n_own - 1, 1));
  gdouble twin_score = find_twin_score (work->review, all->n_templates);
  GArray *alike = g_array_new (FALSE, FALSE, sizeof (guint));

  matcher->klass->scan (
      matcher, all->data + photo * matcher->template_bytes, &rest, evidence, ranks);
  for (guint i = first; i < all->n_templates; i++) {
    gdouble score = fi_calibration_pair_score (&matcher->calibration, evidence[i - first]);

    if (i != photo && score >= (all->people[i] == person ? kin_score : twin_score))
      g_array_append_val (alike, i);
  }
  return alike;
}

/* Takes @message. */
static void
report (const Work *work, FiFindingKind kind, const FiEntry *entry, const FiEntry *other,
    gchar *message)
{
  work->review->report (
      &(FiFinding){ .kind = kind, .entry = entry, .other = other, .message = message },
      work->review->data);
  g_free (message);
}

/* The largest group is taken for the person; of equals, the one enrolled first. */
static void
report_odd_photos (Work *work, guint person)
{
  guint start = work->starts[person], end = work->starts[person + 1], largest = start;
  g_autofree guint *sizes = g_new0 (guint, end - start);

  for (guint i = start; i < end; i++)
    sizes[find_root (work->groups, i) - start]++;
  for (guint i = start; i < end; i++) {
    if (sizes[i - start] > sizes[largest - start])
      largest = i;
  }
  for (guint i = start; i < end; i++) {
    const FiEntry *entry = work->snapshot->entries->pdata[i];

    if (find_root (work->groups, i) != largest)
      report (work, FI_FINDING_ODD_PHOTO, entry, NULL,
          g_strdup_printf ("it does not look like the other %s of %s",
              end - start > 2 ? "photos" : "photo", entry->name));
  }
}

static gboolean
collect (guint job, gpointer result, const GError *error, gpointer data)
{
  Work *work = data;
  const GArray *alike = result;
  const guint32 *people = work->snapshot->templates.people;
  guint photo = g_array_index (work->chosen, guint, job), person = people[photo];
  const FiEntry *entry = work->snapshot->entries->pdata[photo];

  if (work->review->begin && !work->review->begin (photo, work->review->data))
    return FALSE;
  for (guint i = 0; i < alike->len; i++) {
    guint other = g_array_index (alike, guint, i);
    const FiEntry *twin = work->snapshot->entries->pdata[other];

    if (people[other] == person)
      join (work->groups, photo, other);
    else if (join (work->twins, person, people[other]))
      report (work, FI_FINDING_SAME_PERSON, entry, twin,
          g_strdup_printf ("%s and %s look like one person", entry->name, twin->name));
  }

  if (job == 0 || people[g_array_index (work->chosen, guint, job - 1)] != person)
    work->n_compared = 0;
  if (++work->n_compared == work->starts[person + 1] - work->starts[person])
    report_odd_photos (work, person);
  return TRUE;
}

guint32 *
fi_review_run (const FiReview *review, const FiSnapshot *snapshot)
{
  const FiTemplates *templates = &snapshot->templates;
  g_autoptr (GArray) chosen = g_array_new (FALSE, FALSE, sizeof (guint));
  g_autofree guint32 *starts = g_new0 (guint32, templates->n_people + 1);
  g_autofree guint32 *groups = forest_new (templates->n_templates);
  Work work = { review, snapshot, chosen, starts, groups, forest_new (templates->n_people), 0 };

  for (guint i = 0; i < templates->n_templates; i++) {
    starts[templates->people[i] + 1] = i + 1;
    if (!review->chosen || review->chosen[i])
      g_array_append_val (chosen, i);
  }
  fi_jobs_run (&(FiJobs){ .n_jobs = chosen->len,
      .n_threads = review->n_threads,
      .work = compare,
      .deliver = collect,
      .free_result = (GDestroyNotify) g_array_unref,
      .data = &work });
  for (guint person = 0; person < templates->n_people; person++)
    work.twins[person] = find_root (work.twins, person);
  return work.twins;
}

static gchar *
advise_merging (const FiFinding *finding, const FiGallery *gallery)
{
  gboolean is_newer = finding->entry->person_id > finding->other->person_id;
  g_autofree gchar *path = g_shell_quote (gallery->path);
  g_autofree gchar *newer = g_shell_quote ((is_newer ? finding->entry : finding->other)->name);
  g_autofree gchar *older = g_shell_quote ((is_newer ? finding->other : finding->entry)->name);
  g_autofree gchar *remedy = gallery->database
      ? g_strdup_printf ("run `faceident merge %s %s%s %s`", path,
            newer[1] == '-' || older[1] == '-' ? "-- " : "", newer, older)
      : g_strdup ("merge their photos into one folder");

  return g_strdup_printf (
      "%s, who may then get neither name; if they are one, %s", finding->message, remedy);
}

gchar *
fi_finding_advise (const FiFinding *finding, const FiGallery *gallery)
{
  static const gchar *const remedies[] = {
    [FI_FINDING_POOR_PHOTO] = "a better photo would be named more often",
    [FI_FINDING_ODD_PHOTO] = "if it is of somebody else, remove it",
    [FI_FINDING_SECOND_FACE] =
        "if the other was meant, remove the photo and pick a face with --face",
  };
  g_autofree gchar *advice = finding->kind == FI_FINDING_SAME_PERSON
      ? advise_merging (finding, gallery)
      : g_strdup_printf (
            "%s: %s; %s", finding->entry->file, finding->message, remedies[finding->kind]);

  return g_utf8_make_valid (advice, -1);
}
