#include "compile_request.h"

#include "command.h"
#include "files.h"
#include "generated.h"

#include <stdlib.h>
#include <string.h>

/* The request, and the arguments that only go into making it. */
typedef struct {
  compile_request *job;
  const char *arch, *language, *reader;
  bool emit_source, dumps_tree;
} parser;

static const char *const WITH_VALUE[] = {"--target",
                                         "-arch",
                                         "--gpu-architecture",
                                         "-o",
                                         "--name",
                                         "--depfile",
                                         "--depfile-for",
                                         "-x",
                                         "--instance",
                                         "--dump-after",
                                         "-std",
                                         "--std",
                                         "-maxrregcount",
                                         "--maxrregcount",
                                         "-D",
                                         "-U",
                                         "-I",
                                         NULL};

/* Build systems give these to every compiler. As with nvcc they are about the host's code, of which
 * there is none here: a kernel is always optimised, and its warnings are always on. */
static const char *const FOR_THE_HOST[] = {
    "-c",      "-O",         "-O0",       "-O1",   "-O2",   "-O3",   "-Os",   "-Oz",
    "-Og",     "-g",         "-g0",       "-g1",   "-g2",   "-g3",   "-ggdb", "-Wall",
    "-Wextra", "-Wpedantic", "-pedantic", "-fPIC", "-fpic", "-pipe", NULL};

static bool is(const char *word, const char *other) {
  return word && strcmp(word, other) == 0;
}

static bool starts_with(const char *word, const char *start) {
  return strncmp(word, start, strlen(start)) == 0;
}

static int set_once(const char **slot, const char *what, const char *value) {
  if (*slot) return misuse(&compile_command, "\"%s\" is a second %s", value, what);
  *slot = value;
  return EXIT_SUCCESS;
}

static int take_value(parser *p, const char *name, const char *value) {
  compile_request *job = p->job;
  if (!value || !*value) return misuse(&compile_command, "%s needs a value", name);
  if (is(name, "--target")) return set_once(&job->target, "target", value);
  if (is(name, "-arch") || is(name, "--gpu-architecture"))
    return is(p->arch, value) ? EXIT_SUCCESS : set_once(&p->arch, "architecture", value);
  if (is(name, "-o")) return set_once(&job->output, "output file", value);
  if (is(name, "--name")) return set_once(&job->name, "name", value);
  if (is(name, "--depfile")) return set_once(&job->depfile, "depfile", value);
  if (is(name, "--depfile-for")) return set_once(&p->reader, "build tool", value);
  if (is(name, "-x")) return set_once(&p->language, "language", value);
  p->dumps_tree |= is(name, "--dump-after");
  /* The library takes an option and its value as one word. */
  if (is(name, "--instance"))
    add_word(&job->instances, value);
  else
    add_word(&job->options, scrap_text("%s%s%s", name, name[2] ? "=" : "", value));
  return EXIT_SUCCESS;
}

/* Takes one argument, or two where the second is the first's value, and moves past them. */
static int take_argument(parser *p, char ***next) {
  const char *arg = *(*next)++;
  for (const char *const *name = WITH_VALUE; *name; name++) {
    if (!starts_with(arg, *name)) continue;
    const char *rest = arg + strlen(*name);
    if (*rest == '\0') return take_value(p, *name, *(*next)++);
    if (*rest == '=') return take_value(p, *name, rest + 1);
  }
  if (*arg != '-' || is(arg, "-")) return set_once(&p->job->input, "input file", arg);
  /* Some of NVRTC's own options start with "-opt". */
  if (starts_with(arg, "-o") && !starts_with(arg, "-opt")) return take_value(p, "-o", arg + 2);
  for (const char *const *flag = FOR_THE_HOST; *flag; flag++)
    if (is(arg, *flag)) return EXIT_SUCCESS;
  if (is(arg, "--emit-source"))
    p->emit_source = true;
  else
    add_word(&p->job->options, arg);
  return EXIT_SUCCESS;
}

