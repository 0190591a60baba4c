// The headers of C++. A program's own macros may be defined by now, so all other names are reserved
// ones. The translator reads no wide character.

//: dlgpu-declare-std-traits
#pragma once
namespace std {
template <class _T, _T _V> struct integral_constant {
  static constexpr _T value = _V;
  typedef _T value_type;
  typedef integral_constant type;
  __device__ constexpr operator _T() const { return _V; }
  __device__ constexpr _T operator()() const { return _V; }
};
template <bool _B> using bool_constant = integral_constant<bool, _B>;
typedef bool_constant<true> true_type;
typedef bool_constant<false> false_type;

template <bool _B, class _T = void> struct enable_if {};
template <class _T> struct enable_if<true, _T> { typedef _T type; };
template <bool _B, class _T = void> using enable_if_t = typename enable_if<_B, _T>::type;
template <bool _B, class _T, class _F> struct conditional { typedef _F type; };
template <class _T, class _F> struct conditional<true, _T, _F> { typedef _T type; };
template <bool _B, class _T, class _F> using conditional_t = typename conditional<_B, _T, _F>::type;
template <class _T, class _U> struct is_same : false_type {};
template <class _T> struct is_same<_T, _T> : true_type {};

#define __DLGPU_CHANGE(name, ...)                                 \
  template <class _T> struct name { typedef __VA_ARGS__ type; }; \
  template <class _T> using name##_t = typename name<_T>::type;
#define __DLGPU_STRIP(name, ...) template <class _T> struct name<__VA_ARGS__> { typedef _T type; };
__DLGPU_CHANGE(remove_const, _T) __DLGPU_STRIP(remove_const, const _T)
__DLGPU_CHANGE(remove_volatile, _T) __DLGPU_STRIP(remove_volatile, volatile _T)
__DLGPU_CHANGE(remove_cv, remove_const_t<remove_volatile_t<_T>>)
__DLGPU_CHANGE(remove_reference, _T)
__DLGPU_STRIP(remove_reference, _T &) __DLGPU_STRIP(remove_reference, _T &&)
__DLGPU_CHANGE(remove_cvref, remove_cv_t<remove_reference_t<_T>>)
__DLGPU_CHANGE(__pointee, _T) __DLGPU_STRIP(__pointee, _T *)
__DLGPU_CHANGE(remove_extent, _T)
template <class _T, size_t _N> struct remove_extent<_T[_N]> { typedef _T type; };
__DLGPU_CHANGE(add_const, const _T) __DLGPU_CHANGE(add_volatile, volatile _T)
__DLGPU_CHANGE(add_cv, const volatile _T) __DLGPU_CHANGE(add_pointer, remove_reference_t<_T> *)
__DLGPU_CHANGE(add_lvalue_reference, _T &) __DLGPU_CHANGE(add_rvalue_reference, _T &&)
__DLGPU_CHANGE(underlying_type, __underlying_type(_T)) __DLGPU_CHANGE(type_identity, _T)

#if __cplusplus >= 201402L || defined __DLGPU_TRANSLATOR
#define __DLGPU_VALUE(name) template <class _T> constexpr bool name##_v = name<_T>::value;
template <class _T, class _U> constexpr bool is_same_v = is_same<_T, _U>::value;
template <class _T, class _U> constexpr bool is_base_of_v = __is_base_of(_T, _U);
#else
#define __DLGPU_VALUE(name)
#endif
#define __DLGPU_ASK(name, ...) \
  template <class _T> struct name : bool_constant<(__VA_ARGS__)> {}; __DLGPU_VALUE(name)
#define __DLGPU_IS(...) is_same<remove_cv_t<_T>, __VA_ARGS__>::value
#define __DLGPU_LOSES(name) !is_same<_T, name##_t<_T>>::value

template <class _T> struct __is_whole : false_type {};
#define __DLGPU_WHOLE(_T) template <> struct __is_whole<_T> : true_type {};
// Each integer type, with its signed and its unsigned form. Any other gets those of its size.
template <class _T> struct __integer {
  typedef conditional_t<sizeof(_T) == 1, signed char, conditional_t<sizeof(_T) == 2, short,
          conditional_t<sizeof(_T) == 4, int, __DLGPU_INT64>>> __signed_form;
  typedef typename __integer<__signed_form>::__unsigned_form __unsigned_form;
};
#define __DLGPU_INTEGER(_T, _Plain) \
  template <> struct __integer<_T> { typedef signed _Plain __signed_form; typedef unsigned _Plain __unsigned_form; }; \
  __DLGPU_WHOLE(_T)
#define __DLGPU_INTEGERS(_T) __DLGPU_INTEGER(signed _T, _T) __DLGPU_INTEGER(unsigned _T, _T)
__DLGPU_INTEGERS(char) __DLGPU_INTEGERS(short) __DLGPU_INTEGERS(int) __DLGPU_INTEGERS(long)
__DLGPU_INTEGERS(long long) __DLGPU_INTEGER(char, char) __DLGPU_WHOLE(bool)
#ifdef __DLGPU_TRANSLATOR
__DLGPU_ASK(is_floating_point, __DLGPU_IS(float) || __DLGPU_IS(double))
#else
__DLGPU_WHOLE(wchar_t) __DLGPU_WHOLE(char16_t) __DLGPU_WHOLE(char32_t)
__DLGPU_ASK(is_floating_point, __DLGPU_IS(float) || __DLGPU_IS(double) || __DLGPU_IS(long double))
#endif

__DLGPU_ASK(is_integral, __is_whole<remove_cv_t<_T>>::value)
__DLGPU_ASK(is_arithmetic, is_integral<_T>::value || is_floating_point<_T>::value)
__DLGPU_ASK(is_void, __DLGPU_IS(void)) __DLGPU_ASK(is_null_pointer, __DLGPU_IS(decltype(nullptr)))
__DLGPU_ASK(is_const, __DLGPU_LOSES(remove_const))
__DLGPU_ASK(is_volatile, __DLGPU_LOSES(remove_volatile))
__DLGPU_ASK(is_reference, __DLGPU_LOSES(remove_reference))
__DLGPU_ASK(is_array, __DLGPU_LOSES(remove_extent))
__DLGPU_ASK(is_pointer, !__DLGPU_IS(__pointee_t<remove_cv_t<_T>>))
__DLGPU_ASK(is_lvalue_reference, false)
template <class _T> struct is_lvalue_reference<_T &> : true_type {};
__DLGPU_ASK(is_rvalue_reference, is_reference<_T>::value && !is_lvalue_reference<_T>::value)
__DLGPU_ASK(is_enum, __is_enum(_T)) __DLGPU_ASK(is_class, __is_class(_T))
__DLGPU_ASK(is_union, __is_union(_T)) __DLGPU_ASK(is_empty, __is_empty(_T))
__DLGPU_ASK(is_trivially_copyable, __is_trivially_copyable(_T))
__DLGPU_ASK(is_fundamental, is_arithmetic<_T>::value || is_void<_T>::value || is_null_pointer<_T>::value)
__DLGPU_ASK(is_scalar, is_arithmetic<_T>::value || __is_enum(_T) || is_pointer<_T>::value || is_null_pointer<_T>::value)
template <class _T> using __as_number = conditional_t<is_arithmetic<_T>::value, _T, bool>;
__DLGPU_ASK(is_signed, is_floating_point<_T>::value || __as_number<_T>(-1) < __as_number<_T>(0))
__DLGPU_ASK(is_unsigned, is_integral<_T>::value && !is_signed<_T>::value)
template <class _T, class _U> struct is_base_of : bool_constant<__is_base_of(_T, _U)> {};
template <class _T> struct alignment_of : integral_constant<size_t, alignof(_T)> {};

template <class _T, class _U> using __with_const = conditional_t<is_const<_T>::value, const _U, _U>;
template <class _T, class _U> using __with_cv =
    __with_const<_T, conditional_t<is_volatile<_T>::value, volatile _U, _U>>;
__DLGPU_CHANGE(make_signed, __with_cv<_T, typename __integer<remove_cv_t<_T>>::__signed_form>)
__DLGPU_CHANGE(make_unsigned, __with_cv<_T, typename __integer<remove_cv_t<_T>>::__unsigned_form>)
__DLGPU_CHANGE(remove_pointer, conditional_t<is_pointer<_T>::value, __pointee_t<remove_cv_t<_T>>, _T>)
__DLGPU_CHANGE(decay, conditional_t<is_array<remove_reference_t<_T>>::value,
                                    remove_extent_t<remove_reference_t<_T>> *, remove_cvref_t<_T>>)
template <class _T> __device__ _T &&declval();
template <class _T, class... _U> struct common_type : decay<_T> {};
template <class _T, class _U, class... _V> struct common_type<_T, _U, _V...>
    : common_type<decltype(true ? declval<_T>() : declval<_U>()), _V...> {};
template <class... _T> using common_type_t = typename common_type<_T...>::type;
template <class...> using void_t = void;
template <decltype(sizeof(0)) _Size, decltype(sizeof(0)) _Alignment = 16> struct aligned_storage {
  struct alignas(_Alignment) type { unsigned char __bytes[_Size]; };
};
template <decltype(sizeof(0)) _Size, decltype(sizeof(0)) _Alignment = 16>
using aligned_storage_t = typename aligned_storage<_Size, _Alignment>::type;
template <class... _B> struct conjunction : true_type {};
template <class _A, class... _B> struct conjunction<_A, _B...> : conditional_t<_A::value, conjunction<_B...>, false_type> {};
template <class... _B> struct disjunction : false_type {};
template <class _A, class... _B> struct disjunction<_A, _B...> : conditional_t<_A::value, true_type, disjunction<_B...>> {};
#if __cplusplus >= 201402L || defined __DLGPU_TRANSLATOR
template <class... _B> constexpr bool conjunction_v = conjunction<_B...>::value;
template <class... _B> constexpr bool disjunction_v = disjunction<_B...>::value;
#endif
#ifndef __DLGPU_TRANSLATOR
template <class _T> __device__ true_type __converts(_T);
template <class _T> __device__ false_type __converts(...);
template <class _T, class _U> struct is_convertible : decltype(__converts<_U>(declval<_T>())) {};
#if __cplusplus >= 201402L
template <class _T, class _U> constexpr bool is_convertible_v = is_convertible<_T, _U>::value;
#endif
__DLGPU_ASK(is_trivial, __is_trivial(_T)) __DLGPU_ASK(is_standard_layout, __is_standard_layout(_T))
__DLGPU_ASK(is_pod, __is_pod(_T))
#endif
__DLGPU_ASK(negation, !_T::value)
}

