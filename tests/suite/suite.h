/* The behaviour suite: tests of the public API that run unchanged on every device. */
#ifndef SUITE_H
#define SUITE_H

#include <dlgpu.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define KIB ((size_t)1 << 10)
#define MIB ((size_t)1 << 20)
/* A list of strings that ends in NULL. */
#define LIST(...) ((const char *const[]){__VA_ARGS__, NULL})

/* TEST(name) { ... } in test_topic.c defines the test "topic/name". */
#define TEST(name) REGISTERED(name, false)
/* The same, but it runs only when asked for by its full name: see run_child. */
#define CHILD(name) REGISTERED(name, true)
#define REGISTERED(name, is_child)                            \
  static void name(void);                                     \
  __attribute__((constructor)) static void add_##name(void) { \
    add_test(__FILE__, #name, name, is_child);                \
  }                                                           \
  static void name(void)
void add_test(const char *file, const char *name, void (*body)(void), bool is_child);

/* The device under test, a context that its tests share, and that context's default stream. */
extern const dlgpu_device *device;
extern dlgpu_context *context;
extern dlgpu_stream *stream;
/* A folder that is removed when the suite ends. */
extern const char *temporary_folder;

bool on_cuda(void);
bool on_opencl(void);
bool on_host(void);
bool on_simulator(void); /* Oclgrind, which is very slow */
bool on_llvmpipe(void);
bool on_gpu(void);
void skip_unless(bool condition, const char *what_is_needed);

/* Like cmocka's own assertions, these are for the main thread only. `word` is part of the
 * message, in any letter case. */
#define assert_ok(call) check_status(call, DLGPU_OK, NULL, __FILE__, __LINE__)
#define assert_fails(call, status, word) check_status(call, status, word, __FILE__, __LINE__)
#define assert_invalid(call, word) assert_fails(call, DLGPU_ERR_INVALID, word)
#define assert_contains(text, word) check_contains(text, word, __FILE__, __LINE__)
/* The memory starts with these bytes, once the default stream has come this far. */
#define assert_holds(mem, bytes, size) check_holds(mem, bytes, size, __FILE__, __LINE__)
/* The same for a few values: assert_values(mem, int, 1, 2, 3). */
#define assert_values(mem, type, ...) \
  assert_holds(mem, ((type[]){__VA_ARGS__}), sizeof((type[]){__VA_ARGS__}))
void check_status(dlgpu_status got, dlgpu_status wanted, const char *word, const char *file,
                  int line);
void check_contains(const char *text, const char *word, const char *file, int line);
void check_holds(dlgpu_mem mem, const void *bytes, size_t size, const char *file, int line);

/* What these return is released when the test ends, however it ends. */
void *host_zeros(size_t size);
dlgpu_mem allocate(dlgpu_context *owner, size_t size);
dlgpu_mem device_zeros(size_t size);
dlgpu_mem upload(const void *bytes, size_t size);
void *download(dlgpu_mem mem);
char *format(const char *pattern, ...) __attribute__((format(printf, 1, 2)));
dlgpu_program *build_in(dlgpu_context *owner, dlgpu_source source);
dlgpu_program *build(dlgpu_source source);
dlgpu_kernel *kernel_of(dlgpu_program *program, const char *name);
/* Builds are slow, so `text`, which must be static, is built once for each device. */
dlgpu_kernel *shared_kernel(const char *text, const char *name);
/* `twin` is the same in the other language, for a build of dlgpu without translators. */
dlgpu_kernel *shared_kernel_or(const char *text, const char *twin, const char *name);
/* Calls release(object) when the test ends, last in first out. Returns the object. */
void *at_test_end(void (*release)(void *), void *object);
dlgpu_mem free_at_test_end(dlgpu_mem mem);

/* For the runner. */
void release_test_objects(void);
void release_shared_programs(void);

#endif
