// Usage: nbody [SELECTOR]
//
// A cloud of stars collapses under its own gravity. Ten leapfrog steps are recorded as a graph and
// replayed. The cloud must shrink, and keep its energy.
#include "nbody.cu.h"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <dlgpu.h>
#include <memory>
#include <stdexcept>
#include <vector>

namespace {

void check(dlgpu_status status) {
  if (status != DLGPU_OK) throw std::runtime_error(dlgpu_last_error());
}

struct Destroy {
  void operator()(dlgpu_context *p) const {
    dlgpu_context_destroy(p);
  }
  void operator()(dlgpu_stream *p) const {
    dlgpu_stream_destroy(p);
  }
  void operator()(dlgpu_program *p) const {
    dlgpu_program_destroy(p);
  }
  void operator()(dlgpu_kernel *p) const {
    dlgpu_kernel_destroy(p);
  }
  void operator()(dlgpu_graph *p) const {
    dlgpu_graph_destroy(p);
  }
};
template <class T> using Owned = std::unique_ptr<T, Destroy>;

// Calls a function whose last parameter is a new object, and owns that.
template <class T, class Create, class... Args> Owned<T> make(Create create, Args... args) {
  T *object;
  check(create(args..., &object));
  return Owned<T>(object);
}

class Memory {
public:
  Memory(dlgpu_context *context, size_t size) {
    check(dlgpu_malloc(context, size, &mem));
  }
  Memory(const Memory &) = delete;
  Memory &operator=(const Memory &) = delete;
  ~Memory() {
    dlgpu_free(mem);
  }
  operator dlgpu_mem() const {
    return mem;
  }

private:
  dlgpu_mem mem;
};

constexpr int STARS = 500, STEPS_PER_GRAPH = 10, REPLAYS = 10, BLOCK = 64;
constexpr float DT = 0.005F, SOFTENING = 0.1F;

struct Float4 {
  float x, y, z, w;
};

struct Stars {
  std::vector<Float4> position, velocity; // a position's w is the mass
};

// At rest, spread through a cube.
Stars cloud() {
  Stars stars;
  for (int i = 0; i < STARS; i++) {
    auto spread = [i](double step) { return static_cast<float>(std::fmod(i * step, 1)); };
    stars.position.push_back(
        {spread(0.8191725), spread(0.6710436), spread(0.5497005), 1.F / STARS});
  }
  stars.velocity.resize(STARS);
  return stars;
}

Stars evolve(const char *selector, Stars stars) {
  auto context = make<dlgpu_context>(dlgpu_context_create, selector);
  auto program = make<dlgpu_program>(dlgpu_program_load, context.get(), nbody_cu, nbody_cu_size);
  auto kick = make<dlgpu_kernel>(dlgpu_kernel_create, program.get(), "kick");
  auto drift = make<dlgpu_kernel>(dlgpu_kernel_create, program.get(), "drift");
  std::printf("Running on %s\n", dlgpu_context_device(context.get())->name);

  const size_t size = STARS * sizeof(Float4);
  Memory position(context.get(), size), velocity(context.get(), size);
  dlgpu_dims each = dlgpu_cover(STARS, 1, 1), tiled = each;
  tiled.block[0] = BLOCK;
  tiled.shared_bytes = BLOCK * sizeof(Float4);

  auto recorder = make<dlgpu_stream>(dlgpu_graph_begin, context.get());
  for (int step = 0; step < STEPS_PER_GRAPH; step++) {
    check(DLGPU_LAUNCH(recorder.get(), drift.get(), each, position, velocity, STARS, DT / 2));
    check(
        DLGPU_LAUNCH(recorder.get(), kick.get(), tiled, velocity, position, STARS, SOFTENING, DT));
    check(DLGPU_LAUNCH(recorder.get(), drift.get(), each, position, velocity, STARS, DT / 2));
  }
  auto graph = make<dlgpu_graph>(dlgpu_graph_end, recorder.release());

  dlgpu_stream *stream = dlgpu_context_stream(context.get());
  check(dlgpu_memcpy_htod(stream, position, stars.position.data(), size));
  check(dlgpu_memcpy_htod(stream, velocity, stars.velocity.data(), size));
  for (int replay = 0; replay < REPLAYS; replay++)
    check(dlgpu_graph_launch(stream, graph.get()));
  check(dlgpu_memcpy_dtoh(stream, stars.position.data(), position, size));
  check(dlgpu_memcpy_dtoh(stream, stars.velocity.data(), velocity, size));
  return stars;
}

Float4 operator-(Float4 a, Float4 b) {
  return {a.x - b.x, a.y - b.y, a.z - b.z, 0};
}

float square(Float4 v) {
  return v.x * v.x + v.y * v.y + v.z * v.z;
}

float softened_length(Float4 v) {
  return std::sqrt(square(v) + SOFTENING * SOFTENING);
}

double spread(const Stars &stars) {
  double sum = 0;
  for (Float4 star : stars.position)
    sum += square(star);
  return std::sqrt(sum / STARS);
}

double energy(const Stars &stars) {
  double sum = 0;
  for (int i = 0; i < STARS; i++) {
    Float4 self = stars.position[i];
    sum += self.w * square(stars.velocity[i]) / 2;
    for (int j = 0; j < i; j++)
      sum -= self.w * stars.position[j].w / softened_length(stars.position[j] - self);
  }
  return sum;
}

} // namespace

int main(int argc, char **argv) {
  const Stars start = cloud();
  Stars end;
  try {
    end = evolve(argc > 1 ? argv[1] : "cuda,gpu,host", start);
  } catch (const std::runtime_error &error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }

  double size = spread(end) / spread(start), change = std::fabs(energy(end) / energy(start) - 1);
  std::printf("The cloud has %.3f of its size; the energy changed by %.1e of itself\n", size,
              change);
  return size < 1 && change < 1e-3 ? 0 : 1;
}
