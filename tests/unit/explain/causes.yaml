# Model-written excerpts of logs, in the tools' wording. The logs in logs/ are real output.
# A key is the id of the one cause that the excerpt shows. After a comma come words that its cause or fix must have.

missing-libcxx: |
  clang++ -stdlib=libc++ a.cc
  a.cc:1:10: fatal error: 'iostream' file not found
missing-libstdcxx: "/usr/bin/ld: cannot find -lstdc++: No such file or directory"
old-libstdcxx-headers: "a.cc:1:10: fatal error: format: No such file or directory"
clang-too-old-for-libstdcxx: |
  /usr/include/c++/14/tuple:2962:8: error: requires clause differs in template redeclaration
missing-compiler-headers: "/usr/include/stdio.h:33:10: fatal error: 'stddef.h' file not found"
unused-cuda-path: >-
  clang: error: argument unused during compilation: '--cuda-path=/usr/local/cuda'
  [-Werror,-Wunused-command-line-argument]
unused-flag: "clang: error: -Wl,-z,now: 'linker' input unused [-Werror,-Wunused-command-line-argument]"
unknown-flag: "clang: error: unknown argument: '-fno-canonical-system-headers'"
missing-sanitizer-runtime: >-
  /usr/bin/ld: cannot find /usr/lib/llvm-17/lib/clang/17/lib/linux/libclang_rt.asan-x86_64.a: No such file or directory
missing-openmp: "t.c:1:10: fatal error: 'omp.h' file not found"
unsymbolized-report: |
  ==9==ERROR: AddressSanitizer: heap-buffer-overflow on address 0x502000000015
      #0 0x55d0c1b4a7ce  (/tmp/a.out+0x1057ce) (BuildId: 5f0c)
sanitizer-address-space: "FATAL: ThreadSanitizer: unexpected memory mapping 0x5d3c2a6e1000-0x5d3c2a6e2000"
sanitizer-not-first: "==7==ASan runtime does not come first in initial library list; you should either link runtime"
compiler-killed: "g++: fatal error: Killed signal terminated program cc1plus"
compiler-cannot-run-stage: "gcc: fatal error: cannot execute 'cc1plus': execvp: No such file or directory"
missing-header: "/usr/include/x86_64-linux-gnu/bits/errno.h:26:11: fatal error: linux/errno.h: No such file or directory"
stale-precompiled-header: "fatal error: file 'a.h' has been modified since the precompiled header 'a.pch' was built"

missing-linker: "clang: error: invalid linker name in argument '-fuse-ld=lld'"
missing-lto-plugin: >-
  /usr/bin/ld: /usr/lib/llvm-17/bin/../lib/LLVMgold.so: error loading plugin: /usr/lib/llvm-17/bin/../lib/LLVMgold.so:
  cannot open shared object file: No such file or directory
archiver-without-lto-plugin: "/usr/bin/ld: a.a: error adding symbols: archive has no index; run ranlib to add one"
lto-version-mismatch: "lto1: fatal error: bytecode stream in file 'a.o' generated with LTO version 12.0 instead of the expected 14.0"
missing-library: "/usr/bin/ld: cannot find Scrt1.o: No such file or directory"
cxx-linked-as-c: "a.cc:(.text+0xe): undefined reference to `std::cout'"
cxx-abi-mismatch: "a.cc:(.text+0x1b): undefined reference to `cv::getBuildInformation[abi:cxx11]()'"
libcxx-mixed-with-libstdcxx: "ld.lld: error: undefined symbol: std::__1::cout"
not-position-independent: >-
  /usr/bin/ld: a.o: relocation R_X86_64_32 against `.rodata' can not be used when making a shared object; recompile with -fPIC
old-binutils: "/opt/conda/compiler_compat/ld: /lib64/libm.so.6: unknown type [0x13] section `.relr.dyn'"
wrong-architecture: "bash: /usr/local/bin/ninja: cannot execute binary file: Exec format error"
illegal-instruction: "run.sh: line 3:    12 Illegal instruction     (core dumped) ./tool"

glibcxx-not-found: >-
  ImportError: /opt/conda/lib/libstdc++.so.6: version `GLIBCXX_3.4.32' not found (required by /src/_XLAC.so)
glibcxx-not-linkable: "/usr/bin/ld: libx.so: undefined reference to `std::condition_variable::wait()@GLIBCXX_3.4.30'"
glibc-not-found: "./a: /lib/x86_64-linux-gnu/libc.so.6: version `GLIBC_2.38' not found (required by ./a)"
missing-runtime-library: >-
  ./a: error while loading shared libraries: libc++.so.1: cannot open shared object file: No such file or directory
library-not-found: "ImportError: libsdk.so.2: cannot open shared object file: No such file or directory"
damaged-library: "/bin/true: error while loading shared libraries: libc.so.6: file too short"
library-mismatch: "git: symbol lookup error: /usr/lib/libcurl.so.4: undefined symbol: SSL_get0_group_name"
missing-loader: "bash: /opt/venv/bin/pip: /build/venv/bin/python: bad interpreter: No such file or directory"
windows-line-endings: "./build.sh: line 2: $'\\r': command not found"
duplicate-openmp: "OMP: Error #15: Initializing libomp.so, but found libiomp5.so already initialized."

bazel-cache-from-symlinked-clang: |
  CC=/usr/lib/llvm-17/bin/clang
  this rule is missing dependency declarations for the following files included by 'a.cc':
    '/usr/lib/clang/17/include/stddef.h'
bazel-stale-cache: |
  Step #2 - "build":   ERROR: BUILD:1:1: Compiling a.cc failed: undeclared inclusion(s) in rule '@absl//:time':
  Step #2 - "build":   this rule is missing dependency declarations for the following files included by 'a.cc':
  Step #2 - "build":     '/usr/lib/gcc/x86_64-linux-gnu/10/include/stddef.h'
bazel-undeclared-system-headers: |
  the source file 'a.cc' includes the following non-builtin files with absolute paths (if these are builtin files):
    '/opt/sdk/include/sdk.h'
bazel-undeclared-dependency: |
  this rule is missing dependency declarations for the following files included by 'src/net.cc':
    'external/nccl_archive/src/internal.h'
  Target //:plugin failed to build
bazel-inclusions: "ERROR: /src/BUILD:1:10: Compiling a.cc failed: undeclared inclusion(s) in rule '//:a':"
bazel-google-credentials: |
  ERROR: Failed to init auth credentials: The Application Default Credentials are not available.
  ERROR: Error initializing RemoteModule
bazel-remote-refused: "ERROR: Failed to query remote execution capabilities: UNAVAILABLE: io exception"
bazel-workspace-disabled: >-
  ERROR: No repository visible as '@xla' from main repository. Was the repository introduced in WORKSPACE?
  The WORKSPACE file is disabled by default in Bazel 8 (late 2024)
bazel-launcher-refuses: "ERROR: /src/.bazelversion asks for Bazel 7.4.1, and this is 7.7.1. Set bazel_version or bazel_version_file"
bazel-wrong-version: "ERROR: The project you're trying to build requires Bazel 7.4.1 (specified in /src/.bazelversion)"
bazel-unknown-option: "ERROR: --noenable_workspace :: Unrecognized option: --noenable_workspace"
bazel-unknown-config: "ERROR: Config value 'sycl' is not defined in any .rc file"
bazelisk-offline: "2025/01/01 10:00:00 could not download Bazel: failed to download bazel"
bazel-no-compiler: "Auto-Configuration Error: Cannot find gcc or CC; either correct your path or set the CC environment variable"
bazel-compiler-absent: 'src/main/tools/linux-sandbox-pid1.cc:530: "execvp(/usr/bin/gcc-10, 0x1d6f4b0)": No such file or directory'
bazel-server-killed: "Server terminated abruptly (error code: 14, error message: 'Socket closed', log file: 'jvm.out')"
bazel-no-java: "FATAL: Could not find system javabase. Ensure JAVA_HOME is set, or javac is on your PATH."
bazel-download-checksum: "Error in download_and_extract: java.io.IOException: Checksum was 0a1b but wanted 2c3d"

