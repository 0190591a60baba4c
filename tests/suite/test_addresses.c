/* Pointers that are stored in memory and in struct arguments. */
#include "fixtures.h"

static uint64_t address_of(dlgpu_mem mem) {
  uint64_t address;
  assert_ok(dlgpu_mem_address(mem, &address));
  return address;
}

static dlgpu_program *build_cuda(const char *text) {
  return build((dlgpu_source){.name = "mine.cu", .text = text});
}

TEST(slices_lie_at_their_offsets) {
  use_addresses();
  dlgpu_mem mem = allocate(context, 100);
  assert_int_not_equal(address_of(mem), 0);
  assert_int_equal(address_of(dlgpu_slice(mem, 37, 1)), address_of(mem) + 37);
  assert_int_equal(address_of(NO_MEMORY), 0);
}

TEST(what_has_none_is_refused) {
  uint64_t address = 1;
  assert_invalid(dlgpu_mem_address(freed_memory(4), &address), "freed");
  assert_int_equal(address, 0);
  assert_invalid(dlgpu_mem_address(device_zeros(4), NULL), "NULL");
  assert_fails(dlgpu_mem_address(pinned(4, NULL), &address), DLGPU_ERR_UNSUPPORTED, "pinned");
  if (on_opencl())
    assert_fails(dlgpu_mem_address(device_zeros(4), &address), DLGPU_ERR_UNSUPPORTED,
                 "DLGPU_OPTION_ADDRESSES");
  else
    assert_ok(dlgpu_mem_address(device_zeros(4), &address));
}

TEST(option_comes_before_memory_and_stays) {
  skip_unless(on_opencl(), "OpenCL");
  use_addresses();
  assert_ok(dlgpu_context_set(context, DLGPU_OPTION_ADDRESSES, 1));
  assert_invalid(dlgpu_context_set(context, DLGPU_OPTION_ADDRESSES, 0), "turned off");
  dlgpu_context *late = new_context();
  dlgpu_mem mem;
  assert_ok(dlgpu_malloc(late, 4, &mem));
  assert_invalid(dlgpu_context_set(late, DLGPU_OPTION_ADDRESSES, 1), "before");
  assert_ok(dlgpu_free(mem));
  assert_ok(dlgpu_context_set(late, DLGPU_OPTION_ADDRESSES, 1));
  assert_int_not_equal(address_of(allocate(late, 4)), 0);
}

TEST(a_first_program_that_needs_them_turns_them_on) {
  const dlgpu_source source = {.name = "mine.cu",
                               .text = "__global__ void other() {}\n"
                                       "__global__ void k(int *out) {\n"
                                       "  int *volatile *table = (int **)(out + 2);\n"
                                       "  *table = out;\n"
                                       "  **table = 9;\n"
                                       "}\n"};
  use_addresses(); /* which skips if the device has none */
  dlgpu_context *fresh = new_context(), *late = new_context();
  dlgpu_kernel *kernel = kernel_of(build_in(fresh, source), "k");
  dlgpu_mem out = allocate(fresh, 16);
  int result = 0;
  assert_ok(DLGPU_LAUNCH(dlgpu_context_stream(fresh), kernel, ONE_THREAD, out));
  assert_ok(dlgpu_memcpy_dtoh(dlgpu_context_stream(fresh), &result, out, sizeof result));
  assert_int_equal(result, 9);
  allocate(late, 16);
  if (on_opencl())
    assert_fails(dlgpu_kernel_create(build_in(late, source), "k", &kernel), DLGPU_ERR_UNSUPPORTED,
                 "DLGPU_OPTION_ADDRESSES");
}

