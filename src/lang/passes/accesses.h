/* The accesses of shared and global memory that may follow each other with no barrier between, and
 * whether two lanes of a warp can meet in them. */
#ifndef DLG_PASSES_ACCESSES_H
#define DLG_PASSES_ACCESSES_H

#include "lang/passes/sums.h"

/* A statement that is being run. Times are counted in accesses, in the order of the text. */
typedef struct ir_spot {
  const struct ir_spot *outer;
  ir_node *block;
  size_t index, time;
} ir_spot;

typedef struct ir_access {
  const ir_region *memory;
  bool is_shared, writes, is_atomic;
  size_t time, size;
  const ir_sum *address;  /* in bytes; NULL if this stands for many */
  const ir_guard *guards; /* who does it */
  const ir_guard *bounds; /* those, and that its subscripts lie within their arrays */
  const struct ir_access
      *update;         /* the store, if this is a read or a store of an update in place */
  const ir_spot *spot; /* the innermost before which threads can wait */
  ir_node *store;      /* if it is one, around which threads can wait */
  size_t merged;       /* past.c's */
} ir_access;

/* One of them writes. */
typedef struct ir_pair {
  const ir_access *first, *second;
  size_t since;  /* if they are in different rounds of a loop, its first symbol; else SIZE_MAX */
  ir_node *body; /* of that loop, unless a goto makes it */
} ir_pair;

static inline bool ir_is_across_rounds(const ir_pair *pair) {
  return pair->since != SIZE_MAX;
}

/* In accesses.c: a list of ir_pair, in the order in which a walk of the kernel completes them. */
ir_list dlg_find_pairs(ir_algebra *a, ir_routine *routine);

/* In collisions.c: whether the addresses are plain enough to see that two lanes meet there; and
 * whether it could not be proved that none do. */
bool dlg_lanes_clearly_meet(ir_algebra *a, ir_solver *solver, const ir_pair *pair);
bool dlg_lanes_may_meet(ir_algebra *a, ir_solver *solver, const ir_pair *pair);
/* Whether the lane reads an element and stores to it, at an address that goes by its place. Such an
 * element is nearly always its own. */
bool dlg_is_own_update(const ir_access *access);

#endif
