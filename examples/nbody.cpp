// Usage: nbody [SELECTOR]
//
// A cloud of stars collapses under its own gravity. Ten leapfrog steps are recorded as a graph and
// replayed. The cloud must shrink, and keep its energy.
#include "nbody.cu.h"

#include <cmath>
#include <cstdio>
#include <dlgpu.hpp>
#include <vector>

namespace {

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

Stars evolve(const char *selector, const Stars &stars) {
  dlgpu::context gpu(selector);
  auto program = dlgpu::program::load(gpu, nbody_cu, nbody_cu_size);
  dlgpu::kernel kick = program["kick"], drift = program["drift"];
  std::printf("Running on %s\n", gpu.device()->name);

  dlgpu::array<Float4> position(gpu, stars.position), velocity(gpu, stars.velocity);
  const dlgpu_dims each = dlgpu::cover(STARS);
  const dlgpu_dims tiled = dlgpu::grid((STARS + BLOCK - 1) / BLOCK, BLOCK, BLOCK * sizeof(Float4));
  dlgpu::graph steps(gpu, [&](dlgpu::stream_ref recorder) {
    for (int step = 0; step < STEPS_PER_GRAPH; step++) {
      drift(recorder, each, position, velocity, STARS, DT / 2);
      kick(recorder, tiled, velocity, position, STARS, SOFTENING, DT);
      drift(recorder, each, position, velocity, STARS, DT / 2);
    }
  });

  for (int replay = 0; replay < REPLAYS; replay++)
    steps(gpu);
  return {position.to_vector(gpu), velocity.to_vector(gpu)};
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
  } catch (const dlgpu::error &error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }

  double size = spread(end) / spread(start), change = std::fabs(energy(end) / energy(start) - 1);
  std::printf("The cloud has %.3f of its size; the energy changed by %.1e of itself\n", size,
              change);
  return size < 1 && change < 1e-3 ? 0 : 1;
}
