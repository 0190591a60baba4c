#include "options.h"

#include "command.h"
#include "system_calls.h"
#include "texts.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct {
  const char *names; /* the first is the one that `take` is told */
  bool has_value;
  void (*take)(request *r, const char *name, const char *value);
} option;

static void parse(request *r, const char *const *args);

/* nvcc splits a list at its commas, and leaves spaces and quotes to a shell. */
static word_list split(const char *text, const char *separators) {
  word_list parts = {0};
  char *part = scrap(strlen(text) + 1), *end = part;
  for (char quote = 0;; text++) {
    if (!*text || (!quote && strchr(separators, *text))) {
      if (end > part) add_word(&parts, part);
      if (!*text) return parts;
      part = ++end;
    } else if (quote ? *text == quote : *text == '"' || *text == '\'') {
      quote = (char)(quote ? 0 : *text);
    } else {
      text += text[0] == '\\' && text[1] == ',';
      *end++ = *text;
    }
  }
}

/* ---- What each option does ---- */

static void ignore(request *r, const char *name, const char *value) {
  (void)r, (void)name, (void)value;
}

static void set_goal(request *r, const char *name, const char *value) {
  static const char *const NAMES[] = {[LINK] = "-link",
                                      [COMPILE] = "-c",
                                      [ARCHIVE] = "-lib",
                                      [PREPROCESS] = "-E",
                                      [TELL_VERSION] = "-V",
                                      [LIST_DEPENDENCIES] = "-M -MM",
                                      [TELL_HOME] = "--print-home"};
  (void)value;
  for (goal each = LINK; each <= TELL_HOME; each++)
    if (is_listed(name, NAMES[each])) r->goal = each;
  if (r->goal == LIST_DEPENDENCIES) add_word(&r->for_dependencies, name);
}

static void set_text(request *r, const char *name, const char *value) {
  if (is_listed(name, "-o")) r->output = value;
  if (is_listed(name, "-ccbin")) r->compiler = value;
  if (is_listed(name, "-std")) r->standard = scrap_text("-std=%s", value);
  if (is_listed(name, "-MF")) r->depfile = value;
  if (is_listed(name, "-MT")) r->dependent = value;
}

static void set_flag(request *r, const char *name, const char *value) {
  (void)value;
  r->is_shared |= is_listed(name, "-shared");
  r->is_verbose |= is_listed(name, "-v");
  r->is_quiet |= is_listed(name, "-w");
  r->debugs_kernels |= is_listed(name, "-G");
  r->writes_depfile |= is_listed(name, "-MD -MMD");
  if (is_listed(name, "-MD -MMD -MP")) add_word(&r->for_dependencies, name);
  if (is_listed(name, "-w -g -pg -pthread")) add_word(&r->for_host, name);
}

static void set_language(request *r, const char *name, const char *value) {
  if (!is_listed(value, "c c++ cu")) exit(misuse(&cc_command, "%s takes c, c++ or cu", name));
  r->language = value;
}

static void set_optimization(request *r, const char *name, const char *value) {
  add_word(&r->for_host, scrap_text("%s%s", name, value));
}

/* Newer cards run the oldest one's PTX. */
static void add_architectures(request *r, const char *name, const char *value) {
  if (is_listed(value, "native all all-major")) return;
  const char *at = strchr(value, '_');
  if (!at) exit(misuse(&cc_command, "%s %s names no architecture, such as sm_90", name, value));
  for (char *end; at; at = strchr(end, '_')) {
    int arch = (int)strtol(at + 1, &end, 10);
    if (arch <= 0 || (r->arch && r->arch <= arch)) continue;
    r->arch = arch;
    r->arch_suffix = *end == 'a' ? "a" : *end == 'f' ? "f" : "";
  }
}

static void add_macro(request *r, const char *name, const char *value) {
  add_word(&r->for_preprocessor, name);
  add_word(&r->for_preprocessor, value);
}

/* The toolkit's headers would hide ours. Kernels in a system's header would be left out, so
 * -isystem is -I here. */
static void add_folders(request *r, const char *name, const char *value) {
  word_list folders = split(value, ",");
  (void)name;
  for (size_t i = 0; i < folders.count; i++)
    if (access(scrap_text("%s/cuda_runtime_api.h", folders.words[i]), F_OK) != 0)
      add_macro(r, "-I", folders.words[i]);
}

/* Our runtime stands in for NVIDIA's libraries, and whatever it lacks is an undefined name. */
static void add_for_linker(request *r, const char *name, const char *value) {
  word_list parts = split(value, is_listed(name, "-Xlinker") ? ", " : ",");
  for (size_t i = 0; i < parts.count; i++) {
    if (is_listed(name, "-l") &&
        is_listed(parts.words[i], "cuda cudart cudart_static cudadevrt cublas cublasLt curand "
                                  "nvToolsExt nvidia-ml"))
      continue;
    add_word(&r->for_linker, name);
    add_word(&r->for_linker, parts.words[i]);
  }
}

static void add_for_host(request *r, const char *name, const char *value) {
  word_list parts = split(value, starts_with(value, "-Wl,") ? " " : ", ");
  (void)name;
  add_words(&r->for_host, &parts);
}

static void add_for_device(request *r, const char *name, const char *value) {
  add_word(&r->for_device, value ? scrap_text("%s=%s", name, value) : name);
}

