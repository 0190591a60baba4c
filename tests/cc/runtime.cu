// The runtime's calls, held to what NVIDIA documents of them.
#include "expect.cuh"

#include <atomic>
#include <cstdint>
#include <cstring>
#include <ctime>
#include <thread>
using std::vector;

// It takes long enough that work which does not wait for it comes first.
__global__ void slowly_add(int *to, int value, int rounds) {
  unsigned noise = 1;
  for (int i = 0; i < rounds; i++) noise = noise * 1664525 + 1013904223;
  *to += value + !noise;
}
__global__ void multiply(int *to, int factor) { to[blockIdx.x * blockDim.x + threadIdx.x] *= factor; }
const int SLOW = 3000000;

static void test_devices() {
  int count, device, threads;
  size_t unused, total;
  cudaDeviceProp properties;
  OK(cudaGetDeviceCount(&count));
  OK(cudaSetDevice(0));
  OK(cudaGetDevice(&device));
  FAILS(cudaErrorInvalidDevice, cudaSetDevice(count));
  OK(cudaGetDeviceProperties(&properties, 0));
  OK(cudaDeviceGetAttribute(&threads, cudaDevAttrMaxThreadsPerBlock, 0));
  OK(cudaMemGetInfo(&unused, &total));
  EXPECT(count > 0 && device == 0 && *properties.name && properties.warpSize == 32);
  EXPECT(threads == properties.maxThreadsPerBlock && threads >= 256 && properties.major >= 6);
  EXPECT(unused > 0 && unused <= total && total == properties.totalGlobalMem);
  FAILS(cudaErrorPeerAccessUnsupported, cudaDeviceEnablePeerAccess(0, 0));
  FAILS(cudaErrorInvalidValue, cudaSetDeviceFlags(cudaDeviceScheduleSpin | cudaDeviceScheduleYield));
  size_t stack;
  OK(cudaDeviceSetLimit(cudaLimitStackSize, 2001));
  EXPECT(!cudaDeviceGetLimit(&stack, cudaLimitStackSize) && stack >= 2001 && stack < 4096);
}

static void test_errors() {
  int *memory = upload<int>({1, 2}), on_host[4];
  void *huge;
  EXPECT(cudaMalloc(&huge, (size_t)1 << 60) == cudaErrorMemoryAllocation);
  OK(cudaMemset(memory, 0, 4));
  EXPECT(cudaPeekAtLastError() == cudaErrorMemoryAllocation);
  std::thread([] { OK(cudaGetLastError()); }).join();
  EXPECT(cudaGetLastError() == cudaErrorMemoryAllocation);
  OK(cudaGetLastError());
  FAILS(cudaErrorInvalidValue, cudaFree(on_host));
  FAILS(cudaErrorInvalidValue, cudaFree(memory + 1));
  FAILS(cudaErrorInvalidValue, cudaMemcpy(on_host, memory, (size_t)1 << 30, cudaMemcpyDeviceToHost));
  FAILS(cudaErrorInvalidMemcpyDirection, cudaMemcpy(on_host, memory, 4, (cudaMemcpyKind)7));
  multiply<<<1, 2048>>>(memory, 2);
  EXPECT(cudaGetLastError() != cudaSuccess);
  multiply<<<dim3(1, 65536), 1>>>(memory + 1, 2);
  EXPECT(cudaGetLastError() != cudaSuccess);
  multiply<<<0, 1>>>(memory, 2);
  EXPECT(cudaGetLastError() != cudaSuccess);
  EXPECT(holds(memory, {0, 2}));
  EXPECT(!strcmp(cudaGetErrorName(cudaErrorInvalidValue), "cudaErrorInvalidValue"));
  OK(cudaFree(memory));
  OK(cudaFree(nullptr));
}

