/* Each block sums its share of an array of T. The order of the additions depends only on the
 * launch, so floats give the same bits on every run.
 * Built with T; TOTAL, the type of a result; and PART, which can hold the sum of one pack. */
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

#define PACK (16 / sizeof(T)) /* the elements of the widest load */
#define MAX_BLOCK 256

typedef union {
  uint4 bits;
  T elements[PACK];
} pack;

PART sum_pack(uint4 bits) {
  pack loaded;
  loaded.bits = bits;
  PART part = 0;
#pragma unroll
  for (uint i = 0; i < PACK; i++)
    part += (PART)loaded.elements[i];
  return part;
}

/* A device without doubles keeps, in `lost`, what each addition of floats rounds away. */
void add(TOTAL *total, TOTAL *lost, TOTAL value) {
  TOTAL next = *total + value;
#ifdef COMPENSATE
  if (isfinite(next))
    *lost += fabs(*total) >= fabs(value) ? (*total - next) + value : (value - next) + *total;
#endif
  *total = next;
}

__kernel void sum(ulong length, __global const T *x, __global TOTAL *block_totals) {
  __local TOTAL totals[MAX_BLOCK];
  const ulong id = get_global_id(0), stride = get_global_size(0);
  /* Single elements up to the first aligned pack, and after the last. */
  const ulong head = min((ulong)(-(size_t)x % 16 / sizeof(T)), length);
  const ulong pack_count = (length - head) / PACK;
  __global const uint4 *packs = (__global const uint4 *)(x + head);

  TOTAL total = 0, lost = 0;
#ifdef IN_RUNS
  /* A CPU runs one thread after another, so each has its own run of memory. */
  const ulong run = (pack_count + stride - 1) / stride, step = 1;
  const ulong end = min(pack_count, (id + 1) * run);
  ulong i = id * run;
#else
  const ulong step = stride, end = pack_count;
  ulong i = id;
#endif
  /* Four loads are in flight at once, which is what fills the memory bus. */
  for (; i + 3 * step < end; i += 4 * step) {
    uint4 a = packs[i], b = packs[i + step], c = packs[i + 2 * step], d = packs[i + 3 * step];
    add(&total, &lost, (TOTAL)((sum_pack(a) + sum_pack(b)) + (sum_pack(c) + sum_pack(d))));
  }
  for (; i < end; i += step)
    add(&total, &lost, (TOTAL)sum_pack(packs[i]));
  for (i = id; i < head; i += stride)
    add(&total, &lost, (TOTAL)x[i]);
  for (i = head + pack_count * PACK + id; i < length; i += stride)
    add(&total, &lost, (TOTAL)x[i]);

  const uint lane = get_local_id(0);
  totals[lane] = total + lost;
  for (uint width = get_local_size(0) / 2; width > 0; width /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lane < width) totals[lane] += totals[lane + width];
  }
  if (lane == 0) block_totals[get_group_id(0)] = totals[0];
}
