/* What is read, what is passed over, and who is blamed. */
#include "cuda.h"

TEST(what_no_kernel_reaches_may_be_anything) {
  static const char *const neighbours[] = {
      ("#include <vector>\n#include <GL/glew.h>\n#include \"cuda_runtime.h\"\n"
       "std::vector<int> all{1, 2};"),
      "int main() { k<<<1'024, 1>>>([&](auto x) { return R\"a(\")\")a\"; }); }",
      "class A : public B, virtual C { virtual ~A() {} int x : 3; };",
      "template <class... T, template <class> class U> struct many {};",
      "__device__ float sample(float x) { asm(\"brkpt;\"); return tex1D(picture, x); }",
      "texture<float, 2> picture; typedef void (*callback)(int);",
      "int f() try { throw 1; } catch (...) { return 0; }",
      "using namespace thrust; extern \"C\" { extern FILE *log_file; }"};
  for (size_t i = 0; i < DLG_COUNT(neighbours); i++)
    assert_contains(text_of(dlg_arena_format(&arena, "%s\n%s", neighbours[i], KERNEL("o[0] = 7;"))),
                    "o_[0] = 7;");
}

TEST(constructs_are_refused_by_name_and_line) {
  static pair cases[] = {
      {"\n\n" KERNEL("asm(\"brkpt;\");"),
       "test.cu:3: the inline PTX \"brkpt;\" is not supported on OpenCL"},
      {KERNEL("asm(\"mov.u32 %0, 1; mov.u32 %0, 2;\" : \"=r\"(n));"), "the inline PTX"},
      {KERNEL("asm(\"mov.u32 %0, %%smid;\" : \"=r\"(n));"), "the inline PTX"},
      {KERNEL("asm(\"mov.u32 %0, %1;\" : \"=r\"(n));"), "the inline PTX"},
      {KERNEL("asm(\"ld.acquire.gpu.u32 %0, [%1];\" : \"=r\"(n) : \"l\"(o));"), "the inline PTX"},
      {KERNEL("asm(\"ld.u32 %0, [%1 + 4];\" : \"=r\"(n) : \"l\"(o));"), "the inline PTX"},
      {"texture<float> p;\n" KERNEL("*f = tex1Dfetch(p, t);"), "test.cu:1: the texture 'texture'"},
      {"union S {\nint x : 3; };\n" KERNEL("S s;"), "test.cu:2: a bit-field that is a union's"},
      {"struct S { char x : 9; };" KERNEL("S s;"), "wider than its type"},
      {"struct S { volatile int x : 9; };" KERNEL("S s;"), "a bit-field that is volatile"},
      {"struct S { int x; int : 0; };" KERNEL("S s;"), "of no width that stands alone"},
      {"#pragma pack(1)\nstruct S { int x : 9; };" KERNEL("S s;"), "in a packed struct"},
      {"struct S { int x : 9; } __attribute__((packed));" KERNEL("S s;"), "in a packed struct"},
      {"struct S { int x : 9, y : 9; };" KERNEL("S s; (n ? s.x : s.y) = 1;"),
       "the result of another operator"},
      {"struct S { int x : 9; };" KERNEL("auto [x] = S{};"), "a structured binding of this 'S'"},
      {"struct S { __device__ virtual int f(); };" KERNEL("S s;"), "a virtual function"},
      {"struct B { int x; __device__ B(int, int = 0); }; struct D : B { using B::B; int y; "
       "};" KERNEL("D d{1, 2};"),
       "inheriting constructors"},
      {"__device__ int g(int);" KERNEL("int (&p)(int) = g;"), "a reference to a function"},
      {"__global__ void j() {}" KERNEL("j<<<1, 1>>>();"), "launching a kernel"},
      {"#include <curand_kernel.h>\n" KERNEL("curandStateSobol32 s;"),
       "cuRAND's 'curandStateSobol32'"},
      {KERNEL("{ int(n); n = 1; }"), "a name in brackets"},
      {"struct S { static __device__ void g(int); __device__ void g(); };" KERNEL(
           "((S *)o++)->g(1);"),
       "only some are static"},
      {"__device__ int g(int); __device__ int g(float);\n"
       "template <int (*F)(float)> __device__ int h() { return F(1); }" KERNEL("*o = h<g>();"),
       "choosing the 'g' that is an argument"},
      {"template <class... T, class U> __device__ void g(T..., U);" KERNEL("g(1);"),
       "a pack that is not the last parameter"},
      {"template <int... N> __device__ void g(int (&...a)[N]);" KERNEL("int a[1]; g(a, a);"),
       "declaring a pack within brackets"},
      {"template <class T> struct B {}; template <class T> struct A { int v; };"
       "template <template <class> class F, class T> struct A<F<T>> {};" KERNEL("A<B<int>> a;"),
       "deducing from an instance of a template's parameter"},
      {"template <class T> struct B {};"
       "template <template <class> class... F> __device__ void g() {}" KERNEL("g<B>();"),
       "a pack of templates"},
      {"struct S { int a, b; }; template <> struct std::tuple_size<S> {};" KERNEL(
           "auto [a, b] = S{};"),
       "a structured binding of this 'S'"},
      {KERNEL("*o = clock();"), "'clock'"},
      {KERNEL("o = new int;"), "'new'"},
      {KERNEL("cooperative_groups::this_grid().sync();"), "'grid_group::sync'"},
      {KERNEL("long double x;"), "'long double'"},
      {KERNEL("printf(\"%d\", *f);"), "printing this 'float' with %d"}};
  ASSERT_REFUSALS(cases);
}

