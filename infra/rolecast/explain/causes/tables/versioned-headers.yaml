# Headers that a version of a compiler, library or tool brought or dropped.
- {names: 'sys/sysctl\.h', history: glibc 2.32 removed it, advice: Remove the include or update the project}
- {names: 'xlocale\.h', history: glibc 2.26 removed it, advice: Include locale.h instead or update the project}
- {names: 'stropts\.h sys/ustat\.h libio\.h', history: glibc 2.28 to 2.30 removed it, advice: Remove the include or update the project}
- {names: 'termio\.h', history: glibc 2.42 removed it, advice: Use termios.h or update the project}
- {names: 'rpc/(rpc|types|xdr)\.h', history: glibc 2.32 removed Sun RPC, advice: '{Install:libtirpc-dev}, and pass -I/usr/include/tirpc -ltirpc'}
- {names: 'sys/(random|auxv|single_threaded)\.h threads\.h', history: this glibc is too old to have it, advice: Use a newer base image or sysroot}
- {names: 'linux/cyclades\.h', history: Linux 5.13 removed it, advice: Build a newer release of LLVM or GCC}
- {names: 'execinfo\.h gnu/libc-version\.h', history: 'it is part of glibc, and musl (Alpine) lacks it', advice: Use a base image with glibc}
- {names: 'longintrepr\.h (cell|class|func|gen)object\.h', history: Python 3.11 moved it, advice: 'Install a newer release of the package, regenerate its C code with a newer Cython, or use Python 3.10 or older'}
- {names: 'eval\.h graminit\.h pyarena\.h symtable\.h Python-ast\.h', history: Python 3.10 or 3.11 removed it, advice: Install a newer release of the package or use an older Python}
- {names: 'THC/\w+\.(h|cuh) TH/\w+\.h', history: PyTorch 1.11 removed TH and THC, advice: 'Use a newer release of the extension, port it to ATen, or use PyTorch 1.10 or older'}
- {names: 'torch/\S+ (ATen|c10)/\S+', history: the installed PyTorch is older or newer than the code expects or is not on the include path, advice: Install the PyTorch version that the extension names}
- {names: 'numpy/noprefix\.h', history: NumPy 2 removed it, advice: Update the package or build with numpy<2}
- {names: 'numpy/\w+\.h', history: NumPy's include folder is not on the include path, advice: Install numpy before the build and pass -I with numpy.get_include()}
- {names: 'cuda_(bf16|fp8|fp4|fp6)\.h', history: 'this CUDA toolkit is too old for it (bf16 came with 11.0, fp8 with 11.8, fp4 and fp6 with 12.8)', advice: Install a newer CUDA toolkit and point CUDA_HOME at it}
- {names: 'nvToolsExt\w*\.h', history: CUDA 12.9 removed NVTX 2, advice: Include nvtx3/nvToolsExt.h or update the project}
- {names: '(cub|thrust)/\S+ cuda/std/\S+', history: 'it is part of CUDA''s CCCL, which CUDA 13 moved to include/cccl and conda ships apart', advice: Install cuda-cccl and add its folder to the include path}
- {names: 'google/protobuf/(port_(un)?def\.inc|runtime_version\.h|generated_message_\w+\.h|wire_format_lite_inl\.h|inlined_string_field\.h|stubs/\w+\.h)', history: the code was generated or written for another version of protobuf than the installed headers, advice: Use the protoc and the headers of one protobuf version and regenerate the code}
- {names: 'tbb/(tbb_stddef|task_scheduler_init|atomic|mutex|tbb_thread|pipeline)\.h', history: oneTBB 2021 removed it, advice: Update the project or use TBB 2020}
- {names: 'opencv/\w+\.h', history: OpenCV 4 removed it, advice: Include the opencv2 headers or use OpenCV 3}
- {names: 'openssl/engine\.h', history: newer distributions ship OpenSSL without engines, advice: 'Install libssl-dev (openssl-devel-engine with dnf), or define OPENSSL_NO_ENGINE'}
- {names: 'llvm/(ADT/(Optional|None|Triple)|Support/(Host|TargetRegistry)|Transforms/IPO/PassManagerBuilder)\.h', history: a newer LLVM moved or removed it, advice: Build against the LLVM version that the project names}
- names: 'math_functions\.hpp'
  history: CUDA 9.1 moved it to crt/
  advice: Update the project or its Eigen, or use an older CUDA
- names: 'helper_(cuda|math|functions|timer|string)\.h'
  history: it is part of the CUDA samples, which the toolkit has not included since 11.6
  advice: Fetch cuda-samples and add its Common folder to the include path
- names: '(cutlass|cute)/\S+'
  history: CUTLASS is usually a git submodule, and is not checked out or not on the include path
  advice: Run `git submodule update --init --recursive`
- names: 'mkl\w*\.h'
  history: MKL's headers are not installed, or not on the include path
  advice: Install mkl-include (or mkl-devel) with conda or pip, or set MKLROOT
- names: 'third_party/gpus/cuda/\S+'
  history: TensorFlow's headers expect CUDA's under that path, and its wheel lacks them
  advice: Link the toolkit's include folder to tensorflow/include/third_party/gpus/cuda/include
- names: '(amx\w*|avx512\w+|avxvnni\w*)intrin\.h arm_(sve|bf16|sme|fp16)\.h'
  history: this compiler is too old to have it, or builds for another architecture
  advice: Use a newer GCC or clang, or turn off that instruction set in the build
- names: 'linux/(io_uring|openat2|landlock|memfd|membarrier|userfaultfd|bpf|dma-buf|close_range|pidfd)\.h'
  history: the kernel headers of this system or sysroot are too old to have it, or are not installed
  advice: Use a newer base image or sysroot, or {install:linux-libc-dev}
- names: 'quadmath\.h'
  history: it is one of GCC's own headers, which clang does not search and ARM lacks
  advice: Build with GCC on x86, or turn off quadruple precision
- names: 'tensorflow/core/(framework/(op|op_kernel|shape_inference)|public/session)\.h'
  history: it belongs to TensorFlow, whose include folder is not given to the compiler
  advice: Pass the flags of tf.sysconfig.get_compile_flags(), and install the version that the code was written for
- names: 'linux/videodev\.h'
  history: Linux 2.6.38 removed it
  advice: Include libv4l1-videodev.h, or turn off Video4Linux in the build
