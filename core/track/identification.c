#include "track/identification.h"

#include <math.h>

#include "track/clock.h"

/* Looks closer together than this show the same thing twice. */
#define LEAST_LOOK_SPACING FI_MILLISECONDS (60)

/* Scores of one face against another. On video from one camera, other people stayed under 2.5, and
 * about nine in ten under 1.0; a person's own face behind a hand fell to 1.3. */
#define SAME_SCORE 3.0
#define LIKELY_SCORE 1.2
#define OTHER_SCORE 1.0
#define BELYING_SCORE 0.15 /* Outweighs an unbroken picture. */

/* How long a name outlasts looks that do not bear it out. A face that has turned from its best
 * closeup, or is partly covered, can score as low against it as a stranger does. */
#define MAX_DOUBT FI_MILLISECONDS (600)
#define HINDERED_DOUBT FI_MILLISECONDS (1500)
#define SAME_POSE_RADIANS 0.2f
#define PLAIN_VISIBLE 0.85
#define PLAIN_PRESENCE 0.99f

static gboolean
is_clear (const FiCloseup *closeup)
{
  return closeup->quality.flaw == FI_FLAW_NONE;
}

/* A low score says little of a face that may be behind a hand. */
static gboolean
is_plain (const FiCloseup *closeup)
{
  return is_clear (closeup) && closeup->portrait->presence >= PLAIN_PRESENCE;
}

/* Both the detector and the mesh are less sure of a face that is partly covered. */
static gfloat
merit (const FiCloseup *closeup)
{
  return is_clear (closeup) +
      closeup->quality.merit * closeup->face.confidence * closeup->portrait->presence;
}

static gboolean
names_same_person (const FiLook *known, const FiLook *look)
{
  return look->status == FI_STATUS_KNOWN && look->candidates[0].id == known->candidates[0].id &&
      g_str_equal (look->candidates[0].name, known->candidates[0].name);
}

static void
set_look (FiIdentification *self, FiLook *look, FiStatus status)
{
  G_GNUC_UNUSED g_autoptr (FiLook) former = self->look;

  self->look = fi_look_ref (look);
  self->status = status;
}

/* A look that would name a photo may not be enough for a track. */
static void
set_nameless_look (FiIdentification *self, FiLook *look)
{
  set_look (self, look, look->status == FI_STATUS_KNOWN ? FI_STATUS_UNCERTAIN : look->status);
}

static void
keep (FiCloseup **place, FiCloseup *closeup)
{
  G_GNUC_UNUSED g_autoptr (FiCloseup) former = *place;

  *place = fi_closeup_ref (closeup);
}

void
fi_identification_clear (FiIdentification *self)
{
  g_clear_pointer (&self->look, fi_look_unref);
  g_clear_pointer (&self->best, fi_closeup_unref);
  g_clear_pointer (&self->latest, fi_closeup_unref);
}

static void
add_to_known (FiIdentification *self, FiCloseup *closeup, FiLookout *lookout)
{
  FiLook *look = is_clear (closeup) ? fi_closeup_look (closeup, lookout) : NULL;

  if (!look || !names_same_person (self->look, look))
    return;
  set_look (self, look, FI_STATUS_KNOWN);
  if (look->score > fi_closeup_look (self->best, lookout)->score)
    keep (&self->best, closeup);
}

static gboolean
earns_name (FiIdentification *self, const FiLook *look, const FiLookout *lookout, gint64 now_ns)
{
  if (look->n_candidates == 0 || now_ns - self->counted_ns < LEAST_LOOK_SPACING)
    return FALSE;
  self->counted_ns = now_ns;
  return fi_evidence_add (&self->evidence, g_str_hash (look->candidates[0].name), look->score,
             lookout->false_alarm_rate) &&
      look->status == FI_STATUS_KNOWN;
}

