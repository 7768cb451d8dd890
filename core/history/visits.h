/* Reading visits. */
#pragma once

#include "face/portrait.h"
#include "faceident/history.h"

G_BEGIN_DECLS

/* As fi_history_get_portraits(), but returns an array of FiPortrait. */
GPtrArray *fi_history_unpack_portraits (FiHistory *self, const gchar *uuid, GError **error);

G_END_DECLS
