// The C in CUDA C++, where OpenCL C spells or computes things in another way.
#define GLOBAL_ID (blockIdx.x * blockDim.x + threadIdx.x)

__global__ void saxpy(const float *in, float *out, int n) {
  int i = GLOBAL_ID;
  if (i < n) out[i] = 2.5f * in[i] + in[n + i];
}

__global__ void grid_stride(const int *__restrict__ in, int *__restrict__ out, int n) {
  for (int i = GLOBAL_ID; i < 10 * n; i += gridDim.x * blockDim.x) out[i] = in[i] / 3 + i;
}

__global__ void three_axes(const int *in, unsigned *out, int n) { // grid 2 3 2, block 5 3 4
  unsigned block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  unsigned thread = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  out += 4 * (block * blockDim.x * blockDim.y * blockDim.z + thread);
  uint3 me = threadIdx;
  dim3 size = blockDim, whole(gridDim.x * size.x, gridDim.y * size.y);
  out[0] = me.x + 10 * me.y + 100 * me.z;
  out[1] = blockIdx.x + 10 * blockIdx.y + 100 * blockIdx.z;
  out[2] = whole.x + 100 * whole.y + 10000 * whole.z;
  out[3] = gridDim.z + 10 * size.z;
}

// OpenCL's indices are size_t, and CUDA's 32-bit unsigned.
__global__ void indices_wrap_at_32_bits(const int *in, long long *out, int n) {
  out += 8 * GLOBAL_ID;
  out[0] = threadIdx.x - 5;
  out[1] = (threadIdx.x - 64) / 2;
  out[2] = blockIdx.x * 0x80000001u;
  out[3] = -1 < blockDim.x;
  out[4] = sizeof threadIdx.x + sizeof(GLOBAL_ID) + sizeof blockDim;
  out[5] = ~gridDim.x >> 4;
  out[6] = (int)threadIdx.x - warpSize;
  out[7] = GLOBAL_ID - n;
}

// OpenCL's long long has 128 bits.
__global__ void long_long_has_64_bits(const long long *in, unsigned long long *out, int n) {
  long long x = in[GLOBAL_ID];
  unsigned long long int y = x;
  out += 6 * GLOBAL_ID;
  out[0] = y * 0x9e3779b97f4a7c15ULL >> 32;
  out[1] = x / 1000003LL + x % 17ll;
  out[2] = sizeof(long long) + sizeof 1LL + sizeof(size_t) + sizeof 4294967296 + sizeof 0xffffffff;
  out[3] = (1ULL << 63 << 1) + (-1LL < 1u) + 2 * (-1 < 1ull);
  out[4] = (y + 0xffffffffffffffffULL) / 7;
  out[5] = (size_t)(int)x;
}

__global__ void small_integers_promote(const int *in, int *out, int n) {
  int x = in[GLOBAL_ID];
  signed char c = x;
  unsigned char uc = x >> 8;
  short s = x >> 12;
  unsigned short us = x >> 16;
  out += 8 * GLOBAL_ID;
  out[0] = c * uc + s - us;
  out[1] = uc << 12 | c >> 2;
  out[2] = ~us + -uc;
  out[3] = (uc += 200) + (s *= 3);
  out[4] = sizeof(c + c) + sizeof(x ? c : c) + sizeof 'a';
  out[5] = min(c, uc) + max(s, us);
  out[6] = abs(c) - 200 < 0;
  out[7] = (us >>= 17) + (c <<= 9);
}

// C++ leaves these open, but programs count on what CUDA does: OpenCL would take a count modulo 32,
// and give anything for a float out of range.
__global__ void beyond_the_range(const int *in, int *out, int n) {
  int x = in[GLOBAL_ID], lane = threadIdx.x % 32;
  out += 4 * GLOBAL_ID;
#ifdef __CUDACC__
  out[0] = (1u << (lane + 1)) - 1;
  out[1] = x >> (32 - lane);
  out[2] = x * 4.0f;
  out[3] = (unsigned)(x / 1000.0f);
#else
  out[0] = (1ull << (lane + 1)) - 1;
  out[1] = (long long)x >> (32 - lane);
  out[2] = __float2int_rz(x * 4.0f);
  out[3] = __float2uint_rz(x / 1000.0f);
#endif
}

__global__ void bools_are_bytes(const int *in, bool *out, int n) {
  __shared__ bool odd[128];
  int i = GLOBAL_ID, x = in[i];
  bool high = x & 256, fraction = 0.25f * (x & 1), pointer = in;
  odd[threadIdx.x] = x & 2;
  __syncthreads();
  out[5 * i] = high;
  out[5 * i + 1] = fraction + pointer == 2;
  out[5 * i + 2] = odd[127 - threadIdx.x];
  out[5 * i + 3] |= x & 0x1000;
  high += 2;
  out[5 * i + 4] = high == true && sizeof(bool) == 1 && sizeof(x < 1) == 1 && sizeof !x == 1;
}

__global__ void literals(const int *in, int *out, int n) { // grid 1 1 1, block 1 1 1
  const char text[] = "a\tb\\\"\x41\101" "?";
  const char *word = n > 0 ? "yes" : "no";
  out[0] = 0b1011 + 017 + 0xFu + 1'000'000;
  out[1] = 'A' + '\n' + '\0' + '\'';
  out[2] = sizeof text + text[n % 7] + word[2];
  out[3] = sizeof 1.0 + 10 * sizeof 1.f + 100 * sizeof 1e3F;
  out[4] = 0x1.8p4f + .5e1 + 5.;
  out[5] = (0.1f == 0.1) + 2 * (16777217.0 != 16777216.0) + 4 * (nullptr == (in ? nullptr : in));
  out[6] = -2147483648 < 0;
}

