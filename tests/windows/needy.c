/* A DLL that needs another. */
#include <dlgpu.h>

const char *needy_version(void);

const char *needy_version(void) {
  return dlgpu_version();
}
