
//: get_image_width
// The functions of images. G is the image, with the fields that opencl/images.c gives it, and RANK is
// its number of axes. R is a color. Between the two, a texel is four words: the bits of floats, or
// integers. The name `texels` stands for the target's section, which is one of the last two.
int get_image_width(G image) { return image.width; }

//: get_image_height
int get_image_height(G image) { return image.height; }

//: get_image_depth
int get_image_depth(G image) { return image.depth; }

//: get_image_dim
int2 get_image_dim(G image) { return (int2)(image.width, image.height); }

//: get_image_dim3
int4 get_image_dim3(G image) { return (int4)(image.width, image.height, image.depth, 0); }

//: get_image_channel_order
int get_image_channel_order(G image) { return image.order; }

//: get_image_channel_data_type
int get_image_channel_data_type(G image) { return image.type; }

//: read_sample
//+ texels
R read_sample(G image, uint sampler, float4 at) {
  return __builtin_astype(as_rgba(image, sampled(image, sampler, at)), R);
}

//: read_texel
//+ texels
R read_texel(G image, uint sampler, int4 at) {
  return __builtin_astype(as_rgba(image, texel(image, sampler, at)), R);
}

//: write_imagef
//+ texels
void write_imagef(G image, int4 at, float4 color) {
  uint4 words = as_uint4(color);
  if (image.meaning != REAL) {
    float top = image.meaning == UNORM ? 2 * largest(image) + 1 : largest(image);
    float4 scaled = select(color * top, 0.0f, isnan(color));
    words = as_uint4(convert_int4_rte(clamp(scaled, image.meaning == UNORM ? 0 : -top - 1, top)));
  }
  put(image, at, as_stored(image, words));
}

//: write_imagei
//+ texels
void write_imagei(G image, int4 at, int4 color) {
  put(image, at, as_stored(image, as_uint4(clamp(color, -largest(image) - 1, largest(image)))));
}

//: write_imageui
//+ texels
void write_imageui(G image, int4 at, uint4 color) {
  put(image, at, as_stored(image, min(color, 2U * largest(image) + 1)));
}

//: image_basics
enum { NORMALIZED = 1, ADDRESSING = 14, BORDER = 4, REPEAT = 6, MIRROR = 8, LINEAR = 0x20 };
enum { REAL, UNORM, SNORM, SIGNED, UNSIGNED };
enum { RGBA = 0x10B5, BGRA = 0x10B6, UNORM8 = 0x10D2 };

// Of a signed channel.
int largest(G image) { return (1U << (image.bits - 1)) - 1; }

uint4 as_stored(G image, uint4 words) { return image.order == BGRA ? words.zyxw : words; }

uint4 as_rgba(G image, uint4 words) {
  if (image.order == RGBA) return words;
  if (image.order == BGRA) return words.zyxw;
  uint one = image.meaning >= SIGNED ? 1 : as_uint(1.0f);
  return (uint4)(words.x, image.channels == 2 ? words.y : 0, 0, one);
}

int4 size_of(G image) { return (int4)(image.width, image.height, image.depth, 1); }

// After this, a sampler that mirrors is one that stops at the edge.
float4 in_texels(G image, uint sampler, float4 at) {
  if (!(sampler & NORMALIZED)) return at;
  float4 size = convert_float4(size_of(image));
  if ((sampler & ADDRESSING) == MIRROR) return fabs(at - 2 * rint(at / 2)) * size;
  if ((sampler & ADDRESSING) != REPEAT) return at * size;
  at = (at - floor(at)) * size;
  return select(at, 0.0f, at >= size);
}

//: texels_in_textures
//+ image_basics
uint4 fetch(ulong texture, float4 at) {
  uint x, y, z, w;
  if (RANK == 1)
    asm("tex.1d.v4.u32.f32 {%0, %1, %2, %3}, [%4, {%5}];"
        : "=r"(x), "=r"(y), "=r"(z), "=r"(w) : "l"(texture), "f"(at.x));
  else if (RANK == 2)
    asm("tex.2d.v4.u32.f32 {%0, %1, %2, %3}, [%4, {%5, %6}];"
        : "=r"(x), "=r"(y), "=r"(z), "=r"(w) : "l"(texture), "f"(at.x), "f"(at.y));
  else
    asm("tex.3d.v4.u32.f32 {%0, %1, %2, %3}, [%4, {%5, %6, %7, %7}];"
        : "=r"(x), "=r"(y), "=r"(z), "=r"(w) : "l"(texture), "f"(at.x), "f"(at.y), "f"(at.z));
  return (uint4)(x, y, z, w);
}

// The hardware reads narrow texels faster by whole numbers, but then gives zero for all outside.
// With one axis, that instruction is only for plain memory.
uint4 texel(G image, uint sampler, int4 at) {
  if ((sampler & ADDRESSING) != BORDER) at = clamp(at, 0, size_of(image) - 1);
  if (RANK == 1) return fetch(image.border, convert_float4(at));
  uint x, y, z, w;
  if (RANK == 2)
    asm("tex.2d.v4.u32.s32 {%0, %1, %2, %3}, [%4, {%5, %6}];"
        : "=r"(x), "=r"(y), "=r"(z), "=r"(w) : "l"(image.border), "r"(at.x), "r"(at.y));
  else
    asm("tex.3d.v4.u32.s32 {%0, %1, %2, %3}, [%4, {%5, %6, %7, %7}];"
        : "=r"(x), "=r"(y), "=r"(z), "=r"(w) : "l"(image.border), "r"(at.x), "r"(at.y), "r"(at.z));
  return (uint4)(x, y, z, w);
}

