/* c = alpha * a * b + beta * c; gemm.h explains lines and steps. Built with T, the type that is
 * stored; with EACH, the side of one thread's square of sums; and with DOUBLES or SMALL_FLOATS
 * where T is no float. */
#ifdef DOUBLES
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
typedef double sum;
typedef double2 run;
#define RUN 2
#else
typedef float sum;
typedef float4 run;
#define RUN 4
#endif

#define BLOCK 256

/* The last two are for gemm_thin alone. */
#define PARAMETERS                                                                                \
  ulong m, ulong n, ulong k, ulong batch, sum alpha, __global const T *a, ulong a_line_step,      \
      ulong a_k_step, ulong a_batch_step, __global const T *b, ulong b_line_step, ulong b_k_step, \
      ulong b_batch_step, sum beta, __global T *c, ulong c_row_step, ulong c_batch_step,          \
      int is_bfloat, int c_has_floats, uint parts, int parts_adjoin

/* ---- Elements ---- */

static inline sum load(__global const T *from, int is_bfloat) {
#ifdef SMALL_FLOATS
  return is_bfloat ? as_float((uint)*from << 16) : vload_half(0, (__global const half *)from);
#else
  return *from;
#endif
}

static inline void store(__global T *to, sum value, int is_bfloat) {
#ifdef SMALL_FLOATS
  uint bits = as_uint(value);
  if (is_bfloat)
    *to = value != value ? 0x7fff : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
  else
    vstore_half_rte(value, 0, (__global half *)to);
#else
  *to = value;
#endif
}

static inline void finish(__global T *c, ulong at, sum product, sum beta, int is_bfloat,
                          int c_has_floats) {
#ifdef SMALL_FLOATS
  if (c_has_floats) {
    __global float *to = (__global float *)c + at;
    *to = beta == 0 ? product : product + beta * *to;
    return;
  }
#endif
  store(c + at, beta == 0 ? product : product + beta * load(c + at, is_bfloat), is_bfloat);
}

/* ---- Products with few rows or columns ---- */

/* Each element of c is shared by `parts` threads, which is a power of two. They are neighbours in
 * the block, or as far apart as it allows. */
__kernel void gemm_thin(PARAMETERS) {
  __local sum partial[BLOCK];
  const uint id = get_local_id(0), sums = get_local_size(0) / parts;
  const uint part = parts_adjoin ? id % parts : id / sums, apart = parts_adjoin ? 1 : sums;
  const ulong index = (ulong)get_group_id(0) * sums + (parts_adjoin ? id / parts : id % sums);
  const ulong column = index % n, row = index / n % m, matrix = index / n / m;
  sum total = 0;
  if (matrix < batch) {
    __global const T *x = a + matrix * a_batch_step + row * a_line_step;
    __global const T *y = b + matrix * b_batch_step + column * b_line_step;
    for (ulong i = part; i < k; i += parts)
      total += load(x + i * a_k_step, is_bfloat) * load(y + i * b_k_step, is_bfloat);
  }
  partial[id] = total;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (part == 0 && matrix < batch) {
    for (uint i = 1; i < parts; i++)
      total += partial[id + i * apart];
    finish(c, matrix * c_batch_step + row * c_row_step + column, alpha * total, beta, is_bfloat,
           c_has_floats);
  }
}

/* ---- All others ---- */

/* A block has a square tile of c, and goes along k in slabs. While it multiplies one slab of each
 * factor from local memory, each thread fetches one run of the next. The run that pads each row of
 * a slab keeps those that are stored across it in different banks. */
#define TILE (16 * EACH)
#define DEPTH (BLOCK * RUN / TILE)
#define PITCH (TILE / RUN + 1)
#define RUNS (EACH / RUN)

/* Where one thread fetches from a factor. Its run lies along k or across the lines, whichever way
 * the elements adjoin. */
typedef struct {
  __global const T *from;
  ulong advance;
  int line, depth; /* of its first element, in the slab */
  int lines_left;  /* from that one to the end of the factor, within the tile */
  int is_along_k, is_whole;
} reader;

static inline reader start_reading(__global const T *factor, ulong first_line, ulong lines,
                                   ulong line_step, ulong k_step) {
  const int id = get_local_id(0);
  reader r;
  r.is_along_k = k_step == 1;
  r.line = r.is_along_k ? id / (DEPTH / RUN) : id % (TILE / RUN) * RUN;
  r.depth = r.is_along_k ? id % (DEPTH / RUN) * RUN : id / (TILE / RUN);
  r.lines_left = (int)min(lines - first_line, (ulong)TILE) - r.line;
  r.from = factor + (first_line + r.line) * line_step + r.depth * k_step;
  r.advance = DEPTH * k_step;
  r.is_whole = r.lines_left >= (r.is_along_k ? 1 : RUN) && (size_t)r.from % sizeof(run) == 0;
  return r;
}

