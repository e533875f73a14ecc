# Symbols of the toolchain's own libraries that a linker reports as undefined. A project's symbols have no row.
- names: std::(experimental::)?filesystem::.*
  why: GCC 8 and older keep std::filesystem in a separate library, and the linker uses such a libstdc++.
  advice: Use GCC 9 or newer, or add -lstdc++fs after the objects.
- names: >-
    std::__throw_bad_array_new_length __cxa_call_terminate std::__glibcxx_assert_fail std::ios_base_library_init
    std::__exception_ptr::exception_ptr::_M_(release|addref) std::__cxx11::basic_string<.*_M_replace_cold
    std::__cxx11::basic_o?stringstream<.*>::basic_o?stringstream
  why: An object or library was built with a newer GCC than the one whose libstdc++ is linked.
  advice: Link with the GCC that built it or a newer one, or rebuild it with this GCC.
- names: __isoc23_\w+ __libc_single_threaded (f|l)?stat(at)?(64)? fcntl64 arc4random(_buf)? _dl_find_object
  why: An object or library was compiled against a newer glibc than the one that is linked, such as that of conda's sysroot.
  advice: Compile and link against one glibc. In conda, install a newer sysroot_linux-64 or use the system's compiler throughout.
- names: __ctype_b __libc_csu_(init|fini) __\w+_finite __f?l?xstat\w*
  why: An object, library or start file comes from an older glibc than the one that is linked, which has dropped it.
  advice: Rebuild it against this glibc, and do not mix a sysroot, such as conda's, with the system's libraries.
- names: dl(open|sym|close|error|addr) pthread_\w+ shm_(open|unlink) clock_gettime (open|fork)pty
  why: Before glibc 2.34 it is in libpthread, libdl, librt or libutil, and that library is not linked.
  advice: Add -pthread -ldl -lrt -lutil after the objects, or build on a newer glibc.
- names: __atomic_\w+
  why: On this processor or compiler the operation is in libatomic, which is not linked.
  advice: Add -latomic after the objects.
- names: __aarch64_(ld|swp|cas)\w+ __(trunc|extend)\w*[hb]f\w*2 __cpu_features2 __muloti4
  why: An object was compiled by a newer or another compiler than the one whose libgcc is linked.
  advice: Link with the compiler that built it or a newer GCC; with clang, try --rtlib=compiler-rt.
- names: (GOMP_|__kmpc_|omp_)\w+
  why: Code that uses OpenMP was linked without the OpenMP runtime of its compiler.
  advice: Pass -fopenmp to the link too, with the compiler that built the code (GCC uses libgomp, clang libomp).
- names: __(asan|tsan|ubsan|msan|sanitizer)_\w+ __gcov_\w+ llvm_gcda_\w+ __llvm_profile_\w+
  why: Instrumented code was linked without the runtime of its sanitizer or coverage tool, or with that of another compiler.
  advice: Pass the same -fsanitize or --coverage option to the link, with the same compiler, and rebuild old objects.
- names: libiconv(_open|_close)?
  why: The code was compiled with the header of GNU libiconv, often conda's, and that library is not linked.
  advice: Add -liconv, or take that header's folder off the include path.
- names: (__svml_|__intel_|_intel_fast_)\w+
  why: Code from Intel's compiler was linked without Intel's runtime.
  advice: Link with icx or icpx, or add -lirc -lsvml -limf.
- names: _gfortran_\w+
  why: Fortran code was linked without libgfortran, or with an older one.
  advice: Add -lgfortran, from the gfortran that built the code.
