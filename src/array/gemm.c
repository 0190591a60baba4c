/* dlgpu_gemm: its checks, and the choice between a vendor's library and our own kernel. */
#include "array/gemm.h"

#include "core/launch/call.h"

/* A matrix as it lies in memory. */
typedef struct stored {
  const char *name;
  dlgpu_matrix given;
  size_t rows, columns, leading;
  size_t span; /* the elements from the first of one matrix to its last */
} stored;

static stored as_stored(const char *name, dlgpu_matrix given, size_t rows, size_t columns) {
  stored matrix = {.name = name, .given = given};
  matrix.rows = given.transposed ? columns : rows;
  matrix.columns = given.transposed ? rows : columns;
  matrix.leading = given.leading ? given.leading : matrix.columns;
  return matrix;
}

/* Where the last of `count` things that are `step` apart ends; SIZE_MAX if that is too far. */
static size_t reach(size_t count, size_t step, size_t length) {
  if (!count || !length) return 0;
  return step && count - 1 > (SIZE_MAX - length) / step ? SIZE_MAX : (count - 1) * step + length;
}

/* A launch would check most of this, but a library does not, and both must use the same words. */
static dlgpu_status check_memory(const dlgpu_context *context, dlgpu_mem mem, size_t element) {
  if (dlg_is_null(mem)) return DLGPU_OK;
  dlg_block *block;
  DLG_TRY(dlg_block_pin(mem, &block));
  const char *fault = block->context != context ? "the memory belongs to another context"
                      : block->buffer.kind == DLG_BUFFER_PINNED
                          ? "pinned memory is host memory; copy it to the device"
                      : (block->base + mem.offset) % element
                          ? "the slice's offset is not a whole number of elements"
                          : NULL;
  dlg_block_unpin(block);
  return fault ? dlg_invalid("%s", fault) : DLGPU_OK;
}

static dlgpu_status check_layout(const dlgpu_context *context, stored *matrix, size_t batch) {
  const dlgpu_matrix *given = &matrix->given;
  size_t element = dlgpu_type_size(given->type);
  if (given->reserved[0] || given->reserved[1]) return dlg_invalid("its reserved fields are not 0");
  DLG_TRY(check_memory(context, given->mem, element));
  if (matrix->leading < matrix->columns)
    return dlg_invalid("`leading` is %zu, but a stored row has %zu elements", matrix->leading,
                       matrix->columns);
  matrix->span = reach(matrix->rows, matrix->leading, matrix->columns);
  if (reach(batch, given->batch_stride, matrix->span) <= given->mem.size / element) return DLGPU_OK;
  return dlg_invalid("%zu rows of %zu elements, %zu apart, in a batch of %zu with a stride of %zu, "
                     "go past the end of its %llu bytes",
                     matrix->rows, matrix->columns, matrix->leading, batch, given->batch_stride,
                     (unsigned long long)given->mem.size);
}

static dlgpu_status check_matrix(const dlgpu_context *context, stored *matrix, size_t batch) {
  dlgpu_status status = check_layout(context, matrix, batch);
  return status == DLGPU_OK ? status : dlg_fail(status, "matrix %s: %s", matrix->name, dlg_cause());
}

static const char *name_of(dlgpu_type type) {
  return dlgpu_type_size(type) ? dlg_element(type)->type_name : "no type";
}

static dlgpu_status check_types(const dlgpu_context *context, dlgpu_type a, dlgpu_type b,
                                dlgpu_type c) {
  bool is_float = dlg_element(a)->kind == DLGPU_PARAM_FLOAT;
  if (!is_float || b != a || (c != a && !(dlg_is_small_float(a) && c == DLGPU_F32)))
    return dlg_invalid("a, b and c are of %s, %s and %s; they must be of one type of float, except "
                       "that c may be DLGPU_F32 beside DLGPU_F16 or DLGPU_BF16",
                       name_of(a), name_of(b), name_of(c));
  return dlg_check_doubles(context, a);
}

