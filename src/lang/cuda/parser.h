/* The parser for CUDA C++. C++ cannot be parsed without its types, so the two go together.
 * Functions and templates are kept as tokens and read when a kernel needs them, a template once for
 * each set of arguments; so code that no kernel reaches may be anything. */
#ifndef DLG_CUDA_PARSER_H
#define DLG_CUDA_PARSER_H

#include "lang/parse/parse.h"

enum { CU_MAX_TEMPLATE_PARAMS = 64 };

typedef struct cu_scope cu_scope;

typedef struct cu_parser {
  uint32_t *partners;         /* for an opening bracket, how far ahead it is closed */
  const char *missing_header; /* the first that was passed over without being known */
  struct cu_doubt *doubts;    /* for each token; NULL if nothing is in doubt */
  bool is_all_device;         /* -default-device */
  bool overloads_comma, has_destructors, has_bit_fields;
  ir_list with_addressed; /* the functions that take an argument by its address */
  ir_list signatures;     /* of cu_signature */
  size_t pointed_to;      /* how many functions have had their address taken */
  cu_scope *global;
  size_t search;                   /* counts lookups, which mark the scopes that they have seen */
  ir_list kernels, instantiations; /* of cu_declaration; the second are of kernel templates */
} cu_parser;

/* What C++ adds to an ir_record. */
typedef struct cu_record {
  cu_scope *scope;
  bool is_scoped, is_started;
  bool has_constructors;
  bool assigns_itself, holds_assigner; /* it, or a field of it, has an operator= for its own type */
  bool may_copy_itself; /* it, or a part of it, declares how it is copied or destroyed */
  bool has_destructor, needs_destruction; /* it has one that does something; it or a part has */
  bool declares_copier;     /* a copy or a move constructor, be it defaulted or deleted */
  bool needs_copier;        /* it, or a part of it, has one with a body */
  bool lacks_implicit_move; /* as it declares a destructor, or an operator= for its own type */
  bool has_mutable_part;
  bool has_no_negative_value; /* an enumeration without a stated type */
  bool has_dependent_base;
  bool needs_construction;       /* leaving it uninitialised does something */
  struct cu_declaration *origin; /* the template that it is an instance of, with... */
  ir_list arguments;
  ir_list own_arguments;     /* of the specialisation that defines it, or else the same */
  bool is_closure;           /* of a lambda */
  ir_field *captured_object; /* that lambda's `*this`, or NULL */
  ir_list bit_fields;        /* of ir_field, if it is the bytes of a row of them */
  struct cu_signature
      *signature; /* if it is an enumeration that stands for a pointer to a function */
} cu_record;

/* What it adds to an ir_function. */
typedef struct cu_function {
  struct cu_declaration *declaration;
  cu_scope *scope;
  ir_list arguments;     /* of its template */
  ir_nodes given;        /* the arguments that settle the `auto` parameters of a lambda */
  const dlg_token *rest; /* what follows the signature */
  ir_function *definition;
  const ir_built_in_info *built_in; /* which it is, if the library says so with asm("name") */
  ir_node *elided_move; /* of its result, if that has pointers which a move might have to mend */
  size_t max_threads;
  bool is_variadic, is_deleted, is_being_read;
  bool is_dispatcher; /* see function_pointers.c */
} cu_function;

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
void dlg_cu_read_tokens(ir_compiler *c, const dlg_lang_input *input, const char *const *instances);
unsigned dlg_cu_flag_of(const dlg_token *token);
/* The token after this one, or after the brackets that it opens. */
const dlg_token *dlg_cu_after(ir_compiler *c, const dlg_token *token);
/* After the > that seems to close this <, or NULL. */
const dlg_token *dlg_cu_after_angles(ir_compiler *c, const dlg_token *token);
/* The next comma, semicolon or closing bracket outside brackets. */
const dlg_token *dlg_cu_item_end(ir_compiler *c, const dlg_token *token);
/* Moves the parser, and returns where it was. */
ir_place dlg_cu_go(ir_compiler *c, const dlg_token *at, cu_scope *scope);

