// Usage: test_cpp SELECTOR
//
// Tests <dlgpu.hpp> on the first device that matches. Exits with 77 if there is none.
#include <dlgpu.hpp>

#include <array>
#include <csetjmp>
#include <cstdarg>
#include <cstring>

extern "C" {
#include <cmocka.h>
}

namespace {

const char *selector;

constexpr char KERNELS[] = R"(
struct range { float low, high; double unused[4]; };
__constant__ int bonus;
template <class T> __global__ void add(int n, T amount, T *to, const T *also) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) to[i] += amount + bonus + (also ? also[i] : 0);
}
__global__ void clamp_to(range r, float *x) { x[threadIdx.x] = fminf(fmaxf(x[threadIdx.x], r.low), r.high); }
)";

using floats = std::vector<float>;

struct bench {
  dlgpu::context gpu{selector};
  dlgpu::program program = dlgpu::program::build(gpu, KERNELS, {}, {"add<float>"});
  dlgpu::kernel add = program["add<float>"];
  dlgpu::array<float> x{gpu, floats{1, 2, 3, 4}};
};

uint64_t bytes_in_use(const dlgpu::context &gpu) {
  uint64_t bytes = 0;
  dlgpu::check(dlgpu_memory_query(gpu.get(), DLGPU_MEMORY_IN_USE, &bytes));
  return bytes;
}

template <class Action> bool throws(dlgpu_status status, const char *words, Action action) {
  try {
    action();
  } catch (const dlgpu::error &error) {
    return error.status() == status && std::strstr(error.what(), words);
  }
  return false;
}

template <class... T>
constexpr bool only_move = (... &&
                            (!std::is_copy_constructible_v<T> && !std::is_copy_assignable_v<T> &&
                             std::is_nothrow_move_constructible_v<T> &&
                             std::is_nothrow_move_assignable_v<T>));
static_assert(only_move<dlgpu::context, dlgpu::stream, dlgpu::event, dlgpu::program, dlgpu::kernel,
                        dlgpu::graph, dlgpu::image, dlgpu::array<int>>);
static_assert(dlgpu::type_of<int8_t>() == DLGPU_I8 && dlgpu::type_of<uint16_t>() == DLGPU_U16 &&
              dlgpu::type_of<int>() == DLGPU_I32 &&
              dlgpu::type_of<unsigned long long>() == DLGPU_U64);

void kernels_take_arrays_views_structs_and_null(void **) {
  struct range {
    float low, high;
    double unused[4];
  };
  bench b;
  b.add(b.gpu, dlgpu::cover(4), 4, 10, b.x, nullptr);
  b.add(b.gpu, dlgpu::cover(2), 2, 0.5, b.x.slice(2, 2), b.x.slice(0, 2));
  assert_true(b.x.to_vector(b.gpu) == (floats{11, 12, 24.5, 26.5}));
  b.program["clamp_to"](b.gpu, dlgpu::grid(1, 4), range{12, 25, {}}, b.x);
  b.program.variable<int>("bonus").fill(b.gpu, 100);
  dlgpu::check(DLGPU_LAUNCH(dlgpu_context_stream(b.gpu.get()), b.add.get(), dlgpu::cover(1), 1, 0,
                            b.x, NULL));
  assert_true(b.x.to_vector(b.gpu) == (floats{112, 12, 24.5, 25}));
}

void failures_carry_the_status_and_the_sentence(void **) {
  bench b;
  dlgpu::array<double> doubles(b.gpu, 4, 1.0);
  assert_true(throws(DLGPU_ERR_INVALID, "float64",
                     [&] { b.add(b.gpu, dlgpu::cover(4), 4, 1, doubles, nullptr); }));
  assert_true(
      throws(DLGPU_ERR_INVALID, "integer", [&] { b.add(b.gpu, dlgpu::cover(4), 4, 1, b.x, 0L); }));
  assert_true(throws(DLGPU_ERR_INVALID, "4 arguments", [&] { b.add(b.gpu, dlgpu::cover(4)); }));
  assert_true(throws(DLGPU_ERR_NOT_FOUND, "clamp_to", [&] { b.program["missing"]; }));
  assert_true(throws(DLGPU_ERR_COMPILE, "oops",
                     [&] { dlgpu::program::build(b.gpu, "__global__ void k() { oops; }"); }));
  assert_true(throws(DLGPU_ERR_UNAVAILABLE, "", [] { dlgpu::context none("none"); }));
  assert_true(throws(DLGPU_ERR_INVALID, "past the end", [&] { b.x.slice(3, SIZE_MAX); }));
  assert_true(throws(DLGPU_ERR_INVALID, "other side 3", [&] { b.x.copy_from(b.gpu, floats(3)); }));
  assert_true(
      throws(DLGPU_ERR_LIMIT, "elements", [&] { dlgpu::array<int> huge(b.gpu, SIZE_MAX / 2); }));
}

