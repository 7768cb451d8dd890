/* Errors, limits and defaults that the whole library shares. */
#pragma once

#include <glib.h>

G_BEGIN_DECLS

#define FI_API __attribute__ ((visibility ("default")))

#define FI_MAX_FRAME_SIDE 8192
#define FI_MAX_PHOTO_PIXELS 250000000
#define FI_MAX_NAME_BYTES 256
#define FI_MAX_MATCHED_FACES 256 /* In one picture; the rest are reported as uncertain. */

#define FI_DEFAULT_MATCHER "fused"
#define FI_DEFAULT_FALSE_ALARM_RATE 0.001
#define FI_DEFAULT_MIN_FACE_SIZE 48
#define FI_SMALLEST_FACE_SIZE 16 /* The least that min_face_size may be. */

#define FI_ERROR (fi_error_quark ())
FI_API GQuark fi_error_quark (void);

typedef enum {
  FI_ERROR_PARAMS,      /* A setting is out of range or malformed. */
  FI_ERROR_LIMIT,       /* The input is past one of the limits above. */
  FI_ERROR_MODEL,       /* Weights are missing or damaged. */
  FI_ERROR_PHOTO,       /* A file cannot be read as a picture. */
  FI_ERROR_NO_FACE,     /* A photo has no face that can be used. */
  FI_ERROR_AMBIGUOUS,   /* A photo has several faces, and none is plainly its subject. */
  FI_ERROR_NAME,        /* A name is empty, is not text, or is taken. */
  FI_ERROR_NOT_FOUND,   /* No such gallery, person or photo. */
  FI_ERROR_GALLERY,     /* A gallery is damaged, of a later format, or cannot be read or written. */
  FI_ERROR_READ_ONLY,   /* A change was asked of a folder or of a read-only file. */
  FI_ERROR_UNTRAINED,   /* The matcher needs `faceident train`, or more photos for it. */
  FI_ERROR_HISTORY,     /* A history is damaged, of a later format, or cannot be read or written. */
  FI_ERROR_UNAVAILABLE, /* A database server cannot be reached just now. */
  FI_ERROR_DOUBTFUL,    /* Only ever a warning: a gallery works, but its names may be mixed up. */
} FiError;

/**
 * fi_location_describe:
 * @location: (type filename): the path or URI of a gallery or a history
 *
 * Returns: (type filename): @location without any password: fit for a message
 */
FI_API gchar *fi_location_describe (const gchar *location);

/**
 * fi_matcher_names:
 *
 * Returns: (transfer none) (array zero-terminated=1): the names of the matchers
 */
FI_API const gchar *const *fi_matcher_names (void);

/* Fails with FI_ERROR_PARAMS, listing the matchers, unless @name is one. */
FI_API gboolean fi_matcher_check_name (const gchar *name, GError **error);

/**
 * fi_default_model_dir:
 *
 * Returns: (type filename): where the weights are sought when no folder is given:
 *   $FACEIDENT_MODEL_DIR, or else the installed folder
 */
FI_API const gchar *fi_default_model_dir (void);

/**
 * fi_model_dir_get_notice:
 * @model_dir: (type filename) (nullable): %NULL for the default
 *
 * Returns: (nullable): if @model_dir gives only the basic set of models, a sentence that says so
 *   and how to get the full one, for g_free()
 */
FI_API gchar *fi_model_dir_get_notice (const gchar *model_dir);

G_END_DECLS
