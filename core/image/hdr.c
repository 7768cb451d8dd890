#include "image/hdr.h"

#include <math.h>

/* Light is measured in HDR's reference white, which ITU-R BT.2408 puts at this. */
#define WHITE_NITS 203.0
#define HLG_PEAK_NITS 1000.0
#define HLG_GAMMA 1.2
#define SDR_GAMMA 2.4 /* BT.1886 */

/* Light above the knee is squeezed into what is left of SDR's range, so that a sunlit face keeps
 * its features. */
#define KNEE 0.8
#define MAX_LIGHT 8
#define STEPS_PER_WHITE 4096

/* HDR may show a face at several times white. A picture whose median is brighter than this, which
 * is light skin in a well exposed SDR picture, is dimmed to it as a camera would. */
#define MAX_MEDIAN_LIGHT 0.4f

typedef struct {
  gfloat to_light[FI_TRANSFER_HLG + 1][256];
  guint8 to_sdr[MAX_LIGHT * STEPS_PER_WHITE + 1];
  guint8 grey_to_sdr[FI_TRANSFER_HLG + 1][2][256]; /* In limited range, and in full. */
} Tables;

/* Both curves are BT.2100's. */
static gdouble
pq_to_nits (gdouble signal)
{
  gdouble power = pow (signal, 32.0 / 2523);

  return 10000 *
      pow (MAX (power - 107.0 / 128, 0) / (2413.0 / 128 - 2392.0 / 128 * power), 8192.0 / 1305);
}

/* The display's gamma is applied to each channel, which is exact for greys. */
static gdouble
hlg_to_nits (gdouble signal)
{
  gdouble scene = signal <= 0.5 ? signal * signal / 3
                                : (exp ((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12;

  return HLG_PEAK_NITS * pow (scene, HLG_GAMMA);
}

static gdouble
light_to_sdr (gdouble light)
{
  if (light > KNEE)
    light = KNEE + (1 - KNEE) * (light - KNEE) / (light + 1 - 2 * KNEE);
  return pow (light, 1 / SDR_GAMMA);
}

static void
fill_transfer (Tables *tables, FiTransfer transfer, gdouble (*to_nits) (gdouble signal))
{
  for (gint i = 0; i < 256; i++) {
    gdouble light = to_nits (i / 255.0) / WHITE_NITS;
    gdouble limited_light = to_nits (CLAMP (i - 16, 0, 219) / 219.0) / WHITE_NITS;

    tables->to_light[transfer][i] = light;
    tables->grey_to_sdr[transfer][FALSE][i] = 16 + lround (219 * light_to_sdr (limited_light));
    tables->grey_to_sdr[transfer][TRUE][i] = lround (255 * light_to_sdr (light));
  }
}

static const Tables *
get_tables (void)
{
  static Tables tables;
  static gsize filled;

  if (g_once_init_enter (&filled)) {
    fill_transfer (&tables, FI_TRANSFER_PQ, pq_to_nits);
    fill_transfer (&tables, FI_TRANSFER_HLG, hlg_to_nits);
    for (gsize i = 0; i < sizeof tables.to_sdr; i++)
      tables.to_sdr[i] = lround (255 * light_to_sdr ((gdouble) i / STEPS_PER_WHITE));
    g_once_init_leave (&filled, TRUE);
  }
  return &tables;
}

static inline guint8
encode (const Tables *tables, gfloat light)
{
  gfloat step = light * STEPS_PER_WHITE + 0.5f;

  return tables->to_sdr[(gint) CLAMP (step, 0, MAX_LIGHT * STEPS_PER_WHITE)];
}

static guint8
median_green (const FiPicture *picture)
{
  gsize n_pixels = (gsize) picture->width * picture->height, counts[256] = { 0 };
  guint8 level = 0;

  for (gsize i = 0; i < n_pixels; i++)
    counts[picture->pixels[4 * i + 1]]++;
  for (gsize seen = counts[0]; 2 * seen < n_pixels; seen += counts[level])
    level++;
  return level;
}

void
fi_hdr_to_sdr (FiPicture *picture, FiTransfer transfer)
{
  const Tables *tables = get_tables ();
  const guint8 *end = picture->pixels + (gsize) picture->width * picture->height * 4;
  gfloat median = tables->to_light[transfer][median_green (picture)];
  gfloat gain = MAX_MEDIAN_LIGHT / MAX (median, MAX_MEDIAN_LIGHT), to_light[256];

  for (gint i = 0; i < 256; i++)
    to_light[i] = gain * tables->to_light[transfer][i];
  for (guint8 *pixel = picture->pixels; pixel < end; pixel += 4) {
    gfloat b = to_light[pixel[0]], g = to_light[pixel[1]], r = to_light[pixel[2]];

    /* From BT.2020's primaries to BT.709's, as in BT.2407. */
    pixel[2] = encode (tables, 1.6605f * r - 0.5876f * g - 0.0728f * b);
    pixel[1] = encode (tables, -0.1246f * r + 1.1329f * g - 0.0083f * b);
    pixel[0] = encode (tables, -0.0182f * r - 0.1006f * g + 1.1187f * b);
  }
}

void
fi_hdr_grey_to_sdr (guint8 *samples, gsize n_samples, FiTransfer transfer, gboolean full_range)
{
  const guint8 *mapped = get_tables ()->grey_to_sdr[transfer][full_range != FALSE];

  for (gsize i = 0; i < n_samples; i++)
    samples[i] = mapped[samples[i]];
}