static void read_options_file(request *r, const char *name, const char *value) {
  static int depth;
  if (++depth > 16) exit(misuse(&cc_command, "%s: files name each other without end", name));
  word_list words = split(read_whole(value, NULL), " \t\r\n");
  if (words.count) parse(r, words.words);
  depth--;
}

static const option OPTIONS[] = {
    {"-c --compile -dc --device-c", false, set_goal},
    {"-link --link", false, set_goal},
    {"-lib --lib", false, set_goal},
    {"-E --preprocess", false, set_goal},
    {"-M --generate-dependencies", false, set_goal},
    {"-MM --generate-nonsystem-dependencies", false, set_goal},
    {"-V --version", false, set_goal},
    {"--print-home", false, set_goal},
    {"-o --output-file", true, set_text},
    {"-ccbin --compiler-bindir", true, set_text},
    {"-std --std", true, set_text},
    {"-MF --dependency-output", true, set_text},
    {"-MT --dependency-target-name", true, set_text},
    {"-MD --generate-dependencies-with-compile", false, set_flag},
    {"-MMD --generate-nonsystem-dependencies-with-compile", false, set_flag},
    {"-MP --generate-dependency-targets", false, set_flag},
    {"-shared --shared", false, set_flag},
    {"-v --verbose", false, set_flag},
    {"-w --disable-warnings", false, set_flag},
    {"-g --debug", false, set_flag},
    {"-G --device-debug", false, set_flag},
    {"-pg --profile", false, set_flag},
    {"-pthread", false, set_flag},
    {"-x --x", true, set_language},
    {"-O --optimize", true, set_optimization},
    {"-arch --gpu-architecture -gencode --generate-code -code --gpu-code", true, add_architectures},
    {"-D --define-macro", true, add_macro},
    {"-U --undefine-macro", true, add_macro},
    {"-include --pre-include", true, add_macro},
    {"-I --include-path -isystem --system-include", true, add_folders},
    {"-l --library", true, add_for_linker},
    {"-L --library-path", true, add_for_linker},
    {"-Xlinker --linker-options", true, add_for_linker},
    {"-Xcompiler --compiler-options", true, add_for_host},
    {"--fast-math --use_fast_math -use_fast_math", false, add_for_device},
    {"--ftz -ftz", true, add_for_device},
    {"--fmad -fmad", true, add_for_device},
    {"--maxrregcount -maxrregcount", true, add_for_device},
    {"-optf --options-file", true, read_options_file},
    /* These change how nvcc itself works, or only allow what is always allowed here. */
    {"-lineinfo --generate-line-info -m64 --m64 -expt-relaxed-constexpr "
     "--expt-relaxed-constexpr -extended-lambda --extended-lambda -expt-extended-lambda "
     "--expt-extended-lambda -Wno-deprecated-gpu-targets --Wno-deprecated-gpu-targets "
     "-Wno-deprecated-declarations -Wreorder -res-usage --resource-usage -restrict --restrict "
     "-allow-unsupported-compiler --allow-unsupported-compiler -extra-device-vectorization "
     "--extra-device-vectorization -src-in-ptx --source-in-ptx -dlto -keep --keep "
     "-forward-unknown-to-host-compiler --forward-unknown-to-host-compiler",
     false, ignore},
    {"-rdc --relocatable-device-code -cudart --cudart -default-stream --default-stream -Xptxas "
     "--ptxas-options -Xcudafe -Xfatbin -Xnvlink --nvlink-options -t --threads -Werror --Werror "
     "-diag-suppress --diag-suppress -prec-div --prec-div -prec-sqrt --prec-sqrt -m --machine "
     "-split-compile --split-compile",
     true, ignore}};

/* ---- Reading the line ---- */

static const option *option_called(const char *name) {
  for (const option *each = OPTIONS; each < OPTIONS + sizeof OPTIONS / sizeof *OPTIONS; each++)
    if (is_listed(name, each->names)) return each;
  return NULL;
}

/* A value follows as the next word, after an =, or right after a single letter. */
static const option *find_option(const char *arg, const char **value) {
  const char *name = scrap_text("%.*s", (int)strcspn(arg, "="), arg);
  const option *found = option_called(name);
  *value = arg[strlen(name)] ? arg + strlen(name) + 1 : NULL;
  if (found) return found->has_value || !*value ? found : NULL;
  if (!arg[1] || !strchr("DUILlOo", arg[1])) return NULL;
  *value = arg + 2;
  return option_called(scrap_text("%.2s", arg));
}

static void parse(request *r, const char *const *args) {
  while (*args) {
    const char *arg = *args++, *value;
    if (*arg != '-') {
      add_word(&r->inputs, arg);
      continue;
    }
    const option *found = find_option(arg, &value);
    if (!found)
      exit(misuse(&cc_command,
                  "cc does not take %s; -Xcompiler passes an option to the host's compiler", arg));
    if (found->has_value && !value && !(value = *args++))
      exit(misuse(&cc_command, "%s needs a value", arg));
    found->take(r, scrap_text("%.*s", (int)strcspn(found->names, " "), found->names), value);
  }
}

request parse_request(char **args) {
  request r = {0};
  parse(&r, (const char *const *)args);
  if (r.goal == TELL_VERSION || r.goal == TELL_HOME) return r;
  if (!r.inputs.count) exit(misuse(&cc_command, "name the files to compile or link"));
  if (r.output && r.inputs.count > 1 && r.goal != LINK && r.goal != ARCHIVE)
    exit(misuse(&cc_command, "-o names one file, but each input makes one"));
  return r;
}
