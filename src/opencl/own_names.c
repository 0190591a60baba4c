/* Builds a program after the macros that mend its driver's built-in functions. It may have taken
 * some of those names for itself, perhaps in a branch that is not compiled. Only the driver knows,
 * so it is asked, and no remedy is left out unless the program cannot need it. */
#include "opencl/driver.h"
#include "opencl/mending.h"

/* ---- What is in plain sight ---- */

static const char *next_token(const char *at) {
  return dlg_opencl_skip_blanks(dlg_opencl_skip_token(at));
}

static bool has_directive(const char *text, const char *directive, const char *name) {
  for (const char *at = text; (at = dlg_opencl_find_name(at, directive)); at = next_token(at))
    if (dlg_opencl_is_name(next_token(at), name)) return true;
  return false;
}

static bool has_function(const char *text, const char *name) {
  for (const char *at = text; (at = dlg_opencl_find_name(at, name));) {
    at = next_token(at);
    const char *end = *at == '(' ? dlg_opencl_skip_parentheses(at) : NULL;
    if (end && *dlg_opencl_skip_blanks(end) == '{') return true;
  }
  return false;
}

static bool calls_in_parentheses(const char *text, const char *name) {
  for (const char *at = text; *at; at = next_token(at)) {
    if (*at != '(' || !dlg_opencl_is_name(next_token(at), name)) continue;
    const char *end = next_token(next_token(at));
    if (*end == ')' && *next_token(end) == '(') return true;
  }
  return false;
}

bool dlg_take_name(dlg_mending *mending, const char *name) {
  if (dlg_is_listed(name, dlg_text_get(&mending->own))) return false;
  if (strstr(mending->text, name) && dlg_opencl_find_name(mending->text, name))
    dlg_text_append(&mending->taken, name, strlen(name) + 1);
  return true;
}

bool dlg_take_mentioned(dlg_mending *mending, const char *name) {
  return dlg_mentions(mending, name) && dlg_take_name(mending, name);
}

#define FOR_EACH_TAKEN(name, mending) \
  for (const char *name = dlg_text_get(&(mending)->taken); *(name); (name) += strlen(name) + 1)

/* ---- What the driver says ---- */

typedef struct job {
  const dlg_driver_context *context;
  const char *options;
  dlg_compiled *compiled;
  dlg_mending mending;
  dlg_prefaced texts;
  dlg_text macros; /* the taken names of which the program makes macros */
} job;

/* Releases the text. `out` is NULL if it does not compile. */
static dlgpu_status try_out(const job *j, dlg_text *text, cl_program *out) {
  const char *quiet = dlg_arena_format(&j->compiled->arena, "%s -w", j->options);
  *out = NULL;
  dlgpu_status status = text->failed || !quiet
                            ? dlg_no_memory()
                            : dlg_opencl_compile(j->context, text->data, quiet, NULL, out);
  dlg_text_release(text);
  return status == DLGPU_ERR_COMPILE ? DLGPU_OK : status;
}

static bool is_macro(const job *j, const char *name) {
  return dlg_is_listed(name, dlg_text_get(&j->macros));
}

static dlgpu_status note_if_marked(job *j, cl_program program, const char *name) {
  const char *mark = dlg_arena_format(&j->compiled->arena, "dlgpu_has_%s", name);
  if (!mark) return dlg_no_memory();
  cl_kernel kernel = dlg_cl.clCreateKernel(program, mark, NULL);
  if (!kernel) return DLGPU_OK;
  dlg_cl.clReleaseKernel(kernel);
  dlg_text_format(&j->macros, " %s", name);
  return j->macros.failed ? dlg_no_memory() : DLGPU_OK;
}

/* A kernel marks each name that is a macro after the program, and was none before it. */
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

static dlgpu_status find_macros(job *j) {
  dlg_text marked = {0};
  write_with_marks(&j->mending, &marked);
  if (!marked.length && !marked.failed) return DLGPU_OK;
  cl_program program;
  dlgpu_status status = try_out(j, &marked, &program);
  if (!program) return status;
  FOR_EACH_TAKEN(name, &j->mending) {
    if (status == DLGPU_OK) status = note_if_marked(j, program, name);
  }
  dlg_cl.clReleaseProgram(program);
  return status;
}

/* A macro would not do, since the program may test for it or undefine it. But one is needed too,
 * for a name that is pasted together, and to answer such a test as the driver would. */
