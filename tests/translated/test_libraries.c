/* Our versions of CUDA's device libraries. On CUDA the same tests run on NVIDIA's own. */
#include "../suite/fixtures.h"
#include "../suite/host.h"

extern const char checks[], collectives[], directed[], fp8[], groups[], intrinsics[], ptx[],
    random_numbers[], small_floats[], special[], tuples[];

static void check_small_float(const char *option, uint32_t added_up) {
  enum { LINES = 128, VALUES = 65536, BLOCK = 64 };
  skip_unless(!on_simulator(), "a faster device");
  dlgpu_program *program = build(
      (dlgpu_source){.name = "small_floats.cu", .text = small_floats, .options = LIST(option)});
  dlgpu_mem sums = device_zeros(LINES * sizeof(uint32_t)),
            wanted = device_zeros(LINES * sizeof(uint32_t));
  dlgpu_mem pair = device_zeros(sizeof(uint32_t));
  assert_ok(DLGPU_LAUNCH(stream, kernel_of(program, "sum_up"),
                         dlgpu_grid(VALUES / BLOCK, 1, 1, BLOCK, 1, 1), sums, wanted));
  assert_ok(
      DLGPU_LAUNCH(stream, kernel_of(program, "add_up"), dlgpu_grid(2, 1, 1, BLOCK, 1, 1), pair));
  const uint32_t *got = download(sums), *expected = download(wanted);
  for (int line = 0; line < LINES; line++)
    if (got[line] != expected[line])
      print_error("small_floats.cu:%d sums up to 0x%08x with %s\n", line, (unsigned)got[line],
                  option);
  assert_memory_equal(got, expected, LINES * sizeof *got);
  assert_values(pair, uint32_t, added_up);
}

TEST(half_precision_gives_the_bits_that_a_gpu_gives) {
  check_small_float("-DBFLOAT=0", 0xdc005800);
}

TEST(bfloat16_gives_the_bits_that_a_gpu_gives) {
  check_small_float("-DBFLOAT=1", 0xc3804300);
}

TEST(cub_reduces_scans_and_moves) {
  static const struct {
    const char *name;
    size_t x, y;
  } KERNELS[] = {{"in_warps<32>", 64, 1},     {"in_warps<8>", 64, 1}, {"in_blocks<128, 1>", 128, 1},
                 {"in_blocks<10, 7>", 10, 7}, {"moving", 64, 1},      {"exchanging", 64, 1}};
  dlgpu_program *program = build((dlgpu_source){
      .name = "collectives.cu",
      .text = collectives,
      .instances = LIST(KERNELS[0].name, KERNELS[1].name, KERNELS[2].name, KERNELS[3].name)});
  dlgpu_mem failed_line = device_zeros(sizeof(int));
  for (size_t i = 0; i < COUNT(KERNELS); i++) {
    assert_ok(DLGPU_LAUNCH(stream, kernel_of(program, KERNELS[i].name),
                           dlgpu_grid(1, 1, 1, KERNELS[i].x, KERNELS[i].y, 1), failed_line));
    assert_values(failed_line, int, 0);
  }
}

/* ---- Kernels that check themselves; checks.cu says how ---- */

static dlgpu_program *with_checks(const char *name, const char *text) {
  skip_unless(!on_simulator(), "a faster device");
  const dlgpu_header headers[] = {{"checks.cu", checks}, {0}};
  return build((dlgpu_source){.name = name, .text = text, .headers = headers});
}

static void run_checks(dlgpu_program *program, const char *kernel, size_t blocks) {
  enum { LINES = 256, BLOCK = 64 };
  static const uint32_t NONE[LINES];
  dlgpu_mem sums = device_zeros(sizeof NONE), wanted = device_zeros(sizeof NONE);
  assert_ok(DLGPU_LAUNCH(stream, kernel_of(program, kernel), dlgpu_grid(blocks, 1, 1, BLOCK, 1, 1),
                         sums, wanted));
  const uint32_t *got = download(sums), *expected = download(wanted);
  for (int line = 0; line < LINES; line++)
    if (got[line] != expected[line])
      print_error("line %d, in %s, sums up to 0x%08x and not 0x%08x\n", line, kernel,
                  (unsigned)got[line], (unsigned)expected[line]);
  assert_memory_equal(got, expected, sizeof NONE);
  assert_memory_not_equal(expected, NONE, sizeof NONE);
}

static void skip_without_doubles(void) {
  skip_unless(device->has_fp64, "double precision");
}

/* OpenCL for a CPU takes seconds over each of these kernels, so it gets only a sample. */
static bool builds_quickly(void) {
  return !on_opencl() || on_gpu();
}

TEST(integer_intrinsics_do_as_documented) {
  skip_unless(builds_quickly(), "a faster compiler");
  dlgpu_program *program = with_checks("intrinsics.cu", intrinsics);
  run_checks(program, "packed", 16);
  run_checks(program, "others", 1);
}

