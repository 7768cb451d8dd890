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

/* Orders fused templates nearly as all the channels do, from a few hundred of their bytes. It also
 * starts to fetch those of @ahead. */
gfloat fi_compare_roughly (
    const FiComparison *self, const FiFusedTemplate *template, const FiFusedTemplate *ahead);

G_END_DECLS
