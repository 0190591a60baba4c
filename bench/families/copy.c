/* Blocking copies between malloc'd memory and the device. */
#include "families/families.h"

#include <stdio.h>
#include <string.h>

enum direction { UP, DOWN };
static const char *const DIRECTIONS[] = {"Upload", "Download"};

/* One side's way between host and device, and what it is to copy next. */
struct route {
  struct side *side;
  union buffer device;
  const void *source;
  void *target;
  size_t size;
  enum direction direction;
  unsigned threads; /* for time_with_threads */
};

static struct route route_open(struct bench *bench, struct side *side, size_t capacity) {
  struct host_memory *host = bench_host(bench);
  struct route opened = {
      .side = side, .source = host->source, .target = host->target, .size = capacity};
  side_enter(side);
  side->api->allocate(side, capacity, &opened.device);
  side_leave(side);
  return opened;
}

static void route_close(struct route *route) {
  side_enter(route->side);
  route->side->api->release(route->side, &route->device);
  side_leave(route->side);
}

static void route_check(struct bench *bench, struct route *route) {
  struct side *side = route->side;
  const void *source = host_fresh_source(bench_host(bench));
  side_enter(side);
  side->api->upload(side, &route->device, source, route->size);
  side->api->download(side, route->target, &route->device, route->size);
  side_leave(side);
  if (memcmp(route->target, source, route->size) != 0)
    fail("%zu bytes came back changed from a copy through %s", route->size, side->api->name);
}

static void copy(const struct route *route) {
  struct side *side = route->side;
  if (route->direction == UP)
    side->api->upload(side, &route->device, route->source, route->size);
  else
    side->api->download(side, route->target, &route->device, route->size);
}

static double time_copy(void *state) {
  struct route *route = state;
  unsigned repeats = route->size <= 64 << 10 ? 8 : 1;
  side_enter(route->side);
  /* While the data fits in caches, it matters which cores had it last: let them be this side's. */
  if (route->size <= 32 << 20) copy(route);
  double start = now();
  for (unsigned i = 0; i < repeats; i++)
    copy(route);
  double seconds = now() - start;
  side_leave(route->side);
  return seconds / repeats;
}

static struct runner copier(struct route *route, enum direction direction) {
  route->direction = direction;
  return (struct runner){time_copy, .state = route};
}

/* ---- One large copy, against the driver, pinned memory and the peer ---- */

static void compare_large(struct bench *bench, struct route *routes, size_t count,
                          enum direction direction) {
  static const double SPEEDUPS[] = {[UP] = 3, [DOWN] = 1.7};
  const char *names[] = {NULL, bench->rig.raw.api->name, "pinned memory", GPUARRAY.name};
  struct target targets[COUNT(names)] = {[1] = {SPEED_AT_LEAST, .bound = SPEEDUPS[direction]},
                                         [2] = {SPEED_AT_LEAST, .bound = 0.75, .is_aim = true}};
  struct runner runners[COUNT(names)];
  for (size_t i = 0; i < count; i++)
    runners[i] = copier(&routes[i], direction);
  race(runners, count, (struct effort){9, .seconds = 1});
  for (size_t i = 1; i < count; i++)
    report((struct row){runners[0].seconds, runners[i].seconds, names[i], routes[0].size,
                        .target = on_gpu(bench, targets[i])},
           "%s %s", DIRECTIONS[direction], size_label(routes[0].size).text);
}

void measure_copy(struct bench *bench) {
  size_t size = bench->large / 4;
  struct side *sides[] = {&bench->rig.ours, &bench->rig.raw, &bench->rig.raw, bench_peer(bench)};
  size_t count = sides[3] ? 4 : 3;
  struct route routes[COUNT(sides)];
  for (size_t i = 0; i < count; i++)
    routes[i] = route_open(bench, sides[i], size);

  dlgpu_mem pinned;
  must(dlgpu_malloc_pinned(bench->rig.context, size, &pinned, &routes[2].target));
  routes[2].source = routes[2].target; /* which its check fills */

  for (size_t i = 0; i < count; i++)
    route_check(bench, &routes[i]);
  compare_large(bench, routes, count, UP);
  compare_large(bench, routes, count, DOWN);
  for (size_t i = 0; i < count; i++)
    route_close(&routes[i]);
  must(dlgpu_free(pinned));
}

