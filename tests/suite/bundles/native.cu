/* What only CUDA C++ has: templates, namespaces and variables. */
namespace physics {
__constant__ int table[2] = {40, 2};
}

template <int N> __global__ void add_table(int *out) {
  *out = physics::table[0] + physics::table[1] + N;
}
