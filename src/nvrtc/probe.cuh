#line 1 "dlgpu-probe"
namespace dlgpu_probe {
template <unsigned... Dlg_Codes> struct Dlg_List {};
#ifdef __CUDA_FP16_TYPES_EXIST__
typedef ::__half Dlg_Half; typedef ::__half2 Dlg_Half2;
#else
struct Dlg_Half; struct Dlg_Half2;
#endif
#ifdef __CUDA_BF16_TYPES_EXIST__
typedef ::__nv_bfloat16 Dlg_Bfloat; typedef ::__nv_bfloat162 Dlg_Bfloat2;
#else
struct Dlg_Bfloat; struct Dlg_Bfloat2;
#endif
template <class Dlg_T> __attribute__((device)) char (&Dlg_align(int))[alignof(Dlg_T)];
template <class Dlg_T> __attribute__((device)) char (&Dlg_align(...))[1];
template <class Dlg_T, class... Dlg_A> struct Dlg_Find { enum { Dlg_value = 0 }; };
template <class Dlg_T, class Dlg_U, class... Dlg_A> struct Dlg_Find<Dlg_T, Dlg_U, Dlg_A...>
  : Dlg_Find<Dlg_T, Dlg_A...> {};
template <class Dlg_T, class... Dlg_A> struct Dlg_Find<Dlg_T, Dlg_T, Dlg_A...> {
  enum { Dlg_value = sizeof...(Dlg_A) + 1 }; };
template <class... Dlg_A> struct Dlg_Among : Dlg_Find<const volatile Dlg_A...> {};
template <class Dlg_T> struct Dlg_Pointee : Dlg_Among<Dlg_T, float, double, int, unsigned, long,
  unsigned long, long long, unsigned long long, short, unsigned short, char, signed char,
  unsigned char, bool, Dlg_Half, Dlg_Half2, Dlg_Bfloat, Dlg_Bfloat2, ::float2, ::float3,
  ::float4, ::double2, ::int2, ::int3, ::int4, ::uint2, ::uint3, ::uint4, ::uchar4> {};
template <class Dlg_T, bool = __is_enum(Dlg_T)> struct Dlg_Code {
  enum { Dlg_value = sizeof(Dlg_T) * 16 + 7 }; };
template <class Dlg_T> struct Dlg_Code<Dlg_T, true> : Dlg_Code<__underlying_type(Dlg_T)> {};
template <class Dlg_T> struct Dlg_Code<Dlg_T *, false> {
  enum { Dlg_value = sizeof(Dlg_align<Dlg_T>(0)) * 16 + 1 + Dlg_Pointee<Dlg_T>::Dlg_value * 0x1000000 }; };
// A pointer to a function is no memory, so only its size is told.
template <class Dlg_T, class... Dlg_A> struct Dlg_Code<Dlg_T (*)(Dlg_A...), false> {
  enum { Dlg_value = sizeof(void *) * 16 }; };
#define DLG_KIND(T, K) template <> struct Dlg_Code<T, false> { \
  enum { Dlg_value = sizeof(T) * 16 + (K) }; };
#define DLG_INTEGER(T) DLG_KIND(signed T, 3) DLG_KIND(unsigned T, 4)
DLG_INTEGER(char) DLG_INTEGER(short) DLG_INTEGER(int) DLG_INTEGER(long)
DLG_INTEGER(long long) DLG_KIND(char, (char)-1 > 0 ? 4 : 3)
DLG_KIND(float, 5) DLG_KIND(double, 5) DLG_KIND(bool, 6)
template <class Dlg_F> struct Dlg_Of { typedef Dlg_List<> Dlg_type; };
template <class... Dlg_A> struct Dlg_Of<void (*)(Dlg_A...)> {
  typedef Dlg_List<Dlg_Code<Dlg_A>::Dlg_value...> Dlg_type; };
template <class Dlg_L> __attribute__((global)) void Dlg_ask() {}
}
