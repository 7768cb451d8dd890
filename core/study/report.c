#include "study/report.h"

#include <math.h>

#include "study/drawing.h"
#include "study/plot.h"

#define THUMBNAIL_SIDE 112
#define THUMBNAIL_FACES 1.7f
#define N_EXAMPLES 7
#define N_MISTAKES 4
#define MAX_ROWS_WITH_MISTAKES 4 /* Under each condition; a sweep has many rows alike. */

static const gchar head[] =
    "<!DOCTYPE html>\n<html lang='en'><head><meta charset='utf-8'>\n"
    "<meta name='viewport' content='width=device-width'>\n"
    "<title>faceident evaluation</title>\n<style>\n"
    "body { font: 15px/1.45 system-ui, sans-serif; color: #1c1e21; background: #fff;\n"
    "  max-width: 1040px; margin: 2em auto; padding: 0 1em }\n"
    "h2 { margin-top: 2em; border-bottom: 1px solid #d5d8dc }\n"
    "h3 { font-size: 1em; margin: 1.2em 0 0.4em }\n"
    "table { border-collapse: collapse; font-size: 13px; font-variant-numeric: tabular-nums }\n"
    "th, td { padding: 3px 10px; text-align: right; white-space: nowrap }\n"
    "th:nth-child(-n+2), td:nth-child(-n+2), .grouped tr > :nth-child(3) { text-align: left }\n"
    "tr:nth-child(even) { background: #f2f4f6 }\n"
    "svg { max-width: 100%; font-size: 12px }\n"
    ".rule { stroke: #dfe2e6 }\n"
    ".row { display: flex; flex-wrap: wrap; align-items: start; gap: 12px 18px; margin: 12px 0;\n"
    "  overflow-x: auto }\n"
    "figure { margin: 0; width: 228px; font-size: 12px; overflow-wrap: anywhere }\n"
    "figure img { margin-right: 2px }\n"
    "</style></head><body>\n<h1>faceident evaluation</h1>\n";

/* A square around the subject, or the whole of @picture if there is none. */
static FiPicture *
cut_thumbnail (const FiScene *scene, const FiPicture *picture)
{
  const FiImage *photo = fi_photo_get_image (scene->photo);
  FiRect rect = fi_view_bounds (photo);
  gfloat shrinking = picture->width / rect.w, side = MAX (rect.w, rect.h);

  if (scene->subject && !scene->params.aligned) {
    rect = fi_portrait_locate (scene->subject).rect;
    side = MIN (side, THUMBNAIL_FACES * rect.w);
  }

  FiPicture *thumbnail = fi_picture_new (THUMBNAIL_SIDE, THUMBNAIL_SIDE);
  g_autoptr (cairo_surface_t) target = fi_drawing_wrap (thumbnail),
                              source = fi_drawing_wrap (picture);
  g_autoptr (cairo_t) cr = cairo_create (target);
  FiPoint centre = fi_rect_centre (rect);
  gdouble scale = THUMBNAIL_SIDE / (side * shrinking);

  cairo_set_source_rgb (cr, 0.9, 0.9, 0.9);
  cairo_paint (cr);
  cairo_translate (cr, THUMBNAIL_SIDE / 2.0, THUMBNAIL_SIDE / 2.0);
  cairo_scale (cr, scale, scale);
  cairo_set_source_surface (cr, source, -centre.x * shrinking, -centre.y * shrinking);
  cairo_paint (cr);
  return thumbnail;
}

/* A photo that can no longer be read is left out. */
static void
add_photo (GString *page, const FiEvaluation *evaluation, guint photo, const FiCondition *condition)
{
  const gchar *file = fi_protocol_photo (evaluation->protocol, photo)->file;
  g_autoptr (FiScene) scene = fi_scene_load (&evaluation->scene, file, NULL);

  if (!scene)
    return;

  g_autoptr (FiPicture) picture =
      fi_scene_render (scene, condition, fi_evaluation_seed (evaluation, photo));
  g_autoptr (FiPicture) thumbnail = cut_thumbnail (scene, picture);
  FiImage image = fi_picture_as_image (thumbnail);
  g_autoptr (GBytes) jpeg = fi_image_to_jpeg (&image, NULL);
  if (!jpeg)
    return;

  g_autofree gchar *data = g_base64_encode (g_bytes_get_data (jpeg, NULL), g_bytes_get_size (jpeg));
  g_autofree gchar *title = g_filename_display_basename (file);
  fi_markup_append (page, "<img alt='%s' title='%s' src='data:image/jpeg;base64,%s'>",
      fi_protocol_name (evaluation->protocol, photo), title, data);
}

static void
add_table (GString *page, const FiEvaluation *evaluation, const GArray *rows)
{
  g_autofree gchar *legend = fi_tally_legend (evaluation, rows);
  g_autoptr (GArray) lines = fi_tally_list_lines (evaluation, rows);

  fi_markup_append (page, "<p>%s</p>\n<div class='row'><table class='%s'>\n<tr>", legend,
      evaluation->groups ? "grouped" : "whole");
  for (const gchar *const *heading = fi_tally_headings (evaluation); *heading; heading++)
    fi_markup_append (page, "<th>%s</th>", *heading);
  for (guint i = 0; i < lines->len; i++) {
    g_auto (GStrv) cells = fi_tally_cells (evaluation, &g_array_index (lines, FiLine, i));

    g_string_append (page, "</tr>\n<tr>");
    for (gchar **cell = cells; *cell; cell++)
      fi_markup_append (page, "<td>%s</td>", *cell);
  }
  g_string_append (page, "</tr>\n</table></div>\n");
}