static void write_renamed(const char *text, const char *name, dlg_text *out) {
  dlg_text_format(out, "#ifdef %s\n#define dlgpu_own_%s dlgpu_own_%s\n#undef %s\n#endif\n", name,
                  name, name, name);
  dlg_text_format(out, "#define %s dlgpu_own_%s\n", name, name);
  for (const char *at; (at = dlg_opencl_find_name(text, name)); text = at + strlen(name)) {
    dlg_text_append(out, text, (size_t)(at - text));
    dlg_text_format(out, "dlgpu_own_%s", name);
  }
  dlg_text_add(out, text);
}

/* A program that compiles with the name changed never calls the built-in function. */
static dlgpu_status find_own_names(job *j, bool only_in_sight) {
  FOR_EACH_TAKEN(name, &j->mending) {
    if (only_in_sight && !is_macro(j, name) && !has_function(j->mending.text, name)) continue;
    dlg_text renamed = {0};
    write_renamed(j->mending.text, name, &renamed);
    cl_program program;
    DLG_TRY(try_out(j, &renamed, &program));
    if (!program) continue;
    dlg_cl.clReleaseProgram(program);
    dlg_text_format(&j->mending.own, " %s", name);
  }
  return DLGPU_OK;
}

/* ---- The builds ---- */

static dlgpu_status write_preface(job *j) {
  dlg_text_release(&j->mending.taken);
  DLG_TRY(dlg_opencl_add_preface(&j->mending, &j->compiled->arena, &j->texts));
  return j->mending.own.failed || j->mending.taken.failed ? dlg_no_memory() : DLGPU_OK;
}

/* A program that may get past one of our macros fails to compile, as one that clashes with it. */
static dlgpu_status add_checks(job *j) {
  dlg_text checks = {0};
  FOR_EACH_TAKEN(name, &j->mending) {
    if (is_macro(j, name))
      dlg_text_format(&checks, "#error the program has a macro %s, and calls the function\n", name);
    if (has_directive(j->mending.text, "undef", name))
      dlg_text_format(&checks, "#ifndef %s\n#error the program has #undef %s\n#endif\n", name,
                      name);
    if (calls_in_parentheses(j->mending.text, name))
      dlg_text_format(&checks, "#error the program calls (%s) in parentheses\n", name);
  }
  if (checks.length)
    j->texts.mended = dlg_arena_format(&j->compiled->arena, "%s\n\n#line 1 \"<dlgpu>\"\n%s",
                                       j->texts.mended, checks.data);
  bool has_failed = checks.failed || !j->texts.mended;
  dlg_text_release(&checks);
  return has_failed ? dlg_no_memory() : DLGPU_OK;
}

static dlgpu_status build_mended(job *j, cl_program *program) {
  DLG_TRY(write_preface(j));
  DLG_TRY(add_checks(j));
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
  j->compiled->kernel_count = 0;
  DLG_TRY(find_own_names(j, false));
  dlgpu_status status = build_mended(j, program);
  if (may_have_clashed(status, *program) && j->mending.quirks->hides_results) {
    j->mending.avoids_lanes = true;
    status = build_mended(j, program);
  }
  if (!may_have_clashed(status, *program)) return status;
  return dlg_fail(DLGPU_ERR_UNSUPPORTED,
                  "this driver gets a built-in function wrong, and the program clashes with the "
                  "macro that mends it. Call the function plainly, with a variable for a list in "
                  "braces, and give another name to any of your own:\n%s",
                  j->compiled->log);
}

static dlgpu_status build(job *j, cl_program *program) {
  DLG_TRY(write_preface(j));
  DLG_TRY(find_macros(j));
  DLG_TRY(find_own_names(j, true));
  dlgpu_status status = build_mended(j, program);
  bool has_macros = j->texts.mended != j->texts.plain;
  return has_macros && may_have_clashed(status, *program) ? build_after_clash(j, program) : status;
}

dlgpu_status dlg_opencl_build_mended(const dlg_driver_context *context, const char **text,
                                     const char *options, dlg_compiled *compiled,
                                     cl_program *program) {
  bool is_partial = strstr(options, " -I");
  job j = {context, options, compiled,
           .mending = {&context->device->quirks, *text, is_partial, .avoids_lanes = is_partial}};
  dlgpu_status status = build(&j, program);
  *text = j.texts.mended;
  dlg_text_release(&j.macros);
  dlg_text_release(&j.mending.own);
  dlg_text_release(&j.mending.taken);
  return status;
}
