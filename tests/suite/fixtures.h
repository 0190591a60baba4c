/* Things that many tests start from. All that is returned is released when the test ends. */
#ifndef FIXTURES_H
#define FIXTURES_H

#include "suite.h"

#define NO_MEMORY ((dlgpu_mem){0, 0, 0})
#define ONE_THREAD dlgpu_exactly(1, 1, 1)

/* `usual`, or `small` on the simulator. */
size_t sized(size_t usual, size_t small);
uint32_t next_random(uint32_t *state);
/* Bytes with no short period, so that a misplaced chunk shows. */
unsigned char *noise(size_t size, uint32_t seed);

dlgpu_context *open_context(const char *selector);
/* A second context on the device under test, with an empty pool. */
dlgpu_context *new_context(void);
/* Until the test ends, `context` and `stream` are a new context's, whose memory has addresses. It
 * cannot use a shared kernel. Skips the test if the device has none. */
void use_addresses(void);
dlgpu_stream *new_stream(dlgpu_context *owner);
dlgpu_event *record(dlgpu_stream *on, uint32_t flags);
dlgpu_mem pinned(size_t size, void **host);
dlgpu_mem managed(size_t size, void **host);
dlgpu_mem freed_memory(size_t size);
uint64_t memory_stat(dlgpu_context *owner, dlgpu_memory_stat stat);

void skip_without_images(void);
dlgpu_image new_image(dlgpu_image_shape shape);
/* The same, but no image for a format that the driver lacks. */
dlgpu_image image_if_supported(dlgpu_image_shape shape);

bool on_pocl(void);
void skip_unless_on_pocl(void);
void skip_without_nvrtc(void);
/* SUITE_NO_FAULTS=1 leaves out the tests that make a kernel or a driver call fail on purpose,
 * which checkers such as compute-sanitizer would report. */
void skip_without_faults(void);
void push_for_this_test(void);
dlgpu_function native(dlgpu_library library, const char *name);
/* Calls a vendor's function, which has these parameter types, and expects success. */
#define CALL_NATIVE(library, name, parameters, ...) \
  assert_ok(dlgpu_native_check(library, ((int(*) parameters)native(library, name))(__VA_ARGS__)))

/* OpenCL C with the kernels add(n, ints, amount), copy(n, to, from), spin and expect. */
extern const char COMMON_KERNELS[];
dlgpu_kernel *common_kernel(const char *name);
/* Queues adding `amount` to every int. */
void queue_add(dlgpu_stream *on, dlgpu_mem ints, int amount);
/* Queues some milliseconds of work, so that what follows it is still pending when the test goes
 * on. No test depends on that for passing, only for being able to fail. */
void keep_busy(dlgpu_stream *on);
/* Queues the same, and then adding `amount`. */
void queue_late_add(dlgpu_stream *on, dlgpu_mem ints, int amount);

/* The source of a kernel called "answer", which stores one int. */
#define ANSWER_IS(expression) "kernel void answer(global int *out) { *out = " expression "; }"
#define CUDA_ANSWER_IS(expression) "__global__ void answer(int *out) { *out = " expression "; }"
/* Runs a kernel that stores one int, and returns that. */
int result_of(dlgpu_kernel *kernel);
/* Builds the source and returns the result of its kernel "answer". */
int answer_of(dlgpu_source source);
/* Builds the source for its status alone. */
dlgpu_status try_build(dlgpu_source source);

#endif
