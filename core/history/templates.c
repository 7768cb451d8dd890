#include "history/templates.h"

#include "history/portraits.h"
#include "history/sketch.h"

FiRecipe
fi_recipe_read (FiHistory *history)
{
  FiRows *rows = fi_sql_query (history->sql, "SELECT id, whole_until FROM recipes WHERE name = ?",
      "s", history->matcher->recipe);

  return fi_rows_next (rows) ? (FiRecipe){ fi_row_int (rows, 0), fi_row_int (rows, 1) }
                             : (FiRecipe){ 0 };
}

gint64
fi_recipe_use (FiHistory *history)
{
  return fi_sql_run (history->sql,
      "INSERT INTO recipes (name, used_us, whole_until) VALUES (?, ?, 0)"
      " ON CONFLICT (name) DO UPDATE SET used_us = excluded.used_us RETURNING id",
      "si", history->matcher->recipe, g_get_real_time ());
}

GArray *
fi_templates_find_missing (FiHistory *history, guint limit)
{
  FiRecipe recipe = fi_recipe_read (history);

  return fi_ids_from_rows (fi_sql_query (history->sql,
      "SELECT id FROM visits v WHERE id > ? AND n_portraits > 0"
      " AND NOT EXISTS (SELECT 1 FROM sketches WHERE visit_id = v.id AND recipe_id = ?)"
      " ORDER BY id LIMIT ?",
      "iii", recipe.whole_until, recipe.id, (gint64) limit));
}

gboolean
fi_recipe_advance (FiHistory *history)
{
  g_autoptr (GArray) missing = fi_templates_find_missing (history, 1);
  gint64 until = missing->len > 0 ? FI_ID (missing, 0) - 1
                                  : fi_sql_run (history->sql, "SELECT max(id) FROM visits", "");

  fi_sql_run (history->sql,
      "UPDATE recipes SET whole_until = ?1 WHERE name = ?2 AND whole_until < ?1", "is", until,
      history->matcher->recipe);
  return missing->len == 0;
}

void
fi_template_store (FiHistory *history, gint64 recipe, gint64 visit, GBytes *template)
{
  g_autoptr (GBytes) sketch = NULL;

  if (template) {
    gsize size = fi_sketch_bytes (history->matcher);
    guint8 *data = g_malloc (size);

    fi_sketch_make (history->matcher, g_bytes_get_data (template, NULL), data);
    sketch = g_bytes_new_take (data, size);
  }
  if (!fi_sql_run (history->sql, "SELECT id FROM visits WHERE id = ?", "i", visit))
    return;
  fi_sql_run (history->sql,
      "INSERT INTO sketches (visit_id, recipe_id, data) VALUES (?, ?, ?) ON CONFLICT DO NOTHING",
      "iib", visit, recipe, sketch);
  if (template)
    fi_sql_run (history->sql,
        "INSERT INTO templates (visit_id, recipe_id, crc, data) VALUES (?, ?, ?, ?)"
        " ON CONFLICT DO NOTHING",
        "iiib", visit, recipe, fi_sql_crc (template), template);
}

/* A visit's portraits are all about as good as its best, so they count alike. */
gboolean
fi_template_compute (const FiHistory *history, GBytes *portraits, GBytes **template, GError **error)
{
  const FiMatcher *matcher = history->matcher;
  g_autoptr (GPtrArray) unpacked = fi_portraits_unpack (portraits);
  g_autoptr (GPtrArray) probes = g_ptr_array_new_with_free_func (g_free);
  gfloat weights[FI_VISIT_PORTRAITS];

  *template = NULL;
  for (guint i = 0; i < unpacked->len; i++) {
    gpointer probe = fi_matcher_make_probe (matcher, history->engine, unpacked->pdata[i], error);

    if (!probe)
      return FALSE;
    g_ptr_array_add (probes, probe);
    weights[i] = 1;
  }
  if (probes->len > 0) {
    gpointer pooled = g_malloc (matcher->template_bytes);

    matcher->klass->pool (matcher, (gconstpointer *) probes->pdata, weights, probes->len, pooled);
    *template = g_bytes_new_take (pooled, matcher->template_bytes);
  }
  return TRUE;
}

/* The rows are "visit_id, crc, data". A @size of 0 allows any. */
static GHashTable *
read_payloads (FiRows *rows, gsize size)
{
  GHashTable *payloads = g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) g_bytes_unref);

  while (fi_rows_next (rows)) {
    g_autoptr (GBytes) data = fi_row_payload (rows, 1);

    if (data && (size == 0 || g_bytes_get_size (data) == size))
      g_hash_table_insert (payloads, FI_KEY (fi_row_int (rows, 0)), g_steal_pointer (&data));
  }
  return payloads;
}

