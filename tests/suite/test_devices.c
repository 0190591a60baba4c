/* What the library tells about the device under test, and about its context. */
#include "fixtures.h"
#include "host.h"

#include <sys/wait.h>
#include <unistd.h>

TEST(facts_are_consistent) {
  assert_ptr_equal(dlgpu_context_device(context), device);
  assert_true(*device->name && *device->vendor && *device->driver_version && *device->category);
  assert_true(device->uuid && device->pci_address);
  assert_contains(device->arch,
                  on_cuda()   ? format("sm_%d%d", device->compute_major, device->compute_minor)
                  : on_host() ? "64"
                              : "OpenCL ");
  assert_in_range(device->max_allocation, MIB, device->total_memory);
  assert_in_range(device->default_shared_bytes, KIB, device->max_shared_bytes);
  assert_true(device->compute_units > 0 && device->constant_memory > 0);
  for (int axis = 0; axis < 3; axis++) {
    assert_in_range(device->max_block[axis], 1, device->max_block_threads);
    assert_true(device->max_grid[axis] >= 65535);
  }
}

TEST(own_selector_picks_the_device_again) {
  const dlgpu_device *again;
  assert_true(dlgpu_available(device->selector));
  assert_int_equal(dlgpu_device_count(device->selector), 1);
  assert_ok(dlgpu_device_get(device->selector, 0, &again));
  assert_ptr_equal(again, device);
  assert_fails(dlgpu_device_get(device->selector, 1, &again), DLGPU_ERR_UNAVAILABLE, "match");
  assert_null(again);
}

TEST(no_context_without_a_match) {
  dlgpu_context *opened = context;
  assert_invalid(dlgpu_context_create("gpuu", &opened), "gpuu");
  assert_null(opened);
  assert_fails(dlgpu_context_create("none", &opened), DLGPU_ERR_UNAVAILABLE, "none");
}

TEST(back_end_is_usable) {
  const dlgpu_backend_info *info = dlgpu_backend_get(device->backend);
  assert_string_equal(info->name, on_cuda() ? "cuda" : on_host() ? "host" : "opencl");
  assert_true(info->loaded && info->usable && (info->version_major > 0) != on_host());
  if (!on_host()) assert_contains(info->library_path, info->name);
  if (on_cuda() && device->has_compiler) assert_contains(info->compiler_path, "nvrtc");
  assert_null(dlgpu_backend_get((dlgpu_backend)99));
}

TEST(description_is_cut_as_by_snprintf) {
  size_t length = dlgpu_describe(device->selector, NULL, 0);
  char *whole = host_zeros(length + 1), cut[8];
  assert_int_equal(dlgpu_describe(device->selector, whole, length + 1), length);
  assert_int_equal(strlen(whole), length);
  assert_contains(whole, device->name);
  assert_int_equal(dlgpu_describe(device->selector, cut, sizeof cut), length);
  assert_string_equal(cut, format("%.7s", whole));
}

TEST(unknown_option_is_refused) {
  assert_invalid(dlgpu_context_set(context, (dlgpu_option)99, 0), "option");
}

static bool refuses_after_fork(dlgpu_mem mem) {
  dlgpu_context *opened;
  bool refuses = dlgpu_memset(stream, mem, 1, mem.size) == DLGPU_ERR_FORKED &&
                 strstr(dlgpu_last_error(), "fork") &&
                 dlgpu_context_create(device->selector, &opened) == DLGPU_ERR_FORKED &&
                 !dlgpu_backend_get(device->backend);
  dlgpu_free(mem);
  dlgpu_context_destroy(context);
  return refuses;
}

CHILD(use_after_fork) {
  dlgpu_mem mem = device_zeros(sizeof(int));
  pid_t forked = fork();
  if (forked == 0) _exit(refuses_after_fork(mem) ? EXIT_SUCCESS : EXIT_FAILURE);
  int status;
  assert_int_equal(waitpid(forked, &status, 0), forked);
  assert_int_equal(status, 0);
  assert_values(mem, int, 0);
}

TEST(forked_process_is_refused) {
  run_child("devices/use_after_fork", NULL);
}
