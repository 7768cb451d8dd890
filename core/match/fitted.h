/* The file of a fitted model: a line of text, and then floats as IEEE 754 halves.
 *
 *   faceident KIND DEPENDS_ON SHA256
 *
 * KIND names the layout and its version, DEPENDS_ON is the checksum of a network that the model was
 * fitted to or "-", and SHA256 is of the halves. */
#pragma once

#include "faceident/base.h"

G_BEGIN_DECLS

/* A SHA-256 in hexadecimal. */
typedef gchar FiChecksum[65];

typedef struct {
  FiChecksum depends_on, checksum;
  gsize n_values;
  const guint8 *halves; /* In the file. */
} FiFitted;

/* Any bytes are safe to give. Fails with FI_ERROR_MODEL. */
gboolean fi_fitted_open (FiFitted *self, GBytes *file, const gchar *kind, GError **error);

/* Reads the next @n values, which it must have. They are all finite. */
void fi_fitted_take (FiFitted *self, gfloat *values, gsize n);

/* Sets the error for a file whose values do not make a model, and returns NULL. */
gpointer fi_fitted_refuse (GError **error);

/* @depends_on may be NULL. */
GBytes *fi_fitted_write (const gchar *kind, const gchar *depends_on, const gfloat *values, gsize n);

G_END_DECLS
