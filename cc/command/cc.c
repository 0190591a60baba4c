/* `dlgpu cc`: takes nvcc's place in a Makefile. */
#include "command.h"
#include "files.h"
#include "host_compiler.h"
#include "system_calls.h"
#include "texts.h"
#include "unit.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* NULL for a file that goes to the linker. */
static const char *language_of(const request *r, const char *input) {
  const char *ending = strrchr(input, '.') ? strrchr(input, '.') : "";
  if (is_listed(ending, ".o .obj .a .so") || strstr(input, ".so.")) return NULL;
  if (r->language) return r->language;
  if (is_listed(ending, ".cu .c")) return ending + 1;
  if (is_listed(ending, ".cpp .cc .cxx .C")) return "c++";
  exit(misuse(&cc_command, "cannot tell what %s is; say so with -x c, -x c++ or -x cu", input));
}

static void check_inputs(const request *r) {
  for (size_t i = 0; i < r->inputs.count; i++) {
    const char *input = r->inputs.words[i];
    if (access(input, R_OK) != 0) exit(fail("cannot read %s: %s", input, strerror(errno)));
    if ((r->output && is_same_file(input, r->output)) ||
        (r->depfile && is_same_file(input, r->depfile)))
      exit(misuse(&cc_command, "%s is an input, and would be overwritten", input));
    if (!language_of(r, input) && r->goal != LINK && r->goal != ARCHIVE)
      exit(misuse(&cc_command, "%s is only of use for linking", input));
  }
}

static const char *object_of(const char *input) {
  return with_ending(strrchr(input, '/') ? strrchr(input, '/') + 1 : input, ".o");
}

static void compile(const request *r, const char *input, const char *object,
                    const char *dependent) {
  const char *language = language_of(r, input);
  if (strcmp(language, "cu") == 0) {
    compile_cuda(r, input, object, dependent);
    return;
  }
  word_list line = source_command(r, language);
  add_dependency_options(&line, r, dependent);
  run_with(r, line, "-c", input, "-o", object, NULL);
}

static void preprocess(const request *r, const char *input) {
  word_list line = source_command(r, language_of(r, input));
  add_dependency_options(&line, r, object_of(input));
  run_with(r, line, "-E", input, "-o", r->output ? r->output : "-", NULL);
}

static void add_objects(word_list *line, const request *r) {
  for (size_t i = 0; i < r->inputs.count; i++) {
    const char *input = r->inputs.words[i];
    const char *object = language_of(r, input) ? temporary_file(".o") : input;
    if (object != input) compile(r, input, object, object_of(input));
    add_word(line, object);
  }
}

/* A process must have one runtime, or a pointer from one part would be unknown to another. So a
 * shared library offers the whole of it to the program and to other libraries, and stays loaded. */
static void link_program(const request *r) {
  word_list line = host_command(r, true);
  add_objects(&line, r);
  add_words(&line, &r->for_linker);
  if (r->is_shared) add_word(&line, "-shared");
  if (r->is_shared) add_word(&line, "-Wl,-z,nodelete,--whole-archive");
  add_word(&line, scrap_text("%s/libdlgpu-cuda.a", home_folder()));
  run_with(r, line, "-Wl,--no-whole-archive", "-pthread", "-ldl", "-lm", "-o",
           r->output ? r->output : "a.out", NULL);
}

/* ar would add to an archive that exists. */
static void make_archive(const request *r) {
  const char *archive = temporary_file(".a"), *output = r->output ? r->output : "a.a";
  word_list line = {0};
  add_word(&line, "ar");
  add_word(&line, "qcs");
  add_word(&line, archive);
  add_objects(&line, r);
  run_with(r, line, NULL);
  size_t size;
  const char *bytes = read_whole(archive, &size);
  if (!save_file(output, bytes, size)) exit(fail("cannot write %s: %s", output, strerror(errno)));
}

static int run_cc(char **args) {
  request r = parse_request(args);
  check_inputs(&r);
  if (r.goal == TELL_VERSION)
    printf("dlgpu cc %s, for programs of CUDA release 12.0, V12.0.0\n", dlgpu_version());
  if (r.goal == TELL_HOME) puts(home_folder());
  if (r.goal == LINK) link_program(&r);
  if (r.goal == ARCHIVE) make_archive(&r);
  for (size_t i = 0; i < r.inputs.count; i++) {
    const char *input = r.inputs.words[i], *object = r.output ? r.output : object_of(input);
    if (r.goal == COMPILE) compile(&r, input, object, object);
    if (r.goal == PREPROCESS || r.goal == LIST_DEPENDENCIES) preprocess(&r, input);
  }
  return EXIT_SUCCESS;
}

const command cc_command = {
    .name = "cc",
    .synopsis = "[OPTION]... FILE...",
    .summary = "Build a CUDA program as nvcc does, into one binary that runs anywhere",
    .help = "  FILE                 .cu, .cpp, .c, an object or a library\n"
            "  -c, -lib, -shared    make objects, an archive or a shared library\n"
            "  -o OUT               the file to write\n"
            "  -x c|c++|cu          the language of the source files\n"
            "  -D, -U, -I, -include, -std, -O, -g, -w, -l, -L\n"
            "                       as for a C++ compiler\n"
            "  -E, -M, -MM, -MD, -MMD, -MF, -MT, -MP\n"
            "                       preprocess, or list dependencies\n"
            "  -arch, -gencode      the oldest NVIDIA card to make code for\n"
            "  --use_fast_math, --ftz, --fmad, --maxrregcount\n"
            "                       for the kernels\n"
            "  -G                   let a debugger stop in kernels that run on the host\n"
            "  -ccbin COMPILER      the host's compiler; c++ by default\n"
            "  -Xcompiler, -Xlinker options for it, and for the linker\n"
            "  -v                   show the commands that are run\n"
            "  --print-home         show the folder with the headers and the runtime\n"
            "\n"
            "Options that only tune nvcc are accepted, and any other is refused.\n",
    .run = run_cc,
};
