/* The functions that the tree has built in. built_in_list.h describes each of them. */
#ifndef DLG_IR_BUILT_INS_H
#define DLG_IR_BUILT_INS_H

#include "lang/pp/token.h"

typedef enum ir_built_in {
#define BUILT_IN(NAME, ...) IR_FN_##NAME,
#include "lang/ir/built_in_list.h"
#undef BUILT_IN
  IR_BUILT_IN_COUNT
} ir_built_in;

typedef enum ir_nature {
  IR_PURE,
  IR_POSITION,    /* pure too: it tells where the thread is, or how large the grid */
  IR_WRITES,      /* through the pointers that it is given, if any */
  IR_AMONG_LANES, /* the device itself makes the lanes of a warp meet in it */
  IR_ATOMIC,      /* on what its first argument points to */
  IR_FENCE,
  IR_PRINTS,     /* or has another effect that no pass follows; its result may differ by thread */
  IR_BLOCK_WIDE, /* it waits for the threads of the block */
  IR_WARP_WIDE,  /* it waits for the lanes in the mask that is its first argument */
  IR_FAILS       /* it ends the thread, and reports that */
} ir_nature;

/* Sets of scalar types: a bit for each, in this order. */
enum {
  IR_TAKES_CHAR = 1,
  IR_TAKES_UCHAR = 2,
  IR_TAKES_SHORT = 4,
  IR_TAKES_USHORT = 8,
  IR_TAKES_INT = 16,
  IR_TAKES_UINT = 32,
  IR_TAKES_LONG = 64,
  IR_TAKES_ULONG = 128,
  IR_TAKES_FLOAT = 256,
  IR_TAKES_DOUBLE = 512,
  IR_TAKES_KINDS = 10,
  IR_TAKES_REALS = IR_TAKES_FLOAT | IR_TAKES_DOUBLE,
  IR_TAKES_INTEGERS = IR_TAKES_FLOAT - 1,
  IR_TAKES_NUMBERS = IR_TAKES_INTEGERS | IR_TAKES_REALS,
  IR_TAKES_WORDS = IR_TAKES_INT | IR_TAKES_UINT,
  IR_TAKES_ATOMS = IR_TAKES_WORDS | IR_TAKES_LONG | IR_TAKES_ULONG,
  IR_TAKES_SIGNED = IR_TAKES_CHAR | IR_TAKES_SHORT | IR_TAKES_INT | IR_TAKES_LONG,

  /* And of vectors. Any other function works on their lanes one by one. */
  IR_TAKES_WHOLE = 1 << IR_TAKES_KINDS,
  IR_TAKES_UP_TO_FOUR = IR_TAKES_WHOLE << 1,
  IR_TAKES_FROM_THREE = IR_TAKES_WHOLE << 2
};

/* The types of a function, for any T among `elements`. Each form is a letter for the result, a
 * colon, and a letter for each parameter; spaces part the forms. In the tree all are scalars. The
 * small letters for which OpenCL C also takes a vector say so.
 *
 *   g  T, or a vector of it            s  T, also beside vectors
 *   u  g as unsigned integers          z  g as signed integers
 *   i  ints, as many as g has lanes    n  one int
 *   w  g with twice the bits           f  reals of the size of g
 *   t  an int that is 0 or 1; for a vector, lanes of z that are 0 or -1
 *   G  a pointer to g                  I  a pointer to i
 *   S  a pointer to a volatile T       x  one uint
 *   l  one ulong */
typedef struct ir_forms {
  unsigned elements;
  const char *letters; /* NULL if no source can call it by its name */
} ir_forms;

typedef struct ir_built_in_info {
  const char *name;
  ir_nature nature;
  ir_forms forms;
  const char *opencl, *cuda; /* NULL where the target has none */
} ir_built_in_info;

extern const ir_built_in_info dlg_ir_built_ins[IR_BUILT_IN_COUNT];

/* NULL if none has that name. */
const ir_built_in_info *dlg_ir_built_in_named(const char *name);

static inline ir_built_in ir_which(const ir_built_in_info *info) {
  return (ir_built_in)(info - dlg_ir_built_ins);
}

#endif
