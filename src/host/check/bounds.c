/* Bounds and alignment. A pointer carries in its top bits the tag of the object that it came from,
 * so an access that lands in a neighbour is found too. */
#include "host/check/state.h"

static const uintptr_t ADDRESS_BITS = ((uintptr_t)1 << DLG_TAG_SHIFT) - 1;

/* ---- Tags ---- */

static bool overlap(const dlg_object *a, const dlg_object *b) {
  return a->start < b->start + b->size && b->start < a->start + a->size;
}

/* A kernel tags all its arguments before it uses any. */
static void add_argument(dlg_checks *checks, dlg_object *added, bool is_only_read) {
  added->is_only_read = is_only_read;
  for (size_t i = 0; i < checks->argument_count; i++) {
    dlg_object *other = checks->arguments[i];
    if (overlap(added, other) && !(is_only_read && other->is_only_read))
      added->is_only_read = other->is_only_read = false;
  }
  if (checks->argument_count < DLG_MOST_ARGUMENTS)
    checks->arguments[checks->argument_count++] = added;
}

/* Once the table is nearly full, a new object goes without a tag, and so without bounds. */
void *dlg_check_tag(dlg_checker *checker, const volatile void *address, unsigned long long size,
                    const char *name, unsigned argument_is_for) {
  dlg_checks *checks = checker->checks;
  uintptr_t start = (uintptr_t)address;
  if (!start) return NULL;
  uintptr_t tag = (start + (uintptr_t)name) * 0x9e3779b97f4a7c15 >> DLG_TAG_SHIFT;
  for (;; tag = (tag + 1) % DLG_TAGS) {
    const dlg_object *known = &checks->objects[tag];
    if (tag && !known->start) break;
    if (known->start == start && known->size == size && known->name == name)
      return (void *)(start | tag << DLG_TAG_SHIFT);
  }
  if (checks->object_count == DLG_TAGS - DLG_TAGS / 4) return (void *)start;
  checks->object_count++;
  checks->objects[tag] = (dlg_object){start, (size_t)size, name, false};
  if (argument_is_for) add_argument(checks, &checks->objects[tag], argument_is_for == DLG_READS);
  return (void *)(start | tag << DLG_TAG_SHIFT);
}

/* A pointer in global memory outlasts the launch, and its tag must not. Of a struct's words, those
 * are taken for pointers that lie near the object which they name. */
static void remove_tags(const dlg_checks *checks, void *value, size_t size) {
  for (size_t at = 0; at + sizeof(uintptr_t) <= size; at += sizeof(uintptr_t)) {
    uintptr_t word;
    memcpy(&word, (char *)value + at, sizeof word);
    const dlg_object *object = &checks->objects[word >> DLG_TAG_SHIFT];
    word &= ADDRESS_BITS;
    if (object->start && word - object->start + INT32_MAX < object->size + UINT32_MAX)
      memcpy((char *)value + at, &word, sizeof word);
  }
}

/* ---- Accesses ---- */

static bool is_private(const dlg_checker *checker, uintptr_t address) {
  const dlg_host_block *block = checker->block;
  uintptr_t end = (uintptr_t)block->large + checker->checks->kernel.large_bytes;
  return (address >= (uintptr_t)block->kept && address < end) ||
         (address >= (uintptr_t)__builtin_frame_address(0) && address < checker->stack_top);
}

static bool is_within(const dlg_object *object, uintptr_t address, size_t size) {
  return size <= object->size && address - object->start <= object->size - size;
}

/* What was read before it was written is the likelier cause of a bad address. */
_Noreturn static void fail_for_bounds(dlg_checker *checker, unsigned thread,
                                      const dlg_host_access *access, const dlg_object *object) {
  uintptr_t address = ((uintptr_t)access->pointer & ADDRESS_BITS) + access->offset;
  const char *kind = access->how & DLG_WRITES ? "out-of-bounds write" : "out-of-bounds read";
  dlg_check_settle(checker);
  if (!object->start)
    dlg_check_fail(checker, thread, access->line, kind, "through a %s pointer",
                   (uintptr_t)access->pointer >> DLG_TAG_SHIFT ? "wild" : "null");
  dlg_check_fail(checker, thread, access->line, kind,
                 "%llu bytes at offset %lld of %s, which has %zu", access->size,
                 (long long)(address - object->start), object->name, object->size);
}

/* A pointer that was read from memory has no tag, and then only null is known to be wrong. */
void *dlg_check_access(dlg_checker *checker, unsigned thread, const dlg_host_access *access) {
  enum { NEAR_NULL = 1 << 20 };
  uintptr_t tag = (uintptr_t)access->pointer >> DLG_TAG_SHIFT;
  uintptr_t pointer = (uintptr_t)access->pointer & ADDRESS_BITS, address = pointer + access->offset;
  const dlg_object *object = &checker->checks->objects[tag];
  const char *name = tag ? object->name : "memory";
  if (access->size && (tag ? !is_within(object, address, access->size) : address < NEAR_NULL))
    fail_for_bounds(checker, thread, access, object);
  if (pointer & (access->alignment - 1))
    dlg_check_fail(checker, thread, access->line,
                   access->how & DLG_WRITES ? "misaligned write" : "misaligned read",
                   "the address in %s is %u past a multiple of %u", name,
                   (unsigned)(pointer % access->alignment), access->alignment);
  if (access->size && !object->is_only_read && !is_private(checker, address)) {
    if (access->how & DLG_HOLDS_POINTERS && access->value && !dlg_is_shared(checker, address))
      remove_tags(checker->checks, access->value, access->size);
    dlg_check_history(checker, thread, access, address, name);
  }
  dlg_check_fence(checker, thread, access->how);
  return (void *)pointer;
}
