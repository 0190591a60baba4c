#include "base/crew.h"

void dlg_crew_init(dlg_crew *crew) {
  dlg_mutex_init(&crew->lock);
  dlg_condition_init(&crew->called);
  dlg_condition_init(&crew->finished);
}

static void *help(void *argument) {
  dlg_crew *crew = argument;
  dlg_lock(&crew->lock);
  while (!crew->is_dismissed) {
    if (crew->next_place >= crew->places) {
      dlg_wait(&crew->called, &crew->lock);
      continue;
    }
    size_t place = crew->next_place++;
    crew->working++;
    dlg_unlock(&crew->lock);
    crew->work(crew->job, place);
    dlg_lock(&crew->lock);
    if (--crew->working == 0) dlg_wake_all(&crew->finished);
  }
  dlg_unlock(&crew->lock);
  return NULL;
}

void dlg_crew_run(dlg_crew *crew, size_t places, void (*work)(void *job, size_t place), void *job) {
  dlg_lock(&crew->lock);
  crew->work = work;
  crew->job = job;
  crew->next_place = 1;
  crew->places = places;
  dlg_unlock(&crew->lock);
  dlg_wake_all(&crew->called);
  while (crew->thread_count + 1 < places &&
         dlg_thread_start(&crew->threads[crew->thread_count], help, crew) == DLGPU_OK)
    crew->thread_count++;

  work(job, 0);

  dlg_lock(&crew->lock);
  crew->places = 0;
  while (crew->working)
    dlg_wait(&crew->finished, &crew->lock);
  dlg_unlock(&crew->lock);
}

void dlg_crew_dismiss(dlg_crew *crew) {
  dlg_lock(&crew->lock);
  crew->is_dismissed = true;
  dlg_wake_all(&crew->called);
  dlg_unlock(&crew->lock);
  while (crew->thread_count)
    dlg_thread_join(crew->threads[--crew->thread_count]);
  crew->is_dismissed = false;
}
