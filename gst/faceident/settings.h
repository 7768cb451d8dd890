/* The properties of faceident. */
#pragma once

#include <gst/gst.h>

#include "faceident.h"

G_BEGIN_DECLS

typedef enum {
  GST_FI_FACES_DETECT,
  GST_FI_FACES_UPSTREAM,
} GstFiFaces;

typedef struct {
  FiAnalyzerParams params; /* Its strings are the two below. */
  gchar *zones, *model_dir;
  gchar *gallery, *matcher, *source_id;
  GstFiFaces faces;
} GstFiSettings;

void gst_fi_settings_install (GObjectClass *klass);

void gst_fi_settings_init (GstFiSettings *self);
void gst_fi_settings_clear (GstFiSettings *self);
/* Replaces @self, which is initialised or zeroed, with a copy of @other. */
void gst_fi_settings_assign (GstFiSettings *self, const GstFiSettings *other);

void gst_fi_settings_set (GstFiSettings *self, guint id, const GValue *value);
/* @name is the element's. */
void gst_fi_settings_get (const GstFiSettings *self, guint id, GValue *value, const gchar *name);

G_END_DECLS
