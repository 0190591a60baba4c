/* Takes out of a fatbin the cubins that may have the fault of base/recursion.h. */
#include "base/recursion.h"
#include "cuda/driver.h"

#include <limits.h>

typedef size_t zstd_unpack(void *to, size_t capacity, const void *from, size_t size);
typedef int lz4_unpack(const void *from, void *to, int size, int capacity);

static const char *unpacker_of(const dlg_member *member) {
  return member->packing == DLG_PACKED_BY_ZSTD ? "libzstd.so.1" : "liblz4.so.1";
}

/* Whether the system has the library for it, and that gave all the bytes. */
static bool unpack(const dlg_member *member, unsigned char *to) {
  bool is_zstd = member->packing == DLG_PACKED_BY_ZSTD;
  void *library = dlg_library_open(unpacker_of(member));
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

dlgpu_status dlg_cuda_check_cubin(dlg_arena *arena, dlg_bytes cubin) {
  const char *kernel;
  DLG_TRY(dlg_cubin_find_unsound(arena, cubin, &kernel));
  if (!kernel) return DLGPU_OK;
  return dlg_fail(
      DLGPU_ERR_UNSUPPORTED,
      "the kernel %s recurses, and NVIDIA's assembler has made code of it that can give "
      "wrong results; compile it with -Xptxas=--cloning=no, or load PTX",
      kernel);
}

static dlgpu_status check_member(dlg_arena *arena, const dlg_member *member) {
  dlg_bytes cubin = member->content;
  if (member->packing && dlg_max(cubin.size, member->unpacked_size) < INT_MAX) {
    unsigned char *plain = dlg_arena_alloc(arena, member->unpacked_size + 1);
    if (!plain) return dlg_no_memory();
    if (!unpack(member, plain))
      return dlg_fail(DLGPU_ERR_UNSUPPORTED,
                      "the fatbin's cubin must be checked for a fault of NVIDIA's assembler, and "
                      "%s is missing or cannot unpack it; make the fatbin with PTX, or without "
                      "-compress-all",
                      unpacker_of(member));
    cubin = (dlg_bytes){plain, member->unpacked_size};
  }
  if (dlg_is_whole_cubin(cubin)) return dlg_cuda_check_cubin(arena, cubin);
  return dlg_fail(DLGPU_ERR_UNSUPPORTED, "the fatbin's cubin is damaged, or in an unknown form");
}

static bool may_be_loaded(const dlg_member *member, const dlgpu_device *device) {
  int major = (int)member->arch / 10, minor = (int)member->arch % 10;
  return member->is_cubin &&
         (!member->arch || (major == device->compute_major && minor <= device->compute_minor));
}

dlgpu_status dlg_cuda_sift(dlg_arena *arena, dlg_bytes fatbin, const dlgpu_device *device,
                           dlg_sifted *out) {
  *out = (dlg_sifted){dlg_arena_alloc(arena, DLG_FATBIN_HEADER + fatbin.size),
                      .size = DLG_FATBIN_HEADER};
  if (!out->fatbin) return dlg_no_memory();
  for (dlg_member member = {0}; dlg_next_member(fatbin, &member);) {
    dlgpu_status status = may_be_loaded(&member, device) ? check_member(arena, &member) : DLGPU_OK;
    if (status == DLGPU_ERR_UNSUPPORTED) {
      out->objection = dlg_arena_string(arena, dlg_cause());
      if (!out->objection) return dlg_no_memory();
      continue;
    }
    DLG_TRY(status);
    memcpy(out->fatbin + out->size, member.whole.data, member.whole.size);
    out->size += member.whole.size;
    out->has_ptx |= member.is_ptx;
  }
  dlg_write_fatbin_header(fatbin, out->fatbin, out->size);
  return DLGPU_OK;
}
