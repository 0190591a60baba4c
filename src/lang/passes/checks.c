/* Checked mode. A pointer gets a tag that names its object when it is made, and each use of memory
 * asks the library first, with its line. host/check/ has the other side.
 *
 *     __shared__ int s[8];
 *     s[t] = x[t];         held = *check(x + t, 0, 4, 4, READS, "k.cu:2", 0),
 *                          *check(*tag(&s, 32, "'s'", 0) + t, 0, 4, 4, WRITES, "k.cu:2", &held) =
 * held;
 *
 * A kernel gets parameters for the extent of each pointer's memory. It runs just before turns.c. */
#include "base/host_block.h"
#include "lang/passes/loops.h"

/* Of a larger value that is stored, the library sees no copy. */
enum { LARGEST_SHOWN = 64, LONGEST_FILE_NAME = 100 };

typedef struct guard {
  ir_compiler *c;
  ir_routine *routine;
  ir_function *f;
  bool would_see_tags;
} guard;

static ir_node *checked(guard *g, ir_node *node);

static ir_node *number(guard *g, uint64_t value) {
  return dlg_ir_number(g->c, g->f->at, IR_ULONG, value);
}

static ir_node *text(guard *g, const dlg_token *at, const char *words) {
  return dlg_ir_decay(g->c, dlg_ir_string(g->c, at, words));
}

/* What the library does is blamed on the line that called it. */
static ir_node *line_of(guard *g, const dlg_token *at) {
  const dlg_token *user = ir_is_in_library(g->c, at) && g->f->site ? g->f->site : at;
  size_t length = strlen(user->file);
  const char *file = user->file + length - dlg_min(length, LONGEST_FILE_NAME);
  return text(g, at, dlg_ir_format(g->c, "%s:%u", file, (unsigned)user->line));
}

/* `which` takes a pointer first, and gives one back. */
static ir_node *pass_through(guard *g, ir_built_in which, ir_nodes args) {
  const ir_node *pointer = args.items[0];
  const ir_type *plain = dlg_ir_pointer(g->c, dlg_ir_basic(g->c, IR_VOID));
  return dlg_ir_cast(g->c, dlg_ir_built_in(g->c, pointer->at, which, plain, args), pointer->type);
}

/* ---- Tags ---- */

/* A kernel that reads a pointer's bytes as something else goes without tags, and so without bounds.
 */
static bool puns_pointer(ir_compiler *c, const ir_node *node) {
  dlg_ir_spend(c, 1);
  IR_FOR_CHILDREN (child, node)
    if (puns_pointer(c, *child)) return true;
  if (node->kind == IR_MEMBER)
    return node->member.field->owner->is_union && dlg_ir_has_pointers(node->member.object->type);
  return node->kind == IR_CAST && node->type->kind == IR_POINTER &&
         node->source->type->kind == IR_POINTER && dlg_ir_has_pointers(node->source->type->of) &&
         !dlg_ir_has_pointers(node->type->of);
}

static ir_node *tagged(guard *g, ir_node *pointer, ir_node *size, const char *name, unsigned how) {
  if (g->would_see_tags) return pointer;
  ir_node *quoted = text(g, pointer->at, dlg_ir_format(g->c, "'%s'", name ? name : ""));
  return pass_through(g, IR_FN_TAG, IR_NODES(pointer, size, quoted, number(g, how)));
}

static ir_node *untagged(guard *g, ir_node *value) {
  return value->type->kind == IR_POINTER ? pass_through(g, IR_FN_UNTAG, IR_NODES(value)) : value;
}

static ir_node *root_of(ir_node *place) {
  return place->kind == IR_MEMBER ? root_of(place->member.object) : place;
}

