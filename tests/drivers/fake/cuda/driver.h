/* What the files of the fake CUDA driver share. */
#ifndef FAKE_CUDA_DRIVER_H
#define FAKE_CUDA_DRIVER_H

#include "cuda/types.h"
#include "fake/common/common.h"

#define REQUIRED(name, ...) CUresult fake_##name(__VA_ARGS__);
#define OPTIONAL REQUIRED
#include "cuda/symbols.h"
#undef REQUIRED
#undef OPTIONAL

#define INVALID_DEVICE ((CUresult)101)
#define INVALID_IMAGE ((CUresult)200)
#define INVALID_CONTEXT ((CUresult)201)
#define INVALID_PTX ((CUresult)218)
#define NOT_FOUND ((CUresult)500)
#define ILLEGAL_ADDRESS ((CUresult)700)

/* Returns a failure to the caller. */
#define TRY(call)            \
  do {                       \
    CUresult tried = (call); \
    if (tried) return tried; \
  } while (0)

/* Each driver function opens with one of these, and returns at once if it is to fail. */
#define ENTER()           \
  FAKE_ENTER(&fake_cuda); \
  TRY(fault ? (CUresult)fault : check_started())
#define ENTER_CONTEXT() \
  ENTER();              \
  TRY(check_context()); \
  TRY(device_state())
/* This one goes on, and ends with released(fault). */
#define ENTER_RELEASE()   \
  FAKE_ENTER(&fake_cuda); \
  TRY(check_context())

struct CUctx_st {
  fake_object object;
  fake_queue *null_stream;
};

/* A kernel or a variable of a module. */
typedef struct symbol {
  struct symbol *next;
  const char *name;
  struct CUmod_st *module;
  bool is_kernel;
  size_t count, sizes[FAKE_MAX_PARAMS], max_threads, shared_bytes, added_shared_limit;
  size_t size;
  const void *initial_bytes;
  struct allocation *memory;
} symbol;

struct CUmod_st {
  fake_object object;
  symbol *symbols;
};

typedef struct allocation {
  fake_buffer buffer;
  CUdeviceptr address;
  bool is_variable;
} allocation;

struct CUarray_st {
  allocation *memory;
  size_t pitch, objects;
};

CUresult check_started(void);
CUresult check_context(void);
/* Whether the handle is live and the current context's. */
CUresult check_own(const void *handle, fake_kind kind);
CUresult device_state(void);
CUresult released(int fault);
bool has_context(void);
fake_object *current_context(void);
int current_capability(void);

/* Device memory has an address that the host cannot follow. NULL if there is no room. */
allocation *allocate_on_device(size_t size);
void free_allocation(allocation *memory);
/* A place with no buffer if the address is in none. */
fake_place place_at(CUdeviceptr address);
/* The limits hold even for one row. */
CUresult check_rectangle(size_t width, size_t height, size_t pitch);
CUresult describe_copy(const CUDA_MEMCPY3D *given, fake_command *out);
CUresult describe_fill(const CUDA_MEMSET_NODE_PARAMS *fill, fake_command *out);
CUresult describe_launch(const CUDA_KERNEL_NODE_PARAMS_v1 *launch, fake_command *out);
CUresult submit(CUstream stream, const fake_command *command);

/* These list an image's symbols. */
CUresult read_ptx(const char *text, symbol **out);
CUresult read_cubin(const unsigned char *image, symbol **out);
symbol *add_symbol(symbol **list, const char *name, size_t length);

#endif