uint4 sampled(G image, uint sampler, float4 at) {
  uint mode = sampler & ADDRESSING;
  if (sampler & LINEAR && mode == REPEAT) return fetch(image.linear_repeat, at);
  ulong texture = sampler & LINEAR ? (mode == BORDER ? image.linear_border : image.linear_edge)
                                   : (mode == BORDER ? image.border : image.edge);
  return fetch(texture, in_texels(image, sampler, at));
}

// The hardware packs the channels, and drops what lies outside.
void put(G image, int4 at, uint4 words) {
  if (RANK == 1)
    asm volatile("sust.p.1d.v4.b32.zero [%0, {%1}], {%2, %3, %4, %5};"
        : : "l"(image.handle), "r"(at.x), "r"(words.x), "r"(words.y), "r"(words.z), "r"(words.w));
  else if (RANK == 2)
    asm volatile("sust.p.2d.v4.b32.zero [%0, {%1, %2}], {%3, %4, %5, %6};"
        : : "l"(image.handle), "r"(at.x), "r"(at.y), "r"(words.x), "r"(words.y), "r"(words.z), "r"(words.w));
  else
    asm volatile("sust.p.3d.v4.b32.zero [%0, {%1, %2, %3, %3}], {%4, %5, %6, %7};"
        : : "l"(image.handle), "r"(at.x), "r"(at.y), "r"(at.z),
            "r"(words.x), "r"(words.y), "r"(words.z), "r"(words.w));
}

//: texels_in_memory
//+ image_basics
// Only the two usual formats, four words and four bytes, are read and written inline.
bool is_outside(G image, int4 at) {
  return (uint)at.x >= image.width || (RANK > 1 && (uint)at.y >= image.height) ||
         (RANK > 2 && (uint)at.z >= image.depth);
}

long number_of(G image, int4 at) {
  return ((RANK > 2 ? (long)at.z * image.height : 0) + (RANK > 1 ? at.y : 0)) * (long)image.width + at.x;
}

uint load_channel(G image, long index) {
  if (image.bits == 32) return ((global uint *)image.handle)[index];
  if (image.meaning == REAL) return as_uint(vload_half(index, (global half *)image.handle));
  int value = image.bits == 8 ? ((global uchar *)image.handle)[index] : ((global ushort *)image.handle)[index];
  int top = largest(image);
  if (image.meaning == UNORM) return as_uint(value / (float)(2 * top + 1));
  if (image.meaning != UNSIGNED && value > top) value -= 2 * top + 2;
  return image.meaning == SNORM ? as_uint(fmax(value / (float)top, -1.0f)) : value;
}

__attribute__((noinline)) uint4 load_channels(G image, long number) {
  uint words[4] = {0};
  for (int i = 0; i < image.channels; i++) words[i] = load_channel(image, number * image.channels + i);
  return (uint4)(words[0], words[1], words[2], words[3]);
}

uint4 texel(G image, uint sampler, int4 at) {
  if ((sampler & ADDRESSING) == BORDER && is_outside(image, at)) return 0;
  long number = number_of(image, clamp(at, 0, size_of(image) - 1));
  if (image.bits * image.channels == 128) return ((global uint4 *)image.handle)[number];
  if (image.type != UNORM8 || image.channels != 4) return load_channels(image, number);
  return as_uint4(convert_float4(((global uchar4 *)image.handle)[number]) / 255);
}

// Far outside, any texel is as good as another.
int4 rounded_down(float4 at) { return convert_int4(floor(clamp(at, -2.0f, 0x1p30f))); }

__attribute__((noinline)) uint4 blended(G image, uint sampler, float4 at) {
  int4 low = rounded_down(at - 0.5f), high = low + 1, size = size_of(image);
  float4 share = clamp(at - 0.5f - convert_float4(low), 0.0f, 1.0f), sum = 0;
  if ((sampler & ADDRESSING) == REPEAT) low += size & (low < 0), high -= size & (high >= size);
  for (int corner = 0; corner < 1 << RANK; corner++) {
    int4 is_high = (corner & (int4)(1, 2, 4, 8)) != 0;
    float4 weights = select(1 - share, share, is_high);
    float weight = weights.x * (RANK > 1 ? weights.y : 1) * (RANK > 2 ? weights.z : 1);
    if (weight != 0) sum += weight * as_float4(texel(image, sampler, select(low, high, is_high)));
  }
  return as_uint4(sum);
}

uint4 sampled(G image, uint sampler, float4 at) {
  at = in_texels(image, sampler, at);
  return sampler & LINEAR ? blended(image, sampler, at) : texel(image, sampler, rounded_down(at));
}

__attribute__((noinline)) void store_channels(G image, long number, uint4 texel) {
  uint words[4] = {texel.x, texel.y, texel.z, texel.w};
  for (int i = 0; i < image.channels; i++) {
    long index = number * image.channels + i;
    if (image.bits == 32) ((global uint *)image.handle)[index] = words[i];
    else if (image.meaning == REAL) vstore_half(as_float(words[i]), index, (global half *)image.handle);
    else if (image.bits == 16) ((global ushort *)image.handle)[index] = words[i];
    else ((global uchar *)image.handle)[index] = words[i];
  }
}

void put(G image, int4 at, uint4 words) {
  if (is_outside(image, at)) return;
  long number = number_of(image, at);
  if (image.channels != 4 || image.bits == 16) store_channels(image, number, words);
  else if (image.bits == 32) ((global uint4 *)image.handle)[number] = words;
  else ((global uchar4 *)image.handle)[number] = convert_uchar4(words);
}
