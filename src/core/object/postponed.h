/* Releases that had to be put off, because the driver refused to wait for the work that may still
 * use the object. They are tried again when the user asks for things to be given back, and when
 * memory runs out. */
#ifndef DLG_POSTPONED_H
#define DLG_POSTPONED_H

#include "base/common.h"

#include <dlgpu/context.h>

/* It lives inside its object. */
typedef struct dlg_postponed {
  struct dlg_postponed *next;
  void (*release)(void *object);
  void *object;
} dlg_postponed;

/* In a wrapped context it is put off for ever: its owner may have destroyed that by then. */
void dlg_postpone(dlgpu_context *context, dlg_postponed *room, void (*release)(void *object),
                  void *object) DLG_COLD;
/* Whether there were any. Each may be put off again. */
bool dlg_retry_postponed(void);

#endif
