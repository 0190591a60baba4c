/* Compiled code as bytes, sealed with its key and a checksum: drivers crash on damaged code. */
#ifndef DLG_ARCHIVE_H
#define DLG_ARCHIVE_H

#include "base/compiled.h"
#include "base/sha256.h"
#include "base/text.h"

void dlg_archive_write(const dlg_compiled *compiled, const dlg_digest *key, dlg_text *out);
/* Whether the bytes are a whole archive with that key. If not, `compiled` is left empty. */
bool dlg_archive_read(const char *bytes, size_t size, const dlg_digest *key,
                      dlg_compiled *compiled);

#endif
