#include "gallery/variety.h"

#include "match/verdict.h"

#define GOOD_QUALITY 0.85f /* Of the best one's. */
#define MIN_NOVELTY 0.3f   /* Where 0 is a picture picked already, and 1 is a stranger. */

static gfloat
measure_novelty (const FiMatcher *matcher, gconstpointer template, gconstpointer picked)
{
  gfloat own = fi_match_evidence (matcher, template, template);

  return (own - fi_match_evidence (matcher, template, picked)) /
      (own - matcher->calibration.quantiles[1]);
}

guint
fi_pick_varied (const FiMatcher *matcher, const gconstpointer *templates, const gfloat *qualities,
    guint n, guint max, guint *picks)
{
  g_autofree gfloat *novelties = g_new (gfloat, n);
  guint next = 0, n_picked = 0;

  for (guint i = 0; i < n; i++) {
    if (qualities[i] > qualities[next])
      next = i;
  }
  for (guint i = 0; i < n; i++)
    novelties[i] = qualities[i] >= GOOD_QUALITY * qualities[next];

  while (next < n && n_picked < max) {
    gconstpointer picked = templates[next];
    gfloat most = MIN_NOVELTY;

    picks[n_picked++] = next;
    next = n;
    for (guint i = 0; i < n; i++) {
      if (novelties[i] > MIN_NOVELTY)
        novelties[i] = MIN (novelties[i], measure_novelty (matcher, templates[i], picked));
      if (novelties[i] > most) {
        most = novelties[i];
        next = i;
      }
    }
  }
  return n_picked;
}
