// These are the parts of torch/extension.h that every extension needs. The rest doubles the time.
#include <ATen/core/Tensor.h>
#include <torch/csrc/utils/pybind.h>

PYBIND11_MODULE(TORCH_EXTENSION_NAME, module) {
  module.def("squares", [](const at::Tensor &values) { return values.mul(values); });
}
