/* Functions of one name in one class or namespace: declarations of the same one, its
 * specializations, and overloads. */
#include "outline.h"
#include "texts.h"

#include <string.h>

enum { MARKS = IS_KERNEL | IS_DEVICE | IS_HOST };

/* As in "a::b::f", without any template's arguments. */
static const char *full_name_of(const outline *o, const declaration *function) {
  const token_list *list = &o->tokens;
  const char *name = "";
  for (const declaration *in = function->owner; in && !(function->flags & IS_FRIEND);
       in = in->owner)
    name = scrap_text("%s::%s", list->items[in->name].word->text, name);
  name = scrap_text("%s%s", function->scope, name);
  size_t end = is(&list->items[function->name], "operator") ? function->params : function->name + 1;
  for (size_t at = start_of_name(o, function); at < end; at++) {
    size_t past = at < function->name && is(&list->items[at], "<") ? past_angles(list, at) : 0;
    if (past) at = past;
    name = scrap_text("%s%s", name, list->items[at].word->text);
  }
  return name;
}

/* One after the other, without their names and defaults. */
static const char *parameter_types(const token_list *list, const declaration *function,
                                   size_t *count) {
  const char *types = "";
  size_t close = list->items[function->params].partner;
  *count = 0;
  for (size_t at = function->params + 1; at < close; ++*count) {
    parameter p = read_parameter(list, at, close);
    for (; at < p.end; at++)
      if (at != p.name) types = scrap_text("%s %s", types, list->items[at].word->text);
    at = p.next;
  }
  return types;
}

/* A later declaration need not repeat __device__. */
static bool repeats_device_function(const token_list *list, const declaration *d) {
  size_t count;
  const char *types = parameter_types(list, d, &count);
  for (const declarer *each = d->namesakes->declarers; each; each = each->next) {
    const declaration *other = each->declaration;
    if (other->flags & IS_DEVICE && !other->body && !other->header == !d->header &&
        strcmp(types, parameter_types(list, other, &count)) == 0)
      return true;
  }
  return false;
}

/* Nor need a specialization. Were it taken for the host's, kernels would get the general template
 * in its place. So it is refused if that one may be the device's, and we cannot tell. */
static unsigned marks_of_general(const token_list *list, const declaration *d) {
  size_t count, others_count;
  parameter_types(list, d, &count);
  const declaration *found = NULL;
  bool is_in_doubt = false;
  for (const declarer *each = d->namesakes->declarers; each; each = each->next) {
    const declaration *other = each->declaration;
    parameter_types(list, other, &others_count);
    if (count != others_count || is_specialization(other) || !(other->header || other->owner))
      continue;
    is_in_doubt |= found && (found->flags ^ other->flags) & (IS_KERNEL | IS_DEVICE);
    found = other;
  }
  if (!found)
    is_in_doubt =
        list->items[d->name].word->is_on_device && !starts_with(d->namesakes->text, "std::");
  if (is_in_doubt)
    refuse_at(&list->items[d->name],
              "dlgpu cc cannot tell whether this specialization is for the device; mark it "
              "__host__, __device__ or __global__");
  return found ? found->flags & MARKS : 0;
}

/* The device finds a kernel by its name, so there a second one of that name gets another. */
static const char *device_name_of(const declaration *kernel, const char *name) {
  size_t number = ++kernel->namesakes->kernel_count;
  bool is_first = number == 1 && !is_specialization(kernel);
  kernel->namesakes->is_renamed |= !is_first;
  return is_first ? name : scrap_text("%s" OVERLOAD_MARK "%zu", name, number);
}

void meet_namesakes(outline *o, declaration *function) {
  const char *name = full_name_of(o, function), *key = scrap_text("%s()", name);
  function->namesakes = word_for(&o->tokens, key, strlen(key));
  bool is_unmarked = !function->owner && !(function->flags & (MARKS | IS_INSTANTIATION));
  if (is_unmarked && is_specialization(function))
    function->flags |= marks_of_general(&o->tokens, function);
  else if (is_unmarked && repeats_device_function(&o->tokens, function))
    function->flags |= IS_DEVICE | IS_HOST;
  if (function->flags & (IS_KERNEL | IS_DEVICE))
    o->tokens.items[function->name].word->is_on_device = true;
  if (function->flags & IS_KERNEL && function->body)
    function->device_name = device_name_of(function, name);
  add_declarer(function->namesakes, function);
}
