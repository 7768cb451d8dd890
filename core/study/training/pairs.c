#include "study/training/pairs.h"

/* Below 0 for an example that has no place in the draw. */
typedef gint64 (*Key) (const FiExample *example);

/* Pairs of examples that have the same key. */
typedef struct {
  FiPairing pairing;
  Key key;
  gboolean plain_enrolled; /* As most galleries' photos are. */
  guint n_each;            /* Pairs for each example. */
} Draw;

static gint64
by_kind (const FiExample *example)
{
  return example->in_studio ? -1 : (gint64) example->kind;
}

static gint64
plain_by_kind (const FiExample *example)
{
  return fi_example_is_plain (example) ? by_kind (example) : -1;
}

static gint64
by_occluder (const FiExample *example)
{
  return example->variant.occlusion == FI_OCCLUSION_NONE
      ? -1
      : (gint64) example->occluder_seed << 8 | example->variant.occlusion;
}

static gint64
by_camera (const FiExample *example)
{
  FiVariant variant = example->variant;

  return variant.camera || (example->in_studio && !variant.varied && !variant.poor)
      ? 2 * (gint64) variant.camera + example->in_studio
      : -1;
}

static gint64
by_person (const FiExample *example)
{
  return example->in_studio ? -1 : (gint64) example->person;
}

static gint64
by_person_in_studio (const FiExample *example)
{
  return example->in_studio ? (gint64) example->person : -1;
}

static gint64
by_person_and_camera (const FiExample *example)
{
  return example->in_studio && by_camera (example) >= 0
      ? by_camera (example) << 32 | example->person
      : -1;
}

static const Draw draws[] = {
  { FI_PAIRING_STRANGERS, by_kind, FALSE, 12 },
  { FI_PAIRING_STRANGERS, by_kind, TRUE, 12 },
  { FI_PAIRING_STRANGERS, plain_by_kind, TRUE, 60 },
  { FI_PAIRING_SAME_SCENE, by_occluder, FALSE, 16 },
  { FI_PAIRING_SAME_SCENE, by_camera, FALSE, 40 },
  { FI_PAIRING_SAME_PERSON, by_person, TRUE, 6 },
  { FI_PAIRING_SAME_PERSON, by_person, FALSE, 2 },
  { FI_PAIRING_SAME_PERSON, by_person_in_studio, TRUE, 1 },
  { FI_PAIRING_SAME_PERSON, by_person_and_camera, FALSE, 1 },
};

/* From each key to an array of the examples that may be enrolled under it. */
static GHashTable *
sort_by_key (const Draw *draw, const GPtrArray *examples)
{
  GHashTable *sorted = g_hash_table_new_full (
      g_int64_hash, g_int64_equal, g_free, (GDestroyNotify) g_ptr_array_unref);

  for (guint i = 0; i < examples->len; i++) {
    gint64 key = draw->key (examples->pdata[i]);

    if (key < 0 || (draw->plain_enrolled && !fi_example_is_plain (examples->pdata[i])))
      continue;
    if (!g_hash_table_contains (sorted, &key))
      g_hash_table_insert (sorted, g_memdup2 (&key, sizeof key), g_ptr_array_new ());
    g_ptr_array_add (g_hash_table_lookup (sorted, &key), examples->pdata[i]);
  }
  return sorted;
}

static gboolean
may_be_drawn (const FiExample *example)
{
  return fi_example_is_held_out (example) || example->in_studio;
}

GArray *
fi_pairs_draw (const FiPartsModel *model, gsize n_values, const GPtrArray *examples)
{
  GArray *pairs = g_array_new (FALSE, FALSE, sizeof (FiTrainingPair));
  g_autoptr (GPtrArray) strangers = fi_examples_choose (examples, may_be_drawn);
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);

  for (const Draw *draw = draws; draw < draws + G_N_ELEMENTS (draws); draw++) {
    /* Pairs of one person are few, and no group was fitted to them. */
    gboolean same = draw->pairing == FI_PAIRING_SAME_PERSON;
    const GPtrArray *drawn = same ? examples : strangers;
    g_autoptr (GHashTable) sorted = sort_by_key (draw, drawn);

    for (guint i = 0; i < drawn->len; i++) {
      const FiExample *probe = drawn->pdata[i];
      const GPtrArray *others = g_hash_table_lookup (sorted, &(gint64){ draw->key (probe) });
      FiComparison comparison = fi_comparison_begin (model, n_values, probe->template);

      for (guint n = 0; others && n < MIN (draw->n_each, 2 * others->len); n++) {
        FiTrainingPair one = { .pairing = draw->pairing,
          .probe = probe,
          .enrolled = others->pdata[g_rand_int_range (rand, 0, others->len)] };

        if (same ? probe->photo == one.enrolled->photo
                 : probe->lookalike == one.enrolled->lookalike)
          continue;
        fi_compare (&comparison, one.enrolled->template, &one.pair);
        g_array_append_val (pairs, one);
      }
    }
  }
  return pairs;
}
