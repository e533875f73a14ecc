# C++ and Python with clang 17, GCC, CMake and Bazel.
base: {debian: trixie}
# What changes most goes last: your own packages rerun only the roles that follow them.
roles: [{role: install_deps_tools, install_deps_interactive: [nano, bash-completion]},
        clang-17, bazel, install_deps_packages, install_deps_pip, configure_env]
# Variables go here too, as env: {NAME: value}, unless a role needs them: an edit then starts no Ansible.
config: {workdir: /src}
