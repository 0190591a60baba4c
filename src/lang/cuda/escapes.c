/* A constructor makes its object in a variable and returns a copy, so a pointer into that variable
 * is good only until it ends. This refuses the constructors that keep one.
 *
 *     struct Stack { int room[8], *top; Stack() : top(room) {} }; */
#include "lang/cuda/parser.h"

/* Where the pointers in a value may lead. */
enum { INTO_OBJECT = 1, TO_SUCH_POINTERS = 2 };

/* One function, with one of its variables followed. */
typedef struct trace {
  ir_compiler *c;
  const ir_variable *object; /* in the constructor itself; else NULL */
  unsigned returned;
  bool is_kept, has_news;
} trace;

static unsigned follow(trace *t, const ir_node *node);

static unsigned *held_by(trace *t, const ir_variable *variable) {
  void **slot = dlg_ir_slot(t->c, t, variable, 0);
  return *slot ? *slot : (*slot = dlg_ir_alloc(t->c, sizeof(unsigned)));
}

static void hold(trace *t, const ir_variable *variable, unsigned leads) {
  unsigned *held = held_by(t, variable);
  t->has_news |= (leads & ~*held) != 0;
  *held |= leads;
}

/* A loop can carry a pointer back to statements that have been passed. */
static void follow_body(trace *t, const ir_function *f) {
  do {
    t->has_news = false;
    follow(t, f->body);
  } while (t->has_news);
}

static unsigned follow_address(trace *t, const ir_node *place) {
  while (place->kind == IR_MEMBER)
    place = place->member.object;
  if (place->kind == IR_DEREFERENCE) return follow(t, place->pointer);
  if (place->kind != IR_VARIABLE) return 0;
  return (place->variable == t->object ? INTO_OBJECT : 0) |
         (*held_by(t, place->variable) ? TO_SUCH_POINTERS : 0);
}

static unsigned follow_store(trace *t, const ir_node *node) {
  unsigned leads = node->store.value ? follow(t, node->store.value) : 0;
  const ir_node *place = node->store.place;
  unsigned before = follow(t, place);
  while (place->kind == IR_MEMBER)
    place = place->member.object;
  if (place->kind == IR_VARIABLE && place->variable->storage <= IR_TEMPORARY)
    hold(t, place->variable, leads);
  else
    t->is_kept |= leads != 0;
  return leads | before;
}

static const trace *trace_of(ir_compiler *c, const ir_function *f, size_t index, unsigned leads) {
  const ir_variable *param = f->params.items[index], *reference = dlg_cu_addressed(c, param);
  void **slot = dlg_ir_slot(c, f->body, param, leads);
  if (*slot) return *slot;
  trace *t = *slot = dlg_ir_alloc(c, sizeof *t);
  t->c = c;
  t->is_kept = f->cuda && f->cuda->is_dispatcher; /* what it calls is not all known yet */
  hold(t, reference ? reference : param, leads);
  /* This walk stands on the caller's, so the height of its tree counts as nesting. */
  size_t depth = c->depth;
  c->depth += f->body->height / (IR_MAX_HEIGHT / DLG_MAX_NESTING);
  dlg_ir_descend(c);
  follow_body(t, f);
  c->depth = depth;
  return t;
}

static unsigned follow_call(trace *t, const ir_node *call) {
  unsigned returned = 0;
  for (size_t i = 0; i < call->call.args.count; i++) {
    unsigned leads = follow(t, call->call.args.items[i]);
    if (!leads || !call->call.function->body) continue;
    const trace *callee = trace_of(t->c, call->call.function, i, leads);
    returned |= callee->returned;
    t->is_kept |= callee->is_kept;
  }
  return returned;
}

static unsigned follow_by_kind(trace *t, const ir_node *node) {
  switch (node->kind) {
  case IR_VARIABLE: return *held_by(t, node->variable);
  case IR_ADDRESS:
  case IR_DECAY: return follow_address(t, node->place);
  case IR_DEREFERENCE:
    return follow(t, node->pointer) & TO_SUCH_POINTERS ? INTO_OBJECT | TO_SUCH_POINTERS : 0;
  case IR_ASSIGN:
  case IR_POSTFIX: return follow_store(t, node);
  case IR_CALL: return follow_call(t, node);
  default: break;
  }
  unsigned leads = 0;
  IR_FOR_CHILDREN (child, node)
    leads = follow(t, *child) | (node->kind == IR_SEQUENCE ? 0 : leads);
  if (node->kind == IR_DECLARE) hold(t, node->declare.variable, leads);
  if (node->kind == IR_RETURN) t->returned |= leads;
  return leads;
}

static unsigned follow(trace *t, const ir_node *node) {
  dlg_ir_spend(t->c, 1);
  unsigned leads = follow_by_kind(t, node);
  return node->type && dlg_ir_has_pointers(node->type) ? leads : 0;
}

void dlg_cu_check_constructor(ir_compiler *c, const ir_function *f) {
  trace *t = dlg_ir_alloc(c, sizeof *t);
  *t = (trace){.c = c, .object = f->self};
  follow_body(t, f);
  if (t->is_kept || t->returned)
    ir_refuse(c, f->at, "a constructor that keeps a pointer into its own object");
}
