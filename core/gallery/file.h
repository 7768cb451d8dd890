/* Adding photos to a gallery file. */
#pragma once

#include "gallery/store.h"
#include "match/quality.h"

G_BEGIN_DECLS

/* A photo on its way in. */
typedef struct {
  FiEntry *entry;    /* Not owned. */
  GBytes *digest;    /* Of what it was made from, so that it is known again. */
  gboolean guessed;  /* Its name was taken from its path. */
  gboolean repeated; /* The gallery has it already. */
  GBytes *portrait;  /* Packed. This and the template are NULL if it is not to be added. */
  GBytes *template;
  FiQuality quality;
  gboolean has_rival;
} FiRecord;

void fi_record_clear (FiRecord *self);

/* An empty array of FiRecord, which clears them. */
GArray *fi_records_new (void);

/* Sets @repeated, and if so the entry's ids and name. Any number of threads may call at once. */
gboolean fi_file_look_up (FiGallery *self, FiRecord *record, GError **error);

/* Adds all or none of those @records that have a portrait, and sets their entries' ids. */
gboolean fi_file_add (FiGallery *self, const FiMatcher *matcher, GArray *records, GError **error);

G_END_DECLS
