/* Device memory, copies and fills.
 *
 * Misuse is DLGPU_ERR_INVALID, never a crash: a dlgpu_mem that was freed, is too short or belongs
 * to another context. A size of 0 is valid everywhere. */
#ifndef DLGPU_MEMORY_H
#define DLGPU_MEMORY_H

#include "context.h"

/* A range of one allocation, passed by value. All zero is the null pointer. Its size may be read;
 * make the rest only with the calls below. */
typedef struct dlgpu_mem {
  uint64_t id, offset, size;
} dlgpu_mem;

/* The shape of a 2D copy. A pitch is the bytes from one row to the next; 0 means width_bytes. */
typedef struct dlgpu_rect {
  size_t width_bytes, rows, dst_pitch, src_pitch;
  size_t reserved[4]; /* must be zero */
} dlgpu_rect;

typedef enum dlgpu_memory_stat {
  DLGPU_MEMORY_IN_USE,     /* asked of dlgpu_malloc itself on this context, and not yet freed */
  DLGPU_MEMORY_PEAK,       /* the most that has been in use */
  DLGPU_MEMORY_POOLED,     /* freed, and kept for reuse */
  DLGPU_MEMORY_DEVICE_FREE /* the driver's figure; OpenCL has none, so there it is the device's
                              memory less what is in use or pooled */
} dlgpu_memory_stat;

/* The contents are undefined. A size of 0 gives the null pointer. Fails with DLGPU_ERR_LIMIT past
 * the device's max_allocation; fails with DLGPU_ERR_OUT_OF_MEMORY only after waiting for the
 * pool's memory and giving it back. Some OpenCL drivers run out only at the first use. */
DLGPU_API dlgpu_status dlgpu_malloc(dlgpu_context *context, size_t size, dlgpu_mem *out);

/* Memory for the host, at *host, and for kernels. The host may touch it from now, or from a
 * synchronize, event, blocking copy or callback that follows every use, until the next use is
 * queued. Here and below, `host` may be NULL: dlgpu_mem_host gives the same. */
DLGPU_API dlgpu_status dlgpu_malloc_managed(dlgpu_context *context, size_t size, dlgpu_mem *out,
                                            void **host);

/* Host memory, at *host, that copies at full speed and lets asynchronous copies overlap. *out is
 * for dlgpu_free and dlgpu_memcpy_dtod; kernels and fills refuse it. */
DLGPU_API dlgpu_status dlgpu_malloc_pinned(dlgpu_context *context, size_t size, dlgpu_mem *out,
                                           void **host);

/* Where the host finds pinned or managed memory, or a slice of it. NULL for any other. */
DLGPU_API void *dlgpu_mem_host(dlgpu_mem mem);

/* The address at which kernels see device memory, managed memory, a program's variable or a slice
 * of one, to be stored in memory or in a struct argument. For managed memory it is the host's
 * pointer. From now on the memory is safe for any kernel of its context to reach that way, so this
 * may wait for its previous user; it will not be pooled, and dlgpu_free waits for all of the
 * context's streams. Fails with DLGPU_ERR_UNSUPPORTED for pinned memory, and on OpenCL for wrapped
 * memory and without DLGPU_OPTION_ADDRESSES. There, launching a kernel that may follow a stored
 * pointer is a use of all of the context's managed memory. */
DLGPU_API dlgpu_status dlgpu_mem_address(dlgpu_mem mem, uint64_t *address);

/* Frees any of the three, or wrapped memory; refuses a slice. It is safe while queued work of its
 * context uses the memory, also by its host address. It waits for that work only where memory goes
 * back to the driver instead of the pool. */
DLGPU_API dlgpu_status dlgpu_free(dlgpu_mem mem);

/* A part of `mem`, which may be empty. Out of range, it is a value that every call refuses. */
DLGPU_API dlgpu_mem dlgpu_slice(dlgpu_mem mem, size_t offset, size_t size);

/* One of the context's figures, in bytes. */
DLGPU_API dlgpu_status dlgpu_memory_query(dlgpu_context *context, dlgpu_memory_stat stat,
                                          uint64_t *bytes);

/* Gives the pool's memory back to the driver, waiting for work that still uses it. */
DLGPU_API dlgpu_status dlgpu_memory_trim(dlgpu_context *context);

/* Copies are ordered on the stream. A host address is taken on trust, as memcpy takes it. These two
 * return with the copy complete. */
DLGPU_API dlgpu_status dlgpu_memcpy_htod(dlgpu_stream *stream, dlgpu_mem dst, const void *src,
                                         size_t size);
DLGPU_API dlgpu_status dlgpu_memcpy_dtoh(dlgpu_stream *stream, void *dst, dlgpu_mem src,
                                         size_t size);

/* These only queue the copy: leave the host memory alone, and alive, until it is done. With memory
 * that is not pinned a driver may wait all the same. */
DLGPU_API dlgpu_status dlgpu_memcpy_htod_async(dlgpu_stream *stream, dlgpu_mem dst, const void *src,
                                               size_t size);
DLGPU_API dlgpu_status dlgpu_memcpy_dtoh_async(dlgpu_stream *stream, void *dst, dlgpu_mem src,
                                               size_t size);

/* Queues a copy between ranges that do not overlap. One side may be pinned memory, which makes this
 * the checked form of the two above. One side may belong to another context, of any back end: then
 * the call waits for that context's work on the memory, and returns with the copy complete. */
DLGPU_API dlgpu_status dlgpu_memcpy_dtod(dlgpu_stream *stream, dlgpu_mem dst, dlgpu_mem src,
                                         size_t size);

/* The same for rows of bytes: the first two return with the copy complete. */
DLGPU_API dlgpu_status dlgpu_memcpy2d_htod(dlgpu_stream *stream, dlgpu_mem dst, const void *src,
                                           dlgpu_rect rect);
DLGPU_API dlgpu_status dlgpu_memcpy2d_dtoh(dlgpu_stream *stream, void *dst, dlgpu_mem src,
                                           dlgpu_rect rect);
DLGPU_API dlgpu_status dlgpu_memcpy2d_htod_async(dlgpu_stream *stream, dlgpu_mem dst,
                                                 const void *src, dlgpu_rect rect);
DLGPU_API dlgpu_status dlgpu_memcpy2d_dtoh_async(dlgpu_stream *stream, void *dst, dlgpu_mem src,
                                                 dlgpu_rect rect);

/* As dlgpu_memcpy_dtod. Within one allocation, the spans from first byte to last may overlap only
 * if the pitches are equal and no byte is in both rectangles. */
DLGPU_API dlgpu_status dlgpu_memcpy2d_dtod(dlgpu_stream *stream, dlgpu_mem dst, dlgpu_mem src,
                                           dlgpu_rect rect);

/* Queues setting the first `size` bytes of dst to the low 8 bits of `byte`. */
DLGPU_API dlgpu_status dlgpu_memset(dlgpu_stream *stream, dlgpu_mem dst, int byte, size_t size);

/* Queues repeating a pattern of 1, 2, 4, 8 or 16 bytes over all of dst, whose offset and size must
 * be multiples of that. The pattern is copied at once. */
DLGPU_API dlgpu_status dlgpu_fill(dlgpu_stream *stream, dlgpu_mem dst, const void *pattern,
                                  size_t pattern_size);

#endif