static void test_copies() {
  int *memory = upload<int>({1, 2, 3, 4}), table[3][4] = {{1, 2, 3, 4}, {5, 6, 7, 8}, {9, 10, 11, 12}};
  OK(cudaMemcpy(memory + 2, memory, 8, cudaMemcpyDeviceToDevice));
  OK(cudaMemset(memory + 1, 255, 4));
  OK(cudaMemcpy(memory, &table[2][3], 4, cudaMemcpyDefault));
  EXPECT(holds(memory, {12, -1, 1, 2}));

  char *rows;
  size_t pitch;
  OK(cudaMallocPitch(&rows, &pitch, 16, 3));
  OK(cudaMemcpy2D(rows, pitch, table, 16, 16, 3, cudaMemcpyHostToDevice));
  OK(cudaMemset2D(rows + 4, pitch, 0, 8, 3));
  OK(cudaMemcpy2D(memory, 8, rows + pitch + 8, pitch, 8, 2, cudaMemcpyDeviceToDevice));
  EXPECT(holds(memory, {0, 8, 0, 12}));
  FAILS(cudaErrorInvalidPitchValue, cudaMemcpy2D(rows, 8, table, 16, 16, 3, cudaMemcpyHostToDevice));

  cudaMemcpy3DParms box = {};
  OK(cudaMalloc3D(&box.dstPtr, make_cudaExtent(8, 2, 3)));
  box.srcPtr = make_cudaPitchedPtr(table, 8, 8, 2);
  box.extent = make_cudaExtent(8, 2, 3);
  box.kind = cudaMemcpyHostToDevice;
  OK(cudaMemcpy3D(&box));
  EXPECT(holds((int *)((char *)box.dstPtr.ptr + 5 * box.dstPtr.pitch), {11, 12}));
  OK(cudaMemset3D(box.dstPtr, 0, make_cudaExtent(4, 2, 3)));
  EXPECT(holds((int *)((char *)box.dstPtr.ptr + 5 * box.dstPtr.pitch), {0, 12}));
  OK(cudaMemset3D(make_cudaPitchedPtr(memory, 0, 8, 1), 255, make_cudaExtent(8, 1, 1)));
  EXPECT(holds(memory, {-1, -1, 0, 12}));

  box.extent = make_cudaExtent(8, 2, 2);
  box.dstPos = make_cudaPos(0, 1, 0);
  REFUSED(cudaMemcpy3D(&box));
  box.dstPos = make_cudaPos(box.dstPtr.pitch - 4, 0, 0);
  REFUSED(cudaMemcpy3D(&box));
}

static void test_kinds_of_memory() {
  int *managed, *pinned, *mapped, *seen, *soon;
  cudaPointerAttributes of;
  OK(cudaMallocManaged(&managed, 8));
  OK(cudaMallocHost(&pinned, 8));
  OK(cudaHostAlloc(&mapped, 8, cudaHostAllocMapped));
  OK(cudaHostGetDevicePointer(&seen, mapped, 0));
  cudaMemPool_t pool;
  uint64_t kept = 1 << 20;
  OK(cudaDeviceGetDefaultMemPool(&pool, 0));
  OK(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &kept));
  OK(cudaMallocAsync(&soon, 8, 0));
  OK(cudaStreamAttachMemAsync(0, managed, 0, cudaMemAttachGlobal));
  managed[1] = *mapped = *pinned = 3;
  OK(cudaMemcpyAsync(soon, pinned, 4, cudaMemcpyHostToDevice));
  multiply<<<1, 1>>>(managed + 1, 2);
  multiply<<<1, 1>>>(seen, 3);
  multiply<<<1, 1>>>(soon, 4);
  OK(cudaMemcpyAsync(pinned + 1, soon, 4, cudaMemcpyDeviceToHost));
  OK(cudaDeviceSynchronize());
  EXPECT(managed[1] == 6 && *mapped == 9 && pinned[1] == 12);
  OK(cudaMemcpy(managed, soon, 4, cudaMemcpyDefault));
  EXPECT(*managed == 12);
  EXPECT(!cudaPointerGetAttributes(&of, managed + 1) && of.type == cudaMemoryTypeManaged);
  EXPECT(!cudaPointerGetAttributes(&of, pinned) && of.type == cudaMemoryTypeHost);
  EXPECT(!cudaPointerGetAttributes(&of, mapped) && of.type == cudaMemoryTypeHost && of.devicePointer == seen);
  EXPECT(!cudaPointerGetAttributes(&of, soon) && of.type == cudaMemoryTypeDevice);
  EXPECT(!cudaPointerGetAttributes(&of, &of) && of.type == cudaMemoryTypeUnregistered);
  vector<int> own(2, 1);
  OK(cudaHostRegister(own.data(), 8, cudaHostRegisterDefault));
  OK(cudaMemset(&own[1], 0, 4));
  OK(cudaHostUnregister(own.data()));
  EXPECT(own[0] == 1 && own[1] == 0);
  OK(cudaFreeAsync(soon, 0));
  OK(cudaFree(managed));
  OK(cudaFreeHost(pinned));
  OK(cudaFreeHost(mapped));
}

