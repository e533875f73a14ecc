---
_conda_env_prefix: /opt/conda-env
_conda_env_packages: "{{ [conda_env_packages] | flatten | select | list }}"
_conda_env_is_wanted: "{{ _conda_env_packages != [] or conda_env_file | default('', true) != '' }}"

# They link with the image's compiler, so conda-forge's and its sysroot would be dead weight.
_conda_env_compilers: [binutils*, gcc*, gfortran*, gxx*, ld_impl_*, sysroot_*]
_conda_env_spare_paths:
  - compiler_compat
  - etc/conda
  - go/api
  - go/doc
  - go/test
  - go/*/testdata
  - go/*_test.go
  - man
  - share/doc
  - share/gtk-doc
  - share/info
  - share/man
  - share/python_compiler_compat
