/* What `dlgpu info` and `dlgpu check` need from the operating system: child processes, and a choice
 * of OpenCL drivers. The bodies are in posix/ and windows/. */
#ifndef SYSTEM_H
#define SYSTEM_H

#include "scraps.h"

#include <stdbool.h>
#include <stdio.h>

/* From now on standard output takes bytes as they are, and a console takes them for UTF-8. */
void prepare_output(void);

/* ---- In the parent ---- */

typedef enum { CHILD_NOT_STARTED, CHILD_EXITED, CHILD_CRASHED, CHILD_TIMED_OUT } child_end;

typedef struct {
  const char **args; /* from the program's name on, ending in NULL */
  capture answer;    /* what it wrote to its standard output */
  capture noise;     /* and to its standard error */
  child_end end;
  int exit_status;
  const char *crash; /* such as "Segmentation fault" */
} child;

/* Starts this program anew for each child, all at once and with no input. Returns when each has
 * ended, or was killed for still running after `seconds`. */
void run_children(child *children, size_t count, double seconds);

/* ---- In a child ---- */

/* Gives a binary stream to what was standard output, and sends what drivers print there to standard
 * error. From now on a crash leaves no core file and opens no dialog. NULL on failure. */
FILE *become_child(void);

/* An empty value removes the variable. */
void set_variable(const char *name, const char *value);

/* ---- OpenCL drivers ---- */

enum { MAX_ICDS = 60 };

typedef struct {
  const char *file;    /* what tells the loader of it, or else its library */
  const char *library; /* NULL if unknown */
  const char *remedy;  /* how to leave it out: ends "To leave it out of your programs, " */
  int source;          /* for choose_icds */
} icd;

/* The drivers that the loader would open. None, where it cannot be made to leave one out. */
size_t list_icds(icd out[MAX_ICDS]);

/* Adds the settings, as NAME=VALUE, under which the loader opens only these of the listed drivers.
 * They hold until this program exits. False if that cannot be arranged. */
bool choose_icds(const icd *chosen, size_t count, word_list *settings);

/* For a bug report, as "Linux 6.8.0 x86_64". */
const char *system_name(void);

#endif
