---
cuda_version: "{{ (cuda_source == 'base' and cuda_base.version | default('')) or '12.9' }}"
cuda_source: "{{ 'base' if cuda_base.present | default(false) else 'conda' }}"
cuda_compute_capabilities: [sm_80, sm_90]
cuda_host_compiler: auto

cuda_cudnn: false
cuda_cudnn_version: ""
cuda_nccl: false
cuda_nccl_version: ""
cuda_extra_packages: []

cuda_redist_url: https://developer.download.nvidia.com/compute
cuda_nccl_url: ""
cuda_nccl_sha256: ""
