/* Tells TSan of the order that GLib's locks and counts impose. They rest on futexes and atomics in
 * code that was not built for TSan, so without this every guarded access looks like a race. Each
 * function here stands in front of GLib's own. */
#include <glib.h>

#ifdef __SANITIZE_THREAD__
#include <dlfcn.h>
#include <sanitizer/tsan_interface.h>

#define REAL(function) \
  ({ \
    static gpointer real; \
    if (!__atomic_load_n (&real, __ATOMIC_RELAXED)) \
      __atomic_store_n (&real, dlsym (RTLD_NEXT, #function), __ATOMIC_RELAXED); \
    (__typeof__ (&(function))) __atomic_load_n (&real, __ATOMIC_RELAXED); \
  })

/* So that what was set up with a lock reaches a thread pool's thread, which then takes the lock. */
void
g_mutex_init (GMutex *mutex)
{
  REAL (g_mutex_init) (mutex);
  __tsan_release (mutex);
}

void
g_mutex_lock (GMutex *mutex)
{
  REAL (g_mutex_lock) (mutex);
  __tsan_acquire (mutex);
}

void
g_mutex_unlock (GMutex *mutex)
{
  __tsan_release (mutex);
  REAL (g_mutex_unlock) (mutex);
}

void
g_cond_wait (GCond *cond, GMutex *mutex)
{
  __tsan_release (mutex);
  REAL (g_cond_wait) (cond, mutex);
  __tsan_acquire (mutex);
}

gboolean
g_cond_wait_until (GCond *cond, GMutex *mutex, gint64 end_time)
{
  __tsan_release (mutex);
  gboolean signalled = REAL (g_cond_wait_until) (cond, mutex, end_time);
  __tsan_acquire (mutex);
  return signalled;
}

gboolean (g_once_init_enter) (volatile void *location)
{
  gboolean first = REAL (g_once_init_enter) (location);

  __tsan_acquire ((gpointer) location);
  return first;
}

void (g_once_init_leave) (volatile void *location, gsize result)
{
  __tsan_release ((gpointer) location);
  REAL (g_once_init_leave) (location, result);
}

static _Thread_local GDestroyNotify pending_clear;

static void
acquire_and_clear (gpointer box)
{
  __tsan_acquire (box);
  pending_clear (box);
}

void
g_atomic_rc_box_release_full (gpointer mem_block, GDestroyNotify clear_func)
{
  __tsan_release (mem_block);
  pending_clear = clear_func;
  REAL (g_atomic_rc_box_release_full) (mem_block, acquire_and_clear);
}

/* A thread pool hands over its own queue's links under a lock that never passes through here. */
const char *__tsan_default_suppressions (void);

const char *
__tsan_default_suppressions (void)
{
  return "race:g_queue_pop_tail\n";
}
#endif
