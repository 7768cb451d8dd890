/* The share of strangers' tracks that get a name, and of enrolled people's. Each track is an LFW
 * photo that moves, tilts, zooms, blurs and darkens for some seconds. Fails if the rate is broken,
 * or too few are named.
 *
 * Usage: bench-strangers [fit|test [TRACKS]] */
#include <math.h>

#include "image/view.h"
#include "support/camera.h"
#include "support/footage.h"
#include "support/stage.h"

#define N_ENROLLED 100
#define RATE 0.01
#define MOST_NAMED 0.015 /* That rate, and what chance may add in a thousand tracks. */
#define LEAST_RIGHT 0.95
#define SECONDS 4
#define FRAMES_A_SECOND 15

/* Swings between two values, at a pace and from a phase of its own. */
typedef struct {
  gdouble low, high, pace, phase;
} Swing;

static Swing
swing_new (GRand *rand, gdouble low, gdouble high)
{
  return (Swing){ low, high, g_rand_double_range (rand, 1, 4), g_rand_double_range (rand, 0, 7) };
}

static gfloat
swing_at (Swing self, gdouble seconds)
{
  return self.low + (self.high - self.low) * (1 + sin (self.phase + self.pace * seconds)) / 2;
}

/* Returns the name that the photo's subject was given, or NULL. */
static gchar *
walk_past (FiCamera *camera, const gchar *path, GRand *rand)
{
  g_autoptr (FiPhoto) photo = fi_test_photo (path);
  g_autoptr (FiPicture) actor =
      fi_view_extract (fi_photo_get_image (photo), (FiRect){ 15, 15, 220, 220 }, 1, NULL);
  g_autoptr (FiPicture) stage = fi_picture_new (288, 240);
  Swing x = swing_new (rand, 90, 198), y = swing_new (rand, 100, 140);
  Swing size = swing_new (rand, 60, 110), roll = swing_new (rand, -0.2, 0.2);
  Swing blur = swing_new (rand, 0, 3.5), gain = swing_new (rand, 0.6, 1.1);
  gchar *name = NULL;

  for (gint i = 0; i < SECONDS * FRAMES_A_SECOND; i++) {
    gdouble t = (gdouble) i / FRAMES_A_SECOND;
    FiPose pose = { swing_at (x, t), swing_at (y, t), swing_at (size, t), swing_at (roll, t),
      swing_at (blur, t), 0 };

    fi_stage_clear (stage);
    fi_stage_place (stage, actor, pose);
    fi_stage_degrade (stage, swing_at (gain, t), 8, rand);

    const FiFace *face = fi_stage_find (fi_camera_show (camera, fi_picture_as_image (stage)), pose);
    if (face && !name)
      name = g_strdup (face->name);
  }
  fi_camera_stop (camera);
  return name;
}

/* Enrols the first photo of people who have two. Adds their second to @known, and everyone else's
 * first to @strangers. */
static void
cast (const gchar *half, const gchar *gallery, GPtrArray *known, GPtrArray *strangers)
{
  g_autofree gchar *pattern = g_build_filename ("lfw", half, "*", NULL);
  g_auto (GStrv) people = fi_footage_list (pattern);

  for (gchar **person = people; *person; person++) {
    g_autofree gchar *name = g_path_get_basename (*person);
    g_autofree gchar *own = g_build_filename ("lfw", half, name, "*", NULL);
    g_auto (GStrv) photos = fi_footage_list (own);

    if (photos[1] && known->len < N_ENROLLED) {
      g_autoptr (FiPhoto) photo = fi_test_photo (photos[0]);
      FiImage subject = *fi_photo_get_image (photo);

      subject.crop = (FiBox){ 40, 20, 170, 210 };
      fi_test_save_person (gallery, name, &subject);
      g_ptr_array_add (known, g_strdup (photos[1]));
    } else {
      g_ptr_array_add (strangers, g_strdup (photos[0]));
    }
  }
}

int
main (int argc, char **argv)
{
  if (!fi_test_has_data ("strangers", "lfw"))
    return 77;

  FiAnalyzerParams params = FI_ANALYZER_PARAMS_INIT;
  params.false_alarm_rate = RATE;

  g_autoptr (FiCamera) camera = fi_camera_new (&params);
  g_autoptr (GPtrArray) known = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GPtrArray) strangers = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GRand) rand = fi_test_rand ();
  guint n_right = 0, n_named = 0;

  cast (argc > 1 ? argv[1] : "test", camera->people, known, strangers);
  fi_camera_use_gallery (camera, camera->people);
  camera->step_ns = GST_SECOND / FRAMES_A_SECOND;

  for (guint i = 0; i < known->len; i++) {
    g_autofree gchar *name = walk_past (camera, known->pdata[i], rand);
    g_autofree gchar *own = fi_footage_owner (known->pdata[i]);

    n_right += g_strcmp0 (name, own) == 0;
  }
  g_print (
      "enrolled: %u of %u named rightly, in %u visits\n", n_right, known->len, camera->visits->len);

  guint n_tracks = MIN (argc > 2 ? g_ascii_strtoull (argv[2], NULL, 10) : 1000, strangers->len);
  for (guint i = 0; i < n_tracks; i++) {
    g_autofree gchar *name = walk_past (camera, strangers->pdata[i], rand);

    n_named += name != NULL;
  }
  g_print ("strangers: %u of %u named, at a rate of %g\n", n_named, n_tracks, RATE);
  return n_named > MOST_NAMED * n_tracks || n_right < LEAST_RIGHT * known->len;
}
