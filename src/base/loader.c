#include "base/loader.h"

#include "base/error.h"
#include "base/log.h"

#include <string.h>

dlgpu_status dlg_load_symbols(void *library, const dlg_symbol *symbols, size_t count, void *table) {
  for (const dlg_symbol *symbol = symbols; symbol < symbols + count; symbol++) {
    dlg_function function = dlg_library_symbol(library, symbol->name);
    if (!function && !symbol->is_optional)
      return dlg_fail(DLGPU_ERR_UNAVAILABLE, "it lacks %s: it is too old, or some other library",
                      symbol->name);
    memcpy((char *)table + symbol->offset, &function, sizeof function);
  }
  return DLGPU_OK;
}

dlgpu_status dlg_check_wanted(dlg_setting library) {
  const char *file = dlg_setting_get(library);
  if (!file || strcmp(file, "none") != 0) return DLGPU_OK;
  return dlg_fail(DLGPU_ERR_UNAVAILABLE, "%s=none leaves it out.", dlg_setting_name(library));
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

dlgpu_status dlg_load_first(dlgpu_library library, dlg_setting override, const char *remedy,
                            dlgpu_status (*start)(void *library, void *user), void *user) {
  DLG_TRY(dlg_check_wanted(override));
  const char *only = dlg_setting_get(override);
  dlg_arena arena = {0};
  dlg_paths paths = {&only, 1};
  dlgpu_status listed =
      only ? DLGPU_OK : dlg_candidates(&arena, DLG_THIS_SYSTEM, library, 0, &paths);
  attempts tried = {0};
  bool found = false;
  for (size_t i = 0; listed == DLGPU_OK && i < paths.count && !found; i++)
    found = attempt(&tried, paths.items[i], start, user);
  dlg_arena_release(&arena);
  DLG_TRY(listed);
  if (!found) {
    dlg_text *story = &tried.rejected;
    if (tried.absent.length) dlg_text_format(story, "Not found: %s. ", tried.absent.data);
    if (only)
      dlg_text_format(story, "No other file was tried, because %s is set. ",
                      dlg_setting_name(override));
    else if (!paths.count)
      dlg_text_add(story, "There is none for this system. ");
    else if (!tried.any_opened)
      dlg_text_format(story, "%s, or name its library in %s. ", remedy, dlg_setting_name(override));
    dlg_note_native_cause(tried.native, "%.*s", (int)story->length - 1, dlg_text_get(story));
  }
  dlg_text_release(&tried.rejected);
  dlg_text_release(&tried.absent);
  return found ? DLGPU_OK : DLGPU_ERR_UNAVAILABLE;
}
