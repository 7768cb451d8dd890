/* Making and comparing the entries that folders and gallery files list. */
#pragma once

#include "faceident/batch.h"
#include "fingerprint.h"
#include "sql/location.h"

G_BEGIN_DECLS

/* An empty array that owns its FiEntry. */
GPtrArray *fi_entries_new (void);

/* Appends an entry that has only @file set. */
FiEntry *fi_entries_add (GPtrArray *entries, const gchar *file);

G_END_DECLS
