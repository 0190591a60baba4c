#include "lang/opencl/words.h"

void dlg_cl_mark_words(dlg_lang_unit *unit) {
  static const char *const spellings[] = {
      [CL_WORD_NONE] = "",
      [CL_WORD_CONST] = "const __const __const__",
      [CL_WORD_VOLATILE] = "volatile __volatile __volatile__",
      [CL_WORD_GLOBAL] = "global __global",
      [CL_WORD_CONSTANT] = "constant __constant",
      [CL_WORD_LOCAL] = "local __local",
      [CL_WORD_RESTRICT] = "restrict __restrict __restrict__",
      [CL_WORD_WRITE_ONLY] = "write_only __write_only",
      [CL_WORD_IDLE] = ("private __private auto register _Noreturn __extension__ read_only "
                        "__read_only"),
      [CL_WORD_TYPEDEF] = "typedef",
      [CL_WORD_STATIC] = "static",
      [CL_WORD_EXTERN] = "extern",
      [CL_WORD_INLINE] = "inline __inline __inline__",
      [CL_WORD_KERNEL] = "kernel __kernel",
      [CL_WORD_ATTRIBUTE] = "__attribute__ __attribute",
      [CL_WORD_ALIGNAS] = "_Alignas",
      [CL_WORD_BASIC_TYPE] = "void bool _Bool char short int long float double signed unsigned",
      [CL_WORD_DEDUCED] = "__auto_type",
      [CL_WORD_RECORD] = "struct union",
      [CL_WORD_ENUM] = "enum",
      [CL_WORD_TYPEOF] = "__typeof __typeof__",
      [CL_WORD_SIZEOF] = "sizeof",
      [CL_WORD_ALIGNOF] = "_Alignof __alignof __alignof__",
      [CL_WORD_VEC_STEP] = "vec_step",
      [CL_WORD_TRUTH] = "true false",
      [CL_WORD_ASSERT] = "_Static_assert",
      [CL_WORD_ASM] = "asm __asm __asm__",
      [CL_WORD_STATEMENT] = "if else switch case default while do for goto continue break return"};
  dlg_mark_words(unit, spellings, DLG_COUNT(spellings));
}
