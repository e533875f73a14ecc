---
_cuda_installed: "{{ cuda_source != 'hermetic' }}"

_cuda_hermetic:
  HERMETIC_CUDA_VERSION: "{{ _cuda_plan.release }}"
  HERMETIC_CUDNN_VERSION: "{{ _cuda_plan.cudnn_version }}"
  HERMETIC_NCCL_VERSION: "{{ _cuda_plan.nccl_version }}"
  HERMETIC_CUDA_COMPUTE_CAPABILITIES: "{{ _cuda_plan.capabilities | join(',') }}"

_cuda_runtime_env: "{{ _cuda_plan.major | cuda_runtime_env(cuda_base) }}"

# For CMake and PyTorch. No plain C or C++ compile reads any of these.
_cuda_toolkit_env:
  CUDA_HOME: "{{ _cuda_prefix }}"
  CUDA_PATH: "{{ _cuda_prefix }}"
  CUDAHOSTCXX: "{{ cuda_host.path }}"
  CUDAARCHS: "{{ _cuda_plan.cmake_architectures }}"
  TORCH_CUDA_ARCH_LIST: "{{ _cuda_plan.torch_architectures }}"
# The older variable draws a warning when a command gives -ccbin too.
_cuda_nvcc_env: >-
  {{ {'NVCC_CCBIN': cuda_host.path} if _cuda_plan.version is version('12.6', '>=')
     else {'NVCC_PREPEND_FLAGS': '-ccbin ' ~ cuda_host.path} }}

_cuda_tools:
  nvcc: {path: "{{ _cuda_prefix }}/bin/nvcc", version: "{{ _cuda_plan.version }}"}
  cuobjdump: {path: "{{ _cuda_prefix }}/bin/cuobjdump"}
