/* A stand-in for NVRTC, of any version and range of cards, for the tests of how one is found and
 * chosen. Whatever the source, it writes the same PTX, by default with no kernel in it. */
#include "fake/common/common.h"
#include "nvrtc/types.h"

#include <locale.h>

#define REQUIRED(name, ...)                    \
  static nvrtcResult fake_##name(__VA_ARGS__); \
  FAKE_EXPORT(&fake_nvrtc, name)
#define OPTIONAL REQUIRED
#include "nvrtc/symbols.h"

#define ENTER()            \
  FAKE_ENTER(&fake_nvrtc); \
  if (fault) return (nvrtcResult)fault

#define INVALID_OPTION ((nvrtcResult)5)
#define NAME_EXPRESSION_NOT_VALID ((nvrtcResult)10)

struct _nvrtcProgram {
  char ptx[2048];
};

static const int ARCHS[] = {35, 50, 52, 60, 61, 70, 75, 80, 86, 89, 90, 100, 120};
enum { ARCH_COUNT = sizeof ARCHS / sizeof *ARCHS };

static int list_archs(int *archs) {
  int count = 0;
  for (int i = 0; i < ARCH_COUNT; i++)
    if (ARCHS[i] >= fake_nvrtc.oldest_arch && ARCHS[i] <= fake_nvrtc.newest_arch)
      archs[count++] = ARCHS[i];
  return count;
}

static bool knows_arch(long arch) {
  int archs[ARCH_COUNT];
  for (int i = list_archs(archs); i--;)
    if (archs[i] == arch) return true;
  return false;
}

static nvrtcResult fake_nvrtcVersion(int *major, int *minor) {
  ENTER();
  *major = fake_nvrtc.version / 1000;
  *minor = fake_nvrtc.version % 1000 / 10;
  FAKE_TELL(&fake_nvrtc, 0, major, sizeof *major);
  return NVRTC_SUCCESS;
}

static nvrtcResult fake_nvrtcGetNumSupportedArchs(int *count) {
  ENTER();
  *count = list_archs((int[ARCH_COUNT]){0});
  FAKE_TELL(&fake_nvrtc, 0, count, sizeof *count);
  return NVRTC_SUCCESS;
}

static nvrtcResult fake_nvrtcGetSupportedArchs(int *archs) {
  ENTER();
  list_archs(archs);
  return NVRTC_SUCCESS;
}

static nvrtcResult fake_nvrtcCreateProgram(nvrtcProgram *program, const char *text,
                                           const char *name, int count, const char *const *headers,
                                           const char *const *names) {
  ENTER();
  (void)text, (void)name, (void)count, (void)headers, (void)names;
  *program = fake_keep(sizeof **program);
  fake_nvrtc.state->live[FAKE_PROGRAM]++;
  return NVRTC_SUCCESS;
}

static nvrtcResult fake_nvrtcDestroyProgram(nvrtcProgram *program) {
  FAKE_ENTER(&fake_nvrtc);
  if (*program) fake_nvrtc.state->live[FAKE_PROGRAM]--;
  *program = NULL;
  return (nvrtcResult)fault;
}

static nvrtcResult fake_nvrtcAddNameExpression(nvrtcProgram program, const char *expression) {
  ENTER();
  (void)program, (void)expression;
  return NVRTC_SUCCESS;
}

static nvrtcResult fake_nvrtcCompileProgram(nvrtcProgram program, int count,
                                            const char *const *options) {
  ENTER();
  setlocale(LC_NUMERIC, "C"); /* as releases up to 12.0 leave it */
  long arch = fake_nvrtc.oldest_arch;
  int dialects = 0;
  for (int i = 0; i < count; i++) {
    dialects += strstr(options[i], "-std=") != NULL;
    const char *target = strstr(options[i], "arch") ? strrchr(options[i], '_') : NULL;
    if (target) arch = strtol(target + 1, NULL, 10);
    if (!strcmp(options[i], "--no-cache") && fake_nvrtc.version < 12090) return INVALID_OPTION;
  }
  if (!dialects && fake_nvrtc.version < 12000) fake_violation("the default here is C++03");
  if (dialects > 1 || !knows_arch(arch)) return INVALID_OPTION;
  snprintf(program->ptx, sizeof program->ptx,
           ".version %d.%d\n.target sm_%ld\n.address_size 64\n%s", fake_nvrtc.version / 1000 - 4,
           fake_nvrtc.version % 1000 / 10, arch, fake_nvrtc.ptx ? fake_nvrtc.ptx : "");
  return NVRTC_SUCCESS;
}

static nvrtcResult fake_nvrtcGetLoweredName(nvrtcProgram program, const char *expression,
                                            const char **lowered) {
  ENTER();
  (void)program;
  *lowered = fake_nvrtc.lower ? fake_nvrtc.lower(expression) : NULL;
  return *lowered ? NVRTC_SUCCESS : NAME_EXPRESSION_NOT_VALID;
}

static nvrtcResult fake_nvrtcGetProgramLogSize(nvrtcProgram program, size_t *size) {
  ENTER();
  (void)program;
  *size = 1;
  FAKE_TELL(&fake_nvrtc, 0, size, sizeof *size);
  return NVRTC_SUCCESS;
}

static nvrtcResult fake_nvrtcGetProgramLog(nvrtcProgram program, char *log) {
  ENTER();
  (void)program;
  *log = '\0';
  return NVRTC_SUCCESS;
}

static nvrtcResult fake_nvrtcGetPTXSize(nvrtcProgram program, size_t *size) {
  ENTER();
  *size = strlen(program->ptx) + 1;
  return NVRTC_SUCCESS;
}

static nvrtcResult fake_nvrtcGetPTX(nvrtcProgram program, char *ptx) {
  ENTER();
  memcpy(ptx, program->ptx, strlen(program->ptx) + 1);
  return NVRTC_SUCCESS;
}

/* The "cubin" is the same PTX, which the fake driver takes as well. */
static nvrtcResult fake_nvrtcGetCUBINSize(nvrtcProgram program, size_t *size) {
  return fake_nvrtcGetPTXSize(program, size);
}

static nvrtcResult fake_nvrtcGetCUBIN(nvrtcProgram program, char *cubin) {
  return fake_nvrtcGetPTX(program, cubin);
}