static dlgpu_status check_shape(const dlgpu_gemm_shape *shape) {
  const uint32_t choices = DLGPU_GEMM_OWN | DLGPU_GEMM_LIBRARY;
  if (shape->reserved[0] || shape->reserved[1])
    return dlg_invalid("the shape's reserved fields are not 0");
  if (shape->flags & ~(choices | DLGPU_GEMM_TF32)) return dlg_invalid("there are unknown flags");
  if ((shape->flags & choices) == choices)
    return dlg_invalid("DLGPU_GEMM_OWN and DLGPU_GEMM_LIBRARY rule each other out");
  return DLGPU_OK;
}

static bool start_together(const stored *one, const stored *other) {
  return one->span && other->span && one->given.mem.id == other->given.mem.id &&
         one->given.mem.offset == other->given.mem.offset;
}

/* The results of a batch follow each other, or lie side by side within long rows. */
static dlgpu_status check_result(const stored *a, const stored *b, const stored *c, size_t batch) {
  if (start_together(c, a) || start_together(c, b))
    return dlg_invalid("matrix c is also a factor, and a product cannot be made in place");
  size_t stride = c->given.batch_stride;
  if (batch == 1 || stride >= c->span) return DLGPU_OK;
  if (stride >= c->columns && reach(batch, stride, c->columns) <= c->leading) return DLGPU_OK;
  return dlg_invalid("matrix c: with a batch_stride of %zu, the %zu results would overlap", stride,
                     batch);
}

static dlg_factor as_factor(const stored *matrix, bool rows_are_lines) {
  return (dlg_factor){matrix->given.mem, rows_are_lines ? matrix->leading : 1,
                      rows_are_lines ? 1 : matrix->leading, matrix->given.batch_stride};
}

/* The transpose of a product is that of the transposes, in the other order. */
static void transpose(dlg_product *product) {
  dlg_product was = *product;
  product->m = was.n;
  product->n = was.m;
  product->a = was.b;
  product->b = was.a;
}

/* Checks the matrices, and adds them to the product. */
static dlgpu_status take_matrices(const dlgpu_context *context, const dlgpu_matrix given[3],
                                  dlg_product *product) {
  stored a = as_stored("a", given[0], product->m, product->k);
  stored b = as_stored("b", given[1], product->k, product->n);
  stored c = as_stored("c", given[2], product->m, product->n);
  DLG_TRY(check_types(context, a.given.type, b.given.type, c.given.type));
  DLG_TRY(check_matrix(context, &a, product->batch));
  DLG_TRY(check_matrix(context, &b, product->batch));
  DLG_TRY(check_matrix(context, &c, product->batch));
  DLG_TRY(check_result(&a, &b, &c, product->batch));
  product->type = a.given.type;
  product->c_type = c.given.type;
  product->a = as_factor(&a, !a.given.transposed);
  product->b = as_factor(&b, b.given.transposed);
  product->c = c.given.mem;
  product->c_row_step = c.leading;
  product->c_batch_step = c.given.batch_stride;
  if (c.given.transposed) transpose(product);
  return DLGPU_OK;
}

static dlgpu_status multiply(dlgpu_stream *stream, const dlgpu_gemm_shape *shape, double alpha,
                             double beta, const dlgpu_matrix matrices[3]) {
  dlg_product product = {
      shape->m, shape->n, shape->k, dlg_max(shape->batch, 1), alpha, beta, .flags = shape->flags};
  DLG_TRY(dlg_check_queue(stream));
  DLG_TRY(check_shape(shape));
  DLG_TRY(take_matrices(stream->context, matrices, &product));
  DLG_TRY(dlg_begin_as_one_launch(stream));
  if (alpha == 0 || !product.k) {
    product.alpha = 0;
    product.k = 0;
  }
  bool is_done = false;
  DLG_TRY(dlg_gemm_by_library(stream, &product, &is_done));
  return is_done ? DLGPU_OK : dlg_gemm_in_parts(stream, &product);
}

dlgpu_status dlgpu_gemm(dlgpu_stream *stream, dlgpu_gemm_shape shape, double alpha, dlgpu_matrix a,
                        dlgpu_matrix b, double beta, dlgpu_matrix c) {
  dlgpu_status status = multiply(stream, &shape, alpha, beta, (const dlgpu_matrix[]){a, b, c});
  return dlg_finish_work(__func__, stream, dlg_end_as_one_launch(status));
}
