/**
 * SECTION:element-faceidentsrc
 *
 * Decodes a camera whose URI holds a password. It is a uridecodebin that takes the URI from the
 * environment, since every user of a machine can read a command line, and that keeps it out of the
 * messages on the bus, which gst-launch prints.
 *
 * |[
 * CAMERA=rtsp://viewer:secret@door/stream gst-launch-1.0 faceidentsrc ! videoconvert ! \
 *     faceident gallery=people/ ! faceidentlog ! fakesink
 * ]|
 */
#include "elements.h"
#include "workarounds.h"

#define DEFAULT_URI_VARIABLE "CAMERA"
#define HIDDEN "(hidden)"

/* The messages in which sources quote their location. */
#define QUOTING_MESSAGES \
  (GST_MESSAGE_ERROR | GST_MESSAGE_WARNING | GST_MESSAGE_INFO | GST_MESSAGE_PROGRESS | \
      GST_MESSAGE_ELEMENT)

enum {
  PROP_URI_VARIABLE = 1,
  PROP_URI,
};

static GstStaticPadTemplate src_template =
    GST_STATIC_PAD_TEMPLATE ("src_%u", GST_PAD_SRC, GST_PAD_SOMETIMES, GST_STATIC_CAPS_ANY);

#define GST_TYPE_FACE_IDENT_SRC (gst_face_ident_src_get_type ())
G_DECLARE_FINAL_TYPE (GstFaceIdentSrc, gst_face_ident_src, GST, FACE_IDENT_SRC, GstBin)

struct _GstFaceIdentSrc {
  GstBin parent;

  GstElement *decoder; /* The bin's one child, or NULL. Under the state lock. */

  /* Under the object lock. */
  gchar *uri_variable, *uri;
  GRegex *secrets; /* NULL until the first start. */
};

G_DEFINE_TYPE (GstFaceIdentSrc, gst_face_ident_src, GST_TYPE_BIN)
GST_ELEMENT_REGISTER_DEFINE (faceidentsrc, "faceidentsrc", GST_RANK_NONE, GST_TYPE_FACE_IDENT_SRC)

static void
gst_face_ident_src_set_property (GObject *object, guint id, const GValue *value, GParamSpec *spec)
{
  GstFaceIdentSrc *self = GST_FACE_IDENT_SRC (object);

  GST_OBJECT_LOCK (self);
  gst_fi_set_string (id == PROP_URI ? &self->uri : &self->uri_variable, value);
  GST_OBJECT_UNLOCK (self);
}

static void
gst_face_ident_src_get_property (GObject *object, guint id, GValue *value, GParamSpec *spec)
{
  GST_OBJECT_LOCK (object);
  g_value_set_string (value, GST_FACE_IDENT_SRC (object)->uri_variable);
  GST_OBJECT_UNLOCK (object);
}

/* Matches @uri, however malformed, and any URI that a source makes from it. All of each is secret,
 * since some cameras take their password in the path or the query. */
static GRegex *
match_secrets (const gchar *uri)
{
  g_autofree gchar *literal = g_regex_escape_string (uri, -1);
  g_autofree gchar *pattern = g_strconcat (literal, "|\\w+://\\S+", NULL);

  return g_regex_new (pattern, G_REGEX_RAW, 0, NULL);
}

static void
on_pad_added (GstElement *decoder, GstPad *pad, GstElement *self)
{
  gst_element_add_pad (self,
      gst_ghost_pad_new_from_template (
          GST_PAD_NAME (pad), pad, gst_element_get_pad_template (self, "src_%u")));
}

static void
on_pad_removed (GstElement *decoder, GstPad *pad, GstElement *self)
{
  g_autoptr (GstPad) ghost = gst_element_get_static_pad (self, GST_PAD_NAME (pad));

  if (ghost) {
    gst_pad_set_active (ghost, FALSE);
    gst_element_remove_pad (self, ghost);
  }
}

static gboolean
add_decoder (GstFaceIdentSrc *self)
{
  GST_OBJECT_LOCK (self);
  g_autofree gchar *variable = g_strdup (self->uri_variable);
  g_autofree gchar *given = g_strdup (self->uri);
  GST_OBJECT_UNLOCK (self);

  const gchar *uri = given || !variable ? given : g_getenv (variable);
  gboolean valid = uri && g_utf8_validate (uri, -1, NULL) && gst_uri_is_valid (uri);
  if (!valid && given) {
    GST_ELEMENT_ERROR (
        self, RESOURCE, SETTINGS, ("uri must be a URI, such as rtsp://HOST/PATH."), (NULL));
    return FALSE;
  }
  if (!valid) {
    /* The property itself may have been given the URI by mistake. */
    GST_ELEMENT_ERROR (self, RESOURCE, SETTINGS,
        ("The environment variable %s must hold a URI, such as rtsp://HOST/PATH.",
            variable && !strchr (variable, ':') ? variable : "that uri-variable names"),
        (NULL));
    return FALSE;
  }

  /* Set once it had a parent, the URI would be announced to the pipeline in a deep-notify. */
  self->decoder = gst_element_factory_make_full ("uridecodebin", "uri", uri, NULL);
  if (!self->decoder) {
    GST_ELEMENT_ERROR (self, CORE, MISSING_PLUGIN, ("uridecodebin is not installed."), (NULL));
    return FALSE;
  }

  GST_OBJECT_LOCK (self);
  g_clear_pointer (&self->secrets, g_regex_unref);
  self->secrets = match_secrets (uri);
  GST_OBJECT_UNLOCK (self);

  g_signal_connect (self->decoder, "pad-added", G_CALLBACK (on_pad_added), self);
  g_signal_connect (self->decoder, "pad-removed", G_CALLBACK (on_pad_removed), self);
  g_signal_connect_swapped (
      self->decoder, "no-more-pads", G_CALLBACK (gst_element_no_more_pads), self);
  return gst_bin_add (GST_BIN (self), self->decoder);
}

