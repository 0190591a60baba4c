/* A failed assert or a trap is reported to the host, and ends its thread. OpenCL C can end a thread
 * only by returning from the kernel, so a function tells its caller.
 *
 *     int f(int x) {              int f(int x, bool *ended) {
 *       assert(x);                  if (!x) { dlg_report(record, "..."); *ended = true; return; }
 *       return x;                   return x;
 *     }                           }
 *     out[0] = f(n) + 1;          ended = false; kept = f(n, &ended); if (ended) return;
 *                                 out[0] = kept + 1; */
#include "lang/cuda/passes/passes.h"

#include "base/failure.h"

typedef struct failer {
  cu_compiler *c;
  cu_kernel *k;
  cu_function *f;
  cu_variable *ended; /* NULL in the kernel itself */
} failer;

cu_node *dlg_cu_failure_record(cu_compiler *c, cu_kernel *k, const dlg_token *at) {
  const cu_type *words = dlg_cu_derived(c, CU_ARRAY, dlg_cu_basic(c, CU_UINT),
                                        sizeof(dlg_failure_record) / sizeof(uint32_t));
  if (!k->failure) k->failure = dlg_cu_new_variable(c, at, "failure", words, CU_FAILURE_RECORD);
  return dlg_cu_use(c, at, k->failure);
}

static cu_node *report_text(cu_compiler *c, cu_kernel *k, const dlg_token *at, const char *text) {
  /* Where it is too long, the end of a file's name and its line matter more than its folders. */
  size_t place = strcspn(text, ":");
  if (strlen(text) >= DLG_FAILURE_TEXT_BYTES && place > DLG_FAILURE_TEXT_BYTES / 2)
    text += place - DLG_FAILURE_TEXT_BYTES / 2;
  text = dlg_cu_format(c, "%.*s", DLG_FAILURE_TEXT_BYTES - 1, text);
  const cu_type *letter = dlg_cu_qualified(c, dlg_cu_basic(c, CU_CHAR), CU_CONST);
  cu_node *string = dlg_cu_make(c, CU_STRING, at,
                                dlg_cu_derived(c, CU_ARRAY, letter, strlen(text) + 1), NULL, NULL);
  string->text = text;
  return dlg_cu_call_library(
      c, "__report", dlg_cu_make(c, CU_BRACES, at, NULL, dlg_cu_failure_record(c, k, at), string));
}

cu_node *dlg_cu_report(cu_compiler *c, cu_kernel *k, const dlg_token *at, const char *what) {
  return report_text(c, k, at, dlg_cu_format(c, "%s:%u: %s", at->file, (unsigned)at->line, what));
}

static const char *text_of(cu_compiler *c, const cu_node *arg) {
  while (arg->kind == CU_DECAY || arg->kind == CU_CAST)
    arg = arg->kids[0];
  if (arg->kind != CU_STRING) cu_refuse(c, arg->at, "a failure whose text is not a literal");
  return arg->text;
}

/* The arguments are a file, a line and a text. */
static cu_node *report_call(failer *x, const cu_node *call) {
  cu_compiler *c = x->c;
  const char *text = dlg_cu_format(c, "%s:%u: %s", text_of(c, call->kids[0]),
                                   (unsigned)call->kids[1]->value, text_of(c, call->kids[2]));
  return report_text(c, x->k, call->at, text);
}

static cu_node *end_thread(failer *x, const dlg_token *at, cu_node *steps) {
  cu_compiler *c = x->c;
  if (x->ended)
    dlg_cu_add(c, steps,
               dlg_cu_store(c, dlg_cu_dereference(c, dlg_cu_use(c, at, x->ended)),
                            dlg_cu_truth(c, at, true)));
  cu_node *jump = dlg_cu_make(c, CU_RETURN, at, NULL, NULL, NULL);
  jump->is_failure = true;
  if (x->f->result->kind != CU_VOID) {
    cu_variable *unused = dlg_cu_new_variable(c, at, "unused", x->f->result->bare, CU_AUTOMATIC);
    cu_node *value = dlg_cu_use(c, at, unused);
    dlg_cu_add(c, steps, dlg_cu_declare(c, unused, NULL));
    dlg_cu_add(c, jump, value);
  }
  return dlg_cu_add(c, steps, jump);
}

static cu_node *checked_call(failer *x, cu_node *statement, cu_node *call) {
  cu_compiler *c = x->c;
  cu_node *ended = dlg_cu_temporary(c, x->f, call->at, "ended", dlg_cu_basic(c, CU_BOOL));
  dlg_cu_add(c, call, dlg_cu_address(c, ended));
  cu_node *steps = dlg_cu_make(c, CU_BLOCK, call->at, NULL,
                               dlg_cu_store(c, ended, dlg_cu_truth(c, call->at, false)), statement);
  return dlg_cu_add(c, steps,
                    dlg_cu_if(c, ended, end_thread(x, call->at, dlg_cu_block(c, call->at)), NULL));
}

static cu_node *lower(failer *x, cu_node *node) {
  dlg_cu_spend(x->c, 1);
  if (!node->syncs) return node;
  if (!node->type) {
    cu_node *copy = dlg_cu_childless_copy(x->c, node);
    for (size_t i = 0; i < node->count; i++)
      dlg_cu_add(x->c, copy, lower(x, node->kids[i]));
    return copy;
  }
  cu_node *call = node->kind == CU_CALL ? node : node->kids[1];
  if (!call->function->opencl) return checked_call(x, node, call);
  return end_thread(x, call->at,
                    dlg_cu_make(x->c, CU_BLOCK, call->at, NULL, report_call(x, call), NULL));
}

void dlg_cu_lower_failures(cu_compiler *c, cu_kernel *k) {
  dlg_cu_hoist(c, k, CU_MAY_FAIL);
  for (size_t i = 0; i < k->functions.count; i++) {
    failer x = {c, k, k->functions.items[i], NULL};
    if (!x.f->syncs) continue;
    c->site = x.f->site;
    if (x.f != k->entry) {
      x.ended = dlg_cu_new_variable(c, x.f->at, "ended",
                                    dlg_cu_pointer(c, dlg_cu_basic(c, CU_BOOL)), CU_AUTOMATIC);
      dlg_cu_push(c, &x.f->params, x.ended);
    }
    x.f->body = lower(&x, x.f->body);
  }
}
