/* The typed tree that the front end makes and the passes refine.
 *
 * It is C already: references are pointers, methods and constructors are functions, and every
 * conversion is a node. An lvalue that is not the operand of a member access, an address or an
 * assignment is read. */
#ifndef DLG_CUDA_TREE_H
#define DLG_CUDA_TREE_H

#include "lang/cuda/types.h"

enum { CU_MAX_HEIGHT = 1024 };

typedef enum cu_node_kind {
  CU_INTEGER, /* `value`; with a pointer's type, null */
  CU_REAL,    /* `text` */
  CU_STRING,  /* `text` */
  CU_VARIABLE,
  CU_MEMBER,
  CU_DEREFERENCE,
  CU_ADDRESS,
  CU_DECAY, /* an array to a pointer */
  CU_CAST,
  CU_UNARY,   /* these five have their operator in `text` */
  CU_BINARY,  /* in pointer arithmetic the pointer is on the left */
  CU_LOGICAL, /* && and || */
  CU_ASSIGN,
  CU_POSTFIX,
  CU_CHOICE,
  CU_SEQUENCE, /* commas */
  CU_CALL,
  CU_LIST,   /* the first elements or fields of an aggregate; the rest are zero */
  CU_BRACES, /* in the front end only: arguments, or a list that has no type yet */

  CU_BLOCK,
  CU_DECLARE, /* `variable`, and perhaps its value */
  CU_IF,      /* a condition and two blocks */
  CU_LOOP,    /* a condition, a block and a step; `value` is 1 for do-while; `text` is a pragma */
  CU_SWITCH,  /* a value and a block */
  CU_CASE,    /* a value, or nothing for the default */
  CU_LABEL,   /* `text` */
  CU_GOTO,    /* `text` */
  CU_BREAK,
  CU_CONTINUE,
  CU_RETURN
} cu_node_kind;

/* How a value may differ between the threads of a block that compute it together. CU_BY_WARP holds
 * only in blocks whose rows are whole warps. */
typedef enum cu_variance { CU_UNIFORM, CU_BY_WARP, CU_BY_LANE } cu_variance;

/* The lowest five bits of an integer that is not negative. */
typedef enum cu_low_bits {
  CU_LOW_IS_UNSET, /* nothing has been stored yet */
  CU_LOW_IS_ZERO,
  CU_LOW_IS_LANE, /* then the variance is that of the other bits */
  CU_LOW_IS_UNKNOWN
} cu_low_bits;

typedef struct cu_facts {
  cu_variance variance;
  cu_low_bits low_bits;
  /* Reads of what other threads may be changing are numbered from 1. This is the last that the
   * value depends on. */
  uint32_t observed;
} cu_facts;

/* What a piece of code does that needs a statement of its own. */
enum {
  CU_SYNCS_BLOCK = 1,
  CU_SYNCS_WARP = 2,        /* the lanes that are there together */
  CU_SYNCS_NAMED_LANES = 4, /* those of a mask, wherever they are */
  CU_MAY_WAIT = 8,          /* in a loop, until another thread writes */
  CU_MAY_FAIL = 16,
  CU_SYNCS = CU_SYNCS_BLOCK | CU_SYNCS_WARP | CU_SYNCS_NAMED_LANES
};

typedef enum cu_space { CU_ANYWHERE, CU_PRIVATE, CU_GLOBAL, CU_LOCAL, CU_READ_ONLY } cu_space;

enum {
  CU_IS_WRITTEN = 1,
  CU_IS_ATOMIC = 2,
  CU_IS_USED_AS_VOLATILE = 4,
  CU_IS_PUNNED = 8,
  CU_MAY_BE_NULL = 16,
  CU_IS_POINTED_TO = 32,
  CU_IS_MORE_THAN_COUNTED = 64 /* an atomic does other than add a positive constant to it */
};

/* Objects that one pointer may point to. Regions are merged as that is found out. */
typedef struct cu_region {
  struct cu_region *merged_into;
  struct cu_region *target; /* of the pointers that are stored here */
  cu_space space;
  unsigned uses;

  /* variance.c's. */
  cu_facts facts; /* of all that is stored here */
  struct cu_definition *definition;
  size_t depth;
  bool is_touched;
  /* order.c's. */
  size_t last_written;
} cu_region;

typedef enum cu_storage {
  CU_AUTOMATIC,
  CU_TEMPORARY, /* declared by no statement */
  CU_CONSTANT,  /* a const outside functions, or a static one: it is its initial value */
  CU_SHARED,
  CU_DYNAMIC_SHARED,
  CU_IN_BUFFER, /* __device__, __constant__ or static */
  CU_FAILURE_RECORD
} cu_storage;

typedef struct cu_variable {
  const dlg_token *at;
  const char *name;
  const char *full_name; /* in the buffer */
  const cu_type *type;
  cu_storage storage;
  size_t alignment, offset;
  cu_node *initial;
  const dlg_token *default_argument;
  const cu_function *function; /* of an automatic one */
  uint64_t value;              /* while a constexpr function runs */
  bool has_value;

  const cu_failure *failure; /* of one in the buffer: why it cannot be given its initial value */

  struct cu_variable *original; /* itself, unless it is a copy */
  struct cu_variable *copy;     /* the latest, which is for... */
  const void *copied_for;
  cu_region *region;
  const char *printed;
} cu_variable;

