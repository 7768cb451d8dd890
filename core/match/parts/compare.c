/* The union model sums, over every subset of the parts, the product of their likelihoods p. Over
 * all sizes of subset at once that is the product of (1 + t p), so its logarithm is a sum of soft
 * hinges: a part that matches adds its evidence, and one that does not adds about nothing. */
#include "match/parts/compare.h"

#include <math.h>

#include "match/cloned.h"

#define LANES 16
#define CACHE_LINE_BYTES 64
#define INLINE static inline __attribute__ ((always_inline))

/* The hinge turns one deviation above the strangers' mean. A cell of the map sees most of the face,
 * so its hinge is gentler. The means are over a standard normal. */
#define PART_SLOPE 1.0f
#define PART_MEAN 0.4537f
#define CELL_SLOPE 0.6f
#define CELL_MEAN 0.5034f

/* Strangers in one setting score higher, the more so the less that setting is like the pictures
 * that the model knows. They also spread wider in poor pictures, and the more the match rests on
 * textures. */
#define USUAL_SETTING_SHIFT 1.85f
#define RARE_SETTING_SHIFT 3.2f
#define POOR_SHIFT 0.5f
#define POOR_SPREAD 0.12f
#define COVERED_SPREAD 0.23f
#define TEXTURE_SPREAD 0.6f

/* An occluder in both faces multiplies that. A rare setting has much of the margin already, and
 * plain glasses there should not cost their wearer the name. */
#define USUAL_SHARED_COVER_FACTOR 1.6f
#define RARE_SHARED_COVER_FACTOR 1.15f

/* The network takes an occluder that both faces wear for a likeness, above all in its map. */
static const gfloat bare[] = { 0.22f, 1, 0.18f, 0, 0 };
static const gfloat eyes[] = { 0.55f, 0.7f, 0.42f, 0, 0 };
static const gfloat mouth[] = { 0.58f, 0.48f, 0.05f, 0.73f, 0.1f };
static const gfloat both[] = { 1.1f, 0.25f, 0.55f, 0.27f, 0.3f };
static const gfloat same_eyes[] = { 0.3f, 1, 0, 0, 0 };
static const gfloat same_mouth[] = { 0.5f, 0.2f, 0, 0.8f, 0.15f };
static const gfloat same_and_more[] = { 1, 0.3f, 0, 0.4f, 0 };

/* The channels' weights, by the probe's cover and then the template's. Each entry has its own
 * scale in the model, so only the ratios within one matter. */
static const gfloat *const weights[FI_N_COVERS][FI_N_COVERS] = {
  { bare, eyes, eyes, both },
  { mouth, same_mouth, both, same_and_more },
  { eyes, both, same_eyes, same_and_more },
  { both, same_and_more, same_and_more, same_and_more },
};

/* Within a few hundredths of log (1 + exp (x)) near the turn, and far cheaper. */
INLINE gfloat
hinge (gfloat x)
{
  return 0.5f * (x + sqrtf (x * x + 1.92f));
}

INLINE gfloat
sum_lanes (const gfloat *values, gint n)
{
  gfloat lanes[LANES] = { 0 };

  for (gint i = 0; i < n; i += LANES) {
#pragma GCC unroll 1
    for (gint lane = 0; lane < LANES; lane++)
      lanes[lane] += values[i + lane];
  }
  for (gint half = LANES / 2; half > 0; half /= 2) {
    for (gint lane = 0; lane < half; lane++)
      lanes[lane] += lanes[lane + half];
  }
  return lanes[0];
}

INLINE void
fetch (gconstpointer start, gint n_bytes)
{
  for (gint i = 0; i < n_bytes; i += CACHE_LINE_BYTES)
    __builtin_prefetch ((const gchar *) start + i);
}

/* Sets each part's hinge. A product of two unit vectors fits 16 bits; other bytes only wrap.
 * Fetching the next template row by row keeps memory and arithmetic busy together. */
INLINE void
compare_parts (const gint8 *a, const gint8 *b, gsize ahead_bytes, gint n_kept, gint n_parts,
    const gfloat *gains, gfloat slope, gfloat *hinges)
{
  guint16 dots[FI_PARTS];

  memset (dots, 0, n_parts * sizeof *dots);
  for (gint i = 0; i < n_kept; i++, a += n_parts, b += n_parts) {
    fetch (b + ahead_bytes, n_parts);
    for (gint part = 0; part < n_parts; part++)
      dots[part] += a[part] * b[part];
  }
#pragma GCC unroll 1
  for (gint part = 0; part < n_parts; part++) {
    gfloat z = (gint16) dots[part] * gains[part] * (1.0f / (FI_CHANNEL_UNIT * FI_CHANNEL_UNIT));

    hinges[part] = hinge (slope * (z - 1));
  }
}

FI_CLONED static gfloat
compare_textures (
    const FiPartsTemplate *a, const FiPartsTemplate *b, gsize ahead_bytes, const gfloat *gains)
{
  gfloat terms[FI_PARTS], counts[FI_PARTS];

  fetch ((const gchar *) b + ahead_bytes, offsetof (FiPartsTemplate, textures));
  compare_parts ((const gint8 *) a->textures, (const gint8 *) b->textures, ahead_bytes,
      FI_PART_KEPT, FI_PARTS, gains, PART_SLOPE, terms);
  for (gint part = 0; part < FI_PARTS; part++) {
    counts[part] =
        a->visible[part] * b->visible[part] * (1.0f / (FI_FULLY_VISIBLE * FI_FULLY_VISIBLE));
    terms[part] = (terms[part] - PART_MEAN) * counts[part];
  }
  /* The few parts added keep a face with next to nothing visible from a wild total. */
  return sum_lanes (terms, FI_PARTS) / sqrtf (sum_lanes (counts, FI_PARTS) + 4);
}