static void test_order() {
  int *x = upload<int>({0}), pageable = 1;
  cudaStream_t blocking, other, apart;
  cudaEvent_t start, done;
  OK(cudaStreamCreate(&blocking));
  OK(cudaStreamCreate(&other));
  OK(cudaStreamCreateWithFlags(&apart, cudaStreamNonBlocking));
  OK(cudaEventCreate(&start));
  OK(cudaEventCreate(&done));
  OK(cudaEventQuery(done));

  slowly_add<<<1, 1, 0, blocking>>>(x, 1, SLOW);
  multiply<<<1, 1>>>(x, 10);
  slowly_add<<<1, 1>>>(x, 2, SLOW);
  multiply<<<1, 1, 0, other>>>(x, 10);
  EXPECT(holds(x, {120}));

  OK(cudaEventRecord(start, apart));
  slowly_add<<<1, 1, 0, apart>>>(x, 3, SLOW);
  OK(cudaEventRecord(done, apart));
  OK(cudaStreamWaitEvent(blocking, done));
  multiply<<<1, 1, 0, blocking>>>(x, 10);
  OK(cudaStreamDestroy(blocking));
  EXPECT(holds(x, {1230}));
  float milliseconds = 0;
  OK(cudaEventSynchronize(done));
  OK(cudaEventElapsedTime(&milliseconds, start, done));
  EXPECT(milliseconds > 0);

  slowly_add<<<1, 1, 0, other>>>(x, 0, SLOW);
  OK(cudaMemcpyAsync(x, &pageable, 4, cudaMemcpyHostToDevice, other));
  pageable = 2;
  while (cudaStreamQuery(other) == cudaErrorNotReady) std::this_thread::yield();
  EXPECT(holds(x, {1}));
  OK(cudaEventDestroy(start));
  OK(cudaEventDestroy(done));
  OK(cudaStreamDestroy(other));
  OK(cudaStreamDestroy(apart));
}

// The first function goes on only once all that follows it has been queued. It gives up in the
// end, so that a runtime which waits for it fails and does not hang.
static void test_host_functions() {
  static std::atomic<bool> is_queued;
  int *x = upload<int>({1}), *pinned;
  cudaStream_t stream;
  cudaEvent_t done;
  OK(cudaMallocHost(&pinned, 4));
  OK(cudaStreamCreate(&stream));
  OK(cudaEventCreate(&done));
  multiply<<<1, 1, 0, stream>>>(x, 2);
  OK(cudaMemcpyAsync(pinned, x, 4, cudaMemcpyDeviceToHost, stream));
  OK(cudaLaunchHostFunc(stream, [](void *value) {
    for (time_t start = time(nullptr); !is_queued && time(nullptr) < start + 30;) std::this_thread::yield();
    *(int *)value += 5;
  }, pinned));
  OK(cudaStreamAddCallback(stream, [](cudaStream_t, cudaError_t result, void *value) {
    if (result == cudaSuccess) *(int *)value *= 3;
  }, pinned, 0));
  OK(cudaMemcpyAsync(x, pinned, 4, cudaMemcpyHostToDevice, stream));
  multiply<<<1, 1>>>(x, 10);
  OK(cudaEventRecord(done));
  EXPECT(cudaStreamQuery(stream) == cudaErrorNotReady && cudaEventQuery(done) == cudaErrorNotReady);
  is_queued = true;
  EXPECT(holds(x, {210}));
  OK(cudaEventDestroy(done));
  OK(cudaStreamDestroy(stream));
}

