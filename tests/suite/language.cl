/* Known answers, for test_language.c. Each kernel runs as one work-group. `one` is 1, which the
 * compiler cannot know. A check that fails leaves its line in out[0], and each adds 1 to out[1]. */
#include <dlgpu_device.h>

#pragma clang diagnostic ignored "-Weverything"

#define CHECK(holds) (atomic_inc(out + 1), (holds) ? 0 : atomic_max(out, __LINE__))
#define SAME(a, b) CHECK(all((a) == (b)))
#define CLOSE(a, b) CHECK(fabs((a) - (b)) <= 1e-5f * fabs(b))
#define CASE(name) kernel void name(global int *out, int one, global void *memory, local int *extra)

CASE(vector_literals) {
  float4 v = (float4)(one, 2, 3, 4);
  CHECK(v.x == 1 && v.y == 2 && v.z == 3 && v.w == 4);
  SAME((float4)((float2)(1, 2), 3, 4), v);
  SAME((int3)(one), (int3)(1, 1, 1));
  SAME((int2)one, (int2)(1, 1));
  SAME((int2)((one++, 5), 6), (int2)(5, 6));
  CHECK((int4)(5, 6, 7, 8).z == 7);
  float2 braced = {3, 4}, widened = 2;
  SAME(braced * widened, (float2)(6, 8));
}

CASE(swizzles) {
  int4 v = (int4)(one, 2, 3, 4);
  v.xy = v.yx;
  SAME(v, (int4)(2, 1, 3, 4));
  v.lo.x = 9;
  (v.hi).yx += (int2)(10, 20);
  v.odd++;
  SAME(v, (int4)(9, 2, 23, 15));
  v.wzyx = v;
  SAME(v.xxzz, (int4)(15, 15, 2, 2));
  int16 w = (int16)(v, v + 100, v + 200, v + 300);
  CHECK(w.sF == 309 && w.hi.lo.even.y == 202 && w.s4a.hi == 202);
  int3 t = v.xyz;
  CHECK(t.hi.x == 2 && vec_step(t) == 4 && vec_step(one) == 1);
  int4 pair[2] = {0, 0};
  int i = 0;
  pair[i++].zw = one;
  CHECK(i == 1 && pair[0].w == 1 && pair[0].y == 0 && pair[1].w == 0);
  struct { int lo, xy; int2 x; } fields = {1, 2, (int2)(3, 4)};
  CHECK(fields.lo == 1 && fields.xy == 2 && fields.x.y == 4);
}

CASE(shifts) {
  CHECK(one << (32 + one) == 2 && 8 >> (34 * one) == 2 && one << 33 == 2);
  CHECK(1L << (32 + one) == 0x200000000 && 1L << (64 + one) == 2);
  CHECK((char)one << (8 + one) == 512 && 1 << one + 1 << one == 8);
  SAME((uchar2)(1, 128) << (uchar)(8 + one), (uchar2)(2, 0));
  SAME((short2)(-8, 8) >> (short2)(17 * one, 2), (short2)(-4, 2));
  int x = 1;
  x <<= 35 * one;
  CHECK(x == 8);
}

CASE(comparisons) {
  int4 v = (int4)(0, one, -one, 2);
  SAME(v > 0, (int4)(0, -1, 0, -1));
  SAME(!v, (int4)(-1, 0, 0, 0));
  SAME(v && (int4)(1, 0, 1, 1), (int4)(0, 0, -1, -1));
  CHECK((one > 0) == 1 && sizeof(one > 0) == 4 && as_uint(one > 0) == 1);
  SAME(v ? (int4)(5) : (int4)(6), (int4)(6, 6, 5, 6));
  SAME(select((int4)(6), (int4)(5), v), (int4)(6, 6, 5, 6));
  CHECK(select(6, 5, one) == 5 && any(v) && !all(v) && !any(one) && !any(v.xy));
  SAME(isnan((float2)(NAN, one)), (int2)(-1, 0));
  CHECK(isnan(NAN * one) == 1 && signbit(-(float)(one - 1)) == 1);
  int calls = 0;
  int2 chosen = one ? v.xy : (int2)(++calls);
  CHECK(calls == 0 && chosen.y == 1);
  volatile int2 watched = (int2)(3, 4);
  SAME(one ? watched : chosen, (int2)(3, 4));
#if DLGPU_ON_CUDA /* as Clang does it; the standard speaks only of casts */
  bool yes = one;
  int2 widened = yes, listed = {yes, yes};
  CHECK(widened.y == -1 && listed.y == 1 && ((int2)yes).y == -1);
#endif
}