struct cu_function {
  const dlg_token *at;
  const char *name;
  const cu_type *result;
  cu_list params;     /* a method's object is the first */
  cu_node *body;      /* NULL until it is needed */
  const char *opencl; /* the function of OpenCL or of support.cl that this one is */
  cu_variable *self;  /* a method's first parameter, or what a constructor returns */
  size_t max_threads;

  /* The front end's. */
  struct cu_declaration *declaration;
  cu_scope *scope;
  cu_list arguments;     /* of its template */
  const dlg_token *rest; /* what follows the signature */
  cu_function *definition;
  const cu_failure *failure;
  cu_list labels, gotos;
  size_t loops, switches; /* around the statement being read */
  bool is_method, is_constructor, is_variadic, is_deleted, is_being_read;

  /* The passes', which work on copies. */
  cu_function *plain_copy;
  const void *kernel;
  const dlg_token *site;
  cu_variable *returned;
  cu_list temporaries, calls;
  cu_list outer; /* the kernel's variables that it must be handed */
  unsigned syncs;
  bool is_being_copied;
  bool is_plain; /* it touches nothing but its own variables, so one copy serves every call */
  bool is_in_warp, is_masked;
  bool is_left_apart; /* only some threads take one of its returns */
  bool needs_double;
  size_t private_bytes; /* of its large variables, and of those of what it calls */
  const char *printed;
};

struct cu_node {
  cu_node_kind kind;
  uint16_t height;
  uint8_t syncs;
  uint8_t variance;     /* of the choice that a branch, a loop or a jump makes */
  bool is_left_apart;   /* a loop from which only some threads return */
  bool may_wait;        /* a loop or a label that may go round until another thread writes */
  bool works_meanwhile; /* such a loop, if it does more than wait */
  bool is_failure;      /* a return that ends a thread which has failed */
  uint32_t observed;    /* of == and !=: the earlier of its operands' last observations */
  const dlg_token *at;
  const cu_type *type; /* NULL for a statement */
  const char *text;
  union {
    uint64_t value;
    cu_variable *variable;
    cu_field *field;
    cu_function *function;
    cu_node *left;          /* the loop or switch that a jump leaves */
    const dlg_token *close; /* a block's brace */
  };
  cu_region *region, *target; /* where an lvalue is, and where a pointer points */
  cu_node **kids;
  size_t count;
  cu_node *first_kids[4];
};

/* `first` and `second` are its kids, where they are not NULL. */
cu_node *dlg_cu_make(cu_compiler *c, cu_node_kind kind, const dlg_token *at, const cu_type *type,
                     cu_node *first, cu_node *second);
cu_node *dlg_cu_add(cu_compiler *c, cu_node *parent, cu_node *kid); /* returns the parent */
cu_node *dlg_cu_childless_copy(cu_compiler *c, const cu_node *node);
cu_node *dlg_cu_block(cu_compiler *c, const dlg_token *at);
cu_node *dlg_cu_integer(cu_compiler *c, const dlg_token *at, const cu_type *type, uint64_t value);
cu_node *dlg_cu_truth(cu_compiler *c, const dlg_token *at, bool value);
cu_node *dlg_cu_zero(cu_compiler *c, const dlg_token *at, const cu_type *type);
cu_node *dlg_cu_operation(cu_compiler *c, cu_node_kind kind, const char *op, const cu_type *type,
                          cu_node *first, cu_node *second);
cu_node *dlg_cu_not(cu_compiler *c, cu_node *condition);
cu_node *dlg_cu_store(cu_compiler *c, cu_node *place, cu_node *value);
cu_node *dlg_cu_dereference(cu_compiler *c, cu_node *pointer);
cu_node *dlg_cu_field_of(cu_compiler *c, cu_node *object, cu_field *field);
/* Either branch may be one statement, or NULL. */
cu_node *dlg_cu_if(cu_compiler *c, cu_node *condition, cu_node *then, cu_node *otherwise);
cu_node *dlg_cu_forever(cu_compiler *c, cu_node *body);
/* A CU_GOTO or a CU_LABEL. They belong together if `label` is the same pointer. */
cu_node *dlg_cu_jump(cu_compiler *c, cu_node_kind kind, const dlg_token *at, const char *label);

cu_variable *dlg_cu_new_variable(cu_compiler *c, const dlg_token *at, const char *name,
                                 const cu_type *type, cu_storage storage);
/* For a reference, this is the pointer. */
cu_node *dlg_cu_use(cu_compiler *c, const dlg_token *at, cu_variable *variable);
cu_node *dlg_cu_declare(cu_compiler *c, cu_variable *variable, cu_node *value);

bool dlg_cu_is_lvalue(const cu_node *node);
bool dlg_cu_is_op(const cu_node *node, cu_node_kind kind, const char *op);
/* Whether they are written alike. */
bool dlg_cu_are_alike(cu_compiler *c, const cu_node *a, const cu_node *b);
/* Whether OpenCL C takes it for a constant. */
bool dlg_cu_is_literal(cu_compiler *c, const cu_node *node);
/* Whether it holds a node of a kind from `first` to `last`. */
bool dlg_cu_contains(cu_compiler *c, const cu_node *node, cu_node_kind first, cu_node_kind last);
bool dlg_cu_has_effects(cu_compiler *c, const cu_node *node);

#endif
