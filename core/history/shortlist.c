#include "history/shortlist.h"

#include "history/sketch.h"
#include "history/templates.h"

/* Of the good visits and of the poor, so that neither kind crowds out the other. */
#define MAX_NEAREST 48

typedef struct {
  gint64 visit; /* 0 once it has turned out to stand for nothing any more. */
  gboolean is_good;
} Entry;

struct _FiShortlist {
  gint64 generation, last_visit;
  guint n_good;
  GArray *entries, *sketches;
};

void
fi_shortlist_free (FiShortlist *self)
{
  g_array_unref (self->entries);
  g_array_unref (self->sketches);
  g_free (self);
}

static void
read_visits (FiShortlist *self, FiHistory *history, FiRecipe recipe)
{
  FiRows *rows = fi_sql_stream (history->sql,
      "SELECT v.id, v.is_good, s.data FROM visits v"
      " JOIN sketches s ON s.visit_id = v.id AND s.recipe_id = ?"
      " WHERE v.id > ? AND v.id <= ? AND NOT" FI_IS_SETTLED "ORDER BY v.id",
      "iii", recipe.id, self->last_visit, recipe.whole_until);

  while (fi_rows_next (rows)) {
    Entry entry = { fi_row_int (rows, 0), fi_row_int (rows, 1) != 0 };
    gsize size;
    gconstpointer sketch = fi_row_blob (rows, 2, &size);

    if (size != g_array_get_element_size (self->sketches))
      continue;
    g_array_append_val (self->entries, entry);
    g_array_append_vals (self->sketches, sketch, 1);
    self->n_good += entry.is_good;
  }
  self->last_visit = recipe.whole_until;
}

void
fi_shortlist_update (FiHistory *history)
{
  gint64 generation = fi_history_get_counter (history, FI_COUNTER_GENERATION);
  FiRecipe recipe = fi_recipe_read (history);

  if (history->shortlist && history->shortlist->generation != generation)
    g_clear_pointer (&history->shortlist, fi_shortlist_free);
  if (!history->shortlist) {
    history->shortlist = g_new (FiShortlist, 1);
    *history->shortlist = (FiShortlist){
      .generation = generation,
      .entries = g_array_new (FALSE, FALSE, sizeof (Entry)),
      .sketches = g_array_new (FALSE, FALSE, fi_sketch_bytes (history->matcher)),
    };
  }
  read_visits (history->shortlist, history, recipe);
}

guint
fi_shortlist_count_good (const FiShortlist *self)
{
  return self->n_good;
}

typedef struct {
  Entry *entry;
  gfloat likeness;
} Hit;

static gint
nearest_first (gconstpointer a, gconstpointer b)
{
  const Hit *first = a, *second = b;

  return (first->likeness < second->likeness) - (first->likeness > second->likeness);
}

static GArray *
find_hits (FiShortlist *self, const FiMatcher *matcher, gconstpointer template, gfloat least)
{
  gsize size = fi_sketch_bytes (matcher);
  g_autofree guint8 *sketch = g_malloc (size);
  g_autofree gfloat *likeness = g_new (gfloat, self->entries->len);
  GArray *hits = g_array_new (FALSE, FALSE, sizeof (Hit));

  fi_sketch_make (matcher, template, sketch);
  fi_sketch_compare (sketch, (guint8 *) self->sketches->data, self->entries->len, size, likeness);
  for (guint i = 0; i < self->entries->len; i++) {
    Hit hit = { &g_array_index (self->entries, Entry, i), likeness[i] };

    if (hit.likeness >= least && hit.entry->visit != 0)
      g_array_append_val (hits, hit);
  }
  g_array_sort (hits, nearest_first);
  return hits;
}

/* Visits only ever cease to be exemplars within one generation, and this is where that shows. */
static void
look_up (FiHistory *history, GPtrArray *entries, GArray *neighbours, guint n_found[2])
{
  g_autoptr (GArray) ids = fi_ids_new ();
  g_autofree gint64 *groups = g_new0 (gint64, entries->len);
  g_autofree gint64 *roles = g_new0 (gint64, entries->len);

  for (guint i = 0; i < entries->len; i++)
    fi_ids_add (ids, ((Entry *) entries->pdata[i])->visit);

  FiRows *rows = fi_sql_query (
      history->sql, "SELECT id, role, group_id FROM visits WHERE id" FI_IN_LIST, "l", ids);
  while (fi_rows_next (rows)) {
    gint64 visit = fi_row_int (rows, 0);

    for (guint i = 0; i < ids->len; i++) {
      if (FI_ID (ids, i) == visit) {
        roles[i] = fi_row_int (rows, 1);
        groups[i] = fi_row_int (rows, 2);
      }
    }
  }
  for (guint i = 0; i < entries->len; i++) {
    Entry *entry = entries->pdata[i];

    if (roles[i] == FI_ROLE_SETTLED) {
      history->shortlist->n_good -= entry->is_good;
      entry->visit = 0;
    } else if (roles[i] != FI_ROLE_PENDING && n_found[entry->is_good]++ < MAX_NEAREST) {
      g_array_append_vals (neighbours, &(FiNeighbour){ entry->visit, groups[i] }, 1);
    }
  }
}

GArray *
fi_shortlist_find (FiHistory *history, gconstpointer template, gdouble pair_score)
{
  g_autoptr (GArray) hits =
      find_hits (history->shortlist, history->matcher, template, fi_sketch_least (pair_score));
  g_autoptr (GPtrArray) entries = g_ptr_array_new ();
  GArray *neighbours = g_array_new (FALSE, FALSE, sizeof (FiNeighbour));
  guint n_found[2] = { 0 };

  for (guint i = 0; i < hits->len; i++) {
    Entry *entry = g_array_index (hits, Hit, i).entry;

    if (n_found[entry->is_good] < MAX_NEAREST)
      g_ptr_array_add (entries, entry);
    if (entries->len == MAX_NEAREST || (entries->len > 0 && i + 1 == hits->len)) {
      look_up (history, entries, neighbours, n_found);
      g_ptr_array_set_size (entries, 0);
    }
  }
  return neighbours;
}
