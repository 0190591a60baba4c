/* Every value and every place in the code has a scope: the threads that are known to agree on it.
 * Barriers stand only where the block agrees, and shuffles where the warp does. The exceptions are
 * those that GPUs allow: threads may leave the others, if they then exit without another barrier;
 * and the two sides of a branch may meet, each at a barrier or a shuffle of its own.
 *
 * A condition may reach its branch in disguise, so that nothing in the branch shows its scope.
 *
 * A thread touches only its own word of the shared array `s`, but for stretches between two
 * barriers in which all read any word and none writes. So there are no races. */
#include "random_kernels.h"

#include "../conformance/generator.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

enum { KERNELS = 4, STATEMENTS = 18, FUNCTION_STATEMENTS = 4, MAX_DEPTH = 4, SLOTS = 8 };

typedef enum scope { NOWHERE, BLOCK, WARP, THREAD } scope;

typedef struct place {
  scope agreed;  /* who gets here together */
  scope returns; /* the narrowest scope that may return; likewise below */
  scope breaks, continues;
  bool reads_others, in_kernel;
  int depth;
} place;

typedef struct generator {
  FILE *out;
  uint64_t state;
  int kernel, budget;
  unsigned threads;
  bool shuffles; /* then warps stay whole, since a lane that has exited has no value to give */
  bool has_two_sides;
  bool is_orderly; /* every thread reaches every barrier, so a translation need not mask */
} generator;

static unsigned below(generator *g, unsigned limit) {
  return (unsigned)(next_random(&g->state) % limit);
}

static scope narrower(generator *g, scope than) {
  return below(g, 4) ? (scope)(than + below(g, THREAD + 1 - than)) : than;
}

static void value(generator *g, place at, scope of, int depth);

static void variable(generator *g, scope of) {
  fputc(of == BLOCK ? 'u' : of == WARP ? 'w' : "abcd"[below(g, 4)], g -> out);
}

/* Writes the pattern, with these filled in: $v a value and $c a condition that `of` agrees on, $t a
 * thread's own value, $x a variable of `of`, $n a number from 1 to 7, $k the counter of a loop at
 * this depth, $K the kernel's number, $T its threads, and $0 the line's indentation. */
static void expand(generator *g, place at, scope of, int depth, const char *pattern) {
  static const char *const CONDITIONS[] = {"$v % 8 < $n",
                                           "($v & 4)",
                                           "$v % 3 != 0",
                                           "$v > $v",
                                           "($v % 5 < 3 && $v % 4 != 1)",
                                           "($v % 4 == 0 || !($v & 2))"};
  for (; *pattern; pattern++) {
    switch (*pattern == '$' ? *++pattern : 0) {
    case 'v': value(g, at, of, depth); break;
    case 't': value(g, at, THREAD, depth); break;
    case 'c': expand(g, at, of, 1, CONDITIONS[below(g, 6)]); break;
    case 'x': variable(g, of); break;
    case 'n': fprintf(g->out, "%uu", 1 + below(g, 7)); break;
    case 'k': fprintf(g->out, "k%d", at.depth); break;
    case 'K': fprintf(g->out, "%d", g->kernel); break;
    case 'T': fprintf(g->out, "%u", g->threads); break;
    case '0': fprintf(g->out, "%*s", 2 * at.depth + 2, ""); break;
    default: fputc(*pattern, g->out);
    }
  }
}

static void value(generator *g, place at, scope of, int depth) {
  static const char *const FORMS[] = {"($v + $v)",  "($v ^ $v)",          "($v - $v)",
                                      "($v >> $n)", "($v * 2654435761u)", "($v & 1 ? $v : $v)",
                                      "min($v, $v)"};
  static const char *const LEAVES[][4] = {[BLOCK] = {"u", "u", "blockIdx.x", "$n"},
                                          [WARP] = {"w", "w", "(t / 32)", "u"},
                                          [THREAD] = {"$x", "$x", "s[t]", "(t + w)"}};
  const char *pattern = depth > 0 && below(g, 3) ? FORMS[below(g, 7)] : LEAVES[of][below(g, 4)];
  if (of == THREAD && at.reads_others && depth >= 0 && !below(g, 2)) pattern = "s[($v + t) % $T]";
  expand(g, at, of, depth - 1, pattern);
}

