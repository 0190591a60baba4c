/* The host's kernel for a product. A block copies slabs of both factors into the order in which
 * they are read, and multiplies them a patch of c at a time, with the patch in vector registers. */

/* Unoptimized, or with no fused multiply-add, it would be many times slower. */
#ifdef __clang__
#pragma STDC FP_CONTRACT ON
#else
#pragma GCC optimize("O3", "fp-contract=fast")
#endif

#include "array/gemm.h"
#include "base/host_code.h"
#include "base/processor.h"

/* A slab is so many bytes of each line deep, and a patch is two vectors wide. */
enum { SLAB_BYTES = 1024, MOST_PATCH_ROWS = 12 };

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and attributes */

/* Adds to a patch, or starts it. For each step along k, `a` has an element for each of the patch's
 * rows and `b` one for each of its columns. */
#define DEFINE_PATCH(name, T, BYTES, ROWS, attributes)                                    \
  attributes static void name(size_t depth, const T *a, const T *b, T *sums, bool adds) { \
    typedef T vector __attribute__((vector_size(BYTES), may_alias));                      \
    const vector *columns = (const vector *)b;                                            \
    vector left[ROWS], right[ROWS], *patch = (vector *)sums;                              \
    _Pragma("GCC unroll 12") for (size_t i = 0; i < ROWS; i++) {                          \
      left[i] = right[i] = (vector){0};                                                   \
      __builtin_prefetch(patch + 2 * i, 1);                                               \
      __builtin_prefetch(patch + 2 * i + 1, 1);                                           \
    }                                                                                     \
    for (; depth; depth--, a += ROWS, columns += 2) {                                     \
      _Pragma("GCC unroll 12") for (size_t i = 0; i < ROWS; i++) {                        \
        left[i] += a[i] * columns[0];                                                     \
        right[i] += a[i] * columns[1];                                                    \
      }                                                                                   \
    }                                                                                     \
    _Pragma("GCC unroll 12") for (size_t i = 0; i < ROWS; i++) {                          \
      if (adds) left[i] += patch[2 * i], right[i] += patch[2 * i + 1];                    \
      patch[2 * i] = left[i];                                                             \
      patch[2 * i + 1] = right[i];                                                        \
    }                                                                                     \
  }

/* NOLINTEND(bugprone-macro-parentheses) */

/* A patch takes three quarters of the vector registers. */
#ifdef __aarch64__
enum { NARROW_ROWS = 12 };
#else
enum { NARROW_ROWS = 6 };
#endif

/* GCC for Windows does not align the stack for wider vectors. */
#if defined(__x86_64__) && (defined(__clang__) || !defined(_WIN32))
#define HAS_WIDE_VECTORS
#endif

/* Some lines of a factor, from some place along k. */
typedef struct lines {
  const char *first;
  dlgpu_type type;
  size_t count, line_bytes, k_bytes;
} lines;

/* One block's part of the product. */
typedef struct tile {
  const dlg_product *product;
  lines a, b;
  char *c;
  size_t c_row_bytes, c_column_bytes;
  void *scratch;
} tile;

static lines some_of(lines all, size_t first, size_t most, size_t k) {
  all.first += first * all.line_bytes + k * all.k_bytes;
  all.count = dlg_min(all.count - first, most);
  return all;
}

#define SUM float
#define FOR_SUM(name) name##_floats
#include "array/gemm_tile.inc"
#undef SUM
#undef FOR_SUM

#define SUM double
#define FOR_SUM(name) name##_doubles
#include "array/gemm_tile.inc"

static char *address_in(const dlg_host_block *block, size_t index) {
  char *address;
  memcpy((void *)&address, block->args[index], sizeof address);
  return address;
}

/* A factor with no elements may have no memory. */
static lines lines_of(const dlg_product *product, const dlg_factor *factor, const char *start,
                      size_t count, size_t matrix) {
  size_t size = product->k ? dlgpu_type_size(product->type) : 0;
  return (lines){size ? start + matrix * factor->batch_step * size : "", product->type, count,
                 factor->line_step * size, factor->k_step * size};
}

static void run_block(const dlg_host_block *block) {
  const dlg_host_product *tiled = block->args[3];
  const dlg_product *p = &tiled->product;
  size_t across = dlg_divide_up(p->n, tiled->tile_columns);
  size_t down = dlg_divide_up(p->m, tiled->tile_rows), index = block->group[0];
  size_t column = index % across * tiled->tile_columns;
  size_t row = index / across % down * tiled->tile_rows, matrix = index / across / down;
  size_t size = dlgpu_type_size(p->c_type);
  tile part = {
      p,
      some_of(lines_of(p, &p->a, address_in(block, 0), p->m, matrix), row, tiled->tile_rows, 0),
      some_of(lines_of(p, &p->b, address_in(block, 1), p->n, matrix), column, tiled->tile_columns,
              0),
      address_in(block, 2) + (matrix * p->c_batch_step + row * p->c_row_step + column) * size,
      p->c_row_step * size,
      size,
      block->large};
  (p->type == DLGPU_F64 ? compute_doubles : compute_floats)(&part);
}

#define MATRIX(name) \
  { "*" name, "void", DLGPU_PARAM_POINTER, sizeof(void *), 1 }

static const dlg_host_param PARAMS[] = {
    MATRIX("a"),
    MATRIX("b"),
    MATRIX("c"),
    {"product", "", DLGPU_PARAM_BYTES, sizeof(dlg_host_product), 0},
    {0}};

static const dlg_host_kernel KERNEL = {.run = run_block, .large_bytes = sizeof(scratch_doubles)};

const dlgpu_host_code dlg_gemm_host_code = {
    .kernels = (const dlg_host_signature[]){{"gemm", "gemm", .params = PARAMS}, {0}},
    .symbols = (const dlg_host_symbol[]){{"gemm", &KERNEL}, {0}},
    .variables = (const dlg_host_variable[]){{0}}};
