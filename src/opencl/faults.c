/* The known faults of OpenCL drivers, and what dlgpu does about each. This is the one place that
 * tells drivers apart. */
#include "base/log.h"
#include "opencl/driver.h"

#include <limits.h>
#include <stdlib.h>

typedef struct driver {
  const char *platform; /* how the platform's name starts */
  const char *device;   /* how the device's name starts */
  bool is_only_cpus;
} driver;

#define POCL_NAME "Portable Computing Language"

static const driver AMD = {"AMD Accelerated Parallel Processing", "", false};
static const driver APPLE_SILICON = {"Apple", "Apple M", false};
static const driver INTEL = {"Intel(R) OpenCL", "", false};
static const driver INTEL_CPU = {"Intel(R) OpenCL", "", true};
static const driver LLVMPIPE = {"rusticl", "llvmpipe", false};
static const driver NVIDIA = {"NVIDIA CUDA", "", false};
static const driver OCLGRIND = {"Oclgrind", "", false};
static const driver POCL = {POCL_NAME, "", false};
static const driver POCL_CPU = {POCL_NAME, "", true};
static const driver RUSTICL = {"rusticl", "", false};

typedef struct fault {
  const driver *driver;
  long from, before; /* the driver's versions */
  const char *what;
  size_t remedy; /* the flag of dlg_quirks that it sets */
} fault;

#define REMEDY(flag) offsetof(dlg_quirks, flag)
#define REFUSAL SIZE_MAX /* there is no remedy, so the device is left out */
#define VERSION(major, minor) ((major)*100L + (minor))
#define FROM(major, minor) VERSION(major, minor), LONG_MAX
#define BEFORE(major, minor) 0, VERSION(major, minor)
#define ALL 0, LONG_MAX

/* One fault is assumed of every driver that no row clears of it: that a wait succeeds although a
 * command before it failed. So commands have events there, without which Apple's fill fails too. */
