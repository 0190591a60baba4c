/* The front end: tokens to typed trees. C++ cannot be parsed without its types, so the two go
 * together. Functions and templates are kept as tokens and read when a kernel needs them, a
 * template once for each set of arguments; so code that no kernel reaches may be anything. */
#ifndef DLG_CUDA_FRONT_H
#define DLG_CUDA_FRONT_H

#include "lang/cuda/tree.h"

/* ---- tokens.c ---- */

typedef enum cu_word {
  CU_WORD_NONE,
  CU_WORD_OTHER,
  CU_WORD_ATTRIBUTE,
  CU_WORD_BASIC,
  CU_WORD_RECORD,
  CU_WORD_TYPEOF,
  CU_WORD_TYPE, /* enum, typename and auto */
  CU_WORD_FLAG  /* plus the number of its bit */
} cu_word;

/* These continue the qualifiers. */
enum {
  CU_IS_TYPEDEF = 1 << 3,
  CU_IS_STATIC = 1 << 4,
  CU_IS_EXTERN = 1 << 5,
  CU_IS_CONSTEXPR = 1 << 6,
  CU_IS_DEVICE = 1 << 7,
  CU_IS_KERNEL = 1 << 8,
  CU_IS_SHARED = 1 << 9,
  CU_IS_CONSTANT = 1 << 10,
  CU_IS_FRIEND = 1 << 11,
  CU_IS_EXPLICIT = 1 << 12,
  CU_IS_VIRTUAL = 1 << 13,
  CU_IS_MUTABLE = 1 << 14
};

/* Preprocesses. Each instance's tokens follow an end token of their own. */
void dlg_cu_read_tokens(cu_compiler *c, const dlg_lang_input *input, const char *const *instances);
bool dlg_cu_is_identifier(const dlg_token *token);
unsigned dlg_cu_flag_of(const dlg_token *token);
bool dlg_cu_sees(const cu_compiler *c, const char *text);
const dlg_token *dlg_cu_take(cu_compiler *c);
bool dlg_cu_accept(cu_compiler *c, const char *text);
const dlg_token *dlg_cu_expect(cu_compiler *c, const char *text);
const dlg_token *dlg_cu_expect_identifier(cu_compiler *c);
_Noreturn void dlg_cu_unexpected(cu_compiler *c, const char *wanted);
/* The token after this one, or after the brackets that it opens. */
const dlg_token *dlg_cu_after(cu_compiler *c, const dlg_token *token);
/* After the > that seems to close this <, or NULL. */
const dlg_token *dlg_cu_after_angles(cu_compiler *c, const dlg_token *token);
/* The next comma, semicolon or closing bracket outside brackets. */
const dlg_token *dlg_cu_item_end(cu_compiler *c, const dlg_token *token);
/* Moves the parser, and returns where it was. */
cu_place dlg_cu_go(cu_compiler *c, const dlg_token *at, cu_scope *scope);
/* The #pragma unroll before a token, or NULL. */
const char *dlg_cu_unroll_pragma(cu_compiler *c, const dlg_token *token);

/* ---- includes.c ---- */

typedef struct cu_includer {
  cu_compiler *c;
  const dlg_lang_input *input;
} cu_includer;

/* All that a header which is passed over does is to #undef this. */
#define CU_PASSED_OVER "__DLGPU_PASSED_OVER"

/* As dlg_lang_input's `include`, with a cu_includer. */
dlgpu_status dlg_cu_include(void *user, const dlg_source_file *from, const char *name, bool angled,
                            dlg_source_file *out);
/* What is read before the program. */
const char *dlg_cu_library_text(cu_compiler *c, const char *const *options);
/* These two come before and after preprocessing. The second puts declarations at the library's end,
 * and returns how many tokens that took. */
void dlg_cu_assume_implicit_macros(cu_compiler *c);
size_t dlg_cu_declare_used(cu_compiler *c, size_t user_start);

/* ---- doubts.c ---- */

enum { CU_KNOWN_FAMILIES = 8 };

