// The Fortran names.

#include "offload/preload/arguments.h"
#include "offload/preload/router.h"

namespace gpulab::offload {
namespace {

using Flag = const char*;
using Int = const int32_t*;
using Data = const void*;

// The hidden length of a character argument. C callers leave it out, so theirs is never read.
constexpr size_t kLength = 1;

template <class Option>
Option read_flag(Flag flag) {
  return static_cast<Option>(*flag >= 'a' && *flag <= 'z' ? *flag - 'a' + 'A' : *flag);
}

Call solve_call(Routine routine, DType type, Transpose op, int32_t n, int32_t count, Operand a,
                int32_t* pivots, Operand b, int32_t* info) {
  return {.routine = routine,
          .op_a = op,
          .a = a.shaped(type, n, n),
          .c = b.shaped(type, n, count),
          .pivots = pivots,
          .info = info};
}

Call factor_call(Routine routine, Triangle triangle, MatrixView a, int32_t* pivots, int32_t* info) {
  return {.routine = routine, .triangle = triangle, .c = a, .pivots = pivots, .info = info};
}

}  // namespace

#define GEMM(name, type)                                                                           \
  GPULAB_EXPORT_ROUTINE(name,                                                                      \
                        (Flag op_a, Flag op_b, Int m, Int n, Int k, Data alpha, Data a, Int lda,   \
                         Data b, Int ldb, Data beta, Data c, Int ldc),                             \
                        product_call(type, read_flag<Transpose>(op_a), read_flag<Transpose>(op_b), \
                                     *m, *n, *k, read_scalar(type, alpha), {a, *lda}, {b, *ldb},   \
                                     read_scalar(type, beta), {c, *ldc}),                          \
                        op_a, op_b, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc, kLength,         \
                        kLength)

#define SYMM(name, routine, type)                                                                 \
  GPULAB_EXPORT_ROUTINE(                                                                          \
      name,                                                                                       \
      (Flag side, Flag triangle, Int m, Int n, Data alpha, Data a, Int lda, Data b, Int ldb,      \
       Data beta, Data c, Int ldc),                                                               \
      symmetric_call(routine, type, read_flag<Side>(side), read_flag<Triangle>(triangle), *m, *n, \
                     read_scalar(type, alpha), {a, *lda}, {b, *ldb}, read_scalar(type, beta),     \
                     {c, *ldc}),                                                                  \
      side, triangle, m, n, alpha, a, lda, b, ldb, beta, c, ldc, kLength, kLength)

#define UPDATE_CALL(routine, type, b, ldb)                                                    \
  update_call(routine, type, read_flag<Triangle>(triangle), read_flag<Transpose>(op), *n, *k, \
              read_scalar(alpha_type(routine, type), alpha), {a, *lda}, {b, *(ldb)},          \
              read_scalar(beta_type(routine, type), beta), {c, *ldc})

#define SYRK(name, routine, type)                                                              \
  GPULAB_EXPORT_ROUTINE(name,                                                                  \
                        (Flag triangle, Flag op, Int n, Int k, Data alpha, Data a, Int lda,    \
                         Data beta, Data c, Int ldc),                                          \
                        UPDATE_CALL(routine, type, a, lda), triangle, op, n, k, alpha, a, lda, \
                        beta, c, ldc, kLength, kLength)

#define SYR2K(name, routine, type)                                                                \
  GPULAB_EXPORT_ROUTINE(name,                                                                     \
                        (Flag triangle, Flag op, Int n, Int k, Data alpha, Data a, Int lda,       \
                         Data b, Int ldb, Data beta, Data c, Int ldc),                            \
                        UPDATE_CALL(routine, type, b, ldb), triangle, op, n, k, alpha, a, lda, b, \
                        ldb, beta, c, ldc, kLength, kLength)

#define TRIANGULAR(name, routine, type)                                                     \
  GPULAB_EXPORT_ROUTINE(                                                                    \
      name,                                                                                 \
      (Flag side, Flag triangle, Flag op, Flag diagonal, Int m, Int n, Data alpha, Data a,  \
       Int lda, Data b, Int ldb),                                                           \
      triangular_call(routine, type, read_flag<Side>(side), read_flag<Triangle>(triangle),  \
                      read_flag<Transpose>(op), read_flag<Diagonal>(diagonal), *m, *n,      \
                      read_scalar(type, alpha), {a, *lda}, {b, *ldb}),                      \
      side, triangle, op, diagonal, m, n, alpha, a, lda, b, ldb, kLength, kLength, kLength, \
      kLength)

#define GETRF(name, type)                                                                      \
  GPULAB_EXPORT_ROUTINE(name, (Int m, Int n, Data a, Int lda, int32_t* pivots, int32_t* info), \
                        factor_call(Routine::Getrf, Triangle::Upper,                           \
                                    Operand{a, *lda}.shaped(type, *m, *n), pivots, info),      \
                        m, n, a, lda, pivots, info)

#define GETRS(name, type)                                                                      \
  GPULAB_EXPORT_ROUTINE(name,                                                                  \
                        (Flag op, Int n, Int count, Data a, Int lda, int32_t* pivots, Data b,  \
                         Int ldb, int32_t* info),                                              \
                        solve_call(Routine::Getrs, type, read_flag<Transpose>(op), *n, *count, \
                                   {a, *lda}, pivots, {b, *ldb}, info),                        \
                        op, n, count, a, lda, pivots, b, ldb, info, kLength)

#define GESV(name, type)                                                                          \
  GPULAB_EXPORT_ROUTINE(                                                                          \
      name, (Int n, Int count, Data a, Int lda, int32_t* pivots, Data b, Int ldb, int32_t* info), \
      solve_call(Routine::Gesv, type, Transpose::No, *n, *count, {a, *lda}, pivots, {b, *ldb},    \
                 info),                                                                           \
      n, count, a, lda, pivots, b, ldb, info)

#define POTRF(name, type)                                                                  \
  GPULAB_EXPORT_ROUTINE(name, (Flag triangle, Int n, Data a, Int lda, int32_t* info),      \
                        factor_call(Routine::Potrf, read_flag<Triangle>(triangle),         \
                                    Operand{a, *lda}.shaped(type, *n, *n), nullptr, info), \
                        triangle, n, a, lda, info, kLength)

#define COMMON_ROUTINES(letter, type)            \
  GEMM(letter##gemm_, type)                      \
  SYMM(letter##symm_, Routine::Symm, type)       \
  SYRK(letter##syrk_, Routine::Syrk, type)       \
  SYR2K(letter##syr2k_, Routine::Syr2k, type)    \
  TRIANGULAR(letter##trmm_, Routine::Trmm, type) \
  TRIANGULAR(letter##trsm_, Routine::Trsm, type) \
  GETRF(letter##getrf_, type)                    \
  GETRS(letter##getrs_, type)                    \
  GESV(letter##gesv_, type)                      \
  POTRF(letter##potrf_, type)

#define COMPLEX_ROUTINES(letter, type)     \
  COMMON_ROUTINES(letter, type)            \
  SYMM(letter##hemm_, Routine::Hemm, type) \
  SYRK(letter##herk_, Routine::Herk, type) \
  SYR2K(letter##her2k_, Routine::Her2k, type)

COMMON_ROUTINES(s, DType::F32)
COMMON_ROUTINES(d, DType::F64)
COMPLEX_ROUTINES(c, DType::C32)
COMPLEX_ROUTINES(z, DType::C64)

}  // namespace gpulab::offload
