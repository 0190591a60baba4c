/* The parser for OpenCL C. It reads the program once, from top to bottom, and makes typed trees as
 * it goes. Where the standard and Clang differ it follows Clang, on which every driver is built. It
 * lets some things pass that a driver would not, such as a pointer to the wrong address space.
 *
 * Vectors end here: one is a struct, and each operation on vectors is a call of a small function
 * that vectors.c generates. */
#ifndef DLG_OPENCL_PARSER_H
#define DLG_OPENCL_PARSER_H

#include "lang/opencl/opencl.h"
#include "lang/opencl/words.h"

enum { CL_MAX_LANES = 16, CL_LOOKAHEAD = 4 };

typedef struct cl_parser {
  dlg_cl_options options;
  const char *texels; /* as dlg_cl_parse was told */
  cl_program program;
  ir_list functions;       /* of cl_function: the program's own */
  ir_list unset_constants; /* that were defined without a value */
  ir_list early_uses;      /* of constants that had no value yet */

  struct cl_binding *bindings;       /* the newest that is in scope */
  struct cl_binding *spare_bindings; /* of scopes that have closed */
  size_t scope;                      /* how many are open */
  size_t floor;                /* while our library is read, the program's scopes are below this */
  struct cl_switch *selection; /* the innermost switch */
  bool is_in_constant;         /* no temporary or function may be made for what is being read */
  const ir_type *half;
} cl_parser;

typedef struct cl_function {
  ir_function ir;
  bool is_kernel, is_overloadable, is_defined;
  size_t required_block[3];
  ir_list callers;
} cl_function;

/* ---- names.c ---- */

typedef enum cl_role {
  CL_VARIABLE,
  CL_FUNCTIONS,
  CL_TYPEDEF,
  CL_ENUMERATOR,
  CL_TAG,
  CL_SPOILED /* its declaration was refused */
} cl_role;

typedef struct cl_binding {
  cl_role role;
  dlg_spelling *name;
  size_t scope;
  bool is_predefined, is_sampler;      /* the second, of a typedef: its type is a uint here */
  struct cl_binding *hidden, *earlier; /* of the same name; and of any */
  size_t alignment;                    /* that a typedef asks for, or 0 */
  union {
    ir_variable *variable;
    ir_list *functions; /* of cl_function */
    const ir_type *type;
    ir_node *value;
    const ir_failure *failure;
  };
} cl_binding;

void dlg_cl_open_scope(ir_compiler *c);
void dlg_cl_close_scope(ir_compiler *c);
cl_binding *dlg_cl_bind(ir_compiler *c, dlg_spelling *name, cl_role role);
/* These give NULL for a name that means nothing, or only a built-in function. */
const cl_binding *dlg_cl_find(ir_compiler *c, const dlg_token *name);
cl_binding *dlg_cl_find_tag(ir_compiler *c, const dlg_token *name);
_Noreturn void dlg_cl_undeclared(ir_compiler *c, const dlg_token *name);

/* ---- types.c ---- */

/* `float4`, `size_t` and their kin; NULL for any other name. */
const ir_type *dlg_cl_built_in_type(ir_compiler *c, const char *name);
/* With 0 lanes, this is the element itself. */
const ir_type *dlg_cl_vector(ir_compiler *c, const ir_type *element, unsigned lanes);
/* Reads "16" and the like from a name; 0 if that is no number of lanes. */
unsigned dlg_cl_read_lanes(const char **text);
/* Fails unless objects of the type can exist. */
const ir_type *dlg_cl_complete(ir_compiler *c, const dlg_token *at, const ir_type *type);

static inline unsigned cl_lanes(const ir_type *type) {
  return type->kind == IR_RECORD ? type->record->lanes : 0;
}

/* Of a vector; any other type is its own. */
static inline const ir_type *cl_lane_type(const ir_type *type) {
  return cl_lanes(type) ? ((const ir_field *)type->record->fields.items[0])->type : type->bare;
}

/* These two hold for vectors too. */
static inline bool cl_is_half(const ir_type *type) {
  return type->record && cl_lane_type(type)->record && cl_lane_type(type)->record->is_half;
}

