/* Shapes are drawn in the face's own frame: the origin lies between the eyes, y points to the chin,
 * and the unit is the distance between the eyes (about 63 mm). */
#include "study/occluder.h"

#include <math.h>

#include "match/papers/dsf.h"
#include "study/drawing.h"

#define GRAIN_SIDE 32
#define CELL_PIXELS 8

/* Mesh points. */
enum {
  NOSE_TIP = 1,
  NOSE_BRIDGE = 197,
  NOSE_MIDDLE = 5,
  LEFT_TEMPLE = 127,
  RIGHT_TEMPLE = 356,
  LEFT_CHEEK = 234,
  RIGHT_CHEEK = 454,
  CHIN = 152,
};
static const guint jaw[] = { 323, 361, 288, 397, 365, 379, 378, 400, 377, 152, 148, 176, 149, 150,
  136, 172, 58, 132, 93 };
static const guint bare_skin[] = { 50, 280, 101, 330, 195, 4, 205, 425 };

typedef struct {
  gdouble red, green, blue;
} Colour;

typedef struct {
  cairo_t *cr;
  GRand *rand;
  const FiPortrait *face;
  FiAffine to_frame; /* From the face's picture. */
  Colour skin;
  gdouble light; /* How brightly the face is lit; about 1. */
  gboolean grey; /* The photo has no colour, so the occluder gets none. */
} Canvas;

static gdouble
pick (Canvas *c, gdouble least, gdouble most)
{
  return g_rand_double_range (c->rand, least, most);
}

static Colour
pick_colour (Canvas *c, gdouble darkest, gdouble lightest, gdouble tint)
{
  gdouble level = pick (c, darkest, lightest) * c->light;
  gdouble red = pick (c, -tint, tint), green = pick (c, -tint, tint), blue = pick (c, -tint, tint);

  return c->grey ? (Colour){ level, level, level }
                 : (Colour){ level * (1 + red), level * (1 + green / 2), level * (1 + blue) };
}

static void
use_colour (Canvas *c, Colour colour, gdouble gain, gdouble alpha)
{
  cairo_set_source_rgba (c->cr, colour.red * gain, colour.green * gain, colour.blue * gain, alpha);
}

static FiPoint
mesh (Canvas *c, guint point)
{
  return fi_affine_apply (&c->to_frame, c->face->points[point]);
}

static FiPoint
landmark (Canvas *c, FiLandmark which)
{
  return fi_affine_apply (&c->to_frame, fi_portrait_landmark (c->face, which));
}

static void
line (Canvas *c, gdouble x0, gdouble y0, gdouble x1, gdouble y1)
{
  cairo_move_to (c->cr, x0, y0);
  cairo_line_to (c->cr, x1, y1);
}

/* From one side to the other, @sag lower in the middle. */
static void
drape (Canvas *c, gdouble x0, gdouble y0, gdouble x1, gdouble y1, gdouble sag)
{
  cairo_move_to (c->cr, x0, y0);
  cairo_curve_to (c->cr, (2 * x0 + x1) / 3, y0 + sag, (x0 + 2 * x1) / 3, y1 + sag, x1, y1);
}

static void
stroke (Canvas *c, gdouble width)
{
  cairo_set_line_width (c->cr, width);
  cairo_stroke (c->cr);
}

/* Strokes the path with a soft edge, in black or white. */
static void
stroke_softly (Canvas *c, gdouble width, gdouble level, gdouble alpha)
{
  cairo_set_source_rgba (c->cr, level, level, level, alpha / 3);
  for (gint i = 1; i <= 3; i++) {
    cairo_set_line_width (c->cr, width * i / 2);
    cairo_stroke_preserve (c->cr);
  }
  cairo_new_path (c->cr);
}

