#include "core/source/encoding.h"

#include "base/error.h"

static dlgpu_status normalise(dlg_arena *arena, const char *bytes, size_t size,
                              dlg_source_file *file) {
  if (memchr(bytes, '\0', size))
    return dlg_invalid("\"%s\" holds a NUL byte: it is a binary, UTF-32, or UTF-16 with no "
                       "byte-order mark; save it as UTF-8",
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
  bool is_big_endian = size >= 2 && !memcmp(bytes, "\xFE\xFF", 2);
  if (!is_big_endian && (size < 2 || memcmp(bytes, "\xFF\xFE", 2) != 0))
    return normalise(arena, bytes, size, file);
  /* Two bytes become at most three. */
  size_t length = size / 2 * 3;
  char *text = dlg_alloc(length);
  if (!text) return dlg_no_memory();
  dlgpu_status status =
      size >= 4 && dlg_utf16_to_utf8(bytes, size, is_big_endian, text, &length)
          ? normalise(arena, text, length, file)
          : dlg_invalid("\"%s\" is UTF-16 that is damaged or cut short, as it is when given as a C "
                        "string, or else the C library has no converter for it; give the file's "
                        "name instead, or save it as UTF-8",
                        file->name);
  dlg_release(text);
  return status;
}
