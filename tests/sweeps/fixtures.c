/* What scenarios start from. */
#include "sweep.h"

#include <sys/stat.h>

#define ADD_BODY(index) "{ unsigned i = " index "; if (i < count) to[i] = from[i] + amount; }\n"
const char ADD_OPENCL[] =
    "kernel void add(global uint *to, global const uint *from, uint amount, uint count)\n" ADD_BODY(
        "get_global_id(0)");
const char ADD_CUDA[] = "__global__ void add(unsigned *to, const unsigned *from, unsigned amount, "
                        "unsigned count)\n" ADD_BODY("blockIdx.x * blockDim.x + threadIdx.x");

#define U32 "\t.param .u32 p"
#define U64 "\t.param .u64 p"
#define AND ",\n"
#define ENTRY(name, params) ".visible .entry " name "(\n" params "\n)\n{\n\tret;\n}\n"
#define ADD_ENTRY(name) ENTRY(name, U64 AND U64 AND U32 AND U32)
#define TABLE ".visible .global .align 4 .b8 table[64];\n"
const char ADD_PTX[] = ".version 7.0\n.target sm_50\n.address_size 64\n" TABLE ADD_ENTRY("add");

const char TRANSLATED_PTX[] = ADD_ENTRY("__cl_add") ENTRY("__cl_sum", U64 AND U64 AND U64)
    ENTRY("__cl_axpy_contiguous", U64 AND U32 AND U64 AND U64)
        ENTRY("__cl_axpy_strided", U64 AND U32 AND U64 AND U64 AND U64 AND U64);

holdings held;
dlgpu_context *context;
dlgpu_stream *stream;

/* A probe's answer is 16 times each parameter's size or alignment, plus its kind. */
static const char *lower(const char *expression) {
  if (!strstr(expression, "dlgpu_probe")) return expression;
  if (strstr(expression, "axpy_contiguous")) return "Lj132ELj69ELj65ELj65E";
  return strstr(expression, "add") ? "Lj65ELj65ELj68ELj68E" : "";
}

void prepare_fakes(void) {
  fake_nvrtc.ptx = TABLE ADD_ENTRY("add");
  fake_nvrtc.lower = lower;
}

void release_all(void) {
  /* Its children keep a context alive, but one that wraps its native handles does not. */
  if (!held.contexts[1]) dlgpu_context_destroy(held.contexts[0]);
  dlgpu_graph_destroy(held.graph);
  for (size_t i = 0; i < COUNT(held.programs); i++) {
    dlgpu_program_destroy(held.programs[i]);
    dlgpu_kernel_destroy(held.kernels[i]);
    dlgpu_binary_destroy(held.binaries[i]);
  }
  for (size_t i = COUNT(held.streams); i--;)
    dlgpu_stream_destroy(held.streams[i]);
  for (size_t i = COUNT(held.events); i--;)
    dlgpu_event_destroy(held.events[i]);
  for (size_t i = COUNT(held.textures); i--;)
    EXPECT(dlgpu_texture_destroy(held.textures[i]) == DLGPU_OK);
  EXPECT(dlgpu_image_destroy(held.image) == DLGPU_OK);
  for (size_t i = COUNT(held.mems); i--;)
    EXPECT(dlgpu_free(held.mems[i]) == DLGPU_OK);
  for (size_t i = 0; i < COUNT(held.arrays); i++)
    EXPECT(dlgpu_free(held.arrays[i].mem) == DLGPU_OK);
  for (size_t i = held.contexts[1] ? COUNT(held.contexts) : 0; i--;)
    dlgpu_context_destroy(held.contexts[i]);
  memset(&held, 0, sizeof held);
  context = NULL;
  stream = NULL;
}

void open_context(void) {
  DO(unless_absent(dlgpu_context_create(backend, &held.contexts[0])));
  context = held.contexts[0];
  stream = dlgpu_context_stream(context);
}

void open_add(void) {
  DO(dlgpu_kernel_create(held.programs[0], "add", &held.kernels[0]));
  const dlgpu_kernel_info *info = dlgpu_kernel_describe(held.kernels[0]);
  observe("%s, up to %zu threads: %s", info->name, info->max_block_threads,
          dlgpu_program_log(held.programs[0]));
  for (const dlgpu_param *const *param = info->params; param < info->params + info->param_count;
       param++)
    observe("%s %s: kind %d, size %zu, alignment %zu", (*param)->type_name, (*param)->name,
            (*param)->kind, (*param)->size, (*param)->alignment);
}

void build_add(dlgpu_source source) {
  DO(dlgpu_program_build(context, &source, &held.programs[0]));
  open_add();
}

static void allocate_operands(void) {
  DO(dlgpu_malloc(context, BYTES, &held.mems[0]));
  DO(dlgpu_malloc(context, BYTES, &held.mems[1]));
  DO(dlgpu_fill(stream, held.mems[0], &(uint32_t){1}, sizeof(uint32_t)));
}

void open_workbench(void) {
  open_context();
  build_add((dlgpu_source){.text = on_cuda ? ADD_CUDA : ADD_OPENCL});
  allocate_operands();
  DO(dlgpu_stream_synchronize(stream));
}

dlgpu_status queue_add(dlgpu_stream *on, dlgpu_mem to, dlgpu_mem from, uint32_t amount) {
  return DLGPU_LAUNCH(on, held.kernels[0], dlgpu_cover(WORDS, 1, 1), to, from, amount, WORDS);
}

void expect_words(dlgpu_stream *on, dlgpu_mem mem, uint32_t word) {
  static uint32_t words[WORDS];
  memset(words, 0xEE, sizeof words);
  DO(dlgpu_memcpy_dtoh(on, words, mem, sizeof words));
  for (size_t i = 0; i < WORDS; i++)
    if (words[i] != word) fail_run("word %zu is %u, not %u", i, words[i], word);
}

void expect_adding(void) {
  allocate_operands();
  DO(queue_add(stream, held.mems[1], held.mems[0], 41));
  expect_words(stream, held.mems[1], 42);
}

void write_file(const char *path, const char *text) {
  char folder[64] = "";
  const char *slash = strchr(path, '/');
  if (slash) mkdir(memcpy(folder, path, (size_t)(slash - path)), S_IRWXU);
  FILE *file = fopen(path, "w");
  EXPECT(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

const char *read_file(const char *path) {
  static char text[1 << 14];
  FILE *file = fopen(path, "r");
  text[file ? fread(text, 1, sizeof text - 1, file) : 0] = '\0';
  if (file) fclose(file);
  return text;
}