FI_CLONED static gfloat
compare_maps (
    const FiChipTemplate *a, const FiChipTemplate *b, gsize ahead_bytes, const gfloat *gains)
{
  gfloat terms[FI_MAP_CELLS];

  fetch (b->values + ahead_bytes, sizeof b->values);
  compare_parts ((const gint8 *) a->map, (const gint8 *) b->map, ahead_bytes, FI_MAP_KEPT,
      FI_MAP_CELLS, gains, CELL_SLOPE, terms);
  return (sum_lanes (terms, FI_MAP_CELLS) - FI_MAP_CELLS * CELL_MEAN) / 2.5f;
}

FI_CLONED static gfloat
compare_values (const FiChipTemplate *a, const FiChipTemplate *b, const gfloat *gain)
{
  gint dot = 0;

  for (gint i = 0; i < FI_EMBEDDING_VALUES; i++)
    dot += a->values[i] * b->values[i];
  return dot * *gain * (1.0f / (FI_CHANNEL_UNIT * FI_CHANNEL_UNIT));
}

FiComparison
fi_comparison_begin (const FiPartsModel *model, gboolean fused, const FiPartsTemplate *probe)
{
  return (
      FiComparison){ model, fused, probe, fi_setting_prepare (&model->setting, probe->setting), 0 };
}

void
fi_compare_channels (const FiComparison *self, const FiPartsTemplate *template, gfloat *likeness)
{
  const FiChannel *channels = self->model->channels;
  const FiFusedTemplate *a = (const FiFusedTemplate *) self->probe,
                        *b = (const FiFusedTemplate *) template;

  memset (likeness, 0, FI_N_CHANNELS * sizeof *likeness);
  likeness[FI_CHANNEL_GABOR] =
      compare_textures (self->probe, template, self->ahead_bytes, channels[FI_CHANNEL_GABOR].gains);
  if (!self->fused)
    return;

  likeness[FI_CHANNEL_WHOLE] =
      compare_values (&a->whole, &b->whole, channels[FI_CHANNEL_WHOLE].gains);
  likeness[FI_CHANNEL_WHOLE_MAP] =
      compare_maps (&a->whole, &b->whole, self->ahead_bytes, channels[FI_CHANNEL_WHOLE_MAP].gains);
  if (self->probe->cover & FI_COVER_MOUTH) {
    likeness[FI_CHANNEL_UPPER] =
        compare_values (&a->upper, &b->upper, channels[FI_CHANNEL_UPPER].gains);
    likeness[FI_CHANNEL_UPPER_MAP] = compare_maps (
        &a->upper, &b->upper, self->ahead_bytes, channels[FI_CHANNEL_UPPER_MAP].gains);
  }
}

FiPair
fi_compare (const FiComparison *self, const FiPartsTemplate *template)
{
  FiPair pair = {
    .setting = fi_setting_compare (&self->setting, template->setting),
    .cover = template->cover % FI_N_COVERS,
    .poverty = MAX (self->probe->poverty, template->poverty),
  };
  const gfloat *weight = weights[self->probe->cover][pair.cover];
  gfloat likeness[FI_N_CHANNELS];

  fi_compare_channels (self, template, likeness);
  for (gint i = 0; i < FI_N_CHANNELS; i++)
    pair.total += weight[i] * likeness[i];
  return pair;
}

static gfloat
by_rarity (const FiComparison *self, gfloat usual, gfloat rare)
{
  return usual + (rare - usual) * self->setting.rarity;
}

gfloat
fi_compare_evidence (const FiComparison *self, FiPair pair)
{
  const FiCoverScale *scale =
      &self->model->scales[self->fused].covers[self->probe->cover][pair.cover];
  gfloat poverty = (gfloat) pair.poverty / G_MAXUINT8, shared = pair.setting;
  gfloat shift = by_rarity (self, USUAL_SETTING_SHIFT, RARE_SETTING_SHIFT) + POOR_SHIFT * poverty;
  gfloat spread = POOR_SPREAD * poverty;

  /* A usual setting is never plainly shared, since chance gives as much. Textures cannot afford
   * that doubt. */
  if (!self->fused || self->probe->cover | pair.cover) {
    shared = MIN (shared * by_rarity (self, 2, 1), 1);
    spread =
        self->fused ? sqrtf (spread * spread + COVERED_SPREAD * COVERED_SPREAD) : TEXTURE_SPREAD;
  }
  if (self->probe->cover & pair.cover)
    shared *= by_rarity (self, USUAL_SHARED_COVER_FACTOR, RARE_SHARED_COVER_FACTOR);
  return ((pair.total - scale->centre) * scale->gain - shift * shared) / (1 + spread * shared);
}

gfloat
fi_compare_roughly (
    const FiComparison *self, const FiFusedTemplate *template, const FiFusedTemplate *ahead)
{
  const FiChannel *channels = self->model->channels;
  const FiFusedTemplate *probe = (const FiFusedTemplate *) self->probe;
  gboolean has_upper = probe->parts.cover & FI_COVER_MOUTH;

  fetch (&ahead->whole, FI_EMBEDDING_VALUES + CACHE_LINE_BYTES);
  if (has_upper)
    fetch (&ahead->upper, FI_EMBEDDING_VALUES + CACHE_LINE_BYTES);
  return compare_values (&probe->whole, &template->whole, channels[FI_CHANNEL_WHOLE].gains) +
      (has_upper
              ? compare_values (&probe->upper, &template->upper, channels[FI_CHANNEL_UPPER].gains)
              : 0);
}
