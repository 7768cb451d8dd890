/* Sends a file, or the range of it that was asked for, a piece at a time. */
#pragma once

#include <libsoup/soup.h>

G_BEGIN_DECLS

/* Sets the status, the length and the body of the response to @message. Takes @fd, which is open on
 * a regular file. */
void serve_download_start (SoupServerMessage *message, gint fd);

G_END_DECLS
