
//: groups
// The cooperative groups that are any lanes of a warp, and the scans. threads.cuh has the others.
namespace cooperative_groups {
struct coalesced_group {
  unsigned __members, __number, __count;
  unsigned size() const { return __popc(__members); }
  unsigned num_threads() const { return size(); }
  unsigned __rank_of(unsigned lane) const { return __popc(__members & ((1U << lane) - 1)); }
  unsigned thread_rank() const { return __rank_of(__lane()); }
  unsigned meta_group_rank() const { return __number; }
  unsigned meta_group_size() const { return __count; }
  operator thread_group() const { return __a_coalesced_group_as_a_thread_group(); }
  void sync() const { __syncwarp(__members); }
  // Who asks for a rank that is not there gets its own value.
  template <class T> T __from_rank(T x, unsigned rank) const {
    unsigned from_there = __members;
    for (unsigned i = 0; i < min(rank, 32U); i++) from_there &= from_there - 1;
    return __from_lane(__members, x, from_there ? __ffs(from_there) - 1 : __lane());
  }
  template <class T> T shfl(T x, unsigned rank) const { return __from_rank(x, rank % 32); }
  template <class T> T shfl_up(T x, unsigned n) const { return __from_rank(x, thread_rank() - n); }
  template <class T> T shfl_down(T x, unsigned n) const { return __from_rank(x, thread_rank() + n); }
  // A bit for each lane becomes one for each rank.
  unsigned __by_rank(unsigned lanes) const {
    unsigned ranks = 0;
    for (lanes &= __members; lanes; lanes &= lanes - 1) ranks |= 1U << __rank_of(__ffs(lanes) - 1);
    return ranks;
  }
  unsigned ballot(int holds) const { return __by_rank(__ballot_sync(__members, holds)); }
  int any(int holds) const { return __any_sync(__members, holds); }
  int all(int holds) const { return __all_sync(__members, holds); }
  template <class T> unsigned match_any(T x) const { return __by_rank(__match_any_sync(__members, x)); }
};
coalesced_group coalesced_threads() { return {__activemask(), 0, 1}; }
coalesced_group tiled_partition(const coalesced_group &parent, unsigned size) {
  unsigned number = parent.thread_rank() / size, members = 0;
  for (unsigned lane = 0; lane < 32; lane++)
    if (parent.__rank_of(lane) / size == number) members |= parent.__members & 1U << lane;
  return {members, number, parent.size() / size};
}

template <class G, class T, class F> auto inclusive_scan(const G &group, T given, F operation) {
  decltype(operation(given, given)) x = given;
  for (unsigned n = 1; n < group.size(); n *= 2) {
    auto before = group.shfl_up(x, n);
    if (group.thread_rank() >= n) x = operation(x, before);
  }
  return x;
}
// The first thread gets a zero, whatever the operation.
template <class G, class T, class F> auto exclusive_scan(const G &group, T x, F operation) {
  auto before = group.shfl_up(inclusive_scan(group, x, operation), 1);
  return group.thread_rank() ? before : decltype(before)();
}
template <class G, class T> T inclusive_scan(const G &group, T x) { return inclusive_scan(group, x, plus<T>()); }
template <class G, class T> T exclusive_scan(const G &group, T x) { return exclusive_scan(group, x, plus<T>()); }
template <class T, class F> auto reduce(const coalesced_group &group, T x, F operation) {
  return group.shfl(inclusive_scan(group, x, operation), group.size() - 1);
}
}
