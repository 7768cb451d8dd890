#include "settings.h"

#include "elements.h"

#define MAX_THREADS 256

enum {
  PROP_GALLERY = 1,
  PROP_MATCHER,
  PROP_FALSE_ALARM_RATE,
  PROP_FACES,
  PROP_MIN_FACE_SIZE,
  PROP_EVERY_FRAME,
  PROP_TOP,
  PROP_ZONES,
  PROP_SOURCE_ID,
  PROP_N_THREADS,
  PROP_MODEL_DIR,
  N_PROPS
};

void
gst_fi_settings_install (GObjectClass *klass)
{
  static const GEnumValue faces[] = {
    { GST_FI_FACES_DETECT, "Search the picture", "detect" },
    { GST_FI_FACES_UPSTREAM, "Take the boxes that an earlier element attached", "upstream" },
    { 0 },
  };
  const FiAnalyzerParams defaults = FI_ANALYZER_PARAMS_INIT;
  GParamSpec *specs[N_PROPS] = {
    [PROP_GALLERY] = g_param_spec_string ("gallery", "Gallery",
        "A folder of photos, a gallery file or a PostgreSQL URI; with none, every face is unknown",
        NULL, GST_FI_PARAM_PLAYING),
    [PROP_MATCHER] = g_param_spec_string ("matcher", "Matcher",
        "How faces are compared: fused, parts, union or dsf", FI_DEFAULT_MATCHER,
        GST_FI_PARAM_PLAYING),
    [PROP_FALSE_ALARM_RATE] = g_param_spec_double ("false-alarm-rate", "False alarm rate",
        "The share of strangers who may be given a name, above 0 and below 1", 0, 1,
        defaults.false_alarm_rate, GST_FI_PARAM_PLAYING),
    [PROP_FACES] = g_param_spec_enum ("faces", "Faces", "Where the faces come from",
        g_enum_register_static ("GstFaceIdentFaces", faces), GST_FI_FACES_DETECT,
        GST_FI_PARAM_PLAYING),
    [PROP_MIN_FACE_SIZE] = g_param_spec_uint ("min-face-size", "Smallest face",
        "The smallest face to look for, in pixels", FI_SMALLEST_FACE_SIZE, FI_MAX_FRAME_SIDE,
        defaults.min_face_size, GST_FI_PARAM_PLAYING),
    [PROP_EVERY_FRAME] = g_param_spec_boolean ("every-frame", "Every frame",
        "Search and match every frame in full, rather than where tracks and motion call for it",
        defaults.every_frame, GST_FI_PARAM_PLAYING),
    [PROP_TOP] = g_param_spec_uint ("top", "Candidates", "How many candidates to list for a face",
        0, FI_MAX_TOP, defaults.top, GST_FI_PARAM_PLAYING),
    [PROP_ZONES] = g_param_spec_string ("zones", "Zones",
        "Polygons in fractions of the frame, \"0,0 0.5,0 0.5,1; ...\"; faces centred outside them "
        "are ignored",
        NULL, GST_FI_PARAM_PLAYING),
    [PROP_SOURCE_ID] = g_param_spec_string ("source-id", "Source id",
        "The camera's name in events; by default, the element's name", NULL, GST_FI_PARAM_READY),
    [PROP_N_THREADS] =
        g_param_spec_uint ("n-threads", "Threads", "Threads that analyse a frame; 0 is one a core",
            0, MAX_THREADS, defaults.n_threads, GST_FI_PARAM_READY),
    [PROP_MODEL_DIR] = g_param_spec_string ("model-dir", "Model directory",
        "A model directory; what it lacks is taken from the installed one", NULL,
        GST_FI_PARAM_READY),
  };

  g_object_class_install_properties (klass, N_PROPS, specs);
}

void
gst_fi_settings_init (GstFiSettings *self)
{
  *self = (GstFiSettings){
    .params = FI_ANALYZER_PARAMS_INIT,
    .matcher = g_strdup (FI_DEFAULT_MATCHER),
  };
}

void
gst_fi_settings_clear (GstFiSettings *self)
{
  g_free (self->zones);
  g_free (self->model_dir);
  g_free (self->gallery);
  g_free (self->matcher);
  g_free (self->source_id);
  *self = (GstFiSettings){ 0 };
}

void
gst_fi_settings_assign (GstFiSettings *self, const GstFiSettings *other)
{
  gst_fi_settings_clear (self);
  *self = *other;
  self->params.zones = self->zones = g_strdup (other->zones);
  self->params.model_dir = self->model_dir = g_strdup (other->model_dir);
  self->gallery = g_strdup (other->gallery);
  self->params.matcher = self->matcher = g_strdup (other->matcher);
  self->source_id = g_strdup (other->source_id);
}

void
gst_fi_settings_set (GstFiSettings *self, guint id, const GValue *value)
{
  switch (id) {
    case PROP_GALLERY:
      gst_fi_set_string (&self->gallery, value);
      break;
    case PROP_MATCHER:
      gst_fi_set_string (&self->matcher, value);
      break;
    case PROP_FALSE_ALARM_RATE:
      self->params.false_alarm_rate = g_value_get_double (value);
      break;
    case PROP_FACES:
      self->faces = g_value_get_enum (value);
      break;
    case PROP_MIN_FACE_SIZE:
      self->params.min_face_size = g_value_get_uint (value);
      break;
    case PROP_EVERY_FRAME:
      self->params.every_frame = g_value_get_boolean (value);
      break;
    case PROP_TOP:
      self->params.top = g_value_get_uint (value);
      break;
    case PROP_ZONES:
      gst_fi_set_string (&self->zones, value);
      self->params.zones = self->zones;
      break;
    case PROP_SOURCE_ID:
      gst_fi_set_string (&self->source_id, value);
      break;
    case PROP_N_THREADS:
      self->params.n_threads = g_value_get_uint (value);
      break;
    case PROP_MODEL_DIR:
      gst_fi_set_string (&self->model_dir, value);
      self->params.model_dir = self->model_dir;
      break;
  }
}

void
gst_fi_settings_get (const GstFiSettings *self, guint id, GValue *value, const gchar *name)
{
  switch (id) {
    case PROP_GALLERY:
      g_value_set_string (value, self->gallery);
      break;
    case PROP_MATCHER:
      g_value_set_string (value, self->matcher);
      break;
    case PROP_FALSE_ALARM_RATE:
      g_value_set_double (value, self->params.false_alarm_rate);
      break;
    case PROP_FACES:
      g_value_set_enum (value, self->faces);
      break;
    case PROP_MIN_FACE_SIZE:
      g_value_set_uint (value, self->params.min_face_size);
      break;
    case PROP_EVERY_FRAME:
      g_value_set_boolean (value, self->params.every_frame);
      break;
    case PROP_TOP:
      g_value_set_uint (value, self->params.top);
      break;
    case PROP_ZONES:
      g_value_set_string (value, self->zones);
      break;
    case PROP_SOURCE_ID:
      g_value_set_string (value, self->source_id ? self->source_id : name);
      break;
    case PROP_N_THREADS:
      g_value_set_uint (value, self->params.n_threads);
      break;
    case PROP_MODEL_DIR:
      g_value_set_string (value, self->model_dir ? self->model_dir : fi_default_model_dir ());
      break;
  }
}