// With one device, it is its own peer.
static void test_several_devices() {
  int count, *here = upload<int>({1, 2});
  OK(cudaGetDeviceCount(&count));
  slowly_add<<<1, 1>>>(here, 2, SLOW);
  cudaStream_t first;
  cudaPointerAttributes of;
  int *soon;
  OK(cudaStreamCreate(&first));
  OK(cudaSetDevice(count - 1));
  OK(cudaMallocAsync(&soon, 4, first));
  EXPECT(!cudaPointerGetAttributes(&of, soon) && of.device == 0);
  OK(cudaFreeAsync(soon, first));
  OK(cudaStreamDestroy(first));
  int *there = upload<int>({0});
  OK(cudaMemcpyPeer(there, count - 1, here, 0, 4));
  multiply<<<1, 1>>>(there, 2);
  OK(cudaMemset(here + 1, 0, 4));
  EXPECT(holds(there, {6}) && holds(here, {3, 0}));
  OK(cudaSetDevice(0));
}

static void test_threads() {
  int *counts = upload(vector<int>(4));
  vector<std::thread> threads;
  for (int t = 0; t < 4; t++)
    threads.emplace_back([=] {
      cudaStream_t own;
      cudaStreamCreate(&own);
      for (int i = 0; i < 20; i++) slowly_add<<<1, 1, 0, i % 2 ? own : 0>>>(counts + t, t, 1000);
      cudaStreamDestroy(own);
    });
  for (std::thread &each : threads) each.join();
  EXPECT(holds(counts, {0, 20, 40, 60}));
}

static void test_graphs() {
  int *x = upload<int>({1, 1});
  cudaStream_t first, second;
  cudaEvent_t fork, join;
  cudaGraph_t graph;
  cudaGraphExec_t ready;
  cudaStreamCaptureStatus status;
  OK(cudaStreamCreate(&first));
  OK(cudaStreamCreate(&second));
  OK(cudaEventCreateWithFlags(&fork, cudaEventDisableTiming));
  OK(cudaEventCreateWithFlags(&join, cudaEventDisableTiming));
  OK(cudaStreamBeginCapture(first, cudaStreamCaptureModeGlobal));
  multiply<<<1, 1, 0, first>>>(x, 2);
  OK(cudaEventRecord(fork, first));
  OK(cudaStreamWaitEvent(second, fork));
  slowly_add<<<1, 1, 0, second>>>(x, 1, 10);
  EXPECT(!cudaStreamIsCapturing(second, &status) && status == cudaStreamCaptureStatusActive);
  OK(cudaEventRecord(join, second));
  OK(cudaStreamWaitEvent(first, join));
  OK(cudaMemcpyAsync(x + 1, x, 4, cudaMemcpyDeviceToDevice, first));
  OK(cudaStreamEndCapture(first, &graph));
  EXPECT(holds(x, {1, 1}));
  OK(cudaGraphInstantiate(&ready, graph, 0));
  OK(cudaGraphDestroy(graph));
  for (int i = 0; i < 3; i++) OK(cudaGraphLaunch(ready, second));
  EXPECT(holds(x, {15, 15}));
  OK(cudaGraphExecDestroy(ready));

  OK(cudaStreamBeginCapture(first, cudaStreamCaptureModeGlobal));
  FAILS(cudaErrorStreamCaptureUnsupported, cudaStreamSynchronize(first));
  FAILS(cudaErrorStreamCaptureInvalidated, cudaStreamEndCapture(first, &graph));

  OK(cudaStreamBeginCapture(first, cudaStreamCaptureModeGlobal));
  EXPECT(cudaStreamIsCapturing(0, &status) == cudaErrorStreamCaptureImplicit);
  EXPECT(!cudaStreamIsCapturing(first, &status) && status == cudaStreamCaptureStatusActive);
  REFUSED(cudaMemsetAsync(x, 0, 4));
  FAILS(cudaErrorStreamCaptureInvalidated, cudaStreamEndCapture(first, &graph));

  // NVIDIA does not say whether the capture goes on after this.
  OK(cudaStreamBeginCapture(first, cudaStreamCaptureModeGlobal));
  std::thread([&] { EXPECT(cudaStreamEndCapture(first, &graph) == cudaErrorStreamCaptureWrongThread); }).join();
  if (cudaStreamEndCapture(first, &graph) == cudaSuccess) OK(cudaGraphDestroy(graph));
  cudaGetLastError();
  OK(cudaEventDestroy(fork));
  OK(cudaEventDestroy(join));
  OK(cudaStreamDestroy(first));
  OK(cudaStreamDestroy(second));
}

