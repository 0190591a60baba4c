/* Devices pass through three stages: the ranking of all that the back ends have, DLGPU_DEVICES, and
 * the caller's selector. Each asks the one before for a device at a time, so that a driver starts
 * only when everything ahead of it has been turned down. */
#include "core/select/select.h"

#include "base/error.h"
#include "base/settings.h"
#include "core/select/backends.h"
#include "core/select/selector.h"

#include <string.h>

typedef struct stage {
  const dlg_selector *selector;
  const struct stage *before; /* NULL: the ranking */
  bool keeps_twins;           /* leaves it to the next stage which driver a card is used through */
} stage;

static void run_stage(const stage *current, unsigned backends, size_t wanted, dlg_devices *out);

static bool same_card(const dlg_device *a, const dlg_device *b) {
  const dlgpu_device *x = &a->info, *y = &b->info;
  if (a == b || (*x->uuid && !strcmp(x->uuid, y->uuid))) return true;
  /* MIG instances share an address, so under one driver it proves nothing. */
  bool is_one_driver = x->backend == y->backend && !strcmp(x->driver_version, y->driver_version);
  return !is_one_driver && *x->pci_address && !strcmp(x->pci_address, y->pci_address);
}

static bool holds(const dlg_devices *list, const dlg_device *device, bool or_twin) {
  for (size_t i = 0; i < list->count; i++)
    if (list->items[i] == device || (or_twin && same_card(list->items[i], device))) return true;
  return false;
}

static void add(dlg_devices *list, const dlg_device *device, bool unless_twin) {
  if (list->count < DLG_MAX_DEVICES && !holds(list, device, unless_twin))
    list->items[list->count++] = device;
}

static void rank_all(unsigned backends, size_t wanted, dlg_devices *out) {
  for (dlg_rank rank = 0; rank < DLG_RANK_END; rank++)
    for (dlgpu_backend id = 1; (int)id < DLG_BACKEND_END && out->count < wanted; id++) {
      if (!(backends >> id & 1) || !dlg_backend_may_have(id, rank)) continue;
      const dlg_discovery *found = dlg_backend_start(id);
      for (size_t i = 0; i < found->device_count; i++)
        if (dlg_device_rank(&found->devices[i]) == rank) add(out, &found->devices[i], false);
    }
}

/* What the stage before offers at `index`, or NULL. */
static const dlg_device *offered(const stage *current, unsigned backends, size_t index) {
  dlg_devices offer = {.count = 0};
  if (current->before)
    run_stage(current->before, backends, index + 1, &offer);
  else
    rank_all(backends, index + 1, &offer);
  return index < offer.count ? offer.items[index] : NULL;
}

static unsigned backends_of(const dlg_choice *choice) {
  unsigned backends = choice->backends;
  for (dlgpu_backend id = 1; (int)id < DLG_BACKEND_END; id++)
    if (!(choice->types >> DLGPU_DEVICE_GPU & 1) && !dlg_backend_may_have(id, DLG_RANK_CPU) &&
        !(DLG_OPT_IN_BACKENDS >> id & 1))
      backends &= ~(1U << id);
  return backends;
}

/* Adds what the choice's filters admit, until `out` has `wanted`. */
static void add_admitted(const stage *current, const dlg_choice *choice, unsigned backends,
                         bool unless_twin, size_t wanted, dlg_devices *out) {
  for (size_t i = 0; out->count < wanted; i++) {
    const dlg_device *device = offered(current, backends & backends_of(choice), i);
    if (!device) return;
    if (dlg_choice_admits(choice, &device->info))
      add(out, device, unless_twin && !choice->names_backend);
  }
}

static const dlg_device *at_position(const stage *current, const dlg_choice *choice) {
  bool by_rank = choice->position == DLG_LOCAL_RANK;
  size_t position = by_rank ? dlg_local_rank() : (size_t)choice->position;
  dlg_devices matches = {.count = 0};
  add_admitted(current, choice, DLG_ALL_BACKENDS, true, position + 1, &matches);
  if (by_rank && matches.count) position %= matches.count;
  return position < matches.count ? matches.items[position] : NULL;
}

static void run_stage(const stage *current, unsigned backends, size_t wanted, dlg_devices *out) {
  for (size_t i = 0; i < current->selector->count && out->count < wanted; i++) {
    const dlg_choice *choice = &current->selector->choices[i];
    if (choice->position == DLG_ANY) {
      add_admitted(current, choice, backends, !current->keeps_twins, wanted, out);
    } else if (backends & choice->backends) {
      const dlg_device *device = at_position(current, choice);
      if (device && backends >> device->info.backend & 1) add(out, device, !choice->names_backend);
    }
  }
}

/* DLGPU_DEVICES as it was when first read; NULL if unset. */
static const char *visible_text(void) {
  static dlg_mutex lock = DLG_MUTEX_INIT;
  static char text[DLG_MAX_SELECTOR + 2]; /* one more than a selector may have, to be refused */
  static bool was_read;
  dlg_lock(&lock);
  const char *setting = was_read ? NULL : dlg_setting_get(DLG_SETTING_DEVICES);
  if (setting) memcpy(text, setting, strnlen(setting, sizeof text - 1));
  was_read = true;
  dlg_unlock(&lock);
  return *text ? text : NULL;
}

/* Unless it is told of them by DLGPU_DEVICES, a choice does not see the back ends that it must
 * name. */
