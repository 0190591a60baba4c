/* Writing the tree as text. Expressions and statements look alike in every target, which says only
 * what is its own. Every name gets a suffix, so that none is a keyword, a built-in function or a
 * compiler's macro; and every statement keeps its file and line. */
#ifndef DLG_PRINTER_H
#define DLG_PRINTER_H

#include "lang/passes/passes.h"

typedef struct printer printer;

/* How tightly an expression binds. A binary operator has PRINT_CONDITIONAL plus its precedence. */
enum { PRINT_COMMA, PRINT_ASSIGNMENT, PRINT_CONDITIONAL, PRINT_PREFIX = 13, PRINT_POSTFIX };

/* Where an expression stands. It gets brackets if it binds less tightly than `least`. */
typedef struct print_slot {
  int least;
  bool is_place; /* it is only named there, and not read */
} print_slot;

typedef struct print_target {
  const char *library;     /* its file in library/targets/ */
  const char *long_suffix; /* of a 64-bit literal */
  const char *zeros;       /* what initialises an aggregate to zero */
  const char *unroll;      /* the pragma */
  const char *infinity, *not_a_number;
  const char *(*spelling)(const ir_built_in_info *row);
  const char *(*type_of)(printer *p, const ir_node *node);
  /* All of a local variable's declaration that comes before its value. */
  const char *(*declaration)(printer *p, ir_variable *variable);
  /* Adds an IR_CONSTANT, which has its name, to the declarations. */
  void (*define_constant)(printer *p, ir_variable *variable);
  /* Writes a node that the target has its own way with, or returns false. */
  bool (*put_own)(printer *p, const ir_node *node, print_slot slot);
  /* What a call of a function or a built-in passes after its own arguments. */
  void (*put_hidden_arguments)(printer *p, const ir_node *call);
} print_target;

struct printer {
  ir_compiler *c;
  const print_target *target;
  const char *prefix;    /* of the names outside functions, or NULL */
  dlg_text declarations; /* types, tables and helpers */
  dlg_text functions;
  dlg_text text; /* the function being written */

  ir_routine *routine;
  ir_function *f;
  ir_list pending; /* records that pointers have named, and that are yet to be defined */
  const char *file;
  uint32_t line;
  size_t indent;
  size_t loops; /* over threads, so far; the last names the label that ends a thread's round */
};

void dlg_print_release(printer *p);

/* ---- names.c ---- */

/* Whether this is the first time that the program needs what has this name. */
bool dlg_print_is_new(printer *p, const char *name);
/* Only its letters and digits, and not too many. */
const char *dlg_print_plain_name(ir_compiler *c, const char *name);
/* `name`, an underscore, and then what makes it unique in `scope` among those of its `sort`. */
const char *dlg_print_unique_name(printer *p, const void *scope, const char *name,
                                  const char *sort);
const char *dlg_print_field_name(printer *p, const ir_field *field);
const char *dlg_print_variable_name(printer *p, ir_variable *variable);

/* ---- expressions.c ---- */

void dlg_print(printer *p, const char *text);
void dlg_print_operand(printer *p, const ir_node *node, int least);
void dlg_print_place(printer *p, const ir_node *node, int least);
/* The same, without asking the target. */
void dlg_print_plainly(printer *p, const ir_node *node, print_slot slot);
/* The same with a cast to its own type, which a literal does not have. Returns true. */
bool dlg_print_converted(printer *p, const ir_node *node, print_slot slot);
/* For what binds like that: a bracket, if the slot needs it. */
void dlg_print_bracket(printer *p, print_slot slot, int binding, const char *bracket);
/* Adds a comma, unless this is the first argument or parameter. */
void dlg_print_separator(printer *p);
void dlg_print_initializer(printer *p, const ir_node *node);
/* The same as a string, while a function is being written. */
const char *dlg_print_initializer_aside(printer *p, const ir_node *node);
/* By a spelling as ir/built_in_list.h has them, with the helper that it names. */
void dlg_print_spelled(printer *p, const ir_node *node, const char *spelling);
/* Adds a helper from the target's library to the declarations, once. */
void dlg_print_require(printer *p, const char *helper);
/* The same for names with spaces between them, up to the end of a line. */
void dlg_print_require_all(printer *p, const char *helpers);

/* ---- statements.c ---- */

/* Starts `text` anew, with the bracket before the function's parameters. */
void dlg_print_start_function(printer *p, ir_function *f);
void dlg_print_declaration(printer *p, ir_variable *variable, const ir_node *value);
void dlg_print_statement(printer *p, const ir_node *node);
/* The statements of the function, and its closing brace. */
void dlg_print_body(printer *p);
/* Appends a #line that says where the function is. */
void dlg_print_line_of_function(const printer *p, dlg_text *out);
/* The text, after such a line. */
const char *dlg_print_at_its_line(printer *p, const char *function);

/* ---- threads.c ---- */

/* Whether a built-in, or a function, must be handed the thread's place in a loop over threads. */
bool dlg_print_asks_for_thread(const ir_node *call);
unsigned dlg_print_needs_of(printer *p, const ir_function *f);
/* Whether blocks that are neighbours along x may run as one wider block. */
bool dlg_print_may_join_blocks(printer *p, const ir_routine *routine);
void dlg_print_thread_argument(printer *p, const ir_node *call);
void dlg_print_each_thread(printer *p, const ir_node *loop);
/* Returns true. */
bool dlg_print_next_thread(printer *p);

#endif
