/* A plugin that links dlgpu statically. */
#include "copy.h"

#define ADDRESS(name) .name = dlgpu_##name,
const copy plugin_copy = {EACH_CALL(ADDRESS)};
