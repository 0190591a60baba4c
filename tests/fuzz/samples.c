/* Usage: samples FOLDER
 * Writes the library's own binary formats into FOLDER/TARGET/, as seeds. Without NVRTC there is no
 * cubin among them. */
#include "fuzz.h"

#include "base/cubin.h"
#include "base/ptx.h"
#include "core/compile/archive.h"

#include <stdio.h>

static const char PTX[] =
    ".version 7.0\n.target sm_75\n.address_size 64\n/* A prototype. */ .entry later();\n"
    ".visible .entry _ZN4blas5saxpyEifPf(.param .u32 n, .param .f32 a, .param .u64 x) { ret; }\n"
    ".visible .entry pair(.param .align 8 .b8 both[24]) .maxntid 64 { ret; } // The end.\n";

static const dlgpu_source CUDA = {
    .name = "sample.cu",
    .text = "namespace blas { __global__ void scale(float *x, float by) { *x *= by; } }\n"
            "template <int N> __global__ void constant(int *out) { *out = N; }\n",
    .instances = LIST("constant<7>")};

static const dlgpu_source OPENCL = {
    .name = "sample.cl",
    .text = "#include \"a/b.h\"\n#include NAME\nkernel void k(global int *p, local int *l) {}\n",
    .options = LIST("-DNAME=<c.h>", "-w"),
    .headers =
        (const dlgpu_header[]){{"a/b.h", "#include \"../c.h\"\n"}, {"c.h", "#pragma once\n"}, {0}}};

static const char *folder;

static void save(const char *name, const void *bytes, size_t size) {
  dlg_text path = {0};
  dlg_text_format(&path, "%s/%s", folder, name);
  REQUIRE(dlg_file_replace(path.data, bytes, size) == DLGPU_OK);
  dlg_text_release(&path);
}

static void save_cache_entry(void) {
  dlg_compiled compiled = {.code = "code",
                           .size = 4,
                           .log = "a warning",
                           .instances = &(dlg_instance){"constant<7>", "_Z8constantILi7EEvPi"},
                           .instance_count = 1};
  dlg_text entry = {0};
  REQUIRE(dlg_ptx_read_signatures(PTX, &compiled) == DLGPU_OK);
  dlg_archive_write(&compiled, &(dlg_digest){{0}}, &entry);
  save("cache/entry", entry.data, entry.length);
  dlg_text_release(&entry);
  dlg_compiled_release(&compiled);
}

/* The member's header has its full length, with room for the card and the packing. */
static void save_as_fatbin(const char *name, const void *code, size_t size) {
  uint64_t kind = dlg_starts_as_cubin((dlg_bytes){code, size}) ? 2 : 1;
  const uint64_t headers[10] = {0x00100001BA55ED50, 64 + size, 64ULL << 32 | kind, size};
  dlg_text fatbin = {0};
  dlg_text_append(&fatbin, headers, sizeof headers);
  dlg_text_append(&fatbin, code, size);
  save(name, fatbin.data, fatbin.length);
  dlg_text_release(&fatbin);
}

static void save_compiled(const dlgpu_source *source, const char *goal, const char *name,
                          const char *fatbin_name) {
  dlgpu_binary *binary;
  if (dlgpu_compile(source, goal, &binary) != DLGPU_OK) {
    printf("There is no seed %s: %s\n", name, dlgpu_last_error());
    return;
  }
  size_t size;
  const void *code = dlgpu_binary_data(binary, &size);
  save(name, code, size);
  if (fatbin_name) save_as_fatbin(fatbin_name, code, size);
  dlgpu_binary_destroy(binary);
}

int main(int argc, char **argv) {
  REQUIRE(argc == 2);
  folder = argv[1];
  save_cache_entry();
  save("ptx/by-hand", PTX, strlen(PTX));
  save_as_fatbin("ptx/fatbin-by-hand", PTX, sizeof PTX);
  save_compiled(&CUDA, "compute_75", "ptx/ptx", "ptx/fatbin-of-ptx");
  save_compiled(&CUDA, "sm_75", "ptx/cubin", "ptx/fatbin-of-cubin");
  save_compiled(&OPENCL, "bundle", "bundle/opencl", NULL);
  save_compiled(&CUDA, "bundle", "bundle/cuda", NULL);
  return 0;
}
