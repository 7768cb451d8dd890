/* The linear algebra that several steps of the training share. It needs fi_algebra_load(). */
#pragma once

#include "study/algebra.h"

G_BEGIN_DECLS

/* As fi_mat_eigen(), but failure ends the program. @values may be NULL. */
FiMat *fi_eigen (const FiMat *symmetric, gsize count, gdouble *values);

/* The covariance of the rows of @centred. */
FiMat *fi_covariance (const FiMat *centred);

/* Rows that take vectors of covariance @matrix, with @ridge times its mean eigenvalue added, to
 * independent values of variance 1. */
FiMat *fi_whitening (const FiMat *matrix, gdouble ridge);

G_END_DECLS
