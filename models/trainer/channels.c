#include <math.h>

#include "match/parts/vector.h"
#include "trainer.h"

#define MAX_COVERED 0.3f
#define MAX_NUISANCE_SAMPLES 1600
#define GROUPING_ROUNDS 15
#define MIN_GROUP_PEOPLE 8
#define ONE_PUPIL_SAMPLE_IN 3
#define GAIN_FACES 300

/* In mean eigenvalues. A hundred pupils are too few to whiten by without one. */
static const gdouble ridges[FI_N_CHANNELS] = { 1, 2.5, 1, 2.5 };

static const gfloat *
inputs_of (const Sample *sample, FiChannelId id)
{
  const gfloat *inputs[] = { (const gfloat *) sample->appearance.textures, sample->whole.values,
    sample->whole.map, sample->upper.values };

  return inputs[id];
}

static void
fit_mean (FiChannel *channel, FiChannelId id, const GPtrArray *strangers)
{
  gsize n = channel->shape->n_parts * channel->shape->n_inputs;
  gfloat count = 0;

  for (guint i = 0; i < strangers->len; i++) {
    if (sample_is_plain (strangers->pdata[i])) {
      fi_vector_add_rows (
          channel->mean, inputs_of (strangers->pdata[i], id), (gfloat[]){ 1 }, 1, n);
      count++;
    }
  }
  for (gsize i = 0; i < n; i++)
    channel->mean[i] /= count;
}

