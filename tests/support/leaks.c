/* Keeps LeakSanitizer from reporting what libraries allocate as they are loaded, before any of our
 * code has run: GLib makes its first quark table then, and leaves it behind once it is outgrown. A
 * suppression cannot single that out, since GLib has no frame pointers and so every stack through
 * it ends at g_malloc(). */
#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>

/* The loader calls this before the libraries' constructors, and the program's own after them. */
__attribute__ ((section (".preinit_array"), used)) static void (*pause_checking) (
    void) = __lsan_disable;

__attribute__ ((constructor (101))) static void
resume_checking (void)
{
  __lsan_enable ();
}
#endif
