---
- name: Install the compiler and the CPU runtime
  ansible.builtin.include_role:
    name: rolecast_conda
  vars:
    rolecast_conda_prefix: "{{ oneapi_files_compiler }}"
    rolecast_conda_packages: >-
      {{ ['dpcpp_impl_linux-64=' ~ oneapi_version, 'intel-opencl-rt=' ~ oneapi_version]
         + ['mkl-devel=' ~ oneapi_files_series] * ('mkl' in oneapi_files_libraries)
         + ['tbb-devel'] * ('tbb' in oneapi_files_libraries) }}
    rolecast_conda_exclude: >-
      {{ oneapi_files_harmful_paths + oneapi_files_spare_paths * (rolecast_slim | default(true) | bool) }}
    rolecast_conda_exclude_packages: "{{ oneapi_files_spare_packages }}"

- name: Tell oneMKL's CMake package that oneTBB is found, which conda's does not
  ansible.builtin.lineinfile:
    path: "{{ oneapi_files_compiler }}/lib/cmake/TBB/TBBConfig.cmake"
    line: set(TBB_tbb_FOUND TRUE)
  when: oneapi_mkl | bool

- name: Add what Intel publishes as wheels
  ansible.builtin.include_tasks: wheels.yml
  when: oneapi_mkl | bool or oneapi_dpl | bool

# conda puts everything in one folder. XLA and -qmkl look where Intel's installer puts each part.
- name: Link the folders of Intel's layout
  ansible.builtin.shell:
    chdir: "{{ oneapi_files_root }}"
    cmd: |
      set -e
      umask 022
      link() { [ "$(readlink "$2")" = "$1" ] || { mkdir -p "${2%/*}"; ln -sfTv "$1" "$2"; }; }
      link {{ oneapi_files_series }} compiler/latest
      for library in {{ oneapi_files_libraries | join(' ') }}; do
        link ../compiler/{{ oneapi_files_series }} "$library/{{ oneapi_files_series }}"
        link {{ oneapi_files_series }} "$library/latest"
      done
  register: oneapi_files_linked
  changed_when: oneapi_files_linked.stdout != ""
