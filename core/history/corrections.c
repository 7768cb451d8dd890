/* A correction that moves visits notes where each came from. That is how it is undone, and how a
 * visit is kept out of a group that it was taken from. */
#include "history/corrections.h"

#include "history/choice.h"
#include "history/grouping.h"
#include "history/templates.h"

/* The fit of a visit that a user has put in its group. */
#define USER_FIT 1000.0

/* A visit is taken out of no more groups than this for one correction. */
#define MAX_EJECTIONS 8

static gboolean
is_barred (FiHistory *history, gint64 group, gint64 visit, gint64 from)
{
  g_autoptr (GArray) barred = fi_ids_from_rows (group != 0
          ? fi_sql_query (history->sql,
                "SELECT DISTINCT group_id FROM moves m"
                " WHERE is_barred != 0 AND (SELECT group_id FROM visits WHERE id = m.visit_id)"
                " = ?",
                "i", group)
          : fi_sql_query (history->sql,
                "SELECT group_id FROM moves WHERE is_barred != 0 AND visit_id = ?", "i", visit));

  for (guint i = 0; i < barred->len; i++) {
    if (fi_group_resolve (history, FI_ID (barred, i)) == from)
      return TRUE;
  }
  return FALSE;
}

/* Two different names, or one name that is given to one and denied to the other. Only the last word
 * on each visit counts. */
static gboolean
names_differ (FiHistory *history, gint64 group, gint64 visit, gint64 other_group)
{
  return fi_sql_run (history->sql,
             "WITH said AS (SELECT visit_id, kind, name, (SELECT group_id FROM visits WHERE id = "
             "c.visit_id)"
             " AS own"
             "  FROM corrections c WHERE id IN"
             "  (SELECT max(id) FROM corrections WHERE name IS NOT NULL GROUP BY visit_id))"
             " SELECT 1 FROM said a JOIN said b ON b.own = ?3 WHERE (a.own = ?1 OR a.visit_id = ?2)"
             " AND CASE WHEN a.name = b.name THEN a.kind != b.kind"
             "  ELSE a.kind = ?4 AND b.kind = ?4 END LIMIT 1",
             "iiii", group, visit, other_group, (gint64) FI_CORRECTION_NAME) != 0;
}

gboolean
fi_corrections_keep_apart (FiHistory *history, gint64 group, gint64 visit, gint64 other_group)
{
  if (is_barred (history, group, visit, other_group))
    return TRUE;
  if (group != 0 && is_barred (history, other_group, 0, group))
    return TRUE;
  return (group != 0 ||
             fi_sql_run (history->sql, "SELECT id FROM corrections WHERE visit_id = ? LIMIT 1", "i",
                 visit)) &&
      names_differ (history, group, visit, other_group);
}

void
fi_corrections_hand_on (FiHistory *history, const GArray *visits)
{
  static const gchar *const statements[] = {
    "UPDATE corrections SET visit_id = ?3 WHERE visit_id" FI_IN_LIST
    " AND (SELECT group_id FROM visits WHERE id = corrections.visit_id) = ?2",
    "UPDATE moves SET visit_id = ?3 WHERE is_barred != 0 AND visit_id" FI_IN_LIST
    " AND (SELECT group_id FROM visits WHERE id = moves.visit_id) = ?2",
  };
  g_autoptr (GArray) groups = fi_ids_from_rows (fi_sql_query (history->sql,
      "SELECT DISTINCT group_id FROM visits WHERE id" FI_IN_LIST " AND id IN"
      " (SELECT visit_id FROM corrections UNION SELECT visit_id FROM moves WHERE is_barred != 0)",
      "l", visits));

  for (guint i = 0; i < groups->len; i++) {
    gint64 heir = fi_sql_run (history->sql,
        "SELECT max(id) FROM visits WHERE group_id = ?2 AND id NOT" FI_IN_LIST, "li", visits,
        FI_ID (groups, i));

    for (gsize j = 0; j < G_N_ELEMENTS (statements) && heir != 0; j++)
      fi_sql_run (history->sql, statements[j], "lii", visits, FI_ID (groups, i), heir);
  }
}

static gint64
add_correction (FiHistory *self, FiCorrectionKind kind, gint64 visit, gint64 group)
{
  return fi_sql_run (self->sql,
      "INSERT INTO corrections (kind, visit_id, group_id) VALUES (?, ?, ?) RETURNING id", "inn",
      (gint64) kind, visit, group);
}

static gint64
finish (FiHistory *self, gint64 correction, GError **error)
{
  return fi_history_end_change (self, error) ? correction : 0;
}

static void
note_moves (FiHistory *self, gint64 correction, const GArray *visits, gboolean is_barred)
{
  fi_sql_run (self->sql,
      "INSERT INTO moves (correction_id, visit_id, group_id, subgroup, fit, is_barred)"
      " SELECT ?2, id, group_id, subgroup, fit, ?3 FROM visits WHERE id" FI_IN_LIST " ORDER BY id",
      "lii", visits, correction, (gint64) is_barred);
}

