/* GstFaceIdentMeta: a custom meta that holds a frame's faces, and follows the frame when it is
 * copied or scaled. docs/elements.md lists its fields. */
#pragma once

#include <gst/gst.h>

#include "faceident.h"

G_BEGIN_DECLS

#define GST_FI_META_NAME "GstFaceIdentMeta"

/* A redactor answers a custom query of this name, and so asks for a thorough search. */
#define GST_FI_THOROUGH_QUERY "GstFaceIdentThorough"

/* What the meta says of a frame. */
typedef struct {
  FiResult result; /* Without events. */
  const gchar *source;
  gint width, height; /* Of the picture that the boxes refer to. */
  gboolean thorough;  /* Analysed as redaction needs. */
  gboolean displaced; /* The picture has since been flipped, cropped or given borders. */
} GstFiFindings;

/* Any thread may call, any number of times. */
void gst_fi_meta_register (void);

/* Puts the meta on @buffer, in place of any that was there. @roi_ids has an id for each face. */
void gst_fi_meta_write (GstBuffer *buffer, const GstFiFindings *findings, const gint *roi_ids);

/* Returns NULL if @buffer has no such meta. The strings belong to the meta. */
GstFiFindings *gst_fi_meta_read (GstBuffer *buffer);
void gst_fi_findings_free (GstFiFindings *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstFiFindings, gst_fi_findings_free)

/* Likewise for an element that can go on without the meta. If it is missing and *@warned is FALSE,
 * posts a warning and sets *@warned. */
GstFiFindings *gst_fi_meta_read_or_warn (GstBuffer *buffer, GstElement *element, gboolean *warned);

/* A structure with the fields of a JSON face. */
GstStructure *gst_fi_face_to_structure (const FiFace *face);

G_END_DECLS
