#include "history/visits.h"

#include "history/choice.h"
#include "history/portraits.h"
#include "history/search.h"
#include "history/templates.h"

G_DEFINE_BOXED_TYPE (FiVisit, fi_visit, fi_visit_ref, fi_visit_unref)

FiVisit *
fi_visit_ref (FiVisit *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
finalize (gpointer data)
{
  FiVisit *self = data;

  g_free (self->uuid);
  g_free (self->source);
  g_free (self->path);
  g_free (self->name);
}

void
fi_visit_unref (FiVisit *self)
{
  g_atomic_rc_box_release_full (self, finalize);
}

GPtrArray *
fi_history_list_visits (FiHistory *self, const FiVisitQuery *query, const gchar *cursor,
    guint limit, gchar **next, GError **error)
{
  g_autofree gchar *following = NULL;

  fi_sql_begin (self->sql, FI_ACCESS_READ);

  g_autoptr (FiNaming) naming = fi_naming_new (self, TRUE);
  g_autoptr (GPtrArray) visits =
      fi_choose (naming, query, FI_CHOOSE_TO_SHOW, cursor, limit, &following);
  if (!fi_sql_end (self->sql, error))
    return NULL;
  if (next)
    *next = g_steal_pointer (&following);
  return g_steal_pointer (&visits);
}

FiVisit *
fi_history_get_visit (FiHistory *self, const gchar *uuid, GError **error)
{
  g_return_val_if_fail (uuid != NULL, NULL);

  g_autoptr (GPtrArray) visits = fi_history_list_visits (
      self, &(FiVisitQuery){ .visit = (gchar *) uuid }, NULL, 0, NULL, error);

  if (visits && visits->len == 0)
    g_set_error (error, FI_ERROR, FI_ERROR_HISTORY, "%s is damaged: visit %s has no source",
        fi_sql_get_name (self->sql), uuid);
  return visits && visits->len > 0 ? fi_visit_ref (visits->pdata[0]) : NULL;
}

static GPtrArray *
read_portraits (
    FiHistory *self, const gchar *uuid, GPtrArray *(*convert) (GBytes *packed), GError **error)
{
  fi_sql_begin (self->sql, FI_ACCESS_READ);

  g_autoptr (GArray) visits = fi_ids_add (fi_ids_new (), fi_visit_find (self, uuid));
  g_autoptr (GHashTable) portraits = fi_portraits_read (self, visits);
  if (!fi_sql_end (self->sql, error))
    return NULL;

  GBytes *packed = g_hash_table_lookup (portraits, FI_KEY (FI_ID (visits, 0)));
  return packed ? convert (packed) : g_ptr_array_new ();
}

GPtrArray *
fi_history_get_portraits (FiHistory *self, const gchar *uuid, GError **error)
{
  return read_portraits (self, uuid, fi_portraits_get_jpegs, error);
}

GPtrArray *
fi_history_unpack_portraits (FiHistory *self, const gchar *uuid, GError **error)
{
  return read_portraits (self, uuid, fi_portraits_unpack, error);
}

static gint
newest_first (gconstpointer a, gconstpointer b)
{
  const FiVisit *first = *(const FiVisit *const *) a, *second = *(const FiVisit *const *) b;

  return (first->time_us < second->time_us) - (first->time_us > second->time_us);
}

GPtrArray *
fi_history_list_last_seen (FiHistory *self, GError **error)
{
  g_autoptr (GPtrArray) visits = g_ptr_array_new_with_free_func ((GDestroyNotify) fi_visit_unref);

  fi_sql_begin (self->sql, FI_ACCESS_READ);

  g_autoptr (FiNaming) naming = fi_naming_new (self, TRUE);
  g_autoptr (GPtrArray) found =
      naming->snapshot ? fi_search_people (naming, 0, naming->snapshot->templates.n_people) : NULL;
  for (guint person = 0; found && person < found->len; person++) {
    FiVisit *visit = fi_choose_newest (naming, found->pdata[person], person);

    if (visit)
      g_ptr_array_add (visits, visit);
  }
  g_ptr_array_sort (visits, newest_first);
  return fi_sql_end (self->sql, error) ? g_steal_pointer (&visits) : NULL;
}
