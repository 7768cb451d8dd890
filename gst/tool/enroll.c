#include <stdio.h>

#include "cli/json.h"
#include "cli/progress.h"
#include "cli/table.h"
#include "commands.h"
#include "video/reader.h"
#include "visits/enroll-group.h"

/* Of each kind that `faceident check` would find again. */
#define MAX_WARNINGS 10

typedef struct {
  gboolean json;
  CliTable *table;
  GPtrArray *warnings; /* They follow the table. */
  guint n_findings[FI_FINDING_SECOND_FACE], n_untold;
  guint n_photos, n_enrolled, n_repeated, n_refused;
  gboolean saw_group, saw_camera_name, saw_partial_video;
} Tally;

static void
refuse (Tally *tally, const gchar *file, const GError *error)
{
  tally->n_refused++;
  tally->saw_group |= g_error_matches (error, FI_ERROR, FI_ERROR_AMBIGUOUS);
  cli_refuse (file, error, tally->json);
}

/* Whether the person is named after a file such as IMG_1234.jpg or 1.jpg. A folder may well bear a
 * number on purpose. */
static gboolean
has_camera_name (const FiEntry *entry)
{
  g_autofree gchar *folder = g_path_get_dirname (entry->file);
  g_autofree gchar *folder_name = g_path_get_basename (folder);

  return !g_str_equal (folder_name, entry->name) &&
      g_regex_match_simple (
          "^(IMG|DSC[FN]?|PXL|P|image|photo)?[-_ ]?[0-9]", entry->name, G_REGEX_CASELESS, 0);
}

static void
report (const FiEntry *entry, gboolean repeated, gpointer data)
{
  Tally *tally = data;
  const gchar *status = repeated ? "skipped" : "enrolled";

  tally->n_repeated += repeated;
  tally->n_enrolled += !repeated && !entry->error;
  tally->saw_camera_name |= !entry->error && !repeated && has_camera_name (entry);
  if (entry->error) {
    refuse (tally, entry->file, entry->error);
  } else if (tally->json) {
    g_autoptr (JsonObject) line = json_object_new ();

    cli_json_set_entry (line, entry);
    cli_json_set_text (line, "status", status);
    cli_json_print (line);
  } else {
    cli_table_add (tally->table, "%s", status);
    cli_table_add (tally->table, "%s", entry->name);
    cli_table_add_id (tally->table, entry->photo_id);
    cli_table_add (tally->table, "%s", entry->file);
  }
  fflush (stdout);
  cli_progress_show (
      "Enrolling", tally->n_enrolled + tally->n_repeated + tally->n_refused, tally->n_photos);
}

static void
keep_warning (const FiFinding *finding, gpointer data)
{
  Tally *tally = data;

  if (finding->kind < G_N_ELEMENTS (tally->n_findings) &&
      ++tally->n_findings[finding->kind] > MAX_WARNINGS)
    tally->n_untold++;
  else
    g_ptr_array_add (tally->warnings, g_strdup (finding->message));
}

static void
print_results (const Tally *tally)
{
  cli_table_print (tally->table);
  fflush (stdout);
  for (guint i = 0; i < tally->warnings->len; i++)
    cli_message ("warning: %s", (const gchar *) tally->warnings->pdata[i]);
  if (tally->n_untold > 0)
    cli_message ("and %u more warnings, which `faceident check` lists", tally->n_untold);
}

static gboolean
is_video (const gchar *path)
{
  g_autoptr (GFile) file = g_vfs_get_file_for_path (g_vfs_get_local (), path);
  g_autoptr (GFileInfo) info =
      g_file_query_info (file, G_FILE_ATTRIBUTE_STANDARD_CONTENT_TYPE, 0, NULL, NULL);

  return info && g_str_has_prefix (g_file_info_get_content_type (info), "video/");
}

typedef struct {
  const gchar *path;
  FiAudition *audition;
  GError *error;
} Viewing;

static gboolean
view_frame (const FiImage *frame, guint64 time_ns, guint64 duration_ns, gpointer data)
{
  Viewing *viewing = data;

  cli_progress_show ("Watching", time_ns, duration_ns);
  return fi_audition_add_frame (viewing->audition, frame, time_ns, &viewing->error);
}

static void
warn_of_video (const gchar *text, gpointer data)
{
  cli_message ("%s: %s", ((Viewing *) data)->path, text);
}

static gboolean
enroll_video (FiGallery *gallery, const gchar *path, const FiEnrollParams *params, GError **error)
{
  if (!params->name) {
    g_set_error_literal (
        error, FI_ERROR, FI_ERROR_NAME, "a video needs --name, to say whose it is");
    return FALSE;
  }

  g_autoptr (FiAudition) audition = fi_audition_new (gallery, params, error);
  Viewing viewing = { .path = path, .audition = audition };
  VideoOutcome outcome =
      audition ? video_read (path, view_frame, warn_of_video, &viewing, error) : VIDEO_FAILED;
  ((Tally *) params->data)->saw_partial_video |= outcome == VIDEO_PARTIAL;
  if (!viewing.error)
    return outcome != VIDEO_FAILED && fi_audition_enroll (audition, path, error);
  g_clear_error (error);
  g_propagate_error (error, viewing.error);
  return FALSE;
}

