/* nvcc's command line. */
#ifndef OPTIONS_H
#define OPTIONS_H

#include "scraps.h"

#include <stdbool.h>

typedef enum {
  LINK,
  COMPILE,
  ARCHIVE,
  PREPROCESS,
  LIST_DEPENDENCIES,
  TELL_VERSION,
  TELL_HOME
} goal;

typedef struct {
  goal goal;
  const char *output, *compiler, *language, *standard;
  const char *depfile, *dependent; /* -MF and -MT */
  int arch;                        /* the oldest that is named, as 75; or 0 */
  const char *arch_suffix;         /* the letter of sm_90a */
  bool is_shared, is_verbose, is_quiet, writes_depfile, debugs_kernels;
  word_list inputs;
  /* What goes to the host's compiler: whenever it runs, to preprocess, to list dependencies, and
   * to link. Then what goes to dlgpu. */
  word_list for_host, for_preprocessor, for_dependencies, for_linker, for_device;
} request;

/* Ends the command if the line is wrong. */
request parse_request(char **args);

#endif