typedef struct cu_watcher {
  cu_compiler *c;
  const char *unknown;                  /* the headers that were passed over: "<a.h> or <b.h>" */
  const char *known[CU_KNOWN_FAMILIES]; /* and one of each family that we know */
  struct cu_mark *last_mark;
  dlg_token directive, included; /* the latest directive, and the latest #include */
  bool asks_for_header;
  size_t depth; /* of #if */

  const cu_failure *doubt; /* about the outermost open #if that has one */
  size_t doubt_depth, doubt_start;
  const dlg_spelling *just_tested;
  dlg_token skipped; /* the latest token under that #if */
  size_t brackets;
  bool is_in_template;
} cu_watcher;

struct cu_declaration;

typedef struct cu_doubt {
  const cu_failure *of_token;
  struct cu_mark *gaps; /* before it */
  bool of_line;
} cu_doubt;

/* `patterns` are separated by spaces, and each may end in a `*`. */
bool dlg_cu_matches(const char *name, const char *patterns);
/* Whether it is a header of C or POSIX that only host code uses. */
bool dlg_cu_is_systems(const char *header);
/* As dlg_pp_setup's `watch`, with a cu_watcher. */
void dlg_cu_watch(void *user, dlg_pp_event event, const dlg_token *at, const dlg_tokens *line);
/* The user's tokens have since moved on by `shift`. */
void dlg_cu_place_doubts(cu_compiler *c, const cu_watcher *w, size_t shift);
void dlg_cu_check_doubt(cu_compiler *c, const dlg_token *token);
/* Why the words before a function's name may hide a __device__, or NULL. */
const cu_failure *dlg_cu_doubt_about_head(cu_compiler *c, const struct cu_declaration *d);
/* Between declarations, a gap costs only the names that it may declare, or else its class. */
void dlg_cu_pass_gaps(cu_compiler *c);

/* ---- names.c ---- */

struct cu_scope {
  cu_scope *outer;
  const char *prefix; /* of a namespace: "", "physics::" */
  cu_record *record;
  cu_list used; /* namespaces that it uses; a record's base and anonymous members */
  bool is_instance, is_built_in;
  size_t search;
};

typedef enum cu_symbol_kind {
  CU_NAMES_NAMESPACE,
  CU_NAMES_TYPE,
  CU_NAMES_TEMPLATE, /* of a class, an alias or a variable */
  CU_NAMES_FUNCTION,
  CU_NAMES_VARIABLE,
  CU_NAMES_VALUE,
  CU_NAMES_FIELD,
  CU_NAMES_FAILURE /* its declaration could not be read */
} cu_symbol_kind;

typedef struct cu_symbol {
  cu_symbol_kind kind;
  const dlg_token *at;
  struct cu_symbol *older; /* of the same name and scope */
  union {
    const void *any;
    cu_scope *scope;
    const cu_type *type;
    struct cu_declaration *declaration;
    cu_variable *variable;
    const cu_node *value;
    cu_field *field;
    const cu_failure *failure;
  };
} cu_symbol;

/* A name as it is used, with its qualifiers and template arguments. */
typedef struct cu_name {
  const dlg_token *at;
  const dlg_spelling *spelling;
  cu_scope *qualifier;
  const cu_symbol *symbol; /* the first of... */
  cu_list symbols;
  cu_list arguments;
  bool has_arguments;
} cu_name;

#define CU_CONSTRUCTOR "(constructor)"
#define CU_CONVERSION "(conversion)"

cu_scope *dlg_cu_new_scope(cu_compiler *c, cu_scope *outer);
cu_scope *dlg_cu_namespace_of(cu_scope *scope);
cu_symbol *dlg_cu_bind(cu_compiler *c, cu_scope *scope, const dlg_spelling *name,
                       cu_symbol_kind kind, const dlg_token *at, const void *meaning);
/* The newest symbol of this very scope, visible or not. */
cu_symbol *dlg_cu_own_symbol(cu_compiler *c, const cu_scope *scope, const dlg_spelling *name);
/* These append the symbol that the name stands for, or all of its overloads. */
void dlg_cu_find_in(cu_compiler *c, cu_scope *scope, const dlg_spelling *name, cu_list *found);
void dlg_cu_find(cu_compiler *c, const dlg_spelling *name, cu_list *found);
void dlg_cu_find_by_arguments(cu_compiler *c, const dlg_spelling *name, const cu_node *args,
                              cu_list *found);
