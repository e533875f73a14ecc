#include <ATen/core/Tensor.h>
#include <c10/cuda/CUDAException.h>
#include <c10/cuda/CUDAStream.h>
#include <torch/library.h>

__global__ void square(float *values) { values[threadIdx.x] *= values[threadIdx.x]; }

static at::Tensor squares(const at::Tensor &values) {
  at::Tensor result = values.clone();
  square<<<1, result.numel(), 0, c10::cuda::getCurrentCUDAStream()>>>(result.data_ptr<float>());
  C10_CUDA_CHECK(cudaGetLastError());
  return result;
}

TORCH_LIBRARY(rolecast, library) { library.def("squares", squares); }