/* What lies outside the factor counts as 0. */
static inline run fetch(reader *r, int k_left, int is_bfloat) {
  __global const T *from = r->from;
  r->from += r->advance;
#ifndef SMALL_FLOATS
  if (r->is_whole && k_left == DEPTH) return *(__global const run *)from;
#endif
  const int deep = k_left - r->depth;
  const int count = min(deep, r->lines_left) <= 0 ? 0 : r->is_along_k ? deep : r->lines_left;
  run values = 0;
  if (count > 0) values.x = load(from, is_bfloat);
  if (count > 1) values.y = load(from + 1, is_bfloat);
#if RUN == 4
  if (count > 2) values.z = load(from + 2, is_bfloat);
  if (count > 3) values.w = load(from + 3, is_bfloat);
#endif
  return values;
}

static inline void put(__local run *slab, const reader *r, run values) {
  __local run *row = slab + r->depth * PITCH;
  if (r->is_along_k) {
    __local sum *to = (__local sum *)row + r->line;
    to[0] = values.x;
    to[PITCH * RUN] = values.y;
#if RUN == 4
    to[2 * PITCH * RUN] = values.z;
    to[3 * PITCH * RUN] = values.w;
#endif
  } else {
    row[(uint)r->line / RUN] = values;
  }
}

static inline sum element(run values, int index) {
#if RUN == 4
  return index == 0 ? values.x : index == 1 ? values.y : index == 2 ? values.z : values.w;
#else
  return index == 0 ? values.x : values.y;
#endif
}

/* A thread's rows and columns come in runs, 16 runs apart. */
static inline void multiply(run sums[EACH][RUNS], __local const run *a, __local const run *b) {
#pragma unroll
  for (int depth = 0; depth < DEPTH; depth++) {
    run rows[RUNS], columns[RUNS];
#pragma unroll
    for (int i = 0; i < RUNS; i++) {
      rows[i] = a[depth * PITCH + 16 * i];
      columns[i] = b[depth * PITCH + 16 * i];
    }
#pragma unroll
    for (int i = 0; i < EACH; i++)
#pragma unroll
      for (int j = 0; j < RUNS; j++)
        sums[i][j] += element(rows[i / RUN], i % RUN) * columns[j];
  }
}

__kernel __attribute__((reqd_work_group_size(BLOCK, 1, 1))) void gemm_tiled(PARAMETERS) {
  __local run a_slabs[2][DEPTH * PITCH], b_slabs[2][DEPTH * PITCH];
  const uint across = (n + TILE - 1) / TILE, down = (m + TILE - 1) / TILE, tile = get_group_id(0);
  const ulong first_column = (ulong)(tile % across) * TILE;
  const ulong first_row = (ulong)(tile / across % down) * TILE, matrix = tile / across / down;
  /* A warp is 8 threads wide and 4 high, so that it reads few different runs of each slab. */
  const uint id = get_local_id(0), x = id % 8 + id / 32 % 2 * 8, y = id / 8 % 4 + id / 64 * 4;

  reader from_a = start_reading(a + matrix * a_batch_step, first_row, m, a_line_step, a_k_step);
  reader from_b = start_reading(b + matrix * b_batch_step, first_column, n, b_line_step, b_k_step);
  run sums[EACH][RUNS];
#pragma unroll
  for (int i = 0; i < EACH * RUNS; i++)
    sums[i / RUNS][i % RUNS] = 0;

  int k_left = min(k, (ulong)DEPTH), side = 0;
  run next_a = fetch(&from_a, k_left, is_bfloat), next_b = fetch(&from_b, k_left, is_bfloat);
  for (long rest = k; rest > 0; side ^= 1) {
    put(a_slabs[side], &from_a, next_a);
    put(b_slabs[side], &from_b, next_b);
    barrier(CLK_LOCAL_MEM_FENCE);
    rest -= DEPTH;
    k_left = min(rest, (long)DEPTH);
    next_a = fetch(&from_a, k_left, is_bfloat);
    next_b = fetch(&from_b, k_left, is_bfloat);
    multiply(sums, a_slabs[side] + y, b_slabs[side] + x);
  }

  const int rows = min(m - first_row, (ulong)TILE), columns = min(n - first_column, (ulong)TILE);
  const ulong corner = matrix * c_batch_step + first_row * c_row_step + first_column;
#pragma unroll
  for (int i = 0; i < EACH; i++) {
    const int row = (y + i / RUN * 16) * RUN + i % RUN;
#pragma unroll
    for (int j = 0; j < EACH; j++) {
      const int column = (x + j / RUN * 16) * RUN + j % RUN;
      if (row < rows && column < columns)
        finish(c, corner + row * c_row_step + column, alpha * element(sums[i][j / RUN], j % RUN),
               beta, is_bfloat, c_has_floats);
    }
  }
}
