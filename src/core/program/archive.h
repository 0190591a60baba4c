/* An image as bytes, sealed with its key and a checksum: drivers crash on damaged code. */
#ifndef DLG_ARCHIVE_H
#define DLG_ARCHIVE_H

#include "base/image.h"
#include "base/sha256.h"
#include "base/text.h"

void dlg_archive_write(const dlg_image *image, const dlg_digest *key, dlg_text *out);
/* Whether the bytes are a whole archive with that key. If not, the image is left empty. */
bool dlg_archive_read(const char *bytes, size_t size, const dlg_digest *key, dlg_image *image);

#endif
