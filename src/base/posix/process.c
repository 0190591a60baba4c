#include "base/alloc.h"
#include "base/os.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <time.h>
#include <unistd.h>

#ifdef __APPLE__
#define CACHES "Library/Caches"
#else
#define CACHES ".cache"
#endif

const char *dlg_getenv(const char *name) {
#ifdef __linux__
  const char *value = secure_getenv(name);
#else
  const char *value = issetugid() ? NULL : getenv(name);
#endif
  return value && *value ? value : NULL;
}

void dlg_program_folder(dlg_text *out) {
  char path[PATH_MAX] = "";
  if (readlink("/proc/self/exe", path, sizeof path - 1) > 0 && dlg_path_is_absolute(path))
    dlg_text_append(out, path, dlg_path_folder_length(path) - 1);
}

void dlg_user_cache_folder(dlg_text *out) {
  const char *chosen = dlg_getenv("XDG_CACHE_HOME"), *home = dlg_getenv("HOME");
  if (chosen && dlg_path_is_absolute(chosen))
    dlg_text_add(out, chosen);
  else if (home)
    dlg_text_format(out, "%s/" CACHES, home);
}

long dlg_process_id(void) {
  return getpid();
}

/* Copies of dlgpu in one process share no variable, so they take turns by locking a folder that is
 * the process's own. The wait is bounded: the holder may need the dynamic linker's lock, and this
 * thread may be in a constructor. Returns the descriptor, or -1. */
static int take_turn_among_copies(void) {
  enum { MOST_MILLISECONDS = 20000 };
  int folder = open("/proc/self/fd", O_RDONLY | O_CLOEXEC);
  for (int waited = 0; folder >= 0 && waited < MOST_MILLISECONDS; waited++) {
    if (flock(folder, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) break;
    nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
  }
  return folder;
}

static void end_turn(int folder) {
  if (folder < 0) return;
  flock(folder, LOCK_UN); /* a child that was forked meanwhile has it open too */
  close(folder);
}

void dlg_keeping_signals(void (*step)(void *), void *argument) {
  enum { STANDARD_SIGNALS = 32 };
  /* One step at a time: the next would take this one's handlers for the caller's, and PoCL crashes
   * when two threads start it. */
  static dlg_mutex lock = DLG_MUTEX_INIT;
  dlg_lock(&lock);
  int turn = take_turn_among_copies();
  struct sigaction before[STANDARD_SIGNALS] = {0}, after;
  stack_t stack;
  for (int number = 1; number < STANDARD_SIGNALS; number++)
    sigaction(number, NULL, &before[number]);
  sigaltstack(NULL, &stack);

  step(argument);

  sigaltstack(&stack, NULL);
  /* SIGFPE stays the driver's: PoCL needs it so that a kernel may divide by zero. */
  for (int number = 1; number < STANDARD_SIGNALS; number++)
    if (number != SIGFPE && sigaction(number, NULL, &after) == 0 &&
        (after.sa_handler != before[number].sa_handler ||
         after.sa_flags != before[number].sa_flags))
      sigaction(number, &before[number], NULL);
  end_turn(turn);
  dlg_unlock(&lock);
}

static _Atomic(void (*)(void)) last_step;
static atomic_bool is_taking_last_step;

static void *take_last_step(void *unused) {
  atomic_load (&last_step)();
  atomic_store(&is_taking_last_step, false);
  return unused;
}

static void await_last_step(void) {
  dlg_thread thread;
  if (dlg_forked() || atomic_exchange(&is_taking_last_step, true) ||
      dlg_thread_start(&thread, take_last_step, NULL) != DLGPU_OK)
    return;
  dlg_thread_detach(thread);
  uint64_t deadline = dlg_now_ns() + DLG_EXIT_SECONDS * (uint64_t)1000000000;
  while (atomic_load(&is_taking_last_step) && dlg_now_ns() < deadline)
    nanosleep(&(struct timespec){.tv_nsec = 100000}, NULL);
}

#ifdef __GLIBC__
#include <sys/syscall.h>

static void await_for_main_thread(void *unused) {
  (void)unused;
  await_last_step();
}

/* The destructors of the main thread's thread_local objects are the very first thing in its exit.
 */
static void come_first_on_main_thread(void) {
  typedef int adder(void (*destructor)(void *), void *object, void *image);
  static atomic_bool is_done;
  if (atomic_load(&is_done) || syscall(SYS_gettid) != getpid()) return;
  atomic_store(&is_done, true);
  adder *add = (adder *)dlg_library_symbol(RTLD_DEFAULT, "__cxa_thread_atexit_impl");
  if (add) add(await_for_main_thread, NULL, &is_done);
}
#else
static void come_first_on_main_thread(void) {}
#endif

void dlg_at_exit(void (*step)(void)) {
  static atomic_size_t calls;
  atomic_store(&last_step, step);
  come_first_on_main_thread();
  /* Handlers run newest first, so ours is added again, ever more rarely. */
  size_t before = atomic_fetch_add(&calls, 1);
  if (!(before & (before - 1))) atexit(await_last_step);
}

void dlg_keeping_variable(const char *name, void (*step)(void *), void *argument) {
  char *value = getenv(name), *before = value ? dlg_copy_string(value) : NULL;
  step(argument);
  if (before && getenv(name) == value && strcmp(value, before) != 0)
    memcpy(value, before, strlen(before) + 1);
  dlg_release(before);
}

bool dlg_children_are_ignored(void) {
  struct sigaction action;
  return sigaction(SIGCHLD, NULL, &action) == 0 &&
         (action.sa_handler == SIG_IGN || (action.sa_flags & SA_NOCLDWAIT));
}

void *dlg_pages_alloc(size_t size) {
  void *pages;
  return posix_memalign(&pages, 4096, dlg_round_up(size, 4096)) == 0 ? pages : NULL;
}

void dlg_pages_release(void *pages) {
  free(pages);
}
