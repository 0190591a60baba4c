#include "base/pointee.h"

#include "base/common.h"
#include "base/text.h"

#include <string.h>

/* A plain char stands for bytes of either sign. */
static const struct {
  const char *name;
  unsigned types;
} ELEMENTS[] = {{"char", 1U << DLGPU_I8 | 1U << DLGPU_U8},
                {"bool", 1U << DLGPU_I8 | 1U << DLGPU_U8},
                {"signed char", 1U << DLGPU_I8},
                {"uchar", 1U << DLGPU_U8},
                {"unsigned char", 1U << DLGPU_U8},
                {"short", 1U << DLGPU_I16},
                {"ushort", 1U << DLGPU_U16},
                {"unsigned short", 1U << DLGPU_U16},
                {"int", 1U << DLGPU_I32},
                {"uint", 1U << DLGPU_U32},
                {"unsigned int", 1U << DLGPU_U32},
                {"long", 1U << DLGPU_I64},
                {"longlong", 1U << DLGPU_I64},
                {"long long", 1U << DLGPU_I64},
                {"ulong", 1U << DLGPU_U64},
                {"ulonglong", 1U << DLGPU_U64},
                {"unsigned long", 1U << DLGPU_U64},
                {"unsigned long long", 1U << DLGPU_U64},
                {"float", 1U << DLGPU_F32},
                {"double", 1U << DLGPU_F64},
                {"half", 1U << DLGPU_F16},
                {"__half", 1U << DLGPU_F16},
                {"__nv_bfloat16", 1U << DLGPU_BF16}};

static const char *after(const char *text, const char *start) {
  return dlg_starts_with(text, start) ? text + strlen(start) : text;
}

unsigned dlg_pointee_types(const char *type_name) {
  const char *name = after(after(type_name, "const "), "volatile ");
  for (size_t i = 0; i < DLG_COUNT(ELEMENTS); i++) {
    const char *rest = after(name, ELEMENTS[i].name);
    if (rest != name && dlg_is_listed(rest, "* 1* 2* 3* 4* 8* 16*")) return ELEMENTS[i].types;
  }
  return 0;
}
