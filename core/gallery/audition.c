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
#define USUAL_FRAME_NS 40000000

/* A hand over the face makes a frame as different as can be, and a poor one to enrol. It shows as
 * the least doubt in the mesh network. */
#define BARE_PRESENCE 0.99999f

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

struct _FiAudition {
  FiEnrollment enrollment;
  Take takes[N_SPANS];
  guint64 n_frames, start_ns, span_ns, next_look_ns;
  guint64 alone_ns, crowded_ns; /* In proportion to the time with a subject, and with a group. */
  GError *refusal; /* Of the last frame that had a face, or else of the first of all. */
};

/* The takes that have a face, and how alike they are. Sets of them are masks. */
typedef struct {
  const Take *takes[N_SPANS];
  guint n_takes;
  gfloat evidence[N_SPANS][N_SPANS];
  const FiCalibration *calibration;
} Casting;

FiAudition *
fi_audition_new (FiGallery *gallery, const FiEnrollParams *params, GError **error)
{
  g_return_val_if_fail (params->name != NULL, NULL);

  g_autoptr (FiAudition) self = g_new0 (FiAudition, 1);
  self->span_ns = FIRST_SPAN_NS;
  return fi_enrollment_init (&self->enrollment, gallery, params, error) ? g_steal_pointer (&self)
                                                                        : NULL;
}

void
fi_audition_free (FiAudition *self)
{
  for (guint i = 0; i < N_SPANS; i++)
    g_clear_pointer (&self->takes[i].portrait, fi_portrait_free);
  g_clear_error (&self->refusal);
  fi_enrollment_clear (&self->enrollment);
  g_free (self);
}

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

static Take *
find_span (FiAudition *self, guint64 elapsed_ns)
{
  for (; elapsed_ns / self->span_ns >= N_SPANS; self->span_ns *= 2) {
    for (guint i = 1; i < N_SPANS; i++) {
      keep_better (&self->takes[i / 2], self->takes[i]);
      self->takes[i].portrait = NULL;
    }
  }
  return &self->takes[elapsed_ns / self->span_ns];
}

