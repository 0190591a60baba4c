/* Texture and surface objects. A program has only the handle, which each device numbers itself. */
#include "runtime.h"

typedef struct {
  dlgcc_range handle;
  dlgpu_texture texture;
} object;

typedef enum { TEXTURE, SURFACE } object_kind;

static void *by_handle[2][DLGCC_MOST_DEVICES];

/* Only a reset leaves an old object behind with the same handle. */
static cudaError_t enter(object_kind kind, dlgpu_texture texture, unsigned long long *handle) {
  dlgcc_device *device;
  TRY(dlgcc_current_device(&device));
  void **set = &by_handle[kind][device->number];
  dlgcc_lock();
  object *entry = dlgcc_range_at(set, texture.handle);
  if (!entry) entry = dlgcc_new(sizeof *entry);
  *entry = (object){{texture.handle, 1}, texture};
  dlgcc_range_add(set, &entry->handle);
  dlgcc_unlock();
  *handle = texture.handle;
  return cudaSuccess;
}

static cudaError_t destroy(object_kind kind, unsigned long long handle) {
  dlgcc_device *device;
  if (!handle) return cudaSuccess;
  TRY(dlgcc_current_device(&device));
  dlgcc_lock();
  object *entry = dlgcc_range_at(&by_handle[kind][device->number], handle);
  if (entry) dlgcc_range_remove(&by_handle[kind][device->number], &entry->handle);
  dlgcc_unlock();
  TRY(dlgcc_require(entry));
  dlgpu_texture texture = entry->texture;
  free(entry);
  return dlgcc_check(dlgpu_texture_destroy(texture));
}

static dlgpu_sampling sampling_of(const struct cudaTextureDesc *given) {
  static const unsigned OUTSIDE[] = {[cudaAddressModeWrap] = DLGPU_SAMPLE_REPEAT,
                                     [cudaAddressModeClamp] = DLGPU_SAMPLE_EDGE,
                                     [cudaAddressModeMirror] = DLGPU_SAMPLE_MIRROR,
                                     [cudaAddressModeBorder] = DLGPU_SAMPLE_BORDER};
  dlgpu_sampling made = {0};
  for (int axis = 0; axis < 3; axis++)
    made.outside[axis] = OUTSIDE[given->addressMode[axis] % 4];
  if (given->normalizedCoords) made.flags |= DLGPU_SAMPLE_NORMALIZED;
  if (given->filterMode == cudaFilterModeLinear) made.flags |= DLGPU_SAMPLE_LINEAR;
  if (given->readMode == cudaReadModeNormalizedFloat) made.flags |= DLGPU_SAMPLE_AS_FLOAT;
  return made;
}

static cudaError_t texture_of_memory(const struct cudaResourceDesc *resource,
                                     dlgpu_sampling sampling, dlgpu_texture *out) {
  struct cudaArray view = {0};
  bool is_linear = resource->resType == cudaResourceTypeLinear;
  TRY(dlgcc_require(is_linear || resource->resType == cudaResourceTypePitch2D));
  TRY(dlgcc_describe_format(is_linear ? resource->res.linear.desc : resource->res.pitch2D.desc,
                            &view));
  view.shape.width =
      is_linear ? resource->res.linear.sizeInBytes / view.texel_bytes : resource->res.pitch2D.width;
  view.shape.height = is_linear ? 0 : resource->res.pitch2D.height;
  const void *start = is_linear ? resource->res.linear.devPtr : resource->res.pitch2D.devPtr;
  size_t pitch = is_linear ? 0 : resource->res.pitch2D.pitchInBytes;
  return dlgcc_check_aloud(
      dlgpu_texture_of_mem(dlgcc_place_of(start).for_kernels, view.shape, pitch, sampling, out));
}

static bool is_array(const struct cudaResourceDesc *resource) {
  return resource->resType == cudaResourceTypeArray && resource->res.array.array;
}

cudaError_t cudaCreateTextureObject(cudaTextureObject_t *texture,
                                    const struct cudaResourceDesc *resource,
                                    const struct cudaTextureDesc *sampling,
                                    const struct cudaResourceViewDesc *view) {
  dlgpu_texture made;
  TRY(dlgcc_require(texture && resource && sampling && !view));
  TRY(is_array(resource) ? dlgcc_check_aloud(dlgpu_texture_of_image(
                               resource->res.array.array->image, sampling_of(sampling), &made))
                         : texture_of_memory(resource, sampling_of(sampling), &made));
  return enter(TEXTURE, made, texture);
}

cudaError_t cudaCreateSurfaceObject(cudaSurfaceObject_t *surface,
                                    const struct cudaResourceDesc *resource) {
  dlgpu_texture made;
  TRY(dlgcc_require(surface && resource && is_array(resource)));
  TRY(dlgcc_check(dlgpu_surface_of_image(resource->res.array.array->image, &made)));
  return enter(SURFACE, made, surface);
}

cudaError_t cudaDestroyTextureObject(cudaTextureObject_t texture) {
  return destroy(TEXTURE, texture);
}

cudaError_t cudaDestroySurfaceObject(cudaSurfaceObject_t surface) {
  return destroy(SURFACE, surface);
}
