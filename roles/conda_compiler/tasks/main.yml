---
- name: Install the compiler and a sysroot
  ansible.builtin.include_role:
    name: rolecast_conda
  vars:
    rolecast_conda_prefix: "{{ conda_compiler_prefix }}"
    rolecast_conda_packages: >-
      {{ (conda_compiler_packages + ['sysroot_PLATFORM' ~ _conda_compiler_glibc])
         | map('replace', 'PLATFORM', _conda_compiler_platform) }}
    rolecast_conda_exclude: "{{ _conda_compiler_spare_paths + conda_compiler_exclude }}"
    rolecast_conda_exclude_packages: "{{ ['tzdata'] + conda_compiler_exclude_packages }}"
    _conda_compiler_glibc: >-
      {{ '=' ~ _conda_compiler_sysroot if _conda_compiler_sysroot else '<=' ~ rolecast_base.glibc }}

- name: Make it work with no conda environment
  conda_compiler_configure:
    prefix: "{{ conda_compiler_prefix }}"
    machine: "{{ rolecast_base.machine }}"
    base_libraries: "{{ _conda_compiler_sysroot in ['', rolecast_base.glibc] }}"
    # What is built for other machines cannot count on a libstdc++ as new as this one.
    static_libstdcxx: "{{ _conda_compiler_sysroot != '' or rolecast_base.manylinux }}"
