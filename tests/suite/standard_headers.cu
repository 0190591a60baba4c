// What the standard headers declare. nvcc compiles this file too, so its answers are nvcc's.
#include <assert.h>
#include <cuda.h>
#include <cuda_runtime.h>
#include <endian.h>
#include <float.h>
#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <math_constants.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <iostream>
#include <limits>
#include <type_traits>
#include <vector>

using namespace std;

#if FLT_MANT_DIG != 24 || __BYTE_ORDER == __BIG_ENDIAN || __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__ || \
    __SIZEOF_POINTER__ != 8 || UINTPTR_MAX <= UINT32_MAX || INT64_MIN >= 0 || !defined M_PI
#error a macro is wrong
#endif
#if !__has_attribute(aligned) || !__has_attribute(__packed__) || __has_attribute(nonsense) || \
    !__has_cpp_attribute(fallthrough) || !__has_builtin(__builtin_expect) || __has_builtin(nonsense) || \
    __cpp_if_constexpr < 201606 || !__has_include(<stdint.h>) || __has_include(<nonsense.h>)
#error a feature test is wrong
#endif

// An array's length must be a constant, so no compiler can pass one of these over.
#define HOLDS(...) static_assert(sizeof(char[(__VA_ARGS__) ? 1 : 2]) == 1, #__VA_ARGS__);
#define SAME(...) HOLDS(is_same<__VA_ARGS__>::value)

enum plain { FIRST };
enum negative { BELOW = -1 };
enum class narrow : short { ONLY };
struct hollow {};
struct record { char c; double d; int a[3]; };
struct derived : record {};
union either { int i; float f; };
template <class T, class = void> struct has_type : false_type {};
template <class T> struct has_type<T, void_t<typename T::type>> : true_type {};
template <class T, enable_if_t<is_integral<T>::value> * = nullptr> __device__ T only(T);
template <class T, enable_if_t<!is_integral<T>::value> * = nullptr> __device__ T *only(T);
template <class T> struct which { static const int of = 1; };
template <> struct which<uint_fast8_t> { static const int of = 2; };
template <class T> __device__ int pick(T) { return 1; }
template <> __device__ int pick<intmax_t>(intmax_t) { return 2; }

