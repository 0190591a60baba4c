/* Gives a home to every variable that a C function cannot simply declare: those of the program, the
 * shared ones, those that a thread keeps from one loop over threads to the next, and those that are
 * too large for a stack. Each lies in an area that base/host_block.h describes.
 *
 *     each thread { float sum = 0; }         float *sums = (float *)kept_area(0);
 *     each thread { out[t] = sum; }          each thread { sums[thread()] = 0; }
 *                                            each thread { out[t] = sums[thread()]; } */
#include "lang/passes/loops.h"

enum { LEAST_ALIGNMENT = 16, LARGEST_IN_RECURSION = 64 << 10 };

typedef struct storer {
  ir_compiler *c;
  ir_routine *routine;
  const ir_function *f;
  ir_node *homes; /* declarations that open the kernel */
} storer;

/* Code that reads an array as another type counts on more than its own alignment. */
static size_t alignment_of(const ir_variable *variable) {
  size_t least = dlg_ir_is_aggregate(variable->type) ? LEAST_ALIGNMENT : 1;
  return dlg_max(dlg_max(variable->alignment, least), dlg_ir_alignment(variable->type));
}

static size_t take_room(size_t *used, const ir_variable *variable) {
  size_t offset = dlg_round_up(*used, alignment_of(variable));
  *used = offset + dlg_round_up(dlg_ir_size(variable->type), alignment_of(variable));
  return offset;
}

static ir_node *area_at(ir_compiler *c, const dlg_token *at, ir_built_in area, size_t offset) {
  const ir_type *bytes = dlg_ir_pointer(c, dlg_ir_basic(c, IR_UCHAR));
  return dlg_ir_built_in(c, at, area, bytes, IR_NODES(dlg_ir_number(c, at, IR_ULONG, offset)));
}

const ir_type *dlg_writable(ir_compiler *c, const ir_type *type) {
  if (type->kind == IR_ARRAY) return dlg_ir_array(c, dlg_writable(c, type->of), type->length);
  return dlg_ir_qualified(c, type->bare, type->qualifiers & ~(unsigned)IR_CONST);
}

static ir_node *object_at(ir_compiler *c, ir_node *address, const ir_node *use) {
  return dlg_ir_dereference(c,
                            dlg_ir_cast(c, address, dlg_ir_pointer(c, dlg_writable(c, use->type))));
}

static ir_node *home_of(storer *s, ir_variable *variable) {
  ir_compiler *c = s->c;
  const dlg_token *at = variable->at;
  switch (variable->storage) {
  case IR_SHARED:
    return area_at(c, at, IR_FN_SHARED_AREA, take_room(&s->routine->shared_bytes, variable));
  case IR_DYNAMIC_SHARED: return area_at(c, at, IR_FN_DYNAMIC_AREA, 0);
  case IR_IN_BUFFER:
    dlg_ir_push(c, &s->routine->entry->outer, variable);
    return area_at(c, at, IR_FN_VARIABLES_AREA, variable->in_buffer.offset);
  case IR_FAILURE_RECORD: return area_at(c, at, IR_FN_FAILURE_AREA, 0);
  default: break;
  }
  /* A function without pointers serves several kernels, so this area is the whole program's. */
  if (!dlg_usage_of(c, variable)->is_kept)
    return area_at(c, at, IR_FN_LARGE_AREA, take_room(&c->large_bytes, variable));
  ir_node *start = area_at(c, at, IR_FN_KEPT_AREA, take_room(&s->routine->kept_bytes, variable));
  ir_variable *all =
      dlg_ir_new_variable(c, s->homes->at, variable->name, start->type, IR_AUTOMATIC);
  dlg_ir_append(c, s->homes, dlg_ir_declare(c, all, start));
  return dlg_ir_use(c, at, all);
}

/* NULL if C declares it. */
static ir_node *home(storer *s, ir_variable *variable) {
  ir_usage *usage = dlg_usage_of(s->c, variable);
  size_t largest = s->f->is_recursive ? LARGEST_IN_RECURSION : LARGEST_ON_STACK;
  bool is_small = variable->type->kind == IR_REFERENCE || dlg_ir_size(variable->type) <= largest;
  if (!is_small && s->f->is_recursive && ir_is_private(variable))
    ir_refuse(s->c, variable->at, "a variable of more than %d KiB in a recursive function",
              LARGEST_IN_RECURSION >> 10);
  bool stays = ir_is_private(variable) && !usage->is_kept && (is_small || !usage->is_declared);
  if (stays || variable->storage == IR_CONSTANT) return NULL;
  return usage->home ? usage->home : (usage->home = home_of(s, variable));
}

