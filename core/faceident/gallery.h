/* Galleries: who may be named. A gallery is a folder of photos, one SQLite file, or part of a
 * PostgreSQL database, for which a libpq URI stands in place of a path. Any call on the last may
 * fail with FI_ERROR_UNAVAILABLE. */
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

/**
 * fi_gallery_open: (constructor)
 * @path: (type filename):
 * @model_dir: (type filename) (nullable): %NULL for the default
 *
 * Fails with FI_ERROR_NOT_FOUND, FI_ERROR_READ_ONLY or FI_ERROR_GALLERY, and leaves a file that it
 * refuses as it was.
 */
FI_API FiGallery *fi_gallery_open (
    const gchar *path, FiOpenMode mode, const gchar *model_dir, GError **error);

/**
 * fi_gallery_free: (skip)
 */
FI_API void fi_gallery_free (FiGallery *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (FiGallery, fi_gallery_free)

/**
 * fi_gallery_list:
 *
 * A folder's photos are listed without being decoded.
 *
 * Returns: (transfer container) (element-type FiEntry): in order of name, with those that have none
 *   last
 */
FI_API GPtrArray *fi_gallery_list (FiGallery *self, GError **error);

typedef enum {
  FI_FINDING_DAMAGE,      /* Part of the file, or a photo in a folder, cannot be used. */
  FI_FINDING_POOR_PHOTO,  /* The face is small, dark, blurred or turned. */
  FI_FINDING_ODD_PHOTO,   /* It does not look like the rest of its person. */
  FI_FINDING_SAME_PERSON, /* Two names look like one person. */
  FI_FINDING_SECOND_FACE, /* Only at enrolment: the photo plainly shows somebody else too. */
} FiFindingKind;

typedef struct {
  FiFindingKind kind;
  const FiEntry *entry; /* NULL for damage that is not one photo's. */
  const FiEntry *other; /* For FI_FINDING_SAME_PERSON, the photo under the other name. */
  const gchar *message;

  /*< private >*/
  gpointer reserved[4];
} FiFinding;

typedef struct {
  const gchar *name; /* Whose the photos are. With NULL, their paths say: see FI_FIND_NAMED. */
  guint face;        /* Which face, from 1 at the left; 0 for the plainly dominant one. */
  gboolean aligned;  /* Each picture is one face crop, and is not searched. */
  /* If set, hears of each photo in order, once it is safe on the disk or was refused with
   * entry->error. @repeated says that the gallery had it already. */
  void (*report) (const FiEntry *entry, gboolean repeated, gpointer data);
  gpointer data;
  /* If set, hears what is doubtful about the photos that were taken, which are then compared with
   * the whole gallery. Each message names the photo or the people, and the remedy. */
  void (*warn) (const FiFinding *finding, gpointer data);

  /*< private >*/
  GPtrArray *warnings; /* For fi_enroll_params_keep_warnings(). Each copy has a reference. */
  gpointer reserved[2];
} FiEnrollParams;

/**
 * fi_gallery_enroll_files: (skip)
 *
 * Enrols the photos among @entries, from fi_find_photos(), on every core, and fills in their names,
 * ids and errors. A photo that is refused is no failure. After a failure, such as a full disk, the
 * photos that were reported are still enrolled.
 */
FI_API gboolean fi_gallery_enroll_files (
    FiGallery *self, GPtrArray *entries, const FiEnrollParams *params, GError **error);

/**
 * fi_gallery_enroll_image:
 * @file: (type filename) (nullable):
 *
 * Enrols a face in @image as params->name, with @file as a note of where it came from. Returns the
 * photo's id, or 0. Fails with FI_ERROR_NO_FACE or FI_ERROR_AMBIGUOUS if the picture is refused.
 */
FI_API gint64 fi_gallery_enroll_image (FiGallery *self, const FiImage *image, const gchar *file,
    const FiEnrollParams *params, GError **error);

/* Watches a video of one person, to enrol a few good frames of them that are unlike each other. */
typedef struct _FiAudition FiAudition;

/* params->name must be set. Copies @params, and keeps @gallery open. */
FI_API FiAudition *fi_audition_new (
    FiGallery *gallery, const FiEnrollParams *params, GError **error);

/**
 * fi_audition_free: (skip)
 */
FI_API void fi_audition_free (FiAudition *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (FiAudition, fi_audition_free)

/* Give it every frame, in order: it looks at few of them, and keeps no pointer to any. @time_ns may
 * be G_MAXUINT64 if unknown. A frame without a usable face is no failure. */
FI_API gboolean fi_audition_add_frame (
    FiAudition *self, const FiImage *frame, guint64 time_ns, GError **error);

/**
 * fi_audition_enroll:
 * @file: (type filename) (nullable):
 *
 * Enrols the person whom most of the frames so far are of, with @file as a note of the source.
 * Fails as fi_gallery_enroll_image() does if there is no such person.
 */
FI_API gboolean fi_audition_enroll (FiAudition *self, const gchar *file, GError **error);

/* Keeps the person's id. Fails with FI_ERROR_NOT_FOUND, or FI_ERROR_NAME if @new_name is taken. */
FI_API gboolean fi_gallery_rename (
    FiGallery *self, const gchar *name, const gchar *new_name, GError **error);

/* Gives the photos of @name to @into, who keeps their id; @name is then nobody's. A photo that both
 * had is kept once. Fails with FI_ERROR_NOT_FOUND, or FI_ERROR_NAME if the two are one. */
FI_API gboolean fi_gallery_merge (
    FiGallery *self, const gchar *name, const gchar *into, GError **error);

/**
 * fi_gallery_remove:
 * @n_erased: (out) (optional):
 *
 * Erases one of a person's photos or, with 0 for @photo_id, all of them, so that nothing made from
 * them is left in the file. A person goes with their last photo. Fails with FI_ERROR_NOT_FOUND.
 */
FI_API gboolean fi_gallery_remove (
    FiGallery *self, const gchar *name, gint64 photo_id, guint *n_erased, GError **error);

/**
 * FiProgress:
 * @data: (closure):
 *
 * Hears that @done of @total photos have been dealt with.
 */
typedef void (*FiProgress) (guint done, guint total, gpointer data);

/**
 * FiCheckParams: (skip)
 */
typedef struct {
  const gchar *matcher;     /* NULL for the default. */
  gdouble false_alarm_rate; /* Two names look alike if one would be named as the other at this. */
  void (*report) (const FiFinding *finding, gpointer data);
  FiProgress progress; /* May be NULL. */
  gpointer data;

  /*< private >*/
  gpointer reserved[4];
} FiCheckParams;

/**
 * fi_gallery_check: (skip)
 *
 * Looks at every photo, on every core. What it finds is no failure.
 */
FI_API gboolean fi_gallery_check (FiGallery *self, const FiCheckParams *params, GError **error);

/* The people of a gallery, ready for one matcher, and kept up to date by a thread of the library's
 * own. Rosters of one gallery and matcher share their memory. Any thread may call. */
typedef struct _FiRoster FiRoster;

/**
 * fi_roster_new:
 * @path: (type filename):
 * @matcher: (nullable): %NULL for the default
 * @model_dir: (type filename) (nullable): %NULL for the default
 *
 * Returns at once, while the gallery at @path loads.
 */
FI_API FiRoster *fi_roster_new (const gchar *path, const gchar *matcher, const gchar *model_dir);
FI_API FiRoster *fi_roster_ref (FiRoster *self);

/**
 * fi_roster_unref: (skip)
 *
 * Never waits for a load in progress.
 */
FI_API void fi_roster_unref (FiRoster *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (FiRoster, fi_roster_unref)

/* Whether the first load has ended, well or badly, so that fi_roster_wait() would not block. */
FI_API gboolean fi_roster_is_ready (FiRoster *self);

/* Waits for the first load, and fails as it did, or with G_IO_ERROR_CANCELLED. */
FI_API gboolean fi_roster_wait (FiRoster *self, GCancellable *cancellable, GError **error);

/**
 * fi_roster_wait_with_progress:
 * @progress: (scope call) (closure data) (nullable):
 *
 * Likewise, and meanwhile calls @progress, on this thread, as templates are computed: those of a
 * folder, or of a file that was last used with other models.
 */
FI_API gboolean fi_roster_wait_with_progress (
    FiRoster *self, GCancellable *cancellable, FiProgress progress, gpointer data, GError **error);

/**
 * fi_roster_pop_warning:
 *
 * Cheap enough to call for every frame.
 *
 * Returns: (transfer full) (nullable): the oldest warning that this roster has not given yet (a
 *   photo skipped; a gallery empty, deleted or unreadable; names mixed up)
 */
FI_API GError *fi_roster_pop_warning (FiRoster *self);

G_END_DECLS
