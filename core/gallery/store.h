/* An open gallery from the inside: its portraits, its trained models, and the table of calls behind
 * which a folder and a file look alike. */
#pragma once

#include "faceident/gallery.h"
#include "match/matcher.h"
#include "sql/sql.h"

G_BEGIN_DECLS

/* The gallery's own engine, made on first use. Fails with FI_ERROR_MODEL. */
FiEngine *fi_gallery_get_engine (FiGallery *self, GError **error);

/* The portrait behind one of fi_gallery_list()'s entries, or a snapshot's. Any number of threads
 * may call this at once. Fails with FI_ERROR_NOT_FOUND if the photo has been removed since. */
FiPortrait *fi_gallery_read_portrait (
    FiGallery *self, FiEngine *engine, const FiEntry *entry, GError **error);

/* One of the faces that a trained model holds. */
typedef struct {
  const gchar *name;
  gint64 photo_id; /* 0 for a face that is not one of the gallery's photos. */
} FiReference;

/* Replaces the model of @matcher, whose reference faces are @references in their order. Removing a
 * person or a photo later takes their faces out of it. Fails with FI_ERROR_NOT_FOUND if one of the
 * photos has been removed already. */
gboolean fi_gallery_write_model (FiGallery *self, const gchar *matcher, GBytes *trained,
    const FiReference *references, guint n_references, GError **error);

/* Sets @trained, for fi_matcher_open(), to the model of @matcher or to NULL. */
gboolean fi_gallery_read_model (
    FiGallery *self, const gchar *matcher, GBytes **trained, GError **error);

/* Either may be NULL. */
static inline gboolean
fi_models_equal (GBytes *a, GBytes *b)
{
  return a && b ? g_bytes_equal (a, b) : a == b;
}

/* Room for the template of each of @entries, and which of them are there. */
typedef struct {
  const FiMatcher *matcher;
  GPtrArray *entries;
  guint8 *data;
  gboolean *present;
} FiTemplateSlots;

static inline guint8 *
fi_template_slot (const FiTemplateSlots *slots, guint index)
{
  return slots->data + index * slots->matcher->template_bytes;
}

typedef struct {
  /* As fi_gallery_list() and fi_gallery_read_portrait(), but that the latter is still packed. */
  GPtrArray *(*list) (FiGallery *self, GError **error);
  GBytes *(*read_portrait) (
      FiGallery *self, FiEngine *engine, const FiEntry *entry, GError **error);

  /* The rest are NULL for a store that keeps nothing but photos. */
  gboolean (*read_model) (FiGallery *self, const gchar *matcher, GBytes **trained, GError **error);
  /* Fills the empty slots that it can. */
  gboolean (*read_templates) (FiGallery *self, FiTemplateSlots *slots, GError **error);
  /* Keeps the templates in the slots at @indices, made with @trained, if that can be done now. */
  void (*cache_templates) (
      FiGallery *self, const FiTemplateSlots *slots, const GArray *indices, GBytes *trained);
  /* Appends a sentence to @faults for each fault in what the store holds. */
  void (*verify) (FiGallery *self, GPtrArray *faults);
} FiStoreClass;

extern const FiStoreClass fi_folder_store, fi_file_store;

struct _FiGallery {
  const FiStoreClass *store;
  gchar *path; /* For messages: a URI has lost its password. */
  gchar *model_dir;
  FiEngine *engine;
  FiSql *database; /* NULL for a folder. */
  gboolean is_on_server;
};

/* Whether @error, met while working on one photo, is no fault of that photo's. It may be NULL. */
static inline gboolean
fi_error_is_general (const GError *error)
{
  return g_error_matches (error, FI_ERROR, FI_ERROR_MODEL) ||
      g_error_matches (error, FI_ERROR, FI_ERROR_GALLERY) ||
      g_error_matches (error, FI_ERROR, FI_ERROR_UNAVAILABLE) ||
      g_error_matches (error, FI_ERROR, FI_ERROR_READ_ONLY);
}

/* Fails with FI_ERROR_READ_ONLY for a folder. */
gboolean fi_gallery_check_is_file (const FiGallery *self, GError **error);

/* Changes whenever a photo in the folder does, or comes or goes. 0 if @path is no folder. */
guint64 fi_folder_fingerprint (const gchar *path);

/* As fi_gallery_list(), for a database. Reads only the people whose ids are in @changed, and takes
 * the rest from the two arrays of FiEntry that an earlier listing was split into. */
GPtrArray *fi_gallery_list_again (FiGallery *self, const GPtrArray *used, const GPtrArray *skipped,
    GArray *changed, GError **error);

G_END_DECLS
