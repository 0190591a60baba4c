/* Known answers where C++ would read OpenCL C otherwise, for test_expressions.c. `one` is 1, which
 * the compiler cannot know. Each check that fails leaves its line in `out`, after their count. */
#pragma clang diagnostic ignored "-Weverything"

#define CHECK(holds) ((holds) ? 0 : (out[++out[0]] = __LINE__))
#define SAME(a, b) CHECK(all((a) == (b)))
#define CASE(name) void name(int one, global ulong *out)

enum flags { LOW = 1, TOP = 0x80000000u, NEXT };
enum plain { FIRST, SECOND };
enum mixed { BELOW = -1, ABOVE = 0x80000000u };
enum wide { FAR = 1L << 40 };
enum wrapped { EVERY = ~0u, HALF = EVERY >> 1, SIGN = 1 << 31, MASKED = 4 >> 33 };
enum inside { UNSIGNED_ONE = 1u, LESS = UNSIGNED_ONE - 2 };
typedef enum { SIZE = sizeof(int), AFTER_SIZE } measured;

CASE(enumerations) {
  enum flags top = TOP;
  enum plain first = FIRST;
  enum mixed above = ABOVE;
  enum wide far = FAR;
  enum inside less = LESS;
  measured size = SIZE;
  CHECK(top > 0 && top / (2 * one) == 0x40000000 && NEXT == 0x80000001 && sizeof top == 4);
  CHECK(LOW - 2 * one < 0 && FIRST - one < 0 && SIZE - 5 * one < 0 && AFTER_SIZE == 5);
  CHECK(first - one > 0 && size - 5 * one > 0 && less < 0 && LESS == -1);
  CHECK(above > 0 && sizeof above == 8 && -ABOVE < 0 && sizeof BELOW == 4);
  CHECK(far >> 40 == 1 && sizeof FAR == 8);
  CHECK(EVERY > 0 && HALF == INT_MAX && SIGN < 0 && MASKED == 2);
  switch (top) {
  case LOW:;
    enum { LOCAL = sizeof(long) };
  default: CHECK(false);
  case TOP: CHECK(LOCAL == 8);
  }
}

/* Drivers differ on whether an overload hides the built-in function. */
#ifdef __DLGPU_CUDA__
#define OWN __attribute__((overloadable))
OWN float4 fmax(float4 a, int b) { return 777; }
OWN long min(long a, short b) { return 777; }
OWN float2 max(float2 a, float2 b) { return 777; }
OWN float abs(float2 z) { return 777; }
OWN float frexp(float x, float *e) { return 777; }

CASE(overloads) {
  uchar small = one, large = 2;
  int exponent;
  CHECK(fmax((float4)(one), 2.5f).x == 2.5f && fmax((float4)(one), 2).x == 777);
  CHECK(min(small, large) == 1 && sizeof min(small, large) == 1 && min(1L, (short)one) == 777);
  CHECK(min((short2)(one, 5), (short)3).y == 3);
  CHECK(max(1.0f * one, 2.0f) == 2 && (int)max(one * 1.0f, 2.0f) << 33 * one == 4);
  CHECK(max((float2)(one), (float2)(2)).x == 777 && max((float2)(one), 2.0f).x == 2);
  CHECK(abs((float2)(one)) == 777 && abs((int2)(-one)).y == 1);
  CHECK(frexp(8.0f * one, &exponent) == 0.5f && exponent == 4);
}
#else
CASE(overloads) {}
#endif

__attribute__((overloadable)) int last_of(int4 v) { return v.w; }

CASE(truths) {
  bool yes = one;
  int4 assigned = yes, listed[2] = {yes, yes};
  struct { int n; int2 v; } fields = {yes, yes};
  CHECK(assigned.w == -1 && listed[1].w == -1 && fields.n == 1 && fields.v.y == -1);
  CHECK(((int4)yes).w == -1 && last_of(yes) == -1);
  CHECK(add_sat((int2)(5), yes).x == 4 && min((int2)(5), yes).x == 1);
  __typeof__((float2)(1) < (float2)(2)) mask = (float2)(one) < (float2)(2);
  CHECK(mask.x == -1 && vec_step(mask) == 2);
}

CASE(sizes) {
  char text[40];
  CHECK(sizeof(0, text) == sizeof(char *) && sizeof(one ? text : text) == sizeof(char *));
  CHECK(sizeof(text) == 40 && __alignof__(one < 2) == 4);
  CHECK(sizeof ldexp(2.0f, 3.0) == 4);
}

typedef struct __attribute__((packed)) { char tag; int4 v; long n; } packed_record;

CASE(packing) {
  packed_record records[2] = {{1, (int4)(1, 2, 3, 4), 1}, {2, (int4)(5, 6, 7, 8), 1}};
  packed_record *r = records + one;
  r->v.xy = r->v.wz;
  r->v += 10;
  r->v.lo.y++;
  r->v.zw *= 2;
  r->n <<= 97 * one;
  SAME(r->v, (int4)(18, 18, 34, 36));
  CHECK(r->n == 1L << 33 && (r->v + 1).z == 35);
}

/* Each of these is a negation in 16 bits, to a compiler that may narrow it. */
CASE(negations) {
  short x = SHRT_MIN * one, zero = 0, product = x, less = x, flipped = ~x;
  short2 v = x;
  zero -= x;
  product *= -1;
  CHECK(less-- == SHRT_MIN && (short)~less == SHRT_MIN && ++flipped == SHRT_MIN);
  CHECK((short)-x == SHRT_MIN && (short)(0 - x) == SHRT_MIN && (short)(~x + 1) == SHRT_MIN);
  CHECK(zero == SHRT_MIN && product == SHRT_MIN && -x == 32768 && --less == SHRT_MAX - 1);
  CHECK((-v).x == SHRT_MIN && ((short2)(0) - v).y == SHRT_MIN && (v * (short)-1).x == SHRT_MIN);
  CHECK(((short2)(-x, 0)).x == SHRT_MIN && convert_short(-x) == SHRT_MIN);
  CHECK((short)abs(x) == SHRT_MIN);
  const short three = 1 + 2;
  char sized[(short)-three + 5];
  switch (one) {
  case -(short)(0 - 1): CHECK(sizeof sized == 2);
  }
}

kernel void run(global const uchar *in, global ulong *out) {
  if (get_global_id(0)) return;
  int one = in[0];
  enumerations(one, out);
  overloads(one, out);
  truths(one, out);
  sizes(one, out);
  packing(one, out);
  negations(one, out);
}
