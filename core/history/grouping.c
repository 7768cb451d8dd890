/* A visit joins the group whose exemplars it matches best on average, if that would earn a name in
 * a gallery of all the exemplars. A mean of evidence is calibrated at least as strictly
 * as one pair's: unlike the nearest member it does not chain, and unlike a pooled template it does
 * not draw relatives together as their groups grow. */
#include "history/grouping.h"

#include "history/corrections.h"
#include "history/shortlist.h"
#include "history/templates.h"
#include "match/verdict.h"

/* The share of new people who may be put in somebody else's group. On LFW's `fit` half, a fifth of
 * this loses one true pair in ten, and six times as much begins to join strangers. */
#define FALSE_JOIN_RATE 0.005

#define MAX_COMPARED_GROUPS 12

/* A subgroup of a group, or else a visit that is in none. */
typedef struct {
  gint64 group, subgroup, visit;
  gdouble fit; /* As a pair score. */
} Party;

gint64
fi_group_found (FiHistory *history)
{
  return fi_sql_run (history->sql,
      "INSERT INTO visit_groups (n_visits, is_ignored) VALUES (0, 0) RETURNING id", "");
}

gint64
fi_group_resolve (FiHistory *history, gint64 number)
{
  /* Only a damaged history leads round in a circle. */
  g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);

  while (g_hash_table_add (seen, FI_KEY (number))) {
    gint64 next =
        fi_sql_run (history->sql, "SELECT merged_into FROM visit_groups WHERE id = ?", "i", number);

    if (next != 0)
      number = next;
  }
  return number;
}

static gint64
count_visits (FiHistory *history, gint64 group)
{
  return fi_sql_run (history->sql, "SELECT n_visits FROM visit_groups WHERE id = ?", "i", group);
}

gint64
fi_group_find (FiHistory *history, gint64 number)
{
  gint64 group = fi_group_resolve (history, number);

  if (count_visits (history, group) == 0)
    fi_sql_fail (history->sql, FI_ERROR_NOT_FOUND, "%s has no group %" G_GINT64_FORMAT,
        fi_sql_get_name (history->sql), number);
  return group;
}

static void
trim_exemplars (FiHistory *history, Party party)
{
  fi_sql_run (history->sql,
      "UPDATE visits SET" FI_IS_SETTLED "WHERE id IN (SELECT id FROM visits"
      " WHERE" FI_IS_EXEMPLAR "AND group_id = ? AND subgroup = ?"
      " ORDER BY is_good DESC, quality DESC, id LIMIT 2 * ?3 OFFSET ?3)",
      "iii", party.group, party.subgroup, (gint64) FI_MAX_EXEMPLARS);
}

void
fi_group_merge (FiHistory *history, gint64 group, gint64 into)
{
  fi_sql_run (history->sql, "UPDATE visits SET group_id = ? WHERE group_id = ?", "ii", into, group);
  fi_sql_run (history->sql, "UPDATE visit_groups SET n_visits = n_visits + ? WHERE id = ?", "ii",
      count_visits (history, group), into);
  fi_sql_run (history->sql, "UPDATE visit_groups SET n_visits = 0, merged_into = ? WHERE id = ?",
      "ii", into, group);
}

void
fi_groups_repair (FiHistory *history, const GArray *groups)
{
  fi_sql_run (history->sql,
      "UPDATE visit_groups SET"
      " n_visits = (SELECT count(*) FROM visits WHERE group_id = visit_groups.id)"
      " WHERE id" FI_IN_LIST,
      "l", groups);
  fi_sql_run (history->sql,
      "UPDATE visits SET" FI_IS_SETTLED "WHERE" FI_IS_EXEMPLAR "AND group_id" FI_IN_LIST, "l",
      groups);
  /* A group that has lost all its good visits still needs one to show it. */
  fi_sql_run (history->sql,
      "UPDATE visits SET" FI_IS_EXEMPLAR "WHERE id IN (SELECT id FROM ("
      " SELECT id, is_good, row_number() OVER"
      "  (PARTITION BY group_id, subgroup ORDER BY is_good DESC, quality DESC, id) AS place"
      " FROM visits WHERE group_id" FI_IN_LIST ") AS ranked"
      " WHERE place = 1 OR (is_good != 0 AND place <= ?2))",
      "li", groups, (gint64) FI_MAX_EXEMPLARS);
  fi_history_raise_counter (history, FI_COUNTER_GENERATION);
}

/* Whether a visit of @party was seen at once with one of @group. */
static gboolean
was_seen_with (FiHistory *history, Party party, gint64 group)
{
  if (party.visit != 0)
    return fi_sql_run (history->sql,
               "SELECT 1 FROM companions c WHERE c.visit_id = ?"
               " AND (SELECT group_id FROM visits WHERE id = c.other_id) = ? LIMIT 1",
               "ii", party.visit, group) != 0;

  gboolean is_smaller = count_visits (history, party.group) <= count_visits (history, group);
  return fi_sql_run (history->sql,
             "SELECT 1 FROM visits v JOIN companions c ON c.visit_id = v.id WHERE v.group_id = ?"
             " AND (SELECT group_id FROM visits WHERE id = c.other_id) = ? LIMIT 1",
             "ii", is_smaller ? party.group : group, is_smaller ? group : party.group) != 0;
}