//: dlgpu-traits type_traits
#include <dlgpu-stddef>
#include <dlgpu-declare-std-traits>

//: dlgpu-declare-std-limits
#pragma once
namespace std {
enum float_round_style { round_indeterminate = -1, round_toward_zero, round_to_nearest,
                         round_toward_infinity, round_toward_neg_infinity };
enum float_denorm_style { denorm_indeterminate = -1, denorm_absent, denorm_present };
#define __DLGPU_LIMIT(name, ...) static __device__ constexpr _T name __DLGPU_UNEXPANDED() { return __VA_ARGS__; }
template <class _T, bool _Signed = (_T(-1) < _T(0)), int _Bits = 8 * sizeof(_T)> struct __integer_limits {
  static constexpr bool is_specialized = true, is_signed = _Signed, is_integer = true, is_exact = true,
      has_infinity = false, has_quiet_NaN = false, has_signaling_NaN = false, is_iec559 = false,
      is_bounded = true, is_modulo = !_Signed && _Bits > 1;
  static constexpr int radix = 2, digits = _Bits - _Signed, digits10 = digits * 30103 / 100000,
      max_digits10 = 0, min_exponent = 0, max_exponent = 0, min_exponent10 = 0, max_exponent10 = 0;
  static constexpr float_round_style round_style = round_toward_zero;
  static constexpr float_denorm_style has_denorm = denorm_absent;
  __DLGPU_LIMIT(max, _T(~0ULL >> (64 - digits)))
  __DLGPU_LIMIT(lowest, _T(_Signed ? ~0ULL << (_Bits - 1) : 0))
  __DLGPU_LIMIT(min, lowest()) __DLGPU_LIMIT(epsilon, 0) __DLGPU_LIMIT(round_error, 0)
  __DLGPU_LIMIT(infinity, 0) __DLGPU_LIMIT(quiet_NaN, 0) __DLGPU_LIMIT(denorm_min, 0)
};
template <class _T, bool _Wide = sizeof(_T) == 8> struct __real_limits {
  static constexpr bool is_specialized = true, is_signed = true, is_integer = false, is_exact = false,
      has_infinity = true, has_quiet_NaN = true, has_signaling_NaN = true, is_iec559 = true,
      is_bounded = true, is_modulo = false;
  static constexpr int radix = 2, digits = _Wide ? 53 : 24, digits10 = _Wide ? 15 : 6,
      max_digits10 = _Wide ? 17 : 9, min_exponent = _Wide ? -1021 : -125, max_exponent = _Wide ? 1024 : 128,
      min_exponent10 = _Wide ? -307 : -37, max_exponent10 = _Wide ? 308 : 38;
  static constexpr float_round_style round_style = round_to_nearest;
  static constexpr float_denorm_style has_denorm = denorm_present;
  __DLGPU_LIMIT(round_error, 0.5f)
  __DLGPU_LIMIT(infinity, __dlgpu_float(0x7f800000)) __DLGPU_LIMIT(quiet_NaN, __dlgpu_float(0x7fc00000))
};
template <class _T> struct numeric_limits { static constexpr bool is_specialized = false, is_integer = false, is_signed = false, has_infinity = false; };
template <class _T> struct numeric_limits<const _T> : numeric_limits<_T> {};
#define __DLGPU_WHOLE_LIMITS(_T) template <> struct numeric_limits<_T> : __integer_limits<_T> {};
#define __DLGPU_BOTH_LIMITS(_T) __DLGPU_WHOLE_LIMITS(signed _T) __DLGPU_WHOLE_LIMITS(unsigned _T)
__DLGPU_BOTH_LIMITS(char) __DLGPU_BOTH_LIMITS(short) __DLGPU_BOTH_LIMITS(int) __DLGPU_BOTH_LIMITS(long)
__DLGPU_BOTH_LIMITS(long long) __DLGPU_WHOLE_LIMITS(char)
template <> struct numeric_limits<bool> : __integer_limits<bool, false, 1> {};
#define __DLGPU_REAL_LIMITS(_Real, _most, _least, _step, _tiniest)                       \
  template <> struct numeric_limits<_Real> : __real_limits<_Real> {                      \
    typedef _Real _T;                                                                    \
    __DLGPU_LIMIT(max, _most) __DLGPU_LIMIT(lowest, -_most) __DLGPU_LIMIT(min, _least)   \
    __DLGPU_LIMIT(epsilon, _step) __DLGPU_LIMIT(denorm_min, _tiniest)                    \
  };
__DLGPU_REAL_LIMITS(float, 3.40282347e+38f, 1.17549435e-38f, 1.19209290e-07f, 1.40129846e-45f)
__DLGPU_REAL_LIMITS(double, 1.7976931348623157e+308, 2.2250738585072014e-308, 2.2204460492503131e-16, 4.9406564584124654e-324)
}

