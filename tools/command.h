/* What the subcommands of `dlgpu` share. */
#ifndef COMMAND_H
#define COMMAND_H

#include "scraps.h"

#include <dlgpu.h>

enum { EXIT_USAGE = 2 };

typedef struct {
  const char *name, *synopsis, *summary;
  const char *help;
  int (*run)(char **args); /* gets what follows the name, ending in NULL; gives the exit status */
} command;

extern const command info_command, check_command, compile_command, inspect_command, cache_command,
    bench_command, cc_command;

/* Each prints a line on standard error, and gives the exit status that goes with it. */
PRINTF_LIKE(1, 2) int fail(const char *format, ...);
PRINTF_LIKE(2, 3) int misuse(const command *of, const char *format, ...);

/* The same for a failed call. A malformed selector or target counts as bad usage. */
int fail_with(dlgpu_status status);

/* The arguments "[--json] [SELECTOR]", in either order. */
typedef struct {
  const char *selector; /* NULL if none was given */
  bool json;
} device_request;

int parse_device_request(const command *of, char **args, device_request *out);

const char *backend_name(dlgpu_backend backend);

#endif
