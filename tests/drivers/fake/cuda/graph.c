/* Graphs. The fake takes only chains, since any other shape would lose a stream's order. */
#include "fake/cuda/driver.h"

struct CUgraphNode_st {
  fake_command command;
  CUgraph graph;
  size_t index;
  CUgraphNode previous;
};

struct CUgraph_st {
  fake_object object;
  CUgraphNode last;
};

struct CUgraphExec_st {
  fake_object object;
  CUgraph graph;
  size_t count;
  fake_command commands[];
};

CUresult fake_cuGraphCreate(CUgraph *graph, unsigned flags) {
  ENTER_CONTEXT();
  if (flags) return FAKE_REFUSE(CUDA_ERROR_INVALID_VALUE, "the flags must be 0");
  *graph = fake_create(current_context(), FAKE_GRAPH, sizeof **graph);
  return CUDA_SUCCESS;
}

CUresult fake_cuGraphDestroy(CUgraph graph) {
  ENTER_RELEASE();
  TRY(check_own(graph, FAKE_GRAPH));
  fake_release(graph);
  return released(fault);
}

static CUresult add_node(CUgraphNode *node, CUgraph graph, const CUgraphNode *after, size_t count,
                         const fake_command *command) {
  TRY(check_own(graph, FAKE_GRAPH));
  if (count != (graph->last != NULL) || (count && *after != graph->last))
    return FAKE_REFUSE(CUDA_ERROR_INVALID_VALUE, "the node does not follow the one before it");
  CUgraphNode made = fake_keep(sizeof *made);
  *made = (struct CUgraphNode_st){*command, graph, count ? graph->last->index + 1 : 0, graph->last};
  *node = graph->last = made;
  return CUDA_SUCCESS;
}

CUresult fake_cuGraphAddKernelNode(CUgraphNode *node, CUgraph graph, const CUgraphNode *after,
                                   size_t count, const CUDA_KERNEL_NODE_PARAMS_v1 *launch) {
  ENTER_CONTEXT();
  fake_command command;
  TRY(describe_launch(launch, &command));
  return add_node(node, graph, after, count, &command);
}

CUresult fake_cuGraphAddMemcpyNode(CUgraphNode *node, CUgraph graph, const CUgraphNode *after,
                                   size_t count, const CUDA_MEMCPY3D *copy, CUcontext context) {
  ENTER_CONTEXT();
  fake_command command;
  TRY(check_own(context, FAKE_CONTEXT));
  TRY(describe_copy(copy, &command));
  return add_node(node, graph, after, count, &command);
}

CUresult fake_cuGraphAddMemsetNode(CUgraphNode *node, CUgraph graph, const CUgraphNode *after,
                                   size_t count, const CUDA_MEMSET_NODE_PARAMS *fill,
                                   CUcontext context) {
  ENTER_CONTEXT();
  fake_command command;
  TRY(check_own(context, FAKE_CONTEXT));
  size_t width = fill->width * fill->elementSize;
  TRY(check_rectangle(width, fill->height, fill->height > 1 ? fill->pitch : width));
  TRY(describe_fill(fill, &command));
  return add_node(node, graph, after, count, &command);
}

CUresult fake_cuGraphInstantiate_v2(CUgraphExec *executable, CUgraph graph, CUgraphNode *culprit,
                                    char *log, size_t capacity) {
  ENTER_CONTEXT();
  (void)culprit;
  if (capacity) *log = '\0';
  TRY(check_own(graph, FAKE_GRAPH));
  size_t count = graph->last ? graph->last->index + 1 : 0;
  CUgraphExec made =
      fake_create(current_context(), FAKE_EXECUTABLE, sizeof *made + count * sizeof(fake_command));
  made->graph = graph;
  made->count = count;
  for (CUgraphNode node = graph->last; node; node = node->previous)
    made->commands[node->index] = node->command;
  *executable = made;
  return CUDA_SUCCESS;
}

CUresult fake_cuGraphExecKernelNodeSetParams(CUgraphExec executable, CUgraphNode node,
                                             const CUDA_KERNEL_NODE_PARAMS_v1 *launch) {
  ENTER_CONTEXT();
  TRY(check_own(executable, FAKE_EXECUTABLE));
  TRY(check_own(executable->graph, FAKE_GRAPH)); /* its nodes go with it */
  if (!node || node->graph != executable->graph || node->command.action != FAKE_LAUNCH)
    return FAKE_REFUSE(CUDA_ERROR_INVALID_VALUE, "the node is no launch of this graph");
  fake_command command;
  TRY(describe_launch(launch, &command));
  executable->commands[node->index] = command;
  return CUDA_SUCCESS;
}

static bool uses_only_the_living;

static void check_alive(fake_object *object) {
  if (!fake_check(object, object->kind, NULL)) uses_only_the_living = false;
}

CUresult fake_cuGraphLaunch(CUgraphExec executable, CUstream stream) {
  ENTER_CONTEXT();
  TRY(check_own(executable, FAKE_EXECUTABLE));
  uses_only_the_living = true;
  for (size_t i = 0; i < executable->count; i++)
    fake_command_each_use(&executable->commands[i], check_alive);
  if (!uses_only_the_living) return CUDA_ERROR_INVALID_VALUE;
  for (size_t i = 0; i < executable->count; i++)
    TRY(submit(stream, &executable->commands[i]));
  return CUDA_SUCCESS;
}

CUresult fake_cuGraphExecDestroy(CUgraphExec executable) {
  ENTER_RELEASE();
  TRY(check_own(executable, FAKE_EXECUTABLE));
  fake_release(executable);
  return released(fault);
}
