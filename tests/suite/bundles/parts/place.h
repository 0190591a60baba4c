#define is_last(axis) (get_global_id(axis) + 1 == get_global_offset(axis) + get_global_size(axis))
