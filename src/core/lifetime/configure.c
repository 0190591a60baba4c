/* Changing the library's settings. */
#include "base/error.h"
#include "base/settings.h"
#include "core/diagnostics/fault.h"
#include "core/select/selector.h"

static dlgpu_status configure(const char *key, const char *value) {
  DLG_TRY(dlg_check_process());
  if (!key) return dlg_invalid("the key is NULL");
  dlg_setting setting;
  DLG_TRY(dlg_setting_find(key, &setting));
  if (setting == DLG_SETTING_FAULT) return dlg_faults_configure(value);
  dlg_selector selector;
  if (setting == DLG_SETTING_DEVICES) DLG_TRY(dlg_selector_parse(value, &selector));
  return dlg_setting_set(setting, value);
}

dlgpu_status dlgpu_configure(const char *key, const char *value) {
  return dlg_finish(__func__, configure(key, value));
}
