/* dlgpu_gemm. Elements are small whole numbers, so that a product is exact in any order of adding.
 * All that lies around a matrix is NaN, which spoils a sum that reads it. */
#include "fixtures.h"

#include <math.h>

enum { A_TRANSPOSED = 1, B_TRANSPOSED = 2, C_TRANSPOSED = 4, LAYOUTS = 8 };
enum { MARGIN = 8 }; /* elements before a matrix, besides a gap */

typedef struct trial {
  dlgpu_gemm_shape shape;
  dlgpu_type type, c_type;
  unsigned layout;
  size_t gap; /* elements after each row of a matrix, and after the last */
  double alpha, beta;
  bool shares_b, is_recorded;
} trial;

/* A batch of matrices, with a copy on the host. */
typedef struct operand {
  dlgpu_matrix matrix;
  dlgpu_mem whole;
  size_t length, first;
  double *values;
} operand;

/* Rounds with the C library, which the library under test does not use. */
static uint16_t small_bits(double value, dlgpu_type type) {
  const int digits = type == DLGPU_F16 ? 11 : 8, bias = type == DLGPU_F16 ? 15 : 127;
  if (isnan(value)) return 0x7fff;
  if (value == 0) return 0;
  int exponent;
  double rounded = nearbyint(ldexp(frexp(fabs(value), &exponent), digits));
  return (uint16_t)((value < 0 ? 0x8000 : 0) + ((exponent + bias - 2) << (digits - 1)) +
                    (int)rounded);
}

static void *encode(const double *values, size_t length, dlgpu_type type) {
  void *bytes = host_zeros(length * sizeof(double) + 1);
  for (size_t i = 0; i < length; i++) {
    double value = values[i] == 0 ? 0 : values[i];
    if (type == DLGPU_F64)
      ((double *)bytes)[i] = value;
    else if (type == DLGPU_F32)
      ((float *)bytes)[i] = (float)value;
    else
      ((uint16_t *)bytes)[i] = small_bits(value, type);
  }
  return bytes;
}

static double *element(const operand *of, size_t matrix, size_t row, size_t column) {
  const dlgpu_matrix *m = &of->matrix;
  return of->values + of->first + matrix * m->batch_stride +
         (m->transposed ? column * m->leading + row : row * m->leading + column);
}

/* With a seed of 0, its elements are NaN too. */
static operand new_operand(const trial *t, dlgpu_type type, bool transposed, const size_t sides[3],
                           uint32_t seed) {
  size_t batch = sides[0], rows = sides[1], columns = sides[2], size = dlgpu_type_size(type);
  size_t leading = (transposed ? rows : columns) + t->gap;
  size_t stride = leading * (transposed ? columns : rows) + t->gap;
  operand made = {.matrix = {.type = type, transposed, leading, batch > 1 ? stride : 0},
                  .length = MARGIN + t->gap + batch * stride,
                  .first = MARGIN + t->gap};
  made.values = host_zeros(made.length * sizeof(double) + 1);
  for (size_t i = 0; i < made.length; i++)
    made.values[i] = NAN;
  for (size_t i = 0; seed && i < batch * rows * columns; i++)
    *element(&made, i / columns / rows, i / columns % rows, i % columns) =
        (double)((next_random(&seed) >> 8) % 7) - 3;
  made.whole = upload(encode(made.values, made.length, type), made.length * size);
  made.matrix.mem = dlgpu_slice(made.whole, made.first * size, batch * stride * size);
  return made;
}

static void multiply_on_cpu(const trial *t, const operand *a, const operand *b, const operand *c) {
  const dlgpu_gemm_shape *s = &t->shape;
  size_t a_step = a->matrix.transposed ? a->matrix.leading : 1;
  size_t b_step = b->matrix.transposed ? 1 : b->matrix.leading;
  for (size_t i = 0; i < (s->batch ? s->batch : 1) * s->m * s->n; i++) {
    size_t matrix = i / s->n / s->m, row = i / s->n % s->m, column = i % s->n;
    const double *x = element(a, matrix, row, 0), *y = element(b, matrix, 0, column);
    double sum = 0, *result = element(c, matrix, row, column);
    for (size_t k = 0; t->alpha != 0 && k < s->k; k++)
      sum += x[k * a_step] * y[k * b_step];
    *result = t->alpha * sum + (t->beta == 0 ? 0 : t->beta * *result);
  }
}

