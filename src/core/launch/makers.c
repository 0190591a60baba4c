/* The exported copies of the inline functions in the public headers. */
#include <dlgpu/launch.h>

/* In C it is such a declaration that makes the copy. NOLINTBEGIN(readability-redundant-declaration)
 */
extern dlgpu_dims dlgpu_cover(size_t x, size_t y, size_t z);
extern dlgpu_dims dlgpu_exactly(size_t x, size_t y, size_t z);
extern dlgpu_dims dlgpu_grid(size_t gx, size_t gy, size_t gz, size_t bx, size_t by, size_t bz);
extern dlgpu_arg dlgpu_arg_int(int64_t value);
extern dlgpu_arg dlgpu_arg_uint(uint64_t value);
extern dlgpu_arg dlgpu_arg_float(double value);
extern dlgpu_arg dlgpu_arg_mem(dlgpu_mem mem);
extern dlgpu_arg dlgpu_arg_array(dlgpu_array array);
extern dlgpu_arg dlgpu_arg_local(size_t size);
extern dlgpu_arg dlgpu_arg_image(dlgpu_image image);
extern dlgpu_arg dlgpu_arg_sampler(unsigned flags);
/* NOLINTEND(readability-redundant-declaration) */
