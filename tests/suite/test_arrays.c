/* Typed arrays. */
#include "fixtures.h"

#include <math.h>

static const struct {
  size_t size;
  bool is_signed;
} TYPES[] = {[DLGPU_I8] = {1, true},   [DLGPU_U8] = {1, false},  [DLGPU_I16] = {2, true},
             [DLGPU_U16] = {2, false}, [DLGPU_I32] = {4, true},  [DLGPU_U32] = {4, false},
             [DLGPU_I64] = {8, true},  [DLGPU_U64] = {8, false}, [DLGPU_F32] = {4, true},
             [DLGPU_F64] = {8, true}};

static dlgpu_array from_host(dlgpu_type type, const void *values, size_t length) {
  dlgpu_array array;
  assert_ok(dlgpu_array_from_host(stream, type, values, length, &array));
  free_at_test_end(array.mem);
  return array;
}

static dlgpu_array zeros(dlgpu_type type, size_t length) {
  dlgpu_array array;
  assert_ok(dlgpu_array_zeros(stream, type, length, &array));
  free_at_test_end(array.mem);
  return array;
}

static dlgpu_array filled(dlgpu_type type, size_t length, dlgpu_arg value) {
  dlgpu_array array;
  assert_ok(dlgpu_array_create(stream, type, length, &array));
  free_at_test_end(array.mem);
  assert_ok(dlgpu_array_fill(stream, array, value));
  return array;
}

typedef union sum {
  uint64_t bits;
  double real;
} sum;

static sum sum_of(dlgpu_array array) {
  sum result = {UINT64_MAX};
  assert_ok(dlgpu_array_sum(stream, array, &result));
  return result;
}

static dlgpu_type last_usable_type(void) {
  return device->has_fp64 ? DLGPU_F64 : DLGPU_F32;
}

TEST(every_type_is_made_copied_and_sliced) {
  for (dlgpu_type type = DLGPU_I8; type <= DLGPU_F64; type++) {
    size_t size = TYPES[type].size;
    assert_int_equal(dlgpu_type_size(type), size);
    unsigned char *values = noise(9 * size, type), *back = host_zeros(9 * size);
    dlgpu_array original = from_host(type, values, 9), twin, blank = zeros(type, 9);
    assert_true(original.type == type && original.length == 9 && original.mem.size == 9 * size);

    assert_ok(dlgpu_array_dup(stream, dlgpu_array_slice(original, 1, 5), &twin));
    free_at_test_end(twin.mem);
    assert_ok(dlgpu_array_fill(stream, original, dlgpu_arg_int(0)));
    assert_ok(dlgpu_array_copy(stream, dlgpu_array_slice(blank, 1, 5), twin));
    assert_ok(dlgpu_array_to_host(stream, back, blank));
    memset(values, 0, size);
    memset(values + 6 * size, 0, 3 * size);
    assert_memory_equal(back, values, 9 * size);
  }
}

TEST(every_type_may_be_empty) {
  for (dlgpu_type type = DLGPU_I8; type <= last_usable_type(); type++) {
    dlgpu_array empty = from_host(type, NULL, 0), twin;
    assert_ok(dlgpu_array_dup(stream, empty, &twin));
    assert_true(twin.type == type && twin.length == 0);
    assert_ok(dlgpu_array_copy(stream, zeros(type, 0), filled(type, 0, dlgpu_arg_int(1))));
    assert_ok(dlgpu_array_to_host(stream, NULL, empty));
    assert_int_equal(sum_of(empty).bits, 0);
    assert_int_equal(sum_of(dlgpu_array_slice(zeros(type, 3), 3, 0)).bits, 0);
  }
}

TEST(fill_converts_as_an_argument_does) {
  assert_values(filled(DLGPU_I8, 2, DLGPU_ARG(-128)).mem, int8_t, -128, -128);
  assert_values(filled(DLGPU_U16, 2, DLGPU_ARG(65535)).mem, uint16_t, 65535, 65535);
  assert_values(filled(DLGPU_I64, 2, DLGPU_ARG(INT64_MIN + 1)).mem, int64_t, INT64_MIN + 1,
                INT64_MIN + 1);
  assert_values(filled(DLGPU_F32, 2, DLGPU_ARG(0.1)).mem, float, 0.1F, 0.1F);
  dlgpu_array doubles = filled(DLGPU_F64, 3, DLGPU_ARG(3));
  assert_ok(dlgpu_array_fill(stream, dlgpu_array_slice(doubles, 1, 1), DLGPU_ARG(0.1)));
  assert_values(doubles.mem, double, 3, 0.1, 3);
  assert_invalid(dlgpu_array_fill(stream, zeros(DLGPU_U8, 2), DLGPU_ARG(256)), "256");
  assert_invalid(dlgpu_array_fill(stream, zeros(DLGPU_U64, 2), DLGPU_ARG(-1)), "-1");
  assert_invalid(dlgpu_array_fill(stream, zeros(DLGPU_I32, 2), DLGPU_ARG(1.5)), "1.5");
  assert_invalid(dlgpu_array_fill(stream, doubles, DLGPU_ARG(doubles.mem)), "memory");
}

