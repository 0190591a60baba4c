/* Threads, libraries, files and the process: the only code that knows the operating system.
 * The bodies are in posix/ and windows/. Paths and variables are UTF-8 on Windows. */
#ifndef DLG_OS_H
#define DLG_OS_H

#include "base/text.h"

#include <stdatomic.h>
#include <stdio.h>

/* ---- Threads ---- */

#ifdef _WIN32
/* An SRWLOCK, a CONDITION_VARIABLE and a HANDLE, without the macros of <windows.h>. */
typedef void *dlg_mutex, *dlg_condition, *dlg_thread;
#define DLG_MUTEX_INIT NULL
#else
#include <pthread.h>
typedef pthread_mutex_t dlg_mutex;
typedef pthread_cond_t dlg_condition;
typedef pthread_t dlg_thread;
#define DLG_MUTEX_INIT PTHREAD_MUTEX_INITIALIZER
#endif

/* Neither kind needs destroying. */
void dlg_mutex_init(dlg_mutex *mutex);
void dlg_condition_init(dlg_condition *condition);
void dlg_lock(dlg_mutex *mutex);
void dlg_unlock(dlg_mutex *mutex);
void dlg_wait(dlg_condition *condition, dlg_mutex *mutex);
void dlg_wake_all(dlg_condition *condition);

/* A callback may build a program, and musl's 128 KiB are too few for a compiler. */
enum { DLG_THREAD_STACK_BYTES = 8 << 20 };

/* The thread takes none of the program's signals, and has at least that much stack. */
dlgpu_status dlg_thread_start(dlg_thread *thread, void *(*run)(void *), void *argument);
void dlg_thread_join(dlg_thread thread);
void dlg_thread_detach(dlg_thread thread);
void dlg_thread_yield(void);
void dlg_thread_sleep_us(unsigned microseconds);
size_t dlg_thread_stack_bytes(void);
/* Runs `step`. Threads that start meanwhile get very large stacks, where that costs only addresses.
 * One caller at a time. */
void dlg_with_large_stacks(void (*step)(void *), void *argument);

/* For short work on a hot path: one atomic operation, where a mutex costs two. */
typedef atomic_bool dlg_spin_lock;

void dlg_spin_contended(dlg_spin_lock *lock) DLG_COLD;

static inline void dlg_spin_acquire(dlg_spin_lock *lock) {
  if (atomic_exchange_explicit(lock, true, memory_order_acquire)) dlg_spin_contended(lock);
}

static inline void dlg_spin_release(dlg_spin_lock *lock) {
  atomic_store_explicit(lock, false, memory_order_release);
}

/* The cores that this process may use, under its affinity mask and its container's quota. */
size_t dlg_usable_cores(void);
uint64_t dlg_now_ns(void);

/* Per-thread values. _Thread_local would make the library depend on the dynamic linker. */
typedef enum dlg_thread_slot {
  DLG_THREAD_CAUSE, /* these two are passed to free() when their thread ends */
  DLG_THREAD_ERROR,
  DLG_THREAD_HAS_FAILED,
  DLG_THREAD_IN_CALLBACK,
  DLG_THREAD_FAULTS_PAUSED,
  DLG_THREAD_SHORTAGES,
  DLG_THREAD_SLOT_COUNT
} dlg_thread_slot;

void *dlg_thread_get(dlg_thread_slot slot);
bool dlg_thread_set(dlg_thread_slot slot, void *value);

/* ---- Libraries ---- */

typedef void (*dlg_function)(void);

/* Whether Clang, inside a driver, looks for the linker only in the places that we know. */
#ifdef __linux__
#define DLG_KERNELS_ARE_LINKED_BY_LD true
#else
#define DLG_KERNELS_ARE_LINKED_BY_LD false
#endif

/* Fails with the system's reason as the cause: DLGPU_ERR_NOT_FOUND if a file is missing. */
dlgpu_status dlg_library_load(const char *name, void **out);

/* The same where the kind of failure does not matter: it yields NULL. */
static inline void *dlg_library_open(const char *name) {
  void *library;
  return dlg_library_load(name, &library) == DLGPU_OK ? library : NULL;
}

void dlg_library_close(void *library);
dlg_function dlg_library_symbol(void *library, const char *name);
const void *dlg_library_variable(void *library, const char *name);
/* The file that `library` came from, found through one of its symbols; NULL if unknown. */
const char *dlg_library_path(void *library, const char *symbol);
/* The file that is loaded at this address; NULL if unknown. */
const char *dlg_library_holding(const void *address);
/* The file that a tool has put ahead of all others, to take over `symbol`; or NULL. */
const char *dlg_library_preloaded(const char *symbol);
bool dlg_library_is_cut_short(const char *path);

/* ---- Text ---- */

