#include "fuzz.h"

#include "core/select/selector.h"

#include <stdlib.h>

void fuzz_selector(const char *bytes, size_t size) {
  static const dlgpu_device DEVICE = {.backend = DLGPU_BACKEND_CUDA,
                                      .type = DLGPU_DEVICE_GPU,
                                      .name = "Some Card 80GB",
                                      .uuid = "0123abcd-0000-1111-2222-333344445555",
                                      .has_fp64 = true};
  char *text = strndup(bytes, size);
  dlg_selector selector;
  if (accepted(dlg_selector_parse(text, &selector), MAY(INVALID) | MAY(LIMIT))) {
    REQUIRE(selector.count >= 1 && selector.count <= DLG_MAX_CHOICES);
    for (const dlg_choice *choice = selector.choices; choice < selector.choices + selector.count;
         choice++) {
      REQUIRE(choice->ordinal >= DLG_ANY && choice->position >= DLG_LOCAL_RANK);
      REQUIRE(!dlg_choice_admits(choice, &DEVICE) || !choice->needs_compiler);
    }
  }
  free(text);
}