//: dlgpu-numeric-limits limits
#include <dlgpu-stddef>
#include <dlgpu-declare-std-limits>

//: dlgpu-declare-std-utilities
#pragma once
namespace std {
#ifdef __DLGPU_TRANSLATOR
// A reference to one of two address spaces would cost too much; see lang/cuda/places.c.
template <class _T> __device__ constexpr _T min __DLGPU_UNEXPANDED(_T __a, _T __b) { return __b < __a ? __b : __a; }
template <class _T> __device__ constexpr _T max __DLGPU_UNEXPANDED(_T __a, _T __b) { return __a < __b ? __b : __a; }
template <class _T> __device__ constexpr _T clamp __DLGPU_UNEXPANDED(_T __x, _T __low, _T __high) { return __x < __low ? __low : __high < __x ? __high : __x; }
#else
// Through a reference, NVRTC reads a static member that is never defined as 0. So dlgpu-predefined
// makes that an error, and such a program is compiled again with constant integers by value.
template <class _T> using __unless_integer = enable_if_t<!is_integral<_T>::value && !__is_enum(_T), const _T &>;
template <class _T> __device__ constexpr __unless_integer<_T> min __DLGPU_UNEXPANDED(const _T &__a, const _T &__b) { return __b < __a ? __b : __a; }
template <class _T> __device__ constexpr __unless_integer<_T> max __DLGPU_UNEXPANDED(const _T &__a, const _T &__b) { return __a < __b ? __b : __a; }
template <class _T> __device__ constexpr __unless_integer<_T> clamp __DLGPU_UNEXPANDED(const _T &__x, const _T &__low, const _T &__high) { return __x < __low ? __low : __high < __x ? __high : __x; }
#ifdef __DLGPU_INTEGERS_BY_REFERENCE
template <class _V, class _A> using __is_place_of = is_same<const remove_reference_t<_A> &, conditional_t<is_lvalue_reference<_A>::value, const _V &, void>>;
// `_T` is the type that the call states, or void. Only places give a reference, which cannot dangle.
template <class _T, class _A, class _B, class _C = _B, class _V = conditional_t<is_void<_T>::value, remove_cvref_t<_A>, _T>>
using __of_integers = enable_if_t<
    (is_integral<_V>::value || __is_enum(_V)) && (!is_void<_T>::value || (is_same<_V, remove_cvref_t<_B>>::value && is_same<_V, remove_cvref_t<_C>>::value)),
    conditional_t<__is_place_of<_V, _A>::value && __is_place_of<_V, _B>::value && __is_place_of<_V, _C>::value, const _V &, _V>>;
template <class _R> __device__ constexpr _R __least(_R __a, _R __b) { return __b < __a ? __b : __a; }
template <class _R> __device__ constexpr _R __greatest(_R __a, _R __b) { return __a < __b ? __b : __a; }
template <class _R> __device__ constexpr _R __clamped(_R __x, _R __low, _R __high) { return __x < __low ? __low : __high < __x ? __high : __x; }
template <class _T = void, class _A, class _B, class _R = __of_integers<_T, _A, _B>> __device__ constexpr _R min __DLGPU_UNEXPANDED(_A &&__a, _B &&__b) { return __least<_R>(__a, __b); }
template <class _T = void, class _A, class _B, class _R = __of_integers<_T, _A, _B>> __device__ constexpr _R max __DLGPU_UNEXPANDED(_A &&__a, _B &&__b) { return __greatest<_R>(__a, __b); }
template <class _T = void, class _A, class _B, class _C, class _R = __of_integers<_T, _A, _B, _C>> __device__ constexpr _R clamp __DLGPU_UNEXPANDED(_A &&__x, _B &&__low, _C &&__high) { return __clamped<_R>(__x, __low, __high); }
#else
#ifdef __NVCC_DIAG_PRAGMA_SUPPORT__
#pragma nv_diag_error 430 // returning a reference to a temporary, as such a value is
#endif
// The empty pack makes values the last choice.
template <class _T> using __if_plain_integer = enable_if_t<(is_integral<_T>::value || __is_enum(_T)) && is_same<_T, remove_cv_t<_T>>::value, _T &>;
template <class _T, class... _None> using __by_value = enable_if_t<sizeof...(_None) == 0, _T>;
#ifndef __DLGPU_INTEGERS_BY_VALUE // for a program that gives them a bit-field
template <class _T> __device__ constexpr __if_plain_integer<_T> min __DLGPU_UNEXPANDED(_T &__a, _T &__b) { return __b < __a ? __b : __a; }
template <class _T> __device__ constexpr __if_plain_integer<_T> max __DLGPU_UNEXPANDED(_T &__a, _T &__b) { return __a < __b ? __b : __a; }
template <class _T> __device__ constexpr __if_plain_integer<_T> clamp __DLGPU_UNEXPANDED(_T &__x, _T &__low, _T &__high) { return __x < __low ? __low : __high < __x ? __high : __x; }
#endif
template <class _T, class... _None> __device__ constexpr __by_value<_T, _None...> min __DLGPU_UNEXPANDED(_T __a, _T __b, _None...) { return __b < __a ? __b : __a; }
template <class _T, class... _None> __device__ constexpr __by_value<_T, _None...> max __DLGPU_UNEXPANDED(_T __a, _T __b, _None...) { return __a < __b ? __b : __a; }
template <class _T, class... _None> __device__ constexpr __by_value<_T, _None...> clamp __DLGPU_UNEXPANDED(_T __x, _T __low, _T __high, _None...) { return __x < __low ? __low : __high < __x ? __high : __x; }
#endif
#endif
template <class _T> __device__ void swap __DLGPU_UNEXPANDED(_T &__a, _T &__b) {
  _T __first = static_cast<_T &&>(__a);
  __a = static_cast<_T &&>(__b);
  __b = static_cast<_T &&>(__first);
}
#ifdef __DLGPU_TRANSLATOR // NVRTC has its own.
template <class _T> __device__ constexpr remove_reference_t<_T> &&move __DLGPU_UNEXPANDED(_T &&__x) { return static_cast<remove_reference_t<_T> &&>(__x); }
template <class _T> __device__ constexpr _T &&forward __DLGPU_UNEXPANDED(remove_reference_t<_T> &__x) { return static_cast<_T &&>(__x); }
#endif

template <class _T, _T... _I> struct integer_sequence {
  typedef _T value_type;
  static __device__ constexpr size_t size __DLGPU_UNEXPANDED() { return sizeof...(_I); }
};
template <size_t... _I> using index_sequence = integer_sequence<size_t, _I...>;
// It is made of two halves, so that a long one nests no deeper than a compiler allows.
template <class _T, class _A, class _B> struct __joined;
template <class _T, _T... _A, _T... _B> struct __joined<_T, integer_sequence<_T, _A...>, integer_sequence<_T, _B...>> {
  typedef integer_sequence<_T, _A..., (_T)(sizeof...(_A) + _B)...> type;
};
template <class _T, size_t _N> struct __counted : __joined<_T, typename __counted<_T, _N / 2>::type, typename __counted<_T, _N - _N / 2>::type> {};
template <class _T> struct __counted<_T, 0> { typedef integer_sequence<_T> type; };
template <class _T> struct __counted<_T, 1> { typedef integer_sequence<_T, 0> type; };
template <class _T, _T _N> using make_integer_sequence = typename __counted<_T, _N>::type;
template <size_t _N> using make_index_sequence = make_integer_sequence<size_t, _N>;
template <class... _T> using index_sequence_for = make_index_sequence<sizeof...(_T)>;
}

