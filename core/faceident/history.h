/* Histories: who was where, and when. A history holds visits, each with a few portraits and a
 * template, in groups that are one person each. It holds no names but those in a user's
 * corrections: who a visit was is worked out from the gallery at hand. */
#pragma once

#include "faceident/analyzer.h"

G_BEGIN_DECLS

#define FI_DEFAULT_KEEP_DAYS 30

/**
 * FiVisit:
 * @uuid: as in its events
 * @serial: rises in the order in which visits were stored, and is never reused
 * @source: a file's path as it was given, or a camera's name
 * @path: (type filename) (nullable): where an indexed file was last found; absolute
 * @start_ns: stream time, or %FI_TIME_NONE
 * @end_ns: when the face was last seen; likewise
 * @time_us: Unix time of the start. A file is dated by its recording time, else by when it was
 *   modified.
 * @is_live: it is from a camera
 * @status: by the gallery at hand
 * @person_id: 0 unless known from a gallery file
 * @name: (nullable): %NULL unless known
 * @score: as a face's; NAN with nobody to compare with, and for a name that a user gave
 * @group: 0 for a visit that is too poor to compare
 * @n_portraits: 0 if more faces were in view than can be matched
 * @is_corrected: a user has said who it is, or is not
 *
 * One face, from when it appeared until it left. It never changes.
 */
typedef struct {
  gchar *uuid;
  gint64 serial;
  gchar *source;
  gchar *path;
  guint64 start_ns;
  guint64 end_ns;
  gint64 time_us;
  gboolean is_live;
  FiStatus status;
  gint64 person_id;
  gchar *name;
  gdouble score;
  gint64 group;
  guint n_portraits;
  gboolean is_corrected;
} FiVisit;

FI_API GType fi_visit_get_type (void);
FI_API FiVisit *fi_visit_ref (FiVisit *self);

/**
 * fi_visit_unref: (skip)
 */
