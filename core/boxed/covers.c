#include "boxed/define.h"
#include "faceident/boxed.h"

static void
own_cover (FiCover *self)
{
  self->name = g_strdup (self->name);
}

static void
clear_cover (const FiCover *self)
{
  g_free ((gchar *) self->name);
}

static void
own_coverage (FiCoverage *self)
{
  FiCover *covers = g_memdup2 (self->covers, self->n_covers * sizeof *covers);

  for (guint i = 0; i < self->n_covers; i++)
    own_cover (&covers[i]);
  self->covers = covers;
}

static void
clear_coverage (const FiCoverage *self)
{
  for (guint i = 0; i < self->n_covers; i++)
    clear_cover (&self->covers[i]);
  g_free ((FiCover *) self->covers);
}

FI_DEFINE_OWNING_TYPE (static, FiCover, cover)
FI_DEFINE_OWNING_TYPE (static, FiCoverage, coverage)
G_DEFINE_BOXED_TYPE (FiCovers, fi_covers, g_atomic_rc_box_acquire, fi_covers_free)

const FiCover *
fi_coverage_get_covers (const FiCoverage *self, guint *n)
{
  *n = self->n_covers;
  return self->covers;
}
