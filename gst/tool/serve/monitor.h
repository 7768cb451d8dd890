/* What can be seen of a camera from outside: its pace, and a recent frame with its faces. */
#pragma once

#include <json-glib/json-glib.h>

#include "faceident/filter.h"

G_BEGIN_DECLS

typedef struct _ServeMonitor ServeMonitor; /* Any thread may call. */

typedef struct {
  gint64 last_frame_us; /* On the monotonic clock; 0 before the first. */
  gdouble fps;
  gdouble delay_s; /* From a frame's time to the end of its analysis. */
} ServePace;

ServeMonitor *serve_monitor_new (void);
void serve_monitor_free (ServeMonitor *self);

/* Call from the streaming thread with each @buffer that leaves @analyzer, a faceident. */
void serve_monitor_add_frame (ServeMonitor *self, GstElement *analyzer, GstBuffer *buffer);

/* Starts the pace afresh, as the stream has ended. The frame stays. */
void serve_monitor_reset (ServeMonitor *self);

ServePace serve_monitor_get_pace (ServeMonitor *self);

/* Returns a recent frame as a JPEG, or NULL if there never was one. Sets @about, unless that is
 * NULL, to a new object with its time and faces. Frames are kept more often while someone asks. */
GBytes *serve_monitor_get_frame (ServeMonitor *self, JsonObject **about);

G_END_DECLS