/* Mottles the clip with specks about @size wide. */
static void
add_grain (Canvas *c, gdouble size, gdouble strength)
{
  cairo_surface_t *tile = cairo_image_surface_create (CAIRO_FORMAT_ARGB32, GRAIN_SIDE, GRAIN_SIDE);
  guint32 *pixels = (guint32 *) cairo_image_surface_get_data (tile);

  for (gint i = 0; i < GRAIN_SIDE * GRAIN_SIDE; i++) {
    gdouble speck = pick (c, -1, 0.5) * strength * 255;

    pixels[i] = speck < 0 ? (guint32) -speck << 24 : (guint32) speck * 0x01010101u;
  }
  cairo_surface_mark_dirty (tile);
  cairo_save (c->cr);
  cairo_scale (c->cr, size, size);
  cairo_set_source_surface (c->cr, tile, 0, 0);
  cairo_pattern_set_extend (cairo_get_source (c->cr), CAIRO_EXTEND_REPEAT);
  cairo_pattern_set_filter (cairo_get_source (c->cr), CAIRO_FILTER_BILINEAR);
  cairo_paint (c->cr);
  cairo_restore (c->cr);
  cairo_surface_destroy (tile);
}

/* Darkens the clip away from @centre, as on something round. */
static void
add_roundness (Canvas *c, FiPoint centre, gdouble radius)
{
  gdouble x = centre.x + pick (c, -0.4, 0.4);
  cairo_pattern_t *shade = cairo_pattern_create_radial (x, centre.y, 0.1, x, centre.y, radius);

  cairo_pattern_add_color_stop_rgba (shade, 0, 0, 0, 0, 0);
  cairo_pattern_add_color_stop_rgba (shade, 1, 0, 0, 0, pick (c, 0.25, 0.5));
  cairo_set_source (c->cr, shade);
  cairo_paint (c->cr);
  cairo_pattern_destroy (shade);
}

/* Fills the path, over its shadow, and clips to it until cairo_reset_clip(). */
static void
fill_and_clip (Canvas *c, Colour colour)
{
  cairo_set_source_rgba (c->cr, 0, 0, 0, 0.18);
  cairo_set_line_width (c->cr, 0.06);
  cairo_stroke_preserve (c->cr);
  use_colour (c, colour, 1, 1);
  cairo_fill_preserve (c->cr);
  cairo_clip (c->cr);
}

typedef struct {
  gdouble half_width, top, bottom;
  gdouble squareness; /* 2 is an ellipse. */
  gdouble droop;      /* How much lower the outer corner hangs, as on an aviator's. */
} Lens;

static void
trace_lens (Canvas *c, const Lens *lens, gdouble centre, gdouble side)
{
  cairo_new_sub_path (c->cr);
  for (gint i = 0; i < 48; i++) {
    gdouble u = cos (i * G_PI / 24), v = sin (i * G_PI / 24);
    gdouble x = copysign (pow (fabs (u), 2 / lens->squareness), u);
    gdouble y = copysign (pow (fabs (v), 2 / (lens->squareness + (v < 0))), v);

    cairo_line_to (c->cr, centre + side * x * lens->half_width,
        y * (y < 0 ? lens->top : lens->bottom * (1 + lens->droop * x)));
  }
  cairo_close_path (c->cr);
}

static gdouble
lens_centre (Canvas *c, const Lens *lens, gint side)
{
  return mesh (c, NOSE_BRIDGE).x * 0.6 + side * (lens->half_width + 0.1);
}

/* Returns the outline of the lenses, having drawn the bridge and the arms. */
static cairo_path_t *
draw_frame (Canvas *c, const Lens *lens, Colour rim, gdouble rim_width)
{
  gdouble middle = lens_centre (c, lens, 0);

  use_colour (c, rim, 1, 1);
  drape (c, middle - 0.15, -0.08, middle + 0.15, -0.08, -0.06);
  for (gint side = -1; side <= 1; side += 2) {
    FiPoint temple = mesh (c, side < 0 ? LEFT_TEMPLE : RIGHT_TEMPLE);

    line (
        c, lens_centre (c, lens, side) + side * lens->half_width, -0.15, temple.x, temple.y - 0.1);
  }
  stroke (c, rim_width + 0.02);

  trace_lens (c, lens, lens_centre (c, lens, -1), -1);
  trace_lens (c, lens, lens_centre (c, lens, 1), 1);
  return cairo_copy_path (c->cr);
}