TEST(kernels_follow_tables_structs_and_integers) {
  use_addresses();
  dlgpu_program *program = build_cuda(
      "struct Matrix { int n; const int *cells; };\n"
      "#pragma pack(1)\n"
      "struct Packed { char tag; int *cells; };\n"
      "#pragma pack()\n"
      "__global__ void gather(int *out, int **rows, Matrix m, size_t raw, Packed packed) {\n"
      "  __shared__ Matrix copy;\n"
      "  int t = threadIdx.x;\n"
      "  if (t == 0) memcpy(&copy, &m, sizeof m);\n"
      "  __syncthreads();\n"
      "  out[t] = rows[t][1] + copy.cells[m.n] + ((int *)raw)[t] + packed.cells[packed.tag];\n"
      "}\n"
      "__global__ void keep(int **rows, int *row) { rows[1] = row + 1; }\n");
  dlgpu_mem ones = upload((int[]){1, 2, 3}, 12), tens = upload((int[]){10, 20, 30}, 12);
  dlgpu_mem unasked = upload((int[]){100, 200, 300}, 12), out = device_zeros(8);
  dlgpu_mem rows = dlgpu_slice(upload((uint64_t[]){0, address_of(ones), 0}, 24), 8, 16);
  struct {
    int n;
    uint64_t cells;
  } matrix = {2, address_of(tens)};
  char packed[9] = {1};
  memcpy(packed + 1, &matrix.cells, sizeof matrix.cells);
  assert_ok(DLGPU_LAUNCH(stream, kernel_of(program, "keep"), ONE_THREAD, rows, unasked));
  assert_ok(DLGPU_LAUNCH(stream, kernel_of(program, "gather"), dlgpu_grid(1, 1, 1, 2, 1, 1), out,
                         rows, dlgpu_arg_bytes(&matrix, sizeof matrix), address_of(ones),
                         dlgpu_arg_bytes(packed, sizeof packed)));
  assert_values(out, int, 2 + 30 + 1 + 20, 300 + 30 + 2 + 20);
}

TEST(pointer_to_shared_memory_comes_back_from_a_table_and_an_integer) {
  use_addresses();
  dlgpu_kernel *kernel = kernel_of(build_cuda("__global__ void k(int *out, int **rows) {\n"
                                              "  __shared__ int tile[2];\n"
                                              "  int t = threadIdx.x;\n"
                                              "  tile[t] = 10 * (t + 1);\n"
                                              "  if (t == 0) rows[1] = tile;\n"
                                              "  size_t raw = (size_t)&tile[t];\n"
                                              "  __syncthreads();\n"
                                              "  out[t] = rows[t][1] + *(int *)raw;\n"
                                              "}\n"),
                                   "k");
  dlgpu_mem out = device_zeros(8), ones = upload((int[]){1, 2}, 8);
  assert_ok(DLGPU_LAUNCH(stream, kernel, dlgpu_grid(1, 1, 1, 2, 1, 1), out,
                         upload((uint64_t[]){address_of(ones), 0}, 16)));
  assert_values(out, int, 12, 40);
}

TEST(pointer_to_a_function_goes_through_the_host) {
  dlgpu_program *program =
      build_cuda("typedef int (*Step)(int);\n"
                 "__global__ void k(int *out, Step step) { *out = step(21); }\n"
                 "__device__ int less(int x) { return x - 1; }\n"
                 "__device__ int twice(int x) { return 2 * x; }\n"
                 "__device__ Step steps[2] = {less, twice};\n");
  dlgpu_mem steps, out = device_zeros(4);
  assert_ok(dlgpu_program_global(program, "steps", &steps));
  const uint64_t *values = download(steps);
  assert_ok(DLGPU_LAUNCH(stream, kernel_of(program, "k"), ONE_THREAD, out,
                         dlgpu_arg_bytes(&values[1], 8)));
  assert_values(out, int, 42);
}

typedef struct node {
  struct node *next;
  int value;
} node;

