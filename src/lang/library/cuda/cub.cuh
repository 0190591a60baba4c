
//: cub
// CUB's reductions, scans, loads, stores and exchanges for a warp and a block. The algorithm that a program
// asks for changes nothing here. Values are joined in the order of their threads.
namespace cub {
struct NullType {};
struct Sum { template <class A, class B> auto operator()(A a, B b) const { return a + b; } };
struct Max { template <class A, class B> auto operator()(A a, B b) const { return b > a ? b : a; } };
struct Min { template <class A, class B> auto operator()(A a, B b) const { return b < a ? b : a; } };
enum BlockReduceAlgorithm { BLOCK_REDUCE_RAKING_COMMUTATIVE_ONLY, BLOCK_REDUCE_RAKING, BLOCK_REDUCE_WARP_REDUCTIONS };
enum BlockScanAlgorithm { BLOCK_SCAN_RAKING, BLOCK_SCAN_RAKING_MEMOIZE, BLOCK_SCAN_WARP_SCANS };
enum BlockLoadAlgorithm { BLOCK_LOAD_DIRECT, BLOCK_LOAD_STRIPED, BLOCK_LOAD_VECTORIZE, BLOCK_LOAD_TRANSPOSE,
                          BLOCK_LOAD_WARP_TRANSPOSE, BLOCK_LOAD_WARP_TRANSPOSE_TIMESLICED };
enum BlockStoreAlgorithm { BLOCK_STORE_DIRECT, BLOCK_STORE_STRIPED, BLOCK_STORE_VECTORIZE, BLOCK_STORE_TRANSPOSE,
                           BLOCK_STORE_WARP_TRANSPOSE, BLOCK_STORE_WARP_TRANSPOSE_TIMESLICED };

// ---- Among `width` lanes, of which the caller is number `rank` ----

struct __lanes {
  unsigned mask;
  int rank, width;
  // The first of them gets the result. Only the first `valid` count.
  template <int MOST, class T, class F> T reduced(T x, F join, int valid) const {
    for (int step = 1; step < MOST; step *= 2) {
      T next = __moved(mask, x, __lane() + (rank + step < width ? step : 0));
      if (rank + step < min(valid, width)) x = join(x, next);
    }
    return x;
  }
  template <class T> T from(T x, int other) const { return __moved(mask, x, __lane() - rank + other); }
  template <int MOST, class T, class F> T scanned(T x, F join) const {
    for (int step = 1; step < MOST; step *= 2) {
      T before = from(x, rank >= step ? rank - step : rank);
      if (rank >= step) x = join(before, x);
    }
    return x;
  }
};
unsigned __first_lanes(int count) { return count < 32 ? (1U << count) - 1 : ~0U; }
// A width that is no power of two leaves the rest of the warp idle.
template <int WIDTH> __lanes __part_of_warp() {
  int rank = WIDTH & (WIDTH - 1) ? __lane() : __lane() % WIDTH;
  return {WIDTH == 32 ? ~0U : __first_lanes(WIDTH) << (__lane() - rank), rank, WIDTH};
}
template <int THREADS> __lanes __warp_of_block() {
  int width = THREADS % 32 ? min(THREADS - (int)(__thread_rank() & ~31U), 32) : 32;
  return {THREADS % 32 ? __first_lanes(width) : ~0U, (int)__lane(), width};
}
template <class T, int N, class F> T __joined(const T (&items)[N], F join) {
  T all = items[0];
  for (int i = 1; i < N; i++) all = join(all, items[i]);
  return all;
}

// ---- A warp ----

template <class T, int WIDTH = 32> struct WarpReduce {
  struct TempStorage {};
  explicit WarpReduce(TempStorage &) {}
  template <class F> T Reduce(T x, F join, int valid = WIDTH) { return __part_of_warp<WIDTH>().template reduced<WIDTH>(x, join, valid); }
  T Sum(T x, int valid = WIDTH) { return Reduce(x, cub::Sum(), valid); }
};

template <class T, int WIDTH = 32> struct WarpScan {
  struct TempStorage {};
  explicit WarpScan(TempStorage &) {}
  T Broadcast(T x, unsigned rank) { return __part_of_warp<WIDTH>().from(x, rank); }
  template <class F> void InclusiveScan(T x, T &out, F join) { out = __part_of_warp<WIDTH>().template scanned<WIDTH>(x, join); }
  template <class F> void InclusiveScan(T x, T &out, F join, T &all) {
    InclusiveScan(x, out, join);
    all = Broadcast(out, WIDTH - 1);
  }
  template <class F> void ExclusiveScan(T x, T &out, T first, F join, T &all) {
    int rank = __part_of_warp<WIDTH>().rank;
    InclusiveScan(x, x, join, all);
    x = Broadcast(x, max(rank - 1, 0));
    out = rank ? (T)join(first, x) : first;
  }
  template <class F> void ExclusiveScan(T x, T &out, T first, F join) { T all = x; ExclusiveScan(x, out, first, join, all); }
  void InclusiveSum(T x, T &out) { InclusiveScan(x, out, cub::Sum()); }
  void InclusiveSum(T x, T &out, T &all) { InclusiveScan(x, out, cub::Sum(), all); }
  void ExclusiveSum(T x, T &out) { ExclusiveScan(x, out, T(), cub::Sum()); }
  void ExclusiveSum(T x, T &out, T &all) { ExclusiveScan(x, out, T(), cub::Sum(), all); }
};

// ---- A block ----

template <class T, int X, BlockReduceAlgorithm = BLOCK_REDUCE_WARP_REDUCTIONS, int Y = 1, int Z = 1> struct BlockReduce {
  static constexpr int __THREADS = X * Y * Z, __WARPS = (__THREADS + 31) / 32;
  struct TempStorage { T of_warps[__WARPS]; };
  TempStorage &__storage;
  explicit BlockReduce(TempStorage &storage) : __storage(storage) {}
  // Only the first thread gets the result.
  template <class F> T Reduce(T x, F join, int valid = __THREADS) {
    int warp = __thread_rank() / 32;
    x = __warp_of_block<__THREADS>().template reduced<32>(x, join, valid - 32 * warp);
    if (__lane() == 0) __storage.of_warps[warp] = x;
    __syncthreads();
    for (int other = 1; __thread_rank() == 0 && other < __WARPS && 32 * other < valid; other++)
      x = join(x, __storage.of_warps[other]);
    return x;
  }
  template <int N, class F> T Reduce(T (&items)[N], F join) { return Reduce(__joined(items, join), join); }
  T Sum(T x, int valid = __THREADS) { return Reduce(x, cub::Sum(), valid); }
  template <int N> T Sum(T (&items)[N]) { return Reduce(items, cub::Sum()); }
};

template <class T, int X, BlockScanAlgorithm = BLOCK_SCAN_RAKING, int Y = 1, int Z = 1> struct BlockScan {
  static constexpr int __THREADS = X * Y * Z, __WARPS = (__THREADS + 31) / 32;
  struct TempStorage { T of_warps[__WARPS]; };
  TempStorage &__storage;
  explicit BlockScan(TempStorage &storage) : __storage(storage) {}
  // What the threads before this one come to, which for the first is nothing in particular.
  template <class F> T __before(T x, F join, T &all) {
    __lanes lanes = __warp_of_block<__THREADS>();
    int warp = __thread_rank() / 32;
    x = lanes.template scanned<32>(x, join);
    if (lanes.rank == lanes.width - 1) __storage.of_warps[warp] = x;
    x = lanes.from(x, max(lanes.rank - 1, 0));
    __syncthreads();
    all = __storage.of_warps[0];
    for (int other = 1; other < __WARPS; other++) {
      if (other == warp) x = lanes.rank ? (T)join(all, x) : all;
      all = join(all, __storage.of_warps[other]);
    }
    return x;
  }
  template <int N, class F> void InclusiveScan(T (&items)[N], T (&out)[N], F join, T &all) {
    T sum = __before(__joined(items, join), join, all);
    for (int i = 0; i < N; i++) out[i] = sum = i || __thread_rank() ? (T)join(sum, items[i]) : items[i];
  }
  template <int N, class F> void ExclusiveScan(T (&items)[N], T (&out)[N], T first, F join, T &all) {
    T sum = __before(__joined(items, join), join, all);
    sum = __thread_rank() ? (T)join(first, sum) : first;
    for (int i = 0; i < N; i++) {
      T item = items[i];
      out[i] = sum;
      sum = join(sum, item);
    }
  }
  template <class F> void InclusiveScan(T x, T &out, F join, T &all) { T one[] = {x}; InclusiveScan(one, one, join, all); out = one[0]; }
  template <class F> void ExclusiveScan(T x, T &out, T first, F join, T &all) { T one[] = {x}; ExclusiveScan(one, one, first, join, all); out = one[0]; }
  template <class In, class Out, class F> void InclusiveScan(In &&x, Out &out, F join) { T all; InclusiveScan(x, out, join, all); }
  template <class In, class Out, class F> void ExclusiveScan(In &&x, Out &out, T first, F join) { T all; ExclusiveScan(x, out, first, join, all); }
  template <class In, class Out> void InclusiveSum(In &&x, Out &out, T &all) { InclusiveScan(x, out, cub::Sum(), all); }
  template <class In, class Out> void ExclusiveSum(In &&x, Out &out, T &all) { ExclusiveScan(x, out, T(), cub::Sum(), all); }
  template <class In, class Out> void InclusiveSum(In &&x, Out &out) { InclusiveScan(x, out, cub::Sum()); }
  template <class In, class Out> void ExclusiveSum(In &&x, Out &out) { ExclusiveScan(x, out, T(), cub::Sum()); }
};

template <int THREADS, int N> int __place_of(int item, bool is_striped) {
  return is_striped ? item * THREADS + __thread_rank() : __thread_rank() * N + item;
}

template <class T, int X, int N, BlockLoadAlgorithm HOW = BLOCK_LOAD_DIRECT, int Y = 1, int Z = 1> struct BlockLoad {
  struct TempStorage {};
  BlockLoad() {}
  explicit BlockLoad(TempStorage &) {}
  template <class From> void Load(From from, T (&items)[N], int valid = X * Y * Z * N) {
    for (int i = 0; i < N; i++) {
      int place = __place_of<X * Y * Z, N>(i, HOW == BLOCK_LOAD_STRIPED);
      if (place < valid) items[i] = from[place];
    }
    if (HOW == BLOCK_LOAD_TRANSPOSE) __syncthreads();
  }
  template <class From, class V> void Load(From from, T (&items)[N], int valid, V otherwise) {
    for (T &item : items) item = otherwise;
    Load(from, items, valid);
  }
};

template <class T, int X, int N, BlockStoreAlgorithm HOW = BLOCK_STORE_DIRECT, int Y = 1, int Z = 1> struct BlockStore {
  struct TempStorage {};
  BlockStore() {}
  explicit BlockStore(TempStorage &) {}
  template <class To> void Store(To to, T (&items)[N], int valid = X * Y * Z * N) {
    if (HOW == BLOCK_STORE_TRANSPOSE) __syncthreads();
    for (int i = 0; i < N; i++) {
      int place = __place_of<X * Y * Z, N>(i, HOW == BLOCK_STORE_STRIPED);
      if (place < valid) to[place] = items[i];
    }
  }
};

template <class T, int X, int N, bool = false, int Y = 1, int Z = 1> struct BlockExchange {
  static constexpr int __THREADS = X * Y * Z;
  struct TempStorage { T items[__THREADS * N]; };
  TempStorage &__storage;
  explicit BlockExchange(TempStorage &storage) : __storage(storage) {}
  template <class Out> void __exchange(const T (&items)[N], Out (&out)[N], bool is_striped) {
    for (int i = 0; i < N; i++) __storage.items[__place_of<__THREADS, N>(i, is_striped)] = items[i];
    __syncthreads();
    for (int i = 0; i < N; i++) out[i] = __storage.items[__place_of<__THREADS, N>(i, !is_striped)];
  }
  template <class Out> void StripedToBlocked(const T (&items)[N], Out (&out)[N]) { __exchange(items, out, true); }
  template <class Out> void BlockedToStriped(const T (&items)[N], Out (&out)[N]) { __exchange(items, out, false); }
  void StripedToBlocked(T (&items)[N]) { __exchange(items, items, true); }
  void BlockedToStriped(T (&items)[N]) { __exchange(items, items, false); }
};

// An item without a neighbour is copied.
template <class T, int X, int Y = 1, int Z = 1> struct BlockAdjacentDifference {
  struct TempStorage { T of_threads[X * Y * Z]; };
  TempStorage &__storage;
  explicit BlockAdjacentDifference(TempStorage &storage) : __storage(storage) {}
  template <int N, class Out, class F> void SubtractLeft(T (&items)[N], Out (&out)[N], F less) {
    int rank = __thread_rank();
    __storage.of_threads[rank] = items[N - 1];
    __syncthreads();
    for (int i = N - 1; i > 0; i--) out[i] = less(items[i], items[i - 1]);
    if (rank) out[0] = less(items[0], __storage.of_threads[rank - 1]);
    else out[0] = items[0];
  }
  template <int N, class Out, class F> void SubtractRight(T (&items)[N], Out (&out)[N], F less) {
    int rank = __thread_rank();
    __storage.of_threads[rank] = items[0];
    __syncthreads();
    for (int i = 0; i + 1 < N; i++) out[i] = less(items[i], items[i + 1]);
    if (rank + 1 < X * Y * Z) out[N - 1] = less(items[N - 1], __storage.of_threads[rank + 1]);
    else out[N - 1] = items[N - 1];
  }
};

template <int THREADS, class From, class T, int N> void LoadDirectStriped(int rank, From from, T (&items)[N], int valid = THREADS * N) {
  for (int i = 0; i < N; i++)
    if (i * THREADS + rank < valid) items[i] = from[i * THREADS + rank];
}
template <int THREADS, class To, class T, int N> void StoreDirectStriped(int rank, To to, T (&items)[N], int valid = THREADS * N) {
  for (int i = 0; i < N; i++)
    if (i * THREADS + rank < valid) to[i * THREADS + rank] = items[i];
}
}