static void
draw_glasses (Canvas *c, gboolean dark)
{
  Lens lens;
  lens.half_width = pick (c, dark ? 0.42 : 0.37, 0.48);
  lens.top = pick (c, dark ? 0.27 : 0.15, 0.36);
  lens.bottom = pick (c, dark ? 0.38 : 0.24, 0.5);
  lens.squareness = pick (c, 2, 3.4);
  lens.droop = pick (c, 0, 0.25);

  Colour glass = pick_colour (c, 0.03, 0.2, 0.4);
  Colour rim = pick_colour (c, 0.02, pick (c, 0, 1) < 0.7 ? 0.15 : 0.7, 0.3);
  gdouble rim_width = pick (c, 0.03, 0.11) - (dark ? 0 : 0.02), glint = pick (c, -0.3, 0.3);
  cairo_path_t *outline = draw_frame (c, &lens, rim, rim_width);

  if (dark) {
    fill_and_clip (c, glass);
    add_grain (c, pick (c, 0.1, 0.3), 0.15);
  } else {
    cairo_clip (c->cr);
    use_colour (c, glass, 1, pick (c, 0, 0.2));
    cairo_paint (c->cr);
  }
  for (gint side = -1; side <= 1; side += 2) {
    gdouble x = lens_centre (c, &lens, side) + glint;

    line (c, x - 0.08, -0.15, x + 0.08, pick (c, -0.2, 0.2));
    stroke_softly (c, pick (c, 0.05, 0.16), c->light, pick (c, 0.1, 0.5) * (dark ? 1 : 0.5));
  }
  cairo_reset_clip (c->cr);
  cairo_append_path (c->cr, outline);
  cairo_path_destroy (outline);
  use_colour (c, rim, 1, 1);
  stroke (c, rim_width);
}

/* Plain, striped or checked. */
static void
add_weave (Canvas *c)
{
  gint directions = g_rand_int_range (c->rand, 0, 3);
  gdouble pitch = pick (c, 0.15, 0.5);

  cairo_save (c->cr);
  cairo_rotate (c->cr, pick (c, 0, G_PI));
  for (gint i = 0; i < directions; i++) {
    use_colour (c, pick_colour (c, 0.05, 0.9, 0.5), 1, 0.5);
    for (gint row = -25; row <= 25; row++)
      drape (c, -4, row * pitch, 4, row * pitch, 0.3);
    stroke (c, pitch * pick (c, 0.2, 0.5));
    cairo_rotate (c->cr, G_PI / 2);
  }
  cairo_restore (c->cr);
}

/* Its upper edge lies between the nose's tip and the upper lip, or just over the tip. */
static void
draw_scarf (Canvas *c)
{
  FiPoint nose = mesh (c, NOSE_TIP), chin = mesh (c, CHIN);
  gdouble left = MIN (mesh (c, LEFT_CHEEK).x, nose.x - 0.4) - 0.15;
  gdouble right = MAX (mesh (c, RIGHT_CHEEK).x, nose.x + 0.4) + 0.15;
  gdouble top = nose.y + pick (c, -0.08, 0.2), bottom = chin.y + pick (c, 0.6, 0.9);
  gdouble tilt = pick (c, -0.12, 0.12), sag = pick (c, -0.2, 0.15), edge = top - 0.75 * sag;

  drape (c, left, edge + tilt, right, edge - tilt, sag);
  cairo_curve_to (c->cr, right + 0.2, top + 0.5, right + 0.1, bottom - 0.5, right - 0.1, bottom);
  cairo_curve_to (c->cr, right - 0.6, bottom + 0.3, left + 0.6, bottom + 0.3, left + 0.1, bottom);
  cairo_curve_to (c->cr, left - 0.1, bottom - 0.5, left - 0.2, top + 0.5, left, edge + tilt);
  fill_and_clip (c, pick_colour (c, 0.1, 0.8, 0.5));
  add_weave (c);
  for (gint fold = 0; fold < 10; fold++) {
    gdouble y = pick (c, top, bottom), slope = pick (c, -0.3, 0.3);

    drape (c, left - 0.2, y + slope, right + 0.2, y - slope, pick (c, 0, 0.4));
    stroke_softly (c, pick (c, 0.04, 0.14), fold % 3 == 0, fold % 3 == 0 ? 0.15 : 0.4);
  }
  add_grain (c, pick (c, 0.025, 0.06), pick (c, 0.1, 0.35));
  add_roundness (c, (FiPoint){ nose.x, top + 0.4 }, 1.8);
  cairo_reset_clip (c->cr);
}

