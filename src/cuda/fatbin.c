/* Takes out of a fatbin the cubins that have the fault of base/recursion.h. */
#include "base/log.h"
#include "base/recursion.h"
#include "cuda/driver.h"

#include <limits.h>

typedef size_t zstd_unpack(void *to, size_t capacity, const void *from, size_t size);
typedef int lz4_unpack(const void *from, void *to, int size, int capacity);

/* Whether the system has the library for it, and that gave all the bytes. */
static bool unpack(const dlg_member *member, unsigned char *to) {
  bool is_zstd = member->packing == DLG_PACKED_BY_ZSTD;
  void *library = dlg_library_open(is_zstd ? "libzstd.so.1" : "liblz4.so.1");
  if (!library) return false;
  dlg_function call =
      dlg_library_symbol(library, is_zstd ? "ZSTD_decompress" : "LZ4_decompress_safe");
  dlg_bytes from = member->content;
  size_t size = member->unpacked_size, got = 0;
  if (call)
    got = is_zstd ? ((zstd_unpack *)call)(to, size, from.data, from.size)
                  : (size_t)((lz4_unpack *)call)(from.data, to, (int)from.size, (int)size);
  dlg_library_close(library);
  return got == size;
}

static dlgpu_status find_unsound(dlg_arena *arena, const dlg_member *member, const char **kernel) {
  dlg_bytes cubin = member->content;
  if (member->packing && dlg_max(cubin.size, member->unpacked_size) < INT_MAX) {
    unsigned char *plain = dlg_arena_alloc(arena, member->unpacked_size + 1);
    if (!plain) return dlg_no_memory();
    if (unpack(member, plain)) cubin = (dlg_bytes){plain, member->unpacked_size};
  }
  if (dlg_is_whole_cubin(cubin)) return dlg_cubin_find_unsound(arena, cubin, kernel);
  dlg_log(DLGPU_LOG_WARN, "a cubin in the fatbin cannot be read, and is not checked for recursion");
  return DLGPU_OK;
}

/* To unpack takes time, which the cubins for other cards are not worth. */
static bool needs_a_look(const dlg_member *member, const dlgpu_device *device) {
  return member->is_cubin && (!member->packing || (int)member->arch / 10 == device->compute_major);
}

dlgpu_status dlg_cuda_sift(dlg_arena *arena, dlg_bytes fatbin, const dlgpu_device *device,
                           dlg_sifted *out) {
  *out = (dlg_sifted){dlg_arena_alloc(arena, DLG_FATBIN_HEADER + fatbin.size),
                      .size = DLG_FATBIN_HEADER};
  if (!out->fatbin) return dlg_no_memory();
  for (dlg_member member = {0}; dlg_next_member(fatbin, &member);) {
    const char *unsound = NULL;
    if (needs_a_look(&member, device)) DLG_TRY(find_unsound(arena, &member, &unsound));
    if (unsound) {
      out->unsound = unsound;
      continue;
    }
    memcpy(out->fatbin + out->size, member.whole.data, member.whole.size);
    out->size += member.whole.size;
    out->has_ptx |= member.is_ptx;
  }
  dlg_write_fatbin_header(fatbin, out->fatbin, out->size);
  return DLGPU_OK;
}
