/* Copies that the caller may keep, and the GTypes through which other languages make them. Those
 * languages can neither read an array of structs from a field nor fill in a struct of callbacks, so
 * the calls that they use instead are here too.
 *
 * A copy owns all that it points to, and any thread may read it. Each _free() is for what came from
 * the _copy() or _new() beside it, and for nothing else. */
#pragma once

#include "faceident/covers.h"

G_BEGIN_DECLS

FI_API GType fi_box_get_type (void);
FI_API GType fi_point_get_type (void);
FI_API GType fi_parts_get_type (void);
FI_API GType fi_candidate_get_type (void);
FI_API GType fi_cover_get_type (void);
FI_API GType fi_entry_get_type (void);
FI_API GType fi_finding_get_type (void);

/* Copies of these are references. */
FI_API GType fi_photo_get_type (void);
FI_API GType fi_gallery_get_type (void);
FI_API GType fi_audition_get_type (void);
FI_API GType fi_roster_get_type (void);
FI_API GType fi_analyzer_get_type (void);
FI_API GType fi_covers_get_type (void);

FI_API GType fi_image_get_type (void);

/**
 * fi_image_new:
 * @pixels: (array length=n_bytes): the planes in turn, with no padding after a row
 *
 * Copies @pixels. Fails with %FI_ERROR_PARAMS unless they are just as many as the picture has.
 */
FI_API FiImage *fi_image_new (
    FiFormat format, gint width, gint height, const guint8 *pixels, gsize n_bytes, GError **error);

/* Copies the pixels too. */
FI_API FiImage *fi_image_copy (const FiImage *self);

/**
 * fi_image_free: (skip)
 */
FI_API void fi_image_free (FiImage *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (FiImage, fi_image_free)

FI_API GType fi_frame_get_type (void);

/* Copies @image. */
FI_API FiFrame *fi_frame_new (const FiImage *image, guint64 time_ns);

/**
 * fi_frame_add_box:
 * @self: from fi_frame_new()
 * @is_person: @box is around a whole person, and not a face
 *
 * Has faces sought in @box, and in no place but the boxes that are added.
 */
FI_API void fi_frame_add_box (FiFrame *self, const FiBox *box, gboolean is_person);

/**
 * fi_frame_free: (skip)
 */
FI_API void fi_frame_free (FiFrame *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (FiFrame, fi_frame_free)

FI_API GType fi_face_get_type (void);
FI_API FiFace *fi_face_copy (const FiFace *self);

/**
 * fi_face_get_candidates:
 * @n: (out):
 *
 * Returns: (transfer none) (array length=n):
 */
FI_API const FiCandidate *fi_face_get_candidates (const FiFace *self, guint *n);

/**
 * fi_face_get_landmarks:
 * @n: (out):
 *
 * Returns: (transfer none) (array length=n): all five, or none
 */
FI_API const FiPoint *fi_face_get_landmarks (const FiFace *self, guint *n);

/**
 * fi_face_free: (skip)
 */
FI_API void fi_face_free (FiFace *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (FiFace, fi_face_free)

FI_API GType fi_event_get_type (void);
FI_API FiEvent *fi_event_copy (const FiEvent *self);

/**
 * fi_event_free: (skip)
 */
FI_API void fi_event_free (FiEvent *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (FiEvent, fi_event_free)

FI_API GType fi_result_get_type (void);
FI_API FiResult *fi_result_copy (const FiResult *self);

/**
 * fi_result_get_faces:
 * @n: (out):
 *
 * Returns: (transfer none) (array length=n):
 */
FI_API const FiFace *fi_result_get_faces (const FiResult *self, guint *n);

/**
 * fi_result_get_events:
 * @n: (out):
 *
 * Returns: (transfer none) (array length=n):
 */
FI_API const FiEvent *fi_result_get_events (const FiResult *self, guint *n);

/**
 * fi_result_free: (skip)
 */
FI_API void fi_result_free (FiResult *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (FiResult, fi_result_free)

FI_API GType fi_coverage_get_type (void);

/**
 * fi_coverage_get_covers:
 * @n: (out):
 *
 * Returns: (transfer none) (array length=n):
 */
FI_API const FiCover *fi_coverage_get_covers (const FiCoverage *self, guint *n);

FI_API GType fi_analyzer_params_get_type (void);

/* As FI_ANALYZER_PARAMS_INIT. For g_boxed_free(), which frees its strings too. */
FI_API FiAnalyzerParams *fi_analyzer_params_new (void);

FI_API GType fi_enroll_params_get_type (void);

/**
 * fi_enroll_params_new:
 * @name: (nullable): is copied
 *
 * Returns: for g_boxed_free()
 */
FI_API FiEnrollParams *fi_enroll_params_new (const gchar *name);

/**
 * fi_enroll_params_keep_warnings:
 * @self: from fi_enroll_params_new()
 *
 * Sets warn and data, so that what is doubtful about an enrolment with @self is gathered.
 */
FI_API void fi_enroll_params_keep_warnings (FiEnrollParams *self);

/**
 * fi_enroll_params_take_warnings:
 *
 * Returns: (transfer container) (element-type FiFinding): those gathered since the last call
 */
FI_API GPtrArray *fi_enroll_params_take_warnings (FiEnrollParams *self);

/**
 * fi_gallery_enroll_paths:
 * @paths: (array zero-terminated=1) (element-type filename): photos, or folders of them
 *
 * fi_find_photos() and fi_gallery_enroll_files() in one.
 *
 * Returns: (transfer container) (element-type FiEntry): every photo, with its ids or its error
 */
FI_API GPtrArray *fi_gallery_enroll_paths (
    FiGallery *self, const gchar *const *paths, const FiEnrollParams *params, GError **error);

/**
 * fi_gallery_list_findings:
 * @matcher: (nullable): %NULL for the default
 * @progress: (scope call) (closure data) (nullable):
 *
 * Returns: (transfer container) (element-type FiFinding): what fi_gallery_check() reports
 */
FI_API GPtrArray *fi_gallery_list_findings (FiGallery *self, const gchar *matcher,
    gdouble false_alarm_rate, FiProgress progress, gpointer data, GError **error);

G_END_DECLS
