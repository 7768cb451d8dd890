/* The JPEG pictures that the service shows. */
#pragma once

#include "face/portrait.h"

G_BEGIN_DECLS

/* All of @image, upright, and shrunk to fit a screen. */
GBytes *serve_picture_of_frame (const FiImage *image, GError **error);

/* The face at @box in @image, with its hair and chin. */
GBytes *serve_picture_of_face (const FiImage *image, FiBox box, GError **error);

/* Likewise for the face in @portrait. */
GBytes *serve_picture_of_portrait (const FiPortrait *portrait, GError **error);

/* For JSON: @jpeg as a data: URL. */
gchar *serve_picture_to_url (GBytes *jpeg);

G_END_DECLS
