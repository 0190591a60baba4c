/* Gives a home to every variable that a C function cannot simply declare: those of the program, the
 * shared ones, those that a thread keeps from one loop over threads to the next, and those that are
 * too large for a stack. Each lies in an area that base/host_block.h describes.
 *
 *     each thread { float sum = 0; }         float *sums = (float *)kept_area(0);
 *     each thread { out[t] = sum; }          each thread { sums[thread()] = 0; }
 *                                            each thread { out[t] = sums[thread()]; } */
#include "lang/passes/loops.h"

enum { LEAST_ALIGNMENT = 16 };

typedef struct storer {
  ir_compiler *c;
  ir_routine *routine;
  ir_node *homes; /* declarations that open the kernel */
  ir_list used;   /* the private variables of the loops over threads */
} storer;

/* ---- Which are kept ---- */

static void note_use(storer *s, ir_variable *variable, const ir_node *loop) {
  ir_usage *usage = dlg_usage_of(s->c, variable);
  if (!ir_is_private(variable) || usage->is_of_block) return;
  if (dlg_ir_is_first(s->c, s, variable)) dlg_ir_push(s->c, &s->used, variable);
  usage->is_kept |= !loop || (usage->loop && usage->loop != loop);
  usage->loop = loop;
}

static void find_uses(storer *s, const ir_node *node, const ir_node *loop) {
  dlg_ir_spend(s->c, 1);
  if (node->kind == IR_EACH_THREAD) loop = node;
  if (node->kind == IR_VARIABLE) note_use(s, node->variable, loop);
  if (node->kind == IR_DECLARE) {
    note_use(s, node->declare.variable, loop);
    dlg_usage_of(s->c, node->declare.variable)->is_declared = true;
  }
  if (node->kind == IR_ADDRESS || node->kind == IR_DECAY)
    if (ir_variable_behind(node->place))
      dlg_usage_of(s->c, ir_variable_behind(node->place))->is_pointed_to = true;
  IR_FOR_CHILDREN (child, node)
    find_uses(s, *child, ir_is_built_in(node, IR_FN_OF_ALL) ? NULL : loop);
}

static bool may_point_to_private(storer *s, ir_variable *variable) {
  if (!dlg_ir_has_pointers(variable->type)) return false;
  if (dlg_ir_is_aggregate(variable->type) || !variable->region) return true;
  ir_space space = dlg_region_target(s->c, variable->region)->space;
  return space == IR_PRIVATE || space == IR_ANYWHERE;
}

static bool stores_pointer(ir_compiler *c, const ir_node *node) {
  dlg_ir_spend(c, 1);
  IR_FOR_CHILDREN (child, node)
    if (stores_pointer(c, *child)) return true;
  if (!ir_is_store(node) || !dlg_ir_has_pointers(node->type)) return false;
  const ir_variable *variable = ir_variable_behind(node->store.place);
  return !variable || !ir_is_private(variable);
}

/* What a kept pointer points to must be kept too, and so for one in memory. */
static void keep_what_is_pointed_to(storer *s) {
  bool has_pointer = s->routine->one_space;
  for (size_t i = 0; i < s->routine->functions.count; i++)
    has_pointer |= stores_pointer(s->c, ((ir_function *)s->routine->functions.items[i])->body);
  for (size_t i = 0; i < s->used.count; i++)
    has_pointer |=
        dlg_usage_of(s->c, s->used.items[i])->is_kept && may_point_to_private(s, s->used.items[i]);
  for (size_t i = 0; i < s->used.count && has_pointer; i++) {
    ir_usage *usage = dlg_usage_of(s->c, s->used.items[i]);
    usage->is_kept |= usage->is_pointed_to;
  }
}

/* A temporary that one loop uses is each thread's own in that loop. */
static void declare_temporaries(storer *s) {
  ir_compiler *c = s->c;
  ir_list *temporaries = &s->routine->entry->temporaries;
  ir_list loops = {0};
  size_t count = 0;
  for (size_t i = 0; i < temporaries->count; i++) {
    ir_variable *variable = temporaries->items[i];
    const ir_usage *usage = dlg_usage_of(c, variable);
    if (usage->is_of_block) temporaries->items[count++] = variable;
    if (usage->is_of_block || usage->is_kept || !usage->loop) continue;
    void **ahead = dlg_ir_slot(c, usage->loop, s, 0);
    if (!*ahead) {
      *ahead = dlg_ir_block(c, usage->loop->at);
      dlg_ir_push(c, &loops, usage->loop);
    }
    dlg_ir_append(c, *ahead, dlg_ir_declare(c, variable, NULL));
  }
  temporaries->count = count;
  for (size_t i = 0; i < loops.count; i++) {
    ir_node *loop = loops.items[i];
    loop->each.body =
        dlg_ir_append_all(c, *dlg_ir_slot(c, loop, s, 0), loop->each.body->block.statements);
  }
}

/* ---- Where each lies ---- */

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
  bool is_small =
      variable->type->kind == IR_REFERENCE || dlg_ir_size(variable->type) <= LARGEST_ON_STACK;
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
  find_uses(&s, kernel->body, NULL);
  keep_what_is_pointed_to(&s);
  declare_temporaries(&s);
  for (size_t i = 0; i < routine->functions.count; i++) {
    ir_function *f = routine->functions.items[i];
    f->body = settle(&s, f->body);
  }
  kernel->body = dlg_ir_append_all(c, s.homes, kernel->body->block.statements);
}

const ir_pass dlg_pass_storage = {"storage", run};
