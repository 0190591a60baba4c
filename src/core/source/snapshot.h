/* A dlgpu_source with everything that it refers to read into memory. A program keeps its snapshot,
 * so a variant built later comes from the same text, whatever has happened to the files. */
#ifndef DLG_SNAPSHOT_H
#define DLG_SNAPSHOT_H

#include "core/source/scan.h"

#include <dlgpu/program.h>

enum { DLG_MAX_SOURCE_FILES = 4096 };

/* Always ends in NULL once it has an item. */
typedef struct dlg_strings {
  const char **items;
  size_t count;
} dlg_strings;

/* What an #include was found to mean. Files go by their numbers. */
typedef struct dlg_include {
  const struct dlg_include *earlier;
  size_t from, to;
  const char *name;
  bool is_angled;
} dlg_include;

typedef struct dlg_snapshot {
  dlg_arena arena;
  dlg_scanned_file **files; /* the source itself, its in-memory headers, then those on disk */
  size_t file_count, total_bytes;
  dlg_strings options; /* each in one piece, as "-DN=4"; without the -I */
  dlg_strings folders, instances;
  dlgpu_language language;
  bool hides_includes; /* as in dlg_scanned_file, for any of its files */
  bool dumps_tree;     /* an option starts with DLG_DUMP_AFTER */
  /* A sealed snapshot, which is a bundle's, lists every include and never looks on disk. Any other
   * lists those that only preprocessing found. */
  bool is_sealed;
  const dlg_include *last_include;
  size_t given_options; /* the rest were added for a device */
  dlg_quirks quirks;    /* of that device */
  bool lacks_addresses; /* the memory of its context does */
} dlg_snapshot;

/* Of a source and its alternatives, loads the one in `preferred`, or else the first. */
dlgpu_status dlg_snapshot_load(const dlgpu_source *source, dlgpu_language preferred,
                               dlg_snapshot *out);
/* Loads what the other back end would, if that is another source; else leaves `out` empty. */
dlgpu_status dlg_snapshot_load_other(const dlgpu_source *source, const dlg_snapshot *loaded,
                                     dlg_snapshot *out);
void dlg_snapshot_release(dlg_snapshot *snapshot);

/* For filling in a sealed snapshot: its files, its includes, and then joining the two. */
dlgpu_status dlg_snapshot_add_text(dlg_snapshot *snapshot, const char *name, const char *text);
dlgpu_status dlg_snapshot_add_include(dlg_snapshot *snapshot, dlg_include include);
dlgpu_status dlg_snapshot_gather(dlg_snapshot *snapshot, size_t first_file);

/* Serves a translator the snapshot's files. Only a hidden include is read now, into `arena`. */
typedef struct dlg_includer {
  const dlg_snapshot *snapshot;
  dlg_arena *arena;
  dlg_snapshot *keeper; /* if set, what is read is added to this, the same snapshot */
} dlg_includer;

dlg_lang_input dlg_snapshot_input(dlg_includer *includer);
/* Preprocesses OpenCL C that hides includes, so that the snapshot has those headers too. */
dlgpu_status dlg_snapshot_find_hidden(dlg_snapshot *snapshot, const char *const *device_macros);
/* A copy that also has the hidden includes of any usual device. It borrows from `snapshot`. */
dlgpu_status dlg_snapshot_for_any_device(const dlg_snapshot *snapshot, dlg_snapshot *out);
/* What a usual OpenCL device predefines. */
extern const char *const dlg_usual_macros[];

/* `item` must last as long as the arena. NULL stands for an allocation that failed. */
dlgpu_status dlg_strings_add(dlg_arena *arena, dlg_strings *list, const char *item);
const char *const *dlg_strings_get(const dlg_strings *list);

/* In options.c. */
dlgpu_status dlg_read_options(const char *const *options, dlg_snapshot *snapshot);

#endif
