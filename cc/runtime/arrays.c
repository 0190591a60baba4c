/* CUDA's arrays, which are dlgpu's images. */
#include "runtime.h"

struct cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w,
                                                   enum cudaChannelFormatKind kind) {
  return (struct cudaChannelFormatDesc){x, y, z, w, kind};
}

cudaError_t dlgcc_describe_format(struct cudaChannelFormatDesc format, struct cudaArray *out) {
  static const dlgpu_texel_type TYPES[][3] = {
      [cudaChannelFormatKindSigned] = {DLGPU_TEXEL_INT8, DLGPU_TEXEL_INT16, DLGPU_TEXEL_INT32},
      [cudaChannelFormatKindUnsigned] = {DLGPU_TEXEL_UINT8, DLGPU_TEXEL_UINT16, DLGPU_TEXEL_UINT32},
      [cudaChannelFormatKindFloat] = {0, DLGPU_TEXEL_HALF, DLGPU_TEXEL_FLOAT}};
  int bits = format.x, count = format.z ? 4 : format.y ? 2 : 1;
  bool is_even = format.y == (count > 1 ? bits : 0) && format.z == (count > 2 ? bits : 0) &&
                 format.w == format.z;
  if (!is_even || (bits != 8 && bits != 16 && bits != 32) ||
      format.f > cudaChannelFormatKindFloat || !TYPES[format.f][bits / 16])
    return dlgcc_fail(cudaErrorInvalidChannelDescriptor);
  out->shape.type = TYPES[format.f][bits / 16];
  out->shape.channels = count == 4   ? DLGPU_CHANNELS_RGBA
                        : count == 2 ? DLGPU_CHANNELS_RG
                                     : DLGPU_CHANNELS_R;
  out->texel_bytes = (size_t)count * (size_t)bits / 8;
  return cudaSuccess;
}

cudaError_t cudaMalloc3DArray(cudaArray_t *array, const struct cudaChannelFormatDesc *format,
                              struct cudaExtent extent, unsigned flags) {
  struct cudaArray made = {
      .shape = {.width = extent.width, .height = extent.height, .depth = extent.depth}};
  dlgcc_device *device;
  TRY(dlgcc_require(array && format && (!flags || flags == cudaArraySurfaceLoadStore)));
  TRY(dlgcc_describe_format(*format, &made));
  TRY(dlgcc_current_device(&device));
  TRY(dlgcc_check_aloud(dlgpu_image_create(device->context, made.shape, &made.image)));
  *array = dlgcc_new(sizeof made);
  **array = made;
  return cudaSuccess;
}

cudaError_t cudaMallocArray(cudaArray_t *array, const struct cudaChannelFormatDesc *format,
                            size_t width, size_t height, unsigned flags) {
  return cudaMalloc3DArray(array, format, make_cudaExtent(width, height, 0), flags);
}

cudaError_t cudaFreeArray(cudaArray_t array) {
  if (!array) return cudaSuccess;
  dlgpu_image image = array->image;
  free(array);
  return dlgcc_check(dlgpu_image_destroy(image));
}

/* ---- Copies. An image takes texels with no gaps, so they go by way of a buffer. ---- */

typedef struct {
  const struct cudaMemcpy3DParms *wanted;
  struct cudaPitchedPtr between;
  cudaStream_t stream;
} detour;

static cudaError_t copy_texels(const detour *d, cudaArray_t array, struct cudaPos at,
                               bool is_filling) {
  struct cudaExtent extent = d->wanted->extent;
  dlgpu_region region = {{at.x, at.y, at.z}, {extent.width, extent.height, extent.depth}};
  dlgpu_mem mem = dlgcc_place_of(d->between.ptr).rest;
  dlgcc_command command;
  TRY(dlgcc_begin(d->stream, &command));
  return dlgcc_end(
      command,
      dlgcc_check(is_filling ? dlgpu_image_from_mem(command.queue, array->image, &region, mem)
                             : dlgpu_image_to_mem(command.queue, mem, array->image, &region)));
}

static cudaError_t take_detour(const detour *d) {
  const struct cudaMemcpy3DParms *p = d->wanted;
  struct cudaExtent bytes = make_cudaExtent(d->between.pitch, p->extent.height, p->extent.depth);
  struct cudaMemcpy3DParms in = {.srcPos = p->srcPos,
                                 .srcPtr = p->srcPtr,
                                 .dstPtr = d->between,
                                 .extent = bytes,
                                 .kind = cudaMemcpyDefault};
  struct cudaMemcpy3DParms out = {.srcPtr = d->between,
                                  .dstPos = p->dstPos,
                                  .dstPtr = p->dstPtr,
                                  .extent = bytes,
                                  .kind = cudaMemcpyDefault};
  TRY(p->srcArray ? copy_texels(d, p->srcArray, p->srcPos, false)
                  : cudaMemcpy3DAsync(&in, d->stream));
  return p->dstArray ? copy_texels(d, p->dstArray, p->dstPos, true)
                     : cudaMemcpy3DAsync(&out, d->stream);
}