/* ---- Every size ---- */

/* The steps are finer where dlgpu changes from the driver's copy to its own. */
static size_t next_size(size_t size) {
  return size * (size >= 256 << 10 && size < 64 << 20 ? 2 : 4);
}

static struct row compare_size(struct bench *bench, struct route *ours, struct route *raw,
                               enum direction direction) {
  struct runner runners[] = {copier(ours, direction), copier(raw, direction)};
  race(runners, COUNT(runners), (struct effort){ours->size <= 64 << 20 ? 15 : 4, .seconds = 0.1});
  return (struct row){runners[0].seconds, runners[1].seconds, .against = bench->rig.raw.api->name};
}

void measure_sweep(struct bench *bench) {
  struct route ours = route_open(bench, &bench->rig.ours, bench->large);
  struct route raw = route_open(bench, &bench->rig.raw, bench->large);
  struct row worst = {.baseline = 1};
  char where[64] = "";
  for (size_t size = 4; size <= bench->large; size = next_size(size)) {
    ours.size = raw.size = size;
    route_check(bench, &ours);
    route_check(bench, &raw);
    for (enum direction direction = UP; direction <= DOWN; direction++) {
      struct row row = compare_size(bench, &ours, &raw, direction);
      report(row, "%s %s", DIRECTIONS[direction], size_label(size).text);
      if (row.ours / row.baseline <= worst.ours / worst.baseline) continue;
      worst = row;
      snprintf(where, sizeof where, "raw %s %s", direction == UP ? "upload" : "download",
               size_label(size).text);
    }
  }
  route_close(&raw);
  route_close(&ours);
  worst.against = where;
  worst.target = on_gpu(bench, (struct target){TIME_AT_MOST, .bound = 1.05});
  report(worst, "Worst copy, 4 B to %s", size_label(bench->large).text);
}

/* ---- The number of copying threads ---- */

static void use_threads(const struct route *route) {
  must(dlgpu_context_set(route->side->context, DLGPU_OPTION_COPY_THREADS, route->threads));
}

static double time_with_threads(void *state) {
  struct route *route = state, lead_in = *route;
  use_threads(route);
  lead_in.size /= 4;
  copy(&lead_in); /* pays for any threads and buffers that the change calls for */
  return time_copy(route);
}

/* In a context of its own, to leave the other measurements their default. */
void measure_tuning(struct bench *bench) {
  static const unsigned THREADS[] = {2, 4, 8, 12, 16};
  enum { RAW = COUNT(THREADS) };
  size_t size = bench->large / 4;
  struct rig rig = rig_open(bench->device->selector);
  struct route routes[RAW + 1] = {[RAW] = route_open(bench, &rig.raw, size)};
  struct route ours = route_open(bench, &rig.ours, size);
  route_check(bench, &routes[RAW]);
  for (size_t i = 0; i < RAW; i++) {
    routes[i] = ours;
    routes[i].threads = THREADS[i];
    use_threads(&routes[i]);
    route_check(bench, &routes[i]);
  }
  for (enum direction direction = UP; direction <= DOWN; direction++) {
    struct runner runners[COUNT(routes)];
    for (size_t i = 0; i < COUNT(routes); i++) {
      runners[i] = copier(&routes[i], direction);
      if (i != RAW) runners[i].sample = time_with_threads;
    }
    race(runners, COUNT(runners), (struct effort){5, .seconds = 1});
    for (size_t i = 0; i < RAW; i++)
      report(
          (struct row){runners[i].seconds, runners[RAW].seconds, rig.raw.api->name, .bytes = size},
          "%s %s, %u threads", DIRECTIONS[direction], size_label(size).text, THREADS[i]);
  }
  route_close(&ours);
  route_close(&routes[RAW]);
  rig_close(&rig);
}