static const fault FAULTS[] = {
    {&POCL, ALL, "miscompiles some branches around a barrier",
     REMEDY(mistakes_conditional_barriers)},
    {&POCL, ALL, "sends all threads the first one's way out of a branch with a barrier",
     REMEDY(needs_meetings)},
    {&POCL, BEFORE(6, 0), "miscompiles, or crashes on, some nested branches with barriers",
     REMEDY(needs_stand_ins)},
    {&POCL, BEFORE(6, 0), "miscompiles a barrier after a switch that has a case for every value",
     REMEDY(mistakes_dead_ends)},
    {&POCL, BEFORE(7, 0), "prints a double as a float unless its conversion has an l",
     REMEDY(prints_doubles_with_l)},
    {&POCL, BEFORE(5, 0), "crashes when it saturates a constant NaN", REMEDY(guards_saturations)},
    {&POCL, ALL, "takes an image or a sampler behind a typedef for a buffer",
     REMEDY(refuses_renamed_handles)},
    {&POCL, FROM(6, 0), "repeats a load after a barrier, even one of its own",
     REMEDY(starts_with_decoy)},

    {&POCL_CPU, BEFORE(6, 0), "aborts when one kernel runs in two shapes at once",
     REMEDY(launches_take_turns)},
    {&POCL_CPU, BEFORE(4, 0), "aborts when a kernel's name is too long for a file's",
     REMEDY(shortens_names)},
    {&POCL_CPU, ALL, "aborts, or drops the launch, when it cannot run the system's linker",
     REMEDY(needs_linker)},
    {&POCL_CPU, ALL, "crashes on a damaged file in its cache", REMEDY(mends_driver_cache)},
    {&POCL_CPU, ALL, "overflows its threads' stacks with a block's private memory",
     REMEDY(blocks_must_fit_stack)},
    {&POCL_CPU, ALL, "takes SIGFPE from the program, so that kernels may divide by zero",
     REMEDY(shares_division_handler)},
    {&POCL_CPU, FROM(7, 0), "with the decoy, loses get_global_id and its kin for a computed axis",
     REMEDY(needs_constant_axes)},
    {&POCL_CPU, VERSION(5, 0), VERSION(6, 0), "crashes when a branch ends in a barrier",
     REMEDY(pads_barriers)},
    {&POCL_CPU, ALL, "is many times slower at barriers than loops over threads are",
     REMEDY(prefers_loops)},
    {&POCL_CPU, ALL,
     "reads an alpha of 0 from an image that has none, at its border or of integers",
     REMEDY(guards_alpha)},
    {&POCL_CPU, ALL, "gets mad_sat wrong for longs", REMEDY(needs_own_mad_sat)},
    {&POCL_CPU, ALL, "stores four halves in vstorea_half3", REMEDY(overruns_three_halves)},
    {&POCL_CPU, BEFORE(6, 0), "garbles an image of single halves", REMEDY(lacks_narrow_halves)},
    {&POCL, ALL, "calls an image of a format that it lacks an invalid operation",
     REMEDY(misnames_missing_formats)},
    {&POCL_CPU, ALL, "drops inline PTX in silence", REMEDY(refuses_ptx)},
    {&POCL_CPU, VERSION(5, 0), VERSION(6, 0), "aborts on inline assembly",
     REMEDY(refuses_assembly)},

    {&LLVMPIPE, BEFORE(25, 0), "ends every loop after 65,535 rounds, in silence", REFUSAL},
    {&LLVMPIPE, ALL, "loses a loop's counter when threads leave after its last barrier",
     REMEDY(needs_meetings)},
    {&LLVMPIPE, ALL, "saturates a constant NaN to another integer than 0",
     REMEDY(guards_saturations)},
    {&LLVMPIPE, ALL, "takes 0 * x for 0, and x + 0 for x, if it knows of the zero",
     REMEDY(hides_zeros)},
    {&LLVMPIPE, ALL, "keeps denormals, but not in fma", REMEDY(needs_own_fma)},
    {&RUSTICL, BEFORE(24, 0), "returns from clFinish at once after clFlush",
     REMEDY(finishes_by_marker)},
    {&RUSTICL, BEFORE(23, 2), "gives every event the same time", REMEDY(has_no_clock)},
    {&RUSTICL, ALL, "takes a program's overload for the built-in function, and hides that",
     REMEDY(redeclares_built_ins)},
    {&RUSTICL, ALL, "drops a store that only a copy of its struct reads", REMEDY(overlooks_copies)},
    {&RUSTICL, ALL, "counts a buffer's offset in texels when it copies an image there",
     REMEDY(copies_texels_by_detour)},
    {&RUSTICL, ALL, "crashes on inline assembly", REMEDY(refuses_assembly)},
    {&RUSTICL, ALL, "calls a lack of memory CL_OUT_OF_RESOURCES",
     REMEDY(lacks_memory_as_resources)},

    {&INTEL, ALL, "calls a failure to pin memory CL_OUT_OF_RESOURCES",
     REMEDY(lacks_memory_as_resources)},
    {&INTEL_CPU, ALL, "takes the program's signals when a context is made",
     REMEDY(keeps_signals_at_context)},
    {&INTEL_CPU, FROM(2026, 0),
     "gives a kernel with large arrays a limit of one thread, and runs more",
     REMEDY(ignores_kernel_limit)},
    {&INTEL_CPU, ALL, "loses stores to a private array when it runs threads as a vector's lanes",
     REMEDY(mistakes_arrays_in_lanes)},
    {&INTEL_CPU, ALL, "drops what follows a branch that a built-in function's result rules out",
     REMEDY(hides_results)},
    {&INTEL_CPU, ALL, "gives a wrong get_local_id in a function that it does not inline",
     REMEDY(loses_ids_in_calls)},
    {&INTEL_CPU, ALL, "gets mad_sat wrong for wide integers", REMEDY(needs_own_mad_sat)},
    {&INTEL_CPU, ALL, "gives 0 for the step of a NaN in a vector", REMEDY(needs_own_step)},
    {&INTEL_CPU, ALL, "heeds an index's high bits in a shuffle of doubles",
     REMEDY(needs_own_shuffle)},
    {&INTEL_CPU, ALL, "stores four halves in vstorea_half3", REMEDY(overruns_three_halves)},
    {&INTEL_CPU, ALL, "miscompiles some kernels whose threads take turns, once they are optimised",
     REMEDY(must_not_optimise_turns)},
    {&INTEL_CPU, ALL, "garbles its messages about a file with a quote in its name",
     REMEDY(ends_names_at_quotes)},
    {&INTEL_CPU, ALL, "normalizes a vector of zeros to NaN", REMEDY(guards_normalize)},
    {&INTEL_CPU, ALL,
     "saturates a NaN to the greatest uint, when it runs threads as a vector's lanes",
     REMEDY(guards_saturations)},
    {&INTEL_CPU, ALL, "drops inline PTX in silence", REMEDY(refuses_ptx)},

    {&NVIDIA, ALL, "fails the wait after a failed command, and events slow its launches",
     REMEDY(waits_tell_of_failure)},
    {&NVIDIA, ALL, "says 256 threads of every kernel, and runs more", REMEDY(ignores_kernel_limit)},
    {&NVIDIA, ALL, "overruns a buffer when a kernel's name has 256 letters",
     REMEDY(shortens_names)},
    {&NVIDIA, ALL, "saturates a NaN to the least integer, if either has 64 bits",
     REMEDY(guards_saturations)},
    {&NVIDIA, ALL, "heeds one build's -w or -Werror in all later builds", REMEDY(quiets_by_pragma)},
    {&NVIDIA, ALL, "keeps a 17th bit of abs of the least short", REMEDY(guards_short_abs)},
    {&NVIDIA, ALL, "gets mad_sat wrong for some integers", REMEDY(needs_own_mad_sat)},
    {&NVIDIA, ALL, "faults when it fills 2 GiB into a buffer", REMEDY(fills_far_by_copying)},
    {&NVIDIA, ALL, "writes broken PTX if asked for the parameters of a kernel that has none",
     REMEDY(describes_a_twin)},

    {&OCLGRIND, ALL, "gets mad_sat wrong for longs", REMEDY(needs_own_mad_sat)},
    {&OCLGRIND, ALL, "lacks calls that inlining makes, and mistakes an optimised switch",
     REMEDY(must_not_optimise)},
    {&OCLGRIND, ALL, "saturates a NaN to another integer than 0", REMEDY(guards_saturations)},

    {&AMD, ALL, "gives the block that it prefers as the device's limit",
     REMEDY(asks_for_true_block_limit)},
    {&APPLE_SILICON, ALL, "times events in ticks of 24 MHz", REMEDY(converts_ticks)},
};

