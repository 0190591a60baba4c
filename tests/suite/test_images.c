/* Images: their lifetime, their copies, and passing them to kernels. */
#include "fixtures.h"

static const dlgpu_image_shape WORDS = {
    .width = 5, .height = 3, .channels = DLGPU_CHANNELS_RGBA, .type = DLGPU_TEXEL_UINT8};
enum { WORD_BYTES = 5 * 3 * 4 };

static dlgpu_program *image_program(void) {
  static const char TEXT[] =
      "kernel void first(global int *out, read_only image2d_t image, sampler_t sampler) {"
      "  *out = read_imageui(image, sampler, (int2)(-1, 0)).x; }\n"
      "kernel void describe(global int *out, read_only image3d_t image) {"
      "  int4 size = get_image_dim(image);"
      "  out[0] = size.x, out[1] = size.y, out[2] = size.z + 100 * size.w;"
      "  out[3] = get_image_width(image) * get_image_height(image) * get_image_depth(image);"
      "  out[4] = get_image_channel_order(image) == CLK_RGBA &&"
      "           get_image_channel_data_type(image) == CLK_UNSIGNED_INT8; }\n";
  return build((dlgpu_source){.name = "images.cl", .text = TEXT});
}

static dlgpu_kernel *image_kernel(const char *name) {
  return kernel_of(image_program(), name);
}

static dlgpu_image filled_with(unsigned char byte) {
  unsigned char bytes[WORD_BYTES];
  memset(bytes, byte, sizeof bytes);
  dlgpu_image image = new_image(WORDS);
  assert_ok(dlgpu_image_from_host(stream, image, NULL, bytes, sizeof bytes));
  return image;
}

TEST(a_region_goes_to_memory_and_back) {
  dlgpu_image_shape shape = WORDS;
  shape.depth = 4;
  dlgpu_image image = new_image(shape);
  uint32_t whole[4][3][5], part[2][2][3];
  for (uint32_t i = 0; i < 60; i++)
    whole[i / 15][i / 5 % 3][i % 5] = i;
  assert_ok(dlgpu_image_from_host(stream, image, NULL, whole, sizeof whole));
  dlgpu_mem mem = dlgpu_slice(device_zeros(8 + sizeof part), 8, sizeof part);
  dlgpu_region from = {{2, 1, 1}, {3, 2, 2}}, to = {{0, 0, 2}, {3, 2, 2}};
  assert_ok(dlgpu_image_to_mem(stream, mem, image, &from));
  assert_values(mem, uint32_t, 22, 23, 24, 27, 28, 29, 37, 38, 39, 42, 43, 44);
  assert_ok(dlgpu_image_from_mem(stream, image, &to, mem));
  assert_ok(dlgpu_image_to_host(stream, part, sizeof part, image, &to));
  assert_holds(mem, part, sizeof part);
  assert_ok(dlgpu_image_to_host(stream, whole, sizeof whole, image, NULL));
  assert_int_equal(whole[3][1][2], 44);
  assert_int_equal(whole[3][1][3], 53);
}

TEST(pinned_and_managed_memory_are_copied_too) {
  dlgpu_image image = new_image(WORDS);
  void *given, *got;
  dlgpu_mem from = pinned(WORD_BYTES, &given), to = managed(WORD_BYTES, &got);
  memcpy(given, noise(WORD_BYTES, 1), WORD_BYTES);
  assert_ok(dlgpu_image_from_mem(stream, image, NULL, from));
  assert_ok(dlgpu_image_to_mem(stream, to, image, NULL));
  assert_ok(dlgpu_stream_synchronize(stream));
  assert_memory_equal(got, given, WORD_BYTES);
}

TEST(a_kernel_and_the_host_can_ask_for_the_shape) {
  dlgpu_image_shape shape = WORDS, told;
  shape.depth = 2;
  dlgpu_image image = new_image(shape);
  assert_ok(dlgpu_image_query(image, &told));
  assert_memory_equal(&told, &shape, sizeof shape);
  dlgpu_mem out = device_zeros(5 * sizeof(int));
  dlgpu_kernel *kernel = image_kernel("describe");
  assert_int_equal(dlgpu_kernel_describe(kernel)->params[1]->kind, DLGPU_PARAM_IMAGE3D);
  assert_ok(DLGPU_LAUNCH(stream, kernel, ONE_THREAD, out, image));
  assert_values(out, int, 5, 3, 2, 30, 1);
}

TEST(the_longest_line_has_a_last_texel) {
  skip_without_images();
  size_t width = device->max_image[0][0];
  dlgpu_image image =
      new_image((dlgpu_image_shape){width, 0, 0, DLGPU_CHANNELS_RGBA, DLGPU_TEXEL_UINT8, {0}});
  dlgpu_region last = {{width - 1}, {1}};
  dlgpu_mem got = device_zeros(4);
  assert_ok(dlgpu_image_from_host(stream, image, &last, "abcd", 4));
  assert_ok(dlgpu_image_to_mem(stream, got, image, &last));
  assert_holds(got, "abcd", 4);
}

