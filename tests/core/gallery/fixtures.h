/* Galleries for tests and benchmarks. Every call fails the test if it cannot do its job. */
#pragma once

#include "gallery/file.h"
#include "gallery/snapshot.h"
#include "support/support.h"

G_BEGIN_DECLS

/* A fixture that runs each test in an empty folder. */
void fi_test_enter_scratch (void);
void fi_test_leave_scratch (void);

FiGallery *fi_test_gallery (const gchar *path, FiOpenMode mode);
FiSnapshot *fi_test_snapshot (const gchar *path, const FiSnapshot *earlier);

/* Enrols Grace Hopper's photo as @name, and returns the photo's id. */
gint64 fi_test_enroll (FiGallery *gallery, const gchar *name);

/* Copies @from to @relative under @folder, making the folders on the way. */
void fi_test_copy (const gchar *from, const gchar *folder, const gchar *relative);

/* Appends a record for @name with the bytes given, which is far quicker than enrolling. Its entry
 * goes into @entries. */
void fi_test_add_record (
    GArray *records, GPtrArray *entries, const gchar *name, GBytes *portrait, GBytes *template);

GBytes *fi_test_random_bytes (GRand *rand, gsize size);

/* Grace Hopper's portrait, packed. */
GBytes *fi_test_packed_portrait (void);

G_END_DECLS
