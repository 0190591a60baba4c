/* What may depend on a header that was passed over.
 *
 * Such a header may have defined any macro that is undefined here. A condition on one is in doubt,
 * and so is all that lies between it and its #endif: the tokens that were kept, the gaps where some
 * were skipped, and the macros and names that are defined in either. The preprocessor is watched
 * to find these, and reading a token that is in doubt is an error. Host code is never read, so it
 * may depend on the header as it likes. */
#include "lang/cuda/parser.h"

typedef enum mark_kind { OF_TOKENS, OF_LINE, OF_GAP } mark_kind;

typedef struct cu_mark {
  struct cu_mark *earlier, *same_place;
  mark_kind kind;
  size_t start, end;
  const ir_failure *doubt;
  dlg_spelling **names; /* that a gap may have declared */
  size_t name_count;
} mark;

/* A spelling's `meaning` is one of these if it is a macro in doubt, and its `tag` is the doubt if a
 * gap among declarations may have declared it. */
typedef struct doubted_macro {
  const ir_failure *doubt;
  bool is_surely_defined; /* only its value is in doubt */
} doubted_macro;

static size_t position(const cu_watcher *w) {
  return w->c->source->program.tokens.count;
}

static mark *add_mark(cu_watcher *w, mark_kind kind, size_t start, const ir_failure *doubt) {
  mark *last = w->last_mark;
  if (last && last->kind == kind && last->doubt == doubt && last->start == start &&
      last->end == position(w))
    return last;
  mark *added = dlg_lang_alloc(&w->c->unit, 1, sizeof *added);
  if (!added) return NULL;
  *added =
      (mark){.earlier = last, .kind = kind, .start = start, .end = position(w), .doubt = doubt};
  return w->last_mark = added;
}

static const ir_failure *new_doubt(cu_watcher *w, const char *message) {
  ir_failure *doubt = dlg_lang_alloc(&w->c->unit, 1, sizeof *doubt);
  if (doubt) *doubt = (ir_failure){.blame = IR_MISTAKE, .message = message, .is_doubt = true};
  return doubt;
}

/* ---- What a header may hold ---- */

bool dlg_cu_matches(const char *name, const char *patterns) {
  for (const char *at = patterns; *at; at += strspn(at, " ")) {
    size_t length = strcspn(at, " ");
    bool is_prefix = at[length - 1] == '*';
    if (strncmp(name, at, length - is_prefix) == 0 && (is_prefix || !name[length])) return true;
    at += length;
  }
  return false;
}

/* Headers that are well known, and the macros of theirs that a program may test. */
static const char *const KNOWN[][2] = {
    {"fcntl.h pthread.h signal.h setjmp.h dirent.h dlfcn.h libgen.h sched.h semaphore.h error.h "
     "fenv.h complex.h wchar.h wctype.h termios.h features.h poll.h netdb.h alloca.h sys/* "
     "aio.h err.h execinfo.h fnmatch.h ftw.h glob.h grp.h iconv.h langinfo.h "
     "mqueue.h pwd.h regex.h search.h spawn.h syslog.h utime.h wordexp.h net/* netinet/* arpa/* "
     "linux/* omp.h",
     "_POSIX_* _SC_* O_* S_I* SIG* PTHREAD_* MAP_* PROT_* RLIMIT_* FE_* RTLD_* PATH_MAX "
     "GLOB_* FNM_* FTW_* LOG_* REG_*"},
    {"any atomic charconv cfenv codecvt compare complex concepts condition_variable csetjmp "
     "csignal "
     "cwchar cwctype execution filesystem forward_list future locale optional ratio regex "
     "shared_mutex span streambuf system_error typeindex typeinfo valarray variant bit numbers",
     "SIG* FE_* ATOMIC_*"},
    {"cuda_* cuda/* cub/* thrust/* cooperative_groups* mma.h cuComplex.h curand* cublas* cufft* "
     "cusparse* cusolver* cudnn* cupti* cudaGL.h cudaEGL.h cudaProfiler.h nvrtc.h nvml.h npp* "
     "nccl.h nvToolsExt* nvtx3/*",
     "CUB_* CUBLAS_* CURAND_* CUFFT_* CUSPARSE_* CUSOLVER_* CUDNN_* THRUST_* NCCL_* NVTX_* NPP_*"},
    {"helper_cuda.h helper_cuda_drvapi.h helper_cuda_gl.h helper_functions.h helper_string.h "
     "helper_timer.h helper_image.h helper_gl.h cutil.h cutil_inline.h",
     "COMMON_HELPER_* HELPER_* EXIT_WAIVED"},
    {"mpi.h", "MPI_* OMPI_* MPICH* OPEN_MPI"},
    {"GL/* GLUT/* GLFW/* GLES* EGL/* OpenGL/* X11/* vulkan/*",
     "GL_* GLX_* GLUT_* GLEW_* GLFW_* EGL_* VK_*"},
    {"CL/* OpenCL/*", "CL_*"},
    {"windows.h Windows.h", "WINAPI WINVER"}};

