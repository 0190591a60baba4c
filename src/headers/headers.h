/* The standard headers of CUDA C++, which NVRTC and the translator both read.
 *
 * Each is a section of c.cuh, cxx.cuh or cuda.cuh that starts with "//:" and the names that it goes
 * by. The first name is our own, so that one section reaches another even where a program has a
 * header of the standard name. Types and values are those of nvcc with glibc. */
#ifndef DLG_HEADERS_H
#define DLG_HEADERS_H

#include <stdbool.h>
#include <stddef.h>

/* Neither part ends in NUL. */
typedef struct dlg_header {
  const char *names; /* each is followed by a space or, the last, by a newline */
  const char *text;
  size_t length;
} dlg_header;

/* Steps from a zeroed header through all of them; false after the last. */
bool dlg_next_header(dlg_header *header);
bool dlg_find_header(const char *name, dlg_header *out);
/* Whether it stands in for a header that the CUDA Toolkit has. */
bool dlg_is_toolkits(const dlg_header *header);
/* Whether the file is the host's or the toolkit's own version of one of ours, and one that no
 * kernel can read. A -I for its folder then does not bring it in. */
bool dlg_is_hosts(const char *path);

/* A macro without parameters, whose one line needs no other header's macro. */
typedef struct dlg_header_macro {
  const char *name, *value;
  size_t name_length, value_length;
} dlg_header_macro;

/* Steps from a zeroed macro through those of a header; false after the last. */
bool dlg_next_header_macro(const dlg_header *header, dlg_header_macro *macro);

/* The headers whose macros nvcc gives to every file, unasked. The list ends in NULL. */
extern const char *const dlg_implicit_headers[];

#endif
