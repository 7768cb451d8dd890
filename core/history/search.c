#include "history/search.h"

#include <math.h>

#include "face/subject.h"
#include "history/sketch.h"
#include "history/templates.h"
#include "match/verdict.h"

/* In standard deviations among strangers. A sketch that passes by less than the first is checked
 * against its person alone, for whom the rest of the gallery may add the second. */
#define SURE_LIKENESS 2.0f
#define ADAPTATION_GAIN 0.9

/* The visits that one person's sketches are like. */
typedef struct {
  GArray *sure, *doubtful;
  guint first, n_templates; /* In the gallery. */
} Finds;

/* The sketches of a gallery, of which those from @first up to @end are sought. */
typedef struct {
  gsize sketch_bytes;
  gfloat least;
  guint n, first, end;
  guint8 *sketches;
  Finds **found;    /* For each that is sought, where the visits of its person go; not owned. */
  gfloat *likeness; /* Room for that of each. */
} Screen;

static Screen
screen_begin (const FiMatcher *matcher, const FiTemplates *gallery, gdouble pair_score)
{
  guint n = gallery->n_templates;
  gsize size = fi_sketch_bytes (matcher);
  Screen self = { size, fi_sketch_least (pair_score), n, n, 0, g_malloc_n (n, size),
    g_new0 (Finds *, n), g_new (gfloat, n) };

  for (guint i = 0; i < n; i++)
    fi_sketch_make (matcher, gallery->data + i * matcher->template_bytes, self.sketches + i * size);
  return self;
}

static void
screen_clear (Screen *self)
{
  g_free (self->sketches);
  g_free (self->found);
  g_free (self->likeness);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Screen, screen_clear)

static void
screen_seek (Screen *self, guint template, Finds *found)
{
  if (found->n_templates++ == 0)
    found->first = template;
  self->found[template] = found;
  self->first = MIN (self->first, template);
  self->end = MAX (self->end, template + 1);
}

/* Returns the greatest likeness. */
static gfloat
compare_range (const Screen *self, const guint8 *sketch, guint first, guint end)
{
  gfloat best = -G_MAXFLOAT;

  fi_sketch_compare (sketch, self->sketches + first * self->sketch_bytes, end - first,
      self->sketch_bytes, self->likeness + first);
  for (guint i = first; i < end; i++)
    best = MAX (best, self->likeness[i]);
  return best;
}

/* A visit cannot be named as one person if it is surely nearer to another. That keeps a search
 * clear of all the visits of a relative. */
static void
screen_visit (const Screen *self, gint64 visit, const guint8 *sketch)
{
  gfloat best = compare_range (self, sketch, self->first, self->end);

  if (!(best >= self->least))
    return;
  best = fmaxf (best, compare_range (self, sketch, 0, self->first));
  best = fmaxf (best, compare_range (self, sketch, self->end, self->n));

  gfloat least = fmaxf (self->least, best - fi_sketch_get_doubt (sketch));
  for (guint i = self->first; i < self->end; i++) {
    if (self->likeness[i] >= least && self->found[i])
      fi_ids_add (self->likeness[i] >= self->least + SURE_LIKENESS ? self->found[i]->sure
                                                                   : self->found[i]->doubtful,
          visit);
  }
}

static void
screen_missing (const Screen *self, FiHistory *history)
{
  g_autoptr (GArray) missing = fi_templates_find_missing (history, G_MAXINT);
  g_autofree guint8 *sketch = g_malloc (self->sketch_bytes);

  for (guint first = 0; first < missing->len; first += FI_BATCH_ROWS) {
    g_autoptr (GArray) batch = fi_ids_slice (missing, first, FI_BATCH_ROWS);
    g_autoptr (GHashTable) templates = fi_templates_read (history, batch);

    for (guint i = 0; i < batch->len; i++) {
      GBytes *template = g_hash_table_lookup (templates, FI_KEY (FI_ID (batch, i)));

      if (template) {
        fi_sketch_make (history->matcher, g_bytes_get_data (template, NULL), sketch);
        screen_visit (self, FI_ID (batch, i), sketch);
      }
    }
  }
}

