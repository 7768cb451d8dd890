#include "image/picture.h"

#include <math.h>

#include "support/support.h"

#define SIDE 100

/* Red is twice x and green is twice y, so a sample says where it was taken. */
static FiPicture *
make_ramps (void)
{
  FiPicture *picture = fi_picture_new (SIDE, SIDE);

  for (gint i = 0; i < SIDE * SIDE; i++)
    memcpy (picture->pixels + 4 * i, (guint8[]){ 0, i / SIDE * 2 + 1, i % SIDE * 2 + 1, 255 }, 4);
  return picture;
}

GST_START_TEST (test_warps_sample_where_the_map_says)
{
  g_autoptr (GRand) rand = fi_test_rand ();
  g_autoptr (FiPicture) ramps = make_ramps ();

  for (gint round = 0; round < 20; round++) {
    FiAffine map = fi_affine_turned_square ((FiPoint){ 50, 45 }, g_rand_double_range (rand, 0.3, 3),
        g_rand_double_range (rand, -4, 4), 16);
    gfloat rgb[16][16][3];
    FiPoint nodes[9];
    guint8 grey[16][16];

    for (gint i = 0; i < 9; i++)
      nodes[i] = fi_affine_apply (&map, (FiPoint){ 8 * (i % 3), 8 * floorf (i / 3.0f) });
    g_autoptr (FiPicture) meshed = fi_picture_warp_mesh (ramps, nodes, 2, 2, 8);
    fi_picture_warp_floats (ramps, &map, &(FiLevels){ .gain = 0.5f }, 16, (gfloat *) rgb);
    fi_picture_warp_grey (ramps, &map, 16, 16, (guint8 *) grey);

    gint x = g_rand_int_range (rand, 0, 16), y = g_rand_int_range (rand, 0, 16);
    FiPoint at = fi_affine_apply (&map, (FiPoint){ x + 0.5f, y + 0.5f });
    const guint8 *pixel = meshed->pixels + 4 * (y * 16 + x);
    fail_unless (fi_point_distance ((FiPoint){ rgb[y][x][0], rgb[y][x][1] }, at) < 0.01f);
    fail_unless (fi_point_distance ((FiPoint){ pixel[2] / 2.0f, pixel[1] / 2.0f }, at) < 0.4f);
    fail_unless (fabsf (grey[y][x] - 2 * (0.299f * at.x + 0.587f * at.y)) < 0.6f);
  }
}
GST_END_TEST;

GST_START_TEST (test_wild_maps_read_only_the_edges)
{
  static const gfloat wild[] = { NAN, INFINITY, -INFINITY, 1e30f, -1e30f };
  g_autoptr (FiPicture) ramps = make_ramps ();
  gfloat rgb[3];

  for (gsize i = 0; i < G_N_ELEMENTS (wild); i++) {
    fi_picture_warp_floats (
        ramps, &(FiAffine){ .x0 = wild[i], .y0 = wild[i] }, &(FiLevels){ .gain = 1 }, 1, rgb);
    fail_unless (rgb[0] == (wild[i] > 0 ? 2 * SIDE - 1 : 1));
  }
}
GST_END_TEST;

GST_START_TEST (test_a_fitted_similarity_is_the_one_applied)
{
  g_autoptr (GRand) rand = fi_test_rand ();

  for (gint round = 0; round < 100; round++) {
    FiAffine map = fi_affine_turned_square ((FiPoint){ g_rand_double (rand) * 500, -70 },
        g_rand_double_range (rand, 0.2, 5), g_rand_double_range (rand, -4, 4), 30);
    FiPoint from[5], to[5], other = { 17, 80 };

    for (gint i = 0; i < 5; i++) {
      from[i] = (FiPoint){ g_rand_double (rand) * 100, g_rand_double (rand) * 100 };
      to[i] = fi_affine_apply (&map, from[i]);
    }

    FiAffine fitted = fi_affine_fit_similarity (from, to, 5), inverse = fi_affine_invert (&map);
    FiAffine there_and_back = fi_affine_chain (&fitted, &inverse);
    fail_unless (fi_point_distance (fi_affine_apply (&there_and_back, other), other) < 0.01f);
  }
}
GST_END_TEST;

static Suite *
picture_suite (void)
{
  Suite *suite = suite_create ("picture");
  TCase *tcase = tcase_create ("warp");

  suite_add_tcase (suite, tcase);
  tcase_add_test (tcase, test_warps_sample_where_the_map_says);
  tcase_add_test (tcase, test_wild_maps_read_only_the_edges);
  tcase_add_test (tcase, test_a_fitted_similarity_is_the_one_applied);
  return suite;
}

GST_CHECK_MAIN (picture);
