/* Creating, setting up and destroying contexts, and shutting the library down. */
#include "base/alloc.h"
#include "base/log.h"
#include "core/lifetime/stream.h"
#include "core/memory/reach.h"
#include "core/memory/staging.h"
#include "core/queue/callbacks.h"
#include "core/select/backends.h"
#include "core/select/select.h"

static void release_later(void *context) {
  dlg_context_release(context);
}

static void close_context(dlgpu_context *context) {
  if (!dlg_wait_to_release(context, DLG_ALL_WORK)) {
    dlg_context_retain(context);
    dlg_postpone(context, &context->postponed, release_later, context);
    return;
  }
  dlg_contexts_remove(context);
  dlg_pool_shrink(context, 0);
  dlg_reach_release(context);
  dlg_staging_release(context); /* in case a copy abandoned it */
  dlg_staging_stop(context);
  dlg_stream_close(context->stream);
  context->backend->context_close(&context->driver);
  dlg_roster_release(&context->roster);
  dlg_release(context);
}

static dlgpu_context *new_context(const dlg_device *device, void *foreign) {
  dlgpu_context *context = dlg_alloc(sizeof *context);
  if (!context) return NULL;
  context->driver =
      (dlg_driver_context){.device = device, .handle = foreign, .is_foreign = foreign};
  context->backend = device->backend;
  context->is_traced = dlg_trace_start();
  atomic_init(&context->holds, 1);
  context->close = close_context;
  dlg_mutex_init(&context->lock);
  dlg_mutex_init(&context->host_lock);
  dlg_roster_init(&context->roster);
  dlg_pool_init(&context->pool, &device->info);
  dlg_staging_init(&context->staging, &device->info);
  return context;
}

static dlgpu_status start(dlgpu_context *context) {
  DLG_TRY(context->backend->context_open(&context->driver));
  dlgpu_status status = dlg_stream_open(context, (dlg_driver_stream){0}, false, &context->stream);
  /* So a wait for the context always asks the driver, and learns of a loss that others caused. */
  if (status == DLGPU_OK)
    dlg_stream_expose(context->stream);
  else
    context->backend->context_close(&context->driver);
  return status;
}

/* With `foreign`, on that native context. */
static dlgpu_status open_context(const dlg_device *device, void *foreign, dlgpu_context **out) {
  DLG_TRY(dlg_faults_count(DLG_CALL_CONTEXT));
  dlgpu_context *context = new_context(device, foreign);
  if (!context) return dlg_no_memory();
  dlgpu_status status = start(context);
  if (status != DLGPU_OK) {
    dlg_release(context);
    return status;
  }
  dlg_contexts_add(context);
  dlg_faults_watch(context, NULL);
  dlg_context_guard_exit(context);
  dlg_log(DLGPU_LOG_INFO, "using %s (%s)", device->info.name, device->info.selector);
  *out = context;
  return DLGPU_OK;
}

static dlgpu_status create(const char *selector, dlgpu_context **out) {
  DLG_TRY(DLG_OUTPUT(out));
  dlg_devices matches;
  DLG_TRY(dlg_select(selector, 1, &matches));
  return open_context(matches.items[0], NULL, out);
}

dlgpu_status dlgpu_context_create(const char *selector, dlgpu_context **out) {
  return dlg_finish(__func__, create(selector, out));
}

static dlgpu_status wrap_context(dlgpu_backend id, void *context, void *device,
                                 dlgpu_context **out) {
  DLG_TRY(DLG_OUTPUT(out));
  DLG_TRY(dlg_check_process());
  DLG_TRY(dlg_check_backend(id));
  const dlg_discovery *found = dlg_visible_backend(id);
  if (!found->info.usable)
    return dlg_fail(DLGPU_ERR_UNAVAILABLE, "%s is not usable: %s", found->info.name,
                    found->info.reason);
  DLG_TRY(dlg_require_driver(dlg_backend_of(id)));
  DLG_TRY(dlg_backend_of(id)->identify(&context, &device));
  for (size_t i = 0; i < found->device_count; i++)
    if (found->devices[i].handle == device) return open_context(&found->devices[i], context, out);
  return dlg_fail(
      DLGPU_ERR_UNAVAILABLE,
      "the context's device is not one that dlgpu found; sub-devices are not supported");
}

