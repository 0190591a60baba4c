/* What cannot keep its meaning on OpenCL is refused by name, and costs its neighbours nothing. */
#include "../suite/fixtures.h"
#include "../suite/host.h"

/* A line that defines the kernel "refused", and a word that the message must hold. */
typedef struct refusal {
  const char *line, *word;
} refusal;

#define REFUSED(parameters, body) "__global__ void refused(int *out" parameters ") { " body " }"

static dlgpu_program *beside_a_good_kernel(const char *line) {
  skip_unless(!on_cuda(), "a translation");
  char *text = format("#include <cooperative_groups.h>\n\n%s\n\n" CUDA_ANSWER_IS("42"), line);
  return build((dlgpu_source){.name = "mine.cu", .text = text});
}

static void assert_refused(dlgpu_program *program, const char *name, const char *place,
                           const char *word) {
  dlgpu_kernel *kernel;
  assert_fails(dlgpu_kernel_create(program, name, &kernel), DLGPU_ERR_UNSUPPORTED, word);
  assert_contains(dlgpu_last_error(), place);
  assert_contains(dlgpu_last_error(), "alternative");
}

/* Each becomes a line of one program, with a name of its own, since builds are slow. */
static void check_refusals(const refusal *refusals, size_t count) {
  const char *lines = "";
  for (size_t i = 0; i < count; i++)
    lines =
        format("%s#define refused refused%zu\n%s\n#undef refused\n", lines, i, refusals[i].line);
  dlgpu_program *program = beside_a_good_kernel(lines);
  for (size_t i = 0; i < count; i++)
    assert_refused(program, format("refused%zu", i), format("mine.cu:%zu:", 4 + 3 * i),
                   refusals[i].word);
  assert_int_equal(result_of(kernel_of(program, "answer")), 42);
}

TEST(what_only_nvidias_hardware_has) {
  static const refusal REFUSALS[] = {
      {REFUSED(", cudaTextureObject_t t", "*out = tex2DLod<int>(t, 0, 0, 0);"), "tex"},
      {"texture<int, 1> old; " REFUSED("", "*out = tex1Dfetch(old, 0);"), "tex"},
      {REFUSED(", cudaSurfaceObject_t s", "surf2DLayeredwrite(1, s, 0, 0, 0);"), "surf"},
      {REFUSED("", "asm(\"mov.u32 %0, %%smid;\" : \"=r\"(*out));"), "PTX"},
      {REFUSED("", "asm volatile(\"bar.arrive 1, 64;\");"), "PTX"},
      {REFUSED("", "cooperative_groups::this_grid().sync();"), "grid"}};
  check_refusals(REFUSALS, COUNT(REFUSALS));
}

TEST(what_only_the_host_has_too) {
  skip_unless(on_opencl(), "OpenCL");
  static const refusal REFUSALS[] = {
      {REFUSED("", "*out = clock64();"), "clock64"},
      {"__device__ int fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); } " REFUSED(
           "", "*out = fib(*out);"),
       "recurs"},
      {REFUSED("", "int *p = (int *)malloc(4); *out = *p;"), "malloc"}};
  check_refusals(REFUSALS, COUNT(REFUSALS));
}

TEST(what_opencl_c_forbids) {
  static const refusal REFUSALS[] = {
      {"__global__ void other() {} " REFUSED("", "void (*f)() = other; f();"), "kernel"},
      {REFUSED("", "int *p = new int; *out = *p;"), "new"},
      {"__global__ void child(int *) {} " REFUSED("", "child<<<1, 1>>>(out);"), "launch"},
      {"struct Shape { __device__ virtual int sides() { return 3; } }; " REFUSED(
           "", "Shape s; *out = s.sides();"),
       "virtual"}};
  check_refusals(REFUSALS, COUNT(REFUSALS));
}

/* Unless it is asked for, an OpenCL buffer has no address that lasts. */
TEST(pointers_stored_in_buffers) {
  skip_unless(on_opencl(), "OpenCL");
  device_zeros(4); /* after which it is too late to ask */
  static const refusal REFUSALS[] = {
      {REFUSED(", int **rows", "*out = rows[0][0];"), "pointer"},
      {"struct Node { Node *next; int x; }; " REFUSED(", Node *list", "*out = list->next->x;"),
       "pointer"},
      {"struct Matrix { int n; int *cells; }; " REFUSED(", Matrix m", "*out = m.cells[0];"),
       "pointer"},
      {"__device__ int *kept; " REFUSED("", "*out = *kept;"), "pointer"},
      {REFUSED("", "*(int **)out = out;"), "DLGPU_OPTION_ADDRESSES"},
      {REFUSED(", cudaTextureObject_t t", "*out = tex2D<int>(t, 0, 0);"), "a texture or a surface"},
      {REFUSED(", unsigned long long address", "*out = *(int *)address;"), "pointer"}};
  check_refusals(REFUSALS, COUNT(REFUSALS));
}

TEST(place_is_in_the_header_that_has_the_construct) {
  skip_unless(!on_cuda(), "a translation");
  dlgpu_header headers[] = {
      {"lane.cuh", "\n__device__ int lane() {\n  int x = 0;\n  asm(\"brkpt;\");\n  return x;\n}"},
      {0}};
  const char *text = "#include \"lane.cuh\"\n" REFUSED("", "*out = lane();") CUDA_ANSWER_IS("42");
  assert_refused(build((dlgpu_source){.name = "mine.cu", .text = text, .headers = headers}),
                 "refused", "lane.cuh:4:", "PTX");
}