/* The sign of a zero is not promised. */
static void assert_result(const trial *t, const operand *c) {
  size_t size = dlgpu_type_size(t->c_type);
  const unsigned char *wanted = encode(c->values, c->length, t->c_type);
  unsigned char *got = download(c->whole);
  for (size_t i = 0; i < c->length; i++) {
    if (c->values[i] == 0) got[i * size + size - 1] &= 0x7f;
    if (memcmp(got + i * size, wanted + i * size, size) != 0)
      fail_msg("%zu x %zu x %zu, layout %u, gap %zu: element %zu is not %g", t->shape.m, t->shape.n,
               t->shape.k, t->layout, t->gap, i, c->values[i]);
  }
}

static void replay(dlgpu_stream *recorder) {
  dlgpu_graph *graph;
  assert_ok(dlgpu_graph_end(recorder, &graph));
  dlgpu_status status = dlgpu_graph_launch(stream, graph);
  dlgpu_graph_destroy(graph);
  assert_ok(status);
}

static void run_trial(trial t) {
  const dlgpu_gemm_shape s = t.shape;
  size_t batch = s.batch ? s.batch : 1;
  if (!t.type) t.type = DLGPU_F32;
  if (!t.c_type) t.c_type = t.type;
  operand a = new_operand(&t, t.type, t.layout & A_TRANSPOSED, (size_t[]){batch, s.m, s.k},
                          t.alpha == 0 ? 0 : 1);
  operand b = new_operand(&t, t.type, t.layout & B_TRANSPOSED,
                          (size_t[]){t.shares_b ? 1 : batch, s.k, s.n}, 2);
  operand c = new_operand(&t, t.c_type, t.layout & C_TRANSPOSED, (size_t[]){batch, s.m, s.n},
                          t.beta == 0 ? 0 : 3);
  dlgpu_stream *on = stream;
  if (t.is_recorded) assert_ok(dlgpu_graph_begin(context, &on));
  dlgpu_status status = dlgpu_gemm(on, s, t.alpha, a.matrix, b.matrix, t.beta, c.matrix);
  skip_unless(status != DLGPU_ERR_UNAVAILABLE || !(s.flags & DLGPU_GEMM_LIBRARY), "the library");
  assert_ok(status);
  if (t.is_recorded) replay(on);
  multiply_on_cpu(&t, &a, &b, &c);
  assert_result(&t, &c);
}

static trial product(size_t m, size_t n, size_t k) {
  return (trial){.shape = {m, n, k, .flags = DLGPU_GEMM_OWN}, .alpha = 2, .beta = -3};
}

/* With gaps that leave rows aligned and gaps that do not; with a c that is read and one that is
 * not. */
static void run_layouts(trial t) {
  for (t.layout = 0; t.layout < LAYOUTS; t.layout += (unsigned)sized(1, 5)) {
    t.gap = (size_t[]){0, 1, 4}[t.layout % 3];
    t.beta = t.layout % 4 == 1 || t.layout == 6 ? 0 : -3;
    run_trial(t);
  }
}

static void run_type(dlgpu_type type, dlgpu_type c_type) {
  const trial shapes[] = {product(sized(76, 9), sized(68, 12), sized(140, 20)), product(37, 1, 70)};
  for (size_t i = 0; i < COUNT(shapes); i++)
    run_layouts((trial){shapes[i].shape, type, c_type, .alpha = 9});
}

TEST(floats_in_every_layout) {
  run_type(DLGPU_F32, DLGPU_F32);
}

TEST(doubles_in_every_layout) {
  skip_unless(device->has_fp64, "doubles");
  run_type(DLGPU_F64, DLGPU_F64);
}

