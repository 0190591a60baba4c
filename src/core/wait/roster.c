#include "core/wait/roster.h"

#include "base/alloc.h"

enum { SEATS_WITH_BITS = 63, FIRST_CAPACITY = SEATS_WITH_BITS + 1 };

/* The values of a stream's `worked_at` that are no times. It takes and leaves the first only under
 * the lock, and no stamp changes the others. */
#define NOT_LISTED 0
#define ALWAYS_BUSY (UINT64_MAX - 1)
#define REMOVED UINT64_MAX

typedef struct dlg_seat {
  dlgpu_stream *stream;
  uint32_t next_vacant; /* among those without a bit; 0 ends the list */
} dlg_seat;

void dlg_roster_init(dlg_roster *roster) {
  dlg_mutex_init(&roster->lock);
  dlg_list_init(&roster->busy);
}

void dlg_roster_release(dlg_roster *roster) {
  dlg_release(roster->seats);
}

static uint32_t seat_of_lowest(uint64_t bits) {
  return (uint32_t)__builtin_ctzll(bits) + 1;
}

static dlgpu_status add_seat(dlg_roster *roster) {
  if (roster->last_seat + 1 >= roster->capacity) {
    uint32_t capacity = roster->capacity ? 2 * roster->capacity : FIRST_CAPACITY;
    dlg_seat *seats = dlg_resize(roster->seats, capacity * sizeof *seats);
    if (!seats) return dlg_no_memory();
    roster->seats = seats;
    roster->capacity = capacity;
  }
  roster->seats[++roster->last_seat] = (dlg_seat){0};
  return DLGPU_OK;
}

static dlgpu_status take_seat(dlg_roster *roster, dlgpu_stream *stream) {
  uint64_t vacant = ~(roster->bits_taken | DLG_CROWD_BIT);
  uint32_t seat = vacant                 ? seat_of_lowest(vacant)
                  : roster->first_vacant ? roster->first_vacant
                                         : roster->last_seat + 1;
  if (seat > roster->last_seat) DLG_TRY(add_seat(roster));
  if (!vacant) roster->first_vacant = roster->seats[seat].next_vacant;
  stream->seat = seat;
  stream->own_bit = vacant & -vacant;
  roster->bits_taken |= stream->own_bit;
  roster->seats[seat].stream = stream;
  return DLGPU_OK;
}

dlgpu_status dlg_roster_add(dlgpu_stream *stream) {
  dlg_roster *roster = &stream->context->roster;
  stream->busy.stream = stream;
  dlg_lock(&roster->lock);
  dlgpu_status status = take_seat(roster, stream);
  dlg_unlock(&roster->lock);
  return status;
}

void dlg_roster_remove(dlgpu_stream *stream) {
  dlg_roster *roster = &stream->context->roster;
  dlg_lock(&roster->lock);
  atomic_store(&stream->worked_at, REMOVED);
  dlg_list_remove(&stream->busy.link);
  roster->bits_taken &= ~stream->own_bit;
  roster->seats[stream->seat] = (dlg_seat){NULL, roster->first_vacant};
  if (!stream->own_bit) roster->first_vacant = stream->seat;
  dlg_unlock(&roster->lock);
}

static DLG_NOINLINE void list_as_busy(dlgpu_stream *stream, uint64_t now) {
  dlg_roster *roster = &stream->context->roster;
  dlg_lock(&roster->lock);
  if (atomic_load(&stream->worked_at) == NOT_LISTED) {
    dlg_list_append(&roster->busy, &stream->busy.link);
    atomic_store(&stream->worked_at, now);
  }
  dlg_unlock(&roster->lock);
}

void dlg_roster_note_work(dlgpu_stream *stream, uint64_t now) {
  for (uint64_t seen; (seen = atomic_load(&stream->worked_at)) < now;) {
    if (seen == NOT_LISTED)
      list_as_busy(stream, now);
    else if (atomic_compare_exchange_weak(&stream->worked_at, &seen, now))
      return;
  }
}

void dlg_stream_expose(dlgpu_stream *stream) {
  dlg_roster_note_work(stream, ALWAYS_BUSY);
}

