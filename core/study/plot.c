#include "study/plot.h"

#include <locale.h>
#include <math.h>

#define WIDTH 480
#define BAR_LEFT 150
#define BAR_WIDTH 280
#define BAR_PITCH 24
#define CURVE_LEFT 56
#define CURVE_TOP 12
#define CURVE_WIDTH 400
#define CURVE_HEIGHT 220

/* Okabe and Ito's, which the colour-blind can tell apart. */
static const gchar *const colours[] = { "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00",
  "#56b4e9", "#000000" };

void
fi_markup_append (GString *markup, const gchar *format, ...)
{
  locale_t plain = newlocale (LC_ALL_MASK, "C", NULL), before = uselocale (plain);
  va_list arguments;

  va_start (arguments, format);
  g_autofree gchar *text = g_markup_vprintf_escaped (format, arguments);
  va_end (arguments);
  uselocale (before);
  freelocale (plain);
  g_string_append (markup, text);
}

static void
open_svg (GString *svg, gint height, const gchar *title)
{
  fi_markup_append (svg, "<svg viewBox='0 0 %d %d' width='%d' role='img' aria-label='%s'>", WIDTH,
      height, WIDTH, title);
}

static void
add_text (GString *svg, gdouble x, gdouble y, const gchar *anchor, const gchar *text)
{
  fi_markup_append (svg, "<text x='%.1f' y='%.1f' text-anchor='%s'>%s</text>", x, y, anchor, text);
}

static void
add_percent (GString *svg, gdouble x, gdouble y, const gchar *anchor, gdouble share)
{
  fi_markup_append (
      svg, "<text x='%.1f' y='%.1f' text-anchor='%s'>%.3g%%</text>", x, y, anchor, 100 * share);
}

static void
add_rule (GString *svg, gdouble x0, gdouble y0, gdouble x1, gdouble y1)
{
  fi_markup_append (svg, "<path class='rule' d='M%.1f %.1fL%.1f %.1f'/>", x0, y0, x1, y1);
}

/* Ends an element, in the colour of method @index. Past the colours, lines are dashed. */
static void
end_in_colour (GString *svg, guint index, gboolean filled)
{
  const gchar *colour = colours[index % G_N_ELEMENTS (colours)];

  fi_markup_append (svg, " fill='%s' stroke='%s' stroke-width='2' stroke-dasharray='%s'/>",
      filled ? colour : "none", colour, index < G_N_ELEMENTS (colours) || filled ? "none" : "5 3");
}

void
fi_plot_rank1 (GString *svg, const FiRow *rows, const FiTally *tallies, guint n_rows)
{
  gint bottom = n_rows * BAR_PITCH + 8;

  open_svg (svg, bottom + 40, "Rank-1 of each matcher");
  for (gint quarter = 0; quarter <= 4; quarter++) {
    gdouble x = BAR_LEFT + BAR_WIDTH * quarter / 4.0;

    add_rule (svg, x, 0, x, bottom);
    add_percent (svg, x, bottom + 15, "middle", quarter / 4.0);
  }
  add_text (
      svg, BAR_LEFT + BAR_WIDTH / 2.0, bottom + 34, "middle", "rank-1, with its 95% interval");
  for (guint i = 0; i < n_rows; i++) {
    FiShare share = tallies[i].rank1;
    gdouble y = BAR_PITCH * (i + 0.5) + 4;

    add_text (svg, BAR_LEFT - 10, y + 4, "end", rows[i].method->label);
    if (isnan (share.value))
      continue;
    fi_markup_append (svg, "<path d='M%.1f %.1fH%.1f'", BAR_LEFT + BAR_WIDTH * share.low, y,
        BAR_LEFT + BAR_WIDTH * share.high);
    end_in_colour (svg, i, FALSE);
    fi_markup_append (
        svg, "<circle cx='%.1f' cy='%.1f' r='4'", BAR_LEFT + BAR_WIDTH * share.value, y);
    end_in_colour (svg, i, TRUE);
    add_percent (svg, WIDTH, y + 4, "end", round (share.value * 1000) / 1000);
  }
  g_string_append (svg, "</svg>\n");
}

static gdouble
curve_x (gdouble share)
{
  return CURVE_LEFT + CURVE_WIDTH * (1 - log (share) / log (fi_curve_share (0)));
}

static gdouble
curve_y (gdouble share)
{
  return CURVE_TOP + CURVE_HEIGHT * (1 - share);
}

static void
add_curve (GString *svg, const FiTally *tally, guint index)
{
  g_string_append (svg, "<polyline points='");
  for (guint i = 0; i < FI_CURVE_POINTS; i++) {
    if (!isnan (tally->curve[i]))
      fi_markup_append (svg, "%.1f,%.1f ", curve_x (fi_curve_share (i)), curve_y (tally->curve[i]));
  }
  g_string_append (svg, "'");
  end_in_colour (svg, index, FALSE);
}

void
fi_plot_curves (GString *svg, const FiTally *tallies, guint n_rows)
{
  open_svg (svg, curve_y (0) + 42, "Named rightly against strangers named");
  for (gint quarter = 0; quarter <= 4; quarter++) {
    gdouble y = curve_y (quarter / 4.0),
            share = fi_curve_share (quarter * (FI_CURVE_POINTS - 1) / 4);

    add_rule (svg, CURVE_LEFT, y, curve_x (1), y);
    add_percent (svg, CURVE_LEFT - 6, y + 4, "end", quarter / 4.0);
    add_rule (svg, curve_x (share), CURVE_TOP, curve_x (share), curve_y (0));
    add_percent (svg, curve_x (share), curve_y (0) + 16, "middle", share);
  }
  add_text (svg, CURVE_LEFT + CURVE_WIDTH / 2.0, curve_y (0) + 36, "middle", "strangers named");
  g_string_append (svg, "<g transform='rotate(-90)'>");
  add_text (svg, -curve_y (0.5), 11, "middle", "named rightly");
  g_string_append (svg, "</g>");
  for (guint i = 0; i < n_rows; i++)
    add_curve (svg, &tallies[i], i);
  g_string_append (svg, "</svg>\n");
}
