/* How a failure gets its sentence.
 *
 * Whoever finds the cause calls dlg_fail, which notes it for this thread. The public call ends in
 * dlg_finish, which puts its own name in front and publishes the result as dlgpu_last_error().
 * So a failure that the library recovers from never disturbs what the caller sees. */
#ifndef DLG_ERROR_H
#define DLG_ERROR_H

#include "base/alloc.h"
#include "base/os.h"

#include <string.h>

/* The arguments may include dlg_cause(), to put words around the cause noted last. */
void dlg_note_cause(const char *format, ...) DLG_PRINTF(1, 2) DLG_COLD;
void dlg_note_native_cause(int native, const char *format, ...) DLG_PRINTF(2, 3) DLG_COLD;
/* The same, with all else that is known of the cause noted last. */
void dlg_reword_cause(const char *format, ...) DLG_PRINTF(1, 2) DLG_COLD;
void dlg_note_no_memory(void) DLG_COLD;
/* Says whether the cause noted last is a kernel's failed assert. */
void dlg_blame_assertion(bool is_assertion) DLG_COLD;
const char *dlg_cause(void);
int dlg_cause_native(void);
bool dlg_cause_is_assertion(void);
void dlg_publish_cause(const char *call, dlgpu_log_level level) DLG_COLD;

/* Each notes a cause and yields the status. They are macros so that analysers see that it is one
 * of failure. */
#define dlg_fail(status, ...) (dlg_note_cause(__VA_ARGS__), (dlgpu_status)(status))
#define dlg_fail_native(status, native, ...) \
  (dlg_note_native_cause(native, __VA_ARGS__), (dlgpu_status)(status))
#define dlg_fail_reworded(status, ...) (dlg_reword_cause(__VA_ARGS__), (dlgpu_status)(status))
#define dlg_invalid(...) dlg_fail(DLGPU_ERR_INVALID, __VA_ARGS__)
#define dlg_no_memory() (dlg_note_no_memory(), (dlgpu_status)DLGPU_ERR_OUT_OF_MEMORY)

/* Yields `status`, or dlg_no_memory() if dlg_shortages() has moved on. */
dlgpu_status dlg_unless_short(size_t shortages_before, dlgpu_status status);

/* Refuses a NULL output, and zeroes any other. */
#define DLG_OUTPUT(out)                                            \
  ((out) ? (memset(out, 0, sizeof *(out)), (dlgpu_status)DLGPU_OK) \
         : dlg_invalid("the output `" #out "` is NULL"))

/* Comes before every lock: in a forked child its owner may be gone. */
static inline dlgpu_status dlg_check_process(void) {
  if (!dlg_forked()) return DLGPU_OK;
  return dlg_fail(DLGPU_ERR_FORKED,
                  "this process was forked after its parent started a GPU driver, which does not "
                  "survive that; fork before the first call to dlgpu, or exec");
}

/* For code that is written on the public calls: takes their failure for its own cause. */
static inline dlgpu_status dlg_adopt_failure(dlgpu_status status) {
  if (status == DLGPU_OK) return status;
  dlg_note_native_cause(dlgpu_last_native_error(), "%s", dlgpu_last_error());
  dlg_blame_assertion(dlgpu_last_error_is_assertion());
  return status;
}

static inline dlgpu_status dlg_finish(const char *call, dlgpu_status status) {
  if (status != DLGPU_OK) dlg_publish_cause(call, DLGPU_LOG_ERROR);
  return status;
}

#endif
