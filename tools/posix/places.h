/* Where the command is, and where it keeps files for a while. */
#ifndef PLACES_H
#define PLACES_H

#ifdef __APPLE__
#include <crt_externs.h>
#define environ (*_NSGetEnviron())
#endif

const char *own_path(void);

/* A new private folder, or NULL. It is removed when the command exits or is interrupted, after the
 * paths in it that have been named to remove_at_end. */
const char *temporary_folder(const char *purpose);
void remove_at_end(const char *path);

#endif
