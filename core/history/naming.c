/* A visit is who a user said that it is; or else who they said that another of its group is; or who
 * the gallery takes it for; or, if it fits its group well enough, who the gallery takes that for.
 */
#include "history/naming.h"

#include <math.h>

#include "history/corrections.h"
#include "history/sources.h"
#include "history/templates.h"
#include "match/verdict.h"

/* A stranger may be named alone or through a group, and a group by one of two exemplars. With these
 * numbers of tries, the false alarms add up to no more than the rate. */
#define VISIT_TRIES 2
#define EXEMPLAR_TRIES 4

/* Fewer are not worth another thread. */
#define JOB_VISITS 32

static const FiJudgement undecided = { FI_STATUS_UNCERTAIN, FI_NOBODY, NAN, 0 };

typedef struct {
  gint64 id, visit;
  gint person;
  gboolean is; /* Or is not. */
} Remark;

static gint
look_up_name (const FiNaming *self, const gchar *name)
{
  return GPOINTER_TO_INT (g_hash_table_lookup (self->people, name)) - 1;
}

/* Ids mean nothing from one gallery to another, but a photo stays with its person. */
static gint
look_up_person (const FiNaming *self, const gchar *name, guint64 photo, GHashTable **photos)
{
  const FiSnapshot *snapshot = self->snapshot;

  if (!*photos) {
    *photos = g_hash_table_new (g_int64_hash, g_int64_equal);
    for (guint i = 0; i < snapshot->entries->len; i++)
      g_hash_table_insert (*photos, &((FiEntry *) snapshot->entries->pdata[i])->fingerprint,
          GUINT_TO_POINTER (snapshot->templates.people[i] + 1));
  }

  gint person = GPOINTER_TO_INT (g_hash_table_lookup (*photos, &photo)) - 1;
  return person != FI_NOBODY ? person : look_up_name (self, name);
}

static void
file_remark (GHashTable *table, gint64 id, Remark remark)
{
  GArray *remarks = g_hash_table_lookup (table, FI_KEY (id));

  if (!remarks)
    g_hash_table_insert (table, FI_KEY (id), remarks = g_array_new (FALSE, FALSE, sizeof remark));
  g_array_append_val (remarks, remark);
}

static void
read_remarks (FiNaming *self)
{
  g_autoptr (GHashTable) photos = NULL;
  FiRows *rows = fi_sql_query (self->history->sql,
      "SELECT id, visit_id, kind, name, photo, (SELECT group_id FROM visits WHERE id = c.visit_id)"
      " FROM corrections c WHERE visit_id IS NOT NULL ORDER BY id",
      "");

  while (fi_rows_next (rows)) {
    Remark remark = { fi_row_int (rows, 0), fi_row_int (rows, 1), FI_NOBODY,
      fi_row_int (rows, 2) == FI_CORRECTION_NAME };

    if (self->snapshot && !fi_row_is_null (rows, 3))
      remark.person = look_up_person (self, fi_row_text (rows, 3), fi_row_int (rows, 4), &photos);
    g_array_append_val (self->remarks, remark);
    file_remark (self->by_visit, remark.visit, remark);
    if (!fi_row_is_null (rows, 5))
      file_remark (self->by_group, fi_row_int (rows, 5), remark);
  }
}

static void
take_snapshot (FiNaming *self)
{
  FiHistory *history = self->history;
  g_autoptr (FiSnapshot) snapshot = fi_roster_get_snapshot (history->roster);

  if (!snapshot || snapshot->templates.n_templates == 0 || !fi_history_need_matcher (history))
    return;
  if (!g_str_equal (snapshot->matcher->recipe, history->matcher->recipe)) {
    fi_sql_fail (history->sql, FI_ERROR_PARAMS,
        "a history's visits are named with the matcher " FI_DEFAULT_MATCHER
        ", and with the models that it was opened with");
    return;
  }
  for (guint i = 0; i < snapshot->templates.n_people; i++)
    g_hash_table_insert (self->people, snapshot->people[i].name, GUINT_TO_POINTER (i + 1));
  self->snapshot = g_steal_pointer (&snapshot);
}

