/* Graphs: recordings that have ended, and can be replayed. */
#ifndef DLG_GRAPH_H
#define DLG_GRAPH_H

#include "core/object/stream.h"

/* Destroys a recorder, and what it has recorded. */
void dlg_graph_abandon(dlgpu_stream *recorder);

#endif
