/* `dlgpu compile`: dlgpu_compile from a shell or a build system. */
#include "command.h"
#include "files.h"
#include "generated.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Each list has room for every argument and a final NULL. */
typedef struct {
  const char *input, *output, *target, *name, *depfile;
  bool emit_source;
  char **options; /* owned, and so is each one */
  const char **instances;
  size_t option_count, instance_count;
} request;

/* The library takes "-I" and "folder" as one option. */
static int add_option(request *job, const char *head, const char *tail) {
  char *option;
  if (asprintf(&option, "%s%s", head, tail) < 0) return fail("out of memory");
  job->options[job->option_count++] = option;
  return EXIT_SUCCESS;
}

static int set_once(const char **slot, const char *what, const char *value) {
  if (*slot) return misuse(&compile_command, "\"%s\" is a second %s", value, what);
  *slot = value;
  return EXIT_SUCCESS;
}

static int take_value(request *job, const char *name, const char *value) {
  if (!value || !*value) return misuse(&compile_command, "%s needs a value", name);
  if (strcmp(name, "--target") == 0) return set_once(&job->target, "target", value);
  if (strcmp(name, "-o") == 0) return set_once(&job->output, "output file", value);
  if (strcmp(name, "--name") == 0) return set_once(&job->name, "name", value);
  if (strcmp(name, "--depfile") == 0) return set_once(&job->depfile, "depfile", value);
  if (strcmp(name, "--instance") != 0) return add_option(job, name, value);
  job->instances[job->instance_count++] = value;
  return EXIT_SUCCESS;
}

/* Takes one argument, or two where the second is the first's value, and moves past them. */
static int take_argument(request *job, char ***next) {
  static const char *const WITH_VALUE[] = {"--target", "--instance", "--name", "--depfile", "-o",
                                           "-D",       "-U",         "-I",     NULL};
  const char *arg = *(*next)++;
  for (const char *const *name = WITH_VALUE; *name; name++) {
    size_t length = strlen(*name);
    if (strncmp(arg, *name, length) != 0) continue;
    if (arg[length] == '\0') return take_value(job, *name, *(*next)++);
    if (arg[length] == '=') return take_value(job, *name, arg + length + 1);
  }
  if (*arg != '-') return set_once(&job->input, "input file", arg);
  if (strcmp(arg, "--emit-source") != 0) return add_option(job, arg, "");
  job->emit_source = true;
  return EXIT_SUCCESS;
}

static bool wants_c(const request *job) {
  const char *extension = job->output ? strrchr(job->output, '.') : NULL;
  return !job->emit_source && extension && (!strcmp(extension, ".h") || !strcmp(extension, ".c"));
}

static int parse(request *job, char **args) {
  while (*args) {
    int status = take_argument(job, &args);
    if (status != EXIT_SUCCESS) return status;
  }
  if (job->emit_source) {
    /* What the target "opencl" gives is source already. */
    if (!job->target || strcmp(job->target, "opencl") != 0) job->target = "cuda";
    if (!job->output) job->output = "-";
  }
  if (!job->target && wants_c(job)) job->target = "bundle";
  return EXIT_SUCCESS;
}

static const char *find_flaw(const request *job) {
  if (!job->input) return "name the file to compile";
  if (!job->target) return "give --target, such as bundle, sm_90 or opencl";
  if (!job->output) return "give -o FILE, or -o - for standard output";
  if (job->name && !wants_c(job)) return "--name is for an output that ends in .h or .c";
  if (job->name && !is_usable_name(job->name))
    return "the name must be an identifier that C and C++ leave free";
  if (job->depfile && !strcmp(job->output, "-")) return "--depfile needs an output file";
  if (job->depfile &&
      (!strcmp(job->depfile, job->output) || is_same_file(job->depfile, job->output)))
    return "the depfile is the output file";
  return is_same_file(job->input, job->output) ? "the output is the input file" : NULL;
}

static int save(const char *path, const void *data, size_t size) {
  return save_file(path, data, size) ? EXIT_SUCCESS
                                     : fail("cannot write %s: %s", path, strerror(errno));
}

static int save_and_free(const char *path, char *text) {
  int status = text ? save(path, text, strlen(text)) : fail("out of memory");
  free(text);
  return status;
}

