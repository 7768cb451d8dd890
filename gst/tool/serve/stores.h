/* The service's gallery and history, and the threads that work on them, so that the main loop never
 * waits for a disk, a server or a network. */
#pragma once

#include "faceident/history.h"
#include "gallery/snapshot.h"
#include "serve/configuration.h"

G_BEGIN_DECLS

typedef enum {
  SERVE_LANE_MAIN,    /* The main thread, which alone may touch cameras and HTTP messages. */
  SERVE_LANE_HISTORY, /* One thread, which alone may touch the history. For brief work. */
  SERVE_LANE_SLOW,    /* For long work, which would hold up the history's lane. */
} ServeLane;

/* Its fields never change. */
typedef struct {
  const gchar *gallery, *model_dir, *matcher;
  gdouble false_alarm_rate;
  gboolean is_writable; /* The gallery is. */
  FiRoster *roster;

  /* All NULL unless a history was asked for. */
  const gchar *history_location;
  FiHistory *history;
  FiRecorder *recorder; /* So that visits which wait to be stored outlast their pipelines. */

  GThreadPool *lanes[SERVE_LANE_SLOW + 1];
  GCancellable *closing;
} ServeStores;

/* Makes the gallery and the history if they are missing, and waits for the gallery to load. @config
 * must outlive the result. */
ServeStores *serve_stores_open (const ServeConfig *config, GError **error);

/* Waits for the work that has begun. The main loop then has its `done` calls to make. */
void serve_stores_stop (ServeStores *self);
void serve_stores_free (ServeStores *self);

/* Calls @work in @lane, which is not the main one, and then @done on the main thread. If the stores
 * are stopped first, calls only @done. */
void serve_stores_run (
    ServeStores *self, ServeLane lane, GDestroyNotify work, GDestroyNotify done, gpointer data);

/* The rest may be called from any thread. */

FiGallery *serve_stores_open_gallery (const ServeStores *self, FiOpenMode mode, GError **error);

/* After a change to the gallery, waits until the roster has it, so that the next request does. */
void serve_stores_catch_up (const ServeStores *self);

/* As fi_history_list_last_seen(), which searches the history for everyone and is for the slow lane.
 */
GPtrArray *serve_stores_list_last_seen (const ServeStores *self, GError **error);

/* Erases expired visits and renews templates, which may take minutes. */
gboolean serve_stores_tidy (const ServeStores *self, GError **error);

G_END_DECLS