extern "C" __global__ void check(int *out) {
  HOLDS(sizeof(int_fast16_t) == 8 && sizeof(std::uint_least16_t) == 2 && sizeof(max_align_t) == 32)
  SAME(int8_t, signed char) SAME(std::int64_t, intptr_t) SAME(uint64_t, std::size_t)
  SAME(decltype(INT64_C(1)), int64_t) SAME(decltype(UINT64_MAX), uint64_t) SAME(float_t, float)
  HOLDS(which<unsigned char>::of == 2 && offsetof(record, d) == 8)

  HOLDS(is_integral<bool>::value && is_integral_v<const unsigned long> && !is_integral_v<float>)
  HOLDS(!is_integral_v<plain> && !is_integral_v<record> && !is_integral_v<void> && !is_integral_v<int &>)
  HOLDS(is_floating_point_v<volatile double> && !is_floating_point_v<int> && is_arithmetic_v<char>)
  HOLDS(is_signed_v<float> && is_signed_v<short> && !is_signed_v<unsigned> && !is_signed_v<record>)
  HOLDS(is_unsigned_v<bool> && is_unsigned_v<size_t> && !is_unsigned_v<int *> && !is_signed_v<negative>)
  HOLDS(is_pointer_v<int *const> && !is_pointer_v<int[2]> && is_array_v<int[2]> && is_void_v<const void>)
  HOLDS(is_const_v<const int> && !is_const_v<const int *> && is_volatile_v<volatile int>)
  HOLDS(is_lvalue_reference_v<int &> && !is_lvalue_reference_v<int &&> && is_rvalue_reference_v<int &&>)
  HOLDS(is_enum_v<narrow> && !is_enum_v<int> && is_class_v<float4> && !is_class_v<either>)
  HOLDS(is_union_v<either> && is_empty_v<hollow> && !is_empty_v<derived> && is_scalar_v<plain>)
  HOLDS(is_base_of_v<record, derived> && !is_base_of<derived, record>::value && is_fundamental_v<void>)
  HOLDS(is_trivially_copyable_v<record> && alignment_of<record>::value == 8 && negation_v<false_type>)
  HOLDS(has_type<enable_if<true>>::value && !has_type<enable_if<false>>::value)
  SAME(decltype(only(1)), int) SAME(decltype(only(1.0f)), float *)
  SAME(remove_cv_t<const volatile int>, int) SAME(remove_const_t<const int *>, const int *)
  SAME(remove_reference_t<const int &>, const int) SAME(remove_pointer_t<const int *const>, const int)
  SAME(decay_t<const int &>, int) SAME(decay_t<const int[3]>, const int *) SAME(add_pointer_t<int &>, int *)
  SAME(make_unsigned_t<const long long>, const unsigned long long) SAME(make_signed_t<char>, signed char)
  SAME(make_unsigned_t<narrow>, unsigned short) SAME(underlying_type_t<narrow>, short)
  SAME(underlying_type_t<negative>, int)
  SAME(common_type_t<int, float>, float) SAME(common_type_t<char, short, long>, long)
  SAME(common_type_t<short, short>, short) SAME(conditional_t<false, int, char>, char)
  static_assert(sizeof(std::aligned_storage_t<6, 4>) == 8 && alignof(std::aligned_storage<8, 8>::type) == 8, "");

  HOLDS(numeric_limits<int>::digits == 31 && numeric_limits<uint64_t>::digits10 == 19)
  HOLDS(numeric_limits<bool>::digits == 1 && numeric_limits<bool>::max() && !numeric_limits<bool>::min())
  HOLDS(numeric_limits<int64_t>::min() == INT64_MIN && numeric_limits<int64_t>::max() == INT64_MAX)
  HOLDS(numeric_limits<signed char>::lowest() == -128 && numeric_limits<const ushort>::max() == 65535)
  HOLDS(numeric_limits<unsigned>::is_modulo && !numeric_limits<int>::is_modulo && numeric_limits<size_t>::min() == 0)
  HOLDS(numeric_limits<float>::max() == FLT_MAX && numeric_limits<float>::lowest() == -FLT_MAX)
  HOLDS(numeric_limits<float>::min() == 0x1p-126f && numeric_limits<float>::epsilon() == 0x1p-23f)
  HOLDS(numeric_limits<float>::denorm_min() == 0x1p-149f && numeric_limits<double>::denorm_min() == 0x1p-1074)
  HOLDS(numeric_limits<double>::max() == DBL_MAX && numeric_limits<double>::min() == DBL_MIN)
  HOLDS(numeric_limits<double>::epsilon() == 0x1p-52 && numeric_limits<double>::max_digits10 == 17)
  HOLDS(numeric_limits<float>::max_exponent == 128 && numeric_limits<float>::has_infinity)
  HOLDS(!numeric_limits<record>::is_specialized)

  SAME(decltype(sqrt(2)), double) SAME(decltype(std::sqrt(2.0f)), float) SAME(decltype(pow(2.0f, 2.0)), double)
  SAME(decltype(std::abs(1L)), long) SAME(decltype(atan2(1, 2)), double)
  float one = out[0] + 1;
  assert(one == 1);
  out[0] = one;
  out[1] = pick((int64_t)1);
  out[2] = FLT_MAX * one < INFINITY && std::isnan(NAN * one) && -CUDART_INF_F < -FLT_MAX * one;
  out[3] = std::floor((float)M_PI * one) + std::fabs(-one);
  out[4] = numeric_limits<float>::infinity() * one == HUGE_VALF;
}
