# Symbols that the loader reports as undefined, with the library that should have had each. C++ names are mangled.
- names: _Z[A-Z]*(3c10|2at|5torch|6caffe2)\w+ _ZN8pybind11\w+N(2at|3c10)\w+ (THP|THC|THNN|aoti_torch_)\w+
  why: >-
    It was built against another version or build (CPU or CUDA, C++ ABI) of PyTorch than the one installed, or a second
    libtorch is found first.
  advice: >-
    Install the build that matches `torch.__version__`, or rebuild it against the installed PyTorch:
    `pip install --force-reinstall --no-deps --no-build-isolation --no-cache-dir --no-binary NAME NAME`, after deleting its
    build folder. Take any other libtorch off LD_LIBRARY_PATH.
- names: _Z[A-Z]*(10tensorflow|3tsl|3xla|15stream_executor)\w+ TF_\w+
  why: It was built against another version or C++ ABI of TensorFlow or XLA than the one installed.
  advice: >-
    Install the release that matches the installed TensorFlow or jaxlib, or rebuild it with the flags of
    tf.sysconfig.get_compile_flags() and get_link_flags().
- names: _*nvJitLink\w+
  why: An older libnvJitLink, usually that of a CUDA toolkit on LD_LIBRARY_PATH, was loaded instead of the one that it was built for.
  advice: >-
    Take the toolkit's lib64 off LD_LIBRARY_PATH, or put site-packages/nvidia/nvjitlink/lib first. Keep the package
    nvidia-nvjitlink at the CUDA version of the other nvidia packages.
- names: cudnn\w+ _Z[A-Z]*\d+cudnn\w+
  why: Parts of two cuDNN versions were loaded, usually the system's and that of the pip package nvidia-cudnn.
  advice: Take the system's cuDNN off LD_LIBRARY_PATH (or remove it), so that every libcudnn comes from one version.
- names: p?nccl\w+
  why: The NCCL that was loaded is older than the one that it was built for.
  advice: >-
    Reinstall the version of nvidia-nccl that the framework requires, and take any other libnccl off LD_LIBRARY_PATH and
    LD_PRELOAD.
- names: >-
    _*(cublas|cusparse|cusolver|cufft|curand|cupti|nvrtc|nvshmem|cuFile|cuda[A-Z])\w+ free_gemm_select runGemmShortApi
    _Z\w*cublas\w+
  why: A CUDA library of another version, usually an older one, was loaded instead of the one that it was built for.
  advice: >-
    Take other CUDA toolkits off LD_LIBRARY_PATH, and install CUDA libraries (the nvidia packages of pip) of the version
    that it was built for, or rebuild it with this CUDA.
- names: cu[A-Z]\w+ nvml\w+
  why: The NVIDIA driver is older than the CUDA that it was built with, or it was not linked with -lcuda.
  advice: Update the host's driver, or install a build for an older CUDA. If you link it yourself, add -lcuda.
- names: iJIT_\w+
  why: MKL and intel-openmp 2024.1 and later no longer have this symbol, and this build of PyTorch needs an older MKL.
  advice: Install mkl 2024.0 (`conda install 'mkl<2024.1' 'intel-openmp<2024.1'`), or install PyTorch with pip.
