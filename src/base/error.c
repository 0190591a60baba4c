#include "base/error.h"

#include "base/log.h"
#include "base/os.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

/* One block from plain malloc, because the thread's exit hands it to plain free. */
typedef struct message {
  int native;
  bool is_assertion;
  char text[];
} message;

/* Stands for a message that could not be allocated. */
static const char NO_ROOM[] = "out of host memory";

static message *format_message(int native, const char *format, va_list args) DLG_PRINTF(2, 0);
static message *format_message(int native, const char *format, va_list args) {
  va_list measured;
  va_copy(measured, args);
  int length = vsnprintf(NULL, 0, format, measured);
  va_end(measured);
  message *made = length < 0 ? NULL : dlg_count_shortage(malloc(sizeof *made + (size_t)length + 1));
  if (!made) return NULL;
  made->native = native;
  made->is_assertion = false;
  vsnprintf(made->text, (size_t)length + 1, format, args);
  return made;
}

static void replace_message(dlg_thread_slot slot, message *made) {
  free(dlg_thread_get(slot));
  if (!dlg_thread_set(slot, made)) free(made);
}

void dlg_note_cause(const char *format, ...) {
  va_list args;
  va_start(args, format);
  replace_message(DLG_THREAD_CAUSE, format_message(0, format, args));
  va_end(args);
}

void dlg_note_native_cause(int native, const char *format, ...) {
  va_list args;
  va_start(args, format);
  replace_message(DLG_THREAD_CAUSE, format_message(native, format, args));
  va_end(args);
}

void dlg_reword_cause(const char *format, ...) {
  va_list args;
  bool is_assertion = dlg_cause_is_assertion();
  va_start(args, format);
  replace_message(DLG_THREAD_CAUSE, format_message(dlg_cause_native(), format, args));
  va_end(args);
  dlg_blame_assertion(is_assertion);
}

void dlg_blame_assertion(bool is_assertion) {
  message *cause = dlg_thread_get(DLG_THREAD_CAUSE);
  if (cause) cause->is_assertion = is_assertion;
}

void dlg_note_no_memory(void) {
  dlg_note_cause(NO_ROOM);
}

dlgpu_status dlg_unless_short(size_t shortages_before, dlgpu_status status) {
  return dlg_shortages() == shortages_before ? status : dlg_no_memory();
}

const char *dlg_cause(void) {
  const message *cause = dlg_thread_get(DLG_THREAD_CAUSE);
  return cause ? cause->text : NO_ROOM;
}

int dlg_cause_native(void) {
  const message *cause = dlg_thread_get(DLG_THREAD_CAUSE);
  return cause ? cause->native : 0;
}

bool dlg_cause_is_assertion(void) {
  const message *cause = dlg_thread_get(DLG_THREAD_CAUSE);
  return cause && cause->is_assertion;
}

void dlg_publish_cause(const char *call, dlgpu_log_level level) {
  dlg_reword_cause("%s: %s", call, dlg_cause());
  message *cause = dlg_thread_get(DLG_THREAD_CAUSE);
  dlg_thread_set(DLG_THREAD_CAUSE, NULL);
  replace_message(DLG_THREAD_ERROR, cause);
  dlg_thread_set(DLG_THREAD_HAS_FAILED, (void *)NO_ROOM);
  dlg_log(level, "%s", dlgpu_last_error());
}

const char *dlgpu_last_error(void) {
  const message *error = dlg_thread_get(DLG_THREAD_ERROR);
  if (error) return error->text;
  return dlg_thread_get(DLG_THREAD_HAS_FAILED) ? NO_ROOM : "";
}

int dlgpu_last_native_error(void) {
  const message *error = dlg_thread_get(DLG_THREAD_ERROR);
  return error ? error->native : 0;
}

bool dlgpu_last_error_is_assertion(void) {
  const message *error = dlg_thread_get(DLG_THREAD_ERROR);
  return error && error->is_assertion;
}

const char *dlgpu_status_name(dlgpu_status status) {
  switch (status) {
  case DLGPU_OK: return "DLGPU_OK";
  case DLGPU_ERR_UNAVAILABLE: return "DLGPU_ERR_UNAVAILABLE";
  case DLGPU_ERR_INVALID: return "DLGPU_ERR_INVALID";
  case DLGPU_ERR_OUT_OF_MEMORY: return "DLGPU_ERR_OUT_OF_MEMORY";
  case DLGPU_ERR_UNSUPPORTED: return "DLGPU_ERR_UNSUPPORTED";
  case DLGPU_ERR_COMPILE: return "DLGPU_ERR_COMPILE";
  case DLGPU_ERR_NOT_FOUND: return "DLGPU_ERR_NOT_FOUND";
  case DLGPU_ERR_LIMIT: return "DLGPU_ERR_LIMIT";
  case DLGPU_ERR_DEVICE_LOST: return "DLGPU_ERR_DEVICE_LOST";
  case DLGPU_ERR_FORKED: return "DLGPU_ERR_FORKED";
  case DLGPU_ERR_DRIVER: return "DLGPU_ERR_DRIVER";
  }
  return "not a dlgpu_status";
}
