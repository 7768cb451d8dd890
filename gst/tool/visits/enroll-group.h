/* `faceident enroll --history`. */
#pragma once

#include "faceident.h"

G_BEGIN_DECLS

/* Says what is wrong with these options and @n_paths photos or videos, or returns NULL. */
const gchar *enroll_group_find_fault (
    const gchar *history, const gchar *group, const FiEnrollParams *params, guint n_paths);

/* Enrols from a @group, as the user wrote its number. The gallery is made only if that exists. */
gboolean enroll_group (const gchar *gallery, const gchar *history, const gchar *group,
    const FiEnrollParams *params, GError **error);

G_END_DECLS
