/* The keywords of OpenCL C, as kept in dlg_spelling.word. */
#ifndef DLG_OPENCL_WORDS_H
#define DLG_OPENCL_WORDS_H

#include "lang/pp/token.h"

typedef enum cl_word {
  CL_WORD_NONE,
  /* A declaration can start with any from here... */
  CL_WORD_CONST,
  CL_WORD_VOLATILE,
  CL_WORD_GLOBAL,
  CL_WORD_CONSTANT,
  CL_WORD_LOCAL,
  CL_WORD_RESTRICT,
  CL_WORD_WRITE_ONLY,
  CL_WORD_IDLE, /* means nothing to CUDA: __private, register... */
  CL_WORD_TYPEDEF,
  CL_WORD_STATIC,
  CL_WORD_EXTERN,
  CL_WORD_INLINE,
  CL_WORD_KERNEL,
  CL_WORD_ATTRIBUTE,
  CL_WORD_ALIGNAS,
  CL_WORD_BASIC_TYPE,
  CL_WORD_DEDUCED,
  CL_WORD_RECORD,
  CL_WORD_ENUM,
  CL_WORD_TYPEOF,
  /* ...to here. */
  CL_WORD_SIZEOF,
  CL_WORD_ALIGNOF,
  CL_WORD_VEC_STEP,
  CL_WORD_TRUTH,
  CL_WORD_ASSERT,
  CL_WORD_ASM,
  CL_WORD_STATEMENT
} cl_word;

void dlg_cl_mark_words(dlg_lang_unit *unit);

static inline cl_word cl_word_of(const dlg_token *token) {
  return (cl_word)token->symbol->word;
}

#endif
