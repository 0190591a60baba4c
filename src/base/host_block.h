/* The contract between the host back end and the C that kernels are translated to. Its text opens
 * every translation, so it includes nothing. Programs hold such C that was compiled ahead of time:
 * a change to what is here raises DLG_HOST_CONTRACT. */
#ifndef DLG_HOST_BLOCK_H
#define DLG_HOST_BLOCK_H

#define DLG_HOST_CONTRACT 1

/* ---- Threads that take turns; see lang/passes/turns.c ---- */

/* Each is an array with a word for every thread. */
typedef struct dlg_host_turns {
  unsigned *waits, *answer, *held_back, *place, *mask, *offer, *wanted;
  unsigned threads;
} dlg_host_turns;

/* ---- Checked kernels; see lang/passes/checks.c ---- */

enum {
  DLG_READS = 1,
  DLG_WRITES = 2,
  DLG_IS_ATOMIC = 4,     /* or volatile */
  DLG_SWAPS = 8,         /* it is a compare-and-swap, which a plain read may prepare */
  DLG_FENCES_BLOCK = 16, /* what the thread has done may now be handed to another of its block... */
  DLG_FENCES_ALL = 32,   /* ...or of any */
  DLG_IS_AGGREGATE = 64,
  DLG_HOLDS_POINTERS = 128,
  DLG_ONLY_COPIES = 256 /* a byte that may be padding */
};

typedef struct dlg_host_access {
  const volatile void *pointer;    /* with its tag */
  unsigned long long offset, size; /* of the member that is used; a fence has no size */
  unsigned alignment, how;
  const char *line; /* "solve.cu:12" */
  void *value;      /* what a plain store is about to write, or NULL */
} dlg_host_access;

typedef struct dlg_checker dlg_checker;
typedef struct dlg_host_worker dlg_host_worker;

/* What a kernel asks of the library. Those that check do not return from a mistake. */
typedef struct dlg_host_calls {
  /* Lets those go on whose wait is over. Returns whether any thread is left. */
  int (*take_turns)(dlg_host_worker *worker, const dlg_host_turns *turns);
  /* Asked at each turn by a thread that does nothing but wait. The two words are its own. */
  int (*waits_in_vain)(dlg_host_worker *worker, unsigned *turns, unsigned *spinners_before,
                       unsigned spinners);
  /* Returns the address, with a tag in its top bits that names the object. */
  void *(*tag)(dlg_checker *checker, const volatile void *address, unsigned long long size,
               const char *name, unsigned argument_is_for);
  /* Returns the pointer without its tag. */
  void *(*check)(dlg_checker *checker, unsigned thread, const dlg_host_access *access);
  /* A thread is about to wait. `needs_all` says that its language forbids any to have ended. */
  void (*arrive)(dlg_checker *checker, unsigned thread, const char *line, int needs_all);
} dlg_host_calls;

/* ---- Running a block ---- */

/* All that one block of a launch is given. */
typedef struct dlg_host_block {
  void *const *args;
  unsigned long long offset[3], dynamic_bytes;
  unsigned groups[3], group[3], size[3], rank;
  unsigned threads, pitch; /* the second is the length of an array that has a value for each */
  int is_first;            /* of this launch's blocks to be given the memory below */

  /* These start at a page, and lie in this order. */
  unsigned char *shared, *dynamic; /* shared memory: the kernel's own, and the launch's */
  unsigned char *kept;             /* what the threads keep from one loop over them to the next */
  unsigned char *large;            /* private variables that are too large for a stack */

  unsigned char *variables; /* of the program, or NULL */
  unsigned *failure;        /* a dlg_failure_record */
  const dlg_host_calls *calls;
  dlg_host_worker *worker;
  dlg_checker *checker; /* NULL unless the kernel is checked */
} dlg_host_block;

enum {
  DLG_MAY_WAIT_FOR_BLOCKS = 1,
  DLG_FLUSHES_DENORMALS = 2,
  DLG_IS_CHECKED = 4,
  DLG_JOINS_BLOCKS = 8 /* it cannot tell if blocks that are neighbours along x run as one */
};

/* What a kernel's symbol names. */
typedef struct dlg_host_kernel {
  void (*run)(const dlg_host_block *block);
  unsigned long long shared_bytes, kept_bytes /* for each thread */, large_bytes;
  unsigned flags;
  const char *name; /* as the source has it */
} dlg_host_kernel;

#endif