void
fi_identification_add (
    FiIdentification *self, FiCloseup *closeup, FiLookout *lookout, gint64 now_ns)
{
  if (self->doubted_ns == 0)
    keep (&self->latest, closeup);
  if (self->status == FI_STATUS_KNOWN) {
    add_to_known (self, closeup, lookout);
    return;
  }

  /* A flawed face cannot be named, so it spends none of the rate, and need not even be matched. */
  if (is_clear (closeup) || !self->look) {
    FiLook *look = fi_closeup_look_carefully (closeup, lookout);

    if (is_clear (closeup) && earns_name (self, look, lookout, now_ns))
      set_look (self, look, FI_STATUS_KNOWN);
    else
      set_nameless_look (self, look);
  }
  if (!self->best || self->status == FI_STATUS_KNOWN || merit (closeup) > merit (self->best))
    keep (&self->best, closeup);
}

/* The score against the best closeup; infinite, either way, if the gallery settles it. */
static gdouble
likeness (const FiIdentification *self, FiCloseup *closeup, FiLookout *lookout)
{
  const FiLook *look = self->status == FI_STATUS_KNOWN ? fi_closeup_look (closeup, lookout) : NULL;

  if (look && look->status == FI_STATUS_KNOWN)
    return names_same_person (self->look, look) ? INFINITY : -INFINITY;
  return fi_closeup_compare (closeup, self->best, lookout);
}

FiLikeness
fi_identification_compare (const FiIdentification *self, FiCloseup *closeup, FiLookout *lookout)
{
  if (!self->best)
    return FI_LIKENESS_UNSURE;

  gdouble score = likeness (self, closeup, lookout);
  gdouble needed = MAX (SAME_SCORE, -log10 (lookout->false_alarm_rate));
  if (isfinite (score) && score < needed)
    score = fmax (score, fi_closeup_compare (closeup, self->latest, lookout));

  if (score >= needed)
    return FI_LIKENESS_SAME;
  if (self->status == FI_STATUS_UNKNOWN && is_clear (closeup) &&
      fi_closeup_look (closeup, lookout)->status == FI_STATUS_KNOWN)
    return FI_LIKENESS_OTHER;
  if (score >= LIKELY_SCORE)
    return FI_LIKENESS_LIKELY;
  return score < OTHER_SCORE && is_plain (closeup) && is_clear (self->best) ? FI_LIKENESS_OTHER
                                                                            : FI_LIKENESS_UNSURE;
}

/* Only the best closeup is asked, since a dissolve is a chain of pictures each like the last. */
gboolean
fi_identification_confirm (
    FiIdentification *self, FiCloseup *closeup, FiLookout *lookout, gint64 now_ns)
{
  if (self->status != FI_STATUS_KNOWN || !is_clear (closeup))
    return TRUE;

  const FiQuality *now = &closeup->quality, *then = &self->best->quality;
  gboolean hindered = hypotf (now->yaw - then->yaw, now->pitch - then->pitch) > SAME_POSE_RADIANS ||
      fi_closeup_look (closeup, lookout)->visible < PLAIN_VISIBLE;
  gdouble score = likeness (self, closeup, lookout);

  if (score >= (hindered ? OTHER_SCORE : SAME_SCORE)) {
    self->doubted_ns = 0;
    return TRUE;
  }

  keep (&self->latest, self->best);
  if (self->doubted_ns == 0)
    self->doubted_ns = now_ns;
  return score >= (hindered || !is_plain (closeup) ? 0 : BELYING_SCORE) &&
      now_ns - self->doubted_ns < (hindered ? HINDERED_DOUBT : MAX_DOUBT);
}

gboolean
fi_identification_reconsider (FiIdentification *self, FiLookout *lookout)
{
  if (!self->best)
    return TRUE;
  fi_closeup_forget_look (self->best);

  FiLook *look = fi_closeup_look (self->best, lookout);
  if (self->status != FI_STATUS_KNOWN) {
    self->evidence.weight = 0;
    set_nameless_look (self, look);
  } else if (names_same_person (self->look, look)) {
    set_look (self, look, FI_STATUS_KNOWN);
  } else {
    return FALSE;
  }
  return TRUE;
}
