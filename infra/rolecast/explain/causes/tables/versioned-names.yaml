# Names in C and C++ that a compiler reports as undeclared because of a library's version. "std::" is left out.
- names: u?int(_least|_fast)?(8|16|32|64)_t u?int(ptr|max)_t U?INT(8|16|32|64)_(MAX|MIN|C)
  history: The code lacks an include of <cstdint>. The standard headers of older compilers included it indirectly; those of GCC 13 and 15 and newer do not.
  advice: Add the include or update the project, pass `-include cstdint`, or use an older GCC.
- names: numeric_limits
  history: The code lacks an include of <limits>, which the C++ library of GCC 11 and newer no longer includes indirectly.
  advice: Add the include or update the project, pass `-include limits`, or use an older GCC.
- names: auto_ptr (un|bin)ary_function random_shuffle bind(1st|2nd) (ptr|mem)_fun(_ref)? result_of(_t)?
  history: C++17 or C++20 removed it, and newer compilers default to C++17.
  advice: Update the project, or compile with an older -std=.
- names: PyUnicode_(GET_SIZE|AS_UNICODE|AsUnicode\w*|FromUnicode|WCHAR_KIND|GetSize|AS_DATA|GET_DATA_SIZE) ob_digit curexc_\w+ use_tracing wstr(_length)? recursion_(depth|remaining)
  history: Python 3.12 removed it from its C API, and this extension, or the Cython that generated it, is older.
  advice: &newer_extension Install a newer release of the package, regenerate its C code with a newer Cython, or use an older Python.
- names: _PyLong_(AsByteArray|AsInt|New) PyEval_(CallObject\w*|CallMethod|CallFunction|InitThreads|ThreadsInitialized) PyObject_As\w+Buffer PySys_SetArgv\w* cframe Py_UNICODE_\w+
  history: Python 3.13 changed or removed it in its C API, and this extension, or the Cython that generated it, is older.
  advice: *newer_extension
- names: PyFrameObject _frame exc_(type|value|traceback) f_(back|lineno|localsplus|code|lasti) co_(code|varnames) tp_print PyCode_New\w* _Py[A-Z_]\w+ Py(Int|String)_\w+ Py_InitModule\d?
  history: This Python's C API no longer has it in that form. The extension, or the Cython or pybind11 that it uses, is older than this Python.
  advice: *newer_extension
- names: Py_(NewRef|XNewRef|SET_TYPE|SET_SIZE|Is(None|True|False)) PyObject_(Vectorcall\w*|Call(NoArgs|OneArg)) PyFrame_Get\w+ Py\w+_GetItemRef
  history: Only a newer Python has it in its C API.
  advice: Use a newer Python, or an older release of the package.
- names: elsize subarray NPY_(IN_ARRAY|OWNDATA|C_CONTIGUOUS|F_CONTIGUOUS|DEFAULT|ENSUREARRAY|ALIGNED|WRITEABLE) PyArray_(DOUBLE|FLOAT|INT|LONG)
  history: NumPy 2 removed it from its C API.
  advice: Install a newer release of the package, or build it against numpy<2 with --no-build-isolation.
- names: AT_CHECK THC\w+ THCuda\w+
  history: Newer versions of PyTorch removed it (AT_CHECK became TORCH_CHECK in 1.5, and THC went in 1.11).
  advice: Update the extension, or install the older PyTorch that it was written for.
- names: CUDNN_CONVOLUTION_\w+_(PREFER_FASTEST|SPECIFY_WORKSPACE_LIMIT|NO_WORKSPACE) cudnnGetConvolution\w+Algorithm cudnnSetRNNDescriptor\w* cudnnRNN(Forward(Inference|Training)|Backward(Data|Weights))\w*
  history: cuDNN 8 or 9 removed it.
  advice: Update the project, or build against the older cuDNN that it names.
- names: texture cuda(Bind|Unbind)Texture\w* textureReference __shfl(_up|_down|_xor)? clockRate memoryClockRate computeMode deviceOverlap kernelExecTimeoutEnabled cudaThreadSynchronize
  history: A newer CUDA removed it (texture references in 12, several fields of cudaDeviceProp in 13).
  advice: Update the project, or build with the older CUDA toolkit that it names.
- names: (CUDA_R|CUBLAS|CUBLASLT|CUSPARSE|CUDNN|CUPTI|CU|NCCL|NVML)_[A-Z0-9_a-z]+ (cuda|cublas|cublasLt|cusparse|cusolverDn|cudnn|nccl|cupti|nvml|nvrtc|cufft)[A-Z]\w+ cu(Mem|Ctx|Graph|Stream|Device|Func|Launch|Tensor|Get)\w+ CUtensorMap\w* __nv_(fp8|fp4|bfloat16)\w*
  history: The headers of CUDA, cuDNN or NCCL in use are older or newer than the code expects.
  advice: Install the version that the project names, and check that no other version comes first on the include path.
