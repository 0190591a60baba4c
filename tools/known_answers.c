#include "known_answers.h"

#include "scraps.h"
#include "try.h"

#include <stdlib.h>
#include <string.h>

/* A count that no block size divides, and one large enough for a copy to be shared by threads. */
enum { WORDS = 100003, BYTES = WORDS * 4, LARGE_WORDS = 12 << 20 };
enum { GROUP = 32, GROUPS = 50 };

static const char KERNELS[] =
    "kernel void add(global uint *to, global const uint *from, uint amount, uint count) {\n"
    "  size_t i = get_global_id(0);\n"
    "  if (i < count) to[i] = from[i] + amount;\n"
    "}\n"
    "kernel void reverse(global uint *words, global uint *total) {\n"
    "  local uint tile[32];\n"
    "  tile[get_local_id(0)] = words[get_global_id(0)];\n"
    "  barrier(CLK_LOCAL_MEM_FENCE);\n"
    "  words[get_global_id(0)] = tile[get_local_size(0) - 1 - get_local_id(0)];\n"
    "  atomic_add(total, tile[get_local_id(0)]);\n"
    "}\n"
    "kernel void roots(global uint *to, uint count) {\n"
    "  size_t i = get_global_id(0);\n"
    "  float x = i % 1000;\n"
    "  if (i < count) to[i] = (uint)rint(sqrt(x * x) + 10 * sin(x) * sin(x) + 10 * cos(x) * "
    "cos(x));\n"
    "}\n"
    "#ifdef HAS_DOUBLES\n"
    "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n"
    "kernel void doubles(global uint *to, uint count, double large) {\n"
    "  size_t i = get_global_id(0);\n"
    "  if (i < count) to[i] = (uint)(ulong)(large + i);\n"
    "}\n"
    "#endif\n";

/* The first of those, for a CUDA driver with no compiler beside it. */
static const char ADD_PTX[] =
    ".version 6.0\n.target sm_35\n.address_size 64\n"
    ".visible .entry add(\n"
    "  .param .u64 to,\n  .param .u64 from,\n  .param .u32 amount,\n  .param .u32 count\n)\n{\n"
    "  .reg .pred %past;\n  .reg .u32 %i, %a, %b;\n  .reg .u64 %offset, %at;\n"
    "  mov.u32 %i, %tid.x;\n  mov.u32 %a, %ctaid.x;\n  mov.u32 %b, %ntid.x;\n"
    "  mad.lo.u32 %i, %a, %b, %i;\n"
    "  ld.param.u32 %a, [count];\n  setp.ge.u32 %past, %i, %a;\n  @%past ret;\n"
    "  mul.wide.u32 %offset, %i, 4;\n"
    "  ld.param.u64 %at, [from];\n  add.u64 %at, %at, %offset;\n  ld.u32 %a, [%at];\n"
    "  ld.param.u32 %b, [amount];\n  add.u32 %a, %a, %b;\n"
    "  ld.param.u64 %at, [to];\n  add.u64 %at, %at, %offset;\n  st.u32 [%at], %a;\n"
    "  ret;\n}\n";

/* Before each test, x and `expected` hold the same words. After it they must again. */
typedef struct {
  dlgpu_context *context;
  const dlgpu_device *device;
  dlgpu_stream *stream;
  dlgpu_program *program;
  dlgpu_kernel *add;
  dlgpu_mem x, y;
  uint32_t *expected, *got;
  const char *wrong; /* set by a test that sees a wrong answer elsewhere than in x */
  /* What a test makes, released after it. */
  dlgpu_mem extra;
  dlgpu_stream *other;
  dlgpu_event *events[2];
  dlgpu_kernel *kernel;
  dlgpu_graph *graph;
} bench;

uint32_t sample_word(size_t index) {
  return (uint32_t)index * 2654435761U;
}

static void compare(bench *b, const uint32_t *got, const uint32_t *expected, size_t count) {
  for (size_t i = 0; i < count && !b->wrong; i++)
    if (got[i] != expected[i])
      b->wrong = scrap_text("word %zu is %lu, and should be %lu", i, (unsigned long)got[i],
                            (unsigned long)expected[i]);
}

static void expect_added(bench *b, size_t first, uint32_t amount) {
  for (size_t i = first; i < WORDS; i++)
    b->expected[i] += amount;
}

