/* The state of one translation from CUDA C++, and how it fails.
 *
 * All memory is the unit's, so a failure simply jumps to the innermost dlg_cu_try. That is what
 * lets one declaration or kernel be given up while its neighbours go on. Running out of memory or
 * past a limit ends the whole translation. */
#ifndef DLG_CUDA_COMPILER_H
#define DLG_CUDA_COMPILER_H

#include "lang/pp/preprocess.h"

#include <setjmp.h>

typedef struct cu_type cu_type;
typedef struct cu_node cu_node;
typedef struct cu_scope cu_scope;
typedef struct cu_function cu_function;

/* A zeroed list is empty and ready. */
typedef struct cu_list {
  void **items;
  size_t count;
} cu_list;

typedef enum cu_blame {
  CU_REFUSAL, /* valid CUDA, for all we know */
  CU_MISTAKE,
  CU_MISMATCH /* a mistake that, in a template's signature, only rules the template out */
} cu_blame;

typedef struct cu_failure {
  cu_blame blame;
  const char *message; /* starts with the file and line */
  bool is_doubt;       /* it comes of a header that was not found, and rules nothing out */
} cu_failure;

/* Where the parser is. Whoever reads elsewhere for a while puts it back. */
typedef struct cu_place {
  const dlg_token *at;
  cu_scope *scope;
  cu_function *function; /* whose body this is, if any */
  bool in_angles;        /* a > closes template arguments */
  bool is_half_read;     /* `at` is a >> whose first half has closed some */
} cu_place;

typedef struct cu_compiler {
  dlg_lang_unit unit;
  jmp_buf *handler;
  const cu_failure *failure; /* on its way to the handler */
  const dlg_token *site;     /* the user's line that is blamed for a failure in the library */
  size_t steps, step_limit, depth;
  size_t links; /* of the `else if` chains being read */
  struct cu_entry **table;
  size_t table_size, entry_count;
  dlg_text scratch;

  dlg_preprocessed program; /* the library, the user's text, and then each instance */
  const dlg_token *user_start;
  uint32_t *partners;         /* for an opening bracket, how far ahead it is closed */
  uint8_t *packings;          /* for each token, what #pragma pack says there; NULL if none does */
  const char *missing_header; /* the first that was passed over without being known */
  struct cu_doubt *doubts;    /* for each token; NULL if nothing is in doubt */
  bool lacks_doubles;         /* the device does */
  bool is_all_device;         /* -default-device */

  bool overloads_comma;

  cu_place here;
  cu_scope *global;
  size_t search;     /* counts lookups, which mark the scopes that they have seen */
  cu_list kernels;   /* of cu_declaration */
  cu_list variables; /* of cu_variable: those in the buffer */
  size_t variable_bytes;
} cu_compiler;

/* Runs `work`, and returns NULL or why it failed; then the parser is back where it was. */
const cu_failure *dlg_cu_try(cu_compiler *c, void (*work)(cu_compiler *c, void *data), void *data);
_Noreturn void dlg_cu_throw(cu_compiler *c, const cu_failure *failure);
_Noreturn void dlg_cu_fail(cu_compiler *c, cu_blame blame, const dlg_token *at, const char *format,
                           ...) DLG_PRINTF(4, 5) DLG_COLD;
#define cu_error(c, at, ...) dlg_cu_fail(c, CU_MISTAKE, at, __VA_ARGS__)
/* The words name a construct; "is not supported on OpenCL" is put after them. */
#define cu_refuse(c, at, ...) dlg_cu_fail(c, CU_REFUSAL, at, __VA_ARGS__)
/* Ends the translation. */
_Noreturn void dlg_cu_abandon(cu_compiler *c, const cu_failure *failure) DLG_COLD;
_Noreturn void dlg_cu_exceed(cu_compiler *c, const dlg_token *at, const char *what,
                             size_t limit) DLG_COLD;
/* Leaves at once if the unit has failed. */
void dlg_cu_check(cu_compiler *c);

/* Every loop that the source can lengthen pays for its work, so that translating ends soon. */
void dlg_cu_spend(cu_compiler *c, size_t steps);
void dlg_cu_descend(cu_compiler *c);
void dlg_cu_ascend(cu_compiler *c);

void *dlg_cu_alloc(cu_compiler *c, size_t size);
void dlg_cu_push(cu_compiler *c, cu_list *list, const void *item);
const char *dlg_cu_format(cu_compiler *c, const char *format, ...) DLG_PRINTF(2, 3);
dlg_spelling *dlg_cu_spelling(cu_compiler *c, const char *text);
/* The one place, NULL at first, that belongs to these three keys. It never moves. */
void **dlg_cu_slot(cu_compiler *c, const void *first, const void *second, uint64_t third);

static inline bool cu_is_built_in(const cu_compiler *c, const dlg_token *token) {
  return token < c->user_start;
}

/* Notes that the library is entered from here, unless this is the library. */
static inline void cu_note_site(cu_compiler *c, const dlg_token *token) {
  if (!cu_is_built_in(c, token)) c->site = token;
}

#endif