static void test_replays_follow_each_other() {
  int *x = upload<int>({0});
  cudaStream_t streams[2];
  cudaGraph_t graph;
  cudaGraphExec_t ready;
  for (cudaStream_t &each : streams) OK(cudaStreamCreate(&each));
  OK(cudaStreamBeginCapture(streams[0], cudaStreamCaptureModeGlobal));
  multiply<<<1, 1, 0, streams[0]>>>(x, 10);
  slowly_add<<<1, 1, 0, streams[0]>>>(x, 1, SLOW);
  OK(cudaStreamEndCapture(streams[0], &graph));
  OK(cudaGraphInstantiate(&ready, graph, 0));
  for (int i = 0; i < 4; i++) OK(cudaGraphLaunch(ready, streams[i % 2]));
  EXPECT(holds(x, {1111}));
  OK(cudaGraphExecDestroy(ready));
  OK(cudaGraphDestroy(graph));
  for (cudaStream_t each : streams) OK(cudaStreamDestroy(each));
}

static void test_functions() {
  int *x = upload<int>({2, 3}), factor = 5, grid, block, blocks;
  void *args[] = {&x, &factor};
  cudaFuncAttributes attributes;
  OK(cudaFuncGetAttributes(&attributes, multiply));
  OK(cudaFuncSetCacheConfig(multiply, cudaFuncCachePreferL1));
  OK(cudaFuncSetAttribute(multiply, cudaFuncAttributePreferredSharedMemoryCarveout, 50));
  FAILS(cudaErrorInvalidValue, cudaFuncSetAttribute(multiply, cudaFuncAttributePreferredSharedMemoryCarveout, 101));
  OK(cudaOccupancyMaxPotentialBlockSize(&grid, &block, multiply, 0, 128));
  OK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, multiply, block, 0));
  EXPECT(grid > 0 && block > 0 && block <= 128 && blocks > 0 && attributes.maxThreadsPerBlock >= block);
  OK(cudaLaunchKernel((void *)multiply, 2, 1, args, 0, 0));
  EXPECT(holds(x, {10, 15}));
}

__global__ void sample(float *to, cudaTextureObject_t image, cudaTextureObject_t line, cudaSurfaceObject_t canvas) {
  to[0] = tex2D<float>(image, 1.0f, 0.5f);
  to[1] = tex2D<float>(image, 9.0f, 1.5f);
  to[2] = tex1Dfetch<int2>(line, 1).y;
  surf2Dwrite(50.0f, canvas, sizeof(float), 0);
}

