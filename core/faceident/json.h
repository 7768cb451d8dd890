/* Results as JSON. Each call returns one line of UTF-8 without its newline; free it with
 * g_free(). */
#pragma once

#include "faceident/analyzer.h"

G_BEGIN_DECLS

/* The words that JSON and metadata use. */
FI_API const gchar *fi_status_name (FiStatus status);
FI_API const gchar *fi_event_type_name (FiEventType type);

/* @file is a file name as the system gave it, in any encoding. */
FI_API gchar *fi_json_photo (const gchar *file, const FiResult *result);
FI_API gchar *fi_json_photo_error (const gchar *file, const GError *error);

/* @pts_ns may be FI_TIME_NONE. */
FI_API gchar *fi_json_frame (
    const gchar *source, guint64 pts_ns, gint width, gint height, const FiResult *result);

/* `pts` is the event's time_ns. @captured is the wall clock in ISO 8601, or NULL. */
FI_API gchar *fi_json_event (const gchar *source, const FiEvent *event, const gchar *captured);

G_END_DECLS
