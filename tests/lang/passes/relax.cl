// Options: --fast-math
kernel void k(global float *out, float x) {
  out[0] = sin(x) + pow(x, 2.0f);
}
