
//: curand
// Two of cuRAND's generators, with its bits and the layout of its states. A spare double is kept as
// bits, so that a state needs no doubles.

// ---- XORWOW: Marsaglia's shifts of 160 bits, plus a counter ----

struct curandStateXORWOW {
  unsigned d, v[5];
  int boxmuller_flag, boxmuller_flag_double;
  float boxmuller_extra;
  long long __spare_double;
};
typedef curandStateXORWOW curandStateXORWOW_t, curandState, curandState_t;

// A step is a linear map S of the bits, and a root of its characteristic polynomial P. So n steps
// are the polynomial x^n modulo P, taken at S. That takes at most 128 products, whatever n is.
namespace __xorwow {
constexpr unsigned STRIDE = 362437;
struct bits { unsigned words[5]; }; // a state, or a polynomial with x^0 first

bits stepped(bits s) {
  unsigned first = s.words[0] ^ s.words[0] >> 2, last = s.words[4];
  return {{s.words[1], s.words[2], s.words[3], s.words[4], last ^ last << 4 ^ first ^ first << 1}};
}
bits plus_if(bool holds, bits a, bits b) {
  for (int i = 0; i < 5; i++) a.words[i] ^= b.words[i] & -(unsigned)holds;
  return a;
}
bits times_x(bits p) {
  bits shifted = {{p.words[0] << 1}};
  for (int i = 1; i < 5; i++) shifted.words[i] = p.words[i] << 1 | p.words[i - 1] >> 31;
  // This is P without its x^160.
  return plus_if(p.words[4] >> 31, shifted, {{0x00060001, 0x08610030, 0x00062121, 0x0f3c0035, 0x00000f0e}});
}
// Horner's rule for p(map) applied to `start`.
template <class Map> bits applied(bits p, Map map, bits start) {
  bits sum = {};
  for (int i = 159; i >= 0; i--) sum = plus_if(p.words[i / 32] >> i % 32 & 1, map(sum), start);
  return sum;
}
bits bits_of(const unsigned *v) { return {{v[0], v[1], v[2], v[3], v[4]}}; }
void store(bits s, unsigned *v) { for (int i = 0; i < 5; i++) v[i] = s.words[i]; }
void jump(unsigned *v, bits leap, ulong times) {
  for (; times; times /= 2) {
    if (times & 1) store(applied(leap, [](bits s) { return stepped(s); }, bits_of(v)), v);
    if (times > 1) leap = applied(leap, [](bits p) { return times_x(p); }, leap);
  }
}
}

unsigned curand(curandState *state) {
  __xorwow::store(__xorwow::stepped(__xorwow::bits_of(state->v)), state->v);
  state->d += __xorwow::STRIDE;
  return state->v[4] + state->d;
}
void skipahead(unsigned long long n, curandState *state) {
  __xorwow::jump(state->v, {{2}}, n);
  state->d += __xorwow::STRIDE * (unsigned)n;
}
// A subsequence is 2^67 steps, which is x squared 67 times. The counter comes full circle.
void skipahead_sequence(unsigned long long n, curandState *state) {
  __xorwow::jump(state->v, {{0x26294934, 0x77bbc248, 0x1a87dad0, 0x930052d4, 0x947e6dd2}}, n);
}
void curand_init(unsigned long long seed, unsigned long long subsequence, unsigned long long offset, curandState *state) {
  unsigned low = ((unsigned)seed ^ 0xaad26b49) * 1099087573U, high = ((unsigned)(seed >> 32) ^ 0xf7dcefdd) * 2591861531U;
  curandState fresh = {6615241 + low + high, {123456789 + low, 362436069 ^ low, 521288629 + high, 88675123 ^ high, 5783321 + low}};
  skipahead_sequence(subsequence, &fresh);
  skipahead(offset, &fresh);
  *state = fresh;
}
uint4 __four_words(curandState *state) {
  unsigned x = curand(state), y = curand(state), z = curand(state);
  return {x, y, z, curand(state)};
}

// ---- Philox4x32-10, of Salmon and others: ten rounds scramble a counter into four words ----

struct curandStatePhilox4_32_10 {
  uint4 ctr, output;
  uint2 key;
  unsigned STATE; // how many words of the output are spent
  int boxmuller_flag, boxmuller_flag_double;
  float boxmuller_extra;
  long long __spare_double;
};
typedef curandStatePhilox4_32_10 curandStatePhilox4_32_10_t, __philox;

uint4 curand_Philox4x32_10(uint4 words, uint2 key) {
  for (int round = 0; round < 10; round++, key.x += 0x9e3779b9, key.y += 0xbb67ae85) {
    ulong first = 0xd2511f53UL * words.x, second = 0xcd9e8d57UL * words.z;
    words = {(uint)(second >> 32) ^ words.y ^ key.x, (uint)second, (uint)(first >> 32) ^ words.w ^ key.y, (uint)first};
  }
  return words;
}
// The upper half of the counter numbers the subsequences.
void __count_on(__philox *state, ulong high, ulong low) {
  ulong lower = ((ulong)state->ctr.y << 32 | state->ctr.x) + low;
  ulong upper = ((ulong)state->ctr.w << 32 | state->ctr.z) + high + (lower < low);
  state->ctr = {(uint)lower, (uint)(lower >> 32), (uint)upper, (uint)(upper >> 32)};
  state->output = curand_Philox4x32_10(state->ctr, state->key);
}
unsigned curand(__philox *state) {
  uint4 words = state->output;
  unsigned place = state->STATE;
  state->STATE = (place + 1) % 4;
  if (place == 3) __count_on(state, 0, 1);
  return place == 0 ? words.x : place == 1 ? words.y : place == 2 ? words.z : words.w;
}
uint4 curand4(__philox *state) {
  uint4 words = state->output;
  __count_on(state, 0, 1);
  uint4 next = state->output;
  for (unsigned spent = 0; spent < state->STATE; spent++) {
    words = {words.y, words.z, words.w, next.x};
    next = {next.y, next.z, next.w, 0};
  }
  return words;
}
void skipahead(unsigned long long n, __philox *state) {
  unsigned place = state->STATE + n % 4;
  state->STATE = place % 4;
  __count_on(state, 0, n / 4 + place / 4);
}
void skipahead_sequence(unsigned long long n, __philox *state) { __count_on(state, n, 0); }
void curand_init(unsigned long long seed, unsigned long long subsequence, unsigned long long offset, __philox *state) {
  __philox fresh = {{}, {}, {(uint)seed, (uint)(seed >> 32)}, (uint)offset % 4};
  __count_on(&fresh, subsequence, offset / 4);
  *state = fresh;
}
uint4 __four_words(__philox *state) { return curand4(state); }

