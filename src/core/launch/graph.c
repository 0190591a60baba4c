#include "core/launch/graph.h"

#include "base/alloc.h"
#include "core/launch/step.h"

#include <stdlib.h>

enum { BLOCKS_ON_STACK = 64 };

struct dlgpu_graph {
  dlgpu_context *context;
  dlg_recording recording; /* its lock is for the rest too */
  size_t *launches;        /* the numbers of the steps that are launches */
  size_t launch_count;
  uint64_t *memory_ids; /* of all steps, each once; NULL when it has to be worked out again */
  size_t memory_count;
  bool follows_addresses; /* one of its kernels does; worked out with the ids */
  void *native;
};

static dlgpu_status begin(dlgpu_context *context, dlgpu_stream **recorder) {
  DLG_TRY(DLG_OUTPUT(recorder));
  DLG_TRY(dlg_admit(context, DLG_CALL_GRAPH));
  dlgpu_stream *stream = dlg_alloc(sizeof *stream);
  dlgpu_graph *graph = stream ? dlg_alloc(sizeof *graph) : NULL;
  if (!graph) {
    dlg_release(stream);
    return dlg_no_memory();
  }
  dlg_mutex_init(&graph->recording.lock);
  dlg_context_retain(context);
  graph->context = stream->context = context;
  stream->recording = &graph->recording;
  *recorder = stream;
  return DLGPU_OK;
}

dlgpu_status dlgpu_graph_begin(dlgpu_context *context, dlgpu_stream **recorder) {
  return dlg_finish(__func__, begin(context, recorder));
}

static dlgpu_graph *graph_of(const dlgpu_stream *recorder) {
  return DLG_ITEM(recorder->recording, dlgpu_graph, recording);
}

void dlg_graph_abandon(dlgpu_stream *recorder) {
  dlgpu_graph_destroy(graph_of(recorder));
  dlg_release(recorder);
}

static dlgpu_status open_native(dlgpu_graph *graph) {
  const dlgpu_context *context = graph->context;
  dlg_command *commands = dlg_alloc(graph->recording.step_count * sizeof *commands);
  if (!commands) return dlg_no_memory();
  size_t count = 0;
  for (size_t i = 0; i < graph->recording.step_count; i++) {
    dlg_step *step = &graph->recording.steps[i];
    step->position = count;
    if (!step->is_empty) commands[count++] = step->command;
  }
  dlgpu_status status =
      count ? context->backend->graph_open(&context->driver, commands, count, &graph->native)
            : DLGPU_OK;
  dlg_release(commands);
  return status;
}

static int ascending(const void *a, const void *b) {
  uint64_t first = *(const uint64_t *)a, second = *(const uint64_t *)b;
  return (first > second) - (first < second);
}

static dlgpu_status list_memory(dlgpu_graph *graph) {
  size_t count = 0;
  for (size_t i = 0; i < graph->recording.step_count; i++) {
    const dlg_step *step = &graph->recording.steps[i];
    count += step->memory_count;
    graph->follows_addresses |= step->kernel && step->command.launch.kernel->follows_addresses;
  }
  uint64_t *ids = graph->memory_ids = dlg_alloc(count * sizeof *ids);
  if (!ids) return dlg_no_memory();
  for (size_t i = 0, done = 0; i < graph->recording.step_count;
       done += graph->recording.steps[i++].memory_count)
    memcpy(ids + done, graph->recording.steps[i].memory_ids,
           graph->recording.steps[i].memory_count * sizeof *ids);
  qsort(ids, count, sizeof *ids, ascending);
  graph->memory_count = 0;
  for (size_t i = 0; i < count; i++)
    if (!i || ids[i] != ids[i - 1]) ids[graph->memory_count++] = ids[i];
  return DLGPU_OK;
}

/* Under the graph's lock. `uses` comes with room on the stack, and gets more if it needs it. */
static dlgpu_status pin_memory(dlgpu_graph *graph, dlg_uses *uses) {
  if (!graph->memory_ids) DLG_TRY(list_memory(graph));
  uses->has_managed = uses->follows_addresses = graph->follows_addresses;
  if (graph->memory_count > BLOCKS_ON_STACK &&
      !(uses->blocks = dlg_alloc(graph->memory_count * sizeof *uses->blocks)))
    return dlg_no_memory();
  for (size_t i = 0; i < graph->memory_count; i++) {
    dlg_block *block;
    if (dlg_uses_add(uses, (dlgpu_mem){.id = graph->memory_ids[i]}, &block) != DLGPU_OK)
      return dlg_invalid("memory that the graph uses has been freed, or an image destroyed");
  }
  return DLGPU_OK;
}

static dlgpu_status check_recording(dlgpu_graph *graph) {
  DLG_TRY(dlg_check_context(graph->context));
  if (graph->recording.failure != DLGPU_OK)
    return dlg_fail(graph->recording.failure, "a recorded call failed: %s",
                    graph->recording.failure_text ? graph->recording.failure_text : "");
  return DLGPU_OK;
}

static dlgpu_status list_launches(dlgpu_graph *graph) {
  dlg_recording *recording = &graph->recording;
  graph->launches =
      dlg_arena_array(&recording->arena, recording->step_count, sizeof *graph->launches);
  if (!graph->launches) return dlg_no_memory();
  for (size_t i = 0; i < recording->step_count; i++)
    if (recording->steps[i].kernel) graph->launches[graph->launch_count++] = i;
  return DLGPU_OK;
}

