/* Native graphs. They are built node by node: stream capture would make a device-wide synchronize
 * fail on any other thread of the program. */
#include "base/alloc.h"
#include "cuda/driver.h"

typedef struct native_graph {
  CUgraph graph; /* kept, because updates name its nodes */
  CUgraphExec executable;
  CUgraphNode nodes[];
} native_graph;

static CUDA_KERNEL_NODE_PARAMS_v1 describe_launch(const dlg_launch *launch) {
  return (CUDA_KERNEL_NODE_PARAMS_v1){
      .func = launch->kernel->handle,
      .gridDimX = (unsigned)launch->groups[0],
      .gridDimY = (unsigned)launch->groups[1],
      .gridDimZ = (unsigned)launch->groups[2],
      .blockDimX = (unsigned)launch->block[0],
      .blockDimY = (unsigned)launch->block[1],
      .blockDimZ = (unsigned)launch->block[2],
      .sharedMemBytes = (unsigned)launch->shared_bytes,
      .kernelParams = launch->values,
  };
}

static CUDA_MEMSET_NODE_PARAMS describe_fill(const dlg_fill *fill) {
  return (CUDA_MEMSET_NODE_PARAMS){
      .dst = fill->to.buffer + fill->to.offset,
      .value = dlg_cuda_fill_value(fill),
      .elementSize = (unsigned)fill->pattern_size,
      .width = fill->size / fill->pattern_size,
      .height = 1,
  };
}

static dlgpu_status add_node(CUcontext context, native_graph *made, size_t index,
                             const dlg_command *command) {
  CUgraphNode *node = &made->nodes[index], *previous = index ? node - 1 : NULL;
  size_t count = previous != NULL;
  if (command->kind == DLG_COPY || command->kind == DLG_IMAGE_COPY) {
    CUDA_MEMCPY3D copy = command->kind == DLG_COPY
                             ? dlg_cuda_describe_copy(&command->copy)
                             : dlg_cuda_describe_image_copy(&command->image_copy);
    return CU(cuGraphAddMemcpyNode, node, made->graph, previous, count, &copy, context);
  }
  if (command->kind == DLG_FILL) {
    CUDA_MEMSET_NODE_PARAMS fill = describe_fill(&command->fill);
    return CU(cuGraphAddMemsetNode, node, made->graph, previous, count, &fill, context);
  }
  CUDA_KERNEL_NODE_PARAMS_v1 launch = describe_launch(&command->launch);
  return CU(cuGraphAddKernelNode, node, made->graph, previous, count, &launch);
}

static dlgpu_status build(CUcontext context, native_graph *made, const dlg_command *commands,
                          size_t count) {
  DLG_TRY(CU(cuGraphCreate, &made->graph, 0));
  for (size_t i = 0; i < count; i++)
    DLG_TRY(add_node(context, made, i, &commands[i]));
  return CU(cuGraphInstantiate_v2, &made->executable, made->graph, NULL, NULL, 0);
}

dlgpu_status dlg_cuda_graph_open(const dlg_driver_context *context, const dlg_command *commands,
                                 size_t count, void **graph) {
  native_graph *made = dlg_alloc(sizeof *made + count * sizeof(CUgraphNode));
  if (!made) return dlg_no_memory();
  dlgpu_status status = IN_CONTEXT(context, build(context->handle, made, commands, count));
  if (status == DLGPU_OK)
    *graph = made;
  else
    dlg_cuda_graph_close(context, made);
  return status;
}

void dlg_cuda_graph_close(const dlg_driver_context *context, void *graph) {
  native_graph *made = graph;
  if (made->executable) RELEASE_IN_CONTEXT(context, dlg_cu.cuGraphExecDestroy(made->executable));
  if (made->graph) RELEASE_IN_CONTEXT(context, dlg_cu.cuGraphDestroy(made->graph));
  dlg_release(made);
}

dlgpu_status dlg_cuda_graph_update(const dlg_driver_context *context, void *graph, size_t index,
                                   const dlg_launch *launch) {
  native_graph *made = graph;
  CUDA_KERNEL_NODE_PARAMS_v1 params = describe_launch(launch);
  return IN_CONTEXT(
      context, CU(cuGraphExecKernelNodeSetParams, made->executable, made->nodes[index], &params));
}

dlgpu_status dlg_cuda_graph_launch(const dlg_driver_stream *stream, void *graph) {
  const native_graph *made = graph;
  return IN_CONTEXT(stream->context, CU(cuGraphLaunch, made->executable, stream->handle));
}
