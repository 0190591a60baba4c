/* Making, listing and loading bundles. */
#include "sweep.h"

extern const char portable_v1[];
extern const unsigned portable_v1_size;

static dlgpu_source two_languages(void) {
  static const dlgpu_header HEADERS[] = {{"add.h", ADD_OPENCL}, {0}};
  static const dlgpu_source CUDA = {.name = "add.cu", .text = ADD_CUDA};
  return (dlgpu_source){
      .name = "add.cl", .text = "#include \"add.h\"\n", .headers = HEADERS, .alternative = &CUDA};
}

static const void *observe_binary(const dlgpu_binary *binary, size_t *size) {
  const void *data = dlgpu_binary_data(binary, size);
  observe_bytes(data, *size);
  return data;
}

SCENARIO(bundle_making, ON_CUDA) {
  dlgpu_source source = two_languages();
  size_t size;
  EXPECT(dlgpu_available(backend));
  begin_failing();
  DO(dlgpu_compile(&source, "bundle", &held.binaries[0]));
  const void *data = observe_binary(held.binaries[0], &size);
  EXPECT(!dlgpu_binary_file(held.binaries[0], 0));
  DO(dlgpu_binary_load(data, size, &held.binaries[1]));
  const dlgpu_part *part;
  for (size_t i = 0; (part = dlgpu_binary_part(held.binaries[1], i)); i++)
    observe("%d of %zu bytes: %s", part->kind, part->size,
            *part->files ? *part->files : part->kernels[0]->name);
}

/* On CUDA it takes the PTX; on OpenCL it builds the source. */
SCENARIO(bundle_loading, ON_BOTH) {
  dlgpu_source source = two_languages();
  size_t size;
  open_context();
  DO(dlgpu_compile(&source, "bundle", &held.binaries[0]));
  const void *data = dlgpu_binary_data(held.binaries[0], &size);
  begin_failing();
  DO(dlgpu_program_load(context, data, size, &held.programs[0]));
  open_add();
  DO(dlgpu_program_export(held.programs[0], &held.binaries[1]));
  observe_binary(held.binaries[1], &size);
  stop_failing();
  expect_adding();
}

/* Real cubins, with the variant that a global offset needs. */
SCENARIO(stored_bundle, ON_CUDA) {
  dlgpu_dims dims = dlgpu_exactly(1, 1, 1);
  dims.offset[0] = 5;
  fake_cuda.devices[0].capability = 90;
  open_context();
  DO(dlgpu_malloc(context, BYTES, &held.mems[0]));
  begin_failing();
  DO(dlgpu_program_load(context, portable_v1, portable_v1_size, &held.programs[0]));
  DO(dlgpu_kernel_create(held.programs[0], "last_place", &held.kernels[0]));
  DO(DLGPU_LAUNCH(stream, held.kernels[0], dims, held.mems[0]));
  DO(dlgpu_stream_synchronize(stream));
  EXPECT(fake_last_launch(&fake_cuda).count == 2);
}

SCENARIO(bundle_export, ON_BOTH) {
  size_t size;
  /* The fake's cubins are none. */
  fake_nvrtc.missing_symbols = "nvrtcGetCUBIN";
  open_workbench();
  begin_failing();
  DO(dlgpu_program_export(held.programs[0], &held.binaries[0]));
  observe_binary(held.binaries[0], &size);
}
