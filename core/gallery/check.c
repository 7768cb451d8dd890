/* Looks for damage, poor photos and mixed-up names. */
#include <math.h>

#include "gallery/snapshot.h"
#include "gallery/store.h"
#include "match/quality.h"

/* Two photos under one name hang together if no more than one stranger in 100 would do as well. */
#define KIN_SCORE 2

/* What one photo has in common with those after it. Each pair is thus compared once. */
typedef struct {
  FiQuality quality;
  GArray *kin; /* The templates of its own person that it looks like. */
  guint twin;  /* The best template of anybody else. */
  gdouble twin_score;
} Likeness;

typedef struct {
  FiGallery *gallery;
  const FiCheckParams *params;
  const FiSnapshot *snapshot;
  const FiPartsModel *parts;
  guint *starts;       /* Each person's first template, and at last the number of templates. */
  guint *groups;       /* A union-find forest of the templates that hang together. */
  GHashTable *twins;   /* The pairs of people reported so far. */
  gboolean is_partial; /* One of the present person's photos could not be compared. */
  GError *error;
} Check;

G_GNUC_PRINTF (5, 6)
static void
report (const FiCheckParams *params, FiFindingKind kind, const FiEntry *entry, const FiEntry *other,
    const gchar *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_autofree gchar *message = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  params->report (&(FiFinding){ .kind = kind, .entry = entry, .other = other, .message = message },
      params->data);
}

static void
likeness_free (gpointer data)
{
  g_array_unref (((Likeness *) data)->kin);
  g_free (data);
}

static gpointer
compare (guint photo, guint thread, gpointer data, GError **error)
{
  const Check *check = data;
  const FiMatcher *matcher = check->snapshot->matcher;
  const FiTemplates *all = &check->snapshot->templates;
  FiEngine *engine = check->gallery->engine;
  g_autoptr (FiPortrait) portrait = fi_gallery_read_portrait (
      check->gallery, engine, check->snapshot->entries->pdata[photo], error);
  g_autofree gpointer probe =
      portrait ? fi_matcher_make_probe (matcher, engine, portrait, error) : NULL;

  if (!probe)
    return NULL;

  g_autofree gfloat *evidence = g_new (gfloat, all->n_templates);
  g_autofree gfloat *ranks = matcher->klass->ranks_people ? g_new (gfloat, all->n_people) : NULL;
  FiTemplates onward = { all->n_templates - photo, all->data + photo * matcher->template_bytes,
    all->people + photo, all->n_people };
  matcher->klass->scan (matcher, probe, &onward, evidence + photo, ranks);

  Likeness *likeness = g_new0 (Likeness, 1);
  guint start = check->starts[all->people[photo]], end = check->starts[all->people[photo] + 1];
  likeness->quality = fi_quality_assess (check->parts, portrait);
  likeness->kin = g_array_new (FALSE, FALSE, sizeof (guint));
  for (guint i = photo + 1; i < end; i++) {
    if (fi_calibration_pair_score (&matcher->calibration, evidence[i]) - log10 (end - start - 1) >=
        KIN_SCORE)
      g_array_append_val (likeness->kin, i);
  }
  likeness->twin = end;
  for (guint i = end; i < all->n_templates; i++) {
    if (evidence[i] > evidence[likeness->twin])
      likeness->twin = i;
  }
  likeness->twin_score = end < all->n_templates
      ? fi_calibration_gallery_score (
            fi_calibration_pair_score (&matcher->calibration, evidence[likeness->twin]),
            all->n_templates)
      : -INFINITY;
  return likeness;
}

static guint
find_group (guint *groups, guint photo)
{
  while (groups[photo] != photo)
    photo = groups[photo] = groups[groups[photo]];
  return photo;
}

/* The largest group is taken for the person; of equals, the one enrolled first. */
static void
report_odd_photos (Check *check, guint person)
{
  guint start = check->starts[person], end = check->starts[person + 1], largest = start;
  g_autofree guint *sizes = g_new0 (guint, end - start);

  for (guint i = start; i < end; i++)
    sizes[find_group (check->groups, i) - start]++;
  for (guint i = start; i < end; i++) {
    if (sizes[i - start] > sizes[largest - start])
      largest = i;
  }
  for (guint i = start; i < end; i++) {
    const FiEntry *entry = check->snapshot->entries->pdata[i];

    if (find_group (check->groups, i) != largest)
      report (check->params, FI_FINDING_ODD_PHOTO, entry, NULL,
          "it does not look like the other %s of %s", end - start > 2 ? "photos" : "photo",
          entry->name);
  }
}

