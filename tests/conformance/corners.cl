/* Known answers in the corners of OpenCL C, for test_expressions.c. `one` is 1, which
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
#if defined __DLGPU_CUDA__ || defined __DLGPU_HOST__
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

#define LESSER(a, b) ({ __typeof__(a) a_ = (a), b_ = (b); a_ < b_ ? a_ : b_; })

int halved(int n) {
  return ({ if (n & 1) return -1; n / 2; });
}

int kind_of(int n) {
  switch (n) {
  case -5 ... -1: return 1;
  case 0: return 2;
  case 3 ... 1000000: n = 0;
  case 2: return 3 + n;
  }
  return 0;
}

CASE(gnu_forms) {
  int n = one, total = 0;
  CHECK(LESSER(n++, 5) == 1 && n == 2 && LESSER(LESSER(7, n), 3) == 2);
  CHECK(halved(8 * one) == 4 && halved(7 * one) == -1);
  CHECK(!(n < 0 && ({ n = 9; 1; })) && n == 2);
  for (int i = 0; i < ({ int most = 4; most * one; }); i++) total += ({ if (i == 2) continue; i; });
  CHECK(total == 4);
  int pair[2] = {({ n++; }), 7};
  CHECK(pair[0] == 2 && (n++ ?: 9) == 3 && n == 4 && (one - 1 ?: 9) == 9);
  CHECK(kind_of(-3 * one) == 1 && kind_of(one - 1) == 2 && kind_of(one) == 0);
  CHECK(kind_of(2 * one) == 5 && kind_of(999999 * one) == 3 && kind_of(1000001 * one) == 0);
  __auto_type wide = one * 1L;
  void *bytes = pair;
  bytes += 3;
  bytes++;
  bool flag = false;
  flag++;
  flag += 2;
  CHECK(sizeof wide == 8 && *(int *)bytes == 7 && bytes - (void *)pair == 4 && flag == 1);
  CHECK(__builtin_clz(one) == 31 && __builtin_ctzl(8L * one) == 3 && __builtin_ffs(4 * one) == 3);
  CHECK(__builtin_popcountl(-one) == 64 && __builtin_offsetof(packed_record, n) == 17);
  typedef int own4 __attribute__((ext_vector_type(4)));
  own4 v = {1, 2, 3, 4};
  v[one] = 8;
  CHECK(v.y == 8 && v[3] == 4 && (min)(v.x, 0) == 0);
}

typedef struct { int a[3]; struct { char c; int2 v; } in; union { float f; int i; }; } nested;
typedef union { char c; int parts[2]; } either;
typedef struct { int n; } roomy __attribute__((aligned(16)));
enum __attribute__((packed)) tiny { TINY = 200 };
constant nested TABLE[] = {[1].in.v = (int2)(3, 4), [1].a[1] = 5, 6, [2] = {{7}}};
#if defined __DLGPU_CUDA__ || defined __DLGPU_HOST__ /* whether these are constants is up to the compiler */
constant float SPECIAL[] = {INFINITY, -INFINITY, NAN, as_float(0x40000000), 1 / 3.0f};
constant short2 LEAST = -(short2)(1, 2) * (short)2;
#endif
constant char WITH_NUL[] = "a\0b";
constant char *constant NAMES[] = {"x", WITH_NUL};

CASE(initial_values) {
  nested n = {.in.c = one, 2, .a = {[0 ... 1] = 4}, .i = 9};
  CHECK(n.in.c == 1 && n.in.v.y == 2 && n.a[1] == 4 && n.a[2] == 0 && n.i == 9);
  nested flat = {1, 2, 3, 4, 5};
  CHECK(flat.a[2] == 3 && flat.in.c == 4 && flat.in.v.x == 5 && flat.i == 0);
  either e = {.parts = {one, 6}};
  CHECK(e.parts[1] == 6 && sizeof TABLE == 3 * sizeof(nested));
  CHECK(TABLE[one].a[2] == 6 && TABLE[one].in.v.y == 4 && TABLE[2 * one].a[0] == 7);
  CHECK(NAMES[one][2] == 'b' && "a\0b"[2 * one] == 'b');
#if defined __DLGPU_CUDA__ || defined __DLGPU_HOST__ /* Clang puts a compound literal in no address space */
  CHECK(SPECIAL[one] < -FLT_MAX && SPECIAL[2 * one] != SPECIAL[2] && SPECIAL[3 * one] == 2);
  CHECK(LEAST.y == -4);
  int *list = (int[]){one, 2, 3};
  nested *made = &(nested){.i = 3};
  list[1] += made->i;
  CHECK(list[1] == 5 && ((int[4]){one})[3] == 0);
#endif
  struct { char c; roomy r; } holder;
  struct { const int fixed; int free; } unset;
  unset.free = one;
  CHECK(sizeof holder == 32 && sizeof(enum tiny) == 1 && unset.free == 1);
  if (one > 1) goto past;
  int2 vectors[2] = {(int2)(one), (int2)(2)};
  CHECK(vectors[1].x == 2);
past:;
}