typedef struct { char c; float3 v; } padded;
typedef struct { char c; int i; float2 v; } __attribute__((packed)) tight;
typedef struct __attribute__((aligned(32))) { int i __attribute__((aligned(8))); } roomy;

CASE(layouts) {
  CHECK(sizeof(float3) == 16 && sizeof(padded) == 32 && __alignof__(long16) == 128);
  CHECK(sizeof(tight) == 13 && sizeof(roomy) == 32);
  CHECK(sizeof(long) == 8 && sizeof(1L) == 8 && sizeof('a') == 4);
  CHECK((char)(200 * one) == -56 && '\xff' == -1);
  global tight *records = memory;
  records[one].i = 7;
  records[one].v = (float2)(1, 2);
  CHECK(((global uchar *)memory)[14] == 7 && records[one].v.y == 2);
}

CASE(integers) {
  CHECK(abs(-one) - 2 > 0 && abs((char)(-128 * one)) == 128);
  CHECK(clz((uchar)one) == 7 && clz((short)-one) == 0 && clz((long)one) == 63 && clz(one - 1) == 32);
  CHECK(clz(one ? (uchar)1 : (uchar)2) == 31 && popcount((char)-one) == 8);
  CHECK(rotate((uchar)0x81, (uchar)one) == 3 && rotate(1, -one) == INT_MIN);
  CHECK(mul_hi((uchar)200, (uchar)(200 * one)) == 156 && mul_hi(-1L, (long)one) == -1);
  CHECK(add_sat((char)100, (char)(100 * one)) == 127 && sub_sat(0U, (uint)one) == 0);
  CHECK(hadd(INT_MAX, INT_MAX * one) == INT_MAX && rhadd(1, 2 * one) == 2);
  CHECK(abs_diff(-3, 4 * one) == 7 && upsample((char)-one, (uchar)2) == -254);
  CHECK(mad24(-3, 4 * one, 5) == -7 && clamp(9, 0, 3 * one) == 3);
  SAME(shuffle2((int2)(1, 2), (int2)(3, 4), (uint4)(7, 2, one, 4)), (int4)(4, 3, 2, 1));
#if DLGPU_ON_CUDA /* NVIDIA's OpenCL or PoCL gets each of these wrong */
  volatile global ushort2 *cell = memory;
  *cell = 0x8000;
  ushort2 least = *cell;
  SAME(convert_int2(as_short2(-least) >> 1), (int2)(-16384));
  CHECK((short)-least.x >> one == -16384);
  CHECK(mad_sat(LONG_MAX, 2L * one, 0L) == LONG_MAX && mad_sat(INT_MIN, 2, one) == INT_MIN);
  CHECK(mad_sat(LONG_MAX, 2L * one, LONG_MIN) == LONG_MAX - 1);
  CHECK(abs(INT_MIN * one) == 0x80000000U && abs_diff(INT_MIN, INT_MAX * one) == UINT_MAX);
#endif
}

CASE(conversions) {
  float x = 2.5f * one;
  CHECK(convert_int(-x) == -2 && convert_int_rte(x) == 2 && convert_int_rte(x + 1) == 4);
  CHECK(convert_int_rtp(x) == 3 && convert_int_rtn(-x) == -3);
  CHECK(convert_uchar_sat(-x) == 0 && convert_char_sat(x * 100) == 127);
  CHECK(convert_int_sat(as_float(-one)) == 0 && convert_int_sat(1e30f * x) == INT_MAX);
  CHECK(convert_uint_sat(-one) == 0 && convert_long_sat(ULONG_MAX * one) == LONG_MAX);
  CHECK(convert_float_rtz(INT_MAX * one) == 2147483520.0f && convert_float(INT_MAX * one) == 0x1p31f);
  CHECK(convert_float_rtp(16777217 * one) == 16777218.0f && convert_float_rtn(-16777217 * one) == -16777218.0f);
  SAME(convert_short2_sat((int2)(70000 * one, -5)), (short2)(32767, -5));
  SAME(as_uchar4(0x04030201 * one), (uchar4)(1, 2, 3, 4));
  CHECK(as_int((float)one) == 0x3f800000);
}