static void
screen_history (const Screen *self, FiHistory *history)
{
  gint64 recipe = fi_recipe_read (history).id;
  FiRows *rows = fi_sql_stream (
      history->sql, "SELECT visit_id, data FROM sketches WHERE recipe_id = ?", "i", recipe);

  while (fi_rows_next (rows)) {
    gint64 visit = fi_row_int (rows, 0);
    gsize size;
    const guint8 *sketch = fi_row_blob (rows, 1, &size);

    if (size == self->sketch_bytes)
      screen_visit (self, visit, sketch);
  }
  screen_missing (self, history);
}

/* A group can have a name only from its exemplars, or from a visit that a user has named. */
static void
add_named_groups (FiNaming *naming, gint person, GArray *visits)
{
  FiSql *sql = naming->history->sql;
  g_autoptr (GArray) named = fi_naming_list_named_visits (naming, person);
  g_autoptr (GArray) groups = fi_ids_from_rows (fi_sql_query (sql,
      "SELECT group_id FROM visits v WHERE id" FI_IN_LIST " AND role + 0 = ?3"
      " AND (SELECT n_visits FROM visit_groups WHERE id = v.group_id) > 1"
      " UNION SELECT group_id FROM visits WHERE group_id IS NOT NULL AND id IN " FI_SQL_LIST (2),
      "lli", visits, named, (gint64) FI_ROLE_EXEMPLAR));
  g_autoptr (GArray) own = fi_ids_new ();

  fi_naming_judge_groups (naming, groups);
  for (guint i = 0; i < groups->len; i++) {
    if (fi_naming_get_group (naming, FI_ID (groups, i)).person == person)
      fi_ids_add (own, FI_ID (groups, i));
  }

  FiRows *rows = fi_sql_query (sql, "SELECT id FROM visits WHERE group_id" FI_IN_LIST, "l", own);
  while (fi_rows_next (rows))
    fi_ids_add (visits, fi_row_int (rows, 0));
  g_array_append_vals (visits, named->data, named->len);
  fi_ids_sort (visits);
}

/* Adds those of the doubtful that may yet earn the name to the sure. That costs far less than
 * judging them against the whole gallery. */
static void
check_doubtful (const FiNaming *naming, const Finds *finds, gfloat least)
{
  const FiMatcher *matcher = naming->snapshot->matcher;
  const FiTemplates *gallery = &naming->snapshot->templates;
  const FiTemplates own = { finds->n_templates,
    gallery->data + finds->first * matcher->template_bytes, gallery->people + finds->first,
    gallery->n_people };
  gdouble least_score = -log10 (erfc ((least - ADAPTATION_GAIN) / G_SQRT2) / 2);
  g_autofree gfloat *evidence = g_new (gfloat, own.n_templates);

  fi_ids_sort (finds->doubtful);
  for (guint first = 0; first < finds->doubtful->len; first += FI_BATCH_ROWS) {
    g_autoptr (GArray) batch = fi_ids_slice (finds->doubtful, first, FI_BATCH_ROWS);
    g_autoptr (GHashTable) templates = fi_templates_read (naming->history, batch);

    for (guint i = 0; i < batch->len; i++) {
      GBytes *template = g_hash_table_lookup (templates, FI_KEY (FI_ID (batch, i)));
      gfloat best = -G_MAXFLOAT;

      if (!template)
        continue;
      matcher->klass->scan (matcher, g_bytes_get_data (template, NULL), &own, evidence, NULL);
      for (guint j = 0; j < own.n_templates; j++)
        best = fmaxf (best, evidence[j]);
      if (fi_calibration_pair_score (&matcher->calibration, best) >= least_score)
        fi_ids_add (finds->sure, FI_ID (batch, i));
    }
  }
}