cuda-unsupported-clang: "host_config.h:147:2: error: -- unsupported clang version! clang version must be less than 16 and greater than 3.2"
cuda-unsupported-architecture: "nvcc fatal   : Unsupported gpu architecture 'compute_70'"
cuda-nvcc-through-symlink: "<command-line>: fatal error: cuda_runtime.h: No such file or directory"
cuda-headers-not-found: "a.cc:1:10: fatal error: cudnn.h: No such file or directory"
cuda-library-not-linkable: "/usr/bin/ld: cannot find -lcuda: No such file or directory"
cuda-toolkit-not-found: "OSError: CUDA_HOME environment variable is not set. Please set it to your CUDA install root."
cuda-version-mismatch: "The detected CUDA version (13.0) mismatches the version that was used to compile"
cuda-no-driver: "ImportError: libcuda.so.1: cannot open shared object file: No such file or directory"
cuda-stub-loaded: "RuntimeError: CUDA error: CUDA driver is a stub library"
cuda-no-kernel-image: "RuntimeError: CUDA error: no kernel image is available for execution on the device"
cuda-ptx-too-new: "ptxas a.ptx, line 9; fatal   : Unsupported .version 8.5; current version is '8.1'"
oneapi-library-not-found: "./a: error while loading shared libraries: libur_loader.so.2: cannot open shared object file: No such file"
sycl-device-not-found: "  what():  Native API failed. Native API returns: -1 (PI_ERROR_DEVICE_NOT_FOUND)"
sycl-no-compiler: "g++: error: unrecognized command-line option '-fsycl'"
sycl-no-fp64: "  what():  Required aspect fp64 is not supported on the device"

missing-python-headers: "t.c:1:10: fatal error: Python.h: No such file or directory"
missing-ensurepip: "The virtual environment was not created successfully because ensurepip is not"
missing-pip: "/opt/v/bin/python: No module named pip"
missing-setuptools: "ModuleNotFoundError: No module named 'distutils'"
missing-python-module: "ModuleNotFoundError: No module named '_ssl'"
python-library-not-found: "ModuleNotFoundError: No module named 'encodings'"
externally-managed-python: "error: externally-managed-environment"
numpy-abi-mismatch: "ValueError: numpy.dtype size changed, may indicate binary incompatibility."
wheel-for-another-python: "ERROR: a-1-cp310-cp310-linux_x86_64.whl is not a supported wheel on this platform."

git-dubious-ownership: "fatal: detected dubious ownership in repository at '/src'"
git-no-https: "git: 'remote-https' is not a git command. See 'git --help'."
disk-full: "a.cc:9:1: fatal error: error writing to /tmp/cc1.s: No space left on device"
temporary-folder: "clang: error: unable to make temporary file: Permission denied"
process-limit: "/usr/bin/ld: cannot open output file a: Too many open files"
locale-not-installed: "  what():  locale::facet::_S_create_c_locale name not valid"
locale-not-utf8: "UnicodeDecodeError: 'ascii' codec can't decode byte 0xe2 in position 9"
untrusted-certificate: "curl: (60) SSL certificate problem: unable to get local issuer certificate"
ccache-not-writable: "ccache: error: Failed to create directory /.cache/ccache/tmp: Permission denied"
cmake-too-old: "  CMake 3.27 or higher is required.  You are running version 3.25.1"
cmake-too-new: "  Compatibility with CMake < 3.5 has been removed from CMake."
cmake-modules-missing: "CMake Error: Could not find CMAKE_ROOT !!!"
cmake-no-build-tool: 'CMake Error: CMake was unable to find a build program corresponding to "Ninja".'
cmake-no-compiler: "  No CMAKE_CXX_COMPILER could be found."
missing-program: "/bin/sh: 1: ninja: not found"

# Versions of compilers, libraries and generators
unknown-flag, needs GCC 11: "cc1: error: bad value ('sapphirerapids') for '-march=' switch"
unknown-flag, Remove -fno-such: "clang: error: unknown argument: '-fno-such'"
header-of-other-version, glibc 2.32: "os.c:9:10: fatal error: sys/sysctl.h: No such file or directory"
standard-too-old, C++17: "a.cc:4:8: error: 'optional' in namespace 'std' does not name a template type"
name-of-other-version, <cstdint>: "lib/id.h:7:3: error: 'uint32_t' does not name a type"
name-of-other-version, Python 3.12: "x.c:88:41: error: 'PyLongObject' {aka 'struct _longobject'} has no member named 'ob_digit'"
needs-newer-standard, C++17: 'policy_checks.h:79:2: error: #error "C++ versions less than C++17 are not supported."'
compiler-too-old, 7.4: "  Host GCC version must be at least 7.4, your version is 4.8.5."
new-warning-is-error, GCC 13: "a.cc:9:15: error: possibly dangling reference to a temporary [-Werror=dangling-reference]"
dependency-werror, external/ssl: "external/ssl/src/x.c:7:9: error: variable 'n' set but not used [-Werror,-Wunused-but-set-variable]"
old-c-rejected, GCC 14: |
  src/x.c:7:9: error: assignment to 'int *' from incompatible pointer type 'long *' [-Wincompatible-pointer-types]
  error: command '/usr/bin/gcc' failed with exit code 1
c23-default: "t.h:3:13: error: 'bool' cannot be defined via 'typedef'"
cxx17-removed: "t.h:3:20: error: ISO C++17 does not allow dynamic exception specifications"
no-common-symbols: "/usr/bin/ld: parser.o:(.bss+0x50): multiple definition of `yylloc'; lexer.o:(.bss+0x0): first defined here"
sigstksz-not-constant: "catch.hpp:10:45: error: size of array 'altStackMem' is not an integral constant-expression"
protoc-mismatch: "a.pb.h:12:2: error: #error This file was generated by a newer version of protoc which is"
protoc-too-old: "a.proto: This file contains proto3 optional fields, but --experimental_allow_proto3_optional was not set."
flatbuffers-mismatch: "a_generated.h:11:1: error: static assertion failed: Non-compatible flatbuffers version included"
autotools-version: "WARNING: 'aclocal-1.15' is missing on your system."
java-version: "java.lang.UnsupportedClassVersionError: Main has been compiled by a more recent version"
python-name-of-other-version, Python 3.12: "AttributeError: module 'pkgutil' has no attribute 'ImpImporter'"
python-name-of-other-version, Python 3.13: "ModuleNotFoundError: No module named 'cgi'"
compiler-crash: "a.cc:9:1: internal compiler error: in tsubst_copy, at cp/pt.c:1234"
nvcc-old-for-gcc-11: "/usr/include/c++/11/bits/std_function.h:530:146: error: parameter packs not expanded with '...':"
nvcc-old-for-headers: '/usr/include/c++/14/type_traits(1610): error: "__is_nothrow_new" is not a function or static data member'
nvcc-unknown-option: "nvcc fatal   : Unknown option '--threads'"
linker-unknown-option: "/usr/bin/ld: unrecognized option '--icf=all'"
coverage-version: "a.gcno:version 'B42*', prefer 'B22*'"

# Linking and loading
conda-linker: "/opt/conda/compiler_compat/ld: cannot find -lm: No such file or directory"
library-needed-by-library: |
  /usr/bin/ld: warning: libpng12.so.0, needed by /opt/sdk/libsdk.so, not found (try using -rpath or -rpath-link)
  /usr/bin/ld: /opt/sdk/libsdk.so: undefined reference to `png_read_end@PNG12_0'
library-version-not-linkable: "/usr/bin/ld: /usr/lib/libgdal.so.30: undefined reference to `TIFFOpen@LIBTIFF_4.0'"
processor-too-old: "Fatal glibc error: CPU does not support x86-64-v2"
linked-symbol, -lstdc++fs: "a.cc:(.text+0x9): undefined reference to `std::filesystem::status(std::filesystem::path const&)'"
output-too-large: "a.o:(.text+0x1): relocation truncated to fit: R_X86_64_PC32 against `.bss'"
version-script-undefined: "ld.lld: error: version script assignment of 'global' to symbol 'f' failed: symbol not defined"
incompatible-library: |
  /usr/bin/ld: skipping incompatible /usr/lib/gcc/x86_64-linux-gnu/14/libgcc.a when searching for -lgcc
  /usr/bin/ld: cannot find -lgcc
musl-not-glibc: "Error relocating /opt/tool: __strdup: symbol not found"