CASE(loads_and_stores) {
  global int *ints = memory;
  for (int i = 0; i < 16; i++) ints[i] = i;
  SAME(vload4(one, ints + one), (int4)(5, 6, 7, 8));
  SAME(vload3(2 * one, ints), (int3)(6, 7, 8));
  vstore3((int3)(-1), one, ints);
  CHECK(ints[2] == 2 && ints[3] == -1 && ints[5] == -1 && ints[6] == 6);
  ushort bits[8] __attribute__((aligned(8))) = {0};
  vstore_half(1.0006f * one, 0, (half *)bits);
  vstore_half_rtz(1.0006f * one, 1, (half *)bits);
  vstorea_half3((float3)(-2, 3, 4), one, (half *)bits);
  CHECK(bits[0] == 0x3c01 && bits[1] == 0x3c00 && bits[3] == 0 && bits[4] == 0xc000);
  SAME(vload_half3(one, (half *)bits), (float3)(0, -2, 3));
}

CASE(mathematics) {
  CHECK(sizeof pown(2.0f, 3.0) == 4 && sizeof rootn(2.0f, 3.0) == 4);
  float unit = one, whole;
  int n;
  CLOSE(pown(-unit, 16777217), -1.0f); /* OpenCL allows it 16 ulps */
  CHECK((DLGPU_ON_OPENCL || pown(-unit, 16777217) == -1) && ldexp(unit, 10) == 1024);
  CLOSE(rootn(-8 * unit, 3), -2.0f);
  CHECK(isnan(rootn(-unit, 2)) && isnan(powr(-unit, 2.0f)));
  CHECK(fract(-1e-30f * unit, &whole) == 0x1.fffffep-1f && whole == -1);
  CHECK(frexp(8 * unit, &n) == 0.5f && n == 4);
  CHECK(remquo(100.25f * unit, 1.0f, &n) == 0.25f && (n & 127) == 100);
  float2 floors;
  SAME(fract((float2)(1.25f, -0.25f) * unit, &floors), (float2)(0.25f, 0.75f));
  SAME(floors, (float2)(1, -1));
  SAME(normalize((float2)(unit - 1)), (float2)(0));
  CLOSE(length((float2)(3e30f, 4e30f) * unit), 5e30f);
  CLOSE(length((float2)(3e-30f, 4e-30f) * unit), 5e-30f);
  CLOSE(normalize((float2)(3e30f, 4e30f) * unit).y, 0.8f);
  SAME(cross((float3)(unit, 0, 0), (float3)(0, 1, 0)), (float3)(0, 0, 1));
  SAME(clamp((float2)(-1, 2) * unit, 0.0f, 1.0f) + step(0.5f, (float2)(0, 1)), (float2)(0, 2));
  CHECK(1e-50f * unit == 0 && sizeof(sin(unit)) == 4);
}

CASE(atomics) {
  local int counter;
  global uint *shared = memory;
  if (get_local_id(0) == 0) counter = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  atomic_inc(&counter);
  atomic_dec(shared);
  atomic_max(shared + 1, (uint)get_local_id(0));
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  uint size = get_local_size(0);
  CHECK(counter == size && shared[0] == -size && shared[1] == size - 1);
}

typedef local int shared_int;

CASE(local_memory) {
  local int cells[64], *mine = cells + get_local_id(0);
  shared_int single;
  shared_int *other = extra + get_local_id(0);
  int me = get_local_id(0), last = get_local_size(0) - 1;
  *mine = me;
  *other = -me;
  if (me == last) single = 7;
  barrier(CLK_LOCAL_MEM_FENCE);
  CHECK(*mine == me && cells[last - me] == last - me && extra[last] == -last && single == 7);
  event_t copied = async_work_group_strided_copy((global int *)memory, cells, last + 1, 2, 0);
  wait_group_events(1, &copied);
  barrier(CLK_GLOBAL_MEM_FENCE);
  CHECK(((global int *)memory)[2 * (last - me)] == last - me);
}

