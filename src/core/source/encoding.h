/* Source text as people save it, turned into the one form that the rest of the library reads. */
#ifndef DLG_ENCODING_H
#define DLG_ENCODING_H

#include "lang/lang.h"

/* Sets the file's text and length: without a byte-order mark, not UTF-16, and with every line, the
 * last too, ending in LF. Other bytes are kept, so Latin-1 and UTF-8 both pass. */
dlgpu_status dlg_decode_source(dlg_arena *arena, const char *bytes, size_t size,
                               dlg_source_file *file);

#endif
