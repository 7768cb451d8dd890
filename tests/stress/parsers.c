#include "parsers.h"

#include <math.h>

#include "face/subject.h"
#include "gallery/packing.h"
#include "image/photo.h"
#include "match/fused/model.h"
#include "match/papers/dsf.h"
#include "match/verdict.h"
#include "net/onnx/reader.h"
#include "net/tflite.h"
#include "support/support.h"
#include "track/zones.h"

#define DSF_REFERENCES 4
#define DSF_DIMENSIONS 2

/* A parser gives a result or an error, and never both. */
static gboolean
accepted (gconstpointer result, const GError *error)
{
  g_assert_true (!result != !error);
  g_assert_true (!error || g_utf8_validate (error->message, -1, NULL));
  return result != NULL;
}

static gchar *
as_text (GBytes *bytes)
{
  return g_strndup (g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes));
}

static GBytes *
sample_text (const gchar *text)
{
  return g_bytes_new_static (text, strlen (text));
}

/* Weights */

static GBytes *
sample_file (const gchar *name)
{
  g_autofree gchar *path = g_build_filename (fi_default_model_dir (), name, NULL);
  g_autofree gchar *fitted =
      g_build_filename (g_getenv ("FACEIDENT_SOURCE_DIR"), "models", name, NULL);
  g_autoptr (GError) error = NULL;
  GBytes *bytes = fi_model_load_file (g_str_has_suffix (name, ".model") ? fitted : path, &error);

  g_assert_no_error (error);
  return bytes;
}

static gboolean
accepted_graph (const FiGraph *graph, const GError *error)
{
  for (guint i = 0; graph && i < graph->n_outputs; i++)
    g_assert_true (graph->outputs[i] > 0 && graph->outputs[i] < graph->layers->len);
  return accepted (graph, error);
}

static gboolean
parse_tflite (const gchar *name, GBytes *bytes)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (FiGraph) graph = fi_tflite_read (bytes, &error);

  return accepted_graph (graph, error);
}

static gboolean
parse_onnx (const gchar *name, GBytes *bytes)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (FiGraph) graph = fi_onnx_read (bytes, &error);

  return accepted_graph (graph, error);
}

/* Models */

static gboolean
parse_parts_model (const gchar *name, GBytes *bytes)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (FiPartsModel) model = fi_parts_model_read (bytes, &error);

  return accepted (model, error);
}

static gboolean
parse_fused_model (const gchar *name, GBytes *bytes)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (FiFusedModel) model = fi_fused_model_read (bytes, &error);

  return accepted (model, error);
}

static const FiPortrait *
get_portrait (void)
{
  static FiPortrait *portrait;

  if (!portrait)
    portrait = fi_subject_load (fi_test_engine (), FI_TEST_HOPPER, 0, FALSE, NULL);
  g_assert_nonnull (portrait);
  return portrait;
}

static void
match (const FiMatcher *matcher, const FiPortrait *portrait, gconstpointer probe,
    gconstpointer template)
{
  FiTemplates templates = { 1, template, (guint32[]){ 0 }, 1 };
  FiMatch result;

  fi_match_probe (matcher, portrait, probe, &templates, 1, &result);
  g_assert_true (result.n_ranked <= 1);
  g_assert_true (result.n_ranked == 0 || (result.visible >= 0 && result.visible <= 1));
}

static GBytes *
make_template (const FiMatcher *matcher, const FiPortrait *portrait)
{
  gpointer template = g_malloc (matcher->template_bytes);

  g_assert_true (fi_matcher_make_template (matcher, fi_test_engine (), portrait, template, NULL));
  return g_bytes_new_take (template, matcher->template_bytes);
}

static void
match_with_itself (const FiMatcher *matcher, const FiPortrait *portrait)
{
  g_autoptr (GBytes) template = make_template (matcher, portrait);
  g_autofree gpointer probe = fi_matcher_make_probe (matcher, fi_test_engine (), portrait, NULL);

  match (matcher, portrait, probe, g_bytes_get_data (template, NULL));
}

