# Options that clang has and GCC lacks.
- names: >-
    -stdlib=.* -Qunused-arguments -fcolor-diagnostics -Wthread-safety\S* -Wself-assign -W(no-)?(error=)?unknown-warning-option
    -W(no-)?(error=)?unused-command-line-argument --?target(=.*)? -flto=thin -ferror-limit=.* -fbracket-depth=.* --cuda-\S+
    -Xclang -Weverything -W(error=)?(covered-switch-default|shorten-64-to-32|unguarded-availability\S*|string-conversion)
    -fprofile-instr-\S+ -fcoverage-mapping -fno-limit-debug-info --?rtlib=.* --gcc-install-dir=.* --no-cuda-\S+
  advice: Build with clang (CC=clang CXX=clang++), or remove the option
- names: --offload-\S+ --hip-\S+ --rocm-\S+ --amdgpu-target=.*
  advice: Compile GPU code with clang, and HIP with hipcc or amdclang++ (CXX=hipcc)