- names: absl::lts_\w+::.* google::protobuf::.*
  why: The headers of protobuf or Abseil are of another version, C++ standard or ABI than the library that is linked, or it is not linked.
  advice: >-
    Take headers and libraries from one installation, built with the same -std=, and link all of it
    (`pkg-config --libs protobuf`, or CMake's CONFIG mode).
- names: '__cudaRegisterLinkedBinary\w+'
  why: CUDA code was compiled with -rdc=true, and the device link step is missing.
  advice: Link with nvcc, or set CUDA_RESOLVE_DEVICE_SYMBOLS in CMake.
- names: cuda[A-Z]\w+ __cuda\w+
  why: The CUDA runtime is not linked, or is older than the headers that the code was compiled with.
  advice: Add -lcudart after the objects, from the same toolkit as nvcc.
- names: SSL_get1?_peer_certificate EVP_\w+_get_\w+ OPENSSL_(init_\w+|sk_\w+) SSL_library_init SSLv23_\w+ EVP_PKEY_(size|id|base_id)
  why: OpenSSL's headers are of another major version than the library that is linked.
  advice: Take headers and library from one OpenSSL (OPENSSL_ROOT_DIR), and rebuild.
- names: (c10|at|torch|caffe2)::.*
  why: PyTorch's libraries are not all linked, or are of another version or C++ ABI than its headers.
  advice: >-
    Take headers and libraries from one PyTorch, link ${{TORCH_LIBRARIES}} with its TORCH_CXX_FLAGS, and remove other
    copies of libtorch from the search path.
- names: '(cublas|cudnn|cufft|curand|cusolver|cusparse|nccl|nvrtc|nvml|cupti|cu)[A-Z]\w+'
  why: That CUDA library is not linked, or is of another version than the headers.
  advice: Add its -l option (-lcuda for the driver's functions) after the objects, from the same toolkit as nvcc.
- names: '_?Py[A-Z_]\w+'
  why: >-
    libpython is not linked, or is of another version than the headers. Since Python 3.8, python3-config leaves it out
    by default.
  advice: Link with `python3-config --embed --ldflags` (Python::Python in CMake), from the Python whose headers are used.
- names: '(cblas_|LAPACKE_)\w+ [sdcz](ge|sy|po|tr|he|or|un|la|ax|do|sc|co|nr)[a-z0-9]{1,4}_(64_)?'
  why: No BLAS or LAPACK that has it is linked.
  advice: Add -lopenblas, or -llapack -lblas, after the objects. If they are missing, {install:libopenblas-dev}.
- names: '(P?MPI|ompi|opal)_\w+ MPI::.*'
  why: MPI is not linked, or its headers and library come from different implementations.
  advice: Compile and link with the mpicc or mpicxx of one MPI, and keep others (often conda's) off PATH.
- names: tget(ent|num|str|flag) tputs tgoto (set|del)_curterm setupterm tigetnum stdscr
  why: It is in libtinfo, which this system keeps apart from libncurses, and which is not linked.
  advice: Add -ltinfo after the objects.
- names: >-
    std::(__\w+|basic_\w+|ios_base|locale|thread|runtime_error|logic_error|condition_variable|_\w+)\b.* __cxa_\w+
    _Unwind_Resume operator\s(new|delete).* (vtable|typeinfo|VTT)\sfor\s(std|__cxxabiv1)::.*
  why: >-
    The C++ library is not linked, or is older than, or another library than, the one that the code was compiled for.
  advice: >-
    Link with the g++ or clang++ that compiled the code, with the same -stdlib, and keep older copies of libstdc++
    (often conda's) out of -L.
- names: 'typeinfo\sfor\s(llvm|clang|mlir|rocksdb|leveldb|snappy)::.*'
  why: That library was built without RTTI, and this code is compiled with it.
  advice: Compile with -fno-rtti, or use a build of the library that has RTTI (LLVM_ENABLE_RTTI=ON).
- names: 'llvm::((Dis|En)ableABIBreakingChecks|(cl|sys|orc|raw_ostream|Twine|LLVMContext|Module|Value|Type)::.*|errs|outs) LLVMInitialize\w+'
  why: The LLVM library that has it is not linked, or is of another version or C++ ABI than the headers.
  advice: Take headers and libraries from one LLVM, with the flags of its `llvm-config --cxxflags --ldflags --libs`.
- names: '(TIFF|H5|GDAL)[A-Za-z]\w+ (FT|sqlite3|ZSTD|lzma|krb5|EVP|SSL|curl_(easy|multi|global)|png_(set|get|create))_\w+ uuid_(generate|unparse|parse|copy)\w*'
  why: That C library is not linked, or the linker found another version of it than the headers, often conda's.
  advice: Link it after the objects, and take all libraries from one source. Deactivate conda, and configure afresh.
- names: '(boost|cv|fmt::v\d+|tbb|google|gflags|grpc|YAML|icu_\d+|spdlog)::.*'
  why: That library is not linked, or is another version or C++ ABI than its headers.
  advice: >-
    Link it after the objects, and take headers and library from one installation. Look for a second copy in /usr/local
    or conda.
- names: 'backtrace(_symbols(_fd)?)? (get|set|make|swap)context'
  why: It is part of glibc, and musl (Alpine) lacks it.
  advice: Use a base image with glibc, or link libucontext or libunwind in its place.
- names: '(mkl|MKL)_\w+ Dfti\w+'
  why: MKL's libraries are not all linked, or are of different versions.
  advice: Link with -lmkl_rt, from the same MKL as the headers.
