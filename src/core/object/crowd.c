#include "core/object/crowd.h"

#include "base/alloc.h"
#include "base/error.h"

enum { FIRST_CAPACITY = 4 };

/* Where the seat is, or else where it would go. */
static uint32_t place_of(const dlg_crowd *crowd, uint32_t seat) {
  uint32_t place = (uint32_t)((uint64_t)(seat * 0x9E3779B9U) * crowd->capacity >> 32);
  for (uint32_t there; (there = atomic_load(&crowd->seats[place])) && there != seat;)
    place = (place + 1) & (crowd->capacity - 1);
  return place;
}

bool dlg_crowd_has(const dlg_crowd *crowd, uint32_t seat) {
  return crowd && atomic_load(&crowd->seats[place_of(crowd, seat)]) == seat;
}

static void insert(dlg_crowd *crowd, uint32_t seat) {
  atomic_store_explicit(&crowd->seats[place_of(crowd, seat)], seat, memory_order_release);
  crowd->count++;
}

static dlg_crowd *outgrow(dlg_crowd *old) {
  uint32_t capacity = old ? 2 * old->capacity : FIRST_CAPACITY;
  dlg_crowd *grown = dlg_alloc(sizeof *grown + capacity * sizeof *grown->seats);
  if (!grown) return NULL;
  grown->outgrown = old;
  grown->capacity = capacity;
  for (uint32_t i = 0; old && i < old->capacity; i++) {
    uint32_t seat = atomic_load(&old->seats[i]);
    if (seat) insert(grown, seat);
  }
  return grown;
}

dlgpu_status dlg_crowd_add(_Atomic(dlg_crowd *) *crowd, uint32_t seat) {
  dlg_crowd *table = atomic_load(crowd);
  if (dlg_crowd_has(table, seat)) return DLGPU_OK;
  if (!table || table->count == table->capacity / 2) table = outgrow(table);
  if (!table) return dlg_no_memory();
  insert(table, seat);
  atomic_store_explicit(crowd, table, memory_order_release);
  return DLGPU_OK;
}

void dlg_crowd_release(const dlg_driver_context *context, dlg_crowd *crowd) {
  for (dlg_crowd *next; crowd; crowd = next) {
    void *gate = atomic_load(&crowd->gate);
    if (gate) context->device->backend->event_close(context, gate);
    next = crowd->outgrown;
    dlg_release(crowd);
  }
}
