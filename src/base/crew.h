/* A few threads that help one caller at a time. They start on first need and sleep in between. */
#ifndef DLG_CREW_H
#define DLG_CREW_H

#include "base/os.h"

enum { DLG_MAX_CREW = 16 }; /* the caller included */

typedef struct dlg_crew {
  dlg_mutex lock;
  dlg_condition called, finished;
  dlg_thread threads[DLG_MAX_CREW - 1];
  size_t thread_count;
  void (*work)(void *job, size_t place);
  void *job;
  size_t next_place, places, working;
  bool is_dismissed;
} dlg_crew;

void dlg_crew_init(dlg_crew *crew);
/* Runs `work` here with place 0, and on helpers with places up to `places`. A helper that comes too
 * late, or cannot be started, is left out: so `work` must go on until the whole job is taken. */
void dlg_crew_run(dlg_crew *crew, size_t places, void (*work)(void *job, size_t place), void *job);
/* Ends the threads; the crew can be run again. */
void dlg_crew_dismiss(dlg_crew *crew);

#endif
