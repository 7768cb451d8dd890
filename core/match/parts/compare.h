/* Compares one probe with templates, a pair at a time. */
#pragma once

#include "match/parts/setting.h"
#include "match/parts/template.h"

G_BEGIN_DECLS

typedef struct {
  const FiPartsModel *model;
  gboolean fused; /* Whether probe and templates are the start of an FiFusedTemplate. */
  const FiPartsTemplate *probe;
  FiSettingProbe setting;
  gsize ahead_bytes; /* From the template being compared to one that is worth fetching; or 0. */
} FiComparison;

FiComparison fi_comparison_begin (
    const FiPartsModel *model, gboolean fused, const FiPartsTemplate *probe);

/* Sets each channel's likeness: about 0, give or take 1, between strangers; and 0 if the probe does
 * not have that channel. */
void fi_compare_channels (
    const FiComparison *self, const FiPartsTemplate *template, gfloat *likeness);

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

/* Orders fused templates nearly as fi_compare() does, from a few hundred of their bytes. It also
 * starts to fetch those of @ahead. */
gfloat fi_compare_roughly (
    const FiComparison *self, const FiFusedTemplate *template, const FiFusedTemplate *ahead);

G_END_DECLS
