#include "hazards.h"

#include <string.h>

enum { THREADS = 64, WARP = 32 };

/* ---- PoCL 7.1 loads again after a barrier what it should have kept from before ---- */

static const char REUSED_SHARED[] = "SHARED unsigned tile[64];\n"
                                    "tile[t] = words[t];\n"
                                    "BARRIER;\n"
                                    "unsigned kept = tile[63 - t];\n"
                                    "BARRIER;\n"
                                    "tile[t] = 1000;\n"
                                    "BARRIER;\n"
                                    "words[t] = kept + tile[t ^ 1];\n";

static bool is_mirrored(const uint32_t *before, size_t i, uint32_t word) {
  return word == (i < THREADS ? before[THREADS - 1 - i] + 1000 : before[i]);
}

/* It also puts barriers of its own into a loop that all threads go round together. */
static const char ROTATED_COLUMN[] =
    "unsigned first = words[id];\n"
    "for (int row = 0; row < 499; row++) words[row * 64 + id] = words[(row + 1) * 64 + id];\n"
    "words[499 * 64 + id] = first;\n";

static bool is_rotated(const uint32_t *before, size_t i, uint32_t word) {
  return word == before[(i + THREADS) % HAZARD_WORDS];
}

/* ---- PoCL 5.0 loses its way among barriers in branches and loops ---- */

/* All threads take the same side, which for the words that they are given is the second. */
static const char BRANCHED_BARRIERS[] =
    "SHARED unsigned tile[64];\n"
    "unsigned value = words[t], rounds = words[1] >> 29;\n"
    "BARRIER;\n"
    "if (rounds > 4) {\n"
    "  for (unsigned round = 0; round < rounds + 2; round++) { BARRIER; value++; }\n"
    "} else {\n"
    "  tile[t] = value;\n"
    "  BARRIER;\n"
    "  value += tile[t ^ 1];\n"
    "  BARRIER;\n"
    "}\n"
    "words[t] = value;\n";

static bool is_pair_sum(const uint32_t *before, size_t i, uint32_t word) {
  return word == before[i] + (i < THREADS ? before[i ^ 1] : 0);
}

/* Each thread adds its neighbour's value for as many rounds as its own word says. */
static const char UNEVEN_ROUNDS[] =
    "SHARED unsigned tile[64];\n"
    "SHARED int is_any_busy;\n"
    "unsigned value = words[t], rounds = value >> 29;\n"
    "for (unsigned round = 0;; round++) {\n"
    "  if (t == 0) is_any_busy = 0;\n"
    "  tile[t] = value;\n"
    "  BARRIER;\n"
    "  if (round < rounds) { is_any_busy = 1; value += tile[t ^ 1]; }\n"
    "  BARRIER;\n"
    "  if (!is_any_busy) break;\n"
    "  BARRIER;\n"
    "}\n"
    "words[t] = value;\n";

/* The same, but a thread that is done leaves, as CUDA allows. */
static const char LEAVING_THREADS[] = "SHARED unsigned tile[64];\n"
                                      "unsigned value = words[t], rounds = value >> 29;\n"
                                      "for (unsigned round = 0;; round++) {\n"
                                      "  tile[t] = value;\n"
                                      "  BARRIER;\n"
                                      "  if (round == rounds) { words[t] = value; return; }\n"
                                      "  value += tile[t ^ 1];\n"
                                      "  BARRIER;\n"
                                      "}\n";

static bool has_added_neighbour(const uint32_t *before, size_t i, uint32_t word) {
  if (i >= THREADS) return word == before[i];
  uint32_t own = before[i], other = before[i ^ 1];
  for (uint32_t round = 0; round < before[i] >> 29; round++) {
    uint32_t sum = own + other;
    own = sum;
    if (round < before[i ^ 1] >> 29) other = sum;
  }
  return word == own;
}

/* ---- Rusticl 25 crashes on calls that hold barriers, as a shuffle's does ---- */

static const char WARP_SUM[] =
    "unsigned sum = words[t];\n"
    "for (int step = 16; step; step /= 2) sum += __shfl_xor_sync(~0u, sum, step);\n"
    "words[t] = sum;\n";

