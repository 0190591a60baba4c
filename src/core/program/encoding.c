#include "core/program/encoding.h"

#include "base/error.h"

static void add_utf8(dlg_text *text, uint32_t code) {
  static const unsigned char FIRST_BITS[] = {0x00, 0xC0, 0xE0, 0xF0};
  unsigned char bytes[4];
  size_t more = (size_t)(code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
  for (size_t i = more; i > 0; i--, code >>= 6)
    bytes[i] = (unsigned char)(0x80 | (code & 0x3F));
  bytes[0] = (unsigned char)(FIRST_BITS[more] | code);
  dlg_text_append(text, bytes, more + 1);
}

static void from_utf16(const unsigned char *bytes, size_t size, bool is_big_endian, dlg_text *out) {
  uint32_t high = 0;
  for (size_t i = 0; i + 1 < size; i += 2) {
    uint32_t unit = (uint32_t)bytes[i + !is_big_endian] << 8 | bytes[i + is_big_endian];
    bool is_high = unit >> 10 == 0xD800 >> 10, is_low = unit >> 10 == 0xDC00 >> 10;
    if (!is_high)
      add_utf8(out, high && is_low ? 0x10000 + ((high & 0x3FF) << 10 | (unit & 0x3FF)) : unit);
    high = is_high ? unit : 0;
  }
}

static dlgpu_status normalise(dlg_arena *arena, const char *bytes, size_t size,
                              dlg_source_file *file) {
  if (memchr(bytes, '\0', size))
    return dlg_invalid("\"%s\" holds a NUL byte: it is a binary or UTF-32, not source text",
                       file->name);
  size_t start = size >= 3 && !memcmp(bytes, "\xEF\xBB\xBF", 3) ? 3 : 0, length = 0;
  char *text = dlg_arena_alloc(arena, size + 2);
  if (!text) return dlg_no_memory();
  for (size_t i = start; i < size; i++) {
    bool ends_line = bytes[i] == '\r';
    text[length++] = (char)(ends_line ? '\n' : bytes[i]);
    i += ends_line && i + 1 < size && bytes[i + 1] == '\n';
  }
  if (!length || text[length - 1] != '\n') text[length++] = '\n';
  file->text = text;
  file->length = length;
  return DLGPU_OK;
}

dlgpu_status dlg_decode_source(dlg_arena *arena, const char *bytes, size_t size,
                               dlg_source_file *file) {
  /* Without a mark, the first character gives UTF-16 away: it is ASCII in any real source. */
  bool is_big_endian = size >= 2 && (!memcmp(bytes, "\xFE\xFF", 2) || (!bytes[0] && bytes[1]));
  bool is_little_endian = size >= 2 && (!memcmp(bytes, "\xFF\xFE", 2) || (bytes[0] && !bytes[1]));
  if (!is_big_endian && !is_little_endian) return normalise(arena, bytes, size, file);
  if (size % 2 || size < 4)
    return dlg_invalid("\"%s\" is UTF-16 that is cut short, as it is when given as a C string; "
                       "give the file's name instead, or save it as UTF-8",
                       file->name);
  dlg_text converted = {0};
  from_utf16((const unsigned char *)bytes, size, is_big_endian, &converted);
  dlgpu_status status = converted.failed
                            ? dlg_no_memory()
                            : normalise(arena, dlg_text_get(&converted), converted.length, file);
  dlg_text_release(&converted);
  return status;
}
