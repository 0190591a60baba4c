/* What a device tells of itself, as X(name after cudaDevAttr, number, field of cudaDeviceProp). */
#ifndef DLGPU_CC_ATTRIBUTES_H
#define DLGPU_CC_ATTRIBUTES_H

#define DLGPU_CC_ATTRIBUTES(X)                                        \
  X(MaxThreadsPerBlock, 1, maxThreadsPerBlock)                        \
  X(MaxBlockDimX, 2, maxThreadsDim[0])                                \
  X(MaxBlockDimY, 3, maxThreadsDim[1])                                \
  X(MaxBlockDimZ, 4, maxThreadsDim[2])                                \
  X(MaxGridDimX, 5, maxGridSize[0])                                   \
  X(MaxGridDimY, 6, maxGridSize[1])                                   \
  X(MaxGridDimZ, 7, maxGridSize[2])                                   \
  X(MaxSharedMemoryPerBlock, 8, sharedMemPerBlock)                    \
  X(TotalConstantMemory, 9, totalConstMem)                            \
  X(WarpSize, 10, warpSize)                                           \
  X(MaxPitch, 11, memPitch)                                           \
  X(MaxRegistersPerBlock, 12, regsPerBlock)                           \
  X(ClockRate, 13, clockRate)                                         \
  X(TextureAlignment, 14, textureAlignment)                           \
  X(GpuOverlap, 15, deviceOverlap)                                    \
  X(MultiProcessorCount, 16, multiProcessorCount)                     \
  X(KernelExecTimeout, 17, kernelExecTimeoutEnabled)                  \
  X(Integrated, 18, integrated)                                       \
  X(CanMapHostMemory, 19, canMapHostMemory)                           \
  X(ComputeMode, 20, computeMode)                                     \
  X(MaxTexture1DWidth, 21, maxTexture1D)                              \
  X(MaxTexture2DWidth, 22, maxTexture2D[0])                           \
  X(MaxTexture2DHeight, 23, maxTexture2D[1])                          \
  X(MaxTexture3DWidth, 24, maxTexture3D[0])                           \
  X(MaxTexture3DHeight, 25, maxTexture3D[1])                          \
  X(MaxTexture3DDepth, 26, maxTexture3D[2])                           \
  X(SurfaceAlignment, 30, surfaceAlignment)                           \
  X(ConcurrentKernels, 31, concurrentKernels)                         \
  X(EccEnabled, 32, ECCEnabled)                                       \
  X(PciBusId, 33, pciBusID)                                           \
  X(PciDeviceId, 34, pciDeviceID)                                     \
  X(TccDriver, 35, tccDriver)                                         \
  X(MemoryClockRate, 36, memoryClockRate)                             \
  X(GlobalMemoryBusWidth, 37, memoryBusWidth)                         \
  X(L2CacheSize, 38, l2CacheSize)                                     \
  X(MaxThreadsPerMultiProcessor, 39, maxThreadsPerMultiProcessor)     \
  X(AsyncEngineCount, 40, asyncEngineCount)                           \
  X(UnifiedAddressing, 41, unifiedAddressing)                         \
  X(PciDomainId, 50, pciDomainID)                                     \
  X(TexturePitchAlignment, 51, texturePitchAlignment)                 \
  X(ComputeCapabilityMajor, 75, major)                                \
  X(ComputeCapabilityMinor, 76, minor)                                \
  X(StreamPrioritiesSupported, 78, streamPrioritiesSupported)         \
  X(MaxSharedMemoryPerMultiprocessor, 81, sharedMemPerMultiprocessor) \
  X(MaxRegistersPerMultiprocessor, 82, regsPerMultiprocessor)         \
  X(ManagedMemory, 83, managedMemory)                                 \
  X(IsMultiGpuBoard, 84, isMultiGpuBoard)                             \
  X(PageableMemoryAccess, 88, pageableMemoryAccess)                   \
  X(ConcurrentManagedAccess, 89, concurrentManagedAccess)             \
  X(ComputePreemptionSupported, 90, computePreemptionSupported)       \
  X(CooperativeLaunch, 95, cooperativeLaunch)                         \
  X(MaxSharedMemoryPerBlockOptin, 97, sharedMemPerBlockOptin)         \
  X(MaxBlocksPerMultiprocessor, 106, maxBlocksPerMultiProcessor)      \
  X(MemoryPoolsSupported, 115, memoryPoolsSupported)

#endif
