/* Copies. Each public call describes its two ends and a rectangle; a plain copy has one row. */
#include "base/alloc.h"
#include "core/memory/host.h"
#include "core/queue/parts.h"

enum { BOUNCE_BYTES = 64 << 20 };

typedef struct end {
  const dlgpu_mem *mem; /* or NULL, for the host */
  const void *host;
} end;

/* An end once it has been checked. */
typedef struct side {
  dlg_place place;
  dlg_block *block;  /* NULL on the host */
  dlg_block *pinned; /* on the host, if it was given as a dlgpu_mem */
  size_t span;       /* from its first byte to its last */
} side;

static dlgpu_status copy_and_wait(dlgpu_stream *stream, end to, end from, dlgpu_rect rect);

static dlgpu_status measure(dlgpu_rect rect, size_t pitch, side *out) {
  out->place.pitch = pitch && rect.rows > 1 ? pitch : rect.width_bytes;
  if (pitch && pitch < rect.width_bytes)
    return dlg_invalid("its pitch of %zu bytes is less than the width of %zu", pitch,
                       rect.width_bytes);
  if (!rect.width_bytes || !rect.rows) return DLGPU_OK;
  if (rect.rows > 1 && rect.rows - 1 > (SIZE_MAX - rect.width_bytes) / out->place.pitch)
    return dlg_invalid("the rows reach past the end of any memory");
  out->span = (rect.rows - 1) * out->place.pitch + rect.width_bytes;
  return DLGPU_OK;
}

static dlgpu_status locate(end given, dlg_uses *uses, side *out) {
  if (!given.mem) {
    out->place.host = (void *)given.host;
    return given.host || !out->span ? DLGPU_OK : dlg_invalid("the host pointer is NULL");
  }
  if (dlg_is_null(*given.mem) && !out->span) return DLGPU_OK;
  dlg_block *block;
  DLG_TRY(dlg_uses_add(uses, *given.mem, &block));
  if (out->span > given.mem->size)
    return dlg_invalid("%zu bytes go past the end of its %llu", out->span,
                       (unsigned long long)given.mem->size);
  if (block->buffer.kind == DLG_BUFFER_PINNED) {
    out->pinned = block;
    out->place.host = (char *)block->buffer.host + given.mem->offset;
    return DLGPU_OK;
  }
  out->block = block;
  out->place.buffer = block->buffer.handle;
  out->place.offset = block->base + (size_t)given.mem->offset;
  return DLGPU_OK;
}

static dlgpu_status check_side(const char *role, end given, dlgpu_rect rect, size_t pitch,
                               dlg_uses *uses, side *out) {
  out->place = (dlg_place){0};
  out->block = out->pinned = NULL;
  out->span = 0;
  dlgpu_status status = measure(rect, pitch, out);
  if (status == DLGPU_OK) status = locate(given, uses, out);
  return status == DLGPU_OK ? DLGPU_OK : dlg_fail(status, "the %s: %s", role, dlg_cause());
}

static bool overlap(const side *a, const side *b, dlgpu_rect rect) {
  if (!a->block || !b->block) return false;
  if (!a->block->context->backend->has_addresses && a->place.buffer != b->place.buffer)
    return false;
  uint64_t first = a->place.buffer + a->place.offset, second = b->place.buffer + b->place.offset;
  if (first > second) return overlap(b, a, rect);
  uint64_t distance = second - first, pitch = a->place.pitch;
  if (distance >= a->span) return false;
  /* Rectangles of one pitch may lie side by side. */
  uint64_t across = distance % pitch;
  return pitch != b->place.pitch || across < rect.width_bytes ||
         (pitch - across < rect.width_bytes && distance / pitch + 1 < rect.rows);
}

static dlgpu_status bounce_part(dlgpu_stream *const streams[2], dlgpu_mem to, dlgpu_mem from,
                                dlgpu_rect part, void *host) {
  dlgpu_rect down = part, up = part;
  down.dst_pitch = up.src_pitch = 0;
  DLG_TRY(copy_and_wait(streams[1], (end){NULL, host}, (end){&from, NULL}, down));
  return copy_and_wait(streams[0], (end){&to, NULL}, (end){NULL, host}, up);
}

static dlgpu_mem rest_of(dlgpu_mem mem, size_t offset) {
  return dlgpu_slice(mem, offset, (size_t)mem.size - offset);
}

