/* Compiling with no device, and both translators. */
#include "sweep.h"

static void compile_and_observe(dlgpu_source source, const char *target) {
  size_t size;
  DO(unless_absent(dlgpu_compile(&source, target, &held.binaries[0])));
  const void *code = dlgpu_binary_data(held.binaries[0], &size);
  observe_bytes(code, size);
  observe("%s", dlgpu_binary_log(held.binaries[0]));
}

/* With no driver, and so with the first use of NVRTC. */
SCENARIO(compile_to_ptx, ON_CUDA) {
  begin_failing();
  compile_and_observe((dlgpu_source){.text = ADD_CUDA, .instances = LIST("add")}, "compute_75");
  EXPECT(!strcmp(dlgpu_binary_lowered_name(held.binaries[0], "add"), "add"));
}

SCENARIO(translation, ON_CUDA) {
  static const char TEXT[] =
      "#pragma once\n"
      "#define JOIN(a, b) a##b\n"
      "#define SHOW(...) printf(#__VA_ARGS__ \" %v2f\\n\", __VA_ARGS__)\n"
      "#if defined(N) && N > 2\n"
      "#warning large\n"
      "#endif\n"
      "typedef struct { int a[2]; float b; } pair;\n"
      "constant pair first = {.b = 1, .a = {2, 3}};\n"
      "kernel void k(global JOIN(float, 4) *v, local int *scratch) {\n"
      "  local float shared[N];\n"
      "  v->xy = (float2)(sin(first.b), convert_float(*scratch)) + v[1].zw;\n"
      "  barrier(CLK_LOCAL_MEM_FENCE);\n"
      "  SHOW(v->lo);\n"
      "}\n";
  begin_failing();
  compile_and_observe((dlgpu_source){.name = "k.cl", .text = TEXT, .options = LIST("-DN=4")},
                      "cuda");
}

SCENARIO(compile_to_text, ON_OPENCL) {
  dlgpu_source source = {.name = "main.cl",
                         .text = "#include \"add.h\"\n",
                         .options = LIST("-DN=4"),
                         .headers = (dlgpu_header[]){{"add.h", ADD_OPENCL}, {0}}};
  begin_failing();
  compile_and_observe(source, "opencl");
}

SCENARIO(translated_build, ON_CUDA | COSTLY) {
  fake_nvrtc.ptx = TRANSLATED_PTX;
  open_context();
  begin_failing();
  build_add((dlgpu_source){.text = ADD_OPENCL});
}

SCENARIO(cuda_translation, ON_OPENCL | COSTLY) {
  static const char TEXT[] =
      "namespace geometry {\n"
      "enum kind { FLAT, ROUND };\n"
      "struct point {\n"
      "  float x, y;\n"
      "  __device__ point operator+(const point &other) const { return {x + other.x, y + other.y}; "
      "}\n"
      "};\n"
      "__constant__ float weights[2] = {0.5f, 2};\n"
      "}\n"
      "template <class T> __device__ T twice(T value) { return value + value; }\n"
      "template <int N> __global__ void k(geometry::point *points, int *count) {\n"
      "  __shared__ float sums[N];\n"
      "  for (int i = threadIdx.x; i < N; i += blockDim.x) sums[i] = geometry::weights[i % 2];\n"
      "  __syncthreads();\n"
      "  points[0] = twice(points[1]);\n"
      "  if (atomicAdd(count, 1) == geometry::ROUND) printf(\"%f\\n\", sqrtf(sums[0]));\n"
      "}\n";
  begin_failing();
  compile_and_observe((dlgpu_source){.name = "k.cu", .text = TEXT, .instances = LIST("k<4>")},
                      "opencl");
}

/* The fake takes the translation's kernels, and does not run them. */
SCENARIO(cuda_on_opencl, ON_OPENCL | COSTLY) {
  static const char TEXT[] = "__device__ unsigned table[16] = {1};\n"
                             "__global__ void k(unsigned *out) {\n"
                             "  extern __shared__ unsigned scratch[];\n"
                             "  *out = scratch[0] = table[1];\n"
                             "}\n";
  dlgpu_dims dims = dlgpu_grid(1, 1, 1, 1, 1, 1);
  dlgpu_mem table;
  dims.shared_bytes = BYTES;
  open_context();
  DO(dlgpu_malloc(context, BYTES, &held.mems[0]));
  begin_failing();
  DO(dlgpu_program_build(context, &(dlgpu_source){.text = TEXT}, &held.programs[0]));
  DO(dlgpu_kernel_create(held.programs[0], "k", &held.kernels[0]));
  DO(dlgpu_program_global(held.programs[0], "table", &table));
  DO(dlgpu_memset(stream, table, 1, BYTES));
  DO(DLGPU_LAUNCH(stream, held.kernels[0], dims, held.mems[0]));
  expect_words(stream, table, 0x01010101);
  observe("%zu arguments", fake_last_launch(&fake_opencl).count);
}
