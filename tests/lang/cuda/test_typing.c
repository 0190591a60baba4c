/* Types, layouts, overloads and constants, seen through the integers that they come to. */
#include "cuda.h"

static const char DECLARATIONS[] =
    "struct A { char c; double d; short s; }; struct B { bool b; float3 v; };\n"
    "struct __align__(16) C { int x; }; struct D : A { double e; }; union U { char c[5]; int i; "
    "};\n"
    "#pragma pack(push, 2)\nstruct P { char c; long long x; };\n#pragma pack(pop)\n"
    "enum Big { HUGE_ONE = 0x80000000 }; enum class Small : char { one = 1 };\n"
    "constexpr int pick(int) { return 1; } constexpr int pick(unsigned) { return 2; }\n"
    "constexpr int pick(long) { return 3; } template <class T> constexpr int pick(T, T) { return "
    "4; }\n"
    "constexpr int pick(int, int) { return 5; }\n"
    "constexpr int steps(int x) { int count = 0; for (; x > 1; x >>= 1) ++count; return count; }\n"
    "constexpr int fib(int x) { return x < 2 ? x : fib(x - 1) + fib(x - 2); }\n"
    "constexpr float half_of(float x) { x /= 2; return x; } constexpr int table[] = {3, 5, 8};\n"
    "template <int N> struct F { enum { value = N * F<N - 1>::value }; };\n"
    "template <> struct F<0> { enum { value = 1 }; };\n"
    "template <class T> struct Stars { static const int count = 0; };\n"
    "template <class T> struct Stars<T *> { static const int count = 1 + Stars<T>::count; };\n";

static const char *value_of(const char *expression) {
  const char *text = text_of(
      dlg_arena_format(&arena, "%s" KERNEL("const int x = %s; *o = x;"), DECLARATIONS, expression));
  return strstr(text, "*o_ =");
}

TEST(layouts_are_cudas) {
  static pair cases[] = {
      {"sizeof(long long)", "= 8;"}, {"sizeof(float3)", "= 12;"},
      {"alignof(float4)", "= 16;"},  {"alignof(double4)", "= 16;"},
      {"alignof(char4)", "= 4;"},    {"sizeof(A)", "= 24;"},
      {"sizeof(B)", "= 16;"},        {"sizeof(C)", "= 16;"},
      {"sizeof(D)", "= 32;"},        {"sizeof(U)", "= 8;"},
      {"sizeof(P)", "= 10;"},        {"offsetof(A, s)", "= 16;"},
      {"sizeof(Small)", "= 1;"},     {"sizeof(int (*)[3]) + sizeof(int *[3])", "= 32;"},
      {"sizeof table", "= 12;"}};
  assert_pairs(value_of, cases, DLG_COUNT(cases));
}

TEST(what_compilers_would_lay_out_differently_is_refused) {
  static pair refusals[] = {
      {"struct S { char c; int x; } __attribute__((packed));" KERNEL("S s;"),
       "after a struct's brace"},
      {"typedef struct { float x, y, z; } __align__(16) S;" KERNEL("S s;"),
       "after a struct's brace"},
      {"struct __align__(2) S { int x; };" KERNEL("S s;"), "an alignment below"},
      {"#pragma pack(4)\nstruct S { alignas(16) int x; };" KERNEL("S s;"), "an alignment above"},
      {"struct E {}; struct H { E e; }; struct S : E { H h; };" KERNEL("S s;"), "share bytes"}};
  static pair texts[] = {
      {"typedef struct { int x, y; } __align__(8) S;" KERNEL("*o = alignof(S);"), "= 8;"},
      {"struct S { int x, y; } __attribute__((packed));" KERNEL("*o = alignof(S);"), "= 4;"},
      {"struct __align__(16) S; struct S { int x; };" KERNEL("*o = sizeof(S);"), "= 16;"}};
  ASSERT_REFUSALS(refusals);
  ASSERT_TEXTS(texts);
}

TEST(a_conversion_that_is_a_template_is_not_passed_over) {
  assert_contains(refusal_of("struct S { template <class T> __device__ operator T(); __device__ "
                             "operator float(); };" KERNEL("*o = S();")),
                  "a conversion that is a template");
}

TEST(operands_convert_as_in_cxx) {
  static pair cases[] = {{"sizeof('a') + sizeof(n < 1)", "= 2;"},
                         {"-1 < 1u", "= 0;"},
                         {"-1L < 1u", "= 1;"},
                         {"-1LL < 1UL", "= 0;"},
                         {"sizeof(2147483648) + sizeof(0x80000000)", "= 12;"},
                         {"(char)200 / 3", "= (-18);"},
                         {"(bool)256", "= 1;"},
                         {"HUGE_ONE > -1", "= 0;"},
                         {"sizeof(*f * 2.0) + sizeof(*f * 2)", "= 12;"},
                         {"sizeof(n ? 'a' : 'b')", "= 1;"}};
  assert_pairs(value_of, cases, DLG_COUNT(cases));
}

TEST(overloads_are_chosen_as_in_cxx) {
  static pair cases[] = {{"pick('a')", "= 1;"},
                         {"pick(HUGE_ONE)", "= 2;"},
                         {"pick(1L)", "= 3;"},
                         {"pick(1L, 2L)", "= 4;"},
                         {"pick(1, 2)", "= 5;"},
                         {"sizeof(sqrt(*f))", "= 4;"},
                         {"sizeof(sqrt(n))", "= 8;"},
                         {"sizeof(pow(*f, 2.0))", "= 8;"},
                         {"sizeof(sqrtf(2.0))", "= 4;"},
                         {"std::is_same<decltype(min(n, 1u)), unsigned>::value", "= 1;"}};
  assert_pairs(value_of, cases, DLG_COUNT(cases));
}

TEST(constants_are_worked_out) {
  static pair cases[] = {{"steps(1024)", "= 10;"},
                         {"fib(12)", "= 144;"},
                         {"table[2]", "= 8;"},
                         {"F<5>::value", "= 120;"},
                         {"Stars<int **>::count", "= 2;"},
                         {"half_of(7) * 1.5", "= 5;"},
                         {"0.1f + 0.2f == 0.3f", "= 1;"},
                         {"0.1 + 0.2 == 0.3", "= 0;"}};
  assert_pairs(value_of, cases, DLG_COUNT(cases));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(layouts_are_cudas),
      cmocka_unit_test(what_compilers_would_lay_out_differently_is_refused),
      cmocka_unit_test(a_conversion_that_is_a_template_is_not_passed_over),
      cmocka_unit_test(operands_convert_as_in_cxx),
      cmocka_unit_test(overloads_are_chosen_as_in_cxx),
      cmocka_unit_test(constants_are_worked_out)};
  return cmocka_run_group_tests(tests, NULL, release_arena);
}
