kernel void k(global int *out, int n) {
  if (n) goto done;
  int v = n + 1;
  out[0] = v;
done:;
}