__attribute__((overloadable)) int space_of(global ulong *p) { return 1; }
__attribute__((overloadable)) int space_of(private ulong *p) { return 2; }
__attribute__((overloadable)) int space_of(constant ulong *p) { return 3; }
constant ulong SOMEWHERE = 0;

CASE(address_spaces) {
  ulong here;
  CHECK(space_of(out) == 1 && space_of(&here) == 2 && space_of(&SOMEWHERE) == 3);
}

#define ELSE_IF_4(n) \
  else if (x == n) y = n; else if (x == n + 1) y = n + 1; else if (x == n + 2) y = n + 2; else if (x == n + 3) y = n + 3;
#define ELSE_IF_16(n) ELSE_IF_4(n) ELSE_IF_4(n + 4) ELSE_IF_4(n + 8) ELSE_IF_4(n + 12)
#define PLUS_16 + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x + x
#define PLUS_64 PLUS_16 PLUS_16 PLUS_16 PLUS_16

CASE(long_chains) {
  for (int x = one - 1, y; x < 90; x += 7) {
    if (x == 0) y = 0;
    ELSE_IF_16(1) ELSE_IF_16(17) ELSE_IF_16(33) ELSE_IF_16(49) ELSE_IF_16(65)
    else y = -1;
    CHECK(y == (x <= 80 ? x : -1) && 1 PLUS_64 PLUS_64 PLUS_64 == 1 + 192 * x);
  }
}

typedef int __attribute__((aligned(16))) spaced;

CASE(places_and_ranges) {
  int4 a[2] = {(int4)(0), (int4)(7)}, v = (int4)(1, 2, 3, 4);
  a[a[0].x].xy = (int2)(one, 5);
  CHECK(a[0].y == 5 && a[1].y == 7);
  v.hi[one] = 9;
  CHECK(v.w == 9 && v.wzyx[2 * one] == 2);
  int rows[3][2] = {[0 ... 2] = {1, 2}, [1][0] = 5};
  CHECK(rows[0][0] == 1 && rows[1][0] == 5 && rows[2][0] == 1);
  const int fixed[2] = {1, 2};
  __typeof__(1 ? fixed[0] : fixed[1]) chosen = 0;
  int top = INT_MAX * one;
  top += 1u;
  CHECK(++chosen == 1 && top < 0);
  struct __attribute__((packed)) { char c; spaced s; } tight;
  CHECK(sizeof tight == 5 && sizeof "C:\\users" == 9);
  CHECK((size_t)((global int *)0 + 3) == 12 && (global int *)16 - (global int *)0 == 4);
}

constant ulong LARGE = 1e18;
#ifdef __NV_CL_C_VERSION /* its INFINITY is no constant */
#define LOWEST (-1 * INFINITY)
#define IS_MORE (INFINITY > 1)
#else
constant float LOWEST = -1 * INFINITY;
constant int IS_MORE = INFINITY > 1;
#endif

CASE(constants_at_the_edge) {
  CHECK(LARGE > 999000000000000000 * one && LOWEST < -FLT_MAX && IS_MORE);
}

CASE(a_jump_into_a_loop) {
  int i = 0, rounds = 0;
  if (one) goto inside;
  for (; ({ int more = i < 3; more; }); i++) {
  inside:
    rounds++;
  }
  CHECK(rounds == 3);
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
  gnu_forms(one, out);
  initial_values(one, out);
  address_spaces(one, out);
  long_chains(one, out);
  places_and_ranges(one, out);
  constants_at_the_edge(one, out);
  a_jump_into_a_loop(one, out);
}
