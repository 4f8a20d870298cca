// The kernels of bench/gpu/kernels.cu for arrays of assumed shape, which a kernel gets as the
// addresses of descriptors with strides in bytes.

struct Array {
  char *data;
  long strides[2];
  __device__ double &operator()(int i, int j = 0) const {
    return *reinterpret_cast<double *>(data + i * strides[0] + j * strides[1]);
  }
};

__global__ void triad_s(const Array *a, const Array *b, const Array *c, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    (*a)(i) = (*b)(i) + 3 * (*c)(i);
}

__global__ void dot_s(const Array *a, const Array *b, int n, double *total) {
  double part = 0;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    part += (*a)(i) * (*b)(i);
  for (int distance = 16; distance > 0; distance /= 2)
    part += __shfl_down_sync(~0U, part, distance);
  if (threadIdx.x % 32 == 0)
    atomicAdd(total, part);
}

__global__ void stencil_s(const Array *a, const Array *from, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x, j = blockIdx.y + 1;
  const Array &b = *from;
  if (i > 0 && i < n - 1)
    (*a)(i, j) = b(i - 1, j) + b(i + 1, j) + b(i, j - 1) + b(i, j + 1) - 3 * b(i, j);
}
