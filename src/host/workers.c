/* The threads that run streams and blocks. Nobody waits for a busy one: a stream that has work
 * always gets a thread, so a long kernel holds up no other stream. As many as there are cores stay
 * when they are idle. */
#include "base/list.h"
#include "host/driver.h"

enum { SPIN_NS = 50000 };

typedef struct worker {
  dlg_link link;       /* among the idle */
  atomic_size_t calls; /* how often it has been hired */
  dlg_condition hired;
  void (*work)(void *argument);
  void *argument;
} worker;

static dlg_mutex lock = DLG_MUTEX_INIT;
static dlg_link idle = {&idle, &idle};
static size_t idle_count, most_idle;

bool dlg_host_spin_until(const atomic_size_t *count, size_t wanted) {
  for (uint64_t start = 0; atomic_load_explicit(count, memory_order_acquire) < wanted;) {
    uint64_t now = dlg_now_ns();
    if (!start) start = now;
    if (now - start > SPIN_NS) return false;
    /* With too few cores, the thread that we wait for needs this one. */
    if (now - start > SPIN_NS / 10) dlg_thread_yield();
  }
  return true;
}

/* False if there are enough idle ones already. */
static bool await_work(worker *self) {
  dlg_lock(&lock);
  if (!most_idle) most_idle = dlg_usable_cores() + 1;
  size_t next = atomic_load(&self->calls) + 1;
  bool stays = idle_count < most_idle;
  if (stays) dlg_list_append(&idle, &self->link);
  idle_count += stays;
  dlg_unlock(&lock);
  if (!stays || dlg_host_spin_until(&self->calls, next)) return stays;
  dlg_lock(&lock);
  while (atomic_load(&self->calls) < next)
    dlg_wait(&self->hired, &lock);
  dlg_unlock(&lock);
  return true;
}

static void *serve(void *argument) {
  worker self = *(worker *)argument;
  dlg_release(argument);
  dlg_condition_init(&self.hired);
  do
    self.work(self.argument);
  while (await_work(&self));
  return NULL;
}

static bool start_worker(void (*work)(void *argument), void *argument) {
  worker *first = dlg_alloc(sizeof *first);
  dlg_thread thread;
  if (!first) return false;
  first->work = work;
  first->argument = argument;
  bool is_started = dlg_thread_start(&thread, serve, first) == DLGPU_OK;
  if (is_started)
    dlg_thread_detach(thread);
  else
    dlg_release(first);
  return is_started;
}

/* The last to become idle is the likeliest to be still spinning. */
bool dlg_host_hire(void (*work)(void *argument), void *argument) {
  dlg_lock(&lock);
  worker *found = idle_count ? DLG_ITEM(idle.previous, worker, link) : NULL;
  if (found) {
    idle_count--;
    dlg_list_remove(&found->link);
    found->work = work;
    found->argument = argument;
    atomic_fetch_add(&found->calls, 1);
    dlg_wake_all(&found->hired);
  }
  dlg_unlock(&lock);
  return found || start_worker(work, argument);
}
