/* Picks the frames of a video that are worth enrolling. */
#include "gallery/admission.h"
#include "gallery/enroll.h"
#include "gallery/entry.h"
#include "gallery/variety.h"

/* The video is cut into at most this many spans, which double in length as it goes on. Each span
 * gets a few samples and keeps the best, so a long video costs little more than a short one. */
#define N_SPANS 32
#define FIRST_SPAN_NS 250000000
#define SAMPLES_PER_SPAN 3
#define USUAL_FRAME_NS 40000000

#define SAME_PERSON_SCORE 2.5
#define MAJORITY 0.6 /* Of the frames with a face, the subject must be in more than this. */

typedef struct {
  FiPortrait *portrait; /* NULL while the span has no usable face. */
  gfloat quality;
  guint64 time_ns;
} Frame;

struct _FiAudition {
  FiGallery *gallery;
  FiEnrollParams params;
  FiEnrollment enrollment;
  Frame kept[N_SPANS];
  guint64 n_frames, start_ns, span_ns, next_sample_ns;
  guint64 alone_ns, crowded_ns; /* In proportion to the time with a subject, and with a group. */
  GError *refusal; /* Of the last frame that had a face, or else of the first of all. */
};

/* The frames that have a face, and how alike they are. Sets of them are masks. */
typedef struct {
  const Frame *kept[N_SPANS];
  guint n;
  gfloat evidence[N_SPANS][N_SPANS];
  const FiCalibration *calibration;
  guint8 *templates; /* Room for one for each span. */
} Frames;

FiAudition *
fi_audition_new (FiGallery *gallery, const FiEnrollParams *params, GError **error)
{
  g_return_val_if_fail (params->name != NULL, NULL);

  g_autoptr (FiAudition) self = g_atomic_rc_box_new0 (FiAudition);
  self->span_ns = FIRST_SPAN_NS;
  self->gallery = g_atomic_rc_box_acquire (gallery);
  self->params = *params;
  self->params.name = g_strdup (params->name);
  if (params->warnings)
    g_ptr_array_ref (params->warnings);
  return fi_enrollment_init (&self->enrollment, gallery, &self->params, error)
      ? g_steal_pointer (&self)
      : NULL;
}

static void
finalize (gpointer data)
{
  FiAudition *self = data;

  for (guint i = 0; i < N_SPANS; i++)
    g_clear_pointer (&self->kept[i].portrait, fi_portrait_free);
  g_clear_error (&self->refusal);
  fi_enrollment_clear (&self->enrollment);
  g_free ((gchar *) self->params.name);
  g_clear_pointer (&self->params.warnings, g_ptr_array_unref);
  fi_gallery_free (self->gallery);
}

void
fi_audition_free (FiAudition *self)
{
  g_atomic_rc_box_release_full (self, finalize);
}

/* Takes @frame's portrait. */
static void
keep_better (Frame *kept, Frame frame)
{
  Frame worse = frame;

  if (frame.portrait && (!kept->portrait || frame.quality > kept->quality)) {
    worse = *kept;
    *kept = frame;
  }
  g_clear_pointer (&worse.portrait, fi_portrait_free);
}

