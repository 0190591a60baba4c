/* The standard headers of CUDA C++, and asking for a header in either language. */
#include "fixtures.h"
#include "host.h"

extern const char standard_headers[];

static dlgpu_source cuda(const char *text) {
  return (dlgpu_source){.name = "headers.cu", .text = text};
}

/* Where the device takes a translation, NVRTC must take the source too. */
static void assert_answer(dlgpu_source source, int wanted) {
  assert_int_equal(answer_of(source), wanted);
  dlgpu_binary *binary;
  dlgpu_status status = dlgpu_compile(&source, "compute_80", &binary);
  dlgpu_binary_destroy(binary);
  if (status != DLGPU_ERR_UNAVAILABLE) assert_ok(status);
}

TEST(standard_ones_have_nvccs_answers) {
  dlgpu_program *program = build(cuda(standard_headers));
  assert_string_equal(dlgpu_program_log(program), "");
  dlgpu_mem out = device_zeros(5 * sizeof(int));
  assert_ok(DLGPU_LAUNCH(stream, kernel_of(program, "check"), ONE_THREAD, out));
  assert_values(out, int, 1, 2, 1, 4, 1);
}

TEST(what_nvcc_includes_unasked_needs_no_include) {
  assert_answer(
      cuda(CUDA_ANSWER_IS("(uint)(INT_MAX - RAND_MAX) + std::is_integral<int64_t>::value +"
                          " (int)std::floor((float)M_PI) + (INFINITY > 0)")),
      5);
  assert_answer(cuda("#if __BYTE_ORDER == __BIG_ENDIAN || INT_MAX < 70000 || !defined(M_PI)\n"
                     "#error\n#endif\n" CUDA_ANSWER_IS("__SIZEOF_POINTER__")),
                8);
}

TEST(a_program_may_declare_their_names_itself) {
  assert_answer(cuda("typedef unsigned uint32_t;\ntypedef long long int64_t;\n"
                     "const float M_PI = 3, FLT_MAX = 4;\nenum { EOF = 5 };\n"
                     "namespace std { template <class T> struct is_void { enum { value = 6 }; }; "
                     "}\n" CUDA_ANSWER_IS("M_PI + FLT_MAX + EOF + std::is_void<int64_t>::value")),
                18);
}

TEST(a_programs_macros_do_not_disturb_them) {
  assert_answer(cuda("#define T 1\n#define N 2\n#define max(a, b) 3\n#define INFINITY 4\n"
                     "#include <algorithm>\n#include <cmath>\n#include <limits>\n" CUDA_ANSWER_IS(
                         "std::numeric_limits<short>::digits + (INFINITY > 9)")),
                16);
}

TEST(min_and_max_take_no_more_than_they_should) {
  assert_answer(
      cuda("#include <algorithm>\n"
           "struct Tile { static const int WIDTH = 4; };\n"
           "static_assert(!std::is_reference<decltype(std::max(1, Tile::WIDTH))>::value, \"\");\n"
           "__device__ constexpr float min(float, float, float last) { return last; }\n"
           "using namespace std;\n"
           "static_assert(sizeof min('c', 'b', 'a') == sizeof(float), \"\");\n" CUDA_ANSWER_IS(
               "std::max(1, Tile::WIDTH) + min(30, 20, 10)")),
      14);
  assert_answer(
      cuda("#include <algorithm>\n"
           "struct Flags { int a : 4, b : 4; };\n"
           "__device__ int larger(Flags f) { return std::max(f.a, f.b); }\n" CUDA_ANSWER_IS(
               "larger({2, 5})")),
      5);
}

TEST(a_programs_own_max_of_two_types_is_no_rival) {
  assert_answer(
      cuda("#include <algorithm>\n"
           "using namespace std;\n"
           "template <class A, class B> __device__ A max(A a, B b) { return a > b ? a : b; }\n"
           "__device__ int larger(short a, short b) { return max(a, b); }\n" CUDA_ANSWER_IS(
               "larger(3, 8)")),
      8);
}

TEST(they_give_references_to_constants_too) {
  assert_answer(
      cuda("#include <algorithm>\n"
           "__device__ const int &held(const int *x, int &y) {\n"
           "  return std::clamp(std::min<int>(x[0], y), x[1], std::max(x[2], x[3])); }\n"
           "__device__ int find() { int y = 9, x[] = {8, 1, 2, 5};\n"
           "  const int &kept = std::min(y, 7), *all = x;\n"
           "  return &held(x, y) - x + 10 * (&std::max(all[1], all[2]) - x) + 100 * kept;\n"
           "}\n" CUDA_ANSWER_IS("find()")),
      723);
}

