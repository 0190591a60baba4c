// As mistakes.cu, for what is particular to OpenCL C. `room` has 128 bytes.
#define KERNEL(name) kernel void name(global int *a, global int *b, int n, local int *room)
#define T get_local_id(0)
#define I get_global_id(0)

KERNEL(local_argument_is_too_small) {
  room[T] = 1; // ! out-of-bounds write
}

KERNEL(vector_store_past_the_end) {
  if (I == 0) vstore4((int4)(3), 0, a + n - 2); // ! out-of-bounds write
}

KERNEL(thread_ends_before_a_barrier) {
  if (T >= 40) return;
  barrier(CLK_LOCAL_MEM_FENCE); // ! divergent barrier
}

KERNEL(barrier_is_missing) {
  if (T < 32) room[T] = T; // ! race in shared memory
  a[I] = room[31 - T % 32]; // ! and
}

KERNEL(lanes_of_one_vector_are_apart) {
  if (I == 0) ((global int4 *)a)->xy = (int2)(1, 2);
  if (I == 1) ((global int4 *)a)->zw = (int2)(3, 4);
  if (I == 2) vstore3((int3)(5), 0, b + 1);
}