bool dlg_cu_is_systems(const char *header) {
  return dlg_cu_matches(header, KNOWN[0][0]);
}

static bool is_compilers(const char *macro) {
  return dlg_cu_matches(
      macro,
      "defined true false __has_* __cpp_* __DLGPU* __CUDA* __NVCC* __NVCOMPILER* __HIP* "
      "__OPENCL* __STDC* __SIZEOF_* __GNUC* __GNUG__ __clang* __llvm__ __INTEL* __ICC __PGI "
      "_MSC_* _M_* _WIN32 _WIN64 WIN32 WIN64 __WIN32__ __CYGWIN__ __MINGW* __APPLE__ __MACH__ "
      "__unix* __linux __FreeBSD__ __ANDROID__ __QNX* __x86_64* __amd64* __i386* __arm* "
      "__aarch64__ __powerpc* __ppc* __SSE* __AVX* __ARM_* __FAST_MATH__ _OPENMP _OPENACC");
}

/* Within a function, a class or a list, it is a part of that. */
static void doubt_gap_of(cu_watcher *w, const char *header) {
  const char *message = dlg_lang_format(
      &w->c->unit, "%s:%u: error: the header <%s> was not found; name its folder with -I",
      w->included.file, (unsigned)w->included.line, header);
  add_mark(w, OF_GAP, position(w), new_doubt(w, message));
}

static void note_passed_over(cu_watcher *w, const char *header) {
  enum { LONGEST_LIST = 200 };
  for (size_t i = 0; i < DLG_COUNT(KNOWN); i++) {
    if (!dlg_cu_matches(header, KNOWN[i][0])) continue;
    w->known[i] = header;
    /* Those of C++ and of CUDA have no other names for the types that we know. */
    if (i != 1 && i != 2 && !w->c->cuda->missing_header) w->c->cuda->missing_header = header;
    return;
  }
  dlg_lang_unit *unit = &w->c->unit;
  doubt_gap_of(w, header);
  const char *bracketed = dlg_lang_format(unit, "<%s>", header);
  if (!w->unknown) w->c->cuda->missing_header = header;
  if (!w->unknown)
    w->unknown = bracketed;
  else if (strlen(w->unknown) < LONGEST_LIST && !strstr(w->unknown, bracketed))
    w->unknown = dlg_lang_format(unit, "%s or %s", w->unknown, bracketed);
}

_Static_assert(DLG_COUNT(KNOWN) == CU_KNOWN_FAMILIES, "the watcher has a place for each");

static const ir_failure *doubt_about_undefined(cu_watcher *w, const dlg_spelling *name) {
  dlg_lang_unit *unit = &w->c->unit;
  const char *headers = NULL;
  for (size_t i = 0; i < DLG_COUNT(KNOWN) && !headers; i++)
    if (w->known[i] && dlg_cu_matches(name->text, KNOWN[i][1]))
      headers = dlg_lang_format(unit, "<%s>", w->known[i]);
  if (!headers) headers = w->unknown;
  if (!headers || is_compilers(name->text)) return NULL;
  const char *message = dlg_lang_format(
      unit,
      "%s:%u: error: device code depends on the macro '%s', which may be from the header %s, and "
      "that was not found; name its folder with -I, or settle the macro with -D or -U",
      w->directive.file, (unsigned)w->directive.line, name->text, headers);
  return new_doubt(w, message);
}

/* ---- Watching the preprocessor ---- */

static void doubt_macro(cu_watcher *w, dlg_spelling *name, bool is_surely_defined) {
  doubted_macro *macro = dlg_lang_alloc(&w->c->unit, 1, sizeof *macro);
  if (macro) *macro = (doubted_macro){w->doubt, is_surely_defined};
  name->meaning = macro;
}

