/* The targets that take compiled code. */
#include "fuzz.h"

#include "base/recursion.h"
#include "core/bundle/bundle.h"
#include "core/compile/archive.h"
#include "core/compile/module.h"
#include "cuda/driver.h"

static char *exact_copy(dlg_arena *arena, const char *bytes, size_t size) {
  return memcpy(dlg_arena_alloc(arena, size), bytes, size);
}

/* Makes the last bytes the checksum of the others, as no mutation would. */
static char *seal(char *bytes, size_t size) {
  if (size < sizeof(dlg_digest)) return bytes;
  dlg_digest sum = dlg_sha256_of(bytes, size - sizeof sum);
  memcpy(bytes + size - sizeof sum, &sum, sizeof sum);
  return bytes;
}

/* What was read is written as an entry that reads again. */
static void write_and_read(const dlg_compiled *compiled, const dlg_digest *key) {
  dlg_text written = {0};
  dlg_compiled again = {0};
  dlg_archive_write(compiled, key, &written);
  REQUIRE(dlg_archive_read(written.data, written.length, key, &again));
  REQUIRE(again.size == compiled->size && !memcmp(again.code, compiled->code, compiled->size));
  REQUIRE(again.kernel_count == compiled->kernel_count);
  dlg_compiled_release(&again);
  dlg_text_release(&written);
}

void fuzz_cache(const char *bytes, size_t size) {
  dlg_arena arena = {0};
  dlg_compiled compiled = {0};
  dlg_digest key = {{0}};
  memcpy(&key, bytes, dlg_min(size, sizeof key));
  if (dlg_archive_read(seal(exact_copy(&arena, bytes, size), size), size, &key, &compiled)) {
    read_compiled(&compiled);
    write_and_read(&compiled, &key);
  } else {
    REQUIRE(!compiled.arena.chunks && !compiled.kernel_count);
  }
  dlg_compiled_release(&compiled);
  dlg_arena_release(&arena);
}

/* What is kept of a fatbin is a whole one again, unless it is empty. */
static void sift(dlg_arena *arena, dlg_bytes fatbin) {
  const dlgpu_device card = {.compute_major = 7, .compute_minor = 5};
  dlg_sifted kept;
  REQUIRE(dlg_cuda_sift(arena, fatbin, &card, &kept) == DLGPU_OK);
  REQUIRE(kept.size == DLG_FATBIN_HEADER
              ? kept.objection != NULL
              : dlg_is_whole_fatbin((dlg_bytes){kept.fatbin, kept.size}));
}

static void prepare_for_driver(dlg_compiled *compiled) {
  dlg_bytes file = {(const unsigned char *)compiled->code, compiled->size};
  const char *guarded;
  if (dlg_starts_as_cubin(file))
    accepted(dlg_cuda_check_cubin(&compiled->arena, file), MAY(UNSUPPORTED));
  else if (dlg_starts_as_fatbin(file))
    sift(&compiled->arena, file);
  else if (accepted(dlg_ptx_guard(&compiled->arena, compiled->code, &guarded), 0) && guarded)
    read_string(guarded);
}

/* PTX, cubins and fatbins, up to where the driver would get them. */
void fuzz_ptx(const char *bytes, size_t size) {
  dlg_compiled compiled = {0};
  if (accepted(dlg_read_foreign(bytes, size, &compiled), MAY(INVALID) | MAY(LIMIT))) {
    read_compiled(&compiled);
    prepare_for_driver(&compiled);
  }
  dlg_compiled_release(&compiled);
}

static void read_part(const dlg_part *part, const dlgpu_part *listed) {
  read_string(listed->target);
  read_strings(listed->files);
  read_strings(listed->options);
  read_strings(listed->instances);
  for (const dlgpu_kernel_info *const *kernel = listed->kernels; *kernel; kernel++)
    read_strings(LIST((*kernel)->name, (*kernel)->symbol));
  if (part->plain.code) read_compiled(&part->plain);
  if (part->ranged.code) read_compiled(&part->ranged);
  if (part->kind == DLGPU_PART_SOURCE) preprocess_snapshot(&part->snapshot);
}

void fuzz_bundle(const char *bytes, size_t size) {
  enum { SIZE_FIELD = 12 };
  dlg_arena arena = {0};
  dlg_bundle bundle = {0};
  const dlgpu_part *listed;
  char *copy = exact_copy(&arena, bytes, size);
  for (size_t i = 0; i < 4 && SIZE_FIELD + i < size; i++)
    copy[SIZE_FIELD + i] = (char)(size >> 8 * i);
  unsigned refusals = MAY(INVALID) | MAY(UNSUPPORTED) | MAY(LIMIT) | MAY(COMPILE);
  if (accepted(dlg_bundle_read(seal(copy, size), size, &bundle), refusals) &&
      accepted(dlg_bundle_list(&bundle, &listed), MAY(LIMIT)))
    for (size_t i = 0; i < bundle.part_count; i++)
      read_part(&bundle.parts[i], &listed[i]);
  REQUIRE(!files_sought);
  dlg_bundle_release(&bundle);
  dlg_arena_release(&arena);
}
