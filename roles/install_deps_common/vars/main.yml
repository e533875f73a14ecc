---
# rolecast keys a step on every variable that its templates name, even in a branch that is not taken.
# So nothing that install_deps_files or install_deps_tools evaluates may name the user's package lists.
_install_deps_from_conda: >-
  {{ install_deps_source == 'conda' or (install_deps_source == 'auto' and rolecast_base.manager != 'apt') }}

# `-e install_deps_apt=a,b` gives text, and not a list.
_install_deps_own_packages: >-
  {{ [install_deps_apt, install_deps_packages] | flatten | map('split', ',') | flatten | select | unique }}
_install_deps_own_wheels:
  packages: "{{ [install_deps_pip] | flatten | select }}"
  no_deps: "{{ [install_deps_pip_no_deps] | flatten | select }}"
  extra_indexes: "{{ install_deps_pip_extra_indexes }}"
  requirements: "{{ install_deps_requirements.requirements }}"
  files: "{{ install_deps_requirements.texts }}"

_install_deps_system_defaults: >-
  {{ [[] if _install_deps_from_conda else
      install_deps_apt_defaults if rolecast_base.manager == 'apt' else install_deps_dnf_defaults,
      install_deps_interactive]
     | flatten | map('split', ',') | flatten | select }}
_install_deps_conda_specs: >-
  {{ [install_deps_conda_defaults if _install_deps_from_conda else [], install_deps_conda] | flatten | select }}
# The last spec of each name, so that the user's version replaces a default.
_install_deps_conda_tools: >-
  {{ dict(_install_deps_conda_specs | map('regex_replace', '[ =<>!~].*', '') | zip(_install_deps_conda_specs))
     .values() | list }}

_install_deps_root: /opt/conda-forge
_install_deps_conda_path: >-
  {{ [_install_deps_root ~ '/gcc/bin'] * _install_deps_from_conda
     + [_install_deps_root ~ '/tools/commands'] * (_install_deps_conda_tools != []) }}

_install_deps_wanted_python: "{{ install_deps_python | default('', true) | string }}"
_install_deps_conda_python: "{{ _install_deps_wanted_python or '3.13' }}"
_install_deps_extra_pythons: >-
  {{ [install_deps_extra_pythons] | flatten | map('string') | map('split', ',') | flatten | select }}

# The commands that verification holds the image to, by the package that brings each.
_install_deps_commands:
  ccache: ccache
  cmake: cmake
  g++: g++
  gcc: gcc
  gcc-c++: g++
  gdb: gdb
  git: git
  git-core: git
  make: make
  ninja: ninja
  ninja-build: ninja
  patchelf: patchelf