/* Which files are sources is known only once they have been read. */
static int check_paths(const request *job, const dlgpu_binary *binary) {
  const char *path = job->output;
  for (size_t i = 0; path; path = dlgpu_binary_file(binary, i++)) {
    if (i &&
        (is_same_file(path, job->output) || (job->depfile && is_same_file(path, job->depfile))))
      return misuse(&compile_command, "%s is a source, and would be overwritten", path);
    if (job->depfile && !fits_in_depfile(path))
      return fail("a depfile cannot name \"%s\": rename it", path);
  }
  return EXIT_SUCCESS;
}

static int write_files(const request *job, const dlgpu_binary *binary) {
  int status = check_paths(job, binary);
  if (status == EXIT_SUCCESS && job->depfile)
    status = save_and_free(job->depfile, make_depfile(job->output, binary));
  if (status != EXIT_SUCCESS) return status;
  if (wants_c(job)) return save_and_free(job->output, make_c_array(job->output, job->name, binary));
  size_t size;
  const void *data = dlgpu_binary_data(binary, &size);
  if (strcmp(job->output, "-") != 0) return save(job->output, data, size);
  fwrite(data, 1, size, stdout);
  return EXIT_SUCCESS;
}

static int deliver(const request *job, const dlgpu_binary *binary) {
  const char *warnings = dlgpu_binary_log(binary);
  if (*warnings)
    fprintf(stderr, "%s%s", warnings, warnings[strlen(warnings) - 1] == '\n' ? "" : "\n");
  int status = write_files(job, binary);
  if (status != EXIT_SUCCESS) return status;

  bool to_stdout = strcmp(job->output, "-") == 0;
  for (const char *const *instance = job->instances; *instance; instance++) {
    const char *symbol = dlgpu_binary_lowered_name(binary, *instance);
    if (symbol) fprintf(to_stdout ? stderr : stdout, "%s\t%s\n", *instance, symbol);
  }
  return EXIT_SUCCESS;
}

static int compile(const request *job) {
  const char *flaw = find_flaw(job);
  if (flaw) return misuse(&compile_command, "%s", flaw);
  dlgpu_source source = {.name = job->input,
                         .options = (const char *const *)job->options,
                         .instances = job->instances};
  dlgpu_binary *binary;
  dlgpu_status compiled = dlgpu_compile(&source, job->target, &binary);
  if (compiled != DLGPU_OK) return fail_with(compiled);
  int status = deliver(job, binary);
  dlgpu_binary_destroy(binary);
  return status;
}

static int run_compile(char **args) {
  size_t count = 0;
  while (args[count])
    count++;
  request job = {.options = calloc(count + 1, sizeof *job.options),
                 .instances = calloc(count + 1, sizeof *job.instances)};
  int status = job.options && job.instances ? parse(&job, args) : fail("out of memory");
  if (status == EXIT_SUCCESS) status = compile(&job);
  for (size_t i = 0; i < job.option_count; i++)
    free(job.options[i]);
  free(job.options);
  free(job.instances);
  return status;
}

const command compile_command = {
    .name = "compile",
    .synopsis = "FILE --target TARGET [OPTION]... -o OUT",
    .summary = "Compile OpenCL C or CUDA C++, with no device or driver",
    .help =
        "  --target bundle      one file for any device: the source, and PTX if NVRTC is here\n"
        "  --target bundle:sm_75,sm_90\n"
        "                       the same, with those cubins\n"
        "  --target compute_75  PTX, for that architecture and later ones; needs NVRTC\n"
        "  --target sm_90       a cubin, for that architecture; needs NVRTC\n"
        "  --target opencl      OpenCL C, with its headers and macros written in\n"
        "  --emit-source        the CUDA C++ that NVRTC would be given, on standard output or OUT\n"
        "  -o OUT               the file to write, or - for standard output; NAME.h or NAME.c\n"
        "                       is a C array, of a bundle unless --target says otherwise\n"
        "  --name NAME          of that array; its size is NAME_size\n"
        "  --depfile FILE       list the files that were read, for Make or Ninja\n"
        "  -D NAME[=VALUE], -U NAME, -I FOLDER\n"
        "                       as for a C compiler\n"
        "  --instance EXPR      instantiate a template, such as 'scale<float>'; print its symbol\n"
        "\n"
        "Any other option is the compiler's, and is one word: --fast-math, -cl-mad-enable,\n"
        "--maxrregcount=32. If the compile fails, OUT is left as it was.\n",
    .run = run_compile,
};
