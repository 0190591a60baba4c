/* The array calls that run kernels. */
#include "array/array.h"
#include "core/launch/call.h"

#include <stdio.h>

enum { PACK_BYTES = 16, SUM_BLOCK = 256, SUM_BLOCKS_PER_UNIT = 8, MAX_SUM_BLOCKS = 2048 };

dlgpu_status dlg_check_doubles(const dlgpu_context *context, dlgpu_type type) {
  if (type != DLGPU_F64 || dlg_info(context)->has_fp64) return DLGPU_OK;
  return dlg_fail(DLGPU_ERR_UNSUPPORTED, "%s has no doubles", dlg_info(context)->name);
}

static dlgpu_status check_operand(dlgpu_stream *stream, dlgpu_array array) {
  DLG_TRY(dlg_check_queue(stream));
  DLG_TRY(dlg_check_array(array));
  if (dlg_is_small_float(array.type))
    return dlg_fail(DLGPU_ERR_UNSUPPORTED, "it does not take DLGPU_F16 or DLGPU_BF16");
  return dlg_check_doubles(stream->context, array.type);
}

dlgpu_status dlg_begin_as_one_launch(dlgpu_stream *stream) {
  DLG_TRY(dlg_inject(stream->context, DLG_CALL_LAUNCH));
  dlg_faults_pause(true);
  return DLGPU_OK;
}

dlgpu_status dlg_end_as_one_launch(dlgpu_status status) {
  dlg_faults_pause(false);
  return status;
}

/* How a sum's blocks hand in their results. Integers wrap, so they need no sign. */
typedef enum total_type { TOTAL_ULONG, TOTAL_DOUBLE, TOTAL_FLOAT } total_type;

typedef union block_totals {
  uint64_t integers[MAX_SUM_BLOCKS];
  double doubles[MAX_SUM_BLOCKS];
  float floats[MAX_SUM_BLOCKS];
} block_totals;

static dlgpu_status get_sum_kernel(dlgpu_context *context, dlgpu_type type, total_type total,
                                   dlgpu_kernel **out) {
  static const char *const TOTALS[] = {"ulong", "double", "float"};
  char macros[3][16];
  snprintf(macros[0], sizeof *macros, "-DT=%s", dlg_element(type)->type_name);
  snprintf(macros[1], sizeof *macros, "-DTOTAL=%s", TOTALS[total]);
  snprintf(macros[2], sizeof *macros, "-DPART=%s",
           dlgpu_type_size(type) <= 2 ? "int" : TOTALS[total]);
  const char *options[] = {macros[0],
                           macros[1],
                           macros[2],
                           total == TOTAL_FLOAT ? "-DCOMPENSATE" : "",
                           dlg_info(context)->type == DLGPU_DEVICE_CPU ? "-DIN_RUNS" : "",
                           NULL};
  dlgpu_source source = {.name = "dlgpu-sum.cl", .text = dlg_sum_kernels, .options = options};
  return dlg_built_in_kernel(context, (size_t)type - DLGPU_I8, &source, "sum", out);
}

static dlgpu_status run_sum(dlgpu_stream *stream, dlgpu_kernel *kernel, dlgpu_array array,
                            size_t total_size, block_totals *totals, size_t *blocks) {
  size_t block = SUM_BLOCK;
  while (block > dlgpu_kernel_describe(kernel)->max_block_threads)
    block /= 2;
  size_t to_fill_device =
      dlg_min(dlg_info(stream->context)->compute_units * SUM_BLOCKS_PER_UNIT, MAX_SUM_BLOCKS);
  *blocks = dlg_max(
      1, dlg_min(to_fill_device, array.length * dlgpu_type_size(array.type) / PACK_BYTES / block));
  size_t bytes = *blocks * total_size;

  dlgpu_mem results;
  DLG_STEP(dlgpu_malloc(stream->context, bytes, &results));
  dlgpu_status status = DLGPU_LAUNCH(stream, kernel, dlgpu_grid(*blocks, 1, 1, block, 1, 1),
                                     array.length, array.mem, results);
  if (status == DLGPU_OK) status = dlgpu_memcpy_dtoh(stream, totals, results, bytes);
  dlgpu_free(results);
  return dlg_adopt_failure(status);
}

