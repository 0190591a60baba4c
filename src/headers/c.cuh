// The headers of C. __DLGPU_TRANSLATOR is defined where the translator reads them, and not NVRTC. It
// reads the dlgpu-declare- sections by itself, so only those may declare anything for it.

//: dlgpu-predefined
// What nvcc has from its host's compiler, and NVRTC lacks. Every program starts with this.
#pragma once
#ifndef __BYTE_ORDER__
#define __ORDER_LITTLE_ENDIAN__ 1234
#define __ORDER_BIG_ENDIAN__ 4321
#define __ORDER_PDP_ENDIAN__ 3412
#define __BYTE_ORDER__ __ORDER_LITTLE_ENDIAN__
#define __FLOAT_WORD_ORDER__ __ORDER_LITTLE_ENDIAN__
#endif
#ifndef __SIZEOF_POINTER__
#define __CHAR_BIT__ 8
#define __SIZEOF_SHORT__ 2
#define __SIZEOF_INT__ 4
#define __SIZEOF_LONG_LONG__ 8
#define __SIZEOF_FLOAT__ 4
#define __SIZEOF_DOUBLE__ 8
#define __SIZEOF_POINTER__ 8
#define __SIZEOF_SIZE_T__ 8
#define __SIZEOF_PTRDIFF_T__ 8
#define __SCHAR_MAX__ 0x7f
#define __SHRT_MAX__ 0x7fff
#define __INT_MAX__ 0x7fffffff
#define __LONG_LONG_MAX__ 0x7fffffffffffffffLL
#endif
// A long has 32 bits where NVRTC runs on Windows.
#ifdef __LP64__
#define _LP64 1
#define __WORDSIZE 64
#define __SIZEOF_LONG__ 8
#define __LONG_MAX__ 0x7fffffffffffffffL
#define __DLGPU_INT64 long
#define __DLGPU_C64(x) x##L
#define __DLGPU_FORMAT64 "l"
#else
#define __SIZEOF_LONG__ 4
#define __LONG_MAX__ 0x7fffffffL
#define __DLGPU_INT64 long long
#define __DLGPU_C64(x) x##LL
#define __DLGPU_FORMAT64 "ll"
#endif
// Between a function's name and its bracket, this keeps a program's macro of that name away.
#define __DLGPU_UNEXPANDED
#ifndef __DLGPU_TRANSLATOR
#include <dlgpu-failure>
// NVRTC lacks this extension, so a program that fails for that gets it. It takes only an expression.
#ifdef __DLGPU_TYPEOF
template <class _T> struct __dlgpu_typeof { typedef _T type; };
template <class _T> struct __dlgpu_typeof<_T &> { typedef _T type; };
template <class _T> struct __dlgpu_typeof<_T &&> { typedef _T type; };
#define __typeof__(...) typename __dlgpu_typeof<decltype(__VA_ARGS__)>::type
#define __typeof(...) __typeof__(__VA_ARGS__)
#endif
// See std::min. The number is that of "extern declaration ... is treated as a static definition".
#if defined __NVCC_DIAG_PRAGMA_SUPPORT__ && !defined __DLGPU_CONSTANTS_BY_VALUE && !defined __DLGPU_INTEGERS_BY_VALUE
#pragma nv_diag_error 20044
#define __DLGPU_INTEGERS_BY_REFERENCE
#endif
// Only a newer NVRTC can make a constant of the bits.
#ifdef __has_builtin
#if __has_builtin(__builtin_bit_cast)
#define __dlgpu_float(bits) __builtin_bit_cast(float, bits)
#endif
#endif
#ifndef __dlgpu_float
#define __dlgpu_float(bits) __int_as_float(bits)
#endif
#endif

//: dlgpu-start
// A system header may define again what the program or the toolkit has defined, and the toolkit may
// do so later. NVRTC reads this before each.
#include <dlgpu-predefined>
#ifdef __NVCC_DIAG_PRAGMA_SUPPORT__
#pragma nv_diag_suppress 47
#endif

