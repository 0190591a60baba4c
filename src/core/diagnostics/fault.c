#include "core/diagnostics/fault.h"

#include "base/settings.h"
#include "base/text.h"
#include "core/object/context.h"

#include <stdlib.h>

enum { MAX_RULES = 16, MAX_TEXT = 512, MAX_DIGITS = 18 };

static const struct {
  const char *name;
  dlgpu_status usual; /* the status that such a call most often really fails with */
} KINDS[DLG_CALL_KIND_COUNT] = {
    [DLG_CALL_CONTEXT] = {"context", DLGPU_ERR_UNAVAILABLE},
    [DLG_CALL_MALLOC] = {"malloc", DLGPU_ERR_OUT_OF_MEMORY},
    [DLG_CALL_BUILD] = {"build", DLGPU_ERR_COMPILE},
    [DLG_CALL_LOAD] = {"load", DLGPU_ERR_UNSUPPORTED},
    [DLG_CALL_KERNEL] = {"kernel", DLGPU_ERR_NOT_FOUND},
    [DLG_CALL_LAUNCH] = {"launch", DLGPU_ERR_LIMIT},
    [DLG_CALL_COPY] = {"copy", DLGPU_ERR_DRIVER},
    [DLG_CALL_FILL] = {"fill", DLGPU_ERR_DRIVER},
    [DLG_CALL_SYNCHRONIZE] = {"synchronize", DLGPU_ERR_DEVICE_LOST},
    [DLG_CALL_STREAM] = {"stream", DLGPU_ERR_OUT_OF_MEMORY},
    [DLG_CALL_EVENT] = {"event", DLGPU_ERR_OUT_OF_MEMORY},
    [DLG_CALL_GRAPH] = {"graph", DLGPU_ERR_OUT_OF_MEMORY},
    [DLG_CALL_LIBRARY] = {"library", DLGPU_ERR_UNAVAILABLE},
};

typedef struct rule {
  dlg_call_kind kind;
  dlgpu_status status;
  uint64_t first, last; /* of the calls that fail, counted from 1 */
} rule;

typedef struct plan {
  rule rules[MAX_RULES];
  size_t rule_count;
  uint64_t calls[DLG_CALL_KIND_COUNT];
} plan;

static dlg_mutex lock = DLG_MUTEX_INIT;
static plan current;
static atomic_bool was_read, was_ever_set;

/* Ends `word` at the first separator, and returns what follows that, or NULL. */
static char *cut(char *word, char separator) {
  char *end = word ? strchr(word, separator) : NULL;
  if (end) *end++ = '\0';
  return end;
}

static bool parse_position(const char *word, rule *out) {
  size_t digits = strspn(word, "0123456789");
  if (!digits || digits > MAX_DIGITS) return false;
  out->first = strtoull(word, NULL, 10);
  if (!word[digits]) out->last = out->first;
  return out->first && (!word[digits] || !strcmp(word + digits, "+"));
}

static bool parse_status(const char *word, rule *out) {
  for (out->status = DLGPU_ERR_UNAVAILABLE; out->status <= DLGPU_ERR_DRIVER; out->status++)
    if (dlg_same_ignoring_case(word, dlgpu_status_name(out->status) + strlen("DLGPU_ERR_")))
      return out->status != DLGPU_ERR_FORKED;
  return false;
}

/* CALL[:N[+]][:STATUS]. Returns the first word that is wrong, or NULL. */
static const char *parse_rule(char *word, rule *out) {
  char *second = cut(word, ':'), *third = cut(second, ':');
  *out = (rule){.first = 1, .last = UINT64_MAX};
  while (!dlg_same_ignoring_case(word, KINDS[out->kind].name))
    if (++out->kind == DLG_CALL_KIND_COUNT) return word;
  out->status = KINDS[out->kind].usual;
  if (!second) return NULL;
  if (!parse_position(second, out)) return third || !parse_status(second, out) ? second : NULL;
  return third && !parse_status(third, out) ? third : NULL;
}

static dlgpu_status parse(const char *text, plan *out) {
  char words[MAX_TEXT + 1];
  size_t length = 0;
  for (; text && *text && length < MAX_TEXT; text++)
    if (!strchr(" \t\r\n", *text)) words[length++] = *text;
  words[length] = '\0';
  *out = (plan){0};
  for (char *word = length ? words : NULL, *next; word; word = next) {
    if (*text || out->rule_count == MAX_RULES)
      return dlg_invalid("DLGPU_FAULT has more than %d rules or %d bytes", MAX_RULES, MAX_TEXT);
    next = cut(word, ',');
    const char *wrong = parse_rule(word, &out->rules[out->rule_count++]);
    if (wrong)
      return dlg_invalid(
          "DLGPU_FAULT is malformed at \"%s\"; a rule is CALL[:N[+]][:STATUS], such as malloc:3 or "
          "launch:10:device_lost, with N from 1 and a CALL of context, malloc, build, load, "
          "kernel, launch, copy, fill, synchronize, stream, event, graph or library",
          wrong);
  }
  return DLGPU_OK;
}

/* Under the lock. A malformed variable stays unread, so that it is refused every time. */
static dlgpu_status read_setting(void) {
  DLG_TRY(parse(dlg_setting_get(DLG_SETTING_FAULT), &current));
  if (current.rule_count) atomic_store(&was_ever_set, true);
  atomic_store(&was_read, true);
  return DLGPU_OK;
}

static dlgpu_status count_call(dlg_call_kind kind) {
  if (!atomic_load(&was_read)) DLG_TRY(read_setting());
  uint64_t number = ++current.calls[kind];
  for (const rule *each = current.rules; each < current.rules + current.rule_count; each++)
    if (each->kind == kind && each->first <= number && number <= each->last)
      return dlg_fail(each->status, "%s was injected by DLGPU_FAULT at %s number %llu",
                      dlgpu_status_name(each->status), KINDS[kind].name,
                      (unsigned long long)number);
  return DLGPU_OK;
}

dlgpu_status dlg_faults_count(dlg_call_kind kind) {
  if (atomic_load(&was_read) && !atomic_load(&was_ever_set)) return DLGPU_OK;
  if (dlg_thread_get(DLG_THREAD_FAULTS_PAUSED)) return DLGPU_OK;
  dlg_lock(&lock);
  dlgpu_status status = count_call(kind);
  dlg_unlock(&lock);
  return status;
}

void dlg_faults_pause(bool is_paused) {
  if (atomic_load(&was_ever_set))
    dlg_thread_set(DLG_THREAD_FAULTS_PAUSED, is_paused ? &current : NULL);
}

void dlg_faults_watch(dlgpu_context *context, void *unused) {
  (void)unused;
  if (atomic_load(&was_ever_set)) atomic_store(&context->must_admit, true);
}

dlgpu_status dlg_faults_configure(const char *text) {
  plan checked;
  DLG_TRY(parse(text, &checked));
  DLG_TRY(dlg_setting_set(DLG_SETTING_FAULT, text));
  if (dlg_getenv(dlg_setting_name(DLG_SETTING_FAULT))) return DLGPU_OK;
  dlg_lock(&lock);
  dlgpu_status status = read_setting();
  dlg_unlock(&lock);
  dlg_each_context(dlg_faults_watch, NULL);
  return status;
}
