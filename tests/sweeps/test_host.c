/* The host, which has no driver to fail, but has threads, files and a compiler. */
#include "sweep.h"

#include "add.cu.h"

extern const dlgpu_host_code add_cu_host;

static void load_add(void) {
  DO(dlgpu_program_load_with(context, add_cu, add_cu_size, &add_cu_host, &held.programs[0]));
  open_add();
}

SCENARIO(ahead_of_time, ON_HOST) {
  begin_failing();
  open_context();
  load_add();
  expect_adding();
}

SCENARIO(two_streams, ON_HOST) {
  uint64_t sum;
  open_context();
  load_add();
  expect_adding();
  begin_failing();
  DO(dlgpu_stream_create(context, 0, &held.streams[0]));
  DO(DLGPU_LAUNCH(stream, held.kernels[0], dlgpu_grid(4, 1, 1, WORDS / 4, 1, 1), held.mems[0],
                  held.mems[1], 1, WORDS));
  DO(dlgpu_event_record(stream, 0, &held.events[0]));
  DO(dlgpu_stream_wait(held.streams[0], held.events[0]));
  expect_words(held.streams[0], held.mems[0], 43);
  DO(dlgpu_array_sum(stream, (dlgpu_array){held.mems[0], DLGPU_U32, WORDS}, &sum));
  EXPECT(sum == 43ULL * WORDS);
}

SCENARIO(just_in_time, ON_HOST | COSTLY) {
  open_context();
  begin_failing();
  build_add((dlgpu_source){.text = ADD_OPENCL});
  stop_failing();
  expect_adding();
}