//: dlgpu-support initializer_list new version
#include <dlgpu-traits>
#include <dlgpu-declare-std-utilities>

//: dlgpu-declare-std-tuples-pair
#pragma once
// A constexpr function of C++11 is one expression, and changes nothing.
#if __cplusplus >= 201402L || defined __DLGPU_TRANSLATOR
#define __DLGPU_FUNCTION __device__ constexpr
#else
#define __DLGPU_FUNCTION __device__
#endif
// The other comparisons, from == and <. What follows the two types is the template's parameters.
#define __DLGPU_ORDERED(_A, _B, ...)                                                                       \
  template <__VA_ARGS__> __DLGPU_FUNCTION bool operator!=(const _A &__a, const _B &__b) { return !(__a == __b); } \
  template <__VA_ARGS__> __DLGPU_FUNCTION bool operator>(const _A &__a, const _B &__b) { return __b < __a; }      \
  template <__VA_ARGS__> __DLGPU_FUNCTION bool operator<=(const _A &__a, const _B &__b) { return !(__b < __a); }  \
  template <__VA_ARGS__> __DLGPU_FUNCTION bool operator>=(const _A &__a, const _B &__b) { return !(__a < __b); }
#define __DLGPU_OF(name, ...) name<__VA_ARGS__>
namespace std {
// They take packs because the toolkit's headers declare them so under NVRTC.
template <class... _T> struct tuple_size;
template <size_t _I, class... _T> struct tuple_element;
#ifdef __DLGPU_TRANSLATOR
template <class _T> struct tuple_size<const _T> : tuple_size<_T> {};
#else // A compiler asks this of any const struct that it binds, and takes its fields only if it is incomplete.
template <class _T, size_t = tuple_size<_T>::value> using __if_sized = _T;
template <class _T> struct tuple_size<const __if_sized<_T>> : tuple_size<_T> {};
#endif
template <size_t _I, class _T> using tuple_element_t = typename tuple_element<_I, _T>::type;
template <size_t _I, class _T> struct tuple_element<_I, const _T> { typedef const tuple_element_t<_I, _T> type; };
#if __cplusplus >= 201402L || defined __DLGPU_TRANSLATOR
template <class _T> constexpr size_t tuple_size_v = tuple_size<_T>::value;
#endif

// Each class hands out its parts through an overload of __part for each place.
template <size_t _I> struct __place {};
#define __DLGPU_PART(_I, _T, field)                                            \
  __DLGPU_FUNCTION _T &__part(__place<_I>) { return field; }                   \
  __DLGPU_FUNCTION const _T &__part(__place<_I>) const { return field; }
template <size_t _I, class _T> __DLGPU_FUNCTION auto get __DLGPU_UNEXPANDED(_T &__whole) -> decltype(__whole.__part(__place<_I>())) {
  return __whole.__part(__place<_I>());
}
template <size_t _I, class _T> __DLGPU_FUNCTION auto get __DLGPU_UNEXPANDED(const _T &__whole) -> decltype(__whole.__part(__place<_I>())) {
  return __whole.__part(__place<_I>());
}
#ifndef __DLGPU_TRANSLATOR // A compiler's structured binding of a copy asks for its parts as rvalues.
template <size_t _I, class _T, class = enable_if_t<!is_reference<_T>::value>, class = decltype(declval<_T &>().__part(__place<_I>()))>
__DLGPU_FUNCTION tuple_element_t<_I, _T> &&get __DLGPU_UNEXPANDED(_T &&__whole) {
  return static_cast<tuple_element_t<_I, _T> &&>(__whole.__part(__place<_I>()));
}
#endif

template <class _A, class _B> struct pair {
  static_assert(!is_reference<_A>::value && !is_reference<_B>::value, "a std::pair of references is not supported");
  typedef _A first_type;
  typedef _B second_type;
  _A first;
  _B second;
  __device__ constexpr pair() : first(), second() {}
  __device__ constexpr pair(const _A &__a, const _B &__b) : first(__a), second(__b) {}
  template <class _C, class _D> __device__ constexpr pair(const pair<_C, _D> &__other) : first(__other.first), second(__other.second) {}
  __device__ void swap __DLGPU_UNEXPANDED(pair &__other) { std::swap __DLGPU_UNEXPANDED(first, __other.first); std::swap __DLGPU_UNEXPANDED(second, __other.second); }
  __DLGPU_PART(0, _A, first) __DLGPU_PART(1, _B, second)
};
template <class _A, class _B> struct tuple_size<pair<_A, _B>> : integral_constant<size_t, 2> {};
template <size_t _I, class _A, class _B> struct tuple_element<_I, pair<_A, _B>> : conditional<_I == 0, _A, _B> {};
template <class _A, class _B> __device__ constexpr pair<_A, _B> make_pair __DLGPU_UNEXPANDED(_A __a, _B __b) { return {__a, __b}; }
template <class _A, class _B> __device__ void swap __DLGPU_UNEXPANDED(pair<_A, _B> &__a, pair<_A, _B> &__b) { __a.swap __DLGPU_UNEXPANDED(__b); }
template <class _A, class _B> __device__ constexpr bool operator==(const pair<_A, _B> &__a, const pair<_A, _B> &__b) {
  return __a.first == __b.first && __a.second == __b.second;
}
template <class _A, class _B> __device__ constexpr bool operator<(const pair<_A, _B> &__a, const pair<_A, _B> &__b) {
  return __a.first < __b.first || (!(__b.first < __a.first) && __a.second < __b.second);
}
__DLGPU_ORDERED(__DLGPU_OF(pair, _A, _B), __DLGPU_OF(pair, _A, _B), class _A, class _B)
}

