/* The compiler's own test for features would bring a constructor into the library. */
#include "base/processor.h"

#include "base/common.h"

#include <string.h>

#ifdef __x86_64__
#include <cpuid.h>
#include <emmintrin.h>
#include <stdatomic.h>

static size_t ask_processor(void) {
  enum { AVX_REGISTERS = 0x6, AVX512_REGISTERS = 0xe6, BASICS = bit_OSXSAVE | bit_AVX | bit_FMA };
  unsigned eax, ebx, ecx, edx, saved;
  if (!__get_cpuid(1, &eax, &ebx, &ecx, &edx) || (ecx & BASICS) != BASICS) return 16;
  /* Registers are of use only if the system saves them. */
  __asm__ volatile("xgetbv" : "=a"(saved), "=d"(edx) : "c"(0));
  if ((saved & AVX_REGISTERS) != AVX_REGISTERS ||
      !__get_cpuid_count(7, 0, &eax, &ebx, &ecx, &edx) || !(ebx & bit_AVX2))
    return 16;
  return ebx & bit_AVX512F && (saved & AVX512_REGISTERS) == AVX512_REGISTERS ? 64 : 32;
}

/* Asking takes many microseconds in a virtual machine. */
size_t dlg_vector_bytes(void) {
  static atomic_size_t known;
  if (!atomic_load(&known)) atomic_store(&known, ask_processor());
  return atomic_load(&known);
}

void dlg_copy_past_caches(char *to, const char *from, size_t size) {
  size_t done = dlg_min(-(uintptr_t)to % sizeof(__m128i), size);
  memcpy(to, from, done);
  for (; done + sizeof(__m128i) <= size; done += sizeof(__m128i))
    _mm_stream_si128((__m128i *)(to + done), _mm_loadu_si128((const __m128i *)(from + done)));
  memcpy(to + done, from + done, size - done);
  _mm_sfence(); /* or a later store could overtake these */
}
#else
size_t dlg_vector_bytes(void) {
  return 16;
}

void dlg_copy_past_caches(char *to, const char *from, size_t size) {
  memcpy(to, from, size);
}
#endif
