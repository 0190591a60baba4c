/* The layout is the key, the fields in the order of visit_compiled, and the SHA-256 of both. A
 * number is 8 bytes, least significant first; a string is its length and its bytes. One set of
 * functions both writes and reads, so the two cannot disagree. */
#include "core/compile/archive.h"

#include <string.h>

typedef struct archive {
  dlg_text *out; /* NULL when reading */
  const unsigned char *next, *end;
  dlg_arena *arena;
  bool failed;
} archive;

static size_t remaining(const archive *a) {
  return a->failed ? 0 : (size_t)(a->end - a->next);
}

/* Yields what was written, or what is read. */
static size_t visit_number(archive *a, size_t value) {
  unsigned char bytes[8];
  uint64_t read = 0;
  if (a->out) {
    for (int i = 0; i < 8; i++)
      bytes[i] = (unsigned char)((uint64_t)value >> 8 * i);
    dlg_text_append(a->out, bytes, sizeof bytes);
    return value;
  }
  a->failed |= remaining(a) < sizeof bytes;
  for (int i = 0; i < 8 && !a->failed; i++)
    read |= (uint64_t)*a->next++ << 8 * i;
  return (size_t)read;
}

static void visit_bytes(archive *a, const char **bytes, size_t *size) {
  *size = visit_number(a, *size);
  if (a->out) {
    dlg_text_append(a->out, *bytes, *size);
    return;
  }
  a->failed |= *size > remaining(a) || !(*bytes = dlg_arena_copy(a->arena, a->next, *size));
  if (!a->failed) a->next += *size;
}

static void visit_string(archive *a, const char **string) {
  visit_bytes(a, string, &(size_t){a->out ? strlen(*string) : 0});
}

/* Yields the array, which when reading is new. */
static void *visit_array(archive *a, void *items, size_t *count, size_t size) {
  *count = visit_number(a, *count);
  if (a->out) return items;
  a->failed |= *count > remaining(a) / 8 || !(items = dlg_arena_array(a->arena, *count, size));
  if (a->failed) *count = 0;
  return items;
}

static void visit_signature(archive *a, dlg_signature *kernel) {
  visit_string(a, &kernel->name);
  visit_string(a, &kernel->entry);
  for (int axis = 0; axis < 3; axis++)
    kernel->required_block[axis] = visit_number(a, kernel->required_block[axis]);
  kernel->params = visit_array(a, kernel->params, &kernel->param_count, sizeof *kernel->params);
  for (size_t i = 0; i < kernel->param_count; i++) {
    dlgpu_param *param = &kernel->params[i];
    visit_string(a, &param->name);
    visit_string(a, &param->type_name);
    param->kind = (dlgpu_param_kind)visit_number(a, param->kind);
    param->size = visit_number(a, param->size);
    param->alignment = visit_number(a, param->alignment);
    a->failed |= param->kind > DLGPU_PARAM_SAMPLER;
  }
}

static void visit_compiled(archive *a, dlg_compiled *compiled) {
  visit_bytes(a, &compiled->code, &compiled->size);
  visit_string(a, &compiled->log);
  compiled->kernels =
      visit_array(a, compiled->kernels, &compiled->kernel_count, sizeof *compiled->kernels);
  for (size_t i = 0; i < compiled->kernel_count; i++)
    visit_signature(a, &compiled->kernels[i]);
  compiled->instances =
      visit_array(a, compiled->instances, &compiled->instance_count, sizeof *compiled->instances);
  for (size_t i = 0; i < compiled->instance_count; i++) {
    visit_string(a, &compiled->instances[i].expression);
    visit_string(a, &compiled->instances[i].lowered);
  }
}

void dlg_archive_write(const dlg_compiled *compiled, const dlg_digest *key, dlg_text *out) {
  dlg_compiled copy = *compiled;
  dlg_text_append(out, key, sizeof *key);
  visit_compiled(&(archive){.out = out}, &copy);
  dlg_digest sum = dlg_sha256_of(out->data, out->length);
  dlg_text_append(out, &sum, sizeof sum);
}

bool dlg_archive_read(const char *bytes, size_t size, const dlg_digest *key,
                      dlg_compiled *compiled) {
  if (size < 2 * sizeof *key || memcmp(bytes, key, sizeof *key) != 0) return false;
  size -= sizeof(dlg_digest);
  dlg_digest sum = dlg_sha256_of(bytes, size);
  if (memcmp(bytes + size, &sum, sizeof sum) != 0) return false;
  const unsigned char *start = (const unsigned char *)bytes;
  archive a = {.next = start + sizeof *key, .end = start + size, .arena = &compiled->arena};
  visit_compiled(&a, compiled);
  if (!a.failed && a.next == a.end) return true;
  dlg_compiled_release(compiled);
  return false;
}
