// CUB's classes, each held against a plain loop. A kernel counts the results that differ.
#include <cub/block/block_adjacent_difference.cuh>
#include <cub/block/block_exchange.cuh>
#include <cub/block/block_load.cuh>
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>
#include <cub/block/block_store.cuh>
#include <cub/warp/warp_reduce.cuh>
#include <cub/warp/warp_scan.cuh>

#define CHECK(holds) if (!(holds)) atomicMax(failed_line, __LINE__)

__device__ int value(int i) { return i * 7919 % 101 - 30; }
__device__ int sum_of(int first, int end) {
  int sum = 0;
  for (int i = first; i < end; i++) sum += value(i);
  return sum;
}

// One after the other, these come to something else in any other order.
struct Step {
  unsigned times, plus;
  short count;
};
struct Then {
  __device__ Step operator()(const Step &a, const Step &b) const {
    return {a.times * b.times, a.plus * b.times + b.plus, (short)(a.count + b.count)};
  }
};
__device__ Step step(int i) { return {2u * i + 3, (unsigned)value(i), 1}; }
__device__ bool is_steps(Step given, int first, int end) {
  Step all = {1, 0, 0};
  for (int i = first; i < end; i++) all = Then()(all, step(i));
  return given.times == all.times && given.plus == all.plus && given.count == all.count;
}

template <int WIDTH> __global__ void in_warps(int *failed_line) {
  __shared__ typename cub::WarpReduce<int, WIDTH>::TempStorage reducing[64 / WIDTH];
  __shared__ typename cub::WarpScan<int, WIDTH>::TempStorage scanning[64 / WIDTH];
  int t = threadIdx.x, first = t - t % WIDTH, inclusive, exclusive, all;
  cub::WarpReduce<int, WIDTH> reduce(reducing[t / WIDTH]);
  cub::WarpScan<int, WIDTH> scan(scanning[t / WIDTH]);
  int whole = reduce.Sum(value(t)), part = reduce.Sum(value(t), 5);
  CHECK(t != first || (whole == sum_of(t, t + WIDTH) && part == sum_of(t, t + 5)));
  scan.InclusiveSum(value(t), inclusive);
  scan.ExclusiveSum(value(t), exclusive, all);
  CHECK(inclusive == sum_of(first, t + 1) && exclusive == sum_of(first, t));
  CHECK(all == sum_of(first, first + WIDTH));
}

template <int X, int Y> __global__ void in_blocks(int *failed_line) {
  typedef cub::BlockReduce<int, X, cub::BLOCK_REDUCE_WARP_REDUCTIONS, Y> Sums;
  typedef cub::BlockReduce<Step, X, cub::BLOCK_REDUCE_RAKING, Y> Steps;
  typedef cub::BlockScan<int, X, cub::BLOCK_SCAN_RAKING, Y> Scan;
  typedef cub::BlockScan<Step, X, cub::BLOCK_SCAN_WARP_SCANS, Y> StepScan;
  __shared__ union {
    typename Sums::TempStorage sums;
    typename Steps::TempStorage steps;
    typename Scan::TempStorage scan;
    typename StepScan::TempStorage step_scan;
  } room;
  int t = threadIdx.y * X + threadIdx.x, two[] = {value(2 * t), value(2 * t + 1)}, all, one;
  int sum = Sums(room.sums).Sum(two);
  __syncthreads();
  int part = Sums(room.sums).Sum(value(t), 37);
  __syncthreads();
  Step steps = Steps(room.steps).Reduce(step(t), Then()), so_far;
  __syncthreads();
  CHECK(t || (sum == sum_of(0, 2 * X * Y) && part == sum_of(0, 37) && is_steps(steps, 0, X * Y)));
  Scan(room.scan).ExclusiveSum(two, two, all);
  __syncthreads();
  Scan(room.scan).InclusiveSum(value(t), one);
  __syncthreads();
  CHECK(two[0] == sum_of(0, 2 * t) && two[1] == sum_of(0, 2 * t + 1) && one == sum_of(0, t + 1));
  CHECK(all == sum_of(0, 2 * X * Y));
  StepScan(room.step_scan).ExclusiveScan(step(t + 1), so_far, step(0), Then());
  CHECK(is_steps(so_far, 0, t + 1));
}

__device__ int from[192], to[192];

__global__ void moving(int *failed_line) {
  typedef cub::BlockLoad<int, 64, 3, cub::BLOCK_LOAD_WARP_TRANSPOSE> Load;
  typedef cub::BlockStore<int, 64, 3, cub::BLOCK_STORE_STRIPED> Store;
  __shared__ typename Load::TempStorage loading;
  __shared__ typename Store::TempStorage storing;
  int t = threadIdx.x, items[3];
  for (int i = t; i < 192; i += 64) from[i] = value(i), to[i] = 999;
  __syncthreads();
  Load(loading).Load(from, items, 100, -77);
  Store(storing).Store(to, items, 150);
  __syncthreads();
  for (int i = 0; i < 3; i++) {
    CHECK(items[i] == (3 * t + i < 100 ? value(3 * t + i) : -77));
    CHECK(to[64 * i + t] == (64 * i + t < 150 ? items[i] : 999));
  }
}

struct Less { __device__ int operator()(int a, int b) const { return a - b; } };

__global__ void exchanging(int *failed_line) {
  typedef cub::BlockExchange<int, 64, 3> Exchange;
  typedef cub::BlockAdjacentDifference<int, 64> Neighbours;
  __shared__ typename Exchange::TempStorage exchange;
  __shared__ typename Neighbours::TempStorage before, after;
  int t = threadIdx.x, items[3], left[3], right[3];
  for (int i = t; i < 192; i += 64) from[i] = value(i);
  cub::LoadDirectStriped<64>(t, from, items);
  Exchange(exchange).StripedToBlocked(items, items);
  Neighbours(before).SubtractLeft(items, left, Less());
  Neighbours(after).SubtractRight(items, right, Less());
  Exchange(exchange).BlockedToStriped(items, items);
  cub::StoreDirectStriped<64>(t, to, items);
  for (int i = 0, at = 3 * t; i < 3; i++, at++) {
    CHECK(left[i] == value(at) - (at ? value(at - 1) : 0));
    CHECK(right[i] == value(at) - (at < 191 ? value(at + 1) : 0));
    CHECK(to[64 * i + t] == value(64 * i + t));
  }
}