#define LOUD "struct S { int x; __device__ ~S() { x++; } };"

TEST(lifetimes_that_are_not_followed_are_refused) {
  static pair cases[] = {
      {LOUD KERNEL("{ S s; if (n) goto end; } end:;"), "a goto in the scope"},
      {LOUD KERNEL("S s; s.~S();"), "calling a destructor by its name"},
      {LOUD KERNEL("S s; *o = [=] { return s.x; }();"), "leaving it to [=] to copy 's'"},
      {LOUD KERNEL("const int &x = n ? S().x : S().x;"), "may be to a temporary"},
      {LOUD "__global__ void k(S s) {}", "a kernel's parameter that has a destructor"},
      {"struct S { int x, *p; S() = default; __device__ S(const S &) : p(&x) {} };"
       "__device__ S made() { S s; s.p = &s.x; return s; }" KERNEL("*o = *made().p;"),
       "keeps a pointer into its own object"},
      {LOUD "union U { S s; };" KERNEL("*o = sizeof(U);"), "a union's member"},
      {"struct B { __device__ ~B() { __syncthreads(); } }; struct D : B {};" KERNEL("D d;"),
       "an empty base"},
      {"struct S { typedef S own; __device__ explicit S(const own &) {} };" KERNEL("S s(*(S *)o);"),
       "an explicit copy constructor"}};
  ASSERT_REFUSALS(cases);
}

TEST(a_constructor_must_not_keep_its_address) {
  static const char *const constructors[] = {
      "S() : top(room) {}",
      "S() { int *end = room + 2; top = end - 1; }",
      "S() { reset(); }",
      "S() : view(room) {}",
      "S() { [this] { top = room; }(); }",
      "S() { top = first(); }",
      "S() { int *p = 0; for (int i = 0; i < 2; i++) top = p, p = room; }",
      "S(S **last = 0) { *last = this; }"};
  for (size_t i = 0; i < DLG_COUNT(constructors); i++)
    assert_contains(refusal_of(dlg_arena_format(
                        &arena,
                        "struct View { int *at; __device__ View(int *at = 0) : at(at) {} };"
                        "struct S { int room[2], *top; View view; __device__ %s "
                        "__device__ int *first() { return room; }"
                        "__device__ void reset() { top = room; } };" KERNEL("S s;"),
                        constructors[i])),
                    "keeps a pointer into its own object");
}

TEST(conditions_see_headers_and_their_macros) {
  static const char *const truths[][2] = {
      {"", "defined __has_include && __has_include(\"once.h\")"},
      {"", "!__has_include(\"gone.h\") && !__has_include(<sys/gone.h>)"},
      {"#include <stdint.h>", "UINTPTR_MAX > UINT32_MAX"},
      {"", "defined __global__ && defined __shared__ && defined __align__"},
      {"", "__has_include(<cuda_fp16.h>) && !__has_include(<mma.h>)"},
      {"#include <cfloat>", "defined FLT_MAX"},
      {"#include \"cuda.h\"\n#include \"cuda/barrier\"", "1"}};
  for (size_t i = 0; i < DLG_COUNT(truths); i++)
    assert_contains(text_of(dlg_arena_format(&arena, "%s\n#if %s\n%s\n#endif", truths[i][0],
                                             truths[i][1], KERNEL("o[0] = 7;"))),
                    "o_[0] = 7;");
}

static dlgpu_status include_anything(void *user, const dlg_source_file *from, const char *name,
                                     bool angled, dlg_source_file *out) {
  (void)user, (void)from, (void)angled;
  static const char text[] = "o[threadIdx.x] += 7;";
  *out = (dlg_source_file){name, name, text, strlen(text)};
  return DLGPU_OK;
}