static void test_textures() {
  float texels[2][2] = {{1, 2}, {3, 4}}, *to = upload(vector<float>(3));
  cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
  cudaResourceDesc picture = {}, drawing = {}, memory = {};
  cudaTextureDesc smooth = {}, exact = {};
  cudaTextureObject_t image, line;
  cudaSurfaceObject_t canvas;
  OK(cudaMallocArray(&picture.res.array.array, &format, 2, 2));
  OK(cudaMallocArray(&drawing.res.array.array, &format, 2, 1, cudaArraySurfaceLoadStore));
  OK(cudaMemcpy2DToArray(picture.res.array.array, 0, 0, texels, 8, 8, 2, cudaMemcpyHostToDevice));
  memory.resType = cudaResourceTypeLinear;
  memory.res.linear = {upload<int>({5, 6, 7, 8}), cudaCreateChannelDesc<int2>(), 16};
  smooth.addressMode[0] = cudaAddressModeClamp;
  smooth.filterMode = cudaFilterModeLinear;
  OK(cudaCreateTextureObject(&image, &picture, &smooth, nullptr));
  OK(cudaCreateTextureObject(&line, &memory, &exact, nullptr));
  OK(cudaCreateSurfaceObject(&canvas, &drawing));
  sample<<<1, 1>>>(to, image, line, canvas);
  EXPECT(holds(to, {1.5f, 4, 8}));
  OK(cudaMemcpy2DFromArray(texels, 4, drawing.res.array.array, 4, 0, 4, 1, cudaMemcpyDeviceToHost));
  EXPECT(texels[0][0] == 50);
  OK(cudaDestroyTextureObject(image));
  OK(cudaDestroyTextureObject(line));
  OK(cudaDestroySurfaceObject(canvas));
  OK(cudaFreeArray(picture.res.array.array));
  OK(cudaFreeArray(drawing.res.array.array));
}

static void test_arrays() {
  cudaChannelFormatDesc words = cudaCreateChannelDesc<int>(), bytes = cudaCreateChannelDesc<char>();
  cudaArray_t wide, narrow;
  vector<int> all(8), run = {1, 2, 3, 4, 5, 6};
  OK(cudaMallocArray(&wide, &words, 2, 4));
  OK(cudaMallocArray(&narrow, &bytes, 8, 4));
  OK(cudaMemcpyToArray(wide, 0, 0, all.data(), 32, cudaMemcpyHostToDevice));
  OK(cudaMemcpyToArray(wide, 4, 0, run.data(), 24, cudaMemcpyHostToDevice));
  OK(cudaMemcpyFromArray(all.data(), wide, 0, 0, 32, cudaMemcpyDeviceToHost));
  EXPECT(all == vector<int>{0, 1, 2, 3, 4, 5, 6, 0});

  cudaMemcpy3DParms box = {};
  box.srcArray = wide;
  box.dstArray = narrow;
  box.extent = make_cudaExtent(2, 2, 1);
  box.kind = cudaMemcpyDeviceToDevice;
  REFUSED(cudaMemcpy3D(&box));
  box.dstArray = wide;
  box.dstPos.y = 2;
  OK(cudaMemcpy3D(&box));
  box.srcPtr = make_cudaPitchedPtr(upload(all), 8, 8, 4);
  REFUSED(cudaMemcpy3D(&box));
  OK(cudaMemcpyFromArray(run.data(), wide, 4, 0, 24, cudaMemcpyDeviceToHost));
  EXPECT(run == vector<int>{1, 2, 3, 0, 1, 2});
  OK(cudaFreeArray(wide));
  OK(cudaFreeArray(narrow));
}

int main() {
  test_devices();
  test_errors();
  test_copies();
  test_kinds_of_memory();
  test_order();
  test_host_functions();
  OK(cudaDeviceReset());
  test_several_devices();
  test_threads();
  test_graphs();
  test_replays_follow_each_other();
  test_functions();
  test_textures();
  test_arrays();
  return verdict();
}