static uint64_t integer_sum(dlgpu_type type, const unsigned char *values, size_t length) {
  size_t size = TYPES[type].size;
  uint64_t total = 0, sign = TYPES[type].is_signed ? 1ULL << (8 * size - 1) : 0;
  for (size_t i = 0; i < length; i++) {
    uint64_t value = 0;
    memcpy(&value, values + i * size, size);
    total += (value ^ sign) - sign;
  }
  return total;
}

TEST(integer_sums_are_exact_and_signed) {
  const size_t lengths[] = {1, 15, 257, sized(1000003, 1031)},
               longest = lengths[COUNT(lengths) - 1];
  for (dlgpu_type type = DLGPU_I8; type <= DLGPU_U64; type++) {
    size_t size = TYPES[type].size;
    const unsigned char *values = noise((longest + 1) * size, type);
    dlgpu_array all = from_host(type, values, longest + 1);
    for (size_t i = 0; i < COUNT(lengths); i++)
      for (size_t first = 0; first < 2; first++)
        assert_int_equal(sum_of(dlgpu_array_slice(all, first, lengths[i])).bits,
                         integer_sum(type, values + first * size, lengths[i]));
  }
}

TEST(sums_are_wider_than_their_elements) {
  size_t length = sized(17000001, 1001);
  assert_int_equal(sum_of(filled(DLGPU_U8, length, DLGPU_ARG(255))).bits, 255 * length);
  assert_int_equal(sum_of(filled(DLGPU_I8, length, DLGPU_ARG(-128))).bits, -128 * (int64_t)length);
  assert_true(sum_of(filled(DLGPU_F32, length, DLGPU_ARG(-1))).real == -(double)length);
}

/* The values, with both signs and many magnitudes, are the same in both types. */
static dlgpu_array reals(dlgpu_type type, size_t length, uint32_t seed, double **values) {
  float *narrow = host_zeros(length * sizeof *narrow);
  double *wide = *values = host_zeros(length * sizeof *wide);
  for (size_t i = 0; i < length; i++)
    wide[i] = narrow[i] = ((float)(next_random(&seed) % 2001) - 1200) / (float)(1 << i % 8);
  return from_host(type, type == DLGPU_F32 ? (void *)narrow : wide, length);
}

TEST(float_sums_are_signed) {
  size_t length = sized(100003, 1031);
  for (dlgpu_type type = DLGPU_F32; type <= last_usable_type(); type++) {
    double *values, exact = 0;
    dlgpu_array array = dlgpu_array_slice(reals(type, length + 1, 1, &values), 1, length);
    for (size_t i = 1; i <= length; i++)
      exact += values[i];
    assert_true(exact < 0);
    assert_true(fabs(sum_of(array).real - exact) <= (type == DLGPU_F32 ? -exact * 1e-6 : 0));
  }
}

TEST(float_sums_give_the_same_bits_every_time) {
  size_t length = sized(3000017, 1031);
  float *values = host_zeros(length * sizeof *values);
  uint32_t seed = 1;
  for (size_t i = 0; i < length; i++)
    values[i] = ldexpf((float)next_random(&seed) - 0x1p23F, (int)(i % 80) - 40);
  dlgpu_array array = from_host(DLGPU_F32, values, length);
  uint64_t first = sum_of(array).bits;
  for (int run = 0; run < 5; run++)
    assert_int_equal(sum_of(array).bits, first);
}

TEST(sum_past_two_to_the_31_elements) {
  size_t length = ((size_t)1 << 31) + 1001;
  skip_unless(on_gpu() && device->max_allocation / 2 > length, "a large GPU");
  dlgpu_array array = filled(DLGPU_I8, length, DLGPU_ARG(3));
  assert_ok(dlgpu_array_fill(stream, dlgpu_array_slice(array, length - 1, 1), DLGPU_ARG(-100)));
  assert_int_equal(sum_of(array).bits, 3 * length - 103);
}

static size_t blas_index(size_t i, size_t n, ptrdiff_t stride) {
  return stride < 0 ? (n - 1 - i) * (size_t)-stride : i * (size_t)stride;
}

/* Both arrays start one element into their memory, and are no longer than they must be. */
static void check_axpy(dlgpu_type type, size_t n, ptrdiff_t incx, ptrdiff_t incy) {
  size_t x_length = (n - 1) * (size_t)llabs(incx) + 1, y_length = (n - 1) * (size_t)llabs(incy) + 1;
  double *xs, *ys;
  dlgpu_array x = reals(type, x_length + 1, 1, &xs), y = reals(type, y_length + 2, 2, &ys);
  assert_ok(dlgpu_array_axpy(stream, n, -2.5, dlgpu_array_slice(x, 1, x_length), incx,
                             dlgpu_array_slice(y, 1, y_length), incy));
  for (size_t i = 0; i < n; i++)
    ys[1 + blas_index(i, n, incy)] += -2.5 * xs[1 + blas_index(i, n, incx)];
  const void *got = download(y.mem);
  for (size_t i = 0; i < y.length; i++)
    assert_true((type == DLGPU_F32 ? ((const float *)got)[i] : ((const double *)got)[i]) == ys[i]);
}

