// Options: --target host
__global__ void k(int *out, int n) {
  int x = threadIdx.x, chosen = 0, pointed_to = 0;
  int *p = &pointed_to;
  out[x] = 1;
  x = n - x, pointed_to = 2;
  if (n > 3) chosen = 1;
  out[x] = chosen + *p;
}