TEST(directed_rounding_is_exact) {
  skip_unless(builds_quickly(), "a faster compiler");
  dlgpu_program *program = with_checks("directed.cu", directed);
  run_checks(program, "floats", 1024);
  skip_without_doubles();
  run_checks(program, "doubles", 1024);
}

TEST(special_functions_keep_cudas_bounds) {
  skip_without_doubles();
  dlgpu_program *program = with_checks("special.cu", special);
  run_checks(program, "bessel", 1);
  run_checks(program, "error_functions", 1);
  run_checks(program, "norms_and_complex", 1);
}

TEST(curand_gives_the_numbers_of_nvidias) {
  dlgpu_program *program = with_checks("random_numbers.cu", random_numbers);
  run_checks(program, "bits", 2);
  skip_without_doubles();
  run_checks(program, "distributions", 1);
}

TEST(fp8_rounds_and_saturates) {
  skip_unless(builds_quickly(), "a faster compiler");
  skip_without_doubles();
  run_checks(with_checks("fp8.cu", fp8), "conversions", 1024);
}

TEST(pairs_arrays_and_tuples) {
  run_checks(with_checks("tuples.cu", tuples), "basics", 1);
}

TEST(groups_scan_sort_and_add) {
  skip_unless(builds_quickly(), "a faster compiler");
  dlgpu_program *program = with_checks("groups.cu", groups);
  run_checks(program, "short_atomics", 1);
  run_checks(program, "scans", 1);
  run_checks(program, "coalesced", 1);
  run_checks(program, "sorts", 1);
  run_checks(program, "keys", 1);
}

TEST(one_line_of_ptx_and_other_forms) {
  dlgpu_program *program = with_checks("ptx.cu", ptx);
  run_checks(program, "instructions", 1);
  run_checks(program, "other_forms", 1);
}

/* ---- The names ---- */

/* Each of the names, with each of the endings, takes these arguments. A dot is the empty ending. */
static const struct {
  const char *arguments, *endings, *names;
} MATH_API[] = {
    {"x", ". f",
     "acos acosh asin asinh atan atanh cbrt ceil cos cosh cospi cyl_bessel_i0 cyl_bessel_i1 erf "
     "erfc erfcinv erfcx erfinv exp exp10 exp2 expm1 fabs floor ilogb j0 j1 lgamma llrint llround "
     "log log10 log1p log2 logb lrint lround nearbyint normcdf normcdfinv rcbrt rint round rsqrt "
     "sin sinh sinpi sqrt tan tanh tgamma trunc y0 y1 __isnan __isinf __finite __signbit"},
    {"x, x", ". f",
     "atan2 copysign fdim fdivide fmax fmin fmod hypot nextafter pow remainder rhypot"},
    {"x, x, x", ". f", "fma norm3d rnorm3d"},
    {"x, x, x, x", ". f", "norm4d rnorm4d"},
    {"x, n", ". f", "ldexp scalbn scalbln"},
    {"n, x", ". f", "jn yn"},
    {"x, &n", ". f", "frexp"},
    {"x, x, &n", ". f", "remquo"},
    {"x, &x", ". f", "modf"},
    {"x, &x, &x", ". f", "sincos sincospi"},
    {"1, &x", "f", "norm rnorm"},
    {"1, &d", ".", "norm rnorm"},
    {"\"\"", ". f", "nan"},
    {"x", ".",
     "isfinite isinf isnan signbit __cosf __exp10f __expf __log10f __log2f __logf __saturatef "
     "__sinf __tanf __frsqrt_rn __float_as_int __float_as_uint __double_as_longlong __double2hiint "
     "__double2loint"},
    {"x, x", ".", "__fdividef __powf min max"},
    {"x, &x, &x", ".", "__sincosf"},
    {"x", "_rn _rz _ru _rd",
     "__frcp __fsqrt __drcp __dsqrt __double2float __double2int __double2uint __double2ll "
     "__double2ull __float2int __float2uint __float2ll __float2ull"},
    {"n", "_rn _rz _ru _rd",
     "__int2float __uint2float __ll2float __ull2float __ll2double __ull2double"},
    {"x, x", "_rn _rz _ru _rd", "__fadd __fsub __fmul __fdiv __dadd __dsub __dmul __ddiv"},
    {"x, x, x", "_rn _rz _ru _rd", "__fmaf __fmaf_ieee __fma"},
    {"n", ".",
     "abs labs llabs __brev __brevll __clz __clzll __ffs __ffsll __popc __popcll __int_as_float "
     "__uint_as_float __longlong_as_double __int2double_rn __uint2double_rn"},
    {"n, n", ".",
     "llmax llmin ullmax ullmin umax umin __hadd __rhadd __uhadd __urhadd __mul24 __umul24 __mulhi "
     "__umulhi __mul64hi __umul64hi __hiloint2double"},
    {"n, n, n", ".",
     "__byte_perm __dp2a_hi __dp2a_lo __dp4a __fns __funnelshift_l __funnelshift_lc "
     "__funnelshift_r __funnelshift_rc __sad __usad"},
    {"n", "2 4", "__vabs __vabsss __vneg __vnegss"},
    {"n, n", "2 4",
     "__vadd __vaddss __vaddus __vsub __vsubss __vsubus __vhaddu __vcmpeq __vcmpne __vseteq "
     "__vsetne"},
    {"n, n", "s2 s4 u2 u4",
     "__vabsdiff __vavg __vmax __vmin __vsad __vcmpge __vcmpgt __vcmple __vcmplt __vsetge __vsetgt "
     "__vsetle __vsetlt"},
    {"n, n", "_s32_relu _s16x2_relu", "__vimax __vimin"},
    {"n, n, n", "_s32 _u32 _s16x2 _u16x2 _s32_relu _s16x2_relu",
     "__vimax3 __vimin3 __viaddmax __viaddmin"},
    {"n, n, &b", "_s32 _u32", "__vibmax __vibmin"},
    {"n, n, &b, &b", "_s16x2 _u16x2", "__vibmax __vibmin"}};

