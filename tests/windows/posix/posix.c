#include "posix.h"

#include "fnmatch.h"

#include <ctype.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <windows.h>

__attribute__((constructor)) static void start(void) {
  _fmode = _O_BINARY;
  SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX);
}

int setenv(const char *name, const char *value, int overwrite) {
  static wchar_t wide[1 << 15];
  static char narrow[1 << 15];
  if (!overwrite && getenv(name)) return 0;
  snprintf(narrow, sizeof narrow, "%s=%s", name, value);
  MultiByteToWideChar(CP_UTF8, 0, narrow, -1, wide, ARRAYSIZE(wide));
  return _wputenv(wide);
}

int unsetenv(const char *name) {
  return setenv(name, "", true);
}

char *mkdtemp(char *pattern) {
  enum { DIGITS = 6, NAMES = 1 << 4 * DIGITS };
  static unsigned count;
  for (int tries = 0; tries < 1000; tries++) {
    unsigned number = ((unsigned)getpid() * 4099 + count++) % NAMES;
    snprintf(pattern + strlen(pattern) - DIGITS, DIGITS + 1, "%06x", number);
    if (_mkdir(pattern) == 0) return pattern;
  }
  return NULL;
}

ssize_t pread(int file, void *bytes, size_t size, off_t offset) {
  return lseek(file, offset, SEEK_SET) < 0 ? -1 : read(file, bytes, (unsigned)size);
}

void *memmem(const void *bytes, size_t size, const void *wanted, size_t wanted_size) {
  for (size_t at = 0; at + wanted_size <= size; at++)
    if (!memcmp((const char *)bytes + at, wanted, wanted_size)) return (char *)bytes + at;
  return NULL;
}

char *stpcpy(char *to, const char *from) {
  size_t length = strlen(from);
  return (char *)memcpy(to, from, length + 1) + length;
}

static int folded(char c) {
  return c == '\\' ? '/' : tolower((unsigned char)c);
}

char *strcasestr(const char *text, const char *word) {
  for (size_t length;; text++) {
    for (length = 0; word[length] && folded(word[length]) == folded(text[length]);)
      length++;
    if (!word[length]) return (char *)text;
    if (!*text) return NULL;
  }
}

int fnmatch(const char *pattern, const char *text, int flags) {
  if (*pattern == '*')
    return fnmatch(pattern + 1, text, flags) && (!*text || fnmatch(pattern, text + 1, flags));
  if (!*pattern || !*text) return *pattern != *text;
  if (*pattern == '[')
    return *text < pattern[1] || *text > pattern[3] || fnmatch(pattern + 5, text + 1, flags);
  return (*pattern != '?' && *pattern != *text) || fnmatch(pattern + 1, text + 1, flags);
}

long nrand48(unsigned short state[3]) {
  unsigned long long number = 0;
  memcpy(&number, state, 3 * sizeof *state);
  number = number * 0x5deece66d + 11;
  memcpy(state, &number, 3 * sizeof *state);
  return (long)(number >> 17 & 0x7fffffff);
}
