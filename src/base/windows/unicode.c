#include "base/alloc.h"
#include "base/windows/win32.h"

#include <stdlib.h>
#include <wchar.h>

static const wchar_t LONG_MARK[] = L"\\\\?\\", LONG_SHARE_MARK[] = L"\\\\?\\UNC\\";

static bool starts_with(const wchar_t *text, const wchar_t *prefix) {
  return wcsncmp(text, prefix, wcslen(prefix)) == 0;
}

bool dlg_widen(const char *text, dlg_wide *out) {
  return MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, text, -1, out->text, DLG_WIDE_CAPACITY);
}

bool dlg_widen_path(const char *path, dlg_wide *out) {
  /* A folder must leave room for a name of 8.3 characters. */
  enum { SHORT = MAX_PATH - 12, ROOM = DLG_WIDE_CAPACITY - DLG_COUNT(LONG_SHARE_MARK) };
  dlg_wide given;
  if (!dlg_widen(path, &given)) return false;
  DWORD length = GetFullPathNameW(given.text, ROOM, out->text, NULL);
  if (length >= ROOM) SetLastError(ERROR_FILENAME_EXCED_RANGE);
  if (!length || length >= ROOM) return false;
  if (length < SHORT || starts_with(out->text, LONG_MARK)) return true;

  bool is_share = starts_with(out->text, L"\\\\");
  const wchar_t *mark = is_share ? LONG_SHARE_MARK : LONG_MARK;
  const wchar_t *rest = out->text + (is_share ? 2 : 0);
  wmemmove(out->text + wcslen(mark), rest, wcslen(rest) + 1);
  wmemcpy(out->text, mark, wcslen(mark));
  return true;
}

void dlg_text_add_wide(dlg_text *out, const wchar_t *text) {
  int size = WideCharToMultiByte(CP_UTF8, 0, text, -1, NULL, 0, NULL, NULL);
  char *narrow = dlg_alloc((size_t)size);
  if (narrow && WideCharToMultiByte(CP_UTF8, 0, text, -1, narrow, size, NULL, NULL))
    dlg_text_add(out, narrow);
  else
    out->failed = true;
  dlg_release(narrow);
}

bool dlg_utf16_to_utf8(const char *bytes, size_t size, bool is_big_endian, char *out,
                       size_t *length) {
  wchar_t *wide = size % 2 ? NULL : dlg_alloc(size);
  if (!wide) return false;
  if (is_big_endian)
    _swab((char *)bytes, (char *)wide, (int)size);
  else
    memcpy(wide, bytes, size);
  *length = (size_t)WideCharToMultiByte(CP_UTF8, WC_ERR_INVALID_CHARS, wide, (int)(size / 2), out,
                                        (int)*length, NULL, NULL);
  dlg_release(wide);
  return *length;
}

void dlg_text_add_wide_path(dlg_text *out, const wchar_t *path) {
  if (starts_with(path, LONG_SHARE_MARK)) {
    dlg_text_add(out, "\\\\");
    path += wcslen(LONG_SHARE_MARK);
  } else if (starts_with(path, LONG_MARK)) {
    path += wcslen(LONG_MARK);
  }
  dlg_text_add_wide(out, path);
}

const char *dlg_text_keep(dlg_text *text) {
  typedef struct kept {
    struct kept *next;
    char text[];
  } kept;
  static dlg_mutex lock = DLG_MUTEX_INIT;
  static kept *all; /* each text once, however often it is asked for */
  kept *found = NULL;
  if (text->length && !text->failed) {
    dlg_lock(&lock);
    for (found = all; found && strcmp(found->text, text->data) != 0;)
      found = found->next;
    if (!found && (found = dlg_alloc(sizeof *found + text->length + 1))) {
      memcpy(found->text, text->data, text->length);
      found->next = all;
      all = found;
    }
    dlg_unlock(&lock);
  }
  dlg_text_release(text);
  return found ? found->text : NULL;
}

void dlg_note_system_error(DWORD error) {
  wchar_t sentence[512];
  DWORD length = FormatMessageW(FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS |
                                    FORMAT_MESSAGE_MAX_WIDTH_MASK,
                                NULL, error, 0, sentence, DLG_COUNT(sentence), NULL);
  while (length && wcschr(L". \r\n", sentence[length - 1]))
    length--;
  sentence[length] = L'\0';
  dlg_text text = {0};
  dlg_text_add_wide(&text, sentence);
  dlg_note_cause("%s (Windows error %lu)", dlg_text_get(&text), error);
  dlg_text_release(&text);
}