/* Takes the first word off a list; NULL at its end. */
static const char *next_word(const char **words) {
  size_t length = strcspn(*words, " ");
  const char *word = length ? format("%.*s", (int)length, *words) : NULL;
  *words += length + ((*words)[length] == ' ');
  return word;
}

/* Each is alone in its program, so that no other name brings in the section that it needs. */
static void assert_translates(const char *name, const char *arguments) {
  const char *text = format("__global__ void calls(float x, double d, int n) { bool b; %s(%s); }",
                            name, arguments);
  dlgpu_binary *binary = NULL;
  assert_ok(dlgpu_compile(&(dlgpu_source){.name = "calls.cu", .text = text}, "opencl", &binary));
  dlgpu_binary_destroy(binary);
}

TEST(every_function_of_the_math_api_translates) {
  skip_unless(on_opencl() && !on_simulator(), "OpenCL, which is what they are translated for");
  for (size_t i = 0; i < COUNT(MATH_API); i++)
    for (const char *names = MATH_API[i].names, *name; (name = next_word(&names));)
      for (const char *endings = MATH_API[i].endings, *end; (end = next_word(&endings));)
        assert_translates(format("%s%s", name, *end == '.' ? "" : end), MATH_API[i].arguments);
}

TEST(what_the_libraries_lack_is_refused_by_name) {
  static const char *const CASES[][2] = {
      {"__barrier_sync(1);", "__barrier_sync"},
      {"__isShared(out);", "__isShared"},
      {"__cvta_generic_to_global(out);", "__cvta_generic_to_global"},
      {"curandStateMRG32k3a state;", "curandStateMRG32k3a"},
      {"curandState state; curand_poisson(&state, 1);", "curand_poisson"},
      {"__nv_fp8_e8m0 scale;", "__nv_fp8_e8m0"},
      {"std::array<int, 1>().at(0);", "array::at"},
      {"cooperative_groups::thread_group g = cooperative_groups::coalesced_threads();",
       "coalesced_group"}};
  skip_unless(!on_cuda(), "a translation");
  for (size_t i = 0; i < COUNT(CASES); i++) {
    const char *text =
        format("#include <curand_kernel.h>\n__global__ void k(int *out) { %s }", CASES[i][0]);
    assert_fails(try_build((dlgpu_source){.name = "lacks.cu", .text = text}), DLGPU_ERR_UNSUPPORTED,
                 CASES[i][1]);
  }
}

TEST(a_programs_own_names_come_before_the_librarys) {
  static const char TEXT[] =
      "struct cuComplex { int r, i; };\n"
      "struct curandState { int seed; };\n"
      "template <class T> struct pair { T both; };\n"
      "__device__ const int y1 = 1;\n"
      "__device__ int curand(curandState *state) { return state->seed; }\n"
      "template <class S> __device__ int curand_uniform(S *state) { return curand(state); }\n"
      "__device__ int norm(cuComplex z) { return z.r + z.i; }\n"
      "template <class Z> __device__ Z cuCmulf(Z a, Z) { return a; }\n"
      "using namespace std;\n"
      "__global__ void answer(int *out) {\n"
      "  curandState state = {10};\n"
      "  pair<float2> p = {{5, 9}};\n"
      "  *out = curand(&state) + curand_uniform(&state) + norm(cuComplex{7, 9}) + y1 +\n"
      "         cuCmulf(p.both, p.both).x;\n"
      "}";
  skip_unless(!on_cuda(), "a translation");
  assert_int_equal(answer_of((dlgpu_source){.name = "own.cu", .text = TEXT}), 42);
}
