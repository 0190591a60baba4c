/* The targets that take compiled code. */
#include "fuzz.h"

#include "core/program/archive.h"
#include "core/program/program.h"

/* A copy whose last bytes are the checksum of the others, as no mutation would make them. */
static char *sealed(dlg_arena *arena, const char *bytes, size_t size) {
  char *copy = memcpy(dlg_arena_alloc(arena, size), bytes, size);
  if (size < sizeof(dlg_digest)) return copy;
  dlg_sha256 hash;
  dlg_sha256_start(&hash);
  dlg_sha256_add(&hash, bytes, size - sizeof(dlg_digest));
  dlg_digest sum = dlg_sha256_finish(&hash);
  memcpy(copy + size - sizeof sum, &sum, sizeof sum);
  return copy;
}

/* What was read is written as an entry that reads again. */
static void write_and_read(const dlg_image *image, const dlg_digest *key) {
  dlg_text written = {0};
  dlg_image again = {0};
  dlg_archive_write(image, key, &written);
  REQUIRE(dlg_archive_read(written.data, written.length, key, &again));
  REQUIRE(again.size == image->size && !memcmp(again.code, image->code, image->size));
  REQUIRE(again.kernel_count == image->kernel_count);
  dlg_image_release(&again);
  dlg_text_release(&written);
}

void fuzz_cache(const char *bytes, size_t size) {
  dlg_arena arena = {0};
  dlg_image image = {0};
  dlg_digest key = {{0}};
  memcpy(&key, bytes, dlg_min(size, sizeof key));
  if (dlg_archive_read(sealed(&arena, bytes, size), size, &key, &image)) {
    read_image(&image);
    write_and_read(&image, &key);
  } else {
    REQUIRE(!image.arena.chunks && !image.kernel_count);
  }
  dlg_image_release(&image);
  dlg_arena_release(&arena);
}

static dlgpu_status take_image(const dlg_driver_context *context, const dlg_image *image,
                               void **module) {
  (void)context, (void)module;
  read_image(image);
  return DLGPU_OK;
}

/* PTX, cubins and fatbins, up to where the driver would get them. */
void fuzz_ptx(const char *bytes, size_t size) {
  static const dlg_backend BACKEND = {.language = DLGPU_LANGUAGE_CUDA, .module_load = take_image};
  static dlgpu_context context = {.backend = &BACKEND};
  dlg_module module = {0};
  if (accepted(dlg_module_load(&context, bytes, size, &module), MAY(INVALID)))
    dlg_image_release(&module.image);
}
