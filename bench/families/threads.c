/* The rate of launches from several threads, each with its own stream, kernel and memory. */
#include "families/families.h"

#include "sides/tally.h"

#include <pthread.h>
#include <string.h>

enum { THREADS = 8, LAUNCHES = 200, LEAD_IN = 8 };

struct worker {
  struct side side;
  struct tally tally;
  pthread_barrier_t *ready;
  double start, end;
};

static void *work(void *state) {
  struct worker *worker = state;
  struct side *side = &worker->side;
  side_enter(side);
  tally_launch(&worker->tally, LEAD_IN, 0); /* a driver sets up each thread at its first call */
  side->api->wait(side);
  pthread_barrier_wait(worker->ready);
  worker->start = now();
  tally_launch(&worker->tally, LAUNCHES, 0);
  side->api->wait(side);
  worker->end = now();
  side_leave(side);
  return NULL;
}

/* From the first thread's start to the last one's end, for each launch. */
static double time_team(void *state) {
  struct worker *team = state;
  pthread_t threads[THREADS];
  pthread_barrier_t ready;
  pthread_barrier_init(&ready, NULL, THREADS);
  for (size_t i = 0; i < THREADS; i++) {
    team[i].ready = &ready;
    int error = pthread_create(&threads[i], NULL, work, &team[i]);
    if (error) fail("cannot start a thread: %s", strerror(error));
  }
  double start = 0, end = 0;
  for (size_t i = 0; i < THREADS; i++) {
    pthread_join(threads[i], NULL);
    team[i].ready = NULL;
    if (i == 0 || team[i].start < start) start = team[i].start;
    if (team[i].end > end) end = team[i].end;
  }
  pthread_barrier_destroy(&ready);
  return (end - start) / (THREADS * LAUNCHES);
}

static void worker_open(struct worker *worker, const struct api *api, struct rig *rig,
                        dlgpu_stream *stream) {
  worker->side = side_open(api, rig->program, stream);
  worker->tally = tally_open(&worker->side);
}

static void worker_close(struct worker *worker) {
  tally_close(&worker->tally);
  side_close(&worker->side);
}

void measure_threads(struct bench *bench) {
  struct rig *rig = &bench->rig;
  dlgpu_stream *streams[THREADS];
  struct worker ours[THREADS], raw[THREADS];
  for (size_t i = 0; i < THREADS; i++) {
    must(dlgpu_stream_create(rig->context, 0, &streams[i]));
    worker_open(&ours[i], rig->ours.api, rig, streams[i]);
    worker_open(&raw[i], rig->raw.api, rig, streams[i]);
  }
  struct runner runners[] = {{time_team, .state = ours}, {time_team, .state = raw}};
  race(runners, COUNT(runners), (struct effort){21, .seconds = 2});
  for (size_t i = 0; i < THREADS; i++) {
    worker_close(&raw[i]);
    worker_close(&ours[i]);
    dlgpu_stream_destroy(streams[i]);
  }
  report((struct row){runners[0].seconds, runners[1].seconds, rig->raw.api->name,
                      .target = on_gpu(bench, (struct target){SPEED_AT_LEAST, .bound = 0.95})},
         "Launches from %d threads", THREADS);
}
