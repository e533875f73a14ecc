# Compiler options that only nvcc, or one kind of processor, has.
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