/* From the bridge of the nose to under the chin: a pleated surgical mask, or one of cloth. */
static void
draw_mask (Canvas *c)
{
  gboolean surgical = pick (c, 0, 1) < 0.6;
  Colour colour = pick_colour (c, surgical ? 0.7 : 0.05, surgical ? 0.95 : 0.7, 0.3 * !surgical);
  gdouble blueness = pick (c, 0, 0.35) * (surgical && !c->grey), height = pick (c, 0, 0.6);
  FiPoint bridge = mesh (c, NOSE_BRIDGE), nose = mesh (c, NOSE_TIP), chin = mesh (c, CHIN);
  FiPoint left = mesh (c, jaw[G_N_ELEMENTS (jaw) - 1]), right = mesh (c, jaw[0]);
  gdouble top = bridge.y + height * (mesh (c, NOSE_MIDDLE).y - bridge.y);

  colour.red *= 1 - blueness;
  colour.green *= 1 - blueness / 3;
  use_colour (c, colour, 1, 1);
  line (c, left.x + 0.1, left.y, left.x - 0.1, left.y - 0.35);
  line (c, right.x - 0.1, right.y, right.x + 0.1, right.y - 0.35);
  stroke (c, 0.04);

  cairo_move_to (c->cr, left.x, left.y);
  cairo_curve_to (c->cr, bridge.x - 0.5, top + 0.2, bridge.x - 0.25, top, bridge.x, top);
  cairo_curve_to (c->cr, bridge.x + 0.25, top, bridge.x + 0.5, top + 0.2, right.x, right.y);
  for (gsize i = 0; i < G_N_ELEMENTS (jaw); i++) {
    FiPoint point = mesh (c, jaw[i]);

    cairo_line_to (c->cr, point.x + 0.04 * (point.x - nose.x), point.y + 0.07 * (point.y - nose.y));
  }
  cairo_close_path (c->cr);
  fill_and_clip (c, colour);
  if (!surgical && pick (c, 0, 1) < 0.4)
    add_weave (c);
  for (gint pleat = 0; pleat < (surgical ? 4 : 1); pleat++) {
    gdouble y = nose.y + (chin.y - nose.y) * (pleat + pick (c, -0.3, 0.3)) / 4;

    drape (c, left.x, y, right.x, y, 0.12 * pleat - 0.15);
    stroke_softly (c, pick (c, 0.03, 0.07), 0, pick (c, 0.15, 0.35));
  }
  add_grain (c, 0.03, 0.07);
  add_grain (c, 0.25, 0.1);
  add_roundness (c, nose, 1.5);
  cairo_reset_clip (c->cr);
}

/* Knitted or smooth, and down to a little above the brows. */
static void
draw_hat (Canvas *c)
{
  gdouble left = mesh (c, LEFT_TEMPLE).x - 0.2, right = mesh (c, RIGHT_TEMPLE).x + 0.2;
  gdouble edge = pick (c, -0.85, -0.5), arch = pick (c, -0.45, 0), tilt = pick (c, -0.1, 0.1);
  gdouble ends = edge - 0.75 * arch, band = pick (c, 0.15, 0.5);

  drape (c, left, ends + tilt, right, ends - tilt, arch);
  cairo_curve_to (c->cr, right + 0.2, -2.6, left - 0.2, -2.6, left, ends + tilt);
  fill_and_clip (c, pick_colour (c, 0.08, 0.9, 0.6));
  add_weave (c);
  drape (c, left, ends + tilt - band, right, ends - tilt - band, arch);
  stroke_softly (c, pick (c, 0.04, 0.12), 0, pick (c, 0.1, 0.6));
  add_grain (c, pick (c, 0.025, 0.06), pick (c, 0, 0.35));
  add_roundness (c, (FiPoint){ 0, -1.1 }, 1.6);
  cairo_reset_clip (c->cr);
}

/* A rounded limb in the face's own skin, darker toward its edges. */
static void
draw_limb (Canvas *c, Colour skin, FiPoint from, FiPoint to, gdouble width)
{
  for (gint layer = 0; layer < 6; layer++) {
    use_colour (c, skin, 1 - 0.45 * pow (0.5, layer), 1);
    line (c, from.x, from.y, to.x, to.y);
    stroke (c, width - MIN (width, 0.5) * 0.13 * layer);
  }
}

