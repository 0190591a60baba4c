// Destructors, and copy and move constructors. Each step leaves its mark in a number.
#include <utility>

#define GLOBAL_ID (blockIdx.x * blockDim.x + threadIdx.x)

struct Log {
  unsigned marks = 1;
  __device__ void note(int mark) { marks = marks * 31 + mark; }
};

struct Noisy {
  Log *log;
  int id;
  static constexpr int SIZE = 3;
  __device__ Noisy(Log &to, int id) : log(&to), id(id) { log->note(id); }
  __device__ Noisy(const Noisy &from) : log(from.log), id(from.id + 100) { log->note(id); }
  __device__ Noisy(Noisy &&from) : log(from.log), id(from.id + 200) { from.id = 0, log->note(id); }
  Noisy &operator=(const Noisy &) = default;
  __device__ ~Noisy() { log->note(-id); }
  __device__ int get() const { return log->note(7), id; }
  __device__ explicit operator bool() const { return id % 4; }
};

// ---- Ways out of a scope ----

__device__ int leave(Log &log, int way) {
  Noisy outer(log, 1);
  for (Noisy counter(log, 2); counter.id < 6; counter.id++) {
    const Noisy round(log, 10 + counter.id);
    if (way == 0) continue;
    switch (way) {
    case 1: {
      Noisy inner(log, 3);
      if (counter.id & 1) break;
      continue;
    }
    case 2: return round.get() + log.marks;
    }
    Noisy late(log, 4), row[2] = {{log, 5}, {log, 6}};
    if (way == 3) break;
  }
  if (Noisy tested{log, way}) log.note(8);
  while (Noisy tested{log, way++}) log.note(9);
  do {
    Noisy once(log, 20);
  } while (0);
  return outer.id;
}

__global__ void ways_out(const int *in, int *out, int n) {
  Log log;
  int result = leave(log, in[GLOBAL_ID] & 7);
  out[GLOBAL_ID] = result + log.marks;
}

struct Publish {
  int *to;
  const int &value;
  __device__ ~Publish() { *to = value; }
};

__global__ void return_from_a_kernel(const int *in, int *out, int n) {
  int value = 1;
  Publish publish = {out + GLOBAL_ID, value};
  if (in[GLOBAL_ID] & 1) return;
  value = 2;
}

struct Phase {
  __device__ ~Phase() { __syncthreads(); }
};

__global__ void destructors_that_wait(const int *in, int *out, int n) {
  __shared__ int tile[128];
  int x = in[GLOBAL_ID] % 1000;
  for (int step = 1; step < 8; step *= 2) {
    Phase reading;
    {
      Phase writing;
      tile[threadIdx.x] = x;
    }
    if (step == 2) continue;
    x += tile[threadIdx.x ^ step];
  }
  out[GLOBAL_ID] = x;
}

// ---- Temporaries ----

__device__ Noisy make(Log &log, int id) { return Noisy(log, id); }
__device__ int look(const Noisy &seen) { return seen.get(); }

__global__ void temporaries(const int *in, int *out, int n) {
  Log log;
  int x = in[GLOBAL_ID] & 3;
  make(log, 1), (void)Noisy(log, 2), log.note(3);
  int sum = look(make(log, 4));
  sum += make(log, 5).id;
  sum += make(log, 6).SIZE;
  sum += x && make(log, 7).get() && look({log, 8});
  sum += x & 1 ? make(log, 9).get() : 0;
  for (int i = 0; i < 4 && (i == x || make(log, i + 1)); make(log, 10), i++) log.note(11);
  switch (make(log, x).id)
  case 1: log.note(12);
  Noisy chosen = x ? make(log, 13) : Noisy(log, 14);
  chosen = make(log, 15);
  chosen = {log, 16};
  out[GLOBAL_ID] = sum + log.marks + chosen.id;
}

struct Bag {
  int items[2];
  Noisy owner;
};
struct Holder {
  const Noisy &held;
};

__global__ void references_keep_temporaries(const int *in, int *out, int n) {
  Log log;
  {
    const Noisy &whole = make(log, look(make(log, 1)) + 1);
    const int &part = make(log, 3).id;
    Holder holder = {make(log, 4)};
    auto [items, owner] = Bag{{5, 6}, make(log, 7)};
    for (int item : Bag{{8, 9}, make(log, 10)}.items) log.note(item);
    log.note(whole.id + part + holder.held.id + items[1] + owner.id);
  }
  out[GLOBAL_ID] = log.marks;
}

// ---- Copies, arguments and results ----

