kernel void k(global short *out, short b) {
  short a = 0 - b, same = b;
  a *= same;
  out[0] = a;
}