TEST(a_typedef_hides_neither_an_image_nor_a_sampler) {
  dlgpu_image from = filled_with(5), to = filled_with(0);
  dlgpu_program *program = build((dlgpu_source){
      .name = "typedefs.cl",
      .text =
          "typedef image2d_t source; typedef sampler_t way;"
          "__attribute__((overloadable)) int of(read_only image2d_t image) { return 1; }"
          "__attribute__((overloadable)) int of(write_only image2d_t image) { return 2; }"
          "kernel void k(source from, write_only image2d_t to, way how) {"
          "  write_imageui(to, (int2)0, read_imageui(from, how, (int2)0) * of(to) + of(from)); }"});
  dlgpu_kernel *kernel;
  dlgpu_status status = dlgpu_kernel_create(program, "k", &kernel);
  dlgpu_kernel_destroy(kernel);
  if (on_opencl() && status != DLGPU_OK) { /* PoCL would crash */
    assert_fails(status, DLGPU_ERR_UNSUPPORTED, "behind a typedef");
    return;
  }
  assert_ok(
      DLGPU_LAUNCH(stream, kernel_of(program, "k"), ONE_THREAD, from, to, dlgpu_arg_sampler(0)));
  unsigned char got[WORD_BYTES];
  assert_ok(dlgpu_image_to_host(stream, got, sizeof got, to, NULL));
  assert_int_equal(got[0], 11);
}

TEST(an_image_is_read_or_written_as_it_was_declared) {
  skip_unless(!on_opencl(), "a translation");
  dlgpu_source source = {.text = "kernel void k(image1d_t i) { write_imagef(i, 0, 1); }"};
  assert_fails(try_build(source), DLGPU_ERR_COMPILE, "needs a write_only image");
  source.text = "kernel void k(write_only image1d_t i) { read_imagef(i, 0); }";
  assert_fails(try_build(source), DLGPU_ERR_COMPILE, "needs a read_only image");
}

TEST(a_wrong_shape_is_refused) {
  skip_without_images();
  dlgpu_image image;
#define CREATE(...) dlgpu_image_create(context, (dlgpu_image_shape){__VA_ARGS__}, &image)
#define FLOATS .channels = DLGPU_CHANNELS_RGBA, .type = DLGPU_TEXEL_FLOAT
  assert_invalid(CREATE(.width = 1, .type = DLGPU_TEXEL_FLOAT), "dlgpu_channels");
  assert_invalid(CREATE(.width = 1, .channels = DLGPU_CHANNELS_R), "dlgpu_texel_type");
  assert_invalid(CREATE(.width = 1, .channels = DLGPU_CHANNELS_BGRA, .type = DLGPU_TEXEL_HALF),
                 "8 bits");
  assert_invalid(CREATE(.height = 1, FLOATS), "width is 0");
  assert_invalid(CREATE(.width = 1, .depth = 1, FLOATS), "height is 0");
  assert_invalid(CREATE(.width = 1, FLOATS, .reserved = {1}), "reserved");
  assert_fails(CREATE(.width = 1, .height = device->max_image[1][1] + 1, FLOATS), DLGPU_ERR_LIMIT,
               "height");
  const size_t *most = device->max_image[2];
  assert_fails(CREATE(.width = most[0], .height = most[1], .depth = most[2], FLOATS),
               DLGPU_ERR_LIMIT, "largest allocation");
  assert_int_equal(image.id, 0);
}

TEST(a_wrong_copy_is_refused) {
  dlgpu_image image = new_image(WORDS);
  dlgpu_mem mem = device_zeros(2 * (size_t)WORD_BYTES);
  char bytes[WORD_BYTES];
  assert_invalid(dlgpu_image_to_host(stream, bytes, WORD_BYTES - 1, image, NULL), "60 bytes");
  assert_invalid(dlgpu_image_from_host(stream, image, NULL, NULL, WORD_BYTES), "NULL");
  assert_invalid(dlgpu_image_to_mem(stream, mem, image, &(dlgpu_region){{0, 2, 0}, {1, 2, 1}}),
                 "along y");
  assert_invalid(dlgpu_image_to_mem(stream, dlgpu_slice(mem, 0, 59), image, NULL), "past the end");
  assert_invalid(dlgpu_image_to_mem(stream, dlgpu_slice(mem, 2, 60), image, NULL), "texel");
  assert_invalid(dlgpu_image_to_mem(stream, freed_memory(60), image, NULL), "freed");
  assert_invalid(dlgpu_image_to_mem(stream, mem, (dlgpu_image){mem.id}, NULL), "never created");
  assert_invalid(dlgpu_image_to_mem(dlgpu_context_stream(new_context()), mem, image, NULL),
                 "another context");
  assert_ok(dlgpu_image_to_mem(stream, NO_MEMORY, image, &(dlgpu_region){{5, 0, 0}, {0, 1, 1}}));
}

