/* When commands run: as late as a driver may run them. */
#include "fake/common/common.h"

#include <sched.h>

static fake_queue *queues;
static uint64_t last_serial;

fake_queue *fake_queue_create(fake_object *context) {
  fake_queue *queue = fake_create(context, FAKE_QUEUE, sizeof *queue);
  queue->next = queues;
  queues = queue;
  return queue;
}

static void begin_use(fake_object *object) {
  object->uses++;
}

bool fake_enqueue(fake_queue *queue, const fake_command *command) {
  fake_command *copy = malloc(sizeof *copy);
  if (!copy) abort();
  *copy = *command;
  if (!fake_command_prepare(copy)) {
    free(copy);
    return false;
  }
  fake_command_each_use(copy, begin_use);
  copy->next = NULL;
  copy->serial = queue->queued = ++last_serial;
  if (!queue->needs_flush) queue->flushed = queue->queued;
  *(queue->first ? &queue->last->next : &queue->first) = copy;
  queue->last = copy;
  queue->object.driver->state->pending++;
  return true;
}

fake_point fake_gate(void) {
  fake_queue *empty = fake_keep(sizeof *empty);
  empty->queued = empty->flushed = ++last_serial;
  return fake_queue_end(empty);
}

fake_point fake_queue_end(fake_queue *queue) {
  return (fake_point){queue, queue->queued};
}

/* An older command that has not run by now is not ordered before this one. */
static void check_for_races(const fake_command *command) {
  for (const fake_queue *queue = queues; queue; queue = queue->next)
    for (const fake_command *older = queue->first; older && older->serial < command->serial;
         older = older->next)
      if (fake_commands_conflict(command, older))
        fake_violation("a command overtook an older one, of another queue, on the same bytes");
}

static void run_until(fake_point point);

static void run_first(fake_queue *queue) {
  fake_command *command = queue->first;
  if (command->after.queue && command->after.queue->flushed < command->after.serial)
    fake_violation("this would never end: it waits for another queue that was not flushed");
  uint64_t serial = command->serial;
  run_until(command->after);
  if (queue->done >= serial) return; /* another thread ran it while this one was at a gate */
  queue->first = command->next;
  if (!fake_is_lost(&queue->object)) {
    check_for_races(command);
    fake_command_run(command, &queue->object);
  }
  if (command->call) command->call(command, fake_is_lost(&queue->object));
  fake_command_each_use(command, fake_end_use);
  queue->done = command->serial;
  queue->object.driver->state->pending--;
  free(command);
}

static bool is_reached(fake_point point) {
  return !point.queue || point.queue->done >= point.serial;
}

static void wait_at_gate(void) {
  fake_unlock();
  sched_yield();
  fake_lock();
}

static void run_until(fake_point point) {
  while (point.queue && !is_reached(point))
    if (point.queue->first)
      run_first(point.queue);
    else
      wait_at_gate();
}

void fake_wait(fake_point point) {
  run_until(point);
  /* A fault ends all of its device's work. */
  for (fake_queue *queue = queues; queue; queue = queue->next)
    if (fake_is_lost(&queue->object)) run_until(fake_queue_end(queue));
}

bool fake_poll(fake_point point) {
  enum { PATIENCE = 8 };
  if (is_reached(point)) return true;
  if (point.queue->flushed < point.serial) return false;
  if (++point.queue->polls % PATIENCE == 0) fake_wait(point);
  return false;
}