static dlgpu_status add(bench *b, dlgpu_stream *on, dlgpu_mem to, dlgpu_mem from, uint32_t amount) {
  size_t count = (size_t)to.size / 4;
  return DLGPU_LAUNCH(on, b->add, dlgpu_cover(count, 1, 1), to, from, amount, count);
}

/* ---- Memory ---- */

static dlgpu_status copies(bench *b) {
  TRY(dlgpu_memcpy_dtod(b->stream, b->y, b->x, BYTES));
  TRY(dlgpu_memcpy_dtod(b->stream, dlgpu_slice(b->x, 7, 1001), b->y, 1001));
  memmove((char *)b->expected + 7, b->expected, 1001);
  return DLGPU_OK;
}

static dlgpu_status large_copies(bench *b) {
  size_t count = b->device->max_allocation / 8 < LARGE_WORDS ? WORDS : LARGE_WORDS;
  uint32_t *sent = scrap(count * 4), *back = scrap(count * 4);
  for (size_t i = 0; i < count; i++)
    sent[i] = sample_word(i);
  TRY(dlgpu_malloc(b->context, count * 4, &b->extra));
  TRY(dlgpu_memcpy_htod(b->stream, b->extra, sent, count * 4));
  TRY(dlgpu_memcpy_dtoh(b->stream, back, b->extra, count * 4));
  compare(b, back, sent, count);
  return DLGPU_OK;
}

static dlgpu_status copies_2d(bench *b) {
  static const uint32_t ROWS[3][2] = {{1, 2}, {3, 4}, {5, 6}};
  for (size_t row = 0; row < 3; row++)
    memcpy(&b->expected[100 * row], ROWS[row], sizeof *ROWS);
  return dlgpu_memcpy2d_htod(b->stream, b->x, ROWS,
                             (dlgpu_rect){.width_bytes = 8, .rows = 3, .dst_pitch = 400});
}

static dlgpu_status fills(bench *b) {
  static const uint32_t PATTERN[4] = {1, 2, 3, 4};
  for (size_t i = 4; i < 404; i++)
    b->expected[i] = PATTERN[i % 4];
  memset((char *)b->expected + 2001, 0xA5, 77);
  TRY(dlgpu_fill(b->stream, dlgpu_slice(b->x, 16, 1600), PATTERN, sizeof PATTERN));
  return dlgpu_memset(b->stream, dlgpu_slice(b->x, 2001, 77), 0xA5, 77);
}

static dlgpu_status pinned(bench *b) {
  void *host;
  TRY(dlgpu_malloc_pinned(b->context, BYTES, &b->extra, &host));
  TRY(dlgpu_memcpy_dtoh_async(b->stream, host, b->x, BYTES));
  TRY(dlgpu_memset(b->stream, b->x, 0, BYTES));
  return dlgpu_memcpy_htod_async(b->stream, b->x, host, BYTES);
}

/* Rusticl 22.3 ends a wait at once if the work was flushed before, as recording an event does. */
static dlgpu_status waits(bench *b) {
  enum { ROUNDS = 8 };
  size_t bytes = b->device->max_allocation / 8 < LARGE_WORDS ? BYTES : LARGE_WORDS;
  unsigned char *host = scrap(bytes);
  TRY(dlgpu_malloc(b->context, bytes, &b->extra));
  for (int round = 1; round <= ROUNDS && !b->wrong; round++) {
    TRY(dlgpu_memset(b->stream, b->extra, (uint8_t)round, bytes));
    TRY(dlgpu_memcpy_dtoh_async(b->stream, host, b->extra, bytes));
    dlgpu_event_destroy(b->events[0]);
    TRY(dlgpu_event_record(b->stream, 0, &b->events[0]));
    TRY(round % 2 ? dlgpu_stream_synchronize(b->stream) : dlgpu_event_synchronize(b->events[0]));
    if (host[bytes - 1] != round || host[0] != round)
      b->wrong = "a wait ended before the copy that it was for";
  }
  return DLGPU_OK;
}

/* ---- Launches ---- */

static dlgpu_status build(bench *b) {
  const char *const options[] = {b->device->has_fp64 ? "-DHAS_DOUBLES" : NULL, NULL};
  dlgpu_source source = {.name = "check.cl", .text = KERNELS, .options = options};
  TRY(b->device->has_compiler
          ? dlgpu_program_build(b->context, &source, &b->program)
          : dlgpu_program_load(b->context, ADD_PTX, sizeof ADD_PTX, &b->program));
  return dlgpu_kernel_create(b->program, "add", &b->add);
}

