/* What a recorder does with the work that it is given. */
#ifndef DLG_GRAPH_H
#define DLG_GRAPH_H

#include "core/queue/submit.h"

#include <dlgpu/graph.h>

dlgpu_status dlg_graph_record_transfer(dlgpu_graph *graph, const dlg_command *command,
                                       const dlg_uses *uses);
dlgpu_status dlg_graph_record_launch(dlgpu_graph *graph, dlgpu_kernel *kernel,
                                     const dlgpu_dims *dims, const dlgpu_arg *args, size_t count);
/* Remembers this thread's last error for dlgpu_graph_end, if it is the first. */
void dlg_graph_spoil(dlgpu_graph *graph, dlgpu_status status);
void dlg_graph_abandon(dlgpu_stream *recorder);

#endif