TEST(the_users_header_may_be_named_like_one_of_cudas) {
  dlg_lang_input input =
      cuda_input(KERNEL("\n#include \"cuda.h\"\n#include \"cuda/own.h\"\n#include <cuda.h>\n"));
  input.include = include_anything;
  dlg_translation out;
  assert_int_equal(dlg_cuda_to_opencl(&arena, &input, NULL, NULL, false, &out), DLGPU_OK);
  assert_int_equal(count_of(out.text, "] += 7;"), 2);
}

TEST(designators_find_bit_fields) {
  assert_contains(text_of("struct S { int a : 4, b : 9, c, d : 3, : 2, e : 5; };" KERNEL(
                      "constexpr S s = {.b = 7, .e = -2}, u = {.c = 5};"
                      "*o = s.a + 1000 * s.b + s.c + s.d + s.e + 10 * u.c + u.b;")),
                  "*o_ = 7048;");
}

TEST(a_dead_branch_ends_where_it_ends) {
  assert_contains(text_of(KERNEL("if (false) [[unlikely]] { *o = 1; } *o += 7;")), "*o_ += 7;");
}

TEST(mistakes_fail_with_their_line) {
  static pair cases[] = {
      {"\n" KERNEL("o[0] = missing;"), "test.cu:2: error: 'missing' is not declared"},
      {KERNEL("o[0] = 1\n n = 2;"), "test.cu:1: error: expected ';'"},
      {KERNEL("o = f;"), "cannot convert 'float*' to 'int*'"},
      {KERNEL("const int x = 1; x = 2;"), "cannot be assigned to"},
      {"int host() { return 1; }" KERNEL("host();"), "no __device__ function"},
      {"int host;" KERNEL("*o = host;"), "variable of the host"},
      {"struct S { int x; }\n" KERNEL(""), "test.cu:2: error:"},
      {"static_assert(1 > 2, \"no\");" KERNEL(""), "static assertion failed"},
      {"void f() {\n" KERNEL(""), "test.cu:1: error: this '{' is never closed"},
      {"#include \"gone.h\"\n" KERNEL(""), "cannot find the header 'gone.h'"},
      {"#include <gone.h>\n" KERNEL("gone();"), "<gone.h> was not found"}};
  for (size_t i = 0; i < DLG_COUNT(cases); i++)
    assert_failure(translate(cases[i][0], NULL, &(dlg_translation){0}), DLGPU_ERR_COMPILE,
                   cases[i][1]);
}

TEST(a_mistake_does_not_stop_a_good_neighbour) {
  dlg_translation out;
  assert_int_equal(translate("__global__ void bad() { missing(); }" KERNEL(""), NULL, &out),
                   DLGPU_OK);
  assert_contains(out.kernels[0].refusal, "'missing' is not declared");
  assert_contains(out.log, "'missing' is not declared");
  assert_null(out.kernels[1].refusal);
}

TEST(a_name_means_what_it_meant_where_it_is_used) {
  static pair cases[] = {
      {"constexpr int g(long) { return 1; }" KERNEL(
           "*o = g(0);") "constexpr int g(int) { return 2; }",
       "*o_ = 1;"},
      {"const int x = 1; namespace a { const int x = 2; }" KERNEL("*o = 10 * ::x + a::x;"),
       "= 12;"},
      {"namespace a { const int x = 2; }" KERNEL("const int x = 3; { using namespace a; *o = x; }"),
       "= 3;"},
      {"namespace a { enum E { e }; constexpr int g(E) { return 4; } }" KERNEL("*o = g(a::e);"),
       "= 4;"},
      {"const float M_PI = 3;" KERNEL("*f = M_PI;"), "= (float)3;"}};
  ASSERT_TEXTS(cases);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(what_no_kernel_reaches_may_be_anything),
      cmocka_unit_test(constructs_are_refused_by_name_and_line),
      cmocka_unit_test(lifetimes_that_are_not_followed_are_refused),
      cmocka_unit_test(a_constructor_must_not_keep_its_address),
      cmocka_unit_test(conditions_see_headers_and_their_macros),
      cmocka_unit_test(the_users_header_may_be_named_like_one_of_cudas),
      cmocka_unit_test(designators_find_bit_fields),
      cmocka_unit_test(a_dead_branch_ends_where_it_ends),
      cmocka_unit_test(mistakes_fail_with_their_line),
      cmocka_unit_test(a_mistake_does_not_stop_a_good_neighbour),
      cmocka_unit_test(a_name_means_what_it_meant_where_it_is_used)};
  return cmocka_run_group_tests(tests, NULL, release_arena);
}
