---
oneapi_files_root: /opt/intel/oneapi
oneapi_files_series: "{{ (oneapi_version | string).split('.')[:2] | join('.') }}"
oneapi_files_compiler: "{{ oneapi_files_root }}/compiler/{{ oneapi_files_series }}"

# Under -fsycl, oneMKL runs its threads with oneTBB.
oneapi_files_libraries: >-
  {{ ['mkl'] * (oneapi_mkl | bool) + ['tbb'] * (oneapi_tbb | bool or oneapi_mkl | bool)
     + ['dpl'] * (oneapi_dpl | bool) }}

# conda's own GCC, binutils and C library. The compiler uses the system's.
oneapi_files_spare_packages:
  [binutils_impl_*, kernel-headers_*, ld_impl_*, libgcc-devel_*, libstdcxx-devel_*, sysroot_*, tzdata]
oneapi_files_spare_paths:
  # Second copies of bin/compiler/clang and lib/libsycl-jit.so
  - bin/compiler/clang-[0-9]*
  - lib/libsycl-jit.so.*
  # Tools that no compilation calls
  - bin/compiler/clang-include-fixer
  - bin/compiler/clang-tidy
  - bin/compiler/llvm-dwp
  - bin/compiler/llvm-ml
  - bin/compiler/llvm-profgen
  - bin/compiler/modularize
  - bin/run-clang-tidy
  - bin/syclbin-dump
  # Documents. The other folders of share/doc hold licences.
  - share/doc/hwloc
  - share/info
  - share/locale
  - share/man
  # For NVIDIA's and AMD's GPUs, whose adapters are not in the packages
  - lib/clc
oneapi_files_harmful_paths:
  - bin/x86_64-conda-*
  # The compiler searches include/ and lib/ first, so these would hide the system's
  - include/iconv.h
  - include/unicode
  - include/zdict.h
  - include/zstd*.h
  - lib/cmake/zstd
  - lib/libatomic.so
  - lib/libgcc_s*.so
  - lib/libgomp.so
  - lib/libiconv.a
  - lib/libiconv.so
  - lib/libicu*.so
  - lib/libitm.so
  - lib/libquadmath.so
  - lib/libstdc++.so
  - lib/libzstd.so

# oneMKL's SYCL interface has a library and a wheel for each of these.
oneapi_files_mkl_domains: [blas, data_fitting, dft, lapack, rng, sparse, stats, vm]
