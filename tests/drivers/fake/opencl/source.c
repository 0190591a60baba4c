/* The whole of the fake's compiler: it reads each "kernel void NAME(PARAMETERS)" in a text. */
#include "fake/opencl/driver.h"

#include <ctype.h>

typedef char word[64];

/* Reads a name, or else one character. Empty at the end of the text. */
static const char *next_word(const char *text, word out) {
  while (isspace((unsigned char)*text))
    text++;
  int length = 0;
  while (isalnum((unsigned char)text[length]) || text[length] == '_')
    length++;
  if (!length && *text) length = 1;
  snprintf(out, sizeof(word), "%.*s", length, text);
  return text + length;
}

static bool is(const char *found, const char *keyword) {
  return !strcmp(found + (strncmp(found, "__", 2) ? 0 : 2), keyword);
}

static size_t size_of(const char *type) {
  static const struct {
    const char *name;
    size_t size;
  } SCALARS[] = {{"char", 1}, {"short", 2}, {"int", 4}, {"long", 8}, {"float", 4}, {"double", 8}};
  if (strchr(type, '*')) return sizeof(cl_mem);
  for (size_t i = 0; i < sizeof SCALARS / sizeof *SCALARS; i++)
    if (!strcmp(type + (*type == 'u'), SCALARS[i].name)) return SCALARS[i].size;
  return 0;
}

static void take_word(parameter *into, const char *found) {
  if (is(found, "global")) {
    into->space = CL_KERNEL_ARG_ADDRESS_GLOBAL;
  } else if (is(found, "constant")) {
    into->space = CL_KERNEL_ARG_ADDRESS_CONSTANT;
  } else if (is(found, "local")) {
    into->space = CL_KERNEL_ARG_ADDRESS_LOCAL;
  } else if (!is(found, "const") && !is(found, "restrict") && !is(found, "volatile")) {
    /* What looked like the name was a part of the type. */
    size_t length = strlen(into->type);
    snprintf(into->type + length, sizeof into->type - length, "%s",
             is(into->name, "unsigned") ? "u" : into->name);
    snprintf(into->name, sizeof into->name, "%s", found);
    into->size = size_of(into->type);
  }
}

static const char *read_parameters(const char *text, definition *kernel) {
  for (word found = ","; *found == ',' && kernel->count < FAKE_MAX_PARAMS;) {
    parameter read = {.space = CL_KERNEL_ARG_ADDRESS_PRIVATE};
    for (text = next_word(text, found); !strchr(",)", *found); text = next_word(text, found))
      take_word(&read, found);
    if (*read.type) kernel->parameters[kernel->count++] = read;
  }
  return text;
}

definition *read_kernels(const char *text) {
  definition *first = NULL, **end = &first;
  bool is_kernel = false;
  word found;
  for (text = next_word(text, found); *found; text = next_word(text, found)) {
    if (is(found, "kernel")) is_kernel = true;
    if (!is_kernel || !is(found, "void")) continue;
    definition *kernel = *end = fake_keep(sizeof *kernel);
    text = next_word(next_word(text, kernel->name), found);
    text = read_parameters(text, kernel);
    end = &kernel->next;
    is_kernel = false;
  }
  return first;
}
