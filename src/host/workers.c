/* The threads that run streams and blocks. Nobody waits for a busy one: a stream that has work
 * always gets a thread, so a long kernel holds up no other stream. As many as there are cores stay
 * when they are idle. */
#include "base/list.h"
#include "host/driver.h"

enum { SPIN_NS = 50000, YIELD_AFTER_NS = 500 };

typedef struct worker {
  dlg_link among_all, among_idle;
  dlg_thread thread;
  bool is_dismissed;
  atomic_size_t calls; /* how often it has been hired */
  dlg_condition hired;
  void (*work)(void *argument);
  void *argument;
} worker;

static dlg_mutex lock = DLG_MUTEX_INIT;
static dlg_link all = {&all, &all}, idle = {&idle, &idle};
static size_t idle_count, most_idle;

bool dlg_host_spin_until(const atomic_size_t *count, size_t wanted) {
  for (uint64_t start = 0; atomic_load_explicit(count, memory_order_acquire) < wanted;) {
    uint64_t now = dlg_now_ns();
    if (!start) start = now;
    if (now - start > SPIN_NS) return false;
    /* The thread that we wait for may need this very core. */
    if (now - start > YIELD_AFTER_NS) dlg_thread_yield();
  }
  return true;
}

void dlg_host_keep_workers(size_t count) {
  most_idle = count;
}

/* One that is not needed leaves the list, and nobody will wait for it. The caller holds the lock.
 */
static void resign(worker *self) {
  dlg_list_remove(&self->among_all);
  dlg_thread_detach(self->thread);
  dlg_release(self);
}

/* False if it is to end. */
static bool await_work(worker *self) {
  dlg_lock(&lock);
  size_t next = atomic_load(&self->calls) + 1;
  bool stays = !self->is_dismissed && idle_count < most_idle;
  if (stays) dlg_list_append(&idle, &self->among_idle);
  if (!stays && !self->is_dismissed) resign(self);
  idle_count += stays;
  dlg_unlock(&lock);
  if (!stays) return false;
  if (dlg_host_spin_until(&self->calls, next)) return self->work;
  dlg_lock(&lock);
  while (atomic_load(&self->calls) < next)
    dlg_wait(&self->hired, &lock);
  dlg_unlock(&lock);
  return self->work;
}

static void *serve(void *argument) {
  worker *self = argument;
  do
    self->work(self->argument);
  while (await_work(self));
  return NULL;
}

/* The caller holds the lock. */
static bool start_worker(void (*work)(void *argument), void *argument) {
  worker *made = dlg_alloc(sizeof *made);
  if (!made) return false;
  made->work = work;
  made->argument = argument;
  dlg_condition_init(&made->hired);
  bool is_started = dlg_thread_start(&made->thread, serve, made) == DLGPU_OK;
  if (is_started)
    dlg_list_append(&all, &made->among_all);
  else
    dlg_release(made);
  return is_started;
}

/* The last to become idle is the likeliest to be still spinning. The caller holds the lock. */
static void wake_worker(void (*work)(void *argument), void *argument) {
  worker *found = DLG_ITEM(idle.previous, worker, among_idle);
  idle_count--;
  dlg_list_remove(&found->among_idle);
  found->work = work;
  found->argument = argument;
  atomic_fetch_add(&found->calls, 1);
  dlg_wake_all(&found->hired);
}

bool dlg_host_hire(void (*work)(void *argument), void *argument) {
  dlg_lock(&lock);
  bool is_hired = idle_count;
  if (is_hired)
    wake_worker(work, argument);
  else
    is_hired = start_worker(work, argument);
  dlg_unlock(&lock);
  return is_hired;
}

void dlg_host_dismiss_workers(void) {
  dlg_link leaving = {&leaving, &leaving};
  dlg_lock(&lock);
  while (all.next != &all) {
    worker *each = DLG_ITEM(all.next, worker, among_all);
    each->is_dismissed = true;
    dlg_list_remove(&each->among_all);
    dlg_list_append(&leaving, &each->among_all);
  }
  while (idle_count)
    wake_worker(NULL, NULL);
  dlg_unlock(&lock);
  for (dlg_link *link = leaving.next; link != &leaving;) {
    worker *each = DLG_ITEM(link, worker, among_all);
    link = link->next;
    dlg_thread_join(each->thread);
    dlg_release(each);
  }
}
