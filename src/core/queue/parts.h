/* Copies and fills that are too large for a driver to take as one.
 *
 * Drivers count a rectangle's pitch and its sides in 31 bits, and to a graph even a plain copy or
 * fill is a rectangle. */
#ifndef DLG_PARTS_H
#define DLG_PARTS_H

#include "core/queue/submit.h"

enum { DLG_LARGEST_SIDE = 1 << 30 };

static inline bool dlg_needs_parts(const dlgpu_stream *stream, const dlg_command *command) {
  if (command->kind == DLG_FILL) return stream->recording && command->fill.size > DLG_LARGEST_SIDE;
  const dlg_copy *copy = &command->copy;
  return (copy->rows > 1 || stream->recording) &&
         dlg_max(dlg_max(copy->to.pitch, copy->from.pitch), copy->rows) > DLG_LARGEST_SIDE;
}

dlgpu_status dlg_submit_in_parts(dlgpu_stream *stream, const dlg_command *whole,
                                 const dlg_uses *uses, const char *name);

/* As dlg_submit, for a copy or a fill of any size. */
static inline dlgpu_status dlg_submit_transfer(dlgpu_stream *stream, const dlg_command *command,
                                               const dlg_uses *uses, const char *name) {
  return dlg_needs_parts(stream, command) ? dlg_submit_in_parts(stream, command, uses, name)
                                          : dlg_submit(stream, command, uses, name);
}

#endif