/* To what a place is a member of, which is a variable or in memory. */
static ir_node *pointer_to_root(guard *g, ir_node *root) {
  if (root->kind == IR_DEREFERENCE) return checked(g, root->pointer);
  ir_node *size = root->variable->storage == IR_DYNAMIC_SHARED
                      ? dlg_ir_built_in(g->c, root->at, IR_FN_DYNAMIC_BYTES,
                                        dlg_ir_basic(g->c, IR_ULONG), IR_NO_NODES)
                      : number(g, dlg_ir_size(root->type));
  return tagged(g, dlg_ir_address(g->c, root), size, root->variable->name, 0);
}

static ir_node *with_root(guard *g, const ir_node *place, ir_node *pointer) {
  if (place->kind != IR_MEMBER) return dlg_ir_dereference(g->c, pointer);
  return dlg_ir_member(g->c, with_root(g, place->member.object, pointer), place->member.field);
}

static ir_node *checked_address(guard *g, ir_node *node) {
  ir_node *root = root_of(node->place);
  bool has_object = root->kind == IR_VARIABLE && root->variable->storage != IR_FAILURE_RECORD;
  if (!has_object && root->kind != IR_DEREFERENCE) return node;
  ir_node *place = with_root(g, node->place, pointer_to_root(g, root));
  node = dlg_ir_copy(g->c, node);
  node->place = place;
  return dlg_ir_finish(g->c, node);
}

/* ---- Accesses ---- */

typedef struct access {
  size_t offset, alignment;
  ir_node *size, *value;
  unsigned how;
} access;

static ir_node *ask(guard *g, const dlg_token *at, ir_node *pointer, access a) {
  ir_node *value = a.value ? dlg_ir_address(g->c, a.value) : number(g, 0);
  return pass_through(g, IR_FN_CHECK,
                      IR_NODES(pointer, number(g, a.offset), a.size, number(g, a.alignment),
                               number(g, a.how), line_of(g, at), value));
}

/* Whether it points into an array that is a member of a packed struct. */
static bool is_packed(const ir_node *pointer) {
  if (pointer->kind == IR_BINARY) return is_packed(pointer->binary.left);
  if (pointer->kind != IR_DECAY && pointer->kind != IR_ADDRESS) return false;
  const ir_node *place = pointer->place;
  for (; place->kind == IR_MEMBER; place = place->member.object)
    if (place->member.field->alignment < dlg_ir_alignment(place->type)) return true;
  return place->kind == IR_DEREFERENCE && is_packed(place->pointer);
}

static bool is_in_memory(ir_node *place) {
  const ir_node *root = root_of(place);
  if (root->kind != IR_VARIABLE)
    return root->kind == IR_DEREFERENCE && place->type->kind != IR_VOID;
  return root->variable->storage >= IR_SHARED && root->variable->storage <= IR_IN_BUFFER;
}

static ir_node *checked_place(guard *g, ir_node *place, unsigned how, ir_node *value) {
  ir_node *root = root_of(place);
  bool is_aligned = root->kind == IR_DEREFERENCE && !is_packed(root->pointer);
  access a = {0, is_aligned ? dlg_ir_alignment(root->type) : 1, number(g, dlg_ir_size(place->type)),
              value, how};
  for (const ir_node *part = place; part != root; part = part->member.object)
    a.offset += part->member.field->offset;
  if (place->type->qualifiers & IR_VOLATILE) a.how |= DLG_IS_ATOMIC;
  if (dlg_ir_is_aggregate(place->type)) a.how |= DLG_IS_AGGREGATE;
  if (ir_is_in_library(g->c, place->at) && !strcmp(g->f->name, "memcpy")) a.how |= DLG_ONLY_COPIES;
  if (dlg_ir_has_pointers(place->type)) a.how |= DLG_HOLDS_POINTERS;
  ir_node *pointer = ask(g, place->at, pointer_to_root(g, root), a);
  pointer->type = dlg_ir_pointer(g->c, dlg_writable(g->c, root->type));
  return with_root(g, place, pointer);
}

