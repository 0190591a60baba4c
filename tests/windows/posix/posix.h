/* As much of POSIX as lets the tests that were written for Linux compile for Windows. It is put
 * before each of their files. Neither the library nor the command sees it. */
#ifndef POSIX_H
#define POSIX_H

#include <ftw.h>
#include <io.h>
#include <malloc.h>
#include <process.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* Its text is UTF-8. */
int setenv(const char *name, const char *value, int overwrite);
int unsetenv(const char *name);
char *mkdtemp(char *pattern);
#define mkdir(path, mode) _mkdir(path)
int _mkdir(const char *path);
/* It removes empty folders too. */
#define remove(path) (rmdir(path) && unlink(path))
ssize_t pread(int file, void *bytes, size_t size, off_t offset);

void *memmem(const void *bytes, size_t size, const void *wanted, size_t wanted_size);
char *stpcpy(char *to, const char *from);
/* It takes both kinds of slash for one. */
char *strcasestr(const char *text, const char *word);

long nrand48(unsigned short state[3]);

#define posix_memalign(out, alignment, size) (!(*(out) = _aligned_malloc(size, alignment)))
#define free_aligned _aligned_free

/* A test that comes to this is skipped. */
#define fork() (_skip(__FILE__, __LINE__), -1)

#endif