# Native parts of Python packages
library-mismatch, PyTorch: "ImportError: /v/site-packages/ops/_C.so: undefined symbol: _ZN3c104cuda9SetDeviceEi"
library-mismatch, libnvJitLink: "ImportError: /v/libcusparse.so.12: undefined symbol: __nvJitLinkAddData_12_1, version libnvJitLink.so.12"
library-mismatch, mkl 2024.0: "ImportError: /v/torch/lib/libtorch_cpu.so: undefined symbol: iJIT_NotifyEvent"
library-mismatch, ldd -r: "ImportError: /v/site-packages/geo/_geo.so: undefined symbol: proj_context_create"
library-mismatch, LD_LIBRARY_PATH: "tool: symbol lookup error: tool: undefined symbol: sdk_open"
cxx-abi-mismatch, Rebuild: "ImportError: /v/ops.so: undefined symbol: _ZN3c106detail14torchCheckFailEPKcS2_jRKSs"
symbol-version-not-found: "git: /opt/conda/lib/libssl.so.3: version `OPENSSL_3.2.0' not found (required by libcurl.so.4)"
cuda-library-not-found: "ImportError: libcudart.so.11.0: cannot open shared object file: No such file or directory"
cuda-libraries-not-loaded: |
  W0000 dso_loader.cc:64] Could not load dynamic library 'libcudnn.so.8'; dlerror: no such file
  W0000 gpu_device.cc:1850] Cannot dlopen some GPU libraries.
torch-library-not-found: "ImportError: libtorch_cuda_cu.so: cannot open shared object file: No such file or directory"
cudnn-too-old, 9.1.0: "E0000 cuda_dnn.cc:522] Loaded runtime CuDNN library: 9.1.0 but source was compiled with: 9.3.0."
cuda-library-too-old: "RuntimeError: Found cuBLAS version 120103, but JAX was built against version 120205, which is newer."
cudnn-init-failed: "RuntimeError: cuDNN error: CUDNN_STATUS_NOT_INITIALIZED"
torch-operator-missing: "RuntimeError: operator torchvision::nms does not exist"
built-without-cuda: "AssertionError: Torch not compiled with CUDA enabled"
jax-version-mismatch: "RuntimeError: jaxlib is version 0.4.1, but this version of jax requires version >= 0.4.7."
mkl-threading-layer: "Error: mkl-service + Intel(R) MKL: MKL_THREADING_LAYER=INTEL is incompatible with libgomp.so.1 library."
mkl-cannot-load: "Intel MKL FATAL ERROR: Cannot load libmkl_avx2.so or libmkl_def.so."
static-tls: "ImportError: /usr/lib/aarch64-linux-gnu/libgomp.so.1: cannot allocate memory in static TLS block"
executable-stack: "ImportError: libsdk.so: cannot enable executable stack as shared object requires: Invalid argument"
pybind-mismatch: 'ImportError: generic_type: type "Shape" is already registered!'
extension-for-another-python: "ModuleNotFoundError: No module named 'apt_pkg'"
protobuf-runtime-mismatch: "TypeError: Descriptors cannot be created directly."

# Building extensions
pip-build-isolation: |
  File "/tmp/pip-build-env-ab12/overlay/lib/python3.12/site-packages/setuptools/build_meta.py", line 3, in run_setup
  ModuleNotFoundError: No module named 'numpy'
setup-needs-module: |
  File "/tmp/pip-install-ab12/ops/setup.py", line 8, in <module>
  ModuleNotFoundError: No module named 'packaging'
build-backend-missing: "pip._vendor.pyproject_hooks._impl.BackendUnavailable: Cannot import 'mesonpy'"
missing-wheel: "error: invalid command 'bdist_wheel'"
setuptools-too-new: "error in old setup command: use_2to3 is invalid."
setuptools-too-old: "configuration error: `project.license` must be valid exactly by one definition (2 matches found):"
setuptools-too-old, requirements: |
  error in a setup command: 'install_requires' must be a string or list of strings
  Command "python setup.py egg_info" failed with error code 1 in /tmp/pip-build-x/a
setuptools-too-new, older setuptools: "error in a setup command: 'install_requires' must be a string or list of strings"
unknown-flag, hipcc: "c++: error: unrecognized command-line option '--offload-arch=gfx90a'"
unknown-flag, needs a recent clang: "clang: error: unknown argument: '--offload-compress'"
unknown-flag, the compiler is clang: "clang: error: unknown argument: '-fhardened'"
compiler-killed, MAX_JOBS: "a.h(68): catastrophic error: out of memory"
cython-3: "AttributeError: cython_sources"
scm-version-unknown: "LookupError: setuptools-scm was unable to detect version for /src."
cuda-no-gpu-to-detect: |
  arch_list[-1] += '+PTX'
  IndexError: list index out of range
cuda-native-architecture: 'CUDA_ARCHITECTURES is set to "native", but no GPU was detected.'
torch-unknown-architecture: "ValueError: Unknown CUDA arch (12.0+PTX) or GPU not supported"
compiler-needed-at-run-time: "RuntimeError: Failed to find C compiler. Please specify via CC environment variable."
triton-cannot-compile: "CalledProcessError: Command '['/usr/bin/gcc', '/tmp/tmpab/main.c', '-O3']' returned non-zero exit status 1."
ninja-needed: "RuntimeError: Ninja is required to load C++ extensions"
static-libpython: "/usr/bin/ld: /usr/local/lib/libpython3.11.a(abstract.o): relocation R_X86_64_32 can not be used; recompile with -fPIC"
libpython-not-found: "python: error while loading shared libraries: libpython3.12.so.1.0: cannot open shared object file: No such file"
missing-rust: "error: can't find Rust compiler"
rust-too-old: "error: package `x v1.0.0` cannot be built because it requires rustc 1.74 or newer"
pyo3-python-too-new: "error: the configured Python interpreter version (3.14) is newer than PyO3's maximum supported version (3.13)"
missing-client-library, libpq-dev: "Error: pg_config executable not found."
no-working-compiler: "meson.build:1:0: ERROR: Unknown compiler(s): [['cc'], ['gcc'], ['clang']]"
auditwheel-too-recent: "auditwheel: error: cannot repair a.whl to manylinux_2_28 ABI because of the presence of too-recent versioned symbols."

# CUDA, Bazel, CMake and the system
cuda-driver-mismatch: "Failed to initialize NVML: Driver/library version mismatch"
cuda-host-compiler-version: "RuntimeError: The current installed version of g++ (13.2.0) is greater than the maximum required version by CUDA 11.8."
cuda-toolkit-too-old: "RuntimeError: This package is only supported on CUDA 11.7 and above."
cuda-toolkits-mixed: "cuda_toolkit.h:41:8: error: #error CUDA compiler and CUDA toolkit headers are incompatible"
cuda-architecture-too-old: "ptxas a.ptx, line 9; error   : Feature 'cp.async' requires .target sm_80 or higher"
untrusted-certificate, trust store: "java.io.IOException: Error downloading [https://a.invalid/a.zip]: PKIX path building failed"
bazel-download-failed: "java.io.IOException: Error downloading [https://a.invalid/a.zip] to a.zip: GET returned 404 Not Found"
bazel-too-new-or-old: "Error in rule: rule() got unexpected keyword argument 'subrules'"
bazel-cuda-not-configured: "Could not find any cudnn.h matching version '8' in any subdirectory:"
bazel-python-not-configured: "Error in fail: Python Configuration Error: Problem getting numpy include path."
bazel-sandbox: 'src/main/tools/linux-sandbox-pid1.cc:393: "mount": Operation not permitted'
bazel-python-as-root: "Error in fail: The current user is root, please run as non-root when using the hermetic Python interpreter."
cmake-package-not-found, zlib1g-dev: |
  CMake Error at FindPackageHandleStandardArgs.cmake:233 (message):
    Could NOT find ZLIB (missing: ZLIB_LIBRARY ZLIB_INCLUDE_DIR)
pkg-config-package-not-found, libcairo2-dev: 'meson.build:31:12: ERROR: Dependency "cairo" not found, tried pkgconfig'
missing-pkg-config: "configure: error: The pkg-config script could not be found or is too old."
cmake-cache-moved: "CMake Error: The current CMakeCache.txt directory /b/CMakeCache.txt is different than the directory /a where CMakeCache.txt was created."
cmake-old-policy: "  Policy CMP0025 may not be set to OLD behavior because this version of CMake"
cmake-lacks-feature: '  Unknown CMake command "target_link_options".'
cmake-pip-wrapper: "ModuleNotFoundError: No module named 'cmake'"
cmake-no-module-scanner: "/bin/sh: 1: CMAKE_CXX_COMPILER_CLANG_SCAN_DEPS-NOTFOUND: not found"
cmake-imported-file-missing: '  The imported target "clangBasic" references the file'
submodule-missing: "Did you run 'git submodule update --init --recursive'?"
seccomp-too-old: "RuntimeError: can't start new thread"
shell-is-not-bash: "/bin/sh: 1: source: not found"
no-systemd: "System has not been booted with systemd as init system (PID 1). Can't operate."
noexec-mount: "ImportError: /tmp/x/ext.so: failed to map segment from shared object"

