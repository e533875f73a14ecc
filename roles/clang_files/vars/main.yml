---
_clang_rules:
  - holds: "{{ clang_version | string is match('[1-9][0-9]$') and clang_version | int >= 14 }}"
    fault: clang_version is "{{ clang_version }}". Give a major version, 14 or later, such as 17.
  - holds: "{{ clang_source not in ['debian', 'llvm'] or rolecast_base.manager == 'apt' }}"
    fault: "{{ rolecast_base.name }} does not use apt, so clang_source cannot be {{ clang_source }}. Set it to conda."
  - holds: "{{ _clang_standalone or not clang_sysroot }}"
    fault: clang_sysroot applies only to conda-forge's clang. Set clang_source to conda.
  - holds: "{{ not _clang_standalone or rolecast_base.glibc != '' }}"
    fault: >-
      {{ rolecast_base.name }} has no glibc, which conda-forge's packages need.
      Use a base such as Debian, Ubuntu, RHEL or manylinux.

# N stands for the version. Before 16, clang cannot read the headers of a later libstdc++.
_clang_conda_packages:
  - [clangxx=N, lld=N, llvm-tools=N]
  - "{{ ['libstdcxx-devel_PLATFORM', 'libgcc-devel_PLATFORM'] | product([14 if clang_version | int >= 16 else 12])
        | map('join', '=') }}"
  - "{{ ['compiler-rt=N'] * (clang_sanitizers | bool) + ['llvm-openmp=N'] * (clang_openmp | bool) }}"
  - "{{ ['libcxx-devel<=N.99' if clang_version | int >= 17 else 'libcxx=N'] * (clang_libcxx | bool) }}"
  - "{{ ['clang-format=N'] * ('clang-format' in _clang_tools) + ['lldb=N'] * ('lldb' in _clang_tools) }}"
  - "{{ ['clang-tools=N'] * ('clang-tidy' in _clang_tools or 'clangd' in _clang_tools) }}"
_clang_conda_harmful_paths:
  - bin/python* # of lldb's Python, which must not reach PATH
  - bin/openssl
  - lib/libarcher*
  - lib/libomptarget*
_clang_conda_spare_paths:
  - bin/c-index-test
  - bin/llvm-exegesis
  - include/lld
  - lib/liblld*.a
# libclang's package depends on the newest LLVM, whatever this one is.
_clang_conda_spare_packages: >-
  {{ ['libclang13'] + range(clang_version | int + 1, 40) | map('regex_replace', '^', 'libllvm') | list }}