static CliStatus
enroll (const gchar *path, gchar **sources, const FiEnrollParams *params)
{
  Tally *tally = params->data;
  g_autoptr (GPtrArray) videos = g_ptr_array_new ();
  g_autoptr (GPtrArray) others = g_ptr_array_new_null_terminated (1, NULL, TRUE);

  for (; *sources; sources++)
    g_ptr_array_add (is_video (*sources) ? videos : others, *sources);

  g_autoptr (GPtrArray) photos = fi_find_photos (
      (const gchar *const *) others->pdata, params->name ? FI_FIND_UNNAMED : FI_FIND_NAMED);
  if (photos->len + videos->len == 0) {
    cli_message ("no photos were found to enrol");
    return CLI_FAILED;
  }

  g_autoptr (GError) error = NULL;
  g_autoptr (FiGallery) gallery = fi_gallery_open (path, FI_OPEN_CREATE, NULL, &error);
  if (!gallery)
    return cli_fail (error);

  tally->n_photos = photos->len;
  gboolean finished = fi_gallery_enroll_files (gallery, photos, params, &error);
  for (guint i = 0; finished && i < videos->len; i++) {
    g_autoptr (GError) refusal = NULL;

    if (!enroll_video (gallery, videos->pdata[i], params, &refusal))
      refuse (tally, videos->pdata[i], refusal);
  }

  print_results (tally);
  cli_message ("%u enrolled, %u there already, %u refused", tally->n_enrolled, tally->n_repeated,
      tally->n_refused);
  if (tally->saw_group)
    cli_message ("to pick one face of several, give --face N, counting from the left as "
                 "`faceident identify` does");
  if (tally->saw_camera_name && !params->name)
    cli_message ("some people were named after files; if that was not meant, remove them, and give "
                 "--name or the folder that holds the people's folders");
  if (!finished)
    return cli_fail (error);
  return tally->n_refused > 0 || tally->saw_partial_video ? CLI_FAILED : CLI_DONE;
}

CliStatus
command_enroll (gchar **words)
{
  g_autoptr (CliTable) table =
      cli_table_new ((const gchar *[]){ "STATUS", "NAME", "PHOTO", "FILE", NULL });
  g_autoptr (GPtrArray) warnings = g_ptr_array_new_with_free_func (g_free);
  Tally tally = { .table = table, .warnings = warnings };
  FiEnrollParams params = { .report = report, .data = &tally, .warn = keep_warning };
  g_autofree gchar *name = NULL, *face = NULL, *history = NULL, *group = NULL;
  const GOptionEntry options[] = {
    { "name", 0, 0, G_OPTION_ARG_FILENAME, &name, "Whose all the photos or videos are", "NAME" },
    { "face", 0, 0, G_OPTION_ARG_STRING, &face, "In a group, take this face, from 1 at the left",
        "N" },
    { "aligned", 0, 0, G_OPTION_ARG_NONE, &params.aligned, "Each photo is already a face crop",
        NULL },
    { "history", 0, 0, G_OPTION_ARG_FILENAME, &history,
        "Take the photos from a group of this history's visits", "HISTORY" },
    { "group", 0, 0, G_OPTION_ARG_STRING, &group, "That group, as `faceident groups` numbers it",
        "N" },
    G_OPTION_ENTRY_NULL,
  };
  g_auto (GStrv) arguments = cli_parse (words,
      &(CliSyntax){ "GALLERY [PATH...]", 1, G_MAXUINT,
          "Adds photos, folders of photos or a video to a gallery file, which is made if need be.\n"
          "Without --name, FOLDER/Ada/*.jpg, FOLDER/Ada.jpg and Ada.jpg are all of Ada.",
          "Examples:\n"
          "  faceident enroll people.db people/\n"
          "  faceident enroll people.db ada/ hello.mp4 --name 'Ada Lovelace'\n"
          "  faceident enroll people.db team.jpg --name 'Grace Hopper' --face 2\n"
          "  faceident enroll people.db --history history.db --group 4 --name 'Ada Lovelace'\n",
          options, .json = &tally.json, .uses_models = TRUE });
  guint64 face_number = 0;

  if (!arguments)
    return CLI_USAGE;
  if (face &&
      (params.aligned || !g_ascii_string_to_unsigned (face, 10, 1, G_MAXINT, &face_number, NULL))) {
    cli_message ("--face must be a number from 1, and does not go with --aligned");
    return CLI_USAGE;
  }

  g_autoptr (GError) error = NULL;
  g_autofree gchar *normalised = name ? fi_name_normalise (name, &error) : NULL;
  if (error)
    return cli_fail (error);
  params.name = normalised;
  params.face = face_number;

  const gchar *fault =
      enroll_group_find_fault (history, group, &params, g_strv_length (arguments) - 1);
  if (fault) {
    cli_message ("%s", fault);
    fputs ("Usage: faceident enroll GALLERY [PATH...]\n", stderr);
    return CLI_USAGE;
  }
  if (!history)
    return enroll (arguments[0], arguments + 1, &params);
  if (!enroll_group (arguments[0], history, group, &params, &error))
    return cli_fail (error);
  print_results (&tally);
  return CLI_DONE;
}
