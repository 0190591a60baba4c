/* Images. Each is an array, which kernels read through texture objects and write through a surface
 * object. */
#include "cuda/driver.h"

CUarray_format dlg_cuda_format(int32_t bits, int32_t meaning) {
  if (meaning == DLG_REAL) return bits == 16 ? CU_AD_FORMAT_HALF : CU_AD_FORMAT_FLOAT;
  bool is_signed = meaning == DLG_SIGNED || meaning == DLG_SNORM;
  CUarray_format narrowest = is_signed ? CU_AD_FORMAT_SIGNED_INT8 : CU_AD_FORMAT_UNSIGNED_INT8;
  return narrowest + (unsigned)bits / 16;
}

/* Integers are never blended, so their linear textures are the nearest ones again. */
static CUDA_TEXTURE_DESC describe_texture(const dlg_image *image, int which) {
  bool has_integers = image->view.meaning >= DLG_SIGNED,
       repeats = which == DLG_TEXTURE_LINEAR_REPEAT;
  CUaddress_mode mode = repeats                      ? CU_TR_ADDRESS_MODE_WRAP
                        : which & DLG_TEXTURE_BORDER ? CU_TR_ADDRESS_MODE_BORDER
                                                     : CU_TR_ADDRESS_MODE_CLAMP;
  /* The hardware gives even a line of texels a second axis, whose border it would blend in. */
  CUaddress_mode across = image->rank > 1 ? mode : CU_TR_ADDRESS_MODE_CLAMP;
  return (CUDA_TEXTURE_DESC){.addressMode = {mode, across, across},
                             .filterMode = which >= DLG_TEXTURE_LINEAR_EDGE && !has_integers
                                               ? CU_TR_FILTER_MODE_LINEAR
                                               : CU_TR_FILTER_MODE_POINT,
                             .flags = (has_integers ? CU_TRSF_READ_AS_INTEGER : 0) |
                                      (repeats ? CU_TRSF_NORMALIZED_COORDINATES : 0)};
}

static dlgpu_status create(dlg_image *image) {
  dlg_image_view *view = &image->view;
  CUDA_ARRAY3D_DESCRIPTOR shape = {
      image->shape.width,       image->shape.height,
      image->shape.depth,       dlg_cuda_format(view->bits, view->meaning),
      (unsigned)view->channels, CUDA_ARRAY3D_SURFACE_LDST};
  CUDA_RESOURCE_DESC resource = {.resType = CU_RESOURCE_TYPE_ARRAY};
  DLG_TRY(CU(cuArray3DCreate_v2, &resource.res.array.hArray, &shape));
  image->state = resource.res.array.hArray;
  unsigned long long object = 0;
  DLG_TRY(CU(cuSurfObjectCreate, &object, &resource));
  view->handle = object;
  for (int which = 0; which < DLG_TEXTURES; which++) {
    CUDA_TEXTURE_DESC texture = describe_texture(image, which);
    DLG_TRY(CU(cuTexObjectCreate, &object, &resource, &texture, NULL));
    view->textures[which] = object;
  }
  return DLGPU_OK;
}

static void destroy(const dlg_image *image) {
  for (int which = 0; which < DLG_TEXTURES; which++)
    if (image->view.textures[which]) dlg_cu.cuTexObjectDestroy(image->view.textures[which]);
  if (image->view.handle) dlg_cu.cuSurfObjectDestroy(image->view.handle);
  if (image->state) dlg_cu.cuArrayDestroy(image->state);
}

void dlg_cuda_image_close(const dlg_driver_context *context, const dlg_image *image) {
  RELEASE_IN_CONTEXT(context, destroy(image));
}

dlgpu_status dlg_cuda_image_open(const dlg_driver_context *context, dlg_image *image) {
  dlg_image made = *image;
  dlgpu_status status = IN_CONTEXT(context, create(&made));
  if (status == DLGPU_OK)
    *image = made;
  else
    dlg_cuda_image_close(context, &made);
  return status;
}

CUDA_MEMCPY3D dlg_cuda_describe_image_copy(const dlg_image_copy *copy) {
  const size_t *start = copy->region.start, *size = copy->region.size;
  size_t x = start[0] * dlg_texel_bytes(&copy->image->view);
  CUDA_MEMCPY3D box =
      dlg_cuda_describe_copy(&(dlg_copy){copy->other, copy->other, copy->other.pitch, size[1]});
  box.Depth = size[2];
  if (copy->is_to_image) {
    box.dstMemoryType = CU_MEMORYTYPE_ARRAY;
    box.dstArray = copy->image->state;
    box.dstXInBytes = x, box.dstY = start[1], box.dstZ = start[2];
  } else {
    box.srcMemoryType = CU_MEMORYTYPE_ARRAY;
    box.srcArray = copy->image->state;
    box.srcXInBytes = x, box.srcY = start[1], box.srcZ = start[2];
  }
  return box;
}

dlgpu_status dlg_cuda_image_copy(const dlg_driver_stream *stream, const dlg_image_copy *copy) {
  CUDA_MEMCPY3D box = dlg_cuda_describe_image_copy(copy);
  return IN_CONTEXT(stream->context, CU(cuMemcpy3DAsync_v2, &box, stream->handle));
}
