/* The rows of a few candidates are sorted; otherwise those of all visits are read from the newest
 * on. Either way only as many are judged as it takes to fill the page. */
#include "history/choice.h"

#include "history/grouping.h"
#include "history/search.h"
#include "history/sources.h"

#define PAGE_ROWS 2048
#define FIRST_BATCH 4

#define SELECT_ROWS "SELECT time_us, id, source_id, group_id FROM visits"

typedef struct {
  FiCursor place;
  gint64 source, group;
} Row;

typedef struct {
  FiNaming *naming;
  const FiVisitQuery *query;
  FiPurpose purpose;
  gint person;  /* Or FI_NOBODY for anyone. */
  gint64 group; /* These two are 0 for any. */
  gint64 visit;
  GHashTable *likes;   /* From fi_search_photo(); this and the next two may be NULL. */
  GHashTable *sources; /* Sets of ids. */
  GHashTable *ignored;

  GArray *rows; /* The newest first. */
  guint n_taken;
  gboolean has_more; /* Older rows than those may be read. */
  FiCursor place;    /* Only what is older than this is left. */
} Choice;

static void
choice_clear (Choice *self)
{
  g_clear_pointer (&self->likes, g_hash_table_unref);
  g_clear_pointer (&self->sources, g_hash_table_unref);
  g_clear_pointer (&self->ignored, g_hash_table_unref);
  g_array_unref (self->rows);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Choice, choice_clear)

static Choice
choice_begin (FiNaming *naming, const FiVisitQuery *query, FiPurpose purpose)
{
  static const FiVisitQuery everything = { 0 };

  return (Choice){ naming, query ? query : &everything, purpose, FI_NOBODY,
    .rows = g_array_new (FALSE, FALSE, sizeof (Row)), .place = { G_MAXINT64, G_MAXINT64 } };
}

gint64
fi_visit_find (FiHistory *history, const gchar *uuid)
{
  gint64 visit = fi_sql_run (history->sql, "SELECT id FROM visits WHERE uuid = ?", "s", uuid);

  if (visit == 0)
    fi_sql_fail (history->sql, FI_ERROR_NOT_FOUND, "%s has no visit %s",
        fi_sql_get_name (history->sql), uuid);
  return visit;
}

/* Takes @ids. */
static GHashTable *
to_set (GArray *ids)
{
  GHashTable *set = g_hash_table_new (NULL, NULL);

  for (guint i = 0; i < ids->len; i++)
    g_hash_table_add (set, FI_KEY (FI_ID (ids, i)));
  g_array_unref (ids);
  return set;
}

static gint
newest_first (gconstpointer a, gconstpointer b)
{
  const FiCursor *first = a, *second = b;

  if (first->key != second->key)
    return first->key < second->key ? 1 : -1;
  return (first->id < second->id) - (first->id > second->id);
}

/* All that can be told without the gallery. */
static gboolean
passes (const Choice *self, const Row *row)
{
  const FiVisitQuery *query = self->query;

  return newest_first (&row->place, &self->place) > 0 && row->place.id > query->after &&
      (!query->since_us || row->place.key >= query->since_us) &&
      (!query->until_us || row->place.key < query->until_us) &&
      (!self->group || row->group == self->group) &&
      (!self->visit || row->place.id == self->visit) &&
      (!self->likes || g_hash_table_contains (self->likes, FI_KEY (row->place.id))) &&
      (!self->sources || g_hash_table_contains (self->sources, FI_KEY (row->source))) &&
      (!self->ignored || !g_hash_table_contains (self->ignored, FI_KEY (row->group)));
}

/* Returns how many there were, and sets @last to the last of them. */
static guint
read_rows (Choice *self, FiRows *rows, FiCursor *last)
{
  guint n_read = 0;

  for (; fi_rows_next (rows); n_read++) {
    Row row = { { fi_row_int (rows, 0), fi_row_int (rows, 1) }, fi_row_int (rows, 2),
      fi_row_int (rows, 3) };

    *last = row.place;
    if (passes (self, &row))
      g_array_append_val (self->rows, row);
  }
  return n_read;
}

static void
take_candidates (Choice *self, FiRows *rows)
{
  read_rows (self, rows, &(FiCursor){ 0 });
  g_array_sort (self->rows, newest_first);
}

static void
take_listed (Choice *self, const GArray *visits)
{
  take_candidates (self,
      fi_sql_query (self->naming->history->sql, SELECT_ROWS " WHERE id" FI_IN_LIST, "l", visits));
}

static void
read_older (Choice *self)
{
  const FiVisitQuery *query = self->query;
  FiCursor last = self->place;

  if (query->until_us && last.key >= query->until_us)
    last = (FiCursor){ query->until_us, 0 };
  g_array_set_size (self->rows, self->n_taken = 0);
  self->has_more = read_rows (self,
                       fi_sql_query (self->naming->history->sql,
                           SELECT_ROWS " WHERE time_us >= ? AND (time_us, id) < (?, ?)"
                                       " ORDER BY time_us DESC, id DESC LIMIT ?",
                           "iiii", query->since_us ? query->since_us : G_MININT64, last.key,
                           last.id, (gint64) PAGE_ROWS),
                       &last) == PAGE_ROWS;
  self->place = last;
}

