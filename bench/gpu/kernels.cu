// The CUDA side of the GPU benchmark: the kernels of kernels.f90, as one would first write them.

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <vector>

constexpr int side = 8192, n = side * side, width = 1024, rows = n / width, threads = 128;

__global__ void triad(double *a, const double *b, const double *c) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  a[i] = b[i] + 3 * c[i];
}

__device__ void addWarp(double *total, double part) {
  for (int distance = 16; distance > 0; distance /= 2)
    part += __shfl_down_sync(~0U, part, distance);
  if (threadIdx.x % 32 == 0)
    atomicAdd(total, part);
}

__global__ void dot(const double *a, const double *b, double *total) {
  double part = 0;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    part += a[i] * b[i];
  addWarp(total, part);
}

__global__ void stencil(double *a, const double *b) {
  int i = blockIdx.x * blockDim.x + threadIdx.x, at = (blockIdx.y + 1) * side + i;
  if (i > 0 && i < side - 1)
    a[at] = b[at - 1] + b[at + 1] + b[at - side] + b[at + side] - 3 * b[at];
}

__global__ void normalize(double *a, const double *b, double *norms) {
  __shared__ double total;
  int row = blockIdx.x * width;
  if (threadIdx.x == 0)
    total = 0;
  __syncthreads();
  double part = 0;
  for (int i = threadIdx.x; i < width; i += blockDim.x)
    part += b[row + i];
  addWarp(&total, part);
  __syncthreads();
  if (threadIdx.x == 0)
    norms[blockIdx.x] = total;
  double factor = 1 / total;
  for (int i = threadIdx.x; i < width; i += blockDim.x)
    a[row + i] = b[row + i] * factor;
}

static double *upload(int period, double offset) {
  std::vector<double> values(n);
  for (int i = 0; i < n; ++i)
    values[i] = i % period + offset;
  double *array = nullptr;
  cudaMalloc(&array, n * sizeof(double));
  cudaMemcpy(array, values.data(), n * sizeof(double), cudaMemcpyHostToDevice);
  return array;
}

int main() {
  double *a = upload(1, 0), *b = upload(7, 1), *c = upload(5, 0), *total = nullptr;
  cudaMalloc(&total, sizeof(double));
  auto runDot = [&] {
    double result = 0;
    cudaMemsetAsync(total, 0, sizeof(double));
    dot<<<3200, threads>>>(a, b, total);
    cudaMemcpy(&result, total, sizeof(double), cudaMemcpyDeviceToHost);
    return result;
  };
  auto measure = [&](const char *name, auto launch) {
    using Clock = std::chrono::steady_clock;
    std::chrono::duration<double, std::micro> best = std::chrono::hours(1);
    for (int i = 0; i < 50; ++i) {
      Clock::time_point start = Clock::now();
      launch();
      cudaDeviceSynchronize();
      best = std::min<decltype(best)>(best, Clock::now() - start);
    }
    std::printf("%-9s%10.1f%15.0f.\n", name, best.count(), runDot());
  };
  measure("triad", [&] { triad<<<n / threads, threads>>>(a, b, c); });
  measure("dot", runDot);
  measure("stencil", [&] { stencil<<<dim3(side / threads, side - 2), threads>>>(a, b); });
  measure("normalize", [&] { normalize<<<rows, threads>>>(a, b, c); });
  return cudaGetLastError() == cudaSuccess ? 0 : 1;
}
