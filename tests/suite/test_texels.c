/* What kernels read from images and write to them, against the formulas of OpenCL's specification.
 */
#include "fixtures.h"

#include <math.h>

static const char KERNELS[] =
    "#define CONVERTS(name, suffix, T) kernel void name(global T *seen, global const T *given,\\\n"
    "    read_only image2d_t from, write_only image2d_t to) {\\\n"
    "  int2 at = (int2)(get_global_id(0), 0);\\\n"
    "  seen[at.x] = read_image##suffix(from, at);\\\n"
    "  write_image##suffix(to, at, given[at.x]); }\n"
    "CONVERTS(floats, f, float4) CONVERTS(ints, i, int4) CONVERTS(uints, ui, uint4)\n"
    "#define SAMPLES(name, T, lanes) kernel void name(global float4 *at, read_only T image,\\\n"
    "    sampler_t sampler) {\\\n"
    "  at[get_global_id(0)] = read_imagef(image, sampler, at[get_global_id(0)].lanes); }\\\n"
    "kernel void name##_by_ints(global float4 *at, read_only T image, sampler_t sampler) {\\\n"
    "  int4 near = convert_int4(floor(at[get_global_id(0)]));\\\n"
    "  int4 far = near < -1 || near > 8 ? near * 0x10000 : near;\\\n"
    "  at[get_global_id(0)] = read_imagef(image, sampler, far.lanes); }\n"
    "SAMPLES(line, image1d_t, x) SAMPLES(plane, image2d_t, xy) SAMPLES(box, image3d_t, xyzw)\n";

static dlgpu_program *kernels(void) {
  skip_without_images();
  return build((dlgpu_source){.name = "texels.cl", .text = KERNELS});
}

/* ---- Formats ---- */

/* Four channels as they are stored, and as a kernel sees them; then what it writes, and what is
 * stored of that. */
typedef struct example {
  dlgpu_texel_type type;
  size_t bytes;
  const char *kernel;
  int64_t stored[4];
  double seen[4], written[4];
  int64_t kept[4];
} example;

/* clang-format off */
static const example FORMATS[] = {
    {DLGPU_TEXEL_UNORM8, 1, "floats", {51, 255, 0, 1}, {0.2, 1, 0, 1 / 255.},
     {0.25, 7, -1, 0}, {64, 255, 0, 0}},
    {DLGPU_TEXEL_UNORM16, 2, "floats", {13107, 65535, 0, 1}, {0.2, 1, 0, 1 / 65535.},
     {0.25, 7, -1, 0}, {16384, 65535, 0, 0}},
    {DLGPU_TEXEL_SNORM8, 1, "floats", {-128, 127, -127, -1}, {-1, 1, -1, -1 / 127.},
     {-0.25, 7, -1, 0}, {-32, 127, -127, 0}},
    {DLGPU_TEXEL_SNORM16, 2, "floats", {-32768, 32767, 0, 2}, {-1, 1, 0, 2 / 32767.},
     {-0.25, 7, -1, 0}, {-8192, 32767, -32767, 0}},
    {DLGPU_TEXEL_HALF, 2, "floats", {0x3e00, 0xc000, 0x7bff, 0x400}, {1.5, -2, 65504, 0x1p-14},
     {-0.25, 3, 0, 1024}, {0xb400, 0x4200, 0, 0x6400}},
    {DLGPU_TEXEL_FLOAT, 4, "floats", {0x3fc00000, 0xc0000000, 0, 0x4b800001}, {1.5, -2, 0, 16777218},
     {-0.25, 3, 0, 0x1p100}, {0xbe800000, 0x40400000, 0, 0x71800000}},
    {DLGPU_TEXEL_INT8, 1, "ints", {-128, 127, -1, 5}, {-128, 127, -1, 5},
     {-300, 300, -7, 9}, {-128, 127, -7, 9}},
    {DLGPU_TEXEL_INT16, 2, "ints", {-32768, 32767, -1, 5}, {-32768, 32767, -1, 5},
     {-40000, 40000, -7, 300}, {-32768, 32767, -7, 300}},
    {DLGPU_TEXEL_INT32, 4, "ints", {INT32_MIN, INT32_MAX, -1, 5}, {INT32_MIN, INT32_MAX, -1, 5},
     {INT32_MIN, INT32_MAX, -7, 300}, {INT32_MIN, INT32_MAX, -7, 300}},
    {DLGPU_TEXEL_UINT8, 1, "uints", {128, 255, 0, 5}, {128, 255, 0, 5},
     {300, 200, 0, UINT32_MAX}, {255, 200, 0, 255}},
    {DLGPU_TEXEL_UINT16, 2, "uints", {32768, 65535, 0, 5}, {32768, 65535, 0, 5},
     {70000, 40000, 0, UINT32_MAX}, {65535, 40000, 0, 65535}},
    {DLGPU_TEXEL_UINT32, 4, "uints", {1U << 31, UINT32_MAX, 0, 5}, {1U << 31, UINT32_MAX, 0, 5},
     {70000, UINT32_MAX, 0, 1U << 31}, {70000, UINT32_MAX, 0, 1U << 31}}};
