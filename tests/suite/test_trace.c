/* The timeline that DLGPU_TRACE asks for. The setting is read once, so children do the work. */
#include "fixtures.h"
#include "host.h"

#ifdef HAVE_JANSSON
#include <jansson.h>
#endif

/* It ends in Latin-1, which JSON cannot hold as it is. */
#define AWKWARD "a \"quoted\\\" \t\x01 caf\xC3\xA9"

static void work_on_two_streams(void) {
  dlgpu_source source = {.name = AWKWARD " \xE9.cl", .text = COMMON_KERNELS};
  dlgpu_program *program = build(source);
  dlgpu_stream *other = new_stream(context);
  dlgpu_mem mem = upload(&(int){40}, sizeof(int));
  for (int i = 0; i < 2; i++)
    assert_ok(DLGPU_LAUNCH(stream, kernel_of(program, "add"), ONE_THREAD, 1, mem, 1));
  assert_ok(DLGPU_LAUNCH(other, kernel_of(program, "spin"), ONE_THREAD, 1000, NO_MEMORY));
  assert_values(mem, int, 42);
}

CHILD(work) {
  work_on_two_streams();
}

CHILD(work_past_a_shutdown) {
  work_on_two_streams();
  dlgpu_shutdown();
  assert_contains(read_file(getenv("DLGPU_TRACE"), NULL), "spin");
  work_on_two_streams();
}

TEST(unwritable_file_does_not_stop_the_program) {
  run_child("trace/work", LIST(format("DLGPU_TRACE=%s/absent/trace.json", new_folder())));
}

#ifdef HAVE_JANSSON

static void release_json(void *json) {
  json_decref(json);
}

static json_t *trace_of(const char *child_name) {
  const char *path = format("%s/my trace.json", new_folder());
  run_child(child_name, LIST(format("DLGPU_TRACE=%s", path)));
  json_error_t error;
  json_t *trace = json_load_file(path, JSON_REJECT_DUPLICATES, &error);
  if (!trace) fail_msg("line %d of the trace: %s", error.line, error.text);
  at_test_end(release_json, trace);
  return json_is_array(trace) ? trace : json_object_get(trace, "traceEvents");
}

typedef struct span {
  const char *name;
  double start, duration;
  int track;
} span;

/* The span at this position among those with `part` in their names. */
static span find_span(json_t *events, const char *part, int position) {
  for (size_t i = 0; i < json_array_size(events); i++) {
    span found;
    if (json_unpack(json_array_get(events, i), "{s:s, s:F, s:F, s:i}", "name", &found.name, "ts",
                    &found.start, "dur", &found.duration, "tid", &found.track) == 0 &&
        strstr(found.name, part) && position-- == 0)
      return found;
  }
  fail_msg("the trace has too few spans called \"%s\"", part);
  return (span){0};
}

TEST(holds_builds_copies_and_kernels_with_a_track_for_each_stream) {
  json_t *events = trace_of("trace/work");
  span built = find_span(events, AWKWARD, 0), copied = find_span(events, "upload", 0);
  span first = find_span(events, "add", 0), second = find_span(events, "add", 1);
  span elsewhere = find_span(events, "spin", 0);
  assert_true(first.track == second.track && first.track == copied.track);
  assert_true(elsewhere.track != first.track && built.track != first.track);
  assert_true(built.duration > 0 && elsewhere.duration > 0);
  assert_true(copied.start <= first.start && first.start <= second.start);
}

TEST(goes_on_after_a_shutdown) {
  json_t *events = trace_of("trace/work_past_a_shutdown");
  assert_true(find_span(events, "spin", 0).start < find_span(events, "spin", 1).start);
}

#else

TEST(is_valid_json) {
  skip_unless(false, "Jansson when the suite is built");
}

#endif