/* `length` comes with the room in `out`. False if the text is not valid. */
bool dlg_utf16_to_utf8(const char *bytes, size_t size, bool is_big_endian, char *out,
                       size_t *length);

/* ---- Files ---- */

typedef struct dlg_file_facts {
  uint64_t size;
  int64_t modified_ns; /* since 1970 */
  bool is_folder, is_regular;
  bool is_private;  /* ours, and nobody else may write to it */
  bool is_in_doubt; /* set when it could not be examined, and may be there all the same */
} dlg_file_facts;

bool dlg_file_examine(const char *path, dlg_file_facts *out);
/* Appends the file to `out`. DLGPU_ERR_NOT_FOUND if it cannot be read, DLGPU_ERR_LIMIT if it has
 * more than `limit` bytes. */
dlgpu_status dlg_file_read(const char *path, size_t limit, dlg_text *out);
/* Other processes see the old file or the whole new one, which only this user may read. */
dlgpu_status dlg_file_replace(const char *path, const void *bytes, size_t size);
/* An empty file to write bytes to, which child processes do not inherit; or NULL. */
FILE *dlg_file_create(const char *path);
void dlg_file_touch(const char *path);
bool dlg_file_remove(const char *path);
/* Makes the folder and its parents, for this user alone. */
bool dlg_folder_create(const char *path);
/* Calls `visit` with the path of each match, in sorted order. `folder` is taken literally and
 * `pattern`, the part below it, may hold wildcards. False if some may have been missed. */
bool dlg_folder_match(const char *folder, const char *pattern,
                      void (*visit)(const char *path, void *user), void *user);
#ifdef _WIN32
#define DLG_SEPARATORS "/\\"
#else
#define DLG_SEPARATORS "/"
#endif
bool dlg_path_is_absolute(const char *path);
/* The length of the part of `path` up to and with its last separator. */
size_t dlg_path_folder_length(const char *path);
/* An absolute path free of links and dots, or NULL. */
char *dlg_path_resolve(dlg_arena *arena, const char *path);

/* ---- The process ---- */

/* NULL if the variable is unset or empty, or the program is setuid. */
const char *dlg_getenv(const char *name);
/* These append nothing where there is no answer. */
void dlg_program_folder(dlg_text *out);
void dlg_user_cache_folder(dlg_text *out);
long dlg_process_id(void);

/* To be called before a driver or a thread starts. From then on this library stays in memory
 * whoever closes it, and any fork is noticed; until then, only one made while a lock is held. */
void dlg_process_commit(void);

extern atomic_bool dlg_is_forked_child;
static inline bool dlg_forked(void) {
  return DLG_UNLIKELY(atomic_load_explicit(&dlg_is_forked_child, memory_order_relaxed));
}

/* Has exit() wait for `step`, once or more, as early as the system allows: ahead of the destructors
 * of other libraries. The step runs on another thread and is not waited for long, since the exit
 * may come from a signal handler that has interrupted the owner of a lock. There is only one step.
 */
enum { DLG_EXIT_SECONDS = 5 };
void dlg_at_exit(void (*step)(void));

/* Runs `step`, then undoes what it did to the signal handlers and the alternate stack. */
void dlg_keeping_signals(void (*step)(void *), void *argument);
/* For such a step to call: the handler of SIGFPE that it installs still gets the faults in the
 * files that `is_kernel` accepts, and the program all others. That runs in the handler. */
void dlg_share_divisions(bool (*is_kernel)(const char *path));
/* Runs `step`, then undoes what it did to the numeric locale. */
void dlg_keeping_locale(void (*step)(void *), void *argument);
/* Runs `step`, then undoes what it did to the text of one environment variable. */
void dlg_keeping_variable(const char *name, void (*step)(void *), void *argument);
bool dlg_children_are_ignored(void);

/* ---- Other programs; not yet on Windows ---- */

/* The file that a shell would run for this name, or NULL. */
const char *dlg_program_find(dlg_arena *arena, const char *name);
/* Runs the file `words[0]`, with no shell, and waits for it. All that it prints goes to the file
 * `log`. It is no failure if the program reports one. */
dlgpu_status dlg_program_run(const char *const *words, const char *log);
/* Makes an empty folder that only this user can enter. The caller removes it. */
dlgpu_status dlg_folder_for_now(dlg_arena *arena, const char **out);
/* If it is empty. */
void dlg_folder_remove(const char *path);
bool dlg_is_being_debugged(void);

typedef struct dlg_processor {
  const char *name, *vendor, *architecture;
  const char *features; /* the same on two machines only if they run the same instructions */
  uint64_t memory_bytes;
} dlg_processor;

/* False if memory ran out. */
bool dlg_describe_processor(dlg_arena *arena, dlg_processor *out);

/* ---- Memory ---- */

/* Whole pages of ordinary memory, or NULL. */
void *dlg_pages_alloc(size_t size);
void dlg_pages_release(void *pages);

#endif
