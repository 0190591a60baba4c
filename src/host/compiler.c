/* The system's C compiler, GCC or Clang: $CC, or else cc. */
#include "host/driver.h"

enum { MOST_WORDS = 32, MOST_CODE_BYTES = 1 << 30, MOST_LOG_BYTES = 1 << 20 };

/* The translation says where a product may be fused. Kernels read one type as another freely, and
 * none can ask for errno or for the processor's flags. */
static const char *const OPTIONS[] = {"-std=gnu11",
                                      "-O3",
                                      "-g1",
                                      "-w",
                                      "-fPIC",
                                      "-shared",
                                      "-fvisibility=hidden",
                                      "-ffp-contract=off",
                                      "-fno-strict-aliasing",
                                      "-fno-math-errno",
                                      "-fno-trapping-math",
                                      "-fno-stack-protector",
#ifdef __x86_64__
                                      "-march=native"
#else
                                      "-mcpu=native"
#endif
};

typedef struct c_compiler {
  dlg_compiler compiler;
  const char *words[MOST_WORDS]; /* of $CC, as in "ccache gcc" */
  size_t word_count;
} c_compiler;

typedef struct paths {
  const char *source, *library, *log;
} paths;

static dlgpu_status read_into(const char *path, size_t limit, dlg_arena *arena, const char **out,
                              size_t *size) {
  dlg_text text = {0};
  dlgpu_status status = dlg_file_read(path, limit, &text);
  *size = text.length;
  *out = dlg_text_finish(&text, arena);
  return *out ? status : dlg_no_memory();
}

/* A program that ignores SIGCHLD never learns how its children end, so the library is the proof. */
static dlgpu_status run(const c_compiler *cc, const dlg_job *job, paths files, dlg_compiled *out) {
  const char *const last[] = {files.source, "-o", files.library, "-lm", NULL};
  const char *words[MOST_WORDS + DLG_COUNT(OPTIONS) + DLG_COUNT(last)];
  memcpy(words, cc->words, cc->word_count * sizeof *words);
  memcpy(words + cc->word_count, OPTIONS, sizeof OPTIONS);
  memcpy(words + cc->word_count + DLG_COUNT(OPTIONS), last, sizeof last);
  DLG_TRY(dlg_file_replace(files.source, job->text, strlen(job->text)));
  DLG_TRY(dlg_program_run(words, files.log));
  dlgpu_status status =
      read_into(files.library, MOST_CODE_BYTES, &out->arena, &out->code, &out->size);
  out->log = "";
  if (status != DLGPU_ERR_NOT_FOUND) return status;
  DLG_TRY(read_into(files.log, MOST_LOG_BYTES, &out->arena, &out->log, &(size_t){0}));
  if (!*out->log)
    return dlg_fail(DLGPU_ERR_UNAVAILABLE, "%s could not compile, and did not say why: %s",
                    words[0], dlg_cause());
  return dlg_fail(DLGPU_ERR_COMPILE, "%s could not compile the C that %s was translated to:\n%s",
                  words[0], job->name, out->log);
}

static dlgpu_status compile(const dlg_compiler *compiler, const dlg_job *job, dlg_compiled *out,
                            void **module) {
  (void)module;
  dlg_arena *arena = &out->arena;
  const char *folder;
  DLG_TRY(dlg_folder_for_now(arena, &folder));
  paths files = {dlg_arena_format(arena, "%s/kernels.c", folder),
                 dlg_arena_format(arena, "%s/kernels.so", folder),
                 dlg_arena_format(arena, "%s/log", folder)};
  bool has_paths = files.source && files.library && files.log;
  dlgpu_status status =
      has_paths ? run((const c_compiler *)compiler, job, files, out) : dlg_no_memory();
  const char *const made[] = {files.source, files.library, files.log};
  for (size_t i = 0; i < DLG_COUNT(made); i++)
    if (made[i]) dlg_file_remove(made[i]);
  dlg_folder_remove(folder);
  return status;
}

static dlgpu_status split_words(dlg_arena *arena, const char *command, c_compiler *cc) {
  for (size_t length;
       cc->word_count < MOST_WORDS && (length = strcspn(command += strspn(command, " \t"), " \t"));
       command += length)
    if (!(cc->words[cc->word_count++] = dlg_arena_copy(arena, command, length)))
      return dlg_no_memory();
  return DLGPU_OK;
}

dlgpu_status dlg_host_find_compiler(dlg_discovery *found, dlg_device *device,
                                    const char *processor) {
  dlg_arena *arena = &found->arena;
  const char *command = dlg_getenv("CC");
  if (!command || !command[strspn(command, " \t")]) command = "cc";
  c_compiler *cc = dlg_arena_alloc(arena, sizeof *cc);
  DLG_TRY(cc ? split_words(arena, command, cc) : dlg_no_memory());
  const char *path = dlg_program_find(arena, cc->words[0]);
  dlg_file_facts facts = {0};
  if (!path || !dlg_file_examine(path, &facts)) {
    found->info.reason = device->no_compiler_reason = dlg_arena_format(
        arena, "the C compiler \"%s\" was not found. Install GCC or Clang, or name one in CC.",
        cc->words[0]);
    return found->info.reason ? DLGPU_OK : dlg_no_memory();
  }
  cc->compiler.compile = compile;
  found->info.compiler_path = cc->words[0] = path;
  device->compiler = &cc->compiler;
  device->info.has_compiler = true;
  device->release =
      dlg_arena_format(arena, "%s\n%s %llu %lld\n%s", command, path, (unsigned long long)facts.size,
                       (long long)facts.modified_ns, processor);
  return device->release ? DLGPU_OK : dlg_no_memory();
}
