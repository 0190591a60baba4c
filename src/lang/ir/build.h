/* Making nodes. Nothing here checks types or converts implicitly: that is a parser's work. A node
 * that is given no token takes that of its first operand. */
#ifndef DLG_IR_BUILD_H
#define DLG_IR_BUILD_H

#include "lang/ir/tree.h"

/* Some nodes in a row: IR_NODES(a, b). */
#define IR_NODES(...) \
  ((ir_nodes){(ir_node *[]){__VA_ARGS__}, sizeof((ir_node *[]){__VA_ARGS__}) / sizeof(ir_node *)})
#define IR_NO_NODES ((ir_nodes){0})

/* ---- Any kind ---- */

/* One without children. Once it has been given them, dlg_ir_finish works out what they imply. */
ir_node *dlg_ir_node(ir_compiler *c, ir_kind kind, const dlg_token *at, const ir_type *type);
ir_node *dlg_ir_finish(ir_compiler *c, ir_node *node);
/* For a kind that has a list of children. These return the parent. A sequence takes the type of its
 * last child. */
ir_node *dlg_ir_append(ir_compiler *c, ir_node *parent, ir_node *child);
ir_node *dlg_ir_append_all(ir_compiler *c, ir_node *parent, ir_nodes children);
/* A copy with the same children, which can be replaced without touching the original. */
ir_node *dlg_ir_copy(ir_compiler *c, const ir_node *node);
/* A copy of a block, without its statements. */
ir_node *dlg_ir_emptied(ir_compiler *c, const ir_node *block);

/* ---- Values ---- */

ir_node *dlg_ir_integer(ir_compiler *c, const dlg_token *at, const ir_type *type, uint64_t value);
ir_node *dlg_ir_number(ir_compiler *c, const dlg_token *at, ir_type_kind kind, uint64_t value);
ir_node *dlg_ir_truth(ir_compiler *c, const dlg_token *at, bool value);
ir_node *dlg_ir_real(ir_compiler *c, const dlg_token *at, const ir_type *type, double value);
/* Of an aggregate, this is an empty IR_AGGREGATE. */
ir_node *dlg_ir_zero(ir_compiler *c, const dlg_token *at, const ir_type *type);
ir_node *dlg_ir_string(ir_compiler *c, const dlg_token *at, const char *text);
/* The same for a text that may hold a NUL, and is followed by one. */
ir_node *dlg_ir_bytes(ir_compiler *c, const dlg_token *at, const char *text, size_t length);

/* ---- Places ---- */

ir_variable *dlg_ir_new_variable(ir_compiler *c, const dlg_token *at, const char *name,
                                 const ir_type *type, ir_storage storage);
/* For a reference, this is the pointer. */
ir_node *dlg_ir_use(ir_compiler *c, const dlg_token *at, ir_variable *variable);
/* A use of a new IR_TEMPORARY, which no function lists yet. */
ir_node *dlg_ir_held(ir_compiler *c, const dlg_token *at, const ir_type *type);
ir_node *dlg_ir_member(ir_compiler *c, ir_node *object, ir_field *field);
ir_node *dlg_ir_dereference(ir_compiler *c, ir_node *pointer);
/* Of anything: a value is put in a temporary. */
ir_node *dlg_ir_address(ir_compiler *c, ir_node *node);
/* The address of a temporary that holds a copy, even of an lvalue. */
ir_node *dlg_ir_address_of_copy(ir_compiler *c, ir_node *value);
ir_node *dlg_ir_decay(ir_compiler *c, ir_node *array);
/* `pointer[index]` */
ir_node *dlg_ir_subscript(ir_compiler *c, ir_node *pointer, ir_node *index);

/* ---- Operations ---- */

ir_node *dlg_ir_cast(ir_compiler *c, ir_node *source, const ir_type *to);
/* Between scalars. It makes no cast where the type is right, or the value is an integer constant,
 * and a comparison for a bool. */
