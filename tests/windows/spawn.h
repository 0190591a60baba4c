#ifndef SPAWN_H
#define SPAWN_H

#include <stdint.h>

/* Starts `program`, or with NULL this one, and gives its handle. With an `output`, all that it
 * prints goes to that file. */
void *spawn(const char *program, const char *arguments, const char *output);
/* Kills it if it takes longer. */
int exit_code_of(void *process, unsigned seconds);

#endif
