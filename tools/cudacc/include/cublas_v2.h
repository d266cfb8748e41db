// What programs with kernels of their own use of cuBLAS: handles, their settings, and the matrix product of floats,
// which the host works out in plain loops. The compiler refuses any other call by its name.
#ifndef CUBLAS_V2_H_
#define CUBLAS_V2_H_

#include "cuda_runtime.h"

enum cudaDataType_t { CUDA_R_32F = 0, CUDA_R_64F = 1, CUDA_R_16F = 2, CUDA_R_16BF = 14 };
enum cublasStatus_t { CUBLAS_STATUS_SUCCESS = 0, CUBLAS_STATUS_NOT_INITIALIZED = 1, CUBLAS_STATUS_INVALID_VALUE = 7 };
enum cublasOperation_t { CUBLAS_OP_N, CUBLAS_OP_T };
enum cublasMath_t { CUBLAS_DEFAULT_MATH = 0, CUBLAS_TF32_TENSOR_OP_MATH = 3 };
enum cublasComputeType_t { CUBLAS_COMPUTE_16F = 64, CUBLAS_COMPUTE_32F = 68, CUBLAS_COMPUTE_32F_FAST_TF32 = 77 };
typedef cudaDataType_t cudaDataType;

struct cublasContext {};
typedef cublasContext *cublasHandle_t, *cublasLtHandle_t;

inline cublasStatus_t cublasCreate(cublasHandle_t *handle) {
  return *handle = new cublasContext, CUBLAS_STATUS_SUCCESS;
}
inline cublasStatus_t cublasDestroy(cublasHandle_t handle) { return delete handle, CUBLAS_STATUS_SUCCESS; }
inline cublasStatus_t cublasLtCreate(cublasLtHandle_t *handle) { return cublasCreate(handle); }
inline cublasStatus_t cublasLtDestroy(cublasLtHandle_t handle) { return cublasDestroy(handle); }
inline cublasStatus_t cublasSetMathMode(cublasHandle_t, cublasMath_t) { return CUBLAS_STATUS_SUCCESS; }
inline cublasStatus_t cublasSetStream(cublasHandle_t, cudaStream_t) { return CUBLAS_STATUS_SUCCESS; }

// Unchecked, since the host reads device memory here. Matrices go column by column.
__attribute__((no_sanitize("thread"), noinline)) inline cublasStatus_t
cublasSgemmStridedBatched(cublasHandle_t handle, cublasOperation_t a_op, cublasOperation_t b_op, int m, int n, int k,
                          const float *alpha, const float *a, long lda, long long a_stride, const float *b, long ldb,
                          long long b_stride, const float *beta, float *c, long ldc, long long c_stride, int batches) {
  if (!handle) return CUBLAS_STATUS_NOT_INITIALIZED;
  if (m < 0 || n < 0 || k < 0 || lda < (a_op ? k : m) || ldb < (b_op ? n : k) || ldc < m)
    return CUBLAS_STATUS_INVALID_VALUE;
  for (; batches > 0; batches--, a += a_stride, b += b_stride, c += c_stride) {
    for (long column = 0; column < n; column++) {
      for (long row = 0; row < m; row++) {
        float sum = 0, &out = c[column * ldc + row];
        for (long i = 0; i < k; i++)
          sum += a[a_op ? row * lda + i : i * lda + row] * b[b_op ? i * ldb + column : column * ldb + i];
        out = *beta == 0 ? *alpha * sum : *alpha * sum + *beta * out;
      }
    }
  }
  return CUBLAS_STATUS_SUCCESS;
}

inline cublasStatus_t cublasSgemm(cublasHandle_t handle, cublasOperation_t a_op, cublasOperation_t b_op, int m, int n,
                                  int k, const float *alpha, const float *a, int lda, const float *b, int ldb,
                                  const float *beta, float *c, int ldc) {
  return cublasSgemmStridedBatched(handle, a_op, b_op, m, n, k, alpha, a, lda, 0, b, ldb, 0, beta, c, ldc, 0, 1);
}

#endif