ir_node *dlg_ir_convert(ir_compiler *c, ir_node *value, const ir_type *to);
ir_node *dlg_ir_unary(ir_compiler *c, ir_operator op, ir_node *operand);
ir_node *dlg_ir_not(ir_compiler *c, ir_node *condition);
/* Its type is that of the left operand; or bool for a comparison, and long between pointers. */
ir_node *dlg_ir_binary(ir_compiler *c, ir_operator op, ir_node *left, ir_node *right);
/* `&&` or `||` of two bools, which is worked out if the first is a constant. */
ir_node *dlg_ir_logical(ir_compiler *c, ir_operator op, ir_node *left, ir_node *right);
ir_node *dlg_ir_store(ir_compiler *c, ir_node *place, ir_node *value);
/* `place op= value`, or with no value, a postfix ++ or --. */
ir_node *dlg_ir_update(ir_compiler *c, ir_operator op, ir_node *place, ir_node *value);
ir_node *dlg_ir_choice(ir_compiler *c, const ir_type *type, ir_node *condition, ir_node *yes,
                       ir_node *no);
/* Until it is given a step, it is no valid node. */
ir_node *dlg_ir_sequence(ir_compiler *c, const dlg_token *at, ir_nodes steps);
/* The last step of a sequence; or that alone, if there is no other. */
ir_node *dlg_ir_conclude(ir_compiler *c, ir_node *sequence, ir_node *result);
/* Adds a step that puts the value in a new temporary, and returns that. */
ir_node *dlg_ir_hold(ir_compiler *c, ir_node *sequence, ir_node *value);
/* The same place, which can be named again with no effects; any that it had become a step. */
ir_node *dlg_ir_steady(ir_compiler *c, ir_node *sequence, ir_node *place);
ir_node *dlg_ir_call(ir_compiler *c, const dlg_token *at, ir_function *function,
                     const ir_type *type);
ir_node *dlg_ir_built_in(ir_compiler *c, const dlg_token *at, ir_built_in which,
                         const ir_type *type, ir_nodes args);
/* The same, for one that gives no value. */
ir_node *dlg_ir_action(ir_compiler *c, const dlg_token *at, ir_built_in which, ir_nodes args);
/* Ends the thread, and reports `what` with the user's line. */
ir_node *dlg_ir_failure(ir_compiler *c, const dlg_token *at, const char *what);

/* ---- Statements ---- */

ir_node *dlg_ir_block(ir_compiler *c, const dlg_token *at);
ir_node *dlg_ir_block_of(ir_compiler *c, const dlg_token *at, ir_nodes statements);
ir_node *dlg_ir_declare(ir_compiler *c, ir_variable *variable, ir_node *value);
/* A statement that does to a variable which exists already what this declaration would. */
ir_node *dlg_ir_initialization(ir_compiler *c, const ir_node *declaration);
/* Adds to a block or a sequence an assignment for each scalar of `value`. With `is_zeroed`, those
 * that it leaves zero get none, unless they are pointers. */
void dlg_ir_store_each(ir_compiler *c, ir_node *into, ir_node *place, ir_node *value,
                       bool is_zeroed);
/* Either side may be one statement, or NULL. */
ir_node *dlg_ir_if(ir_compiler *c, ir_node *condition, ir_node *then, ir_node *otherwise);
/* `step` may be NULL. */
ir_node *dlg_ir_loop(ir_compiler *c, const dlg_token *at, ir_node *condition, ir_node *body,
                     ir_node *step);
ir_node *dlg_ir_forever(ir_compiler *c, ir_node *body);
/* `if (condition) break;` */
ir_node *dlg_ir_break_if(ir_compiler *c, ir_node *condition);
ir_node *dlg_ir_switch(ir_compiler *c, const dlg_token *at, ir_node *value, ir_node *body);
ir_node *dlg_ir_case(ir_compiler *c, const dlg_token *at, ir_node *value);
ir_node *dlg_ir_return(ir_compiler *c, const dlg_token *at, ir_node *value);
ir_label *dlg_ir_new_label(ir_compiler *c, const char *name);
/* An IR_LABEL or an IR_GOTO. */
ir_node *dlg_ir_mark(ir_compiler *c, ir_kind kind, const dlg_token *at, const ir_label *label);

#endif
