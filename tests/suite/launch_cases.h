/* Uses of DLGPU_LAUNCH that are compiled twice: as C and as C++. */
#ifndef LAUNCH_CASES_H
#define LAUNCH_CASES_H

#include <dlgpu.h>

typedef enum launch_case { NO_ARGUMENTS, MOST_ARGUMENTS, EVERY_TYPE, POINTERS } launch_case;
enum { MOST_EVALUATIONS = 3 + 32 };

#ifdef __cplusplus
extern "C"
#endif
    dlgpu_status
    launch_from_cpp(launch_case which, dlgpu_stream *on, dlgpu_kernel *kernel, dlgpu_mem out,
                    int *evaluations);

#define COUNTED(index, value) (evaluations[index]++, value)
#define NUMBER(n) COUNTED((n) + 3, n)
#define FIVE_FROM(n) NUMBER(n), NUMBER((n) + 1), NUMBER((n) + 2), NUMBER((n) + 3), NUMBER((n) + 4)

/* evaluations[i] counts the evaluations of the macro's operand i. */
static inline dlgpu_status launch_case_on(launch_case which, dlgpu_stream *on, dlgpu_kernel *kernel,
                                          dlgpu_mem out, int *evaluations) {
  const dlgpu_dims one = dlgpu_exactly(1, 1, 1);
  if (which == NO_ARGUMENTS)
    return DLGPU_LAUNCH(COUNTED(0, on), COUNTED(1, kernel), COUNTED(2, one));
  if (which == MOST_ARGUMENTS)
    return DLGPU_LAUNCH(COUNTED(0, on), COUNTED(1, kernel), COUNTED(2, one), COUNTED(3, out),
                        FIVE_FROM(1), FIVE_FROM(6), FIVE_FROM(11), FIVE_FROM(16), FIVE_FROM(21),
                        FIVE_FROM(26), NUMBER(31));
  if (which == POINTERS) {
    const dlgpu_array ints = {out, DLGPU_I32, 3};
#ifdef __cplusplus
    return DLGPU_LAUNCH(on, kernel, one, ints, NULL, nullptr);
#else
    return DLGPU_LAUNCH(on, kernel, one, ints, NULL, (void *)0);
#endif
  }
  const volatile int qualified = -7;
  return DLGPU_LAUNCH(on, kernel, one, out, (bool)1, (char)2, (signed char)-3, (unsigned char)204,
                      (short)-5, (unsigned short)60006, qualified, 8U, -9L, 10UL, -11LL, 12ULL,
                      13.5F, 14.25, which, DLGPU_ARG(16));
}

#endif