// ---- Distributions ----

// These are above 0, and at most 1.
float __unit_float(unsigned word) { return word * 0x1p-32f + 0x1p-33f; }
double __unit_double(unsigned low, unsigned high) { return (low ^ (ulong)high << 21) * 0x1p-53 + 0x1p-54; }

// Box and Muller's way from two uniform numbers to two normal ones.
float2 __normal_pair(unsigned first, unsigned second) {
  const float STEP = 0x1p-32f * 6.2831855f;
  float radius = sqrtf(-2 * logf(__unit_float(first))), angle = second * STEP + STEP / 2;
  return {radius * sinf(angle), radius * cosf(angle)};
}
double2 __normal_pair(uint4 words) {
  double radius = sqrt(-2 * log(__unit_double(words.x, words.y))), half_turns = 2 * __unit_double(words.z, words.w);
  return {radius * sinpi(half_turns), radius * cospi(half_turns)};
}
template <class T> T __log_normal(T normal, T mean, T deviation) { return exp(mean + deviation * normal); }

// Normal numbers come in pairs. The second is kept for the next call, with a flag that says its kind.
enum { __NO_SPARE, __NORMAL_SPARE, __LOG_NORMAL_SPARE };
#define __ONE_OF_PAIR(T, flag, kind, draw, spare, keep)                                   \
  bool has_spare = state->flag == kind;                                                   \
  state->flag = has_spare ? __NO_SPARE : kind;                                            \
  if (has_spare) return spare;                                                            \
  T##2 pair = draw;                                                                       \
  keep;                                                                                   \
  return pair.x;
#define __ONE_FLOAT(kind, draw) \
  __ONE_OF_PAIR(float, boxmuller_flag, kind, draw, state->boxmuller_extra, state->boxmuller_extra = pair.y)
#define __ONE_DOUBLE(kind, draw)                                                          \
  __ONE_OF_PAIR(double, boxmuller_flag_double, kind, draw, __longlong_as_double(state->__spare_double), \
                state->__spare_double = __double_as_longlong(pair.y))
#define __NORMALS(State, T, suffix, ONE)                                                  \
  T##2 curand_log_normal2##suffix(State *state, T mean, T deviation) {                    \
    T##2 pair = curand_normal2##suffix(state);                                            \
    return {__log_normal(pair.x, mean, deviation), __log_normal(pair.y, mean, deviation)}; \
  }                                                                                       \
  T curand_normal##suffix(State *state) { ONE(__NORMAL_SPARE, curand_normal2##suffix(state)) } \
  T curand_log_normal##suffix(State *state, T mean, T deviation) {                        \
    ONE(__LOG_NORMAL_SPARE, curand_log_normal2##suffix(state, mean, deviation))           \
  }
#define __DISTRIBUTIONS(State)                                                            \
  float curand_uniform(State *state) { return __unit_float(curand(state)); }              \
  float2 curand_normal2(State *state) { unsigned first = curand(state); return __normal_pair(first, curand(state)); } \
  double2 curand_normal2_double(State *state) { return __normal_pair(__four_words(state)); } \
  __NORMALS(State, float, , __ONE_FLOAT) __NORMALS(State, double, _double, __ONE_DOUBLE)
__DISTRIBUTIONS(curandState) __DISTRIBUTIONS(__philox)

double curand_uniform_double(curandState *state) { unsigned low = curand(state); return __unit_double(low, curand(state)); }
// cuRAND gives this one only 32 bits.
double curand_uniform_double(__philox *state) { return (curand(state) + 1.0) * 0x1p-32; }
float2 __uniform2(__philox *state) { float first = curand_uniform(state); return {first, curand_uniform(state)}; }
double2 curand_uniform2_double(__philox *state) {
  uint4 words = curand4(state);
  return {__unit_double(words.x, words.y), __unit_double(words.z, words.w)};
}
#define __TWICE(T, draw) T##2 first = draw, second = draw; return {first.x, first.y, second.x, second.y};
float4 curand_uniform4(__philox *state) { __TWICE(float, __uniform2(state)) }
float4 curand_normal4(__philox *state) { __TWICE(float, curand_normal2(state)) }
float4 curand_log_normal4(__philox *state, float mean, float deviation) { __TWICE(float, curand_log_normal2(state, mean, deviation)) }
double4 curand_uniform4_double(__philox *state) { __TWICE(double, curand_uniform2_double(state)) }
double4 curand_normal4_double(__philox *state) { __TWICE(double, curand_normal2_double(state)) }
double4 curand_log_normal4_double(__philox *state, double mean, double deviation) {
  __TWICE(double, curand_log_normal2_double(state, mean, deviation))
}
