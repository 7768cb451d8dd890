/* Finds the visits of a face, without reading every template. */
#pragma once

#include "history/naming.h"

G_BEGIN_DECLS

/* Returns an array with, for each of the @n_people of the gallery from @first_person on, the ids of
 * the visits that may be named as them. Most are, and no others. */
GPtrArray *fi_search_people (FiNaming *naming, guint first_person, guint n_people);

/* Returns a table from the ids of the visits that match the subject of the photo at @path to their
 * scores, each a gdouble. */
GHashTable *fi_search_photo (FiHistory *history, const gchar *path);

G_END_DECLS
