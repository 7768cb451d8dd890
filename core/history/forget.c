#include "history/forget.h"

#include "history/choice.h"
#include "history/corrections.h"
#include "history/grouping.h"
#include "history/sources.h"

#define UNUSED_RECIPE_US (30 * G_TIME_SPAN_DAY)

/* A file's journal holds all that one transaction erases, and the disk may be nearly full. */
#define MAX_EXPIRED_AT_ONCE 4096

#define OF_VISITS " WHERE visit_id" FI_IN_LIST

static void
erase_rows (FiHistory *history, const GArray *visits)
{
  static const gchar *const statements[] = {
    "DELETE FROM portraits" OF_VISITS,
    "DELETE FROM templates" OF_VISITS,
    "DELETE FROM sketches" OF_VISITS,
    "DELETE FROM companions WHERE (visit_id, other_id) IN"
    " (SELECT other_id, visit_id FROM companions" OF_VISITS ")",
    "DELETE FROM companions" OF_VISITS,
    "DELETE FROM corrections" OF_VISITS,
    "DELETE FROM moves" OF_VISITS,
    "DELETE FROM visits WHERE id" FI_IN_LIST,
  };
  g_autoptr (GArray) groups = fi_ids_from_rows (fi_sql_query (history->sql,
      "SELECT DISTINCT group_id FROM visits WHERE group_id IS NOT NULL AND id" FI_IN_LIST, "l",
      visits));

  fi_corrections_hand_on (history, visits);
  for (gsize i = 0; i < G_N_ELEMENTS (statements); i++)
    fi_sql_run (history->sql, statements[i], "l", visits);
  fi_groups_repair (history, groups);
  fi_sql_run (history->sql,
      "DELETE FROM sources WHERE kind != ?"
      " AND NOT EXISTS (SELECT 1 FROM visits WHERE source_id = sources.id)",
      "i", (gint64) FI_SOURCE_FILE);
}

/* The tables of small rows that tell of a person. */
static void
scrub (FiHistory *history)
{
  static const gchar *const tables[] = { "sketches", "visits", "sources", "corrections" };

  for (gsize i = 0; i < G_N_ELEMENTS (tables); i++)
    fi_sql_scrub (history->sql, tables[i]);
}

void
fi_visits_erase (FiHistory *history, const GArray *visits, const GArray *sources)
{
  if (visits->len > 0)
    erase_rows (history, visits);
  if (sources && sources->len > 0)
    fi_sql_run (history->sql,
        "DELETE FROM sources WHERE id" FI_IN_LIST
        " AND NOT EXISTS (SELECT 1 FROM visits WHERE source_id = sources.id)",
        "l", sources);
  if (visits->len > 0 || (sources && sources->len > 0))
    scrub (history);
}

gboolean
fi_history_forget (FiHistory *self, const FiVisitQuery *query, guint *n_erased, GError **error)
{
  if (fi_visit_query_is_empty (query)) {
    g_set_error_literal (error, FI_ERROR, FI_ERROR_PARAMS, "say which visits to forget");
    return FALSE;
  }
  fi_history_begin_change (self);

  g_autoptr (FiNaming) naming = fi_naming_new (self, query->name != NULL);
  g_autoptr (GPtrArray) chosen = fi_choose (naming, query, FI_CHOOSE_TO_ERASE, NULL, 0, NULL);
  g_autoptr (GArray) sources = query->source ? fi_sources_find (self, query->source) : NULL;
  g_autoptr (GArray) visits = fi_ids_new ();

  if (sources && sources->len == 0)
    fi_sql_fail (self->sql, FI_ERROR_NOT_FOUND, "%s has no file or camera called %s",
        fi_sql_get_name (self->sql), query->source);
  for (guint i = 0; i < chosen->len; i++)
    fi_ids_add (visits, ((FiVisit *) chosen->pdata[i])->serial);
  if (query->name) {
    g_autoptr (GArray) corrections =
        fi_naming_list_corrections (naming, fi_naming_find_person (naming, query->name));

    fi_sql_run (self->sql, "DELETE FROM corrections WHERE id" FI_IN_LIST, "l", corrections);
    fi_sql_scrub (self->sql, "corrections");
  }
  fi_visits_erase (self, visits, sources);
  if (n_erased)
    *n_erased = visits->len;
  return fi_history_end_change (self, error);
}

typedef struct {
  GArray *visits, *recipes;
} Expired;

static void
expired_clear (Expired *self)
{
  g_clear_pointer (&self->visits, g_array_unref);
  g_clear_pointer (&self->recipes, g_array_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Expired, expired_clear)

/* A recipe is out of use if the history has gone on for long without it. */
static Expired
find_expired (FiHistory *self)
{
  Expired expired;

  expired.visits = fi_ids_from_rows (fi_sql_query (self->sql,
      "SELECT v.id FROM sources s JOIN visits v ON v.source_id = s.id AND v.time_us < ? - s.keep_us"
      " WHERE s.keep_us IS NOT NULL LIMIT ?",
      "ii", g_get_real_time (), (gint64) MAX_EXPIRED_AT_ONCE));
  expired.recipes = fi_ids_from_rows (fi_sql_query (self->sql,
      "SELECT id FROM recipes WHERE used_us + ? < (SELECT max(used_us) FROM recipes)", "i",
      (gint64) UNUSED_RECIPE_US));
  return expired;
}

gboolean
fi_history_expire (FiHistory *self, GError **error)
{
  for (;;) {
    fi_sql_begin (self->sql, FI_ACCESS_READ);

    g_auto (Expired) expired = find_expired (self);
    if (!fi_sql_end (self->sql, error))
      return FALSE;
    if (expired.visits->len + expired.recipes->len == 0)
      return TRUE;

    fi_history_begin_change (self);
    expired_clear (&expired);
    expired = find_expired (self);
    fi_visits_erase (self, expired.visits, NULL);
    for (guint i = 0; i < expired.recipes->len; i++) {
      gint64 recipe = FI_ID (expired.recipes, i);

      fi_sql_run (self->sql, "DELETE FROM templates WHERE recipe_id = ?", "i", recipe);
      fi_sql_run (self->sql, "DELETE FROM sketches WHERE recipe_id = ?", "i", recipe);
      fi_sql_run (self->sql, "DELETE FROM recipes WHERE id = ?", "i", recipe);
    }
    if (!fi_history_end_change (self, error))
      return FALSE;
  }
}
