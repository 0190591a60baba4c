#include "formula.h"

kernel void apply(global int *values) {
  size_t i = get_global_id(0);
  values[i] = FORMULA(values[i]);
}
