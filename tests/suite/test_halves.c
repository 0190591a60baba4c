/* Half arithmetic in OpenCL C. */
#include "fixtures.h"

extern const char half_answers[];

static void check_halves(const char *name) {
  skip_unless(!on_opencl(), "a translation, since the extension is up to an OpenCL driver");
  dlgpu_kernel *kernel = shared_kernel(half_answers, name);
  assert_int_equal(result_of(kernel), 0);
}

TEST(operators_round_each_step) {
  check_halves("operators");
}

TEST(vectors_of_halves_are_like_any) {
  check_halves("vectors");
}

TEST(built_in_functions_take_halves) {
  check_halves("functions");
}

TEST(a_program_may_have_its_own_constants_of_their_names) {
  skip_unless(!on_opencl(), "a translation");
  assert_int_equal(answer_of((dlgpu_source){
                       .text = "#ifndef HALF_MAX\n#define HALF_MAX 65504.0f\n#endif\n"
                               "enum { HALF_MIN = 1 };" ANSWER_IS("2 * HALF_MAX + HALF_MIN")}),
                   131009);
}