void arrays_come_from_any_contiguous_range(void **) {
  dlgpu::context gpu(selector);
  const short plain[] = {1, 2, 3};
  dlgpu::array deduced(gpu, plain);
  dlgpu::array<short> filled(gpu, 4, 9);
  filled.slice(1, 3).copy_from(gpu, deduced);
  std::array<short, 4> got{};
  filled.copy_to(gpu, got);
  assert_true(got == (std::array<short, 4>{9, 1, 2, 3}));
  assert_true(dlgpu::array(gpu, floats()).to_vector(gpu).empty());
}

void owners_release_once_and_in_any_order(void **) {
  bench b;
  dlgpu::view<float> stale = b.x;
  dlgpu::array<float> moved = std::move(b.x);
  assert_int_equal(bytes_in_use(b.gpu), 16);
  moved = dlgpu::array<float>(b.gpu, 2, 5.F);
  assert_int_equal(bytes_in_use(b.gpu), 8);
  assert_true(throws(DLGPU_ERR_INVALID, "freed", [&] { stale.fill(b.gpu, 0); }));

  dlgpu::stream stream(b.gpu);
  b.gpu = {};
  b.program = {};
  b.add(stream, dlgpu::cover(2), 2, 1, moved, nullptr);
  assert_true(moved.to_vector(stream) == (floats{6, 6}));
  assert_true(throws(DLGPU_ERR_INVALID, "NULL", [&] { moved.fill(b.gpu, 0); }));
}

void events_order_streams(void **) {
  bench b;
  dlgpu::stream other(b.gpu);
  dlgpu::event start(other);
  b.add(other, dlgpu::cover(4), 4, 1, b.x, nullptr);
  dlgpu::event end(other);
  end.hold_back(b.gpu);
  assert_true(b.x.to_vector(b.gpu) == (floats{2, 3, 4, 5}));
  assert_true(end.milliseconds_since(start) >= 0 && end.is_done());
  other.synchronize();
  assert_true(other.is_idle());
}

void graphs_replay_and_a_throw_abandons_one(void **) {
  bench b;
  dlgpu::graph add_one(
      b.gpu, [&](dlgpu::stream_ref on) { b.add(on, dlgpu::cover(4), 4, 1, b.x, nullptr); });
  add_one(b.gpu);
  add_one.set_argument(0, 1, 10);
  add_one(b.gpu);
  assert_true(b.x.to_vector(b.gpu) == (floats{12, 13, 14, 15}));
  assert_true(throws(DLGPU_ERR_INVALID, "recorder", [&] {
    dlgpu::graph wrong(b.gpu, [&](dlgpu::stream_ref on) { b.x.to_vector(on); });
  }));
}

void matrices_multiply(void **) {
  dlgpu::context gpu(selector);
  dlgpu::array<float> a(gpu, floats{1, 2, 3, 4}), c(gpu, 4);
  dlgpu::gemm(gpu, dlgpu::gemm_shape(2, 2, 2), 1, matrix(a), matrix(a, true), 0, matrix(c));
  assert_true(c.to_vector(gpu) == (floats{5, 11, 11, 25}));
}

void kernels_take_images(void **) {
  if (!dlgpu::devices(selector)[0]->max_image[1][0]) skip();
  dlgpu::context gpu(selector);
  dlgpu::image picture(gpu, {1, 1, 0, DLGPU_CHANNELS_RGBA, DLGPU_TEXEL_FLOAT, {}});
  floats texel{1, 2, 3, 4};
  picture.copy_from(gpu, texel);
  dlgpu::program::build(
      gpu,
      "kernel void k(write_only image2d_t to) { write_imagef(to, (int2)(0), (float4)(7)); }")["k"](
      gpu, dlgpu::exactly(1), picture);
  picture.copy_to(gpu, texel);
  assert_true(texel == floats(4, 7));
}

} // namespace

int main(int argc, char **argv) {
  enum { EXIT_SKIPPED = 77 };
  selector = argc > 1 ? argv[1] : "auto";
  if (!dlgpu::available(selector)) return EXIT_SKIPPED;
  const CMUnitTest tests[] = {cmocka_unit_test(kernels_take_arrays_views_structs_and_null),
                              cmocka_unit_test(failures_carry_the_status_and_the_sentence),
                              cmocka_unit_test(arrays_come_from_any_contiguous_range),
                              cmocka_unit_test(owners_release_once_and_in_any_order),
                              cmocka_unit_test(events_order_streams),
                              cmocka_unit_test(graphs_replay_and_a_throw_abandons_one),
                              cmocka_unit_test(matrices_multiply),
                              cmocka_unit_test(kernels_take_images)};
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
