/* The contract between the host back end and the C that kernels are translated to. Its text opens
 * every translation, so it includes nothing. */
#ifndef DLG_HOST_BLOCK_H
#define DLG_HOST_BLOCK_H

/* All that one block of a launch is given. */
typedef struct dlg_host_block {
  void *const *args;
  unsigned long long offset[3];
  unsigned groups[3], group[3], size[3], rank;
  unsigned threads, pitch; /* the second is the length of an array that has a value for each */

  int is_first; /* of this launch's blocks to be given the memory below */

  /* These start at a page. */
  unsigned char *shared, *dynamic; /* shared memory: the kernel's own, and the launch's */
  unsigned char *kept;             /* what the threads keep from one loop over them to the next */
  unsigned char *large;            /* private variables that are too large for a stack */

  unsigned char *variables; /* of the program, or NULL */
  unsigned *failure;        /* a dlg_failure_record */
  void (*yield)(void);
} dlg_host_block;

/* What a kernel's symbol names. */
typedef struct dlg_host_kernel {
  void (*run)(const dlg_host_block *block);
  unsigned long long shared_bytes, kept_bytes /* for each thread */, large_bytes;
  int may_wait; /* for another block */
} dlg_host_kernel;

#endif
