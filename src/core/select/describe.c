/* The report that `dlgpu info` prints. */
#include "base/error.h"
#include "base/settings.h"
#include "core/select/backends.h"
#include "core/select/select.h"

const char *dlgpu_version(void) {
  return DLG_VERSION;
}

static void write_row(dlg_text *text, const dlg_device *device, bool is_picked, int name_width) {
  static const char *const TYPES[] = {
      [DLGPU_DEVICE_GPU] = "GPU", [DLGPU_DEVICE_CPU] = "CPU", [DLGPU_DEVICE_OTHER] = "other"};
  const dlgpu_device *info = &device->info;
  dlg_text_format(text, "%c %-*s  %-8s  %-5s  %7llu MiB  %5zu  %-10s  %-8s  %s\n",
                  is_picked ? '*' : ' ', name_width, info->name, dlg_backend_name(info->backend),
                  TYPES[info->type], (unsigned long long)(info->total_memory >> 20),
                  info->compute_units, info->arch, info->has_compiler ? "yes" : "no",
                  info->selector);
}

/* Every visible device, once for each driver that has it. */
static void write_table(dlg_text *text, const dlg_device *picked) {
  dlg_devices all;
  if (dlg_select(DLG_BACKEND_NAMES, DLG_MAX_DEVICES, &all) != DLGPU_OK) return;
  int width = (int)strlen("Device");
  for (size_t i = 0; i < all.count; i++)
    width = (int)dlg_max((size_t)width, strlen(all.items[i]->info.name));
  dlg_text_format(text, "  %-*s  %-8s  %-5s  %11s  %5s  %-10s  %-8s  %s\n", width, "Device",
                  "Back end", "Type", "Memory", "Units", "Arch", "Compiler", "Selector");
  for (size_t i = 0; i < all.count; i++)
    write_row(text, all.items[i], all.items[i] == picked, width);
  dlg_text_add(text, "\n");
}

static void write_backend(dlg_text *text, const dlg_discovery *found) {
  const dlgpu_backend_info *info = &found->info;
  dlg_text_format(text, "\n%s: %s\n", info->name, info->usable ? "usable" : "not usable");
  if (*info->library_path && info->loaded)
    dlg_text_format(text, "  library   %s\n", info->library_path);
  if (info->usable && info->version_major)
    dlg_text_format(text, "  version   %d.%d\n", info->version_major, info->version_minor);
  for (size_t i = 0; i < found->device_count; i++) {
    const dlgpu_device *device = &found->devices[i].info;
    dlg_text_format(text, "  driver    %s for %s (%s)\n", device->driver_version, device->name,
                    device->vendor);
  }
  if (*info->compiler_path && !info->compiler_major)
    dlg_text_format(text, "  compiler  %s\n", info->compiler_path);
  else if (*info->compiler_path)
    dlg_text_format(text, "  compiler  NVRTC %d.%d, %s\n", info->compiler_major,
                    info->compiler_minor, info->compiler_path);
  if (*info->reason)
    dlg_text_format(text, "  %s%s\n", info->usable ? "No compiler: " : "", info->reason);
}

static void write_verdict(dlg_text *text, const char *selector, const dlg_devices *matches,
                          dlgpu_status status) {
  if (status != DLGPU_OK) {
    /* The lines after the first are the back ends' reasons, which follow anyway. */
    dlg_text_format(text, "%.*s\n", (int)strcspn(dlg_cause(), "\n"), dlg_cause());
    return;
  }
  const dlgpu_device *picked = &matches->items[0]->info;
  dlg_text_format(text, "\"%s\" picks %s through %s: it is %s, and ", selector, picked->name,
                  dlg_backend_name(picked->backend), picked->category);
  if (matches->count == 1)
    dlg_text_add(text, "the only match.\n");
  else
    dlg_text_format(text, "the first of %zu matches.\n", matches->count);
  const char *visible = dlg_setting_get(DLG_SETTING_DEVICES);
  if (visible) dlg_text_format(text, "DLGPU_DEVICES is \"%s\".\n", visible);
}

size_t dlgpu_describe(const char *selector, char *text, size_t capacity) {
  if (!selector || !*selector) selector = "auto";
  dlg_text report = {0}, verdict = {0};
  dlg_devices matches;
  dlgpu_status status = dlg_select(selector, DLG_MAX_DEVICES, &matches);
  write_verdict(&verdict, selector, &matches, status);

  dlg_text_format(&report, "dlgpu %s\n\n", dlgpu_version());
  write_table(&report, matches.count ? matches.items[0] : NULL);
  dlg_text_add(&report, dlg_text_get(&verdict));
  dlg_text_release(&verdict);
  for (dlgpu_backend id = 1; (int)id < DLG_BACKEND_END && status != DLGPU_ERR_FORKED; id++)
    write_backend(&report, dlg_visible_backend(id));
  return dlg_text_deliver(&report, text, capacity);
}
