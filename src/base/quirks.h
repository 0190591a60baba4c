/* What dlgpu does differently for a device, because of its driver's faults. A back end fills this
 * in from its table of faults, and the rest of the library reads these fields, never a vendor's
 * name. A zeroed one stands for a driver that we know nothing of. */
#ifndef DLG_QUIRKS_H
#define DLG_QUIRKS_H

#include "base/common.h"

typedef struct dlg_quirks {
  /* What the text of a kernel must look like. */
  bool starts_with_decoy; /* every kernel opens with DLG_DECOY */
  /* Even those that all threads take or skip together; so the threads take turns instead. */
  bool mistakes_conditional_barriers;
  bool needs_meetings;        /* a branch or a loop with a barrier ends in another */
  bool needs_stand_ins;       /* with that one: where we can, OpenCL C takes turns as well */
  bool overlooks_copies;      /* so a branch goes before each copy of a struct */
  bool prefers_loops;         /* a translated kernel that waits gets a `loops_entry` */
  bool prints_doubles_with_l; /* printf's conversions of reals get the length `l` */
  bool redeclares_built_ins;  /* those that a program overloads, whose own are always inlined */

  /* What the back end does when it builds. */
  bool describes_a_twin;
  bool ends_names_at_quotes; /* those of files, in a #line */
  bool hides_results;        /* of built-in functions, from its optimiser */
  bool guards_alpha;         /* of an image that has none */
  bool guards_normalize, guards_saturations, guards_short_abs, needs_constant_axes, pads_barriers;
  bool hides_zeros; /* from the driver, in its binary */
  bool loses_ids_in_calls;
  bool quiets_by_pragma; /* in place of -w */
  bool mends_driver_cache;
  bool mistakes_arrays_in_lanes, mistakes_dead_ends;
  bool must_not_optimise, must_not_optimise_turns;
  bool needs_linker; /* a program that it runs, and waits for */
  bool needs_own_fma, needs_own_mad_sat, needs_own_shuffle, needs_own_step;
  bool overruns_three_halves; /* in vstorea_half3 */
  bool refuses_assembly, refuses_ptx, refuses_renamed_handles;
  bool shortens_names;

  /* When it works out limits. */
  bool asks_for_true_block_limit;
  bool blocks_must_fit_stack;
  bool lacks_narrow_halves; /* images of them with fewer than four channels */
  bool misnames_missing_formats;
  bool ignores_kernel_limit; /* the driver refuses the launches that it really cannot run */

  /* When it runs work. */
  bool converts_ticks, has_no_clock;
  bool copies_texels_by_detour; /* from an image to a buffer, unless to its start */
  bool fills_far_by_copying;
  bool finishes_by_marker;
  bool keeps_signals_at_context;
  bool lacks_memory_as_resources; /* CL_OUT_OF_RESOURCES from an allocation or a copy */
  bool launches_take_turns;
  bool shares_division_handler;
  bool waits_tell_of_failure; /* so its commands need no events */
} dlg_quirks;

/* The macro that gives its attributes to a translated kernel whose threads take turns. */
#define DLG_IN_TURNS "DLG_IN_TURNS"

/* A loop with barriers that never runs. It makes PoCL choose its other way of running a work-group,
 * which no build option can ask for. */
#define DLG_DECOY                                                             \
  "if (get_work_dim() > 3) for (volatile int dlg_round = 0;; dlg_round++) { " \
  "barrier(CLK_LOCAL_MEM_FENCE); if (dlg_round == 5) break; "                 \
  "barrier(CLK_LOCAL_MEM_FENCE); if (dlg_round > 9) break; }"

#endif
