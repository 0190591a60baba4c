/* DLGPU_FAULT: failures on request, for users to test their fallbacks with. */
#ifndef DLG_FAULT_H
#define DLG_FAULT_H

#include "base/common.h"

#include <dlgpu/context.h>

typedef enum dlg_call_kind {
  DLG_CALL_CONTEXT,
  DLG_CALL_MALLOC,
  DLG_CALL_BUILD,
  DLG_CALL_LOAD,
  DLG_CALL_KERNEL,
  DLG_CALL_LAUNCH,
  DLG_CALL_COPY,
  DLG_CALL_FILL,
  DLG_CALL_SYNCHRONIZE,
  DLG_CALL_STREAM,
  DLG_CALL_EVENT,
  DLG_CALL_GRAPH,
  DLG_CALL_LIBRARY,
  DLG_CALL_KIND_COUNT
} dlg_call_kind;

/* Counts one call of the user's, and fails it if the setting says so. It comes after the check for
 * a fork, with no lock held. Calls on a context use dlg_inject. */
dlgpu_status dlg_faults_count(dlg_call_kind kind);

/* While paused, this thread's public calls are the library's own, and are not counted. */
void dlg_faults_pause(bool is_paused);

/* For dlgpu_configure. */
dlgpu_status dlg_faults_configure(const char *text);

/* Sets the context's `must_admit` if there is anything to inject, so that all its calls count. */
void dlg_faults_watch(dlgpu_context *context, void *unused);

#endif