/* Reads a name. With `within`, it is a member of that scope. */
cu_name *dlg_cu_read_name(cu_compiler *c, cu_scope *within);
/* The name of the operator that is spelled after this `operator`. */
const dlg_spelling *dlg_cu_operator_name(cu_compiler *c, const dlg_token *keyword);
cu_scope *dlg_cu_scope_named(cu_compiler *c, const cu_name *name);
_Noreturn void dlg_cu_undeclared(cu_compiler *c, const cu_name *name);

/* ---- specifiers.c ---- */

typedef struct cu_specifiers {
  const cu_type *type;
  unsigned flags;
  size_t alignment, max_threads;
  bool is_packed;
} cu_specifiers;

bool dlg_cu_sees_type(cu_compiler *c);
void dlg_cu_read_attributes(cu_compiler *c, cu_specifiers *into);
/* They end before `stop`, if that is not NULL; only then may the type be missing. */
cu_specifiers dlg_cu_read_specifiers(cu_compiler *c, const dlg_token *stop);
const cu_type *dlg_cu_read_pointers(cu_compiler *c, const cu_type *type, cu_specifiers *specifiers);
/* `*name` stays NULL if the declarator has none. */
const cu_type *dlg_cu_read_declarator(cu_compiler *c, cu_specifiers *specifiers,
                                      const dlg_token **name);
const cu_type *dlg_cu_read_type(cu_compiler *c);
const cu_type *dlg_cu_auto(cu_compiler *c);
const cu_type *dlg_cu_reference(cu_compiler *c, const cu_type *to, bool is_rvalue);

/* ---- records.c ---- */

const cu_type *dlg_cu_read_record(cu_compiler *c);
const cu_type *dlg_cu_read_enum(cu_compiler *c);
/* From the bases or the brace on. */
void dlg_cu_define_record(cu_compiler *c, cu_record *record, cu_specifiers attributes);
void dlg_cu_add_field(cu_compiler *c, const dlg_token *name, const cu_type *type,
                      const cu_specifiers *specifiers);
/* Fails unless objects of the type can exist. */
const cu_type *dlg_cu_complete(cu_compiler *c, const dlg_token *at, const cu_type *type);
bool dlg_cu_derives_from(cu_compiler *c, const cu_type *derived, const cu_type *base);
/* The base or anonymous member of `object` that is a `part`, or the object itself. */
cu_node *dlg_cu_part_of(cu_compiler *c, cu_node *object, const cu_record *part);

/* ---- declarations.c and variables.c ---- */

/* A function or a template, as tokens. */
typedef struct cu_declaration {
  const dlg_token *header; /* the < of `template <`, or NULL */
  const dlg_token *start, *end;
  const dlg_token *qualified, *name; /* where the name starts, and its last part */
  const dlg_token *open;             /* the bracket before a function's parameters */
  const dlg_spelling *spelling;
  cu_scope *scope; /* where its names are looked up */
  cu_scope *home;  /* what it is a member of */
  unsigned flags;
  bool has_body, is_out_of_line;

  cu_list params; /* of the template */
  bool has_params;
  cu_list patterns; /* the function's parameters, with placeholders; NULL where that fails */
  bool has_patterns;
  cu_list specializations, outside_members;
  const cu_failure *doubt;           /* about what one of its members is specialised for */
  struct cu_declaration *definition; /* of a class template that was first only declared */
} cu_declaration;

/* Reads declarations up to a closing brace or the end. */
void dlg_cu_read_declarations(cu_compiler *c);
bool dlg_cu_read_special_declaration(cu_compiler *c); /* using and static_assert */
/* Typedefs, fields and variables. What initialises local variables is added to `block`. */
void dlg_cu_read_simple_declaration(cu_compiler *c, cu_node *block);
cu_variable *dlg_cu_read_condition_variable(cu_compiler *c, cu_node *block);
cu_variable *dlg_cu_add_local(cu_compiler *c, const dlg_token *name, const cu_type *type,
                              cu_node *value, cu_node *block);

/* ---- functions.c ---- */

