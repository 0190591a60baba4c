/* What the passes find out about memory, and hang on the tree. */
#ifndef DLG_IR_REGIONS_H
#define DLG_IR_REGIONS_H

#include "base/common.h"

/* How a value may differ between the threads of a block that compute it together. IR_BY_WARP holds
 * only in blocks whose rows are whole warps. */
typedef enum ir_variance { IR_UNIFORM, IR_BY_WARP, IR_BY_LANE } ir_variance;

/* IR_MIXED is global or local, and ends in passes/mixed.c. */
typedef enum ir_space {
  IR_ANYWHERE,
  IR_PRIVATE,
  IR_GLOBAL,
  IR_LOCAL,
  IR_READ_ONLY,
  IR_MIXED
} ir_space;

static inline const char *ir_space_name(ir_space space) {
  static const char *const names[] = {"any",    "private",  "global",
                                      "shared", "constant", "global, to shared"};
  return names[space];
}

/* How a region is used. */
enum {
  IR_IS_WRITTEN = 1,
  IR_IS_ATOMIC = 2,
  IR_IS_USED_AS_VOLATILE = 4,
  IR_IS_PUNNED = 8,
  IR_MAY_BE_NULL = 16,
  IR_IS_POINTED_TO = 32,
  IR_IS_MORE_THAN_COUNTED = 64, /* an atomic does other than add a positive constant to it */
  IR_HOLDS_POINTERS = 128,
  IR_HOLDS_OTHER_DATA = 256,  /* although it is declared with pointers */
  IR_IS_TESTED_FOR_NULL = 512 /* it is shared, and only mixed.c can answer that */
};

/* The lowest five bits of an integer that is not negative. */
typedef enum ir_low_bits {
  IR_LOW_IS_UNSET, /* nothing has been stored yet */
  IR_LOW_IS_ZERO,
  IR_LOW_IS_LANE, /* then the variance is that of the other bits */
  IR_LOW_IS_UNKNOWN
} ir_low_bits;

/* What is known of one value across the threads of a block. */
typedef struct ir_facts {
  ir_variance variance;
  ir_low_bits low_bits;
  /* Reads of what other threads may be changing are numbered from 1. This is the last that the
   * value depends on. */
  uint32_t observed;
} ir_facts;

/* Objects that one pointer may point to. Regions are merged as that is found out. */
typedef struct ir_region {
  struct ir_region *merged_into;
  struct ir_region *target; /* of the pointers that are stored here */
  ir_space space;
  unsigned uses;

  /* variance.c's. */
  ir_facts facts; /* of all that is stored here */
  struct ir_definition *definition;
  size_t depth;
  bool is_touched;
  /* order.c's. */
  size_t last_written;
} ir_region;

/* The one that it has been merged into, which holds all that is known. */
static inline ir_region *dlg_region_root(ir_region *region) {
  while (region->merged_into) {
    if (region->merged_into->merged_into) region->merged_into = region->merged_into->merged_into;
    region = region->merged_into;
  }
  return region;
}

static inline ir_space ir_space_of(ir_region *region) {
  return dlg_region_root(region)->space;
}

#endif
