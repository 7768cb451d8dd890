/* Results as JSON. Each call returns one line of UTF-8 without its newline; free it with
 * g_free(). */
#pragma once

#include "faceident/analyzer.h"

G_BEGIN_DECLS

/* The words that JSON and metadata use. */
FI_API const gchar *fi_status_name (FiStatus status);
FI_API const gchar *fi_event_type_name (FiEventType type);

/**
 * fi_json_photo:
 * @file: (type filename): as the system gave it, in any encoding
 */
FI_API gchar *fi_json_photo (const gchar *file, const FiResult *result);

/**
 * fi_json_photo_error:
 * @file: (type filename):
 */
FI_API gchar *fi_json_photo_error (const gchar *file, const GError *error);

/* @pts_ns may be FI_TIME_NONE. */
FI_API gchar *fi_json_frame (
    const gchar *source, guint64 pts_ns, gint width, gint height, const FiResult *result);

/**
 * fi_json_event:
 * @captured: (nullable): the wall clock in ISO 8601
 *
 * `pts` is the event's time_ns.
 */
FI_API gchar *fi_json_event (const gchar *source, const FiEvent *event, const gchar *captured);

G_END_DECLS
