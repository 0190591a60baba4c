/* One kernel for each way in which a launch relies on what a bundle says. */
#include "parts/place.h"

kernel void scale(global float *values, float by, short extra) {
  values[get_global_id(0)] = values[get_global_id(0)] * by + extra + BIAS;
}

kernel __attribute__((reqd_work_group_size(4, 1, 1))) void reverse(global int *values,
                                                                   local char *first,
                                                                   local int *second) {
  size_t lane = get_local_id(0);
  first[lane] = (char)lane;
  second[lane] = values[lane];
  barrier(CLK_LOCAL_MEM_FENCE);
  values[lane] = 10 * second[3 - lane] + first[3 - lane];
}

kernel void last_place(global uint *out) {
  if (is_last(0) && is_last(1)) {
    out[0] = (uint)get_global_id(0);
    out[1] = (uint)get_global_id(1);
  }
}