//: cub_sort
// BlockRadixSort gives the order of a radix sort, by merging: runs of twice the length each round.
// Meanwhile the items stay with their threads, and only their places change.
namespace cub {
// Unsigned bits in the order of the keys. The two zeros are equal, and bits above a key's own do not count.
uint __ordered(float key) { uint bits = __float_as_uint(key); return bits > 1U << 31 ? ~bits : bits | 1U << 31; }
ulong __ordered(double key) { ulong bits = __double_as_longlong(key); return bits > 1UL << 63 ? ~bits : bits | 1UL << 63; }
template <class Small> auto __ordered(Small key) -> decltype(key.__bits + 0U) { return key.__bits > 0x8000 ? ~key.__bits : key.__bits | 0x8000; }
#define __WHOLE_KEYS(I, Digits)                                                           \
  Digits __ordered(unsigned I key) { return key; }                                        \
  Digits __ordered(signed I key) { return key ^ (Digits)1 << (8 * sizeof key - 1); }
__WHOLE_KEYS(char, uint) __WHOLE_KEYS(short, uint) __WHOLE_KEYS(int, uint) __WHOLE_KEYS(long, ulong) __WHOLE_KEYS(long long, ulong)
uint __ordered(char key) { return __ordered((signed char)key); }

template <class Key, int X, int N, class Value = NullType, int = 4, bool = true,
          BlockScanAlgorithm = BLOCK_SCAN_WARP_SCANS, int = 0, int Y = 1, int Z = 1> struct BlockRadixSort {
  static constexpr int __THREADS = X * Y * Z, __COUNT = __THREADS * N, __BITS = 8 * sizeof(Key);
  typedef decltype(__ordered(Key())) __Digits;
  union TempStorage { __Digits digits[__COUNT]; Key keys[__COUNT]; Value values[__COUNT]; };
  TempStorage &__storage;
  explicit BlockRadixSort(TempStorage &storage) : __storage(storage) {}

  // Of equal items, those of the earlier run come first.
  int __merged_place(int place, __Digits own, int length) const {
    int other = (place ^ length) & -length, low = min(other, __COUNT), high = min(other + length, __COUNT);
    int first = low;
    while (low < high) {
      int middle = (low + high) / 2;
      __Digits rival = __storage.digits[middle];
      if (rival < own || (rival == own && other < place)) low = middle + 1;
      else high = middle;
    }
    return (place & ~length) + low - first;
  }
  void __find_places(const Key (&keys)[N], int (&places)[N], int begin, int end, bool descends) {
    __Digits digits[N], wanted = end > begin ? ~0UL >> (64 - (end - begin)) << begin : 0;
    for (int i = 0; i < N; i++) {
      digits[i] = (descends ? ~__ordered(keys[i]) : __ordered(keys[i])) & wanted;
      places[i] = __thread_rank() * N + i;
    }
    for (int length = 1; length < __COUNT; length *= 2) {
      for (int i = 0; i < N; i++) __storage.digits[places[i]] = digits[i];
      __syncthreads();
      for (int i = 0; i < N; i++) places[i] = __merged_place(places[i], digits[i], length);
      __syncthreads();
    }
  }
  template <class T> static void __move(T (&items)[N], const int (&places)[N], T *through, bool is_striped) {
    for (int i = 0; i < N; i++) through[places[i]] = items[i];
    __syncthreads();
    for (int i = 0; i < N; i++) items[i] = through[__place_of<__THREADS, N>(i, is_striped)];
    __syncthreads();
  }
#define __SORT(name, descends, is_striped)                                                \
  void name(Key (&keys)[N], int begin = 0, int end = __BITS) {                            \
    int places[N];                                                                        \
    __find_places(keys, places, begin, end, descends);                                    \
    __move(keys, places, __storage.keys, is_striped);                                     \
  }                                                                                       \
  void name(Key (&keys)[N], Value (&values)[N], int begin = 0, int end = __BITS) {        \
    int places[N];                                                                        \
    __find_places(keys, places, begin, end, descends);                                    \
    __move(keys, places, __storage.keys, is_striped);                                     \
    __move(values, places, __storage.values, is_striped);                                 \
  }
  __SORT(Sort, false, false) __SORT(SortBlockedToStriped, false, true)
  __SORT(SortDescending, true, false) __SORT(SortDescendingBlockedToStriped, true, true)
};
}