static inline bool cl_is_number(const ir_type *type) {
  return dlg_ir_is_arithmetic(cl_lane_type(type)) || cl_is_half(type);
}

static inline bool cl_is_scalar_number(const ir_type *type) {
  return cl_is_number(type) && !cl_lanes(type);
}

/* ---- images.c ---- */

#define CL_IMAGE_QUERIES                                            \
  "get_image_width get_image_height get_image_depth get_image_dim " \
  "get_image_channel_order get_image_channel_data_type"

/* Both give NULL for any other name. */
const ir_type *dlg_cl_image_type(ir_compiler *c, const char *name);
ir_node *dlg_cl_call_on_image(ir_compiler *c, const dlg_token *name, ir_nodes args);
/* Any other type than an image stays as it is. */
const ir_type *dlg_cl_write_only(ir_compiler *c, const ir_type *type);
/* What read_imagef or one of its kin gives or takes. */
const ir_type *dlg_cl_color_for(ir_compiler *c, const dlg_token *name);

/* ---- own_images.c: the same for a target that keeps the driver's ---- */

const ir_type *dlg_cl_own_image_type(ir_compiler *c, const char *name);
ir_node *dlg_cl_call_on_own_image(ir_compiler *c, const dlg_token *name, ir_nodes args);
const ir_type *dlg_cl_own_write_only(ir_compiler *c, const ir_type *type);
/* Reads its initialiser, for which the name then stands. */
void dlg_cl_declare_own_sampler(ir_compiler *c, const dlg_token *name);

/* ---- specifiers.c and records.c ---- */

typedef struct cl_attributes {
  size_t alignment;
  size_t required_block[3];
  unsigned lanes; /* ext_vector_type */
  uint16_t unroll;
  bool is_packed, is_overloadable, is_noinline;
} cl_attributes;

typedef struct cl_specifiers {
  const ir_type *type;   /* NULL for __auto_type */
  size_t type_alignment; /* that its typedef asks for, or 0 */
  bool is_typedef, is_static, is_extern, is_kernel, is_sampler;
  cl_attributes attributes;
} cl_specifiers;

bool dlg_cl_starts_type(ir_compiler *c, const dlg_token *token);
void dlg_cl_read_attributes(ir_compiler *c, cl_attributes *into);
/* Adds a qualifier's bits, if one comes next. */
bool dlg_cl_read_qualifier(ir_compiler *c, unsigned *qualifiers);
/* `before` holds the attributes that have been read already. */
cl_specifiers dlg_cl_read_specifiers(ir_compiler *c, cl_attributes before);
const ir_type *dlg_cl_read_record(ir_compiler *c);
const ir_type *dlg_cl_read_enum(ir_compiler *c);
/* For a struct of our own. Spaces separate the names. */
void dlg_cl_add_fields(ir_compiler *c, ir_record *record, ir_type_kind kind, const char *names);
/* The field of that name, or the anonymous member that holds it; NULL if there is none. */
ir_field *dlg_cl_find_field(ir_compiler *c, const ir_record *record, const dlg_spelling *name);

/* ---- declarators.c and declarations.c ---- */

typedef struct cl_declarator {
  const dlg_token *first, *name, *end; /* the name is NULL if it has none */
  const ir_type *type;                 /* of a function, its result */
  bool is_function, is_sampler;
  ir_list params; /* of cl_declarator */
  cl_attributes attributes;
  ir_variable *variable; /* of a parameter */
  size_t type_alignment; /* that its typedef asks for, or 0 */
} cl_declarator;

static inline size_t cl_alignment_asked(const cl_declarator *d) {
  return dlg_max(d->attributes.alignment, d->type_alignment);
}

cl_declarator dlg_cl_read_declarator(ir_compiler *c, const cl_specifiers *specifiers);
/* A type without a name. `alignment` may be NULL. */
const ir_type *dlg_cl_read_type(ir_compiler *c, size_t *alignment);
/* What initialises local variables is added to `block`, which is NULL outside functions. */
void dlg_cl_read_declaration(ir_compiler *c, cl_attributes before, ir_node *block);
/* The token after this one, or after the brackets that it opens. */
const dlg_token *dlg_cl_after(ir_compiler *c, const dlg_token *token);

