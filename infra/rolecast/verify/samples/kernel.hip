#include <hip/hip_runtime.h>

// sqrtf comes from the device libraries.
__global__ void root(float *values) { values[threadIdx.x] = sqrtf(values[threadIdx.x]); }

int main() {
  root<<<1, 1>>>(nullptr);
  return hipDeviceSynchronize();
}
