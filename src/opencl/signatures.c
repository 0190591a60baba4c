/* Reading the signatures of a built program.
 *
 * The driver gives each parameter's type by name. For a name that is the program's own, a second
 * build adds a small kernel whose reqd_work_group_size holds the answer. */
#include "base/answers.h"
#include "base/log.h"
#include "opencl/driver.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct {
  const char *name;
  dlgpu_param_kind kind;
  unsigned size;
} SCALARS[] = {
    {"char", DLGPU_PARAM_INT, 1},
    {"uchar", DLGPU_PARAM_UINT, 1},
    {"unsigned char", DLGPU_PARAM_UINT, 1},
    {"short", DLGPU_PARAM_INT, 2},
    {"ushort", DLGPU_PARAM_UINT, 2},
    {"unsigned short", DLGPU_PARAM_UINT, 2},
    {"int", DLGPU_PARAM_INT, 4},
    {"uint", DLGPU_PARAM_UINT, 4},
    {"unsigned int", DLGPU_PARAM_UINT, 4},
    {"long", DLGPU_PARAM_INT, 8},
    {"ulong", DLGPU_PARAM_UINT, 8},
    {"unsigned long", DLGPU_PARAM_UINT, 8},
    {"float", DLGPU_PARAM_FLOAT, 4},
    {"double", DLGPU_PARAM_FLOAT, 8},
    {"half", DLGPU_PARAM_BYTES, 2},
    {"void", DLGPU_PARAM_BYTES, 1},
};

static const char PROBE_MACROS[] =
    "\n\n#define DLGPU_IS(T, U) __builtin_types_compatible_p(T, U)\n"
    "#ifdef cl_khr_fp64\n"
    "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n"
    "#define DLGPU_IS_FLOAT(T) (DLGPU_IS(T, float) | DLGPU_IS(T, double))\n"
    "#else\n"
    "#define DLGPU_IS_FLOAT(T) DLGPU_IS(T, float)\n"
    "#endif\n"
    "#define DLGPU_IS_INT(T, S) (DLGPU_IS(T, S char) | DLGPU_IS(T, S short) | DLGPU_IS(T, S int) | "
    "DLGPU_IS(T, S long))\n"
    "#define DLGPU_KIND(T) (DLGPU_IS_INT(T, signed) | DLGPU_IS(T, char) ? 2 : DLGPU_IS_INT(T, "
    "unsigned) ? 3 : DLGPU_IS_FLOAT(T) ? 4 : DLGPU_IS(T, sampler_t) ? 5 : 1)\n"
    "#define DLGPU_IS_IMAGE(T, I) (DLGPU_IS(T, __read_only I) | DLGPU_IS(T, __write_only I))\n"
    "#define DLGPU_IMAGE(T) (DLGPU_IS_IMAGE(T, image1d_t) ? 6 : DLGPU_IS_IMAGE(T, image2d_t) ? 7 : "
    "DLGPU_IS(T, image3d_t) ? 8 : 9)\n";
/* By the value of DLGPU_KIND or DLGPU_IMAGE; one past these leaves it unknown. */
static const dlgpu_param_kind PROBED_KINDS[] = {
    DLGPU_PARAM_UNKNOWN, DLGPU_PARAM_BYTES,   DLGPU_PARAM_INT,
    DLGPU_PARAM_UINT,    DLGPU_PARAM_FLOAT,   DLGPU_PARAM_SAMPLER,
    DLGPU_PARAM_IMAGE1D, DLGPU_PARAM_IMAGE2D, DLGPU_PARAM_IMAGE3D};

static bool is_pointer(const dlgpu_param *param) {
  return param->kind == DLGPU_PARAM_POINTER;
}

/* Takes in the kind and size of a value's type, or the alignment of a pointer's element. */
static void learn_type(dlgpu_param *param, dlgpu_param_kind kind, size_t size) {
  if (is_pointer(param)) {
    param->alignment = size;
  } else {
    param->kind = kind;
    param->size = kind == DLGPU_PARAM_SAMPLER ? sizeof(cl_sampler) : size;
  }
}

