// CUDA's pointers have no address space, and its shared memory may be declared anywhere.
#define GLOBAL_ID (blockIdx.x * blockDim.x + threadIdx.x)

__constant__ int weights[4] = {3, -1, 4};
__constant__ float3 axes[2] = {{1, 0, 0.5f}, {0, -2, 8}};
__device__ const short steps[2][3] = {{1, 2, 3}, {-4, -5, -6}};
__device__ char letter = 'x';
__device__ double scale = 1.0 / 3;
__device__ int untouched[3];
__device__ int mailboxes[384];
const int BIAS = 11;

__device__ unsigned char mask = 15;

__global__ void single_bytes(const int *in, int *out, int n) {
  __shared__ unsigned char first;
  if (threadIdx.x == 0) first = in[GLOBAL_ID];
  __syncthreads();
  out[GLOBAL_ID] = first & mask;
}

__device__ int sum_of_4(const int *values) { return values[0] + values[1] + values[2] + values[3]; }
__device__ int forwarded(const int *values) { return sum_of_4(values) ^ 1; }

__global__ void one_function_four_spaces(const int *in, int *out, int n) {
  __shared__ int tile[132];
  int t = threadIdx.x, mine[4] = {t, 1, 2, 3};
  tile[t] = in[GLOBAL_ID] >> 4;
  __syncthreads();
  out[GLOBAL_ID] = forwarded(in + t) + 3 * forwarded(&tile[t % 125]) + 5 * forwarded(mine) + 7 * forwarded(weights);
}

__device__ void copy(int *to, const int *from, int count) {
  while (count--) *to++ = *from++;
}

__global__ void each_parameter_has_its_space(const int *in, int *out, int n) {
  __shared__ int tile[128][2];
  int mine[2];
  copy(tile[threadIdx.x], in + 2 * GLOBAL_ID, 2);
  __syncthreads();
  copy(mine, tile[127 - threadIdx.x], 2);
  copy(out + 2 * GLOBAL_ID, mine, 2);
}

__device__ const int *larger(const int *a, const int *b) { return *a > *b ? a : b; }

__global__ void results_have_spaces(const int *in, int *out, int n) {
  int i = GLOBAL_ID, a = in[i + 2], b = 0;
  const int *found = nullptr, *later;
  if (i & 1) found = larger(in + i, in + i + 1);
  later = larger(&a, &b);
  out[i] = *later / 2 + (found != NULL ? found - in : -1) + !found;
}

__global__ void buffers_swap(const int *in, int *out, int n) {
  __shared__ int even[128], odd[128];
  int t = threadIdx.x, *from = even, *to = odd;
  from[t] = in[GLOBAL_ID] >> 10;
  for (int step = 1; step < 128; step *= 2) {
    __syncthreads();
    to[t] = from[t] + (t >= step ? from[t - step] : 0);
    int *held = from;
    from = to, to = held;
  }
  out[GLOBAL_ID] = from[t];
}

__device__ void advance(const int **cursor, int by) { *cursor += by; }

__global__ void pointers_to_pointers(const int *in, int *out, int n) {
  const int *rows[3] = {in, in + n, in + 2 * n};
  advance(&rows[GLOBAL_ID % 3], GLOBAL_ID);
  out[GLOBAL_ID] = *rows[0] ^ *rows[1] ^ **(rows + 2);
}

__global__ void pitched_rows(const int *in, int *out, int n) { // grid 2 2 1, block 8 4 1
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  size_t pitch = 80;
  void *start = out;
  int *row = (int *)((char *)start + y * pitch);
  row[x] = ((const unsigned short *)in)[y * 16 + x];
}

__global__ void pointer_through_an_integer(const int *in, int *out, int n) {
  const int *next = (const int *)((size_t)in + 4 * GLOBAL_ID);
  out[GLOBAL_ID] = *next + ((size_t)next & 3);
}