/* clang-format on */

typedef union color {
  float floats[4];
  int32_t ints[4];
  uint32_t uints[4];
} color;

static color color_of(const example *f, const double *values) {
  color made;
  for (int i = 0; i < 4; i++)
    if (*f->kernel == 'f')
      made.floats[i] = (float)values[i];
    else
      made.uints[i] = (uint32_t)(int64_t)values[i];
  return made;
}

/* The second texel of a row of two, of which the first is zero. Returns the row's bytes. */
static size_t store_row(unsigned char *row, const example *f, const int64_t *values,
                        dlgpu_channels channels) {
  size_t count = channels == DLGPU_CHANNELS_R ? 1 : channels == DLGPU_CHANNELS_RG ? 2 : 4;
  memset(row, 0, count * f->bytes);
  for (size_t i = 0; i < count; i++)
    memcpy(row + (count + i) * f->bytes,
           &values[channels == DLGPU_CHANNELS_BGRA && i < 3 ? 2 - i : i], f->bytes);
  return 2 * count * f->bytes;
}

static void check_seen(const example *f, dlgpu_channels channels, const color *got) {
  double seen[4] = {f->seen[0], channels == DLGPU_CHANNELS_R ? 0 : f->seen[1], 0, 1};
  color wanted = color_of(f, channels >= DLGPU_CHANNELS_RGBA ? f->seen : seen);
  for (int i = 0; i < 4; i++)
    if (*f->kernel == 'f'
            ? !(fabsf(got->floats[i] - wanted.floats[i]) <= 2e-7F * fabsf(wanted.floats[i]))
            : got->uints[i] != wanted.uints[i])
      fail_msg("type %d, channels %d: channel %d is read as 0x%x, not 0x%x", f->type, channels, i,
               got->uints[i], wanted.uints[i]);
}

/* Whether the device has the format. */
static bool check_format(dlgpu_program *program, const example *f, dlgpu_channels channels) {
  dlgpu_image_shape shape = {.width = 2, .height = 1, .channels = channels, .type = f->type};
  dlgpu_image from = image_if_supported(shape), to = image_if_supported(shape);
  if (!from.id) return false;
  unsigned char row[32], got[32];
  size_t size = store_row(row, f, f->stored, channels);
  assert_ok(dlgpu_image_from_host(stream, from, NULL, row, size));
  color given[2] = {{{0}}, color_of(f, f->written)};
  dlgpu_mem seen = device_zeros(sizeof given);
  assert_ok(DLGPU_LAUNCH(stream, kernel_of(program, f->kernel), dlgpu_exactly(2, 1, 1), seen,
                         upload(given, sizeof given), from, to));
  check_seen(f, channels, (const color *)download(seen) + 1);
  assert_ok(dlgpu_image_to_host(stream, got, size, to, NULL));
  store_row(row, f, f->kept, channels);
  for (size_t i = 0; i < size; i++)
    if (got[i] != row[i])
      fail_msg("type %d, channels %d: byte %zu is written as 0x%x, not 0x%x", f->type, channels, i,
               got[i], row[i]);
  return true;
}