static ir_node *place_of(storer *s, const ir_node *use, ir_node *address) {
  ir_compiler *c = s->c;
  if (!dlg_usage_of(c, use->variable)->is_kept) return object_at(c, address, use);
  ir_node *thread =
      dlg_ir_built_in(c, use->at, IR_FN_THREAD, dlg_ir_basic(c, IR_LONG), IR_NO_NODES);
  size_t stride = dlg_round_up(dlg_ir_size(use->type), alignment_of(use->variable));
  ir_node *offset =
      dlg_ir_binary(c, IR_MULTIPLY, thread, dlg_ir_number(c, use->at, IR_LONG, stride));
  return object_at(c, dlg_ir_binary(c, IR_ADD, address, offset), use);
}

/* The first value of a large array never lies on the stack. */
static ir_node *first_value(ir_compiler *c, const ir_node *declaration) {
  ir_node *value = declaration->declare.value;
  const dlg_token *at = declaration->at;
  if (!value) return dlg_ir_block(c, at);
  if (value->kind != IR_AGGREGATE || dlg_ir_size(value->type) <= LARGEST_ON_STACK)
    return dlg_ir_initialization(c, declaration);
  ir_node *place = dlg_ir_use(c, at, declaration->declare.variable);
  const ir_type *bytes = dlg_ir_pointer(c, dlg_ir_basic(c, IR_UCHAR));
  ir_node *to = dlg_ir_cast(c, dlg_ir_address(c, place), bytes);
  ir_node *size = dlg_ir_number(c, at, IR_UINT, dlg_ir_size(value->type));
  if (!value->elements.count || !dlg_ir_is_literal(c, value)) {
    ir_node *steps =
        dlg_ir_block_of(c, at, IR_NODES(dlg_ir_action(c, at, IR_FN_CLEAR, IR_NODES(to, size))));
    dlg_ir_store_each(c, steps, place, value, true);
    return steps;
  }
  ir_variable *table = dlg_ir_new_variable(c, at, "initial", value->type->bare, IR_CONSTANT);
  table->initial = value;
  ir_node *from = dlg_ir_cast(c, dlg_ir_address(c, dlg_ir_use(c, at, table)), bytes);
  return dlg_ir_action(c, at, IR_FN_COPY_TABLE, IR_NODES(to, from, size));
}

static ir_node *settle(storer *s, ir_node *node) {
  ir_compiler *c = s->c;
  dlg_ir_spend(c, 1);
  if (node->kind == IR_EACH_THREAD) dlg_work_on_copies(c, node);
  if (node->kind == IR_DECLARE) {
    dlg_usage_of(c, node->declare.variable)->is_declared = true;
    if (home(s, node->declare.variable)) node = first_value(c, node);
  }
  if (ir_is_built_in(node, IR_FN_OF_ALL))
    return dlg_ir_cast(c, home(s, node->built_in.args.items[0]->variable), node->type);
  ir_node *address = node->kind == IR_VARIABLE ? home(s, node->variable) : NULL;
  if (address) return place_of(s, node, address);
  if (ir_has_nature(node, IR_ATOMIC)) {
    ir_region *target = node->built_in.args.items[0]->target;
    node->built_in.is_within_block = target && ir_space_of(target) == IR_LOCAL;
  }
  IR_FOR_CHILDREN (child, node)
    *child = settle(s, *child);
  return node;
}

static void run(ir_compiler *c, ir_routine *routine) {
  ir_function *kernel = routine->entry;
  storer s = {.c = c, .routine = routine, .homes = dlg_ir_block(c, kernel->at)};
  dlg_find_kept(c, routine);
  for (size_t i = 0; i < routine->functions.count; i++) {
    ir_function *f = routine->functions.items[i];
    s.f = f;
    f->body = settle(&s, f->body);
  }
  kernel->body = dlg_ir_append_all(c, s.homes, kernel->body->block.statements);
}

const ir_pass dlg_pass_storage = {"storage", run};