typedef struct bounce_buffer {
  dlg_postponed postponed;
  dlgpu_context *contexts[2];
  _Alignas(16) char bytes[];
} bounce_buffer;

/* After a failure, a copy may still be using it. This gives up a hold on each context. */
static void release_when_unused(void *argument) {
  bounce_buffer *buffer = argument;
  for (size_t i = 0; i < 2; i++) {
    if (dlg_wait_to_release(buffer->contexts[i], DLG_ALL_WORK)) continue;
    dlg_postpone(buffer->contexts[i], &buffer->postponed, release_when_unused, buffer);
    return;
  }
  dlg_context_release(buffer->contexts[0]);
  dlg_context_release(buffer->contexts[1]);
  dlg_release(buffer);
}

static void release_after_failure(bounce_buffer *buffer, dlgpu_stream *const streams[2]) {
  for (size_t i = 0; i < 2; i++) {
    buffer->contexts[i] = streams[i]->context;
    dlg_context_retain(buffer->contexts[i]);
  }
  release_when_unused(buffer);
}

/* Between contexts the bytes go through the host, a bounded part at a time. */
static dlgpu_status bounce(dlgpu_stream *const streams[2], dlgpu_mem to, dlgpu_mem from,
                           dlgpu_rect rect) {
  size_t width = dlg_min(rect.width_bytes, BOUNCE_BYTES),
         rows = dlg_min(rect.rows, BOUNCE_BYTES / width);
  bounce_buffer *buffer = dlg_resize(NULL, sizeof *buffer + width * rows);
  if (!buffer) return dlg_no_memory();
  dlgpu_status status = DLGPU_OK;
  for (size_t y = 0; y < rect.rows; y += rows)
    for (size_t x = 0; x < rect.width_bytes && status == DLGPU_OK; x += width) {
      dlgpu_rect part = rect;
      part.width_bytes = dlg_min(width, rect.width_bytes - x);
      part.rows = dlg_min(rows, rect.rows - y);
      status = bounce_part(streams, rest_of(to, y * rect.dst_pitch + x),
                           rest_of(from, y * rect.src_pitch + x), part, buffer->bytes);
    }
  if (status == DLGPU_OK)
    dlg_release(buffer);
  else
    release_after_failure(buffer, streams);
  return status;
}

/* NULL for plain host memory. */
static dlg_block *owner_of(const side *checked) {
  return checked->block ? checked->block : checked->pinned;
}

static bool is_foreign(const dlgpu_stream *stream, const side *checked) {
  return owner_of(checked) && owner_of(checked)->context != stream->context;
}

/* Pinned memory is as good as any host memory to the device of the other side. */
static dlgpu_status copy_with_pinned(dlgpu_stream *const streams[2], const end ends[2],
                                     const side sides[2], dlgpu_rect rect) {
  size_t host = sides[1].pinned != NULL;
  end plain[2] = {ends[0], ends[1]};
  plain[host] = (end){NULL, sides[host].place.host};
  DLG_TRY(dlg_stream_drain(streams[host]));
  return copy_and_wait(streams[!host], plain[0], plain[1], rect);
}

static DLG_NOINLINE dlgpu_status copy_across(dlgpu_stream *stream, const end ends[2],
                                             const side sides[2], dlgpu_rect rect) {
  size_t far = is_foreign(stream, &sides[1]);
  if (!ends[0].mem || !ends[1].mem || !owner_of(&sides[!far]) || is_foreign(stream, &sides[!far]))
    return dlg_invalid("the %s belongs to another context than the stream",
                       far ? "source" : "destination");
  DLG_TRY(dlg_check_stream(stream));
  if (!sides[0].span) return DLGPU_OK;
  dlgpu_context *other = owner_of(&sides[far])->context;
  dlgpu_stream *streams[2] = {stream, stream};
  streams[far] = other->stream;
  rect.dst_pitch = sides[0].place.pitch;
  rect.src_pitch = sides[1].place.pitch;
  dlgpu_status status = dlg_wait_for(other, dlg_block_past(owner_of(&sides[far])));
  if (status == DLGPU_OK)
    status = sides[0].pinned || sides[1].pinned ? copy_with_pinned(streams, ends, sides, rect)
                                                : bounce(streams, *ends[0].mem, *ends[1].mem, rect);
  /* The other context's loss must not be taken for this one's. */
  return status == DLGPU_ERR_DEVICE_LOST && atomic_load(&other->is_lost) &&
                 dlg_stream_drain(stream) == DLGPU_OK
             ? dlg_fail(DLGPU_ERR_DRIVER, "the other context's device is lost: %s", other->loss)
             : status;
}