static bool is_warp_sum(const uint32_t *before, size_t i, uint32_t word) {
  uint32_t sum = 0;
  for (size_t lane = 0; lane < WARP; lane++)
    sum += before[i / WARP * WARP + lane];
  return word == (i < THREADS ? sum : before[i]);
}

/* ---- OpenCL sets no bound on its native_ functions, and Intel's are far off ---- */

static const char FAST_FUNCTIONS[] = "float x = 0.5f + id * (1.5f / 1024);\n"
                                     "words[4 * id] = __float_as_uint(__expf(x));\n"
                                     "words[4 * id + 1] = __float_as_uint(__fdividef(3, x));\n"
                                     "words[4 * id + 2] = __float_as_uint(__sinf(x));\n"
                                     "words[4 * id + 3] = __float_as_uint(__logf(x));\n";

/* By their series, because the command does without libm. */
static double exact_value(size_t function, double x) {
  double exponential = 1, sine = 0, logarithm = 0;
  double term = 1, ratio = (x - 1) / (x + 1), power = 1;
  for (int n = 1; n < 40; n++) {
    exponential += term *= x / n;
    power *= ratio;
    if (n % 2) sine += n % 4 == 1 ? term : -term;
    if (n % 2) logarithm += 2 * power / n;
  }
  return (double[]){exponential, 3 / x, sine, logarithm}[function];
}

/* The bounds are CUDA's, for an x from 0.5 to 2. */
static bool is_within_bound(const uint32_t *before, size_t i, uint32_t word) {
  size_t id = i / 4, function = i % 4;
  if (id >= 1024) return word == before[i];
  double exact = exact_value(function, 0.5 + (double)id * (1.5 / 1024));
  double ulp = exact < 2 ? 0x1p-23 : exact < 4 ? 0x1p-22 : 0x1p-21;
  double bound = (double[]){4.5 * ulp, 2.5 * ulp, 3.6e-7, 3.6e-7}[function];
  float got;
  memcpy(&got, &word, sizeof got);
  return got >= exact - bound && got <= exact + bound;
}

/* ---- A driver for a CPU keeps a whole block's private arrays on one thread's stack ---- */

static const char PRIVATE_ARRAY[] = "unsigned table[8192], seed = words[id];\n"
                                    "for (int i = 0; i < 8192; i++) table[i] = seed + i;\n"
                                    "words[id] = table[(seed + id) % 8192];\n";

static bool is_from_table(const uint32_t *before, size_t i, uint32_t word) {
  return word == before[i] + (i < 1024 ? (before[i] + (uint32_t)i) % 8192 : 0);
}

/* ---- OpenCL has no way for a kernel to fail ---- */

static const char FAILED_ASSERT[] =
    "assert(words[1] == 0 && \"dlgpu check makes this fail on purpose\");\n";

/* The failure comes last, because on CUDA it ends the process's use of the device. */
const hazard HAZARDS[] = {
    {"reused shared memory", REUSED_SHARED, 1, THREADS, .is_right = is_mirrored},
    {"loop with no barrier", ROTATED_COLUMN, 1, THREADS, .is_right = is_rotated},
    {"barriers in branches", BRANCHED_BARRIERS, 1, THREADS, .is_right = is_pair_sum},
    {"uneven loops", UNEVEN_ROUNDS, 1, THREADS, .is_right = has_added_neighbour},
    {"threads that leave", LEAVING_THREADS, 1, THREADS, has_added_neighbour, .is_cuda_only = true},
    {"shuffles", WARP_SUM, 1, THREADS, is_warp_sum, .is_cuda_only = true},
    {"fast functions", FAST_FUNCTIONS, 16, THREADS, is_within_bound, .is_cuda_only = true},
    {"private arrays", PRIVATE_ARRAY, 4, 256, is_from_table, .may_be_refused = true},
    {"failed assert", FAILED_ASSERT, 1, 1, .is_cuda_only = true},
    {0},
};
