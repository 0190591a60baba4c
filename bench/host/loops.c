#include "loops.h"

#include <math.h>
#include <stddef.h>

#define INPUT __attribute__((unused)) const float *restrict
#define LOOP(name) void name(INPUT a, INPUT b, float *restrict out, int n)

LOOP(saxpy) {
#pragma omp parallel for
  for (int i = 0; i < n; i++)
    out[i] = 2.5F * a[i] + b[i];
}

LOOP(sigmoid) {
#pragma omp parallel for
  for (int i = 0; i < n; i++)
    out[i] = 1 / (1 + expf(-a[i]));
}

LOOP(gelu) {
#pragma omp parallel for
  for (int i = 0; i < n; i++)
    out[i] = 0.5F * a[i] * (1 + tanhf(0.7978846F * (a[i] + 0.044715F * a[i] * a[i] * a[i])));
}

LOOP(stencil) {
#pragma omp parallel for
  for (int y = 1; y < n - 1; y++)
    for (int i = y * n + 1; i < y * n + n - 1; i++)
      out[i] = 0.2F * (a[i] + a[i - 1] + a[i + 1] + a[i - n] + a[i + n]);
}

LOOP(nbody) {
#pragma omp parallel for
  for (int i = 0; i < n; i++) {
    float fx = 0, fy = 0, fz = 0;
    for (int j = 0; j < n; j++) {
      float dx = a[j] - a[i], dy = a[n + j] - a[n + i], dz = a[2 * n + j] - a[2 * n + i];
      float inverse = 1 / sqrtf(dx * dx + dy * dy + dz * dz + 0.1F);
      float pull = b[j] * inverse * inverse * inverse;
      fx += dx * pull, fy += dy * pull, fz += dz * pull;
    }
    out[i] = fx, out[n + i] = fy, out[2 * n + i] = fz;
  }
}

LOOP(sort_step) {
#pragma omp parallel for
  for (int first = 0; first < n; first += 128)
    for (int i = first; i < first + 64; i++) {
      float low = a[i] < a[i + 64] ? a[i] : a[i + 64], high = a[i] < a[i + 64] ? a[i + 64] : a[i];
      out[i] = first & 1024 ? high : low;
      out[i + 64] = first & 1024 ? low : high;
    }
}

LOOP(transpose) {
#pragma omp parallel for
  for (int y = 0; y < n; y++)
    for (int x = 0; x < n; x++)
      out[y * n + x] = a[x * n + y];
}

LOOP(matmul) {
#pragma omp parallel for
  for (int row = 0; row < n; row++) {
    for (int column = 0; column < n; column++)
      out[row * n + column] = 0;
    for (int k = 0; k < n; k++)
      for (int column = 0; column < n; column++)
        out[row * n + column] += a[row * n + k] * b[k * n + column];
  }
}

LOOP(histogram) {
  unsigned bins[256] = {0};
#pragma omp parallel for reduction(+ : bins)
  for (int i = 0; i < n; i++)
    bins[(int)(b[i] * 255)]++;
  for (int i = 0; i < 256; i++)
    out[i] += (float)bins[i];
}

LOOP(reduction) {
#pragma omp parallel for
  for (int block = 0; block < n / 256; block++) {
    float sum = 0;
    for (int i = 0; i < 256; i++)
      sum += b[block * 256 + i];
    out[block] = sum;
  }
}

LOOP(softmax) {
#pragma omp parallel for
  for (ptrdiff_t row = 0; row < ROWS; row++) {
    const float *from = a + row * n;
    float *to = out + row * n, most = -INFINITY, sum = 0;
    for (int i = 0; i < n; i++)
      most = from[i] > most ? from[i] : most;
    for (int i = 0; i < n; i++)
      sum += to[i] = expf(from[i] - most);
    for (int i = 0; i < n; i++)
      to[i] *= 1 / sum;
  }
}

LOOP(layer_norm) {
#pragma omp parallel for
  for (ptrdiff_t row = 0; row < ROWS; row++) {
    const float *from = a + row * n;
    float sum = 0, squares = 0;
    for (int i = 0; i < n; i++)
      sum += from[i];
    float mean = sum / (float)n;
    for (int i = 0; i < n; i++)
      squares += (from[i] - mean) * (from[i] - mean);
    float scale = 1 / sqrtf(squares / (float)n + 1e-5F);
    for (int i = 0; i < n; i++)
      out[row * n + i] = (from[i] - mean) * scale * b[i];
  }
}

LOOP(scan) {
#pragma omp parallel for
  for (int first = 0; first < n; first += 256) {
    float sum = 0;
    for (int i = first; i < first + 256; i++)
      out[i] = sum += b[i];
  }
}
