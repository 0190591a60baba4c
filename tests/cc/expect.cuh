// The samples check themselves, and build with nvcc too. Each ends by printing how many checks held.
#pragma once
#include <cstdio>
#include <cstdlib>
#include <vector>

static int held, failed;

#define EXPECT(...) \
  ((__VA_ARGS__) ? (void)held++ : (void)(failed++, printf("%s:%d: %s\n", __FILE__, __LINE__, #__VA_ARGS__)))
#define OK(...) EXPECT((__VA_ARGS__) == cudaSuccess)
#define FAILS(error, ...) EXPECT((__VA_ARGS__) == (error) && cudaGetLastError() == (error))
// For where NVIDIA does not say which error it is.
#define REFUSED(...) EXPECT((__VA_ARGS__) != cudaSuccess && cudaGetLastError() != cudaSuccess)

template <class T> T *upload(const std::vector<T> &values) {
  T *made;
  OK(cudaMalloc(&made, values.size() * sizeof(T)));
  OK(cudaMemcpy(made, values.data(), values.size() * sizeof(T), cudaMemcpyHostToDevice));
  return made;
}

template <class T> std::vector<T> download(const T *from, size_t count) {
  std::vector<T> values(count);
  OK(cudaMemcpy(values.data(), from, count * sizeof(T), cudaMemcpyDeviceToHost));
  return values;
}

template <class T> bool holds(const T *memory, const std::vector<T> &wanted) {
  return download(memory, wanted.size()) == wanted;
}

static int verdict() {
  OK(cudaGetLastError());
  OK(cudaDeviceReset());
  printf("%d held, %d failed\n", held, failed);
  return failed != 0;
}
