#include <math.h>

#include "cli/json.h"
#include "cli/progress.h"
#include "cli/table.h"
#include "commands.h"
#include "study/report.h"

#define MAX_DRAWS 10000

typedef struct {
  gchar *gallery, *probes, *strangers, *fill, *train, *groups, *report, *save;
  GStrv matchers, occlusions, degradations, rates;
  gint n_enrolled, fill_to, n_photos, n_draws, seed, min_face_size;
  gboolean first_photos, cover_enrolled, aligned, json;
  gboolean refused; /* Some file could not be read. */
} Options;

static void
options_clear (Options *self)
{
  gchar *paths[] = { self->gallery, self->probes, self->strangers, self->fill, self->train,
    self->groups, self->report, self->save };
  GStrv lists[] = { self->matchers, self->occlusions, self->degradations, self->rates };

  for (gsize i = 0; i < G_N_ELEMENTS (paths); i++)
    g_free (paths[i]);
  for (gsize i = 0; i < G_N_ELEMENTS (lists); i++)
    g_strfreev (lists[i]);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Options, options_clear)

static gboolean
parse (gchar **words, Options *o)
{
  const GOptionEntry options[] = {
    { "gallery", 0, 0, G_OPTION_ARG_FILENAME, &o->gallery, "Named photos to enrol", "DIR" },
    { "probes", 0, 0, G_OPTION_ARG_FILENAME, &o->probes,
        "Named photos to identify; may be the gallery's folder", "DIR" },
    { "strangers", 0, 0, G_OPTION_ARG_FILENAME, &o->strangers,
        "Photos of other people, besides the probes of those not enrolled", "DIR" },
    { "matcher", 0, 0, G_OPTION_ARG_STRING_ARRAY, &o->matchers,
        "fused (default), parts, union, dsf; pum, cosine, cosine-equal, oracle, lda, kda-poly, "
        "kda-gauss",
        "NAME,..." },
    { "occlusion", 0, 0, G_OPTION_ARG_STRING_ARRAY, &o->occlusions,
        "none (default), sunglasses, scarf, combined, hand, mask, hat, glasses, patch-N", "O,..." },
    { "degrade", 0, 0, G_OPTION_ARG_STRING_ARRAY, &o->degradations,
        "none (default), shrunk-N, blurred-N, grey, dark, noisy; or several joined by +", "D,..." },
    { "cover-enrolled", 0, 0, G_OPTION_ARG_NONE, &o->cover_enrolled,
        "Occlude the enrolled photos too, with the very same occluder on everyone", NULL },
    { "false-alarm-rate", 0, 0, G_OPTION_ARG_STRING_ARRAY, &o->rates,
        "The share of strangers who may be given a name (default " G_STRINGIFY (
            FI_DEFAULT_FALSE_ALARM_RATE) ")",
        "RATE,..." },
    { "enrolled", 0, 0, G_OPTION_ARG_INT, &o->n_enrolled,
        "Enrol this many people, drawn from the gallery (default all)", "N" },
    { "photos", 0, 0, G_OPTION_ARG_INT, &o->n_photos,
        "Enrol at most this many photos a person (default all; 1 if they are the probes too)",
        "N" },
    { "first-photos", 0, 0, G_OPTION_ARG_NONE, &o->first_photos,
        "Take a person's first photos by file name, rather than drawing them", NULL },
    { "fill", 0, 0, G_OPTION_ARG_FILENAME, &o->fill, "More people to enrol, up to --fill-to",
        "DIR" },
    { "fill-to", 0, 0, G_OPTION_ARG_INT, &o->fill_to, "How many to enrol in all", "N" },
    { "draws", 0, 0, G_OPTION_ARG_INT, &o->n_draws, "Pool this many draws (default 1)", "N" },
    { "seed", 0, 0, G_OPTION_ARG_INT, &o->seed, "For the draws and occluders (default 1)", "N" },
    { "train", 0, 0, G_OPTION_ARG_FILENAME, &o->train,
        "Named photos to train dsf, lda and the KDAs on (default the gallery's)", "DIR" },
    { "aligned", 0, 0, G_OPTION_ARG_NONE, &o->aligned, "Each picture is already a face crop",
        NULL },
    { "min-face-size", 0, 0, G_OPTION_ARG_INT, &o->min_face_size,
        "The smallest face to look for (default " G_STRINGIFY (FI_DEFAULT_MIN_FACE_SIZE) ")",
        "PIXELS" },
    { "groups", 0, 0, G_OPTION_ARG_FILENAME, &o->groups,
        "Break the figures down by labels: rows of a name or a photo, and then its labels", "CSV" },
    { "report", 0, 0, G_OPTION_ARG_FILENAME, &o->report,
        "Also write one page with plots, examples and the worst mistakes", "HTML" },
    { "save", 0, 0, G_OPTION_ARG_FILENAME, &o->save,
        "Also write the changed photos and the draws, for another system to be run on", "DIR" },
    G_OPTION_ENTRY_NULL,
  };
  g_auto (GStrv) arguments = cli_parse (words,
      &(CliSyntax){ "--gallery DIR --probes DIR", 0, 0,
          "Measures how often people are named rightly, and strangers at all, bare and covered.",
          "A matcher may carry settings: union:M=100, dsf:keep=0.6:lambda=0.2, "
          "lda:dimensions=50.\n\n"
          "  faceident evaluate --gallery people --probes people --enrolled 20 --draws 10 \\\n"
          "      --matcher fused,union --occlusion none,sunglasses,mask --report report.html\n",
          options, .json = &o->json, .uses_models = TRUE });

  return arguments != NULL;
}

