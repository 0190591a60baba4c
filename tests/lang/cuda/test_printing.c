/* The text, and what the launch is told about it. */
#include "cuda.h"

TEST(what_opencl_would_read_otherwise_is_spelled_out) {
  static pair cases[] = {
      {KERNEL("int local = 1, half = 2; { int local = half; }"),
       "int local_ = 1; int half_ = 2; { int local_v2 = half_; }"},
      {KERNEL("*o = n << t;"), "dlg_shl_int(n_, (uint)t_)"},
      {KERNEL("*o = n << (t & 31);"), "n_ << (uint)(t_ & 31)"},
      {KERNEL("*o = *f;"), "convert_int_sat(*f_)"},
      {KERNEL("long long x = INT_MIN; bool b = *f;"),
       "long x_ = (-2147483648L); uchar b_ = *f_ != 0.0f;"},
      {KERNEL("*o = - -n - (n - t);"), "-(-n_) - (n_ - t_)"},
      {KERNEL("printf(\"%lld %zu %lf\\n\", 1LL, sizeof n, 1.0);"),
       "printf(\"%ld %lu %lf\\012\", 1L, 4L, 1.0)"},
      {KERNEL("\n#pragma unroll 4\nwhile (n--) o[n] = 0;"), "\n#pragma unroll 4\n"},
      {"__global__ void dot() {} __global__ void saxpy() {}", "void dot_k()"},
      {"__global__ void saxpy() {}", "void saxpy()"}};
  ASSERT_TEXTS(cases);
}

TEST(statements_keep_their_lines) {
  assert_contains(text_of(KERNEL("\n#line 70 \"other.cu\"\n*o = 1;\n*o = 2;")),
                  "\n#line 70 \"other.cu\"\n  *o_ = 1;\n  *o_ = 2;");
}

TEST(the_signature_is_whole) {
  static const struct {
    dlgpu_param_kind kind;
    size_t size;
  } wanted[] = {{DLGPU_PARAM_POINTER, 8},
                {DLGPU_PARAM_BOOL, 1},
                {DLGPU_PARAM_UINT, 8},
                {DLGPU_PARAM_BYTES, 12},
                {DLGPU_PARAM_FLOAT, 8}};
  dlg_lang_input input =
      cuda_input("__global__ void __launch_bounds__(128) k(const float4 *p, bool b, size_t n, "
                 "float3 v, double x) { extern __shared__ int s[]; *s = b; }");
  dlg_translation out;
  assert_int_equal(dlg_cuda_to_opencl(&arena, &input, NULL, NULL, true, &out), DLGPU_OK);
  const dlg_signature *signature = &out.kernels[0];
  assert_int_equal(signature->param_count, DLG_COUNT(wanted));
  for (size_t i = 0; i < DLG_COUNT(wanted); i++) {
    assert_int_equal(signature->params[i].kind, wanted[i].kind);
    assert_int_equal(signature->params[i].size, wanted[i].size);
  }
  assert_int_equal(signature->params[0].alignment, 16);
  assert_int_equal(out.kernels[0].max_block_threads, 128);
  assert_true(dlg_takes(&out.kernels[0], DLG_HIDDEN_SHARED));
  assert_contains(out.text, "double x_, ulong dlg_offset0, __local uint4 *dlg_shared)");
}

TEST(a_kernel_that_needs_what_the_device_lacks_is_refused) {
  dlg_lang_input input = cuda_input(
      "__global__ void a(float *f) { *f *= 0.1; } __global__ void b(float *f) { *f = 0.5; }"
      "__global__ void c(unsigned long long *p) { atomicAdd(p, 1); }");
  dlg_translation out;
  assert_int_equal(dlg_cuda_to_opencl(&arena, &input, NULL, LIST("cl_khr_fp16=1"), false, &out),
                   DLGPU_OK);
  assert_contains(out.kernels[0].refusal, "'double', which this device lacks");
  assert_null(out.kernels[1].refusal);
  assert_contains(out.kernels[2].refusal, "64-bit atomic");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(what_opencl_would_read_otherwise_is_spelled_out),
      cmocka_unit_test(statements_keep_their_lines), cmocka_unit_test(the_signature_is_whole),
      cmocka_unit_test(a_kernel_that_needs_what_the_device_lacks_is_refused)};
  return cmocka_run_group_tests(tests, NULL, release_arena);
}
