// The Fortran entry points of OpenBLAS that the `WITH_OPENBLAS` variants time.
//
// They take column-major matrices, and so see each row-major matrix as its transpose: operands trade
// places, and so do upper and lower, left and right.
#ifndef POLYNEST_BLAS_H
#define POLYNEST_BLAS_H

#define DOUBLE(value) (&(double){value})
#define FLOAT(value) (&(float){value})

void dgemm_(const char *transa, const char *transb, int *m, int *n, int *k, double *alpha, void *a, int *lda, void *b,
            int *ldb, double *beta, void *c, int *ldc);
void sgemm_(const char *transa, const char *transb, int *m, int *n, int *k, float *alpha, void *a, int *lda, void *b,
            int *ldb, float *beta, void *c, int *ldc);
void zgemm_(const char *transa, const char *transb, int *m, int *n, int *k, double alpha[2], void *a, int *lda,
            void *b, int *ldb, double beta[2], void *c, int *ldc);
void dsyrk_(const char *uplo, const char *trans, int *n, int *k, double *alpha, void *a, int *lda, double *beta,
            void *c, int *ldc);
void ssyrk_(const char *uplo, const char *trans, int *n, int *k, float *alpha, void *a, int *lda, float *beta, void *c,
            int *ldc);
void dsyr2k_(const char *uplo, const char *trans, int *n, int *k, double *alpha, void *a, int *lda, void *b, int *ldb,
             double *beta, void *c, int *ldc);
void dsymm_(const char *side, const char *uplo, int *m, int *n, double *alpha, void *a, int *lda, void *b, int *ldb,
            double *beta, void *c, int *ldc);
void dtrmm_(const char *side, const char *uplo, const char *trans, const char *diag, int *m, int *n, double *alpha,
            void *a, int *lda, void *b, int *ldb);
void dtrsm_(const char *side, const char *uplo, const char *trans, const char *diag, int *m, int *n, double *alpha,
            void *a, int *lda, void *b, int *ldb);
void dpotrf_(const char *uplo, int *n, void *a, int *lda, int *info);
void dgetrf_(int *m, int *n, void *a, int *lda, int *pivots, int *info);

#endif