//: dlgpu-utility utility algorithm
#include <dlgpu-support>
#include <dlgpu-declare-std-tuples-pair>

//: dlgpu-declare-std-tuples-array
#pragma once
namespace std {
template <class _T, size_t _N> struct array {
  typedef _T value_type, &reference, *pointer, *iterator;
  typedef const _T &const_reference, *const_pointer, *const_iterator;
  typedef size_t size_type;
  typedef ptrdiff_t difference_type;
  _T __items[_N];
#define __DLGPU_ACCESS(result, head, ...)                      \
  __DLGPU_FUNCTION result head { return __VA_ARGS__; }         \
  __DLGPU_FUNCTION const result head const { return __VA_ARGS__; }
  __DLGPU_ACCESS(_T &, operator[](size_t __i), __items[__i])
  __DLGPU_ACCESS(_T &, front(), __items[0]) __DLGPU_ACCESS(_T &, back(), __items[_N - 1])
  __DLGPU_ACCESS(_T *, data(), __items) __DLGPU_ACCESS(_T *, begin(), __items) __DLGPU_ACCESS(_T *, end(), __items + _N)
  __device__ constexpr const _T *cbegin() const { return __items; }
  __device__ constexpr const _T *cend() const { return __items + _N; }
  static __device__ constexpr size_t size __DLGPU_UNEXPANDED() { return _N; }
  static __device__ constexpr size_t max_size() { return _N; }
  static __device__ constexpr bool empty() { return _N == 0; }
  __DLGPU_FUNCTION void fill __DLGPU_UNEXPANDED(const _T &__x) { for (size_t __i = 0; __i != _N; __i++) __items[__i] = __x; }
  __device__ void swap __DLGPU_UNEXPANDED(array &__other) { std::swap __DLGPU_UNEXPANDED(*this, __other); }
  template <size_t _I> __DLGPU_FUNCTION enable_if_t<(_I < _N), _T> &__part(__place<_I>) { return __items[_I]; }
  template <size_t _I> __DLGPU_FUNCTION const enable_if_t<(_I < _N), _T> &__part(__place<_I>) const { return __items[_I]; }
};
template <class _T, size_t _N> struct tuple_size<array<_T, _N>> : integral_constant<size_t, _N> {};
template <size_t _I, class _T, size_t _N> struct tuple_element<_I, array<_T, _N>> { typedef _T type; };
template <class _T, size_t _N> __DLGPU_FUNCTION bool operator==(const array<_T, _N> &__a, const array<_T, _N> &__b) {
  for (size_t __i = 0; __i != _N; __i++)
    if (!(__a[__i] == __b[__i])) return false;
  return true;
}
template <class _T, size_t _N> __DLGPU_FUNCTION bool operator<(const array<_T, _N> &__a, const array<_T, _N> &__b) {
  for (size_t __i = 0; __i != _N; __i++)
    if (__a[__i] < __b[__i] || __b[__i] < __a[__i]) return __a[__i] < __b[__i];
  return false;
}
__DLGPU_ORDERED(__DLGPU_OF(array, _T, _N), __DLGPU_OF(array, _T, _N), class _T, size_t _N)
}