FiNaming *
fi_naming_new (FiHistory *history, gboolean with_gallery)
{
  FiNaming *self = g_new (FiNaming, 1);

  *self = (FiNaming){
    .history = history,
    .people = g_hash_table_new (g_str_hash, g_str_equal),
    .remarks = g_array_new (FALSE, FALSE, sizeof (Remark)),
    .by_visit = g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) g_array_unref),
    .by_group = g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) g_array_unref),
    .groups = g_hash_table_new_full (NULL, NULL, NULL, g_free),
  };
  if (with_gallery && history->roster)
    take_snapshot (self);
  read_remarks (self);
  return self;
}

void
fi_naming_free (FiNaming *self)
{
  g_hash_table_unref (self->people);
  g_array_unref (self->remarks);
  g_hash_table_unref (self->by_visit);
  g_hash_table_unref (self->by_group);
  g_hash_table_unref (self->groups);
  g_clear_pointer (&self->snapshot, fi_snapshot_unref);
  g_free (self);
}

gint
fi_naming_find_person (FiNaming *self, const gchar *name)
{
  gint person = look_up_name (self, name);
  g_autofree gchar *normal = person == FI_NOBODY ? fi_name_normalise (name, NULL) : NULL;

  if (normal)
    person = look_up_name (self, normal);
  if (person == FI_NOBODY)
    fi_sql_fail (
        self->history->sql, FI_ERROR_NOT_FOUND, "nobody in the gallery is called \"%s\"", name);
  return person;
}

guint64
fi_naming_get_photo (const FiNaming *self, gint person)
{
  guint i = 0;

  while (self->snapshot->templates.people[i] != (guint) person)
    i++;
  return ((FiEntry *) self->snapshot->entries->pdata[i])->fingerprint;
}

GArray *
fi_naming_list_corrections (const FiNaming *self, gint person)
{
  GArray *ids = fi_ids_new ();

  for (guint i = 0; i < self->remarks->len && person != FI_NOBODY; i++) {
    if (g_array_index (self->remarks, Remark, i).person == person)
      fi_ids_add (ids, g_array_index (self->remarks, Remark, i).id);
  }
  return ids;
}

GArray *
fi_naming_list_named_visits (const FiNaming *self, gint person)
{
  GArray *ids = fi_ids_new ();

  for (guint i = 0; i < self->remarks->len; i++) {
    const Remark *remark = &g_array_index (self->remarks, Remark, i);

    if (remark->person == person && remark->is)
      fi_ids_add (ids, remark->visit);
  }
  return ids;
}

/* Here and in the next, the last word on a person stands. @remarks may be NULL. */
static gboolean
denies (const GArray *remarks, gint person)
{
  for (guint i = remarks && person != FI_NOBODY ? remarks->len : 0; i-- > 0;) {
    if (g_array_index (remarks, Remark, i).person == person)
      return !g_array_index (remarks, Remark, i).is;
  }
  return FALSE;
}

static FiJudgement
find_given_name (const GArray *remarks)
{
  for (guint i = remarks ? remarks->len : 0; i-- > 0;) {
    const Remark *remark = &g_array_index (remarks, Remark, i);

    if (remark->is && remark->person != FI_NOBODY && !denies (remarks, remark->person))
      return (FiJudgement){ FI_STATUS_KNOWN, remark->person, NAN, INFINITY };
  }
  return undecided;
}

gboolean
fi_naming_group_denies (const FiNaming *self, gint64 group, gint person)
{
  return denies (g_hash_table_lookup (self->by_group, FI_KEY (group)), person);
}

static FiJudgement
unless_denied (FiJudgement judgement, const GArray *remarks)
{
  return denies (remarks, judgement.person)
      ? (FiJudgement){ FI_STATUS_UNKNOWN, FI_NOBODY, judgement.score, 0 }
      : judgement;
}

gdouble
fi_naming_get_needed_score (const FiNaming *self)
{
  return fi_calibration_needed_pair_score (self->history->false_alarm_rate,
      (gdouble) self->snapshot->templates.n_templates * VISIT_TRIES);
}

/* @template may be NULL. */
static FiJudgement
ask_gallery (const FiNaming *self, GBytes *template, const FiQuality *quality, gdouble n_tries)
{
  FiJudgement judgement = undecided;
  FiMatch match = { 0 };

  if (self->snapshot && !template)
    return judgement;
  if (self->snapshot)
    fi_match_probe (self->snapshot->matcher, NULL, g_bytes_get_data (template, NULL),
        &self->snapshot->templates, 0, &match);
  judgement.status = fi_match_status (&match, quality, self->history->false_alarm_rate, n_tries);
  if (match.n_ranked > 0)
    judgement.score = match.ranked[0].score;
  if (judgement.status == FI_STATUS_KNOWN) {
    judgement.person = match.ranked[0].person;
    judgement.claim = match.ranked[0].pair_score;
  }
  return judgement;
}

