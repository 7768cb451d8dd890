#include "match/verdict.h"

#include <math.h>

/* The share of a face that must count before anyone is named. */
#define VISIBLE_TO_NAME 0.1

/* Two people who would both be named tie unless their pair scores are this far apart. */
#define TIE_MARGIN 1.0

/* A face that matches better than all but this share of strangers is no sure stranger. Most people
 * who are seen from above, and just miss their name, do. The share is wider for a face that is
 * partly covered, and for a track, which tries again and again. */
#define NEAR_MISS_SHARE 0.02
#define WIDE_NEAR_MISS_SHARE 0.06
#define VISIBLE_IF_BARE 0.8

/* Keeps match->ranked in order of @keys, at most @wanted long. */
static void
offer (FiMatch *match, gfloat *keys, guint wanted, gfloat key, FiRanked person)
{
  guint place = MIN (match->n_ranked, wanted - 1);

  if (match->n_ranked == wanted && !(key > keys[place]))
    return;
  match->n_ranked = place + 1;
  for (; place > 0 && key > keys[place - 1]; place--) {
    keys[place] = keys[place - 1];
    match->ranked[place] = match->ranked[place - 1];
  }
  keys[place] = key;
  match->ranked[place] = person;
}

void
fi_match_probe (const FiMatcher *matcher, const FiPortrait *portrait, gconstpointer probe,
    const FiTemplates *templates, guint top, FiMatch *match)
{
  match->n_ranked = 0;
  match->power = matcher->power;
  match->n_templates = templates->n_templates;
  if (templates->n_templates == 0)
    return;

  g_autofree gfloat *evidence = g_new (gfloat, templates->n_templates);
  g_autofree gfloat *ranks =
      matcher->klass->ranks_people ? g_new (gfloat, templates->n_people) : NULL;
  g_autofree guint *best = g_new0 (guint, templates->n_people); /* A template, from 1. */
  gfloat keys[FI_MAX_TOP];

  matcher->klass->scan (matcher, probe, templates, evidence, ranks);
  for (guint i = 0; i < templates->n_templates; i++) {
    guint *own = &best[templates->people[i]];

    if (evidence[i] > -INFINITY && (*own == 0 || evidence[i] > evidence[*own - 1]))
      *own = i + 1;
  }
  for (guint person = 0; person < templates->n_people; person++) {
    if (best[person] > 0)
      offer (match, keys, CLAMP (top, 2, FI_MAX_TOP),
          ranks ? ranks[person] : evidence[best[person] - 1],
          (FiRanked){ .person = person, .template = best[person] - 1 });
  }
  if (match->n_ranked == 0)
    return;

  gdouble ceiling = INFINITY;
  for (FiRanked *one = match->ranked; one < match->ranked + match->n_ranked; one++) {
    ceiling = one->pair_score =
        MIN (fi_calibration_pair_score (&matcher->calibration, evidence[one->template]), ceiling);
    one->score = fi_calibration_gallery_score (one->pair_score, templates->n_templates);
  }

  FiExplanation *explanation = &match->explanation;
  matcher->klass->explain (matcher, portrait, probe,
      templates->data + match->ranked[0].template * matcher->template_bytes, explanation);

  guint n_parts = explanation->per_side * explanation->per_side, n_counted = 0;
  for (guint i = 0; i < n_parts; i++)
    n_counted += explanation->counted[i] >= 0.5f;
  match->visible = (gdouble) n_counted / n_parts;
}

gfloat
fi_match_evidence (const FiMatcher *matcher, gconstpointer probe, gconstpointer template)
{
  FiTemplates one = { 1, template, (const guint32[]){ 0 }, 1 };
  gfloat evidence, rank;

  matcher->klass->scan (
      matcher, probe, &one, &evidence, matcher->klass->ranks_people ? &rank : NULL);
  return evidence;
}

gdouble
fi_match_pair (const FiMatcher *matcher, gconstpointer probe, gconstpointer template)
{
  return fi_calibration_pair_score (
      &matcher->calibration, fi_match_evidence (matcher, probe, template));
}

/* Each try is like another gallery for a stranger. A relative's likeness stays as it is. */
static gboolean
earns_name (const FiMatch *match, guint place, gdouble false_alarm_rate, gdouble n_tries)
{
  return place < match->n_ranked &&
      fi_calibration_gallery_score (match->ranked[place].pair_score,
          match->n_templates * n_tries) >= -log10 (false_alarm_rate);
}

static gboolean
is_near_miss (const FiMatch *match, gdouble n_tries)
{
  gboolean is_wide = match->n_ranked > 0 && (n_tries > 1 || match->visible < VISIBLE_IF_BARE);

  return earns_name (match, 0, is_wide ? WIDE_NEAR_MISS_SHARE : NEAR_MISS_SHARE, 1);
}

FiStatus
fi_match_status (
    const FiMatch *match, const FiQuality *quality, gdouble false_alarm_rate, gdouble n_tries)
{
  const FiRanked *best = match->ranked;

  if (quality->usual < FI_QUALITY_TO_NAME)
    return FI_STATUS_UNCERTAIN;
  if (!earns_name (match, 0, false_alarm_rate, n_tries))
    return !is_near_miss (match, n_tries) &&
            fi_quality_rules_out (quality, match->n_ranked > 0 ? best->pair_score : 0, match->power)
        ? FI_STATUS_UNKNOWN
        : FI_STATUS_UNCERTAIN;
  if (match->visible < VISIBLE_TO_NAME ||
      (earns_name (match, 1, false_alarm_rate, n_tries) &&
          best[0].pair_score - best[1].pair_score < TIE_MARGIN))
    return FI_STATUS_UNCERTAIN;
  return FI_STATUS_KNOWN;
}