TEST(axpy_has_the_strides_of_blas) {
  static const ptrdiff_t STRIDES[][2] = {{1, 1}, {2, 3}, {-1, 1}, {3, -2}, {-2, -2}, {0, 1}};
  for (dlgpu_type type = DLGPU_F32; type <= last_usable_type(); type++) {
    for (size_t i = 0; i < COUNT(STRIDES); i++)
      check_axpy(type, sized(100003, 67), STRIDES[i][0], STRIDES[i][1]);
    check_axpy(type, 1, 5, 0);
  }
}

TEST(axpy_on_whole_arrays_stops_after_n) {
  for (size_t n = 0; n <= 9; n++) {
    dlgpu_array y = filled(DLGPU_F32, 10, DLGPU_ARG(1));
    assert_ok(dlgpu_array_axpy(stream, n, 2, y, 1, y, 1));
    const float *got = download(y.mem);
    for (size_t i = 0; i < y.length; i++)
      assert_true(got[i] == (i < n ? 3 : 1));
  }
}

TEST(doubles_need_a_device_that_has_them) {
  dlgpu_array array = filled(DLGPU_F64, 1, DLGPU_ARG(1));
  assert_int_equal(dlgpu_array_axpy(stream, 1, 0x1p-40, array, 1, array, 1),
                   device->has_fp64 ? DLGPU_OK : DLGPU_ERR_UNSUPPORTED);
  assert_values(array.mem, double, device->has_fp64 ? 1 + 0x1p-40 : 1);
}

TEST(bad_axpy_is_refused) {
  dlgpu_array x = filled(DLGPU_F32, 4, DLGPU_ARG(1)), y = zeros(DLGPU_F32, 4),
              ints = zeros(DLGPU_I32, 4);
  assert_invalid(dlgpu_array_axpy(stream, 5, 1, x, 1, y, 1), "elements");
  assert_invalid(dlgpu_array_axpy(stream, 3, 1, x, 1, y, -2), "elements");
  assert_invalid(dlgpu_array_axpy(stream, 3, 1, x, PTRDIFF_MIN, y, 1), "elements");
  assert_invalid(dlgpu_array_axpy(stream, 2, 1, x, 1, y, 0), "incy");
  assert_invalid(dlgpu_array_axpy(stream, 4, 1, ints, 1, ints, 1), "F32");
  dlgpu_array other = device->has_fp64 ? zeros(DLGPU_F64, 4) : ints;
  assert_invalid(dlgpu_array_axpy(stream, 4, 1, other, 1, y, 1), "type");
  assert_values(y.mem, float, 0, 0, 0, 0);
}

static void assert_refused_everywhere(dlgpu_array bad) {
  dlgpu_array twin, good = zeros(DLGPU_F32, 2);
  double host[4];
  assert_invalid(dlgpu_array_to_host(stream, host, bad), "dlgpu_array_to_host");
  assert_invalid(dlgpu_array_dup(stream, bad, &twin), "dlgpu_array_dup");
  assert_invalid(dlgpu_array_fill(stream, bad, DLGPU_ARG(1)), "dlgpu_array_fill");
  assert_invalid(dlgpu_array_copy(stream, good, bad), "dlgpu_array_copy");
  assert_invalid(dlgpu_array_sum(stream, bad, host), "dlgpu_array_sum");
  assert_invalid(dlgpu_array_axpy(stream, 2, 1, bad, 1, good, 1), "dlgpu_array_axpy");
  assert_true(twin.mem.id == 0 && twin.length == 0);
}

TEST(bad_arrays_are_refused) {
  dlgpu_array array = zeros(DLGPU_F32, 4), made;
  assert_refused_everywhere(dlgpu_array_slice(array, 3, 2));
  assert_refused_everywhere(dlgpu_array_slice(array, SIZE_MAX / 4 + 1, 2));
  assert_refused_everywhere((dlgpu_array){freed_memory(8), DLGPU_F32, 2});
  assert_refused_everywhere((dlgpu_array){array.mem, DLGPU_F32, 5});
  assert_refused_everywhere((dlgpu_array){array.mem, (dlgpu_type)99, 2});
  assert_int_equal(dlgpu_type_size((dlgpu_type)0) + dlgpu_type_size((dlgpu_type)99), 0);
  assert_invalid(dlgpu_array_create(stream, (dlgpu_type)0, 1, &made), "type");
  assert_invalid(dlgpu_array_zeros(NULL, DLGPU_I8, 1, &made), "NULL");
  assert_invalid(dlgpu_array_from_host(stream, DLGPU_I8, NULL, 1, &made), "NULL");
  assert_invalid(dlgpu_array_sum(stream, array, NULL), "NULL");
  assert_fails(dlgpu_array_create(stream, DLGPU_I64, SIZE_MAX / 8 + 2, &made), DLGPU_ERR_LIMIT,
               NULL);
  assert_invalid(dlgpu_array_copy(stream, array, zeros(DLGPU_I32, 4)), "type");
  assert_invalid(dlgpu_array_copy(stream, array, zeros(DLGPU_F32, 3)), "length");
}
