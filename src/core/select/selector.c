#include "core/select/selector.h"

#include "base/error.h"
#include "core/select/backends.h"

#include <stdlib.h>
#include <string.h>

static bool is_blank(char c) {
  return c && strchr(" \t\r\n", c);
}

static bool parse_number(const char *word, long *out) {
  size_t digits = strspn(word, "0123456789");
  if (!digits || digits > 9 || word[digits]) return false;
  *out = strtol(word, NULL, 10);
  return true;
}

/* What follows "key=", if the word is that and something does. */
static const char *value_of(const char *word, const char *key) {
  return dlg_starts_with(word, key) && word[strlen(key)] ? word + strlen(key) : NULL;
}

static bool parse_plain_filter(const char *word, dlg_choice *choice) {
  dlgpu_backend backend = dlg_backend_called(word);
  if (backend) {
    choice->backends &= 1U << backend;
    choice->names_backend = true;
  } else if (!strcmp(word, "none")) {
    choice->backends = 0;
  } else if (!strcmp(word, "gpu") || !strcmp(word, "cpu")) {
    choice->types &= 1U << (*word == 'g' ? DLGPU_DEVICE_GPU : DLGPU_DEVICE_CPU);
  } else if (!strcmp(word, "as-gpu")) {
    choice->poses_as_gpu = true;
  } else if (!strcmp(word, "fp64")) {
    choice->needs_fp64 = true;
  } else if (!strcmp(word, "compiler")) {
    choice->needs_compiler = true;
  } else if (!strcmp(word, "local-rank")) {
    choice->position = DLG_LOCAL_RANK;
  } else {
    return !strcmp(word, "auto") || parse_number(word, &choice->position);
  }
  return true;
}

static dlgpu_status set_once(const char **filter, const char *value, const char *word) {
  if (*filter) return dlg_invalid("\"%s\" repeats a filter of its choice", word);
  *filter = value;
  return DLGPU_OK;
}

static dlgpu_status parse_filter(const char *word, dlg_choice *choice) {
  if (!*word) return dlg_invalid("a filter is empty");
  if (choice->position != DLG_ANY)
    return dlg_invalid("\"%s\" follows a position, which must come last", word);
  const char *name = value_of(word, "name="), *uuid = value_of(word, "uuid="),
             *ordinal = value_of(word, "ordinal=");
  if (name) return set_once(&choice->name, name, word);
  /* nvidia-smi writes a UUID with one of these in front. */
  if (uuid)
    return set_once(&choice->uuid,
                    value_of(uuid, "gpu-") || value_of(uuid, "mig-") ? uuid + 4 : uuid, word);
  if (ordinal ? choice->ordinal == DLG_ANY && parse_number(ordinal, &choice->ordinal)
              : parse_plain_filter(word, choice))
    return DLGPU_OK;
  return dlg_invalid("\"%s\" is not a filter; there are auto, none, " DLG_BACKEND_NAMES
                     ", gpu, cpu, fp64, "
                     "compiler, as-gpu, name=TEXT, uuid=TEXT, ordinal=N, a number and local-rank",
                     word);
}

static dlgpu_status parse_words(dlg_selector *selector) {
  char separator = ',';
  for (char *word = selector->words; separator; word += strlen(word) + 1) {
    if (separator == ',' && selector->count == DLG_MAX_CHOICES)
      return dlg_fail(DLGPU_ERR_LIMIT, "it has more than %d choices", DLG_MAX_CHOICES);
    if (separator == ',')
      selector->choices[selector->count++] = (dlg_choice){
          .backends = DLG_ALL_BACKENDS, .types = ~0U, .ordinal = DLG_ANY, .position = DLG_ANY};
    char *end = word + strcspn(word, ":,");
    separator = *end;
    *end = '\0';
    DLG_TRY(parse_filter(word, &selector->choices[selector->count - 1]));
  }
  return DLGPU_OK;
}

dlgpu_status dlg_selector_parse(const char *text, dlg_selector *out) {
  size_t length = 0;
  for (const char *c = text ? text : ""; *c; c++) {
    if (c - text == DLG_MAX_SELECTOR)
      return dlg_fail(DLGPU_ERR_LIMIT, "the selector is longer than %d bytes", DLG_MAX_SELECTOR);
    if (!is_blank(*c)) out->words[length++] = dlg_lower(*c);
  }
  out->words[length] = '\0';
  if (!length) memcpy(out->words, "auto", sizeof "auto");
  out->count = 0;
  dlgpu_status status = parse_words(out);
  return status == DLGPU_OK ? DLGPU_OK
                            : dlg_fail(status, "in the selector \"%s\", %s", text, dlg_cause());
}

/* `part` is lower case and has no spaces, as every word of a selector. */
static bool begins_loosely(const char *text, const char *part) {
  for (; *part; text++)
    if (!is_blank(*text) && dlg_lower(*text) != *part++) return false;
  return true;
}

static bool contains_loosely(const char *text, const char *part) {
  while (*text && !begins_loosely(text, part))
    text++;
  return *text;
}

bool dlg_choice_admits(const dlg_choice *choice, const dlgpu_device *device) {
  bool poses = choice->poses_as_gpu && DLG_OPT_IN_BACKENDS >> device->backend & 1;
  return (choice->backends >> device->backend & 1) &&
         (choice->types >> (poses ? DLGPU_DEVICE_GPU : device->type) & 1) &&
         (device->has_fp64 || !choice->needs_fp64) &&
         (device->has_compiler || !choice->needs_compiler) &&
         (choice->ordinal == DLG_ANY || choice->ordinal == device->ordinal) &&
         (!choice->name || contains_loosely(device->name, choice->name)) &&
         (!choice->uuid || begins_loosely(device->uuid, choice->uuid));
}

size_t dlg_local_rank(void) {
  /* Innermost launcher first: torchrun may run under mpirun, and that under Slurm. */
  static const char *const VARIABLES[] = {
      "LOCAL_RANK",      "OMPI_COMM_WORLD_LOCAL_RANK", "MV2_COMM_WORLD_LOCAL_RANK",
      "MPI_LOCALRANKID", "PALS_LOCAL_RANKID",          "SLURM_LOCALID"};
  for (size_t i = 0; i < DLG_COUNT(VARIABLES); i++) {
    const char *value = dlg_getenv(VARIABLES[i]);
    long rank;
    if (value && parse_number(value, &rank)) return (size_t)rank;
  }
  return 0;
}
