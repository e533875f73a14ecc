---
_cuda_prefix: /usr/local/cuda
_cuda_settings:
  version: "{{ cuda_version | string }}"
  source: "{{ cuda_source }}"
  capabilities: "{{ cuda_compute_capabilities }}"
  host_compiler: "{{ cuda_host_compiler }}"
  cudnn_version: "{{ cuda_cudnn_version | default('', true) | string }}"
  nccl_version: "{{ cuda_nccl_version | default('', true) | string }}"
_cuda_plan: "{{ _cuda_settings | cuda_plan }}"
_cuda_extra: "{{ [cuda_extra_packages] | flatten | select }}"
_cuda_libraries: "{{ ['cudnn' if cuda_cudnn | bool else '', 'nccl' if cuda_nccl | bool else ''] | select }}"