__global__ void pointer_kept_in_an_integer(const int *in, int *out, int n) { // refused on OpenCL
  size_t address = (size_t)in;
  out[GLOBAL_ID] = *(const int *)(address + 4 * GLOBAL_ID);
}

struct View {
  const int *data;
  int stride;
};
__device__ int element(View view, int i) { return view.data[i * view.stride]; }

__global__ void pointer_in_a_private_struct(const int *in, int *out, int n) { // refused on OpenCL
  int mine[2] = {n, 7};
  View far = {in, 2}, near = {mine, 1};
  out[GLOBAL_ID] = element(far, GLOBAL_ID) ^ element(near, GLOBAL_ID & 1);
}

__global__ void pointer_to_either_space(const int *in, int *out, int n) {
  __shared__ int tile[128];
  tile[threadIdx.x] = threadIdx.x;
  const int *p = threadIdx.x & 1 ? &tile[threadIdx.x] : &in[GLOBAL_ID];
  out[GLOBAL_ID] = *p;
}

__global__ void pointer_reused_for_another_space(const int *in, int *out, int n) { // refused on OpenCL
  int mine = 5;
  const int *p = in;
  int first = p[GLOBAL_ID];
  p = &mine;
  out[GLOBAL_ID] = first ^ *p;
}

__global__ void shared_scalars_and_pointers(const int *in, int *out, int n) {
  __shared__ int chosen;
  static __shared__ volatile int other;
  int *mine = &chosen + 0, own = threadIdx.x;
  if (threadIdx.x == 5) chosen = in[blockIdx.x], other = 9;
  __syncthreads();
  out[GLOBAL_ID] = *mine ^ own ^ other;
}

__global__ void shared_in_inner_scopes(const int *in, int *out, int n) {
  int t = threadIdx.x, sum = 0;
  for (int round = 0; round < 3; round++) {
    __shared__ int tile[128];
    tile[t] = round ? tile[t] + 1 : in[GLOBAL_ID] >> 4;
    __syncthreads();
    sum += tile[t ^ 1];
    if (n > 0) {
      __shared__ short tile[128];
      tile[t] = sum;
      __syncthreads();
      sum += tile[t ^ 2];
    }
  }
  out[GLOBAL_ID] = sum;
}

// There is one array, however many calls and copies of the function there are.
__device__ int remembered(const int *value, bool is_first) {
  __shared__ int memory[128];
  int before = is_first ? 0 : memory[threadIdx.x ^ 1];
  __syncthreads();
  memory[threadIdx.x] = *value;
  __syncthreads();
  return before;
}

__global__ void shared_in_a_function(const int *in, int *out, int n) {
  int own = threadIdx.x;
  remembered(in + GLOBAL_ID, true);
  int first = remembered(&own, false);
  out[GLOBAL_ID] = first ^ remembered(&own, false);
}

__shared__ float2 board[8][16];
__device__ float2 across(int x, int y) { return board[7 - y][15 - x]; }

__global__ void shared_at_file_scope(const float2 *in, float2 *out, int n) { // block 16 8 1
  int i = blockIdx.x * 128 + threadIdx.y * 16 + threadIdx.x;
  board[threadIdx.y][threadIdx.x] = in[i];
  __syncthreads();
  out[i] = across(threadIdx.x, threadIdx.y);
}

__global__ void dynamic_beside_static(const int *in, int *out, int n) {
  __shared__ char odd_size[3];
  extern __shared__ int words[];
  int t = threadIdx.x;
  if (t < 3) odd_size[t] = t + 1;
  for (int k = t; k < 1024; k += blockDim.x) words[k] = in[k] >> blockIdx.x;
  __syncthreads();
  out[GLOBAL_ID] = words[1023 - t] ^ odd_size[t % 3];
}

