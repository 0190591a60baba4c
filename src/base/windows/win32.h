/* What the files of this folder share. Text is UTF-8 on our side, whatever the program's code page,
 * and UTF-16 on the system's. */
#ifndef DLG_WIN32_H
#define DLG_WIN32_H

#include "base/error.h"

#define WIN32_LEAN_AND_MEAN
#include <windows.h>

/* With 32 bits the drivers' functions would be __stdcall, which our tables do not say. */
_Static_assert(sizeof(void *) == 8, "dlgpu needs 64-bit Windows");

enum { DLG_WIDE_CAPACITY = 4096 };

typedef struct dlg_wide {
  wchar_t text[DLG_WIDE_CAPACITY];
} dlg_wide;

/* On false, GetLastError() says why. */
bool dlg_widen(const char *text, dlg_wide *out);
/* The same, made absolute, and marked so that MAX_PATH does not hold for it if it is longer. */
bool dlg_widen_path(const char *path, dlg_wide *out);
void dlg_text_add_wide(dlg_text *out, const wchar_t *text);
/* The same without that mark. */
void dlg_text_add_wide_path(dlg_text *out, const wchar_t *path);
/* Releases the text for a copy that lasts as long as the process. NULL if it is empty. */
const char *dlg_text_keep(dlg_text *text);
/* The file of a DLL or, with NULL, of the program. */
void dlg_text_add_module(dlg_text *out, HMODULE module);
/* Makes the system's sentence for an error the cause. */
void dlg_note_system_error(DWORD error);
/* Whether a file that gave this error may be there all the same. */
bool dlg_leaves_doubt(DWORD error);

/* Makes a new file that only this user may open, or gives INVALID_HANDLE_VALUE. */
HANDLE dlg_create_private(const wchar_t *path);
bool dlg_is_ours(HANDLE file);

#endif