/* The variables by which a driver's compiler makes other code of the same text. */
static const struct {
  const driver *driver;
  const char *const *names;
} VARIABLES[] = {
#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})
    {&POCL,
     NAMES("POCL_EXTRA_BUILD_FLAGS", "POCL_WORK_GROUP_METHOD", "POCL_IGNORE_CL_STD",
           "POCL_KERNELLIB_NAME", "POCL_LLVM_CPU_NAME", "POCL_BITCODE_FINALIZER",
           "POCL_CUDA_GPU_ARCH", "POCL_FORCE_PARALLEL_OUTER_LOOP", "POCL_BINARY_SPECIALIZE_WG")},
    {&AMD, NAMES("AMD_OCL_BUILD_OPTIONS", "AMD_OCL_BUILD_OPTIONS_APPEND", "AMD_OCL_LINK_OPTIONS",
                 "AMD_OCL_LINK_OPTIONS_APPEND", "HSA_OVERRIDE_GFX_VERSION", "HSA_XNACK",
                 "GPU_ENABLE_WAVE32_MODE")},
    {&INTEL,
     NAMES("CL_CONFIG_CPU_TARGET_ARCH", "CL_CONFIG_CPU_VECTORIZER_MODE", "CL_CONFIG_USE_VECTORIZER",
           "CL_CONFIG_USE_FAST_RELAXED_MATH", "CL_CONFIG_CPU_RT_LOOP_UNROLL_FACTOR",
           "NEOReadDebugKeys", "InjectApiBuildOptions", "InjectInternalBuildOptions",
           "OverrideDefaultFP64Settings", "IGC_EnableDPEmulation", "IGC_ExtraOCLOptions",
           "IGC_ExtraOCLInternalOptions")},
    {&RUSTICL, NAMES("RUSTICL_FEATURES", "RUSTICL_CL_VERSION", "RUSTICL_DEBUG")},
    {&OCLGRIND, NAMES("OCLGRIND_BUILD_OPTIONS")},
    {&(const driver){"Clover", "", false},
     NAMES("CLOVER_EXTRA_BUILD_OPTIONS", "CLOVER_EXTRA_COMPILE_OPTIONS",
           "CLOVER_EXTRA_LINK_OPTIONS")},
    {&(const driver){"clvk", "", false}, NAMES("CLVK_CLSPV_OPTIONS")},
};

/* A device's `release` starts with its platform's name. */
static bool is_driven_by(const dlg_device *device, const driver *wanted) {
  return dlg_starts_with(device->release, wanted->platform) &&
         dlg_starts_with(device->info.name, wanted->device) &&
         (!wanted->is_only_cpus || device->info.type == DLGPU_DEVICE_CPU);
}

/* "22.3.6" gives VERSION(22, 3). */
static long parse_version(const char *text) {
  char *rest;
  unsigned long major = strtoul(text, &rest, 10);
  unsigned long minor = *rest == '.' ? strtoul(rest + 1, NULL, 10) : 0;
  return VERSION((long)(major % 100000), (long)dlg_min(minor, 99));
}

dlgpu_status dlg_opencl_find_quirks(dlg_device *device) {
  long version = parse_version(device->info.driver_version);
  for (const fault *row = FAULTS; row < FAULTS + DLG_COUNT(FAULTS); row++) {
    if (!is_driven_by(device, row->driver) || version < row->from || version >= row->before)
      continue;
    if (row->remedy == REFUSAL)
      return dlg_fail(DLGPU_ERR_UNAVAILABLE,
                      "version %s of the driver of %s %s; version %ld.%ld does not.",
                      device->info.driver_version, device->info.name, row->what, row->before / 100,
                      row->before % 100);
    *(bool *)((char *)&device->quirks + row->remedy) = true;
    dlg_log(DLGPU_LOG_DEBUG, "the driver of %s %s", device->info.name, row->what);
  }
  return DLGPU_OK;
}

void dlg_opencl_add_variables(const dlg_device *device, dlg_text *out) {
  for (size_t i = 0; i < DLG_COUNT(VARIABLES); i++) {
    if (!is_driven_by(device, VARIABLES[i].driver)) continue;
    for (const char *const *name = VARIABLES[i].names; *name; name++) {
      const char *value = dlg_getenv(*name);
      if (value) dlg_text_format(out, "%s=%s\n", *name, value);
    }
  }
}
