/* What this machine's processor can do. */
#ifndef DLG_PROCESSOR_H
#define DLG_PROCESSOR_H

#include <stddef.h>

/* Its widest vectors: 64 bytes with AVX-512, 32 with AVX2 and fused multiply-add, and else 16. */
size_t dlg_vector_bytes(void);

#endif
