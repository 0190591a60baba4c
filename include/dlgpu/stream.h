/* Streams and events. A stream runs its work in order, and is not ordered against other streams.
 * There is no flush. An OpenCL driver may hold work back until a copy to or from the host, an
 * event, a query, a callback or a wait follows it. */
#ifndef DLGPU_STREAM_H
#define DLGPU_STREAM_H

#include "context.h"

typedef struct dlgpu_event dlgpu_event;

enum { DLGPU_STREAM_HIGH_PRIORITY = 1 /* a hint */ };
enum { DLGPU_EVENT_UNTIMED = 256 /* cheaper, but of no use to dlgpu_event_elapsed */ };

/* Makes a stream. The flags are 0 or DLGPU_STREAM_HIGH_PRIORITY. */
DLGPU_API dlgpu_status dlgpu_stream_create(dlgpu_context *context, uint32_t flags,
                                           dlgpu_stream **out);

/* Waits as dlgpu_stream_synchronize does. Does nothing to a context's default stream. */
DLGPU_API void dlgpu_stream_destroy(dlgpu_stream *stream);

/* The context that it was made in. */
DLGPU_API dlgpu_context *dlgpu_stream_context(const dlgpu_stream *stream);

/* Waits for the work queued so far and, unless called from a callback, for its callbacks. Even
 * after a failure that work no longer touches host memory, unless the driver refused twice to wait.
 */
DLGPU_API dlgpu_status dlgpu_stream_synchronize(dlgpu_stream *stream);

/* Whether the device has finished the work queued so far. Callbacks may still be to come. On
 * OpenCL, foreign work on the queue counts only once work of ours follows it. */
DLGPU_API dlgpu_status dlgpu_stream_query(dlgpu_stream *stream, bool *idle);

/* Later work on the stream starts after `event`. A NULL event counts as done, here and below. For
 * an event of another context it is the caller that waits, unless both are CUDA's. */
DLGPU_API dlgpu_status dlgpu_stream_wait(dlgpu_stream *stream, dlgpu_event *event);

typedef void (*dlgpu_callback)(dlgpu_status result, void *user);

/* If this returns DLGPU_OK, `run` is called exactly once, after the work queued so far has finished
 * or failed; on failure dlgpu_last_error() says why. It is a notification: later work does not wait
 * for it. A stream's callbacks run in order, on a thread of the library's that holds no lock and
 * has the CUDA context current. They may call anything in dlgpu. */
DLGPU_API dlgpu_status dlgpu_stream_callback(dlgpu_stream *stream, dlgpu_callback run, void *user);

/* Queues `run` as a step of the stream: later work waits until it has returned, and the caller does
 * not. It is called as a callback is, but may call nothing of dlgpu's other than dlgpu_last_error
 * and its kin. Steps of different streams may take turns, so none may wait for another. */
DLGPU_API dlgpu_status dlgpu_stream_call(dlgpu_stream *stream, dlgpu_callback run, void *user);

/* Makes an event that is done when the work queued so far is. It is never recorded again. The
 * flags are 0 or DLGPU_EVENT_UNTIMED. */
DLGPU_API dlgpu_status dlgpu_event_record(dlgpu_stream *stream, uint32_t flags, dlgpu_event **out);

/* Streams that wait for it go on waiting. */
DLGPU_API void dlgpu_event_destroy(dlgpu_event *event);

/* Waits until the event is done. */
DLGPU_API dlgpu_status dlgpu_event_synchronize(dlgpu_event *event);

/* Whether it is done. */
DLGPU_API dlgpu_status dlgpu_event_query(dlgpu_event *event, bool *done);

/* Waits for both, and gives the device's time between them. They must be timed events, not NULL,
 * of one context. */
DLGPU_API dlgpu_status dlgpu_event_elapsed(dlgpu_event *start, dlgpu_event *end,
                                           double *milliseconds);

#endif
