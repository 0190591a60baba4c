#include "core/diagnostics/trace.h"

#include "base/alloc.h"
#include "base/log.h"
#include "base/settings.h"

#include <stdio.h>

enum { BUILD_TRACK = 1, COLLECT_EVERY = 256 };

typedef struct span {
  dlg_link link;
  void *start, *end;
  const char *category;
  size_t bytes;
  char name[];
} span;

static dlg_mutex lock = DLG_MUTEX_INIT;
static FILE *file;
static bool was_started;
static uint64_t origin_ns;
static atomic_uint last_track = BUILD_TRACK;

/* The length of the valid UTF-8 sequence at `c`, or 0. */
static size_t sequence_length(const unsigned char *c) {
  size_t length = *c < 0x80 ? 1 : *c < 0xC2 ? 0 : *c < 0xE0 ? 2 : *c < 0xF0 ? 3 : *c < 0xF5 ? 4 : 0;
  for (size_t i = 1; i < length; i++)
    if ((c[i] & 0xC0) != 0x80) return 0;
  bool is_overlong = (*c == 0xE0 && c[1] < 0xA0) || (*c == 0xF0 && c[1] < 0x90);
  bool is_no_character = (*c == 0xED && c[1] >= 0xA0) || (*c == 0xF4 && c[1] >= 0x90);
  return is_overlong || is_no_character ? 0 : length;
}

/* A byte that is not UTF-8 is taken for Latin-1. */
static void add_json_string(dlg_text *text, const char *string) {
  dlg_text_add(text, "\"");
  for (const unsigned char *c = (const unsigned char *)string; *c;) {
    size_t length = sequence_length(c);
    if (*c == '"' || *c == '\\')
      dlg_text_format(text, "\\%c", *c);
    else if (!length || *c < ' ')
      dlg_text_format(text, "\\u%04x", *c);
    else
      dlg_text_append(text, c, length);
    c += dlg_max(length, 1);
  }
  dlg_text_add(text, "\"");
}

static void add_track_name(dlg_text *text, unsigned track, const char *name) {
  dlg_text_format(
      text, "{\"ph\":\"M\",\"name\":\"thread_name\",\"pid\":%ld,\"tid\":%u,\"args\":{\"name\":",
      dlg_process_id(), track);
  add_json_string(text, name);
  dlg_text_add(text, "}}");
}

/* Microseconds, in integers: a float would follow the caller's locale. */
static void add_time(dlg_text *text, const char *key, uint64_t from_ns, uint64_t to_ns) {
  unsigned long long ns = to_ns > from_ns ? to_ns - from_ns : 0;
  dlg_text_format(text, ",\"%s\":%llu.%03llu", key, ns / 1000, ns % 1000);
}

static void add_span(dlg_text *text, unsigned track, const char *category, const char *name,
                     size_t bytes, uint64_t start_ns, uint64_t end_ns) {
  dlg_text_format(text,
                  ",\n{\"ph\":\"X\",\"cat\":\"%s\",\"pid\":%ld,\"tid\":%u,\"name\":", category,
                  dlg_process_id(), track);
  add_json_string(text, name);
  add_time(text, "ts", origin_ns, start_ns);
  add_time(text, "dur", start_ns, end_ns);
  if (bytes) dlg_text_format(text, ",\"args\":{\"bytes\":%zu}", bytes);
  dlg_text_add(text, "}");
}

/* Under the lock. What came after a write that went wrong would not be valid JSON. */
static void stop(void) {
  dlg_log(DLGPU_LOG_WARN, "the trace ends here: it cannot be written");
  fclose(file);
  file = NULL;
}

/* Closes the array, then steps back over the bracket for the next write. Consumes the text. */
static void write_locked(dlg_text *text) {
  static const char END[] = "\n]\n";
  if (file && text->length && !text->failed &&
      (fprintf(file, "%s%s", text->data, END) < 0 || fflush(file) != 0 ||
       fseek(file, -(long)strlen(END), SEEK_CUR) != 0))
    stop();
  dlg_text_release(text);
}

static void write_out(dlg_text *text) {
  dlg_lock(&lock);
  write_locked(text);
  dlg_unlock(&lock);
}

static void open_file(const char *path) {
  file = dlg_file_create(path);
  if (!file) {
    dlg_log(DLGPU_LOG_WARN, "the trace is off: cannot write \"%s\"", path);
    return;
  }
  origin_ns = dlg_now_ns();
  dlg_text text = {0};
  dlg_text_add(&text, "[\n");
  add_track_name(&text, BUILD_TRACK, "builds");
  if (text.failed) stop();
  write_locked(&text);
}