//: dlgpu-array array
#include <dlgpu-host-streams>
#include <dlgpu-utility>
#include <dlgpu-declare-std-tuples-array>

//: dlgpu-declare-std-tuples-tuple
#pragma once
namespace std {
template <class... _T> struct tuple { static_assert(sizeof...(_T) == 0, "a std::tuple of more than 8 values is not supported"); };
template <class... _T> struct tuple_size<tuple<_T...>> : integral_constant<size_t, sizeof...(_T)> {};
template <class _T, class... _U> struct tuple_element<0, tuple<_T, _U...>> { typedef _T type; };
template <size_t _I, class _T, class... _U> struct tuple_element<_I, tuple<_T, _U...>> : tuple_element<_I - 1, tuple<_U...>> {};

// Each length has a class with a field for each value, so that the translator can bind names to
// them. __DLGPU_UP_TO_n(f, between) is f(0) between() f(1) and so on.
#define __DLGPU_UP_TO_1(f, between) f(0)
#define __DLGPU_UP_TO_2(f, between) __DLGPU_UP_TO_1(f, between) between() f(1)
#define __DLGPU_UP_TO_3(f, between) __DLGPU_UP_TO_2(f, between) between() f(2)
#define __DLGPU_UP_TO_4(f, between) __DLGPU_UP_TO_3(f, between) between() f(3)
#define __DLGPU_UP_TO_5(f, between) __DLGPU_UP_TO_4(f, between) between() f(4)
#define __DLGPU_UP_TO_6(f, between) __DLGPU_UP_TO_5(f, between) between() f(5)
#define __DLGPU_UP_TO_7(f, between) __DLGPU_UP_TO_6(f, between) between() f(6)
#define __DLGPU_UP_TO_8(f, between) __DLGPU_UP_TO_7(f, between) between() f(7)
#define __DLGPU_COMMA() ,
#define __DLGPU_NOTHING()
#define __DLGPU_LIST(n, f) __DLGPU_UP_TO_##n(__DLGPU_##f, __DLGPU_COMMA)
#define __DLGPU_EACH(n, f) __DLGPU_UP_TO_##n(__DLGPU_##f, __DLGPU_NOTHING)
#define __DLGPU_CLASS(i) class _T##i
#define __DLGPU_TYPE(i) _T##i
#define __DLGPU_FIELD(i) _T##i __##i; __DLGPU_PART(i, _T##i, __##i)
#define __DLGPU_PARAMETER(i) const _T##i &__given##i
#define __DLGPU_ZERO(i) __##i()
#define __DLGPU_GIVEN(i) __##i(__given##i)
#define __DLGPU_OTHERS(i) __##i(__other.__part(__place<i>()))
#define __DLGPU_EQUAL(i) if (!(__##i == __other.__##i)) return false;
#define __DLGPU_LESS(i) if (__##i < __other.__##i || __other.__##i < __##i) return __##i < __other.__##i;
#define __DLGPU_ASSIGN(i) __##i = __other.__part(__place<i>());
#define __DLGPU_SWAP(i) std::swap __DLGPU_UNEXPANDED(__##i, __other.__##i);
#define __DLGPU_TUPLE(n)                                                                                   \
  template <__DLGPU_LIST(n, CLASS)> struct tuple<__DLGPU_LIST(n, TYPE)> {                                  \
    __DLGPU_EACH(n, FIELD)                                                                                 \
    __device__ constexpr tuple() : __DLGPU_LIST(n, ZERO) {}                                                \
    __device__ constexpr tuple(__DLGPU_LIST(n, PARAMETER)) : __DLGPU_LIST(n, GIVEN) {}                     \
    template <class... _U, enable_if_t<sizeof...(_U) == n, int> = 0>                                       \
    __device__ constexpr tuple(const tuple<_U...> &__other) : __DLGPU_LIST(n, OTHERS) {}                   \
    __DLGPU_FUNCTION tuple &operator=(const tuple &__other) { __DLGPU_EACH(n, ASSIGN) return *this; }      \
    template <class _U> __DLGPU_FUNCTION enable_if_t<tuple_size<_U>::value == n, tuple> &                  \
    operator=(const _U &__other) { __DLGPU_EACH(n, ASSIGN) return *this; }                                 \
    __device__ void swap __DLGPU_UNEXPANDED(tuple &__other) { __DLGPU_EACH(n, SWAP) }                      \
    template <class _U> __DLGPU_FUNCTION bool __equals(const _U &__other) const { __DLGPU_EACH(n, EQUAL) return true; }  \
    template <class _U> __DLGPU_FUNCTION bool __precedes(const _U &__other) const { __DLGPU_EACH(n, LESS) return false; } \
  };
__DLGPU_TUPLE(1) __DLGPU_TUPLE(2) __DLGPU_TUPLE(3) __DLGPU_TUPLE(4)
__DLGPU_TUPLE(5) __DLGPU_TUPLE(6) __DLGPU_TUPLE(7) __DLGPU_TUPLE(8)
template <class... _T, class... _U> __DLGPU_FUNCTION enable_if_t<sizeof...(_T) == sizeof...(_U), bool>
operator==(const tuple<_T...> &__a, const tuple<_U...> &__b) { return __a.__equals(__b); }
template <class... _T, class... _U> __DLGPU_FUNCTION enable_if_t<sizeof...(_T) == sizeof...(_U), bool>
operator<(const tuple<_T...> &__a, const tuple<_U...> &__b) { return __a.__precedes(__b); }
__DLGPU_ORDERED(tuple<_T...>, tuple<_U...>, class... _T, class... _U)
template <class... _T> __device__ void swap __DLGPU_UNEXPANDED(tuple<_T...> &__a, tuple<_T...> &__b) { __a.swap __DLGPU_UNEXPANDED(__b); }
template <class... _T> __device__ constexpr tuple<_T...> make_tuple __DLGPU_UNEXPANDED(_T... __values) { return tuple<_T...>(__values...); }
template <class... _T> __device__ constexpr tuple<_T &...> tie __DLGPU_UNEXPANDED(_T &...__variables) { return tuple<_T &...>(__variables...); }
}