GHashTable *
fi_portraits_read (FiHistory *history, const GArray *visits)
{
  return read_payloads (
      fi_sql_query (history->sql,
          "SELECT visit_id, crc, data FROM portraits WHERE visit_id" FI_IN_LIST, "l", visits),
      0);
}

static void
compute_missing (FiHistory *history, const GArray *missing, GHashTable *templates)
{
  g_autoptr (GHashTable) portraits = fi_portraits_read (history, missing);

  for (guint i = 0; i < missing->len && !fi_sql_has_failed (history->sql); i++) {
    GBytes *packed = g_hash_table_lookup (portraits, FI_KEY (FI_ID (missing, i))), *template = NULL;
    GError *error = NULL;

    if (packed && !fi_template_compute (history, packed, &template, &error))
      fi_history_fail (history, error);
    if (template)
      g_hash_table_insert (templates, FI_KEY (FI_ID (missing, i)), template);
  }
}

GHashTable *
fi_templates_read (FiHistory *history, const GArray *visits)
{
  g_autoptr (GArray) missing = fi_ids_new ();
  GHashTable *templates =
      read_payloads (fi_sql_query (history->sql,
                         "SELECT visit_id, crc, data FROM templates WHERE visit_id" FI_IN_LIST
                         " AND recipe_id = (SELECT id FROM recipes WHERE name = ?2)",
                         "ls", visits, history->matcher->recipe),
          history->matcher->template_bytes);

  for (guint i = 0; i < visits->len; i++) {
    if (!g_hash_table_contains (templates, FI_KEY (FI_ID (visits, i))))
      fi_ids_add (missing, FI_ID (visits, i));
  }
  if (missing->len > 0)
    compute_missing (history, missing, templates);
  return templates;
}

FiQuality
fi_row_quality (FiRows *rows, gint column)
{
  return (FiQuality){ .usual = fi_row_double (rows, column),
    .least = fi_row_double (rows, column + 1) };
}

static void
exemplars_clear (gpointer data)
{
  FiExemplars *self = data;

  for (guint i = 0; i < self->n; i++)
    g_bytes_unref (self->visits[i].template);
}

typedef struct {
  gint64 group, subgroup;
  FiQuality quality;
} Exemplar;

/* Those of one subgroup come together. */
static void
add_exemplar (GArray *subgroups, const Exemplar *one, GBytes *template)
{
  if (subgroups->len == 0 ||
      g_array_index (subgroups, FiExemplars, subgroups->len - 1).subgroup != one->subgroup)
    g_array_append_vals (subgroups, &(FiExemplars){ .subgroup = one->subgroup }, 1);

  FiExemplars *exemplars = &g_array_index (subgroups, FiExemplars, subgroups->len - 1);
  if (exemplars->n < FI_MAX_EXEMPLARS) {
    exemplars->visits[exemplars->n].quality = one->quality;
    exemplars->visits[exemplars->n++].template = g_bytes_ref (template);
  }
}

GHashTable *
fi_exemplars_read (FiHistory *history, const GArray *groups)
{
  GHashTable *table = g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) g_array_unref);
  g_autoptr (GArray) found = g_array_new (FALSE, FALSE, sizeof (Exemplar));
  g_autoptr (GArray) visits = fi_ids_new ();
  FiRows *rows = fi_sql_query (history->sql,
      "SELECT id, group_id, subgroup, quality, least_quality FROM visits"
      " WHERE" FI_IS_EXEMPLAR "AND group_id" FI_IN_LIST " ORDER BY subgroup, quality DESC, id",
      "l", groups);

  while (fi_rows_next (rows)) {
    Exemplar one = { fi_row_int (rows, 1), fi_row_int (rows, 2), fi_row_quality (rows, 3) };

    fi_ids_add (visits, fi_row_int (rows, 0));
    g_array_append_val (found, one);
  }
  for (guint i = 0; i < groups->len; i++) {
    GArray *subgroups = g_array_new (FALSE, FALSE, sizeof (FiExemplars));

    g_array_set_clear_func (subgroups, exemplars_clear);
    g_hash_table_insert (table, FI_KEY (FI_ID (groups, i)), subgroups);
  }

  g_autoptr (GHashTable) templates = fi_templates_read (history, visits);
  for (guint i = 0; i < visits->len; i++) {
    const Exemplar *one = &g_array_index (found, Exemplar, i);
    GBytes *template = g_hash_table_lookup (templates, FI_KEY (FI_ID (visits, i)));

    if (template)
      add_exemplar (g_hash_table_lookup (table, FI_KEY (one->group)), one, template);
  }
  return table;
}
