kernel void k(global float4 *out, uchar n) {
  float4 v = (float4)(n, 2, 3, 4);
  out[0].xy = v.wz * n;
}