/* The box is not empty. Freeing the buffer waits for the copy. */
cudaError_t dlgcc_copy_with_array(const struct cudaMemcpy3DParms *copy, cudaStream_t stream) {
  struct cudaExtent extent = copy->extent;
  size_t texel = (copy->srcArray ? copy->srcArray : copy->dstArray)->texel_bytes, row, size;
  TRY(dlgcc_require(!copy->dstArray || copy->dstArray->texel_bytes == texel));
  TRY(dlgcc_require(!__builtin_mul_overflow(extent.width, texel, &row) &&
                    !__builtin_mul_overflow(row, extent.height, &size) &&
                    !__builtin_mul_overflow(size, extent.depth, &size)));
  detour d = {copy, make_cudaPitchedPtr(NULL, row, row, extent.height), stream};
  TRY(cudaMallocAsync(&d.between.ptr, size, stream));
  cudaError_t error = take_detour(&d), freed = cudaFree(d.between.ptr);
  return error ? error : freed;
}

/* ---- Copies of rows, where x and the width count bytes ---- */

typedef struct {
  cudaArray_const_t array;
  size_t x, y;
  struct cudaPitchedPtr other; /* its sizes are those of the copy */
  bool is_filling;
  enum cudaMemcpyKind kind;
} rows;

static cudaError_t copy_rows(rows r, cudaStream_t stream) {
  TRY(dlgcc_require(r.array));
  size_t texel = r.array->texel_bytes;
  TRY(dlgcc_require(r.x % texel == 0 && r.other.xsize % texel == 0));
  struct cudaMemcpy3DParms copy = {.extent = {r.other.xsize / texel, r.other.ysize, 1},
                                   .kind = r.kind};
  *(r.is_filling ? &copy.dstArray : &copy.srcArray) = (cudaArray_t)r.array;
  *(r.is_filling ? &copy.dstPos : &copy.srcPos) = make_cudaPos(r.x / texel, r.y, 0);
  *(r.is_filling ? &copy.srcPtr : &copy.dstPtr) = r.other;
  return cudaMemcpy3DAsync(&copy, stream);
}

cudaError_t cudaMemcpy2DToArrayAsync(cudaArray_t to, size_t x, size_t y, const void *from,
                                     size_t pitch, size_t width, size_t height,
                                     enum cudaMemcpyKind kind, cudaStream_t stream) {
  return copy_rows((rows){to, x, y, {(void *)from, pitch, width, height}, true, kind}, stream);
}

cudaError_t cudaMemcpy2DToArray(cudaArray_t to, size_t x, size_t y, const void *from, size_t pitch,
                                size_t width, size_t height, enum cudaMemcpyKind kind) {
  return cudaMemcpy2DToArrayAsync(to, x, y, from, pitch, width, height, kind, NULL);
}

cudaError_t cudaMemcpy2DFromArray(void *to, size_t pitch, cudaArray_const_t from, size_t x,
                                  size_t y, size_t width, size_t height, enum cudaMemcpyKind kind) {
  return copy_rows((rows){from, x, y, {to, pitch, width, height}, false, kind}, NULL);
}

/* The end of one row, then whole rows, and then the start of another. */
static cudaError_t copy_run(rows r, size_t size) {
  TRY(dlgcc_require(r.array));
  size_t row = r.array->shape.width * r.array->texel_bytes;
  TRY(dlgcc_require(r.x < row));
  for (; size; r.x = 0) {
    size_t width = size < row - r.x ? size : row - r.x, height = width == row ? size / row : 1;
    r.other = make_cudaPitchedPtr(r.other.ptr, width, width, height);
    TRY(copy_rows(r, NULL));
    r.other.ptr = (char *)r.other.ptr + width * height;
    r.y += height;
    size -= width * height;
  }
  return cudaSuccess;
}

cudaError_t cudaMemcpyToArray(cudaArray_t to, size_t x, size_t y, const void *from, size_t size,
                              enum cudaMemcpyKind kind) {
  return copy_run((rows){to, x, y, {.ptr = (void *)from}, true, kind}, size);
}

cudaError_t cudaMemcpyFromArray(void *to, cudaArray_const_t from, size_t x, size_t y, size_t size,
                                enum cudaMemcpyKind kind) {
  return copy_run((rows){from, x, y, {.ptr = to}, false, kind}, size);
}