# Package managers
apt-package-renamed, libgl1: "E: Package 'libgl1-mesa-glx' has no installation candidate"
apt-package-not-found, update_cache: "No package matching 'ninja' is available"
apt-version-not-found: "E: Version '7.88.1-10' for 'curl' was not found"
apt-key-missing: |
  W: GPG error: https://a.invalid stable InRelease: The following signatures couldn't be verified: NO_PUBKEY 0123456789ABCDEF
  E: The repository 'https://a.invalid stable InRelease' is not signed.
apt-key-expired: |
  Err:2 https://a.invalid stable InRelease
    The following signatures were invalid: EXPKEYSIG 0123456789ABCDEF
apt-key-weak: |
  Err:2 https://a.invalid stable InRelease
    Sub-process /usr/bin/sqv returned an error code (1), because: SHA1 is not considered secure since 2026-02-01
apt-invalid-signature: |
  Err:1 http://a.invalid stable InRelease
    At least one invalid signature was encountered.
apt-proxy-answer: "E: Failed to fetch http://a.invalid/Packages.xz  Hash Sum mismatch"
apt-not-signed: "E: The repository 'http://a.invalid stable InRelease' is not signed."
apt-release-archived: "E: The repository 'http://a.invalid/debian buster Release' does not have a Release file."
apt-no-release-file: "E: The repository 'http://a.invalid/ppa noble Release' does not have a Release file."
apt-stale-lists: "E: Failed to fetch http://a.invalid/pool/c/curl_8.1_amd64.deb  404  Not Found"
apt-clock: "E: Release file for http://a.invalid/InRelease is not valid yet (invalid for another 3h)."
apt-release-changed: "E: Repository 'http://a.invalid InRelease' changed its 'Suite' value from 'stable' to 'oldstable'"
apt-bad-source: "E: Conflicting values set for option Signed-By regarding source https://a.invalid/ /"
apt-key-removed: "/bin/sh: 1: apt-key: not found"
apt-needs-gnupg: "E: gnupg, gnupg2 and gnupg1 do not seem to be installed, but one of them is required for this operation"
apt-unmet-dependencies: "E: Unable to correct problems, you have held broken packages."
apt-held-package: "E: Held packages were changed and -y was used without --allow-change-held-packages."
apt-needs-root: "E: Could not open lock file /var/lib/dpkg/lock-frontend - open (13: Permission denied)"
apt-locked: "E: Could not get lock /var/lib/apt/lists/lock. It is held by process 7"
apt-asks-question: "Do you want to continue? [Y/n] Abort."
dpkg-file-conflict: " trying to overwrite '/usr/bin/tool', which is also in package tool-old 1.0"
dpkg-no-man-folder: "update-alternatives: error: error creating symbolic link '/usr/share/man/man1/java.1.gz.dpkg-tmp': No such file"
dpkg-mounted-file: " unable to make backup link of './usr/bin/nvidia-smi' before installing new version: Invalid cross-device link"
dpkg-zstd: "dpkg-deb: error: archive 'a.deb' uses unknown compression for member 'control.tar.zst', giving up"
dpkg-script-failed: " installed tool package post-installation script subprocess returned error exit status 1"
apt-update-failed: "Failed to update apt cache: unknown reason"
wrong-package-manager: "/bin/sh: line 1: apt-get: command not found"
dnf-release-archived: "Error: Failed to download metadata for repo 'appstream': Cannot prepare internal mirrorlist: No URLs in mirrorlist"
dnf-package-not-found: "Error: Unable to find a match: ninja-build"
dnf-unknown-repository: "Error: Unknown repo: 'powertools'"
dnf-no-plugin: "No such command: config-manager. Please use /usr/bin/dnf --help"
dnf-missing-dependency: "  - nothing provides libaec.so.0()(64bit) needed by hdf5-1.12.1-7.el9.x86_64"
dnf-conflict: "  - package curl-minimal-7.76.1.x86_64 from @System conflicts with curl provided by curl-7.76.1.x86_64"
dnf-key: "Error: GPG check FAILED"
dnf-metadata: "Error: Failed to download metadata for repo 'vendor': Cannot download repomd.xml"
apk-package-not-found: "  python (no such package):"
pip-python-version: "ERROR: Package 'a' requires a different Python: 3.9.2 not in '>=3.10'"
pip-no-distribution: "ERROR: No matching distribution found for torch==1.13.1"
pip-conflict: "ERROR: Cannot install a and b because these package versions have conflicting dependencies."
pip-hash-mismatch: "ERROR: THESE PACKAGES DO NOT MATCH THE HASHES FROM THE REQUIREMENTS FILE."
pip-system-package: "ERROR: Cannot uninstall blinker 1.7.0, RECORD file not found. Hint: The package was installed by debian."
pip-not-writable: "ERROR: Could not install packages due to an OSError: [Errno 13] Permission denied: '/.local'"
pip-too-old: "no such option: --break-system-packages"
pip-invalid-metadata: |
  Please use pip<24.1 if you need to use this version.
  ERROR: No matching distribution found for old==1.0
pip-deprecated-name: "The 'sklearn' PyPI package is deprecated, use 'scikit-learn'"
pip-wrong-name: 'Exception: You tried to install "pytorch". The package named for PyTorch is "torch"'
ansible-needs-python-package: "Failed to import the required Python library (packaging) on build's Python /usr/bin/python3."
conda-package-not-found: "PackagesNotFoundError: The following packages are not available from current channels:"
conda-conflict: "error    libmamba Could not solve for environment specs"
conda-terms: "CondaToSNonInteractiveError: Terms of Service have not been accepted for the following channels."
conda-not-activated: "CondaError: Run 'conda init' before 'conda activate'"
network-no-dns: |
  W: Failed to fetch http://a.invalid/InRelease  Temporary failure resolving 'a.invalid'
  E: Unable to locate package git
network-unreachable: "curl: (7) Failed to connect to a.invalid port 443 after 3 ms: Couldn't connect to server"
untrusted-certificate, PIP_CERT: |
  WARNING: Retrying after connection broken by 'SSLError(SSLCertVerificationError(1, '[SSL: CERTIFICATE_VERIFY_FAILED]'))': /a/
  ERROR: No matching distribution found for a
untrusted-certificate, HTTPS repositories: |
  Err:1 https://a.invalid stable InRelease
    Certificate verification failed: The certificate is NOT trusted. The certificate issuer is unknown.
bazel-starlark-in-dependency: |
  File "/b/external/rules_go/go/a.bzl", line 3, column 9, in _impl
  x = ctx.fragments.cpp.old
  Error: 'cpp' value has no field or method 'old'
bazel-repository-not-visible: |
  ERROR: no such package '@@[unknown repo 'zlib' requested from @@]//': No repository visible as '@zlib' from main repository
bazel-no-toolchain-for-cpu: |
  ERROR: cc_toolchain_suite '@local_config_cc//:toolchain' does not contain a toolchain for cpu 'aarch64'
bazel-ccache-in-sandbox: |
  Use --sandbox_debug to see verbose messages
  ccache: error: Failed to create temporary file for /h/.ccache/tmp/a: Read-only file system