TEST(what_no_kernel_reaches_is_no_matter) {
  dlgpu_program *program = beside_a_good_kernel(
      "__device__ int unused(int **p) { asm(\"brkpt;\"); return **p + unused(p); }\n"
      "template <class T> struct Odd : T { virtual ~Odd() {} T *operator->() { return this; } };");
  assert_int_equal(result_of(kernel_of(program, "answer")), 42);
}

TEST(build_fails_if_every_kernel_is_refused_unless_there_is_an_alternative) {
  skip_unless(!on_cuda(), "a translation");
  dlgpu_source source = {.name = "mine.cu", .text = "\n" CUDA_ANSWER_IS("__isShared(out)")};
  assert_fails(try_build(source), DLGPU_ERR_UNSUPPORTED, "mine.cu:2:");
  assert_contains(dlgpu_last_error(), "alternative");
  source.alternative = &(dlgpu_source){.name = "mine.cl", .text = ANSWER_IS("7")};
  assert_int_equal(answer_of(source), 7);
}

TEST(mistakes_are_reported_at_their_line) {
  static const char *const MISTAKES[] = {"*out = undeclared;", "*out = (1;", "*out = out->x;",
                                         "float4 v = 1; *out = v.x;"};
  for (size_t i = 0; i < COUNT(MISTAKES); i++) {
    char *text = format("__global__ void answer(int *out) {\n\n  %s\n}\n", MISTAKES[i]);
    assert_int_not_equal(try_build((dlgpu_source){.name = "mine.cu", .text = text}), DLGPU_OK);
    assert_contains(dlgpu_last_error(), on_cuda() ? "mine.cu(3)" : "mine.cu:3:");
  }
}

static char *repeated(const char *piece, size_t count) {
  size_t length = strlen(piece);
  char *text = host_zeros(count * length);
  for (size_t i = 0; i < count * length; i++)
    text[i] = piece[i % length];
  return text;
}

static dlgpu_status translate(const char *text) {
  dlgpu_binary *binary;
  dlgpu_status status =
      dlgpu_compile(&(dlgpu_source){.name = "mine.cu", .text = text}, "opencl", &binary);
  dlgpu_binary_destroy(binary);
  return status;
}

static char *nested(const char *open, const char *close, size_t depth) {
  return format("__global__ void answer(int *out) { %s *out %s; }", repeated(open, depth),
                repeated(close, depth));
}

TEST(deep_nesting_meets_a_limit) {
  static const char *const NESTS[][2] = {{"(", ")"},      {"{", ";}"},        {"if (*out)", ""},
                                         {"- ", ""},      {"(int)", ""},      {"out[", "]"},
                                         {"*out = ", ""}, {"*out ? 1 : ", ""}};
  for (size_t i = 0; i < COUNT(NESTS); i++) {
    assert_ok(translate(nested(NESTS[i][0], NESTS[i][1], 40)));
    assert_fails(translate(nested(NESTS[i][0], NESTS[i][1], 50000)), DLGPU_ERR_LIMIT, "mine.cu:1");
  }
}

/* Programs that write kernels make these, and they have no nesting to speak of. */
TEST(long_chains_are_translated_or_meet_a_limit) {
  static const char *const CHAINS[] = {"out[1] + ", "if (out[1]) ; else ", "out[1], "};
  for (size_t i = 0; i < COUNT(CHAINS); i++) {
    assert_ok(translate(nested(CHAINS[i], "", 100)));
    dlgpu_status status = translate(nested(CHAINS[i], "", 50000));
    assert_true(status == DLGPU_OK || status == DLGPU_ERR_LIMIT);
  }
}

TEST(endless_work_at_compile_time_ends) {
  static const char *const ENDLESS[] = {
      "template <int N> __device__ int f() { return f<N + 1>(); }" CUDA_ANSWER_IS("f<0>()"),
      "template <class T> __device__ int f(T x) { return f(&x); }" CUDA_ANSWER_IS("f(1)"),
      "template <long long N> __device__ int f() { return f<2 * N>() + f<2 * N + 1>(); }" //
      CUDA_ANSWER_IS("f<1>()"),
      "constexpr int f(int n) { return n ? f(n - 1) + f(n - 1) : 1; }\n"
      "constexpr int N = f(80);" CUDA_ANSWER_IS("N"),
      "constexpr int f() { while (true) {} return 1; } constexpr int N = f();" //
      CUDA_ANSWER_IS("sizeof(char[N])")};
  for (size_t i = 0; i < COUNT(ENDLESS); i++) {
    assert_int_not_equal(translate(ENDLESS[i]), DLGPU_OK);
    assert_contains(dlgpu_last_error(), "mine.cu:");
  }
}

TEST(includes_meet_their_limit) {
  const char *endless = write_text(new_folder(), "self.cu", "#include \"self.cu\"\n");
  skip_unless(!on_cuda(), "a translation");
  assert_fails(try_build((dlgpu_source){.name = endless}), DLGPU_ERR_LIMIT, "self.cu");
}

TEST(traps_and_calls_of_no_function_fail_at_their_line) {
  skip_unless(!on_cuda(), "a translation");
  static const char *const CASES[][2] = {
      {"asm(\"trap;\");", "mine.cu:2: the kernel trapped"},
      {"int (*f)(int) = nullptr; f(1);", "mine.cu:2: a call through a pointer to no function"}};
  for (size_t i = 0; i < COUNT(CASES); i++) {
    dlgpu_context *own = new_context();
    char *text = format("__global__ void k() {\n%s\n}", CASES[i][0]);
    dlgpu_program *program = build_in(own, (dlgpu_source){.name = "mine.cu", .text = text});
    assert_ok(DLGPU_LAUNCH(dlgpu_context_stream(own), kernel_of(program, "k"), ONE_THREAD));
    assert_fails(dlgpu_context_synchronize(own), DLGPU_ERR_DEVICE_LOST, CASES[i][1]);
  }
}
