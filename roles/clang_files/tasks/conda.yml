---
- name: Install clang {{ clang_version }}
  ansible.builtin.include_role:
    name: conda_compiler
  vars:
    conda_compiler_prefix: "{{ _clang_conda_prefix }}"
    conda_compiler_packages: "{{ _clang_conda_packages | flatten | map('replace', 'N', clang_version | string) }}"
    conda_compiler_sysroot: "{{ clang_sysroot }}"
    conda_compiler_exclude: >-
      {{ _clang_conda_harmful_paths + _clang_conda_spare_paths * (rolecast_slim | default(true) | bool) }}
    conda_compiler_exclude_packages: "{{ _clang_conda_spare_packages }}"
