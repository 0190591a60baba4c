// A body is a position with its mass in w, and a velocity.

// Changes each velocity by dt of gravity. A block stages the positions a tile at a time.
__global__ void kick(float4 *velocity, const float4 *position, int n, float softening, float dt) {
  extern __shared__ float4 tile[];
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float4 self = position[min(i, n - 1)];
  float ax = 0, ay = 0, az = 0;
  for (int first = 0; first < n; first += blockDim.x) {
    int count = min((int)blockDim.x, n - first);
    if (threadIdx.x < count) tile[threadIdx.x] = position[first + threadIdx.x];
    __syncthreads();
    for (int j = 0; j < count; j++) {
      float dx = tile[j].x - self.x, dy = tile[j].y - self.y, dz = tile[j].z - self.z;
      float inverse = rsqrtf(dx * dx + dy * dy + dz * dz + softening * softening);
      float pull = tile[j].w * inverse * inverse * inverse;
      ax += pull * dx;
      ay += pull * dy;
      az += pull * dz;
    }
    __syncthreads();
  }
  if (i >= n) return;
  velocity[i].x += dt * ax;
  velocity[i].y += dt * ay;
  velocity[i].z += dt * az;
}

__global__ void drift(float4 *position, const float4 *velocity, int n, float dt) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  position[i].x += dt * velocity[i].x;
  position[i].y += dt * velocity[i].y;
  position[i].z += dt * velocity[i].z;
}
