# Compiler options that only one family of compilers, or one processor, has.
- names: >-
    -stdlib=.* -Qunused-arguments -fcolor-diagnostics -Wthread-safety\S* -Wself-assign -W(no-)?(error=)?unknown-warning-option
    -W(no-)?(error=)?unused-command-line-argument --?target(=.*)? -flto=thin -ferror-limit=.* -fbracket-depth=.* --cuda-\S+
    -Xclang -Weverything -W(error=)?(covered-switch-default|shorten-64-to-32|unguarded-availability\S*|string-conversion)
    -fprofile-instr-\S+ -fcoverage-mapping -fno-limit-debug-info --?rtlib=.*
  owner: clang, and the compiler is GCC
  advice: Build with clang (CC=clang CXX=clang++), or remove the option
- names: >-
    -fno-canonical-system-headers -fno-lifetime-dse -fno-tree-\S+ -fipa-\S+ -fconserve-stack -fno-gnu-unique -fvar-tracking\S*
    -fno-var-tracking\S* -flto-partition=.* -fcoroutines -fconcepts\S* -fopt-info\S* -mno-avx256-split-\S+ -fno-fat-lto-objects
    -ffat-lto-objects -fuse-linker-plugin -W(no-)?(error=)?(maybe-uninitialized|stringop-\S+|class-memaccess|logical-op)
  owner: GCC, and the compiler is clang
  advice: >-
    Build with GCC, or remove the option. If Bazel adds it, name the real compiler in CC and run `bazel clean --expunge`
- names: -m(no-)?(sse\S*|ssse3|avx2?|fma|f16c|bmi2?|popcnt|aes|pclmul|mmx|32|64) -mfpmath=sse
  owner: x86 processors, and the compiler builds for another architecture, such as aarch64 (ARM)
  advice: Remove the option or use a release that supports this architecture, or build for linux/amd64
- names: -Xcuda-fatbinary\S* -nvcc_options\S* -Xcompiler\S* -Xptxas\S* -Xcudafe\S* --?gencode\S* --expt-\S+ --use_fast_math -ccbin\S*
  owner: nvcc, and another compiler got it
  advice: Compile CUDA files with nvcc, or configure the build for CUDA with clang (in XLA, --config=cuda_clang)
- names: -mfpu=.* -mfloat-abi=.* -marm -mthumb
  owner: 32-bit ARM, and the compiler builds for another architecture
  advice: Remove the option, or use a cross compiler for 32-bit ARM
- names: -mavx512(er|pf|4fmaps|4vnniw) kn[lm]
  owner: Xeon Phi, which GCC 15 and clang 19 dropped
  advice: Update the project, or use an older compiler
