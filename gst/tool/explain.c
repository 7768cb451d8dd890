#include <math.h>
#include <stdio.h>

#include "cli/table.h"
#include "commands.h"
#include "gallery/snapshot.h"
#include "gallery/store.h"
#include "still.h"
#include "study/comparison.h"

#define DEFAULT_TOP 3
#define MAX_TOP 10

typedef struct {
  CliMatching matching;
  gchar *output;
  gint top, face_number;
  gboolean aligned, json;

  const gchar *file;
  FiGallery *gallery;
  FiMatchContext context;
  GArray *faces; /* Of FiStillFace. */
  const FiStillFace *face;
} Work;

static void
work_clear (Work *self)
{
  cli_matching_clear (&self->matching);
  g_free (self->output);
  g_clear_pointer (&self->faces, g_array_unref);
  g_clear_pointer (&self->context.snapshot, fi_snapshot_unref);
  g_clear_pointer (&self->gallery, fi_gallery_free);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Work, work_clear)

static gboolean
load_gallery (Work *work, const gchar *path, GError **error)
{
  FiSnapshotParams params = { .matcher = work->matching.matcher, .progress = cli_show_loading };
  FiMatchContext *context = &work->context;

  if (!(work->gallery = fi_gallery_open (path, FI_OPEN_READ, NULL, error)) ||
      !(context->snapshot = fi_snapshot_load (work->gallery, &params, error)) ||
      !(context->engine = fi_gallery_get_engine (work->gallery, error)) ||
      !(context->parts = fi_parts_model_get (fi_engine_get_models (context->engine), error)))
    return FALSE;
  context->false_alarm_rate = work->matching.false_alarm_rate;
  context->top = work->top;

  for (guint i = 0; i < work->context.snapshot->skipped->len; i++) {
    const FiEntry *entry = work->context.snapshot->skipped->pdata[i];

    cli_refuse (entry->file, entry->error, FALSE);
  }
  for (guint i = 0; i < context->snapshot->warnings->len; i++)
    cli_message ("%s", ((const GError *) context->snapshot->warnings->pdata[i])->message);
  if (work->context.snapshot->templates.n_templates == 0)
    g_set_error (error, FI_ERROR, FI_ERROR_NOT_FOUND, "%s has nobody to compare with", path);
  return work->context.snapshot->templates.n_templates > 0;
}

static const FiStillFace *
choose_face (const Work *work, const GArray *faces, GError **error)
{
  const FiStillFace *all = (const FiStillFace *) faces->data, *largest = all;

  if (faces->len == 0) {
    g_set_error_literal (error, FI_ERROR, FI_ERROR_NO_FACE, "no face was found");
    return NULL;
  }
  if ((guint) work->face_number > faces->len) {
    g_set_error (error, FI_ERROR, FI_ERROR_NO_FACE, "there is no face %d: it has %u",
        work->face_number, faces->len);
    return NULL;
  }
  if (work->face_number > 0)
    return &all[work->face_number - 1];

  for (guint i = 1; i < faces->len; i++) {
    if (all[i].sighting.rect.w > largest->sighting.rect.w)
      largest = &all[i];
  }
  if (faces->len > 1)
    cli_message ("of %u faces, this is the largest, number %td; --face picks another", faces->len,
        largest - all + 1);
  return largest;
}

static gboolean
find_face (Work *work, GError **error)
{
  g_autoptr (FiPhoto) photo = fi_photo_load (work->file, 0, error);
  FiStillParams params = { work->aligned, work->matching.min_face_size, NULL };

  work->faces =
      photo ? fi_still_analyse (&work->context, fi_photo_get_image (photo), &params, error) : NULL;
  work->face = work->faces ? choose_face (work, work->faces, error) : NULL;
  if (work->face && !work->face->sample)
    g_set_error (error, FI_ERROR, FI_ERROR_LIMIT, "only its first %d faces are matched",
        FI_MAX_MATCHED_FACES);
  return work->face && work->face->sample;
}

static gboolean
compare (const Work *work, guint place, FiComparison *comparison, GError **error)
{
  const FiSnapshot *snapshot = work->context.snapshot;
  const FiVerdict *verdict = work->face->sighting.verdict;
  FiMatcher *matcher = snapshot->matcher;
  gconstpointer template =
      snapshot->templates.data + verdict->templates[place] * matcher->template_bytes;
  gconstpointer probe = fi_sample_get_probe (work->face->sample, &work->context, matcher, error);

  if (!probe)
    return FALSE;
  comparison->enrolled = fi_gallery_read_portrait (work->gallery, work->context.engine,
      snapshot->entries->pdata[verdict->templates[place]], error);

  /* Explaining the enrolled face against itself tells where the grid lies on it. */
  g_autofree gpointer own = comparison->enrolled
      ? fi_matcher_make_probe (matcher, work->context.engine, comparison->enrolled, error)
      : NULL;
  if (!own)
    return FALSE;
  matcher->klass->explain (matcher, comparison->enrolled, own, template, &comparison->explanation);
  comparison->to_enrolled = comparison->explanation.to_picture;

  matcher->klass->explain (
      matcher, work->face->sample->portrait, probe, template, &comparison->explanation);
  comparison->name = g_strdup (verdict->candidates[place].name);
  comparison->detail = g_strdup_printf ("score %.1f", verdict->candidates[place].score);
  return TRUE;
}

