/* Reading piglit's OpenCL program tests: a [config] section and then [test] sections of
 * "key: value" lines, in a file of their own or in a comment that opens the program. */
#ifndef PIGLIT_FILE_H
#define PIGLIT_FILE_H

#include <dlgpu.h>

enum { MAX_ENTRIES = 96 };

typedef struct section {
  struct {
    const char *key, *value;
  } entries[MAX_ENTRIES];
  size_t count;
  const struct section *defaults;
} section;

typedef struct piglit_file {
  char *text;
  section *sections; /* the first is [config] */
  size_t section_count;
} piglit_file;

bool read_piglit_file(const char *path, piglit_file *out);
void release_piglit_file(piglit_file *file);
/* The value in this section, else in [config], else `otherwise`. */
const char *setting(const section *from, const char *key, const char *otherwise);

/* An arg_in or arg_out: "INDEX [buffer] TYPE[LENGTH] [repeat] VALUE... [tolerance N [ulp]]". An
 * image has "image" for "buffer", no length, and its shape at the end; a sampler has only its
 * modes. */
typedef struct argument {
  size_t index, size;
  bool is_buffer, is_sampler;
  dlgpu_image_shape image; /* all zero unless it is one */
  unsigned sampler;
  unsigned char *bytes; /* NULL where the file says so; the caller frees it */
  char kind;            /* of an element: 'i', 'u' or 'f' */
  size_t width, lanes;  /* the bytes of an element, and the elements of a vector */
  double tolerance;
  bool tolerance_in_ulp;
} argument;

bool read_argument(const char *text, argument *out);

/* From best to worst. Where piglit expects a NaN, its own runner takes any number too. */
typedef enum agreement { AGREES, AGREES_LAXLY, DISAGREES } agreement;

/* Unless `got` simply agrees, says which element differs most. */
agreement compare(const argument *expected, const unsigned char *got, char *why, size_t capacity);

#endif