__device__ int change(Noisy own) { return own.id += 1000; }
__device__ Noisy hand_back(Noisy own) { return own; }
__device__ Noisy copy_of(const Noisy &other) { return other; }
__device__ Noisy named(Log &log) {
  Noisy before(log, 1), result(log, 2), after(log, 3);
  return result;
}
template <class... T> __device__ int change_all(T... own) { return (change(own), ...); }

__global__ void arguments_and_results(const int *in, int *out, int n) {
  Log log;
  {
    Noisy first = named(log), second(first), third = std::move(second);
    log.note(change(first)), log.note(50);
    log.note(change(make(log, 4)));
    log.note(hand_back(third).id);
    log.note(copy_of(first).id);
    log.note(change_all(first));
    log.note((in[GLOBAL_ID] & 1 ? first : make(log, 5)).id);
    log.note(static_cast<Noisy>(first).id);
    second = first;
  }
  out[GLOBAL_ID] = log.marks;
}

struct Pair {
  Noisy one;
  int plain;
  Noisy more[2];
};
struct Louder : Noisy {
  Noisy echo;
  __device__ Louder(Log &log) : Noisy(log, 20), echo(log, look(make(log, 21))) {}
  __device__ ~Louder();
};
__device__ Louder::~Louder() {
  if (id > 100) return;
  log->note(22);
}

__global__ void members_and_bases(const int *in, int *out, int n) {
  Log log;
  {
    Noisy given(log, 1);
    Pair pair = {given, n, {{log, 2}, make(log, 3)}}, copy = pair, moved = std::move(copy);
    Louder louder(log), never_moved = std::move(louder);
    Noisy sliced = louder, from_member = Louder(log).echo;
    auto lambda = [given, own = make(log, 4)] { return given.id + own.id; };
    auto again = lambda;
    log.note(moved.plain + again());
  }
  out[GLOBAL_ID] = log.marks;
}

template <class F> class Defer {
  F action;
  bool is_armed = true;

public:
  __device__ explicit Defer(F action) : action(action) {}
  Defer(const Defer &) = delete;
  __device__ Defer(Defer &&from);
  __device__ ~Defer();
};
template <class F> __device__ Defer<F>::Defer(Defer &&from) : action(from.action) {
  from.is_armed = false;
}
template <class F> __device__ Defer<F>::~Defer() {
  if (is_armed) action();
}
template <class F> __device__ Defer<F> defer(F action) { return Defer<F>(action); }

template <class T> struct Counted {
  T copies;
  __device__ Counted(T start) : copies(start) {}
  __device__ Counted(const Counted<T> &from) : copies(from.copies + 1) {}
  __device__ Counted(const Counted<char> &from, int more) : copies(from.copies + more) {}
  Counted(Counted &&) = default;
  __device__ Counted operator+(Counted other) const { return other.copies += copies, other; }
};

__global__ void move_only_and_copy_only(const int *in, int *out, int n) {
  int x = in[GLOBAL_ID] % 100;
  {
    auto first = defer([&] { x *= 3; });
    auto second = std::move(first);
    x++;
  }
  Counted<int> a = 10, b = a, c = std::move(b), d(Counted<char>(1), 5);
  out[GLOBAL_ID] = 1000 * x + (a + c).copies + 100 * d.copies;
}

namespace tools {
struct Token {
  Log *log;
  __device__ Token(Log &log) : log(&log) {}
  __device__ Token(tools::Token const &from);
  __device__ Token &operator=(Token from) { return log->note(1), *this; }
  __device__ ~Token();
};
}
__device__ tools::Token::Token(const Token &from) : log(from.log) { log->note(2); }
__device__ tools::Token::~Token() { log->note(3); }
struct Stamp {
  Log *log;
  int id;
  __device__ ~Stamp() { log->note(id); }
};

__global__ void assignments_and_aggregates(const int *in, int *out, int n) {
  Log log;
  {
    tools::Token token(log), other(log);
    token = other = log;
    Stamp first = {&log, 4}, second = first;
    first = Stamp{&log, 5};
    Stamp{&log, 6};
    Stamp third = n ? second : (Stamp{&log, 7}, Stamp{&log, 8});
    [](Stamp own) { own.id += 10; }(third);
  }
  out[GLOBAL_ID] = log.marks;
}

// ---- An object's own address ----

struct Window {
  int cells[3];
  const int *source;
  __device__ int *cell(int i) { return cells + i; }
  __device__ const int *after(int i) const { return source + i; }
  __device__ Window(const int *from) : source(from) {
    for (int *to = cell(0); to != cell(3); to++) *to = [&] { return *source++ % 100; }();
    source = after(1);
  }
};

__global__ void constructors_may_use_their_address(const int *in, int *out, int n) {
  Window window(in + GLOBAL_ID);
  out[GLOBAL_ID] = window.cells[0] + 3 * window.cells[2] + *window.source % 7;
}
