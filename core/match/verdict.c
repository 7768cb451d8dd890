#include "match/verdict.h"

#include <math.h>

/* The share of a face that must count before anyone is named, and before everyone is ruled out. */
#define VISIBLE_TO_NAME 0.1
#define VISIBLE_TO_RULE_OUT 0.35

/* With less than this showing, a score that few strangers reach may well be of a true match. */
#define VISIBLE_IN_FULL 0.8
#define SUGGESTIVE_SCORE 1.0

/* Two people who would both be named tie unless their scores are this far apart. */
#define TIE_MARGIN 0.5

/* Between these, a better probe may change the verdict at the usual rates. */
#define LEAST_CLOSE_SCORE 1.3
#define MOST_CLOSE_SCORE 3.8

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

    if (!isnan (evidence[i]) && (*own == 0 || evidence[i] > evidence[*own - 1]))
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
    one->score = fi_calibration_score (
        &matcher->calibration, evidence[one->template], templates->n_templates);
    ceiling = one->score = MIN (one->score, ceiling);
  }

  FiExplanation *explanation = &match->explanation;
  matcher->klass->explain (matcher, portrait, probe,
      templates->data + match->ranked[0].template * matcher->template_bytes, explanation);

  guint n_parts = explanation->per_side * explanation->per_side, n_counted = 0;
  for (guint i = 0; i < n_parts; i++)
    n_counted += explanation->counted[i] >= 0.5f;
  match->visible = (gdouble) n_counted / n_parts;
}

void
fi_match_carefully (const FiMatcher *matcher, FiEngine *engine, const FiPortrait *portrait,
    gpointer probe, const FiTemplates *templates, guint top, FiMatch *match)
{
  fi_match_probe (matcher, portrait, probe, templates, top, match);
  if (!matcher->klass->refine_probe || match->n_ranked == 0 ||
      match->ranked[0].score < LEAST_CLOSE_SCORE || match->ranked[0].score > MOST_CLOSE_SCORE)
    return;

  gconstpointer refined = matcher->klass->refine_probe (matcher, engine, portrait, probe);
  if (refined)
    fi_match_probe (matcher, portrait, refined, templates, top, match);
}

static gboolean
rules_everyone_out (const FiMatch *match)
{
  return match->visible >=
      (match->ranked[0].score < SUGGESTIVE_SCORE ? VISIBLE_TO_RULE_OUT : VISIBLE_IN_FULL);
}

FiStatus
fi_match_status (const FiMatch *match, const FiQuality *quality, gdouble false_alarm_rate)
{
  gdouble needed = -log10 (false_alarm_rate);

  if (quality->flaw != FI_FLAW_NONE)
    return FI_STATUS_UNCERTAIN;
  if (match->n_ranked == 0)
    return FI_STATUS_UNKNOWN;
  if (match->ranked[0].score < needed)
    return rules_everyone_out (match) ? FI_STATUS_UNKNOWN : FI_STATUS_UNCERTAIN;
  if (match->visible < VISIBLE_TO_NAME)
    return FI_STATUS_UNCERTAIN;
  if (match->n_ranked > 1 && match->ranked[1].score >= needed &&
      match->ranked[0].score - match->ranked[1].score < TIE_MARGIN)
    return FI_STATUS_UNCERTAIN;
  return FI_STATUS_KNOWN;
}
