/* What the test suites share: pictures of faces, scratch folders and seeded randomness. */
#pragma once

#include <gst/check/gstcheck.h>

#include "faceident.h"
#include "match/verdict.h"

G_BEGIN_DECLS

/* Faces that Debian ships. */
#define FI_TEST_HOPPER "/usr/share/matplotlib/mpl-data/sample_data/grace_hopper.jpg"
#define FI_TEST_SOLVAY \
  "/usr/share/visp-images-data/ViSP-images/Solvay/Solvay_conference_1927_Version2_2126x1463.jpg"
#define FI_TEST_WEBCAM_CLIP "/usr/share/forensics-samples/original-files/movie2/movie-hello.mp4"
#define FI_TEST_NO_FACE "/usr/share/forensics-samples/original-files/pic1/debian_logo.jpg"

/* The path of @relative under the face data ($FACEIDENT_DATA, or ../shared/data beside the
 * sources), or NULL if it is not there. */
gchar *fi_test_data (const gchar *relative);

/* Adds a test that needs @relative from the face data, or says that it is skipped. */
#define fi_test_add_with_data(tcase, test, relative) \
  G_STMT_START \
  { \
    if (fi_test_has_data (#test, relative)) \
      tcase_add_test (tcase, test); \
  } \
  G_STMT_END
gboolean fi_test_has_data (const gchar *test, const gchar *relative);

/* As GStreamer's, but meson counts a suite that ran no test as skipped, and not as passed. */
#undef GST_CHECK_MAIN
#define GST_CHECK_MAIN(name) \
  int main (int argc, char **argv) \
  { \
    gst_check_init (&argc, &argv); \
    return fi_test_run_suite (name##_suite ()); \
  }
gint fi_test_run_suite (Suite *suite);

/* Fails the test, with the message, if @error is set. */
#define fi_assert_ok(error) fail_if ((error) != NULL, "%s", (error) ? (error)->message : "")

/* Fails the test unless @error is FI_ERROR with @code and mentions @words; then clears it. */
void fi_assert_error (GError **error, FiError code, const gchar *words);

/* Loads a photo at its full size, or fails the test. */
FiPhoto *fi_test_photo (const gchar *path);

/* One on the default models, which lasts as long as the process. */
FiEngine *fi_test_engine (void);

/* Opens a matcher that needs no training, or fails the test. NULL for the default. */
FiMatcher *fi_test_matcher (const gchar *name);

FiQuality fi_test_quality (const FiPortrait *portrait);

/* That of a face which is seen plainly. */
#define FI_TEST_GOOD_QUALITY (&(FiQuality){ .usual = 9, .least = 4 })

/* Seeded from $FACEIDENT_SEED, or with a constant, so that a failure comes again. */
GRand *fi_test_rand (void);

/* Whether every other thread of the process waits for something but the CPU or the disk. */
gboolean fi_test_others_are_asleep (void);

/* Waits until that holds, or for half a minute. */
void fi_test_let_others_settle (void);

/* The bytes of heap in use, less what other threads hold only for a moment. 0 under ASan. */
gssize fi_test_heap_bytes (void);

/* The path of a new, empty folder, which is removed with all that it holds when this is freed. */
typedef gchar FiScratch;
FiScratch *fi_scratch_new (void);
void fi_scratch_free (FiScratch *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (FiScratch, fi_scratch_free)

G_END_DECLS