static void
judge (Check *check, guint photo, const Likeness *likeness)
{
  const guint32 *people = check->snapshot->templates.people;
  const FiEntry *entry = check->snapshot->entries->pdata[photo];

  if (likeness->quality.usual < FI_QUALITY_GOOD)
    report (check->params, FI_FINDING_POOR_PHOTO, entry, NULL, "the face is %s",
        fi_flaw_describe (likeness->quality.flaw));

  for (guint i = 0; i < likeness->kin->len; i++) {
    guint own = find_group (check->groups, photo);
    guint other = find_group (check->groups, g_array_index (likeness->kin, guint, i));

    check->groups[MAX (own, other)] = MIN (own, other);
  }

  if (likeness->twin_score >= -log10 (check->params->false_alarm_rate) &&
      g_hash_table_add (
          check->twins, g_strdup_printf ("%u %u", people[photo], people[likeness->twin]))) {
    const FiEntry *twin = check->snapshot->entries->pdata[likeness->twin];

    report (check->params, FI_FINDING_SAME_PERSON, entry, twin, "%s and %s look like one person",
        entry->name, twin->name);
  }
}

static void
report_unusable (const FiCheckParams *params, const FiEntry *entry, const GError *error)
{
  if (!g_error_matches (error, FI_ERROR, FI_ERROR_NOT_FOUND))
    report (params, FI_FINDING_DAMAGE, entry, NULL, "%s", error->message);
}

static gboolean
collect (guint photo, gpointer likeness, const GError *error, gpointer data)
{
  Check *check = data;
  const FiTemplates *templates = &check->snapshot->templates;
  guint person = templates->people[photo];

  if (fi_error_is_general (error)) {
    check->error = g_error_copy (error);
    return FALSE;
  }
  if (likeness)
    judge (check, photo, likeness);
  else
    report_unusable (check->params, check->snapshot->entries->pdata[photo], error);
  check->is_partial = !likeness || (check->is_partial && photo > check->starts[person]);
  if (photo + 1 == check->starts[person + 1] && !check->is_partial)
    report_odd_photos (check, person);
  if (check->params->progress)
    check->params->progress (photo + 1, templates->n_templates, check->params->data);
  return TRUE;
}

static gboolean
check_photos (
    FiGallery *gallery, const FiSnapshot *snapshot, const FiCheckParams *params, GError **error)
{
  const FiTemplates *templates = &snapshot->templates;
  g_autofree guint *starts = g_new0 (guint, templates->n_people + 1);
  g_autofree guint *groups = g_new (guint, templates->n_templates);
  g_autoptr (GHashTable) twins = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  const FiPartsModel *parts = fi_parts_model_get (fi_engine_get_models (gallery->engine), error);
  Check check = { gallery, params, snapshot, parts, starts, groups, twins, FALSE, NULL };

  if (!parts)
    return FALSE;
  for (guint i = 0; i < templates->n_templates; i++) {
    starts[templates->people[i] + 1] = i + 1;
    groups[i] = i;
  }
  if (fi_jobs_run (&(FiJobs){ .n_jobs = templates->n_templates,
          .work = compare,
          .deliver = collect,
          .free_result = likeness_free,
          .data = &check }))
    return TRUE;
  g_propagate_error (error, check.error);
  return FALSE;
}

gboolean
fi_gallery_check (FiGallery *self, const FiCheckParams *params, GError **error)
{
  g_autoptr (GPtrArray) faults = g_ptr_array_new_with_free_func (g_free);

  if (self->store->verify)
    self->store->verify (self, faults);
  for (guint i = 0; i < faults->len; i++)
    report (params, FI_FINDING_DAMAGE, NULL, NULL, "%s", (const gchar *) faults->pdata[i]);

  g_autoptr (FiSnapshot) snapshot = fi_snapshot_load (self,
      &(FiSnapshotParams){
          .matcher = params->matcher, .progress = params->progress, .data = params->data },
      error);
  if (!snapshot)
    return FALSE;
  for (guint i = 0; i < snapshot->skipped->len; i++) {
    const FiEntry *entry = snapshot->skipped->pdata[i];

    report_unusable (params, entry, entry->error);
  }
  return check_photos (self, snapshot, params, error);
}
