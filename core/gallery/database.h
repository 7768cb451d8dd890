/* The tables of a gallery that is a file or is on a server. docs/gallery.md describes them. What a
 * change announces is the id of each person whom it touches. */
#pragma once

#include "sql/sql.h"

G_BEGIN_DECLS

extern const FiSqlKind fi_gallery_kind;

G_END_DECLS
