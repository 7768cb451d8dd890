/* Weighs the channels' likenesses into evidence, by what is covered and what setting is shared. */
#pragma once

#include "match/parts/compare.h"

G_BEGIN_DECLS

typedef struct {
  gfloat total;   /* The channels together, weighted by what is covered. */
  gfloat setting; /* From 0 to 2, as fi_setting_compare() gives it. */
  gfloat oddness; /* How far the two faces together are more than a little unusual. */
  guint8 cover;   /* The template's. */
} FiPair;

FiPair fi_compare (const FiComparison *self, const FiPartsTemplate *template);

/* How far the two are taken to share their setting, from 0 to 2. */
gfloat fi_compare_sharing (const FiComparison *self, FiPair pair);

/* The total on a scale on which strangers are about a standard normal, whatever is covered, and
 * lower than that if they share the setting. */
gfloat fi_compare_evidence (const FiComparison *self, FiPair pair);

G_END_DECLS