static void watch_test(cu_watcher *w, dlg_spelling *name, bool needs_value) {
  if (w->doubt) return;
  const doubted_macro *macro = name->meaning;
  if (macro)
    w->doubt = needs_value || !macro->is_surely_defined ? macro->doubt : NULL;
  else if (!name->is_settled && !name->is_assumed && !(needs_value && w->asks_for_header))
    w->doubt = doubt_about_undefined(w, name);
  w->doubt_depth = w->depth;
  w->doubt_start = position(w);
  w->just_tested = w->doubt && !needs_value ? name : NULL;
}

/* After `#ifndef X`, `#define X` leaves it defined either way. If it is empty or 1, that is an
 * include guard, and what it guards is in no doubt. */
static void watch_default(cu_watcher *w, const dlg_tokens *line) {
  bool is_guard = line->count == 1 || (line->count == 2 && dlg_is(&line->items[1], "1"));
  doubt_macro(w, line->items[0].symbol, true);
  if (is_guard && position(w) == w->doubt_start) w->doubt = NULL;
}

static void watch_definition(cu_watcher *w, const dlg_token *at, const dlg_tokens *line,
                             bool is_skipped) {
  dlg_spelling *name = line->items[0].symbol;
  if (!is_skipped && dlg_is(line->items, CU_PASSED_OVER))
    note_passed_over(w, at->file);
  else if (!is_skipped && name == w->just_tested && dlg_is(at, "define"))
    watch_default(w, line);
  else if (w->doubt)
    doubt_macro(w, name, false);
  else if (!is_skipped)
    name->meaning = NULL;
}

static void watch_directive(cu_watcher *w, const dlg_token *at, const dlg_tokens *line,
                            bool is_skipped) {
  w->directive = *at;
  if (dlg_is(at, "include")) w->included = *at;
  w->asks_for_header = false;
  for (size_t i = 0; i < line->count; i++)
    w->asks_for_header |= dlg_is(&line->items[i], "__has_include");
  if (line->count && (dlg_is(at, "define") || dlg_is(at, "undef")))
    watch_definition(w, at, line, is_skipped);
  w->just_tested = NULL;
  /* Whatever is laid out after it is in doubt. */
  if (w->doubt && line->count && dlg_is(at, "pragma") && dlg_is(line->items, "pack")) {
    doubt_macro(w, dlg_spelling_of(&w->c->unit, "struct"), false);
    doubt_macro(w, dlg_spelling_of(&w->c->unit, "class"), false);
  }
  w->depth += dlg_starts_with(at->symbol->text, "if");
  if (!dlg_is(at, "endif")) return;
  if (w->doubt && w->depth == w->doubt_depth) {
    add_mark(w, OF_TOKENS, w->doubt_start, w->doubt);
    w->doubt = NULL;
  }
  w->depth--;
}

/* The name that the two tokens seem to declare, if they stand outside all brackets. */
static dlg_spelling *declared_by(cu_watcher *w, const dlg_token *first, const dlg_token *second) {
  if (!first->symbol || first->kind != DLG_TOKEN_NAME) return NULL;
  if (dlg_is(first, "operator"))
    return dlg_spelling_of(&w->c->unit,
                           dlg_lang_format(&w->c->unit, "operator%s", second->symbol->text));
  bool declares = dlg_is_listed(second->symbol->text, "( = ; [ {") ||
                  (w->is_in_template && dlg_is(second, "<"));
  return declares ? first->symbol : NULL;
}

static void watch_skipped(cu_watcher *w, const dlg_token *token) {
  mark *gap = add_mark(w, OF_GAP, position(w), w->doubt);
  dlg_spelling *name = w->brackets ? NULL : declared_by(w, &w->skipped, token);
  dlg_spelling **names =
      gap && name ? dlg_lang_grow(&w->c->unit, gap->names, gap->name_count, sizeof *names) : NULL;
  if (names) {
    names[gap->name_count++] = name;
    gap->names = names;
  }
  w->brackets += dlg_is(token, "(") || dlg_is(token, "{");
  w->brackets -= w->brackets && (dlg_is(token, ")") || dlg_is(token, "}"));
  w->is_in_template |= dlg_is(token, "template");
  if (dlg_is(token, ";") || dlg_is(token, "}")) w->is_in_template = false;
  w->skipped = *token;
}

