#include "base/error.h"
#include "base/os.h"

#include <dlfcn.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

atomic_bool dlg_is_forked_child;
static atomic_bool is_committed;
static atomic_int early_locks; /* held or awaited; counted only until the process is committed */

static void note_fork(void) {
  if (atomic_load(&is_committed) || atomic_load(&early_locks))
    atomic_store(&dlg_is_forked_child, true);
}

static void ask_to_hear_of_forks(void) {
  pthread_atfork(NULL, NULL, note_fork);
}

static void watch_forks(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, ask_to_hear_of_forks);
}

/* Keeps this image loaded, be it libdlgpu or a plugin that links it statically. For the main
 * program the call fails, harmlessly. No thread waits here for another, which may be in a
 * constructor and so hold the dynamic linker's lock. */
static void stay_loaded(void) {
  static atomic_bool was_asked;
  Dl_info self;
  if (!atomic_exchange(&was_asked, true) && dladdr(&was_asked, &self) &&
      !dlopen(self.dli_fname, RTLD_NOW | RTLD_NOLOAD | RTLD_NODELETE))
    dlerror();
}

void dlg_process_commit(void) {
  watch_forks();
  atomic_store(&is_committed, true);
  stay_loaded();
}

void dlg_mutex_init(dlg_mutex *mutex) {
  pthread_mutex_init(mutex, NULL);
}

void dlg_condition_init(dlg_condition *condition) {
  pthread_cond_init(condition, NULL);
}

void dlg_lock(dlg_mutex *mutex) {
  if (!atomic_load_explicit(&is_committed, memory_order_relaxed)) {
    watch_forks();
    atomic_fetch_add(&early_locks, 1);
  }
  pthread_mutex_lock(mutex);
}

void dlg_unlock(dlg_mutex *mutex) {
  pthread_mutex_unlock(mutex);
  if (!atomic_load_explicit(&is_committed, memory_order_relaxed)) atomic_fetch_sub(&early_locks, 1);
}

void dlg_wait(dlg_condition *condition, dlg_mutex *mutex) {
  pthread_cond_wait(condition, mutex);
}

void dlg_wake_all(dlg_condition *condition) {
  pthread_cond_broadcast(condition);
}

dlgpu_status dlg_thread_start(dlg_thread *thread, void *(*run)(void *), void *argument) {
  dlg_process_commit();
  /* Faults stay open: blocked, they would kill the process past its own handlers. */
  static const int FAULTS[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL};
  sigset_t blocked, before;
  sigfillset(&blocked);
  for (size_t i = 0; i < DLG_COUNT(FAULTS); i++)
    sigdelset(&blocked, FAULTS[i]);
  pthread_attr_t attributes;
  size_t stack = 0;
  pthread_attr_init(&attributes);
  pthread_attr_getstacksize(&attributes, &stack);
  pthread_attr_setstacksize(&attributes, dlg_max(stack, DLG_THREAD_STACK_BYTES));
  pthread_sigmask(SIG_SETMASK, &blocked, &before);
  int error = pthread_create(thread, &attributes, run, argument);
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  pthread_attr_destroy(&attributes);
  return error ? dlg_fail(DLGPU_ERR_OUT_OF_MEMORY, "the system would not start a thread")
               : DLGPU_OK;
}

void dlg_thread_join(dlg_thread thread) {
  pthread_join(thread, NULL);
}

void dlg_thread_detach(dlg_thread thread) {
  pthread_detach(thread);
}

void dlg_thread_yield(void) {
  sched_yield();
}

void dlg_thread_sleep_us(unsigned microseconds) {
  nanosleep(&(struct timespec){microseconds / 1000000, microseconds % 1000000 * 1000L}, NULL);
}

void dlg_spin_contended(dlg_spin_lock *lock) {
  enum { SPINS = 200, YIELDS = 50 };
  for (unsigned tries = 0;
       atomic_load_explicit(lock, memory_order_relaxed) || atomic_exchange(lock, true); tries++) {
    /* Only sleeping lets an owner of lower real-time priority run. */
    if (tries > SPINS + YIELDS)
      nanosleep(&(struct timespec){.tv_nsec = 20000}, NULL);
    else if (tries > SPINS)
      sched_yield();
  }
}

/* A container's CPU quota, in cores. Its file holds "QUOTA PERIOD" or "max PERIOD". */
static size_t quota_cores(void) {
  dlg_text text = {0};
  size_t cores = SIZE_MAX;
  if (dlg_file_read("/sys/fs/cgroup/cpu.max", 64, &text) == DLGPU_OK) {
    char *rest;
    size_t quota = strtoul(dlg_text_get(&text), &rest, 10), period = strtoul(rest, NULL, 10);
    if (quota && period) cores = dlg_divide_up(quota, period);
  }
  dlg_text_release(&text);
  return cores;
}

size_t dlg_usable_cores(void) {
  long cores = sysconf(_SC_NPROCESSORS_ONLN);
#ifdef __linux__
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) cores = CPU_COUNT(&allowed);
#endif
  return dlg_min(cores > 0 ? (size_t)cores : 1, quota_cores());
}

uint64_t dlg_now_ns(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static pthread_once_t keys_once = PTHREAD_ONCE_INIT;
static pthread_key_t keys[DLG_THREAD_SLOT_COUNT];
static atomic_bool has_key[DLG_THREAD_SLOT_COUNT];

static void create_keys(void) {
  for (int slot = 0; slot < DLG_THREAD_SLOT_COUNT; slot++)
    has_key[slot] = pthread_key_create(&keys[slot], slot <= DLG_THREAD_ERROR ? free : NULL) == 0;
}

void *dlg_thread_get(dlg_thread_slot slot) {
  return has_key[slot] ? pthread_getspecific(keys[slot]) : NULL;
}

bool dlg_thread_set(dlg_thread_slot slot, void *value) {
  /* A process has few keys, and each reloading of this image would take more. */
  if (!has_key[slot]) stay_loaded();
  pthread_once(&keys_once, create_keys);
  return has_key[slot] && pthread_setspecific(keys[slot], value) == 0;
}
