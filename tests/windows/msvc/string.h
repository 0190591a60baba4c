/* Stands in for Microsoft's, which cannot be had here. */
#include <stddef.h>

#ifdef __cplusplus
extern "C"
#endif
    void *
    memcpy(void *to, const void *from, size_t size);