void dlg_cu_watch(void *user, dlg_pp_event event, const dlg_token *at, const dlg_tokens *line) {
  cu_watcher *w = user;
  const doubted_macro *macro = at->symbol->meaning;
  switch (event) {
  case DLG_PP_DIRECTIVE:
  case DLG_PP_SKIPPED_DIRECTIVE:
    watch_directive(w, at, line, event == DLG_PP_SKIPPED_DIRECTIVE);
    break;
  case DLG_PP_TESTS_VALUE:
  case DLG_PP_TESTS_DEFINED: watch_test(w, at->symbol, event == DLG_PP_TESTS_VALUE); break;
  case DLG_PP_NAME:
    if (macro) add_mark(w, OF_LINE, position(w), macro->doubt);
    break;
  case DLG_PP_SKIPPED_TOKEN:
    if (w->doubt)
      watch_skipped(w, at);
    else
      w->brackets = 0;
  }
}

/* ---- Reading ---- */

/* All that a macro comes to is on the line where it was used. */
static void place_line(ir_compiler *c, size_t start, const ir_failure *doubt) {
  const dlg_token *first = c->source->program.tokens.items + start;
  for (const dlg_token *at = first; at->kind != DLG_TOKEN_END && at->line == first->line &&
                                    at->file == first->file && !c->cuda->doubts[start].of_line;
       at++)
    c->cuda->doubts[start++] = (cu_doubt){.of_token = doubt, .of_line = true};
}

static void check_doubt(ir_compiler *c, const dlg_token *token) {
  const cu_doubt *doubt = &c->cuda->doubts[token - c->source->program.tokens.items];
  if (doubt->of_token) dlg_ir_throw(c, doubt->of_token);
  if (doubt->gaps) dlg_ir_throw(c, doubt->gaps->doubt);
}

void dlg_cu_place_doubts(ir_compiler *c, const cu_watcher *w, size_t shift) {
  if (!w->last_mark) return;
  c->source->check_token = check_doubt;
  c->cuda->doubts = dlg_ir_alloc(c, c->source->program.tokens.count * sizeof *c->cuda->doubts);
  for (const mark *m = w->last_mark; m; m = m->earlier)
    if (m->kind == OF_LINE) place_line(c, m->start + shift, m->doubt);
  for (mark *m = w->last_mark; m; m = m->earlier) {
    for (size_t i = m->start; m->kind == OF_TOKENS && i < m->end; i++)
      c->cuda->doubts[i + shift].of_token = m->doubt;
    if (m->kind != OF_GAP) continue;
    m->same_place = c->cuda->doubts[m->start + shift].gaps;
    c->cuda->doubts[m->start + shift].gaps = m;
  }
}

/* Whether the name is one too many for a function's result, and so should have been a macro. */
static bool is_extra_word(const cu_declaration *d, const dlg_token *at) {
  if (!dlg_is_identifier(at) || at == d->qualified || dlg_is(at - 1, "::")) return false;
  for (const dlg_token *other = d->header; other && other < d->start; other++)
    if (other->symbol == at->symbol) return false;
  const ir_record *record = d->home->record;
  bool has_no_result = record && record->at->symbol == d->name->symbol;
  return has_no_result || (at[1].kind == DLG_TOKEN_NAME && at + 1 != d->qualified);
}

static void check_head(ir_compiler *c, void *data) {
  const cu_declaration *d = data;
  for (const dlg_token *at = d->start; at <= d->qualified; at = dlg_cu_after(c, at)) {
    if (c->cuda->doubts) check_doubt(c, at);
    if (!is_extra_word(d, at)) continue;
    ir_place place = dlg_cu_go(c, at, d->scope);
    const cu_name *name = dlg_cu_read_name(c, NULL);
    if (!name->symbol) dlg_cu_undeclared(c, name);
    c->here = place;
  }
}

const ir_failure *dlg_cu_doubt_about_head(ir_compiler *c, const cu_declaration *d) {
  const ir_failure *failure =
      c->cuda->missing_header || c->cuda->doubts ? dlg_ir_try(c, check_head, (void *)d) : NULL;
  return failure && failure->is_doubt ? failure : NULL;
}

void dlg_cu_pass_gaps(ir_compiler *c) {
  cu_doubt *here =
      c->cuda->doubts ? &c->cuda->doubts[c->here.at - c->source->program.tokens.items] : NULL;
  if (!here || !here->gaps) return;
  ir_record *record = c->here.scope->record;
  if (record) {
    if (!record->failure) record->failure = here->gaps->doubt;
    return;
  }
  for (const mark *gap = here->gaps; gap; gap = gap->same_place)
    for (size_t i = 0; i < gap->name_count; i++)
      gap->names[i]->tag = (void *)gap->doubt;
  here->gaps = NULL;
}
