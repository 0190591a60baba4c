/* CUDA's texture and surface objects. The answers follow from the formulas of CUDA's programming
 * guide, and are chosen to be exact with weights of eight bits. */
#include "fixtures.h"

#define SHAPE(w, h, d, order, texel) \
  ((dlgpu_image_shape){w, h, d, DLGPU_CHANNELS_##order, DLGPU_TEXEL_##texel, {0}})
#define PLAIN ((dlgpu_sampling){0})

enum {
  EDGE = DLGPU_SAMPLE_EDGE,
  BORDER = DLGPU_SAMPLE_BORDER,
  REPEAT = DLGPU_SAMPLE_REPEAT,
  MIRROR = DLGPU_SAMPLE_MIRROR,
  NORMALIZED = DLGPU_SAMPLE_NORMALIZED,
  LINEAR = DLGPU_SAMPLE_LINEAR
};

static void destroy_texture(void *id) {
  assert_ok(dlgpu_texture_destroy((dlgpu_texture){.id = (uintptr_t)id}));
}

static uint64_t handle_until_the_end(dlgpu_texture texture) {
  at_test_end(destroy_texture, (void *)(uintptr_t)texture.id);
  return texture.handle;
}

static uint64_t texture_of(dlgpu_image image, dlgpu_sampling sampling) {
  dlgpu_texture made;
  assert_ok(dlgpu_texture_of_image(image, sampling, &made));
  return handle_until_the_end(made);
}

static uint64_t texture_over(dlgpu_mem mem, dlgpu_image_shape shape, size_t pitch, unsigned flags) {
  dlgpu_texture made;
  assert_ok(dlgpu_texture_of_mem(mem, shape, pitch, (dlgpu_sampling){.flags = flags}, &made));
  return handle_until_the_end(made);
}

static uint64_t surface_of(dlgpu_image image) {
  dlgpu_texture made;
  assert_ok(dlgpu_surface_of_image(image, &made));
  return handle_until_the_end(made);
}

static dlgpu_image image_with(dlgpu_image_shape shape, const void *texels, size_t size) {
  dlgpu_image image = new_image(shape);
  assert_ok(dlgpu_image_from_host(stream, image, NULL, texels, size));
  return image;
}

static dlgpu_kernel *cuda_kernel(const char *text) {
  return kernel_of(build((dlgpu_source){.name = "mine.cu", .text = text}), "k");
}

TEST(coordinates_are_sampled_as_each_axis_says) {
  static const struct {
    unsigned rank, outside[3], flags;
    float at[3], wanted;
  } CASES[] = {{1, {EDGE}, 0, {1.9F}, 2},
               {1, {EDGE}, 0, {-7}, 1},
               {1, {EDGE}, 0, {1e20F}, 8},
               {1, {BORDER}, 0, {4}, 0},
               {1, {BORDER}, 0, {-0.5F}, 0},
               {1, {REPEAT}, 0, {5}, 8},
               {1, {REPEAT}, NORMALIZED, {1.3F}, 2},
               {1, {REPEAT}, NORMALIZED, {-0.1F}, 8},
               {1, {MIRROR}, NORMALIZED, {1.3F}, 4},
               {1, {MIRROR}, NORMALIZED, {-0.3F}, 2},
               {1, {EDGE}, LINEAR, {1.75F}, 2.5F},
               {1, {BORDER, BORDER}, LINEAR, {4}, 4},
               {1, {REPEAT}, LINEAR | NORMALIZED, {0}, 4.5F},
               {1, {MIRROR}, LINEAR | NORMALIZED, {2}, 1},
               {2, {EDGE, BORDER}, 0, {9, 1}, 128},
               {2, {EDGE, BORDER}, 0, {1, 2}, 0},
               {2, {REPEAT, EDGE}, NORMALIZED, {1.3F, 1.3F}, 32},
               {2, {EDGE, EDGE}, LINEAR, {1, 1}, (1 + 2 + 16 + 32) / 4.0F},
               {3, {EDGE, EDGE, MIRROR}, NORMALIZED, {0.7F, 0.2F, 1.2F}, 32},
               {3, {EDGE, EDGE, EDGE}, LINEAR, {1, 1, 1}, 255 / 8.0F}};
  static const float TEXELS[] = {1, 2, 4, 8, 16, 32, 64, 128};
  use_addresses();
  dlgpu_image images[] = {image_with(SHAPE(4, 0, 0, R, FLOAT), TEXELS, 16),
                          image_with(SHAPE(4, 2, 0, R, FLOAT), TEXELS, 32),
                          image_with(SHAPE(2, 2, 2, R, FLOAT), TEXELS, 32)};
  struct {
    uint64_t texture;
    unsigned rank;
    float at[3];
  } asked[COUNT(CASES)];
  float wanted[COUNT(CASES)];
  for (size_t i = 0; i < COUNT(CASES); i++) {
    dlgpu_sampling sampling = {.flags = CASES[i].flags};
    memcpy(sampling.outside, CASES[i].outside, sizeof sampling.outside);
    memcpy(asked[i].at, CASES[i].at, sizeof asked[i].at);
    asked[i].rank = CASES[i].rank;
    asked[i].texture = texture_of(images[CASES[i].rank - 1], sampling);
    wanted[i] = CASES[i].wanted;
  }
  dlgpu_kernel *kernel =
      cuda_kernel("struct Asked { cudaTextureObject_t t; unsigned rank; float x, y, z; };\n"
                  "__global__ void k(float *out, const Asked *all) {\n"
                  "  Asked a = all[threadIdx.x];\n"
                  "  if (a.rank == 1) tex1D(out + threadIdx.x, a.t, a.x);\n"
                  "  else if (a.rank == 2) out[threadIdx.x] = tex2D<float>(a.t, a.x, a.y);\n"
                  "  else out[threadIdx.x] = tex3D<float>(a.t, a.x, a.y, a.z);\n"
                  "}\n");
  dlgpu_mem out = device_zeros(sizeof wanted);
  assert_ok(DLGPU_LAUNCH(stream, kernel, dlgpu_grid(1, 1, 1, COUNT(CASES), 1, 1), out,
                         upload(asked, sizeof asked)));
  assert_holds(out, wanted, sizeof wanted);
}

TEST(memory_is_read_in_every_kind_of_format) {
  use_addresses();
  dlgpu_kernel *kernel = cuda_kernel(
      "struct Both { int pad; cudaTextureObject_t halves, rows; };\n"
      "typedef cudaTextureObject_t T;\n"
      "__global__ void k(float *out, T bytes, T unorms, T shorts, T snorms, Both both) {\n"
      "  uchar4 b = tex1Dfetch<uchar4>(bytes, 1);\n"
      "  float2 u = tex1Dfetch<float2>(unorms, 0);\n"
      "  *out++ = b.x, *out++ = b.w, *out++ = u.x, *out++ = u.y;\n"
      "  *out++ = tex1Dfetch<short>(shorts, 2), *out++ = tex1Dfetch<float>(snorms, 2);\n"
      "  *out++ = tex1Dfetch<short>(shorts, -1), *out++ = tex1Dfetch<short>(shorts, 4);\n"
      "  *out++ = tex1Dfetch<float>(both.halves, 3), *out++ = tex2D<int>(both.rows, 5, 1);\n"
      "}\n");
  int words[256];
  for (int i = 0; i < 256; i++)
    words[i] = i;
  dlgpu_mem rows = dlgpu_slice(upload(words, sizeof words), 512, 40), out = device_zeros(40);
  dlgpu_mem mem = upload((unsigned char[12]){0, 255, 0, 0, 0, 128, 0, 0xc0, 1, 1, 1, 1}, 12);
  struct {
    int pad;
    uint64_t halves, rows;
  } both = {0, texture_over(mem, SHAPE(4, 0, 0, R, HALF), 0, 0),
            texture_over(rows, SHAPE(2, 2, 0, R, INT32), 32, 0)};
  assert_ok(DLGPU_LAUNCH(
      stream, kernel, ONE_THREAD, out, texture_over(mem, SHAPE(2, 0, 0, RGBA, UINT8), 0, 0),
      texture_over(mem, SHAPE(4, 0, 0, RG, UINT8), 0, DLGPU_SAMPLE_AS_FLOAT),
      texture_over(mem, SHAPE(4, 0, 0, R, INT16), 0, 0),
      texture_over(mem, SHAPE(4, 0, 0, R, SNORM16), 0, 0), dlgpu_arg_bytes(&both, sizeof both)));
  assert_values(out, float, 0, 0xc0, 0, 1, -32768, -1, 0, 0, -2, 128 + 8 + 1);
}

TEST(surfaces_copies_and_opencl_c_see_the_same_texels) {
  use_addresses();
  dlgpu_kernel *through_surfaces =
      cuda_kernel("__global__ void k(cudaSurfaceObject_t flat, cudaSurfaceObject_t line, "
                  "cudaSurfaceObject_t box) {\n"
                  "  uchar4 far = surf2Dread<uchar4>(flat, 40, -3, cudaBoundaryModeClamp);\n"
                  "  float2 pair;\n"
                  "  surf1Dread(&pair, line, 8);\n"
                  "  far.y += pair.y + surf1Dread<float2>(line, 16, cudaBoundaryModeZero).x;\n"
                  "  surf2Dwrite(far, flat, 0, 1);\n"
                  "  surf2Dwrite(far, flat, 8, 0, cudaBoundaryModeZero);\n"
                  "  surf3Dwrite(7, box, 4, 0, 1);\n"
                  "}\n");
  dlgpu_kernel *in_opencl_c = kernel_of(
      build((dlgpu_source){
          .text = "kernel void k(write_only image2d_t to, read_only image2d_t from) {\n"
                  "  write_imageui(to, (int2)(1, 1), read_imageui(from, (int2)(0, 1)) + 1);\n"
                  "}\n"}),
      "k");
  unsigned char texels[16] = {1, 1, 1, 1, 2, 3, 4, 5};
  dlgpu_image flat = image_with(SHAPE(2, 2, 0, RGBA, UINT8), texels, sizeof texels);
  dlgpu_image other = image_with(SHAPE(2, 2, 0, RGBA, UINT8), texels, sizeof texels);
  dlgpu_image line = image_with(SHAPE(2, 0, 0, RG, FLOAT), (float[]){1, 2, 3, 40}, 16);
  dlgpu_image box = image_with(SHAPE(2, 2, 2, R, INT32), host_zeros(32), 32);
  assert_ok(DLGPU_LAUNCH(stream, through_surfaces, ONE_THREAD, surface_of(flat), surface_of(line),
                         surface_of(box)));
  assert_ok(DLGPU_LAUNCH(stream, in_opencl_c, ONE_THREAD, other, flat));
  dlgpu_mem out = device_zeros(32);
  assert_ok(dlgpu_image_to_mem(stream, out, flat, NULL));
  assert_values(out, unsigned char, 1, 1, 1, 1, 2, 3, 4, 5, 2, 43, 4, 5, 0, 0, 0, 0);
  assert_ok(dlgpu_image_to_mem(stream, out, other, NULL));
  assert_values(out, unsigned char, 1, 1, 1, 1, 2, 3, 4, 5, 0, 0, 0, 0, 3, 44, 5, 6);
  assert_ok(dlgpu_image_to_mem(stream, out, box, &(dlgpu_region){{1, 0, 0}, {1, 2, 2}}));
  assert_values(out, int, 0, 0, 7, 0);
}

TEST(access_outside_a_surface_traps) {
  skip_unless(!on_cuda(), "a translation");
  use_addresses();
  dlgpu_kernel *kernel =
      cuda_kernel("__global__ void k(cudaSurfaceObject_t s) {\n  surf1Dwrite(1.0f, s, 8);\n}\n");
  uint64_t surface = surface_of(new_image(SHAPE(2, 0, 0, R, FLOAT)));
  assert_ok(DLGPU_LAUNCH(stream, kernel, ONE_THREAD, surface));
  assert_fails(dlgpu_stream_synchronize(stream), DLGPU_ERR_DEVICE_LOST,
               "mine.cu:2: an access outside a surface");
  release_test_objects();
}

TEST(texture_keeps_its_memory) {
  use_addresses();
  dlgpu_kernel *kernel = cuda_kernel(
      "__global__ void k(int *out, cudaTextureObject_t t) { *out = tex1Dfetch<int>(t, 0); }");
  dlgpu_mem mem;
  dlgpu_texture texture;
  assert_ok(dlgpu_malloc(context, 4, &mem));
  assert_ok(dlgpu_memcpy_htod(stream, mem, &(int){42}, 4));
  assert_ok(dlgpu_texture_of_mem(mem, SHAPE(1, 0, 0, R, INT32), 0, PLAIN, &texture));
  assert_ok(dlgpu_free(mem));
  dlgpu_mem out = device_zeros(4);
  assert_ok(DLGPU_LAUNCH(stream, kernel, ONE_THREAD, out, dlgpu_arg_bytes(&texture.handle, 8)));
  assert_ok(dlgpu_texture_destroy(texture));
  assert_values(out, int, 42);
  assert_int_equal(memory_stat(context, DLGPU_MEMORY_IN_USE), 4);
  assert_invalid(dlgpu_texture_destroy(texture), "destroyed");
  assert_invalid(dlgpu_texture_destroy((dlgpu_texture){.id = out.id}), "never");
  assert_ok(dlgpu_texture_destroy((dlgpu_texture){0}));
}

TEST(misuse_is_refused) {
  use_addresses();
  dlgpu_texture out;
  dlgpu_mem mem = device_zeros(1024);
  dlgpu_image_shape line = SHAPE(4, 0, 0, R, INT32), rows = SHAPE(16, 3, 0, R, INT32);
  dlgpu_image image = new_image(line);
  assert_invalid(dlgpu_texture_of_image(image, PLAIN, NULL), "NULL");
  assert_invalid(dlgpu_surface_of_image((dlgpu_image){mem.id}, &out), "never");
  assert_invalid(dlgpu_texture_of_image(image, (dlgpu_sampling){.flags = LINEAR}, &out), "blended");
  assert_invalid(dlgpu_texture_of_image(image, (dlgpu_sampling){.flags = BORDER}, &out), "flags");
  assert_invalid(dlgpu_texture_of_image(image, (dlgpu_sampling){.outside[1] = 4}, &out), "along y");
  assert_invalid(dlgpu_texture_of_image(image, (dlgpu_sampling){.reserved[3] = 1}, &out),
                 "reserved");
  assert_invalid(dlgpu_texture_of_mem(freed_memory(16), line, 0, PLAIN, &out), "freed");
  assert_invalid(dlgpu_texture_of_mem(dlgpu_slice(mem, 0, 15), line, 0, PLAIN, &out), "past");
  assert_invalid(dlgpu_texture_of_mem(dlgpu_slice(mem, 16, 16), line, 0, PLAIN, &out), "512");
  assert_invalid(dlgpu_texture_of_mem(mem, rows, 32, PLAIN, &out), "pitch");
  assert_invalid(dlgpu_texture_of_mem(mem, rows, 72, PLAIN, &out), "pitch");
  assert_invalid(dlgpu_texture_of_mem(mem, rows, 512, PLAIN, &out), "past");
  assert_invalid(dlgpu_texture_of_mem(mem, SHAPE(1, 1, 1, R, INT32), 32, PLAIN, &out), "depth");
  assert_invalid(dlgpu_texture_of_mem(mem, SHAPE(0, 0, 0, R, INT32), 0, PLAIN, &out), "width");
  assert_fails(dlgpu_texture_of_mem(mem, SHAPE(1, 1 << 20, 0, R, INT32), 32, PLAIN, &out),
               DLGPU_ERR_LIMIT, "high");
  assert_int_equal(out.id | out.handle, 0);
}

TEST(on_opencl_they_need_addresses) {
  skip_unless(on_opencl(), "OpenCL");
  dlgpu_texture out;
  dlgpu_image_shape shape = SHAPE(4, 0, 0, RGBA, FLOAT);
  assert_fails(dlgpu_texture_of_image(new_image(shape), PLAIN, &out), DLGPU_ERR_UNSUPPORTED,
               "DLGPU_OPTION_ADDRESSES");
  assert_fails(dlgpu_texture_of_mem(device_zeros(64), shape, 0, PLAIN, &out), DLGPU_ERR_UNSUPPORTED,
               "DLGPU_OPTION_ADDRESSES");
}
