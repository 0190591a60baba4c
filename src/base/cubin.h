/* The layout of NVIDIA's two kinds of binary: a cubin, which is an ELF file, and a fatbin, which
 * holds cubins and PTX. Only a file that is whole may be taken apart. */
#ifndef DLG_CUBIN_H
#define DLG_CUBIN_H

#include "base/common.h"

#include <string.h>

typedef struct dlg_bytes {
  const unsigned char *data;
  size_t size;
} dlg_bytes;

static inline bool dlg_holds(dlg_bytes file, uint64_t offset, uint64_t size) {
  return offset <= file.size && size <= file.size - offset;
}

/* The caller has checked that the field is there. */
static inline uint64_t dlg_field(dlg_bytes file, uint64_t offset, size_t width) {
  uint64_t value = 0;
  memcpy(&value, file.data + offset, width);
  return value;
}

bool dlg_starts_as_cubin(dlg_bytes file);
bool dlg_is_whole_cubin(dlg_bytes file);
/* 90 for sm_90. */
unsigned dlg_cubin_arch(dlg_bytes cubin);
size_t dlg_cubin_sections(dlg_bytes cubin);
/* What follows `prefix` in the section's name, or NULL. A NUL must follow the file somewhere. */
const char *dlg_cubin_section_named(dlg_bytes cubin, size_t index, const char *prefix);
/* It is empty for a section that has no bytes in the file, as shared memory's has none. */
dlg_bytes dlg_cubin_section(dlg_bytes cubin, size_t index);

typedef struct dlg_member {
  dlg_bytes whole, content; /* with and without its header */
  bool is_ptx, is_cubin;
  enum { DLG_UNPACKED, DLG_PACKED_BY_LZ4, DLG_PACKED_BY_ZSTD } packing;
  unsigned arch;        /* 0 if the header is too short to tell */
  size_t unpacked_size; /* of what is packed */
} dlg_member;

enum { DLG_FATBIN_HEADER = 16 };

bool dlg_starts_as_fatbin(dlg_bytes file);
bool dlg_is_whole_fatbin(dlg_bytes file);
/* Moves on from `member`, which starts as all zeros. False after the last. */
bool dlg_next_member(dlg_bytes fatbin, dlg_member *member);
/* Writes the header of a fatbin like `model`, whose members follow it up to `size`. */
void dlg_write_fatbin_header(dlg_bytes model, unsigned char *fatbin, size_t size);

#endif