- names: (mkl_|MKL_|Dfti|vm[sd][A-Z])\w+
  why: The MKL libraries that were loaded are of mixed versions, or older than the MKL that it was built for.
  advice: Keep one MKL (conda's, pip's or oneAPI's), of the version that it needs, and take the others off LD_LIBRARY_PATH.
- names: (__kmpc_|omp_|GOMP_)\w+
  why: No OpenMP runtime was linked, or an older one (libgomp, libomp or libiomp5) was loaded first.
  advice: Link with -fopenmp, or update the OpenMP runtime and take older copies off LD_LIBRARY_PATH.
- names: (cblas_|LAPACKE_|openblas_|gotoblas)\w* [sdcz](ge|sy|po|tr|he|or|un|la)[a-z0-9]{2,4}_(64_)?
  why: The BLAS or LAPACK that was loaded is not the one that it was built against.
  advice: Install that BLAS (OpenBLAS or MKL), from the same source as the package, and take other copies off LD_LIBRARY_PATH.
- names: _?Py\w+
  why: It was built for another version of Python than the one that runs it, or it is loaded without libpython.
  advice: >-
    Rebuild or reinstall it with this Python, or use the Python version that it supports. Take another Python's packages
    off PYTHONPATH. A program that embeds Python must link libpython (`python3-config --embed --ldflags`).
- names: _Z[A-Z]*6google8protobuf\w+ (scc_info|descriptor_table)_\w+
  why: It was built against another version or C++ ABI of protobuf than the libprotobuf that was loaded.
  advice: Install the libprotobuf that it was built with, or rebuild it, and take other copies off LD_LIBRARY_PATH.
- names: _Z[A-Z]*(7leveldb|4gdal|6snappy|5faiss|4onnx|9nvinfer1|2H5)\w+ _Z[A-Z]*(4absl|4grpc|9grpc_core|3re2|5boost|3fmt|2cv|5arrow|3tbb|6google|4YAML|6spdlog|\d+icu_|\d+Q[A-Z])\w+
  why: It was built against another version or C++ ABI of that C++ library than the one that was loaded.
  advice: >-
    Install both from one source (apt, pip or one conda channel) or rebuild it, and take other copies off LD_LIBRARY_PATH.
- names: _Z[A-Z]*(4llvm|5clang|4mlir)\w+ LLVM\w+
  why: It was built against another version of LLVM, or with other settings for RTTI or the C++ ABI.
  advice: Rebuild it against the LLVM that loads it, with the flags of `llvm-config --cxxflags`.
- names: _Z[A-Z]*4sycl\w+ ur[A-Z]\w+ (__svml_|__intel_|_intel_fast_)\w+
  why: The oneAPI runtime that was loaded is of another release than the compiler that built it.
  advice: Use one oneAPI release. With the runtime from pip, do not source setvars.sh, and take oneAPI off LD_LIBRARY_PATH.
- names: (hip|hsa_|roc|amd_comgr)\w+
  why: The ROCm libraries that were loaded are of another release than the one that it was built for.
  advice: Install the build for this ROCm release, and take other releases off LD_LIBRARY_PATH.
- names: _Z[A-Z]*St3__1\w+
  why: It was compiled for libc++, and libc++ was not linked or is older.
  advice: Link with -stdlib=libc++, or install the libc++ of the clang that built it.
- names: _Z[A-Z]*St\w*10filesystem\w+
  why: GCC 8 and older keep std::filesystem in a library of its own, which was not linked, or libstdc++ is older than that of the build.
  advice: Rebuild it with GCC 9 or newer or with -lstdc++fs, or update libstdc++.
- names: _Z[A-Z]*S[tso]\w+ _ZTV?N10__cxxabiv1\w+ _Z(dl|nw|da|na)\w+ __cxa_\w+ __gxx_personality_v0
  why: The libstdc++ that was loaded is older than that of the compiler which built it, or it was linked as C, without libstdc++.
  advice: >-
    Update libstdc++ (libstdc++6; in conda, libstdcxx-ng) and take older copies off LD_LIBRARY_PATH, or rebuild it with
    this system's g++.
- names: __\w+_finite
  why: It was compiled with -ffast-math against a glibc older than 2.31, which dropped these functions.
  advice: Rebuild it against this glibc, or with -fno-finite-math-only.
- names: __isoc23_\w+ __libc_single_threaded
  why: It was compiled against a newer glibc than this system's.
  advice: Rebuild it on this system, or use a newer base image.
- names: (_dl_|__libc_|__nptl_|__tunable_)\w+
  why: Parts of two glibc versions were loaded.
  advice: Take the folder with the other libc.so.6 or libpthread.so.0 off LD_LIBRARY_PATH and LD_PRELOAD.
- names: ffi_\w+
  why: Another libffi, usually conda's, was loaded instead of the one that it was built against.
  advice: Take conda's lib folder off LD_LIBRARY_PATH, or install a libffi there of the system's version.
- names: (EVP|SSL|OPENSSL|OSSL|CRYPTO|X509|BIO|ERR|FIPS|RSA|EC)_\w+ SSLv\w+
  why: The OpenSSL that was loaded, often conda's, is another version than the one that it was built against.
  advice: Take the other libssl and libcrypto off LD_LIBRARY_PATH, or rebuild it against this OpenSSL.
- names: __(asan|tsan|ubsan|msan|sanitizer)_\w+
  why: It was built with a sanitizer, whose runtime is not loaded.
  advice: Put the runtime in LD_PRELOAD (`gcc -print-file-name=libasan.so`), or rebuild without -fsanitize.
- names: __atomic_\w+
  why: It needs libatomic and was not linked with it.
  advice: Link with -latomic, or put libatomic.so.1 in LD_PRELOAD.
- names: (P?MPI[XR]?|ompi|opal)_\w+ _Z[A-Z]*3MPI\w+
  why: It was built against another MPI implementation or version than the one that was loaded.
  advice: Rebuild it with the mpicc of the MPI that runs it, and keep one MPI on PATH and LD_LIBRARY_PATH.
- names: _gfortran_\w+
  why: libgfortran was not linked, or is older than the gfortran that built it.
  advice: Link with -lgfortran, and install the libgfortran of that compiler.
- names: 'shm_(open|unlink) clock_gettime timer_create pthread_\w+ dl(open|sym|close|error) (open|fork)pty'
  why: Before glibc 2.34 it is in librt, libpthread, libdl or libutil, and that library was not linked.
  advice: Link with -lrt -pthread -ldl -lutil, or run on a newer glibc.
- names: >-
    (sqlite3|krb5|k5|gss|ldap|curl|nghttp2|TIFF|jpeg\d*|png|FT|hb|g|uuid|ZSTD|lzma|gdal|archive|xml|rl)_\w+
    (TIFF|GDAL|GEOS|H5|xml)[A-Za-z]\w+ libiconv\w* (in|de)flate\w*
  why: >-
    Another version of that C library was loaded than the one that it was built against, as when conda's or a wheel's
    copy is mixed with the system's.
  advice: >-
    See with `ldd` which copy is loaded. Take the stray folder off LD_LIBRARY_PATH, or install both from one source (the
    system or one conda channel).