/* Subtracts from each row the mean of its person's rows; @samples has one for each. */
static void
centre_on_people (FiMat *rows, const GPtrArray *samples)
{
  for (gsize first = 0, end; first < rows->rows; first = end) {
    guint person = ((Sample *) samples->pdata[first])->person;

    for (end = first; end < rows->rows && ((Sample *) samples->pdata[end])->person == person;)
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
fit_projection (FiChannel *channel, FiChannelId id, guint part, const GPtrArray *pupils)
{
  const FiChannelShape *shape = channel->shape;
  g_autoptr (GPtrArray) used = g_ptr_array_new ();

  /* A covered texture is set aside, but the network's features must bear the occluder. */
  for (guint i = 0; i < pupils->len; i++) {
    if (id != FI_CHANNEL_GABOR || ((Sample *) pupils->pdata[i])->covered[part] < MAX_COVERED)
      g_ptr_array_add (used, pupils->pdata[i]);
  }

  g_autoptr (FiMat) rows = fi_mat_new (used->len, shape->n_inputs);
  for (guint i = 0; i < used->len; i++)
    set_row (rows, i, inputs_of (used->pdata[i], id) + part * shape->n_inputs);
  g_free (fi_mat_centre (rows));
  g_autoptr (FiMat) total = covariance (rows);
  centre_on_people (rows, used);
  g_autoptr (FiMat) within = covariance (rows);

  g_autoptr (FiMat) white = whitening (within, ridges[id]);
  g_autoptr (FiMat) half = fi_mat_product (white, FI_MAT_PLAIN, total, FI_MAT_PLAIN);
  g_autoptr (FiMat) white_total = fi_mat_product (half, FI_MAT_PLAIN, white, FI_MAT_TRANSPOSED);
  g_autoptr (FiMat) kept = eigen (white_total, shape->n_kept, NULL);
  g_autoptr (FiMat) projection = fi_mat_product (white, FI_MAT_TRANSPOSED, kept, FI_MAT_TRANSPOSED);

  gsize n = shape->n_inputs * shape->n_kept;
  for (gsize i = 0; i < n; i++)
    channel->projection[part * n + i] = projection->values[i];
  /* Only directions matter, and the file's halves have a narrow range. */
  fi_vector_normalise (channel->projection + part * n, 1, n);
}

/* The leading ways in which one person's whole face varies: with pose, light and expression. */
static void
fit_nuisances (FiChannel *channel, FiChannelId id, const GPtrArray *pupils)
{
  gsize n = fi_channel_face_values (channel);
  g_autoptr (GPtrArray) used = g_ptr_array_new ();
  g_autofree gfloat *face = g_new (gfloat, n);

  for (guint i = 0; i < pupils->len; i += pupils->len / MAX_NUISANCE_SAMPLES + 1)
    g_ptr_array_add (used, pupils->pdata[i]);

  g_autoptr (FiMat) rows = fi_mat_new (used->len, n);
  for (guint i = 0; i < used->len; i++) {
    fi_channel_project (channel, inputs_of (used->pdata[i], id), face);
    set_row (rows, i, face);
  }
  centre_on_people (rows, used);

  g_autoptr (FiMat) gram = fi_mat_product (rows, FI_MAT_PLAIN, rows, FI_MAT_TRANSPOSED);
  g_autoptr (FiMat) blends = eigen (gram, channel->shape->n_nuisances, NULL);
  g_autoptr (FiMat) nuisances = fi_mat_product (blends, FI_MAT_PLAIN, rows, FI_MAT_PLAIN);
  for (gsize i = 0; i < nuisances->rows * n; i++)
    channel->nuisances[i] = nuisances->values[i];
  fi_vector_normalise (channel->nuisances, nuisances->rows, n);
}

/* Sets each group to the mean of its members, or to zero if they are too few people to hide any one
 * of them. */
static void
average_groups (FiChannel *channel, const gfloat *faces, const GPtrArray *crowd, const guint *homes)
{
  gsize n = fi_channel_face_values (channel);
  guint members[FI_CHANNEL_MAX_GROUPS] = { 0 }, people[FI_CHANNEL_MAX_GROUPS] = { 0 };
  const Sample *latest[FI_CHANNEL_MAX_GROUPS] = { NULL };

  for (guint i = 0; i < crowd->len; i++) {
    const Sample *sample = crowd->pdata[i];

    members[homes[i]]++;
    people[homes[i]] += !latest[homes[i]] || latest[homes[i]]->person != sample->person;
    latest[homes[i]] = sample;
  }

  memset (channel->groups, 0, channel->shape->n_groups * n * sizeof (gfloat));
  for (guint i = 0; i < crowd->len; i++) {
    gfloat share = people[homes[i]] >= MIN_GROUP_PEOPLE ? 1.0f / members[homes[i]] : 0;

    fi_vector_add_rows (channel->groups + homes[i] * n, faces + i * n, &share, 1, n);
  }
}

/* k-means. */
static void
fit_groups (FiChannel *channel, const gfloat *faces, const GPtrArray *crowd)
{
  const guint n_groups = channel->shape->n_groups;
  gsize n = fi_channel_face_values (channel);
  g_autofree guint *homes = g_new (guint, crowd->len);

  for (guint i = 0; i < crowd->len; i++)
    homes[i] = i % n_groups;

  for (gint round = 0; round < GROUPING_ROUNDS; round++) {
    gfloat offsets[FI_CHANNEL_MAX_GROUPS];

    average_groups (channel, faces, crowd, homes);
    for (guint g = 0; g < n_groups; g++)
      offsets[g] = fi_vector_dot (channel->groups + g * n, channel->groups + g * n, n) / 2;
    for (guint i = 0; i < crowd->len; i++) {
      gfloat nearest = -INFINITY;

      for (guint g = 0; g < n_groups; g++) {
        gfloat nearness = fi_vector_dot (faces + i * n, channel->groups + g * n, n) - offsets[g];

        if (nearness > nearest) {
          nearest = nearness;
          homes[i] = g;
        }
      }
    }
  }
}

static void
fit_gains (FiChannel *channel, gfloat *faces, const GPtrArray *strangers)
{
  const FiChannelShape *shape = channel->shape;
  gsize n = fi_channel_face_values (channel);
  g_autoptr (GPtrArray) used = g_ptr_array_new ();

  /* One plain face of each person. */
  for (guint i = 0, next = 0; i < strangers->len && used->len < GAIN_FACES; i++) {
    const Sample *sample = strangers->pdata[i];

    if (sample_is_plain (sample) && sample->person >= next) {
      fi_channel_remove_group (channel, faces + i * n);
      g_ptr_array_add (used, faces + i * n);
      next = sample->person + 1;
    }
  }

  for (gsize part = 0, first = 0; part < shape->n_parts; part++, first += shape->n_kept) {
    gdouble squares = 0;

    for (guint i = 0; i < used->len; i++) {
      for (guint j = 0; j < i; j++)
        squares += pow (fi_vector_dot ((gfloat *) used->pdata[i] + first,
                            (gfloat *) used->pdata[j] + first, shape->n_kept),
            2);
    }
    channel->gains[part] = sqrt (used->len * (used->len - 1) / (2 * squares));
  }
}

/* The strangers, and then some of the pupils. News photos alone have too few young people, and too
 * few who are not white, to form their groups. */
static GPtrArray *
gather_crowd (const Trainer *self)
{
  GPtrArray *crowd = g_ptr_array_new ();

  g_ptr_array_extend (crowd, self->strangers, NULL, NULL);
  for (guint i = 0; i < self->pupils->len; i += ONE_PUPIL_SAMPLE_IN)
    g_ptr_array_add (crowd, self->pupils->pdata[i]);
  return crowd;
}

void
fit_channel (Trainer *self, FiChannelId id)
{
  FiChannel *channel = &self->model->channels[id];
  gsize n = fi_channel_face_values (channel);
  g_autoptr (GPtrArray) crowd = gather_crowd (self);
  g_autofree gfloat *faces = g_new (gfloat, crowd->len * n);

  fit_mean (channel, id, self->strangers);
  for (guint part = 0; part < channel->shape->n_parts; part++)
    fit_projection (channel, id, part, self->pupils);
  if (channel->shape->n_nuisances > 0)
    fit_nuisances (channel, id, self->pupils);

  for (guint i = 0, n_plain = 0; i < crowd->len; i++) {
    gfloat distance = fi_channel_project (channel, inputs_of (crowd->pdata[i], id), faces + i * n);

    if (i < self->strangers->len && sample_is_plain (crowd->pdata[i]))
      *channel->distance += (distance - *channel->distance) / ++n_plain;
    fi_channel_remove_nuisances (channel, faces + i * n);
  }
  fit_groups (channel, faces, crowd);
  fit_gains (channel, faces, self->strangers);
}
