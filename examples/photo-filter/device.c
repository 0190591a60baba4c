/* The filter on a device: the host's side of filter.cl. */
#include "filter.h"
#include "stopwatch.h"
#include "try.h"

#include <stdio.h>

extern const char filter_cl[]; /* the build puts filter.cl here */

typedef struct {
  dlgpu_program *program;
  dlgpu_kernel *blur, *find_edges, *count_edges, *ink;
  dlgpu_mem photo, result, edges, histogram;
} resources;

static dlgpu_status build(dlgpu_context *context, resources *on) {
  int tile = dlgpu_context_device(context)->max_block_threads >= 256 ? 16 : 4;
  char tile_option[32], levels_option[32];
  snprintf(tile_option, sizeof tile_option, "-DTILE=%d", tile);
  snprintf(levels_option, sizeof levels_option, "-DLEVELS=%d", LEVELS);
  const char *options[] = {tile_option, levels_option, NULL};
  dlgpu_source source = {.name = "filter.cl", .text = filter_cl, .options = options};
  TRY(dlgpu_program_build(context, &source, &on->program));
  TRY(dlgpu_kernel_create(on->program, "blur", &on->blur));
  TRY(dlgpu_kernel_create(on->program, "find_edges", &on->find_edges));
  TRY(dlgpu_kernel_create(on->program, "count_edges", &on->count_edges));
  return dlgpu_kernel_create(on->program, "ink", &on->ink);
}

static dlgpu_status upload(dlgpu_context *context, resources *on, picture photo) {
  size_t area = picture_area(photo);
  TRY(dlgpu_malloc(context, area * sizeof(pixel), &on->photo));
  TRY(dlgpu_malloc(context, area * sizeof(pixel), &on->result));
  TRY(dlgpu_malloc(context, area, &on->edges));
  TRY(dlgpu_malloc(context, LEVELS * sizeof(uint32_t), &on->histogram));
  return dlgpu_memcpy_htod(dlgpu_context_stream(context), on->photo, photo.pixels, on->photo.size);
}

/* The strongest edges, a twentieth of the picture, are black; but faint noise never is. */
static int full_ink_level(const uint32_t histogram[LEVELS], size_t area) {
  enum { FAINTEST = 24 };
  size_t inked = 0;
  int level = LEVELS - 1;
  while (level > FAINTEST && (inked += histogram[level]) < area / 20)
    level--;
  return level;
}

static dlgpu_status run_kernels(dlgpu_stream *stream, const resources *on, filtered *out) {
  enum { PIXELS_PER_COUNTER = 16 };
  int width = out->image.width, height = out->image.height;
  size_t area = picture_area(out->image);
  dlgpu_dims plane = dlgpu_cover((size_t)width, (size_t)height, 1);
  TRY(DLGPU_LAUNCH(stream, on->blur, plane, width, height, on->photo, on->result));
  TRY(DLGPU_LAUNCH(stream, on->find_edges, plane, width, height, on->result, on->edges));

  dlgpu_dims counters = dlgpu_cover(area / PIXELS_PER_COUNTER + 1, 1, 1);
  TRY(dlgpu_memset(stream, on->histogram, 0, sizeof out->histogram));
  TRY(DLGPU_LAUNCH(stream, on->count_edges, counters, area, on->edges, on->histogram));
  TRY(dlgpu_memcpy_dtoh(stream, out->histogram, on->histogram, sizeof out->histogram));

  int full_ink = full_ink_level(out->histogram, area);
  TRY(DLGPU_LAUNCH(stream, on->ink, dlgpu_cover(area, 1, 1), area, full_ink, on->edges,
                   on->result));
  return dlgpu_stream_synchronize(stream);
}

static dlgpu_status run_steps(dlgpu_context *context, resources *on, picture photo, filtered *out,
                              device_times *times) {
  dlgpu_stream *stream = dlgpu_context_stream(context);
  double mark = seconds_now();
  TRY(build(context, on));
  times->build = lap(&mark);
  TRY(upload(context, on, photo));
  times->upload = lap(&mark);
  TRY(run_kernels(stream, on, out));
  times->kernels = lap(&mark);
  TRY(dlgpu_memcpy_dtoh(stream, out->image.pixels, on->result, on->result.size));
  times->download = lap(&mark);
  return DLGPU_OK;
}

/* Releasing what was never made does nothing, so one path serves success and failure. */
dlgpu_status filter_on_device(dlgpu_context *context, picture photo, filtered *out,
                              device_times *times) {
  resources on = {0};
  dlgpu_status status = run_steps(context, &on, photo, out, times);
  dlgpu_free(on.photo);
  dlgpu_free(on.result);
  dlgpu_free(on.edges);
  dlgpu_free(on.histogram);
  dlgpu_kernel_destroy(on.blur);
  dlgpu_kernel_destroy(on.find_edges);
  dlgpu_kernel_destroy(on.count_edges);
  dlgpu_kernel_destroy(on.ink);
  dlgpu_program_destroy(on.program);
  return status;
}