/* A hand of life size, whose fingers lie over the mouth, or over one eye and its cheek. */
static void
draw_hand (Canvas *c)
{
  static const gdouble lengths[] = { 1.15, 1.28, 1.2, 0.95 };
  gdouble side = g_rand_boolean (c->rand) ? 1 : -1, spread = pick (c, 0, 0.07);
  gdouble tone = pick (c, 0.95, 1.15);
  Colour skin = { c->skin.red * tone, c->skin.green * tone, c->skin.blue * tone };
  gboolean over_mouth = g_rand_boolean (c->rand);
  FiPoint knuckles = over_mouth ? fi_point_between (landmark (c, FI_LANDMARK_LEFT_MOUTH),
                                      landmark (c, FI_LANDMARK_RIGHT_MOUTH))
                                : (FiPoint){ 0, 0.75 };

  cairo_push_group (c->cr);
  cairo_translate (c->cr, knuckles.x, knuckles.y + pick (c, -0.05, 0.2));
  cairo_scale (c->cr, side, 1);
  cairo_translate (c->cr, over_mouth ? pick (c, 0.3, 0.55) : pick (c, 0.65, 0.85), 0.1);
  cairo_rotate (c->cr, over_mouth ? pick (c, -1.5, -1.0) : pick (c, -0.35, 0.1));
  draw_limb (c, skin, (FiPoint){ 0, 1.2 }, (FiPoint){ 0.1, 3.5 }, 0.9);
  draw_limb (c, skin, (FiPoint){ 0.4, 1 }, (FiPoint){ 0.85, 0.2 }, 0.32);
  draw_limb (c, skin, (FiPoint){ 0, 0.3 }, (FiPoint){ 0, 0.8 }, 1.2);
  for (gint finger = 0; finger < 4; finger++) {
    gdouble place = 1.5 - finger;
    FiPoint base = { 0.28 * place, 0.05 },
            tip = { (0.27 + spread) * place, 0.15 - lengths[finger] };

    draw_limb (c, skin, base, tip, 0.3);
    drape (c, tip.x - 0.07, tip.y / 2, tip.x + 0.07, tip.y / 2, 0.03);
    stroke_softly (c, 0.025, 0, 0.25);
    line (c, tip.x, tip.y - 0.03, tip.x, tip.y + 0.05);
    stroke_softly (c, 0.1, 1, 0.2);
  }
  use_colour (c, skin, 0.98, 1);
  line (c, -0.38, 0.12, 0.38, 0.12);
  stroke (c, 0.32);
  cairo_set_operator (c->cr, CAIRO_OPERATOR_ATOP);
  add_grain (c, 0.04, 0.06);
  add_grain (c, 0.3, 0.12);
  cairo_pop_group_to_source (c->cr);
  cairo_paint (c->cr);
}

static void
draw_patch (Canvas *c, guint side)
{
  FiAffine to_picture = fi_crop_to_picture (c->face, &FI_DSF_FRAMING);
  FiAffine to_frame = fi_affine_chain (&to_picture, &c->to_frame);
  gint x = g_rand_int_range (c->rand, 0, FI_DSF_WIDTH - side + 1);
  gint y = g_rand_int_range (c->rand, 0, FI_DSF_HEIGHT - side + 1);

  fi_drawing_transform (c->cr, &to_frame);
  cairo_rectangle (c->cr, x, y, side, side);
  cairo_clip (c->cr);
  use_colour (c, pick_colour (c, 0, 1, 0.4), 1, 1);
  cairo_paint (c->cr);
  add_grain (c, pick (c, 1, 4), 0.5);
}

static void
measure_skin (Canvas *c)
{
  const FiPicture *picture = c->face->picture;
  const gint n_points = G_N_ELEMENTS (bare_skin);
  const gdouble share = 1.0 / 255 / n_points;

  for (gint i = 0; i < n_points; i++) {
    FiPoint point = c->face->points[bare_skin[i]];
    gint x = CLAMP ((gint) point.x, 0, picture->width - 1);
    gint y = CLAMP ((gint) point.y, 0, picture->height - 1);
    const guint8 *pixel = picture->pixels + ((gsize) y * picture->width + x) * 4;

    c->skin.blue += pixel[0] * share;
    c->skin.green += pixel[1] * share;
    c->skin.red += pixel[2] * share;
  }
  c->grey = fabs (c->skin.red - c->skin.blue) < 0.01;
  c->light = CLAMP (0.4 + 0.8 * c->skin.red, 0.5, 1);
}