static gboolean
may_join (FiHistory *history, Party party, gint64 group)
{
  return !was_seen_with (history, party, group) &&
      !fi_corrections_keep_apart (history, party.group, party.visit, group);
}

static gdouble
measure_fit (const FiMatcher *matcher, const FiExemplars *a, const FiExemplars *b)
{
  gdouble sum = 0, total = 0;

  for (guint i = 0; i < a->n; i++) {
    for (guint j = 0; j < b->n; j++) {
      gdouble weight = fi_quality_weight (a->visits[i].quality.usual) *
          fi_quality_weight (b->visits[j].quality.usual);

      sum += weight *
          fi_match_evidence (matcher, g_bytes_get_data (a->visits[i].template, NULL),
              g_bytes_get_data (b->visits[j].template, NULL));
      total += weight;
    }
  }
  return total > 0 ? fi_calibration_pair_score (&matcher->calibration, sum / total) : 0;
}

/* However small the history, relatives are kept apart as surely as they are in naming. */
static gdouble
get_needed_fit (const FiHistory *history)
{
  guint n_exemplars = MAX (fi_shortlist_count_good (history->shortlist), 1);

  return MAX (fi_calibration_needed_pair_score (FALSE_JOIN_RATE, n_exemplars),
      fi_calibration_needed_pair_score (FI_DEFAULT_FALSE_ALARM_RATE, 1));
}

static gint
best_first (gconstpointer a, gconstpointer b)
{
  const Party *first = a, *second = b;

  return (first->fit < second->fit) - (first->fit > second->fit);
}

static gboolean
holds (const GArray *ids, gint64 id)
{
  for (guint i = 0; i < ids->len; i++) {
    if (FI_ID (ids, i) == id)
      return TRUE;
  }
  return FALSE;
}

/* Returns an array of each Party near @template that matches @own, the best first. If those are the
 * exemplars of @own_group, loose visits may match too. */
static GArray *
find_matches (FiHistory *history, GBytes *template, const FiExemplars *own, gint64 own_group)
{
  gdouble needed = get_needed_fit (history);
  g_autoptr (GArray) neighbours =
      fi_shortlist_find (history, g_bytes_get_data (template, NULL), needed);
  g_autoptr (GArray) groups = fi_ids_new ();
  g_autoptr (GArray) loose = fi_ids_new ();
  GArray *matches = g_array_new (FALSE, FALSE, sizeof (Party));

  for (guint i = 0; i < neighbours->len; i++) {
    FiNeighbour near = g_array_index (neighbours, FiNeighbour, i);

    if (near.group == 0 && own_group != 0)
      fi_ids_add (loose, near.visit);
    else if (near.group != 0 && near.group != own_group && groups->len < MAX_COMPARED_GROUPS &&
        !holds (groups, near.group))
      fi_ids_add (groups, near.group);
  }

  g_autoptr (GHashTable) exemplars = groups->len > 0 ? fi_exemplars_read (history, groups) : NULL;
  for (guint i = 0; i < groups->len; i++) {
    const GArray *subgroups = g_hash_table_lookup (exemplars, FI_KEY (FI_ID (groups, i)));

    for (guint j = 0; j < subgroups->len; j++) {
      const FiExemplars *other = &g_array_index (subgroups, FiExemplars, j);
      Party party = { FI_ID (groups, i), other->subgroup,
        .fit = measure_fit (history->matcher, own, other) };

      if (party.fit >= needed)
        g_array_append_val (matches, party);
    }
  }

  g_autoptr (GHashTable) templates = loose->len > 0 ? fi_templates_read (history, loose) : NULL;
  for (guint i = 0; i < loose->len; i++) {
    Party party = { .visit = FI_ID (loose, i) };
    GBytes *other = g_hash_table_lookup (templates, FI_KEY (party.visit));
    FiExemplars alone = { .n = other != NULL, .visits[0].template = other };

    party.fit = measure_fit (history->matcher, &alone, own);
    if (party.fit >= needed)
      g_array_append_val (matches, party);
  }
  g_array_sort (matches, best_first);
  return matches;
}

static void
join (FiHistory *history, gint64 visit, Party home, gdouble fit)
{
  fi_sql_run (history->sql,
      "UPDATE visits SET group_id = ?, subgroup = ?, fit = ?," FI_IS_SETTLED "WHERE id = ?", "iidi",
      home.group, home.subgroup, fit, visit);
  fi_sql_run (
      history->sql, "UPDATE visits SET" FI_IS_EXEMPLAR "WHERE id = ? AND is_good != 0", "i", visit);
  fi_sql_run (history->sql, "UPDATE visit_groups SET n_visits = n_visits + 1 WHERE id = ?", "i",
      home.group);
  trim_exemplars (history, home);
}

