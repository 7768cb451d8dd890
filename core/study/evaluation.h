/* Tries every probe against every draw of a protocol, for each method and condition. */
#pragma once

#include "study/labels.h"
#include "study/method.h"
#include "study/protocol.h"
#include "study/scene.h"

G_BEGIN_DECLS

#define FI_MAX_RATES 8
#define FI_MAX_TRIALS 50000000
#define FI_NO_PHOTO G_MAXUINT32

/* It owns none of these. */
typedef struct {
  const FiProtocol *protocol;
  GPtrArray *methods;    /* Of FiMethod, open. */
  GPtrArray *conditions; /* Of FiCondition. */
  GPtrArray *groups;     /* Of FiLabelled, by which the figures are broken down; or NULL. */
  gdouble rates[FI_MAX_RATES];
  guint n_rates;
  FiSceneParams scene;
  /* The enrolled photos are occluded too, and one and the same occluder goes on everyone. */
  gboolean cover_enrolled;
  guint32 seed;
  const gchar *save_dir; /* Where the changed photos are written; or NULL. */
  FiListener listener;
} FiEvaluation;

/* One probe against one draw. */
typedef struct {
  guint32 photo, draw;
  guint32 matched; /* The best person's best photo; FI_NO_PHOTO if there was no match. */
  gfloat score;    /* -INFINITY if there was none, or the face is too poor to be named. */
  guint8 enrolled; /* The probe's person is; otherwise a stranger. */
  guint8 right;
  guint8 missed;                 /* No face was found. */
  guint8 statuses[FI_MAX_RATES]; /* An FiStatus for each rate. */
} FiTrial;

typedef struct {
  const FiMethod *method;
  const FiCondition *condition;
  GArray *trials;
} FiRow;

/* Returns an array of FiRow: for each condition, each method. Fails with FI_ERROR_LIMIT, or if a
 * photo cannot be saved. */
GArray *fi_evaluation_run (const FiEvaluation *self, GError **error);

/* The seed of the occluder and the noise on a photo. */
guint32 fi_evaluation_seed (const FiEvaluation *self, guint photo);

/* The condition under which photos are enrolled, when probes are under @condition. Its texts are
 * borrowed. */
FiCondition fi_evaluation_enrolment (const FiEvaluation *self, const FiCondition *condition);

G_END_DECLS