TEST(every_format_is_converted_both_ways) {
  dlgpu_program *program = kernels();
  size_t count = 0;
  for (const example *f = FORMATS; f < FORMATS + COUNT(FORMATS); f++)
    for (int channels = DLGPU_CHANNELS_R; channels <= DLGPU_CHANNELS_BGRA - (f->bytes > 1);
         channels++)
      count += check_format(program, f, (dlgpu_channels)channels);
  /* OpenCL demands 11 of them. */
  assert_true(count >= (on_opencl() ? 11 : 40));
}

/* ---- Samplers ---- */

static const int SIZES[] = {8, 4, 2};
enum { TEXELS = 64, POINTS = 128 };

static float texel_value(int number) {
  return (float)(number * 37 % 64 + 1);
}

/* Of a texel along one axis; -1 for the border. */
static int addressed(int index, int size, unsigned flags) {
  int round = (index % (2 * size) + 2 * size) % (2 * size);
  switch (flags % DLGPU_SAMPLE_NORMALIZED) {
  case DLGPU_SAMPLE_BORDER: return index < 0 || index >= size ? -1 : index;
  case DLGPU_SAMPLE_REPEAT: return round % size;
  case DLGPU_SAMPLE_MIRROR: return round < size ? round : 2 * size - 1 - round;
  default: return index < 0 ? 0 : index < size ? index : size - 1;
  }
}

/* Along the first `axes` axes, from the texel of that number on. `at` is in texels. */
static float sampled(const float *at, int axes, unsigned flags, int number) {
  if (!axes) return texel_value(number);
  int size = SIZES[--axes];
  float place = at[axes] - (flags & DLGPU_SAMPLE_LINEAR ? 0.5F : 0), sum = 0;
  float share = flags & DLGPU_SAMPLE_LINEAR ? place - floorf(place) : 0;
  for (int high = 0; high < 2; high++) {
    int index = addressed((int)floorf(place) + high, size, flags);
    if (index >= 0)
      sum += (high ? share : 1 - share) * sampled(at, axes, flags, number * size + index);
  }
  return sum;
}

/* The places are odd quarters of a texel, whose weights a GPU's eight bits can hold. */
static void check_sampler(dlgpu_kernel *kernel, dlgpu_image image, int rank, unsigned flags) {
  float places[POINTS][4] = {0}, given[POINTS][4] = {0};
  uint32_t seed = flags + 1;
  for (int i = 0; i < POINTS; i++)
    for (int axis = 0; axis < rank && axis < (int)COUNT(SIZES); axis++) {
      int size = SIZES[axis], halves = (int)(next_random(&seed) >> 8) % (6 * size) - 2 * size;
      places[i][axis] = (float)halves / 2 + 0.25F;
      given[i][axis] = places[i][axis] / (float)(flags & DLGPU_SAMPLE_NORMALIZED ? size : 1);
    }
  dlgpu_mem mem = upload(given, sizeof given);
  assert_ok(DLGPU_LAUNCH(stream, kernel, dlgpu_exactly(POINTS, 1, 1), mem, image,
                         dlgpu_arg_sampler(flags)));
  const float(*got)[4] = download(mem);
  for (int i = 0; i < POINTS; i++) {
    float wanted = sampled(places[i], rank, flags, 0);
    if (!(fabsf(got[i][0] - wanted) < 1e-3F))
      fail_msg("%dD, flags %u, at (%g, %g, %g): %g, not %g", rank, flags, (double)places[i][0],
               (double)places[i][1], (double)places[i][2], (double)got[i][0], (double)wanted);
  }
}

