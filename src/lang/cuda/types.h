/* C++ types with CUDA's layouts. There is one object for each, so pointers compare them. */
#ifndef DLG_CUDA_TYPES_H
#define DLG_CUDA_TYPES_H

#include "lang/cuda/compiler.h"

typedef enum cu_type_kind {
  CU_VOID,
  CU_BOOL,
  CU_CHAR,
  CU_SCHAR,
  CU_UCHAR,
  CU_SHORT,
  CU_USHORT,
  CU_INT, /* from here each signed type has its unsigned one after it */
  CU_UINT,
  CU_LONG,
  CU_ULONG,
  CU_LLONG,
  CU_ULLONG,
  CU_FLOAT,
  CU_DOUBLE,
  CU_NULLPTR,
  CU_ENUM,
  CU_POINTER,
  CU_REFERENCE, /* `count` is 1 for && */
  CU_ARRAY,     /* `count` is 0 if unknown */
  CU_RECORD,
  CU_PLACEHOLDER, /* the template parameter number `count`, or `auto` */
  CU_VALUE        /* no type, but a template's argument: the integer `count` */
} cu_type_kind;

enum { CU_CONST = 1, CU_VOLATILE = 2, CU_RESTRICT = 4, CU_QUALIFIERS = 7 };
enum { CU_MAX_OBJECT_BYTES = 1 << 30, CU_MAX_TEMPLATE_PARAMS = 64 };
/* An array whose count is this plus N has template parameter N for its length. */
#define CU_DEPENDENT_COUNT ((uint64_t)1 << 62)

struct cu_type {
  cu_type_kind kind;
  unsigned qualifiers; /* an array has those of its elements */
  unsigned depth;
  bool is_dependent;   /* holds a placeholder */
  const cu_type *bare; /* without qualifiers */
  const cu_type *of;
  uint64_t count;
  struct cu_record *record; /* of a record or an enumeration */
};

typedef struct cu_field {
  const dlg_token *at;
  const char *name; /* NULL for a base and for an anonymous struct or union */
  const cu_type *type;
  const dlg_token *initializer;
  size_t index, offset, alignment;
  bool is_mutable, is_packed;
  struct cu_record *owner;
} cu_field;

typedef struct cu_record {
  const dlg_token *at;
  const char *name;
  const cu_type *type;
  const cu_type *underlying; /* of an enumeration */
  const cu_type *base;       /* it is also the first field, unless it is empty */
  cu_scope *scope;
  cu_list fields;
  size_t size, alignment, depth;
  bool is_union, is_scoped, is_started, is_complete;
  bool has_pointers, has_constructors;
  bool assigns_itself, holds_assigner; /* it, or a field of it, has an operator= for its own type */
  bool may_copy_itself;       /* it, or a part of it, declares how it is copied or destroyed */
  bool has_no_negative_value; /* an enumeration without a stated type */
  bool has_dependent_base;
  bool needs_construction; /* leaving it uninitialised does something */
  const cu_failure *failure;
  struct cu_declaration *origin; /* the template that it is an instance of, with... */
  cu_list arguments;
} cu_record;

const cu_type *dlg_cu_derived(cu_compiler *c, cu_type_kind kind, const cu_type *of, uint64_t count);
const cu_type *dlg_cu_basic(cu_compiler *c, cu_type_kind kind);
const cu_type *dlg_cu_pointer(cu_compiler *c, const cu_type *to);
const cu_type *dlg_cu_qualified(cu_compiler *c, const cu_type *type, unsigned qualifiers);
cu_record *dlg_cu_new_record(cu_compiler *c, cu_type_kind kind, const dlg_token *at,
                             const char *name);

/* An enumeration counts as its underlying type in these four. */
cu_type_kind dlg_cu_kind(const cu_type *type);
bool dlg_cu_is_integer(const cu_type *type);
bool dlg_cu_is_signed(const cu_type *type);
bool dlg_cu_is_arithmetic(const cu_type *type);
bool dlg_cu_is_floating(const cu_type *type);
bool dlg_cu_is_pointer(const cu_type *type);   /* or a reference */
bool dlg_cu_is_aggregate(const cu_type *type); /* an array or a record */
bool dlg_cu_has_pointers(const cu_type *type);
/* What is left when all array bounds are taken off. */
const cu_type *dlg_cu_element(const cu_type *type);
const cu_type *dlg_cu_referred(const cu_type *type);
const cu_type *dlg_cu_promoted(cu_compiler *c, const cu_type *type);
const cu_type *dlg_cu_common(cu_compiler *c, const cu_type *a, const cu_type *b);

/* The type must be complete. */
size_t dlg_cu_size(const cu_type *type);
size_t dlg_cu_alignment(const cu_type *type);
/* `value` as that integer type holds it, extended to 64 bits. */
uint64_t dlg_cu_wrapped(const cu_type *type, uint64_t value);
/* As C++ spells it. */
const char *dlg_cu_type_name(cu_compiler *c, const cu_type *type);

#endif
