/* A key file whose keys are typed and bounded as properties are. Any line of it may hold a
 * password, so no message quotes a value, or a line that cannot be read. */
#pragma once

#include <gst/gst.h>

G_BEGIN_DECLS

typedef struct {
  GKeyFile *file;
  gchar *folder; /* Where its relative paths start. */
} ServeKeys;

/* @self starts as zeros. */
gboolean serve_keys_load (ServeKeys *self, const gchar *path, GError **error);
void serve_keys_clear (ServeKeys *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (ServeKeys, serve_keys_clear)

/* Makes @path absolute, unless it is a URI. */
gchar *serve_keys_resolve (const ServeKeys *self, const gchar *path);

/* Reads the section @heading, which may be missing. Returns the values of the @own keys, whose
 * floating specs end with NULL and are consumed. Any other key must be a property of the element
 * that @properties is named after, and is set in it. */
GstStructure *serve_keys_read (const ServeKeys *self, const gchar *heading, GParamSpec **own,
    GstStructure *properties, GError **error);

static inline GParamSpec *
serve_key_text (const gchar *name, const gchar *default_value)
{
  return g_param_spec_string (name, NULL, NULL, default_value, 0);
}

G_END_DECLS