static ir_node *checked_store(guard *g, const ir_node *node) {
  ir_compiler *c = g->c;
  ir_node *place = node->store.place;
  ir_node *value = node->store.value ? checked(g, node->store.value) : NULL;
  if (!ir_is_plain_store(node))
    return dlg_ir_update(c, node->store.op, checked_place(g, place, DLG_READS | DLG_WRITES, NULL),
                         value);
  if (dlg_ir_size(place->type) > LARGEST_SHOWN && !dlg_ir_has_pointers(place->type))
    return dlg_ir_store(c, checked_place(g, place, DLG_WRITES, NULL), value);
  ir_node *held = dlg_pass_temporary(c, g->f, node->at, "stored", place->type);
  return dlg_ir_sequence(
      c, node->at,
      IR_NODES(dlg_ir_store(c, held, value),
               dlg_ir_store(c, checked_place(g, place, DLG_WRITES, held), held)));
}

/* ---- Built-ins ---- */

/* The library's atomics on floats swap too, but nobody makes a lock of them. */
static unsigned manner_of_atomic(const guard *g, const ir_node *call) {
  unsigned how = DLG_READS | DLG_WRITES | DLG_IS_ATOMIC;
  if (!ir_swaps(call) || (g->f->is_atomic && !g->f->swaps && ir_is_in_library(g->c, call->at)))
    return how;
  return how | DLG_FENCES_ALL | (ir_is_built_in(call, IR_FN_ATOMIC_CMPXCHG) ? DLG_SWAPS : 0);
}

static ir_node *checked_argument(guard *g, const ir_node *call, size_t index) {
  ir_node *arg = call->built_in.args.items[index];
  if (arg->type->kind != IR_POINTER || dlg_ir_string_behind(arg)) return arg;
  if (ir_is_built_in(call, IR_FN_COPY_PRIVATE) || ir_is_built_in(call, IR_FN_COPY_TABLE))
    return ask(g, call->at, arg,
               (access){0, 1, ir_last(call->built_in.args), NULL, index ? DLG_READS : DLG_WRITES});
  bool is_atomic = ir_has_nature(call, IR_ATOMIC);
  if (!is_atomic && !ir_is_built_in(call, IR_FN_MODF) && !ir_is_built_in(call, IR_FN_FREXP))
    return untagged(g, arg);
  size_t size = dlg_ir_size(arg->type->of);
  return ask(
      g, call->at, arg,
      (access){0, size, number(g, size), NULL, is_atomic ? manner_of_atomic(g, call) : DLG_WRITES});
}

static ir_node *checked_built_in(guard *g, ir_node *call) {
  ir_compiler *c = g->c;
  for (size_t i = 0; i < call->built_in.args.count; i++)
    call->built_in.args.items[i] = checked_argument(g, call, i);
  if (!ir_has_nature(call, IR_FENCE)) return call;
  ir_node *null = dlg_ir_zero(c, call->at, dlg_ir_pointer(c, dlg_ir_basic(c, IR_VOID)));
  unsigned how = ir_is_built_in(call, IR_FN_FENCE) ? DLG_FENCES_ALL : DLG_FENCES_BLOCK;
  return dlg_ir_sequence(
      c, call->at, IR_NODES(ask(g, call->at, null, (access){0, 1, number(g, 0), NULL, how}), call));
}

/* ---- Any node ---- */

static ir_node *checked_block(guard *g, const ir_node *block) {
  ir_node *out = dlg_ir_emptied(g->c, block);
  IR_FOR_CHILDREN (statement, block) {
    const dlg_token *at = ir_hoisted_call(*statement)->at;
    if (ir_is_collective(ir_hoisted_call(*statement)))
      dlg_ir_append(g->c, out,
                    dlg_ir_action(g->c, at, IR_FN_ARRIVE,
                                  IR_NODES(line_of(g, at), number(g, g->routine->all_must_meet))));
    dlg_ir_append(g->c, out, checked(g, *statement));
  }
  out->syncs = block->syncs;
  return out;
}