/* The number of the one with more visits lasts, or else that of the older. Returns that one. */
static Party
unite (FiHistory *history, Party own, Party other)
{
  gint64 excess = count_visits (history, own.group) - count_visits (history, other.group);
  gboolean is_kept = excess > 0 || (excess == 0 && own.group < other.group);
  Party kept = is_kept ? own : other, lost = is_kept ? other : own;

  fi_sql_run (history->sql,
      "UPDATE visits SET subgroup = ?3, fit = CASE WHEN fit < ?4 THEN fit ELSE ?4 END"
      " WHERE group_id = ?1 AND subgroup = ?2",
      "iiid", lost.group, lost.subgroup, kept.subgroup, other.fit);
  fi_group_merge (history, lost.group, kept.group);
  trim_exemplars (history, kept);
  fi_sql_run (history->sql,
      "UPDATE visit_groups SET is_ignored = 1"
      " WHERE id = ? AND (SELECT is_ignored FROM visit_groups WHERE id = ?) != 0",
      "ii", kept.group, lost.group);
  return kept;
}

static GArray *
find_matches_of_subgroup (FiHistory *history, Party party, GBytes *template)
{
  g_autoptr (GArray) groups = fi_ids_add (fi_ids_new (), party.group);
  g_autoptr (GHashTable) exemplars = fi_exemplars_read (history, groups);
  const GArray *subgroups = g_hash_table_lookup (exemplars, FI_KEY (party.group));
  FiExemplars own = { 0 };

  for (guint i = 0; i < subgroups->len; i++) {
    if (g_array_index (subgroups, FiExemplars, i).subgroup == party.subgroup)
      own = g_array_index (subgroups, FiExemplars, i);
  }
  return find_matches (history, template, &own, party.group);
}

/* @home has gained an exemplar, whose @template may bring it near to loose visits and to other
 * groups. Taking those in is what makes the order of arrival matter little. */
static void
gather (FiHistory *history, Party home, GBytes *template)
{
  for (gboolean has_grown = TRUE; has_grown;) {
    g_autoptr (GArray) matches = find_matches_of_subgroup (history, home, template);

    has_grown = FALSE;
    for (guint i = 0; i < matches->len && !has_grown; i++) {
      Party party = g_array_index (matches, Party, i);

      if (!may_join (history, party, home.group))
        continue;
      if (party.visit != 0)
        join (history, party.visit, home, party.fit);
      else
        home = unite (history, home, party);
      has_grown = party.visit == 0;
    }
  }
}

static void
place (FiHistory *history, gint64 visit, gboolean is_good, GBytes *template)
{
  FiExemplars alone = { .n = 1, .visits[0].template = template };
  g_autoptr (GArray) matches = find_matches (history, template, &alone, 0);
  Party home = { 0 };

  for (guint i = 0; i < matches->len && home.group == 0; i++) {
    if (may_join (history, (Party){ .visit = visit }, g_array_index (matches, Party, i).group))
      home = g_array_index (matches, Party, i);
  }
  if (home.group == 0 && is_good) {
    home.group = home.subgroup = fi_group_found (history);
    /* Whoever joins a founder has matched it at least this well. */
    home.fit = get_needed_fit (history);
  }

  if (home.group == 0) {
    fi_sql_run (history->sql, "UPDATE visits SET" FI_IS_LOOSE "WHERE id = ?", "i", visit);
    return;
  }
  join (history, visit, home, home.fit);
  if (fi_sql_run (history->sql, "SELECT role FROM visits WHERE id = ?", "i", visit) ==
      FI_ROLE_EXEMPLAR)
    gather (history, home, template);
}

gboolean
fi_grouping_place_pending (FiHistory *history, guint limit)
{
  if (!fi_recipe_advance (history))
    return FALSE;

  g_autoptr (GArray) pending = fi_ids_from_rows (fi_sql_query (history->sql,
      "SELECT id FROM visits WHERE" FI_IS_PENDING "ORDER BY id LIMIT ?", "i", (gint64) limit + 1));
  gboolean is_last = pending->len <= limit;

  g_array_set_size (pending, MIN (pending->len, limit));
  if (pending->len == 0)
    return is_last;

  g_autoptr (GHashTable) templates = fi_templates_read (history, pending);
  fi_shortlist_update (history);
  for (guint i = 0; i < pending->len; i++) {
    gint64 visit = FI_ID (pending, i);
    GBytes *template = g_hash_table_lookup (templates, FI_KEY (visit));

    if (template)
      place (history, visit,
          fi_sql_run (history->sql, "SELECT is_good FROM visits WHERE id = ?", "i", visit) != 0,
          template);
    else
      fi_sql_run (history->sql, "UPDATE visits SET" FI_IS_SETTLED "WHERE id = ?", "i", visit);
  }
  return is_last;
}
