/* Making and comparing the entries that folders and gallery files list. */
#pragma once

#include "faceident/batch.h"
#include "fingerprint.h"
#include "sql/location.h"

G_BEGIN_DECLS

FiEntry *fi_entry_copy (const FiEntry *entry);
/* @entry may be NULL. */
void fi_entry_free (FiEntry *entry);

/* An empty array that owns its FiEntry. */
GPtrArray *fi_entries_new (void);

/* Appends an entry that has only @file set. */
FiEntry *fi_entries_add (GPtrArray *entries, const gchar *file);

G_END_DECLS
