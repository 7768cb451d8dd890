/* Keeps LeakSanitizer to what the test itself did. */
#include "support.h"

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>

/* GLib makes its first quark table as it is loaded, and leaves it behind once it is outgrown. A
 * suppression cannot single that out, since GLib has no frame pointers and so every stack through
 * it ends at g_malloc(). The loader calls this before the libraries' constructors. */
__attribute__ ((section (".preinit_array"), used)) static void (*pause_checking) (
    void) = __lsan_disable;

/* GStreamer's pooled threads and a gallery's watcher are told to end, and not joined, and what a
 * thread owns looks lost if the check catches it halfway out. A handler that is registered this
 * early runs after GStreamer's own, and before the check. */
__attribute__ ((constructor (101))) static void
resume_checking (void)
{
  __lsan_enable ();
  g_assert_cmpint (atexit (fi_test_let_others_settle), ==, 0);
}
#endif
