/* The stacks of threads that a driver starts. */
#include "base/os.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#ifdef __APPLE__
size_t dlg_thread_stack_bytes(void) {
  return pthread_get_stacksize_np(pthread_self());
}
#else
size_t dlg_thread_stack_bytes(void) {
  size_t size = 128 << 10; /* the least that a libc gives */
  pthread_attr_t attributes;
  if (pthread_getattr_np(pthread_self(), &attributes) != 0) return size;
  pthread_attr_getstacksize(&attributes, &size);
  pthread_attr_destroy(&attributes);
  return size;
}
#endif

static bool are_addresses_unlimited(void) {
  struct rlimit all, data;
  return getrlimit(RLIMIT_AS, &all) == 0 && all.rlim_cur == RLIM_INFINITY &&
         getrlimit(RLIMIT_DATA, &data) == 0 && data.rlim_cur == RLIM_INFINITY;
}

/* The number that follows `label` in a file of the kernel's, or -1. */
static long read_number(const char *path, const char *label) {
  dlg_text text = {0};
  const char *found =
      dlg_file_read(path, 1 << 16, &text) == DLGPU_OK ? strstr(dlg_text_get(&text), label) : NULL;
  long number = found ? strtol(found + strlen(label), NULL, 10) : -1;
  dlg_text_release(&text);
  return number;
}

/* Whether memory that is reserved and never touched costs nothing. */
static bool are_addresses_free(void) {
  enum { NEVER_OVERCOMMIT = 2 };
  return sizeof(void *) >= 8 && are_addresses_unlimited() &&
         read_number("/proc/sys/vm/overcommit_memory", "") != NEVER_OVERCOMMIT &&
         read_number("/proc/self/status", "VmLck:") <= 0;
}

/* Enough for 4,096 threads with the 512 KiB that CUDA allows each, where the machine can bear it.
 */
static size_t large_stack_bytes(void) {
  enum { MIB = 1 << 20, WANTED_MIB = 2304, ALL_THREADS_MIB = 64 << 10 };
  long pages = sysconf(_SC_PHYS_PAGES), cores = sysconf(_SC_NPROCESSORS_CONF);
  if (pages <= 0 || cores <= 0 || !are_addresses_free()) return 0;
  size_t memory_mib = (size_t)pages / (MIB / (size_t)sysconf(_SC_PAGESIZE));
  return dlg_min(dlg_min(WANTED_MIB, memory_mib / 4), ALL_THREADS_MIB / (size_t)cores) * MIB;
}

void dlg_with_large_stacks(void (*step)(void *), void *argument) {
  /* Both came with glibc 2.18. */
  typedef int getter(pthread_attr_t *);
  typedef int setter(const pthread_attr_t *);
  getter *get = (getter *)dlg_library_symbol(RTLD_DEFAULT, "pthread_getattr_default_np");
  setter *set = (setter *)dlg_library_symbol(RTLD_DEFAULT, "pthread_setattr_default_np");
#ifndef __GLIBC__
  set = NULL; /* musl's default can never be lowered again */
#endif
  pthread_attr_t attributes;
  size_t usual = 0;
  if (!get || !set || get(&attributes) != 0) {
    step(argument);
    return;
  }
  pthread_attr_getstacksize(&attributes, &usual);
  pthread_attr_setstacksize(&attributes, dlg_max(usual, large_stack_bytes()));
  set(&attributes);
  step(argument);
  pthread_attr_setstacksize(&attributes, usual);
  set(&attributes);
  pthread_attr_destroy(&attributes);
}
