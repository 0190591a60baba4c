/* The types of the tree. There is one object for each, so pointers compare them. */
#ifndef DLG_IR_TYPES_H
#define DLG_IR_TYPES_H

#include "lang/ir/compiler.h"

typedef enum ir_type_kind {
  IR_VOID,
  IR_BOOL,
  IR_CHAR,
  IR_SCHAR,
  IR_UCHAR,
  IR_SHORT, /* from here each signed type has its unsigned one after it */
  IR_USHORT,
  IR_INT,
  IR_UINT,
  IR_LONG, /* of 64 bits on every system */
  IR_ULONG,
  IR_LLONG,
  IR_ULLONG,
  IR_FLOAT,
  IR_DOUBLE,
  IR_NULLPTR,
  IR_ENUM,
  IR_POINTER,
  IR_REFERENCE, /* only of a variable, a field or a result; a use of it is a pointer */
  IR_ARRAY,
  IR_RECORD, /* a struct or a union; a vector of either language is a struct too */

  /* These end in the parser for CUDA C++. */
  IR_PLACEHOLDER, /* a template's parameter, or `auto` */
  IR_PACK,        /* no type, but any number of a template's arguments */
  /* An integer as a template's argument. If it is `of` void it is a function, and if of a pointer a
   * template. */
  IR_VALUE
} ir_type_kind;

/* The qualifiers. A parser may use the bits between them for its own flags. */
enum {
  IR_CONST = 1,
  IR_VOLATILE = 2,
  IR_RESTRICT = 4,
  /* An address space, where the source names one. */
  IR_IN_GLOBAL = 1 << 24,
  IR_IN_LOCAL = 1 << 25,
  IR_IN_CONSTANT = 1 << 26,
  IR_SPACES = IR_IN_GLOBAL | IR_IN_LOCAL | IR_IN_CONSTANT,
  IR_QUALIFIERS = IR_CONST | IR_VOLATILE | IR_RESTRICT | IR_SPACES
};

enum { IR_MAX_OBJECT_BYTES = 1 << 30, IR_MAX_ALIGNMENT = 4096 };
/* An array whose length is this plus N has template parameter N for its length. */
#define IR_DEPENDENT_LENGTH ((uint64_t)1 << 62)

struct ir_type {
  ir_type_kind kind;
  unsigned qualifiers; /* an array has those of its elements */
  unsigned depth;
  bool is_dependent;   /* it holds a placeholder */
  const ir_type *bare; /* without qualifiers */
  const ir_type *of;   /* what it points to, or is an array of */
  union {
    uint64_t length;    /* IR_ARRAY; 0 if it is unknown */
    uint64_t is_rvalue; /* IR_REFERENCE */
    uint64_t parameter; /* IR_PLACEHOLDER */
    uint64_t constant;  /* IR_VALUE */
    uint64_t key;       /* whichever of those it has */
  };
  struct ir_record *record; /* IR_RECORD and IR_ENUM */
};

typedef struct ir_field {
  const dlg_token *at;
  const char *name; /* NULL for a base and for an anonymous struct or union */
  const ir_type *type;
  size_t index, offset, alignment;
  struct ir_record *owner;
  size_t type_alignment; /* that its typedef asks for, or 0 */
  bool is_mutable, is_packed;
  const dlg_token *initializer; /* the parser's */
  ir_node *constant;            /* what it refers to, if it is a lambda's reference to a constant */
} ir_field;

typedef struct ir_record {
  const dlg_token *at;
  const char *name;
  const ir_type *type;
  const ir_type *underlying; /* of an enumeration */
  const ir_type *base;       /* it is also the first field, unless it is empty */
  ir_list fields;
  size_t size, alignment, depth;
  unsigned lanes;      /* of a vector of OpenCL C; each is a field, and one of three has a fourth */
  unsigned image_rank; /* of an image of OpenCL C: how many axes it has */
  bool is_half;        /* OpenCL C's, whose one field has its bits */
  bool is_union, is_complete, has_pointers;
  const ir_failure *failure; /* why its definition could not be read */
  struct cu_record *cuda;    /* what only that parser needs to know */
} ir_record;

const ir_type *dlg_ir_basic(ir_compiler *c, ir_type_kind kind); /* up to IR_NULLPTR */
const ir_type *dlg_ir_integer_of_size(ir_compiler *c, size_t size, bool is_signed);
const ir_type *dlg_ir_pointer(ir_compiler *c, const ir_type *to);
const ir_type *dlg_ir_array(ir_compiler *c, const ir_type *of, uint64_t length);
const ir_type *dlg_ir_derived(ir_compiler *c, ir_type_kind kind, const ir_type *of, uint64_t key);
const ir_type *dlg_ir_qualified(ir_compiler *c, const ir_type *type, unsigned qualifiers);

ir_record *dlg_ir_new_record(ir_compiler *c, ir_type_kind kind, const dlg_token *at,
                             const char *name);
ir_field *dlg_ir_add_field(ir_compiler *c, ir_record *record, const dlg_token *at, const char *name,
                           const ir_type *type);
/* Places the fields. One whose `alignment` is still 0 gets that of its type. */
void dlg_ir_lay_out(ir_compiler *c, ir_record *record);
/* Whether they are one record, or the second is among the bases of the first. */
bool dlg_ir_derives_from(const ir_type *derived, const ir_type *base);

/* An enumeration counts as its underlying type in these four. */
ir_type_kind dlg_ir_scalar_kind(const ir_type *type);
bool dlg_ir_is_integer(const ir_type *type);
bool dlg_ir_is_signed(const ir_type *type);
bool dlg_ir_is_arithmetic(const ir_type *type);
bool dlg_ir_is_floating(const ir_type *type);
bool dlg_ir_is_pointer(const ir_type *type);   /* or a reference */
bool dlg_ir_is_aggregate(const ir_type *type); /* an array or a record */
bool dlg_ir_has_pointers(const ir_type *type);
/* What is left when all array bounds are taken off. */
const ir_type *dlg_ir_element(const ir_type *type);
const ir_type *dlg_ir_referred(const ir_type *type);
/* C's integer promotions, and its usual arithmetic conversions. */
const ir_type *dlg_ir_promoted(ir_compiler *c, const ir_type *type);
const ir_type *dlg_ir_common(ir_compiler *c, const ir_type *a, const ir_type *b);

/* See opencl/own_images.c. */
static inline bool ir_is_own_image(const ir_type *type) {
  return type->kind == IR_POINTER && type->of->record && type->of->record->image_rank;
}

/* The type must be complete. */
size_t dlg_ir_size(const ir_type *type);
size_t dlg_ir_alignment(const ir_type *type);
/* `value` as that integer type holds it, extended to 64 bits. */
uint64_t dlg_ir_wrapped(const ir_type *type, uint64_t value);
/* As C++ spells it. */
const char *dlg_ir_type_name(ir_compiler *c, const ir_type *type);

#endif
