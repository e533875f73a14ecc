# For building XLA, JAX and PyTorch/XLA: one image for each kind of accelerator.
base: {debian: trixie}
playbook: toolchain.yml
vars:
  buildtools_commands: [buildifier]  # add buildozer if the build can reach GitHub's releases
  # install_deps_extra_pythons: ["3.11", "3.12", "3.14"]
  install_deps_interactive: [nano, bash-completion]
  install_deps_apt: [libopenblas-dev]
  install_deps_packages: [patchelf]
  install_deps_pip: [numpy]
  configure_env_vars: {ACCELERATOR: "{{ accelerator }}"}
matrix:
  accelerator: [cpu, cuda, sycl]
image: "xla-dev:{{ accelerator }}"
config: {workdir: /src}
