/* Failure sweeps. A scenario is a small program on the public API and a fake driver. It is run
 * again and again, each time in a new process, with the next of its steps made to fail.
 *
 * After a single failure the call is repeated on the same objects, and the scenario must reach the
 * results of a run with no failure. When everything fails from then on, the scenario is given up,
 * all is released while it still does, and then it must run whole. Nothing may be left over. */
#ifndef SWEEP_H
#define SWEEP_H

#include "fake/fake.h"

#include <dlgpu.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define LIST(...) ((const char *const[]){__VA_ARGS__, NULL})

/* ---- Defining scenarios ---- */

enum { ON_CUDA = 1, ON_OPENCL = 2, ON_BOTH = ON_CUDA | ON_OPENCL, ON_HOST = 4 };
/* Of the steps that have the same callers, only the first is failed. Under a sanitizer, where a run
 * takes ten times as long, that holds for every scenario. */
enum { COSTLY = 8 };

void add_scenario(const char *name, void (*body)(void), unsigned drivers);
#define SCENARIO(name, drivers)                               \
  static void name(void);                                     \
  __attribute__((constructor)) static void add_##name(void) { \
    add_scenario(#name, name, drivers);                       \
  }                                                           \
  static void name(void)

/* The driver under test. */
extern const char *backend;
extern bool on_cuda;

/* ---- Inside a scenario ---- */

/* What comes before this is preparation, and does not fail. */
void begin_failing(void);
/* And what comes after this. Otherwise steps fail until all has been released. */
void stop_failing(void);
/* The scenario has a wrapped context, in which what cannot be waited for is never released. */
void note_wrapping(void);
/* The same holds for managed memory with an address, which is the driver's on OpenCL. */
#define note_keeping note_wrapping

/* Makes a call that may fail, and must be safe to repeat. */
#define DO(call)                   \
  while (must_repeat(call, #call)) \
  continue
bool must_repeat(dlgpu_status status, const char *call);
/* For functions of several calls that are repeated as one. */
#define TRY(call)                        \
  do {                                   \
    dlgpu_status tried = call;           \
    if (tried != DLGPU_OK) return tried; \
  } while (0)

#define EXPECT(condition) ((condition) ? (void)0 : fail_run("not so: %s", #condition))
_Noreturn void fail_run(const char *pattern, ...) __attribute__((format(printf, 1, 2)));

/* The text must be what it was, at this point, in the run with no failure. */
void observe(const char *pattern, ...) __attribute__((format(printf, 1, 2)));
void observe_bytes(const void *bytes, size_t size);

typedef enum step_kind { ALLOCATION, DRIVER_CALL, FILE_OPERATION, THREAD_START } step_kind;

/* Whether a step has been made to fail in this run. */
bool has_failed(void);
bool has_failed_at(step_kind kind);
/* For discovery, whose verdict on a driver or a file lasts: if that is what failed, and `status`
 * says that something is unavailable, the run ends here. */
dlgpu_status unless_absent(dlgpu_status status);

/* ---- Fixtures ---- */

/* What a scenario puts here is released when it ends or is given up. */
typedef struct holdings {
  dlgpu_context *contexts[2];
  dlgpu_stream *streams[4];
  dlgpu_event *events[3];
  dlgpu_mem mems[6];
  dlgpu_array arrays[4];
  dlgpu_program *programs[2];
  dlgpu_kernel *kernels[2];
  dlgpu_binary *binaries[2];
  dlgpu_graph *graph;
  dlgpu_image image;
  dlgpu_texture textures[3];
} holdings;

extern holdings held;
/* The first context that is held, and its default stream. */
extern dlgpu_context *context;
extern dlgpu_stream *stream;

void prepare_fakes(void);
void release_all(void);

#define CACHE_FOLDER "cache/kernels"

enum { WORDS = 16, BYTES = WORDS * sizeof(uint32_t) };

/* The kernel that the fakes run, add(to, from, amount, count), in each form. */
extern const char ADD_OPENCL[], ADD_CUDA[], ADD_PTX[];
/* For the fake NVRTC to give out: that kernel and the arrays', as the translator names them. */
extern const char TRANSLATED_PTX[];

void open_context(void);
/* The first held kernel, from the first held program. */
void open_add(void);
/* The same, with a new program. */
void build_add(dlgpu_source source);
/* Opens a context and that kernel, and holds two allocations of WORDS words: the first has 1 in
 * each. */
void open_workbench(void);
dlgpu_status queue_add(dlgpu_stream *on, dlgpu_mem to, dlgpu_mem from, uint32_t amount);
/* Downloads WORDS words, which must all be this one. */
void expect_words(dlgpu_stream *on, dlgpu_mem mem, uint32_t word);
/* Runs the first held kernel, which must add. */
void expect_adding(void);
/* In the working directory, which is the run's own. */
void write_file(const char *path, const char *text);
/* "" if there is none. */
const char *read_file(const char *path);

#endif
