/* Variables of the device. The host knows each by the address of its shadow, a variable of the same
 * type. That of a __managed__ one is also what the host's code reads and writes. */
#include "runtime.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

typedef struct variable {
  dlgcc_range shadow;
  dlgcc_unit *unit;
  const char *name;
  void *pointers[DLGCC_MOST_DEVICES];
  struct variable *next, *next_managed;
  /* The rest is for a managed one, and under `managed_lock`. */
  unsigned char *agreed; /* what both sides had when it was last copied; NULL if not managed */
  dlgcc_device *holder;  /* the device that has that */
  bool is_lent;          /* kernels may have changed it since */
} variable;

static void *by_shadow;
static variable *variables;
static variable *_Atomic managed;
static pthread_mutex_t managed_lock = PTHREAD_MUTEX_INITIALIZER; /* taken before the other */

void dlgpu_cc_add_variable(const struct dlgpu_cc_unit *unit, const char *name, void *shadow,
                           size_t size, int is_managed) {
  variable *v = dlgcc_new(sizeof *v);
  *v = (variable){.shadow = {(uintptr_t)shadow, size}, .name = dlgcc_name_for(unit, name)};
  if (is_managed) v->agreed = dlgcc_new(size);
  dlgcc_lock();
  v->unit = dlgcc_unit_of(unit);
  v->next = variables;
  v->next_managed = managed;
  variables = v;
  if (is_managed) managed = v;
  dlgcc_range_add(&by_shadow, &v->shadow);
  dlgcc_unlock();
}

static variable *variable_at(const void *address) {
  dlgcc_lock();
  variable *found = dlgcc_range_at(&by_shadow, (uintptr_t)address);
  dlgcc_unlock();
  return found;
}

void dlgcc_forget_variables(const dlgcc_device *device) {
  for (variable *v = variables; v; v = v->next) {
    v->pointers[device->number] = NULL;
    if (v->holder != device) continue;
    v->holder = NULL;
    v->is_lent = false;
  }
}

/* ---- Managed variables ---- */

/* The host may have written other parts of it meanwhile, and those are kept. */
static cudaError_t take_back(variable *v) {
  dlgpu_mem mem;
  if (!v->is_lent) return cudaSuccess;
  TRY(dlgcc_check(dlgpu_context_synchronize(v->holder->context)));
  TRY(dlgcc_global_of(v->unit, v->holder, v->name, &mem));
  unsigned char *shadow = (void *)v->shadow.start, *theirs = dlgcc_new(v->shadow.size);
  dlgpu_status status = dlgpu_memcpy_dtoh(v->holder->legacy.queue, theirs, mem, v->shadow.size);
  for (size_t i = 0; status == DLGPU_OK && i < v->shadow.size; i++)
    if (theirs[i] != v->agreed[i]) shadow[i] = v->agreed[i] = theirs[i];
  free(theirs);
  v->is_lent = false;
  return dlgcc_check(status);
}

static cudaError_t lend(variable *v, dlgcc_device *device) {
  const void *shadow = (void *)v->shadow.start;
  if (v->holder != device || memcmp(shadow, v->agreed, v->shadow.size) != 0) {
    dlgpu_mem mem;
    TRY(take_back(v));
    TRY(dlgcc_global_of(v->unit, device, v->name, &mem));
    v->holder = NULL;
    memcpy(v->agreed, shadow, v->shadow.size);
    TRY(dlgcc_check(dlgpu_memcpy_htod(device->legacy.queue, mem, v->agreed, v->shadow.size)));
    v->holder = device;
  }
  v->is_lent = true;
  return cudaSuccess;
}

/* To that device, or with NULL back to the host. */
static cudaError_t move_managed(dlgcc_device *device) {
  cudaError_t error = cudaSuccess;
  if (!managed) return error;
  pthread_mutex_lock(&managed_lock);
  for (variable *v = managed; v && error == cudaSuccess; v = v->next_managed)
    error = device ? lend(v, device) : take_back(v);
  pthread_mutex_unlock(&managed_lock);
  return error;
}

bool dlgcc_has_managed_variables(void) {
  return managed;
}

cudaError_t dlgcc_lend_managed(dlgcc_device *device) {
  return move_managed(device);
}

cudaError_t dlgcc_take_back_managed(void) {
  return move_managed(NULL);
}

void dlgcc_note_lent(const dlgcc_device *device) {
  if (!managed) return;
  pthread_mutex_lock(&managed_lock);
  for (variable *v = managed; v; v = v->next_managed)
    v->is_lent |= v->holder == device;
  pthread_mutex_unlock(&managed_lock);
}

