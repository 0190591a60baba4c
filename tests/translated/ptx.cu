// Instructions of inline PTX, and two other forms that only real kernels have.
#include "checks.cu"

#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>

#if __CUDA_ARCH__ > 600 // nvcc takes a statement in an expression, but NVRTC does not.
#define MOST(a, b) larger(a, b)
#else
#define MOST(a, b) ({ int both[] = {a, b}; both[0] > both[1] ? both[0] : both[1]; })
#endif

__device__ int larger(int a, int b) { return a > b ? a : b; }
struct Range { int low, high; };
__device__ Range both(Range a, Range b) { return {min(a.low, b.low), max(a.high, b.high)}; }
__device__ float4 stored[2];

KERNEL(instructions) {
  unsigned t = threadIdx.x, lane, below, bits, calls = 0;
  asm("mov.u32 %0, %%laneid;" : "=r"(lane));
  asm volatile("mov.u32 %0, %lanemask_lt;" : "=r"(below));
  CHECK(lane == t % 32 && below == (1u << lane) - 1);
  asm("lop3.b32 %0, %1, %2, %3, 0xCA;" : "=r"(bits) : "r"(0xff00ff00 + t), "r"(0x12345678), "r"(calls++));
  CHECK(bits == ((0xff00ff00 + t) & 0x12345678) && calls == 1);
  asm("bfe.u32 %0, %1, %2, 8;" : "=r"(bits) : "r"(0x87654321), "r"(t));
  CHECK(bits == (t < 32 ? 0x87654321 >> t & 255 : 0));
  asm("bfi.b32 %0, %1, %0, 28, 8;" : "+r"(bits) : "r"(0x5a));
  CHECK(bits >> 28 == 0xa);
  float x = t, y;
  asm("mov.b32 %0, %1;" : "=r"(bits) : "f"(x));
  asm("ex2.approx.ftz.f32 %0, %1;" : "=f"(y) : "f"(x - 140));
  CHECK(bits == __float_as_uint(x) && (t < 14 ? y == 0 : fabsf(y / ldexpf(1, t - 140) - 1) < 1e-6f));
  asm volatile("" ::: "memory");
  if (t == 0)
    asm volatile("st.global.cs.v4.f32 [%0], {%1, %2, %3, %1};" ::"l"(stored + 1), "f"(1.5f), "f"(2.0f), "f"(3.0f) : "memory");
  __syncthreads();
  asm volatile("ld.global.cg.v2.f32 {%0, %1}, [%2];" : "=f"(x), "=f"(y) : "l"(&stored[1].z));
  asm volatile("ld.global.L1::no_allocate.u8 %0, [%1];" : "=r"(bits) : "l"((char *)&stored[1] + 2));
  CHECK(x == 3 && y == 1.5f && bits == 0xc0);
  __syncthreads();
  if (t) return;
  float *pair = &stored[1].x;
  asm volatile("st.global.v2.f32 [%0], {%1, %2};" ::"l"(pair), "f"(pair[1]), "f"(pair[0]) : "memory");
  CHECK(pair[0] == 2 && pair[1] == 1.5f);
  asm volatile("ld.global.v2.f32 {%0, %1}, [%2];" : "=f"(pair[1]), "=f"(pair[0]) : "l"(pair) : "memory");
  CHECK(pair[0] == 1.5f && pair[1] == 2);
}

KERNEL(other_forms) {
  int t = threadIdx.x, steps = 0;
  for (int i = 0; i < MOST(t % 5, 2); i++) steps++;
  CHECK(steps == (t % 5 > 2 ? t % 5 : 2) && MOST(MOST(t, 7), steps++) == (t > 7 ? t : 7));
  auto warp = cooperative_groups::tiled_partition<32>(cooperative_groups::this_thread_block());
  CHECK(cooperative_groups::reduce(warp, t, larger) == (t | 31));
  Range all = cooperative_groups::reduce(warp, Range{t, t}, both);
  CHECK(all.low == (t & ~31) && all.high == (t | 31));
}