/* ---- includes.c ---- */

typedef struct cu_includer {
  ir_compiler *c;
  const dlg_lang_input *input;
} cu_includer;

/* All that a header which is passed over does is to #undef this. */
#define CU_PASSED_OVER "__DLGPU_PASSED_OVER"

/* As dlg_lang_input's `include`, with a cu_includer. */
dlgpu_status dlg_cu_include(void *user, const dlg_source_file *from, const char *name, bool angled,
                            dlg_source_file *out);
/* What is read before the program. */
const char *dlg_cu_library_text(ir_compiler *c, const char *const *options);
/* These two come before and after preprocessing. The second puts declarations at the library's end,
 * and returns how many tokens that took. */
void dlg_cu_assume_implicit_macros(ir_compiler *c);
size_t dlg_cu_declare_used(ir_compiler *c, size_t user_start);

/* ---- doubts.c ---- */

enum { CU_KNOWN_FAMILIES = 8 };

typedef struct cu_watcher {
  ir_compiler *c;
  const char *unknown;                  /* the headers that were passed over: "<a.h> or <b.h>" */
  const char *known[CU_KNOWN_FAMILIES]; /* and one of each family that we know */
  struct cu_mark *last_mark;
  dlg_token directive, included; /* the latest directive, and the latest #include */
  bool asks_for_header;
  size_t depth; /* of #if */

  const ir_failure *doubt; /* about the outermost open #if that has one */
  size_t doubt_depth, doubt_start;
  const dlg_spelling *just_tested;
  dlg_token skipped; /* the latest token under that #if */
  size_t brackets;
  bool is_in_template;
} cu_watcher;

struct cu_declaration;

