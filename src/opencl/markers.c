/* Tells which stream an event was recorded on. The driver cannot be asked, because the event may
 * have outlived its queue. This is a hash table in which a taken place passes on to the next. */
#include "base/alloc.h"
#include "opencl/driver.h"

static size_t home_of(const dlg_opencl_markers *all, cl_event event) {
  return (size_t)((uintptr_t)event * UINT64_C(0x9E3779B97F4A7C15) >> 32) % all->capacity;
}

static size_t after(const dlg_opencl_markers *all, size_t place) {
  return (place + 1) % all->capacity;
}

/* The event's place, or the empty one that it would get. */
static size_t place_of(const dlg_opencl_markers *all, cl_event event) {
  size_t place = home_of(all, event);
  while (all->places[place].event && all->places[place].event != event)
    place = after(all, place);
  return place;
}

static void put(dlg_opencl_markers *all, dlg_opencl_marker marker) {
  all->places[place_of(all, marker.event)] = marker;
}

static bool grow(dlg_opencl_markers *all) {
  dlg_opencl_markers larger = {.count = all->count, .capacity = dlg_max(16, 2 * all->capacity)};
  larger.places = dlg_alloc(larger.capacity * sizeof *larger.places);
  if (!larger.places) return false;
  for (size_t place = 0; place < all->capacity; place++)
    if (all->places[place].event) put(&larger, all->places[place]);
  dlg_release(all->places);
  *all = larger;
  return true;
}

bool dlg_opencl_markers_add(dlg_opencl_markers *all, cl_event event, dlg_opencl_watch *watch) {
  if (all->count >= all->capacity / 2 && !grow(all)) return false;
  put(all, (dlg_opencl_marker){event, watch});
  all->count++;
  return true;
}

dlg_opencl_watch *dlg_opencl_markers_find(const dlg_opencl_markers *all, cl_event event) {
  return all->count ? all->places[place_of(all, event)].watch : NULL;
}

void dlg_opencl_markers_remove(dlg_opencl_markers *all, cl_event event) {
  size_t place = place_of(all, event);
  all->places[place] = (dlg_opencl_marker){0};
  all->count--;
  /* A search for those that follow would stop at the gap. */
  while (all->places[place = after(all, place)].event) {
    dlg_opencl_marker moved = all->places[place];
    all->places[place] = (dlg_opencl_marker){0};
    put(all, moved);
  }
}
