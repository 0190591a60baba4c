
//: extents
struct cudaPitchedPtr { void *ptr; size_t pitch, xsize, ysize; };
struct cudaExtent { size_t width, height, depth; };
struct cudaPos { size_t x, y, z; };

//: texture_basics
// A texture or a surface object is the address of a dlg_texture_view; see base/image.h.
typedef unsigned long long cudaTextureObject_t, cudaSurfaceObject_t, CUtexObject, CUsurfObject;
struct __texture {
  size_t texels, pitch;
  int size[3], channels, bits, meaning, outside[3], flags;
  size_t row(int y, int z) const { return texels + ((size_t)z * size[1] + y) * pitch; }
};
enum { __REAL, __UNORM, __SNORM, __SIGNED };
enum { __EDGE, __BORDER, __REPEAT, __MIRROR, __NORMALIZED, __LINEAR = 8 };

//: textures
// Between memory and the caller, a channel is a word: the bits of a float, or an integer.
float __texel_half(unsigned short) asm("from_half");
unsigned __channel(const __texture *t, size_t row, size_t index) {
  if (t->bits == 32) return ((const unsigned *)row)[index];
  int value = t->bits == 8 ? ((const unsigned char *)row)[index] : ((const unsigned short *)row)[index];
  if (t->meaning == __REAL) return __float_as_uint(__texel_half(value));
  int top = (1 << (t->bits - 1)) - 1;
  if (t->meaning == __UNORM) return __float_as_uint(value / (float)(2 * top + 1));
  if (t->meaning <= __SIGNED && value > top) value -= 2 * top + 2;
  return t->meaning == __SNORM ? __float_as_uint(fmaxf(value / (float)top, -1.0f)) : value;
}
// A coordinate of -1 is the border.
template <int N> void __texel(const __texture *t, int x, int y, int z, unsigned *words) {
  for (int i = 0; i < N; i++)
    words[i] = (x | y | z) >= 0 && i < t->channels ? __channel(t, t->row(y, z), (size_t)x * t->channels + i) : 0;
}

// Far outside, any texel is as good as another.
float __in_texels(const __texture *t, int axis, float at) {
  if (t->outside[axis] == __REPEAT) at -= floorf(at);
  if (t->outside[axis] == __MIRROR) at -= 2 * floorf(at * 0.5f);
  if (t->flags & __NORMALIZED) at *= t->size[axis];
  return at == at ? fminf(fmaxf(at, -2.0f), 1e9f) : 0.0f;
}
// What repeats or mirrors is by now at most one texel outside its period.
int __inside(const __texture *t, int axis, int at) {
  int size = t->size[axis], mode = t->outside[axis];
  if (mode == __BORDER) return at >= 0 && at < size ? at : -1;
  if (mode == __REPEAT) return at < 0 ? at + size : at >= size ? at - size : at;
  if (mode == __MIRROR && at >= size) at = 2 * size - 1 - at;
  return min(max(at, 0), size - 1);
}

// The hardware's weights have eight bits.
template <int Rank, int N> void __blend(const __texture *t, const float *at, unsigned *words) {
  int ends[3][2] = {};
  float shares[3] = {}, sums[N] = {};
  for (int axis = 0; axis < Rank; axis++) {
    float low = floorf(at[axis] - 0.5f);
    shares[axis] = rintf((at[axis] - 0.5f - low) * 256) * (1.0f / 256);
    for (int end = 0; end < 2; end++) ends[axis][end] = __inside(t, axis, (int)low + end);
  }
  for (int corner = 0; corner < 1 << Rank; corner++) {
    float weight = 1;
    for (int axis = 0; axis < Rank; axis++) weight *= corner >> axis & 1 ? shares[axis] : 1 - shares[axis];
    if (weight == 0) continue;
    __texel<N>(t, ends[0][corner & 1], ends[1][corner >> 1 & 1], ends[2][corner >> 2], words);
    for (int i = 0; i < N; i++) sums[i] += weight * __uint_as_float(words[i]);
  }
  for (int i = 0; i < N; i++) words[i] = __float_as_uint(sums[i]);
}

void __from_word(float &to, unsigned word) { to = __uint_as_float(word); }
template <class T> void __from_word(T &to, unsigned word) {
  static_assert(sizeof to <= sizeof word, "a texture's channels have at most 32 bits");
  to = word;
}
template <class T> constexpr int __channels_of() {
  if constexpr (__is_class(T)) return sizeof(T) / sizeof(T().x);
  else return 1;
}
template <class T> T __from_words(const unsigned *words) {
  T value;
  if constexpr (__is_class(T)) __from_word(value.x, words[0]);
  else __from_word(value, words[0]);
  if constexpr (__channels_of<T>() > 1) __from_word(value.y, words[1]);
  if constexpr (__channels_of<T>() > 2) __from_word(value.z, words[2]), __from_word(value.w, words[3]);
  return value;
}

