#include <math.h>

#include "match/fused/textures.h"
#include "match/vector.h"
#include "study/training/groups.h"
#include "study/training/trainer.h"

#define MAX_COVERED 0.3f
#define MAX_NUISANCE_EXAMPLES 1600
#define GAIN_FACES 300

#define RIDGE 1.0 /* In mean eigenvalues. */

static const gfloat *
get_textures (const FiExample *example)
{
  return example->appearance->textures[0];
}

static void
fit_mean (FiTextureModel *model, const GPtrArray *examples)
{
  g_autoptr (GPtrArray) plain = fi_examples_choose (examples, fi_example_is_plain);
  gfloat share = 1.0f / plain->len;

  for (guint i = 0; i < plain->len; i++)
    fi_vector_add_rows (model->mean[0], get_textures (plain->pdata[i]), &share, 1,
        (gsize) FI_PARTS * FI_PART_INPUTS);
}

/* Subtracts from each row the mean of its person's rows; @examples has one for each. */
static void
centre_on_people (FiMat *rows, const GPtrArray *examples)
{
  for (gsize first = 0, end; first < rows->rows; first = end) {
    guint person = ((FiExample *) examples->pdata[first])->person;

    for (end = first; end < rows->rows && ((FiExample *) examples->pdata[end])->person == person;)
      end++;
    for (gsize column = 0; column < rows->columns; column++) {
      gdouble sum = 0;

      for (gsize row = first; row < end; row++)
        sum += fi_mat_row (rows, row)[column];
      for (gsize row = first; row < end; row++)
        fi_mat_row (rows, row)[column] -= sum / (end - first);
    }
  }
}

static void
set_row (FiMat *matrix, gsize row, const gfloat *values)
{
  for (gsize i = 0; i < matrix->columns; i++)
    fi_mat_row (matrix, row)[i] = values[i];
}

/* Whitens the variation within people, and keeps the directions of most variance after that. */
static void
fit_projection (FiTextureModel *model, guint part, const GPtrArray *examples)
{
  g_autoptr (GPtrArray) used = g_ptr_array_new ();

  /* A covered texture is set aside. */
  for (guint i = 0; i < examples->len; i++) {
    if (((FiExample *) examples->pdata[i])->covered[part] < MAX_COVERED)
      g_ptr_array_add (used, examples->pdata[i]);
  }

  g_autoptr (FiMat) rows = fi_mat_new (used->len, FI_PART_INPUTS);
  for (guint i = 0; i < used->len; i++)
    set_row (rows, i, get_textures (used->pdata[i]) + part * FI_PART_INPUTS);
  g_free (fi_mat_centre (rows));
  g_autoptr (FiMat) total = fi_covariance (rows);
  centre_on_people (rows, used);
  g_autoptr (FiMat) within = fi_covariance (rows);

  g_autoptr (FiMat) white = fi_whitening (within, RIDGE);
  g_autoptr (FiMat) half = fi_mat_product (white, FI_MAT_PLAIN, total, FI_MAT_PLAIN);
  g_autoptr (FiMat) white_total = fi_mat_product (half, FI_MAT_PLAIN, white, FI_MAT_TRANSPOSED);
  g_autoptr (FiMat) kept = fi_eigen (white_total, FI_PART_KEPT, NULL);
  g_autoptr (FiMat) projection = fi_mat_product (white, FI_MAT_TRANSPOSED, kept, FI_MAT_TRANSPOSED);

  gsize n = (gsize) FI_PART_INPUTS * FI_PART_KEPT;
  for (gsize i = 0; i < n; i++)
    ((gfloat *) model->projection[part])[i] = projection->values[i];
  /* Only directions matter, and the file's halves have a narrow range. */
  fi_vector_normalise (model->projection[part][0], 1, n);
}

/* The leading ways in which one person's whole face varies: with pose, light and expression. */
static void
fit_nuisances (FiTextureModel *model, const GPtrArray *examples)
{
  gsize n = FI_TEXTURE_VALUES;
  g_autoptr (GPtrArray) used = g_ptr_array_new ();
  g_autofree gfloat *face = g_new (gfloat, n);

  for (guint i = 0; i < examples->len; i += examples->len / MAX_NUISANCE_EXAMPLES + 1)
    g_ptr_array_add (used, examples->pdata[i]);

  g_autoptr (FiMat) rows = fi_mat_new (used->len, n);
  for (guint i = 0; i < used->len; i++) {
    fi_textures_project (model, get_textures (used->pdata[i]), face);
    set_row (rows, i, face);
  }
  centre_on_people (rows, used);

  g_autoptr (FiMat) gram = fi_mat_product (rows, FI_MAT_PLAIN, rows, FI_MAT_TRANSPOSED);
  g_autoptr (FiMat) blends = fi_eigen (gram, FI_TEXTURE_NUISANCES, NULL);
  g_autoptr (FiMat) nuisances = fi_mat_product (blends, FI_MAT_PLAIN, rows, FI_MAT_PLAIN);
  for (gsize i = 0; i < nuisances->rows * n; i++)
    ((gfloat *) model->nuisances)[i] = nuisances->values[i];
  fi_vector_normalise (model->nuisances[0], nuisances->rows, n);
}

static void
fit_gains (FiTextureModel *model, gfloat *faces, const GPtrArray *strangers)
{
  gsize n = FI_TEXTURE_VALUES;
  g_autoptr (GPtrArray) used = g_ptr_array_new ();

  /* One plain face of each person. */
  for (guint i = 0, next = 0; i < strangers->len && used->len < GAIN_FACES; i++) {
    const FiExample *example = strangers->pdata[i];

    if (fi_example_is_plain (example) && example->person >= next) {
      fi_textures_remove_group (model, faces + i * n);
      g_ptr_array_add (used, faces + i * n);
      next = example->person + 1;
    }
  }

  for (gsize part = 0, first = 0; part < FI_PARTS; part++, first += FI_PART_KEPT) {
    gdouble squares = 0;

    for (guint i = 0; i < used->len; i++) {
      for (guint j = 0; j < i; j++)
        squares += pow (fi_vector_dot ((gfloat *) used->pdata[i] + first,
                            (gfloat *) used->pdata[j] + first, FI_PART_KEPT),
            2);
    }
    model->gains[part] = sqrt (used->len * (used->len - 1) / (2 * squares));
  }
}

void
fi_fit_textures (FiTextureModel *model, const GPtrArray *varied, const GPtrArray *strangers)
{
  g_autofree gfloat *faces = g_new (gfloat, strangers->len * FI_TEXTURE_VALUES);

  fit_mean (model, strangers);
  for (guint part = 0; part < FI_PARTS; part++)
    fit_projection (model, part, varied);
  fit_nuisances (model, varied);

  for (guint i = 0; i < strangers->len; i++) {
    fi_textures_project (model, get_textures (strangers->pdata[i]), faces + i * FI_TEXTURE_VALUES);
    fi_textures_remove_nuisances (model, faces + i * FI_TEXTURE_VALUES);
  }
  g_free (fi_groups_fit (strangers, faces, FI_TEXTURE_VALUES, FI_TEXTURE_GROUPS, model->groups[0]));
  fit_gains (model, faces, strangers);
}
