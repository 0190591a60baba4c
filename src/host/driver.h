/* The host back end is its own driver: it runs kernels that were translated to C on this machine's
 * cores. This is what its files share. */
#ifndef DLG_HOST_DRIVER_H
#define DLG_HOST_DRIVER_H

#include "base/backend.h"
#include "base/error.h"
#include "base/failure.h"
#include "host/check/check.h"

/* So many blocks of a kernel that waits for other blocks run at once. */
enum { DLG_RESIDENT_BLOCKS = 256 };

/* ---- workers.c: the threads, which all contexts share ---- */

/* Has an idle thread, or a new one, call `work`. False if no thread could be started. */
bool dlg_host_hire(void (*work)(void *argument), void *argument);
/* So many stay when they are idle. It is set before any is hired. */
void dlg_host_keep_workers(size_t count);
/* Ends them all, each once its work is done. */
void dlg_host_dismiss_workers(void);
/* Spins for a moment until `*count` is at least `wanted`, since waking from sleep takes longer than
 * a small kernel does. Whether it got there. */
bool dlg_host_spin_until(const atomic_size_t *count, size_t wanted);

/* ---- device.c ---- */

dlgpu_status dlg_host_discover(dlg_discovery *found);

/* ---- compiler.c and loader.c ---- */

/* Gives the device the system's C compiler, or the reason why it has none. `processor` is all that
 * tells this machine's from another. */
dlgpu_status dlg_host_find_compiler(dlg_discovery *found, dlg_device *device,
                                    const char *processor);
dlgpu_status dlg_host_library_load(const dlg_compiled *compiled, void **library);

/* ---- program.c ---- */

dlgpu_status dlg_host_module_load(const dlg_driver_context *context, const dlg_compiled *compiled,
                                  const char *options, void **out);
dlgpu_status dlg_host_module_adopt(const dlgpu_host_code *code, void **out);
void dlg_host_module_close(const dlg_driver_context *context, void *handle);
/* NULL if it has no such kernel. */
const dlg_host_kernel *dlg_host_module_find(void *handle, const char *entry);

/* ---- memory.c ---- */

dlgpu_status dlg_host_buffer_open(const dlg_driver_context *context, dlg_buffer *buffer);
void dlg_host_buffer_close(const dlg_driver_context *context, const dlg_buffer *buffer);
void dlg_host_run_copy(const dlg_copy *copy);
void dlg_host_run_fill(const dlg_fill *fill);

enum { DLG_HOST_BLOCK_THREADS = 1024 };

/* ---- turns.c ---- */

int dlg_host_take_turns(dlg_host_worker *worker, const dlg_host_turns *turns);

/* ---- stalls.c ---- */

/* Of one launch: how many workers run its blocks, and how many of those are stalled. */
typedef struct dlg_host_stalls {
  atomic_size_t running, stalled, recoveries;
} dlg_host_stalls;

/* One thread of ours, while it works on a launch. */
struct dlg_host_worker {
  dlg_host_stalls *stalls;
  dlg_checker *checker;
  unsigned stuck_threads;         /* in this turn */
  uint64_t slept_us, hopeless_us; /* since its block stalled, and since all others had too */
  /* For each thread, the turns that it has spent on operations of its warp since it last spun. */
  unsigned char turns_at_work[DLG_HOST_BLOCK_THREADS];
};

int dlg_host_waits_in_vain(dlg_host_worker *worker, unsigned *turns, unsigned *spinners_before,
                           unsigned spinners);
/* After a turn in which so many threads spin, and before they are let go. */
void dlg_host_pause(dlg_host_worker *worker, const dlg_host_turns *turns, unsigned spinners);
/* When the block comes to a barrier, or to its end. */
void dlg_host_note_progress(dlg_host_worker *worker);

/* ---- launch.c ---- */

/* A launch with its own copy of everything. */
typedef struct dlg_host_launch dlg_host_launch;

dlgpu_status dlg_host_kernel_open(const dlg_driver_context *context, void *module,
                                  const char *entry, size_t arg_count, dlg_driver_kernel *kernel);
void dlg_host_kernel_close(dlg_driver_kernel *kernel);
/* NULL if memory ran out. It counts among `users` for as long as it lasts. */
dlg_host_launch *dlg_host_launch_new(const dlg_device *device, const dlg_launch *given,
                                     atomic_size_t *users);
/* How much memory a thread of ours needs to run its blocks. */
size_t dlg_host_scratch_bytes(const dlg_host_launch *launch);
/* Returns when all its blocks have run, or one has filled in the record. */
void dlg_host_launch_run(dlg_host_launch *launch, void *scratch, dlg_failure_record *record);
void dlg_host_launch_release(dlg_host_launch *launch);

/* ---- stream.c ---- */

dlgpu_status dlg_host_context_open(dlg_driver_context *context);
void dlg_host_context_close(dlg_driver_context *context);
dlgpu_status dlg_host_stream_open(dlg_driver_stream *stream, bool high_priority);
void dlg_host_stream_close(dlg_driver_stream *stream);
dlgpu_status dlg_host_stream_finish(const dlg_driver_stream *stream);
dlgpu_status dlg_host_stream_query(const dlg_driver_stream *stream, bool *idle);
dlgpu_status dlg_host_stream_wait(const dlg_driver_stream *stream, void *handle);
dlgpu_status dlg_host_copy(const dlg_driver_stream *stream, const dlg_copy *copy, bool wait);
dlgpu_status dlg_host_fill(const dlg_driver_stream *stream, const dlg_fill *fill);
dlgpu_status dlg_host_queue_launch(const dlg_driver_stream *stream, const dlg_launch *launch);
dlgpu_status dlg_host_gate_open(const dlg_driver_context *context, void **handle);
void dlg_host_gate_lift(const dlg_driver_context *context, void *handle);
dlgpu_status dlg_host_event_record(const dlg_driver_stream *stream, unsigned flags, void **handle);
void dlg_host_event_close(const dlg_driver_context *context, void *handle);
dlgpu_status dlg_host_event_finish(const dlg_driver_context *context, void *handle);
dlgpu_status dlg_host_event_query(const dlg_driver_context *context, void *handle, bool *done);
dlgpu_status dlg_host_event_elapsed(const dlg_driver_context *context, void *start, void *end,
                                    double *milliseconds);

/* image.c */
dlgpu_status dlg_host_image_open(const dlg_driver_context *context, dlg_image *image);
void dlg_host_image_close(const dlg_driver_context *context, const dlg_image *image);
dlgpu_status dlg_host_image_copy(const dlg_driver_stream *stream, const dlg_image_copy *copy);

#endif