glibcxx-not-found, BAZEL_LINKLIBS: |
  bazel-out/host/bin/protoc: /lib64/libstdc++.so.6: version `GLIBCXX_3.4.21' not found
bazel-layering-check: |
  external/grpc/a.cc:3:10: error: module grpc//:gpr does not depend on a module exporting 'absl/base/log.h'
bazel-include-outside-root: |
  ERROR: BUILD:1:1: The include path '/usr/include/x' references a path outside of the execution root.
bazel-cgroups: |
  java.lang.NullPointerException: Cannot invoke "jdk.internal.platform.CgroupInfo.getMountPoint()"
bazel-lockfile-version: |
  ERROR: The version of MODULE.bazel.lock is not supported by this version of Bazel.
nvcc-temporary-files: |
  a.cu.cc(3): catastrophic error: cannot open module id file "/tmp/tmpxft_0000000c_00000021-4_a.module_id"
cuda-toolkit-not-found, XLA_FLAGS: |
  W external/a.cc:70] Can't find libdevice directory ${CUDA_DIR}/nvvm/libdevice.
  17:26: F external/a.cc:3] ptxas failed
cuda-compiler-unusable: |
  -- The CUDA compiler identification is unknown
  CMake Error: Error required internal CMake variable not set
cuda-unsupported-gcc, older than 4.9: |
  host_config.h:115:2: error: #error -- unsupported GNU version! gcc 4.9 and up are not supported!
cuda-runtime-not-loaded: |
  RuntimeError: CUDA operation failed: cudaGetErrorString symbol not found.
cuda-no-device: |
  RuntimeError: No CUDA GPUs are available
cuda-no-fabric-manager: |
  RuntimeError: Unexpected error from cudaGetDeviceCount(). Error 802: system not yet initialized
cuda-no-kernel-image, sm_86: |
  NVIDIA GeForce RTX 3090 with CUDA capability sm_86 is not compatible with the current PyTorch installation.
cuda-function-needs-architecture: |
  a.cu(3): error: no instance of overloaded function "atomicAdd" matches the argument list
cuda-nvtx-removed: |
  CMake Error at cuda.cmake:70 (message):
    Failed to find nvToolsExt
cuda-too-new-for-clang: |
  __clang_cuda_texture_intrinsics.h:696:13: error: no template named 'texture'
nvcc-host-compiler: |
  nvcc fatal   : Failed to preprocess host compiler properties.
cudnn-not-found: |
  Your installed Caffe2 version uses cuDNN but I cannot find the cuDNN libraries.
gpu-too-old: |
  RuntimeError: FlashAttention only supports Ampere GPUs or newer.
jax-without-gpu: |
  RuntimeError: Unknown backend: 'gpu' requested, but no platforms that are instances of gpu are present.
rocm-architecture: |
  RuntimeError: HIP error: invalid device function
rocm-not-found: |
  clang: error: cannot find ROCm device library; provide its path via '--rocm-path'
shared-memory-full: |
  ERROR: Unexpected bus error encountered in worker. This might be caused by insufficient shared memory (shm).
extension-not-built: |
  ModuleNotFoundError: No module named 'mmcv._ext'
loaded-twice: |
  : CommandLine Error: Option 'help-list' registered more than once!
python-too-old: |
  File "/v/lib/python3.8/site-packages/a.py", line 3
  TypeError: 'type' object is not subscriptable
python-too-new: |
  File "/tmp/pip-install-a/b/setup.py", line 3
  SyntaxError: Missing parentheses in call to 'print'
system-library-too-old: |
  ImportError: urllib3 v2 only supports OpenSSL 1.1.1+, currently the 'ssl' module is compiled with 'OpenSSL 1.0.2k-fips'
python-packages-mismatch: |
  ImportError: cannot import name 'old_helper' from 'huggingface_hub' (/v/site-packages/huggingface_hub/__init__.py)
python-attribute-mismatch: |
  File "/v/site-packages/timm/a.py", line 3, in <module>
  x = torch.compiler
  AttributeError: module 'torch' has no attribute 'compiler'
cython-version: |
  File "/tmp/pip-build-env-a/Cython/Build/Dependencies.py", line 3
  Cython.Compiler.Errors.CompileError: a.pyx
library-of-older-release: |
  clang: error while loading shared libraries: libtinfo.so.5: cannot open shared object file: No such file or directory
glibc-mixed: |
  /usr/bin/ld: /c/sysroot/lib/librt.so: undefined reference to `__vdso_clock_gettime@GLIBC_PRIVATE'
sysroot-not-used: |
  ld.lld: error: cannot open /lib64/libc.so.6: No such file or directory
cxx-abi-mismatch, same value: |
  g++ -D_GLIBCXX_USE_CXX11_ABI=0 a.cc -lname
  a.cc: undefined reference to `name(std::string const&)'
library-not-on-command-line: |
  /usr/bin/ld: /lib/x86_64-linux-gnu/libz.so.1: error adding symbols: DSO missing from command line
prebuilt-library-unresolved: |
  /usr/bin/ld: /usr/local/lib/libfoo.so: undefined reference to `bar_open'
header-for-other-processor: |
  a.c:1:10: fatal error: immintrin.h: No such file or directory
include-order-broken: |
  /usr/include/c++/9/cstdlib:75:15: fatal error: stdlib.h: No such file or directory
  #include_next <stdlib.h>
instruction-set-not-enabled: |
  avx2intrin.h:1:1: error: inlining failed in call to 'always_inline' '_mm256_add_epi8': target specific option mismatch
unknown-flag, too old, or: |
  cc1plus: error: -Werror=range-loop-construct: no option -Wrange-loop-construct
