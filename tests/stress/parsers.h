/* Every parser of ours, each with a sound input, and with the work that is done on what it accepts.
 */
#pragma once

#include <glib.h>

G_BEGIN_DECLS

typedef struct {
  GBytes *(*make_sample) (const gchar *variant);
  /* Returns whether @bytes were accepted, and aborts if the parser breaks its contract. */
  gboolean (*parse) (const gchar *variant, GBytes *bytes);
  const gchar *variant;
} Parser;

/* The parsers of weights, models, gallery or zones, ending with an empty one. */
const Parser *parsers_of_kind (const gchar *kind);

G_END_DECLS