static Frame *
find_span (FiAudition *self, guint64 elapsed_ns)
{
  for (; elapsed_ns / self->span_ns >= N_SPANS; self->span_ns *= 2) {
    for (guint i = 1; i < N_SPANS; i++) {
      keep_better (&self->kept[i / 2], self->kept[i]);
      self->kept[i].portrait = NULL;
    }
  }
  return &self->kept[elapsed_ns / self->span_ns];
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
  if (time_ns < self->next_sample_ns)
    return TRUE;

  g_autoptr (GError) refusal = NULL;
  g_autoptr (FiPortrait) portrait = fi_enrollment_find_face (&self->enrollment, frame, &refusal);
  Frame *span = find_span (self, time_ns - self->start_ns);

  self->next_sample_ns = time_ns + self->span_ns / SAMPLES_PER_SPAN;
  if (g_error_matches (refusal, FI_ERROR, FI_ERROR_AMBIGUOUS))
    self->crowded_ns += self->span_ns;

  FiQuality quality;
  if (portrait && fi_portrait_admit (portrait, self->enrollment.engine, &quality, &refusal)) {
    self->alone_ns += self->span_ns;
    keep_better (span, (Frame){ g_steal_pointer (&portrait), quality.usual, time_ns });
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
compare_frames (Frames *self, const FiEnrollment *enrollment, GError **error)
{
  const FiMatcher *matcher = enrollment->matcher;
  guint8 *data = self->templates;
  const guint32 people[N_SPANS] = { 0 };
  FiTemplates templates = { self->n, data, people, 1 };
  gfloat rank;

  for (guint i = 0; i < self->n; i++) {
    if (!fi_matcher_make_template (matcher, enrollment->engine, self->kept[i]->portrait,
            data + i * matcher->template_bytes, error))
      return FALSE;
  }
  for (guint i = 0; i < self->n; i++) {
    g_autofree gpointer probe =
        fi_matcher_make_probe (matcher, enrollment->engine, self->kept[i]->portrait, error);

    if (!probe)
      return FALSE;
    matcher->klass->scan (
        matcher, probe, &templates, self->evidence[i], matcher->klass->ranks_people ? &rank : NULL);
  }
  return TRUE;
}

/* The subject is the frame that most others look like, and those others. */
static guint32
find_subject (const Frames *self)
{
  guint32 subject = 0;

  for (guint i = 0; i < self->n; i++) {
    guint32 alike = 1u << i;

    for (guint j = 0; j < self->n; j++)
      alike |= (guint32) (fi_calibration_pair_score (self->calibration, self->evidence[i][j]) >=
                   SAME_PERSON_SCORE)
          << j;
    if (__builtin_popcount (alike) > __builtin_popcount (subject))
      subject = alike;
  }
  return subject;
}

static guint32
pick (const Frames *self, const FiMatcher *matcher, guint32 subject)
{
  gconstpointer templates[N_SPANS];
  gfloat qualities[N_SPANS];
  guint frames[N_SPANS], picks[FI_MAX_PICKS], n = 0;
  guint32 picked = 0;

  for (guint i = 0; i < self->n; i++) {
    if (subject >> i & 1) {
      templates[n] = self->templates + i * matcher->template_bytes;
      qualities[n] = self->kept[i]->quality;
      frames[n++] = i;
    }
  }
  for (guint i = fi_pick_varied (matcher, templates, qualities, n, FI_MAX_PICKS, picks); i-- > 0;)
    picked |= 1u << frames[picks[i]];
  return picked;
}

static gboolean
enroll_frames (const Frames *self, const FiEnrollment *enrollment, guint32 picked,
    const gchar *file, GError **error)
{
  g_autoptr (GPtrArray) entries = fi_entries_new ();
  g_autoptr (GArray) records = fi_records_new ();

  for (guint i = 0; i < self->n; i++) {
    guint64 time_ms = self->kept[i]->time_ns / 1000000;

    if (!(picked >> i & 1))
      continue;

    /* A media fragment, which some players can open. */
    g_autofree gchar *moment = g_strdup_printf (
        "%s#t=%" G_GUINT64_FORMAT ".%03u", file, time_ms / 1000, (guint) (time_ms % 1000));
    FiRecord record = { .entry = fi_entries_add (entries, moment) };
    record.entry->name = g_strdup (enrollment->name);
    if (!fi_enrollment_fill (enrollment, self->kept[i]->portrait, &record, error))
      return FALSE;
    g_array_append_val (records, record);
  }
  if (!fi_enrollment_commit (enrollment, records, error))
    return FALSE;
  fi_enrollment_review (enrollment);
  return TRUE;
}

gboolean
fi_audition_enroll (FiAudition *self, const gchar *file, GError **error)
{
  const FiMatcher *matcher = self->enrollment.matcher;
  g_autofree guint8 *templates = g_malloc_n (N_SPANS, matcher->template_bytes);
  Frames frames = { .calibration = &matcher->calibration, .templates = templates };

  for (guint i = 0; i < N_SPANS; i++) {
    if (self->kept[i].portrait)
      frames.kept[frames.n++] = &self->kept[i];
  }
  if (frames.n == 0) {
    g_set_error (error, FI_ERROR, self->refusal ? self->refusal->code : FI_ERROR_NO_FACE,
        "no frame can be used: %s", self->refusal ? self->refusal->message : "there are none");
    return FALSE;
  }
  if (!compare_frames (&frames, &self->enrollment, error))
    return FALSE;

  /* In a video of a group, whoever chances to be alone for a moment is not its subject. */
  guint32 subject = find_subject (&frames);
  if (__builtin_popcount (subject) <= MAJORITY * frames.n || self->crowded_ns > self->alone_ns) {
    g_set_error_literal (error, FI_ERROR, FI_ERROR_AMBIGUOUS,
        "it shows several people, and none is plainly the subject");
    return FALSE;
  }
  return enroll_frames (
      &frames, &self->enrollment, pick (&frames, matcher, subject), file ? file : "", error);
}
