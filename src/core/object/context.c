#include "core/object/context.h"

#include <stdio.h>

static dlg_mutex contexts_lock = DLG_MUTEX_INIT;
static dlg_link contexts = {&contexts, &contexts};

void dlg_contexts_add(dlgpu_context *context) {
  dlg_lock(&contexts_lock);
  dlg_list_append(&contexts, &context->link);
  dlg_unlock(&contexts_lock);
}

void dlg_contexts_remove(dlgpu_context *context) {
  dlg_lock(&contexts_lock);
  dlg_list_remove(&context->link);
  dlg_unlock(&contexts_lock);
}

void dlg_context_release(dlgpu_context *context) {
  if (atomic_fetch_sub_explicit(&context->holds, 1, memory_order_acq_rel) == 1)
    context->close(context);
}

static bool retain_if_alive(dlgpu_context *context) {
  if (atomic_load(&context->is_closed) && atomic_load(&context->is_held_for_ever)) return false;
  size_t holds = atomic_load(&context->holds);
  while (holds && !atomic_compare_exchange_weak(&context->holds, &holds, holds + 1)) {
  }
  return holds;
}

/* `after` is the list itself, or the link of a context that is held, and so is still on it. */
static dlgpu_context *hold_next_context(const dlg_link *after) {
  dlg_lock(&contexts_lock);
  dlg_link *link = after->next;
  while (link != &contexts && !retain_if_alive(DLG_ITEM(link, dlgpu_context, link)))
    link = link->next;
  dlg_unlock(&contexts_lock);
  return link == &contexts ? NULL : DLG_ITEM(link, dlgpu_context, link);
}

void dlg_each_context(void (*visit)(dlgpu_context *context, void *user), void *user) {
  for (dlgpu_context *context = hold_next_context(&contexts), *next; context; context = next) {
    visit(context, user);
    next = hold_next_context(&context->link);
    dlg_context_release(context);
  }
}

static void remember_loss(dlgpu_context *context) {
  dlg_lock(&context->lock);
  if (!atomic_load(&context->is_lost)) {
    if (context->backend->explain_loss) context->backend->explain_loss(&context->driver);
    snprintf(context->loss, sizeof context->loss, "%s", dlg_cause());
    context->loss_native = dlg_cause_native();
    context->loss_is_assertion = dlg_cause_is_assertion();
    atomic_store(&context->is_lost, true);
    atomic_store(&context->must_admit, true);
  }
  dlg_unlock(&context->lock);
}

dlgpu_status dlg_context_note(dlgpu_context *context, dlgpu_status status) {
  if (status == DLGPU_OK || status == DLGPU_ERR_FORKED || !context) return status;
  if (status == DLGPU_ERR_DEVICE_LOST)
    remember_loss(context);
  else if (!atomic_load(&context->is_lost) || !dlg_cause_native())
    return status;
  dlg_context_recall_loss(context);
  return DLGPU_ERR_DEVICE_LOST;
}

void dlg_context_recall_loss(const dlgpu_context *context) {
  dlg_note_native_cause(context->loss_native, "%s", context->loss);
  dlg_blame_assertion(context->loss_is_assertion);
}
