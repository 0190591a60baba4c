/* Paths as Windows has them. This program's code page is not UTF-8, so its own files are made and
 * read through the library's insides. */
#include "base/windows/win32.h"
#include "fixtures.h"
#include "host.h"

#define FOLDER "Müller 日本語 🙂"

static const char MAIN[] = "#include \"välue.h\"\r\n" ANSWER_IS("VALUE");

static const char *plant(const char *folder, const char *name, const char *text) {
  const char *path = format("%s\\%s", folder, name);
  assert_true(dlg_folder_create(format("%.*s", (int)dlg_path_folder_length(path), path)));
  assert_ok(dlg_file_replace(path, text, strlen(text)));
  return path;
}

static const char *native_folder(void) {
  dlg_arena arena = {0};
  const char *path = format("%s\\" FOLDER, dlg_path_resolve(&arena, new_folder()));
  dlg_arena_release(&arena);
  assert_int_equal(path[1], ':');
  return path;
}

TEST(sources_and_headers_have_drives_backslashes_and_any_letters) {
  const char *folder = native_folder();
  plant(folder, "new\\välue.h",
        "#include \"..\\two\\t.h\"\n#include <far.h>\n#define VALUE T + F\n");
  plant(folder, "two\\t.h", "#define T 2\n");
  plant(folder, "include\\far.h", "#define F 40\n");
  dlgpu_source source = {.name = plant(folder, "new\\κ.cl", MAIN),
                         .options = LIST(format("-I%s\\include\\", folder))};
  assert_int_equal(answer_of(source), 42);
}

TEST(a_header_is_one_file_by_any_spelling) {
  const char *folder = native_folder();
  const char *header = plant(folder, "once.h", "#pragma once\nconstant int value = 42;\n");
  const char *text = format("#include \"%s\"\n#include \"ONCE.H\"\n#include \"./once.h\"\n%s",
                            header, ANSWER_IS("value"));
  assert_int_equal(answer_of((dlgpu_source){.name = plant(folder, "main.cl", text)}), 42);
}

TEST(headers_in_memory_are_found_through_backslashes) {
  dlgpu_header headers[] = {{"common\\value.h", "#define VALUE 42\n"}, {0}};
  dlgpu_source source = {.name = "kernels\\main.cl",
                         .text = "#include \"..\\common\\value.h\"\n" ANSWER_IS("VALUE"),
                         .headers = headers};
  assert_int_equal(answer_of(source), 42);
}

TEST(a_path_may_be_longer_than_max_path) {
  const char *folder = format("%s\\%0150d\\%0150d", native_folder(), 1, 2);
  plant(folder, "välue.h", "#define VALUE 42\n");
  assert_int_equal(answer_of((dlgpu_source){.name = plant(folder, "main.cl", MAIN)}), 42);
  assert_fails(try_build((dlgpu_source){.name = format("%05000d.cl", 1)}), DLGPU_ERR_NOT_FOUND,
               "cannot read");
}

TEST(an_error_names_the_file_as_it_was_given) {
  const char *path = plant(native_folder(), "new\\table.cl", "\n" ANSWER_IS("mistake"));
  assert_fails(try_build((dlgpu_source){.name = path}), DLGPU_ERR_COMPILE, "new\\table.cl:2");
  assert_fails(try_build((dlgpu_source){.name = "caf\xE9.cl"}), DLGPU_ERR_NOT_FOUND, "1113");
}

CHILD(build_once) {
  assert_ok(dlgpu_configure("cache_dir", NULL));
  assert_int_equal(answer_of((dlgpu_source){.text = ANSWER_IS("42")}), 42);
  char folder[1024];
  uint64_t hits;
  dlgpu_cache_folder(folder, sizeof folder);
  assert_ok(dlgpu_cache_query(DLGPU_CACHE_HITS, &hits));
  printf("%d hits in %s\n", (int)hits, folder);
}

static const char *printed_by_builder(const char *variable) {
  child builder = start_child("paths/build_once", LIST(variable));
  finish_child(builder);
  return read_file(builder.output, NULL);
}

TEST(the_cache_is_in_local_app_data_and_serves_the_next_process) {
  const char *folder = native_folder(), *variable = format("LOCALAPPDATA=%s", folder);
  assert_contains(printed_by_builder(variable), format("0 hits in %s\\dlgpu", folder));
  assert_contains(printed_by_builder(variable), "1 hits");
}

static void restore_cache(void *unused) {
  (void)unused;
  dlgpu_configure("cache_dir", temporary_folder);
}

static uint64_t entries(void) {
  uint64_t count;
  assert_ok(dlgpu_cache_query(DLGPU_CACHE_ENTRIES, &count));
  return count;
}

TEST(the_cache_is_counted_and_cleared) {
  const char *folder = at_test_end(restore_cache, format("%s\\not\\yet", native_folder()));
  assert_ok(dlgpu_configure("cache_dir", folder));
  assert_int_equal(answer_of((dlgpu_source){.text = ANSWER_IS("1234")}), 1234);
  const char *notes = plant(folder, "notes.txt", "mine");
  assert_int_equal(entries(), 1);
  assert_ok(dlgpu_cache_clear());
  assert_int_equal(entries(), 0);
  assert_true(dlg_file_examine(notes, &(dlg_file_facts){0}));
}

CHILD(fill_memory) {
  device_zeros(64);
}

TEST(the_trace_is_written_to_any_name) {
  const char *path = plant(native_folder(), "träce.json", "");
  run_child("paths/fill_memory", LIST(format("DLGPU_TRACE=%s", path)));
  dlg_text trace = {0};
  assert_ok(dlg_file_read(path, MIB, &trace));
  assert_contains(trace.data, "\"fill\"");
  assert_string_equal(trace.data + trace.length - strlen("}\n]\n"), "}\n]\n");
  dlg_text_release(&trace);
}
