/* A visit joins the group whose exemplars it matches best on average, if that would earn a name in
 * a gallery of all the exemplars there are. A mean of evidence is calibrated at least as strictly
 * as one pair's: unlike the nearest member it does not chain, and unlike a pooled template it does
 * not draw relatives together as their groups grow. */
#include "history/grouping.h"

#include "history/corrections.h"
#include "history/shortlist.h"
#include "history/templates.h"
#include "match/verdict.h"

/* The share of new people who may be put in somebody else's group. */
#define FALSE_JOIN_RATE 0.001

#define MAX_COMPARED_GROUPS 12

/* A group, or else a visit that is in none. */
typedef struct {
  gint64 group, visit;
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
trim_exemplars (FiHistory *history, gint64 group)
{
  fi_sql_run (history->sql,
      "UPDATE visits SET" FI_ROLE_IS (SETTLED) "WHERE id IN (SELECT id FROM visits"
      " WHERE" FI_ROLE_IS (EXEMPLAR) "AND group_id = ? ORDER BY is_good DESC, quality DESC, id"
      " LIMIT 1000 OFFSET " G_STRINGIFY (FI_MAX_EXEMPLARS) ")",
      "i", group);
}

void
fi_group_merge (FiHistory *history, gint64 group, gint64 into, gdouble fit)
{
  fi_sql_run (history->sql,
      "UPDATE visits SET group_id = ?2, fit = CASE WHEN fit < ?3 THEN fit ELSE ?3 END"
      " WHERE group_id = ?1",
      "iid", group, into, fit);
  fi_sql_run (history->sql, "UPDATE visit_groups SET n_visits = n_visits + ? WHERE id = ?", "ii",
      count_visits (history, group), into);
  fi_sql_run (history->sql, "UPDATE visit_groups SET n_visits = 0, merged_into = ? WHERE id = ?",
      "ii", into, group);
  trim_exemplars (history, into);
}

void
fi_groups_repair (FiHistory *history, const GArray *groups)
{
  fi_sql_run (history->sql,
      "UPDATE visit_groups SET"
      " n_visits = (SELECT count(*) FROM visits WHERE group_id = visit_groups.id)"
      " WHERE id IN " FI_SQL_LIST (1),
      "l", groups);
  fi_sql_run (history->sql,
      "UPDATE visits SET" FI_ROLE_IS (SETTLED) "WHERE" FI_ROLE_IS (EXEMPLAR)
      "AND group_id IN " FI_SQL_LIST (1),
      "l", groups);
  /* A group that has lost all its good visits still needs one to show it. */
  fi_sql_run (history->sql,
      "UPDATE visits SET" FI_ROLE_IS (EXEMPLAR) "WHERE id IN (SELECT id FROM ("
      " SELECT id, is_good, row_number() OVER"
      "  (PARTITION BY group_id ORDER BY is_good DESC, quality DESC, id) AS place"
      " FROM visits WHERE group_id IN " FI_SQL_LIST (1) ") AS ranked"
      " WHERE place = 1 OR (is_good != 0 AND place <= " G_STRINGIFY (FI_MAX_EXEMPLARS) "))",
      "l", groups);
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

static gdouble
get_needed_fit (const FiHistory *history)
{
  return fi_calibration_needed_pair_score (
      FALSE_JOIN_RATE, MAX (fi_shortlist_count_good (history->shortlist), 1));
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
    Party party = { .group = FI_ID (groups, i) };

    party.fit =
        measure_fit (history->matcher, own, g_hash_table_lookup (exemplars, FI_KEY (party.group)));
    if (party.fit >= needed)
      g_array_append_val (matches, party);
  }

  g_autoptr (GHashTable) templates = loose->len > 0 ? fi_templates_read (history, loose) : NULL;
  for (guint i = 0; i < loose->len; i++) {
    Party party = { .visit = FI_ID (loose, i) };
    GBytes *other = g_hash_table_lookup (templates, FI_KEY (party.visit));
    FiExemplars alone = { other != NULL, { { .template = other } } };

    party.fit = measure_fit (history->matcher, &alone, own);
    if (party.fit >= needed)
      g_array_append_val (matches, party);
  }
  g_array_sort (matches, best_first);
  return matches;
}

static void
join (FiHistory *history, gint64 visit, gint64 group, gdouble fit)
{
  fi_sql_run (history->sql,
      "UPDATE visits SET group_id = ?, fit = ?, role = CASE WHEN is_good != 0 THEN"
      " " G_STRINGIFY (FI_ROLE_EXEMPLAR) " ELSE " G_STRINGIFY (FI_ROLE_SETTLED) " END WHERE id = ?",
      "idi", group, fit, visit);
  fi_sql_run (
      history->sql, "UPDATE visit_groups SET n_visits = n_visits + 1 WHERE id = ?", "i", group);
  trim_exemplars (history, group);
}

/* The number of the one with more visits lasts, or else that of the older. Returns it. */
static gint64
unite (FiHistory *history, gint64 group, Party other)
{
  gint64 excess = count_visits (history, group) - count_visits (history, other.group);
  gint64 kept = excess > 0 || (excess == 0 && group < other.group) ? group : other.group;
  gint64 lost = group + other.group - kept;

  fi_group_merge (history, lost, kept, other.fit);
  fi_sql_run (history->sql,
      "UPDATE visit_groups SET is_ignored = 1"
      " WHERE id = ? AND (SELECT is_ignored FROM visit_groups WHERE id = ?) != 0",
      "ii", kept, lost);
  return kept;
}

/* @group has gained an exemplar, whose @template may bring it near to loose visits and to other
 * groups. Taking those in is what makes the order of arrival matter little. */
static void
gather (FiHistory *history, gint64 group, GBytes *template)
{
  for (gboolean has_grown = TRUE; has_grown;) {
    g_autoptr (GArray) own = fi_ids_add (fi_ids_new (), group);
    g_autoptr (GHashTable) exemplars = fi_exemplars_read (history, own);
    g_autoptr (GArray) matches =
        find_matches (history, template, g_hash_table_lookup (exemplars, FI_KEY (group)), group);

    has_grown = FALSE;
    for (guint i = 0; i < matches->len && !has_grown; i++) {
      Party party = g_array_index (matches, Party, i);

      if (!may_join (history, party, group))
        continue;
      if (party.visit != 0)
        join (history, party.visit, group, party.fit);
      else
        group = unite (history, group, party);
      has_grown = party.visit == 0;
    }
  }
}

static void
place (FiHistory *history, gint64 visit, gboolean is_good, GBytes *template)
{
  FiExemplars alone = { 1, { { .template = template } } };
  g_autoptr (GArray) matches = find_matches (history, template, &alone, 0);
  Party home = { 0 };

  for (guint i = 0; i < matches->len && home.group == 0; i++) {
    if (may_join (history, (Party){ .visit = visit }, g_array_index (matches, Party, i).group))
      home = g_array_index (matches, Party, i);
  }
  /* Whoever joins a founder has matched it at least this well. */
  if (home.group == 0 && is_good)
    home = (Party){ .group = fi_group_found (history), .fit = get_needed_fit (history) };

  if (home.group == 0) {
    fi_sql_run (history->sql, "UPDATE visits SET" FI_ROLE_IS (LOOSE) "WHERE id = ?", "i", visit);
    return;
  }
  join (history, visit, home.group, home.fit);
  if (fi_sql_run (history->sql, "SELECT role FROM visits WHERE id = ?", "i", visit) ==
      FI_ROLE_EXEMPLAR)
    gather (history, home.group, template);
}

gboolean
fi_grouping_place_pending (FiHistory *history, guint limit)
{
  if (!fi_recipe_advance (history))
    return FALSE;

  g_autoptr (GArray) pending = fi_ids_from_rows (fi_sql_query (history->sql,
      "SELECT id FROM visits WHERE" FI_ROLE_IS (PENDING) "ORDER BY id LIMIT ?", "i",
      (gint64) limit + 1));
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
      fi_sql_run (
          history->sql, "UPDATE visits SET" FI_ROLE_IS (SETTLED) "WHERE id = ?", "i", visit);
  }
  return is_last;
}
