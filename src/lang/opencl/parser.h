/* The one pass that turns OpenCL C into C++.
 *
 * It parses the preprocessed tokens and builds no tree: each construct that C++ would refuse or
 * read differently is edited as it is recognised. It tracks just enough of types to tell which
 * those are (pointers, records, and how many lanes a value has). Arithmetic conversions, and most
 * type errors, are left to the C++ compiler and the prelude. */
#ifndef DLG_OPENCL_PARSER_H
#define DLG_OPENCL_PARSER_H

#include "lang/opencl/prelude.h"
#include "lang/opencl/words.h"
#include "lang/pp/rewrite.h"

typedef enum cl_kind {
  CL_NUMBER, /* a scalar, a vector or an event */
  CL_VOID,
  CL_HALF,
  CL_POINTER,
  CL_ARRAY,
  CL_FUNCTION,
  CL_RECORD
} cl_kind;

typedef struct cl_member {
  const struct cl_type *type;
  dlg_spelling *symbol; /* NULL if it has no name */
  size_t name;          /* that symbol's token */
  size_t first, end;    /* the whole declaration, for a parameter */
  size_t position;      /* of a field; SIZE_MAX for one inside an unnamed member */
} cl_member;

/* The fields of a record, or the parameters of a function. */
typedef struct cl_members {
  cl_member *items;
  size_t count;
  bool is_union, is_packed;
  bool holds_vector; /* at any depth */
} cl_members;

typedef struct cl_type {
  cl_kind kind;
  unsigned qualifiers; /* the CL_ bits of words.h */
  unsigned lanes;      /* 0 for all but vectors */
  const char *scalar;  /* a number's element as C++ spells it; NULL where we do not follow it */
  bool is_narrow;      /* an int to C, which C++ may take for a bool or a char */
  bool is_unsized;     /* an array declared with [] */
  const struct cl_type *of; /* what it points to, holds or returns */
  cl_members *members;
} cl_type;

typedef enum cl_role { CL_OBJECT, CL_TYPEDEF, CL_ENUMERATOR, CL_TAG } cl_role;

typedef struct cl_binding {
  cl_role role;
  const cl_type *type;
  dlg_spelling *symbol;
  struct cl_binding *hidden;  /* what the name meant before */
  struct cl_binding *earlier; /* the binding made before this one */
  size_t scope;               /* how many scopes enclose it */
  bool is_hidden_inside;      /* the name is declared again one scope further in */
  bool has_value;             /* an enumerator whose value we could work out */
  int64_t value;
  const char *enumeration; /* the type of any other, once its list has ended */
  bool is_forward;         /* the tag of an enumeration that was used before its definition */
  size_t constant_end;     /* for a __constant scalar or vector, just past its `constant`; else 0 */
  bool is_overloadable, is_kernel;
  const cl_members *built_in_forms; /* the function types of the built-in that it overloads */
  size_t required_block[3];
} cl_binding;

/* An expression that has just been parsed: it runs from `first` to the parser's position. */
typedef struct cl_value {
  const cl_type *type;
  size_t first;
  size_t selector;  /* if it is components of a vector, the token that names them; else 0 */
  uint64_t picks;   /* and their numbers, four bits each */
  bool has_decayed; /* an array that C has turned into a pointer by now, and C++ has not */
} cl_value;

typedef struct cl_argument {
  const cl_type *type;
  size_t first, end;
} cl_argument;

/* A call that has just been parsed. */
typedef struct cl_call {
  size_t name, open; /* tokens; `open` is the bracket */
  cl_argument *args;
  size_t count;
} cl_call;

typedef struct cl_attributes {
  bool is_overloadable, is_packed;
  size_t required_block[3];
} cl_attributes;

typedef struct cl_specifiers {
  const cl_type *type;
  bool is_typedef, is_kernel, is_static, is_extern;
  bool is_unnamed_record;
  size_t first, end;
  cl_attributes attributes;
} cl_specifiers;

