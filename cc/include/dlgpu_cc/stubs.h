/* What the host's side of a .cu file calls. Nothing here is for direct use. */
#ifndef DLGPU_CC_STUBS_H
#define DLGPU_CC_STUBS_H

#include <cuda_runtime_api.h>
#include <dlgpu_cc/unit.h>

#ifdef __cplusplus
#include <type_traits>

extern "C" {
#endif

typedef struct dlgpu_cc_kernel dlgpu_cc_kernel;

/* The key is the kernel's name, or that of an instance. */
dlgpu_cc_kernel *dlgpu_cc_add_kernel(const struct dlgpu_cc_unit *unit, const char *key,
                                     const void *stub);
void dlgpu_cc_add_variable(const struct dlgpu_cc_unit *unit, const char *name, void *shadow,
                           size_t size, int is_managed);

/* A launch takes the latest configuration of its thread. An argument may hold another launch. */
void dlgpu_cc_configure(dim3 grid, dim3 block, size_t shared_bytes, cudaStream_t stream);
void dlgpu_cc_launch(dlgpu_cc_kernel *kernel, void **values, const size_t *sizes, size_t count);

__attribute__((noreturn)) void dlgpu_cc_called_device_function(const char *name);

#ifdef __cplusplus
}

namespace dlgpu_cc {

inline void configure(dim3 grid, dim3 block, size_t shared_bytes = 0,
                      cudaStream_t stream = nullptr) {
  dlgpu_cc_configure(grid, block, shared_bytes, stream);
}

template <class DlgpuKernel> const char *key_of() {
  return __PRETTY_FUNCTION__;
}

/* The compiler spells 1L and 1U as 1, so the device would get an int. */
template <class T> struct is_spelt_whole {
  static const bool value =
      !std::is_integral<T>::value || std::is_same<T, int>::value || std::is_same<T, bool>::value;
};
inline void check_auto() {}
template <class T, class... Rest> void check_auto(T, Rest... rest) {
  static_assert(
      is_spelt_whole<T>::value,
      "dlgpu cc cannot give this kind of integer to a kernel's auto parameter; name its type");
  check_auto(rest...);
}

template <class T> void *address_of(T &value) {
  return const_cast<char *>(&reinterpret_cast<const volatile char &>(value));
}

/* It makes a kernel known from the start, for the calls that are given only its stub's address. */
template <class Stub> struct at_start { static dlgpu_cc_kernel *const kernel; };
template <class Stub> dlgpu_cc_kernel *const at_start<Stub>::kernel = Stub::dlgpu_get();

template <class Stub, class... Params> void launch(Params &...args) {
  (void)&at_start<Stub>::kernel;
  void *values[] = {address_of(args)..., nullptr};
  const size_t sizes[] = {sizeof(Params)..., 0};
  dlgpu_cc_launch(Stub::dlgpu_get(), values, sizes, sizeof...(Params));
}

struct variable {
  template <class T>
  variable(const dlgpu_cc_unit *unit, const char *name, T &shadow, bool is_managed) {
    dlgpu_cc_add_variable(unit, name, address_of(shadow), sizeof shadow, is_managed);
  }
};

/* The same for an instance of a variable template. */
template <class Stub> struct variable_at_start { static const variable known; };
template <class Stub> const variable variable_at_start<Stub>::known = Stub::dlgpu_get();

template <class Stub, class T> constexpr T &known_variable(T &shadow) {
  return (void)&variable_at_start<Stub>::known, shadow;
}

} // namespace dlgpu_cc
#endif

#endif
