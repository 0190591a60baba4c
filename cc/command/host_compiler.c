#include "host_compiler.h"

#include "system_calls.h"
#include "texts.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* Not CC or CXX, which a Makefile may well have set to this very command. */
static const char *compiler_of(const request *r) {
  const char *named = r->compiler ? r->compiler : getenv("NVCC_CCBIN");
  struct stat facts;
  if (!named || !*named) return "c++";
  return stat(named, &facts) == 0 && S_ISDIR(facts.st_mode) ? scrap_text("%s/g++", named) : named;
}

word_list host_command(const request *r, bool has_options) {
  word_list line = {0};
  add_word(&line, compiler_of(r));
  if (has_options) add_words(&line, &r->for_host);
  if (r->is_shared) add_word(&line, "-fPIC");
  return line;
}

/* CUDA's marks must get through the preprocessor, and programs test whether they are macros. The
 * prelude is found as a system's header, which keeps it from the device's side. */
static void add_cuda_options(word_list *line) {
  static const char *const MARKS[] = {"global",        "device",  "host",        "shared",
                                      "constant",      "managed", "forceinline", "align",
                                      "launch_bounds", NULL};
  for (const char *const *mark = MARKS; *mark; mark++)
    add_word(line, scrap_text("-D__%s__=__%s__", *mark, *mark));
  add_word(line, "-D__CUDACC__");
  add_word(line, "-include");
  add_word(line, "dlgpu_cc/prelude.h");
}

word_list source_command(const request *r, const char *language) {
  static const char *const MACROS[] = {"-D__NVCC__",
                                       "-D__DLGPU_CC__",
                                       "-D__CUDACC_VER_MAJOR__=12",
                                       "-D__CUDACC_VER_MINOR__=0",
                                       "-D__CUDACC_VER_BUILD__=0",
                                       NULL};
  word_list line = host_command(r, true);
  for (const char *const *macro = MACROS; *macro; macro++)
    add_word(&line, *macro);
  bool is_cuda = strcmp(language, "cu") == 0;
  if (r->standard && strcmp(language, "c") != 0) add_word(&line, r->standard);
  add_word(&line, scrap_text("-isystem%s/include", home_folder()));
  if (is_cuda) add_cuda_options(&line);
  add_words(&line, &r->for_preprocessor);
  add_word(&line, "-x");
  add_word(&line, is_cuda ? "c++" : language);
  return line;
}

void add_dependency_options(word_list *line, const request *r, const char *object) {
  if (!r->writes_depfile && r->goal != LIST_DEPENDENCIES) return;
  add_words(line, &r->for_dependencies);
  add_word(line, r->dependent ? "-MT" : "-MQ");
  add_word(line, r->dependent ? r->dependent : object);
  if (!r->depfile && !r->writes_depfile) return;
  add_word(line, "-MF");
  add_word(line, r->depfile ? r->depfile : with_ending(object, ".d"));
}

void run_with(const request *r, word_list line, ...) {
  va_list more;
  va_start(more, line);
  for (const char *word; (word = va_arg(more, const char *));)
    add_word(&line, word);
  va_end(more);
  run_program(&line, r->is_verbose);
}

const char *with_ending(const char *path, const char *ending) {
  const char *dot = strrchr(path, '.');
  size_t length = dot && !strchr(dot, '/') ? (size_t)(dot - path) : strlen(path);
  return scrap_text("%.*s%s", (int)length, path, ending);
}
