/* Makes up other poses, lights and cameras for a photo. */
#pragma once

#include "face/portrait.h"

G_BEGIN_DECLS

/* Each call replaces @picture. The number of a @camera picks its light and its faults, and @rand
 * all that differs from one picture to the next. */

/* Turns the head of @face, which was cut from @picture, and may mirror it. A @twin of the same size
 * is replaced likewise. */
void fi_vary_pose (FiPicture **picture, FiPicture **twin, const FiPortrait *face, GRand *rand);

/* As another camera might have taken it in other light, and no larger. */
void fi_vary_camera (FiPicture **picture, guint32 camera, GRand *rand);

/* With one or two faults, from slight ones to those that leave a face of @face_size pixels past
 * recognising. */
void fi_vary_poorly (FiPicture **picture, gfloat face_size, guint32 camera, GRand *rand);

G_END_DECLS
