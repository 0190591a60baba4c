/* A matrix product that has been checked, and the ways to compute one. */
#ifndef DLG_GEMM_H
#define DLG_GEMM_H

#include "array/array.h"

/* A factor is a bundle of lines of k elements: the rows of a, or the columns of b. So the two are
 * read in the same way. Steps are in elements, and one of the first two is 1. */
typedef struct dlg_factor {
  dlgpu_mem mem;
  size_t line_step, k_step, batch_step;
} dlg_factor;

/* Its c is never transposed, and its alpha is 0 exactly if its k is. */
typedef struct dlg_product {
  size_t m, n, k, batch;
  double alpha, beta;
  dlgpu_type type, c_type;
  dlg_factor a, b;
  dlgpu_mem c;
  size_t c_row_step, c_batch_step;
  uint32_t flags;
} dlg_product;

/* The side of the part of c that a block of gemm.cl usually has. */
enum { DLG_TILE = 64 };

static inline size_t dlg_count_tiles(const dlg_product *product, size_t rows, size_t columns) {
  return dlg_divide_up(product->m, rows) * dlg_divide_up(product->n, columns) * product->batch;
}

/* Whether c has too few rows or columns for tiles. */
static inline bool dlg_is_thin(const dlg_product *product) {
  enum { FEW = 4 };
  return dlg_min(product->m, product->n) <= FEW;
}

/* Each queues the product. The first sets `is_done` if a library took it. The second is one launch
 * of our own kernel, and the third is several if that is faster. */
dlgpu_status dlg_gemm_by_library(dlgpu_stream *stream, const dlg_product *product, bool *is_done);
dlgpu_status dlg_gemm_by_kernel(dlgpu_stream *stream, const dlg_product *product);
dlgpu_status dlg_gemm_in_parts(dlgpu_stream *stream, const dlg_product *product);

/* The text of gemm.cl. */
extern const char dlg_gemm_kernels[];

/* ---- On the host ---- */

/* A block has a tile of c. Its sides are whole grains, or as much of them as c has. */
enum { DLG_HOST_TILE = 384, DLG_HOST_GRAIN = 96 };

/* The one argument of the host's kernel, after the three matrices. */
typedef struct dlg_host_product {
  dlg_product product;
  size_t tile_rows, tile_columns;
} dlg_host_product;

extern const dlgpu_host_code dlg_gemm_host_code;

#endif