TEST(small_floats_are_summed_as_floats_and_rounded_once) {
  run_type(DLGPU_F16, DLGPU_F16);
  run_type(DLGPU_F16, DLGPU_F32);
  run_type(DLGPU_BF16, DLGPU_BF16);
  run_type(DLGPU_BF16, DLGPU_F32);
}

TEST(products_of_many_tiles_and_slabs) {
  skip_unless(!on_simulator(), "a real device");
  trial wide = product(132, 133, 20);
  wide.shape.batch = device->compute_units / 4 + 1; /* enough for the widest tiles */
  run_layouts(wide);
  run_layouts(product(13, 35, 531));
  run_trial(product(401, 790, 5));
}

TEST(a_long_k_is_cut_into_parts_with_or_without_a_rest) {
  skip_unless(!on_simulator(), "a real device");
  run_layouts(product(9, 30, 2048));
  trial uneven = product(33, 7, 2061);
  run_layouts(uneven);
  uneven.type = device->has_fp64 ? DLGPU_F64 : DLGPU_F32;
  run_trial(uneven);
  uneven.is_recorded = true;
  run_trial(uneven);
}

TEST(vectors_and_single_elements) {
  run_layouts(product(1, sized(500, 40), 33));
  run_layouts(product(1, 1, sized(7000, 300)));
  run_layouts(product(3, 20, 1));
  run_layouts(product(1, 1, 1));
}

TEST(batches_with_and_without_a_shared_factor) {
  trial t = product(7, 9, 11), thin = product(5, 1, 11);
  t.shape.batch = thin.shape.batch = 3;
  run_layouts(t);
  run_layouts(thin);
  t.shares_b = true;
  run_trial(t);
}

TEST(results_of_a_batch_may_lie_side_by_side) {
  dlgpu_matrix a = {upload((float[]){1, 2, 3, 4}, 16), DLGPU_F32, .batch_stride = 2};
  dlgpu_matrix b = {upload((float[]){10}, 4), .type = DLGPU_F32};
  dlgpu_matrix c = {device_zeros(16), DLGPU_F32, .leading = 2, .batch_stride = 1};
  assert_ok(dlgpu_gemm(stream, (dlgpu_gemm_shape){2, 1, 1, .batch = 2}, 1, a, b, 0, c));
  assert_values(c.mem, float, 10, 30, 20, 40);
}

TEST(with_nothing_to_add_c_is_only_scaled) {
  trial t = product(6, 7, 8);
  t.alpha = 0;
  run_trial(t);
  run_trial(product(6, 7, 0));
  run_trial(product(1, 7, 0));
  dlgpu_matrix none = {.type = DLGPU_F32};
  assert_ok(dlgpu_gemm(stream, (dlgpu_gemm_shape){.n = 5}, 1, none, none, 0, none));
}

TEST(a_graph_records_it) {
  trial t = product(sized(70, 7), 70, sized(70, 7));
  t.shape.flags = 0;
  t.is_recorded = true;
  run_trial(t);
}

TEST(the_vendors_library_gives_the_same) {
  skip_unless(!on_simulator(), "a device that has a library");
  const trial shapes[] = {product(70, 50, 90), product(9, 1, 5), product(5, 9, 1)};
  for (size_t i = 0; i < COUNT(shapes); i++) {
    trial t = shapes[i];
    t.shape.flags = DLGPU_GEMM_LIBRARY | (i ? DLGPU_GEMM_TF32 : 0);
    run_layouts(t);
    t.type = DLGPU_F64;
    if (on_host()) run_layouts(t);
    t.shape.batch = 3;
    for (t.type = DLGPU_F32; on_cuda() && t.type <= DLGPU_F16; t.type++)
      run_layouts(t);
  }
}