static GBytes *
sample_model (const gchar *matcher)
{
  FiDsfFace references[DSF_REFERENCES];
  gfloat means[DSF_REFERENCES] = { 0.1f, 0.2f, 0.3f, 0.4f };
  gfloat weights[DSF_REFERENCES * DSF_DIMENSIONS] = { 1, 0, 0, 1, -1, 0.5f, 0.5f, -1 };
  FiDsfModel model = {
    .n_kept = FI_DSF_PIXELS / 2,
    .lambda = 0.2f,
    .usual = 0.5f,
    .references = references,
    .subspace = { DSF_REFERENCES, DSF_DIMENSIONS, means, weights },
  };

  for (guint i = 0; i < DSF_REFERENCES; i++)
    memset (&references[i], 60 * i, sizeof references[i]);
  for (guint i = 0; i < FI_CALIBRATION_QUANTILES; i++)
    model.calibration.quantiles[i] = i;
  return fi_dsf_model_pack (&model);
}

static gboolean
parse_model (const gchar *name, GBytes *bytes)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (FiMatcher) matcher = fi_matcher_open (name, fi_test_engine (), bytes, &error);
  g_autoptr (GBytes) smaller =
      fi_matcher_forget (name, bytes, (gboolean[DSF_REFERENCES]){ TRUE }, DSF_REFERENCES);
  g_autoptr (FiMatcher) reopened =
      smaller ? fi_matcher_open (name, fi_test_engine (), smaller, NULL) : NULL;

  g_assert_true (!smaller || reopened);
  if (matcher)
    match_with_itself (matcher, get_portrait ());
  return accepted (matcher, error);
}

/* What a gallery holds */

/* A matcher with its usual model, and the sample face as its probe. */
typedef struct {
  FiMatcher *matcher;
  gpointer probe;
} Bench;

static const Bench *
get_bench (const gchar *name)
{
  static GData *benches;
  Bench *bench = g_datalist_get_data (&benches, name);

  if (!bench) {
    g_autoptr (GBytes) model = g_str_equal (name, "dsf") ? sample_model (name) : NULL;

    bench = g_new (Bench, 1);
    bench->matcher = fi_matcher_open (name, fi_test_engine (), model, NULL);
    bench->probe = fi_matcher_make_probe (bench->matcher, fi_test_engine (), get_portrait (), NULL);
    g_datalist_set_data (&benches, name, bench);
  }
  return bench;
}

static GBytes *
sample_portrait (const gchar *matcher)
{
  return fi_portrait_pack (get_portrait (), NULL);
}

static gboolean
parse_portrait (const gchar *matcher, GBytes *bytes)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (FiPortrait) portrait = fi_portrait_unpack (bytes, &error);

  if (portrait) {
    fi_test_quality (portrait);
    match_with_itself (get_bench (matcher)->matcher, portrait);
  }
  return accepted (portrait, error);
}

static GBytes *
sample_template (const gchar *matcher)
{
  return make_template (get_bench (matcher)->matcher, get_portrait ());
}

static gboolean
parse_template (const gchar *matcher, GBytes *bytes)
{
  const Bench *bench = get_bench (matcher);

  if (g_bytes_get_size (bytes) != bench->matcher->template_bytes)
    return FALSE;
  match (bench->matcher, get_portrait (), bench->probe, g_bytes_get_data (bytes, NULL));
  return TRUE;
}

/* Only the structure round the pixels is ours to read, so these have none. */
static GBytes *
sample_container (const gchar *format)
{
#define EXIF "II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0\x06\0\0\0"
  static const gchar jpeg[] = "\xff\xd8\xff\xe0\0\x04\0\0\xff\xda\0\x02\0\0\0\xff\xd9";
  static const gchar png[] = "\x89PNG\r\n\x1a\n\0\0\0\026eXIf" EXIF "\0\0\0\0\0\0\0\0IEND\0\0\0\0";
  static const gchar webp[] = "RIFF\x22\0\0\0WEBPEXIF\x16\0\0\0" EXIF;

  if (g_str_equal (format, "jpeg"))
    return g_bytes_new_static (jpeg, sizeof jpeg - 1);
  if (g_str_equal (format, "png"))
    return g_bytes_new_static (png, sizeof png - 1);
  return g_bytes_new_static (webp, sizeof webp - 1);
}