cu_variable *dlg_cu_read_parameter(cu_compiler *c);
/* The signature, read in `scope`, which holds the arguments of its template. */
cu_function *dlg_cu_signature(cu_compiler *c, cu_declaration *declaration, cu_scope *scope);
bool dlg_cu_is_method(const cu_declaration *declaration);
bool dlg_cu_same_parameters(const cu_function *a, const cu_function *b);
/* The function of that signature that has the body, which is then read; NULL if there is none. */
cu_function *dlg_cu_definition(cu_compiler *c, cu_function *function);

/* ---- templates.c ---- */

bool dlg_cu_is_template(const cu_declaration *declaration);
bool dlg_cu_is_specialization(const cu_declaration *declaration);
cu_list dlg_cu_read_template_arguments(cu_compiler *c);
/* The symbol for an instance of a class, an alias or a variable. */
const cu_symbol *dlg_cu_instance(cu_compiler *c, cu_declaration *origin, const cu_name *name);
void dlg_cu_instantiate_record(cu_compiler *c, cu_record *record);
/* NULL if the arguments do not fit. `args` are for the declared parameters. */
cu_function *dlg_cu_function_instance(cu_compiler *c, cu_declaration *origin, const cu_list *given,
                                      cu_node *const *args, size_t count);
/* A scope with the template's parameters bound to `arguments`, which the defaults complete; NULL if
 * they do not fit. */
cu_scope *dlg_cu_bind_arguments(cu_compiler *c, cu_declaration *origin, cu_list *arguments);
bool dlg_cu_is_more_specialized(cu_compiler *c, cu_declaration *a, cu_declaration *b);
const cu_type *dlg_cu_deduce_auto(cu_compiler *c, const cu_type *pattern, cu_node *value);

/* ---- calls.c ---- */

typedef struct cu_call {
  const cu_name *name;
  cu_node *object; /* for methods; may be NULL */
  cu_node *args;
  bool is_operator; /* a method takes the first argument for its object */
  bool is_implicit; /* a conversion: no explicit constructor, and no further conversion */
} cu_call;

/* NULL if no overload fits. */
cu_function *dlg_cu_resolve(cu_compiler *c, const cu_call *call);
cu_node *dlg_cu_invoke(cu_compiler *c, const cu_call *call, cu_function *function);
cu_node *dlg_cu_call_named(cu_compiler *c, const cu_call *call);
/* NULL if the operator is not overloaded for these operands. */
cu_node *dlg_cu_overloaded(cu_compiler *c, const dlg_token *at, const char *op, cu_node *args);
cu_name *dlg_cu_member_name(cu_compiler *c, const dlg_token *at, const cu_type *type,
                            const char *text);
/* Calls a function of the library. */
cu_node *dlg_cu_call_library(cu_compiler *c, const char *name, cu_node *args);

/* ---- conversions.c ---- */

enum { CU_EXACT = 0, CU_PROMOTION = 4, CU_STANDARD = 8, CU_BY_USER = 16, CU_NO_MATCH = 64 };

/* As an operand: arrays decay, and constants are replaced by what they hold. */
cu_node *dlg_cu_value(cu_compiler *c, cu_node *node);
/* The same, and an object of a class becomes what the class converts to. */
cu_node *dlg_cu_scalar(cu_compiler *c, cu_node *node);
cu_node *dlg_cu_condition(cu_compiler *c, cu_node *node);
/* Of anything: a value is put in a temporary. */
cu_node *dlg_cu_address(cu_compiler *c, cu_node *node);
/* Whether C++ takes it for an lvalue. */
bool dlg_cu_designates(const cu_node *node);
/* How well it converts; lower is better. */
int dlg_cu_rank(cu_compiler *c, cu_node *node, const cu_type *to, bool allows_user);
/* Implicitly. For a reference the result is the pointer. */
cu_node *dlg_cu_convert(cu_compiler *c, cu_node *node, const cu_type *to);
/* Between scalars, with no questions asked. */
cu_node *dlg_cu_coerce(cu_compiler *c, cu_node *value, const cu_type *to);
cu_node *dlg_cu_cast(cu_compiler *c, cu_node *node, const cu_type *to, bool reinterprets);

/* ---- initializers.c ---- */

