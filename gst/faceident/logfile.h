/* A file of whole lines, which may be rotated, deleted or shared with other writers. */
#pragma once

#include <glib.h>

G_BEGIN_DECLS

typedef struct _GstFiLogFile GstFiLogFile; /* One thread at a time. */

/* Opens @path for appending, or standard output if it is NULL. */
GstFiLogFile *gst_fi_log_file_open (const gchar *path, GError **error);
void gst_fi_log_file_free (GstFiLogFile *self);

/* Appends @text and a newline to the file that has the path now, which is made again if it is
 * gone. A failure leaves no part of the line in the file. */
gboolean gst_fi_log_file_write_line (GstFiLogFile *self, const gchar *text, GError **error);

G_END_DECLS
