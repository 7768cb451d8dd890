/* Reading groups. */
#include "history/grouping.h"
#include "history/naming.h"
#include "history/query.h"

G_DEFINE_BOXED_TYPE (FiGroup, fi_group, fi_group_ref, fi_group_unref)

FiGroup *
fi_group_ref (FiGroup *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
finalize (gpointer data)
{
  FiGroup *self = data;

  g_free (self->name);
  g_free (self->best_visit);
}

void
fi_group_unref (FiGroup *self)
{
  g_atomic_rc_box_release_full (self, finalize);
}

static FiGroup *
read_group (FiRows *rows)
{
  FiGroup *group = g_atomic_rc_box_new0 (FiGroup);

  group->number = fi_row_int (rows, 0);
  group->n_visits = fi_row_int (rows, 1);
  group->is_ignored = fi_row_int (rows, 2) != 0;
  group->best_visit = g_utf8_make_valid (fi_row_text (rows, 3), -1);
  group->n_sources = fi_row_int (rows, 4);
  group->first_us = fi_row_int (rows, 5);
  group->last_us = fi_row_int (rows, 6);
  return group;
}

/* Adds the FiGroup of each of @numbers to @groups, the most often seen first. */
static void
describe (FiNaming *naming, const GArray *numbers, GPtrArray *groups)
{
  guint first = groups->len;
  FiRows *rows = fi_sql_query (naming->history->sql,
      "SELECT g.id, g.n_visits, g.is_ignored, (SELECT uuid FROM visits"
      "  WHERE" FI_IS_EXEMPLAR "AND group_id = g.id ORDER BY quality DESC, id LIMIT 1),"
      " t.n_sources, t.first_us, t.last_us"
      " FROM (SELECT group_id, count(DISTINCT source_id) AS n_sources, min(time_us) AS first_us,"
      "  max(time_us) AS last_us FROM visits WHERE group_id" FI_IN_LIST "  GROUP BY group_id) AS t"
      " JOIN visit_groups g ON g.id = t.group_id ORDER BY g.n_visits DESC, g.id",
      "l", numbers);

  while (fi_rows_next (rows))
    g_ptr_array_add (groups, read_group (rows));
  fi_naming_judge_groups (naming, numbers);
  for (guint i = first; i < groups->len; i++) {
    FiGroup *group = groups->pdata[i];
    gint person = fi_naming_get_group (naming, group->number).person;

    if (person != FI_NOBODY) {
      group->person_id = naming->snapshot->people[person].id;
      group->name = g_strdup (naming->snapshot->people[person].name);
    }
  }
}

/* Returns up to @limit numbers from after @place, which it moves on. */
static GArray *
read_numbers (FiHistory *history, gboolean ignored, FiCursor *place, guint limit)
{
  GArray *numbers = fi_ids_new ();

  /* First the rest of those that are as large, so that an index leads straight to both. */
  for (gint smaller = 0; smaller < 2 && numbers->len < limit; smaller++) {
    FiRows *rows = smaller
        ? fi_sql_query (history->sql,
              "SELECT n_visits, id FROM visit_groups WHERE is_ignored = ? AND n_visits > 0"
              " AND n_visits < ? ORDER BY n_visits DESC, id LIMIT ?",
              "iii", (gint64) ignored, place->key, (gint64) limit - numbers->len)
        : fi_sql_query (history->sql,
              "SELECT n_visits, id FROM visit_groups WHERE is_ignored = ? AND n_visits = ?"
              " AND id > ? ORDER BY id LIMIT ?",
              "iiii", (gint64) ignored, MAX (place->key, 1), place->id, (gint64) limit);

    while (fi_rows_next (rows)) {
      *place = (FiCursor){ fi_row_int (rows, 0), fi_row_int (rows, 1) };
      fi_ids_add (numbers, place->id);
    }
  }
  return numbers;
}

static void
keep_strangers (FiNaming *naming, GArray *numbers)
{
  fi_naming_judge_groups (naming, numbers);
  for (guint i = numbers->len; i-- > 0;) {
    if (fi_naming_get_group (naming, FI_ID (numbers, i)).person != FI_NOBODY)
      g_array_remove_index (numbers, i);
  }
}

GPtrArray *
fi_history_list_groups (FiHistory *self, FiGroupChoice choice, const gchar *cursor, guint limit,
    gchar **next, GError **error)
{
  g_autoptr (GPtrArray) groups = g_ptr_array_new_with_free_func ((GDestroyNotify) fi_group_unref);
  FiCursor place = { G_MAXINT64, 0 };

  if (limit == 0 || limit == G_MAXUINT)
    limit = G_MAXUINT - 1;
  fi_sql_begin (self->sql, FI_ACCESS_READ);
  fi_cursor_parse (self, cursor, &place);

  g_autoptr (FiNaming) naming = fi_naming_new (self, TRUE);
  while (groups->len <= limit) {
    g_autoptr (GArray) numbers = read_numbers (
        self, choice == FI_GROUPS_IGNORED, &place, MIN (limit + 1 - groups->len, FI_BATCH_ROWS));

    if (numbers->len == 0)
      break;
    if (choice == FI_GROUPS_STRANGERS)
      keep_strangers (naming, numbers);
    describe (naming, numbers, groups);
  }
  if (!fi_sql_end (self->sql, error))
    return NULL;

  const FiGroup *last = groups->len > limit ? groups->pdata[limit - 1] : NULL;
  if (next)
    *next = last ? fi_cursor_format ((FiCursor){ last->n_visits, last->number }) : NULL;
  if (last)
    g_ptr_array_set_size (groups, limit);
  return g_steal_pointer (&groups);
}

FiGroup *
fi_history_get_group (FiHistory *self, gint64 number, GError **error)
{
  g_autoptr (GPtrArray) groups = g_ptr_array_new_with_free_func ((GDestroyNotify) fi_group_unref);

  fi_sql_begin (self->sql, FI_ACCESS_READ);

  g_autoptr (FiNaming) naming = fi_naming_new (self, TRUE);
  g_autoptr (GArray) numbers = fi_ids_add (fi_ids_new (), fi_group_find (self, number));
  describe (naming, numbers, groups);
  if (groups->len == 0)
    fi_sql_fail (self->sql, FI_ERROR_HISTORY, "%s is damaged: a group has lost its visits",
        fi_sql_get_name (self->sql));
  return fi_sql_end (self->sql, error) ? fi_group_ref (groups->pdata[0]) : NULL;
}