/* Two pointers to one place may have different tags. */
static bool sees_address(const ir_node *node) {
  return node->type && (node->kind == IR_CAST || node->kind == IR_BINARY) &&
         node->type->kind != IR_POINTER;
}

static ir_node *checked(guard *g, ir_node *node) {
  dlg_ir_spend(g->c, 1);
  if (node->kind == IR_BLOCK) return checked_block(g, node);
  if (node->kind == IR_ADDRESS || node->kind == IR_DECAY) return checked_address(g, node);
  if (ir_is_store(node) && is_in_memory(node->store.place)) return checked_store(g, node);
  if (node->type && is_in_memory(node)) return checked_place(g, node, DLG_READS, NULL);
  if (!dlg_ir_children(node).count && node->kind != IR_BUILT_IN) return node;
  ir_node *copy = dlg_ir_copy(g->c, node);
  IR_FOR_CHILDREN (child, copy) {
    *child = sees_address(node) ? untagged(g, checked(g, *child)) : checked(g, *child);
    copy->has_effects |= (*child)->has_effects;
  }
  copy->syncs = node->syncs;
  return copy->kind == IR_BUILT_IN ? checked_built_in(g, copy) : copy;
}

/* ---- The kernel's arguments ---- */

static ir_variable *add_count(guard *g, const dlg_token *at, const char *name) {
  ir_variable *added =
      dlg_ir_new_variable(g->c, at, name, dlg_ir_basic(g->c, IR_ULONG), IR_AUTOMATIC);
  dlg_ir_push(g->c, &g->f->params, added);
  return added;
}

/* `tag(given - before, before + size) + before`, in bytes. */
static ir_node *tagged_argument(guard *g, ir_variable *given) {
  ir_compiler *c = g->c;
  const dlg_token *at = given->at;
  ir_node *size = dlg_ir_use(c, at, add_count(g, at, "size"));
  ir_node *before = dlg_ir_use(c, at, add_count(g, at, "before"));
  unsigned qualifiers = dlg_ir_element(given->type->of)->qualifiers;
  bool is_only_read = (qualifiers & (IR_CONST | IR_VOLATILE | IR_IN_LOCAL)) == IR_CONST;
  ir_node *bytes =
      dlg_ir_cast(c, dlg_ir_use(c, at, given), dlg_ir_pointer(c, dlg_ir_basic(c, IR_UCHAR)));
  ir_node *whole = tagged(g, dlg_ir_binary(c, IR_SUBTRACT, bytes, before),
                          dlg_ir_binary(c, IR_ADD, before, size), given->name,
                          is_only_read ? DLG_READS : DLG_READS | DLG_WRITES);
  return dlg_ir_cast(c, dlg_ir_binary(c, IR_ADD, whole, before), given->type);
}

static void tag_arguments(guard *g) {
  ir_compiler *c = g->c;
  ir_function *f = g->f;
  ir_node *body = dlg_ir_block(c, f->at);
  for (size_t i = 0, count = f->params.count; i < count; i++) {
    ir_variable *own = f->params.items[i];
    if (own->type->kind != IR_POINTER) continue;
    ir_variable *given = dlg_ir_new_variable(c, own->at, own->name, own->type, IR_AUTOMATIC);
    f->params.items[i] = given;
    dlg_ir_append(c, body, dlg_ir_declare(c, own, tagged_argument(g, given)));
  }
  f->body = dlg_ir_append(c, body, f->body);
}

static void run(ir_compiler *c, ir_routine *routine) {
  guard g = {.c = c, .routine = routine};
  for (size_t i = 0; i < routine->functions.count; i++)
    g.would_see_tags |= puns_pointer(c, ((ir_function *)routine->functions.items[i])->body);
  for (size_t i = 0; i < routine->functions.count; i++) {
    g.f = routine->functions.items[i];
    c->site = g.f->site;
    g.f->body = checked(&g, g.f->body);
    if (g.f == routine->entry) tag_arguments(&g);
  }
}

const ir_pass dlg_pass_checks = {"checks", run};
