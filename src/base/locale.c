#include "base/os.h"

#include <locale.h>
#include <stdio.h>
#include <string.h>

void dlg_keeping_locale(void (*step)(void *), void *argument) {
  /* Steps may overlap on several threads: the first notes the locale and the last restores it. */
  static dlg_mutex lock = DLG_MUTEX_INIT;
  static char before[256];
  static size_t running;
  dlg_lock(&lock);
  if (running++ == 0) snprintf(before, sizeof before, "%s", setlocale(LC_NUMERIC, NULL));
  dlg_unlock(&lock);

  step(argument);

  dlg_lock(&lock);
  if (--running == 0 && strcmp(before, setlocale(LC_NUMERIC, NULL)) != 0)
    setlocale(LC_NUMERIC, before);
  dlg_unlock(&lock);
}
