#include "base/settings.h"

#include "base/arena.h"
#include "base/error.h"
#include "base/os.h"
#include "base/text.h"

#include <string.h>

static const struct {
  const char *variable;
  bool read_once;
} KNOWN[DLG_SETTING_COUNT] = {
    [DLG_SETTING_DEVICES] = {"DLGPU_DEVICES", true},
    [DLG_SETTING_LOG] = {"DLGPU_LOG", false},
    [DLG_SETTING_TRACE] = {"DLGPU_TRACE", true},
    [DLG_SETTING_FAULT] = {"DLGPU_FAULT", false},
    [DLG_SETTING_CHECK] = {"DLGPU_CHECK", false},
    [DLG_SETTING_CACHE_DIR] = {"DLGPU_CACHE_DIR", false},
    [DLG_SETTING_CACHE_SIZE] = {"DLGPU_CACHE_SIZE", false},
    [DLG_SETTING_CUDA_LIBRARY] = {"DLGPU_CUDA_LIBRARY", true},
    [DLG_SETTING_NVRTC_LIBRARY] = {"DLGPU_NVRTC_LIBRARY", true},
    [DLG_SETTING_OPENCL_LIBRARY] = {"DLGPU_OPENCL_LIBRARY", true},
};

const char *const dlg_log_level_names[4] = {"error", "warn", "info", "debug"};

static dlg_mutex lock = DLG_MUTEX_INIT;
static dlg_arena strings; /* never released: another thread may still read an old value */
static const char *configured[DLG_SETTING_COUNT];
static bool was_read[DLG_SETTING_COUNT];

const char *dlg_setting_get(dlg_setting setting) {
  dlg_lock(&lock);
  was_read[setting] = true;
  const char *value = configured[setting];
  dlg_unlock(&lock);
  const char *variable = dlg_getenv(KNOWN[setting].variable);
  return variable ? variable : value;
}

const char *dlg_setting_name(dlg_setting setting) {
  return KNOWN[setting].variable;
}

dlgpu_status dlg_setting_find(const char *key, dlg_setting *out) {
  for (int i = 0; i < DLG_SETTING_COUNT; i++) {
    *out = (dlg_setting)i;
    if (dlg_same_ignoring_case(key, KNOWN[i].variable + strlen("DLGPU_"))) return DLGPU_OK;
  }
  return dlg_invalid("there is no setting called \"%s\"; there are devices, log, trace, fault, "
                     "check, cache_dir, cache_size, cuda_library, nvrtc_library and opencl_library",
                     key);
}

static int parse_log_level(const char *text) {
  for (int level = 0; level < (int)DLG_COUNT(dlg_log_level_names); level++)
    if (dlg_same_ignoring_case(text, dlg_log_level_names[level])) return level;
  return dlg_same_ignoring_case(text, "off") || !strcmp(text, "0") ? DLG_LOG_OFF : DLG_LOG_UNSET;
}

int dlg_setting_log_level(void) {
  const char *text = dlg_setting_get(DLG_SETTING_LOG);
  if (!text) return DLG_LOG_UNSET;
  int level = parse_log_level(text);
  /* Whoever sets DLGPU_LOG=1 wants to see something. */
  return level == DLG_LOG_UNSET ? DLGPU_LOG_INFO : level;
}

/* Any other value is taken for a wish to check, since that is the safer mistake. */
bool dlg_setting_checks(void) {
  const char *text = dlg_setting_get(DLG_SETTING_CHECK);
  return text && strcmp(text, "0") != 0 && !dlg_same_ignoring_case(text, "off");
}

bool dlg_parse_size(const char *text, uint64_t *out) {
  static const char *const UNITS[][3] = {
      {"", "b", ""}, {"k", "kb", "kib"}, {"m", "mb", "mib"}, {"g", "gb", "gib"}};
  size_t digits = strspn(text, "0123456789");
  if (digits == 0 || digits > 18) return false;
  uint64_t count = 0;
  for (size_t i = 0; i < digits; i++)
    count = count * 10 + (uint64_t)(text[i] - '0');
  const char *unit = text + digits + strspn(text + digits, " ");
  for (unsigned power = 0; power < DLG_COUNT(UNITS); power++)
    for (size_t i = 0; i < DLG_COUNT(UNITS[0]); i++)
      if (dlg_same_ignoring_case(unit, UNITS[power][i])) {
        *out = count << 10 * power;
        return *out >> 10 * power == count;
      }
  return false;
}

static dlgpu_status check_value(dlg_setting setting, const char *value) {
  uint64_t size;
  if (setting == DLG_SETTING_LOG && parse_log_level(value) == DLG_LOG_UNSET)
    return dlg_invalid("\"%s\" is not a log level; use off, error, warn, info or debug", value);
  if (setting == DLG_SETTING_CACHE_SIZE && !dlg_parse_size(value, &size))
    return dlg_invalid("\"%s\" is not a size such as 0, 64M or 1G", value);
  return DLGPU_OK;
}

static dlgpu_status store(dlg_setting setting, const char *value) {
  if (KNOWN[setting].read_once && was_read[setting])
    return dlg_invalid("%s has been read already; set it before the first use of a device",
                       KNOWN[setting].variable);
  const char *copy = value ? dlg_arena_string(&strings, value) : NULL;
  if (value && !copy) return dlg_no_memory();
  configured[setting] = copy;
  return DLGPU_OK;
}

dlgpu_status dlg_setting_set(dlg_setting setting, const char *value) {
  if (value && !*value) value = NULL;
  if (value) DLG_TRY(check_value(setting, value));
  dlg_lock(&lock);
  dlgpu_status status = store(setting, value);
  dlg_unlock(&lock);
  return status;
}
