---
install_deps_source: auto

install_deps_packages: []
install_deps_apt: []
install_deps_apt_defaults:
  - ca-certificates
  - ccache
  - cmake
  - curl
  - g++
  - gcc
  - gdb
  - git
  - less
  - make
  - ninja-build
  - openssh-client
  - patch
  - pkg-config
  - unzip
  - xz-utils
  - zip
install_deps_interactive: []
install_deps_apt_repositories: []
# RHEL has ninja and ccache only in repositories that are off by default.
install_deps_dnf_defaults:
  [ca-certificates, cmake, diffutils, findutils, gcc, gcc-c++, gdb, git-core, less, make, openssh-clients, patch,
   pkgconf-pkg-config, tar, unzip, xz, zip]

install_deps_conda: []
install_deps_conda_defaults:
  [ccache, cmake<4, curl, diffutils, findutils, gdb, git, less, make, ninja, openssh, patch, pkg-config, tar, unzip,
   xz-tools, zip]
install_deps_gcc: 14
install_deps_sysroot: ""

install_deps_pip: []
install_deps_pip_defaults: [setuptools, wheel]
install_deps_pip_requirements: []
install_deps_pip_no_deps: []
install_deps_pip_extra_indexes: []

install_deps_python: ""
install_deps_extra_pythons: []
install_deps_venv: /opt/venv
install_deps_venv_writable: false