/* ---- initializers.c ---- */

/* Its type completes an array of unknown length. */
ir_node *dlg_cl_read_initializer(ir_compiler *c, const ir_type *type);
/* The same, worked out to literals and addresses. */
ir_node *dlg_cl_read_constant_initializer(ir_compiler *c, const ir_type *type);
ir_node *dlg_cl_read_compound_literal(ir_compiler *c, const ir_type *type);

/* ---- statements.c and assembly.c ---- */

/* From its brace on, in the scope that is open. */
ir_node *dlg_cl_read_body(ir_compiler *c);
/* From the brace of `({ ... })` on. */
ir_node *dlg_cl_read_embedded(ir_compiler *c);
ir_node *dlg_cl_read_assembly(ir_compiler *c);

/* ---- expressions.c ---- */

ir_node *dlg_cl_read_expression(ir_compiler *c);
ir_node *dlg_cl_read_assignment(ir_compiler *c);
/* An IR_INTEGER. */
ir_node *dlg_cl_read_constant(ir_compiler *c);
/* A list in brackets, as values. */
ir_nodes dlg_cl_read_arguments(ir_compiler *c);
ir_node *dlg_cl_member(ir_compiler *c, ir_node *object, const dlg_token *name);

/* ---- conversions.c ---- */

/* As an operand: an array decays, and a swizzle is read. */
ir_node *dlg_cl_value(ir_compiler *c, ir_node *node);
/* As a bool. */
ir_node *dlg_cl_condition(ir_compiler *c, ir_node *node);
/* As an assignment does. */
ir_node *dlg_cl_convert(ir_compiler *c, ir_node *node, const ir_type *to);
ir_node *dlg_cl_cast(ir_compiler *c, ir_node *node, const ir_type *to);

/* ---- operators.c and assignments.c ---- */

ir_node *dlg_cl_unary(ir_compiler *c, const dlg_token *token, ir_node *operand);
ir_node *dlg_cl_binary(ir_compiler *c, const dlg_token *at, ir_operator op, ir_node *left,
                       ir_node *right);
ir_node *dlg_cl_choose(ir_compiler *c, ir_node *condition, ir_node *yes, ir_node *no);
ir_node *dlg_cl_index(ir_compiler *c, ir_node *array, ir_node *index);
ir_node *dlg_cl_assign(ir_compiler *c, const dlg_token *at, ir_operator op, ir_node *place,
                       ir_node *value);
ir_node *dlg_cl_increment(ir_compiler *c, const dlg_token *token, ir_node *place, bool is_postfix);

/* ---- vectors.c ---- */

/* How to make an expression of some operands, each of which it may use many times. */
typedef struct cl_recipe cl_recipe;
struct cl_recipe {
  const dlg_token *at;
  const char *name;    /* with `type` and the operands' types, its address says what is made */
  const ir_type *type; /* may be NULL */
  ir_node *(*make)(ir_compiler *c, const cl_recipe *recipe, ir_nodes operands);
  const void *details;
};

/* A call of the function that the recipe makes of such operands. */
ir_node *dlg_cl_generated(ir_compiler *c, const cl_recipe *recipe, ir_nodes operands);
/* The same, where the recipe makes one lane. An operand that is a scalar serves every lane, and one
 * that points to a vector gives a pointer to each lane. With no vector, nothing is generated. */
ir_node *dlg_cl_lanewise(ir_compiler *c, const cl_recipe *recipe, ir_nodes operands);
/* A scalar is the same in every lane. */
ir_node *dlg_cl_lane(ir_compiler *c, ir_node *value, unsigned index);
/* A vector of these lanes, or the only one. */
ir_node *dlg_cl_from_lanes(ir_compiler *c, const dlg_token *at, ir_node **lanes, unsigned count);
/* `scalar` has the type of a lane. */
ir_node *dlg_cl_splat(ir_compiler *c, ir_node *scalar, const ir_type *vector);
/* Of scalars and shorter vectors. With `may_be_short`, the lanes that they leave are zero. */
ir_node *dlg_cl_vector_of(ir_compiler *c, const dlg_token *at, const ir_type *type, ir_nodes parts,
                          bool may_be_short);

