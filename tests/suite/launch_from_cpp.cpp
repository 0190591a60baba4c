#include "launch_cases.h"

dlgpu_status launch_from_cpp(launch_case which, dlgpu_stream *on, dlgpu_kernel *kernel,
                             dlgpu_mem out, int *evaluations) {
  return launch_case_on(which, on, kernel, out, evaluations);
}
