/* A library that misbehaves as it is loaded, in the way that its file's name tells. It stands in
 * for an OpenCL driver, a loader, a layer, a CUDA driver or NVRTC; it offers no function of theirs.
 */
#include <dlfcn.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char ANCHOR;

static bool is_called(const char *word) {
  Dl_info self;
  return dladdr(&ANCHOR, &self) && strstr(strrchr(self.dli_fname, '/'), word);
}

static void sleep_deaf(void) {
  sigset_t all;
  sigfillset(&all);
  sigprocmask(SIG_BLOCK, &all, NULL);
  sleep(600);
}

/* It keeps the program's output open for as long as the test's folder says so. */
static void leave_helper(void) {
  if (fork()) return;
  for (int tenths = 0; tenths < 6000 && access("helper-lives", F_OK) == 0; tenths++)
    usleep(100000);
  _exit(EXIT_SUCCESS);
}

__attribute__((constructor)) static void misbehave(void) {
  if (is_called("noisy")) {
    puts("{ noise");
    fputs("a driver's \x1b[31mcomplaint\n", stderr);
  }
  while (is_called("floods"))
    puts("more and more");
  if (is_called("forks")) leave_helper();
  if (is_called("aborts")) abort();
  if (is_called("faults")) raise(SIGBUS);
  if (is_called("exits")) exit(EXIT_SUCCESS);
  if (is_called("sleeps")) sleep_deaf();
  if (is_called("slow") && remove("slow-once") == 0) sleep_deaf();
  if (is_called("late")) atexit(abort);
  if (is_called("once") && remove("crash-once") == 0) abort();
  /* `dlgpu check` turns the cache off where it tests a device, and not where it lists them. */
  if (is_called("shy") && getenv("DLGPU_CACHE_SIZE")) abort();
  /* As two copies of LLVM do, which register the same option. */
  if (is_called("jealous") && getenv("A_JEALOUS_DRIVER_IS_LOADED")) abort();
  if (is_called("jealous")) setenv("A_JEALOUS_DRIVER_IS_LOADED", "1", 1);
}
