/* Builds a program after the macros that mend its driver's built-in functions. The program may have
 * its own use for those names, perhaps in a branch that is not compiled. Only the driver knows, so
 * it is asked, and no remedy is left out unless the program cannot need it. */
#include "base/log.h"
#include "opencl/driver.h"
#include "opencl/mending.h"

#include <stdio.h>

/* Goes before a name in the copies of the program that the driver is asked about. */
#define RENAMED "dlgpu_renamed_"

#define FOR_EACH_TAKEN(name, mending) \
  for (const char *(name) = dlg_text_get(&(mending)->taken); *(name); (name) += strlen(name) + 1)

typedef struct job {
  const dlg_driver_context *context;
  const char *options;
  dlg_compiled *compiled;
  dlg_mending mending;
  dlg_prefaced texts;
  dlg_text macros; /* the taken names of which the program makes macros, with spaces between */
} job;

bool dlg_take_name(dlg_mending *mending, const char *name) {
  if (dlg_is_listed(name, dlg_text_get(&mending->own))) return false;
  if (strstr(mending->text, name) && dlg_opencl_find_name(mending->text, name))
    dlg_text_append(&mending->taken, name, strlen(name) + 1);
  return true;
}

bool dlg_take_mentioned(dlg_mending *mending, const char *name) {
  return dlg_mentions(mending, name) && dlg_take_name(mending, name);
}

/* ---- The program's text ---- */

static const char *next_token(const char *at) {
  return dlg_opencl_skip_blanks(dlg_opencl_skip_token(at));
}

static bool has_directive(const char *text, const char *directive, const char *name) {
  for (const char *at = text; (at = dlg_opencl_find_name(at, directive)); at = next_token(at))
    if (dlg_opencl_is_name(next_token(at), name)) return true;
  return false;
}

static bool is_always_called(const char *text, const char *name) {
  for (const char *at = text; (at = dlg_opencl_find_name(at, name)); at = next_token(at))
    if (*next_token(at) != '(') return false;
  return true;
}

/* `names` have spaces between them. A macro would not do, since the program may undefine it. */
static void add_renamed(dlg_text *out, const char *text, const char *names) {
  for (const char *end; *text; text = end) {
    end = dlg_opencl_skip_token(text);
    char word[DLG_LONGEST_BUILT_IN] = "";
    if (dlg_is_word_char(*text)) snprintf(word, sizeof word, "%.*s", (int)(end - text), text);
    if (*word && dlg_is_listed(word, names)) dlg_text_add(out, RENAMED);
    dlg_text_append(out, text, (size_t)(end - text));
  }
}

/* Releases the text. `out` is NULL if it does not compile. */
static dlgpu_status try_out(const job *j, dlg_text *text, dlg_text *log, cl_program *out) {
  const char *quiet = dlg_arena_format(&j->compiled->arena, "%s -w", j->options);
  *out = NULL;
  dlgpu_status status = text->failed || !quiet
                            ? dlg_no_memory()
                            : dlg_opencl_compile(j->context, text->data, quiet, log, out);
  dlg_text_release(text);
  return status == DLGPU_ERR_COMPILE ? DLGPU_OK : status;
}

/* ---- Which names are the program's macros ---- */

/* A kernel marks each name that is a macro after the program. Where the driver has made it one
 * before, that kernel gets another name. */
static void write_with_marks(const dlg_mending *mending, dlg_text *out) {
  dlg_text marks = {0};
  FOR_EACH_TAKEN(name, mending) {
    if (!has_directive(mending->text, "define", name)) continue;
    dlg_text_format(out, "#ifdef %s\n#define dlgpu_has_%s dlgpu_had_%s\n#endif\n", name, name,
                    name);
    dlg_text_format(&marks, "#ifdef %s\n__kernel void dlgpu_has_%s(int dlgpu_unused) {}\n#endif\n",
                    name, name);
  }
  if (marks.length) dlg_text_format(out, "%s\n\n%s", mending->text, marks.data);
  out->failed |= marks.failed;
  dlg_text_release(&marks);
}

static dlgpu_status note_if_marked(job *j, cl_program program, const char *name) {
  const char *mark = dlg_arena_format(&j->compiled->arena, "dlgpu_has_%s", name);
  if (!mark) return dlg_no_memory();
  cl_int code;
  cl_kernel kernel = dlg_cl.clCreateKernel(program, mark, &code);
  if (code == CL_INVALID_KERNEL_NAME) return DLGPU_OK;
  DLG_TRY(dlg_opencl_check("clCreateKernel", code));
  dlg_cl.clReleaseKernel(kernel);
  dlg_text_format(&j->macros, " %s", name);
  return j->macros.failed ? dlg_no_memory() : DLGPU_OK;
}

static dlgpu_status find_macros(job *j) {
  dlg_text marked = {0};
  write_with_marks(&j->mending, &marked);
  if (!marked.length && !marked.failed) return DLGPU_OK;
  cl_program program;
  dlgpu_status status = try_out(j, &marked, NULL, &program);
  if (!program) return status;
  FOR_EACH_TAKEN(name, &j->mending) {
    if (status == DLGPU_OK) status = note_if_marked(j, program, name);
  }
  dlg_cl.clReleaseProgram(program);
  return status;
}

static bool is_macro(const job *j, const char *name) {
  return dlg_is_listed(name, dlg_text_get(&j->macros));
}

/* ---- Which built-in functions it never calls ---- */

typedef bool name_test(const job *j, const char *name);

static bool is_or_was_macro(const job *j, const char *name) {
  return is_macro(j, name) || has_directive(j->mending.text, "undef", name);
}