GPtrArray *
fi_search_people (FiNaming *naming, guint first_person, guint n_people)
{
  const FiMatcher *matcher = naming->snapshot->matcher;
  const FiTemplates *templates = &naming->snapshot->templates;
  g_auto (Screen) screen = screen_begin (matcher, templates, fi_naming_get_needed_score (naming));
  GPtrArray *found = g_ptr_array_new_with_free_func ((GDestroyNotify) g_array_unref);
  g_autofree Finds *finds = g_new (Finds, n_people);

  for (guint i = 0; i < n_people; i++)
    finds[i] = (Finds){ .sure = fi_ids_new (), .doubtful = fi_ids_new () };
  for (guint i = 0; i < templates->n_templates; i++) {
    guint person = templates->people[i];

    if (person >= first_person && person - first_person < n_people)
      screen_seek (&screen, i, &finds[person - first_person]);
  }
  screen_history (&screen, naming->history);
  for (guint i = 0; i < n_people; i++) {
    check_doubtful (naming, &finds[i], screen.least);
    g_array_unref (finds[i].doubtful);
    fi_ids_sort (finds[i].sure);
    add_named_groups (naming, first_person + i, finds[i].sure);
    g_ptr_array_add (found, finds[i].sure);
  }
  return found;
}

static void
match_visits (
    FiHistory *history, const FiTemplates *gallery, const GArray *visits, GHashTable *scores)
{
  g_autoptr (GHashTable) templates = fi_templates_read (history, visits);
  FiRows *rows = fi_sql_query (history->sql,
      "SELECT id, quality, least_quality FROM visits WHERE id" FI_IN_LIST, "l", visits);

  while (fi_rows_next (rows)) {
    gpointer visit = FI_KEY (fi_row_int (rows, 0));
    GBytes *template = g_hash_table_lookup (templates, visit);
    FiQuality quality = fi_row_quality (rows, 1);
    FiMatch match;

    if (!template)
      continue;
    fi_match_probe (history->matcher, NULL, g_bytes_get_data (template, NULL), gallery, 0, &match);
    if (fi_match_status (&match, &quality, history->false_alarm_rate, 1) == FI_STATUS_KNOWN)
      g_hash_table_insert (scores, visit, g_memdup2 (&match.ranked[0].score, sizeof (gdouble)));
  }
}

static gpointer
read_photo (FiHistory *history, const gchar *path)
{
  GError *error = NULL;
  g_autoptr (FiPortrait) portrait = fi_subject_load (history->engine, path, 0, FALSE, &error);
  gpointer template =
      portrait ? fi_matcher_make_probe (history->matcher, history->engine, portrait, &error) : NULL;

  if (!template) {
    g_prefix_error (&error, "%s: ", path);
    fi_history_fail (history, error);
  }
  return template;
}

GHashTable *
fi_search_photo (FiHistory *history, const gchar *path)
{
  GHashTable *scores = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  g_autofree gpointer photo = fi_history_need_matcher (history) ? read_photo (history, path) : NULL;

  if (!photo)
    return scores;

  g_autoptr (GArray) found = fi_ids_new ();
  const FiTemplates gallery = { 1, photo, (const guint32[]){ 0 }, 1 };
  g_auto (Screen) screen = screen_begin (
      history->matcher, &gallery, fi_calibration_needed_pair_score (history->false_alarm_rate, 1));
  Finds finds = { .sure = found, .doubtful = found };
  screen_seek (&screen, 0, &finds);
  screen_history (&screen, history);
  for (guint first = 0; first < found->len; first += FI_BATCH_ROWS) {
    g_autoptr (GArray) batch = fi_ids_slice (found, first, FI_BATCH_ROWS);

    match_visits (history, &gallery, batch, scores);
  }
  return scores;
}