bool dlg_trace_start(void) {
  dlg_lock(&lock);
  const char *path = was_started ? NULL : dlg_setting_get(DLG_SETTING_TRACE);
  was_started = true;
  if (path) open_file(path);
  bool is_on = file;
  dlg_unlock(&lock);
  return is_on;
}

void dlg_trace_build(const char *name, uint64_t start_ns) {
  dlg_text text = {0};
  add_span(&text, BUILD_TRACK, "build", name, 0, start_ns, dlg_now_ns());
  write_out(&text);
}

void *dlg_trace_begin(dlgpu_stream *stream) {
  void *event = NULL;
  stream->context->backend->event_record(&stream->driver, DLG_EVENT_TIMED, &event);
  return event;
}

static void close_event(const dlgpu_stream *stream, void *event) {
  if (event) stream->context->backend->event_close(&stream->context->driver, event);
}

void dlg_trace_open_track(dlgpu_stream *stream) {
  const dlgpu_context *context = stream->context;
  dlg_track *track = &stream->track;
  dlg_list_init(&track->spans);
  if (!context->is_traced) return;
  track->id = atomic_fetch_add(&last_track, 1) + 1;
  track->anchor = dlg_trace_begin(stream);
  if (track->anchor) context->backend->event_finish(&context->driver, track->anchor);
  track->anchor_ns = dlg_now_ns();

  char name[128];
  snprintf(name, sizeof name, "stream %u on %s", track->id - BUILD_TRACK, dlg_info(context)->name);
  dlg_text text = {0};
  dlg_text_add(&text, ",\n");
  add_track_name(&text, track->id, name);
  write_out(&text);
}

/* Makes `event` the anchor. Each time is taken from the one before, because CUDA's are floats and
 * would lose their microseconds if all were measured from the first. */
static uint64_t advance(dlgpu_stream *stream, void *event) {
  const dlgpu_context *context = stream->context;
  dlg_track *track = &stream->track;
  double milliseconds = 0;
  if (track->anchor)
    context->backend->event_elapsed(&context->driver, track->anchor, event, &milliseconds);
  close_event(stream, track->anchor);
  track->anchor = event;
  return track->anchor_ns += (uint64_t)(int64_t)(milliseconds * 1e6);
}

static void collect(dlgpu_stream *stream, bool even_unfinished) {
  const dlgpu_context *context = stream->context;
  dlg_text text = {0};
  dlg_lock(&stream->lock);
  for (dlg_link *link = stream->track.spans.next; link != &stream->track.spans;) {
    span *oldest = DLG_ITEM(link, span, link);
    bool done = false;
    context->backend->event_query(&context->driver, oldest->end, &done);
    if (!done && !even_unfinished) break;
    uint64_t start_ns = advance(stream, oldest->start), end_ns = advance(stream, oldest->end);
    if (done)
      add_span(&text, stream->track.id, oldest->category, oldest->name, oldest->bytes, start_ns,
               end_ns);
    link = link->next;
    dlg_list_remove(&oldest->link);
    dlg_release(oldest);
  }
  dlg_unlock(&stream->lock);
  write_out(&text);
}

void dlg_trace_collect(dlgpu_stream *stream) {
  collect(stream, false);
}

void dlg_trace_close_track(dlgpu_stream *stream) {
  if (!stream->context->is_traced) return;
  collect(stream, true);
  close_event(stream, stream->track.anchor);
}

void dlg_trace_end(dlgpu_stream *stream, void *start, const char *category, const char *name,
                   size_t bytes) {
  static atomic_uint spans_made;
  void *end = start ? dlg_trace_begin(stream) : NULL;
  span *added = end ? dlg_alloc(sizeof *added + strlen(name) + 1) : NULL;
  if (!added) {
    close_event(stream, start);
    close_event(stream, end);
    return;
  }
  added->start = start;
  added->end = end;
  added->category = category;
  added->bytes = bytes;
  memcpy(added->name, name, strlen(name) + 1);
  dlg_lock(&stream->lock);
  dlg_list_append(&stream->track.spans, &added->link);
  dlg_unlock(&stream->lock);
  if (atomic_fetch_add(&spans_made, 1) % COLLECT_EVERY == 0) dlg_trace_collect(stream);
}
