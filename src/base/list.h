/* A circular list whose links live inside the items. A zeroed link is in no list. */
#ifndef DLG_LIST_H
#define DLG_LIST_H

#include "base/common.h"

typedef struct dlg_link {
  struct dlg_link *next, *previous;
} dlg_link;

#define DLG_ITEM(link, type, member) ((type *)(void *)((char *)(link)-offsetof(type, member)))
#define DLG_LIST_EACH(link, list) \
  for (dlg_link * (link) = (list)->next; (link) != (list); (link) = (link)->next)

static inline void dlg_list_init(dlg_link *list) {
  list->next = list->previous = list;
}

static inline bool dlg_list_is_empty(const dlg_link *list) {
  return list->next == list;
}

static inline void dlg_list_append(dlg_link *list, dlg_link *link) {
  dlg_link *last = list->previous;
  *link = (dlg_link){list, last};
  last->next = link;
  list->previous = link;
}

/* For a link that is in a list, and that nobody looks at until it is put in another. */
static inline void dlg_list_bypass(const dlg_link *link) {
  dlg_link *next = link->next, *previous = link->previous;
  previous->next = next;
  next->previous = previous;
}

static inline void dlg_list_remove(dlg_link *link) {
  if (!link->next) return;
  dlg_list_bypass(link);
  *link = (dlg_link){0};
}

#endif