/* A subgroup is whom at least half of its exemplars are taken for, if no other is as many. It is
 * known as surely as the least sure of the best half. */
static FiJudgement
count_votes (const FiNaming *self, const FiExemplars *exemplars)
{
  FiJudgement votes[FI_MAX_EXEMPLARS], winner = undecided;
  guint n_needed = (exemplars->n + 1) / 2, n_votes = 0, n_named = 0;

  for (guint i = 0; i < exemplars->n && n_named + exemplars->n - i >= n_needed; i++) {
    votes[n_votes] = ask_gallery (
        self, exemplars->visits[i].template, &exemplars->visits[i].quality, EXEMPLAR_TRIES);
    n_named += votes[n_votes++].person != FI_NOBODY;
  }
  for (guint i = 0; i < n_votes; i++) {
    guint n_as_sure = 0;

    for (guint j = 0; j < n_votes; j++)
      n_as_sure += votes[j].person == votes[i].person && votes[j].claim >= votes[i].claim;
    if (votes[i].person == FI_NOBODY || n_as_sure < n_needed)
      continue;
    if (winner.person != FI_NOBODY && winner.person != votes[i].person)
      return undecided;
    if (votes[i].claim > winner.claim)
      winner = votes[i];
  }
  return winner;
}

static FiJudgement
judge_subgroups (const FiNaming *self, const GArray *subgroups)
{
  FiJudgement best = undecided;

  for (guint i = 0; i < subgroups->len; i++) {
    FiJudgement one = count_votes (self, &g_array_index (subgroups, FiExemplars, i));

    if (one.person != FI_NOBODY && best.person != FI_NOBODY && one.person != best.person)
      return undecided;
    if (one.claim > best.claim)
      best = one;
  }
  return best;
}

void
fi_naming_judge_groups (FiNaming *self, const GArray *groups)
{
  const guint batch_groups = FI_BATCH_ROWS / FI_MAX_EXEMPLARS;
  g_autoptr (GArray) fresh = fi_ids_new ();

  for (guint i = 0; i < groups->len && self->snapshot; i++) {
    if (!g_hash_table_contains (self->groups, FI_KEY (FI_ID (groups, i))))
      fi_ids_add (fresh, FI_ID (groups, i));
  }
  fi_ids_sort (fresh);
  for (guint first = 0; first < fresh->len; first += batch_groups) {
    g_autoptr (GArray) batch = fi_ids_slice (fresh, first, batch_groups);
    g_autoptr (GHashTable) exemplars = fi_exemplars_read (self->history, batch);

    for (guint i = 0; i < batch->len; i++) {
      gpointer group = FI_KEY (FI_ID (batch, i));
      const GArray *remarks = g_hash_table_lookup (self->by_group, group);
      FiJudgement judgement = find_given_name (remarks);

      if (judgement.person == FI_NOBODY)
        judgement =
            unless_denied (judge_subgroups (self, g_hash_table_lookup (exemplars, group)), remarks);
      g_hash_table_insert (self->groups, group, g_memdup2 (&judgement, sizeof judgement));
    }
  }
}

FiJudgement
fi_naming_get_group (FiNaming *self, gint64 group)
{
  if (!self->snapshot || group == 0)
    return undecided;
  if (!g_hash_table_contains (self->groups, FI_KEY (group))) {
    g_autoptr (GArray) groups = fi_ids_add (fi_ids_new (), group);

    fi_naming_judge_groups (self, groups);
  }
  return *(FiJudgement *) g_hash_table_lookup (self->groups, FI_KEY (group));
}

typedef struct {
  FiVisit *visit;
  FiQuality quality;
  gdouble fit;
  gboolean is_alone; /* In its group, or in none. */
  FiJudgement judgement;
} Row;

static void
row_free (gpointer row)
{
  fi_visit_unref (((Row *) row)->visit);
  g_free (row);
}