static dlgpu_status end(dlgpu_stream *recorder, dlgpu_graph **out) {
  dlgpu_status status = DLG_OUTPUT(out);
  DLG_TRY(dlg_check_process());
  if (!recorder || !recorder->recording)
    return dlg_invalid("the stream is %s", recorder ? "not a graph's recorder" : "NULL");
  dlgpu_graph *graph = graph_of(recorder);
  dlg_release(recorder);
  if (status == DLGPU_OK) status = check_recording(graph);
  if (status == DLGPU_OK) status = list_launches(graph);
  if (status == DLGPU_OK) {
    *out = graph;
    return DLGPU_OK;
  }
  dlgpu_graph_destroy(graph);
  return status;
}

dlgpu_status dlgpu_graph_end(dlgpu_stream *recorder, dlgpu_graph **out) {
  return dlg_finish(__func__, end(recorder, out));
}

static dlgpu_status queue_steps(dlgpu_graph *graph, dlgpu_stream *stream) {
  if (graph->native) return graph->context->backend->graph_launch(&stream->driver, graph->native);
  for (size_t i = 0; i < graph->recording.step_count; i++)
    if (!graph->recording.steps[i].is_empty)
      DLG_TRY(dlg_run_command(stream, &graph->recording.steps[i].command));
  return DLGPU_OK;
}

/* The native graph is made here, where the memory that it names is known to be alive. */
static dlgpu_status replay(dlgpu_graph *graph, dlgpu_stream *stream, const dlg_uses *uses) {
  if (!graph->native && graph->context->backend->graph_open) DLG_TRY(open_native(graph));
  DLG_TRY(dlg_uses_begin(stream, uses));
  void *start = stream->context->is_traced ? dlg_trace_begin(stream) : NULL;
  dlgpu_status status = queue_steps(graph, stream);
  if (start) dlg_trace_end(stream, start, "graph", "graph", 0);
  dlg_uses_end(stream, uses);
  return status;
}

static dlgpu_status launch_graph(dlgpu_stream *stream, dlgpu_graph *graph) {
  DLG_TRY(dlg_check_stream(stream));
  DLG_TRY(dlg_inject(stream->context, DLG_CALL_LAUNCH));
  if (!graph) return dlg_invalid("the graph is NULL");
  if (graph->context != stream->context)
    return dlg_invalid("the graph belongs to another context than the stream");
  dlg_block *on_stack[BLOCKS_ON_STACK];
  dlg_uses uses = {.blocks = on_stack};
  dlg_lock(&graph->recording.lock);
  dlgpu_status status = pin_memory(graph, &uses);
  if (status == DLGPU_OK) status = replay(graph, stream, &uses);
  dlg_unlock(&graph->recording.lock);
  dlg_uses_release(&uses);
  if (uses.blocks != on_stack) dlg_release(uses.blocks);
  return status;
}

dlgpu_status dlgpu_graph_launch(dlgpu_stream *stream, dlgpu_graph *graph) {
  return dlg_finish_work(__func__, stream, launch_graph(stream, graph));
}

/* Under the graph's lock. Leaves in `spare` whichever step is no longer needed. */
static dlgpu_status replace_arg(dlgpu_graph *graph, dlg_step *step, size_t index, dlgpu_arg value,
                                dlg_step *spare) {
  const dlgpu_context *context = graph->context;
  if (index >= step->arg_count)
    return dlg_invalid("there is no argument %zu; it has %zu", index, step->arg_count);
  DLG_TRY(dlg_step_with_arg(step, index, value, spare));
  if (graph->native && !step->is_empty)
    DLG_TRY(context->backend->graph_update(&context->driver, graph->native, step->position,
                                           &spare->command.launch));
  dlg_step old = *step;
  *step = *spare;
  *spare = old;
  if (dlg_arg_has_block(&value) || dlg_arg_has_block(&old.args[index])) {
    dlg_release(graph->memory_ids);
    graph->memory_ids = NULL;
  }
  return DLGPU_OK;
}

static dlgpu_status set_arg(dlgpu_graph *graph, size_t number, size_t index, dlgpu_arg value) {
  if (!graph) return dlg_invalid("the graph is NULL");
  DLG_TRY(dlg_check_context(graph->context));
  if (number >= graph->launch_count)
    return dlg_invalid("there is no launch %zu; the graph has %zu", number, graph->launch_count);
  dlg_step *step = &graph->recording.steps[graph->launches[number]], spare = {0};
  dlg_lock(&graph->recording.lock);
  dlgpu_status status = replace_arg(graph, step, index, value, &spare);
  if (status != DLGPU_OK)
    dlg_reword_cause("kernel %s: %s", step->kernel->signature.name, dlg_cause());
  dlg_unlock(&graph->recording.lock);
  dlg_step_release(&spare);
  return status;
}

dlgpu_status dlgpu_graph_set_arg(dlgpu_graph *graph, size_t launch, size_t index, dlgpu_arg value) {
  return dlg_finish_on(__func__, graph ? graph->context : NULL,
                       set_arg(graph, launch, index, value));
}

void dlgpu_graph_destroy(dlgpu_graph *graph) {
  if (!graph || dlg_forked()) return;
  dlgpu_context *context = graph->context;
  if (graph->native) context->backend->graph_close(&context->driver, graph->native);
  for (size_t i = 0; i < graph->recording.step_count; i++)
    dlg_step_release(&graph->recording.steps[i]);
  dlg_arena_release(&graph->recording.arena);
  dlg_release(graph->memory_ids);
  dlg_release(graph);
  dlg_context_release(context);
}
