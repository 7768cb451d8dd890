/* Picks the frames of a video that are worth enrolling. */
#include "face/quality.h"
#include "gallery/enroll.h"
#include "gallery/entry.h"
#include "gallery/packing.h"

/* The video is cut into at most this many spans, which double in length as it goes on. Each span
 * gets a few looks and keeps the best, so a long video costs little more than a short one. */
#define N_SPANS 32
#define FIRST_SPAN_NS 250000000
#define LOOKS_PER_SPAN 3

#define MAX_PICKS 5
#define KIN_SCORE 2.5
#define MAJORITY 0.6     /* Of the frames with a face, the subject must be in more than this. */
#define GOOD_MERIT 0.8f  /* Of the best frame's. */
#define MIN_NOVELTY 0.3f /* Where 0 is a frame picked already, and 1 is a stranger. */

typedef struct {
  FiPortrait *portrait; /* NULL while the span has no usable face. */
  gfloat merit;
  guint64 time_ns;
} Take;

typedef struct {
  Take takes[N_SPANS];
  guint n_takes; /* Once the gaps are closed. */
  guint64 span_ns, next_look_ns;
  GError *refusal; /* Of the last frame that had a face, or else of the last of all. */
  gfloat evidence[N_SPANS][N_SPANS];
} Casting;

static void
casting_clear (Casting *self)
{
  for (guint i = 0; i < N_SPANS; i++)
    g_clear_pointer (&self->takes[i].portrait, fi_portrait_free);
  g_clear_error (&self->refusal);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Casting, casting_clear)

/* Takes @take's portrait. */
static void
keep_better (Take *kept, Take take)
{
  Take worse = take;

  if (take.portrait && (!kept->portrait || take.merit > kept->merit)) {
    worse = *kept;
    *kept = take;
  }
  g_clear_pointer (&worse.portrait, fi_portrait_free);
}

static void
move_take (Casting *self, guint from, guint to)
{
  Take take = self->takes[from];

  self->takes[from].portrait = NULL;
  keep_better (&self->takes[to], take);
}

static gboolean
look (Casting *self, const FiEnrollment *enrollment, const FiImage *frame, guint64 time_ns,
    GError **error)
{
  g_autoptr (GError) refusal = NULL;
  g_autoptr (FiPortrait) portrait = fi_enrollment_find_face (enrollment, frame, &refusal);

  for (; time_ns / self->span_ns >= N_SPANS; self->span_ns *= 2) {
    for (guint i = 1; i < N_SPANS; i++)
      move_take (self, i, i / 2);
  }
  self->next_look_ns = time_ns + self->span_ns / LOOKS_PER_SPAN;

  if (portrait && fi_portrait_check_enrollable (portrait, &refusal)) {
    gfloat merit = fi_quality_assess (portrait).merit;

    keep_better (&self->takes[time_ns / self->span_ns],
        (Take){ g_steal_pointer (&portrait), merit, time_ns });
  } else if (refusal->code != FI_ERROR_NO_FACE && refusal->code != FI_ERROR_AMBIGUOUS) {
    g_propagate_error (error, g_steal_pointer (&refusal));
    return FALSE;
  } else if (!self->refusal || portrait || refusal->code == FI_ERROR_AMBIGUOUS) {
    g_clear_error (&self->refusal);
    self->refusal = g_steal_pointer (&refusal);
  }
  return TRUE;
}

static gboolean
watch (Casting *self, const FiEnrollment *enrollment, FiNextFrame next_frame, gpointer video,
    GError **error)
{
  g_autoptr (GError) failure = NULL;
  guint64 time_ns;

  for (const FiImage *frame; (frame = next_frame (video, &time_ns, &failure));) {
    if (time_ns >= self->next_look_ns && !look (self, enrollment, frame, time_ns, error))
      return FALSE;
  }
  for (guint i = 0; i < N_SPANS; i++) {
    if (self->takes[i].portrait)
      move_take (self, i, self->n_takes++);
  }

  if (failure)
    g_propagate_error (error, g_steal_pointer (&failure));
  else if (self->n_takes == 0)
    g_set_error (error, FI_ERROR, self->refusal ? self->refusal->code : FI_ERROR_NO_FACE,
        "no frame can be used: %s", self->refusal ? self->refusal->message : "there are none");
  else
    return TRUE;
  return FALSE;
}

