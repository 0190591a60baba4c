/* Launching our own kernels for a product: those of gemm.cl, or the one for the host. */
#include "array/gemm.h"
#include "core/object/stream.h"

/* As in gemm.cl. */
enum { BLOCK = 256, WARP = 32 };

/* The builds of gemm.cl. Each has two slots, for its two kernels. */
typedef enum build { WIDE_FLOATS, FLOATS, DOUBLES, SMALL_FLOATS } build;

static const struct {
  const char *options[4];
  size_t tile;
} BUILDS[] = {[WIDE_FLOATS] = {{"-DT=float", "-DEACH=8"}, 128},
              [FLOATS] = {{"-DT=float", "-DEACH=4"}, DLG_TILE},
              [DOUBLES] = {{"-DT=double", "-DEACH=4", "-DDOUBLES"}, DLG_TILE},
              [SMALL_FLOATS] = {{"-DT=ushort", "-DEACH=4", "-DSMALL_FLOATS"}, DLG_TILE}};
_Static_assert(DLG_FIRST_GEMM_SLOT + 2 * DLG_COUNT(BUILDS) <= DLG_BUILT_IN_KERNELS,
               "each kernel needs a slot");

/* ---- On the host ---- */

/* As even as whole grains allow. */
static size_t side_of_tile(size_t length, size_t most) {
  size_t tiles = dlg_max(dlg_divide_up(length, most), 1);
  return dlg_max(dlg_round_up(dlg_divide_up(length, tiles), DLG_HOST_GRAIN), DLG_HOST_GRAIN);
}

/* Large tiles copy the least, but each core needs a few if all are to end together. */
static dlg_host_product cut_into_tiles(const dlg_product *product, size_t cores) {
  enum { TILES_FOR_EACH_CORE = 3 };
  size_t rows = side_of_tile(product->m, DLG_HOST_TILE);
  size_t columns = side_of_tile(product->n, DLG_HOST_TILE);
  while (cores > 1 && dlg_count_tiles(product, rows, columns) < cores * TILES_FOR_EACH_CORE &&
         dlg_max(rows, columns) > DLG_HOST_GRAIN) {
    if (rows > columns)
      rows = side_of_tile(product->m, rows - DLG_HOST_GRAIN);
    else
      columns = side_of_tile(product->n, columns - DLG_HOST_GRAIN);
  }
  return (dlg_host_product){*product, rows, columns};
}

static dlgpu_status launch_on_host(dlgpu_stream *stream, const dlg_product *product) {
  dlg_host_product tiled = cut_into_tiles(product, dlg_info(stream->context)->compute_units);
  size_t tiles = dlg_count_tiles(product, tiled.tile_rows, tiled.tile_columns);
  dlgpu_kernel *kernel;
  DLG_TRY(dlg_built_in_kernel(stream->context, DLG_FIRST_GEMM_SLOT, NULL, "gemm", &kernel));
  dlgpu_status status =
      DLGPU_LAUNCH(stream, kernel, dlgpu_grid(tiles, 1, 1, 1, 1, 1), product->a.mem, product->b.mem,
                   product->c, dlgpu_arg_bytes(&tiled, sizeof tiled));
  dlgpu_kernel_destroy(kernel);
  return dlg_adopt_failure(status);
}

/* ---- On other devices ---- */

/* Wide tiles are faster, if they are full and there are enough of them for the whole device. */
static build choose_build(const dlgpu_device *device, const dlg_product *product) {
  if (product->type != DLGPU_F32) return product->type == DLGPU_F64 ? DOUBLES : SMALL_FLOATS;
  size_t wide = BUILDS[WIDE_FLOATS].tile;
  bool fills = dlg_min(product->m, product->n) > BUILDS[FLOATS].tile &&
               dlg_count_tiles(product, wide, wide) >= device->compute_units;
  return fills ? WIDE_FLOATS : FLOATS;
}

static dlgpu_status get_kernel(dlgpu_context *context, build which, bool is_tiled,
                               dlgpu_kernel **out) {
  dlgpu_source source = {
      .name = "dlgpu-gemm.cl", .text = dlg_gemm_kernels, .options = BUILDS[which].options};
  return dlg_built_in_kernel(context, DLG_FIRST_GEMM_SLOT + 2 * (size_t)which + is_tiled, &source,
                             is_tiled ? "gemm_tiled" : "gemm_thin", out);
}

/* Destroys the kernel. */
static dlgpu_status launch(dlgpu_stream *stream, dlgpu_kernel *kernel, dlgpu_dims dims,
                           const dlg_product *p, size_t parts, bool parts_adjoin) {
  dlgpu_status status =
      DLGPU_LAUNCH(stream, kernel, dims, p->m, p->n, p->k, p->batch, p->alpha, p->a.mem,
                   p->a.line_step, p->a.k_step, p->a.batch_step, p->b.mem, p->b.line_step,
                   p->b.k_step, p->b.batch_step, p->beta, p->c, p->c_row_step, p->c_batch_step,
                   p->type == DLGPU_BF16, p->c_type != p->type, parts, parts_adjoin);
  dlgpu_kernel_destroy(kernel);
  return dlg_adopt_failure(status);
}

/* Several threads share a sum where that lets neighbours read neighbouring elements of the larger
 * factor, or where there would be too few threads for the device. */
static dlgpu_status launch_thin(dlgpu_stream *stream, const dlg_product *product, build which) {
  enum { BLOCKS_FOR_EACH_UNIT = 4, SHORTEST_PART = 8 };
  dlgpu_kernel *kernel;
  DLG_TRY(get_kernel(stream->context, which, false, &kernel));
  size_t block = BLOCK;
  while (block > dlgpu_kernel_describe(kernel)->max_block_threads)
    block /= 2;
  const dlgpu_device *device = dlg_info(stream->context);
  bool adjoin = (product->m > product->n ? product->a : product->b).k_step == 1;
  size_t sums = product->m * product->n * product->batch, parts = 1;
  size_t to_fill_device = device->compute_units * BLOCKS_FOR_EACH_UNIT * block;
  while (parts < block && parts * SHORTEST_PART < product->k &&
         ((adjoin && parts < WARP) || sums * parts < to_fill_device))
    parts *= 2;
  dlgpu_dims dims = dlgpu_grid(dlg_divide_up(sums, block / parts), 1, 1, block, 1, 1);
  return launch(stream, kernel, dims, product, parts, adjoin);
}

dlgpu_status dlg_gemm_by_kernel(dlgpu_stream *stream, const dlg_product *product) {
  if (stream->context->backend->module_adopt) return launch_on_host(stream, product);
  const dlgpu_device *device = dlg_info(stream->context);
  build which = choose_build(device, product);
  if (dlg_is_thin(product) || device->max_block_threads < BLOCK)
    return launch_thin(stream, product, which);
  dlgpu_kernel *kernel;
  DLG_TRY(get_kernel(stream->context, which, true, &kernel));
  if (dlgpu_kernel_describe(kernel)->max_block_threads < BLOCK) {
    dlgpu_kernel_destroy(kernel);
    return launch_thin(stream, product, which);
  }
  size_t tiles = dlg_count_tiles(product, BUILDS[which].tile, BUILDS[which].tile);
  return launch(stream, kernel, dlgpu_grid(tiles, 1, 1, BLOCK, 1, 1), product, 1, false);
}