static void line(generator *g, place at, scope of, const char *pattern) {
  expand(g, at, of, 0, "$0");
  expand(g, at, of, 2, pattern);
  fputc('\n', g->out);
}

static void statement(generator *g, place at);

static void body(generator *g, place at, scope agreed) {
  at.agreed = agreed;
  at.depth++;
  for (unsigned count = 1 + below(g, g->budget > 0 ? 3 : 1); count > 0; count--)
    statement(g, at);
}

static void assign(generator *g, place at) {
  static const char *const FORMS[] = {"$x += $v;", "$x ^= $v * 40503u;", "$x -= $v >> 3;", "$x++;"};
  line(g, at, narrower(g, at.agreed), FORMS[below(g, 4)]);
}

static void store(generator *g, place at) {
  static const char *const FORMS[] = {"out[$n] += $v;", "out[$v % 8] ^= $v;", "s[t] += $v;",
                                      "atomicAdd(total, $v);"};
  unsigned form = below(g, at.in_kernel ? 4 : 3);
  line(g, at, THREAD, FORMS[form == 2 && at.reads_others ? 0 : form]);
}

/* Opens an `if` on a condition that `of` agrees on. */
static void open_branch(generator *g, place at, scope of) {
  static const char *const FORMS[] = {
      "if ($c) {",
      "f = 0; if ($c) f = 1; if (f) {",
      "for (f = 0; f < 2; f++) if ($c) break; if (f) {",
      "f = 1; switch ($v % 3) { case 1: f = 0; } if (f) {",
      "f = 0; $c && (f = 1); if (f) {",
      "f = 0; if ($c) set_flag(f); if (f) {",
      "if (returns_early($c)) {",
      "flags[0] = flags[1] = 0; flags[$c ? 1 : 0] = 1; if (flags[1]) {",
      "flags[0] = flags[1] = 0; *($c ? flags : flags + 1) = 1; if (*flags) {"};
  line(g, at, of, FORMS[below(g, 2) ? below(g, sizeof FORMS / sizeof *FORMS) : 0]);
}

static void branch(generator *g, place at) {
  scope inner = narrower(g, at.agreed);
  open_branch(g, at, inner);
  body(g, at, inner);
  if (below(g, 2)) {
    line(g, at, inner, "} else {");
    body(g, at, inner);
  }
  line(g, at, inner, "}");
}

static void choose(generator *g, place at) {
  static const char *const LABELS[] = {"case 0:", "case 2: case 3:", "default:"};
  if (g->budget < FUNCTION_STATEMENTS || below(g, 2)) return; /* it would crowd out the rest */
  at.breaks = THREAD;
  line(g, at, THREAD, "switch ($v % 5) {");
  for (int i = 0; i < 3; i++) {
    line(g, at, THREAD, LABELS[i]);
    body(g, at, THREAD);
    if (below(g, 3)) line(g, at, THREAD, "  break;");
  }
  line(g, at, THREAD, "}");
}

/* `trips` agrees on the count. It is wider than `inner` where only a jump makes threads differ. */
static void loop_with(generator *g, place at, scope trips, scope inner) {
  static const char *const FORMS[][2] = {
      {"for (unsigned $k = $v % 4; $k < 4; $k++) {", "}"},
      {"{ unsigned $k = 0; while ($k++ < $v % 4) {", "} }"},
      {"{ unsigned $k = 0; do {", "} while (++$k < 3 && $c); }"},
      {"for (unsigned $k = 0; $k < 3 && __syncthreads_or($t % 64 == 0); $k++) {", "}"}};
  unsigned form = below(g, inner == BLOCK ? 4 : 3);
  line(g, at, trips, FORMS[form][0]);
  line(g, at, THREAD, "  $x += $k;");
  body(g, at, inner);
  line(g, at, trips, FORMS[form][1]);
}

