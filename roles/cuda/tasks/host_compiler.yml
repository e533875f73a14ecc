---
- name: List the image's C++ compilers
  ansible.builtin.shell: |
    for compiler in /opt/conda-forge/gcc/bin/g++ /opt/rh/*/root/usr/bin/g++ /usr/bin/g++ \
      /opt/conda-forge/llvm/bin/clang++
    do
      if version=$("$compiler" -dumpversion 2> /dev/null); then echo "$compiler ${version%%.*}"; fi
    done
  register: cuda_probe
  changed_when: false
  check_mode: false

- name: Choose the host compiler
  ansible.builtin.set_fact:
    cuda_host: >-
      {{ _cuda_settings | cuda_choose_compiler(rolecast_base, dict(cuda_probe.stdout_lines | map('split'))) }}

- name: Install the host compiler with apt
  ansible.builtin.include_role:
    name: rolecast_apt
  vars:
    rolecast_apt_packages: ["{{ cuda_host.apt }}"]
    rolecast_apt_slim: true
  when: cuda_host.apt is defined

- name: Install the host compiler from conda-forge
  ansible.builtin.include_role:
    name: conda_compiler
  vars:
    conda_compiler_prefix: /opt/conda-forge/cuda-gcc
    conda_compiler_packages: ["gxx_impl_PLATFORM={{ cuda_host.conda }}"]
  when: cuda_host.conda is defined