static const gchar *
find_fault (const Options *o)
{
  if (!o->gallery || !o->probes)
    return "--gallery and --probes are both needed; `faceident evaluate --help` says more";
  if (o->n_enrolled < 0 || o->n_photos < 0 || o->fill_to < 0)
    return "--enrolled, --photos and --fill-to cannot be negative";
  if (o->n_draws < 1 || o->n_draws > MAX_DRAWS)
    return "--draws must be from 1 to " G_STRINGIFY (MAX_DRAWS);
  if (!o->fill != !o->fill_to)
    return "--fill and --fill-to go together";
  if (o->report &&
      cli_would_replace_other_kind (o->report, (const gchar *[]){ ".html", ".htm", NULL }))
    return "--report would overwrite a file that is no .html";
  return cli_find_size_fault (o->min_face_size);
}

/* An option may be repeated, and each may hold commas. */
static GStrv
split_list (GStrv given, const gchar *otherwise)
{
  g_autofree gchar *joined = given ? g_strjoinv (",", given) : NULL;

  return g_strsplit (joined && *joined ? joined : otherwise, ",", -1);
}

static gboolean
read_rates (const Options *o, FiEvaluation *evaluation, GError **error)
{
  g_auto (GStrv) rates = split_list (o->rates, G_STRINGIFY (FI_DEFAULT_FALSE_ALARM_RATE));

  for (gchar **text = rates, *end; *text; text++) {
    gdouble rate = g_ascii_strtod (*text, &end);

    if (*end || !(rate > 0 && rate < 1) || evaluation->n_rates == FI_MAX_RATES) {
      g_set_error (error, FI_ERROR, FI_ERROR_PARAMS,
          "--false-alarm-rate takes up to %d rates, each above 0 and below 1", FI_MAX_RATES);
      return FALSE;
    }
    evaluation->rates[evaluation->n_rates++] = rate;
  }
  return TRUE;
}

static gboolean
read_methods (const Options *o, GPtrArray *methods, GError **error)
{
  g_auto (GStrv) labels = split_list (o->matchers, FI_DEFAULT_MATCHER);

  for (gchar **label = labels; *label; label++) {
    FiMethod *method = fi_method_new (*label, error);

    if (!method)
      return FALSE;
    g_ptr_array_add (methods, method);
  }
  return TRUE;
}

static gboolean
read_conditions (const Options *o, GPtrArray *conditions, GError **error)
{
  g_auto (GStrv) occlusions = split_list (o->occlusions, "none");
  g_auto (GStrv) degradations = split_list (o->degradations, "none");

  for (gchar **occlusion = occlusions; *occlusion; occlusion++) {
    for (gchar **degradation = degradations; *degradation; degradation++) {
      FiCondition *condition = fi_condition_new (*occlusion, *degradation, error);

      if (!condition)
        return FALSE;
      g_ptr_array_add (conditions, condition);
    }
  }
  return TRUE;
}