TEST(a_wrong_argument_is_refused) {
  dlgpu_image image = filled_with(1);
  dlgpu_kernel *first = image_kernel("first");
  dlgpu_mem out = device_zeros(5 * sizeof(int));
  dlgpu_arg edge = dlgpu_arg_sampler(DLGPU_SAMPLE_EDGE);
  assert_invalid(DLGPU_LAUNCH(stream, first, ONE_THREAD, image, image, edge), "given an image");
  assert_invalid(DLGPU_LAUNCH(stream, first, ONE_THREAD, out, image, 0), "expected a sampler");
  assert_invalid(DLGPU_LAUNCH(stream, first, ONE_THREAD, out, edge, edge), "given a sampler");
  assert_invalid(DLGPU_LAUNCH(stream, first, ONE_THREAD, out, image, dlgpu_arg_sampler(16)),
                 "flags");
  assert_invalid(
      DLGPU_LAUNCH(stream, first, ONE_THREAD, out, image, dlgpu_arg_sampler(DLGPU_SAMPLE_REPEAT)),
      "NORMALIZED");
  assert_invalid(DLGPU_LAUNCH(stream, image_kernel("describe"), ONE_THREAD, out, image),
                 "given a 2D one");
}

TEST(queued_work_outlives_its_image) {
  skip_without_images();
  dlgpu_kernel *first = image_kernel("first");
  dlgpu_mem out = device_zeros(sizeof(int));
  dlgpu_image image;
  assert_ok(dlgpu_image_create(context, WORDS, &image));
  assert_ok(dlgpu_image_from_host(stream, image, NULL, noise(WORD_BYTES, 2), WORD_BYTES));
  keep_busy(stream);
  assert_ok(DLGPU_LAUNCH(stream, first, ONE_THREAD, out, image, dlgpu_arg_sampler(0)));
  assert_ok(dlgpu_image_destroy(image));
  assert_values(out, int, *noise(WORD_BYTES, 2));
  assert_invalid(DLGPU_LAUNCH(stream, first, ONE_THREAD, out, image, dlgpu_arg_sampler(0)),
                 "destroyed");
  assert_invalid(dlgpu_image_destroy(image), "destroyed");
  assert_invalid(dlgpu_image_destroy((dlgpu_image){out.id}), "never created");
  assert_ok(dlgpu_image_destroy((dlgpu_image){0}));
}

TEST(a_bundle_keeps_its_images_and_samplers) {
  dlgpu_image image = filled_with(3);
  dlgpu_binary *binary;
  dlgpu_program *loaded;
  assert_ok(dlgpu_program_export(image_program(), &binary));
  size_t size;
  const void *data = dlgpu_binary_data(binary, &size);
  dlgpu_status status = dlgpu_program_load(context, data, size, &loaded);
  dlgpu_binary_destroy(binary);
  assert_ok(status);
  dlgpu_kernel *first = kernel_of(loaded, "first");
  dlgpu_program_destroy(loaded);
  dlgpu_mem out = device_zeros(sizeof(int));
  assert_ok(DLGPU_LAUNCH(stream, first, ONE_THREAD, out, image, dlgpu_arg_sampler(0)));
  assert_values(out, int, 3);
}

TEST(a_graph_copies_and_takes_images) {
  dlgpu_image image = filled_with(1), other;
  dlgpu_mem out = device_zeros(sizeof(int)), texels = device_zeros(WORD_BYTES);
  dlgpu_kernel *first = image_kernel("first");
  dlgpu_stream *recorder;
  dlgpu_graph *graph;
  assert_ok(dlgpu_graph_begin(context, &recorder));
  assert_ok(dlgpu_memset(recorder, texels, 7, WORD_BYTES));
  assert_ok(dlgpu_image_from_mem(recorder, image, NULL, texels));
  assert_ok(DLGPU_LAUNCH(recorder, first, ONE_THREAD, out, image, dlgpu_arg_sampler(0)));
  assert_ok(dlgpu_graph_end(recorder, &graph));
  assert_ok(dlgpu_graph_launch(stream, graph));
  assert_values(out, int, 7);
  assert_ok(dlgpu_graph_set_arg(graph, 0, 1, DLGPU_ARG(filled_with(9))));
  assert_ok(dlgpu_graph_launch(stream, graph));
  assert_values(out, int, 9);
  assert_ok(dlgpu_graph_set_arg(graph, 0, 2, dlgpu_arg_sampler(DLGPU_SAMPLE_BORDER)));
  assert_ok(dlgpu_graph_launch(stream, graph));
  assert_values(out, int, 0);
  assert_ok(dlgpu_image_create(context, WORDS, &other));
  assert_ok(dlgpu_graph_set_arg(graph, 0, 1, DLGPU_ARG(other)));
  assert_ok(dlgpu_image_destroy(other));
  assert_invalid(dlgpu_graph_launch(stream, graph), "destroyed");
  dlgpu_graph_destroy(graph);
}