//: dlgpu-implicit
// What nvcc includes before every file.
#include <dlgpu-endian>
#include <dlgpu-limits>
#include <dlgpu-math>
#include <dlgpu-stdio>
#include <dlgpu-stdlib>
#include <dlgpu-string>
#include <dlgpu-time>
#include <dlgpu-declare-std-limits>
#include <dlgpu-declare-std-utilities>

//: dlgpu-assert assert.h cassert
#undef assert
#ifdef NDEBUG
#define assert(x) ((void)0)
#else
#define assert(x) __DLGPU_ASSERT((x), #x)
#endif

//: dlgpu-declare-sizes
#pragma once
typedef decltype(sizeof 0) size_t;
typedef decltype((char *)0 - (char *)0) ptrdiff_t;
typedef decltype(nullptr) nullptr_t;
struct alignas(16) max_align_t { char __bytes[32]; };
#ifndef __DLGPU_TRANSLATOR
namespace std { using ::size_t; using ::ptrdiff_t; using ::nullptr_t; using ::max_align_t; }
#endif

//: dlgpu-stddef stddef.h cstddef
#pragma once
#include <dlgpu-declare-sizes>
#ifndef offsetof
#define offsetof(type, member) ((size_t)__INTADDR__(&((type *)0)->member))
#endif

//: dlgpu-declare-system-types
#pragma once
#define __DLGPU_HAS_INTEGERS
typedef signed char int8_t, __int8_t;
typedef short int16_t, __int16_t;
typedef int int32_t, __int32_t, pid_t;
typedef __DLGPU_INT64 int64_t, __int64_t, ssize_t, off_t;
#ifdef __DLGPU_TRANSLATOR
typedef long time_t;
#else
typedef long long time_t; // as the toolkit has it for NVRTC
#endif
typedef unsigned char u_int8_t, __uint8_t, u_char;
typedef unsigned short u_int16_t, __uint16_t, u_short, ushort;
typedef unsigned u_int32_t, __uint32_t, u_int, uint, mode_t;
typedef unsigned __DLGPU_INT64 u_int64_t, __uint64_t;
typedef unsigned long u_long, ulong;

//: dlgpu-system sys/types.h
#include <dlgpu-stddef>
#include <dlgpu-declare-system-types>

//: dlgpu-declare-integers
#pragma once
typedef signed char int_least8_t, int_fast8_t;
typedef short int_least16_t;
typedef int int_least32_t;
typedef __DLGPU_INT64 int_least64_t, int_fast16_t, int_fast32_t, int_fast64_t, intptr_t, intmax_t;
typedef unsigned char uint8_t, uint_least8_t, uint_fast8_t;
typedef unsigned short uint16_t, uint_least16_t;
typedef unsigned uint32_t, uint_least32_t;
typedef unsigned __DLGPU_INT64 uint64_t, uint_least64_t, uint_fast16_t, uint_fast32_t,
    uint_fast64_t, uintptr_t, uintmax_t;
#define __DLGPU_USE(name) using ::int##name##_t; using ::uint##name##_t;
#define __DLGPU_USE_WIDTH(n) __DLGPU_USE(n) __DLGPU_USE(_least##n) __DLGPU_USE(_fast##n)
#define __DLGPU_USE_INTEGERS                                                             \
  __DLGPU_USE_WIDTH(8) __DLGPU_USE_WIDTH(16) __DLGPU_USE_WIDTH(32) __DLGPU_USE_WIDTH(64) \
  __DLGPU_USE(ptr) __DLGPU_USE(max)
namespace std { __DLGPU_USE_INTEGERS }