static gboolean
parse_container (const gchar *format, GBytes *bytes)
{
  gsize size;
  gconstpointer data = g_bytes_get_data (bytes, &size);
  g_autoptr (FiPhotoFile) file = fmemopen ((gpointer) data, size, "rb");
  FiContainer container = fi_photo_inspect (file);

  g_assert_true (container.orientation <= 8);
  return !container.cut_short;
}

static gboolean
parse_name (const gchar *sample, GBytes *bytes)
{
  g_autofree gchar *text = as_text (bytes);
  g_autoptr (GError) error = NULL;
  g_autofree gchar *name = fi_name_normalise (text ? text : "", &error);
  g_autofree gchar *again = name ? fi_name_normalise (name, NULL) : NULL;

  g_assert_cmpstr (name, ==, again);
  return accepted (name, error);
}

/* Zones */

static gboolean
parse_zones (const gchar *sample, GBytes *bytes)
{
  const FiRect view = { 0, 0, 640, 480 };
  g_autofree gchar *text = as_text (bytes);
  g_autoptr (GError) error = NULL;
  g_autoptr (FiZones) zones = fi_zones_parse (text, &error);

  if (zones) {
    FiRect bounds = fi_zones_bounds (zones, view);
    FiPoint middle = { view.w / 2, view.h / 2 };

    g_assert_true (bounds.x >= 0 && bounds.w > 0 && bounds.x + bounds.w < view.w + 1);
    g_assert_true (bounds.y >= 0 && bounds.h > 0 && bounds.y + bounds.h < view.h + 1);
    g_assert_true (!fi_zones_contain (zones, view, middle) ||
        (fabsf (bounds.x + bounds.w / 2 - middle.x) < bounds.w / 2 + 1 &&
            fabsf (bounds.y + bounds.h / 2 - middle.y) < bounds.h / 2 + 1));
  }
  return accepted (zones, error);
}

const Parser *
parsers_of_kind (const gchar *kind)
{
  static const struct {
    const gchar *name;
    Parser parsers[13];
  } kinds[] = {
    { "weights",
        {
            { sample_file, parse_tflite, "face_detection_full_range.tflite" },
            { sample_file, parse_tflite, "face_landmark.tflite" },
            { sample_file, parse_onnx, "face_detection_yunet_2023mar_int8bq.onnx" },
            { sample_file, parse_onnx, "fr_feature.onnx" },
        } },
    { "models",
        {
            { sample_model, parse_model, "dsf" },
            { sample_file, parse_parts_model, "parts.model" },
            { sample_file, parse_fused_model, "fused.model" },
        } },
    { "gallery",
        {
            { sample_portrait, parse_portrait, "union" },
            { sample_portrait, parse_portrait, "dsf" },
            { sample_portrait, parse_portrait, "fused" },
            { sample_template, parse_template, "union" },
            { sample_template, parse_template, "dsf" },
            { sample_template, parse_template, "parts" },
            { sample_template, parse_template, "fused" },
            { sample_container, parse_container, "jpeg" },
            { sample_container, parse_container, "png" },
            { sample_container, parse_container, "webp" },
            { sample_text, parse_name, " Zoe\xcc\x88 O'Neill " },
        } },
    { "zones", { { sample_text, parse_zones, "0,0 0.5,0 0.5,1; 0.6,0.1 1,0.1 1e0,.9 0.6,0.9" } } },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (kinds); i++) {
    if (g_strcmp0 (kind, kinds[i].name) == 0)
      return kinds[i].parsers;
  }
  g_error ("set FACEIDENT_FUZZ to weights, models, gallery or zones");
}
