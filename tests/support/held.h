/* A gallery whose load lasts for as long as a test likes. The suite must link with held_dep. */
#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* Until the release, any thread that opens a gallery waits. */
void fi_test_hold_galleries (void);
void fi_test_release_galleries (void);

G_END_DECLS
