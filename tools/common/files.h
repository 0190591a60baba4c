/* Writing a result without putting any file at risk. */
#ifndef FILES_H
#define FILES_H

#include <stdbool.h>
#include <stddef.h>

/* Whether both exist and are one file, by whatever names or links. */
bool is_same_file(const char *a, const char *b);

/* A file that exists is replaced only once all of the data is written. On false, errno says why. */
bool save_file(const char *path, const void *data, size_t size);

#endif
