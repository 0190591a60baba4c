/* What the arguments of `dlgpu compile` ask for. */
#ifndef COMPILE_REQUEST_H
#define COMPILE_REQUEST_H

#include "depfile.h"
#include "scraps.h"

typedef struct {
  const char *input, *output; /* "-" is standard input or output */
  const char *target;         /* as dlgpu_compile takes it */
  const char *name, *depfile; /* NULL if not given */
  bool wants_c;               /* the output is a C file */
  depfile_reader reader;
  dlgpu_language language;
  word_list options, instances;
} compile_request;

/* Gives an exit status, and has said what is wrong unless that is 0. */
int parse_compile_request(char **args, compile_request *out);

#endif
