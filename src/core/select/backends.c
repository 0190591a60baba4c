#include "core/select/backends.h"

#include "base/error.h"
#include "base/log.h"

#include <string.h>

#define DECLARE(called, address) extern const dlg_backend dlg_##called##_backend;
DLG_BACKENDS(DECLARE)

#define ENTRY(called, address) {#called, address},
static const struct {
  const char *name;
  const dlg_backend *backend;
} KNOWN[DLG_BACKEND_END] = {{0}, DLG_BACKENDS(ENTRY)};

#define UNSTARTED(why, called, address) \
  {.info = {.name = #called, .reason = (why), .library_path = "", .compiler_path = ""}},
#define RULED_OUT(...) UNSTARTED("DLGPU_DEVICES rules it out.", __VA_ARGS__)
#define NO_ROOM(...) UNSTARTED("out of host memory", __VA_ARGS__)
static const dlg_discovery HIDDEN[] = {DLG_BACKENDS(RULED_OUT)};
static const dlg_discovery SHORT_OF_MEMORY[] = {DLG_BACKENDS(NO_ROOM)};

static const char *const RANK_WORDS[DLG_RANK_END] = {
    [DLG_RANK_NATIVE_GPU] = "a GPU on its vendor's own API, with a compiler that suits it",
    [DLG_RANK_DISCRETE_GPU] = "a discrete GPU",
    [DLG_RANK_INTEGRATED_GPU] = "an integrated GPU",
    [DLG_RANK_GPU_WITHOUT_COMPILER] = "a GPU without a compiler",
    [DLG_RANK_OTHER] = "neither a GPU nor a CPU",
    [DLG_RANK_CPU] = "a CPU",
    [DLG_RANK_HOST] = "a CPU with no driver, which must be asked for by name",
};

/* One lock for all, because drivers do not survive being started from several threads. */
static dlg_mutex lock = DLG_MUTEX_INIT;
static dlg_discovery discoveries[DLG_BACKEND_END];
static atomic_bool is_started[DLG_BACKEND_END];

dlgpu_status dlg_check_backend(dlgpu_backend id) {
  return id > 0 && (int)id < DLG_BACKEND_END ? DLGPU_OK
                                             : dlg_invalid("%d is not a dlgpu_backend", (int)id);
}

dlgpu_backend dlg_backend_called(const char *name) {
  for (dlgpu_backend id = 1; (int)id < DLG_BACKEND_END; id++)
    if (!strcmp(name, KNOWN[id].name)) return id;
  return 0;
}

const char *dlg_backend_name(dlgpu_backend id) {
  return KNOWN[id].name;
}

const dlg_backend *dlg_backend_of(dlgpu_backend id) {
  return KNOWN[id].backend;
}

const dlg_discovery *dlg_backend_hidden(dlgpu_backend id) {
  return &HIDDEN[id - 1];
}

dlg_rank dlg_device_rank(const dlg_device *device) {
  const dlgpu_device *info = &device->info;
  if (DLG_OPT_IN_BACKENDS >> info->backend & 1) return DLG_RANK_HOST;
  if (info->type != DLGPU_DEVICE_GPU)
    return info->type == DLGPU_DEVICE_CPU ? DLG_RANK_CPU : DLG_RANK_OTHER;
  if (!info->has_compiler) return DLG_RANK_GPU_WITHOUT_COMPILER;
  if (device->backend->has_only_gpus) return DLG_RANK_NATIVE_GPU;
  return info->is_integrated ? DLG_RANK_INTEGRATED_GPU : DLG_RANK_DISCRETE_GPU;
}

bool dlg_backend_may_have(dlgpu_backend id, dlg_rank rank) {
  if (!KNOWN[id].backend) return false;
  bool is_opt_in = DLG_OPT_IN_BACKENDS >> id & 1;
  if (is_opt_in || rank == DLG_RANK_HOST) return is_opt_in && rank == DLG_RANK_HOST;
  if (rank == DLG_RANK_GPU_WITHOUT_COMPILER) return true;
  return KNOWN[id].backend->has_only_gpus == (rank == DLG_RANK_NATIVE_GPU);
}

static const char *keep_cause(dlg_discovery *found) {
  const char *copy = dlg_arena_string(&found->arena, dlg_cause());
  return copy ? copy : "out of host memory";
}

static dlgpu_status complete_device(dlgpu_backend id, dlg_discovery *found, dlg_device *device) {
  dlgpu_device *info = &device->info;
  device->backend = KNOWN[id].backend;
  info->backend = id;
  info->category = RANK_WORDS[dlg_device_rank(device)];

  /* One card can appear under two OpenCL drivers, with one UUID. */
  bool has_own_uuid = *info->uuid;
  for (const dlg_device *other = found->devices; other < found->devices + found->device_count;
       other++)
    has_own_uuid &= other == device || strcmp(other->info.uuid, info->uuid) != 0;
  info->selector =
      has_own_uuid
          ? dlg_arena_format(&found->arena, "%s:uuid=%s", KNOWN[id].name, info->uuid)
          : dlg_arena_format(&found->arena, "%s:ordinal=%d", KNOWN[id].name, info->ordinal);
  dlg_log(DLGPU_LOG_INFO, "%s has %s", KNOWN[id].name, info->name);
  return info->selector ? DLGPU_OK : dlg_no_memory();
}

static dlgpu_status discover(dlgpu_backend id, dlg_discovery *found) {
  found->info = (dlgpu_backend_info){
      .name = KNOWN[id].name, .reason = "", .library_path = "", .compiler_path = ""};
  if (!KNOWN[id].backend)
    return dlg_fail(DLGPU_ERR_UNAVAILABLE, "it was left out of this build of dlgpu.");
  DLG_TRY(KNOWN[id].backend->discover(found));
  for (size_t i = 0; i < found->device_count; i++)
    DLG_TRY(complete_device(id, found, &found->devices[i]));
  found->info.usable = true;
  return DLGPU_OK;
}

/* What was found while memory was short may lack a device or a compiler, and is not kept. */
static bool discover_for_good(dlgpu_backend id, dlg_discovery *found) {
  size_t shortages = dlg_shortages();
  if (discover(id, found) != DLGPU_OK) {
    found->device_count = 0;
    found->native_error = dlg_cause_native();
    found->info.reason = keep_cause(found);
    dlg_log(DLGPU_LOG_INFO, "%s is not usable: %s", KNOWN[id].name, found->info.reason);
  }
  if (dlg_shortages() == shortages) return true;
  dlg_arena_release(&found->arena);
  *found = (dlg_discovery){0};
  return false;
}

const dlg_discovery *dlg_backend_start(dlgpu_backend id) {
  dlg_discovery *found = &discoveries[id];
  if (atomic_load(&is_started[id])) return found;
  dlg_lock(&lock);
  bool is_known = atomic_load(&is_started[id]) || discover_for_good(id, found);
  atomic_store(&is_started[id], is_known);
  dlg_unlock(&lock);
  return is_known ? found : &SHORT_OF_MEMORY[id - 1];
}
