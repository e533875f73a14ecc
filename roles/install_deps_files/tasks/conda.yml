---
# A role that is included from here cannot always see the variables of install_deps_common.
- name: Settle what is downloaded
  ansible.builtin.set_fact:
    install_deps_conda_plan:
      gcc: "{{ install_deps_gcc }}"
      sysroot: "{{ install_deps_sysroot }}"
      tools: "{{ _install_deps_conda_tools }}"

- name: Install GCC {{ install_deps_gcc }}
  ansible.builtin.include_role:
    name: conda_compiler
  vars:
    conda_compiler_prefix: /opt/conda-forge/gcc
    conda_compiler_packages: ["gxx_impl_PLATFORM={{ install_deps_conda_plan.gcc }}"]
    conda_compiler_sysroot: "{{ install_deps_conda_plan.sysroot }}"
  when: _install_deps_from_conda

- name: Install the build tools
  when: install_deps_conda_plan.tools != []
  block:
    - name: Download the build tools
      ansible.builtin.include_role:
        name: rolecast_conda
      vars:
        rolecast_conda_prefix: /opt/conda-forge/tools
        rolecast_conda_packages: "{{ install_deps_conda_plan.tools }}"
        # CMake searches the prefix that it is installed in, and must not find the libraries of the tools there.
        rolecast_conda_exclude: >-
          {{ ['include', 'lib/*.a', 'lib/cmake', 'lib/pkgconfig', '*/__pycache__']
             + ['man', 'share/doc', 'share/info', 'share/locale', 'share/man']
               * (rolecast_slim | default(true) | bool) }}
        rolecast_conda_exclude_packages: [ld_impl_*, tk]

    - name: Gather their commands in one folder, without those of their dependencies
      install_deps_commands:
        prefix: /opt/conda-forge/tools
        packages: "{{ install_deps_conda_plan.tools }}"
        machine: "{{ rolecast_base.machine }}"

- name: Install each Python
  ansible.builtin.include_role:
    name: install_deps_common
    tasks_from: python
  vars:
    _install_deps_prefix: /opt/conda-forge/pythons/{{ _install_deps_version }}
  loop: "{{ ([_install_deps_conda_python] * _install_deps_from_conda + _install_deps_extra_pythons) | unique }}"
  loop_control:
    loop_var: _install_deps_version