static gchar *
make_title (const Work *work, const FiFace *face, const FiQuality *quality)
{
  const gchar *matcher = work->context.snapshot->matcher->klass->name;

  if (face->name)
    return g_strdup_printf ("%s: known, %s", matcher, face->name);
  if (face->status == FI_STATUS_UNCERTAIN && quality->usual < FI_QUALITY_GOOD)
    return g_strdup_printf (
        "%s: uncertain, the face is %s", matcher, fi_flaw_describe (quality->flaw));
  return g_strdup_printf ("%s: %s (a name needs a score of %.1f)", matcher,
      fi_status_name (face->status), -log10 (work->matching.false_alarm_rate));
}

static void
print_face (const Work *work, const FiFace *face)
{
  if (work->json) {
    g_autofree gchar *line =
        fi_json_photo (work->file, &(FiResult){ .analysed = TRUE, .faces = face, .n_faces = 1 });

    puts (line);
    return;
  }

  g_autoptr (CliTable) table =
      cli_table_new ((const gchar *[]){ "CANDIDATE", "SCORE", "STATUS", "VISIBLE", NULL });
  for (guint i = 0; i < face->n_candidates; i++) {
    cli_table_add (table, "%s", face->candidates[i].name);
    cli_table_add (table, "%.1f", face->candidates[i].score);
    cli_table_add (table, "%s", i == 0 ? fi_status_name (face->status) : "-");
    if (i == 0)
      cli_table_add (table, "%.0f%%", 100 * face->visible);
    else
      cli_table_add (table, "-");
  }
  cli_table_print (table);
}

static gboolean
explain (const Work *work, GError **error)
{
  g_autoptr (FiReport) report = fi_report_new ();
  g_autoptr (GArray) comparisons = g_array_new (FALSE, TRUE, sizeof (FiComparison));

  fi_report_begin (report, work->top);
  fi_report_add_face (report, &work->face->sighting);

  const FiFace *face = fi_report_finish (report, TRUE)->faces;
  g_array_set_clear_func (comparisons, (GDestroyNotify) fi_comparison_clear);
  g_array_set_size (comparisons, face->n_candidates);
  for (guint i = 0; i < comparisons->len; i++) {
    if (!compare (work, i, &g_array_index (comparisons, FiComparison, i), error))
      return FALSE;
  }

  g_autofree gchar *title = make_title (work, face, &work->face->sample->quality);
  if (!fi_comparisons_save (title, work->face->sample->portrait,
          (const FiComparison *) comparisons->data, comparisons->len, work->output, error))
    return FALSE;
  print_face (work, face);
  return TRUE;
}

/* Whether @path is the gallery's file, or one of the photos in its folder. */
static gboolean
is_in_gallery (const gchar *path, const gchar *gallery)
{
  g_autoptr (GPtrArray) entries =
      fi_find_photos ((const gchar *[]){ gallery, NULL }, FI_FIND_UNNAMED);

  for (guint i = 0; i < entries->len; i++) {
    if (cli_is_same_file (path, ((const FiEntry *) entries->pdata[i])->file))
      return TRUE;
  }
  return FALSE;
}

static const gchar *
find_fault (const Work *work, GStrv arguments)
{
  if (!work->output)
    return "--output PNG is needed";
  if (is_in_gallery (work->output, arguments[0]) || cli_is_same_file (work->output, arguments[1]))
    return "--output would overwrite the gallery or the photo";
  if (cli_would_replace_other_kind (work->output, (const gchar *[]){ ".png", NULL }))
    return "--output would overwrite a file that is no .png";
  if (work->top < 1 || work->top > MAX_TOP)
    return "--top must be from 1 to " G_STRINGIFY (MAX_TOP);
  if (work->face_number < 0)
    return "--face counts from 1";
  return NULL;
}

CliStatus
command_explain (gchar **words)
{
  g_auto (Work) work = { .matching = CLI_MATCHING_INIT, .top = DEFAULT_TOP };
  const GOptionEntry options[] = {
    { "output", 0, 0, G_OPTION_ARG_FILENAME, &work.output, "The picture to write", "PNG" },
    { "top", 0, 0, G_OPTION_ARG_INT, &work.top,
        "How many matches to show (default " G_STRINGIFY (DEFAULT_TOP) ")", "N" },
    { "face", 0, 0, G_OPTION_ARG_INT, &work.face_number,
        "Which face, counted from the left (default the largest)", "N" },
    { "aligned", 0, 0, G_OPTION_ARG_NONE, &work.aligned, "The picture is already a face crop",
        NULL },
    G_OPTION_ENTRY_NULL,
  };
  g_auto (GStrv) arguments = cli_parse (words,
      &(CliSyntax){ "GALLERY PHOTO --output PNG", 2, 2,
          "Draws a face beside its best matches, with the parts that counted and those set aside.",
          .options = options, .matching = &work.matching, .json = &work.json });
  g_autoptr (GError) error = NULL;

  if (!arguments)
    return CLI_USAGE;

  const gchar *fault = find_fault (&work, arguments);
  if (fault) {
    cli_message ("%s", fault);
    return CLI_USAGE;
  }

  work.file = arguments[1];
  if (!load_gallery (&work, arguments[0], &error))
    return cli_fail (error);
  if (!find_face (&work, &error)) {
    cli_refuse (work.file, error, work.json);
    return CLI_FAILED;
  }
  if (!explain (&work, &error))
    return cli_fail (error);
  return work.context.snapshot->skipped->len > 0 ? CLI_FAILED : CLI_DONE;
}
