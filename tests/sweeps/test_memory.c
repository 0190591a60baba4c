/* Allocating, copying and filling. */
#include "sweep.h"

#include <malloc.h>
#include <sys/mman.h>

/* Static, because a scenario that is given up may leave copies queued. */
static uint32_t given[WORDS], got[WORDS];

static const uint32_t *words_of(uint32_t word) {
  for (size_t i = 0; i < WORDS; i++)
    given[i] = word;
  return given;
}

static void expect_host(const void *host, uint32_t word) {
  uint32_t words[WORDS];
  memcpy(words, host, sizeof words);
  for (size_t i = 0; i < WORDS; i++)
    EXPECT(words[i] == word);
}

SCENARIO(pool, ON_BOTH) {
  uint64_t bytes;
  open_context();
  DO(dlgpu_stream_create(context, 0, &held.streams[0]));
  begin_failing();
  DO(dlgpu_malloc(context, BYTES, &held.mems[0]));
  DO(dlgpu_memset(held.streams[0], held.mems[0], 1, BYTES));
  DO(dlgpu_free(held.mems[0]));
  /* The same block, whose new user must follow the other stream. */
  DO(dlgpu_malloc(context, BYTES, &held.mems[0]));
  DO(dlgpu_memset(stream, held.mems[0], 2, BYTES));
  expect_words(stream, held.mems[0], 0x02020202);
  DO(dlgpu_malloc(context, BYTES, &held.mems[1]));
  DO(dlgpu_memset(held.streams[0], held.mems[1], 3, BYTES));
  DO(dlgpu_free(held.mems[1]));
  held.mems[1] = (dlgpu_mem){0};
  DO(dlgpu_memory_trim(context));
  DO(dlgpu_context_set(context, DLGPU_OPTION_POOL_BYTES, 0));
  DO(dlgpu_memory_query(context, DLGPU_MEMORY_IN_USE, &bytes));
  EXPECT(bytes == BYTES);
}

/* Leaves in `held` streams that came too late for a bit of their own. */
static void open_late_streams(void) {
  dlgpu_stream *early[62];
  for (size_t i = 0; i < COUNT(early); i++)
    DO(dlgpu_stream_create(context, 0, &early[i]));
  for (size_t i = 1; i < COUNT(held.streams); i++)
    DO(dlgpu_stream_create(context, 0, &held.streams[i]));
  for (size_t i = 0; i < COUNT(early); i++)
    dlgpu_stream_destroy(early[i]);
}

SCENARIO(crowds, ON_BOTH) {
  open_context();
  open_late_streams();
  begin_failing();
  for (int owner = 1; owner <= 2; owner++) {
    DO(dlgpu_free(held.mems[0]));
    DO(dlgpu_malloc(context, BYTES, &held.mems[0]));
    for (size_t i = 1; i < COUNT(held.streams); i++)
      DO(dlgpu_memset(held.streams[i], dlgpu_slice(held.mems[0], 4 * i, 4), owner, 4));
  }
  DO(dlgpu_memcpy_dtoh(held.streams[3], got, dlgpu_slice(held.mems[0], 12, 4), 4));
  EXPECT(got[0] == 0x02020202);
}

SCENARIO(copies, ON_BOTH) {
  open_workbench();
  dlgpu_mem first = held.mems[0], second = held.mems[1];
  begin_failing();
  DO(dlgpu_memcpy_htod(stream, first, words_of(2), BYTES));
  DO(dlgpu_memcpy_dtod(stream, second, first, BYTES));
  expect_words(stream, second, 2);
  DO(dlgpu_memcpy_htod_async(stream, first, words_of(3), BYTES));
  DO(dlgpu_memcpy_dtoh_async(stream, got, first, BYTES));
  DO(dlgpu_stream_synchronize(stream));
  expect_host(got, 3);
  DO(dlgpu_fill(stream, dlgpu_slice(first, 0, BYTES), (uint32_t[]){4, 5, 6, 7}, 16));
  DO(dlgpu_memcpy_dtoh(stream, got, first, BYTES));
  observe_bytes(got, sizeof got);
}

