/* What libFuzzer calls. FUZZ_TARGET names the target; scripts/fuzz builds and runs this. */
#include "fuzz.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

static const struct {
  const char *name;
  target *run;
} TARGETS[] = {{"selector", fuzz_selector},
               {"preprocessor", fuzz_preprocessor},
               {"opencl", fuzz_opencl},
               {"cuda", fuzz_cuda},
               {"bundle", fuzz_bundle},
               {"cache", fuzz_cache},
               {"ptx", fuzz_ptx}};

static target *chosen;
size_t files_sought;

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* libFuzzer's own limit is of wall time, which says little on a busy machine. */
static void end_after_this_input(int number) {
  (void)number;
  raise(SIGUSR1);
}

int LLVMFuzzerInitialize(int *argc, char ***argv) {
  (void)argc, (void)argv;
  const char *name = getenv("FUZZ_TARGET");
  for (size_t i = 0; name && i < DLG_COUNT(TARGETS); i++)
    if (!strcmp(name, TARGETS[i].name)) chosen = TARGETS[i].run;
  if (!chosen) {
    fputs("FUZZ_TARGET must name a target; scripts/fuzz --help lists them\n", stderr);
    exit(2);
  }
  sigaction(SIGXCPU,
            &(struct sigaction){.sa_handler = end_after_this_input, .sa_flags = SA_RESTART}, NULL);
  return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  dlg_note_cause("%s", "");
  chosen((const char *)data, size);
  return 0;
}

/* The linker's --wrap puts this in the library's way, so that no #include finds a real file. */
bool __wrap_dlg_file_examine(const char *path, dlg_file_facts *facts);
bool __wrap_dlg_file_examine(const char *path, dlg_file_facts *facts) {
  (void)facts;
  read_string(path);
  files_sought++;
  return false;
}