static void learn_built_in_type(dlgpu_param *param) {
  size_t length = strcspn(param->type_name, "0123456789*");
  char *rest;
  size_t lanes = strtoul(param->type_name + length, &rest, 10);
  bool is_vector = lanes == 2 || lanes == 3 || lanes == 4 || lanes == 8 || lanes == 16;
  if ((rest != param->type_name + length && !is_vector) ||
      strcmp(rest, is_pointer(param) ? "*" : "") != 0)
    return;
  for (size_t i = 0; i < DLG_COUNT(SCALARS); i++)
    if (strlen(SCALARS[i].name) == length && dlg_starts_with(param->type_name, SCALARS[i].name))
      learn_type(param, is_vector ? DLGPU_PARAM_BYTES : SCALARS[i].kind,
                 SCALARS[i].size * (lanes == 3 ? 4 : dlg_max(lanes, 1)));
}

/* A driver need not tell. After any other failure a wrong signature would be cached. */
static dlgpu_status ask_about_arg(cl_kernel kernel, cl_uint index, cl_kernel_arg_info what,
                                  size_t capacity, void *value, size_t *size) {
  cl_int code = dlg_cl.clGetKernelArgInfo(kernel, index, what, capacity, value, size);
  bool is_untold = code == CL_KERNEL_ARG_INFO_NOT_AVAILABLE || code == CL_INVALID_VALUE;
  return is_untold ? DLGPU_OK : dlg_opencl_check("clGetKernelArgInfo", code);
}

static dlgpu_status read_arg_text(dlg_arena *arena, cl_kernel kernel, cl_uint index,
                                  cl_kernel_arg_info what, const char **out) {
  size_t size = 0;
  char *text = NULL;
  DLG_TRY(ask_about_arg(kernel, index, what, 0, NULL, &size));
  dlgpu_status status = dlg_answer_room(arena, size, &text);
  *out = text ? text : "";
  if (status == DLGPU_ERR_OUT_OF_MEMORY) return status;
  return text && size ? ask_about_arg(kernel, index, what, size, text, NULL) : DLGPU_OK;
}

/* Of a parameter that takes one of the driver's handles; else DLGPU_PARAM_UNKNOWN. */
static dlgpu_param_kind kind_of_handle(const char *type) {
  const char *name = strrchr(type, ' ') ? strrchr(type, ' ') + 1 : type;
  if (!strcmp(name, "sampler_t")) return DLGPU_PARAM_SAMPLER;
  if (dlg_is_listed(name, "image1d_t image2d_t image3d_t"))
    return DLGPU_PARAM_IMAGE1D + (unsigned)(name[strlen("image")] - '1');
  return dlg_is_listed(name, "image1d_array_t image1d_buffer_t image2d_array_t image2d_depth_t "
                             "image2d_array_depth_t")
             ? DLGPU_PARAM_BYTES
             : DLGPU_PARAM_UNKNOWN;
}

static dlgpu_status read_param(dlg_arena *arena, cl_kernel kernel, cl_uint index,
                               dlgpu_param *param) {
  DLG_TRY(read_arg_text(arena, kernel, index, CL_KERNEL_ARG_NAME, &param->name));
  DLG_TRY(read_arg_text(arena, kernel, index, CL_KERNEL_ARG_TYPE_NAME, &param->type_name));
  if (kind_of_handle(param->type_name)) {
    learn_type(param, kind_of_handle(param->type_name), sizeof(cl_mem));
    return DLGPU_OK;
  }

  /* Behind a typedef, only this shows an image. A probe then tells which. */
  cl_kernel_arg_access_qualifier access = CL_KERNEL_ARG_ACCESS_NONE;
  DLG_TRY(
      ask_about_arg(kernel, index, CL_KERNEL_ARG_ACCESS_QUALIFIER, sizeof access, &access, NULL));
  if (access != CL_KERNEL_ARG_ACCESS_NONE && !strchr(param->type_name, '*')) {
    learn_type(param, DLGPU_PARAM_UNKNOWN, sizeof(cl_mem));
    return DLGPU_OK;
  }

  cl_kernel_arg_address_qualifier space = CL_KERNEL_ARG_ADDRESS_PRIVATE;
  DLG_TRY(
      ask_about_arg(kernel, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER, sizeof space, &space, NULL));
  if (space == CL_KERNEL_ARG_ADDRESS_LOCAL) {
    param->kind = DLGPU_PARAM_LOCAL;
    return DLGPU_OK;
  }
  if (space != CL_KERNEL_ARG_ADDRESS_PRIVATE) {
    param->kind = DLGPU_PARAM_POINTER;
    param->size = sizeof(cl_mem);
  }
  learn_built_in_type(param);
  return DLGPU_OK;
}