no-common-symbols, extern: |
  /usr/bin/ld: b.c.o:(.bss+0x0): multiple definition of `verbose'; a.c.o:(.bss+0x0): first defined here
gfortran-argument-mismatch: |
  Error: Rank mismatch between actual argument at (1) and actual argument at (2) (scalar and rank-1)
fortran-module-version: |
  Fatal Error: Cannot read module file 'mpi.mod' opened at (1), because it was created by a different version of GNU Fortran
fortify-redefined: |
  <command-line>: error: "_FORTIFY_SOURCE" redefined [-Werror]
deprecated-by-newer-library: |
  a.c:3:5: error: 'MD5_Init' is deprecated: Since OpenSSL 3.0 [-Werror=deprecated-declarations]
torch-api-changed: |
  a.cu(64): error: no suitable conversion function from "const at::DeprecatedTypeProperties" to "c10::ScalarType" exists
library-api-version: |
  a.cc:3:5: error: 'io_service' in namespace 'boost::asio' does not name a type
dependency-lacks-include: |
  external/re2/a.h:3:5: error: 'mutex' in namespace 'std' does not name a type
  external/re2/a.h:1:1: note: 'std::mutex' is defined in header '<mutex>'
dependency-refuses-toolchain: |
  /usr/include/boost/a.hpp:3:2: error: #error "Compiler not configured - please reconfigure"
compiler-rejects-system-header: |
  /usr/include/c++/11/ctime:80:11: error: 'timespec_gets' has not been declared in '::'
dependency-does-not-compile: |
  /usr/include/boost/a.hpp:3:5: error: expected unqualified-id before 'int'
compiler-does-not-work: |
  configure: error: C compiler cannot create executables
configure-lacks-dependency: |
  configure: error: readline library not found
cmake-library-not-found: |
  CMake Error: The following variables are used in this project, but they are set to NOTFOUND.
  CUDA_cublas_LIBRARY (ADVANCED)
cmake-no-threads: |
  CMake Error at a.cmake:2 (message):
    Could NOT find Threads (missing: Threads_FOUND)
build-tool-too-old: |
  meson.build:1:0: ERROR: Meson version is 0.53.2 but project requires >=1.1
autoconf-macro-missing: |
  configure.ac:9: error: possibly undefined macro: AC_PROG_LIBTOOL
autoconf-unknown-processor: |
  configure: error: cannot guess build type; you must specify one
process-killed: |
  Collecting torch
  Killed
emulator-crash: |
  qemu: uncaught target signal 11 (Segmentation fault) - core dumped
sanitizer-needs-ptrace: |
  ==1==HINT: LeakSanitizer does not work under ptrace (strace, gdb, etc)
apt-no-https: |
  E: The method driver /usr/lib/apt/methods/https could not be found.
apt-no-source-repositories: |
  E: You must put some 'deb-src' URIs in your sources.list
signing-key-not-fetched: |
  gpg: keyserver receive failed: No data
gpg-needs-terminal: |
  gpg: cannot open '/dev/tty': No such device or address
mirror-fails: |
  E: Failed to fetch http://a.invalid/b.deb  503  Service Unavailable
kernel-module-build: |
  Error! Bad return status for module build on kernel: 6.8.0 (x86_64)
dnf-asks-question: |
  Is this ok [y/N]: Operation aborted.
dnf-no-subscription: |
  Error: There are no enabled repositories in "/etc/yum.repos.d"
rpm-weak-digest: |
  package a-1.el8.x86_64 does not verify: no digest
rpm-database: |
  Rpmdb checksum is invalid: dCDPT(pkg checksums): a.x86_64
rpm-cannot-unpack: |
  error: unpacking of archive failed on file /usr/bin/ping: cpio: cap_set_file
apk-version-not-found: |
  breaks: world[curl=8.1.2-r0]
pip-damaged-download: |
  ERROR: Wheel 'a' located at /tmp/a.whl is invalid.
pip-metadata-mismatch: |
  Discarding a.tar.gz: Requested unknown has inconsistent name: expected 'a'
  ERROR: No matching distribution found for a
conda-not-writable: |
  EnvironmentNotWritableError: The current user does not have write permissions to the target environment.
conda-damaged: |
  Error while loading conda entry point: conda-libmamba-solver (libarchive.so.19: cannot open shared object file: No such file or directory)
tool-not-on-path: |
  /bin/sh: 1: conda: not found
untrusted-certificate, ssl_verify: |
  CondaSSLError: Encountered an SSL error.
untrusted-certificate, native-tls: |
  Caused by: invalid peer certificate: UnknownIssuer
untrusted-certificate, /etc/pki: |
  Curl error (60): Peer certificate cannot be authenticated
git-needs-credentials: |
  fatal: could not read Username for 'https://a.invalid': No such device or address
git-protocol-closed: |
  The unauthenticated git protocol on port 9418 is no longer supported.
image-not-found: |
  manifest for nvidia/cuda:11.0-base not found: manifest unknown
registry-rate-limit: |
  toomanyrequests: You have reached your pull rate limit.
dnf-missing-dependency, a-1.el7: |
  Error: Package: a-1.el7.x86_64 (b)
  Requires: libc.so.6(GLIBC_2.28)(64bit)
submodule-missing, is empty: |
  /src/third_party/fmt
  does not contain a CMakeLists.txt file.
dpkg-script-failed, script of old: |
  dpkg: error processing package old (--configure):
   subprocess installed post-installation script returned error exit status 1
bazel-no-compiler, target platform: |
  No matching toolchains found for types @bazel_tools//tools/cpp:toolchain_type
bazel-layering-check, module maps: |
  this rule is missing dependency declarations for the following files included by 'a.cc':
    'bazel-out/k8-opt/bin/b.cppmap'
dnf-module: |
  No available modular metadata for modular package 'container-selinux'
dnf-unresolvable: |
  Problem: conflicting requests
cxx-abi-mismatch, uses std::string: |
  ImportError: /v/site-packages/a.so: undefined symbol: _ZN1a1fERKSs
mkl-not-found: |
  ImportError: libmkl_intel_lp64.so.1: cannot open shared object file: No such file or directory
cuda-toolkits-mixed, older nvcc: |
  #$ ptxas -arch=sm_30 "tmp/CMakeCUDACompilerId.ptx"
  ptxas fatal : Value 'sm_30' is not defined for option 'gpu-name'
standard-too-old, keyword: |
  a.h:900:58: error: 'static_assert' was not declared in this scope
protoc-mismatch, does not compile: |
  a.pb.h:40:5: error: 'AuxillaryParseTableField' in namespace 'google::protobuf::internal' does not name a type
generator-mismatch: |
  moc_a.cpp:15:2: error: #error "This file was generated using the moc from 4.8.7. It"
cython-output-too-old: |
  a.c: In function '__Pyx_Raise':
  a.c:3:5: error: lvalue required as left operand of assignment
source-package-fails: |
  File "/tmp/pip-install-a1/pillow/setup.py", line 29
  KeyError: '__version__'
packaging-tools-mismatch: |
  File "/v/site-packages/setuptools/_importlib.py", line 3
  x.name
  AttributeError: 'str' object has no attribute 'name'
source-package-does-not-compile: |
  cwd: /tmp/pip-install-a1/lxml/
  src/a.c:3:5: error: too few arguments to function 'f'
damaged-object: |
  a.o: file not recognized: file truncated
storage-error: |
  ld.lld: error: failed to write to the output file: Input/output error
not-writable: |
  PermissionError: [Errno 13] Permission denied: '/.cache'
uid-without-name: |
  KeyError: 'getpwuid(): uid not found: 1000'
mpi-as-root: |
  mpirun has detected an attempt to run as root.
python-build-names-lost-tool: |
  error: command 'clang' failed: No such file or directory
torch-jit-stale: |
  ImportError: /h/.cache/torch_extensions/py310/fused/fused.so: cannot open shared object file: No such file or directory
package-version-refused: |
  ImportError: Numba needs NumPy 1.24 or less
apt-no-such-release: |
  E: The value 'bookworm-backports' is invalid for APT::Default-Release as such a release is not available in the sources
package-file-damaged: |
  dpkg-deb: error: 'a.deb' is not a Debian format archive
pip-wheel-renamed: |
  ERROR: Invalid wheel filename (wrong number of parts): 'a'
named-compiler-missing: |
  error: command 'gcc-9' failed: No such file or directory
missing-multilib: |
  /usr/include/stdio.h:28:10: fatal error: bits/libc-header-start.h: No such file or directory
c23-default, defines it: |
  a.c:1:13: error: two or more data types in declaration specifiers
      1 | typedef int bool;
conda-library-missing: |
  File "/opt/conda/lib/python3.7/ctypes/__init__.py", line 7
  ImportError: libffi.so.6: cannot open shared object file: No such file or directory
cmake-wrong-version-found: |
  Could NOT find Python3: Found unsuitable version "3.6.15", required range
cmake-lacks-feature, no module FetchContent: |
  include could not find load file:
    FetchContent
cmake-lacks-feature, use of list: |
  CMake Error at third_party/a/CMakeLists.txt:3 (list):
    list does not recognize sub-command PREPEND
overlay-rename: |
  dpkg: error: error creating new backup file '/var/lib/dpkg/status-old': Invalid cross-device link
service-does-not-start: |
  invoke-rc.d: initscript docker, action "start" failed.
bazel-configure-failed: |
  ERROR: An error occurred during the fetch of repository 'local_config_cuda':
cuda-handle-not-created: |
  RuntimeError: operation gpusolverDnCreate(&handle) failed: cuSolver internal error
torch-compile-unsupported: |
  RuntimeError: Dynamo is not supported on Python 3.12+
cuda-half-operators: |
  operand types are: __half += __half
nvcc-miscompiles-headers: |
  pybind11/cast.h:45:120: error: expected template-name before '<' token
library-path-gone: |
  make[2]: *** No rule to make target '/usr/lib/x86_64-linux-gnu/libGL.so', needed by 'a'.  Stop.
framework-library-not-linkable: |
  /usr/bin/ld: cannot find -ltensorflow_framework
no-separate-filesystem-library: |
  /usr/bin/ld: cannot find -lstdc++fs
gcc-toolset-incomplete: |
  gcc: error: /usr/lib/rpm/redhat/redhat-hardened-cc1: No such file or directory
command-too-long: |
  gcc: fatal error: cannot execute 'cc1': execv: Argument list too long
static-link-of-shared-library: |
  /usr/bin/ld: attempted static link of dynamic object `/usr/lib/libz.so'
glibc-now-declares-it: |
  error: static declaration of 'gettid' follows non-static declaration
bundled-code-too-old: |
  freadahead.c:92:3: error: #error "Please port gnulib freadahead.c to your platform!
bazel-no-init: |
  FATAL: Attempted to kill stale server process (pid=1) using SIGKILL, but it did not die in a timely fashion.
proxy-setting: |
  ERROR: Could not install packages due to an OSError: Missing dependencies for SOCKS support.
pip-freeze-of-conda: |
  ERROR: Could not install packages due to an OSError: [Errno 2] No such file or directory: '/croot/a_1/work'
pip-needs-virtual-environment: |
  error: No virtual environment found; run `uv venv` to create an environment
not-executable: |
  /bin/sh: 1: ./configure: Permission denied
uid-taken: |
  useradd: UID 1000 is not unique
qt-platform-plugin: |
  qt.qpa.plugin: Could not load the Qt platform plugin "xcb" in "" even though it was found.
mpi-not-linkable: |
  error: Cannot link MPI programs. Check your configuration!!!
cuda-toolkit-not-found, prebuilt wheel: |
  setup.py:78: UserWarning: flash_attn was requested, but nvcc was not found.
  Traceback (most recent call last):
functional-not-included: |
  a.h:3:5: error: 'function' is not a member of 'std'
library-mismatch, which a module needs: |
  ImportError: undefined symbol: iJIT_NotifyEvent
torch-operator-missing, xformers: |
  WARNING[XFORMERS]: xFormers can't load C++/CUDA extensions.
  NotImplementedError: No operator found
cuda-no-gpu-to-detect, FORCE_CUDA: |
  No CUDA runtime is found, using CUDA_HOME='/usr/local/cuda'
  IndexError: list index out of range