//: dlgpu-stdint stdint.h cstdint
#pragma once
#include <dlgpu-system>
#include <dlgpu-declare-integers>
#define INT8_C(x) x
#define UINT8_C(x) x
#define INT8_MAX 127
#define INT8_MIN (-127 - 1)
#define UINT8_MAX 255
#define INT16_C(x) x
#define UINT16_C(x) x
#define INT16_MAX 32767
#define INT16_MIN (-32767 - 1)
#define UINT16_MAX 65535
#define INT32_C(x) x
#define UINT32_C(x) x##U
#define INT32_MAX 2147483647
#define INT32_MIN (-2147483647 - 1)
#define UINT32_MAX 4294967295U
#define INT64_C(x) __DLGPU_C64(x)
#define UINT64_C(x) __DLGPU_C64(x##U)
#define INT64_MAX INT64_C(9223372036854775807)
#define INT64_MIN (-INT64_MAX - 1)
#define UINT64_MAX UINT64_C(18446744073709551615)
#define INTMAX_C(x) INT64_C(x)
#define UINTMAX_C(x) UINT64_C(x)
#define INT_LEAST8_MAX INT8_MAX
#define INT_LEAST8_MIN INT8_MIN
#define UINT_LEAST8_MAX UINT8_MAX
#define INT_LEAST16_MAX INT16_MAX
#define INT_LEAST16_MIN INT16_MIN
#define UINT_LEAST16_MAX UINT16_MAX
#define INT_LEAST32_MAX INT32_MAX
#define INT_LEAST32_MIN INT32_MIN
#define UINT_LEAST32_MAX UINT32_MAX
#define INT_LEAST64_MAX INT64_MAX
#define INT_LEAST64_MIN INT64_MIN
#define UINT_LEAST64_MAX UINT64_MAX
#define INT_FAST8_MAX INT8_MAX
#define INT_FAST8_MIN INT8_MIN
#define UINT_FAST8_MAX UINT8_MAX
#define INT_FAST16_MAX INT64_MAX
#define INT_FAST16_MIN INT64_MIN
#define UINT_FAST16_MAX UINT64_MAX
#define INT_FAST32_MAX INT64_MAX
#define INT_FAST32_MIN INT64_MIN
#define UINT_FAST32_MAX UINT64_MAX
#define INT_FAST64_MAX INT64_MAX
#define INT_FAST64_MIN INT64_MIN
#define UINT_FAST64_MAX UINT64_MAX
#define INTPTR_MAX INT64_MAX
#define INTPTR_MIN INT64_MIN
#define UINTPTR_MAX UINT64_MAX
#define INTMAX_MAX INT64_MAX
#define INTMAX_MIN INT64_MIN
#define UINTMAX_MAX UINT64_MAX
#define PTRDIFF_MAX INT64_MAX
#define PTRDIFF_MIN INT64_MIN
#define SIZE_MAX UINT64_MAX
#define SIG_ATOMIC_MAX INT32_MAX
#define SIG_ATOMIC_MIN INT32_MIN
#define WINT_MAX UINT32_MAX
#define WINT_MIN 0U
#define WCHAR_MAX INT32_MAX
#define WCHAR_MIN INT32_MIN