size_t dlgcc_managed_room(const void *pointer) {
  const variable *v = variable_at(pointer);
  return v && v->agreed ? v->shadow.start + v->shadow.size - (uintptr_t)pointer : 0;
}

cudaError_t dlgcc_managed_at(const void *pointer, dlgcc_device *device, dlgpu_mem *out) {
  const variable *v = variable_at(pointer);
  *out = (dlgpu_mem){0};
  if (!v || !v->agreed) return cudaSuccess;
  TRY(dlgcc_global_of(v->unit, device, v->name, out));
  size_t offset = (uintptr_t)pointer - v->shadow.start;
  *out = dlgpu_slice(*out, offset, out->size - offset);
  return cudaSuccess;
}

/* ---- The calls ---- */

static cudaError_t find(const void *symbol, variable **out) {
  *out = variable_at(symbol);
  bool is_found = *out && (*out)->shadow.start == (uintptr_t)symbol;
  return is_found ? cudaSuccess : dlgcc_fail(cudaErrorInvalidSymbol);
}

static cudaError_t give_pointer(variable *v, dlgcc_device *device) {
  dlgpu_mem mem;
  if (v->pointers[device->number]) return cudaSuccess;
  TRY(dlgcc_global_of(v->unit, device, v->name, &mem));
  return dlgcc_adopt(device, mem, &v->pointers[device->number]);
}

cudaError_t cudaGetSymbolAddress(void **pointer, const void *symbol) {
  variable *v;
  dlgcc_device *device;
  TRY(dlgcc_require(pointer));
  TRY(find(symbol, &v));
  TRY(dlgcc_current_device(&device));
  pthread_mutex_lock(&managed_lock);
  cudaError_t error = v->agreed ? cudaSuccess : give_pointer(v, device);
  *pointer = v->agreed ? (void *)symbol : v->pointers[device->number];
  pthread_mutex_unlock(&managed_lock);
  return error;
}

cudaError_t cudaGetSymbolSize(size_t *size, const void *symbol) {
  variable *v;
  TRY(dlgcc_require(size));
  TRY(find(symbol, &v));
  *size = v->shadow.size;
  return cudaSuccess;
}

/* The kind may have the device only on the variable's side, or on both. */
static cudaError_t locate(const void *symbol, size_t offset, size_t size, enum cudaMemcpyKind kind,
                          enum cudaMemcpyKind usual, char **out) {
  size_t whole;
  void *start;
  TRY(cudaGetSymbolSize(&whole, symbol));
  TRY(dlgcc_require(offset <= whole && size <= whole - offset));
  if (kind != usual && kind != cudaMemcpyDeviceToDevice && kind != cudaMemcpyDefault)
    return dlgcc_fail(cudaErrorInvalidMemcpyDirection);
  TRY(cudaGetSymbolAddress(&start, symbol));
  *out = (char *)start + offset;
  return cudaSuccess;
}

cudaError_t cudaMemcpyToSymbol(const void *symbol, const void *from, size_t size, size_t offset,
                               enum cudaMemcpyKind kind) {
  char *to;
  TRY(locate(symbol, offset, size, kind, cudaMemcpyHostToDevice, &to));
  return cudaMemcpy(to, from, size, cudaMemcpyDefault);
}

cudaError_t cudaMemcpyToSymbolAsync(const void *symbol, const void *from, size_t size,
                                    size_t offset, enum cudaMemcpyKind kind, cudaStream_t stream) {
  char *to;
  TRY(locate(symbol, offset, size, kind, cudaMemcpyHostToDevice, &to));
  return cudaMemcpyAsync(to, from, size, cudaMemcpyDefault, stream);
}

cudaError_t cudaMemcpyFromSymbol(void *to, const void *symbol, size_t size, size_t offset,
                                 enum cudaMemcpyKind kind) {
  char *from;
  TRY(locate(symbol, offset, size, kind, cudaMemcpyDeviceToHost, &from));
  return cudaMemcpy(to, from, size, cudaMemcpyDefault);
}

cudaError_t cudaMemcpyFromSymbolAsync(void *to, const void *symbol, size_t size, size_t offset,
                                      enum cudaMemcpyKind kind, cudaStream_t stream) {
  char *from;
  TRY(locate(symbol, offset, size, kind, cudaMemcpyDeviceToHost, &from));
  return cudaMemcpyAsync(to, from, size, cudaMemcpyDefault, stream);
}