typedef struct cl_parser {
  dlg_lang_unit *unit;
  dlg_rewrite *edits;
  const dlg_token *tokens;
  size_t at, last; /* the position, and that of the end token */
  bool takes_range, has_single_constants;
  bool has_pragma_pack;

  size_t nesting, scope;
  bool needs_constants;  /* in the initialiser of a lasting variable */
  bool follows_goto;     /* in this function */
  size_t switch_scope;   /* that of the innermost switch's body, or 0 */
  bool hoists_records;   /* C++ would forbid or hide a definition made here */
  cl_binding *bindings;  /* the newest */
  const cl_type *result; /* of the function being read */
  dlg_text *hoisted;     /* definitions that go before the current declaration or statement */
  dlg_text typedefs;     /* of the built-in types that the program names */
  cl_type spare_type;    /* stands in when memory has run out */

  dlg_signature *kernels;
  size_t kernel_count;
} cl_parser;

/* ---- parser.c: reading tokens, and scopes ---- */

static inline bool cl_ok(const cl_parser *p) {
  return p->unit->status == DLGPU_OK;
}

static inline const dlg_token *cl_peek(const cl_parser *p, size_t ahead) {
  return &p->tokens[cl_ok(p) ? dlg_min(p->at + ahead, p->last) : p->last];
}

static inline bool cl_sees(const cl_parser *p, const char *text) {
  return dlg_is(cl_peek(p, 0), text);
}

/* Returns the position of the token taken. */
size_t dlg_cl_take(cl_parser *p);
bool dlg_cl_accept(cl_parser *p, const char *text);
size_t dlg_cl_expect(cl_parser *p, const char *text);
size_t dlg_cl_expect_name(cl_parser *p);
/* With NULL, what was wanted is an expression. */
void dlg_cl_unexpected(cl_parser *p, const char *wanted);
/* Fails with "<what> is not supported on CUDA". */
void dlg_cl_refuse(cl_parser *p, size_t token, const char *what);
/* Every recursion passes between these two. */
void dlg_cl_descend(cl_parser *p);
void dlg_cl_ascend(cl_parser *p);
/* Evaluates what has been read since `first`, if it is only integers and known enumerators. */
bool dlg_cl_evaluate(cl_parser *p, size_t first, int64_t *value);
/* Reads an expression that the translator itself must know the value of. */
size_t dlg_cl_known_size(cl_parser *p, const char *what);
/* Notes that the output uses `helper` from the prelude, and returns its qualified name. */
const char *dlg_cl_helper(cl_parser *p, const char *helper);
/* Makes a range the arguments of a call of `helper`. */
void dlg_cl_pass_to(cl_parser *p, const char *helper, size_t first, size_t end);

void dlg_cl_open_scope(cl_parser *p);
void dlg_cl_close_scope(cl_parser *p);
cl_binding *dlg_cl_bind(cl_parser *p, dlg_spelling *symbol, cl_role role, const cl_type *type);

/* ---- types.c ---- */

extern const cl_type dlg_cl_scalar, dlg_cl_narrow, dlg_cl_bool, dlg_cl_short, dlg_cl_void,
    dlg_cl_string;

cl_type *dlg_cl_copy_type(cl_parser *p, const cl_type *type);
const cl_type *dlg_cl_number(cl_parser *p, unsigned lanes);
const cl_type *dlg_cl_pointer_to(cl_parser *p, const cl_type *type);
const cl_type *dlg_cl_qualify(cl_parser *p, const cl_type *type, unsigned qualifiers);
/* What an array holds, through all its dimensions; any other type is itself. */
const cl_type *dlg_cl_element(const cl_parser *p, const cl_type *type);
/* The type that a name such as uint or float4 stands for, or NULL. */
const cl_type *dlg_cl_built_in_type(cl_parser *p, const char *name);
/* Such a type as C++ spells it. */
const char *dlg_cl_spell_number(cl_parser *p, const cl_type *type);
bool dlg_cl_is_built_in_type(const char *name);
/* Reads a vector width at the start of `text`, or gives 0 and leaves `text` alone. */
unsigned dlg_cl_read_lanes(const char **text);
void dlg_cl_add_member(cl_parser *p, cl_members *members, cl_member member);
void dlg_cl_add_field(cl_parser *p, cl_members *record, cl_member field);
/* A field by name, or NULL. One inside an unnamed member is found too. */
const cl_member *dlg_cl_find_field(cl_parser *p, const cl_members *record,
                                   const dlg_spelling *name);