//: dlgpu-inttypes inttypes.h cinttypes
#pragma once
#include <dlgpu-stdint>
#define PRId8 "d"
#define PRIi8 "i"
#define PRIo8 "o"
#define PRIu8 "u"
#define PRIx8 "x"
#define PRIX8 "X"
#define PRId16 "d"
#define PRIi16 "i"
#define PRIo16 "o"
#define PRIu16 "u"
#define PRIx16 "x"
#define PRIX16 "X"
#define PRId32 "d"
#define PRIi32 "i"
#define PRIo32 "o"
#define PRIu32 "u"
#define PRIx32 "x"
#define PRIX32 "X"
#define PRId64 __DLGPU_FORMAT64 "d"
#define PRIi64 __DLGPU_FORMAT64 "i"
#define PRIo64 __DLGPU_FORMAT64 "o"
#define PRIu64 __DLGPU_FORMAT64 "u"
#define PRIx64 __DLGPU_FORMAT64 "x"
#define PRIX64 __DLGPU_FORMAT64 "X"
#define PRIdLEAST8 "d"
#define PRIiLEAST8 "i"
#define PRIoLEAST8 "o"
#define PRIuLEAST8 "u"
#define PRIxLEAST8 "x"
#define PRIXLEAST8 "X"
#define PRIdLEAST16 "d"
#define PRIiLEAST16 "i"
#define PRIoLEAST16 "o"
#define PRIuLEAST16 "u"
#define PRIxLEAST16 "x"
#define PRIXLEAST16 "X"
#define PRIdLEAST32 "d"
#define PRIiLEAST32 "i"
#define PRIoLEAST32 "o"
#define PRIuLEAST32 "u"
#define PRIxLEAST32 "x"
#define PRIXLEAST32 "X"
#define PRIdLEAST64 __DLGPU_FORMAT64 "d"
#define PRIiLEAST64 __DLGPU_FORMAT64 "i"
#define PRIoLEAST64 __DLGPU_FORMAT64 "o"
#define PRIuLEAST64 __DLGPU_FORMAT64 "u"
#define PRIxLEAST64 __DLGPU_FORMAT64 "x"
#define PRIXLEAST64 __DLGPU_FORMAT64 "X"
#define PRIdFAST8 "d"
#define PRIiFAST8 "i"
#define PRIoFAST8 "o"
#define PRIuFAST8 "u"
#define PRIxFAST8 "x"
#define PRIXFAST8 "X"
#define PRIdFAST16 __DLGPU_FORMAT64 "d"
#define PRIiFAST16 __DLGPU_FORMAT64 "i"
#define PRIoFAST16 __DLGPU_FORMAT64 "o"
#define PRIuFAST16 __DLGPU_FORMAT64 "u"
#define PRIxFAST16 __DLGPU_FORMAT64 "x"
#define PRIXFAST16 __DLGPU_FORMAT64 "X"
#define PRIdFAST32 __DLGPU_FORMAT64 "d"
#define PRIiFAST32 __DLGPU_FORMAT64 "i"
#define PRIoFAST32 __DLGPU_FORMAT64 "o"
#define PRIuFAST32 __DLGPU_FORMAT64 "u"
#define PRIxFAST32 __DLGPU_FORMAT64 "x"
#define PRIXFAST32 __DLGPU_FORMAT64 "X"
#define PRIdFAST64 __DLGPU_FORMAT64 "d"
#define PRIiFAST64 __DLGPU_FORMAT64 "i"
#define PRIoFAST64 __DLGPU_FORMAT64 "o"
#define PRIuFAST64 __DLGPU_FORMAT64 "u"
#define PRIxFAST64 __DLGPU_FORMAT64 "x"
#define PRIXFAST64 __DLGPU_FORMAT64 "X"
#define PRIdPTR __DLGPU_FORMAT64 "d"
#define PRIiPTR __DLGPU_FORMAT64 "i"
#define PRIoPTR __DLGPU_FORMAT64 "o"
#define PRIuPTR __DLGPU_FORMAT64 "u"
#define PRIxPTR __DLGPU_FORMAT64 "x"
#define PRIXPTR __DLGPU_FORMAT64 "X"
#define PRIdMAX __DLGPU_FORMAT64 "d"
#define PRIiMAX __DLGPU_FORMAT64 "i"
#define PRIoMAX __DLGPU_FORMAT64 "o"
#define PRIuMAX __DLGPU_FORMAT64 "u"
#define PRIxMAX __DLGPU_FORMAT64 "x"
#define PRIXMAX __DLGPU_FORMAT64 "X"

