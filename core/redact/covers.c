#include "redact/covers.h"

/* After it was last seen, a face stays covered for as long as it had been seen, within these. */
#define LEAST_HOLD FI_MILLISECONDS (300)
#define MOST_HOLD FI_MILLISECONDS (1000)

void
fi_cover_report (FiTrack *track, const FiFrameContext *context, guint64 *last_id, FiReport *report)
{
  const FiPath *path = &track->path;
  FiRect last = path->rect, next = fi_path_predict (path, context->clock->now_ns);

  if (fi_clock_since (context->clock, path->seen_ns) >
      CLAMP (path->seen_ns - track->born_ns, LEAST_HOLD, MOST_HOLD))
    return;

  /* A face that is out of sight may have gone on, or stopped. */
  FiSighting sighting = fi_sighting_at (context->image,
      (FiRect){ MIN (last.x, next.x), MIN (last.y, next.y), last.w + ABS (next.x - last.x),
          last.h + ABS (next.y - last.y) });
  if (track->cover_id == 0)
    track->cover_id = ++*last_id;
  sighting.track = track->cover_id;
  fi_report_add_face (report, &sighting);
}
