/* Bundles on a real device. With DLGPU_NVRTC_LIBRARY naming no file, the stored ones show what a
 * CUDA driver does alone. */
#include "fixtures.h"
#include "host.h"

/* From the folder bundles, as they were first written. */
extern const char portable_v1[], native_v1[];
extern const unsigned portable_v1_size, native_v1_size;

static void destroy_program(void *program) {
  dlgpu_program_destroy(program);
}

static void destroy_binary(void *binary) {
  dlgpu_binary_destroy(binary);
}

static dlgpu_program *load_bytes(const void *data, size_t size) {
  dlgpu_program *program;
  assert_ok(dlgpu_program_load(context, data, size, &program));
  return at_test_end(destroy_program, program);
}

static dlgpu_program *load(const dlgpu_binary *binary) {
  size_t size;
  const void *data = dlgpu_binary_data(binary, &size);
  return load_bytes(data, size);
}

static dlgpu_binary *bundle_of(dlgpu_source source) {
  skip_unless(device->has_compiler, "a compiler");
  dlgpu_binary *binary;
  assert_ok(dlgpu_compile(&source, "bundle", &binary));
  return at_test_end(destroy_binary, binary);
}

static dlgpu_binary *export_of(dlgpu_program *program) {
  dlgpu_binary *binary;
  assert_ok(dlgpu_program_export(program, &binary));
  return at_test_end(destroy_binary, binary);
}

static size_t count_parts(const dlgpu_binary *binary, dlgpu_part_kind kind) {
  size_t count = 0;
  for (size_t i = 0; dlgpu_binary_part(binary, i); i++)
    count += dlgpu_binary_part(binary, i)->kind == kind;
  return count;
}

static dlgpu_kernel *stored_kernel(const char *name) {
  return kernel_of(load_bytes(portable_v1, portable_v1_size), name);
}

TEST(version_1_checks_and_converts_arguments_and_takes_slices) {
  dlgpu_kernel *scale = stored_kernel("scale");
  dlgpu_mem values = upload((float[]){1, 2, 3}, 3 * sizeof(float));
  assert_ok(DLGPU_LAUNCH(stream, scale, dlgpu_exactly(3, 1, 1), values, 2, -1));
  assert_ok(DLGPU_LAUNCH(stream, scale, ONE_THREAD, dlgpu_slice(values, 4, 4), 0.5, 0));
  assert_values(values, float, 101, 151.5F, 105);
  assert_invalid(DLGPU_LAUNCH(stream, scale, ONE_THREAD, values, 2, 40000), "range");
  assert_invalid(DLGPU_LAUNCH(stream, scale, ONE_THREAD, 1, 2, 3), "pointer");
}

TEST(version_1_has_local_parameters_and_a_required_block) {
  dlgpu_kernel *reverse = stored_kernel("reverse");
  dlgpu_mem values = upload((int[]){1, 2, 3, 4}, 4 * sizeof(int));
  dlgpu_arg first = dlgpu_arg_local(4), second = dlgpu_arg_local(16);
  assert_ok(DLGPU_LAUNCH(stream, reverse, dlgpu_cover(4, 1, 1), values, first, second));
  assert_values(values, int, 43, 32, 21, 10);
  assert_invalid(DLGPU_LAUNCH(stream, reverse, dlgpu_grid(1, 1, 1, 2, 1, 1), values, first, second),
                 "requires");
}

TEST(version_1_has_global_offsets_and_tall_grids) {
  dlgpu_kernel *last_place = stored_kernel("last_place");
  dlgpu_mem out = device_zeros(2 * sizeof(uint32_t));
  dlgpu_dims dims = dlgpu_grid(3, 2, 1, 2, 1, 1);
  dims.offset[0] = 100;
  dims.offset[1] = 7;
  assert_ok(DLGPU_LAUNCH(stream, last_place, dims, out));
  assert_values(out, uint32_t, 105, 8);
  size_t height = sized(70000, 70);
  assert_ok(DLGPU_LAUNCH(stream, last_place, dlgpu_grid(1, height, 1, 2, 1, 1), out));
  assert_values(out, uint32_t, 1, (uint32_t)height - 1);
}

TEST(version_1_has_instances_and_variables) {
  dlgpu_program *program = load_bytes(native_v1, native_v1_size);
  dlgpu_kernel *add_table = kernel_of(program, "add_table<7>");
  assert_int_equal(result_of(add_table), 49);
  dlgpu_mem table;
  assert_ok(dlgpu_program_global(program, "physics::table", &table));
  assert_ok(dlgpu_memcpy_htod(stream, table, (int[]){100, 200}, 2 * sizeof(int)));
  assert_int_equal(result_of(add_table), 307);
}

TEST(a_loaded_bundle_is_exported_unchanged) {
  size_t size;
  const void *data = dlgpu_binary_data(export_of(load_bytes(portable_v1, portable_v1_size)), &size);
  assert_int_equal(size, portable_v1_size);
  assert_memory_equal(data, portable_v1, size);
}

