/* Galleries: who may be named. A gallery is a folder of photos or one SQLite file. */
#pragma once

#include <gio/gio.h>

#include "faceident/batch.h"
#include "faceident/image.h"

G_BEGIN_DECLS

/* An open gallery; one thread at a time. Any number of them, in any processes, may use one file.
 * Each change is on the disk, whole, when its call returns or reports it. */
typedef struct _FiGallery FiGallery;

typedef enum {
  FI_OPEN_READ,   /* A folder or a file. */
  FI_OPEN_CHANGE, /* A file that can be written. */
  FI_OPEN_CREATE, /* Likewise, and it is made if it is missing. */
} FiOpenMode;

/* @model_dir may be NULL for the default. Fails with FI_ERROR_NOT_FOUND, FI_ERROR_READ_ONLY or
 * FI_ERROR_GALLERY, and leaves a file that it refuses as it was. */
FI_API FiGallery *fi_gallery_open (
    const gchar *path, FiOpenMode mode, const gchar *model_dir, GError **error);
FI_API void fi_gallery_free (FiGallery *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (FiGallery, fi_gallery_free)

/* Returns an array of FiEntry, in order of name, with those that have none last. A folder's photos
 * are listed without being decoded. */
FI_API GPtrArray *fi_gallery_list (FiGallery *self, GError **error);

/* The people of a gallery, ready for one matcher, and kept up to date by a thread of the library's
 * own. Rosters of one gallery and matcher share their memory. Any thread may call. */
typedef struct _FiRoster FiRoster;

/* Returns at once, while the gallery at @path loads. NULL for @matcher or @model_dir means the
 * default. */
FI_API FiRoster *fi_roster_new (const gchar *path, const gchar *matcher, const gchar *model_dir);
FI_API FiRoster *fi_roster_ref (FiRoster *self);
/* Never waits for a load in progress. */
FI_API void fi_roster_unref (FiRoster *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (FiRoster, fi_roster_unref)

/* Whether the first load has ended, well or badly, so that fi_roster_wait() would not block. */
FI_API gboolean fi_roster_is_ready (FiRoster *self);

/* Waits for the first load, and fails as it did, or with G_IO_ERROR_CANCELLED. */
FI_API gboolean fi_roster_wait (FiRoster *self, GCancellable *cancellable, GError **error);

/* Takes the oldest warning that this roster has not given yet (a photo skipped; a gallery empty,
 * deleted or unreadable), or returns NULL. Cheap enough to call for every frame. */
FI_API GError *fi_roster_pop_warning (FiRoster *self);

G_END_DECLS
