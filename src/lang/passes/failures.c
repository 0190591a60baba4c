/* A failed assert or a trap is reported to the host, and ends its thread. OpenCL C can end a thread
 * only by returning from the kernel, so a function tells its caller.
 *
 *     int f(int x) {              int f(int x, bool *ended) {
 *       assert(x);                  if (!x) { dlg_report(record, ...); *ended = true; return; }
 *       return x;                   return x;
 *     }                           }
 *     out[0] = f(n) + 1;          ended = false; kept = f(n, &ended); if (ended) return;
 *                                 out[0] = kept + 1; */
#include "lang/passes/passes.h"

#include "base/failure.h"

typedef struct failer {
  ir_compiler *c;
  ir_routine *routine;
  ir_function *f;
  ir_variable *ended; /* NULL in the kernel itself */
} failer;

ir_node *dlg_pass_failure_record(ir_compiler *c, ir_routine *routine, const dlg_token *at) {
  const ir_type *words =
      dlg_ir_array(c, dlg_ir_basic(c, IR_UINT), sizeof(dlg_failure_record) / sizeof(uint32_t));
  if (!routine->failure)
    routine->failure = dlg_ir_new_variable(c, at, "failure", words, IR_FAILURE_RECORD);
  return dlg_ir_use(c, at, routine->failure);
}

static ir_node *report_text(ir_compiler *c, ir_routine *routine, const dlg_token *at,
                            unsigned claim, const char *text) {
  /* Where it is too long, the end of a file's name and its line matter more than its folders. */
  size_t place = strcspn(text, ":");
  if (strlen(text) >= DLG_FAILURE_TEXT_BYTES && place > DLG_FAILURE_TEXT_BYTES / 2)
    text += place - DLG_FAILURE_TEXT_BYTES / 2;
  text = dlg_ir_format(c, "%.*s", DLG_FAILURE_TEXT_BYTES - 1, text);
  ir_node *record = dlg_ir_decay(c, dlg_pass_failure_record(c, routine, at));
  return dlg_ir_action(c, at, IR_FN_REPORT,
                       IR_NODES(record, dlg_ir_number(c, at, IR_UINT, claim),
                                dlg_ir_decay(c, dlg_ir_string(c, at, text))));
}

ir_node *dlg_pass_report(ir_compiler *c, ir_routine *routine, const dlg_token *at,
                         const char *what) {
  return report_text(c, routine, at, DLG_ANY_FAILURE,
                     dlg_ir_format(c, "%s:%u: %s", at->file, (unsigned)at->line, what));
}

static const char *text_of(ir_compiler *c, const ir_node *arg) {
  const ir_node *literal = dlg_ir_string_behind(arg);
  if (!literal) ir_refuse(c, arg->at, "a failure whose text is not a literal");
  return literal->string;
}

/* The arguments are a file, a line, a text and whether it is an assert. With no file, the caller is
 * blamed. */
static ir_node *report_call(failer *x, const ir_node *call) {
  ir_compiler *c = x->c;
  ir_node *const *args = call->built_in.args.items;
  if (!*text_of(c, args[0])) return dlg_pass_report(c, x->routine, x->f->site, text_of(c, args[2]));
  const char *text = dlg_ir_format(c, "%s:%u: %s", text_of(c, args[0]), (unsigned)args[1]->integer,
                                   text_of(c, args[2]));
  return report_text(c, x->routine, call->at,
                     args[3]->integer ? DLG_FAILED_ASSERTION : DLG_ANY_FAILURE, text);
}

static ir_node *end_thread(failer *x, const dlg_token *at, ir_node *steps) {
  ir_compiler *c = x->c;
  if (x->ended)
    dlg_ir_append(c, steps,
                  dlg_ir_store(c, dlg_ir_dereference(c, dlg_ir_use(c, at, x->ended)),
                               dlg_ir_truth(c, at, true)));
  ir_node *value = NULL;
  if (x->f->result->kind != IR_VOID) {
    ir_variable *unused = dlg_ir_new_variable(c, at, "unused", x->f->result->bare, IR_AUTOMATIC);
    dlg_ir_append(c, steps, dlg_ir_declare(c, unused, NULL));
    value = dlg_ir_use(c, at, unused);
  }
  ir_node *jump = dlg_ir_return(c, at, value);
  jump->jump.is_failure = true;
  return dlg_ir_append(c, steps, jump);
}

static ir_node *checked_call(failer *x, ir_node *statement, ir_node *call) {
  ir_compiler *c = x->c;
  ir_node *ended = dlg_pass_temporary(c, x->f, call->at, "ended", dlg_ir_basic(c, IR_BOOL));
  dlg_ir_append(c, call, dlg_ir_address(c, ended));
  ir_node *clear = dlg_ir_store(c, ended, dlg_ir_truth(c, call->at, false));
  ir_node *steps = dlg_ir_block_of(c, call->at, IR_NODES(clear, statement));
  return dlg_ir_append(
      c, steps, dlg_ir_if(c, ended, end_thread(x, call->at, dlg_ir_block(c, call->at)), NULL));
}

static ir_node *lower(failer *x, ir_node *node) {
  dlg_ir_spend(x->c, 1);
  if (!node->syncs) return node;
  if (!node->type) {
    IR_FOR_CHILDREN (child, node)
      *child = lower(x, *child);
    return dlg_ir_finish(x->c, node);
  }
  ir_node *call = ir_hoisted_call(node);
  if (call->kind == IR_CALL) return checked_call(x, node, call);
  return end_thread(x, call->at, dlg_ir_block_of(x->c, call->at, IR_NODES(report_call(x, call))));
}

static void run(ir_compiler *c, ir_routine *routine) {
  dlg_pass_hoist_kinds(c, routine, IR_MAY_FAIL);
  for (size_t i = 0; i < routine->functions.count; i++) {
    failer x = {c, routine, routine->functions.items[i], NULL};
    if (!x.f->syncs) continue;
    c->site = x.f->site;
    if (x.f != routine->entry) {
      x.ended = dlg_ir_new_variable(c, x.f->at, "ended",
                                    dlg_ir_pointer(c, dlg_ir_basic(c, IR_BOOL)), IR_AUTOMATIC);
      dlg_ir_push(c, &x.f->params, x.ended);
    }
    x.f->body = lower(&x, x.f->body);
  }
}

const ir_pass dlg_pass_failures = {"failures", run};