typedef enum { RED, GREEN = 5, BLUE } colour;
struct outer { struct inner { int n; } in; colour tint; };
typedef int outer;
union bits { float real; uint whole; };
constant float4 table[] = {(float4)(1, 2, 3, 4), (float4)(5)};
constant char greeting[] = "hi", exact[2] = "ab";
constant float2 gaps[3] = {[2] = (float2)(1, 2)};
constant float quarter = 0.25f;
#if DLGPU_ON_CUDA /* as recent Clang allows; NVIDIA's OpenCL does not */
constant float eighth = quarter / 2;
#else
constant float eighth = 0.125f;
#endif

static int first(const int *values) { return *values; }
static int sum(int values[static 2]) { return values[0] + values[1]; }

CASE(plain_c) {
  int class = 1, new = 2, this = 3, and = 4, threadIdx = 5, assert = 6;
  CHECK(class + new + this + and + threadIdx + assert + get_local_id(0) == 21);
  colour c = 5 * one;
  c++;
  CHECK(c == BLUE && max(GREEN, one) == 5);
  struct inner in = {3};
  struct outer o = {.tint = GREEN, .in = in};
  outer sparse[4] = {[2] = 7, 8};
  CHECK(o.in.n == 3 && o.tint == 5 && sparse[0] == 0 && sparse[3] == 8 && sum(sparse + 2) == 15);
  void *anything = sparse;
  int *back = anything;
  CHECK(back[2] == 7 && first(anything) == 0 && back != NULL);
  union bits b = {.whole = 0x3f800000};
  CHECK(b.real == 1 && ((struct inner){one}).n == 1);
  uchar narrowed[] = {255 * one, 1.5f};
  CHECK(narrowed[0] == 255 && narrowed[1] == 1);
  CHECK(table[one].w == 5 && greeting[one] == 'i' && sizeof greeting == 3 && exact[one] == 'b');
  CHECK(gaps[one].y == 0 && gaps[2 * one].y == 2 && eighth == 0.125f);
  for (int i = 0; i < 1; i++) {
    int i = 4;
    CHECK(i == 4);
  }
  volatile struct inner watched = in;
  volatile int2 lanes = (int2)(1, 2);
  in.n++;
  watched = in;
  in = watched;
  lanes.yx = lanes + 1;
  CHECK(in.n == 4 && lanes.x == 3);
}

CASE(jumps) {
  if (one > 1) goto done;
  const int2 v = (int2)(one, 2);
  struct inner in = {v.y};
  switch (one) {
  case 1:;
    int2 doubled = v * in.n;
    CHECK(doubled.y == 4);
  case BLUE: break;
  }
  switch ((uint)-one) {
  case -1: break;
  default: CHECK(false);
  }
  int by_colour[] = {[BLUE] = 3, [RED] = 1};
  CHECK(by_colour[6 * one] == 3 && by_colour[0] == 1);
done:;
}

static float4 __attribute__((overloadable)) twice(float4 v) { return v * 2; }
static int __attribute__((overloadable)) twice(int n) { return n * 2; }
#if DLGPU_ON_CUDA /* drivers differ on whether this hides the built-in */
static int __attribute__((overloadable)) sign(int n) { return 7; }
#endif
void kernel callee(global int *to, int value) { *to = value; }

CASE(functions) {
  CHECK(twice((float4)(one)).y == 2 && twice(one) << 32 * one == 2);
#if DLGPU_ON_CUDA
  CHECK(sign(one) == 7 && sign((short)one) == 7 && sign(-0.5f * one) == -1);
#endif
  callee(memory, 9);
  CHECK(*(global int *)memory == 9);
}

CASE(device_header) {
  local float reals[DLGPU_BLOCK_SCRATCH], total;
  local long wholes[DLGPU_BLOCK_SCRATCH];
  int size = get_local_size(0) * get_local_size(1);
  int me = get_local_id(1) * get_local_size(0) + get_local_id(0);
  if (me == 0) total = 0;
  float sum = dlgpu_block_sum(float, me + 1, reals);
  long least = dlgpu_block_min(long, -me * 0x100000000L, wholes);
  long most = dlgpu_block_max(long, -5 - me, wholes);
  CHECK(sum == size * (size + 1) / 2 && least == (1 - size) * 0x100000000L && most == -5);
  dlgpu_atomic_add((global float *)memory, 0.5f);
  dlgpu_atomic_add_local(&total, 2.0f);
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  CHECK(*(global float *)memory == size * 0.5f && total == size * 2);
}
