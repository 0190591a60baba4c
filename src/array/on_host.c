/* The array calls' kernels for the host, where there may be no compiler. They take the arguments of
 * those in sum.cl and axpy.cl, and each call does the work of a whole block. */
#include "array/gemm.h"
#include "base/host_code.h"

#define TAKE(type, name, index) \
  type name;                    \
  memcpy((void *)&(name), block->args[index], sizeof(type))

/* Floats are added in so many separate sums, which can be the lanes of a vector. */
enum { LANES = 16, PACK_BYTES = 16 };

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types */
#define DEFINE_SUM(name, T, TOTAL)                                                       \
  static void name(const dlg_host_block *block) {                                        \
    TAKE(size_t, length, 0);                                                             \
    TAKE(const T *, x, 1);                                                               \
    TAKE(TOTAL *, totals, 2);                                                            \
    size_t share = dlg_divide_up(length, block->groups[0]), i = share * block->group[0]; \
    size_t end = dlg_min(i + share, length);                                             \
    TOTAL lanes[LANES] = {0}, total = 0;                                                 \
    for (; i + LANES <= end; i += LANES)                                                 \
      for (size_t lane = 0; lane < LANES; lane++)                                        \
        lanes[lane] += (TOTAL)x[i + lane];                                               \
    for (size_t lane = 0; lane < LANES; lane++)                                          \
      total += lanes[lane] + (i + lane < end ? (TOTAL)x[i + lane] : 0);                  \
    totals[block->group[0]] = total;                                                     \
  }

#define DEFINE_AXPY(contiguous, strided, T)                                                 \
  static void contiguous(const dlg_host_block *block) {                                     \
    TAKE(size_t, n, 0);                                                                     \
    TAKE(T, alpha, 1);                                                                      \
    TAKE(const T *, x, 2);                                                                  \
    TAKE(T *, y, 3);                                                                        \
    size_t share = block->threads * (PACK_BYTES / sizeof(T)), i = share * block->group[0];  \
    for (size_t end = dlg_min(i + share, n); i < end; i++)                                  \
      y[i] += alpha * x[i];                                                                 \
  }                                                                                         \
  static void strided(const dlg_host_block *block) {                                        \
    TAKE(ptrdiff_t, n, 0);                                                                  \
    TAKE(T, alpha, 1);                                                                      \
    TAKE(const T *, x, 2);                                                                  \
    TAKE(ptrdiff_t, incx, 3);                                                               \
    TAKE(T *, y, 4);                                                                        \
    TAKE(ptrdiff_t, incy, 5);                                                               \
    ptrdiff_t i = (ptrdiff_t)block->threads * block->group[0];                              \
    for (ptrdiff_t end = i + block->threads; i < end && i < n; i++)                         \
      y[(incy < 0 ? i - n + 1 : i) * incy] += alpha * x[(incx < 0 ? i - n + 1 : i) * incx]; \
  }
/* NOLINTEND(bugprone-macro-parentheses) */

DEFINE_SUM(sum_i8, int8_t, uint64_t)
DEFINE_SUM(sum_u8, uint8_t, uint64_t)
DEFINE_SUM(sum_i16, int16_t, uint64_t)
DEFINE_SUM(sum_u16, uint16_t, uint64_t)
DEFINE_SUM(sum_i32, int32_t, uint64_t)
DEFINE_SUM(sum_u32, uint32_t, uint64_t)
DEFINE_SUM(sum_64, uint64_t, uint64_t)
DEFINE_SUM(sum_f32, float, double)
DEFINE_SUM(sum_f64, double, double)
DEFINE_AXPY(contiguous_f32, strided_f32, float)
DEFINE_AXPY(contiguous_f64, strided_f64, double)

/* ---- Their descriptions ---- */

#define COUNT \
  { "n", "ulong", DLGPU_PARAM_UINT, 8, 0 }
#define ALPHA(T) \
  { "alpha", #T, DLGPU_PARAM_FLOAT, sizeof(T), 0 }
#define ARRAY(name, T) \
  { "*" #name, #T, DLGPU_PARAM_POINTER, 8, sizeof(T) }
#define STRIDE \
  { "inc", "long", DLGPU_PARAM_INT, 8, 0 }
#define PROGRAM(called, function, ...)                                                         \
  {                                                                                            \
    .kernels =                                                                                 \
        (const dlg_host_signature[]){                                                          \
            {called, called, .params = (const dlg_host_param[]){__VA_ARGS__, {0}}}, {0}},      \
    .symbols =                                                                                 \
        (const dlg_host_symbol[]){{called, &(const dlg_host_kernel){.run = (function)}}, {0}}, \
    .variables = (const dlg_host_variable[]) {                                                 \
      { 0 }                                                                                    \
    }                                                                                          \
  }
#define SUM(function, T) PROGRAM("sum", function, COUNT, ARRAY(x, T), ARRAY(totals, double))
#define AXPY(contiguous, strided, T)                                                           \
  PROGRAM("axpy_strided", strided, COUNT, ALPHA(T), ARRAY(x, T), STRIDE, ARRAY(y, T), STRIDE), \
      PROGRAM("axpy_contiguous", contiguous, COUNT, ALPHA(T), ARRAY(x, T), ARRAY(y, T))

/* In the order of the context's slots. */
static const dlgpu_host_code PROGRAMS[] = {SUM(sum_i8, int8_t),
                                           SUM(sum_u8, uint8_t),
                                           SUM(sum_i16, int16_t),
                                           SUM(sum_u16, uint16_t),
                                           SUM(sum_i32, int32_t),
                                           SUM(sum_u32, uint32_t),
                                           SUM(sum_64, int64_t),
                                           SUM(sum_64, uint64_t),
                                           SUM(sum_f32, float),
                                           SUM(sum_f64, double),
                                           AXPY(contiguous_f32, strided_f32, float),
                                           AXPY(contiguous_f64, strided_f64, double)};

const dlgpu_host_code *dlg_array_host_code(size_t slot) {
  return slot == DLG_FIRST_GEMM_SLOT ? &dlg_gemm_host_code : &PROGRAMS[slot];
}
