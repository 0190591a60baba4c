/* Files and programs. Each of these ends the command, with a message, if it fails. */
#ifndef SYSTEM_CALLS_H
#define SYSTEM_CALLS_H

#include "scraps.h"

#include <stdbool.h>

/* The folder with our headers and the runtime. */
const char *home_folder(void);

/* A new path with this ending, whose file is removed when the command ends. */
const char *temporary_file(const char *ending);

/* The bytes are followed by a NUL. `size` may be NULL. */
char *read_whole(const char *path, size_t *size);
void write_whole(const char *path, const char *text);

/* No shell reads the words. */
void run_program(const word_list *words, bool is_verbose);

#endif