static GArray *
list_keys (GHashTable *table)
{
  GArray *ids = fi_ids_new ();
  GHashTableIter keys;
  gpointer key;

  g_hash_table_iter_init (&keys, table);
  while (g_hash_table_iter_next (&keys, &key, NULL))
    fi_ids_add (ids, GPOINTER_TO_SIZE (key));
  return ids;
}

/* Starts from the narrowest thing that the query gives. */
static void
find_candidates (Choice *self)
{
  FiSql *sql = self->naming->history->sql;

  if (self->visit) {
    take_candidates (self, fi_sql_query (sql, SELECT_ROWS " WHERE id = ?", "i", self->visit));
  } else if (self->query->after) {
    take_candidates (
        self, fi_sql_query (sql, SELECT_ROWS " WHERE id > ?", "i", self->query->after));
  } else if (self->likes) {
    g_autoptr (GArray) visits = list_keys (self->likes);

    take_listed (self, visits);
  } else if (self->group) {
    take_candidates (self, fi_sql_query (sql, SELECT_ROWS " WHERE group_id = ?", "i", self->group));
  } else if (self->person != FI_NOBODY) {
    g_autoptr (GPtrArray) found = fi_search_people (self->naming, self->person, 1);

    take_listed (self, found->pdata[0]);
  } else {
    self->has_more = TRUE;
  }
}

static void
read_query (Choice *self)
{
  FiHistory *history = self->naming->history;
  const FiVisitQuery *query = self->query;

  if (query->name)
    self->person = fi_naming_find_person (self->naming, query->name);
  if (query->group)
    self->group = fi_group_find (history, query->group);
  if (query->visit)
    self->visit = fi_visit_find (history, query->visit);
  if (query->like)
    self->likes = fi_search_photo (history, query->like);
  if (query->source)
    self->sources = to_set (fi_sources_find (history, query->source));
  if (self->purpose == FI_CHOOSE_TO_SHOW && !query->name && !query->group && !query->visit)
    self->ignored = to_set (fi_ids_from_rows (
        fi_sql_query (history->sql, "SELECT id FROM visit_groups WHERE is_ignored = 1", "")));
}

static GArray *
next_batch (Choice *self, guint n)
{
  GArray *visits = fi_ids_new ();

  while (visits->len < n && (self->n_taken < self->rows->len || self->has_more)) {
    if (self->n_taken == self->rows->len)
      read_older (self);
    else
      fi_ids_add (visits, g_array_index (self->rows, Row, self->n_taken++).place.id);
  }
  return visits;
}

static gboolean
is_of_person (const Choice *self, const FiVisit *visit)
{
  if (visit->name)
    return fi_naming_find_person (self->naming, visit->name) == self->person;
  return self->purpose == FI_CHOOSE_TO_ERASE &&
      fi_naming_get_group (self->naming, visit->group).person == self->person;
}

static GPtrArray *
take_visits (Choice *self, guint limit)
{
  GPtrArray *chosen = g_ptr_array_new_with_free_func ((GDestroyNotify) fi_visit_unref);

  for (guint least = FIRST_BATCH; chosen->len < limit; least = MIN (2 * least, FI_BATCH_ROWS)) {
    g_autoptr (GArray) batch = next_batch (self, CLAMP (limit - chosen->len, least, FI_BATCH_ROWS));

    if (batch->len == 0 || fi_sql_has_failed (self->naming->history->sql))
      break;

    g_autoptr (GPtrArray) visits = fi_naming_describe (self->naming, batch);
    for (guint i = 0; i < visits->len && chosen->len < limit; i++) {
      FiVisit *visit = visits->pdata[i];

      if (self->likes && !self->naming->snapshot)
        visit->score = *(gdouble *) g_hash_table_lookup (self->likes, FI_KEY (visit->serial));
      if (self->person == FI_NOBODY || is_of_person (self, visit))
        g_ptr_array_add (chosen, fi_visit_ref (visit));
    }
  }
  return chosen;
}

GPtrArray *
fi_choose (FiNaming *naming, const FiVisitQuery *query, FiPurpose purpose, const gchar *cursor,
    guint limit, gchar **next)
{
  g_auto (Choice) self = choice_begin (naming, query, purpose);

  if (limit == 0 || limit == G_MAXUINT)
    limit = G_MAXUINT - 1;
  fi_cursor_parse (naming->history, cursor, &self.place);
  read_query (&self);
  if (!fi_sql_has_failed (naming->history->sql))
    find_candidates (&self);

  GPtrArray *chosen = take_visits (&self, limit + 1);
  if (chosen->len > limit) {
    const FiVisit *last = chosen->pdata[limit - 1];

    g_ptr_array_set_size (chosen, limit);
    if (next)
      *next = fi_cursor_format ((FiCursor){ last->time_us, last->serial });
  }
  return chosen;
}

FiVisit *
fi_choose_newest (FiNaming *naming, const GArray *candidates, gint person)
{
  g_auto (Choice) self = choice_begin (naming, NULL, FI_CHOOSE_TO_SHOW);

  self.person = person;
  take_listed (&self, candidates);

  g_autoptr (GPtrArray) chosen = take_visits (&self, 1);
  return chosen->len > 0 ? fi_visit_ref (chosen->pdata[0]) : NULL;
}
