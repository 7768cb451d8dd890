/* The share of strangers who are named when they and the gallery are all of one age band, or of one
 * ancestry, in FairFace. Prints the table of docs/accuracy.md, and fails if the rate does not hold.
 *
 * Usage: bench-groups [all]; `all` takes the people who recur for strangers too. */
#include "study/labels.h"
#include "study/scene.h"
#include "support/support.h"

#define MOST_OVER_RATE 1.5
#define TRIALS 100000 /* For each group and size of gallery. */

static const guint sizes[] = { 1, 5, 30 };
static const gdouble rates[] = { 0.01, 0.001 };

/* Further photos of somebody who has one with a lower number. They are model-labelled, from the
 * pairs that `fused` found most alike; a doubtful pair was left in, as strangers. */
static const gchar *const recurring[] = { "1973", "2202", "2261", "2995", "3040", "3107", "3653",
  "3999", "4070", "4492", "4569", "4574", "4994", "4995", "5184", "5661", "5684", "5848", "6019",
  "6098", "6108", "6653", "7289", "8040", "9134", "9749", "9778", "10305", "10720", "12248",
  "12540", "12549", "12812", "17096", "17523", "17660", "18817", "19398", "24648", "27615", "29482",
  "33832", "33835", "34559", "35105", NULL };

typedef struct {
  const FiProtocol *protocol;
  FiMatcher *matcher;
  gboolean with_recurring;
  guint8 *templates;    /* For each photo. They serve as probes too. */
  FiQuality *qualities; /* Likewise. */
  gboolean *usable;
} Faces;

static gpointer
describe (guint photo, guint thread, gpointer data, GError **error)
{
  Faces *self = data;
  FiSceneParams params = { .engine = fi_test_engine (), .min_face_size = FI_DEFAULT_MIN_FACE_SIZE };
  g_autoptr (FiScene) scene =
      fi_scene_load (&params, fi_protocol_photo (self->protocol, photo)->file, error);

  if (scene && scene->subject &&
      (self->with_recurring ||
          !g_strv_contains (recurring, fi_protocol_name (self->protocol, photo)))) {
    self->qualities[photo] = fi_test_quality (scene->subject);
    self->usable[photo] = fi_matcher_make_template (self->matcher, params.engine, scene->subject,
        self->templates + photo * self->matcher->template_bytes, error);
  }
  return NULL;
}

static gboolean
go_on (guint photo, gpointer result, const GError *error, gpointer data)
{
  g_assert_no_error ((GError *) error);
  return TRUE;
}

static void
give_up (const gchar *file, const GError *error, gpointer data)
{
  g_error ("%s: %s", file, error->message);
}

/* Enrols @size of the @members at random and tries the rest, over and over. Sets the share that is
 * named at each rate. */
static void
measure (const Faces *self, GArray *members, guint size, GRand *rand, gdouble *named)
{
  gsize bytes = self->matcher->template_bytes;
  g_autofree guint8 *data = g_malloc_n (size, bytes);
  g_autofree guint32 *people = g_new (guint32, size);
  FiTemplates gallery = { size, data, people, size };
  guint *photos = (guint *) members->data, n_draws = TRIALS / (members->len - size);

  for (guint draw = 0; draw < n_draws; draw++) {
    for (guint i = 0; i < size; i++) {
      guint other = g_rand_int_range (rand, i, members->len), photo = photos[other];

      photos[other] = photos[i];
      photos[i] = photo;
      people[i] = i;
      memcpy (data + i * bytes, self->templates + photo * bytes, bytes);
    }
    for (guint i = size; i < members->len; i++) {
      FiMatch match;

      fi_match_probe (
          self->matcher, NULL, self->templates + photos[i] * bytes, &gallery, 0, &match);
      for (gsize r = 0; r < G_N_ELEMENTS (rates); r++)
        named[r] +=
            fi_match_status (&match, &self->qualities[photos[i]], rates[r], 1) == FI_STATUS_KNOWN;
    }
  }
  for (gsize r = 0; r < G_N_ELEMENTS (rates); r++)
    named[r] /= n_draws * (members->len - size);
}

/* Returns whether the rate holds. */
static gboolean
report (const Faces *self, const FiLabelled *group, GRand *rand)
{
  g_autoptr (GArray) members = g_array_new (FALSE, FALSE, sizeof (guint));
  gdouble named[G_N_ELEMENTS (sizes)][G_N_ELEMENTS (rates)] = { 0 };
  gboolean holds = TRUE;

  for (guint i = 0; i < self->protocol->photos->len; i++) {
    if (group->members[i] && self->usable[i])
      g_array_append_val (members, i);
  }
  for (gsize s = 0; s < G_N_ELEMENTS (sizes); s++) {
    g_assert_cmpuint (members->len, >, sizes[s]);
    measure (self, members, sizes[s], rand, named[s]);
  }

  g_print ("| %s | %u |", group->label, members->len);
  for (gsize r = 0; r < G_N_ELEMENTS (rates); r++) {
    for (gsize s = 0; s < G_N_ELEMENTS (sizes); s++) {
      g_print (" %.*f%% |", 2 + (gint) r, 100 * named[s][r]);
      holds &= named[s][r] < MOST_OVER_RATE * rates[r];
    }
  }
  g_print ("%s\n", holds ? "" : " FAIL");
  return holds;
}

int
main (int argc, char **argv)
{
  if (!fi_test_has_data ("groups", "fairface/test"))
    return 77;

  g_autofree gchar *folder = fi_test_data ("fairface/test");
  g_autofree gchar *labels = fi_test_data ("fairface/labels.csv");
  g_autoptr (GError) error = NULL;
  g_autoptr (FiProtocol) protocol =
      fi_protocol_new (&(FiProtocolParams){ .gallery = folder, .probes = folder },
          &(FiListener){ .refuse = give_up }, &error);
  g_autoptr (GPtrArray) groups = protocol ? fi_labels_read (labels, protocol, &error) : NULL;
  g_assert_no_error (error);
  g_assert_nonnull (groups);

  g_autoptr (FiMatcher) matcher = fi_test_matcher (NULL);
  g_autofree guint8 *templates = g_malloc_n (protocol->photos->len, matcher->template_bytes);
  g_autofree FiQuality *qualities = g_new (FiQuality, protocol->photos->len);
  g_autofree gboolean *usable = g_new0 (gboolean, protocol->photos->len);
  Faces faces = { protocol, matcher, argc > 1 && g_str_equal (argv[1], "all"), templates, qualities,
    usable };
  g_autoptr (GRand) rand = fi_test_rand ();
  gboolean holds = TRUE;

  fi_jobs_run (&(FiJobs){
      .n_jobs = protocol->photos->len, .work = describe, .deliver = go_on, .data = &faces });
  for (guint i = 0; i < groups->len; i++) {
    const FiLabelled *group = groups->pdata[i];

    if (!g_str_equal (group->column, "gender"))
      holds &= report (&faces, group, rand);
  }
  return !holds;
}
