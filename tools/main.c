/* The `dlgpu` command: finds the subcommand, and answers --help and --version. */
#include "command.h"
#include "system.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const command *const COMMANDS[] = {&info_command,    &check_command, &compile_command,
#ifdef DLGPU_CC_HOME
                                          &cc_command,
#endif
                                          &inspect_command, &cache_command, &bench_command,   NULL};

static bool is_help(const char *arg) {
  return strcmp(arg, "--help") == 0 || strcmp(arg, "-h") == 0;
}

static void print_overview(FILE *to) {
  fputs("Usage: dlgpu COMMAND [ARGUMENT]...\n"
        "       dlgpu --help | --version\n\n",
        to);
  for (const command *const *each = COMMANDS; *each; each++)
    fprintf(to, "  %-9s%s\n", (*each)->name, (*each)->summary);
  fputs("\n`dlgpu COMMAND --help` tells more.\n", to);
}

static int run_or_explain(const command *chosen, char **args) {
  for (char **arg = args; *arg; arg++)
    if (is_help(*arg)) {
      printf("Usage: dlgpu %s %s\n\n%s.\n\n%s", chosen->name, chosen->synopsis, chosen->summary,
             chosen->help);
      return EXIT_SUCCESS;
    }
  return chosen->run(args);
}

static int dispatch(const char *name, char **args) {
  if (is_help(name) || strcmp(name, "help") == 0) {
    print_overview(stdout);
    return EXIT_SUCCESS;
  }
  if (strcmp(name, "--version") == 0) {
    printf("dlgpu %s\n", dlgpu_version());
    return EXIT_SUCCESS;
  }
  for (const command *const *each = COMMANDS; *each; each++)
    if (strcmp(name, (*each)->name) == 0) return run_or_explain(*each, args);
  fail("there is no command \"%s\"", name);
  print_overview(stderr);
  return EXIT_USAGE;
}

int main(int argc, char **argv) {
  prepare_output();
  if (argc < 2) {
    print_overview(stderr);
    return EXIT_USAGE;
  }
  int status = dispatch(argv[1], argv + 2);
  if (fflush(stdout) != 0 || ferror(stdout))
    return fail("cannot write to standard output: %s", strerror(errno));
  return status;
}