/* Spells out, for the value in a range, what C converts by itself and C++ does not. */
void dlg_cl_convert(cl_parser *p, cl_argument value, const cl_type *to);
/* Keeps C++ from doing in 16 bits the arithmetic of a value that is about to be narrowed to them.
 * The prelude's `unnarrowed` says why. */
void dlg_cl_keep_wide(cl_parser *p, cl_argument value, const cl_type *to);
bool dlg_cl_same_target(const cl_type *a, const cl_type *b);
/* Refuses a half where its value would be needed. */
void dlg_cl_need_value(cl_parser *p, const cl_type *type, size_t token);

static inline bool cl_is_address(const cl_type *type) {
  return type->kind == CL_POINTER || type->kind == CL_ARRAY;
}

static inline bool cl_is_made_of(const cl_type *type, const char *scalar) {
  return type->kind == CL_NUMBER && type->scalar && strcmp(type->scalar, scalar) == 0;
}

static inline bool cl_has_16_bit_elements(const cl_type *type) {
  return cl_is_made_of(type, "short") || cl_is_made_of(type, "unsigned short");
}

static inline bool cl_is_empty_record(const cl_type *type) {
  return type->kind == CL_RECORD && !type->members->count;
}

static inline bool cl_is_volatile_record(const cl_type *type) {
  return type->kind == CL_RECORD && type->qualifiers & CL_VOLATILE;
}

/* ---- The grammar, a file for each part ---- */

/* Reads one qualifier, if there is one, and adds its bit. */
bool dlg_cl_qualifier(cl_parser *p, unsigned *qualifiers);
bool dlg_cl_starts_type(const cl_parser *p, size_t ahead);
cl_specifiers dlg_cl_specifiers(cl_parser *p);
/* Reads any attributes here, and leaves in their place those that C++ should see. */
void dlg_cl_attributes(cl_parser *p, cl_attributes *out);

const cl_type *dlg_cl_enumeration(cl_parser *p);
/* Rewrites the use of an enumerator. */
void dlg_cl_use_enumerator(cl_parser *p, const cl_binding *used, size_t token);

cl_member dlg_cl_declarator(cl_parser *p, const cl_type *base, cl_attributes *attributes);
const cl_type *dlg_cl_type_name(cl_parser *p);
void dlg_cl_declaration(cl_parser *p);

void dlg_cl_initializer(cl_parser *p, const cl_type *type);

void dlg_cl_block(cl_parser *p);
void dlg_cl_program(cl_parser *p);

cl_value dlg_cl_expression(cl_parser *p);
cl_value dlg_cl_assignment(cl_parser *p);
cl_value dlg_cl_conditional(cl_parser *p);
/* To be called on what is assigned to, which ends before the token `end`. */
void dlg_cl_make_target(cl_parser *p, const cl_value *value, size_t end);
/* Rewrites a ++ or a -- whose operand has been read too. */
void dlg_cl_step_target(cl_parser *p, const cl_value *target, size_t op);
cl_value dlg_cl_primary(cl_parser *p);
cl_value dlg_cl_postfix(cl_parser *p, cl_value value);
/* Reads a bracketed list of expressions. */
cl_call dlg_cl_arguments(cl_parser *p, size_t name);

/* Lets the built-in function of this name compete with a program's first overload of it. */
void dlg_cl_declare_built_in(cl_parser *p, cl_binding *function);
/* The result of a call that C++ will resolve; NULL if none of the program's overloads can take it.
 */
const cl_type *dlg_cl_overloaded_result(cl_parser *p, const cl_binding *newest,
                                        const cl_call *call);
/* What a built-in function whose name carries no type returns for a call. */
const cl_type *dlg_cl_built_in_result(cl_parser *p, const cl_call *call);

/* Each rewrites a call of a function that the program has not declared, and gives its type. */
const cl_type *dlg_cl_built_in_call(cl_parser *p, const cl_call *call);
const cl_type *dlg_cl_printf(cl_parser *p, const cl_call *call);

/* Adds the __global__ function for the kernel whose body has just been read. */
void dlg_cl_add_entry(cl_parser *p, const cl_member *kernel, const size_t required_block[3]);

#define DLG_CL_SCOPE "__user"

#endif