__global__ void dynamic_carved_up(const double *in, double *out, int n) {
  extern __shared__ unsigned char pool[];
  double2 *pairs = (double2 *)pool;
  float *singles = (float *)&pairs[blockDim.x];
  char *signs = reinterpret_cast<char *>(singles + blockDim.x);
  int t = threadIdx.x;
  pairs[t] = make_double2(in[GLOBAL_ID], t);
  singles[t] = t / 2.0f;
  signs[t] = t % 3;
  __syncthreads();
  out[GLOBAL_ID] = pairs[127 - t].x + pairs[t ^ 1].y + singles[t ^ 2] * signs[t ^ 4];
}

__global__ void dynamic_declared_as_pointers(const int *in, int *out, int n) {
  extern __shared__ char *raw[];
  int *words = (int *)raw;
  words[threadIdx.x] = in[GLOBAL_ID];
  __syncthreads();
  out[GLOBAL_ID] = words[127 - threadIdx.x];
}

extern __shared__ unsigned short dynamic_halves[];
__device__ unsigned dynamic_word(int i) {
  extern __shared__ unsigned same_bytes[];
  return same_bytes[i];
}

__global__ void dynamic_arrays_share_an_address(const unsigned *in, unsigned *out, int n) {
  dynamic_halves[threadIdx.x] = in[GLOBAL_ID];
  __syncthreads();
  out[GLOBAL_ID] = dynamic_word(threadIdx.x / 2);
}

__device__ double scaled(int i) { return scale * steps[i & 1][i % 3] + untouched[i % 3]; }

__global__ void variables_have_their_initial_values(const int *in, double *out, int n) {
  int i = GLOBAL_ID;
  float3 axis = axes[i & 1];
  out[i] = scaled(i) + weights[i & 3] * axis.z + axis.y + letter + BIAS + sizeof weights;
}

__global__ void device_variables_are_written(const int *in, int *out, int n) {
  int *box = mailboxes + blockIdx.x * blockDim.x;
  box[threadIdx.x] = in[GLOBAL_ID];
  __syncthreads();
  out[GLOBAL_ID] = mailboxes[GLOBAL_ID ^ 5];
}

struct Cell { int count; short parts[2]; };
__device__ Cell cells[384];

__device__ void bump(Cell *cell, int by) {
  cell->count += by;
  cell->parts[by & 1]++;
  atomicAdd(&cell->count, 2);
}

__global__ void pointers_to_global_or_shared(const int *in, int *out, int n) {
  __shared__ Cell near[128];
  __shared__ int tile[128];
  int t = threadIdx.x;
  tile[t] = in[GLOBAL_ID] >> 8;
  Cell *cell = t % 3 ? &near[t] : cells + GLOBAL_ID;
  *cell = Cell{t, {1, 2}};
  __syncthreads();
  const int *source = t & 1 ? tile - 1 : t & 2 ? in : nullptr;
  bump(cell, source ? source[128 - t] >> 8 : 5);
  Cell copy = *cell;
  out[GLOBAL_ID] = copy.count + 7 * copy.parts[0] + 11 * copy.parts[1] + (source + 1 == tile);
}

struct Span { volatile float *first; int stride; };

__global__ void a_field_points_to_both(const float *in, float *out, int n) {
  extern __shared__ float partial[];
  int t = threadIdx.x;
  Span spans[2] = {{partial, 2}, {out + 128 * blockIdx.x, 1}};
  for (Span span : spans) span.first[t * span.stride] = in[GLOBAL_ID] + span.stride;
  __syncthreads();
  spans[1].first[t] += spans[0].first[254 - 2 * t];
}

struct Chained { Chained *next; unsigned short value; };

__global__ void a_list_in_shared_memory_ends_in_null(const short *in, int *out, int n) {
  __shared__ Chained links[128];
  int t = threadIdx.x;
  links[t] = {t % 4 ? &links[t - 1] : nullptr, (unsigned short)in[GLOBAL_ID]};
  __syncthreads();
  for (const Chained *at = links + t; at; at = at->next) out[GLOBAL_ID] += at->value;
}