gboolean
fi_audition_add_frame (FiAudition *self, const FiImage *frame, guint64 time_ns, GError **error)
{
  if (!fi_view_check_frame (frame, error))
    return FALSE;
  if (time_ns == FI_TIME_NONE)
    time_ns = self->start_ns + self->n_frames * USUAL_FRAME_NS;
  if (self->n_frames++ == 0)
    self->start_ns = time_ns;
  if (time_ns < self->next_look_ns)
    return TRUE;

  g_autoptr (GError) refusal = NULL;
  g_autoptr (FiPortrait) portrait = fi_enrollment_find_face (&self->enrollment, frame, &refusal);
  Take *span = find_span (self, time_ns - self->start_ns);

  self->next_look_ns = time_ns + self->span_ns / LOOKS_PER_SPAN;
  if (g_error_matches (refusal, FI_ERROR, FI_ERROR_AMBIGUOUS))
    self->crowded_ns += self->span_ns;
  if (portrait && fi_portrait_check_enrollable (portrait, &refusal)) {
    gfloat merit =
        fi_quality_assess (portrait).merit * (portrait->presence < BARE_PRESENCE ? 0.5f : 1);

    self->alone_ns += self->span_ns;
    keep_better (span, (Take){ g_steal_pointer (&portrait), merit, time_ns });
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
compare_takes (Casting *self, const FiEnrollment *enrollment, GError **error)
{
  const FiMatcher *matcher = enrollment->matcher;
  g_autofree guint8 *data = g_malloc_n (self->n_takes, matcher->template_bytes);
  const guint32 people[N_SPANS] = { 0 };
  FiTemplates templates = { self->n_takes, data, people, 1 };
  gfloat rank;

  for (guint i = 0; i < self->n_takes; i++) {
    if (!fi_matcher_make_template (matcher, enrollment->engine, self->takes[i]->portrait,
            data + i * matcher->template_bytes, error))
      return FALSE;
  }
  for (guint i = 0; i < self->n_takes; i++) {
    g_autofree gpointer probe =
        fi_matcher_make_probe (matcher, enrollment->engine, self->takes[i]->portrait, error);

    if (!probe)
      return FALSE;
    matcher->klass->scan (
        matcher, probe, &templates, self->evidence[i], matcher->klass->ranks_people ? &rank : NULL);
  }
  return TRUE;
}

/* The subject is the take that most others look like, and those others. */
static guint32
find_subject (const Casting *self)
{
  guint32 subject = 0;

  for (guint i = 0; i < self->n_takes; i++) {
    guint32 kin = 1u << i;

    for (guint j = 0; j < self->n_takes; j++)
      kin |=
          (guint32) (fi_calibration_score (self->calibration, self->evidence[i][j], 1) >= KIN_SCORE)
          << j;
    if (__builtin_popcount (kin) > __builtin_popcount (subject))
      subject = kin;
  }
  return subject;
}

static gfloat
novelty (const Casting *self, guint take, guint32 picked)
{
  const gfloat *evidence = self->evidence[take];
  gfloat stranger = self->calibration->knots[1], least = 1;

  for (guint i = 0; i < self->n_takes; i++) {
    if (picked >> i & 1)
      least = MIN (least, (evidence[take] - evidence[i]) / (evidence[take] - stranger));
  }
  return least;
}

/* First the best of all; then, among the good, always the least like those picked. */
static guint32
pick (const Casting *self, guint32 subject)
{
  guint best = __builtin_ctz (subject);

  for (guint i = 0; i < self->n_takes; i++) {
    if (subject >> i & 1 && self->takes[i]->merit > self->takes[best]->merit)
      best = i;
  }

  guint32 picked = 0;
  for (guint32 next = 1u << best; next && __builtin_popcount (picked) < MAX_PICKS;) {
    gfloat most = MIN_NOVELTY;

    picked |= next;
    next = 0;
    for (guint i = 0; i < self->n_takes; i++) {
      if (subject >> i & 1 && self->takes[i]->merit >= GOOD_MERIT * self->takes[best]->merit &&
          novelty (self, i, picked) > most) {
        most = novelty (self, i, picked);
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
    guint64 time_ms = self->takes[i]->time_ns / 1000000;

    if (!(picked >> i & 1))
      continue;

    /* A media fragment, which some players can open. */
    g_autofree gchar *moment = g_strdup_printf (
        "%s#t=%" G_GUINT64_FORMAT ".%03u", file, time_ms / 1000, (guint) (time_ms % 1000));
    FiRecord record = { .entry = fi_entries_add (entries, moment) };
    record.entry->name = g_strdup (enrollment->name);
    if (!fi_enrollment_fill (enrollment, self->takes[i]->portrait, &record, error))
      return FALSE;
    g_array_append_val (records, record);
  }
  return fi_enrollment_commit (enrollment, records, error);
}

gboolean
fi_audition_enroll (FiAudition *self, const gchar *file, GError **error)
{
  Casting casting = { .calibration = &self->enrollment.matcher->calibration };

  for (guint i = 0; i < N_SPANS; i++) {
    if (self->takes[i].portrait)
      casting.takes[casting.n_takes++] = &self->takes[i];
  }
  if (casting.n_takes == 0) {
    g_set_error (error, FI_ERROR, self->refusal ? self->refusal->code : FI_ERROR_NO_FACE,
        "no frame can be used: %s", self->refusal ? self->refusal->message : "there are none");
    return FALSE;
  }
  if (!compare_takes (&casting, &self->enrollment, error))
    return FALSE;

  /* In a video of a group, whoever chances to be alone for a moment is not its subject. */
  guint32 subject = find_subject (&casting);
  if (__builtin_popcount (subject) <= MAJORITY * casting.n_takes ||
      self->crowded_ns > self->alone_ns) {
    g_set_error_literal (error, FI_ERROR, FI_ERROR_AMBIGUOUS,
        "it shows several people, and none is plainly the subject");
    return FALSE;
  }
  return enroll_takes (
      &casting, &self->enrollment, pick (&casting, subject), file ? file : "", error);
}
