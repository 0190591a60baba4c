#include "lang/ir/built_ins.h"

const ir_built_in_info dlg_ir_built_ins[] = {
#define BUILT_IN(NAME, name, nature, elements, letters, opencl, cuda) \
  {name, nature, {elements, letters}, opencl, cuda},
#include "lang/ir/built_in_list.h"
#undef BUILT_IN
};

const ir_built_in_info *dlg_ir_built_in_named(const char *name) {
  for (const ir_built_in_info *row = dlg_ir_built_ins; row < dlg_ir_built_ins + IR_BUILT_IN_COUNT;
       row++)
    if (row->name[0] == name[0] && strcmp(row->name, name) == 0) return row;
  return NULL;
}
