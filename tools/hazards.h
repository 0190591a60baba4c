/* The kernels that `dlgpu check` runs because real drivers have got them wrong. */
#ifndef HAZARDS_H
#define HAZARDS_H

#include <dlgpu.h>

/* A kernel's one parameter points to this many words, which the launch may use as it likes. */
enum { HAZARD_WORDS = 32000 };

typedef struct {
  const char *name;
  /* The kernel's statements, in what both languages share. They have `words`, the thread's number
   * `t` in its block and `id` in the grid, SHARED, and BARRIER. */
  const char *body;
  size_t blocks, threads;
  /* Whether that word is right, given all the words as they were before the launch. NULL for a
   * kernel that must fail. */
  bool (*is_right)(const uint32_t *before, size_t index, uint32_t word);
  bool is_cuda_only;
  bool may_be_refused; /* it asks for more than some devices have */
} hazard;

/* Ends in one with no name. */
extern const hazard HAZARDS[];

#endif