/* Any other function could take the calls of the built-in one, by converting their arguments. */
static bool takes_no_calls(const job *j, const char *name) {
  bool hides_built_in =
      j->mending.quirks->redeclares_built_ins && !dlg_mentions(&j->mending, "overloadable");
  return hides_built_in || dlg_compiled_entry(j->compiled, name);
}

/* A program that compiles with such a name changed does not call the built-in function. The new
 * name is a macro where the old one was, and a name that is pasted together changes too. */
static dlgpu_status find_own_names(job *j, name_test *may_be_own) {
  FOR_EACH_TAKEN(name, &j->mending) {
    if (!may_be_own(j, name)) continue;
    dlg_text text = {0};
    dlg_text_format(&text, "#ifdef %s\n#define " RENAMED "%s " RENAMED "%s\n#undef %s\n#endif\n",
                    name, name, name, name);
    dlg_text_format(&text, "#define %s " RENAMED "%s\n", name, name);
    add_renamed(&text, j->mending.text, name);
    cl_program program;
    DLG_TRY(try_out(j, &text, NULL, &program));
    if (!program) continue;
    dlg_cl.clReleaseProgram(program);
    dlg_text_format(&j->mending.own, " %s", name);
  }
  return DLGPU_OK;
}

/* ---- Whether a call gets past our macros ---- */

/* Only a plain call of a changed name leads to the built-in function. Any other is undeclared. */
static void write_for_plain_calls(const dlg_mending *mending, dlg_text *out) {
  dlg_text names = {0};
  FOR_EACH_TAKEN(name, mending) {
    if (is_always_called(mending->text, name)) continue;
    dlg_text_format(out, "#define " RENAMED "%s(x...) %s(x)\n", name, name);
    dlg_text_format(&names, " %s", name);
  }
  if (names.length) add_renamed(out, mending->text, names.data);
  out->failed |= names.failed;
  dlg_text_release(&names);
}

static dlgpu_status check_log(const job *j, const char *log) {
  FOR_EACH_TAKEN(name, &j->mending) {
    char quoted[sizeof RENAMED + DLG_LONGEST_BUILT_IN + 2];
    snprintf(quoted, sizeof quoted, "'" RENAMED "%s'", name);
    if (is_macro(j, name) || strstr(log, quoted))
      return dlg_fail(
          DLGPU_ERR_COMPILE,
          "%s is called in parentheses, after an #undef, or beside a macro of that name", name);
  }
  return DLGPU_OK;
}

/* Fails as a program that clashes with a macro does. */
static dlgpu_status check_calls(const job *j) {
  dlg_text text = {0}, log = {0};
  write_for_plain_calls(&j->mending, &text);
  cl_program program = NULL;
  dlgpu_status status = text.length || text.failed ? try_out(j, &text, &log, &program) : DLGPU_OK;
  if (program) dlg_cl.clReleaseProgram(program);
  if (status == DLGPU_OK) status = log.failed ? dlg_no_memory() : check_log(j, dlg_text_get(&log));
  dlg_text_release(&log);
  return status;
}

/* ---- The builds ---- */

static dlgpu_status write_preface(job *j) {
  dlg_text_release(&j->mending.taken);
  DLG_TRY(dlg_opencl_add_preface(&j->mending, &j->compiled->arena, &j->texts));
  return j->mending.own.failed || j->mending.taken.failed ? dlg_no_memory() : DLGPU_OK;
}

static dlgpu_status build_mended(job *j, cl_program *program) {
  DLG_TRY(write_preface(j));
  DLG_TRY(check_calls(j));
  return dlg_opencl_build(j->context, j->texts.mended, j->options, j->compiled, program);
}

static bool may_have_clashed(dlgpu_status status, cl_program program) {
  return status == DLGPU_ERR_COMPILE && !program;
}

static dlgpu_status build_after_clash(job *j, cl_program *program) {
  /* An error of the program's own is told in its own terms. */
  DLG_TRY(dlg_opencl_build(j->context, j->texts.plain, j->options, j->compiled, program));
  dlg_cl.clReleaseProgram(*program);
  *program = NULL;
  DLG_TRY(find_own_names(j, takes_no_calls));
  j->compiled->kernel_count = 0;
  dlgpu_status status = build_mended(j, program);
  if (may_have_clashed(status, *program) && j->mending.quirks->hides_results) {
    dlg_log(DLGPU_LOG_INFO, "building without the driver's vectoriser, since %s", dlg_cause());
    j->mending.avoids_lanes = true;
    status = build_mended(j, program);
  }
  if (!may_have_clashed(status, *program)) return status;
  return dlg_fail(
      DLGPU_ERR_UNSUPPORTED,
      "this driver gets a built-in function wrong, and the macro that mends it does not "
      "fit the program. Call the function plainly, within a function and with no list "
      "in braces, and give your own another name. The cause: %s",
      dlg_cause());
}

static dlgpu_status build(job *j, cl_program *program) {
  DLG_TRY(write_preface(j));
  DLG_TRY(find_macros(j));
  DLG_TRY(find_own_names(j, is_or_was_macro));
  dlgpu_status status = build_mended(j, program);
  bool has_macros = j->texts.mended != j->texts.plain;
  return has_macros && may_have_clashed(status, *program) ? build_after_clash(j, program) : status;
}

dlgpu_status dlg_opencl_build_mended(const dlg_driver_context *context, const char **text,
                                     const char *options, dlg_compiled *compiled,
                                     cl_program *program) {
  job j = {context, options, compiled,
           .mending = {.quirks = &context->device->quirks, .text = *text}};
  dlgpu_status status = build(&j, program);
  *text = j.texts.mended;
  dlg_text_release(&j.macros);
  dlg_text_release(&j.mending.own);
  dlg_text_release(&j.mending.taken);
  return status;
}