pip-build-isolation, not installed yet: |
  hint: This error likely indicates that `a` depends on `torch`, but doesn't declare it as a build dependency.
static-libpython, links the static: |
  ld: /p/libpython3.9.a(a.o): warning: relocation against `PyOS_InputHook' in read-only section
  ld: final link failed: bad value
cmake-no-numpy: |
  Could NOT find Python3 (missing: Python3_NumPy_INCLUDE_DIRS NumPy) (found version "3.10")
protoc-no-includes: |
  google/protobuf/any.proto: File not found.
ppa-needs-ubuntu: |
  Error: could not find a distribution template for Debian/bookworm
download-gone: |
  curl: (22) The requested URL returned error: 404
rpm-script-failed: |
  Error in PREIN scriptlet in rpm package a
  Error: Transaction failed
yum-needs-python-2: |
  File "/usr/bin/yum", line 30
      except KeyboardInterrupt, e:
pip-given-conda-list: |
  ERROR: Invalid requirement: 'blas=1.0=mkl' (from line 4 of requirements.txt)
git-too-old: |
  git: 'sparse-checkout' is not a git command. See 'git --help'.
threads-not-linked: |
  what():  Enable multithreading to use std::thread: Operation not permitted
proxy-needs-login: |
  ERROR: Unable to tunnel through proxy. Proxy returns "HTTP/1.1 407 Proxy Authentication Required"
python-no-longer-includes: |
  build/temp.linux-x86_64-cpython-313/a.c:607:5: error: implicit declaration of function 'close'
missing-library, libunwind-17-dev: |
  /usr/bin/ld: cannot find -lunwind
  clang-17: error: linker command failed
conda-damaged, afresh: |
  File "/opt/conda/bin/conda", line 12
  ModuleNotFoundError: No module named 'conda'
missing-x11-library: |
  /usr/bin/ld: cannot find -lxcb-shape
dependency-werror-target: |
  cc1plus: all warnings being treated as errors
  make[3]: *** [third_party/zlib/CMakeFiles/z.dir/build.make:76: a.o] Error 1
dnf-missing-dependency, out of step: |
  - nothing provides glibc = 2.28-236.el8 needed by glibc-minimal-langpack-2.28-236.el8.x86_64
cmake-cached-tool-gone: |
  Running
   '/tmp/pip-build-env-a1/overlay/bin/ninja' '--version'
  failed with:
   No such file or directory
cmake-tool-not-found: |
  /bin/sh: 1: CMAKE_AR-NOTFOUND: not found
cmake-download-failed: |
  CMake Error at download-fmt.cmake:170 (message):
    Each download failed!
cmake-without-https: |
  error: downloading 'https://files.invalid/a.tgz' failed
  Protocol "https" not supported or disabled in libcurl
cmake-dependency-target-missing, CUDA::cublasLt: |
  Target "ops" links to:
    CUDA::cublasLt
  but the target was not found.  Possible reasons include:
cmake-module-removed: |
  CMake Error at BoostConfig.cmake:141 (find_package):
    Could not find a package configuration file provided by "boost_system"
configure-lacks-dependency, libsox: |
  CMake Error at cmake/Audio.cmake:9 (message):
    libsox was not found.
ninja-clock: |
  ninja: error: manifest 'build.ninja' still dirty after 100 tries
make-jobserver: |
  make[1]: *** internal error: invalid --jobserver-auth string 'fifo:/tmp/GMfifo7'.  Stop.
missing-perl-module, IPC/Cmd.pm: |
  Can't locate IPC/Cmd.pm in @INC (you may need to install the IPC::Cmd module)
autoconf-macro-missing, autoreconf: |
  ./configure: line 4100: `PKG_CHECK_MODULES(ZLIB, zlib)'
missing-linker, cannot link with mold: |
  CMake Error at cmake/Options.cmake:30 (message):
    Host compiler does not support '-fuse-ld=mold'
linker-lacks-compression: |
  ld.lld: error: a.o:(.debug_info) is compressed with ELFCOMPRESS_ZSTD, but lld is not built with zstd support
static-library-missing: |
  /usr/bin/ld: cannot find -lc: No such file or directory
  /usr/bin/ld: have you installed the static version of the c library ?
sysroot-not-used, --sysroot: |
  ld.gold: error: cannot open crti.o: No such file or directory
  ld.gold: error: cannot open /usr/lib64/libc_nonshared.a: No such file or directory
linked-symbol, -fno-rtti: |
  pass.o:(.data.rel.ro+0x10): undefined reference to `typeinfo for llvm::FunctionPass'
missing-multilib, Remove -m32: |
  /e/x86_64-conda-linux-gnu/sysroot/usr/include/gnu/stubs.h:7:11: fatal error: gnu/stubs-32.h: No such file or directory
sysroot-not-used, CONDA_BUILD_SYSROOT: |
  /e/x86_64-conda-linux-gnu/include/c++/13.3.0/cwchar:44:10: fatal error: 'wchar.h' file not found
conda-headers-mixed: |
  In file included from /e/x86_64-conda-linux-gnu/include/c++/13.3.0/ctime:42,
  /usr/include/time.h:60:5: error: '__time64_t' does not name a type
assembly-for-other-processor: |
  /tmp/cc1.s:40: Error: unknown mnemonic `pause' -- `pause'
char-is-unsigned: |
  table.cc:4:30: error: narrowing conversion of '-1' from 'int' to 'char' [-Wnarrowing]
cuda-toolkits-mixed, older than CUDA 9: |
  crt/common_functions.h:64:0: warning: "__CUDACC_VER__" redefined
  a.cu(3): error: expected a ";"
cuda-too-new-for-code: |
  crt/common_functions.h:64:24: error: token ""__CUDACC_VER__ is no longer supported."" is not valid in preprocessor expressions
nvidia-runtime-file-exists: |
  nvidia-container-cli: mount error: file creation failed: /m/usr/lib/libcuda.so.1: file exists: unknown
submodule-missing, clone instead: |
  CMake Error: The source directory "/src/deps/fmt" does not appear to contain CMakeLists.txt.
submodule-missing, source tree: |
  Cannot find source file:
    third_party/imgui/imgui.cpp
missing-program, install patch: |
  process-wrapper-legacy.cc:80: "execvp(patch, ...)": No such file or directory
script-needs-bash: |
  ./setup.sh: 7: Bad substitution
engine-not-reachable: |
  ERROR: Cannot connect to the Docker daemon. Is the docker daemon running?
builder-too-old: |
  the --mount option requires BuildKit.
owner-not-mapped: |
  tar: bin/tool: Cannot change ownership to uid 200001, gid 100: Invalid argument
no-symbolic-links: |
  ln: failed to create symbolic link 'liba.so': Operation not supported
missing-time-zones: |
  zoneinfo._common.ZoneInfoNotFoundError: 'No time zone found with key UTC'
not-writable, /usr/local/lib/a: |
  CMake Error at cmake_install.cmake:41 (file):
    file cannot create directory: /usr/local/lib/a.  Maybe need administrative privileges.
tls-too-old: |
  curl: (35) error:1407742E:SSL routines:SSL23_GET_SERVER_HELLO:tlsv1 alert protocol version
tls-server-too-old: |
  curl: (35) error:0A000152:SSL routines::unsafe legacy renegotiation disabled
git-revision-gone: |
  fatal: Remote branch master not found in upstream origin
commands-run-together: |
  E: Unable to locate package apt-get
apt-lists-damaged: |
  E: Problem with MergeList /var/lib/apt/lists/mirror.invalid_Packages
dpkg-unknown-owner: |
  unknown system group 'messagebus' in statoverride file; the system group got removed
lock-file-out-of-date: |
  error: The lockfile at `uv.lock` needs to be updated, but `--locked` was provided.
poetry-too-new: |
  The option "--no-dev" does not exist
python-version-not-installed: |
  /usr/bin/env: 'python2': No such file or directory
conda-too-old: |
  CondaValueError: Malformed version string '~': invalid character(s).
conda-channel-unavailable: |
  UnavailableInvalidChannel: The channel is not accessible or is invalid.
pip-invalid-installed-package: |
  error: invalid-installed-package
setuptools-without-pkg-resources: |
  Getting requirements to build wheel ... error
  ModuleNotFoundError: No module named 'pkg_resources'
zip-timestamps: |
  ValueError: ZIP does not support timestamps before 1980
python-too-old, cannot parse: |
  File "/v/lib/python3.7/site-packages/parts/a.py", line 3
    if (n := len(a)):
  SyntaxError: invalid syntax
