/* The parts of the picture in which faces count. */
#pragma once

#include "faceident/base.h"
#include "image/geometry.h"

G_BEGIN_DECLS

typedef struct _FiZones FiZones;

/* Reads polygons in fractions of the picture, "0,0 0.5,0 0.5,1; ...". NULL or blank @text means
 * the whole picture. Fails with FI_ERROR_PARAMS, quoting the fault. */
FiZones *fi_zones_parse (const gchar *text, GError **error);
void fi_zones_free (FiZones *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (FiZones, fi_zones_free)

/* Whether @point, taken to the nearest point of the @view, lies in any zone. */
gboolean fi_zones_contain (const FiZones *self, FiRect view, FiPoint point);

/* The rectangle around all the zones, in the @view. */
FiRect fi_zones_bounds (const FiZones *self, FiRect view);

G_END_DECLS
