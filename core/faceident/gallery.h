/* Galleries: who may be named. A gallery is a folder of photos or one SQLite file. */
#pragma once

#include <gio/gio.h>

#include "faceident/image.h"

G_BEGIN_DECLS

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
