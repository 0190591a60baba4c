/* What the C of `dlgpu compile --target host` defines: a program's kernels, with all that a launch
 * must know of them. Its text goes into that C, after host_block.h's. Each list ends in a NULL
 * name. */
#ifndef DLG_HOST_CODE_H
#define DLG_HOST_CODE_H

#ifndef DLG_HOST_BLOCK_H
#include "base/host_block.h"
#endif

/* These three are as dlgpu_param, dlg_signature and dlg_variable. */
typedef struct dlg_host_param {
  const char *name, *type_name;
  unsigned kind;
  unsigned long long size, alignment;
} dlg_host_param;

typedef struct dlg_host_signature {
  const char *name, *entry, *ragged_entry, *refusal;
  const dlg_host_param *params;
  unsigned long long required_block[3], max_block_threads;
  int takes_variables;
} dlg_host_signature;

typedef struct dlg_host_variable {
  const char *name;
  unsigned long long offset, size;
} dlg_host_variable;

typedef struct dlg_host_symbol {
  const char *name;
  const dlg_host_kernel *kernel;
} dlg_host_symbol;

struct dlgpu_host_code {
  unsigned contract;  /* DLG_HOST_CONTRACT, which stays first */
  const char *digest; /* of its source and options */
  const dlg_host_signature *kernels;
  const dlg_host_symbol *symbols;
  const dlg_host_variable *variables;
  unsigned long long variable_bytes;
};

#endif
