/* Checked mode, on the planted mistakes of mistakes.cu and mistakes.cl. */
#include "../suite/fixtures.h"
#include "../suite/host.h"

extern const char mistakes_cu[], mistakes_cl[];

enum { LENGTH = 128, BYTES = LENGTH * sizeof(int), SHARED_BYTES = 128 };

/* What the marks ahead of a kernel's closing brace say. */
typedef struct expectation {
  const char *kernel, *kind, *lines[2];
} expectation;

static dlgpu_program *build_checked(dlgpu_context *own, const dlgpu_source *source) {
  dlgpu_program *program;
  assert_ok(dlgpu_configure("check", "1"));
  dlgpu_status status = dlgpu_program_build(own, source, &program);
  assert_ok(dlgpu_configure("check", NULL));
  assert_ok(status);
  return program;
}

/* `memory` has the two slices, and a third after them. */
static dlgpu_status run_checked(const dlgpu_source *source, const char *name, int *memory) {
  dlgpu_context *own = new_context();
  dlgpu_program *program = build_checked(own, source);
  dlgpu_kernel *kernel = kernel_of(program, name);
  dlgpu_program_destroy(program);
  dlgpu_mem all;
  assert_ok(dlgpu_mem_wrap(own, (uintptr_t)memory, 0, (size_t)3 * BYTES, NULL, NULL, &all));
  dlgpu_arg args[] = {DLGPU_ARG(dlgpu_slice(all, 0, BYTES)),
                      DLGPU_ARG(dlgpu_slice(all, BYTES, BYTES)), DLGPU_ARG(LENGTH),
                      dlgpu_arg_local(SHARED_BYTES)};
  size_t count = dlgpu_kernel_describe(kernel)->param_count;
  dlgpu_dims dims = dlgpu_grid(2, 1, 1, LENGTH / 2, 1, 1);
  dims.shared_bytes = count < COUNT(args) ? SHARED_BYTES : 0;
  assert_ok(dlgpu_launch(dlgpu_context_stream(own), kernel, dims, args, count));
  dlgpu_free(all);
  return dlgpu_context_synchronize(own);
}

static void check_kernel(const dlgpu_source *source, const expectation *wanted) {
  _Alignas(16) int memory[3 * LENGTH] = {0};
  dlgpu_status status = run_checked(source, wanted->kernel, memory);
  if (!wanted->kind) {
    assert_ok(status);
    return;
  }
  if (status == DLGPU_OK) fail_msg("nothing was found in %s", wanted->kernel);
  assert_fails(status, DLGPU_ERR_DEVICE_LOST,
               format("%s in the kernel %s (", wanted->kind, wanted->kernel));
  for (size_t i = 0; i < COUNT(wanted->lines) && wanted->lines[i]; i++)
    assert_contains(dlgpu_last_error(), wanted->lines[i]);
  /* Only a bad store writes a 7. */
  for (size_t i = 0; i < COUNT(memory) && strstr(wanted->kind, "write"); i++)
    assert_int_not_equal(memory[i], 7);
}

/* Returns how many mistakes it has. */
static size_t check_file(const char *name, const char *text) {
  dlgpu_source source = {.name = name, .text = text};
  expectation wanted = {0};
  size_t mistakes = 0, number = 1;
  for (const char *at = text; *at; at += strcspn(at, "\n") + 1, number++) {
    const char *line = format("%.*s", (int)strcspn(at, "\n"), at), *mark = strstr(line, " // ! ");
    if (!strncmp(line, "KERNEL(", 7))
      wanted.kernel = format("%.*s", (int)strcspn(line + 7, ")"), line + 7);
    bool is_other = mark && !strcmp(mark + 6, "and");
    if (mark) wanted.lines[is_other] = format("%s:%zu", name, number);
    if (mark && !is_other) wanted.kind = mark + 6;
    if (!wanted.kernel || strcmp(line, "}") != 0) continue;
    check_kernel(&source, &wanted);
    mistakes += wanted.kind != NULL;
    wanted = (expectation){0};
  }
  return mistakes;
}

TEST(mistakes_in_cuda_are_found_at_their_lines) {
  assert_true(check_file("mistakes.cu", mistakes_cu) >= 40);
}

TEST(mistakes_in_opencl_c_are_found_at_their_lines) {
  assert_int_equal(check_file("mistakes.cl", mistakes_cl), 4);
}

TEST(a_report_names_the_array_the_block_and_the_thread) {
  _Alignas(16) int memory[3 * LENGTH] = {0};
  dlgpu_source source = {.name = "k.cu",
                         .text = "__global__ void k(int *a, int *b, int n) {\n"
                                 "  if (blockIdx.x && threadIdx.x == 5) b[n + 2] = 1;\n}"};
  assert_fails(run_checked(&source, "k", memory), DLGPU_ERR_DEVICE_LOST,
               "k.cu:2: out-of-bounds write in the kernel k (4 bytes at offset 520 of 'b', which "
               "has 512), in block (1, 0, 0), thread (5, 0, 0)");
}

TEST(a_constant_argument_that_is_also_the_output_is_raced_for) {
  dlgpu_context *own = new_context();
  dlgpu_source source = {.name = "k.cu",
                         .text = "__global__ void k(const int *in, int *out) {\n"
                                 "  out[threadIdx.x] = in[threadIdx.x ^ 1] + 1;\n}"};
  dlgpu_program *program = build_checked(own, &source);
  dlgpu_kernel *kernel = kernel_of(program, "k");
  dlgpu_program_destroy(program);
  dlgpu_mem in = allocate(own, 8), out = allocate(own, 8);
  dlgpu_stream *queue = dlgpu_context_stream(own);
  assert_ok(DLGPU_LAUNCH(queue, kernel, dlgpu_grid(1, 1, 1, 2, 1, 1), in, out));
  assert_ok(dlgpu_stream_synchronize(queue));
  assert_ok(DLGPU_LAUNCH(queue, kernel, dlgpu_grid(1, 1, 1, 2, 1, 1), out, out));
  assert_fails(dlgpu_stream_synchronize(queue), DLGPU_ERR_DEVICE_LOST, "race in global memory");
}

TEST(a_pointer_inside_an_allocation_may_reach_back_to_its_start) {
  dlgpu_context *own = new_context();
  dlgpu_source source = {.name = "k.cu", .text = "__global__ void k(int *p, int i) { p[i] = 1; }"};
  dlgpu_program *program = build_checked(own, &source);
  dlgpu_kernel *kernel = kernel_of(program, "k");
  dlgpu_program_destroy(program);
  dlgpu_arg middle = dlgpu_arg_inside(dlgpu_slice(allocate(own, 16), 8, 4));
  dlgpu_stream *queue = dlgpu_context_stream(own);
  assert_ok(DLGPU_LAUNCH(queue, kernel, dlgpu_exactly(1, 1, 1), middle, -2));
  assert_ok(dlgpu_stream_synchronize(queue));
  assert_ok(DLGPU_LAUNCH(queue, kernel, dlgpu_exactly(1, 1, 1), middle, -3));
  assert_fails(dlgpu_stream_synchronize(queue), DLGPU_ERR_DEVICE_LOST,
               "at offset -4 of 'p', which has 12");
}