static gint64
get_group (FiHistory *self, gint64 visit)
{
  return fi_sql_run (self->sql, "SELECT group_id FROM visits WHERE id = ?", "i", visit);
}

static gboolean
has_others (FiHistory *self, gint64 group)
{
  return fi_sql_run (self->sql, "SELECT n_visits FROM visit_groups WHERE id = ?", "i", group) > 1;
}

/* Takes @visit out of @group for good, and groups it afresh. */
static void
eject (FiHistory *self, gint64 correction, gint64 visit, gint64 group)
{
  g_autoptr (GArray) visits = fi_ids_add (fi_ids_new (), visit);
  g_autoptr (GArray) groups = fi_ids_add (fi_ids_new (), group);

  note_moves (self, correction, visits, TRUE);
  fi_sql_run (self->sql,
      "UPDATE visits SET group_id = NULL, subgroup = NULL," FI_IS_PENDING "WHERE id = ?", "i",
      visit);
  fi_groups_repair (self, groups);
  if (fi_history_need_matcher (self)) {
    fi_recipe_use (self);
    fi_grouping_place_pending (self, FI_BATCH_ROWS);
  }
}

/* Whether @group cannot be that of a visit which @is, or is not, @person. */
static gboolean
contradicts (FiHistory *self, gint64 group, gboolean is, const gchar *person)
{
  g_autoptr (FiNaming) naming = fi_naming_new (self, TRUE);
  gint meant = person ? fi_naming_find_person (naming, person) : FI_NOBODY;
  gint named = fi_naming_get_group (naming, group).person;

  if (!is)
    return named == meant;
  return (named != FI_NOBODY && named != meant) || fi_naming_group_denies (naming, group, meant);
}

/* @name is NULL to say that a nameless visit is not the stranger of its group. */
static gint64
correct_visit (FiHistory *self, gint64 visit, gboolean is, const gchar *name)
{
  g_autoptr (FiNaming) naming = fi_naming_new (self, TRUE);
  gint person = name ? fi_naming_find_person (naming, name) : FI_NOBODY;
  gint64 correction =
      add_correction (self, is ? FI_CORRECTION_NAME : FI_CORRECTION_REJECT, visit, 0);

  for (guint i = 0; i < (name ? MAX_EJECTIONS : 1); i++) {
    gint64 group = get_group (self, visit);

    if (!has_others (self, group) || (name && !contradicts (self, group, is, name)))
      break;
    eject (self, correction, visit, group);
  }
  if (person != FI_NOBODY)
    fi_sql_run (self->sql, "UPDATE corrections SET name = ?, photo = ? WHERE id = ?", "sii",
        naming->snapshot->people[person].name, (gint64) fi_naming_get_photo (naming, person),
        correction);
  return correction;
}

gint64
fi_history_reject_visit (FiHistory *self, const gchar *uuid, GError **error)
{
  fi_history_begin_change (self);

  g_autoptr (FiNaming) naming = fi_naming_new (self, TRUE);
  g_autoptr (GArray) ids = fi_ids_add (fi_ids_new (), fi_visit_find (self, uuid));
  g_autoptr (GPtrArray) visits = fi_naming_describe (naming, ids);
  const gchar *name = visits->len > 0 ? ((FiVisit *) visits->pdata[0])->name : NULL;
  return finish (self, correct_visit (self, FI_ID (ids, 0), FALSE, name), error);
}

gint64
fi_history_name_visit (FiHistory *self, const gchar *uuid, const gchar *name, GError **error)
{
  g_return_val_if_fail (name != NULL, 0);

  fi_history_begin_change (self);
  return finish (self, correct_visit (self, fi_visit_find (self, uuid), TRUE, name), error);
}

gint64
fi_history_merge_groups (FiHistory *self, gint64 group, gint64 into, GError **error)
{
  fi_history_begin_change (self);
  group = fi_group_find (self, group);
  into = fi_group_find (self, into);
  if (group == into)
    return finish (self, add_correction (self, FI_CORRECTION_NOTHING, 0, 0), error);

  gint64 correction = add_correction (self, FI_CORRECTION_MERGE, 0, group);
  g_autoptr (GArray) visits = fi_ids_from_rows (
      fi_sql_query (self->sql, "SELECT id FROM visits WHERE group_id = ?", "i", group));
  note_moves (self, correction, visits, FALSE);
  fi_group_merge (self, group, into);
  return finish (self, correction, error);
}

