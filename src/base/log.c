#include "base/log.h"

#include "base/os.h"
#include "base/settings.h"
#include "base/text.h"

#include <stdio.h>

typedef struct sink {
  dlgpu_logger log;
  void *user;
} sink;

static dlg_mutex lock = DLG_MUTEX_INIT;
static sink installed;

static void log_to_stderr(dlgpu_log_level level, const char *message, void *user) {
  (void)user;
  fprintf(stderr, "dlgpu %s: %s\n", dlg_log_level_names[level], message);
}

void dlgpu_set_logger(dlgpu_logger log, void *user) {
  if (dlg_forked()) return;
  dlg_lock(&lock);
  installed = (sink){log, user};
  dlg_unlock(&lock);
}

/* Where a message of this level goes, if anywhere. */
static sink sink_for(dlgpu_log_level level) {
  dlg_lock(&lock);
  sink chosen = installed;
  dlg_unlock(&lock);
  int wanted = dlg_setting_log_level();
  if (wanted == DLG_LOG_UNSET) return chosen;
  if ((int)level > wanted) return (sink){0};
  return chosen.log ? chosen : (sink){log_to_stderr, NULL};
}

void dlg_log(dlgpu_log_level level, const char *format, ...) {
  /* In a forked child the locks may belong to threads that are gone. */
  if (dlg_forked()) return;
  sink target = sink_for(level);
  if (!target.log) return;
  dlg_text message = {0};
  va_list args;
  va_start(args, format);
  dlg_text_vformat(&message, format, args);
  va_end(args);
  if (!message.failed) target.log(level, dlg_text_get(&message), target.user);
  dlg_text_release(&message);
}