// Each of these is a keyword, a type, a function or a macro in OpenCL C.
struct image2d_t {
  int local, global, xy, lo, s0;
};
__device__ int barrier(int kernel, int constant) { return kernel - constant; }
__device__ int dot(int read_only, int uchar16) { return read_only * uchar16; }
__device__ float clamp(float x, float high, float low) { return x > high ? low : x; }
__device__ int get_global_id(int restrict) { return restrict + 7; }

__global__ void opencl_words_are_names(const int *in, int *out, int n) {
  int half = in[GLOBAL_ID] % 100, generic = 2, pipe = 3, event_t = 4, CLK_LOCAL_MEM_FENCE = 5;
  int select = 6, step = 7, length = 8, M_PI_F = 9, sign = 10, as_int = 11, vec_step = 12, uniform = 13;
  image2d_t sampler_t = {half, generic, pipe, event_t, CLK_LOCAL_MEM_FENCE};
  out[GLOBAL_ID] = barrier(sampler_t.local, sampler_t.global) + dot(sampler_t.xy, sampler_t.lo) +
                   clamp(half, 10, 20) + get_global_id(sampler_t.s0) + min(select, step) + length +
                   M_PI_F + sign + as_int + vec_step + uniform;
}

__global__ void kernel(const int *in, int *out, int n) { out[GLOBAL_ID] = in[0] + n; }
__global__ void normalize(const int *in, int *out, int n) { out[GLOBAL_ID] = in[1] - n; }

__global__ void scopes_and_shadows(const int *in, int *out, int n) {
  int x = in[GLOBAL_ID] % 9, x_1 = 1, x1 = 2, sum = 0;
  for (int x = 0; x < 3; x++) {
    int x_1 = x * 2;
    {
      int outer = x, x = outer + x_1;
      sum += x;
    }
  }
  if (int x = sum - 9)
    sum = -1;
  else
    sum += x + 100;
  while (int left = 3 - x1++) sum += left;
  out[GLOBAL_ID] = sum * 100 + x + x_1 + x1;
}

__global__ void switches_and_jumps(const unsigned *in, int *out, int n) {
  unsigned x = in[GLOBAL_ID];
  int sum = 0, k = 0;
  do {
    switch (x >> k & 7) {
    case 0: continue;
    case 1: sum += 1;
    default: sum += 10; break;
    case 2 + 1:
    case 'e' - 'a': {
      int twice = 2 * sum;
      sum = twice + 1;
    } break;
    case 7: goto done;
    }
    sum += 1000;
  } while (++k < 6);
done:
  out[GLOBAL_ID] = sum * 8 + k;
}

__device__ int bump(int *count) { return ++*count; }

__global__ void operands_are_evaluated_once(const int *in, int *out, int n) {
  int x = in[GLOBAL_ID], count = 0, a[4] = {1, 2};
  a[bump(&count)] += 5;
  a[count++] <<= 2;
  int either = (x & 1) || bump(&count), both = (x & 2) && bump(&count);
  int chosen = x & 4 ? bump(&count) : (count += 10, -count);
  int least = min(count++, 3) + __popc(a[3]++) + sizeof(count++);
  (x & 8 ? a[0] : a[2]) = 77;
  out[GLOBAL_ID] = (a[0] + 3 * a[1] + 5 * a[2] + 7 * a[3]) * 1000 + count * 16 + either + 2 * both + chosen + least;
}

__global__ void precedence_survives(const int *in, int *out, int n) {
  int a = in[GLOBAL_ID] % 100, b = in[GLOBAL_ID + n] % 50 + 60, c = 7, *p = &c;
  out += 4 * GLOBAL_ID;
  out[0] = a - (b - c) - -a + - -b + +(+c) - (a + b) * c / (b / c) % (c * 2);
  out[1] = (a & b) == c | (a ^ (b | c)) << (c & 3) >> 1;
  out[2] = (a < 0 ? b : c) ? a > 5 ? 1 : 2 : 3;
  out[3] = a / *p + (short)(a * 1000) + -(a < b) + (a, b);
  if (a > 0)
    if (b > 80) out[2] += 10;
    else out[2] += 20;
}

typedef float Row[3];
enum Colour { RED = -1, GREEN, BLUE = 1 << 4, COLOURS };

__global__ void arrays_and_declarators(const float *in, float *out, int n) {
  int i = GLOBAL_ID;
  Row matrix[2] = {{in[i], 2}, {4, 5, in[i + 1]}};
  float flat[][2] = {1, 2, 3, in[i + 2], 5}, (*row)[3] = matrix + 1, *ends[] = {flat[0], &flat[2][1]};
  static const int primes[] = {2, 3, 5, 7};
  int zeros[COLOURS] = {};
  out[i] = matrix[i & 1][i % 3] + (*row)[2] + 1[flat[1]] + (ends[1] - ends[0]) + *ends[1] +
           primes[i & 3] + zeros[i % COLOURS] + sizeof flat + (Colour)(RED + (i & 1));
}

#define PASTE(a, b) a##b
#define SUM(first, ...) (first + add3(__VA_ARGS__))
#define UNROLL 4
__host__ __device__ inline int add3(int a, int b, int c) { return a + b + c; }

__global__ void macros_and_pragmas(const int *in, int *out, int n) {
  int PASTE(to, tal) = 0;
#pragma unroll
  for (int k = 0; k < UNROLL; k++) total += in[k] >> 8;
#pragma unroll 2
  for (int k = 0; k < n % 7; k++) total ^= SUM(k, 1, 2, in[GLOBAL_ID] >> 8);
  out[GLOBAL_ID] = total + __LINE__;
}
