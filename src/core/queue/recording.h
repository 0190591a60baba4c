/* What a graph's recorder keeps of the work that it is given. launch/graph.c replays it. */
#ifndef DLG_RECORDING_H
#define DLG_RECORDING_H

#include "core/object/memory.h"

/* One recorded command, with its own copy of everything that it points to. */
typedef struct dlg_step {
  dlg_arena arena;
  dlg_command command;
  bool is_empty;   /* a launch of no threads, which keeps its place in the count */
  size_t position; /* among the commands of a native graph */
  uint64_t *memory_ids;
  size_t memory_count;
  /* A launch as it was given, to be lowered again when an argument changes. */
  dlgpu_kernel *kernel;
  dlgpu_dims dims;
  dlgpu_arg *args;
  size_t arg_count;
} dlg_step;

typedef struct dlg_recording {
  dlg_mutex lock; /* for the rest, and for the graph that this is part of */
  dlg_arena arena;
  dlg_step *steps;
  size_t step_count;
  dlgpu_status failure; /* of the first call that failed while recording */
  const char *failure_text;
} dlg_recording;

/* On success the recording owns what the step points to. */
dlgpu_status dlg_record_step(dlg_recording *recording, const dlg_step *step);
/* A copy or a fill that uses these blocks. */
dlgpu_status dlg_record_transfer(dlg_recording *recording, const dlg_command *command,
                                 dlg_block *const *blocks, size_t count);
/* Keeps this thread's last error for dlgpu_graph_end to report, if it is the first. */
void dlg_record_failure(dlg_recording *recording, dlgpu_status status);

#endif