FI_API void fi_visit_unref (FiVisit *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (FiVisit, fi_visit_unref)

/* One line without its newline: visit, source, start, end, time, status, name, score and group. */
FI_API gchar *fi_visit_to_json (const FiVisit *self);

/**
 * FiGroup:
 * @number: from 1. If two groups become one, the number that goes still leads to it.
 * @person_id: 0 unless known from a gallery file
 * @name: (nullable): %NULL for a stranger
 * @n_visits: at least 1
 * @n_sources: the files and cameras that those are from
 * @first_us: as #FiVisit.time_us, of the oldest
 * @last_us: of the newest
 * @best_visit: the UUID of the visit that shows the face best
 * @is_ignored: see fi_history_ignore_group()
 *
 * The visits of one person. It never changes.
 */
typedef struct {
  gint64 number;
  gint64 person_id;
  gchar *name;
  guint n_visits;
  guint n_sources;
  gint64 first_us;
  gint64 last_us;
  gchar *best_visit;
  gboolean is_ignored;
} FiGroup;

FI_API GType fi_group_get_type (void);
FI_API FiGroup *fi_group_ref (FiGroup *self);

/**
 * fi_group_unref: (skip)
 */
FI_API void fi_group_unref (FiGroup *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (FiGroup, fi_group_unref)

/* One line without its newline: group, name, visits and sources. */
FI_API gchar *fi_group_to_json (const FiGroup *self);

/**
 * FiVisitQuery:
 *
 * Chooses the visits that meet all that has been set; at first, every visit outside the ignored
 * groups. In C, %NULL or 0 unsets.
 */
typedef struct _FiVisitQuery FiVisitQuery;

FI_API GType fi_visit_query_get_type (void);
FI_API FiVisitQuery *fi_visit_query_new (void);
FI_API FiVisitQuery *fi_visit_query_ref (FiVisitQuery *self);

/**
 * fi_visit_query_unref: (skip)
 */
FI_API void fi_visit_query_unref (FiVisitQuery *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (FiVisitQuery, fi_visit_query_unref)

/* These three reach into the ignored groups too. A name, group or visit that does not exist fails
 * the query with FI_ERROR_NOT_FOUND. */
FI_API void fi_visit_query_set_name (FiVisitQuery *self, const gchar *name);
FI_API void fi_visit_query_set_group (FiVisitQuery *self, gint64 group);
FI_API void fi_visit_query_set_visit (FiVisitQuery *self, const gchar *uuid);

/* Visits that match the subject of the photo at @path, at the false-alarm rate. */
FI_API void fi_visit_query_set_like (FiVisitQuery *self, const gchar *path);

/* A camera's name, or any path to a file. */
FI_API void fi_visit_query_set_source (FiVisitQuery *self, const gchar *source);

/* Visits that began at or after @since_us, and before @until_us. */
FI_API void fi_visit_query_set_since (FiVisitQuery *self, gint64 since_us);
FI_API void fi_visit_query_set_until (FiVisitQuery *self, gint64 until_us);

/* Visits that were stored after the one with this @serial. */
FI_API void fi_visit_query_set_after (FiVisitQuery *self, gint64 serial);

/**
 * fi_parse_time:
 * @text: an ISO 8601 date or time; local, unless it gives a zone
 * @time_us: (out): Unix time; of a date, its start
 *
 * Fails with %FI_ERROR_PARAMS.
 */
FI_API gboolean fi_parse_time (const gchar *text, gint64 *time_us, GError **error);

/**
 * fi_format_time:
 *
 * Returns: (nullable): Unix time as JSON gives it, 2026-05-31T18:30:00.000Z; %NULL past year 9999
 */
FI_API gchar *fi_format_time (gint64 time_us);

/**
 * FiHistory:
 *
 * An open history; one thread at a time. Any number of them, in any processes and on any machines,
 * may use one history. Each change is stored, whole, when its call returns. Any call may fail with
 * %FI_ERROR_HISTORY.
 */
typedef struct _FiHistory FiHistory;

FI_API GType fi_history_get_type (void);

/**
 * fi_history_open: (constructor)
 * @location: (type filename): a file, or a `postgresql://` URI
 * @model_dir: (type filename) (nullable): %NULL for the default
 *
 * Fails with %FI_ERROR_NOT_FOUND, %FI_ERROR_READ_ONLY or %FI_ERROR_HISTORY, and leaves a file that
 * it refuses as it was.
 */
FI_API FiHistory *fi_history_open (
    const gchar *location, FiOpenMode mode, const gchar *model_dir, GError **error);
FI_API FiHistory *fi_history_ref (FiHistory *self);

/**
 * fi_history_unref: (skip)
 */
FI_API void fi_history_unref (FiHistory *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (FiHistory, fi_history_unref)

/**
 * fi_history_set_roster:
 * @roster: (nullable): of the default matcher, and the history's models
 * @false_alarm_rate: in (0, 1)
 *
 * Names visits from @roster, of which it takes a reference, and follows its changes. With %NULL, or
 * until the roster has loaded, nobody is named.
 */
FI_API void fi_history_set_roster (FiHistory *self, FiRoster *roster, gdouble false_alarm_rate);

/**
 * fi_history_update:
 * @cancellable: (nullable):
 * @progress: (scope call) (closure data) (nullable): hears of the templates that are computed
 *
 * Erases the visits that have expired, and computes and stores the templates of those that other
 * models recorded. Queries are right without it, but then compute what they lack each time. It does
 * nothing to a history that cannot be written.
 */
FI_API gboolean fi_history_update (
    FiHistory *self, GCancellable *cancellable, FiProgress progress, gpointer data, GError **error);

/**
 * fi_history_get_revision:
 * @revision: (out) (optional): rises with every change, whoever makes it
 * @serial: (out) (optional): of the last visit stored, for fi_visit_query_set_after()
 *
 * Reads one row, so it may be called many times a second to hear of new visits.
 */
FI_API gboolean fi_history_get_revision (
    FiHistory *self, gint64 *revision, gint64 *serial, GError **error);

/**
 * fi_history_list_visits:
 * @query: (nullable):
 * @cursor: (nullable): the @next of the page before; a malformed one is %FI_ERROR_PARAMS
 * @limit: 0 for all
 * @next: (out) (optional) (nullable): set to %NULL on the last page
 *
 * Returns: (transfer container) (element-type FiVisit): the newest first
 */
FI_API GPtrArray *fi_history_list_visits (FiHistory *self, const FiVisitQuery *query,
    const gchar *cursor, guint limit, gchar **next, GError **error);

/* Fails with FI_ERROR_NOT_FOUND. */
FI_API FiVisit *fi_history_get_visit (FiHistory *self, const gchar *uuid, GError **error);

/**
 * fi_history_get_portraits:
 *
 * Fails with %FI_ERROR_NOT_FOUND.
 *
 * Returns: (transfer container) (element-type GBytes): JPEG files, the best first
 */
FI_API GPtrArray *fi_history_get_portraits (FiHistory *self, const gchar *uuid, GError **error);

/**
 * fi_history_list_last_seen:
 *
 * Returns: (transfer container) (element-type FiVisit): the newest visit of each person in the
 *   gallery who has one, the newest first
 */
FI_API GPtrArray *fi_history_list_last_seen (FiHistory *self, GError **error);

/**
 * fi_history_list_sources:
 *
 * Returns: (transfer container) (element-type utf8): each #FiVisit.source once, the cameras first
 */
FI_API GPtrArray *fi_history_list_sources (FiHistory *self, GError **error);

typedef enum {
  FI_GROUPS_ALL,       /* But for the ignored ones. */
  FI_GROUPS_STRANGERS, /* Those of them that have no name. */
  FI_GROUPS_IGNORED,
} FiGroupChoice;

/**
 * fi_history_list_groups:
 * @cursor: (nullable): as for fi_history_list_visits()
 * @limit: 0 for all
 * @next: (out) (optional) (nullable): set to %NULL on the last page
 *
 * Returns: (transfer container) (element-type FiGroup): the most often seen first
 */
FI_API GPtrArray *fi_history_list_groups (FiHistory *self, FiGroupChoice choice,
    const gchar *cursor, guint limit, gchar **next, GError **error);

/* Fails with FI_ERROR_NOT_FOUND. */
FI_API FiGroup *fi_history_get_group (FiHistory *self, gint64 number, GError **error);

/**
 * fi_history_enroll:
 * @query: visits of one person: usually a group, or one visit
 * @name: a new person, or one to add to
 *
 * Enrols the few best and most different portraits of those visits. Fails with %FI_ERROR_NO_FACE if
 * none is good enough.
 *
 * Returns: (transfer container) (element-type FiEntry): the photos, for fi_gallery_remove()
 */
FI_API GPtrArray *fi_history_enroll (FiHistory *self, const FiVisitQuery *query, FiGallery *gallery,
    const gchar *name, GError **error);

/**
 * fi_history_forget:
 * @n_erased: (out) (optional):
 *
 * Erases the visits that @query chooses, in ignored groups too, so that nothing made from them is
 * left. With a name, the corrections that hold it go as well; so call it before the person leaves
 * the gallery. A query with nothing set is %FI_ERROR_PARAMS.
 */
FI_API gboolean fi_history_forget (
    FiHistory *self, const FiVisitQuery *query, guint *n_erased, GError **error);

/* Corrections. Each is kept, and obeyed as later visits arrive. Each returns a number for
 * fi_history_undo(), or 0 on failure: FI_ERROR_NOT_FOUND for no such visit, group or person. */

/* "Not this person". The visit loses its name, and leaves for good a group of that name; the group
 * that it is then in is not given the name either. A nameless visit just leaves its group. */
FI_API gint64 fi_history_reject_visit (FiHistory *self, const gchar *uuid, GError **error);

/* "This is @name", who is in the gallery. The visit leaves a group of somebody else's, and gives
 * the name to the group that it is then in. For cameras to learn it too, see fi_history_enroll().
 */
FI_API gint64 fi_history_name_visit (
    FiHistory *self, const gchar *uuid, const gchar *name, GError **error);

/* "Same person". The visits of @group move to @into. */
FI_API gint64 fi_history_merge_groups (FiHistory *self, gint64 group, gint64 into, GError **error);

/**
 * fi_history_split_group:
 * @uuids: (array zero-terminated=1): some of the visits of @group, but not all
 *
 * Moves those visits to a new group, which never joins the old one.
 */
FI_API gint64 fi_history_split_group (
    FiHistory *self, gint64 group, const gchar *const *uuids, GError **error);

/* Leaves a group, such as that of a poster, out of listings; or brings it back. */
FI_API gint64 fi_history_ignore_group (
    FiHistory *self, gint64 group, gboolean ignored, GError **error);

/* Takes back a correction. Fails with FI_ERROR_NOT_FOUND if that was done already. */
FI_API gboolean fi_history_undo (FiHistory *self, gint64 correction, GError **error);

/**
 * FiRecorder:
 *
 * Turns analyzers' events into a history's visits, which a thread of the library's own stores and
 * groups. Recorders of one history share that thread. Any thread may call. Dropping the last
 * reference waits as fi_recorder_flush() does.
 */
typedef struct _FiRecorder FiRecorder;

/* The visits that wait while a history cannot be written. Past this, the oldest are dropped. */
#define FI_MAX_WAITING_VISITS 1000

FI_API GType fi_recorder_get_type (void);

/**
 * fi_recorder_new:
 * @location: (type filename): as for fi_history_open(); a missing history is made
 * @model_dir: (type filename) (nullable):
 * @keep_days: how long the visits of its cameras stay; 0 for ever
 *
 * Fails as fi_history_open() does. A server that is away, or a full disk, is only a warning.
 */
FI_API FiRecorder *fi_recorder_new (
    const gchar *location, const gchar *model_dir, gdouble keep_days, GError **error);
FI_API FiRecorder *fi_recorder_ref (FiRecorder *self);

/**
 * fi_recorder_unref: (skip)
 */
FI_API void fi_recorder_unref (FiRecorder *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (FiRecorder, fi_recorder_unref)

/* Says what @source is. For a camera, give 0: keep_days then holds for its stored visits at once,
 * and not only from its next visit on. For a file, give the Unix time at which it starts; otherwise
 * a source that is not live is dated from its first event. */
FI_API void fi_recorder_add_source (FiRecorder *self, const gchar *source, gint64 date_us);

/* Give it every event of @source, in order: from the analyzer's result, or a copy. @captured_us is
 * the Unix time of the event's frame, or 0 for a source that is not live. Never waits for the
 * history. */
FI_API void fi_recorder_add_event (
    FiRecorder *self, const gchar *source, const FiEvent *event, gint64 captured_us);

/* Waits until the visits that have ended are stored, or an attempt to store them fails. */
FI_API gboolean fi_recorder_flush (FiRecorder *self, GError **error);

/**
 * fi_recorder_pop_warning:
 *
 * Cheap enough to call for every frame.
 *
 * Returns: (transfer full) (nullable): what has gone wrong, if this recorder has not given it yet
 */
FI_API GError *fi_recorder_pop_warning (FiRecorder *self);

G_END_DECLS