static void settle_opt_in(dlg_selector *selector, const dlg_selector *visible) {
  bool is_offered = false, poses_as_gpu = false;
  for (size_t i = 0; visible && i < visible->count; i++) {
    const dlg_choice *choice = &visible->choices[i];
    is_offered |= (choice->backends & DLG_OPT_IN_BACKENDS) != 0;
    poses_as_gpu |= choice->poses_as_gpu;
  }
  for (dlg_choice *choice = selector->choices; choice < selector->choices + selector->count;
       choice++) {
    if (!choice->names_backend && !is_offered) choice->backends &= ~DLG_OPT_IN_BACKENDS;
    choice->poses_as_gpu |= poses_as_gpu;
  }
}

static dlgpu_status parse_visible(dlg_selector *out) {
  dlgpu_status status = dlg_selector_parse(visible_text(), out);
  if (status == DLGPU_OK && visible_text()) settle_opt_in(out, NULL);
  return status == DLGPU_OK ? DLGPU_OK
                            : dlg_fail(status, "DLGPU_DEVICES is malformed: %s", dlg_cause());
}

static unsigned backends_in(const dlg_selector *selector) {
  unsigned backends = 0;
  for (size_t i = 0; i < selector->count; i++)
    backends |= backends_of(&selector->choices[i]);
  return backends;
}

const dlg_discovery *dlg_visible_backend(dlgpu_backend id) {
  dlg_selector visible;
  bool is_visible = parse_visible(&visible) == DLGPU_OK && backends_in(&visible) >> id & 1;
  return is_visible ? dlg_backend_start(id) : dlg_backend_hidden(id);
}

static dlgpu_status explain_absence(const char *text, unsigned backends, size_t matches) {
  dlg_text why = {0};
  int native = 0;
  const char *shown = text && *text ? text : "auto";
  if (matches)
    dlg_text_format(&why, "only %zu %s \"%s\".", matches,
                    matches == 1 ? "device matches" : "devices match", shown);
  else
    dlg_text_format(&why, "no device matches \"%s\".", shown);
  if (visible_text()) dlg_text_format(&why, " DLGPU_DEVICES is \"%s\".", visible_text());
  for (dlgpu_backend id = 1; (int)id < DLG_BACKEND_END && !matches; id++) {
    if (!(backends >> id & 1)) continue;
    const dlg_discovery *found = dlg_visible_backend(id);
    dlg_text_format(&why, "\n%s: ", dlg_backend_name(id));
    for (size_t i = 0; i < found->device_count; i++)
      dlg_text_format(&why, "has %s (%s). ", found->devices[i].info.name,
                      found->devices[i].info.category);
    dlg_text_add(&why, found->info.reason);
    if (!native) native = found->native_error;
  }
  dlg_note_native_cause(native, "%s", why.failed ? "no device matches" : why.data);
  dlg_text_release(&why);
  return DLGPU_ERR_UNAVAILABLE;
}

dlgpu_status dlg_select(const char *selector, size_t wanted, dlg_devices *out) {
  out->count = 0;
  DLG_TRY(dlg_check_process());
  dlg_selector visible, chosen;
  DLG_TRY(dlg_selector_parse(selector, &chosen));
  DLG_TRY(parse_visible(&visible));
  settle_opt_in(&chosen, visible_text() ? &visible : NULL);
  const stage narrowing = {&visible, NULL, true};
  const stage choosing = {&chosen, visible_text() ? &narrowing : NULL, false};
  size_t shortages = dlg_shortages();
  run_stage(&choosing, DLG_ALL_BACKENDS, wanted, out);
  if (dlg_shortages() != shortages) {
    out->count = 0;
    return dlg_no_memory();
  }
  return out->count ? DLGPU_OK
                    : explain_absence(selector, backends_in(&chosen) & backends_in(&visible), 0);
}

/* A question that is answered with "no" is not an error in the log. */
static size_t count_matches(const char *call, const char *selector, size_t wanted) {
  dlg_devices matches;
  dlgpu_status status = dlg_select(selector, wanted, &matches);
  if (status != DLGPU_OK)
    dlg_publish_cause(call, status == DLGPU_ERR_UNAVAILABLE ? DLGPU_LOG_INFO : DLGPU_LOG_ERROR);
  return matches.count;
}

bool dlgpu_available(const char *selector) {
  return count_matches(__func__, selector, 1) > 0;
}

size_t dlgpu_device_count(const char *selector) {
  return count_matches(__func__, selector, DLG_MAX_DEVICES);
}

static dlgpu_status get_device(const char *selector, size_t index, const dlgpu_device **out) {
  DLG_TRY(DLG_OUTPUT(out));
  dlg_devices matches;
  DLG_TRY(dlg_select(selector, dlg_min(index, DLG_MAX_DEVICES - 1) + 1, &matches));
  if (index >= matches.count) return explain_absence(selector, 0, matches.count);
  *out = &matches.items[index]->info;
  return DLGPU_OK;
}

dlgpu_status dlgpu_device_get(const char *selector, size_t index, const dlgpu_device **out) {
  return dlg_finish(__func__, get_device(selector, index, out));
}

const dlgpu_backend_info *dlgpu_backend_get(dlgpu_backend backend) {
  if (dlg_finish(__func__, dlg_check_process()) != DLGPU_OK) return NULL;
  /* Not a failure: it is how a caller's loop ends. */
  return dlg_check_backend(backend) == DLGPU_OK ? &dlg_visible_backend(backend)->info : NULL;
}