/* Two headers share a name, and one is named by a macro. */
static const char *write_scattered(const char *folder, const char *elsewhere) {
  write_text(folder, "value.h", "#define NEAR 1\n");
  write_text(folder, "named.h", "#define NAMED 300\n");
  write_text(elsewhere, "value.h", "#define FAR 20\n");
  return write_text(folder, "answer.cl",
                    "#include \"value.h\"\n#include <value.h>\n#include <memory.h>\n"
                    "#define HEADER \"named.h\"\n#include HEADER\n" ANSWER_IS(
                        "NEAR + FAR + NAMED + MEMORY + OPTION"));
}

TEST(a_bundle_or_an_export_needs_none_of_its_files) {
  char *folder = new_folder(), *elsewhere = new_folder();
  dlgpu_source source = {.name = write_scattered(folder, elsewhere),
                         .options = LIST("-I", elsewhere, "-DOPTION=50000"),
                         .headers = (dlgpu_header[]){{"memory.h", "#define MEMORY 4000"}, {0}}};
  dlgpu_binary *bundle = bundle_of(source);
  dlgpu_program *built = build(source);
  write_text(folder, "value.h", "#error changed");
  write_text(folder, "named.h", "#error changed");
  write_text(elsewhere, "value.h", "#error changed");
  assert_int_equal(result_of(kernel_of(load(bundle), "answer")), 54321);
  assert_int_equal(result_of(kernel_of(load(export_of(built)), "answer")), 54321);

  assert_string_equal(dlgpu_binary_file(bundle, 0), source.name);
  assert_string_equal(dlgpu_binary_file(bundle, 3), format("%s/named.h", folder));
  assert_null(dlgpu_binary_file(bundle, 4));
}

TEST(a_bundle_and_an_export_hold_both_alternatives) {
  dlgpu_source portable = {.text = ANSWER_IS("1")};
  dlgpu_source source = {.text = CUDA_ANSWER_IS("2"), .alternative = &portable};
  dlgpu_binary *made[] = {bundle_of(source), export_of(build(source))};
  for (size_t i = 0; i < COUNT(made); i++) {
    assert_int_equal(count_parts(made[i], DLGPU_PART_SOURCE), 2);
    assert_int_equal(result_of(kernel_of(load(made[i]), "answer")), on_cuda() ? 2 : 1);
    assert_null(dlgpu_binary_part(made[i], 0)->options[0]);
  }
  assert_int_equal(count_parts(made[1], DLGPU_PART_PTX), on_cuda());
}

TEST(a_program_that_always_needs_its_range_is_bundled) {
  dlgpu_binary *bundle = bundle_of((dlgpu_source){.text = ANSWER_IS("40 + get_work_dim()")});
  assert_int_equal(result_of(kernel_of(load(bundle), "answer")), 41);
}

TEST(no_cut_or_changed_byte_passes) {
  char *copy = memcpy(host_zeros(native_v1_size + 1), native_v1, native_v1_size);
  dlgpu_program *program;
  for (size_t at = 1; at < native_v1_size; at += at < 64 ? 1 : 61) {
    assert_invalid(dlgpu_program_load(context, copy, at, &program), "cut short");
    copy[at] ^= 0x10;
    bool is_version = at >= 8 && at < 12;
    assert_fails(dlgpu_program_load(context, copy, native_v1_size, &program),
                 is_version ? DLGPU_ERR_UNSUPPORTED : DLGPU_ERR_INVALID,
                 is_version ? "newer" : "bundle");
    assert_null(program);
    copy[at] ^= 0x10;
  }
  assert_invalid(dlgpu_program_load(context, copy, native_v1_size + 1, &program), "damaged");
}

static void check_only_one_is_refused(dlgpu_program *program) {
  dlgpu_kernel *kernel;
  assert_fails(dlgpu_kernel_create(program, "sample", &kernel), DLGPU_ERR_UNSUPPORTED,
               "mixed.cl:1: 'image2d_array_t'");
  dlgpu_mem out = device_zeros(sizeof(int));
  assert_ok(DLGPU_LAUNCH(stream, kernel_of(program, "answer"), dlgpu_exactly(1, 1, 1), out));
  assert_values(out, int, 42);
}

TEST(a_refused_kernel_keeps_its_reason_and_costs_the_others_nothing) {
  skip_unless(on_cuda(), "CUDA");
  dlgpu_program *program = build(
      (dlgpu_source){.name = "mixed.cl",
                     .text = "kernel void sample(image2d_array_t image) {}\n" ANSWER_IS("42")});
  check_only_one_is_refused(program);
  check_only_one_is_refused(load(export_of(program)));
}

TEST(null_is_refused) {
  dlgpu_binary *binary;
  assert_invalid(dlgpu_program_export(NULL, &binary), "NULL");
  assert_invalid(dlgpu_binary_load(NULL, 100, &binary), "not a bundle");
  assert_invalid(dlgpu_binary_load(native_v1, native_v1_size, NULL), "NULL");
  assert_null(binary);
  assert_null(dlgpu_binary_part(NULL, 0));
  assert_null(dlgpu_binary_file(NULL, 0));
}
