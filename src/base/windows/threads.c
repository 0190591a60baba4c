#include "base/alloc.h"
#include "base/windows/win32.h"

#include <process.h>
#include <stdlib.h>

_Static_assert(sizeof(dlg_mutex) == sizeof(SRWLOCK) &&
                   sizeof(dlg_condition) == sizeof(CONDITION_VARIABLE),
               "os.h stands in for these types");

void dlg_mutex_init(dlg_mutex *mutex) {
  InitializeSRWLock((SRWLOCK *)mutex);
}

void dlg_condition_init(dlg_condition *condition) {
  InitializeConditionVariable((CONDITION_VARIABLE *)condition);
}

void dlg_lock(dlg_mutex *mutex) {
  AcquireSRWLockExclusive((SRWLOCK *)mutex);
}

void dlg_unlock(dlg_mutex *mutex) {
  ReleaseSRWLockExclusive((SRWLOCK *)mutex);
}

void dlg_wait(dlg_condition *condition, dlg_mutex *mutex) {
  SleepConditionVariableSRW((CONDITION_VARIABLE *)condition, (SRWLOCK *)mutex, INFINITE, 0);
}

void dlg_wake_all(dlg_condition *condition) {
  WakeAllConditionVariable((CONDITION_VARIABLE *)condition);
}

typedef struct task {
  void *(*run)(void *);
  void *argument;
} task;

static unsigned __stdcall run_task(void *given) {
  task mine = *(task *)given;
  dlg_release(given);
  mine.run(mine.argument);
  return 0;
}

dlgpu_status dlg_thread_start(dlg_thread *thread, void *(*run)(void *), void *argument) {
  dlg_process_commit();
  task *given = dlg_alloc(sizeof *given);
  if (!given) return dlg_no_memory();
  *given = (task){run, argument};
  *thread = (HANDLE)_beginthreadex(NULL, DLG_THREAD_STACK_BYTES, run_task, given,
                                   STACK_SIZE_PARAM_IS_A_RESERVATION, NULL);
  if (*thread) return DLGPU_OK;
  dlg_release(given);
  return dlg_fail(DLGPU_ERR_OUT_OF_MEMORY, "the system would not start a thread");
}

void dlg_thread_join(dlg_thread thread) {
  WaitForSingleObject(thread, INFINITE);
  CloseHandle(thread);
}

void dlg_thread_detach(dlg_thread thread) {
  CloseHandle(thread);
}

void dlg_thread_yield(void) {
  SwitchToThread();
}

void dlg_thread_sleep_us(unsigned microseconds) {
  Sleep((microseconds + 999) / 1000);
}

void dlg_spin_contended(dlg_spin_lock *lock) {
  /* A sleep takes up to 16 ms here, so it comes late. */
  enum { SPINS = 200, YIELDS = 5000 };
  for (unsigned tries = 0; atomic_load(lock) || atomic_exchange(lock, true); tries++) {
    if (tries > SPINS + YIELDS)
      Sleep(1);
    else if (tries > SPINS)
      SwitchToThread();
  }
}

size_t dlg_usable_cores(void) {
  DWORD_PTR allowed = 0, all;
  GetProcessAffinityMask(GetCurrentProcess(), &allowed, &all);
  /* A process that spans several groups of processors has no mask. */
  size_t cores = allowed ? 0 : GetActiveProcessorCount(ALL_PROCESSOR_GROUPS);
  for (; allowed; allowed &= allowed - 1)
    cores++;
  return dlg_max(cores, 1);
}

uint64_t dlg_now_ns(void) {
  LARGE_INTEGER now, rate;
  QueryPerformanceCounter(&now);
  QueryPerformanceFrequency(&rate);
  return (uint64_t)(now.QuadPart / rate.QuadPart * 1000000000 +
                    now.QuadPart % rate.QuadPart * 1000000000 / rate.QuadPart);
}

static DWORD keys[DLG_THREAD_SLOT_COUNT];

static BOOL CALLBACK create_keys(INIT_ONCE *once, void *argument, void **result) {
  (void)once, (void)argument, (void)result;
  for (int slot = 0; slot < DLG_THREAD_SLOT_COUNT; slot++)
    keys[slot] = FlsAlloc(slot <= DLG_THREAD_ERROR ? free : NULL);
  return TRUE;
}

static bool has_key(dlg_thread_slot slot) {
  static INIT_ONCE once = INIT_ONCE_STATIC_INIT;
  InitOnceExecuteOnce(&once, create_keys, NULL, NULL);
  return keys[slot] != FLS_OUT_OF_INDEXES;
}

void *dlg_thread_get(dlg_thread_slot slot) {
  return has_key(slot) ? FlsGetValue(keys[slot]) : NULL;
}

bool dlg_thread_set(dlg_thread_slot slot, void *value) {
  /* The way to free() leads through this image, which must be there when the thread ends. */
  dlg_process_commit();
  return has_key(slot) && FlsSetValue(keys[slot], value);
}

/* From here down to the bottom of what is reserved. */
size_t dlg_thread_stack_bytes(void) {
  MEMORY_BASIC_INFORMATION region = {0};
  VirtualQuery(&region, &region, sizeof region);
  return (uintptr_t)region.BaseAddress - (uintptr_t)region.AllocationBase;
}

/* The program's own file sets the default, once and for all. */
void dlg_with_large_stacks(void (*step)(void *), void *argument) {
  step(argument);
}