gint64
fi_history_split_group (FiHistory *self, gint64 group, const gchar *const *uuids, GError **error)
{
  g_autoptr (GArray) visits = fi_ids_new ();

  fi_history_begin_change (self);
  group = fi_group_find (self, group);
  for (; *uuids; uuids++) {
    fi_ids_add (visits, fi_visit_find (self, *uuids));
    if (get_group (self, FI_ID (visits, visits->len - 1)) != group)
      fi_sql_fail (self->sql, FI_ERROR_NOT_FOUND, "group %" G_GINT64_FORMAT " has no visit %s",
          group, *uuids);
  }
  fi_ids_sort (visits);
  if (visits->len == 0 ||
      visits->len ==
          fi_sql_run (self->sql, "SELECT n_visits FROM visit_groups WHERE id = ?", "i", group))
    fi_sql_fail (
        self->sql, FI_ERROR_PARAMS, "to split a group, give some of its visits but not all");

  gint64 correction = add_correction (self, FI_CORRECTION_SPLIT, 0, group);
  gint64 new_group = fi_group_found (self);
  g_autoptr (GArray) groups = fi_ids_add (fi_ids_add (fi_ids_new (), group), new_group);
  note_moves (self, correction, visits, TRUE);
  fi_sql_run (self->sql,
      "UPDATE visits SET group_id = ?2, subgroup = ?2, fit = ?3 WHERE id" FI_IN_LIST, "lid", visits,
      new_group, USER_FIT);
  fi_groups_repair (self, groups);
  return finish (self, correction, error);
}

/* Returns whether that changed anything. */
static gboolean
set_ignored (FiHistory *self, gint64 group, gboolean ignored)
{
  return fi_sql_run (self->sql,
             "UPDATE visit_groups SET is_ignored = ?1 WHERE id = ?2 AND is_ignored != ?1"
             " RETURNING id",
             "ii", (gint64) (ignored != FALSE), group) != 0;
}

gint64
fi_history_ignore_group (FiHistory *self, gint64 group, gboolean ignored, GError **error)
{
  FiCorrectionKind kind = ignored ? FI_CORRECTION_IGNORE : FI_CORRECTION_HEED;

  fi_history_begin_change (self);
  group = fi_group_find (self, group);
  if (!set_ignored (self, group, ignored))
    kind = FI_CORRECTION_NOTHING;
  return finish (self, add_correction (self, kind, 0, group), error);
}

/* A visit that was moved more than once goes back to where it was at first. */
static void
move_back (FiHistory *self, gint64 correction)
{
  g_autoptr (GArray) moves = fi_ids_from_rows (fi_sql_query (self->sql,
      "SELECT min(id) FROM moves WHERE correction_id = ? GROUP BY visit_id", "i", correction));
  g_autoptr (GArray) origins = fi_ids_from_rows (fi_sql_query (
      self->sql, "SELECT DISTINCT group_id FROM moves WHERE id" FI_IN_LIST, "l", moves));
  g_autoptr (GArray) groups = fi_ids_from_rows (fi_sql_query (self->sql,
      "SELECT DISTINCT (SELECT group_id FROM visits WHERE id = m.visit_id)"
      " FROM moves m WHERE id" FI_IN_LIST,
      "l", moves));

  for (guint i = 0; i < origins->len; i++) {
    gint64 home = fi_group_resolve (self, FI_ID (origins, i));

    fi_sql_run (self->sql,
        "UPDATE visits SET group_id = ?2, subgroup = m.subgroup, fit = m.fit," FI_IS_SETTLED
        "FROM (SELECT visit_id, subgroup, fit FROM moves WHERE id" FI_IN_LIST " AND group_id = ?3)"
        " AS m WHERE visits.id = m.visit_id",
        "lii", moves, home, FI_ID (origins, i));
    fi_ids_add (groups, home);
  }
  fi_sql_run (self->sql, "DELETE FROM moves WHERE correction_id = ?", "i", correction);
  if (groups->len > 0)
    fi_groups_repair (self, groups);
}

/* Visits that have joined the subgroups of @group since it was merged go back with it. */
static void
revive (FiHistory *self, gint64 correction, gint64 group)
{
  fi_sql_run (self->sql,
      "INSERT INTO moves (correction_id, visit_id, group_id, subgroup, fit, is_barred)"
      " SELECT ?1, id, ?2, subgroup, fit, 0 FROM visits WHERE group_id = ?3"
      " AND subgroup IN (SELECT subgroup FROM moves WHERE correction_id = ?1)",
      "iii", correction, group, fi_group_resolve (self, group));
  fi_sql_run (self->sql, "UPDATE visit_groups SET merged_into = NULL WHERE id = ?", "i", group);
}

gboolean
fi_history_undo (FiHistory *self, gint64 correction, GError **error)
{
  fi_history_begin_change (self);

  FiRows *rows = fi_sql_query (
      self->sql, "SELECT kind, group_id FROM corrections WHERE id = ?", "i", correction);
  if (!fi_rows_next (rows)) {
    fi_sql_fail (self->sql, FI_ERROR_NOT_FOUND, "%s has no correction %" G_GINT64_FORMAT,
        fi_sql_get_name (self->sql), correction);
    return fi_history_end_change (self, error);
  }

  gint64 kind = fi_row_int (rows, 0), group = fi_row_int (rows, 1);
  if (kind == FI_CORRECTION_MERGE)
    revive (self, correction, group);
  if (kind == FI_CORRECTION_IGNORE || kind == FI_CORRECTION_HEED)
    set_ignored (self, fi_group_resolve (self, group), kind == FI_CORRECTION_HEED);
  move_back (self, correction);
  fi_sql_run (self->sql, "DELETE FROM corrections WHERE id = ?", "i", correction);
  fi_sql_scrub (self->sql, "corrections");
  return fi_history_end_change (self, error);
}
