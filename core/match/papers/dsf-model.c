/* The trained model of `dsf` as bytes. Every number is 32 bits, little-endian: the format, the
 * counts of references, dimensions and kept pixels; then, as floats, lambda, the usual
 * similarity, the quantiles, the means and the weights. The references' pixels come last. */
#include <math.h>

#include "match/papers/dsf.h"

#define FORMAT 1

enum {
  HEAD_FORMAT,
  HEAD_REFERENCES,
  HEAD_DIMENSIONS,
  HEAD_KEPT,
  HEAD_WORDS
};

static void
put_words (GByteArray *bytes, gconstpointer words, gsize n_words)
{
  for (gsize i = 0; i < n_words; i++) {
    guint32 word;

    memcpy (&word, (const guint8 *) words + i * sizeof word, sizeof word);
    word = GUINT32_TO_LE (word);
    g_byte_array_append (bytes, (const guint8 *) &word, sizeof word);
  }
}

static void
take_words (const guint8 **next, gpointer words, gsize n_words)
{
  for (gsize i = 0; i < n_words; i++, *next += sizeof (guint32)) {
    guint32 word;

    memcpy (&word, *next, sizeof word);
    word = GUINT32_FROM_LE (word);
    memcpy ((guint8 *) words + i * sizeof word, &word, sizeof word);
  }
}

static gboolean
take_floats (const guint8 **next, gfloat *floats, gsize n_floats)
{
  gboolean finite = TRUE;

  take_words (next, floats, n_floats);
  for (gsize i = 0; i < n_floats; i++)
    finite &= isfinite (floats[i]) != 0;
  return finite;
}

GBytes *
fi_dsf_model_pack (const FiDsfModel *self)
{
  const FiSubspace *subspace = &self->subspace;
  guint32 head[HEAD_WORDS] = { FORMAT, subspace->n_features, subspace->n_dimensions, self->n_kept };
  GByteArray *bytes = g_byte_array_new ();

  put_words (bytes, head, HEAD_WORDS);
  put_words (bytes, &self->lambda, 1);
  put_words (bytes, &self->usual, 1);
  put_words (bytes, self->calibration.quantiles, FI_CALIBRATION_QUANTILES);
  put_words (bytes, subspace->means, subspace->n_features);
  put_words (bytes, subspace->weights, (gsize) subspace->n_features * subspace->n_dimensions);
  g_byte_array_append (
      bytes, (const guint8 *) self->references, subspace->n_features * sizeof (FiDsfFace));
  return g_byte_array_free_to_bytes (bytes);
}

gboolean
fi_dsf_model_unpack (FiDsfModel *self, GBytes *packed)
{
  gsize size;
  const guint8 *next = g_bytes_get_data (packed, &size);
  guint32 head[HEAD_WORDS];

  if (size < sizeof head)
    return FALSE;
  take_words (&next, head, HEAD_WORDS);

  gsize n = head[HEAD_REFERENCES], d = head[HEAD_DIMENSIONS];
  gsize n_floats = 2 + FI_CALIBRATION_QUANTILES + n + n * d;
  if (head[HEAD_FORMAT] != FORMAT || n < 1 || n > FI_DSF_MAX_REFERENCES || d < 1 ||
      d > FI_DSF_MAX_DIMENSIONS || head[HEAD_KEPT] < 1 || head[HEAD_KEPT] > FI_DSF_PIXELS ||
      size != sizeof head + n_floats * sizeof (gfloat) + n * sizeof (FiDsfFace))
    return FALSE;

  self->n_kept = head[HEAD_KEPT];
  self->subspace = (FiSubspace){ n, d, g_new (gfloat, n), g_new (gfloat, n * d) };
  if (!take_floats (&next, &self->lambda, 1) || !take_floats (&next, &self->usual, 1) ||
      !take_floats (&next, self->calibration.quantiles, FI_CALIBRATION_QUANTILES) ||
      !take_floats (&next, self->subspace.means, n) ||
      !take_floats (&next, self->subspace.weights, n * d))
    return FALSE;
  self->references = g_memdup2 (next, n * sizeof (FiDsfFace));
  return self->lambda > 0 && self->usual > 0 && self->usual < 1 &&
      fi_calibration_is_valid (&self->calibration);
}

void
fi_subspace_clear (FiSubspace *self)
{
  g_clear_pointer (&self->means, g_free);
  g_clear_pointer (&self->weights, g_free);
}

void
fi_dsf_model_clear (FiDsfModel *self)
{
  g_clear_pointer (&self->references, g_free);
  fi_subspace_clear (&self->subspace);
}