- names: __h(add|sub|mul|fma|div|neg|max|min)2?
  history: The GPU architecture that is compiled for is too old for half-precision arithmetic.
  advice: Remove compute capabilities below 6.0 (8.0 for bfloat16) from the architectures, as in TORCH_CUDA_ARCH_LIST.
- names: _mm\d*_\w+ __m(128|256|512)(h|bh) __builtin_ia32_\w+ v(ld1|st1)q?_\w+_x[234] __bf16 _Float16 bfloat16(x\d)?_t
  history: This compiler is too old for that intrinsic or type, or it is reading the headers of another compiler version.
  advice: Use a newer GCC or clang, and keep other compilers' include folders out of CPATH and -I. With nvcc, use a host compiler that it supports.
- names: _Float(32|64|128)x? __builtin_dynamic_object_size __Float32x4_t __SV\w+_t
  history: The compiler, often nvcc, is too old for the headers of this glibc or GCC.
  advice: Use a newer CUDA or compiler, or an older GCC as the host compiler (`-ccbin g++-12`).
- names: SIGSTKSZ pthread_yield sys_(siglist|errlist|nerr) stime SIGUNUSED _STAT_VER
  history: A newer glibc (2.31 to 2.34) removed or changed it.
  advice: Update the project, or build on an older base image.
- names: gettid memfd_create getrandom getentropy statx close_range copy_file_range mallinfo2 timespec_get aligned_alloc at_quick_exit MFD_\w+ O_TMPFILE AT_HWCAP2 HWCAP2?_\w+ (SYS|__NR)_\w+
  history: The glibc or kernel headers in use, perhaps those of conda's sysroot, are too old to have it.
  advice: Use a newer base image or sysroot (sysroot_linux-64), and compile with -D_GNU_SOURCE.
- names: PROTOBUF_\w+ GOOGLE_(D?CHECK\w*|LOG|PROTOBUF_\w+) SetTotalBytesLimit
  history: The code was generated or written for another version of protobuf than the headers in use.
  advice: Use the protoc and the headers of one protobuf version, and regenerate the code. conda often adds a second one.
- names: (EVP_(MD|CIPHER)_CTX|HMAC_CTX|EVP_PKEY|RSA|DSA|DH|X509\w*) (evp|hmac|rsa|dsa|dh|x509|ssl)_\w*st SSLv[23]_\w*method FIPS_mode\w*
  history: OpenSSL 1.1 or 3 removed it or made it opaque, and the code is older.
  advice: Update the project, or build against the older OpenSSL that it was written for.
- names: CV_(LOAD_IMAGE|CAP_PROP|BGR2|RGB2|GRAY2|WINDOW|INTER|FILLED|AA)\w* IplImage
  history: OpenCV 4 removed the C API.
  advice: Use the names in namespace cv, update the project, or use OpenCV 3.
- names: av_register_all avcodec_(register_all|(de|en)code_(video2|audio4)|alloc_frame) AVPicture CODEC_(FLAG|ID|CAP)_\w+ PIX_FMT_\w+ av_free_packet
  history: A newer FFmpeg removed it.
  advice: Update the project, or build against the FFmpeg version that it names.
- names: '__builtin_\w+ __(is|has|reference|remove|add|decay|type_pack|make_integer|integer)_\w+ __is_\w+'
  history: >-
    It is built into newer compilers. This compiler, often nvcc or an older clang, is too old for the C++ library or
    compiler headers that it reads.
  advice: Use a newer CUDA or clang, or give it the headers of an older GCC (-ccbin, --gcc-install-dir).
- names: (major|minor|makedev)
  history: glibc 2.28 moved it to <sys/sysmacros.h>.
  advice: Add that include, or update the project.
- names: 'av_\w+ avcodec_\w+ AV_(CODEC|PIX|CH|PROFILE)_\w+ FF_PROFILE_\w+ ch_layout channel_layout'
  history: The FFmpeg headers in use are older or newer than the code expects.
  advice: Build against the FFmpeg version that the project names, or install a wheel.
- names: 'CURLOPT_\w+ CURLINFO_\w+ SSL_\w+ EVP_\w+ TLS1_\w+ ZSTD_\w+ H5[A-Z]\w+'
  history: The installed curl, OpenSSL, zstd or HDF5 is older or newer than the code expects.
  advice: Build against the version of that library which the project names, or use a newer base image.
- names: sleep_for sleep_until
  history: The code lacks an include of <thread>, which the C++ library of GCC 11 and newer no longer includes indirectly.
  advice: Add the include or update the project, pass `-include thread`, or use an older GCC.
- names: TORCH_(CHECK|INTERNAL_ASSERT|LIBRARY\w*) C10_CUDA_KERNEL_LAUNCH_CHECK
  history: The installed PyTorch is too old to have it, or its header is not included.
  advice: Install the newer PyTorch that the extension names.
- names: off64_t (lseek|stat|fopen|mmap|pread|pwrite)64
  history: musl 1.2.4 (Alpine) dropped the 64-bit names, and glibc has them only with _LARGEFILE64_SOURCE.
  advice: Update the project, or pass -D_LARGEFILE64_SOURCE.