static void
add_examples (GString *page, const FiEvaluation *evaluation, const FiRow *row)
{
  g_autoptr (GHashTable) shown = g_hash_table_new (NULL, NULL);
  guint n_examples = MIN (N_EXAMPLES, row->trials->len);

  g_string_append (page, "<div class='row'>");
  for (gsize i = 0; i < n_examples; i++) {
    guint photo = g_array_index (row->trials, FiTrial, i * row->trials->len / n_examples).photo;

    if (g_hash_table_add (shown, GUINT_TO_POINTER (photo)))
      add_photo (page, evaluation, photo, row->condition);
  }
  g_string_append (page, "</div>\n");
}

static void
add_plots (GString *page, const FiEvaluation *evaluation, const FiRow *rows, guint n_rows)
{
  g_autofree FiTally *tallies = g_new0 (FiTally, n_rows);

  for (guint i = 0; i < n_rows; i++)
    tallies[i] = fi_tally (evaluation, &(FiLine){ .row = &rows[i] });
  g_string_append (page, "<div class='row'>");
  fi_plot_rank1 (page, rows, tallies, n_rows);
  if (tallies[0].n_probes > 0 && tallies[0].n_strangers > 0)
    fi_plot_curves (page, tallies, n_rows);
  g_string_append (page, "</div>\n");
}

/* The highest score that a person not yet @shown got against somebody else. */
static const FiTrial *
find_worst (const FiProtocol *protocol, const GArray *trials, GHashTable *shown)
{
  const FiTrial *worst = NULL;

  for (guint i = 0; i < trials->len; i++) {
    const FiTrial *trial = &g_array_index (trials, FiTrial, i);

    if (trial->matched != FI_NO_PHOTO && !trial->right && isfinite (trial->score) &&
        (!worst || trial->score > worst->score) &&
        !g_hash_table_contains (shown, fi_protocol_name (protocol, trial->photo)))
      worst = trial;
  }
  return worst;
}

static void
add_mistake (GString *page, const FiEvaluation *evaluation, const FiRow *row, const FiTrial *trial)
{
  FiCondition enrolment = fi_evaluation_enrolment (evaluation, row->condition);

  g_string_append (page, "<figure>");
  add_photo (page, evaluation, trial->photo, row->condition);
  add_photo (page, evaluation, trial->matched, &enrolment);
  fi_markup_append (page, "<figcaption><bdi>%s</bdi> (%s) was nearest to <bdi>%s</bdi>",
      fi_protocol_name (evaluation->protocol, trial->photo),
      trial->enrolled ? "enrolled" : "a stranger",
      fi_protocol_name (evaluation->protocol, trial->matched));
  if (row->method->calibrated)
    fi_markup_append (page, ": score %.1f, %s at a rate of %g", trial->score,
        trial->statuses[0] == FI_STATUS_KNOWN ? "named" : "not named", evaluation->rates[0]);
  g_string_append (page, "</figcaption></figure>\n");
}

static void
add_mistakes (GString *page, const FiEvaluation *evaluation, const FiRow *row)
{
  g_autoptr (GHashTable) shown = g_hash_table_new (NULL, NULL);
  const FiTrial *worst;

  fi_markup_append (
      page, "<h3>The worst mistakes of %s</h3>\n<div class='row'>", row->method->label);
  while (g_hash_table_size (shown) < N_MISTAKES &&
      (worst = find_worst (evaluation->protocol, row->trials, shown))) {
    g_hash_table_add (shown, (gpointer) fi_protocol_name (evaluation->protocol, worst->photo));
    add_mistake (page, evaluation, row, worst);
  }
  if (g_hash_table_size (shown) == 0)
    g_string_append (page, "No face was nearest to somebody else.");
  g_string_append (page, "</div>\n");
}

gboolean
fi_report_write (
    const FiEvaluation *evaluation, const GArray *rows, const gchar *path, GError **error)
{
  g_autoptr (GString) page = g_string_new (head);
  guint n_methods = evaluation->methods->len;

  add_table (page, evaluation, rows);
  for (guint first = 0; first < rows->len; first += n_methods) {
    const FiRow *section = &g_array_index (rows, FiRow, first);

    fi_markup_append (page, "<h2>Condition: %s</h2>\n", section->condition->label);
    add_examples (page, evaluation, section);
    add_plots (page, evaluation, section, n_methods);
    for (guint i = 0; i < MIN (n_methods, MAX_ROWS_WITH_MISTAKES); i++)
      add_mistakes (page, evaluation, &section[i]);
  }
  g_string_append (page, "</body></html>\n");
  return g_file_set_contents_full (
      path, page->str, page->len, G_FILE_SET_CONTENTS_NONE, 0666, error);
}
