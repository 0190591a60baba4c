/* Arrays of one layer. A texture or a surface object is a byte of memory, so that a leak shows. */
#include "fake/cuda/driver.h"

CUresult fake_cuArray3DCreate_v2(CUarray *array, const CUDA_ARRAY3D_DESCRIPTOR *shape) {
  ENTER_CONTEXT();
  if (shape->Depth || shape->Format != CU_AD_FORMAT_FLOAT)
    return FAKE_REFUSE(CUDA_ERROR_INVALID_VALUE, "the fake's arrays are one layer of floats");
  size_t pitch = shape->Width * shape->NumChannels * sizeof(float);
  allocation *memory = allocate_on_device(pitch * (shape->Height ? shape->Height : 1));
  if (!memory) return CUDA_ERROR_OUT_OF_MEMORY;
  *array = fake_keep(sizeof **array);
  **array = (struct CUarray_st){memory, pitch, 0};
  return CUDA_SUCCESS;
}

CUresult fake_cuArrayDestroy(CUarray array) {
  ENTER_RELEASE();
  TRY(check_own(array->memory, FAKE_BUFFER));
  if (array->objects) fake_violation("a texture or a surface still uses the array");
  free_allocation(array->memory);
  return released(fault);
}

typedef struct object {
  allocation *token;
  CUarray array;
} object;

static CUresult create_object(unsigned long long *handle, const CUDA_RESOURCE_DESC *resource) {
  bool is_array = resource->resType == CU_RESOURCE_TYPE_ARRAY;
  object *made = fake_keep(sizeof *made);
  *made = (object){allocate_on_device(1), is_array ? resource->res.array.hArray : NULL};
  if (!made->token) return CUDA_ERROR_OUT_OF_MEMORY;
  *handle = (uintptr_t)made;
  if (!is_array) return CUDA_SUCCESS;
  made->array->objects++;
  return check_own(made->array->memory, FAKE_BUFFER);
}

static CUresult destroy_object(unsigned long long handle, int fault) {
  const object *made = (object *)(uintptr_t)handle;
  TRY(check_own(made->token, FAKE_BUFFER));
  if (made->array) made->array->objects--;
  free_allocation(made->token);
  return released(fault);
}

CUresult fake_cuTexObjectCreate(CUtexObject *texture, const CUDA_RESOURCE_DESC *resource,
                                const CUDA_TEXTURE_DESC *sampling,
                                const CUDA_RESOURCE_VIEW_DESC *view) {
  ENTER_CONTEXT();
  (void)sampling, (void)view;
  return create_object(texture, resource);
}

CUresult fake_cuTexObjectDestroy(CUtexObject texture) {
  ENTER_RELEASE();
  return destroy_object(texture, fault);
}

CUresult fake_cuSurfObjectCreate(CUsurfObject *surface, const CUDA_RESOURCE_DESC *resource) {
  ENTER_CONTEXT();
  return create_object(surface, resource);
}

CUresult fake_cuSurfObjectDestroy(CUsurfObject surface) {
  ENTER_RELEASE();
  return destroy_object(surface, fault);
}