/* So that a replay is refused once the pinned memory behind a plain address has been freed. */
static DLG_NOINLINE dlgpu_status track_pinned(dlgpu_context *context, const side *host,
                                              dlg_uses *uses) {
  dlg_block *block;
  uint64_t id =
      owner_of(host) ? 0 : dlg_host_block_around(context, DLG_BUFFER_PINNED, host->place.host);
  return id ? dlg_uses_add(uses, (dlgpu_mem){.id = id}, &block) : DLGPU_OK;
}

static dlgpu_status check_and_copy(dlgpu_stream *stream, const end ends[2], dlgpu_rect rect,
                                   bool wait, dlg_uses *uses) {
  side sides[2], *to = &sides[0], *from = &sides[1];
  DLG_TRY(check_side("destination", ends[0], rect, rect.dst_pitch, uses, to));
  DLG_TRY(check_side("source", ends[1], rect, rect.src_pitch, uses, from));
  if (is_foreign(stream, to) || is_foreign(stream, from))
    return copy_across(stream, ends, sides, rect);
  if (!to->span) return DLGPU_OK;
  if (!to->block && !from->block)
    return dlg_invalid("both sides are on the host: pinned memory is host memory");
  if (overlap(to, from, rect)) return dlg_invalid("the source and the destination overlap");
  if (stream->recording) DLG_TRY(track_pinned(stream->context, to->block ? from : to, uses));

  dlg_command command; /* an initialiser would clear the whole union */
  command.kind = DLG_COPY;
  command.copy = (dlg_copy){to->place, from->place, rect.width_bytes, rect.rows};
  if (to->span == from->span && to->span == rect.width_bytes * rect.rows) {
    command.copy.width = command.copy.to.pitch = command.copy.from.pitch = to->span;
    command.copy.rows = 1;
  }
  const char *name = !to->block ? "download" : !from->block ? "upload" : "device copy";
  if (dlg_needs_parts(stream, &command)) {
    DLG_TRY(dlg_submit_in_parts(stream, &command, uses, name));
    return wait ? dlg_stream_drain(stream) : DLGPU_OK;
  }
  return wait ? dlg_submit_and_wait(stream, &command, uses, name)
              : dlg_submit(stream, &command, uses, name);
}

static dlgpu_status pin_and_copy(dlgpu_stream *stream, end to, end from, dlgpu_rect rect,
                                 bool wait) {
  dlg_block *blocks[2];
  dlg_uses uses = {.blocks = blocks};
  dlgpu_status status = check_and_copy(stream, (const end[]){to, from}, rect, wait, &uses);
  dlg_uses_release(&uses);
  return status;
}

/* One leg of a copy between contexts. */
static dlgpu_status copy_and_wait(dlgpu_stream *stream, end to, end from, dlgpu_rect rect) {
  DLG_TRY(dlg_check_stream(stream));
  return pin_and_copy(stream, to, from, rect, true);
}

static dlgpu_status copy(dlgpu_stream *stream, end to, end from, dlgpu_rect rect, bool wait) {
  DLG_TRY(wait ? dlg_check_stream(stream) : dlg_check_queue(stream));
  DLG_TRY(dlg_inject(stream->context, DLG_CALL_COPY));
  for (size_t i = 0; i < DLG_COUNT(rect.reserved); i++)
    if (rect.reserved[i]) return dlg_invalid("the rectangle's reserved fields are not zero");
  return pin_and_copy(stream, to, from, rect, wait);
}

static dlgpu_rect one_row(size_t size) {
  return (dlgpu_rect){.width_bytes = size, .rows = 1};
}

static end on_host(const void *host) {
  return (end){NULL, host};
}

static end on_device(const dlgpu_mem *mem) {
  return (end){mem, NULL};
}

/* A small copy takes only microseconds, of which the checks for rectangles and other contexts would
 * be a twentieth. This takes what plainly needs none of them, and leaves the rest and every message
 * to the general way. */
