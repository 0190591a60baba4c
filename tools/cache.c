/* `dlgpu cache`: shows or empties the kernel cache. */
#include "command.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void print_size(const char *label, uint64_t bytes) {
  static const char *const UNITS[] = {"bytes", "KiB", "MiB", "GiB"};
  double amount = (double)bytes;
  int unit = 0;
  for (; unit < 3 && amount >= 1024; unit++)
    amount /= 1024;
  printf("%-9s%.4g %s\n", label, amount, UNITS[unit]);
}

static int run_cache(char **args) {
  bool clear = false;
  for (; *args; args++) {
    if (strcmp(*args, "--clear") != 0) return misuse(&cache_command, "unexpected \"%s\"", *args);
    clear = true;
  }

  uint64_t entries, bytes, limit;
  if ((clear && dlgpu_cache_clear()) || dlgpu_cache_query(DLGPU_CACHE_ENTRIES, &entries) ||
      dlgpu_cache_query(DLGPU_CACHE_BYTES, &bytes) || dlgpu_cache_query(DLGPU_CACHE_LIMIT, &limit))
    return fail("%s", dlgpu_last_error());

  char folder[PATH_MAX];
  bool has_folder = dlgpu_cache_folder(folder, sizeof folder) > 0;
  printf("Folder:  %s\n", has_folder ? folder : "none; DLGPU_CACHE_DIR names one");
  printf("Entries: %" PRIu64 "\n", entries);
  print_size("Size:", bytes);
  print_size("Limit:", limit);
  return EXIT_SUCCESS;
}

const command cache_command = {
    .name = "cache",
    .synopsis = "[--clear]",
    .summary = "Show or empty the cache of compiled kernels",
    .help = "  --clear  remove every entry first; other files in the folder are left\n\n"
            "DLGPU_CACHE_DIR sets the folder, and DLGPU_CACHE_SIZE the limit.\n",
    .run = run_cache,
};