typedef struct cu_doubt {
  const ir_failure *of_token;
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
void dlg_cu_place_doubts(ir_compiler *c, const cu_watcher *w, size_t shift);
/* Why the words before a function's name may hide a __device__, or NULL. */
const ir_failure *dlg_cu_doubt_about_head(ir_compiler *c, const struct cu_declaration *d);
/* Between declarations, a gap costs only the names that it may declare, or else its class. */
void dlg_cu_pass_gaps(ir_compiler *c);

/* ---- names.c ---- */

struct cu_scope {
  cu_scope *outer;
  const char *prefix; /* of a namespace: "", "physics::" */
  ir_record *record;
  ir_list used; /* namespaces that it uses; a record's base and anonymous members */
  bool is_instance, is_built_in;
  bool is_block;  /* of statements */
  bool has_packs; /* or one further out has */
  size_t search;
};

typedef enum cu_symbol_kind {
  CU_NAMES_NAMESPACE,
  CU_NAMES_TYPE,
  CU_NAMES_TEMPLATE, /* of a class, an alias or a variable */
  CU_NAMES_FUNCTION,
  CU_NAMES_VARIABLE,
  CU_NAMES_CAPTURE, /* of a lambda */
  CU_NAMES_PART,    /* of what a structured binding holds */
  CU_NAMES_VALUE,
  CU_NAMES_CALLEE, /* the function that is a template's argument */
  CU_NAMES_FIELD,
  CU_NAMES_PACK,
  CU_NAMES_FAILURE /* its declaration could not be read */
} cu_symbol_kind;

typedef struct cu_capture {
  ir_field *field;
  const ir_type *declared;           /* which `decltype` still gives */
  const struct cu_symbol *elsewhere; /* its meaning outside the body, as in the lambda's result */
} cu_capture;

typedef struct cu_symbol {
  cu_symbol_kind kind;
  const dlg_token *at;
  struct cu_symbol *older;   /* of the same name and scope */
  const ir_list *element_of; /* the pack, within its expansion */
  union {
    const void *any;
    cu_scope *scope;
    const ir_type *type;
    struct cu_declaration *declaration;
    ir_variable *variable;
    const cu_capture *capture;
    const ir_node *part, *value;
    ir_function *callee;
    const ir_list *pack; /* of symbols */
    ir_field *field;
    const ir_failure *failure;
  };
} cu_symbol;

/* A name as it is used, with its qualifiers and template arguments. */
typedef struct cu_name {
  const dlg_token *at;
  const dlg_spelling *spelling;
  cu_scope *qualifier;
  const cu_symbol *symbol; /* the first of... */
  ir_list symbols;
  ir_list arguments;
  bool has_arguments;
} cu_name;

#define CU_CONSTRUCTOR "(constructor)"
#define CU_DESTRUCTOR "(destructor)"
#define CU_CONVERSION "(conversion)"

cu_scope *dlg_cu_new_scope(ir_compiler *c, cu_scope *outer);
cu_scope *dlg_cu_namespace_of(cu_scope *scope);
cu_symbol *dlg_cu_bind(ir_compiler *c, cu_scope *scope, const dlg_spelling *name,
                       cu_symbol_kind kind, const dlg_token *at, const void *meaning);
/* The newest symbol of this very scope, visible or not. */
cu_symbol *dlg_cu_own_symbol(ir_compiler *c, const cu_scope *scope, const dlg_spelling *name);
/* These append the symbol that the name stands for, or all of its overloads. */
void dlg_cu_find_in(ir_compiler *c, cu_scope *scope, const dlg_spelling *name, ir_list *found);
void dlg_cu_find(ir_compiler *c, const dlg_spelling *name, ir_list *found);
void dlg_cu_find_by_arguments(ir_compiler *c, const dlg_spelling *name, const ir_node *args,
                              ir_list *found);
/* Whether a name starts here, be it with `::` or with `decltype(x)::`. */
bool dlg_cu_sees_name(ir_compiler *c);
/* Reads a name. With `within`, it is a member of that scope. */
cu_name *dlg_cu_read_name(ir_compiler *c, cu_scope *within);
/* The name of the operator that is spelled after this `operator`. */
const dlg_spelling *dlg_cu_operator_name(ir_compiler *c, const dlg_token *keyword);
cu_scope *dlg_cu_scope_named(ir_compiler *c, const cu_name *name);
_Noreturn void dlg_cu_undeclared(ir_compiler *c, const cu_name *name);

/* ---- specifiers.c ---- */

typedef struct cu_specifiers {
  const ir_type *type;
  unsigned flags;
  size_t alignment, max_threads;
  bool is_packed;
} cu_specifiers;

bool dlg_cu_sees_type(ir_compiler *c);
void dlg_cu_read_attributes(ir_compiler *c, cu_specifiers *into);
/* They end before `stop`, if that is not NULL; only then may the type be missing. */
cu_specifiers dlg_cu_read_specifiers(ir_compiler *c, const dlg_token *stop);
const ir_type *dlg_cu_read_pointers(ir_compiler *c, const ir_type *type, cu_specifiers *specifiers);
/* `*name` stays NULL if the declarator has none. */
const ir_type *dlg_cu_read_declarator(ir_compiler *c, cu_specifiers *specifiers,
                                      const dlg_token **name);
const ir_type *dlg_cu_read_type(ir_compiler *c);
const ir_type *dlg_cu_auto(ir_compiler *c);
const ir_type *dlg_cu_reference(ir_compiler *c, const ir_type *to, bool is_rvalue);

/* ---- records.c ---- */

const ir_type *dlg_cu_read_record(ir_compiler *c);
const ir_type *dlg_cu_read_enum(ir_compiler *c);
ir_record *dlg_cu_new_record(ir_compiler *c, ir_type_kind kind, const dlg_token *at,
                             const char *name);
/* From the bases or the brace on. */
void dlg_cu_define_record(ir_compiler *c, ir_record *record, cu_specifiers attributes);
void dlg_cu_add_field(ir_compiler *c, const dlg_token *name, const ir_type *type,
                      const cu_specifiers *specifiers);
/* Fails unless objects of the type can exist. */
const ir_type *dlg_cu_complete(ir_compiler *c, const dlg_token *at, const ir_type *type);
bool dlg_cu_derives_from(ir_compiler *c, const ir_type *derived, const ir_type *base);
/* Notes in a class what follows from having this field. */
void dlg_cu_note_field(ir_compiler *c, ir_record *record, const ir_field *field);
/* An element of an array, or a field as it is stored. */
ir_node *dlg_cu_nth_part(ir_compiler *c, ir_node *whole, size_t index);
/* `object.field`, or for a reference, what that refers to. */
ir_node *dlg_cu_field_of(ir_compiler *c, ir_node *object, ir_field *field);
/* The base or anonymous member of `object` that is a `part`, or the object itself. */
ir_node *dlg_cu_part_of(ir_compiler *c, ir_node *object, const ir_record *part);

/* ---- bit_fields.c ---- */

/* From its colon. `name` may be NULL. */
void dlg_cu_add_bit_field(ir_compiler *c, const dlg_token *name, const ir_type *type,
                          const cu_specifiers *specifiers);
/* Of ir_field, if the field stands for a row of bit-fields; or NULL. */
const ir_list *dlg_cu_bit_fields_in(const ir_field *field);
/* Completes the type of such a field, which starts so many bytes into its struct. */
void dlg_cu_place_bit_fields(ir_compiler *c, const ir_field *field, size_t offset);
/* Its value, from one for each of its first bit-fields, which is NULL for zero. */
ir_node *dlg_cu_pack_bits(ir_compiler *c, const dlg_token *at, const ir_field *field,
                          const ir_list *values);
/* `object.field`, or NULL if that is no bit-field. It is no lvalue, but those below know it. */
ir_node *dlg_cu_bit_field_of(ir_compiler *c, ir_node *object, const ir_field *field);
bool dlg_cu_is_bit_field(ir_compiler *c, const ir_node *node);
/* The type that its width gives it in arithmetic, or NULL. */
const ir_type *dlg_cu_bit_field_promotion(ir_compiler *c, const ir_node *node);
ir_node *dlg_cu_assign_bits(ir_compiler *c, const dlg_token *at, ir_operator op, ir_node *place,
                            ir_node *value, bool gives_old);

/* ---- declarations.c and variables.c ---- */

/* A function or a template, as tokens. */
typedef struct cu_declaration {
  const dlg_token *header;       /* the < of `template <`, or NULL */
  const dlg_token *outer_header; /* the class's, if there are two */
  const dlg_token *start, *end;
  const dlg_token *qualified, *name; /* where the name starts, and its last part */
  const dlg_token *open;             /* the bracket before a function's parameters */
  const dlg_spelling *spelling;
  cu_scope *scope; /* where its names are looked up */
  cu_scope *home;  /* what it is a member of */
  unsigned flags;
  bool has_body, is_out_of_line;
  bool is_copier;  /* a copy or a move constructor */
  bool is_generic; /* a lambda with `auto` parameters */

  ir_list params; /* of the template */
  bool has_params;
  ir_list patterns; /* the function's parameters, with placeholders; NULL where that fails */
  bool has_patterns, ends_in_pack, has_inner_pack;
  ir_list specializations, outside_members;
  const ir_failure *doubt;           /* about what one of its members is specialised for */
  struct cu_declaration *definition; /* of a class template that was first only declared */
} cu_declaration;

/* Reads declarations up to a closing brace or the end. */
void dlg_cu_read_declarations(ir_compiler *c);
bool dlg_cu_read_special_declaration(ir_compiler *c); /* using and static_assert */
/* Typedefs, fields and variables. What initialises local variables is added to `block`. */
void dlg_cu_read_simple_declaration(ir_compiler *c, ir_node *block);
ir_variable *dlg_cu_read_condition_variable(ir_compiler *c, ir_node *block);
ir_variable *dlg_cu_add_local(ir_compiler *c, const dlg_token *name, const ir_type *type,
                              ir_node *value, ir_node *block);

/* ---- bindings.c ---- */

/* The array that a std::array holds; any other value as it is. */
ir_node *dlg_cu_plain_array(ir_compiler *c, ir_node *value);
/* Whether the declarator ahead is that of a structured binding. */
bool dlg_cu_sees_bindings(const ir_compiler *c);
/* Declares the object, and the names in the brackets at `open` as its parts. */
void dlg_cu_bind_parts(ir_compiler *c, const dlg_token *open, const ir_type *type, ir_node *value,
                       ir_node *block);
/* From after its specifiers. */
void dlg_cu_read_bindings(ir_compiler *c, cu_specifiers specifiers, ir_node *block);

/* ---- lambdas.c ---- */

ir_node *dlg_cu_read_lambda(ir_compiler *c);
/* `*this`, or NULL. */
ir_node *dlg_cu_own_object(ir_compiler *c, const dlg_token *at);
/* These take a variable, a capture or a part. The second gives NULL for any other symbol. */
ir_node *dlg_cu_named_object(ir_compiler *c, const dlg_token *at, const cu_symbol *symbol);
const ir_type *dlg_cu_declared_type(const cu_symbol *symbol);

/* ---- packs.c ---- */

const ir_type *dlg_cu_pack(ir_compiler *c, ir_list elements);
/* With the elements of each pack in its place. */
ir_list dlg_cu_unpacked(ir_compiler *c, const ir_list *arguments);
void dlg_cu_bind_pack(ir_compiler *c, cu_scope *scope, const dlg_token *name, ir_list symbols);
/* The `...` ahead, outside brackets and before any token that is listed in `ends`; or NULL. */
const dlg_token *dlg_cu_find_dots(ir_compiler *c, const dlg_token *at, const char *ends);
/* Reads the pattern from here to `end` once for each element of its packs. */
ir_list dlg_cu_expand(ir_compiler *c, const dlg_token *end, void *(*read)(ir_compiler *c));
/* Adds one item of a list, or all that it expands to. */
void dlg_cu_read_item(ir_compiler *c, const char *ends, void *(*read)(ir_compiler *c),
                      ir_list *into);
/* From after `sizeof...`. */
ir_node *dlg_cu_read_pack_size(ir_compiler *c);
/* The dots of the fold that starts here, or NULL. */
const dlg_token *dlg_cu_sees_fold(ir_compiler *c);
ir_node *dlg_cu_read_fold(ir_compiler *c, const dlg_token *dots);

/* ---- functions.c ---- */

ir_variable *dlg_cu_read_parameter(ir_compiler *c);
/* The signature, read in `scope`, which holds the arguments of its template. */
ir_function *dlg_cu_signature(ir_compiler *c, cu_declaration *declaration, cu_scope *scope);
/* That of a lambda with `auto` parameters, for these arguments; NULL if they do not fit. */
ir_function *dlg_cu_generic_signature(ir_compiler *c, cu_declaration *declaration, ir_nodes args);
bool dlg_cu_is_method(const cu_declaration *declaration);
bool dlg_cu_same_parameters(const ir_function *a, const ir_function *b);
/* The caller destroys an argument, so one that needs it is passed by its address. This is the
 * reference that takes the place of such a parameter once all is read; or NULL. */
ir_variable *dlg_cu_addressed(ir_compiler *c, const ir_variable *param);
/* The function of that signature that has the body, which is then read; NULL if there is none. */
ir_function *dlg_cu_definition(ir_compiler *c, ir_function *function);

/* ---- function_pointers.c ---- */

static inline bool dlg_cu_points_to_function(const ir_type *type) {
  return type->kind == IR_ENUM && type->record->cuda->signature;
}

/* From the bracket before the parameters on. */
const ir_type *dlg_cu_read_function_pointer(ir_compiler *c, const ir_type *result);
ir_node *dlg_cu_function_pointer(ir_compiler *c, const dlg_token *at, ir_function *function);
/* Whether it is what dlg_cu_function_object makes, of a function that such a pointer can hold. */
bool dlg_cu_stands_for_pointer(ir_compiler *c, const ir_type *object, const ir_type *pointer);
ir_node *dlg_cu_pointer_of_object(ir_compiler *c, ir_node *object);
ir_node *dlg_cu_call_through(ir_compiler *c, ir_node *pointer, const ir_node *args);
/* Makes calls through pointers reach the functions whose addresses have been taken so far. Returns
 * whether any is new, and so must be linked. */
bool dlg_cu_update_dispatchers(ir_compiler *c);

/* ---- templates.c ---- */

typedef struct cu_parameter {
  const dlg_token *start, *name, *default_argument;
  bool is_type, is_template, is_pack;
} cu_parameter;

const ir_list *dlg_cu_template_parameters(ir_compiler *c, cu_declaration *declaration);
const ir_type *dlg_cu_read_template_argument(ir_compiler *c);
/* Nothing here looks at the type that is wanted, so the name must stand for one function alone. */
ir_function *dlg_cu_function_named(ir_compiler *c, const cu_name *name);
/* A function that is passed to another, as an object of a class of its own that calls it. */
ir_node *dlg_cu_function_object(ir_compiler *c, const cu_name *name);
bool dlg_cu_is_template(const cu_declaration *declaration);
bool dlg_cu_is_specialization(const cu_declaration *declaration);
ir_list dlg_cu_read_template_arguments(ir_compiler *c);
/* The symbol for an instance of a class, an alias or a variable. */
const cu_symbol *dlg_cu_instance(ir_compiler *c, cu_declaration *origin, const cu_name *name);
void dlg_cu_instantiate_record(ir_compiler *c, ir_record *record);
/* NULL if the arguments do not fit. `args` are for the declared parameters. */
ir_function *dlg_cu_function_instance(ir_compiler *c, cu_declaration *origin, const ir_list *given,
                                      ir_node *const *args, size_t count);
/* A scope with the template's parameters bound to `arguments`, which the defaults complete; NULL if
 * they do not fit. */
cu_scope *dlg_cu_bind_arguments(ir_compiler *c, cu_declaration *origin, ir_list *arguments);

/* ---- instantiations.c ---- */

ir_function *dlg_cu_instantiated_kernel(ir_compiler *c, cu_declaration *d);
/* Such as "scale<float>". It has one even if its kernel cannot be found. */
const char *dlg_cu_instantiation_name(ir_compiler *c, cu_declaration *d);

/* ---- deduction.c ---- */

/* These two fill `out` by the template's parameters, with NULL for each that is not known. They are
 * false if the call's arguments, or those of an instance of the primary template, do not fit. */
bool dlg_cu_deduce_from_call(ir_compiler *c, cu_declaration *origin, const ir_list *given,
                             ir_nodes args, ir_list *out);
bool dlg_cu_deduce_from_instance(ir_compiler *c, cu_declaration *specialization,
                                 const ir_list *arguments, ir_list *out);
bool dlg_cu_is_more_specialized(ir_compiler *c, cu_declaration *a, cu_declaration *b);
const ir_type *dlg_cu_deduce_auto(ir_compiler *c, const ir_type *pattern, ir_node *value);

/* ---- calls.c ---- */

typedef struct cu_call {
  const cu_name *name;
  ir_node *object; /* for methods; may be NULL */
  ir_node *args;
  bool is_operator; /* a method takes the first argument for its object */
  bool is_implicit; /* a conversion: no explicit constructor, and no further conversion */
  bool copies;      /* only copy and move constructors are meant, which no other call sees */
} cu_call;

/* A list of one, two or no arguments; those left out are NULL. */
ir_node *dlg_cu_arguments(ir_compiler *c, const dlg_token *at, ir_node *first, ir_node *second);
/* Makes a call one of that function, or of the built-in that it stands for. */
void dlg_cu_aim_call(ir_compiler *c, ir_node *call, ir_function *function);
/* NULL if no overload fits. */
ir_function *dlg_cu_resolve(ir_compiler *c, const cu_call *call);
ir_node *dlg_cu_invoke(ir_compiler *c, const cu_call *call, ir_function *function);
ir_node *dlg_cu_call_named(ir_compiler *c, const cu_call *call);
/* NULL if the operator is not overloaded for these operands. */
ir_node *dlg_cu_overloaded(ir_compiler *c, const dlg_token *at, const char *op, ir_node *args);
cu_name *dlg_cu_member_name(ir_compiler *c, const dlg_token *at, const ir_type *type,
                            const char *text);
/* Calls a function of the library. */
ir_node *dlg_cu_call_library(ir_compiler *c, const char *name, ir_node *args);

/* ---- conversions.c ---- */

enum { CU_EXACT = 0, CU_PROMOTION = 4, CU_STANDARD = 8, CU_BY_USER = 16, CU_NO_MATCH = 64 };

/* As C++ has it: not the result of a cast to `T &&`, or of a function that returns one. */
bool dlg_cu_is_lvalue(const ir_node *node);
/* What the pointer behind a reference of that type leads to. */
ir_node *dlg_cu_referent(ir_compiler *c, ir_node *pointer, const ir_type *reference);
/* As an operand: arrays decay, and constants are replaced by what they hold. */
ir_node *dlg_cu_value(ir_compiler *c, ir_node *node);
/* A bit-field as arithmetic takes it. Any other value stays as it is. */
ir_node *dlg_cu_widened(ir_compiler *c, ir_node *value);
/* Both of those, and an object of a class becomes what the class converts to. */
ir_node *dlg_cu_scalar(ir_compiler *c, ir_node *node);
ir_node *dlg_cu_condition(ir_compiler *c, ir_node *node);
/* No lvalue, as a cast's result is none even where it changes nothing. */
ir_node *dlg_cu_as_value(ir_compiler *c, ir_node *node);
/* How well it converts; lower is better. */
int dlg_cu_rank(ir_compiler *c, ir_node *node, const ir_type *to, bool allows_user);
/* Implicitly. For a reference the result is the pointer. */
ir_node *dlg_cu_convert(ir_compiler *c, ir_node *node, const ir_type *to);
/* Between scalars, with no questions asked. */
ir_node *dlg_cu_coerce(ir_compiler *c, ir_node *value, const ir_type *to);
ir_node *dlg_cu_cast(ir_compiler *c, ir_node *node, const ir_type *to, bool reinterprets);

/* ---- initializers.c ---- */

ir_node *dlg_cu_read_braces(ir_compiler *c);
ir_node *dlg_cu_from_braces(ir_compiler *c, const ir_type *type, ir_node *braces);
/* `T x = value`, where T may be an array. */
ir_node *dlg_cu_initial_value(ir_compiler *c, const ir_type *type, ir_node *value);
/* The same for a capture or a structured binding, which copy an array too. */
ir_node *dlg_cu_copy_of(ir_compiler *c, ir_node *object, const ir_type *type);
/* `T(args)` */
ir_node *dlg_cu_construct(ir_compiler *c, const ir_type *type, ir_node *args);
/* What `T x;` holds, or NULL for nothing in particular; with `zeroes`, what `T()` is. */
ir_node *dlg_cu_default_value(ir_compiler *c, const dlg_token *at, const ir_type *type,
                              bool zeroes);
ir_node *dlg_cu_field_default(ir_compiler *c, const dlg_token *at, const ir_field *field,
                              bool zeroes);

/* ---- copies.c and destructors.c ---- */

/* These two also hold for an array of such objects. The second asks whether copying or destroying
 * one does something. */
bool dlg_cu_needs_destruction(const ir_type *type);
bool dlg_cu_has_lifetime(const ir_type *type);
/* Of a class or an array: whether the node makes the object, and does not just name one. */
bool dlg_cu_is_new_object(const ir_node *node);
/* A new object, for a class that has a lifetime. */
ir_node *dlg_cu_copy_object(ir_compiler *c, ir_node *object);
ir_node *dlg_cu_add_destructors(ir_compiler *c, const ir_function *f, ir_node *body);

/* ---- escapes.c ---- */

/* Once it, and all that it calls, have their bodies. */
void dlg_cu_check_constructor(ir_compiler *c, const ir_function *f);

/* ---- operators.c ---- */

ir_node *dlg_cu_unary(ir_compiler *c, const dlg_token *token, ir_node *operand);
ir_node *dlg_cu_binary(ir_compiler *c, const dlg_token *at, ir_operator op, ir_node *left,
                       ir_node *right);
ir_node *dlg_cu_assign(ir_compiler *c, const dlg_token *token, ir_node *left, ir_node *right);
ir_node *dlg_cu_step(ir_compiler *c, const dlg_token *token, ir_node *operand, bool is_postfix);
ir_node *dlg_cu_choose(ir_compiler *c, ir_node *condition, ir_node *yes, ir_node *no);
ir_node *dlg_cu_index(ir_compiler *c, ir_node *array, ir_node *index);

/* ---- places.c ---- */

/* For what a reference is bound to for good, or whose address is taken. */
ir_node *dlg_cu_as_place(ir_compiler *c, ir_node *node);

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

/* A double as a float that takes no double to work out, or NULL. */
ir_node *dlg_cu_narrowed(ir_compiler *c, ir_node *node, cu_rounding rounding);
/* Makes floats of both doubles if that changes no answer. */
void dlg_cu_narrow_comparison(ir_compiler *c, ir_operator op, ir_node **left, ir_node **right);

/* ---- traits.c ---- */

bool dlg_cu_is_trait(const char *name);
/* From the bracket after its name. */
ir_node *dlg_cu_read_trait(ir_compiler *c, const dlg_token *trait);
const ir_type *dlg_cu_read_underlying_type(ir_compiler *c);

/* ---- ptx.c, printf.c, expressions.c and statements.c ---- */

/* From after its keyword. */
void dlg_cu_read_ptx(ir_compiler *c, ir_node *block, const dlg_token *at);
ir_node *dlg_cu_printf(ir_compiler *c, ir_node *args);
ir_node *dlg_cu_require_constant(ir_compiler *c, ir_node *node);
ir_node *dlg_cu_read_expression(ir_compiler *c);
ir_node *dlg_cu_read_assignment(ir_compiler *c); /* or braces */
/* Adds to the arguments or the braces one of those, or a pack's. */
void dlg_cu_read_into(ir_compiler *c, ir_node *list);
ir_node *dlg_cu_read_unary(ir_compiler *c);
bool dlg_cu_assigns(const dlg_token *token);
ir_node *dlg_cu_read_constant(ir_compiler *c);
ir_node *dlg_cu_read_arguments(ir_compiler *c);
const ir_type *dlg_cu_read_typeof(ir_compiler *c);
ir_node *dlg_cu_named_variable(ir_compiler *c, const dlg_token *at, ir_variable *variable);
ir_node *dlg_cu_read_block(ir_compiler *c);
/* From the brace of `({ ... })` on. */
ir_node *dlg_cu_read_embedded(ir_compiler *c);

#endif
