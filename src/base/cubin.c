#include "base/cubin.h"

#include "base/text.h"

enum { ELF_HEADER = 64, SECTION_HEADER = 64, SEGMENT_HEADER = 56, MEMBER_HEADER = 16 };

bool dlg_starts_as_cubin(dlg_bytes file) {
  return dlg_holds(file, 0, 4) && !memcmp(file.data, "\177ELF", 4);
}

unsigned dlg_cubin_arch(dlg_bytes cubin) {
  enum { ABI_VERSION = 8, FLAGS = 48 };
  return cubin.data[FLAGS + (cubin.data[ABI_VERSION] >= 8)];
}

size_t dlg_cubin_sections(dlg_bytes cubin) {
  return (size_t)dlg_field(cubin, 60, 2);
}

typedef struct section {
  uint64_t name, type, offset, size;
} section;

static section section_at(dlg_bytes cubin, uint64_t index) {
  uint64_t at = dlg_field(cubin, 40, 8) + index * SECTION_HEADER;
  return (section){dlg_field(cubin, at, 4), dlg_field(cubin, at + 4, 4),
                   dlg_field(cubin, at + 24, 8), dlg_field(cubin, at + 32, 8)};
}

static uint64_t index_of_names(dlg_bytes cubin) {
  return dlg_field(cubin, 62, 2);
}

static bool is_whole_section(dlg_bytes file, section each) {
  enum { NOBITS = 8, FIRST_OF_NVIDIA = 0x70000000 };
  /* Shared memory has sections of these types. The first of NVIDIA's own is that of attributes. */
  bool may_be_empty = each.type == NOBITS || each.type > FIRST_OF_NVIDIA;
  return dlg_holds(file, section_at(file, index_of_names(file)).offset, each.name) &&
         (may_be_empty || dlg_holds(file, each.offset, each.size));
}

bool dlg_is_whole_cubin(dlg_bytes file) {
  if (!dlg_starts_as_cubin(file) || !dlg_holds(file, 0, ELF_HEADER)) return false;
  size_t count = dlg_cubin_sections(file);
  if (index_of_names(file) >= count || dlg_field(file, 58, 2) != SECTION_HEADER ||
      !dlg_holds(file, dlg_field(file, 40, 8), count * SECTION_HEADER) ||
      !dlg_holds(file, dlg_field(file, 32, 8), dlg_field(file, 56, 2) * SEGMENT_HEADER))
    return false;
  for (size_t i = 0; i < count; i++)
    if (!is_whole_section(file, section_at(file, i))) return false;
  return true;
}

const char *dlg_cubin_section_named(dlg_bytes cubin, size_t index, const char *prefix) {
  const char *names = (const char *)cubin.data + section_at(cubin, index_of_names(cubin)).offset;
  const char *name = names + section_at(cubin, index).name;
  return dlg_starts_with(name, prefix) ? name + strlen(prefix) : NULL;
}

dlg_bytes dlg_cubin_section(dlg_bytes cubin, size_t index) {
  section found = section_at(cubin, index);
  return dlg_holds(cubin, found.offset, found.size)
             ? (dlg_bytes){cubin.data + found.offset, (size_t)found.size}
             : (dlg_bytes){0};
}

bool dlg_starts_as_fatbin(dlg_bytes file) {
  return dlg_holds(file, 0, 4) && dlg_field(file, 0, 4) == 0xBA55ED50;
}

/* The header gives its own size and that of the rest, and so does each member's. */
static dlg_bytes members_of(dlg_bytes fatbin) {
  return (dlg_bytes){fatbin.data + dlg_field(fatbin, 6, 2), (size_t)dlg_field(fatbin, 8, 8)};
}

bool dlg_is_whole_fatbin(dlg_bytes file) {
  if (!dlg_holds(file, 0, DLG_FATBIN_HEADER) ||
      !dlg_holds(file, dlg_field(file, 6, 2), dlg_field(file, 8, 8)))
    return false;
  dlg_bytes members = members_of(file);
  uint64_t at = 0;
  while (dlg_holds(members, at, MEMBER_HEADER)) {
    uint64_t header = dlg_field(members, at + 4, 4), content = dlg_field(members, at + 8, 8);
    if (header < MEMBER_HEADER || !dlg_holds(members, at + header, content)) return false;
    at += header + content;
  }
  return at && at == members.size;
}

static void read_packing(dlg_member *member) {
  enum { LZ4 = 0x2000, ZSTD = 0x8000 };
  uint64_t flags = dlg_field(member->whole, 40, 8);
  if (!(flags & (LZ4 | ZSTD))) return;
  member->packing = flags & ZSTD ? DLG_PACKED_BY_ZSTD : DLG_PACKED_BY_LZ4;
  member->content.size = dlg_min(member->content.size, (size_t)dlg_field(member->whole, 16, 4));
  member->unpacked_size = (size_t)dlg_field(member->whole, 56, 8);
}

bool dlg_next_member(dlg_bytes fatbin, dlg_member *member) {
  enum { PTX = 1, CUBIN = 2, FULL_HEADER = 64 };
  dlg_bytes members = members_of(fatbin);
  size_t at =
      member->whole.size ? (size_t)(member->whole.data - members.data) + member->whole.size : 0;
  if (at == members.size) return false;
  size_t header = (size_t)dlg_field(members, at + 4, 4);
  dlg_bytes content = {members.data + at + header, (size_t)dlg_field(members, at + 8, 8)};
  *member = (dlg_member){.whole = {members.data + at, header + content.size},
                         .content = content,
                         .is_ptx = dlg_field(members, at, 2) == PTX,
                         .is_cubin = dlg_field(members, at, 2) == CUBIN};
  if (header < FULL_HEADER) return true;
  member->arch = (unsigned)dlg_field(member->whole, 28, 4);
  read_packing(member);
  return true;
}

void dlg_write_fatbin_header(dlg_bytes model, unsigned char *fatbin, size_t size) {
  const uint64_t fields[] = {dlg_field(model, 0, 6) | (uint64_t)DLG_FATBIN_HEADER << 48,
                             size - DLG_FATBIN_HEADER};
  memcpy(fatbin, fields, sizeof fields);
}