static GstStateChangeReturn
gst_face_ident_src_change_state (GstElement *element, GstStateChange transition)
{
  GstFaceIdentSrc *self = GST_FACE_IDENT_SRC (element);

  if (transition == GST_STATE_CHANGE_NULL_TO_READY && !self->decoder && !add_decoder (self))
    return GST_STATE_CHANGE_FAILURE;

  GstStateChangeReturn result =
      GST_ELEMENT_CLASS (gst_face_ident_src_parent_class)->change_state (element, transition);

  if (transition == GST_STATE_CHANGE_READY_TO_NULL)
    gst_bin_remove (GST_BIN (self), g_steal_pointer (&self->decoder));
  return result;
}

static gchar *
hide_in_text (const GRegex *secrets, const gchar *text)
{
  return text ? g_regex_replace_literal (secrets, text, -1, 0, HIDDEN, 0, NULL) : NULL;
}

static gboolean
hide_in_field (GQuark field, GValue *value, gpointer secrets)
{
  if (G_VALUE_HOLDS_STRING (value)) {
    g_value_take_string (value, hide_in_text (secrets, g_value_get_string (value)));
  } else if (G_VALUE_HOLDS (value, G_TYPE_ERROR) && g_value_get_boxed (value)) {
    const GError *error = g_value_get_boxed (value);
    g_autofree gchar *text = hide_in_text (secrets, error->message);

    g_value_take_boxed (value, g_error_new_literal (error->domain, error->code, text));
  } else if (GST_VALUE_HOLDS_STRUCTURE (value) && g_value_get_boxed (value)) {
    gst_structure_map_in_place (g_value_get_boxed (value), hide_in_field, secrets);
  }
  return TRUE;
}

static gboolean
gst_face_ident_src_post_message (GstElement *element, GstMessage *message)
{
  GstFaceIdentSrc *self = GST_FACE_IDENT_SRC (element);

  if (!GST_MESSAGE_TYPE_IS_EXTENDED (message) && (GST_MESSAGE_TYPE (message) & QUOTING_MESSAGES)) {
    message = gst_message_make_writable (message);
    GST_OBJECT_LOCK (self);
    if (self->secrets)
      gst_structure_map_in_place (
          gst_message_writable_structure (message), hide_in_field, self->secrets);
    GST_OBJECT_UNLOCK (self);
  }
  return gst_fi_post_message (element, message, gst_face_ident_src_parent_class);
}

static void
gst_face_ident_src_init (GstFaceIdentSrc *self)
{
  self->uri_variable = g_strdup (DEFAULT_URI_VARIABLE);
  GST_OBJECT_FLAG_SET (self, GST_ELEMENT_FLAG_SOURCE);
  gst_bin_set_suppressed_flags (GST_BIN (self), GST_ELEMENT_FLAG_SOURCE | GST_ELEMENT_FLAG_SINK);
}

static void
gst_face_ident_src_finalize (GObject *object)
{
  GstFaceIdentSrc *self = GST_FACE_IDENT_SRC (object);

  g_free (self->uri_variable);
  g_free (self->uri);
  g_clear_pointer (&self->secrets, g_regex_unref);
  G_OBJECT_CLASS (gst_face_ident_src_parent_class)->finalize (object);
}

static void
gst_face_ident_src_class_init (GstFaceIdentSrcClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);

  object_class->set_property = gst_face_ident_src_set_property;
  object_class->get_property = gst_face_ident_src_get_property;
  object_class->finalize = gst_face_ident_src_finalize;
  g_object_class_install_property (object_class, PROP_URI_VARIABLE,
      g_param_spec_string ("uri-variable", "URI variable",
          "The name of the environment variable that holds the URI", DEFAULT_URI_VARIABLE,
          G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS));
  g_object_class_install_property (object_class, PROP_URI,
      g_param_spec_string ("uri", "URI",
          "The URI itself, for applications; it cannot be read back, and overrides uri-variable",
          NULL, G_PARAM_WRITABLE | G_PARAM_STATIC_STRINGS));

  gst_element_class_set_static_metadata (element_class, "Camera with a password",
      "Generic/Bin/Source", "Decodes a URI from the environment, and keeps it out of messages",
      GST_FI_AUTHOR);
  gst_element_class_add_static_pad_template (element_class, &src_template);
  element_class->change_state = gst_face_ident_src_change_state;
  element_class->post_message = gst_face_ident_src_post_message;
}
