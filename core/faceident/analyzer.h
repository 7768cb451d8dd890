/* The analyzer: pictures in, faces and events out. */
#pragma once

#include "faceident/gallery.h"
#include "faceident/image.h"

G_BEGIN_DECLS

#define FI_TIME_NONE G_GUINT64_CONSTANT (18446744073709551615) /* G_MAXUINT64 */
#define FI_MAX_TOP 100
#define FI_MAX_PARTS_PER_SIDE 12

typedef enum {
  FI_STATUS_UNKNOWN,   /* Seen well, and nobody matches. */
  FI_STATUS_KNOWN,     /* Named. */
  FI_STATUS_UNCERTAIN, /* Not seen well enough to say; or a tie; or another face has that name. */
} FiStatus;

typedef struct {
  gint64 id; /* 0 for a person from a folder. */
  const gchar *name;
  gdouble score;

  /*< private >*/
  gpointer reserved[2];
} FiCandidate;

/* The five points by which recognition networks align a face. Left and right are as seen in a
 * picture of it upright. */
typedef enum {
  FI_LANDMARK_LEFT_EYE,
  FI_LANDMARK_RIGHT_EYE,
  FI_LANDMARK_NOSE_TIP,
  FI_LANDMARK_LEFT_MOUTH,
  FI_LANDMARK_RIGHT_MOUTH,
} FiLandmark;
#define FI_N_LANDMARKS 5

/* A square grid of parts laid over a face, and which of them the match set aside. */
typedef struct {
  guint per_side; /* 0 when there is no grid. */
  /* x and y of the grid's top left, top right and bottom left corners, as the face sees them, in
   * fractions of the face's box. */
  gfloat corners[3][2];
  guint8 covered[FI_MAX_PARTS_PER_SIDE * FI_MAX_PARTS_PER_SIDE]; /* Row by row; 0 or 1. */
} FiParts;

/**
 * FiFace:
 * @candidates: (type gpointer): in other languages, fi_face_get_candidates()
 * @landmarks: (array fixed-size=10) (element-type gfloat): likewise, fi_face_get_landmarks()
 */
typedef struct {
  FiBox box;     /* Inside the picture, and never empty. */
  guint64 track; /* From 1, never reused by one analyzer; 0 for a still picture. */
  FiStatus status;
  gint64 id;         /* 0 unless known from a gallery file. */
  const gchar *name; /* NULL unless known. */
  /* -log10 of the share of strangers who would match this gallery as well. NAN if the face has
   * not been matched. */
  gdouble score;
  gdouble visible;               /* The share of the face that the match rested on; NAN likewise. */
  const FiCandidate *candidates; /* The best first, whatever the status. */
  guint n_candidates;
  FiParts parts;
  gint given; /* This face's index in FiFrame.boxes, or -1. */
  /* By FiLandmark, in pixels of the picture as it is stored, and perhaps outside it. In video they
   * move with the box between the frames in which the face is matched. */
  FiPoint landmarks[FI_N_LANDMARKS];
  gboolean has_landmarks; /* FALSE for a face that has not been looked at closely. */
  gfloat confidence; /* The detector's, from 0 to 1; 0 in a frame where it was only followed. */

  /*< private >*/
  gpointer reserved[8];
} FiFace;

/* A visit is one track: appeared, at most one stranger, at most one identified, then left. */
typedef enum {
  FI_EVENT_APPEARED,
  FI_EVENT_IDENTIFIED,
  FI_EVENT_LEFT,
  /* The face has been seen well enough that anyone in the gallery would have been named. */
  FI_EVENT_STRANGER,
} FiEventType;

typedef struct {
  FiEventType type;
  const gchar *visit;      /* A UUID, the same in every event of one track. */
  guint64 time_ns;         /* On the frames' time line; for `left`, when the face was last seen. */
  FiFace face;             /* For `left`, as it was last seen. */
  const FiImage *portrait; /* For `left`: the visit's best crop; NULL if it was never matched. */

  /*< private >*/
  GPtrArray *samples; /* For `left` and fi_recorder_add_event(). */
  gpointer reserved[7];
} FiEvent;

/**
 * FiResult:
 * @faces: (type gpointer): in other languages, fi_result_get_faces()
 * @events: (type gpointer): likewise, fi_result_get_events()
 *
 * Belongs to the analyzer, with all that it points to, until the next call on that analyzer. To
 * keep it for longer, see fi_result_copy().
 */