static dlgpu_status first_failure(dlgpu_status earlier, dlgpu_status later) {
  return earlier == DLGPU_OK ? later : earlier;
}

/* Called under the lock, and returns without it. */
static dlgpu_status unlock_and_visit(dlgpu_stream *stream, dlg_visit visit, void *user) {
  atomic_fetch_add(&stream->holds, 1);
  dlg_unlock(&stream->context->roster.lock);
  dlgpu_status status = visit(stream, user);
  dlg_stream_release(stream);
  return status;
}

static bool has_finished(const dlgpu_stream *stream, uint64_t time) {
  uint64_t worked_at = atomic_load(&stream->worked_at);
  return atomic_load(&stream->finished_at) > (worked_at < time ? worked_at : time);
}

dlgpu_status dlg_visit_seat(dlgpu_context *context, uint32_t seat, uint64_t time, dlg_visit visit,
                            void *user) {
  dlg_lock(&context->roster.lock);
  dlgpu_stream *stream = context->roster.seats[seat].stream;
  if (stream && !has_finished(stream, time)) return unlock_and_visit(stream, visit, user);
  dlg_unlock(&context->roster.lock);
  return DLGPU_OK;
}

/* A stream stays listed while it has callbacks to run or managed memory to hand back. Whoever adds
 * one of those also stamps the stream. So if another thread does that meanwhile, either this sees
 * it, or the exchange fails, or the stamp lists the stream anew. */
static bool unlist_if_idle(dlgpu_stream *stream) {
  uint64_t worked_at = atomic_load(&stream->worked_at);
  bool is_idle = atomic_load(&stream->finished_at) > worked_at &&
                 !atomic_load(&stream->held_count) &&
                 !atomic_load(&stream->callbacks[DLG_FREE_CALL].pending) &&
                 !atomic_load(&stream->callbacks[DLG_GATED_CALL].pending) &&
                 atomic_compare_exchange_strong(&stream->worked_at, &worked_at, NOT_LISTED);
  if (is_idle) dlg_list_remove(&stream->busy.link);
  return is_idle;
}

/* It goes from the newest to the oldest, so that streams which join meanwhile cannot prolong it. */
static dlgpu_status each_busy_stream(dlg_roster *roster, dlg_visit visit, void *user) {
  dlgpu_status status = DLGPU_OK;
  dlg_busy_entry mark = {0};
  dlg_lock(&roster->lock);
  for (dlg_link *link = roster->busy.previous, *older; link != &roster->busy; link = older) {
    dlgpu_stream *stream = DLG_ITEM(link, dlg_busy_entry, link)->stream;
    older = link->previous;
    if (!stream || unlist_if_idle(stream)) continue;
    dlg_list_append(link, &mark.link);
    status = first_failure(status, unlock_and_visit(stream, visit, user));
    dlg_lock(&roster->lock);
    older = mark.link.previous;
    dlg_list_remove(&mark.link);
  }
  dlg_unlock(&roster->lock);
  return status;
}

dlgpu_status dlg_each_stream(dlgpu_context *context, dlg_past work, dlg_visit visit, void *user) {
  if (work.time == DLG_ALL_WORK.time) return each_busy_stream(&context->roster, visit, user);
  dlgpu_status status = DLGPU_OK;
  for (uint64_t bits = work.streams & ~DLG_CROWD_BIT; bits; bits &= bits - 1)
    status = first_failure(status,
                           dlg_visit_seat(context, seat_of_lowest(bits), work.time, visit, user));
  for (uint32_t i = 0; work.crowd && i < work.crowd->capacity; i++) {
    uint32_t seat = atomic_load(&work.crowd->seats[i]);
    if (seat) status = first_failure(status, dlg_visit_seat(context, seat, work.time, visit, user));
  }
  return status;
}

void dlg_every_stream(dlgpu_context *context, dlg_visit visit, void *user) {
  dlg_roster *roster = &context->roster;
  dlg_lock(&roster->lock);
  for (uint32_t seat = 1; seat <= roster->last_seat; seat++) {
    if (!roster->seats[seat].stream) continue;
    unlock_and_visit(roster->seats[seat].stream, visit, user);
    dlg_lock(&roster->lock);
  }
  dlg_unlock(&roster->lock);
}
