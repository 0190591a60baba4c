/* The grammar of selectors. */
#ifndef DLG_SELECTOR_H
#define DLG_SELECTOR_H

#include "base/backend.h"

enum { DLG_MAX_CHOICES = 32, DLG_MAX_SELECTOR = 1024 };
enum { DLG_ANY = -1, DLG_LOCAL_RANK = -2 };

/* A set of back ends has bit (1 << id) for each. */
#define DLG_ALL_BACKENDS (~0U)

typedef struct dlg_choice {
  unsigned backends, types; /* sets of what may match */
  bool names_backend, needs_fp64, needs_compiler;
  bool poses_as_gpu;       /* in DLGPU_DEVICES: the host passes for a GPU */
  const char *name, *uuid; /* or NULL */
  long ordinal, position;  /* or DLG_ANY; the position may be DLG_LOCAL_RANK */
} dlg_choice;

typedef struct dlg_selector {
  dlg_choice choices[DLG_MAX_CHOICES];
  size_t count;
  char words[DLG_MAX_SELECTOR + 1]; /* what the choices point into */
} dlg_selector;

dlgpu_status dlg_selector_parse(const char *text, dlg_selector *out);
/* Every filter but the position. */
bool dlg_choice_admits(const dlg_choice *choice, const dlgpu_device *device);
/* This process's rank on its node, or 0 if no launcher tells one. */
size_t dlg_local_rank(void);

#endif