typedef struct {
  gboolean analysed;   /* FALSE if the frame was passed over and its boxes are carried forward. */
  const FiFace *faces; /* From left to right. */
  guint n_faces;
  const FiEvent *events;
  guint n_events;
  gboolean cut; /* The frame begins a new shot. Only a thorough analyzer tells. */

  /*< private >*/
  gpointer reserved[4];
} FiResult;

typedef struct {
  /* Fixed by fi_analyzer_new(). */
  const gchar *model_dir; /* NULL for the default. */
  guint n_threads;        /* 0 is one a core. */

  gdouble false_alarm_rate; /* The share of strangers who may be given a name, in (0, 1). */
  guint min_face_size;      /* In pixels, from FI_SMALLEST_FACE_SIZE. */
  guint top;                /* Candidates listed for a face, up to FI_MAX_TOP. */
  gboolean every_frame;     /* Search and match every frame in full. */
  /* Polygons in fractions of the upright picture, "0,0 0.5,0 0.5,1; ...". Faces centred outside
   * them are ignored. NULL or empty for the whole picture. */
  const gchar *zones;
  /* For redaction, where a missed face is the worst mistake: search every frame, everywhere, for
   * faces down to FI_THOROUGH_FACE_SIZE, and report doubtful ones too. A face that would otherwise
   * have been ignored is `uncertain`, and raises no events. FiCovers makes covers of the results.
   */
  gboolean thorough;
  /* The matcher that a gallery will have; NULL for the default. With "parts", no recognition
   * network runs even while there is no gallery. */
  const gchar *matcher;

  /*< private >*/
  gpointer reserved[8];
} FiAnalyzerParams;

#define FI_THOROUGH_FACE_SIZE 20
#define FI_ANALYZER_PARAMS_INIT \
  { \
    .n_threads = 1, .false_alarm_rate = FI_DEFAULT_FALSE_ALARM_RATE, \
    .min_face_size = FI_DEFAULT_MIN_FACE_SIZE \
  }

/**
 * FiFrame:
 * @boxes: (type gpointer): in other languages, fi_frame_add_box()
 *
 * One frame of a stream.
 */
typedef struct {
  FiImage image;
  guint64 time_ns; /* FI_TIME_NONE if unknown. A jump back, or far ahead, ends every track. */
  gboolean late;   /* The caller is behind its clock: do as little as will keep the tracks alive. */
  /* With @has_boxes, faces are sought only in these. Each is taken for a face even if none is found
   * in it, but for the last @n_people, which are around whole people. */
  gboolean has_boxes;
  const FiBox *boxes;
  guint n_boxes, n_people;

  /*< private >*/
  gpointer reserved[4];
} FiFrame;

/* One for each stream or thread; one thread at a time. Analyzers share the weights. */
typedef struct _FiAnalyzer FiAnalyzer;

/* Copies @params. Fails with FI_ERROR_PARAMS or FI_ERROR_MODEL; with the latter too if it is to be
 * thorough on the basic set of models. */
FI_API FiAnalyzer *fi_analyzer_new (const FiAnalyzerParams *params, GError **error);

/**
 * fi_analyzer_free: (skip)
 */
FI_API void fi_analyzer_free (FiAnalyzer *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (FiAnalyzer, fi_analyzer_free)

/* Applies @params from the next picture on, keeping the tracks. On failure nothing changes. */
FI_API gboolean fi_analyzer_configure (
    FiAnalyzer *self, const FiAnalyzerParams *params, GError **error);

/**
 * fi_analyzer_set_roster:
 * @roster: (nullable):
 *
 * Names faces from @roster, of which it takes a reference, and follows its changes. With NULL, or
 * until the roster has loaded, nobody is named.
 */
FI_API void fi_analyzer_set_roster (FiAnalyzer *self, FiRoster *roster);

/* Finds and names the faces in a still picture. With @aligned the picture is one face crop, and is
 * not searched: that fails with FI_ERROR_NO_FACE if it is plainly none. Leaves the tracks alone. */
FI_API const FiResult *fi_analyzer_analyse_still (
    FiAnalyzer *self, const FiImage *image, gboolean aligned, GError **error);

/* Follows and names the faces in the next frame of a stream, keeping no pointer into @frame. The
 * same frames give the same faces on every run. Fails with FI_ERROR_LIMIT for a frame past
 * FI_MAX_FRAME_SIDE. */
FI_API const FiResult *fi_analyzer_analyse_frame (
    FiAnalyzer *self, const FiFrame *frame, GError **error);

/* Ends every track, as at a seek or the end of the stream. The result has their `left` events. */
FI_API const FiResult *fi_analyzer_end_tracks (FiAnalyzer *self);

G_END_DECLS
