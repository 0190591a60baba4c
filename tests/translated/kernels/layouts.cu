// Structs and vector types keep CUDA's sizes, alignments and meaning.
#define GLOBAL_ID (blockIdx.x * blockDim.x + threadIdx.x)
#define SHAPE(T) (100 * sizeof(T) + alignof(T))

__global__ void sizes_of_vectors(const int *in, int *out, int n) { // grid 1 1 1, block 1 1 1
  const size_t shapes[] = {SHAPE(char1),   SHAPE(char2),   SHAPE(uchar3),    SHAPE(uchar4),
                           SHAPE(short2),  SHAPE(short3),  SHAPE(ushort4),   SHAPE(int1),
                           SHAPE(int2),    SHAPE(uint3),   SHAPE(int4),      SHAPE(float2),
                           SHAPE(float3),  SHAPE(float4),  SHAPE(double2),   SHAPE(double3),
                           SHAPE(double4), SHAPE(dim3),    SHAPE(longlong2), SHAPE(ulonglong3)};
  for (int k = 0; k < sizeof shapes / sizeof *shapes; k++) out[k] = shapes[k];
}

// OpenCL's float3 has 16 bytes.
__global__ void float3_has_12_bytes(const float3 *in, float3 *out, int n) {
  int i = GLOBAL_ID;
  float3 a = in[i], b = *(in + i + 1);
  out[i] = make_float3(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}

__global__ void pixels_of_3_bytes(const uchar3 *in, uchar3 *out, int n) {
  __shared__ uchar3 row[128];
  row[threadIdx.x] = in[GLOBAL_ID];
  __syncthreads();
  uchar3 p = row[127 - threadIdx.x];
  out[GLOBAL_ID] = make_uchar3(p.z + 100, p.y * 2, ((unsigned char *)row)[threadIdx.x]);
}

// OpenCL would spread a lone value over the whole vector.
__global__ void vectors_are_aggregates(const float4 *in, float4 *out, int n) {
  float4 v = in[GLOBAL_ID], first = {v.w}, none = {}, pair[2] = {1, 2, 3, 4, v.x};
  float *parts = &v.x;
  parts[GLOBAL_ID & 3] += 10;
  out += 4 * GLOBAL_ID;
  out[0] = v;
  out[1] = first;
  out[2] = v.x > 0 ? none : float4{v.y, v.z};
  out[3] = pair[GLOBAL_ID & 1];
  out[3].w = make_int2(v.x, 2.9f).y;
}

__global__ void wide_loads_through_casts(const float *in, float *out, int n) {
  int i = GLOBAL_ID;
  float4 v = reinterpret_cast<const float4 *>(in)[i];
  float2 w = *(const float2 *)&in[2 * i];
  __align__(16) float held[4];
  *(float4 *)held = v;
  ((float4 *)out)[i] = make_float4(held[3], held[i & 3], w.x, w.y);
}

// A double4 needs 16 bytes of alignment in CUDA, and 32 in OpenCL.
struct Body {
  char tag;
  double4 place;
  float3 speed;
  short id;
  bool alive;
  long long born;
  int2 cell;
};

__global__ void members_keep_their_offsets(const int *in, Body *out, int n) {
  int i = GLOBAL_ID;
  Body *body = out + i;
  body->tag = i;
  body->place = make_double4(i, 2, 3, sizeof(Body));
  body->speed.z = i / 4.0f;
  body->id = in[i];
  body->alive = in[i] & 4;
  body->born = (char *)&body->cell - (char *)out;
  body->cell.y = in[i];
}

struct __align__(16) Padded {
  int a, b, c;
};
struct Holder {
  char first;
  Padded padded;
  alignas(8) short last[3];
};

__global__ void raised_alignment(const Padded *in, Holder *out, int n) {
  int i = GLOBAL_ID;
  out[i].first = SHAPE(Holder) % 127;
  out[i].padded.c = in[i].b;
  out[i].last[2] = in[i + 1].a;
}

#pragma pack(push, 1)
struct Packed {
  char tag;
  int value;
  short rest;
};
#pragma pack(pop)

__global__ void packed_struct(const Packed *in, Packed *out, int n) {
  int i = GLOBAL_ID;
  out[i].value = in[i].value + in[i].tag + sizeof(Packed);
  out[i].rest = in[i + 1].rest;
}

struct Flags {
  unsigned low : 3, high : 7;
  int sign : 2;
};

__global__ void bit_fields(const Flags *in, int *out, int n) {
  Flags flags = in[GLOBAL_ID];
  flags.low += 5;
  out[GLOBAL_ID] = flags.low + 8 * flags.high + 10000 * flags.sign;
}

union Word {
  float real;
  unsigned bits;
  unsigned char bytes[4];
  struct {
    short low, high;
  } halves;
};

__global__ void unions_show_bits(const float *in, unsigned *out, int n) {
  Word word = {in[GLOBAL_ID] + 0.1f};
  word.bytes[0] ^= word.bytes[3];
  out[GLOBAL_ID] = word.bits + word.halves.high;
}

typedef struct {
  int count;
  struct Range {
    short ends[2];
  } ranges[2];
} Summary;

__device__ Summary widened(Summary summary, int by) {
  summary.ranges[by & 1].ends[1] += by;
  summary.count++;
  return summary;
}

__global__ void structs_are_values(const Summary *in, Summary *out, int n) {
  int i = GLOBAL_ID;
  Summary before = in[i], after = widened(before, i), blank = {3};
  out[3 * i] = before;
  out[3 * i + 1] = after;
  blank.ranges[1] = widened(after, 1).ranges[1];
  out[3 * i + 2] = blank;
}

enum class Small : unsigned char { none, some = 200 };
enum Wide : long long { FAR = 1LL << 40 };
struct Empty {};
struct Tagged {
  Small small;
  Empty empty;
  char after;
  Wide wide;
};

__global__ void enums_and_empty_structs(const int *in, Tagged *out, int n) {
  Tagged &mine = out[GLOBAL_ID];
  mine.small = in[GLOBAL_ID] & 1 ? Small::some : Small::none;
  mine.after = sizeof(Small) + 2 * sizeof(Empty) + sizeof(Tagged);
  mine.wide = FAR;
}

__global__ void bytes_are_copied(const unsigned *in, unsigned *out, int n) {
  int i = GLOBAL_ID;
  unsigned char bytes[12];
  memset(bytes, 0x5a, sizeof bytes);
  memcpy(bytes + 1, in + i, 7);
  memcpy(out + 3 * i, bytes, sizeof bytes);
}

// ---- Bit-fields ----

enum Colour { RED, GREEN, BLUE, GREY };
struct Bits {
  char tag;
  unsigned low : 3, across : 14;
  int negative : 5, : 1, next_unit : 20;
  bool flag : 1;
  Colour colour : 2;
  short : 0;
  Small small : 8;
  unsigned char after;
  long long wide : 45;
  unsigned whole : 32;
  unsigned long long all : 64;
};
struct Unnamed {
  char c;
  int : 3;
};
struct Parted {
  char c : 2;
  int : 0;
  char d;
};
static_assert(sizeof(Bits) == 32 && sizeof(Unnamed) == 2 && sizeof(Parted) == 5, "their sizes");

__global__ void bit_fields_are_read(const Bits *in, long long *out, int n) {
  const Bits *from = in + GLOBAL_ID;
  Bits copy = *from;
  long long *mine = out + 8 * GLOBAL_ID;
  *mine++ = copy.tag + copy.low - 8, *mine++ = (unsigned)copy.low - 8;
  *mine++ = copy.across * copy.negative, *mine++ = from->next_unit + from->flag;
  *mine++ = from->colour + (int)from->small + from->after, *mine++ = from->wide;
  *mine++ = -from->whole, *mine++ = (from++)->all;
  mine[-1] ^= from - in;
}

__global__ void bit_fields_are_written(const int *in, Bits *out, int n) {
  int x = in[GLOBAL_ID] >> 8;
  Bits *next = out + GLOBAL_ID, &mine = *next;
  mine.after = 0xa5, mine.tag = -1, mine.across = x, mine.low = x >> 3, mine.flag = x & 6;
  mine.colour = (Colour)(x & 3), mine.small = Small::some, mine.all = -x;
  mine.wide = (mine.negative = x) * 1234567890123LL;
  int before = mine.low--;
  mine.next_unit = before + ++mine.negative;
  (next++)->across *= 3;
  mine.low /= -1, mine.wide >>= 2, mine.next_unit *= 1.5f;
  mine.whole = next - out + ((mine.across ^= 5) - 20000 < 0);
}

struct Node {
  unsigned kind : 2, child : 22;
  float cost;
  int depth : 6;
};
struct Cursor {
  const unsigned row : 12;
  unsigned column : 12;
  __device__ Cursor(int x) : row(x), column(row + 1) {}
  __device__ void advance() { column += row; }
};
union Real {
  unsigned all;
  struct {
    unsigned mantissa : 23, exponent : 8, sign : 1;
  };
};
__constant__ Node roots[2] = {{1, 70000, 0.5f, -3}, 2, 9};
__device__ Node leaf(int x) { return {3, (unsigned)x++, 2, x}; }
__device__ int width_of(unsigned) { return 1; }
__device__ int width_of(int) { return 2; }

__global__ void bit_fields_are_initialised(const int *in, int *out, int n) {
  __shared__ Node chain[128];
  constexpr Node FIXED = {1, 5};
  int x = in[GLOBAL_ID] >> 4, *mine = out + 6 * GLOBAL_ID;
  Node named = {0, 7, 0, x}, plain = {};
  Cursor cursor(x);
  Real word = {(unsigned)x};
  cursor.advance(), word.exponent++;
  chain[threadIdx.x] = leaf(x);
  __syncthreads();
  const unsigned &copy = named.child;
  named.child = 8;
  mine[0] = roots[x & 1].child + roots[x & 1].depth + sizeof(char[FIXED.child]);
  mine[1] = named.kind + named.child + named.depth + plain.child + plain.cost + 100 * copy;
  mine[2] = cursor.row + 4096 * cursor.column;
  mine[3] = word.all;
  mine[4] = chain[threadIdx.x ^ 1].child + leaf(x).depth + Node{2}.kind;
  mine[5] = width_of(named.kind) + 10 * width_of(+named.kind) + 100 * ((n, named.kind) - 1 < 0);
}