/* A face that is not found is a result, and no fault in the input, unless it was to be a crop. */
static void
refuse (const gchar *file, const GError *error, gpointer data)
{
  Options *o = data;

  cli_refuse (file, error, FALSE);
  o->refused |= o->aligned ||
      (!g_error_matches (error, FI_ERROR, FI_ERROR_NO_FACE) &&
          !g_error_matches (error, FI_ERROR, FI_ERROR_AMBIGUOUS));
}

static gboolean
open_methods (const Options *o, const FiEvaluation *evaluation, GError **error)
{
  g_autoptr (FiSamples) labelled = NULL;
  FiSampleSource training = { .path = o->train ? o->train : o->gallery, .aligned = o->aligned };

  for (guint i = 0; i < evaluation->methods->len; i++) {
    FiMethod *method = evaluation->methods->pdata[i];

    if (method->needs_samples && !o->train && evaluation->protocol->shares_photos) {
      g_set_error (error, FI_ERROR, FI_ERROR_PARAMS,
          "%s would be trained on its own probes: give it other people's photos with --train DIR",
          method->label);
      return FALSE;
    }
    if (method->needs_samples && !labelled)
      labelled = fi_samples_load (evaluation->scene.engine, &training, &evaluation->listener, NULL);

    cli_progress_show ("Training", i, evaluation->methods->len);
    if (!fi_method_open (method, evaluation->scene.engine, labelled, error)) {
      if (method->needs_samples)
        g_prefix_error (error,
            "cannot train %s on %s (--train DIR takes other photos): ", method->label,
            training.path);
      return FALSE;
    }
  }
  return TRUE;
}

static JsonNode *
share_node (gdouble share)
{
  return isnan (share) ? json_node_new (JSON_NODE_NULL)
                       : json_node_init_double (json_node_alloc (), round (share * 1e6) / 1e6);
}

static void
set_share (JsonObject *line, const gchar *key, FiShare share)
{
  g_autofree gchar *low = g_strconcat (key, "_low", NULL), *high = g_strconcat (key, "_high", NULL);

  json_object_set_member (line, key, share_node (share.value));
  json_object_set_member (line, low, share_node (share.low));
  json_object_set_member (line, high, share_node (share.high));
}

static JsonArray *
list_curve (const FiTally *tally)
{
  JsonArray *curve = json_array_new ();

  for (guint i = 0; i < FI_CURVE_POINTS; i++) {
    if (!isnan (tally->curve[i])) {
      JsonArray *point = json_array_new ();

      json_array_add_element (point, share_node (fi_curve_share (i)));
      json_array_add_element (point, share_node (tally->curve[i]));
      json_array_add_array_element (curve, point);
    }
  }
  return curve;
}

static void
print_json (const FiEvaluation *evaluation, const FiLine *of)
{
  g_autoptr (JsonObject) line = json_object_new ();
  const FiRow *row = of->row;
  FiTally tally = fi_tally (evaluation, of);

  if (evaluation->groups) {
    cli_json_set_text (line, "group_by", of->group ? of->group->column : NULL);
    cli_json_set_text (line, "group", of->group ? of->group->label : NULL);
  }
  cli_json_set_text (line, "matcher", row->method->label);
  cli_json_set_text (line, "occlusion", row->condition->occlusion);
  cli_json_set_text (line, "degradation", row->condition->degradation);
  json_object_set_double_member (line, "false_alarm_rate", evaluation->rates[of->rate_index]);
  json_object_set_boolean_member (line, "calibrated", row->method->calibrated);
  json_object_set_int_member (line, "enrolled", evaluation->protocol->n_enrolled);
  json_object_set_int_member (line, "draws", evaluation->protocol->draws->len);
  json_object_set_int_member (line, "probes", tally.n_probes);
  json_object_set_int_member (line, "strangers", tally.n_strangers);
  set_share (line, "rank1", tally.rank1);
  set_share (line, "named", tally.named);
  set_share (line, "wrong", tally.wrong);
  set_share (line, "strangers_named", tally.strangers_named);
  json_object_set_member (line, "strangers_named_p95", share_node (tally.strangers_named_p95));
  json_object_set_member (line, "uncertain", share_node (tally.uncertain.value));
  json_object_set_member (line, "missed", share_node (tally.missed.value));
  json_object_set_member (line, "named_at_measured", share_node (tally.named_at_measured));
  json_object_set_array_member (line, "curve", list_curve (&tally));
  cli_json_print (line);
}

