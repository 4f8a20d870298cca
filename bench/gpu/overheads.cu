// The kernels of overheads.f90, as one would first write them in CUDA.

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <numeric>
#include <vector>

constexpr int n = 4 * 1024 * 1024, terms = 16, bins = 32, threads = 128;

__global__ void launch(double *a) { a[0] += 1; }

__global__ void privateArray(double *a, const int *keys) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  double work[terms], total = 0;
  for (int k = 1; k <= terms; ++k)
    work[k - 1] = keys[i] + k;
  for (int k = 1; k <= terms; ++k)
    total += k * work[(keys[i] + 5 * k) & (terms - 1)];
  a[i] = total;
}

// CUDA C++ has no automatic arrays, so this one has the greatest length that occurs.
__device__ double weigh(int key, int length) {
  double work[terms], total = 0;
  for (int k = 1; k <= length; ++k)
    work[k - 1] = key + k;
  for (int k = 1; k <= length; ++k)
    total += k * work[(key + 5 * k) % length];
  return total;
}

__global__ void automaticArray(double *a, const int *keys) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  a[i] = weigh(keys[i], terms - keys[i] % 4);
}

__global__ void arrayReduction(int *counts, const int *keys) {
  __shared__ int ofBlock[bins];
  if (threadIdx.x < bins)
    ofBlock[threadIdx.x] = 0;
  __syncthreads();
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    atomicAdd(&ofBlock[keys[i] % bins], 1);
  __syncthreads();
  if (threadIdx.x < bins)
    atomicAdd(&counts[threadIdx.x], ofBlock[threadIdx.x]);
}

template <class T> static T *upload(const std::vector<T> &values) {
  T *array = nullptr;
  cudaMalloc(&array, values.size() * sizeof(T));
  cudaMemcpy(array, values.data(), values.size() * sizeof(T), cudaMemcpyHostToDevice);
  return array;
}

template <class T> static void download(std::vector<T> &values, const T *array) {
  cudaMemcpy(values.data(), array, values.size() * sizeof(T), cudaMemcpyDeviceToHost);
}

template <class Run, class Checksum>
static void measure(const char *name, int rounds, Run run, Checksum checksum) {
  using Clock = std::chrono::steady_clock;
  std::chrono::duration<double, std::micro> best = std::chrono::hours(1);
  for (int i = 0; i < rounds; ++i) {
    Clock::time_point start = Clock::now();
    run();
    cudaDeviceSynchronize();
    best = std::min<decltype(best)>(best, Clock::now() - start);
  }
  std::printf("%-15s%12.1f%17.0f.\n", name, best.count(), checksum());
}

int main() {
  std::vector<double> hostA(n);
  std::vector<int> hostKeys(n), hostCounts(bins);
  for (int i = 0; i < n; ++i)
    hostKeys[i] = i % 1009;
  double *a = upload(hostA);
  int *keys = upload(hostKeys), *counts = upload(hostCounts);

  auto sumOfA = [&] {
    download(hostA, a);
    return std::accumulate(hostA.begin(), hostA.end(), 0.0);
  };
  auto count = [&] {
    cudaMemsetAsync(counts, 0, bins * sizeof(int));
    arrayReduction<<<3200, threads>>>(counts, keys);
    download(hostCounts, counts);
  };
  auto weighCounts = [&] {
    double total = 0;
    for (int bin = 0; bin < bins; ++bin)
      total += (bin + 1.0) * hostCounts[bin];
    return total;
  };
  measure("launch", 1000, [&] { launch<<<1, 1>>>(a); }, sumOfA);
  measure("private_array", 10, [&] { privateArray<<<n / threads, threads>>>(a, keys); }, sumOfA);
  measure(
      "automatic_array", 10, [&] { automaticArray<<<n / threads, threads>>>(a, keys); }, sumOfA);
  measure("array_reduction", 10, count, weighCounts);
  return cudaGetLastError() == cudaSuccess ? 0 : 1;
}
