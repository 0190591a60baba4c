/* Tests on the fake drivers. Discovery happens once in a process, so each test has its own, with
 * dlgpu pointed at the three fakes. When it ends, the fakes must hold no object and no work, and
 * must have seen no violation. Assertions work on any thread. */
#ifndef HARNESS_H
#define HARNESS_H

#include "fake/fake.h"

#include <dlgpu.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define MIB ((size_t)1 << 20)

/* ---- Defining tests ---- */

typedef struct scenario {
  const char *file, *name;
  void (*run)(void);
  bool on_each_driver;
} scenario;

void add_scenario(scenario added);
#define SCENARIO(name, on_each_driver)                               \
  static void name(void);                                            \
  __attribute__((constructor)) static void declare_##name(void) {    \
    add_scenario((scenario){__FILE__, #name, name, on_each_driver}); \
  }                                                                  \
  static void name(void)

/* TEST(name) { ... } in test_topic.c is the test "topic/name". */
#define TEST(name) SCENARIO(name, false)
/* The same twice, as "topic/name/cuda" and "topic/name/opencl". */
#define TEST_EACH_DRIVER(name) SCENARIO(name, true)

/* The driver under test, and its name: CUDA, except in the second run of TEST_EACH_DRIVER. */
extern fake_driver *fake;
extern const char *backend;
#define ON_CUDA (fake == &fake_cuda)
/* For a TEST that is about OpenCL alone. */
void use_opencl(void);

/* ---- Processes ---- */

_Noreturn void skip_test(const char *reason);
/* Runs `step` in a forked child, and fails if it does. For the rows of a table: before dlgpu has
 * started a driver, each child makes its own discovery. */
void in_child(void (*step)(const void *row), const void *row);
/* The same, where a driver was started: the child checks nothing more, and runs no exit handler. */
void in_child_of_started(void (*step)(void));
/* Runs this test again from its top, in a new image of `program` or with NULL of this one, and does
 * not return. For what the dynamic linker reads only once. */
_Noreturn void restart(const char *program);
bool is_restarted(void);
/* Points dlgpu at the machine's NVRTC, or skips the test if there is none. */
void use_real_nvrtc(void);
/* Restarts the test on a machine that has no vendor's library but the fake NVRTC, whatever this one
 * has. Its library path begins with scratch("lib"), and its root folder is scratch("root"). */
void use_bare_machine(void);

/* ---- Files and text, which last as long as the test ---- */

char *text_of(const char *pattern, ...) __attribute__((format(printf, 1, 2)));
/* A path from the folder that the tests were built in. */
const char *built(const char *path);
/* "cuda", "opencl" or "nvrtc". */
const char *fake_path(const char *name);
bool is_loaded(const char *path);
/* musl never unloads a library, and has other words for one that it cannot load. */
#if defined(__linux__) && !defined(__GLIBC__)
#define ON_MUSL true
#else
#define ON_MUSL false
#endif
/* A path in the test's own folder, whose parents are made. */
const char *scratch(const char *path);
/* Copies a program or a library to scratch(path), and returns that. */
const char *install(const char *from, const char *path);

/* ---- Assertions ---- */

#define assert_ok(call) assert_status(call, DLGPU_OK, "")
#define assert_status(call, status, words) expect_status(call, status, words, __FILE__, __LINE__)
#define assert_says(text, words) expect_words(text, words, __FILE__, __LINE__)
#define assert_error_says(words) assert_says(dlgpu_last_error(), words)
#define assert_violation(words) assert_says(fake_take_violation(), words)
void expect_status(dlgpu_status got, dlgpu_status wanted, const char *words, const char *file,
                   int line);
void expect_words(const char *text, const char *words, const char *file, int line);

/* ---- A device to work on; all of this is released when the test ends ---- */

extern dlgpu_context *context;
extern dlgpu_stream *stream;
/* The two that the fakes run. On CUDA they come from PTX, and need no NVRTC. */
extern dlgpu_kernel *add_kernel, *fault_kernel;
extern const char KNOWN_KERNELS_PTX[], KNOWN_KERNELS_OPENCL[];

/* Sets the four above. */
void open_device(void);
/* Releases early. Until then, the fakes rightly hold objects. */
void close_device(void);
dlgpu_stream *new_stream(void);
dlgpu_mem new_memory(size_t size);
dlgpu_program *new_program(dlgpu_source source);
dlgpu_kernel *new_kernel(dlgpu_program *program, const char *name);

/* These treat memory as 32-bit words. The last waits, and fails unless all the words are equal. */
dlgpu_status queue_fill(dlgpu_stream *on, dlgpu_mem mem, uint32_t word);
dlgpu_status queue_add(dlgpu_stream *on, dlgpu_mem to, dlgpu_mem from, uint32_t amount);
uint32_t read_word(dlgpu_stream *on, dlgpu_mem mem);

/* Waits for the default stream, and tells what the driver got. */
fake_launch finished_launch(void);
#define assert_argument(launch, index, type, ...)                                        \
  do {                                                                                   \
    assert_int_equal((launch).sizes[index], sizeof(type));                               \
    assert_memory_equal((launch).bytes + (launch).starts[index], (&(type){__VA_ARGS__}), \
                        sizeof(type));                                                   \
  } while (0)

#endif
