/* Made by `dlgpu compile`, for dlgpu_program_load_with. Do not edit. */
#ifndef DLGPU_HOST_FLAGS
#error "Compile this with: -std=gnu11 -O3 -w -fno-fast-math -ffp-contract=off -fno-strict-aliasing -fno-math-errno -fno-trapping-math -DDLGPU_HOST_FLAGS"
#endif
#ifndef DLGPU_HOST_NAME
#define DLGPU_HOST_NAME host_code
#endif

/* Each kernel is compiled for three kinds of x86, except by GCC on Windows, which does not align its
 * stack for the wider two. Threads that take turns are slow to compile, and gain nothing by that. */
#define DLG_ENTRY(symbol) static inline __attribute__((always_inline)) void symbol##_body(const dlg_host_block *dlg_given)
#define DLG_VERSION(symbol, version, ...) \
  static __attribute__((__VA_ARGS__)) void symbol##_##version(const dlg_host_block *block) { symbol##_body(block); }
#define DLG_ONE_VERSION(symbol) DLG_VERSION(symbol, run, noinline)
#if defined __x86_64__ && (!defined _WIN32 || defined __clang__)
#define DLG_VERSIONS(symbol) \
  DLG_VERSION(symbol, widest, target("avx2,fma,avx512f,avx512vl,avx512bw,avx512dq")) \
  DLG_VERSION(symbol, wide, target("avx2,fma")) \
  DLG_VERSION(symbol, narrow, noinline) \
  static void symbol##_run(const dlg_host_block *block) { \
    int is_wide = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"); \
    int is_widest = __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq"); \
    (is_widest ? symbol##_widest : is_wide ? symbol##_wide : symbol##_narrow)(block); \
  }
#else
#define DLG_VERSIONS DLG_ONE_VERSION
#endif
#define DLG_DESCRIBE(symbol, versions, ...) DLG_##versions(symbol) static const dlg_host_kernel symbol = {symbol##_run, __VA_ARGS__}