//: dlgpu-tuple tuple
#include <dlgpu-host-streams>
#include <dlgpu-utility>
#include <dlgpu-declare-std-tuples-tuple>

//: dlgpu-host-streams iostream iomanip ios iosfwd istream ostream fstream sstream string string_view
// These and the next two are for host code, but for the headers that they bring along.
#include <dlgpu-implicit>
#include <dlgpu-stdint>

//: dlgpu-host-containers vector list deque queue stack map set unordered_map unordered_set bitset
#include <dlgpu-host-streams>

//: dlgpu-host-others chrono random memory numeric functional iterator stdexcept exception thread mutex
#include <dlgpu-host-streams>

//: dlgpu-declare-math
#pragma once
typedef float float_t;
typedef double double_t;
#ifndef __DLGPU_TRANSLATOR
#include <dlgpu-overloads>
#endif

//: dlgpu-overloads
// The compilers have the math functions themselves. NVRTC has none in std, and none for integers or
// mixed types, which are worked out in double.
#include <dlgpu-traits>
template <class _R, class _T, class _U = _T, class _V = _U> using __dlgpu_if_promoted = std::enable_if_t<
    std::is_arithmetic<_T>::value && std::is_arithmetic<_U>::value && std::is_arithmetic<_V>::value &&
    (std::is_integral<_T>::value || !std::is_same<_T, _U>::value || !std::is_same<_T, _V>::value), _R>;
