/* Covers: where to paint, so that no face of a stream shows. They are made from the results of a
 * thorough analyzer, and are the better for each later frame that is known. */
#pragma once

#include "faceident/analyzer.h"

G_BEGIN_DECLS

typedef struct {
  FiBox face;        /* Holds the face, wherever it may be during the frame. */
  FiBox head;        /* The same, with hair, ears and chin. Both may reach past the picture. */
  guint64 track;     /* As in FiFace. */
  const gchar *name; /* Whose it is, even before the analyzer could tell; or NULL. */
  gboolean plain;    /* It is plainly a face in some frame, and not just somewhat like one. */
  gfloat doubt;      /* From 0 to 1: how much reason there is to check this frame by eye. */

  /*< private >*/
  gpointer reserved[4];
} FiCover;

/**
 * FiCoverage:
 * @covers: (type gpointer): in other languages, fi_coverage_get_covers()
 *
 * The covers of one frame. It belongs to the FiCovers until the next call on that.
 */
typedef struct {
  guint64 time_ns;
  const FiCover *covers;
  guint n_covers;

  /*< private >*/
  gpointer reserved[4];
} FiCoverage;

/* A queue of frames without their pixels; one thread at a time. */
typedef struct _FiCovers FiCovers;

FI_API FiCovers *fi_covers_new (void);

/**
 * fi_covers_free: (skip)
 */
FI_API void fi_covers_free (FiCovers *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (FiCovers, fi_covers_free)

/* Adds the next @frame, whose pixels are not read, with its @result. A face whose track is 0 is
 * covered in that frame alone. */
FI_API void fi_covers_push (FiCovers *self, const FiFrame *frame, const FiResult *result);

/**
 * fi_covers_pop:
 *
 * Takes the oldest frame.
 *
 * Returns: (transfer none) (nullable): %NULL if there is none, or if one more can be awaited within
 *   @lookahead_ns of it
 */
FI_API const FiCoverage *fi_covers_pop (FiCovers *self, guint64 lookahead_ns);

G_END_DECLS
