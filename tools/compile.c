/* `dlgpu compile`: dlgpu_compile from a shell or a build system. */
#include "command.h"
#include "compile_request.h"
#include "files.h"
#include "generated.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* More than the library takes, so that it is the one to name the limit. */
enum { MOST_INPUT_BYTES = 65 << 20 };

static int save(const char *path, const void *data, size_t size) {
  return save_file(path, data, size) ? EXIT_SUCCESS
                                     : fail("cannot write %s: %s", path, strerror(errno));
}

static int save_c_file(const compile_request *job, const dlgpu_binary *binary) {
  char *text = make_c_file(job->output, job->name, binary, strcmp(job->target, "host") == 0);
  int status = text ? save(job->output, text, strlen(text)) : fail("out of memory");
  free(text);
  return status;
}

static int check_depfile_name(const compile_request *job, const char *path, bool is_output) {
  if (!job->depfile || fits_in_depfile(path, is_output, job->reader)) return EXIT_SUCCESS;
  bool fits_one =
      fits_in_depfile(path, is_output, FOR_MAKE) || fits_in_depfile(path, is_output, FOR_NINJA);
  return fail("a depfile cannot name \"%s\"%s: rename it", path,
              fits_one && job->reader == FOR_BOTH
                  ? " for both Make and Ninja; say which with --depfile-for, or else"
                  : "");
}

/* Which files are sources is known only once they have been read. */
static int check_paths(const compile_request *job, const dlgpu_binary *binary) {
  int status = check_depfile_name(job, job->output, true);
  const char *path;
  for (size_t i = 0; status == EXIT_SUCCESS && (path = dlgpu_binary_file(binary, i)); i++) {
    if (is_same_file(path, job->output) || (job->depfile && is_same_file(path, job->depfile)))
      return misuse(&compile_command, "%s is a source, and would be overwritten", path);
    status = check_depfile_name(job, path, false);
  }
  return status;
}

static int write_files(const compile_request *job, const dlgpu_binary *binary) {
  int status = check_paths(job, binary);
  if (status == EXIT_SUCCESS && job->depfile) {
    const char *rule = make_depfile(job->output, binary, job->reader);
    status = save(job->depfile, rule, strlen(rule));
  }
  if (status != EXIT_SUCCESS) return status;
  if (job->wants_c) return save_c_file(job, binary);
  size_t size;
  const void *data = dlgpu_binary_data(binary, &size);
  if (strcmp(job->output, "-") != 0) return save(job->output, data, size);
  fwrite(data, 1, size, stdout);
  return EXIT_SUCCESS;
}

/* No compiler runs for this target, so nothing else would notice a lost or mistyped option. */
static void warn_of_lost_options(const compile_request *job) {
  for (size_t i = 0; i < job->options.count; i++)
    if (!strchr("DUI", job->options.words[i][1]) && !strstr(job->options.words[i], "--dump-after"))
      fprintf(stderr, "warning: %s is left to a compiler, and OpenCL C text holds no options\n",
              job->options.words[i]);
}

static int deliver(const compile_request *job, const dlgpu_binary *binary) {
  const char *warnings = dlgpu_binary_log(binary);
  if (*warnings)
    fprintf(stderr, "%s%s", warnings, warnings[strlen(warnings) - 1] == '\n' ? "" : "\n");
  if (strcmp(job->target, "opencl") == 0) warn_of_lost_options(job);
  int status = write_files(job, binary);
  if (status != EXIT_SUCCESS) return status;

  bool to_stdout = strcmp(job->output, "-") == 0;
  for (size_t i = 0; i < job->instances.count; i++) {
    const char *instance = job->instances.words[i];
    const char *symbol = dlgpu_binary_lowered_name(binary, instance);
    if (symbol) fprintf(to_stdout ? stderr : stdout, "%s\t%s\n", instance, symbol);
  }
  return EXIT_SUCCESS;
}

static int read_standard_input(dlgpu_source *source) {
  char *text = scrap(MOST_INPUT_BYTES + 1); /* the system backs only the pages that are used */
  size_t size = fread(text, 1, MOST_INPUT_BYTES, stdin);
  if (ferror(stdin)) return fail("cannot read standard input: %s", strerror(errno));
  if (strlen(text) != size)
    return fail("standard input holds a zero byte; if it is UTF-16, name the file instead");
  source->name = "stdin";
  source->text = text;
  return EXIT_SUCCESS;
}

static int run_compile(char **args) {
  compile_request job;
  int status = parse_compile_request(args, &job);
  if (status != EXIT_SUCCESS) return status;
  dlgpu_source source = {.name = job.input,
                         .language = job.language,
                         .options = job.options.words,
                         .instances = job.instances.words};
  if (strcmp(job.input, "-") == 0) status = read_standard_input(&source);
  if (status != EXIT_SUCCESS) return status;
  dlgpu_binary *binary;
  dlgpu_status compiled = dlgpu_compile(&source, job.target, &binary);
  if (compiled != DLGPU_OK) return fail_with(compiled);
  status = deliver(&job, binary);
  dlgpu_binary_destroy(binary);
  return status;
}

const command compile_command = {
    .name = "compile",
    .synopsis = "FILE --target TARGET [OPTION]... [-o OUT]",
    .summary = "Compile OpenCL C or CUDA C++, with no device or driver",
    .help =
        "  FILE                 the kernel's source, or - for standard input\n"
        "  -x cu, -x cl         its language, where neither its name nor its text tells\n"
        "  --target bundle      one file for any device: the source, and PTX if NVRTC is here\n"
        "  --target bundle:sm_75,sm_90\n"
        "                       the same, with those cubins\n"
        "  --target compute_75  PTX, for that architecture and later ones; needs NVRTC\n"
        "  --target sm_90       a cubin, for that architecture; needs NVRTC\n"
        "  --target opencl      OpenCL C, with its headers and macros written in\n"
        "  --target host        C to link into a program, which then needs no compiler on the "
        "host\n"
        "  -arch ARCH           that target, or a bundle with it; must agree with --target\n"
        "  --emit-source        the CUDA C++ that NVRTC would be given\n"
        "  --dump-after PASS    the translator's tree after that pass, or after \"parse\"\n"
        "  -o OUT               the file to write, or - for standard output, where text goes by\n"
        "                       default; NAME.h or NAME.c is a C array, of a bundle unless\n"
        "                       --target says otherwise\n"
        "  --name NAME          of that array, whose size is NAME_size; or of the host's code\n"
        "  --depfile FILE       list the files that were read, for Make and Ninja\n"
        "  --depfile-for TOOL   make or ninja, for a path that the two spell differently\n"
        "  -D NAME[=VALUE], -U NAME, -I FOLDER\n"
        "                       as for a C compiler\n"
        "  --instance EXPR      instantiate a template, such as 'scale<float>'; print its symbol\n"
        "\n"
        "Options for the host's code, such as -O3, -g, -Wall and -c, change nothing.\n"
        "Any other option is the compiler's, and is one word: --fast-math, -cl-mad-enable,\n"
        "--maxrregcount=32. If the compile fails, OUT is left as it was.\n",
    .run = run_compile,
};
