/* Finds and names the faces in a photo. */
#pragma once

#include "report.h"
#include "track/zones.h"

G_BEGIN_DECLS

typedef struct {
  FiSighting sighting; /* It owns its verdict. */
  FiSample *sample;    /* NULL, as the verdict is, past FI_MAX_MATCHED_FACES. */
} FiStillFace;

typedef struct {
  gboolean aligned; /* The picture is one face crop, and is not searched. */
  guint min_face_size;
  const FiZones *zones; /* NULL for everywhere. */
} FiStillParams;

/* Returns an array of FiStillFace, from left to right. Fails with FI_ERROR_NO_FACE if a picture
 * that is said to be aligned is no face crop, and with FI_ERROR_PARAMS if the gallery can be
 * compared only with crops. */
GArray *fi_still_analyse (const FiMatchContext *context, const FiImage *image,
    const FiStillParams *params, GError **error);

G_END_DECLS