dlgpu_status dlgpu_context_wrap(dlgpu_backend backend, void *native_context, void *native_device,
                                dlgpu_context **out) {
  return dlg_finish(__func__, wrap_context(backend, native_context, native_device, out));
}

static dlgpu_status settle(dlgpu_stream *stream, void *unused) {
  (void)unused;
  return dlg_stream_settle(stream);
}

/* They hold the context, so they must go when the user's hold does. */
static void drop_built_in_kernels(dlgpu_context *context) {
  for (size_t i = 0; i < DLG_BUILT_IN_KERNELS; i++) {
    dlg_lock(&context->lock);
    dlgpu_kernel *kernel = context->built_in[i];
    context->built_in[i] = NULL;
    dlg_unlock(&context->lock);
    dlgpu_kernel_destroy(kernel);
  }
}

void dlgpu_context_destroy(dlgpu_context *context) {
  if (!context || dlg_forked()) return;
  dlg_each_stream(context, DLG_ALL_WORK, settle, NULL);
  atomic_store(&context->is_closed, true);
  dlg_callbacks_stop(context->stream);
  drop_built_in_kernels(context);
  dlg_pool_close(context);
  dlg_staging_stop(context);
  dlg_retry_postponed();
  dlg_context_release(context);
}

const dlgpu_device *dlgpu_context_device(const dlgpu_context *context) {
  return context ? dlg_info(context) : NULL;
}

dlgpu_stream *dlgpu_context_stream(dlgpu_context *context) {
  return context ? context->stream : NULL;
}

static dlgpu_status synchronize(dlgpu_context *context) {
  /* On a lost device the callbacks are still waited for. */
  dlgpu_status status = dlg_check_context(context);
  if (status != DLGPU_OK && status != DLGPU_ERR_DEVICE_LOST) return status;
  DLG_TRY(dlg_each_stream(context, DLG_ALL_WORK, settle, NULL));
  return dlg_admit(context, DLG_CALL_SYNCHRONIZE);
}

dlgpu_status dlgpu_context_synchronize(dlgpu_context *context) {
  return dlg_finish_on(__func__, context, synchronize(context));
}

static dlgpu_status set_option(dlgpu_context *context, dlgpu_option option, uint64_t value) {
  DLG_TRY(dlg_check_context(context));
  switch (option) {
  case DLGPU_OPTION_POOL_BYTES: dlg_pool_set_limit(context, value); return DLGPU_OK;
  case DLGPU_OPTION_COPY_THREADS: dlg_staging_set_threads(context, value); return DLGPU_OK;
  case DLGPU_OPTION_SLEEP_ON_WAIT: atomic_store(&context->sleeps, value != 0); return DLGPU_OK;
  case DLGPU_OPTION_ADDRESSES: return dlg_reach_set(context, value != 0);
  }
  return dlg_invalid("%d is not a dlgpu_option", (int)option);
}

dlgpu_status dlgpu_context_set(dlgpu_context *context, dlgpu_option option, uint64_t value) {
  return dlg_finish_on(__func__, context, set_option(context, option, value));
}

static dlgpu_status quiet_stream(dlgpu_stream *stream, void *unused) {
  settle(stream, unused);
  dlg_callbacks_stop(stream);
  return DLGPU_OK;
}

static void quiet_context(dlgpu_context *context, void *unused) {
  dlg_every_stream(context, quiet_stream, unused);
  if (atomic_exchange(&context->is_profiling, false))
    context->backend->profile(&context->driver, false);
  dlg_staging_stop(context);
  if (context->backend->end_threads) context->backend->end_threads();
}

void dlgpu_shutdown(void) {
  if (dlg_forked() || dlg_in_callback()) return;
  /* A callback may queue work and callbacks on a stream that has had its turn. */
  for (uint64_t before = UINT64_MAX, now = 0; now != before;) {
    before = now;
    dlg_each_context(quiet_context, NULL);
    now = dlg_callbacks_await_all();
  }
  dlg_retry_postponed();
}