static dlgpu_status launch(bench *b) {
  expect_added(b, 0, 42);
  return add(b, b->stream, b->x, b->x, 42);
}

static dlgpu_status slices(bench *b) {
  dlgpu_mem rest = dlgpu_slice(b->x, 12, BYTES - 12);
  expect_added(b, 3, 5);
  return add(b, b->stream, rest, rest, 5);
}

static dlgpu_status managed(bench *b) {
  void *host;
  TRY(dlgpu_malloc_managed(b->context, BYTES, &b->extra, &host));
  memcpy(host, b->expected, BYTES);
  expect_added(b, 0, 9);
  TRY(add(b, b->stream, b->x, b->extra, 9));
  TRY(add(b, b->stream, b->extra, b->extra, 9));
  TRY(dlgpu_stream_synchronize(b->stream));
  compare(b, host, b->expected, WORDS);
  return DLGPU_OK;
}

static dlgpu_status two_streams(bench *b) {
  double milliseconds;
  expect_added(b, 0, 3);
  TRY(dlgpu_stream_create(b->context, 0, &b->other));
  TRY(add(b, b->other, b->y, b->x, 1));
  TRY(dlgpu_event_record(b->other, 0, &b->events[0]));
  TRY(dlgpu_stream_wait(b->stream, b->events[0]));
  TRY(add(b, b->stream, b->x, b->y, 2));
  TRY(dlgpu_event_record(b->stream, 0, &b->events[1]));
  return dlgpu_event_elapsed(b->events[0], b->events[1], &milliseconds);
}

static void count_call(dlgpu_status result, void *calls) {
  *(uint32_t *)calls += result == DLGPU_OK;
}

static dlgpu_status callback(bench *b) {
  uint32_t *calls = scrap(sizeof *calls);
  TRY(launch(b));
  TRY(dlgpu_stream_callback(b->stream, count_call, calls));
  TRY(dlgpu_stream_synchronize(b->stream));
  if (*calls != 1) b->wrong = "the callback was not called once, with success";
  return DLGPU_OK;
}

static dlgpu_status graph(bench *b) {
  dlgpu_stream *recorder;
  TRY(dlgpu_graph_begin(b->context, &recorder));
  add(b, recorder, b->y, b->x, 1); /* a failure here is that of the graph */
  dlgpu_memcpy_dtod(recorder, b->x, b->y, BYTES);
  TRY(dlgpu_graph_end(recorder, &b->graph));
  TRY(dlgpu_graph_launch(b->stream, b->graph));
  TRY(dlgpu_graph_set_arg(b->graph, 0, 2, dlgpu_arg_uint(10)));
  expect_added(b, 0, 11);
  return dlgpu_graph_launch(b->stream, b->graph);
}

/* ---- What the compiler makes ---- */

static dlgpu_status local_memory(bench *b) {
  size_t group = b->device->max_block_threads < GROUP ? 1 : GROUP;
  uint32_t sum = 0, total = 0;
  for (size_t i = 0; i < GROUPS * group; i++)
    sum += b->expected[i] = sample_word(i ^ (group - 1));
  TRY(dlgpu_memset(b->stream, b->y, 0, sizeof total));
  TRY(dlgpu_kernel_create(b->program, "reverse", &b->kernel));
  TRY(DLGPU_LAUNCH(b->stream, b->kernel, dlgpu_grid(GROUPS, 1, 1, group, 1, 1), b->x, b->y));
  TRY(dlgpu_memcpy_dtoh(b->stream, &total, b->y, sizeof total));
  compare(b, &total, &sum, 1);
  return DLGPU_OK;
}

static dlgpu_status floats(bench *b) {
  for (uint32_t i = 0; i < WORDS; i++)
    b->expected[i] = i % 1000 + 10;
  TRY(dlgpu_kernel_create(b->program, "roots", &b->kernel));
  return DLGPU_LAUNCH(b->stream, b->kernel, dlgpu_cover(WORDS, 1, 1), b->x, (int)WORDS);
}

static dlgpu_status doubles(bench *b) {
  for (uint32_t i = 0; i < WORDS; i++)
    b->expected[i] = i;
  TRY(dlgpu_kernel_create(b->program, "doubles", &b->kernel));
  return DLGPU_LAUNCH(b->stream, b->kernel, dlgpu_cover(WORDS, 1, 1), b->x, (int)WORDS, 0x1p52);
}

/* ---- Running them ---- */

