/* Building and loading, and the cache. */
#include "sweep.h"

#include <sys/wait.h>
#include <unistd.h>

static dlgpu_source native_add(void) {
  return (dlgpu_source){.text = on_cuda ? ADD_CUDA : ADD_OPENCL};
}

/* Two folders have a header of one name, and only the first one's is right. */
SCENARIO(source_files, ON_BOTH) {
  const char *name = on_cuda ? "main.cu" : "main.cl";
  write_file(name, "\xEF\xBB\xBF#include <add.h>\r\n#include \"extra.h\"\r\n");
  write_file("right/add.h", native_add().text);
  write_file("wrong/add.h", "#error the wrong header\n");
  dlgpu_source source = {.name = name,
                         .options = LIST("-Iright", "-I", "wrong", "-DN=4", "--fast-math"),
                         .headers = (dlgpu_header[]){{"extra.h", "#define EXTRA N\n"}, {0}},
                         .instances = on_cuda ? LIST("&table") : NULL};
  open_context();
  begin_failing();
  build_add(source);
  stop_failing();
  expect_adding();
}

/* The preprocessor has to run before the header is known. */
static void build_with_hidden_header(const char *text) {
  dlgpu_source source = {.name = "main.cl", .text = text, .options = LIST("-DIT=\"add.h\"")};
  write_file("add.h", ADD_OPENCL);
  open_context();
  begin_failing();
  DO(dlgpu_program_build(context, &source, &held.programs[0]));
  open_add();
}

SCENARIO(computed_include, ON_OPENCL) {
  build_with_hidden_header("#include IT\n");
}

/* A header that cannot be read must not pass for one that is not there. */
SCENARIO(computed_has_include, ON_OPENCL) {
  build_with_hidden_header("#if __has_include(IT)\n#include IT\n#endif\n");
}

/* The build fails in any case. If it says that the source is wrong, it must have the log. */
SCENARIO(compile_error, ON_BOTH) {
  dlgpu_source source = {.name = "wrong.cl", .text = "\n#error on purpose\n"};
  open_context();
  begin_failing();
  dlgpu_status status = dlgpu_program_build(context, &source, &held.programs[0]);
  EXPECT(status == DLGPU_ERR_COMPILE || (status != DLGPU_OK && has_failed()));
  EXPECT(strstr(dlgpu_last_error(), "on purpose") || (*dlgpu_last_error() && has_failed()));
}

SCENARIO(loading, ON_CUDA) {
  dlgpu_mem table;
  open_context();
  begin_failing();
  DO(dlgpu_program_load(context, ADD_PTX, strlen(ADD_PTX), &held.programs[0]));
  DO(dlgpu_kernel_create(held.programs[0], "add", &held.kernels[0]));
  DO(dlgpu_program_global(held.programs[0], "table", &table));
  DO(dlgpu_memset(stream, table, 1, BYTES));
  expect_words(stream, table, 0x01010101);
}

/* It has no cubin to read, so the driver is asked for the parameters. */
SCENARIO(fatbin, ON_CUDA) {
  enum { HEADER = 16, ROOM = 1024 };
  struct {
    uint32_t magic;
    uint16_t version, header;
    uint64_t size;
    uint32_t member_kind, member_header;
    uint64_t member_size;
    char ptx[ROOM];
  } file = {0xBA55ED50, 1, HEADER, HEADER + ROOM, 1, HEADER, ROOM, ""};
  memcpy(file.ptx, ADD_PTX, strlen(ADD_PTX));
  open_context();
  begin_failing();
  DO(dlgpu_program_load(context, &file, sizeof file, &held.programs[0]));
  open_add();
  EXPECT(dlgpu_kernel_describe(held.kernels[0])->param_count == 4);
  stop_failing();
  expect_adding();
}

/* The first launch on a slice builds a variant, which the fake does not run. */
SCENARIO(slices, ON_OPENCL) {
  open_workbench();
  begin_failing();
  DO(queue_add(stream, dlgpu_slice(held.mems[1], 4, 8), held.mems[0], 1));
  DO(dlgpu_stream_synchronize(stream));
  EXPECT(fake_last_launch(&fake_opencl).count == 6);
}

static void forget_program(void) {
  dlgpu_kernel_destroy(held.kernels[0]);
  dlgpu_program_destroy(held.programs[0]);
  held.kernels[0] = NULL;
  held.programs[0] = NULL;
}

static uint64_t cache_figure(dlgpu_cache_stat stat) {
  uint64_t figure;
  DO(dlgpu_cache_query(stat, &figure));
  return figure;
}

/* What is stored while steps fail must be right when it is used. */
SCENARIO(cache_store, ON_BOTH) {
  char folder[64];
  unsetenv("DLGPU_CACHE_SIZE");
  open_context();
  begin_failing();
  build_add(native_add());
  forget_program();
  build_add(native_add());
  EXPECT(cache_figure(DLGPU_CACHE_HITS) == 1 || has_failed());
  dlgpu_cache_folder(folder, sizeof folder);
  EXPECT(!strcmp(folder, CACHE_FOLDER) || (!*folder && has_failed()));
  stop_failing();
  expect_adding();
}

static void build_in_another_process(void) {
  pid_t child = fork();
  if (!child) {
    open_context();
    _Exit(dlgpu_program_build(context, (dlgpu_source[]){native_add()}, &held.programs[0]) !=
          DLGPU_OK);
  }
  int status = -1;
  EXPECT(waitpid(child, &status, 0) == child && status == 0);
}

SCENARIO(cache_read, ON_BOTH) {
  unsetenv("DLGPU_CACHE_SIZE");
  bool is_first = !has_failed();
  if (is_first) build_in_another_process();
  open_context();
  begin_failing();
  build_add(native_add());
  EXPECT(cache_figure(DLGPU_CACHE_HITS) == 1 || has_failed());
  uint64_t entries = cache_figure(DLGPU_CACHE_ENTRIES);
  EXPECT(entries >= 1 || !is_first);
  DO(dlgpu_cache_clear());
  stop_failing();
  EXPECT(cache_figure(DLGPU_CACHE_ENTRIES) == 0);
  expect_adding();
}