//: dlgpu-limits limits.h climits
#pragma once
#define CHAR_BIT 8
#define SCHAR_MAX 127
#define SCHAR_MIN (-128)
#define UCHAR_MAX 255
#define CHAR_MAX ('\377' < 0 ? 127 : 255)
#define CHAR_MIN ('\377' < 0 ? -128 : 0)
#define SHRT_MAX 32767
#define SHRT_MIN (-32768)
#define USHRT_MAX 65535
#define INT_MAX 2147483647
#define INT_MIN (-2147483647 - 1)
#define UINT_MAX 4294967295U
#define LONG_MAX __LONG_MAX__
#define LONG_MIN (-__LONG_MAX__ - 1)
#define ULONG_MAX (2UL * __LONG_MAX__ + 1)
#define LLONG_MAX 9223372036854775807LL
#define LLONG_MIN (-9223372036854775807LL - 1)
#define ULLONG_MAX 18446744073709551615ULL
#define LONG_LONG_MAX 9223372036854775807LL
#define LONG_LONG_MIN (-9223372036854775807LL - 1)
#define ULONG_LONG_MAX 18446744073709551615ULL
#define SSIZE_MAX __DLGPU_C64(9223372036854775807)
#define WORD_BIT 32
#define LONG_BIT (8 * __SIZEOF_LONG__)
#define MB_LEN_MAX 16

//: dlgpu-float float.h cfloat
#pragma once
#define FLT_RADIX 2
#define FLT_ROUNDS 1
#define FLT_EVAL_METHOD 0
#define DECIMAL_DIG 21
#define FLT_MANT_DIG 24
#define FLT_DIG 6
#define FLT_DECIMAL_DIG 9
#define FLT_MIN_EXP (-125)
#define FLT_MAX_EXP 128
#define FLT_MIN_10_EXP (-37)
#define FLT_MAX_10_EXP 38
#define FLT_MAX 3.40282347e+38f
#define FLT_MIN 1.17549435e-38f
#define FLT_EPSILON 1.19209290e-07f
#define FLT_TRUE_MIN 1.40129846e-45f
#define FLT_HAS_SUBNORM 1
#define DBL_MANT_DIG 53
#define DBL_DIG 15
#define DBL_DECIMAL_DIG 17
#define DBL_MIN_EXP (-1021)
#define DBL_MAX_EXP 1024
#define DBL_MIN_10_EXP (-307)
#define DBL_MAX_10_EXP 308
#define DBL_MAX 1.7976931348623157e+308
#define DBL_MIN 2.2250738585072014e-308
#define DBL_EPSILON 2.2204460492503131e-16
#define DBL_TRUE_MIN 4.9406564584124654e-324
#define DBL_HAS_SUBNORM 1
#define LDBL_MANT_DIG 64
#define LDBL_DIG 18
#define LDBL_MIN_EXP (-16381)
#define LDBL_MAX_EXP 16384

//: dlgpu-math math.h cmath
#pragma once
#include <dlgpu-system>
#include <dlgpu-declare-math>
#define INFINITY __dlgpu_float(0x7f800000)
#define NAN __dlgpu_float(0x7fc00000)
#define HUGE_VALF __dlgpu_float(0x7f800000)
#define HUGE_VAL ((double)__dlgpu_float(0x7f800000))
#define MAXFLOAT 3.40282347e+38f
#define FP_NAN 0
#define FP_INFINITE 1
#define FP_ZERO 2
#define FP_SUBNORMAL 3
#define FP_NORMAL 4
#define FP_ILOGB0 (-2147483647 - 1)
#define FP_ILOGBNAN (-2147483647 - 1)
#define M_E 2.71828182845904523536
#define M_LOG2E 1.44269504088896340736
#define M_LOG10E 0.434294481903251827651
#define M_LN2 0.693147180559945309417
#define M_LN10 2.30258509299404568402
#define M_PI 3.14159265358979323846
#define M_PI_2 1.57079632679489661923
#define M_PI_4 0.785398163397448309616
#define M_1_PI 0.318309886183790671538
#define M_2_PI 0.636619772367581343076
#define M_2_SQRTPI 1.12837916709551257390
#define M_SQRT2 1.41421356237309504880
#define M_SQRT1_2 0.707106781186547524401
#define M_Ef 2.71828182845904523536f
#define M_LOG2Ef 1.44269504088896340736f
#define M_LOG10Ef 0.434294481903251827651f
#define M_LN2f 0.693147180559945309417f
#define M_LN10f 2.30258509299404568402f
#define M_PIf 3.14159265358979323846f
#define M_PI_2f 1.57079632679489661923f
#define M_PI_4f 0.785398163397448309616f
#define M_1_PIf 0.318309886183790671538f
#define M_2_PIf 0.636619772367581343076f
#define M_2_SQRTPIf 1.12837916709551257390f
#define M_SQRT2f 1.41421356237309504880f
#define M_SQRT1_2f 0.707106781186547524401f

