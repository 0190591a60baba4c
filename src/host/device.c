/* The one device: this machine's cores. Its limits are those of CUDA, so that a kernel that fits
 * there fits here. */
#include "config.h"
#include "host/driver.h"

enum { SHARED_BYTES = 256 << 10 };

dlgpu_status dlg_host_discover(dlg_discovery *found) {
  dlg_device *device = found->devices = dlg_arena_alloc(&found->arena, sizeof *device);
  dlg_processor processor;
  if (!device || !dlg_describe_processor(&found->arena, &processor)) return dlg_no_memory();
  device->info =
      (dlgpu_device){.type = DLGPU_DEVICE_CPU,
                     .name = processor.name,
                     .vendor = processor.vendor,
                     .driver_version = DLG_VERSION,
                     .arch = processor.architecture,
                     .uuid = "",
                     .pci_address = "",
                     .total_memory = processor.memory_bytes,
                     .max_allocation = processor.memory_bytes,
                     .constant_memory = processor.memory_bytes,
                     .max_block_threads = DLG_HOST_BLOCK_THREADS,
                     .max_block = {1024, 1024, 1024},
                     .max_grid = {INT32_MAX, INT32_MAX, INT32_MAX},
                     .max_shared_bytes = SHARED_BYTES,
                     .default_shared_bytes = SHARED_BYTES,
                     .warp_size = 1,
                     .compute_units = dlg_usable_cores(),
                     .has_fp64 = true,
                     .is_integrated = true,
                     .max_image = {{1 << 17}, {1 << 17, 1 << 16}, {1 << 14, 1 << 14, 1 << 14}}};
  dlg_host_keep_workers(device->info.compute_units + 1);
  found->device_count = 1;
  found->info.loaded = true;
  return dlg_host_find_compiler(found, device, processor.features);
}