cu_node *dlg_cu_read_braces(cu_compiler *c);
cu_node *dlg_cu_from_braces(cu_compiler *c, const cu_type *type, cu_node *braces);
/* `T x = value`, where T may be an array. */
cu_node *dlg_cu_initial_value(cu_compiler *c, const cu_type *type, cu_node *value);
/* `T(args)` */
cu_node *dlg_cu_construct(cu_compiler *c, const cu_type *type, cu_node *args);
/* What `T x;` holds, or NULL for nothing in particular; with `zeroes`, what `T()` is. */
cu_node *dlg_cu_default_value(cu_compiler *c, const dlg_token *at, const cu_type *type,
                              bool zeroes);
cu_node *dlg_cu_field_default(cu_compiler *c, const dlg_token *at, const cu_field *field,
                              bool zeroes);

/* ---- operators.c ---- */

cu_node *dlg_cu_unary(cu_compiler *c, const dlg_token *op, cu_node *operand);
cu_node *dlg_cu_binary(cu_compiler *c, const dlg_token *at, const char *op, cu_node *left,
                       cu_node *right);
cu_node *dlg_cu_assign(cu_compiler *c, const dlg_token *at, const char *op, cu_node *left,
                       cu_node *right);
cu_node *dlg_cu_step(cu_compiler *c, const dlg_token *op, cu_node *operand, bool is_postfix);
cu_node *dlg_cu_choose(cu_compiler *c, cu_node *condition, cu_node *yes, cu_node *no);
cu_node *dlg_cu_index(cu_compiler *c, cu_node *array, cu_node *index);

/* ---- constants.c ---- */

/* The node, or its value if its operands are integer constants. */
cu_node *dlg_cu_fold(cu_compiler *c, cu_node *node);
/* The same, however deep its constants lie. */
cu_node *dlg_cu_fold_whole(cu_compiler *c, cu_node *node);
/* What a constant lvalue holds, or NULL. */
cu_node *dlg_cu_known_value(cu_compiler *c, const cu_node *node);
cu_node *dlg_cu_require_constant(cu_compiler *c, cu_node *node);
/* False if it is no constant. */
bool dlg_cu_constant_real(cu_compiler *c, const cu_node *node, double *out);

/* ---- reals.c ---- */

/* A float that was rounded to odd can be rounded again, to fewer digits, as if it were the double.
 */
typedef enum cu_rounding {
  CU_EXACTLY,
  CU_TO_NEAREST,
  CU_TO_ODD,
  CU_UPWARD,
  CU_DOWNWARD
} cu_rounding;

/* The library's function that constants such as INFINITY are made with. */
#define CU_FLOAT_FROM_BITS "__dlgpu_float"

double dlg_cu_real_value(cu_compiler *c, const cu_node *literal);
/* Of a positive, normal number. */
double dlg_cu_square_root(double value);
float dlg_cu_float_of(uint32_t bits);
/* A double as a float that takes no double to work out, or NULL. */
cu_node *dlg_cu_narrowed(cu_compiler *c, cu_node *node, cu_rounding rounding);
/* Makes floats of both doubles if that changes no answer. */
void dlg_cu_narrow_comparison(cu_compiler *c, const char *op, cu_node **left, cu_node **right);

/* ---- traits.c ---- */

bool dlg_cu_is_trait(const char *name);
/* From the bracket after its name. */
cu_node *dlg_cu_read_trait(cu_compiler *c, const dlg_token *trait);
const cu_type *dlg_cu_read_underlying_type(cu_compiler *c);

/* ---- literals.c, printf.c, expressions.c and statements.c ---- */

cu_node *dlg_cu_read_literal(cu_compiler *c);
cu_node *dlg_cu_string(cu_compiler *c, const dlg_token *at, const char *text);
cu_node *dlg_cu_printf(cu_compiler *c, cu_function *function, cu_node *args);
cu_node *dlg_cu_read_expression(cu_compiler *c);
cu_node *dlg_cu_read_assignment(cu_compiler *c); /* or braces */
cu_node *dlg_cu_read_constant(cu_compiler *c);
cu_node *dlg_cu_read_arguments(cu_compiler *c);
const cu_type *dlg_cu_read_typeof(cu_compiler *c);
cu_node *dlg_cu_named_variable(cu_compiler *c, const dlg_token *at, cu_variable *variable);
cu_node *dlg_cu_read_block(cu_compiler *c);

#endif