static gboolean
compare_takes (Casting *self, const FiEnrollment *enrollment, GError **error)
{
  const FiMatcher *matcher = enrollment->matcher;
  g_autofree guint8 *data = g_malloc_n (self->n_takes, matcher->template_bytes);
  const guint32 people[N_SPANS] = { 0 };
  FiTemplates templates = { self->n_takes, data, people, 1 };
  gfloat rank;

  for (guint i = 0; i < self->n_takes; i++) {
    if (!fi_matcher_make_template (matcher, enrollment->engine, self->takes[i].portrait,
            data + i * matcher->template_bytes, error))
      return FALSE;
  }
  for (guint i = 0; i < self->n_takes; i++) {
    g_autofree gpointer probe =
        fi_matcher_make_probe (matcher, enrollment->engine, self->takes[i].portrait, error);

    if (!probe)
      return FALSE;
    matcher->klass->scan (
        matcher, probe, &templates, self->evidence[i], matcher->klass->ranks_people ? &rank : NULL);
  }
  return TRUE;
}

/* Sets of takes are masks. The subject is the take that most others look like, and those others. */
static guint32
find_subject (const Casting *self, const FiCalibration *calibration)
{
  guint32 subject = 0;

  for (guint i = 0; i < self->n_takes; i++) {
    guint32 kin = 1u << i;

    for (guint j = 0; j < self->n_takes; j++)
      kin |= (guint32) (fi_calibration_score (calibration, self->evidence[i][j], 1) >= KIN_SCORE)
          << j;
    if (__builtin_popcount (kin) > __builtin_popcount (subject))
      subject = kin;
  }
  return subject;
}

static gfloat
novelty (const Casting *self, const FiCalibration *calibration, guint take, guint32 picked)
{
  const gfloat *evidence = self->evidence[take];
  gfloat stranger = calibration->knots[1], least = 1;

  for (guint i = 0; i < self->n_takes; i++) {
    if (picked >> i & 1)
      least = MIN (least, (evidence[take] - evidence[i]) / (evidence[take] - stranger));
  }
  return least;
}

/* First the best of all; then, among the good, always the least like those picked. */
static guint32
pick (const Casting *self, const FiCalibration *calibration, guint32 subject)
{
  guint best = __builtin_ctz (subject);

  for (guint i = 0; i < self->n_takes; i++) {
    if (subject >> i & 1 && self->takes[i].merit > self->takes[best].merit)
      best = i;
  }

  guint32 picked = 0;
  for (guint32 next = 1u << best; next && __builtin_popcount (picked) < MAX_PICKS;) {
    gfloat most = MIN_NOVELTY;

    picked |= next;
    next = 0;
    for (guint i = 0; i < self->n_takes; i++) {
      if (subject >> i & 1 && self->takes[i].merit >= GOOD_MERIT * self->takes[best].merit &&
          novelty (self, calibration, i, picked) > most) {
        most = novelty (self, calibration, i, picked);
        next = 1u << i;
      }
    }
  }
  return picked;
}

static gboolean
enroll_takes (const Casting *self, const FiEnrollment *enrollment, guint32 picked,
    const gchar *file, GError **error)
{
  g_autoptr (GPtrArray) entries = fi_entries_new ();
  g_autoptr (GArray) records = fi_records_new ();

  for (guint i = 0; i < self->n_takes; i++) {
    guint64 time_ms = self->takes[i].time_ns / 1000000;

    if (!(picked >> i & 1))
      continue;

    /* A media fragment, which some players can open. */
    g_autofree gchar *moment = g_strdup_printf (
        "%s#t=%" G_GUINT64_FORMAT ".%03u", file, time_ms / 1000, (guint) (time_ms % 1000));
    FiRecord record = { .entry = fi_entries_add (entries, moment) };
    record.entry->name = g_strdup (enrollment->name);
    if (!fi_enrollment_fill (enrollment, self->takes[i].portrait, &record, error))
      return FALSE;
    g_array_append_val (records, record);
  }
  return fi_enrollment_commit (enrollment, records, error);
}

gboolean
fi_gallery_enroll_video (FiGallery *self, FiNextFrame next_frame, gpointer video, const gchar *file,
    const FiEnrollParams *params, GError **error)
{
  g_return_val_if_fail (params->name != NULL, FALSE);

  g_auto (FiEnrollment) enrollment = { 0 };
  g_auto (Casting) casting = { .span_ns = FIRST_SPAN_NS };
  if (!fi_enrollment_init (&enrollment, self, params, error) ||
      !watch (&casting, &enrollment, next_frame, video, error) ||
      !compare_takes (&casting, &enrollment, error))
    return FALSE;

  const FiCalibration *calibration = &enrollment.matcher->calibration;
  guint32 subject = find_subject (&casting, calibration);
  if (__builtin_popcount (subject) <= MAJORITY * casting.n_takes) {
    g_set_error_literal (error, FI_ERROR, FI_ERROR_AMBIGUOUS,
        "it shows several people in turn, and none is plainly the subject");
    return FALSE;
  }
  return enroll_takes (
      &casting, &enrollment, pick (&casting, calibration, subject), file ? file : "", error);
}