static dlgpu_status read_required_block(cl_kernel kernel, cl_device_id device, size_t block[3]) {
  return CL(clGetKernelWorkGroupInfo, kernel, device, CL_KERNEL_COMPILE_WORK_GROUP_SIZE,
            3 * sizeof *block, block, NULL);
}

static dlgpu_status read_kernel(dlg_arena *arena, cl_kernel kernel, cl_device_id device,
                                dlg_signature *signature) {
  cl_uint count = 0;
  DLG_TRY(CL(clGetKernelInfo, kernel, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL));
  DLG_TRY(read_required_block(kernel, device, signature->required_block));
  char *params = NULL;
  DLG_TRY(dlg_answer_room(arena, (uint64_t)count * sizeof *signature->params, &params));
  signature->params = (dlgpu_param *)params;
  signature->param_count = count;
  for (cl_uint i = 0; i < count; i++)
    DLG_TRY(read_param(arena, kernel, i, &signature->params[i]));
  return DLGPU_OK;
}

static dlgpu_status add_kernel(cl_program program, cl_device_id device, const char *name,
                               dlg_compiled *compiled) {
  compiled->kernels = dlg_arena_grow(&compiled->arena, compiled->kernels, compiled->kernel_count,
                                     sizeof *compiled->kernels);
  if (!compiled->kernels || !name) return dlg_no_memory();
  dlg_signature *signature = &compiled->kernels[compiled->kernel_count++];
  signature->name = signature->entry = name;
  cl_int code;
  cl_kernel kernel = dlg_cl.clCreateKernel(program, name, &code);
  DLG_TRY(dlg_opencl_check("clCreateKernel", code));
  dlgpu_status status = read_kernel(&compiled->arena, kernel, device, signature);
  dlg_cl.clReleaseKernel(kernel);
  return status;
}

static bool needs_probe(const dlgpu_param *param, bool with_pointers) {
  const char *type = param->type_name;
  if (!*type || strchr(type, '(') || strchr(type, '[')) return false;
  return is_pointer(param) ? with_pointers && !param->alignment
                           : param->kind == DLGPU_PARAM_UNKNOWN;
}

/* It has a parameter for the sake of NVIDIA's compiler: see build_and_describe. */
static void write_probe(dlg_text *text, size_t kernel, size_t index, const dlgpu_param *param) {
  const char *type = param->type_name, *star = strchr(type, '*');
  dlg_text_add(text, "__kernel __attribute__((reqd_work_group_size(");
  if (!is_pointer(param) && param->size)
    dlg_text_format(text, "%zu, DLGPU_IMAGE(%s)", param->size, type);
  else if (!is_pointer(param))
    dlg_text_format(text, "sizeof(%s), DLGPU_KIND(%s)", type, type);
  else if (star && !star[1])
    dlg_text_format(text, "__alignof__(*(%s)0), DLGPU_KIND(%.*s)", type, (int)(star - type), type);
  else
    dlg_text_format(text, "__alignof__(*(%s)0), 1", type);
  dlg_text_format(text,
                  ", 1))) void dlgpu_probe_%zu_%zu(__global int *dlgpu_p) { *dlgpu_p = 0; }\n",
                  kernel, index);
}

