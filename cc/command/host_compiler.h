/* Running the system's compiler. */
#ifndef HOST_COMPILER_H
#define HOST_COMPILER_H

#include "options.h"

/* Its name, then the user's options for it if `has_options`. */
word_list host_command(const request *r, bool has_options);
/* The same with all that it takes to read a source file, of the language "c", "c++" or "cu". */
word_list source_command(const request *r, const char *language);
/* The options that list what `object` depends on, if they were asked for. */
void add_dependency_options(word_list *line, const request *r, const char *object);

/* Adds the words, which end in NULL, and runs the line. */
__attribute__((sentinel)) void run_with(const request *r, word_list line, ...);

/* The path with another ending in place of its own. */
const char *with_ending(const char *path, const char *ending);

#endif
