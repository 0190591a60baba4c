/* The parameters that OpenCL's built-in functions take, for where a program overloads one. Those
 * whose names carry a type, the shuffles, and the work-item and work-group functions are not here.
 */
#ifndef DLG_OPENCL_FORMS_H
#define DLG_OPENCL_FORMS_H

#include "lang/ir/built_ins.h"

enum { CL_MOST_PARAMETERS = 3 };

typedef struct cl_form_param {
  const char *element; /* as OpenCL spells it */
  unsigned lanes;      /* 0 for a scalar */
  bool is_pointer, is_volatile;
} cl_form_param;

typedef struct cl_form {
  cl_form_param params[CL_MOST_PARAMETERS];
  size_t count;
} cl_form;

typedef struct cl_forms {
  cl_form *items;
  size_t count;
} cl_forms;

/* There are none for any other name. */
cl_forms dlg_cl_forms_of(dlg_lang_unit *unit, const char *name);
/* Whether a row that has letters has a form with so many lanes, or with 0, for scalars. */
bool dlg_cl_takes_lanes(const ir_built_in_info *row, unsigned lanes);
/* The atomics of the extensions are the core ones under another name. */
const char *dlg_cl_core_name(dlg_lang_unit *unit, const char *name);

#endif
