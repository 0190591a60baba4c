/* What the tests of the CUDA translator's passes share. They look at its text and its verdicts;
 * tests/translated runs what it writes. */
#ifndef CUDA_H
#define CUDA_H

#include "../support.h"

/* A source whose kernel `k` has these statements, and two pointers and an integer to use. */
#define KERNEL(body) "__global__ void k(int *o, float *f, int n) { int t = threadIdx.x; " body " }"

typedef const char *const pair[2];

dlg_lang_input cuda_input(const char *text);
dlgpu_status translate(const char *text, const char *const *instances, dlg_translation *out);
/* Of a source whose kernels must all translate. */
const char *text_of(const char *source);
/* Why the source's last kernel is refused, which it must be. */
const char *refusal_of(const char *source);
size_t count_of(const char *text, const char *part);

/* Each pair is a source, and a part of what `outcome` gives for it. */
void assert_pairs(const char *(*outcome)(const char *source), const pair *pairs, size_t count);
#define ASSERT_TEXTS(pairs) assert_pairs(text_of, pairs, DLG_COUNT(pairs))
#define ASSERT_REFUSALS(pairs) assert_pairs(refusal_of, pairs, DLG_COUNT(pairs))

#endif
