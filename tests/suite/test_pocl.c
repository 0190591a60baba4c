/* What only PoCL has: its variables, its own cache, its linker, and images of buffers. */
#include "fixtures.h"
#include "host.h"

#include <ftw.h>
#include <unistd.h>

static const dlgpu_source EXTRA = {
    .name = "extra.cl", .text = "#ifndef EXTRA\n#define EXTRA 1\n#endif\n" ANSWER_IS("EXTRA")};

CHILD(answer_as_the_flags_say) {
  assert_int_equal(answer_of(EXTRA), getenv("POCL_EXTRA_BUILD_FLAGS") ? 2 : 1);
}

static void answer_with_caches_in(const char *folder, const char *variable) {
  run_child("pocl/answer_as_the_flags_say",
            LIST(format("POCL_CACHE_DIR=%s", folder), format("DLGPU_CACHE_DIR=%s/ours", folder),
                 variable));
}

TEST(the_cache_heeds_the_driver_s_own_flags) {
  skip_unless_on_pocl();
  const char *folder = new_folder();
  answer_with_caches_in(folder, NULL);
  answer_with_caches_in(folder, "POCL_EXTRA_BUILD_FLAGS=-DEXTRA=2");
}

static size_t files_cut;

static int cut_driver_s_file(const char *path, const struct stat *facts, int kind, struct FTW *at) {
  (void)facts, (void)at;
  const char *suffix = strrchr(path, '.');
  if (kind != FTW_F || !suffix || (strcmp(suffix, ".so") != 0 && strcmp(suffix, ".bc") != 0))
    return 0;
  files_cut++;
  return truncate(path, 0);
}

TEST(emptied_files_in_the_driver_s_cache_are_made_again) {
  skip_unless_on_pocl();
  const char *folder = new_folder();
  answer_with_caches_in(folder, NULL);
  for (int round = 0; round < 2; round++) {
    files_cut = 0;
    assert_int_equal(nftw(folder, cut_driver_s_file, 8, 0), 0);
    assert_true(files_cut >= 2);
    answer_with_caches_in(folder, round ? "DLGPU_CACHE_SIZE=0" : NULL);
  }
}

static const char *half_written;

static int start_a_library_beside(const char *path, const struct stat *facts, int kind,
                                  struct FTW *at) {
  (void)facts, (void)kind;
  if (!strcmp(path + at->base, "answer.so"))
    half_written = write_text(format("%.*s", at->base - 1, path), "parallel_Ab12Cd.so", "");
  return 0;
}

TEST(a_library_that_another_process_is_linking_is_left_alone) {
  skip_unless_on_pocl();
  const char *folder = new_folder();
  answer_with_caches_in(folder, NULL);
  half_written = NULL;
  assert_int_equal(nftw(folder, start_a_library_beside, 8, 0), 0);
  assert_non_null(half_written);
  answer_with_caches_in(folder, "DLGPU_CACHE_SIZE=0");
  assert_int_equal(access(half_written, F_OK), 0);
}

/* A driver that has a linker beside it needs no other. */
CHILD(answer_or_name_the_linker) {
  if (try_build(EXTRA) == DLGPU_OK)
    assert_int_equal(answer_of(EXTRA), 1);
  else
    assert_fails(try_build(EXTRA), DLGPU_ERR_UNAVAILABLE, "`ld`");
}

TEST(a_missing_linker_is_named) {
  skip_unless_on_pocl();
  const char *folder = new_folder();
  run_child("pocl/answer_or_name_the_linker",
            LIST(format("POCL_CACHE_DIR=%s", folder), format("PATH=%s", folder)));
}

TEST(a_buffer_s_image_without_alpha_has_one_of_1) {
  skip_unless_on_pocl();
  enum { R = 0x10B0, SIGNED_INT32 = 0x10D9, OF_A_BUFFER = 0x10F6, READ_ONLY = 4 };
  typedef void *image_maker(void *, uint64_t, const uint32_t *, const void *, void *, int *);
  dlgpu_source source = {.name = "buffer.cl",
                         .text =
                             "kernel void k(global int4 *out, read_only image1d_buffer_t image) {"
                             "  *out = read_imagei(image, 0); }"};
  dlgpu_kernel *kernel = kernel_of(build(source), "k");
  dlgpu_mem out = device_zeros(4 * sizeof(int));
  /* A cl_image_desc. */
  uint64_t shape[9] = {OF_A_BUFFER, 1}, offset;
  assert_ok(dlgpu_mem_native(upload((int[]){7}, sizeof(int)), &shape[8], &offset));
  assert_int_equal(offset, 0);
  void *image = ((image_maker *)native(DLGPU_LIB_OPENCL, "clCreateImage"))(
      dlgpu_context_native(context), READ_ONLY, (uint32_t[]){R, SIGNED_INT32}, shape, NULL, NULL);
  assert_non_null(image);
  assert_ok(DLGPU_LAUNCH(stream, kernel, ONE_THREAD, out, dlgpu_arg_bytes(&image, sizeof image)));
  assert_values(out, int, 7, 0, 0, 1);
  CALL_NATIVE(DLGPU_LIB_OPENCL, "clReleaseMemObject", (void *), image);
}