template <class T, int Rank> T __sample(cudaTextureObject_t object, float x, float y, float z) {
  const __texture *t = (const __texture *)object;
  constexpr int N = __channels_of<T>();
  unsigned words[N];
  float at[3] = {x, y, z};
  int nearest[3] = {};
  for (int axis = 0; axis < Rank; axis++) at[axis] = __in_texels(t, axis, at[axis]);
  if (t->flags & __LINEAR) {
    __blend<Rank, N>(t, at, words);
  } else {
    for (int axis = 0; axis < Rank; axis++) nearest[axis] = __inside(t, axis, floorf(at[axis]));
    __texel<N>(t, nearest[0], nearest[1], nearest[2], words);
  }
  return __from_words<T>(words);
}

template <class T> T tex1Dfetch(cudaTextureObject_t object, int x) {
  const __texture *t = (const __texture *)object;
  unsigned words[__channels_of<T>()];
  __texel<__channels_of<T>()>(t, x < t->size[0] ? x : -1, 0, 0, words);
  return __from_words<T>(words);
}
template <class T> T tex1D(cudaTextureObject_t t, float x) { return __sample<T, 1>(t, x, 0, 0); }
template <class T> T tex2D(cudaTextureObject_t t, float x, float y) { return __sample<T, 2>(t, x, y, 0); }
template <class T> T tex3D(cudaTextureObject_t t, float x, float y, float z) { return __sample<T, 3>(t, x, y, z); }
template <class T> void tex1Dfetch(T *to, cudaTextureObject_t t, int x) { *to = tex1Dfetch<T>(t, x); }
template <class T> void tex1D(T *to, cudaTextureObject_t t, float x) { *to = tex1D<T>(t, x); }
template <class T> void tex2D(T *to, cudaTextureObject_t t, float x, float y) { *to = tex2D<T>(t, x, y); }
template <class T> void tex3D(T *to, cudaTextureObject_t t, float x, float y, float z) { *to = tex3D<T>(t, x, y, z); }

//: surfaces
enum cudaSurfaceBoundaryMode { cudaBoundaryModeZero, cudaBoundaryModeClamp, cudaBoundaryModeTrap };
// The address of a value of that size, or 0 outside. x counts bytes.
size_t __on_surface(cudaSurfaceObject_t object, int size, int x, int y, int z, cudaSurfaceBoundaryMode mode) {
  const __texture *t = (const __texture *)object;
  int inner_x = min(max(x, 0), (int)t->pitch - size), inner_y = min(max(y, 0), t->size[1] - 1),
      inner_z = min(max(z, 0), t->size[2] - 1);
  bool is_inside = inner_x == x && inner_y == y && inner_z == z;
  if (inner_x >= 0 && (is_inside || mode == cudaBoundaryModeClamp)) return t->row(inner_y, inner_z) + inner_x;
  if (mode == cudaBoundaryModeTrap) __dlg_fail("", 0, "an access outside a surface");
  return 0;
}
#define __MODE cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap
template <class T> T surf3Dread(cudaSurfaceObject_t s, int x, int y, int z, __MODE) {
  size_t address = __on_surface(s, sizeof(T), x, y, z, mode);
  T value = {};
  if (address) value = *(const T *)address;
  return value;
}
template <class T> void surf3Dwrite(T value, cudaSurfaceObject_t s, int x, int y, int z, __MODE) {
  size_t address = __on_surface(s, sizeof(T), x, y, z, mode);
  if (address) *(T *)address = value;
}
template <class T> T surf1Dread(cudaSurfaceObject_t s, int x, __MODE) { return surf3Dread<T>(s, x, 0, 0, mode); }
template <class T> T surf2Dread(cudaSurfaceObject_t s, int x, int y, __MODE) { return surf3Dread<T>(s, x, y, 0, mode); }
template <class T> void surf1Dread(T *to, cudaSurfaceObject_t s, int x, __MODE) { *to = surf3Dread<T>(s, x, 0, 0, mode); }
template <class T> void surf2Dread(T *to, cudaSurfaceObject_t s, int x, int y, __MODE) { *to = surf3Dread<T>(s, x, y, 0, mode); }
template <class T> void surf3Dread(T *to, cudaSurfaceObject_t s, int x, int y, int z, __MODE) { *to = surf3Dread<T>(s, x, y, z, mode); }
template <class T> void surf1Dwrite(T value, cudaSurfaceObject_t s, int x, __MODE) { surf3Dwrite(value, s, x, 0, 0, mode); }
template <class T> void surf2Dwrite(T value, cudaSurfaceObject_t s, int x, int y, __MODE) { surf3Dwrite(value, s, x, y, 0, mode); }
#undef __MODE
