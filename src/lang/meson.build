# OpenCL needs these for slices and for <dlgpu_device.h>, translators or not.
sources += files(
  'opencl/decoy.c',
  'opencl/environment.c',
  'opencl/for_driver.c',
  'opencl/forms.c',
  'opencl/long_formats.c',
  'opencl/meetings.c',
  'opencl/offsets.c',
  'opencl/outline.c',
  'opencl/private_arrays.c',
  'opencl/redeclarations.c',
  'opencl/words.c',
  'pp/constant.c',
  'pp/directives.c',
  'pp/guesses.c',
  'pp/in_place.c',
  'pp/lexer.c',
  'pp/macros.c',
  'pp/rewrite.c',
  'pp/token.c')
texts += {
  'dlg_device_header': files('opencl/dlgpu_device.cl'),
  'dlg_cl_standard_macros': files('opencl/standard_macros.cl'),
  'dlg_cl_cuda_macros': files('opencl/cuda_macros.cl')}

if get_option('translators')
  sources += files(
    'opencl/built_ins.c',
    'opencl/declarations.c',
    'opencl/entries.c',
    'opencl/enumerations.c',
    'opencl/initializers.c',
    'opencl/operands.c',
    'opencl/operators.c',
    'opencl/overloads.c',
    'opencl/parser.c',
    'opencl/prelude.c',
    'opencl/printf.c',
    'opencl/specifiers.c',
    'opencl/statements.c',
    'opencl/to_cuda.c',
    'opencl/types.c')
  # In this order: a section may use only earlier ones.
  texts += {'dlg_prelude_text': files(
    'opencl/prelude/basics.cuh', 'opencl/prelude/vectors.cuh', 'opencl/prelude/integers.cuh',
    'opencl/prelude/math.cuh', 'opencl/prelude/conversions.cuh', 'opencl/prelude/work_items.cuh')}
  subdir('cuda')
else
  sources += files('left_out.c')
endif
