/* Makes a model directory for a user's own recognition network. */
#pragma once

#include "faceident/base.h"
#include "study/listener.h"

G_BEGIN_DECLS

#define FI_CALIBRATE_MIN_PEOPLE 40
#define FI_CALIBRATE_MIN_PEOPLE_TWICE 10 /* With two photos or more. */
#define FI_CALIBRATE_MAX_PHOTOS 20000

typedef struct {
  const gchar *network;        /* An ONNX file. */
  const gchar *const *folders; /* Of named photos. */
  const gchar *output;         /* The directory, which is made if it is missing. */
  const gchar *model_dir;      /* Where the other models come from; NULL for the default. */
  const FiListener *listener;
} FiCalibrateParams;

typedef struct {
  guint n_people, n_photos; /* That could be used. */
  guint n_values;           /* Of the network's embedding. */
  const gchar *levels;      /* How it was found to want its pixels. */
} FiCalibrateResult;

/* Writes nothing unless it succeeds. Fails with FI_ERROR_MODEL, FI_ERROR_UNTRAINED if the photos
 * are too few, FI_ERROR_LIMIT, or in G_FILE_ERROR. */
gboolean fi_calibrate (const FiCalibrateParams *params, FiCalibrateResult *result, GError **error);

G_END_DECLS
