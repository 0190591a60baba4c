/* What this machine's processor can do. */
#ifndef DLG_PROCESSOR_H
#define DLG_PROCESSOR_H

#include <stddef.h>

/* Its widest vectors: 64 bytes with AVX-512, 32 with AVX2 and fused multiply-add, and else 16. */
size_t dlg_vector_bytes(void);

/* A memcpy that keeps its destination out of the caches, where the processor can do that. */
void dlg_copy_past_caches(char *to, const char *from, size_t size);

#endif
