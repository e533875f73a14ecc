---
- name: Install from conda-forge
  ansible.builtin.include_role:
    name: rolecast_conda
  vars:
    rolecast_conda_prefix: "{{ _cuda_prefix }}"
    rolecast_conda_packages: "{{ _cuda_packages | flatten }}"
    # nvcc does not use this library of 85 MB, which lets a program compile PTX by itself.
    rolecast_conda_exclude: >-
      {{ ['*/libnvptxcompiler_static.a']
         * (rolecast_slim | default(true) | bool and 'libnvptxcompiler' not in _cuda_extra | join) }}
    # The image's own copies of these must not be hidden from the loader.
    rolecast_conda_exclude_packages: [libgcc, libgcc-ng, libstdcxx, libstdcxx-ng, libgomp, _openmp_mutex, libzlib]
    _cuda_packages:
      - cuda-version={{ _cuda_plan.version }}
      - [cuda-nvcc-impl, cuda-cudart-dev, cuda-cuobjdump, cuda-driver-dev] # cuda-nvcc would bring conda's GCC
      - "{{ ['cudnn=' ~ (cuda_cudnn_version or '*')] if cuda_cudnn | bool else [] }}"
      - "{{ ['nccl=' ~ (cuda_nccl_version or '*')] if cuda_nccl | bool else [] }}"
      - "{{ _cuda_extra }}"
