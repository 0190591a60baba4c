/* SHA-256 (FIPS 180-4), for cache keys and checksums. */
#ifndef DLG_SHA256_H
#define DLG_SHA256_H

#include "base/common.h"

typedef struct dlg_digest {
  unsigned char bytes[32];
} dlg_digest;

typedef struct dlg_sha256 {
  uint32_t state[8];
  uint64_t length;
  unsigned char block[64];
} dlg_sha256;

void dlg_sha256_start(dlg_sha256 *hash);
void dlg_sha256_add(dlg_sha256 *hash, const void *bytes, size_t size);
/* With its NUL, so that "ab", "c" and "a", "bc" differ. */
void dlg_sha256_add_string(dlg_sha256 *hash, const char *string);
dlg_digest dlg_sha256_finish(dlg_sha256 *hash);
dlg_digest dlg_sha256_of(const void *bytes, size_t size);

#endif