static Row *
read_row (const FiNaming *self, FiRows *rows)
{
  FiVisit *visit = g_atomic_rc_box_new0 (FiVisit);
  Row *row = g_new (Row, 1);

  visit->serial = fi_row_int (rows, 0);
  visit->uuid = g_utf8_make_valid (fi_row_text (rows, 1), -1);
  visit->source = g_utf8_make_valid (fi_row_text (rows, 2), -1);
  visit->path = fi_row_is_null (rows, 3) ? NULL : g_strdup (fi_row_text (rows, 3));
  visit->is_live = fi_row_int (rows, 4) == FI_SOURCE_CAMERA;
  visit->start_ns = fi_row_int (rows, 5);
  visit->end_ns = fi_row_int (rows, 6);
  visit->time_us = fi_row_int (rows, 7);
  visit->n_portraits = fi_row_int (rows, 8);
  visit->group = fi_row_int (rows, 9);
  visit->is_corrected = g_hash_table_contains (self->by_visit, FI_KEY (visit->serial));
  *row = (Row){ visit, fi_row_quality (rows, 10), fi_row_double (rows, 12),
    fi_row_int (rows, 13) <= 1, undecided };
  return row;
}

static FiJudgement
judge_alone (const FiNaming *self, const Row *row, GBytes *template)
{
  const GArray *own = g_hash_table_lookup (self->by_visit, FI_KEY (row->visit->serial));
  const GArray *shared = g_hash_table_lookup (self->by_group, FI_KEY (row->visit->group));
  FiJudgement judgement = find_given_name (own);

  if (judgement.person != FI_NOBODY)
    return judgement;

  /* Of two faces at once, the one that the user pointed at has the better claim. */
  judgement = find_given_name (shared);
  judgement.claim = G_MAXDOUBLE;
  if (judgement.person == FI_NOBODY)
    judgement = unless_denied (ask_gallery (self, template, &row->quality, VISIT_TRIES), shared);
  return unless_denied (judgement, own);
}

/* A name that comes through the group is as sure as the weaker of the two matches. */
static void
inherit (FiNaming *self, Row *row)
{
  FiJudgement judgement = fi_naming_get_group (self, row->visit->group);

  if (judgement.person == FI_NOBODY || !self->snapshot)
    return;
  judgement.claim = MIN (judgement.claim, row->fit);
  judgement.score =
      fi_calibration_gallery_score (judgement.claim, self->snapshot->templates.n_templates);
  if (judgement.score >= -log10 (self->history->false_alarm_rate))
    row->judgement = unless_denied (
        judgement, g_hash_table_lookup (self->by_visit, FI_KEY (row->visit->serial)));
}

typedef struct {
  const FiNaming *naming;
  GPtrArray *rows;
  GHashTable *templates;
} Batch;

static gpointer
judge_share (guint job, guint thread, gpointer data, GError **error)
{
  const Batch *batch = data;

  for (guint i = job * JOB_VISITS; i < MIN ((job + 1) * JOB_VISITS, batch->rows->len); i++) {
    Row *row = batch->rows->pdata[i];

    row->judgement = judge_alone (
        batch->naming, row, g_hash_table_lookup (batch->templates, FI_KEY (row->visit->serial)));
  }
  return NULL;
}

static gboolean
go_on (guint job, gpointer result, const GError *error, gpointer data)
{
  return TRUE;
}

/* Adds the Row of each of @visits, which are no more than one batch, to @table. */
static void
judge_visits (FiNaming *self, const GArray *visits, GHashTable *table)
{
  g_autoptr (GHashTable) templates =
      self->snapshot ? fi_templates_read (self->history, visits) : g_hash_table_new (NULL, NULL);
  g_autoptr (GPtrArray) found = g_ptr_array_new ();
  g_autoptr (GPtrArray) heirs = g_ptr_array_new ();
  g_autoptr (GArray) groups = fi_ids_new ();
  FiRows *rows = fi_sql_query (self->history->sql,
      "SELECT v.id, v.uuid, s.name, s.path, s.kind, v.start_ns, v.end_ns, v.time_us,"
      " v.n_portraits, v.group_id, v.quality, v.least_quality, v.fit, g.n_visits"
      " FROM visits v JOIN sources s ON s.id = v.source_id"
      " LEFT JOIN visit_groups g ON g.id = v.group_id WHERE v.id" FI_IN_LIST,
      "l", visits);

  while (fi_rows_next (rows))
    g_ptr_array_add (found, read_row (self, rows));
  fi_jobs_run (&(FiJobs){ .n_jobs = (found->len + JOB_VISITS - 1) / JOB_VISITS,
      .n_threads = self->snapshot ? 0 : 1,
      .work = judge_share,
      .deliver = go_on,
      .data = &(Batch){ self, found, templates } });
  for (guint i = 0; i < found->len; i++) {
    Row *row = found->pdata[i];

    g_hash_table_insert (table, FI_KEY (row->visit->serial), row);
    if (self->snapshot && row->judgement.person == FI_NOBODY && !row->is_alone) {
      g_ptr_array_add (heirs, row);
      fi_ids_add (groups, row->visit->group);
    }
  }
  fi_naming_judge_groups (self, groups);
  for (guint i = 0; i < heirs->len; i++)
    inherit (self, heirs->pdata[i]);
}