static void loop(generator *g, place at) {
  scope trips = narrower(g, at.agreed);
  at.breaks = at.continues = below(g, 3) ? trips : narrower(g, trips);
  loop_with(g, at, trips, at.breaks);
}

/* Those who return have stored their results before the test, so that nothing is left for them to
 * do: a GPU might have them wait with that for the others, who wait at a barrier. */
static void jump(generator *g, place at) {
  const scope allowed[] = {at.breaks, at.continues, at.returns};
  const char *const forms[] = {"if ($c) break;", "if ($c) continue;",
                               at.in_kernel ? "if ($v % 8 == 5) return;" : "if ($c) return a + b;"};
  unsigned kind = below(g, 3);
  if (at.agreed > allowed[kind]) kind = (kind + 1) % 3;
  if (at.agreed > allowed[kind]) return;
  line(g, at, THREAD, "out[0] += a ^ b ^ c ^ d;");
  line(g, at, allowed[kind], forms[kind]);
}

static void call(generator *g, place at) {
  if (!at.in_kernel || at.reads_others) return;
  if (at.agreed == BLOCK && below(g, 2))
    line(g, at, BLOCK,
         below(g, 2) ? "a = a * 3 + together$K($t, d, u, w, s, out);"
                     : "b += $c && together$K(c, d, u, w, s, out) % 2;");
  else
    line(g, at, THREAD, "c ^= alone$K($v, d, u, w, s, out);");
}

static void share(generator *g, place at) {
  if (at.agreed != BLOCK) return;
  if (!at.reads_others) line(g, at, THREAD, "s[t] = s[t] * 3 + $v;");
  line(g, at, BLOCK, below(g, 4) ? "__syncthreads();" : "u += __syncthreads_count($t & 1);");
  at.reads_others = true;
  at.breaks = at.continues = NOWHERE;
  if (!at.in_kernel) at.returns = NOWHERE;
  line(g, at, THREAD, "$x += s[(t + $n) % $T];");
  statement(g, at);
  line(g, at, BLOCK, "__syncthreads();");
}

static void shuffle(generator *g, place at) {
  static const char *const FORMS[] = {
      "$x += __shfl_xor_sync(~0u, $v, $n);",    "$x ^= __shfl_down_sync(~0u, $v, $n);",
      "$x -= __shfl_up_sync(~0u, $v, $n, 16);", "$x += __shfl_sync(~0u, $v, $v % 32);",
      "w += __ballot_sync(~0u, $c);",           "w ^= __any_sync(~0u, $v % 32 == 0);"};
  if (g->shuffles && at.agreed <= WARP) line(g, at, THREAD, FORMS[below(g, 6)]);
}

/* Each side writes, meets the other at a barrier, and reads what the other wrote. */
static void meet_at_barriers(generator *g, place at) {
  open_branch(g, at, WARP);
  for (int side = 0; side < 2; side++) {
    line(g, at, THREAD, "  s[t] += $v; __syncthreads(); $x += s[(t + 32) % $T]; __syncthreads();");
    line(g, at, THREAD, side ? "}" : "} else {");
  }
}

static void meet_at_shuffles(generator *g, place at) {
  open_branch(g, at, THREAD);
  for (int side = 0; side < 2; side++) {
    line(g, at, THREAD, "  $x += __shfl_xor_sync(~0u, $v, $n);");
    line(g, at, THREAD, side ? "}" : "} else {");
  }
}

static void meet(generator *g, place at) {
  if (!g->has_two_sides) return;
  if (at.agreed == BLOCK && !at.reads_others && below(g, 2))
    meet_at_barriers(g, at);
  else if (g->shuffles && at.agreed <= WARP)
    meet_at_shuffles(g, at);
}

static void statement(generator *g, place at) {
  static void (*const KINDS[])(generator *, place) = {assign,  store,   jump,  jump,   call,
                                                      shuffle, shuffle, share, share,  branch,
                                                      branch,  loop,    loop,  choose, meet};
  enum { SIMPLE = 7, ALL = sizeof KINDS / sizeof *KINDS };
  long before = ftell(g->out);
  bool may_nest = --g->budget > 0 && at.depth < MAX_DEPTH;
  while (ftell(g->out) == before && !ferror(g->out))
    KINDS[below(g, may_nest ? ALL : SIMPLE)](g, at);
}

