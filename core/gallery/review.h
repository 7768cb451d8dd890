/* Compares a gallery's photos with each other, to find names that are mixed up. */
#pragma once

#include "gallery/snapshot.h"

G_BEGIN_DECLS

typedef struct {
  /* For each template, whether to compare it with the rest; NULL for all. A photo is found odd only
   * if all of its person's are chosen. */
  const gboolean *chosen;
  /* Two names look alike if one would be named as the other at this rate. With 0, if chance would
   * seldom give such a pair in the whole gallery, so that it is worth a warning unasked. */
  gdouble false_alarm_rate;
  guint n_threads; /* At most; 0 is one a core. */
  /* Hears of FI_FINDING_ODD_PHOTO and FI_FINDING_SAME_PERSON, in the order of the templates. */
  void (*report) (const FiFinding *finding, gpointer data);
  /* If set, hears of each template before its findings, and returns whether to go on. */
  gboolean (*begin) (guint template, gpointer data);
  gpointer data;
} FiReview;

/* Returns, for g_free(), the first person whom each person looks to be one with: most often
 * themselves. */
guint32 *fi_review_run (const FiReview *review, const FiSnapshot *snapshot);

/* Returns a sentence, for g_free(), that says what was found in which photo, and what to do. */
gchar *fi_finding_advise (const FiFinding *finding, const FiGallery *gallery);

G_END_DECLS
