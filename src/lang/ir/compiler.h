/* The state of one translation, and how it fails.
 *
 * All memory is the unit's, so a failure simply jumps to the innermost dlg_ir_try. That is what
 * lets one declaration or kernel be given up while its neighbours go on. Running out of memory or
 * past a limit ends the whole translation. */
#ifndef DLG_IR_COMPILER_H
#define DLG_IR_COMPILER_H

#include "lang/pp/preprocess.h"

#include <setjmp.h>

typedef struct ir_type ir_type;
typedef struct ir_node ir_node;
typedef struct ir_function ir_function;

/* A zeroed list is empty and ready. */
typedef struct ir_list {
  void **items;
  size_t count;
} ir_list;

typedef enum ir_blame {
  IR_REFUSAL, /* the program is valid, for all we know */
  IR_MISTAKE,
  IR_FALSE_ASSERTION, /* a mistake that cannot be our ignorance */
  IR_MISMATCH         /* a mistake that, in a template's signature, only rules the template out */
} ir_blame;

typedef struct ir_failure {
  ir_blame blame;
  const char *message; /* starts with the file and line */
  const dlg_token *at;
  bool is_doubt; /* it comes of a header that was not found, and rules nothing out */
} ir_failure;

/* Where the parser is. Whoever reads elsewhere for a while puts it back, and so does a failure. */
typedef struct ir_place {
  const dlg_token *at;
  struct cu_scope *scope;
  ir_function *function;     /* whose body this is, if any */
  struct parse_jumps *jumps; /* of that body */
  size_t links;              /* of the `else if` chains around it */
  bool in_angles;            /* a > closes template arguments */
  bool is_half_read;         /* `at` is a >> whose first half has closed some */
} ir_place;

typedef struct ir_compiler {
  dlg_lang_unit unit;
  const char *target;       /* as refusals name it: "OpenCL" or "CUDA" */
  bool lacks_doubles;       /* the device does */
  bool has_addresses;       /* a pointer to global memory is a number, which lasts */
  bool is_for_host;         /* where any pointer may point anywhere, and functions have a stack */
  bool takes_ptx;           /* inline, as it was written */
  bool has_embedded_blocks; /* the program has an IR_EMBEDDED */

  jmp_buf *handler;
  const ir_failure *failure;              /* on its way to the handler */
  const dlg_token *user_start, *user_end; /* any token that is not among these is our library's */
  const dlg_token *site; /* the user's line that is blamed for a failure in the library */
  size_t steps, step_limit, depth;

  const ir_type **basic_types; /* by kind */
  struct ir_entry **table;     /* behind dlg_ir_slot */
  size_t table_size, entry_count;

  ir_list variables; /* of ir_variable: those that are IR_IN_BUFFER */
  size_t variable_bytes;
  size_t large_bytes; /* see passes/storage.c */

  /* See passes/run.c. */
  bool verifies;
  const char *dump_after;
  dlg_text dump;
  ir_list passes_run; /* their names */

  /* Only the parsers look into these. */
  ir_place here;
  struct parse_source *source;
  struct cu_parser *cuda;
  struct cl_parser *opencl;
} ir_compiler;

/* Runs `work`, and returns NULL or why it failed; then the parser is back where it was. */
const ir_failure *dlg_ir_try(ir_compiler *c, void (*work)(ir_compiler *c, void *data), void *data);
_Noreturn void dlg_ir_throw(ir_compiler *c, const ir_failure *failure);
_Noreturn void dlg_ir_fail(ir_compiler *c, ir_blame blame, const dlg_token *at, const char *format,
                           ...) DLG_PRINTF(4, 5) DLG_COLD;
#define ir_error(c, at, ...) dlg_ir_fail(c, IR_MISTAKE, at, __VA_ARGS__)
/* The words name a construct; "is not supported on" and the target are put after them. */
#define ir_refuse(c, at, ...) dlg_ir_fail(c, IR_REFUSAL, at, __VA_ARGS__)
/* What follows the name of a construct that is refused for want of `has_addresses`. */
#define IR_WITHOUT_ADDRESSES ", without DLGPU_OPTION_ADDRESSES,"
/* Makes it the failure of the whole unit. */
void dlg_ir_report(ir_compiler *c, const ir_failure *failure) DLG_COLD;
/* These end the translation. */
_Noreturn void dlg_ir_abandon(ir_compiler *c, const ir_failure *failure) DLG_COLD;
_Noreturn void dlg_ir_exceed(ir_compiler *c, const dlg_token *at, const char *what,
                             size_t limit) DLG_COLD;
/* Leaves at once if the unit has failed. */
void dlg_ir_check(ir_compiler *c);

/* Every loop that the source can lengthen pays for its work, so that translating ends soon. */
static inline void dlg_ir_spend(ir_compiler *c, size_t steps) {
  c->steps += steps;
  if (c->steps > c->step_limit)
    dlg_ir_exceed(c, c->here.at, "the number of steps that translating takes", c->step_limit);
}

/* Every recursion that the source can deepen passes between these two. */
void dlg_ir_descend(ir_compiler *c);
void dlg_ir_ascend(ir_compiler *c);

void *dlg_ir_alloc(ir_compiler *c, size_t size); /* zeroed */
void dlg_ir_push(ir_compiler *c, ir_list *list, const void *item);
const char *dlg_ir_format(ir_compiler *c, const char *format, ...) DLG_PRINTF(2, 3);
/* Moves the text into the unit's memory. */
const char *dlg_ir_keep(ir_compiler *c, dlg_text *text);
dlg_spelling *dlg_ir_spelling(ir_compiler *c, const char *text);
/* The one map of the compiler: a place, NULL at first, that belongs to these three keys. It never
 * moves. A key must last as long as the compiler: an address on the stack comes round again. */
void **dlg_ir_slot(ir_compiler *c, const void *first, const void *second, uint64_t third);
/* A key that nothing else has, for what one walk notes. */
const void *dlg_ir_new_key(ir_compiler *c);
/* Whether this is the first time that it is asked of these two. */
bool dlg_ir_is_first(ir_compiler *c, const void *owner, const void *item);

static inline bool ir_is_in_library(const ir_compiler *c, const dlg_token *token) {
  return (uintptr_t)token < (uintptr_t)c->user_start || (uintptr_t)token >= (uintptr_t)c->user_end;
}

/* Notes that the library is entered from here, unless this is the library. */
static inline void ir_note_site(ir_compiler *c, const dlg_token *token) {
  if (!ir_is_in_library(c, token)) c->site = token;
}

#endif