static void check_samplers(const char *name, int rank) {
  dlgpu_program *program = kernels();
  dlgpu_kernel *kernel = kernel_of(program, name);
  dlgpu_kernel *by_ints = kernel_of(program, format("%s_by_ints", name));
  float texels[TEXELS][4] = {0};
  for (int i = 0; i < TEXELS; i++)
    texels[i][0] = texel_value(i);
  dlgpu_image image = new_image((dlgpu_image_shape){.width = 8,
                                                    .height = rank > 1 ? 4 : 0,
                                                    .depth = rank > 2 ? 2 : 0,
                                                    .channels = DLGPU_CHANNELS_RGBA,
                                                    .type = DLGPU_TEXEL_FLOAT});
  size_t count = rank == 1 ? 8 : rank == 2 ? 32 : TEXELS;
  assert_ok(dlgpu_image_from_host(stream, image, NULL, texels, count * sizeof *texels));
  for (unsigned flags = 0; flags < 2 * DLGPU_SAMPLE_LINEAR; flags++)
    if (flags & DLGPU_SAMPLE_NORMALIZED || flags % DLGPU_SAMPLE_NORMALIZED < DLGPU_SAMPLE_REPEAT)
      check_sampler(kernel, image, rank, flags);
  check_sampler(by_ints, image, rank, DLGPU_SAMPLE_EDGE);
  check_sampler(by_ints, image, rank, DLGPU_SAMPLE_BORDER);
}

TEST(every_sampler_works_in_one_dimension) {
  check_samplers("line", 1);
}

TEST(every_sampler_works_in_two_dimensions) {
  check_samplers("plane", 2);
}

TEST(every_sampler_works_in_three_dimensions) {
  check_samplers("box", 3);
}

TEST(the_border_of_an_image_without_alpha_is_opaque) {
  dlgpu_kernel *plane = kernel_of(kernels(), "plane");
  dlgpu_image image =
      image_if_supported((dlgpu_image_shape){1, 1, 0, DLGPU_CHANNELS_R, DLGPU_TEXEL_FLOAT, {0}});
  skip_unless(image.id, "images of one channel");
  dlgpu_mem at = upload((float[]){-3, 0, 9, 9}, 4 * sizeof(float));
  assert_ok(
      DLGPU_LAUNCH(stream, plane, ONE_THREAD, at, image, dlgpu_arg_sampler(DLGPU_SAMPLE_BORDER)));
  assert_values(at, float, 0, 0, 0, 1);
}

TEST(a_constant_sampler_and_an_image_pass_through_functions) {
  skip_without_images();
  dlgpu_source source = {.name = "tile.cl",
                         .text =
                             "constant sampler_t around = CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;\n"
                             "float4 at(read_only image2d_t image, sampler_t how, int x) {"
                             "  return read_imagef(image, how, (int2)(x, 0)); }\n"
                             "kernel void turn(read_only image2d_t from, write_only image2d_t to) {"
                             "  local float4 tile[4]; int x = get_local_id(0);"
                             "  tile[x] = at(from, around, x - 1); barrier(CLK_LOCAL_MEM_FENCE);"
                             "  write_imagef(to, (int2)(x, 0), tile[3 - x]); }"};
  dlgpu_image_shape shape = {4, 1, 0, DLGPU_CHANNELS_RGBA, DLGPU_TEXEL_UNORM8, {0}};
  dlgpu_image from = new_image(shape), to = new_image(shape);
  uint32_t texels[] = {0x01020304, 0x05060708, 0xfffe8000, 9};
  assert_ok(dlgpu_image_from_host(stream, from, NULL, texels, sizeof texels));
  assert_ok(DLGPU_LAUNCH(stream, kernel_of(build(source), "turn"), dlgpu_grid(1, 1, 1, 4, 1, 1),
                         from, to));
  dlgpu_mem got = device_zeros(sizeof texels);
  assert_ok(dlgpu_image_to_mem(stream, got, to, NULL));
  assert_values(got, uint32_t, 0xfffe8000, 0x05060708, 0x01020304, 0);
}