static void
judge_in_batches (FiNaming *self, const GArray *visits, GHashTable *table)
{
  for (guint first = 0; first < visits->len; first += FI_BATCH_ROWS) {
    g_autoptr (GArray) batch = fi_ids_slice (visits, first, FI_BATCH_ROWS);

    judge_visits (self, batch, table);
  }
}

/* Only a user puts two faces that were seen at once in one group, as for a reflection. */
static gboolean
yields_to (const Row *row, const Row *other)
{
  return other && other->judgement.person == row->judgement.person &&
      (row->visit->group == 0 || row->visit->group != other->visit->group) &&
      (other->judgement.claim > row->judgement.claim ||
          (other->judgement.claim == row->judgement.claim &&
              other->visit->serial < row->visit->serial));
}

/* Returns those of @visits whose name goes to another face that was seen at the same time. */
static GHashTable *
find_outclaimed (FiNaming *self, const GArray *visits, GHashTable *table)
{
  GHashTable *outclaimed = g_hash_table_new (NULL, NULL);
  g_autoptr (GArray) named = fi_ids_new ();
  g_autoptr (GArray) pairs = fi_ids_new ();
  g_autoptr (GArray) others = fi_ids_new ();

  for (guint i = 0; i < visits->len; i++) {
    const Row *row = g_hash_table_lookup (table, FI_KEY (FI_ID (visits, i)));

    if (row && row->judgement.person != FI_NOBODY && isfinite (row->judgement.claim))
      fi_ids_add (named, FI_ID (visits, i));
  }
  if (named->len == 0)
    return outclaimed;

  FiRows *rows = fi_sql_query (self->history->sql,
      "SELECT visit_id, other_id FROM companions WHERE visit_id" FI_IN_LIST, "l", named);
  while (fi_rows_next (rows)) {
    fi_ids_add (fi_ids_add (pairs, fi_row_int (rows, 0)), fi_row_int (rows, 1));
    if (!g_hash_table_contains (table, FI_KEY (fi_row_int (rows, 1))))
      fi_ids_add (others, fi_row_int (rows, 1));
  }
  fi_ids_sort (others);
  judge_in_batches (self, others, table);
  for (guint i = 0; i < pairs->len; i += 2) {
    if (yields_to (g_hash_table_lookup (table, FI_KEY (FI_ID (pairs, i))),
            g_hash_table_lookup (table, FI_KEY (FI_ID (pairs, i + 1)))))
      g_hash_table_add (outclaimed, FI_KEY (FI_ID (pairs, i)));
  }
  return outclaimed;
}

GPtrArray *
fi_naming_describe (FiNaming *self, const GArray *visits)
{
  g_autoptr (GHashTable) table = g_hash_table_new_full (NULL, NULL, NULL, row_free);
  GPtrArray *described = g_ptr_array_new_with_free_func ((GDestroyNotify) fi_visit_unref);

  judge_in_batches (self, visits, table);

  g_autoptr (GHashTable) outclaimed = find_outclaimed (self, visits, table);
  for (guint i = 0; i < visits->len; i++) {
    const Row *row = g_hash_table_lookup (table, FI_KEY (FI_ID (visits, i)));

    if (!row)
      continue;

    FiVisit *visit = fi_visit_ref (row->visit);
    visit->status = g_hash_table_contains (outclaimed, FI_KEY (visit->serial))
        ? FI_STATUS_UNCERTAIN
        : row->judgement.status;
    visit->score = row->judgement.score;
    if (visit->status == FI_STATUS_KNOWN) {
      visit->person_id = self->snapshot->people[row->judgement.person].id;
      visit->name = g_strdup (self->snapshot->people[row->judgement.person].name);
    }
    g_ptr_array_add (described, visit);
  }
  return described;
}
