/* The user's texture and surface objects. */
#include "cuda/driver.h"

static CUDA_RESOURCE_DESC describe_resource(const dlg_texture *texture) {
  const dlg_texture_view *view = &texture->view;
  CUDA_RESOURCE_DESC resource = {.resType = CU_RESOURCE_TYPE_ARRAY};
  if (texture->image) {
    resource.res.array.hArray = texture->image->state;
  } else if (texture->rank == 1) {
    resource.resType = CU_RESOURCE_TYPE_LINEAR;
    resource.res.linear.devPtr = view->texels;
    resource.res.linear.format = dlg_cuda_format(view->bits, view->meaning);
    resource.res.linear.numChannels = (unsigned)view->channels;
    resource.res.linear.sizeInBytes = (size_t)view->pitch;
  } else {
    resource.resType = CU_RESOURCE_TYPE_PITCH2D;
    resource.res.pitch2D.devPtr = view->texels;
    resource.res.pitch2D.format = dlg_cuda_format(view->bits, view->meaning);
    resource.res.pitch2D.numChannels = (unsigned)view->channels;
    resource.res.pitch2D.width = (size_t)view->size[0];
    resource.res.pitch2D.height = (size_t)view->size[1];
    resource.res.pitch2D.pitchInBytes = (size_t)view->pitch;
  }
  return resource;
}

static CUDA_TEXTURE_DESC describe_sampling(const dlg_texture_view *view) {
  static const CUaddress_mode MODES[] = {[DLGPU_SAMPLE_EDGE] = CU_TR_ADDRESS_MODE_CLAMP,
                                         [DLGPU_SAMPLE_BORDER] = CU_TR_ADDRESS_MODE_BORDER,
                                         [DLGPU_SAMPLE_REPEAT] = CU_TR_ADDRESS_MODE_WRAP,
                                         [DLGPU_SAMPLE_MIRROR] = CU_TR_ADDRESS_MODE_MIRROR};
  return (CUDA_TEXTURE_DESC){
      .addressMode = {MODES[view->outside[0]], MODES[view->outside[1]], MODES[view->outside[2]]},
      .filterMode =
          view->flags & DLGPU_SAMPLE_LINEAR ? CU_TR_FILTER_MODE_LINEAR : CU_TR_FILTER_MODE_POINT,
      .flags = (view->meaning >= DLG_SIGNED ? CU_TRSF_READ_AS_INTEGER : 0) |
               (view->flags & DLGPU_SAMPLE_NORMALIZED ? CU_TRSF_NORMALIZED_COORDINATES : 0)};
}

/* Every image has a surface object already. */
dlgpu_status dlg_cuda_texture_open(const dlg_driver_context *context, dlg_texture *texture) {
  if (texture->is_surface) {
    texture->handle = texture->image->view.handle;
    return DLGPU_OK;
  }
  CUDA_RESOURCE_DESC resource = describe_resource(texture);
  CUDA_TEXTURE_DESC sampling = describe_sampling(&texture->view);
  CUtexObject object = 0;
  dlgpu_status status =
      IN_CONTEXT(context, CU(cuTexObjectCreate, &object, &resource, &sampling, NULL));
  texture->handle = object;
  if (status == DLGPU_OK || texture->image || dlg_cause_native() != CUDA_ERROR_INVALID_VALUE)
    return status;
  return dlg_fail_reworded(status,
                           "%s; the texture may be too large for this card, or its memory may not "
                           "start at a multiple of 512 bytes",
                           dlg_cause());
}

void dlg_cuda_texture_close(const dlg_driver_context *context, const dlg_texture *texture) {
  if (!texture->is_surface) RELEASE_IN_CONTEXT(context, dlg_cu.cuTexObjectDestroy(texture->handle));
}
