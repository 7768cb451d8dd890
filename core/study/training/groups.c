#include "study/training/groups.h"

#include <math.h>

#include "match/vector.h"

#define ROUNDS 20
#define MIN_PEOPLE 8

typedef struct {
  guint n_members, n_people;
  const FiExample *latest;
} Census;

static void
average (const GPtrArray *examples, const gfloat *points, gsize n, const guint *homes,
    guint n_groups, gfloat *centres)
{
  g_autofree Census *groups = g_new0 (Census, n_groups);

  for (guint i = 0; i < examples->len; i++) {
    const FiExample *example = examples->pdata[i];
    Census *group = &groups[homes[i]];

    group->n_members++;
    group->n_people += !group->latest || group->latest->person != example->person;
    group->latest = example;
  }

  memset (centres, 0, n_groups * n * sizeof *centres);
  for (guint i = 0; i < examples->len; i++) {
    const Census *group = &groups[homes[i]];
    gfloat share = group->n_people >= MIN_PEOPLE ? 1.0f / group->n_members : 0;

    fi_vector_add_rows (centres + homes[i] * n, points + i * n, &share, 1, n);
  }
}

guint *
fi_groups_fit (
    const GPtrArray *examples, const gfloat *points, gsize n, guint n_groups, gfloat *centres)
{
  guint *homes = g_new (guint, examples->len);
  g_autofree gfloat *offsets = g_new (gfloat, n_groups);

  for (guint i = 0; i < examples->len; i++)
    homes[i] = i % n_groups;

  for (gint round = 0; round < ROUNDS; round++) {
    average (examples, points, n, homes, n_groups, centres);
    for (guint g = 0; g < n_groups; g++)
      offsets[g] = fi_vector_dot (centres + g * n, centres + g * n, n) / 2;
    for (guint i = 0; i < examples->len; i++) {
      gfloat nearest = -INFINITY;

      for (guint g = 0; g < n_groups; g++) {
        gfloat nearness = fi_vector_dot (points + i * n, centres + g * n, n) - offsets[g];

        if (nearness > nearest) {
          nearest = nearness;
          homes[i] = g;
        }
      }
    }
  }
  return homes;
}
