#include "base/alloc.h"
#include "base/os.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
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

/* Kernels stride through large buffers, where small pages would cost a miss at every step. */
void *dlg_pages_alloc(size_t size) {
  enum { PAGE = 4096, HUGE_PAGE = 2 << 20 };
  void *pages;
  if (posix_memalign(&pages, PAGE, dlg_round_up(size, PAGE)) != 0) return NULL;
#ifdef MADV_HUGEPAGE
  if (size >= 2 * (size_t)HUGE_PAGE) madvise(pages, size, MADV_HUGEPAGE);
#endif
  return pages;
}

void dlg_pages_release(void *pages) {
  free(pages);
}
