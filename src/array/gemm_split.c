/* A product with a small c and a long k has too few tiles to fill a device. So k is cut into parts,
 * which are multiplied as a batch, and a second product adds up their results in a fixed order. */
#include "array/gemm.h"
#include "core/memory/pool.h"
#include "core/object/stream.h"

enum { TILES_FOR_EACH_UNIT = 4, SHORTEST_PART = 256, ALIGNMENT = 4 };

static size_t count_parts(const dlgpu_stream *stream, const dlg_product *product) {
  /* A graph cannot keep the memory for the parts' results. */
  if (stream->recording || product->batch > 1 || dlg_is_small_float(product->type) ||
      dlg_is_thin(product) || dlg_info(stream->context)->backend == DLGPU_BACKEND_HOST)
    return 1;
  size_t units = dlg_info(stream->context)->compute_units;
  size_t tiles = dlg_count_tiles(product, DLG_TILE, DLG_TILE);
  if (tiles > units) return 1;
  return dlg_max(dlg_min(units * TILES_FOR_EACH_UNIT / tiles, product->k / SHORTEST_PART), 1);
}

static dlgpu_mem skip(dlgpu_mem mem, size_t elements, dlgpu_type type) {
  size_t bytes = elements * dlgpu_type_size(type);
  return dlgpu_slice(mem, bytes, (size_t)mem.size - bytes);
}

/* Queues `count` parts of `length` each. They follow `done` parts, which ended at `start`. */
static dlgpu_status multiply_parts(dlgpu_stream *stream, dlg_product part, size_t done,
                                   size_t start, size_t count, size_t length) {
  dlg_factor *factors[] = {&part.a, &part.b};
  for (size_t i = 0; i < DLG_COUNT(factors); i++) {
    factors[i]->mem = skip(factors[i]->mem, start * factors[i]->k_step, part.type);
    factors[i]->batch_step = length * factors[i]->k_step;
  }
  part.c = skip(part.c, done * part.c_batch_step, part.type);
  part.batch = count;
  part.k = length;
  return dlg_gemm_by_kernel(stream, &part);
}

/* Each row of c is a row of ones times the matrix of that row's partial results. */
static dlgpu_status add_parts(dlgpu_stream *stream, const dlg_product *product, dlgpu_mem results,
                              size_t count) {
  size_t size = dlgpu_type_size(product->type), area = product->m * product->n;
  dlgpu_mem one = dlgpu_slice(results, (size_t)results.size - size, size);
  DLG_STEP(dlgpu_fill(stream, one, product->type == DLGPU_F64 ? (void *)&(double){1} : &(float){1},
                      size));
  dlg_product sum = *product;
  sum.batch = product->m;
  sum.m = 1;
  sum.k = count;
  sum.a = (dlg_factor){one, .line_step = 1};
  sum.b = (dlg_factor){results, .line_step = 1, .k_step = area, .batch_step = product->n};
  sum.c_batch_step = product->c_row_step;
  return dlg_gemm_by_kernel(stream, &sum);
}

static dlgpu_status multiply_into(dlgpu_stream *stream, const dlg_product *product, size_t count,
                                  dlgpu_mem results) {
  size_t length = product->k / count / ALIGNMENT * ALIGNMENT, rest = product->k - count * length;
  dlg_product part = *product;
  part.alpha = 1;
  part.beta = 0;
  part.c = results;
  part.c_row_step = product->n;
  part.c_batch_step = product->m * product->n;
  DLG_TRY(multiply_parts(stream, part, 0, 0, count, length));
  if (rest) DLG_TRY(multiply_parts(stream, part, count, count * length, 1, rest));
  return add_parts(stream, product, results, count + (rest != 0));
}

dlgpu_status dlg_gemm_in_parts(dlgpu_stream *stream, const dlg_product *product) {
  size_t count = count_parts(stream, product);
  if (count == 1) return dlg_gemm_by_kernel(stream, product);
  size_t elements = (count + 1) * product->m * product->n + 1; /* with the rest, and the one */
  dlgpu_mem results;
  dlgpu_status status =
      dlg_pool_take(stream->context, elements * dlgpu_type_size(product->type), &results);
  if (status == DLGPU_ERR_OUT_OF_MEMORY) return dlg_gemm_by_kernel(stream, product);
  DLG_TRY(status);
  status = multiply_into(stream, product, count, results);
  dlgpu_free(results);
  return status;
}
