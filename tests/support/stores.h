/* Lets one suite run against both stores. tests/meson.build runs a suite that has 'postgresql' set
 * a second time, under postgres.py, which starts a server. */
#pragma once

#include <glib.h>

G_BEGIN_DECLS

gboolean fi_test_is_on_server (void);

/* Where to make a gallery or a history: the URI of a new, empty database, or else @path itself. The
 * string lasts as long as the process. */
const gchar *fi_test_new_location (const gchar *path);

/* Drops every connection to the database at @uri, and refuses new ones until it is given back. */
void fi_test_take_away (const gchar *uri);
void fi_test_give_back (const gchar *uri);

/* Runs PostgreSQL's own SQL in the database at @uri, or fails the test. */
void fi_test_psql (const gchar *uri, const gchar *format, ...) G_GNUC_PRINTF (2, 3);

G_END_DECLS