static void statements(generator *g, place at, int budget) {
  for (g->budget = budget; g->budget > 0;)
    statement(g, at);
}

static void function(generator *g, const char *name, scope agreed) {
  place at = {.agreed = agreed, .returns = agreed};
  fprintf(g->out,
          "__device__ unsigned %s%d(unsigned a, unsigned &d, unsigned u, unsigned w, unsigned *s,\n"
          "    unsigned *out) {\n"
          "  unsigned t = threadIdx.x, b = a >> 7, c = d + t, f, flags[2];\n",
          name, g->kernel);
  if (agreed == BLOCK) share(g, at);
  statements(g, at, FUNCTION_STATEMENTS);
  fputs("  return a ^ b ^ c;\n}\n\n", g->out);
}

/* Barriers that only some threads reach, or reach more often than others. */
static void ragged_end(generator *g, place at) {
  scope leavers = g->shuffles ? WARP : narrower(g, WARP);
  bool is_loop = below(g, 2);
  place inside = at;
  inside.depth++;
  inside.breaks = is_loop ? leavers : NOWHERE;
  inside.continues = is_loop ? BLOCK : NOWHERE;
  line(g, at, leavers, is_loop ? "for (unsigned $k = $v % 5; $k < 4; $k++) {" : "if ($c) {");
  share(g, inside);
  statements(g, inside, STATEMENTS / 3);
  line(g, inside, THREAD, "out[1] += a + b + c + d;");
  line(g, at, THREAD, "}");
  if (leavers == WARP) line(g, at, THREAD, "out[2] ^= a - b + c - d + u + w;");
}

static void kernel(generator *g) {
  static const unsigned WHOLE_WARPS[] = {32, 64, 96};
  g->shuffles = g->kernel % 2 && !g->is_orderly;
  g->threads = WHOLE_WARPS[below(g, 3)] + (g->shuffles ? 0 : 7 * below(g, 2));
  g->has_two_sides = !g->is_orderly && below(g, 3) == 0;
  function(g, "alone", THREAD);
  function(g, "together", BLOCK);
  place at = {.agreed = BLOCK, .returns = g->shuffles ? WARP : THREAD, .in_kernel = true};
  if (g->is_orderly) at.returns = BLOCK;
  fprintf(g->out,
          "__global__ void random%d(const unsigned *in, unsigned *total, int n) { // block %u 1 1\n"
          "  __shared__ unsigned s[%u];\n"
          "  unsigned t = threadIdx.x, i = blockIdx.x * blockDim.x + t;\n"
          "  unsigned *out = total + %d * (i + 1), u = in[blockIdx.x] + n, w = in[i / 32 + 8];\n"
          "  unsigned a = in[i], b = in[i + 512], c = in[i + 1024], d = in[i + 1536];\n"
          "  unsigned f, flags[2];\n"
          "  out[0] = s[t] = in[i + 2048];\n",
          g->kernel, g->threads, g->threads, SLOTS);
  statements(g, at, STATEMENTS);
  line(g, at, THREAD,
       "out[3] += a, out[4] += b, out[5] += c, out[6] += d, out[7] += s[t] + u + w;");
  if (below(g, 3) && !g->is_orderly) ragged_end(g, at);
  fputs("}\n\n", g->out);
}

char *random_kernels(uint64_t seed) {
  char *text = NULL;
  size_t length = 0;
  generator g = {.out = open_memstream(&text, &length), .state = seed, .is_orderly = seed % 4 == 0};
  if (!g.out) return NULL;
  fputs("__device__ void set_flag(unsigned &f) { f = 1; }\n"
        "__device__ bool returns_early(bool c) { if (c) return true; return false; }\n\n",
        g.out);
  for (; g.kernel < KERNELS; g.kernel++)
    kernel(&g);
  if (fclose(g.out) == 0) return text;
  free(text);
  return NULL;
}
