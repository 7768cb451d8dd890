/* The two ways in which a public struct becomes a boxed type. */
#pragma once

#include <glib-object.h>

/* A boxed type for a struct that points to nothing. */
#define FI_DEFINE_PLAIN_TYPE(Type, prefix) \
  static Type *prefix##_copy (const Type *self) \
  { \
    return g_memdup2 (self, sizeof *self); \
  } \
  G_DEFINE_BOXED_TYPE (Type, prefix, prefix##_copy, g_free)

/* One for a struct that does, with fi_NAME_copy() and fi_NAME_free() of that @linkage. They call
 * own_NAME(), which replaces what the struct points to with copies, and clear_NAME(), which frees
 * those. */
#define FI_DEFINE_OWNING_TYPE(linkage, Type, name) \
  linkage Type *fi_##name##_copy (const Type *self) \
  { \
    Type *copy = g_memdup2 (self, sizeof *self); \
\
    own_##name (copy); \
    return copy; \
  } \
  linkage void fi_##name##_free (Type *self) \
  { \
    clear_##name (self); \
    g_free (self); \
  } \
  G_DEFINE_BOXED_TYPE (Type, fi_##name, fi_##name##_copy, fi_##name##_free)