/* Takes @surface. */
static void
draw_on (const FiOccluder *self, const FiPortrait *face, const FiAffine *to_surface,
    cairo_surface_t *surface)
{
  static const FiPoint level[] = { { -0.5f, 0 }, { 0.5f, 0 } };
  FiPoint eyes[] = { fi_portrait_pupil (face, FI_LANDMARK_LEFT_EYE),
    fi_portrait_pupil (face, FI_LANDMARK_RIGHT_EYE) };
  FiAffine from_frame = fi_affine_fit_similarity (level, eyes, 2);
  g_autoptr (GRand) rand = g_rand_new_with_seed (self->seed);
  Canvas c = { cairo_create (surface), rand, face, .to_frame = fi_affine_invert (&from_frame) };

  measure_skin (&c);
  if (to_surface)
    fi_drawing_transform (c.cr, to_surface);
  fi_drawing_transform (c.cr, &from_frame);
  cairo_set_line_cap (c.cr, CAIRO_LINE_CAP_ROUND);
  cairo_set_line_join (c.cr, CAIRO_LINE_JOIN_ROUND);

  if (self->kind == FI_OCCLUSION_SCARF || self->kind == FI_OCCLUSION_COMBINED)
    draw_scarf (&c);
  if (fi_occlusion_has_sunglasses (self->kind) || self->kind == FI_OCCLUSION_GLASSES)
    draw_glasses (&c, self->kind != FI_OCCLUSION_GLASSES);
  if (self->kind == FI_OCCLUSION_HAT)
    draw_hat (&c);
  if (self->kind == FI_OCCLUSION_HAND)
    draw_hand (&c);
  if (self->kind == FI_OCCLUSION_MASK)
    draw_mask (&c);
  if (self->kind == FI_OCCLUSION_PATCH)
    draw_patch (&c, self->patch_side);
  cairo_destroy (c.cr);
  cairo_surface_destroy (surface);
}

void
fi_occluder_draw (
    const FiOccluder *self, const FiPortrait *face, const FiAffine *to_picture, FiPicture *picture)
{
  draw_on (self, face, to_picture, fi_drawing_wrap (picture));
}

void
fi_occluder_cover (const FiOccluder *self, const FiPortrait *face, const FiAffine *to_grid,
    guint per_side, gfloat *covered)
{
  guint side = per_side * CELL_PIXELS;
  g_autofree guint8 *alpha = g_malloc0 ((gsize) side * side);
  FiAffine to_surface = fi_affine_chain (to_grid, &(FiAffine){ .xx = side, .yy = side });

  draw_on (self, face, &to_surface,
      cairo_image_surface_create_for_data (alpha, CAIRO_FORMAT_A8, side, side, side));
  memset (covered, 0, sizeof *covered * per_side * per_side);
  for (guint y = 0; y < side; y++) {
    for (guint x = 0; x < side; x++)
      covered[y / CELL_PIXELS * per_side + x / CELL_PIXELS] +=
          alpha[y * side + x] / (255.0f * CELL_PIXELS * CELL_PIXELS);
  }
}

gboolean
fi_occluder_parse (const gchar *name, FiOccluder *self, GError **error)
{
  static const gchar *const names[] = { "none", "sunglasses", "scarf", "combined", "hand", "mask",
    "hat", "glasses" };
  guint64 side = 0;

  for (gsize kind = 0; kind < G_N_ELEMENTS (names); kind++) {
    if (g_str_equal (name, names[kind])) {
      *self = (FiOccluder){ .kind = kind };
      return TRUE;
    }
  }
  if (g_str_has_prefix (name, "patch-") &&
      g_ascii_string_to_unsigned (name + strlen ("patch-"), 10, 1, FI_DSF_WIDTH, &side, NULL)) {
    *self = (FiOccluder){ .kind = FI_OCCLUSION_PATCH, .patch_side = side };
    return TRUE;
  }
  g_set_error (error, FI_ERROR, FI_ERROR_PARAMS,
      "there is no occlusion \"%s\": choose from none, sunglasses, scarf, combined, hand, mask, "
      "hat, glasses, and patch-1 to patch-%d",
      name, FI_DSF_WIDTH);
  return FALSE;
}