SCENARIO(rectangles, ON_BOTH) {
  const dlgpu_rect left = {.width_bytes = 8, .rows = 4, .dst_pitch = 16, .src_pitch = 16};
  open_workbench();
  dlgpu_mem first = held.mems[0], right = dlgpu_slice(first, 8, BYTES - 8);
  begin_failing();
  DO(dlgpu_memcpy2d_htod(stream, first, words_of(2), left));
  DO(dlgpu_memcpy2d_dtod(stream, right, first, left));
  DO(dlgpu_memcpy2d_dtoh(stream, got + 2, right, left));
  DO(dlgpu_memcpy2d_htod_async(stream, right, given, left));
  DO(dlgpu_memcpy2d_dtoh_async(stream, got, right, left));
  DO(dlgpu_context_synchronize(context));
  expect_host(got, 2);
}

/* Rows this far apart are copied one at a time, and OpenCL fills such places by copying. */
SCENARIO(far_places, ON_BOTH) {
  const size_t far = ((size_t)1 << 30) + BYTES;
  /* Meson has malloc fill each block with junk. A gigabyte in each run would take minutes. */
  mallopt(M_PERTURB, 0);
  fake_cuda.devices[0].memory = fake_opencl.devices[0].memory = (uint64_t)16 << 30;
  open_context();
  DO(dlgpu_malloc(context, far + BYTES, &held.mems[0]));
  begin_failing();
  DO(dlgpu_memset(stream, held.mems[0], 1, BYTES));
  DO(dlgpu_memset(stream, dlgpu_slice(held.mems[0], far, BYTES), 2, BYTES));
  DO(dlgpu_memcpy2d_dtoh(stream, got, held.mems[0],
                         (dlgpu_rect){.width_bytes = 4, .rows = 2, .src_pitch = far}));
  EXPECT(got[0] == 0x01010101 && got[1] == 0x02020202);
}

SCENARIO(between_contexts, ON_BOTH) {
  void *host;
  open_workbench();
  DO(dlgpu_context_create(backend, &held.contexts[1]));
  dlgpu_stream *far = dlgpu_context_stream(held.contexts[1]);
  DO(dlgpu_malloc(held.contexts[1], BYTES, &held.mems[2]));
  DO(dlgpu_malloc_pinned(context, BYTES, &held.mems[3], &host));
  DO(queue_add(stream, held.mems[1], held.mems[0], 4));
  begin_failing();
  DO(dlgpu_memcpy_dtod(far, held.mems[2], held.mems[1], BYTES));
  DO(dlgpu_memcpy_dtod(stream, held.mems[3], held.mems[2], BYTES));
  expect_host(host, 5);
}

SCENARIO(pinned_and_managed, ON_BOTH) {
  void *pinned, *managed;
  open_workbench();
  DO(dlgpu_stream_create(context, 0, &held.streams[0]));
  begin_failing();
  DO(dlgpu_malloc_pinned(context, BYTES, &held.mems[2], &pinned));
  DO(dlgpu_malloc_managed(context, BYTES, &held.mems[3], &managed));
  memcpy(dlgpu_mem_host(held.mems[3]), words_of(7), BYTES);
  DO(queue_add(stream, held.mems[1], held.mems[3], 1));
  DO(dlgpu_memcpy_dtod(stream, held.mems[2], held.mems[1], BYTES));
  DO(dlgpu_stream_synchronize(stream));
  expect_host(pinned, 8);
  DO(queue_add(held.streams[0], held.mems[3], held.mems[1], 1));
  DO(dlgpu_stream_synchronize(held.streams[0]));
  expect_host(managed, 9);
}

