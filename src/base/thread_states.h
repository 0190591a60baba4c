/* What a thread waits for, in a block whose threads take turns. lang/library/targets/opencl.cl has
 * the same list. */
#ifndef DLG_THREAD_STATES_H
#define DLG_THREAD_STATES_H

typedef enum dlg_thread_state {
  DLG_READY,
  DLG_DONE,
  DLG_SPINS,
  DLG_AT_BARRIER,
  DLG_AT_GROUP_BARRIER,
  DLG_AT_WARP_BARRIER,
  DLG_AT_EXCHANGE,
  DLG_AT_MATCH
} dlg_thread_state;

#endif
