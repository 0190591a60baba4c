#include "core/object/postponed.h"

#include "base/log.h"
#include "core/object/context.h"

static _Atomic(dlg_postponed *) to_retry, to_keep;

void dlg_postpone(dlgpu_context *context, dlg_postponed *room, void (*release)(void *object),
                  void *object) {
  dlg_log(DLGPU_LOG_WARN, "the driver refused to wait, so what its work may use is not released");
  atomic_store(&context->is_held_for_ever, context->driver.is_foreign);
  _Atomic(dlg_postponed *) *list = context->driver.is_foreign ? &to_keep : &to_retry;
  *room = (dlg_postponed){atomic_load(list), release, object};
  while (!atomic_compare_exchange_weak(list, &room->next, room)) {
  }
}

bool dlg_retry_postponed(void) {
  dlg_postponed *taken = atomic_exchange(&to_retry, NULL);
  for (dlg_postponed *each = taken, *next; each; each = next) {
    next = each->next;
    each->release(each->object);
  }
  return taken;
}
