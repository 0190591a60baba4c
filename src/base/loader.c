#include "base/loader.h"

#include "base/error.h"
#include "base/log.h"

#include <string.h>

dlgpu_status dlg_load_symbols(void *library, const dlg_symbol *symbols, size_t count, void *table) {
  for (size_t i = 0; i < count; i++) {
    dlg_function function = dlg_library_symbol(library, symbols[i].name);
    if (!function && !symbols[i].is_optional)
      return dlg_fail(DLGPU_ERR_UNAVAILABLE, "it lacks %s: it is too old, or some other library",
                      symbols[i].name);
    memcpy((char *)table + symbols[i].offset, &function, sizeof function);
  }
  return DLGPU_OK;
}

typedef struct attempts {
  dlg_text rejected, absent;
  int native; /* the code of the first driver that refused to start */
  bool any_opened;
} attempts;

static bool attempt(attempts *tried, const char *name, dlgpu_status (*start)(void *, void *),
                    void *user) {
  dlg_log(DLGPU_LOG_DEBUG, "opening %s", name);
  /* Opened before it is looked for, because macOS keeps its own libraries off the disk. */
  void *library = dlg_library_open(name);
  if (library && start(library, user) == DLGPU_OK) return true;
  dlg_file_facts facts;
  if (!library && dlg_path_is_absolute(name) && !dlg_file_examine(name, &facts))
    dlg_text_format(&tried->absent, "%s%s", tried->absent.length ? ", " : "", name);
  else
    dlg_text_format(&tried->rejected, "%s: %s. ", name, dlg_cause());
  if (library && !tried->native) tried->native = dlg_cause_native();
  tried->any_opened |= library != NULL;
  return false;
}

dlgpu_status dlg_load_first(dlg_setting override, const char *const *names, const char *remedy,
                            dlgpu_status (*start)(void *library, void *user), void *user) {
  const char *const only[] = {dlg_setting_get(override), NULL};
  attempts tried = {0};
  bool found = false;
  for (const char *const *name = only[0] ? only : names; *name && !found; name++)
    found = attempt(&tried, *name, start, user);
  if (!found) {
    dlg_text *story = &tried.rejected;
    if (tried.absent.length) dlg_text_format(story, "Not found: %s. ", tried.absent.data);
    if (only[0])
      dlg_text_format(story, "No other file was tried, because %s is set. ",
                      dlg_setting_name(override));
    else if (!tried.any_opened)
      dlg_text_format(story, "%s, or name its library in %s. ", remedy, dlg_setting_name(override));
    dlg_note_cause(tried.native, "%.*s", (int)story->length - 1, dlg_text_get(story));
  }
  dlg_text_release(&tried.rejected);
  dlg_text_release(&tried.absent);
  return found ? DLGPU_OK : DLGPU_ERR_UNAVAILABLE;
}