/* CHAR_BIT takes the headers that nvcc includes by itself, which is another try. */
TEST(a_static_member_that_is_never_defined_keeps_its_value) {
  assert_answer(cuda("#include <algorithm>\n"
                     "struct Tile { static const int WIDTH = 4; };\n"
                     "__device__ int widest(int n) { return std::max(n, Tile::WIDTH) + CHAR_BIT; "
                     "}\n" CUDA_ANSWER_IS("widest(1)")),
                12);
}

TEST(a_programs_own_header_of_that_name_wins) {
  dlgpu_source source = cuda("#include <float.h>\n#include <math.h>\n" CUDA_ANSWER_IS("FLT_DIG"));
  source.headers = (dlgpu_header[]){{"float.h", "#define FLT_DIG 77\n"}, {0}};
  assert_answer(source, 77);

  char *folder = new_folder();
  write_text(folder, "float.h", "#define FLT_DIG 78\n");
  source.headers = NULL;
  source.options = LIST(format("-I%s", folder));
  assert_answer(source, 78);
  source.text = "#define NAME <float.h>\n#include NAME\n" CUDA_ANSWER_IS("FLT_DIG");
  assert_answer(source, 78);
}

TEST(the_hosts_own_are_not_taken_for_the_programs) {
  dlgpu_source source = cuda("#include <stdint.h>\n#include <math.h>\n" CUDA_ANSWER_IS("INT8_MAX"));
  source.options = LIST("-I/usr/include");
  assert_answer(source, 127);
}

TEST(ndebug_counts_at_each_include_of_assert) {
  assert_answer(cuda("#define NDEBUG\n#include <assert.h>\n"
                     "__device__ int off(int n) { assert(++n < 0); return n; }\n"
                     "#undef NDEBUG\n#include <cassert>\n"
                     "__device__ int on(int n) { assert(++n > 0); return n; }\n" CUDA_ANSWER_IS(
                         "off(10) + on(20)")),
                31);
  dlgpu_source source = cuda("__global__ void answer(int *out) { assert(++*out < 0); }");
  source.options = LIST("-DNDEBUG");
  assert_answer(source, 0);
}

TEST(a_missing_one_that_a_kernel_may_depend_on_is_named) {
  assert_fails(
      try_build(cuda("#include <solver_config.h>\n#if USE_SCALE\n#define SCALE 100\n#else\n"
                     "#define SCALE 1\n#endif\n" CUDA_ANSWER_IS("SCALE"))),
      DLGPU_ERR_COMPILE, "solver_config.h");
}

#define ASKS(header) \
  "#if 0\n#elif __has_include(" header ")\n#define V 2\n#else\n#define V 1\n#endif\n"

static void check_has_include(const char *name, const char *kernel) {
  char *folder = new_folder();
  dlgpu_source source = {.name = name,
                         .text = format(ASKS("<tune.h>") "%s", kernel),
                         .options = LIST(format("-I%s", folder))};
  dlgpu_kernel *early = kernel_of(build(source), "answer");
  assert_int_equal(result_of(early), 1);
  source.headers = (dlgpu_header[]){{"tune.h", ""}, {0}};
  assert_answer(source, 2);

  source.headers = NULL;
  write_text(folder, "tune.h", "");
  assert_answer(source, 2);
  /* A slice may need another build of the first program, which must not see the new file. */
  dlgpu_mem out = device_zeros(2 * sizeof(int));
  assert_ok(DLGPU_LAUNCH(stream, early, ONE_THREAD, dlgpu_slice(out, sizeof(int), sizeof(int))));
  assert_values(out, int, 0, 1);

  source.options = NULL;
  source.text =
      format("#include \"%s\"\n%s", write_text(folder, "asks.h", ASKS("\"tune.h\"")), kernel);
  assert_answer(source, 2);
}

TEST(has_include_sees_what_include_would_in_opencl_c) {
  check_has_include("asks.cl", ANSWER_IS("V"));
}

TEST(has_include_sees_what_include_would_in_cuda) {
  check_has_include("asks.cu", CUDA_ANSWER_IS("V"));
}
