#include "history/sketch.h"

#include <math.h>

#include "cloned.h"
#include "match/fused/template.h"

/* Without a recognition network, the parts' textures are folded into this many values. */
#define FOLDED_VALUES 512

/* Strangers' cosines spread as those of random vectors of this many values. */
#define USUAL_DIMENSIONS 128

/* The evidence that the rest of a template may add. The parts count for most when the eyes are
 * covered. */
#define BARE_MARGIN 1.3f
#define COVERED_MARGIN 3.0f

#define BLOCK_VALUES 128

/* The values follow it. */
typedef struct {
  gfloat scale; /* Brings them to length 1. */
  gfloat margin;
} Head;

static gsize
count_embedding_values (const FiMatcher *matcher)
{
  return matcher->template_bytes - sizeof (FiFusedTemplate);
}

gsize
fi_sketch_bytes (const FiMatcher *matcher)
{
  gsize n_values = count_embedding_values (matcher);

  return sizeof (Head) + (n_values > 0 ? n_values : FOLDED_VALUES);
}

/* Sums with signs that are as good as random keep the cosine, but for some noise. */
static Head
fold_textures (const FiFusedTemplate *template, gint8 *values)
{
  gfloat sums[FOLDED_VALUES] = { 0 }, largest = 1, squares = 1;

  for (guint32 i = 0; i < FI_PART_KEPT * FI_PARTS; i++) {
    gint value = template->textures[i / FI_PARTS][i % FI_PARTS] * template->visible[i % FI_PARTS];

    sums[i % FOLDED_VALUES] += (i * i * 2654435761u) >> 31 ? value : -value;
  }
  for (gsize i = 0; i < FOLDED_VALUES; i++)
    largest = MAX (largest, fabsf (sums[i]));
  for (gsize i = 0; i < FOLDED_VALUES; i++) {
    values[i] = lrintf (sums[i] / largest * G_MAXINT8);
    squares += values[i] * values[i];
  }
  return (Head){ 1 / sqrtf (squares), COVERED_MARGIN };
}

void
fi_sketch_make (const FiMatcher *matcher, gconstpointer template, guint8 *sketch)
{
  const FiFusedTemplate *fused = template;
  gsize n_values = count_embedding_values (matcher);
  gfloat covered = 1 - CLAMP (fused->cues[FI_CUE_EYES_VISIBLE], 0, 1);
  Head head = { fused->embedding_scale, BARE_MARGIN + covered * (COVERED_MARGIN - BARE_MARGIN) };

  if (n_values > 0)
    memcpy (sketch + sizeof head, fused->embedding, n_values);
  else
    head = fold_textures (fused, (gint8 *) sketch + sizeof head);
  memcpy (sketch, &head, sizeof head);
}

/* A loop of a fixed length compiles to far less. */
static inline __attribute__ ((always_inline)) gint
multiply (const gint8 *a, const gint8 *b, gsize n)
{
  gint dot = 0;

  for (; n >= BLOCK_VALUES; n -= BLOCK_VALUES, a += BLOCK_VALUES, b += BLOCK_VALUES) {
    for (gsize i = 0; i < BLOCK_VALUES; i++)
      dot += a[i] * b[i];
  }
  for (gsize i = 0; i < n; i++)
    dot += a[i] * b[i];
  return dot;
}

FI_CLONED static void
compare (const guint8 *sketch, const guint8 *others, gsize n, gsize size, gfloat *likeness)
{
  Head own, other;

  memcpy (&own, sketch, sizeof own);
  own.scale *= sqrtf (USUAL_DIMENSIONS);
  for (gsize i = 0; i < n; i++, others += size) {
    gint dot = multiply ((const gint8 *) sketch + sizeof own, (const gint8 *) others + sizeof own,
        size - sizeof own);

    memcpy (&other, others, sizeof other);
    likeness[i] = dot * own.scale * other.scale + MAX (own.margin, other.margin);
  }
}

void
fi_sketch_compare (
    const guint8 *sketch, const guint8 *others, gsize n, gsize sketch_bytes, gfloat *likeness)
{
  compare (sketch, others, n, sketch_bytes, likeness);
}

gfloat
fi_sketch_get_doubt (const guint8 *sketch)
{
  Head head;

  memcpy (&head, sketch, sizeof head);
  return 2 * head.margin;
}

gfloat
fi_sketch_least (gdouble pair_score)
{
  return fi_normal_quantile (pow (10, -pair_score));
}