/* ---- swizzles.c ---- */

/* One lane is a member, and several are an IR_SWIZZLE. */
ir_node *dlg_cl_swizzle(ir_compiler *c, ir_node *vector, const dlg_token *name);
ir_node *dlg_cl_read_swizzle(ir_compiler *c, ir_node *swizzle);
ir_node *dlg_cl_write_swizzle(ir_compiler *c, ir_node *swizzle, ir_node *value);

/* ---- calls.c, and the files for built-in functions ---- */

/* The first four are in the order of the table's rows. */
typedef enum cl_rounding {
  CL_TO_EVEN,
  CL_TO_ZERO,
  CL_UPWARD,
  CL_DOWNWARD,
  CL_AS_USUAL,
  CL_NO_ROUNDING
} cl_rounding;

/* These take a name apart. The first moves past a prefix, if the text has it. */
bool dlg_cl_skip(const char **text, const char *prefix);
cl_rounding dlg_cl_rounding_named(const char *ending);

/* From the bracket after a name. `functions` are the program's own of that name, or NULL. */
ir_node *dlg_cl_read_call(ir_compiler *c, const dlg_token *name, const ir_list *functions);
/* The arguments are converted. */
ir_node *dlg_cl_call(ir_compiler *c, const dlg_token *at, ir_function *function, ir_nodes args);
/* Of a row of ir/built_in_list.h that has letters. */
ir_node *dlg_cl_call_built_in(ir_compiler *c, const dlg_token *at, const ir_built_in_info *row,
                              ir_nodes args);
/* Of a function of library/opencl/built_ins.cl, for those types. NULL if it has no such section. */
ir_function *dlg_cl_library_function(ir_compiler *c, const char *name, const ir_type *operand,
                                     const ir_type *result);
/* Of those that the table cannot describe; NULL if the name is none of them. */
ir_node *dlg_cl_call_family(ir_compiler *c, const dlg_token *name, ir_nodes args);
ir_node *dlg_cl_transfer(ir_compiler *c, const dlg_token *name, ir_nodes args);
ir_node *dlg_cl_same_bits(ir_compiler *c, ir_node *value, const ir_type *to);
ir_node *dlg_cl_printf(ir_compiler *c, const dlg_token *at, ir_nodes args);
void dlg_cl_require_count(ir_compiler *c, const dlg_token *name, ir_nodes args, size_t count);
_Noreturn void dlg_cl_no_such_call(ir_compiler *c, const dlg_token *name, ir_nodes args);

/* ---- halves.c ---- */

const ir_type *dlg_cl_half(ir_compiler *c);
/* HALF_MAX, M_PI_H and their kin; NULL for any other name. */
ir_node *dlg_cl_half_constant(ir_compiler *c, const dlg_token *name);
/* Halves become floats, and any other value stays as it is. */
ir_node *dlg_cl_widened(ir_compiler *c, ir_node *value);
/* The way back, for what was worked out of them: reals become halves, and a mask gets 16 bits. */
ir_node *dlg_cl_narrowed(ir_compiler *c, ir_node *result);
ir_node *dlg_cl_to_half(ir_compiler *c, ir_node *scalar, cl_rounding rounding);
/* The type in which two scalars meet. A half ranks above integers, and below a float. */
const ir_type *dlg_cl_common(ir_compiler *c, const ir_type *a, const ir_type *b);
/* Of halves; and of two numbers, of which at least one has halves. */
ir_node *dlg_cl_half_unary(ir_compiler *c, const dlg_token *token, ir_node *operand);
ir_node *dlg_cl_half_binary(ir_compiler *c, const dlg_token *at, ir_operator op, ir_node *left,
                            ir_node *right);

#endif
