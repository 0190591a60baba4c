/* The program's signal handlers, which drivers replace as they start. */
#include "base/os.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/file.h>
#include <time.h>
#include <unistd.h>

/* ---- Division by zero, which is no fault in a kernel ---- */

static bool (*is_kernel_file)(const char *path);
static bool is_sharing_due;
static struct sigaction program_s_action, driver_s_action;

static void call_handler(const struct sigaction *action, siginfo_t *facts, void *state) {
  if (action->sa_flags & SA_SIGINFO)
    action->sa_sigaction(SIGFPE, facts, state);
  else
    action->sa_handler(SIGFPE);
}

static bool is_function(const struct sigaction *action) {
  return action->sa_handler != SIG_DFL && action->sa_handler != SIG_IGN;
}

static void on_division(int number, siginfo_t *facts, void *state) {
  bool is_fault = facts->si_code > 0; /* and not sent by a process */
  const char *file = is_fault ? dlg_library_holding(facts->si_addr) : NULL;
  if (file && is_kernel_file(file)) {
    call_handler(&driver_s_action, facts, state);
    return;
  }
  struct sigaction action = program_s_action;
  if (is_function(&action)) {
    if ((unsigned)action.sa_flags & SA_RESETHAND) program_s_action.sa_handler = SIG_DFL;
    call_handler(&action, facts, state);
  } else if (is_fault || action.sa_handler == SIG_DFL) {
    /* The instruction runs again, and now ends the process. */
    signal(number, SIG_DFL);
    if (!is_fault) raise(number);
  }
}

void dlg_share_divisions(bool (*is_kernel)(const char *path)) {
  is_sharing_due = !is_kernel_file;
  is_kernel_file = is_kernel;
}

/* Turns the program's action into one that gives the driver its kernels' faults. */
static void share(struct sigaction *action, const struct sigaction *driver_s) {
  program_s_action = *action;
  driver_s_action = *driver_s;
  action->sa_sigaction = on_division;
  action->sa_flags = (action->sa_flags & (SA_ONSTACK | SA_RESTART | SA_NODEFER)) | SA_SIGINFO;
}

/* ---- Keeping them ---- */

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
  for (int number = 1; number < STANDARD_SIGNALS; number++) {
    if (sigaction(number, NULL, &after) != 0 || (after.sa_handler == before[number].sa_handler &&
                                                 after.sa_flags == before[number].sa_flags))
      continue;
    if (number == SIGFPE && is_sharing_due && is_function(&after)) share(&before[number], &after);
    sigaction(number, &before[number], NULL);
  }
  is_sharing_due = false;
  end_turn(turn);
  dlg_unlock(&lock);
}

bool dlg_children_are_ignored(void) {
  struct sigaction action;
  return sigaction(SIGCHLD, NULL, &action) == 0 &&
         (action.sa_handler == SIG_IGN || (action.sa_flags & SA_NOCLDWAIT));
}
