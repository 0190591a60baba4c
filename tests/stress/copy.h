/* Another copy of dlgpu in the process, as the calls that the tests make on it. */
#ifndef COPY_H
#define COPY_H

#include <dlgpu.h>

#define EACH_CALL(DO) \
  DO(available)       \
  DO(last_error)      \
  DO(context_create)  \
  DO(context_stream)  \
  DO(context_destroy) \
  DO(stream_callback) \
  DO(array_zeros)     \
  DO(array_fill)      \
  DO(array_to_host)   \
  DO(free)            \
  DO(shutdown)

typedef struct copy {
#define MEMBER(name) __typeof__ (&dlgpu_##name)(name);
  EACH_CALL(MEMBER)
  void *library;
} copy;

/* What the plugin exports. */
extern const copy plugin_copy;

#endif