/* The smallest copies that go through pinned memory on several threads. */
SCENARIO(large_copies, ON_BOTH | COSTLY) {
  enum { SIZE = 8 << 20, STEP = 64 << 10 };
  /* Neither allocated nor static, so that the search for leaks passes it over. */
  unsigned char *host =
      mmap(NULL, SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  EXPECT(host != MAP_FAILED);
  open_context();
  for (size_t at = 0; at < SIZE; at += STEP)
    host[at] = (unsigned char)(at / STEP + 1);
  DO(dlgpu_context_set(context, DLGPU_OPTION_COPY_THREADS, 2));
  DO(dlgpu_malloc(context, SIZE, &held.mems[0]));
  begin_failing();
  DO(dlgpu_memcpy_htod(stream, held.mems[0], host, SIZE));
  memset(host, 0, SIZE);
  DO(dlgpu_memcpy_dtoh(stream, host, held.mems[0], SIZE));
  for (size_t at = 0; at < SIZE; at += STEP)
    EXPECT(host[at] == at / STEP + 1);
}

SCENARIO(arrays, ON_BOTH) {
  open_context();
  dlgpu_array *arrays = held.arrays;
  begin_failing();
  DO(dlgpu_array_from_host(stream, DLGPU_U32, words_of(2), WORDS, &arrays[0]));
  DO(dlgpu_array_zeros(stream, DLGPU_U32, WORDS, &arrays[1]));
  DO(dlgpu_array_create(stream, DLGPU_U32, BYTES / dlgpu_type_size(DLGPU_U32), &arrays[2]));
  DO(dlgpu_array_fill(stream, dlgpu_array_slice(arrays[0], 1, 3), dlgpu_arg_uint(5)));
  DO(dlgpu_array_copy(stream, dlgpu_array_slice(arrays[1], 0, 8),
                      dlgpu_array_slice(arrays[0], 0, 8)));
  DO(dlgpu_array_dup(stream, arrays[1], &arrays[3]));
  DO(dlgpu_array_to_host(stream, got, arrays[3]));
  EXPECT(got[0] == 2 && got[1] == 5 && got[7] == 2 && got[8] == 0);
}

/* The fakes take these kernels and do not run them, so there are no results to check. */
SCENARIO(array_kernels, ON_BOTH | COSTLY) {
  double sum;
  fake_nvrtc.ptx = TRANSLATED_PTX;
  open_context();
  DO(dlgpu_array_zeros(stream, DLGPU_F32, WORDS, &held.arrays[0]));
  begin_failing();
  /* The fake OpenCL cannot tell the type of its scalar. */
  if (on_cuda) DO(dlgpu_array_axpy(stream, WORDS, 2, held.arrays[0], 1, held.arrays[0], 1));
  DO(dlgpu_array_sum(stream, held.arrays[0], &sum));
  EXPECT(strstr(fake_last_launch(on_cuda ? &fake_cuda : &fake_opencl).kernel, "sum"));
}

SCENARIO(addresses, ON_BOTH | ON_HOST) {
  uint64_t address;
  void *host;
  note_keeping();
  fake_opencl.version = 3000;
  open_context();
  begin_failing();
  DO(dlgpu_context_set(context, DLGPU_OPTION_ADDRESSES, 1));
  DO(dlgpu_malloc(context, BYTES, &held.mems[0]));
  DO(dlgpu_memset(stream, held.mems[0], 1, BYTES));
  DO(dlgpu_free(held.mems[0]));
  DO(dlgpu_malloc(context, BYTES, &held.mems[0]));
  DO(dlgpu_mem_address(held.mems[0], &address));
  DO(dlgpu_malloc_managed(context, BYTES, &held.mems[1], &host));
  DO(dlgpu_mem_address(held.mems[1], &address));
  EXPECT(address == (uintptr_t)host);
}

SCENARIO(launch_with_addresses, ON_OPENCL) {
  note_keeping();
  fake_opencl.version = 3000;
  open_context();
  DO(dlgpu_context_set(context, DLGPU_OPTION_ADDRESSES, 1));
  build_add((dlgpu_source){.text = ADD_OPENCL});
  DO(dlgpu_malloc(context, BYTES, &held.mems[0]));
  DO(dlgpu_malloc(context, BYTES, &held.mems[1]));
  DO(dlgpu_malloc_managed(context, BYTES, &held.mems[2], NULL));
  DO(dlgpu_memset(stream, held.mems[0], 0, BYTES));
  begin_failing();
  DO(queue_add(stream, held.mems[1], held.mems[0], 3));
  expect_words(stream, held.mems[1], 3);
}

/* Each is two products of 2 by 4 and 4 by 3, with a shared b. The fake cuBLAS computes them. */
SCENARIO(products, ON_CUDA | ON_HOST | COSTLY) {
  static const float WANTED[][4] = {{84, 96, 108, 732}, {168, 192, 216, 684}, {28, 76, 124, 1036}};
  dlgpu_gemm_shape shape = {2, 3, 4, 2, .flags = on_cuda ? DLGPU_GEMM_LIBRARY : 0};
  float *values;
  open_context();
  DO(dlgpu_malloc_managed(context, BYTES + BYTES, &held.mems[0], (void **)&values));
  for (int i = 0; i < 2 * WORDS; i++)
    values[i] = (float)i;
  begin_failing();
  for (int i = 0; i < 3; i++) {
    dlgpu_matrix a = {held.mems[0], DLGPU_F32, i == 1, .batch_stride = 8};
    dlgpu_matrix b = {held.mems[0], DLGPU_F32, .transposed = i == 2};
    dlgpu_matrix c = {dlgpu_slice(held.mems[0], BYTES, BYTES), DLGPU_F32, .batch_stride = 6};
    DO(dlgpu_gemm(stream, shape, 2, a, b, 0, c));
    DO(dlgpu_stream_synchronize(stream));
    for (int j = 0; j < 4; j++)
      EXPECT(values[WORDS + (j < 3 ? j : 11)] == WANTED[i][j]);
  }
}

SCENARIO(images, ON_BOTH | ON_HOST) {
  dlgpu_image_shape shape = {WORDS / 4, 4, 0, DLGPU_CHANNELS_R, DLGPU_TEXEL_FLOAT, {0}};
  open_context();
  DO(dlgpu_malloc(context, BYTES, &held.mems[0]));
  begin_failing();
  DO(dlgpu_image_create(context, shape, &held.image));
  DO(dlgpu_image_query(held.image, &shape));
  DO(dlgpu_image_from_host(stream, held.image, NULL, words_of(5), BYTES));
  DO(dlgpu_image_to_mem(stream, held.mems[0], held.image, NULL));
  expect_words(stream, held.mems[0], 5);
  DO(dlgpu_memset(stream, held.mems[0], 6, BYTES));
  DO(dlgpu_image_from_mem(stream, held.image, NULL, held.mems[0]));
  DO(dlgpu_image_to_host(stream, got, BYTES, held.image, NULL));
  expect_host(got, 0x06060606);
}

SCENARIO(textures, ON_BOTH | ON_HOST) {
  dlgpu_image_shape shape = {WORDS / 2, 2, 0, DLGPU_CHANNELS_R, DLGPU_TEXEL_FLOAT, {0}};
  dlgpu_texture *made = held.textures;
  fake_opencl.version = 3000;
  open_context();
  DO(dlgpu_context_set(context, DLGPU_OPTION_ADDRESSES, 1));
  DO(dlgpu_malloc(context, BYTES, &held.mems[0]));
  begin_failing();
  DO(dlgpu_image_create(context, shape, &held.image));
  DO(dlgpu_texture_of_image(held.image, (dlgpu_sampling){0}, &made[0]));
  DO(dlgpu_texture_of_mem(held.mems[0], shape, BYTES / 2, (dlgpu_sampling){0}, &made[1]));
  DO(dlgpu_surface_of_image(held.image, &made[2]));
  EXPECT(made[0].handle && made[1].handle && made[2].handle);
}