static dlgpu_status copy_row_and_wait(dlgpu_stream *stream, const dlgpu_mem *mem, const void *host,
                                      size_t size, bool is_upload) {
  dlg_block *block = NULL;
  dlg_uses uses = {.blocks = &(dlg_block *){NULL}};
  bool is_plain = stream && !dlg_forked() && !stream->recording && host && size &&
                  size <= mem->size &&
                  !atomic_load_explicit(&stream->context->must_admit, memory_order_relaxed) &&
                  dlg_uses_add(&uses, *mem, &block) == DLGPU_OK &&
                  block->context == stream->context && !block->buffer.host;
  if (!is_plain) {
    dlg_uses_release(&uses);
    return is_upload ? copy(stream, on_device(mem), on_host(host), one_row(size), true)
                     : copy(stream, on_host(host), on_device(mem), one_row(size), true);
  }
  const dlg_place here = {.host = (void *)host, .pitch = size},
                  there = {NULL, block->buffer.handle, block->base + (size_t)mem->offset, size};
  dlg_command command;
  command.kind = DLG_COPY;
  command.copy = (dlg_copy){is_upload ? there : here, is_upload ? here : there, size, 1};
  dlgpu_status status =
      dlg_submit_and_wait(stream, &command, &uses, is_upload ? "upload" : "download");
  dlg_uses_release(&uses);
  return status;
}

dlgpu_status dlgpu_memcpy_htod(dlgpu_stream *stream, dlgpu_mem dst, const void *src, size_t size) {
  return dlg_finish_work(__func__, stream, copy_row_and_wait(stream, &dst, src, size, true));
}

dlgpu_status dlgpu_memcpy_dtoh(dlgpu_stream *stream, void *dst, dlgpu_mem src, size_t size) {
  return dlg_finish_work(__func__, stream, copy_row_and_wait(stream, &src, dst, size, false));
}

dlgpu_status dlgpu_memcpy_htod_async(dlgpu_stream *stream, dlgpu_mem dst, const void *src,
                                     size_t size) {
  return dlg_finish_work(__func__, stream,
                         copy(stream, on_device(&dst), on_host(src), one_row(size), false));
}

dlgpu_status dlgpu_memcpy_dtoh_async(dlgpu_stream *stream, void *dst, dlgpu_mem src, size_t size) {
  return dlg_finish_work(__func__, stream,
                         copy(stream, on_host(dst), on_device(&src), one_row(size), false));
}

dlgpu_status dlgpu_memcpy_dtod(dlgpu_stream *stream, dlgpu_mem dst, dlgpu_mem src, size_t size) {
  return dlg_finish_work(__func__, stream,
                         copy(stream, on_device(&dst), on_device(&src), one_row(size), false));
}

dlgpu_status dlgpu_memcpy2d_htod(dlgpu_stream *stream, dlgpu_mem dst, const void *src,
                                 dlgpu_rect rect) {
  return dlg_finish_work(__func__, stream, copy(stream, on_device(&dst), on_host(src), rect, true));
}

dlgpu_status dlgpu_memcpy2d_dtoh(dlgpu_stream *stream, void *dst, dlgpu_mem src, dlgpu_rect rect) {
  return dlg_finish_work(__func__, stream, copy(stream, on_host(dst), on_device(&src), rect, true));
}

dlgpu_status dlgpu_memcpy2d_htod_async(dlgpu_stream *stream, dlgpu_mem dst, const void *src,
                                       dlgpu_rect rect) {
  return dlg_finish_work(__func__, stream,
                         copy(stream, on_device(&dst), on_host(src), rect, false));
}

dlgpu_status dlgpu_memcpy2d_dtoh_async(dlgpu_stream *stream, void *dst, dlgpu_mem src,
                                       dlgpu_rect rect) {
  return dlg_finish_work(__func__, stream,
                         copy(stream, on_host(dst), on_device(&src), rect, false));
}

dlgpu_status dlgpu_memcpy2d_dtod(dlgpu_stream *stream, dlgpu_mem dst, dlgpu_mem src,
                                 dlgpu_rect rect) {
  return dlg_finish_work(__func__, stream,
                         copy(stream, on_device(&dst), on_device(&src), rect, false));
}