missing-python-package, pyyaml: |
  ModuleNotFoundError: No module named 'yaml'
bazel-outside-workspace: |
  ERROR: The 'build' command is only supported from within a workspace (below a directory having a MODULE.bazel file).
bazel-wrong-java: |
  Unrecognized option: --add-opens=java.base/java.lang=ALL-UNNAMED
missing-header, libeigen3-dev: |
  a.cc:2:10: fatal error: Eigen/Core: No such file or directory
missing-program, xz-utils: |
  tar (child): xz: Cannot exec: No such file or directory
named-compiler-missing, at that path: |
  /bin/sh: line 1: /opt/llvm/bin/clang: No such file or directory
out-of-memory: |
  OSError: [Errno 12] Cannot allocate memory
git-history-missing: |
  fatal: No names found, cannot describe anything.
  subprocess.CalledProcessError: Command '['git', 'describe']' returned non-zero exit status 128.
git-file-transport: |
  fatal: transport 'file' not allowed
kernel-too-old: |
  FATAL: kernel too old
page-size: |
  ImportError: libops.so: ELF load command alignment not page-aligned
missing-loader, dos2unix: |
  exec /entry.sh: no such file or directory
apt-no-source-repositories, for mesa: |
  E: Unable to find a source package for mesa
mambaforge-retired: |
  Mambaforge is now deprecated
  ERROR: executing pre_install.sh failed
  /bin/sh: 1: conda: not found
conda-environment-missing: |
  EnvironmentLocationNotFound: Not a conda environment: /opt/conda/envs/dev
apk-key-missing: |
  ERROR: tool-1.0.apk: UNTRUSTED signature
pip-installation-damaged: |
  ERROR: Could not install packages due to an OSError: [Errno 2] No such file or directory: '/e/site-packages/six-1.0.dist-info/METADATA'
pip-launcher-stale: |
  from pip import main
  ImportError: cannot import name 'main'
dnf-release-archived, vault: |
  YumRepo Error: All mirror URLs are not using ftp, http[s] or file.
mirror-fails, repomd: |
  https://mirror.invalid/repodata/repomd.xml: [Errno 14] HTTPS Error 503 - Service Unavailable
server-fails: |
  urllib.error.HTTPError: HTTP Error 503: Service Unavailable
download-checksum: |
  sha256sum: WARNING: 1 computed checksum did NOT match
cuda-home-is-a-list: |
  unable to execute ':/usr/local/cuda/bin/nvcc': No such file or directory
cuda-toolkit-not-found, devel image: |
  make: /opt/cuda/bin/nvcc: Command not found
nvcc-given-host-options: |
  nvcc fatal   : A single input file is required for a non-link phase when an outputfile is specified
nvlink-empty-archive: |
  nvlink fatal   : Could not open input file '/usr/lib/x86_64-linux-gnu/librt.a'
jax-without-gpu, plugin: |
  RuntimeError: Unknown backend cuda
torch-without-backend: |
  RuntimeError: Distributed package doesn't have NCCL built in
unknown-flag, use of shadow: |
  cc1plus: error: -Werror=shadow: No option -Wshadow
unknown-flag, for nvcc: |
  clang: error: unknown argument: '-Xptxas=-v'
c-warning-now-error: |
  a.c:1:1: error: return type defaults to 'int' [-Wimplicit-int]
compiler-lacks-feature: |
  a.cc:8:1: sorry, unimplemented: non-trivial designated initializers not supported
linker-crash: |
  /usr/bin/ld: BFD (GNU Binutils) 2.30 internal error, aborting at merge.c:908
python-api-changed: |
  a.c:5:19: error: lvalue required as left operand of assignment
      5 |   Py_TYPE(&Thing) = &PyType_Type;
python-name-of-other-version, np.Inf: |
  AttributeError: `np.Inf` was removed in the NumPy 2.0 release. Use `np.inf` instead.
python-name-of-other-version, TensorFlow 2: |
  ModuleNotFoundError: No module named 'tensorflow.contrib'
library-path-is-a-folder: |
  /usr/bin/ld: cannot find /opt/cudnn/lib: file format not recognized
cmake-include-path-gone: |
  Imported target "hdf5::hdf5" includes non-existent path
cmake-unknown-compiler: |
  target_compile_features no known features for CXX compiler
setup-lacks-dependency: |
  File "setup.py", line 20, in <module>
  RuntimeError: Could not find the FFTW library.
missing-program, install gcc: |
  /bin/sh: gcc: not found
cross-tool-missing: |
  make: aarch64-linux-gnu-ar: No such file or directory
tool-not-on-path, bazel is not: |
  FileNotFoundError: [Errno 2] No such file or directory: 'bazel'
missing-software-collection: |
  /bin/sh: /opt/rh/gcc-toolset-13/enable: No such file or directory
disk-full, Free: |
  failed to write (No space left on device)
  The following packages have unmet dependencies:
cuda-function-now-built-in: |
  a.cu(9): error: function "atomicAdd(double *, double)" has already been defined
nvcc-needs-option: |
  a.cu(9): error: calling a constexpr __host__ function is not allowed. The experimental flag '--expt-relaxed-constexpr' can be used to allow this.
nvidia-runtime-fails: |
  nvidia-container-cli: container error: cgroup subsystem devices not found: unknown
apt-dependency-absent, libold1: |
  The following packages have unmet dependencies:
   tool : Depends: libold1 (>= 1.2) but it is not installable
apt-source-fails: |
  Err:1 http://mirror.invalid stable InRelease
    403  Forbidden
apk-package-not-found, tool-ng: |
  ERROR: unable to select packages:
    tool (virtual):
      provided by: tool-ng
apk-unresolvable: |
  ERROR: unable to select packages:
pip-no-musl-wheel: |
  FROM python:3.12-alpine
  ERROR: No matching distribution found for jaxlib
uv-download-failed: |
  error: Failed to download `torch`
  Caused by: Request failed after 3 retries
conda-prefix-exists: |
  ERROR: File or directory already exists: '/opt/conda'
pip-broken-lsb-release: |
  subprocess.CalledProcessError: Command '('lsb_release', '-a')' returned non-zero exit status 1.
setuptools-too-old, --upgrade: |
  ERROR: setuptools==58.1.0 is used in combination with setuptools-scm>=8.x
library-api-version, declare CreateGEP: |
  a.cc:3:1: error: no matching function for call to 'llvm::IRBuilder<>::CreateGEP(llvm::Value*&)'
fmt-version: |
  a.cc:3:1: error: call to consteval function 'fmt::basic_format_string<char>' is not a constant expression
standard-too-old, C++98: |
  a.cc:3:1: error: range-based 'for' loops are not allowed in C++98 mode
std-byte-clash: |
  a.cc:3:1: error: reference to 'byte' is ambiguous
cmake-target-as-library: |
  /usr/bin/ld: cannot find -lQt5::Core
stale-dependency-files: |
  make: *** No rule to make target '/usr/lib/gcc/x86_64-linux-gnu/12/include/stddef.h', needed by 'a.o'.  Stop.
cmake-package-missing, zlib1g-dev: |
  Could NOT find ZLIB (missing: ZLIB_LIBRARY)
bazel-rules-mismatch: |
  ERROR: /o/external/rules_go/go/a.bzl:1:9: file '@rules_cc//cc:defs.bzl' does not contain symbol 'CcInfo'
out-of-memory, MAX_JOBS: |
  [rank3]: MemoryError
source-release-incomplete: |
  File "/tmp/pip-install-ab12/parts/setup.py", line 4, in <module>
  FileNotFoundError: [Errno 2] No such file or directory: 'README.md'
dnf-package-still-needed: |
  RUN dnf -y remove tar
   Problem: package tool-1.0-1.el9.x86_64 from @System requires tar, but none of the providers can be installed
conda-index-unreadable: |
  critical libmamba Unable to read repodata JSON file 'extras/linux-64', error was: parse error line 7
dnf-conflict, --allowerasing: |
  - package a-1.x86_64 from @System conflicts with b provided by b-2.x86_64
  - package c-1.noarch requires b = 2, but none of the providers can be installed
bazel-linker-not-on-path: |
  ERROR: /src/BUILD:1:10: Linking app failed: (Exit 1): gcc failed
  collect2: fatal error: cannot find 'ld'
meson-not-usable: |
  meson-python: error: Could not find meson version 1.1 or newer, found .