/* A typedef gives way to the number that it stands for, so that arrays can be held against it. */
static void name_pointee(dlgpu_param *param, dlgpu_param_kind kind) {
  static const char *const NAMES[][3] = {{"char*", "uchar*", NULL},
                                         {"short*", "ushort*", NULL},
                                         {"int*", "uint*", "float*"},
                                         {"long*", "ulong*", "double*"}};
  if (kind < DLGPU_PARAM_INT || kind > DLGPU_PARAM_FLOAT) return;
  for (size_t i = 0; i < DLG_COUNT(NAMES); i++)
    if (param->alignment == (size_t)1 << i && NAMES[i][kind - DLGPU_PARAM_INT])
      param->type_name = NAMES[i][kind - DLGPU_PARAM_INT];
}

static void read_probe(cl_program program, cl_device_id device, size_t kernel, size_t index,
                       dlgpu_param *param) {
  char name[64];
  snprintf(name, sizeof name, "dlgpu_probe_%zu_%zu", kernel, index);
  cl_int code;
  cl_kernel probe = dlg_cl.clCreateKernel(program, name, &code);
  if (code != CL_SUCCESS) return;
  size_t answer[3] = {0};
  if (read_required_block(probe, device, answer) == DLGPU_OK &&
      answer[1] < DLG_COUNT(PROBED_KINDS)) {
    learn_type(param, PROBED_KINDS[answer[1]], answer[0]);
    if (is_pointer(param)) name_pointee(param, PROBED_KINDS[answer[1]]);
  }
  dlg_cl.clReleaseKernel(probe);
}

/* Whether nothing is left to learn. */
static bool probe_types(const dlg_driver_context *context, const char *source, const char *options,
                        bool with_pointers, dlg_compiled *compiled) {
  dlg_text text = {0};
  for (size_t k = 0; k < compiled->kernel_count; k++)
    for (size_t i = 0; i < compiled->kernels[k].param_count; i++) {
      if (!needs_probe(&compiled->kernels[k].params[i], with_pointers)) continue;
      if (!text.length) dlg_text_format(&text, "%s%s", source, PROBE_MACROS);
      write_probe(&text, k, i, &compiled->kernels[k].params[i]);
    }
  if (!text.length) return true;

  cl_program program = NULL;
  dlg_text log = {0};
  if (!text.failed) dlg_opencl_compile(context, text.data, options, &log, &program);
  dlg_text_release(&text);
  dlg_text_release(&log);
  if (!program) return false;
  for (size_t k = 0; k < compiled->kernel_count; k++)
    for (size_t i = 0; i < compiled->kernels[k].param_count; i++)
      if (needs_probe(&compiled->kernels[k].params[i], with_pointers))
        read_probe(program, context->device->handle, k, i, &compiled->kernels[k].params[i]);
  dlg_cl.clReleaseProgram(program);
  return true;
}

dlgpu_status dlg_opencl_read_signatures(const dlg_driver_context *context, cl_program program,
                                        const char *text, const char *options,
                                        dlg_compiled *compiled) {
  size_t size = 0;
  DLG_TRY(CL(clGetProgramInfo, program, CL_PROGRAM_KERNEL_NAMES, 0, NULL, &size));
  char *names = NULL;
  DLG_TRY(dlg_answer_room(&compiled->arena, size, &names));
  if (size) DLG_TRY(CL(clGetProgramInfo, program, CL_PROGRAM_KERNEL_NAMES, size, names, NULL));
  for (const char *name = names; *name; name += strspn(name, ";")) {
    size_t length = strcspn(name, ";");
    DLG_TRY(add_kernel(program, context->device->handle,
                       dlg_arena_copy(&compiled->arena, name, length), compiled));
    name += length;
  }
  /* A pointer to an incomplete type spoils the first attempt; values matter more. */
  if (!probe_types(context, text, options, true, compiled) &&
      !probe_types(context, text, options, false, compiled))
    dlg_log(DLGPU_LOG_WARN, "the types of some parameters stay unknown: %s", dlg_cause());
  return DLGPU_OK;
}
