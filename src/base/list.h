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
  *link = (dlg_link){list, list->previous};
  list->previous->next = link;
  list->previous = link;
}

static inline void dlg_list_remove(dlg_link *link) {
  if (!link->next) return;
  link->previous->next = link->next;
  link->next->previous = link->previous;
  *link = (dlg_link){0};
}

#endif