static void
print_table (const FiEvaluation *evaluation, const GArray *rows)
{
  g_autoptr (CliTable) table = cli_table_new (fi_tally_headings (evaluation));
  g_autoptr (GArray) lines = fi_tally_list_lines (evaluation, rows);

  for (guint i = 0; i < lines->len; i++) {
    g_auto (GStrv) cells = fi_tally_cells (evaluation, &g_array_index (lines, FiLine, i));

    for (gchar **cell = cells; *cell; cell++)
      cli_table_add (table, "%s", *cell);
  }
  cli_table_print (table);

  g_autofree gchar *legend = fi_tally_legend (evaluation, rows);
  cli_message ("%s", legend);
}

static void
print_lines (const FiEvaluation *evaluation, const GArray *rows)
{
  g_autoptr (GArray) lines = fi_tally_list_lines (evaluation, rows);

  for (guint i = 0; i < lines->len; i++)
    print_json (evaluation, &g_array_index (lines, FiLine, i));
}

static gboolean
evaluate (Options *o, GError **error)
{
  g_autoptr (GPtrArray) methods = g_ptr_array_new_with_free_func ((GDestroyNotify) fi_method_free);
  g_autoptr (GPtrArray) conditions =
      g_ptr_array_new_with_free_func ((GDestroyNotify) fi_condition_free);
  FiEvaluation evaluation = {
    .methods = methods,
    .conditions = conditions,
    .scene = { .aligned = o->aligned, .min_face_size = o->min_face_size },
    .cover_enrolled = o->cover_enrolled,
    .seed = o->seed,
    .save_dir = o->save,
    .listener = { cli_progress_show, refuse, o },
  };

  if (!read_rates (o, &evaluation, error) || !read_methods (o, methods, error) ||
      !read_conditions (o, conditions, error))
    return FALSE;

  FiProtocolParams plan = { o->gallery, o->probes, o->strangers, o->fill, o->n_enrolled, o->fill_to,
    o->n_photos, o->first_photos, o->n_draws, o->seed };
  g_autoptr (FiProtocol) protocol = fi_protocol_new (&plan, &evaluation.listener, error);
  g_autoptr (GPtrArray) groups =
      protocol && o->groups ? fi_labels_read (o->groups, protocol, error) : NULL;
  if (!protocol || (o->groups && !groups))
    return FALSE;

  g_autoptr (FiEngine) engine = fi_engine_new (NULL, 1, error);
  evaluation.groups = groups;
  evaluation.protocol = protocol;
  evaluation.scene.engine = engine;
  if (!engine || !open_methods (o, &evaluation, error))
    return FALSE;

  g_autoptr (GArray) rows = fi_evaluation_run (&evaluation, error);
  if (!rows)
    return FALSE;
  cli_progress_hide ();
  (o->json ? print_lines : print_table) (&evaluation, rows);
  return !o->report || fi_report_write (&evaluation, rows, o->report, error);
}

CliStatus
command_evaluate (gchar **words)
{
  g_auto (Options) o = { .n_draws = 1, .seed = 1, .min_face_size = FI_DEFAULT_MIN_FACE_SIZE };
  g_autoptr (GError) error = NULL;

  if (!parse (words, &o))
    return CLI_USAGE;
  if (find_fault (&o)) {
    cli_message ("%s", find_fault (&o));
    return CLI_USAGE;
  }
  if (!evaluate (&o, &error))
    return cli_fail (error);
  return o.refused ? CLI_FAILED : CLI_DONE;
}
