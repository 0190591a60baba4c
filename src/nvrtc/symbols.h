/* Every NVRTC function that we call. All return an nvrtcResult. Included with REQUIRED and OPTIONAL
 * defined. The optional ones came with 11.1 and 11.2. */
/* clang-format off */
REQUIRED(nvrtcVersion, int *major, int *minor)
OPTIONAL(nvrtcGetNumSupportedArchs, int *count)
OPTIONAL(nvrtcGetSupportedArchs, int *archs)
REQUIRED(nvrtcCreateProgram, nvrtcProgram *program, const char *text, const char *name, int count, const char *const *headers, const char *const *names)
REQUIRED(nvrtcDestroyProgram, nvrtcProgram *program)
REQUIRED(nvrtcAddNameExpression, nvrtcProgram program, const char *expression)
REQUIRED(nvrtcCompileProgram, nvrtcProgram program, int count, const char *const *options)
REQUIRED(nvrtcGetLoweredName, nvrtcProgram program, const char *expression, const char **lowered)
REQUIRED(nvrtcGetProgramLogSize, nvrtcProgram program, size_t *size)
REQUIRED(nvrtcGetProgramLog, nvrtcProgram program, char *log)
REQUIRED(nvrtcGetPTXSize, nvrtcProgram program, size_t *size)
REQUIRED(nvrtcGetPTX, nvrtcProgram program, char *ptx)
OPTIONAL(nvrtcGetCUBINSize, nvrtcProgram program, size_t *size)
OPTIONAL(nvrtcGetCUBIN, nvrtcProgram program, char *cubin)
/* clang-format on */