TEST(lists_in_managed_memory_are_linked_by_the_hosts_pointers) {
  use_addresses();
  dlgpu_kernel *twice = kernel_of(
      build_cuda("struct Node { Node *next; int value; };\n"
                 "__global__ void twice(Node *at) { for (; at; at = at->next) at->value *= 2; }\n"),
      "twice");
  node *nodes[5], *head = NULL;
  dlgpu_mem first = NO_MEMORY;
  for (int i = 0; i < 5; head = nodes[i++]) {
    first = managed(sizeof(node), (void **)&nodes[i]);
    *nodes[i] = (node){head, i};
  }
  uint64_t address;
  skip_unless(dlgpu_mem_address(first, &address) != DLGPU_ERR_UNSUPPORTED || !on_gpu(),
              "managed memory with addresses");
  assert_int_equal(address, (uintptr_t)head);
  assert_ok(DLGPU_LAUNCH(stream, twice, ONE_THREAD, first));
  assert_ok(dlgpu_stream_synchronize(stream));
  nodes[0]->value = 7;

  dlgpu_stream *recorder;
  dlgpu_graph *graph;
  assert_ok(dlgpu_graph_begin(context, &recorder));
  assert_ok(DLGPU_LAUNCH(recorder, twice, ONE_THREAD, first));
  assert_ok(dlgpu_graph_end(recorder, &graph));
  dlgpu_status launched = dlgpu_graph_launch(stream, graph);
  dlgpu_graph_destroy(graph);
  assert_ok(launched);
  assert_ok(dlgpu_stream_synchronize(stream));
  for (int i = 0; i < 5; i++)
    assert_int_equal(nodes[i]->value, i ? 4 * i : 14);
}

TEST(variables_have_addresses_and_hold_them) {
  use_addresses();
  dlgpu_program *program = build_cuda(
      "__device__ int first = 1, table[3] = {10, 20, 30}, *given;\n"
      "struct View { int n, *cells; };\n"
      "__device__ View view = {2, table};\n"
      "__global__ void answer(int *out) { *out = first + given[1] + view.cells[view.n]; }\n");
  dlgpu_mem table, given;
  assert_ok(dlgpu_program_global(program, "table", &table));
  assert_ok(dlgpu_program_global(program, "given", &given));
  assert_ok(dlgpu_memcpy_htod(stream, given, &(uint64_t){address_of(table)}, sizeof(uint64_t)));
  assert_int_equal(result_of(kernel_of(program, "answer")), 51);
}

TEST(freeing_waits_for_a_kernel_that_has_only_the_address) {
  use_addresses();
  dlgpu_kernel *late = kernel_of(
      build_cuda("__global__ void late(int *out, size_t raw, int rounds) {\n"
                 "  for (int i = 0; i < rounds; i++) atomicAdd(out, *(volatile int *)raw);\n"
                 "}\n"),
      "late");
  enum { ROUNDS = 50000 };
  dlgpu_mem out = device_zeros(4), hidden;
  assert_ok(dlgpu_malloc(context, 4, &hidden));
  assert_ok(dlgpu_memcpy_htod(stream, hidden, &(int){3}, 4));
  assert_ok(DLGPU_LAUNCH(new_stream(context), late, ONE_THREAD, out, address_of(hidden), ROUNDS));
  assert_ok(dlgpu_free(hidden));
  assert_int_equal(memory_stat(context, DLGPU_MEMORY_POOLED), 0);
  assert_values(out, int, 3 * ROUNDS);
}

TEST(memory_without_an_address_is_kept_from_a_kernel_that_stores_pointers) {
  skip_unless(on_opencl(), "OpenCL");
  use_addresses();
  dlgpu_kernel *keep = kernel_of(build_cuda("__global__ void keep(void **p) { *p = p; }"), "keep");
  uint64_t handle, offset;
  dlgpu_mem wrapped;
  assert_ok(dlgpu_mem_native(device_zeros(8), &handle, &offset));
  assert_ok(dlgpu_mem_wrap(context, handle, offset, 8, NULL, NULL, &wrapped));
  free_at_test_end(wrapped);
  assert_fails(dlgpu_mem_address(wrapped, &handle), DLGPU_ERR_UNSUPPORTED, "wrapped");
  assert_fails(DLGPU_LAUNCH(stream, keep, ONE_THREAD, wrapped), DLGPU_ERR_UNSUPPORTED, "address");
}

TEST(private_memory_has_none_on_opencl) {
  skip_unless(on_opencl(), "OpenCL");
  use_addresses();
  static const char *const BODIES[] = {"*rows = &n;",
                                       "size_t raw = (size_t)&n; **rows = *(int *)raw;"};
  for (size_t i = 0; i < COUNT(BODIES); i++) {
    char *text = format("__global__ void k(int **rows, int n) { %s }", BODIES[i]);
    assert_fails(try_build((dlgpu_source){.name = "mine.cu", .text = text}), DLGPU_ERR_UNSUPPORTED,
                 "private");
  }
}