//: dlgpu-stdlib stdlib.h cstdlib malloc.h
#pragma once
#include <dlgpu-system>
#define RAND_MAX 2147483647
#define EXIT_SUCCESS 0
#define EXIT_FAILURE 1
#ifndef __DLGPU_TRANSLATOR
namespace std { using ::abs; using ::labs; using ::llabs; using ::malloc; using ::free; }
#endif

//: dlgpu-stdio stdio.h cstdio
#pragma once
#include <dlgpu-stddef>
#define EOF (-1)
#define BUFSIZ 8192
#define FILENAME_MAX 4096
#define SEEK_SET 0
#define SEEK_CUR 1
#define SEEK_END 2
#ifndef __DLGPU_TRANSLATOR
typedef struct _IO_FILE FILE;
namespace std { using ::FILE; using ::printf; }
#endif

//: dlgpu-string string.h cstring strings.h memory.h
#pragma once
#include <dlgpu-stddef>
#ifndef __DLGPU_TRANSLATOR
namespace std { using ::memcpy; using ::memset; }
#endif

//: dlgpu-time time.h ctime sys/time.h
#pragma once
#include <dlgpu-system>
#define CLOCKS_PER_SEC 1000000L
#ifndef __DLGPU_TRANSLATOR
namespace std { using ::clock_t; using ::time_t; using ::clock; }
#endif

//: dlgpu-endian endian.h
#pragma once
#define __LITTLE_ENDIAN 1234
#define __BIG_ENDIAN 4321
#define __PDP_ENDIAN 3412
#define __BYTE_ORDER 1234
#define __FLOAT_WORD_ORDER 1234
#define LITTLE_ENDIAN 1234
#define BIG_ENDIAN 4321
#define PDP_ENDIAN 3412
#define BYTE_ORDER 1234
#define htole16(x) ((unsigned short)(x))
#define htole32(x) ((unsigned)(x))
#define htole64(x) ((unsigned __DLGPU_INT64)(x))
#define le16toh(x) htole16(x)
#define le32toh(x) htole32(x)
#define le64toh(x) htole64(x)

//: dlgpu-errno errno.h cerrno
#pragma once
#define ENOMEM 12
#define EINVAL 22
#define EDOM 33
#define ERANGE 34
#define EILSEQ 84

//: dlgpu-stdbool stdbool.h cstdbool
#pragma once
#define _Bool bool
#define __bool_true_false_are_defined 1

//: dlgpu-stdalign stdalign.h cstdalign
#pragma once
#define __alignas_is_defined 1
#define __alignof_is_defined 1

//: dlgpu-unistd unistd.h
#pragma once
#include <dlgpu-system>
#define _POSIX_VERSION 200809L

//: dlgpu-host-c ctype.h cctype stdarg.h cstdarg iso646.h ciso646 locale.h clocale getopt.h
// A kernel can use nothing of these but what the language has without them.
#include <dlgpu-stddef>
