/* keep-alive [SELECTOR]
 *
 * An asynchronous copy may read its host buffer at any time until it is done. So a producer that
 * does not want to wait hands each buffer over to a callback, which frees it after the copy. */
#include "example.h"

#include <stdatomic.h>

enum { BATCHES = 16, BATCH_LENGTH = 1 << 16, LENGTH = BATCHES * BATCH_LENGTH };

static atomic_int batches_released;

/* Runs exactly once for each batch, on a thread of the library's, even if the device has failed. */
static void release_batch(dlgpu_status result, void *batch) {
  if (result != DLGPU_OK) fprintf(stderr, "An upload failed: %s\n", dlgpu_last_error());
  free(batch);
  batches_released++;
}

/* Takes the batch over, and returns without waiting. */
static void upload_and_release(dlgpu_stream *stream, dlgpu_array to, uint32_t *batch) {
  check(dlgpu_memcpy_htod_async(stream, to.mem, batch, to.length * sizeof *batch));
  check(dlgpu_stream_callback(stream, release_batch, batch));
}

static uint32_t *count_from(size_t first) {
  uint32_t *batch = malloc(BATCH_LENGTH * sizeof *batch);
  if (!batch) {
    perror("keep-alive");
    exit(EXIT_FAILURE);
  }
  for (size_t i = 0; i < BATCH_LENGTH; i++)
    batch[i] = (uint32_t)(first + i);
  return batch;
}

int main(int argc, char **argv) {
  dlgpu_context *context = open_device(argc, argv, "gpu,host");
  dlgpu_stream *stream = dlgpu_context_stream(context);
  dlgpu_array all;
  check(dlgpu_array_create(stream, DLGPU_U32, LENGTH, &all));
  for (size_t first = 0; first < LENGTH; first += BATCH_LENGTH)
    upload_and_release(stream, dlgpu_array_slice(all, first, BATCH_LENGTH), count_from(first));

  /* This waits for the callbacks too. */
  check(dlgpu_stream_synchronize(stream));
  int released = batches_released;

  static uint32_t arrived[LENGTH];
  check(dlgpu_array_to_host(stream, arrived, all));
  int wrong = 0;
  for (uint32_t i = 0; i < LENGTH; i++)
    wrong += arrived[i] != i;
  printf("Callbacks released %d of %d buffers; %d values are wrong\n", released, BATCHES, wrong);

  dlgpu_free(all.mem);
  dlgpu_context_destroy(context);
  return released == BATCHES && wrong == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
