/* The kernel translators: text in, text and signatures out. No driver, no files, no globals.
 * Results live in the caller's arena. A failure's cause starts with the user's file and line. */
#ifndef DLG_LANG_H
#define DLG_LANG_H

#include "base/compiled.h"
#include "base/quirks.h"

/* The core holds source for a native compiler to these too. */
enum {
  DLG_MAX_SOURCE_BYTES = 64 << 20, /* counting a file each time it is included */
  DLG_MAX_INCLUDE_DEPTH = 200
};

/* Decoded already: no byte-order mark, lines end in LF, and the only NUL follows the text. */
typedef struct dlg_source_file {
  const char *name;     /* for messages */
  const char *identity; /* equal for two names of one file */
  const char *text;
  size_t length;
} dlg_source_file;

typedef struct dlg_lang_input {
  dlg_source_file file;
  /* Each in one piece: "-DN=4", "-UN", "-cl-mad-enable", "--fast-math". Ends in NULL. Options that
   * mean nothing to a translator are passed over. */
  const char *const *options;
  /* Finds what `#include` names in the file `from`. `out` comes in empty, and has no text if there
   * is no such header. It is a failure if there is one that cannot be read. */
  dlgpu_status (*include)(void *user, const dlg_source_file *from, const char *name, bool angled,
                          dlg_source_file *out);
  void *user;
  dlg_quirks quirks;  /* of the device that the result is for */
  bool verifies;      /* the tree, after every pass; for tests */
  bool has_addresses; /* on OpenCL: the device's memory does, so kernels may keep pointers in it */
} dlg_lang_input;

/* With this option and the name of a pass, the text of a translation is the tree after that pass.
 */
#define DLG_DUMP_AFTER "--dump-after="

/* What a translator makes, in either direction. A refused kernel is no failure. */
typedef struct dlg_translation {
  const char *text;           /* includes nothing */
  const char *const *options; /* for the compiler of that text, ending in NULL */
  const char *log;            /* warnings, or "" */
  dlg_signature *kernels;     /* every kernel but templates, and every instance */
  size_t kernel_count;
  dlg_variable *variables; /* at the same places with and without offsets */
  size_t variable_count, variable_bytes;
} dlg_translation;

/* OpenCL C 1.2 as CUDA C++. With `with_range` every kernel takes DLG_HIDDEN_RANGE; one that needs
 * its range takes it even without. */
dlgpu_status dlg_opencl_to_cuda(dlg_arena *arena, const dlg_lang_input *input, bool with_range,
                                dlg_translation *out);

/* CUDA C++ as OpenCL C. `instances` ends in NULL. `device_macros` ("cl_khr_fp64=1", ending in NULL)
 * is what the driver's compiler is thought to predefine, or NULL for a usual device; a kernel that
 * needs what the device lacks is refused. */
dlgpu_status dlg_cuda_to_opencl(dlg_arena *arena, const dlg_lang_input *input,
                                const char *const *instances, const char *const *device_macros,
                                bool with_offsets, dlg_translation *out);

enum { DLG_NARROW_THREADS = INT32_MAX };

typedef struct dlg_c_form {
  bool is_wide; /* for grids of more than DLG_NARROW_THREADS along x, counting the offset */
  bool is_checked;
} dlg_c_form;

/* Either language as C, in which each kernel's symbol names a dlg_host_kernel. */
dlgpu_status dlg_kernels_to_c(dlg_arena *arena, const dlg_lang_input *input,
                              dlgpu_language language, const char *const *instances,
                              dlg_c_form form, dlg_translation *out);

typedef struct dlg_stand_in {
  const char *kernel;
  /* One line of statements, which do the kernel's work and return from it; or else "file:line: why
   * it can have none". Both are NULL if it needs none. */
  const char *call, *obstacle;
} dlg_stand_in;

typedef struct dlg_stand_ins {
  dlg_stand_in *items;
  size_t count;
  const char *definitions; /* OpenCL C that must stand ahead of the program */
  const char *obstacle;    /* NULL, or why the program could not be read at all */
} dlg_stand_ins;

/* For each kernel of OpenCL C that has a barrier in a branch: the same work in OpenCL C, with the
 * threads taking turns. */
dlgpu_status dlg_opencl_stand_ins(dlg_arena *arena, const dlg_lang_input *input,
                                  const char *const *device_macros, dlg_stand_ins *out);

/* What we took a driver's preprocessor to do, where we had to preprocess for it. */
typedef struct dlg_guess {
  enum {
    DLG_GUESSED_FALSE,
    DLG_GUESSED_TRUE,
    DLG_GUESSED_NO_MACRO /* a name was quoted or pasted as it stands */
  } kind;
  const char *text; /* the condition, or the name */
} dlg_guess;

/* What a driver has said of a guess stands among its device's macros in one of these forms. */
#define DLG_HOLDS "+"          /* and the condition */
#define DLG_DOES_NOT_HOLD "-"  /* and the condition */
#define DLG_EXPANDS "#define " /* and a name, a space, and all that it expands to, even itself */

/* The text of <dlgpu_device.h>, which every OpenCL C program may include. */
extern const char dlg_device_header[];

#endif