#define __DLGPU_BOTH(name) namespace std { using ::name; using ::name##f; }
#define __DLGPU_GIVES(_R, name) \
  template <class _T> __device__ __dlgpu_if_promoted<_R, _T> name __DLGPU_UNEXPANDED(_T __x) { return (name)((double)__x); }
#define __DLGPU_1(name) __DLGPU_GIVES(double, name) namespace std { using ::name; using ::name##f; }
#define __DLGPU_2(name)                                                                   \
  template <class _T, class _U> __device__ __dlgpu_if_promoted<double, _T, _U>            \
  name __DLGPU_UNEXPANDED(_T __x, _U __y) { return (name)((double)__x, (double)__y); }    \
  namespace std { using ::name; using ::name##f; }
__DLGPU_1(acos) __DLGPU_1(acosh) __DLGPU_1(asin) __DLGPU_1(asinh) __DLGPU_1(atan) __DLGPU_1(atanh)
__DLGPU_1(cbrt) __DLGPU_1(ceil) __DLGPU_1(cos) __DLGPU_1(cosh) __DLGPU_1(erf) __DLGPU_1(erfc)
__DLGPU_1(exp) __DLGPU_1(exp2) __DLGPU_1(expm1) __DLGPU_1(fabs) __DLGPU_1(floor) __DLGPU_1(lgamma)
__DLGPU_1(log) __DLGPU_1(log10) __DLGPU_1(log1p) __DLGPU_1(log2) __DLGPU_1(logb) __DLGPU_1(nearbyint)
__DLGPU_1(rint) __DLGPU_1(round) __DLGPU_1(sin) __DLGPU_1(sinh) __DLGPU_1(sqrt) __DLGPU_1(tan)
__DLGPU_1(tanh) __DLGPU_1(tgamma) __DLGPU_1(trunc)
__DLGPU_2(atan2) __DLGPU_2(copysign) __DLGPU_2(fdim) __DLGPU_2(fmax) __DLGPU_2(fmin) __DLGPU_2(fmod)
__DLGPU_2(hypot) __DLGPU_2(nextafter) __DLGPU_2(pow) __DLGPU_2(remainder)
__DLGPU_GIVES(bool, isnan) __DLGPU_GIVES(bool, isinf) __DLGPU_GIVES(bool, isfinite) __DLGPU_GIVES(bool, signbit)
__DLGPU_GIVES(long, lrint) __DLGPU_GIVES(long, lround) __DLGPU_GIVES(long long, llrint)
__DLGPU_GIVES(long long, llround) __DLGPU_GIVES(int, ilogb)
template <class _T, class _U, class _V> __device__ __dlgpu_if_promoted<double, _T, _U, _V>
fma __DLGPU_UNEXPANDED(_T __x, _U __y, _V __z) { return (fma)((double)__x, (double)__y, (double)__z); }
template <class _T> __device__ __dlgpu_if_promoted<double, _T> ldexp __DLGPU_UNEXPANDED(_T __x, int __n) { return (ldexp)((double)__x, __n); }
template <class _T> __device__ __dlgpu_if_promoted<double, _T> scalbn __DLGPU_UNEXPANDED(_T __x, int __n) { return (scalbn)((double)__x, __n); }
__DLGPU_BOTH(lrint) __DLGPU_BOTH(lround) __DLGPU_BOTH(llrint) __DLGPU_BOTH(llround) __DLGPU_BOTH(ilogb)
__DLGPU_BOTH(fma) __DLGPU_BOTH(ldexp) __DLGPU_BOTH(scalbn) __DLGPU_BOTH(scalbln) __DLGPU_BOTH(frexp)
__DLGPU_BOTH(modf) __DLGPU_BOTH(remquo) __DLGPU_BOTH(nan)
namespace std { using ::abs; using ::isnan; using ::isinf; using ::isfinite; using ::signbit; }
namespace std { using ::float_t; using ::double_t; }