TEST(bad_products_are_refused) {
  const dlgpu_gemm_shape s = {.m = 2, .n = 3, .k = 4};
  const dlgpu_matrix a = {device_zeros(32), .type = DLGPU_F32};
  const dlgpu_matrix b = {device_zeros(48), .type = DLGPU_F32};
  const dlgpu_matrix c = {device_zeros(64), .type = DLGPU_F32};
  const struct {
    dlgpu_matrix c;
    const char *word;
  } WRONG[] = {{{dlgpu_slice(c.mem, 0, 23), .type = DLGPU_F32}, "past the end"},
               {{c.mem, DLGPU_F32, .leading = SIZE_MAX}, "past the end"},
               {{c.mem, DLGPU_F32, .leading = 2}, "matrix c: `leading`"},
               {{dlgpu_slice(c.mem, 2, 32), .type = DLGPU_F32}, "whole number"},
               {{c.mem, .type = DLGPU_F16}, "float, float and half"},
               {{c.mem, .type = (dlgpu_type)99}, "no type"},
               {{c.mem, DLGPU_F32, .reserved = {0, 1}}, "reserved"},
               {{freed_memory(64), .type = DLGPU_F32}, "freed"},
               {{pinned(64, NULL), .type = DLGPU_F32}, "pinned"},
               {{allocate(new_context(), 64), .type = DLGPU_F32}, "another context"},
               {b, "in place"}};
  for (size_t i = 0; i < COUNT(WRONG); i++)
    assert_invalid(dlgpu_gemm(stream, s, 1, a, b, 0, WRONG[i].c), WRONG[i].word);
  assert_invalid(dlgpu_gemm(NULL, s, 1, a, b, 0, c), "stream");
  assert_invalid(dlgpu_gemm(stream, s, 1, b, a, 0, c), "matrix b");
  assert_invalid(dlgpu_gemm(stream, (dlgpu_gemm_shape){2, 3, 4, .batch = 2}, 1, a, b, 0, c),
                 "overlap");
  assert_invalid(dlgpu_gemm(stream, (dlgpu_gemm_shape){.flags = 64}, 1, a, b, 0, c), "flags");
}

TEST(small_floats_fill_but_do_not_sum) {
  static const struct {
    double value;
    uint16_t half, bfloat;
  } ROUNDED[] = {{-1.5, 0xbe00, 0xbfc0},      {2049, 0x6800, 0x4500},  {2051, 0x6802, 0x4500},
                 {65519, 0x7bff, 0x4780},     {65520, 0x7c00, 0x4780}, {0x1p-25, 0, 0x3300},
                 {0x1.8p-25, 0x0001, 0x3340}, {1e300, 0x7c00, 0x7f80}, {0x1p-133, 0, 1},
                 {NAN, 0x7fff, 0x7fff}};
  dlgpu_mem both = device_zeros(4);
  dlgpu_array half = {dlgpu_slice(both, 0, 2), DLGPU_F16, 1};
  dlgpu_array bfloat = {dlgpu_slice(both, 2, 2), DLGPU_BF16, 1};
  for (size_t i = 0; i < COUNT(ROUNDED); i++) {
    assert_ok(dlgpu_array_fill(stream, half, DLGPU_ARG(ROUNDED[i].value)));
    assert_ok(dlgpu_array_fill(stream, bfloat, DLGPU_ARG(ROUNDED[i].value)));
    assert_values(both, uint16_t, ROUNDED[i].half, ROUNDED[i].bfloat);
  }
  assert_fails(dlgpu_array_sum(stream, half, &(double){0}), DLGPU_ERR_UNSUPPORTED, "DLGPU_F16");
  assert_fails(dlgpu_array_axpy(stream, 1, 1, bfloat, 1, bfloat, 1), DLGPU_ERR_UNSUPPORTED, "BF16");
}

TEST(the_smallest_and_the_infinite_halves_are_read) {
  dlgpu_matrix a = {upload((uint16_t[]){0x8001, 0x03ff, 0x0400, 0xfc00}, 8), .type = DLGPU_F16};
  dlgpu_matrix one = {upload((uint16_t[]){0x3c00}, 2), .type = DLGPU_F16};
  dlgpu_matrix c = {device_zeros(16), .type = DLGPU_F32};
  assert_ok(dlgpu_gemm(stream, (dlgpu_gemm_shape){.m = 4, .n = 1, .k = 1}, 1, a, one, 0, c));
  assert_values(c.mem, float, -0x1p-24F, 0x3ffp-24F, 0x1p-14F, -INFINITY);
}