static const char *read_language(const char *word, dlgpu_language *out) {
  if (is(word, "cu") || is(word, "cuda")) *out = DLGPU_LANGUAGE_CUDA;
  if (is(word, "cl") || is(word, "opencl")) *out = DLGPU_LANGUAGE_OPENCL;
  return word && *out == DLGPU_LANGUAGE_DETECT ? "-x takes cu or cl" : NULL;
}

static const char *read_reader(const char *word, compile_request *job) {
  if (is(word, "make")) job->reader = FOR_MAKE;
  if (is(word, "ninja")) job->reader = FOR_NINJA;
  if (word && job->reader == FOR_BOTH) return "--depfile-for takes make or ninja";
  return word && !job->depfile ? "--depfile-for needs --depfile" : NULL;
}

static bool is_for_cuda(const char *target) {
  return is(target, "cuda") || starts_with(target, "sm_") || starts_with(target, "compute_") ||
         starts_with(target, "bundle");
}

static bool bundle_lists(const char *target, const char *arch) {
  return starts_with(target, "bundle:") &&
         strstr(scrap_text(",%s,", target + strlen("bundle:")), scrap_text(",%s,", arch));
}

static bool is_opencl_c(const compile_request *job) {
  if (job->language) return job->language == DLGPU_LANGUAGE_OPENCL;
  return job->input && is(strrchr(job->input, '.'), ".cl");
}

/* An architecture stands in for a missing target, or completes a bundle's. Beside any other target
 * it stays an option, and the library refuses it if the two disagree. */
static void choose_target(const parser *p) {
  compile_request *job = p->job;
  if (!job->target && p->dumps_tree) job->target = is_opencl_c(job) ? "cuda" : "opencl";
  if (!job->target && job->wants_c) job->target = "bundle";
  if (p->arch && !job->target)
    job->target = p->arch;
  else if (p->arch && is(job->target, "bundle"))
    job->target = scrap_text("bundle:%s", p->arch);
  else if (p->arch && !bundle_lists(job->target, p->arch))
    add_word(&job->options, scrap_text("-arch=%s", p->arch));
  /* What the target "opencl" gives is source already, and a mistaken one is left to be refused. */
  if (p->emit_source && (!job->target || is_for_cuda(job->target))) job->target = "cuda";
}

static bool names_c_file(const char *path) {
  const char *extension = path ? strrchr(path, '.') : NULL;
  return is(extension, ".h") || is(extension, ".c");
}

static bool gives_bytes(const char *target) {
  return starts_with(target, "sm_") || starts_with(target, "bundle");
}

static const char *find_flaw(const compile_request *job) {
  if (!job->input) return "name the file to compile, or - for standard input";
  if (!job->target) return "give --target, such as bundle, sm_90 or opencl";
  if (!job->output) return "this target is not text: give -o FILE, or -o - for standard output";
  if (is(job->target, "host") && is(strrchr(job->output, '.'), ".h"))
    return "the code for the host goes in a .c file";
  if (job->name && !job->wants_c) return "--name is for an output that ends in .h or .c";
  if (job->name && !is_usable_name(job->name))
    return "the name must be an identifier that C and C++ leave free";
  if (job->depfile && is(job->output, "-")) return "--depfile needs an output file";
  if (job->depfile && (is(job->depfile, job->output) || is_same_file(job->depfile, job->output)))
    return "the depfile is the output file";
  bool are_files = !is(job->input, "-") && !is(job->output, "-");
  return are_files && is_same_file(job->input, job->output) ? "the output is the input file" : NULL;
}

int parse_compile_request(char **args, compile_request *out) {
  *out = (compile_request){0};
  parser p = {.job = out};
  while (*args) {
    int status = take_argument(&p, &args);
    if (status != EXIT_SUCCESS) return status;
  }
  out->wants_c = !p.emit_source && names_c_file(out->output);
  const char *flaw = read_language(p.language, &out->language);
  choose_target(&p);
  if (!out->output && out->target && !gives_bytes(out->target)) out->output = "-";
  if (!flaw) flaw = read_reader(p.reader, out);
  if (!flaw) flaw = find_flaw(out);
  return flaw ? misuse(&compile_command, "%s", flaw) : EXIT_SUCCESS;
}
