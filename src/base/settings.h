/* The DLGPU_ variables, and the same settings made through dlgpu_configure. */
#ifndef DLG_SETTINGS_H
#define DLG_SETTINGS_H

#include "base/common.h"

typedef enum dlg_setting {
  DLG_SETTING_DEVICES,
  DLG_SETTING_LOG,
  DLG_SETTING_TRACE,
  DLG_SETTING_FAULT,
  DLG_SETTING_CHECK,
  DLG_SETTING_CACHE_DIR,
  DLG_SETTING_CACHE_SIZE,
  DLG_SETTING_CUDA_LIBRARY,
  DLG_SETTING_NVRTC_LIBRARY,
  DLG_SETTING_OPENCL_LIBRARY,
  DLG_SETTING_COUNT
} dlg_setting;

/* The value, or NULL if it is unset or empty. It stays valid for the life of the process. */
const char *dlg_setting_get(dlg_setting setting);
const char *dlg_setting_name(dlg_setting setting); /* its variable */
dlgpu_status dlg_setting_find(const char *key, dlg_setting *out);
dlgpu_status dlg_setting_set(dlg_setting setting, const char *value);

enum { DLG_LOG_UNSET = -2, DLG_LOG_OFF = -1 };
extern const char *const dlg_log_level_names[4];
/* The most talkative level wanted, or one of the two values above. */
int dlg_setting_log_level(void);

bool dlg_setting_checks(void);

/* Reads a count of bytes such as "4096", "64M" or "1 GiB". */
bool dlg_parse_size(const char *text, uint64_t *out);

#endif
