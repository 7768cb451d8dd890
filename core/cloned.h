/* Has the compiler build a function for each generation of CPU, and the loader pick one. */
#pragma once

#include <glib.h>

/* The loader picks before a sanitizer's runtime is ready, which ThreadSanitizer cannot bear. */
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__) && \
    !defined(__SANITIZE_THREAD__)
#define FI_CLONED __attribute__ ((target_clones ("arch=x86-64-v4", "arch=x86-64-v3", "default")))
#else
#define FI_CLONED
#endif
