---
# Whether clang_files has installed it, before anything could be asked of apt.
_clang_standalone: "{{ clang_source == 'conda' or (clang_source == 'auto' and rolecast_base.manager != 'apt') }}"
_clang_apt: "{{ clang_probe.stdout | from_yaml }}"
_clang_llvm_is_configured: >-
  {{ clang_llvm_url != 'https://apt.llvm.org' or clang_llvm_key_sha256 != ''
     or clang_llvm_key != 'https://apt.llvm.org/llvm-snapshot.gpg.key' }}
_clang_source: >-
  {{ 'conda' if _clang_standalone else clang_source if clang_source != 'auto'
     else 'debian' if clang_version | int in _clang_apt.offered else 'llvm' if _clang_llvm_is_configured else 'conda' }}

_clang_conda_prefix: /opt/conda-forge/llvm
_clang_bin: "{{ _clang_conda_prefix if _clang_source == 'conda' else '/usr/lib/llvm-' ~ clang_version }}/bin"
_clang_reads_configuration: "{{ clang_version | int >= 16 }}"
_clang_tools: "{{ [clang_tools] | flatten | map('split', ',') | flatten | select }}"
_clang_commands: "{{ ['clang', 'clang++', 'ld.lld', 'llvm-symbolizer'] + _clang_tools }}"

# N stands for the version. In Ubuntu 22.04's own packages, clang brings the sanitizers' runtimes.
_clang_apt_packages:
  - [clang-N, lld-N, llvm-N]
  - "{{ ['libclang-rt-N-dev'] * (clang_sanitizers | bool
        and [rolecast_base.codename, _clang_source] != ['jammy', 'debian']) }}"
  - "{{ ['libomp-N-dev'] * (clang_openmp | bool) }}"
  - "{{ ['libc++-N-dev', 'libc++abi-N-dev'] * (clang_libcxx | bool) }}"
  - "{{ _clang_tools | map('regex_replace', '$', '-N') }}"

_clang_repository:
  name: llvm-{{ clang_version }}
  uris: "{{ clang_llvm_url.rstrip('/') }}/{{ rolecast_base.codename }}/"
  suites: llvm-toolchain-{{ rolecast_base.codename }}-{{ clang_version }}
  components: main
  signed_by: "{{ clang_llvm_key }}"
  key_sha256: "{{ clang_llvm_key_sha256 }}"
