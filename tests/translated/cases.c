#include "cases.h"

#include "../conformance/generator.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SHOWN_DIFFERENCES = 4 };

static const char *after(const char *text, const char *start) {
  return strncmp(text, start, strlen(start)) ? NULL : text + strlen(start);
}

static element element_named(const char *type) {
  return after(type, "float")    ? ELEMENT_FLOAT
         : after(type, "double") ? ELEMENT_DOUBLE
                                 : ELEMENT_BITS;
}

static void read_axes(const char *line, const char *word, unsigned *axes) {
  char *at = strstr(line, word);
  if (!at) return;
  at += strlen(word);
  for (int i = 0; i < 3; i++)
    axes[i] = (unsigned)strtoul(at, &at, 10);
}

static bool read_case(const char *signature, kernel_case *c) {
  char line[256];
  char in[32];
  char out[32];
  snprintf(line, sizeof line, "%.*s", (int)strcspn(signature, "\n"), signature);
  *c = (kernel_case){.grid = {3, 1, 1}, .block = {128, 1, 1}};
  if (sscanf(line, "%127[^(](const %31[^,], %31[^,]", c->name, in, out) != 3) return false;
  c->in = element_named(in);
  c->out = element_named(out);
  c->is_refused_on_host = strstr(line, "refused when translated") != NULL;
  c->is_refused_on_opencl = c->is_refused_on_host || strstr(line, "refused on OpenCL");
  c->skips_simulator = strstr(line, "not on Oclgrind") != NULL;
  read_axes(line, " grid ", c->grid);
  read_axes(line, " block ", c->block);
  return true;
}

size_t find_cases(const char *text, kernel_case *cases) {
  size_t count = 0;
  for (const char *line = text; line; line = strchr(line, '\n')) {
    line += *line == '\n';
    const char *signature = after(line, "__global__ void ");
    if (!signature) signature = after(line, "// Case: ");
    if (signature && (count == MAX_CASES || !read_case(signature, &cases[count++]))) return 0;
  }
  return count;
}

/* The numbers are multiples of 1/64, so that their sums are exact in any order. */
void fill_input(const kernel_case *c, void *in) {
  uint64_t state = 1;
  size_t count = IN_BYTES / (c->in == ELEMENT_DOUBLE ? sizeof(double) : sizeof(float));
  for (size_t i = 0; i < count; i++) {
    uint32_t bits = (uint32_t)next_random(&state);
    float number = (float)(bits % 512) / 64 - 4;
    if (c->in == ELEMENT_BITS) ((uint32_t *)in)[i] = bits;
    if (c->in == ELEMENT_FLOAT) ((float *)in)[i] = number;
    if (c->in == ELEMENT_DOUBLE) ((double *)in)[i] = number;
  }
}

static double value_at(element kind, const void *values, size_t i) {
  if (kind == ELEMENT_DOUBLE) return ((const double *)values)[i];
  if (kind == ELEMENT_FLOAT) return ((const float *)values)[i];
  return ((const int32_t *)values)[i];
}

/* OpenCL allows its math functions 16 ulps, and either side may fuse a multiply and an add. */
static bool is_close(element kind, double wanted, double got) {
  if (wanted == got || (isnan(wanted) && isnan(got))) return true;
  if (kind == ELEMENT_BITS || isinf(wanted)) return false;
  return fabs(wanted - got) <= (kind == ELEMENT_FLOAT ? 1e-5 : 1e-13) * fmax(1, fabs(wanted));
}

bool results_agree(const kernel_case *c, const void *wanted, const void *got) {
  size_t size = c->out == ELEMENT_DOUBLE ? sizeof(double) : sizeof(float);
  size_t differences = 0;
  for (size_t i = 0; i < OUT_BYTES / size; i++) {
    double want = value_at(c->out, wanted, i);
    double have = value_at(c->out, got, i);
    if (!is_close(c->out, want, have) && differences++ < SHOWN_DIFFERENCES)
      printf("%s: %zu-byte word %zu is %.17g, not %.17g\n", c->name, size, i, have, want);
  }
  if (differences) printf("%s: %zu words differ\n", c->name, differences);
  return differences == 0;
}