typedef enum { NOTHING, ANY_CODE, ADD, COMPILER, FP64 } need;

static const struct {
  const char *name;
  dlgpu_status (*run)(bench *b);
  need needs;
} TESTS[] = {
    {"copies", copies, NOTHING},
    {"large copies", large_copies, NOTHING},
    {"2D copies", copies_2d, NOTHING},
    {"fills", fills, NOTHING},
    {"pinned memory", pinned, NOTHING},
    {"waits", waits, NOTHING},
    {"program", build, ANY_CODE},
    {"launch", launch, ADD},
    {"slices", slices, ADD},
    {"managed memory", managed, ADD},
    {"streams and events", two_streams, ADD},
    {"callback", callback, ADD},
    {"graph", graph, ADD},
    {"local memory, atomics", local_memory, COMPILER},
    {"float functions", floats, COMPILER},
    {"doubles", doubles, FP64},
};

static const char *reason_to_skip(const bench *b, need needs) {
  bool takes_ptx = b->device->backend == DLGPU_BACKEND_CUDA;
  if (!b->device->has_compiler && needs >= (takes_ptx ? COMPILER : ANY_CODE))
    return "there is no compiler";
  if (needs >= ADD && !b->add) return "there is no program";
  return needs == FP64 && !b->device->has_fp64 ? "the device has none" : NULL;
}

static dlgpu_status run_and_compare(bench *b, dlgpu_status (*run)(bench *b)) {
  for (size_t i = 0; i < WORDS; i++)
    b->expected[i] = sample_word(i);
  TRY(dlgpu_memcpy_htod(b->stream, b->x, b->expected, BYTES));
  TRY(run(b));
  memset(b->got, 0, BYTES);
  TRY(dlgpu_memcpy_dtoh(b->stream, b->got, b->x, BYTES));
  compare(b, b->got, b->expected, WORDS);
  return DLGPU_OK;
}

static void tidy_up(bench *b) {
  dlgpu_graph_destroy(b->graph);
  dlgpu_kernel_destroy(b->kernel);
  dlgpu_event_destroy(b->events[0]);
  dlgpu_event_destroy(b->events[1]);
  dlgpu_stream_destroy(b->other);
  dlgpu_free(b->extra);
  memset(&b->wrong, 0, sizeof *b - offsetof(bench, wrong));
}

void announce_test(FILE *out, const char *name) {
  fprintf(out, "  %-32s", name);
  fflush(out);
}

const char *describe_failure(dlgpu_status status) {
  return scrap_text("%s: %s", dlgpu_status_name(status), dlgpu_last_error());
}

bool report_test(FILE *out, const char *wrong) {
  fprintf(out, "%s%s\n", wrong ? "FAILED: " : "ok", wrong ? wrong : "");
  fflush(out);
  return !wrong;
}

static bool run_tests(bench *b, FILE *out) {
  bool passed = true;
  for (size_t i = 0; i < sizeof TESTS / sizeof *TESTS; i++) {
    const char *skipped = reason_to_skip(b, TESTS[i].needs);
    announce_test(out, TESTS[i].name);
    if (skipped) {
      fprintf(out, "skipped: %s\n", skipped);
      continue;
    }
    dlgpu_status status = run_and_compare(b, TESTS[i].run);
    passed &= report_test(out, status == DLGPU_OK ? b->wrong : describe_failure(status));
    tidy_up(b);
  }
  return passed;
}

static dlgpu_status open_bench(const char *selector, bench *b) {
  TRY(dlgpu_context_create(selector, &b->context));
  b->device = dlgpu_context_device(b->context);
  b->stream = dlgpu_context_stream(b->context);
  TRY(dlgpu_malloc(b->context, BYTES, &b->x));
  return dlgpu_malloc(b->context, BYTES, &b->y);
}

bool run_known_answers(const char *selector, FILE *out) {
  bench b = {.expected = scrap(BYTES), .got = scrap(BYTES)};
  announce_test(out, "context");
  dlgpu_status opened = open_bench(selector, &b);
  bool passed =
      report_test(out, opened == DLGPU_OK ? NULL : describe_failure(opened)) && run_tests(&b, out);
  dlgpu_kernel_destroy(b.add);
  dlgpu_program_destroy(b.program);
  dlgpu_free(b.x);
  dlgpu_free(b.y);
  dlgpu_context_destroy(b.context);
  dlgpu_shutdown();
  return passed;
}