static dlgpu_status sum_array(dlgpu_stream *stream, dlgpu_array array, void *out) {
  if (!out) return dlg_invalid("the output `sum` is NULL");
  dlg_scalar result = {.u64 = 0};
  memcpy(out, &result, sizeof result);
  DLG_TRY(dlg_check_stream(stream));
  DLG_TRY(check_operand(stream, array));
  DLG_TRY(dlg_begin_as_one_launch(stream));
  bool is_float = dlg_element(array.type)->kind == DLGPU_PARAM_FLOAT;
  total_type total = !is_float                             ? TOTAL_ULONG
                     : dlg_info(stream->context)->has_fp64 ? TOTAL_DOUBLE
                                                           : TOTAL_FLOAT;
  dlgpu_kernel *kernel;
  DLG_TRY(get_sum_kernel(stream->context, array.type, total, &kernel));
  block_totals totals;
  size_t blocks = 0;
  dlgpu_status status =
      run_sum(stream, kernel, array, total == TOTAL_FLOAT ? sizeof(float) : sizeof(uint64_t),
              &totals, &blocks);
  dlgpu_kernel_destroy(kernel);
  DLG_TRY(status);
  for (size_t i = 0; i < blocks; i++) {
    if (is_float)
      result.f64 += total == TOTAL_FLOAT ? totals.floats[i] : totals.doubles[i];
    else
      result.u64 += totals.integers[i];
  }
  memcpy(out, &result, sizeof result);
  return DLGPU_OK;
}

dlgpu_status dlgpu_array_sum(dlgpu_stream *stream, dlgpu_array array, void *sum) {
  return dlg_finish_on_stream(__func__, stream,
                              dlg_end_as_one_launch(sum_array(stream, array, sum)));
}

static dlgpu_status check_reach(const char *name, dlgpu_array array, size_t n, ptrdiff_t stride) {
  size_t step = stride < 0 ? 0 - (size_t)stride : (size_t)stride;
  if (!n || (array.length && (!step || n - 1 <= (array.length - 1) / step))) return DLGPU_OK;
  return dlg_invalid("%zu elements with a stride of %td go past the end of the %zu in %s", n,
                     stride, array.length, name);
}

static dlgpu_status get_axpy_kernel(dlgpu_context *context, dlgpu_type type, bool is_contiguous,
                                    dlgpu_kernel **out) {
  static const char *const OPTIONS[][3] = {{"-DT=float", "-DPACKED=float4", NULL},
                                           {"-DT=double", "-DPACKED=double2", NULL}};
  size_t is_double = type == DLGPU_F64;
  dlgpu_source source = {
      .name = "dlgpu-axpy.cl", .text = dlg_axpy_kernels, .options = OPTIONS[is_double]};
  return dlg_built_in_kernel(context, DLG_FIRST_AXPY_SLOT + 2 * is_double + is_contiguous, &source,
                             is_contiguous ? "axpy_contiguous" : "axpy_strided", out);
}

static dlgpu_status axpy(dlgpu_stream *stream, size_t n, double alpha, dlgpu_array x,
                         ptrdiff_t incx, dlgpu_array y, ptrdiff_t incy) {
  DLG_TRY(check_operand(stream, x));
  DLG_TRY(check_operand(stream, y));
  DLG_TRY(dlg_begin_as_one_launch(stream));
  if (x.type != y.type || dlg_element(x.type)->kind != DLGPU_PARAM_FLOAT)
    return dlg_invalid("x and y must both be of type DLGPU_F32 or DLGPU_F64, not %s and %s",
                       dlg_element(x.type)->type_name, dlg_element(y.type)->type_name);
  if (!incy && n > 1)
    return dlg_invalid("the stride incy is 0, so all %zu results would go to one element", n);
  DLG_TRY(check_reach("x", x, n, incx));
  DLG_TRY(check_reach("y", y, n, incy));

  /* As in BLAS, an alpha of 0 leaves y alone even where x is not a number. */
  if (alpha == 0) n = 0;
  bool is_contiguous = incx == incy && (incx == 1 || incx == -1);
  dlgpu_kernel *kernel;
  DLG_TRY(get_axpy_kernel(stream->context, x.type, is_contiguous, &kernel));
  size_t packs = dlg_divide_up(n, PACK_BYTES / dlgpu_type_size(x.type));
  dlgpu_status status =
      is_contiguous
          ? DLGPU_LAUNCH(stream, kernel, dlgpu_cover(packs, 1, 1), n, alpha, x.mem, y.mem)
          : DLGPU_LAUNCH(stream, kernel, dlgpu_cover(n, 1, 1), n, alpha, x.mem, incx, y.mem, incy);
  dlgpu_kernel_destroy(kernel);
  return dlg_adopt_failure(status);
}

dlgpu_status dlgpu_array_axpy(dlgpu_stream *stream, size_t n, double alpha, dlgpu_array x,
                              ptrdiff_t incx, dlgpu_array y, ptrdiff_t incy) {
  return dlg_finish_work(__func__, stream,
                         dlg_end_as_one_launch(axpy(stream, n, alpha, x, incx, y, incy)));
}
