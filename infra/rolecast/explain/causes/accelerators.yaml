- id: cuda-not-found-by-clang
  match:
    - cannot find libdevice for
    - cannot find CUDA installation
  cause: clang does not find a CUDA toolkit with nvvm/libdevice; it is elsewhere, or not laid out as NVIDIA's is.
  fix: Pass --cuda-path=/usr/local/cuda, or wherever bin/, include/ and nvvm/ are, to the CUDA compiles only.

- id: cuda-clang-float128
  match:
    - __float128 is not supported on this target
    - "'__float128' requires 128 bit size"
  cause: This clang cannot compile CUDA against this libstdc++ and glibc, whose headers use __float128.
  fix: Compile CUDA with nvcc, with clang as its host compiler if you like, or use a newer clang.

- id: cuda-glibc-clash
  match:
    - 'exception specification is incompatible with that of previous function "(?:sinpi|cospi|rsqrt)f?"'
    - "exception specification in declaration does not match previous declaration.*(?:sinpi|cospi)"
  cause: glibc 2.41 and later declare sinpi, cospi and rsqrt as noexcept, and this CUDA's headers declare them otherwise.
  fix: >-
    Use a newer CUDA (13.0 for glibc 2.41) or an older glibc, or add `noexcept (true)` to those functions in CUDA's
    crt/math_functions.h, as the role cuda does.

- id: cuda-unsupported-gcc
  match: 'unsupported GNU version! gcc versions later than (?P<newest>\d+)'
  cause: This nvcc accepts GCC up to version {newest} as its host compiler, and got a newer one.
  fix: '{Install:gcc-{newest} g++-{newest}} and name that g++ in -ccbin (NVCC_CCBIN, CUDAHOSTCXX), or use a newer CUDA.'

- id: cuda-unsupported-clang
  match: 'unsupported clang version! clang version must be less than (?P<limit>\d+)'
  cause: This nvcc accepts only a clang older than {limit} as its host compiler.
  fix: Pass an older clang, or g++, with -ccbin; or use a newer CUDA.

- id: cuda-unsupported-architecture
  match:
    - "Unsupported gpu architecture '(?P<target>\\w+)'"
    - 'unsupported CUDA gpu architecture: (?P<target>\w+)'
    - "Value '(?P<target>\\w+)' is not defined for option 'gpu-(?:name|architecture)'"
    - 'GPU arch (?P<target>\w+) is supported by CUDA versions between'
    - 'ptxas (?:too old|does not support)\.? ?.*(?P<target>CC [\d.]*\d)'
    - 'PTX \.version [\d.]+ does not support \.target (?P<target>\w+)'
    - 'invalid value for --gpu-architecture \((?P<target>-arch)\)'
  cause: >-
    This version of CUDA, or of clang, is too old or too new for the compute capability {target}. 8.6 needs CUDA 11.1, 8.9
    and 9.0 need 11.8, 10.0 and 12.0 need 12.8; CUDA 12 dropped those below 5.0, and CUDA 13 those below 7.5.
  fix: >-
    Remove it from the architectures (TORCH_CUDA_ARCH_LIST, CMAKE_CUDA_ARCHITECTURES,
    HERMETIC_CUDA_COMPUTE_CAPABILITIES), or use a CUDA version that has it.

- id: cuda-nvcc-through-symlink
  match:
    - 'cicc: (?:command )?not found'
    - '<command-line>: fatal error: cuda_runtime\.h: No such file'
    - Path to libdevice library not specified
  cause: nvcc does not find the rest of its toolkit, as happens when it is called through a symlink.
  fix: Put nvcc's real folder, such as /usr/local/cuda/bin, on PATH instead of linking to it.

- id: cuda-headers-not-found
  match:
    - 'error: ''?(?P<header>cuda(?:_runtime(?:_api)?|_fp16)?\.h|cudnn\w*\.h|nccl\.h|cublas\w*\.h|cu(?:sparse|solver|rand|fft|pti)\w*\.h|nvrtc\.h|cuda_profiler_api\.h|crt/host_\w+\.h|NvInfer\w*\.h|nv/target|nvml\.h|nvtx3/\w+\.hp?p?|cufile\.h|nvjpeg\.h|npp\w*\.h|cuda/\w+|nvJitLink\.h|cuda_gl_interop\.h|cooperative_groups\.h|device_launch_parameters\.h)(?:'' file not found|: No such file)'
    - 'cannot open source file "(?P<header>cuda\w*\.h|vector_types\.h|crt/\w+\.h|nv/target)"'
  cause: The CUDA header {header} is not installed, or its folder is not given to the compiler.
  fix: Install the development package of that library, and pass -I$CUDA_HOME/include.

- id: cuda-library-not-linkable
  match:
    - cannot find (?P<library>-l(?:cuda|cudart|cudart_static|cudadevrt|cublas\w*|cudnn\w*|curand\w*|cufft\w*|cusparse\w*|cusolver\w*|nccl\w*|nvrtc\w*|nvToolsExt|nvidia-ml|cufile|cupti|culibos|nvinfer\w*|npp\w+|nvjpeg|nvJitLink))\b
    - unable to find library (?P<library>-l(?:cuda|cudart|cudart_static|cudadevrt|cublas\w*|cudnn|curand|cufft|cusparse|cusolver|nccl|nvrtc|nvToolsExt|nvidia-ml|cufile|cupti|culibos|nvinfer\w*|npp\w+|nvjpeg|nvJitLink))\b
  cause: The linker does not find CUDA's {library}.
  fix: Pass -L$CUDA_HOME/lib64, and for -lcuda on a machine with no driver, -L$CUDA_HOME/lib64/stubs.

- id: cuda-toolkit-not-found
  match:
    - No CMAKE_CUDA_COMPILER could be found
    - CUDA_HOME environment variable is not set
    - Failed to find nvcc
    - 'nvcc: (?:command )?not found'
    - 'libdevice not found at'
    - "No such file or directory: '\\S*/nvcc'"
    - '/nvcc: No such file or directory'
    - CUDA_HOME does not exist
    - 'Could not find .?nvcc.? executable'
    - '^\s*Specify CUDA_TOOLKIT_ROOT_DIR'
    - '^\s*Could NOT find CUDA(?:Toolkit)? \(missing'
    - Your installed Caffe2 version uses CUDA but I cannot find the CUDA
    - "Couldn't (?:invoke|find a suitable version of) ptxas"
    - No PTX compilation provider is available
    - CMAKE_CUDA_COMPILER-NOTFOUND
    - CUDA_TOOLKIT_ROOT_DIR not found or specified
    - Could not find nvcc, please set CUDAToolkit_ROOT
    - nvcc binary could not be located
    - CUDA Toolkit not found$
    - 'Unable to find cuda(?:rt library|_runtime\.h)'
    - Failed to launch ptxas
    - Cannot find ptxas
    - '/bin/nvcc: not found'
    - 'nvcc was not found\. +Are you sure'
    - libNVVM cannot be found
    - CUDA_(?:CUDART_LIBRARY|TOOLKIT_INCLUDE)-NOTFOUND
    - 'cuda_dir \+ .{1,2}/bin/nvcc'
    - name 'bare_metal_version' is not defined
    - CUDA_HOME (?:is not set|not found|is None)
    - Cannot find CUDA_HOME
    - 'Error\(?:? ?''?Cuda is not avail'
    - 'RuntimeError: Unknown runtime environment'
    - '/nvcc''?(?: failed)?: (?:No such file|Command not found)'
    - "No such file or directory: '(?:nvcc|ptxas)'"
  cause: The build does not find the CUDA toolkit, with nvcc and libdevice.
  fix: >-
    Install it (a devel image has it, a runtime image does not), put its bin/ on PATH, and set CUDA_HOME (CUDACXX for CMake, --xla_gpu_cuda_data_dir for XLA).

- id: cuda-version-mismatch
  match:
    - 'The detected CUDA version \((?P<found>[\d.]+)\) mismatches the version that was used to compile'
    - 'Installed CUDA version (?P<found>[\d.]+) does not match the version torch was compiled with'
  cause: The toolkit here is CUDA {found}, and PyTorch was built with another major version.
  fix: Install the PyTorch build for CUDA {found}, or the toolkit that `torch.version.cuda` names.

- id: cuda-no-driver
  match:
    - 'libcuda\.so(?:\.1)?: cannot open shared object file'
    - CUDA driver version is insufficient for CUDA runtime version
    - Found no NVIDIA driver on your system
    - could not select device driver .* with capabilities
    - The NVIDIA driver on your system is too old
    - 'libnvidia-ml\.so(?:\.1)?: cannot open shared object file'
    - 'unsatisfied condition: cuda>='
    - cudaErrorInsufficientDriver
    - 'libcuda\.so cannot found'
    - '[Uu]nknown (?:or invalid runtime name:|runtime specified) nvidia'
    - '\(35\) : CUDA driver version is insufficient'
    - "No such file or directory: 'nvidia-smi'"
  cause: The container has no NVIDIA driver, or the host's is older than this CUDA needs.
  fix: Run with `--gpus all` and the NVIDIA Container Toolkit, and update the host's driver; never put one in the image.

- id: cuda-stub-loaded
  match:
    - CUDA driver is a stub library
    - CUDA_ERROR_STUB_LIBRARY
  cause: The stub of libcuda, which is only for linking, was loaded instead of the driver.
  fix: Take the stubs folder out of LD_LIBRARY_PATH and ld.so.conf.d.

- id: cuda-no-kernel-image
  match:
    - no kernel image is available for execution
    - CUDA_ERROR_NO_BINARY_FOR_GPU
    - 'CUDA error: invalid device function'
    - '\) ?: invalid device function'
    - (?:CUBLAS|CUDNN)_STATUS_ARCH_MISMATCH
    - cudaErrorNoKernelImageForDevice
  cause: The program was not compiled for this GPU's compute capability.
  fix: >-
    Install a build that supports this GPU, or rebuild with its capability among the architectures (-gencode, TORCH_CUDA_ARCH_LIST, HERMETIC_CUDA_COMPUTE_CAPABILITIES).

- id: cuda-ptx-too-new
  match:
    - PTX was compiled with an unsupported toolchain
    - 'ptxas too old\. Falling back'
    - 'Unsupported \.version [\d.]+; current version is'
    - device kernel image is invalid
    - CUDA_ERROR_(?:UNSUPPORTED_PTX_VERSION|INVALID_PTX|INVALID_IMAGE)
    - a PTX JIT compilation failed
    - API call is not supported in the installed CUDA driver
  cause: The PTX comes from a newer CUDA than the driver or the ptxas that reads it.
  fix: Update the driver, put the newer ptxas first on PATH, or compile for the GPU's own architecture.

- id: cuda-driver-mismatch
  match:
    - Driver/library version mismatch
    - system has unsupported display driver / cuda driver combination
    - forward compatibility was attempted on non supported HW
    - 'kernel version \S+ does not match DSO version'
    - CUDA_ERROR_(?:SYSTEM_DRIVER_MISMATCH|COMPAT_NOT_SUPPORTED_ON_DEVICE)
  cause: The driver library that was loaded is of another version than the kernel's NVIDIA driver.
  fix: Reboot the host after a driver update. Remove drivers and cuda-compat from the image, or its compat folder from the loader's path.

- id: cuda-host-compiler-version
  match:
    - 'The current installed version of \S+ \([\d.]+\) is (?:greater than the maximum|less than the minimum) required version by CUDA'
  cause: The host compiler's version is outside the range that this CUDA supports.
  fix: Install a GCC within the range that the message names and set CC and CXX to it, or use a newer CUDA.

- id: cuda-toolkit-too-old
  match:
    - '(?:only supported on|requires|[Rr]equires at least) CUDA (?P<version>\d+\.\d+)(?: and above| or (?:above|higher|newer|later))'
    - 'CUDA (?P<version>\d+\.\d+) or (?:higher|newer|later) is required'
  cause: The project needs CUDA {version} or newer, and the nvcc that it found is older.
  fix: Install a newer CUDA toolkit, set CUDA_HOME to it, and put its bin/ first on PATH.

- id: cuda-toolkits-mixed
  match:
    - Cuda extensions are being compiled with a version of Cuda that does not match
    - CUDA compiler and CUDA toolkit headers are incompatible
    - 'FindCUDA says CUDA version is'
    - Found two conflicting CUDA (?:installs|versions)
    - The version of CUB in your include path is not compatible
    - 'nvlink fatal +: Input file .* newer than toolkit'
  cause: The build mixes two CUDA versions; nvcc, the headers and the CUDA that PyTorch was built with do not all match.
  fix: Point CUDA_HOME and PATH at one toolkit, of the version that `torch.version.cuda` names if PyTorch is used.

- id: cuda-architecture-too-old
  match:
    - "error +: Feature '[^']*' requires \\.target (?P<target>sm_\\w+)"
    - 'error:? .*only supported (?:for|on) (?P<target>sm_\d+) and up'
  cause: The code needs compute capability {target} or higher, and is also compiled for an older architecture.
  fix: Remove the older architectures from the list (TORCH_CUDA_ARCH_LIST, CMAKE_CUDA_ARCHITECTURES, -arch).

- id: oneapi-library-not-found
  match: '(?P<library>lib(?:ur_loader|umf|ur_adapter\w+|pi_\w+)\.so[\d.]*): cannot open shared object file'
  cause: The loader does not find oneAPI's {library}; the program has no rpath, and setvars.sh was not sourced.
  fix: Link with an rpath to oneAPI's lib folder, or add that to /etc/ld.so.conf.d and run ldconfig, or to LD_LIBRARY_PATH.

- id: sycl-device-not-found
  match:
    - No device of requested type
    - 'Native API returns: -1 \(\w+_DEVICE_NOT_FOUND\)'
    - No XPU devices are available
  general: true
  cause: The SYCL runtime sees no device of that kind; its OpenCL or Level Zero runtime is missing or hidden.
  fix: >-
    Check `sycl-ls`. Install the CPU runtime (intel-opencl-rt) or the GPU driver, see that OCL_ICD_VENDORS and
    ONEAPI_DEVICE_SELECTOR do not hide it, and for a GPU run with `--device /dev/dri`.

- id: sycl-no-compiler
  match:
    - "error: unrecognized command.line option '-fsycl"
    - '(?:icpx|icx|dpcpp): command not found'
    - '(?:icpx|icx|dpcpp): not found'
  cause: SYCL code needs oneAPI's compiler, icpx, and this build does not find or use it.
  fix: Put oneAPI's compiler on PATH (or source setvars.sh), and compile with `icpx -fsycl`.

- id: sycl-no-fp64
  match:
    - Required aspect fp64 is not supported
    - Double type is not supported on this platform
  cause: The kernel uses double, and this GPU has no fp64.
  fix: Use float, or emulate it with IGC_EnableDPEmulation=1 and OverrideDefaultFP64Settings=1.

- id: nvcc-temporary-files
  match:
    - cannot open module id file
    - 'Could not open (?:input|output) file ''?/\S*tmpxft_'
  cause: >-
    nvcc lost a temporary file. Sandboxed or containerized jobs that share /tmp get the same process ids and so the same
    names, or the folder is full or not writable.
  fix: Give each job its own TMPDIR. With Bazel, pass --spawn_strategy=local or --incompatible_sandbox_hermetic_tmp.

- id: cuda-toolkit-not-found
  match:
    - Can't find libdevice directory
    - Running ptxas --version returned
  near: ': F \w|^F\d{4} |Error: |Aborted'
  lines: 25
  warning: true
  cause: XLA does not find the CUDA toolkit's libdevice, or a ptxas that works.
  fix: >-
    Install nvidia-cuda-nvcc with pip or a toolkit of the version that the package was built for, and set
    XLA_FLAGS=--xla_gpu_cuda_data_dir to it.

- id: cuda-compiler-unusable
  match:
    - The CUDA compiler identification is unknown
    - Compiling the CUDA compiler identification source file
    - 'Check for working CUDA compiler: \S+ -+ broken'
    - Failed to extract nvcc implicit link line
  near: CMake Error
  warning: true
  fallback: true
  cause: >-
    CMake cannot compile with the CUDA compiler. It is not nvcc itself, or it does not accept the host compiler or the
    architecture.
  fix: >-
    Set CUDACXX to the toolkit's bin/nvcc, CUDAHOSTCXX to a GCC that it supports, and CMAKE_CUDA_ARCHITECTURES, and
    delete CMakeCache.txt.

- id: cuda-unsupported-gcc
  match: 'GNU version! gcc (?P<first>[\d.]+) and up are not supported'
  cause: This nvcc accepts only a GCC older than {first} as its host compiler.
  fix: Name an older g++ in -ccbin, or use a newer CUDA.

- id: cuda-runtime-not-loaded
  match:
    - cudaGetErrorString symbol not found
    - 'Error loading CUDA libraries\. GPU will not be used'
    - CUDA Setup failed despite (?:GPU|CUDA) being available
    - 'libbitsandbytes_cpu\.so: undefined symbol'
    - Configured CUDA binary not found at
  hides: [library-mismatch]
  cause: The package does not find the CUDA runtime of the version that it was built for.
  fix: >-
    Install the package's build for this CUDA version, or put the lib folder of the matching CUDA on LD_LIBRARY_PATH.

- id: cuda-no-device
  match:
    - no CUDA-capable device is detected
    - No CUDA GPUs are available
    - 'Error: .*CUDA_ERROR_NO_DEVICE'
    - No visible GPU devices
    - NVIDIA-SMI has failed because
    - 'Failed to initialize NVML: (?:Unknown Error|GPU access blocked|Insufficient)'
    - 'nvidia-container-cli: (?:initialization|detection) error'
    - CUDA unknown error - this may be due to an incorrectly set up environment
    - CUDA driver initialization failed, you might not have a CUDA gpu
  general: true
  cause: >-
    CUDA sees no GPU. The container was not given one, CUDA_VISIBLE_DEVICES hides it, or the host's driver is not
    loaded. An image build never has one.
  fix: >-
    Check `nvidia-smi` on the host, and run with `--gpus all`. In a build, set TORCH_CUDA_ARCH_LIST and FORCE_CUDA=1
    instead.

- id: cuda-no-fabric-manager
  match:
    - 'Error 802: system not yet initialized'
    - CUDA_ERROR_SYSTEM_NOT_READY
  warning: true
  cause: These GPUs need NVIDIA's fabric manager, which is not running on the host.
  fix: On the host, install and start nvidia-fabricmanager, of exactly the driver's version.

- id: cuda-no-kernel-image
  match: 'with CUDA capability (?P<target>sm_\d+) is not compatible with the current PyTorch'
  warning: true
  cause: This build of PyTorch was not compiled for the GPU's compute capability, {target}.
  fix: >-
    Install a PyTorch build whose CUDA version supports this GPU (a newer one for a new GPU), or build it with that
    architecture in TORCH_CUDA_ARCH_LIST.

- id: cuda-function-needs-architecture
  match:
    - 'error: no instance of overloaded function "(?P<name>atomicAdd|atomicCAS)" matches'
    - 'error: identifier "(?P<name>__dp[24]a\w*|__ldg|__nanosleep|__reduce_\w+_sync|__match_\w+_sync|atomic\w+_(?:block|system)|__h\w*2?bfloat16\w*|__bfloat16\w+)" is undefined'
  specific: true
  cause: '{name} does not exist for these types on one of the GPU architectures that are compiled for, which is too old.'
  fix: >-
    Remove the old compute capabilities from TORCH_CUDA_ARCH_LIST or CMAKE_CUDA_ARCHITECTURES. double needs 6.0, half
    7.0 and bfloat16 8.0.

- id: cuda-nvtx-removed
  match:
    - Failed to find nvToolsExt
    - '^\s*CUDA::nvToolsExt$'
    - CUDA_nvToolsExt_LIBRARY.{0,20}(?:NOTFOUND|ADVANCED)
  specific: true
  cause: The build wants the library nvToolsExt, which newer CUDA 12 toolkits replaced with the headers of NVTX 3.
  fix: Update the project or PyTorch, link CUDA::nvtx3 instead, or use an older CUDA toolkit with cuda-nvtx.

- id: cuda-too-new-for-clang
  match:
    - 'error: CUDA version [\d. ]*is newer than the latest'
    - 'error: Unknown CUDA version'
    - '__clang_cuda_\w+\.h:\d+:\d+: (?:fatal )?error: '
  hides: [name-of-other-version, header-of-other-version]
  specific: true
  cause: This CUDA toolkit is newer than this clang supports, or lacks a header that clang's CUDA wrappers include.
  fix: >-
    Use a newer clang or an older, complete CUDA toolkit, or compile CUDA with nvcc. If it is only a warning under
    -Werror, pass -Wno-unknown-cuda-version.

- id: nvcc-host-compiler
  match:
    - Failed to preprocess host compiler properties
    - 'nvcc fatal +: Host compiler targets unsupported'
    - "nvcc fatal +: redefinition of argument 'compiler-bindir'"
  cause: nvcc cannot run its host compiler. It is missing, lacks C++, or is named twice.
  fix: '{Install:g++}, and name one host compiler, in -ccbin, NVCC_CCBIN or CUDAHOSTCXX.'

- id: cudnn-not-found
  match:
    - (?:Cannot|[Cc]ould not|Unable to) find cuDNN
    - Caffe2 version uses cuDNN but I cannot find the cuDNN
    - CUDNN_(?:LIBRARY|INCLUDE_DIR|INCLUDE_PATH|LIBRARY_PATH)-NOTFOUND
  cause: The build does not find cuDNN's headers and library.
  fix: Install cuDNN's development package for this CUDA, or name its folder in CUDNN_ROOT or CUDNN_PATH.

- id: gpu-too-old
  match:
    - only supports? (?P<needs>Ampere|Hopper|Turing) GPUs or newer
    - 'only supported on GPUs with (?P<needs>compute capability of at least [\d.]*\d)'
    - 'Triton only supports devices of (?P<needs>CUDA Capability >= [\d.]*\d)'
  cause: The GPU is too old for this package, which needs {needs} or newer.
  fix: Use a newer GPU, or turn that feature off.

- id: rocm-architecture
  match:
    - hipErrorNoBinaryForGpu
    - 'HIP error: invalid device function'
    - 'rocBLAS error: Cannot read \S*TensileLibrary'
  cause: The ROCm libraries or the package were not compiled for this GPU's architecture (see `rocminfo`).
  fix: >-
    Install a build for that gfx architecture, rebuild with it in PYTORCH_ROCM_ARCH or AMDGPU_TARGETS, or set
    HSA_OVERRIDE_GFX_VERSION to a close one.

- id: rocm-not-found
  match:
    - cannot find (?:ROCm device library|HIP runtime)
    - 'error: ''?hip/hip_\w+\.h(?:'' file not found|: No such file)'
    - ROCM_HOME environment variable is not set
  cause: The build does not find ROCm's headers or device libraries.
  fix: Install ROCm's HIP development packages and rocm-device-libs, and set ROCM_PATH (--rocm-path for clang).

- id: cuda-toolkits-mixed
  match: 'Value ''(?P<target>\w+)'' is not defined for option ''gpu-name'''
  near: 'CMakeCUDACompilerId\.'
  unless: --generate-code|-gencode
  specific: true
  cause: >-
    ptxas rejects {target}, the default architecture of this nvcc. So two CUDA toolkits are mixed: an older nvcc, often
    /usr/bin/nvcc, and a newer ptxas.
  fix: Set CUDACXX to the newer toolkit's bin/nvcc, or remove the older toolkit, and delete CMakeCache.txt.

- id: cuda-half-operators
  match:
    - 'operand types are: (?:const )?(?:__half2?|half2?|__nv_bfloat162?) \S+ (?:const )?(?:__half|half|__nv_bfloat16)'
    - more than one (?:conversion function from|operator) .*"(?:const )?(?:__half|half|__nv_bfloat16)"
  cause: >-
    Arithmetic on half or bfloat16 is not available. The GPU architecture that is compiled for is too old, or PyTorch's
    -D__CUDA_NO_HALF_OPERATORS__ turns it off.
  fix: >-
    Remove compute capabilities below 6.0 (8.0 for bfloat16) from the architectures, or pass
    -U__CUDA_NO_HALF_OPERATORS__ -U__CUDA_NO_HALF_CONVERSIONS__.

- id: cuda-toolkits-mixed
  match: '"__CUDACC_VER__" redefined'
  near: '\berror\b'
  warning: true
  cause: An nvcc older than CUDA 9 is compiling against the headers of a newer toolkit.
  fix: Put the newer toolkit's bin/ first on PATH, and point CUDA_HOME at the same toolkit.

- id: cuda-too-new-for-code
  match: 'error:? .*__CUDACC_VER__ is no longer supported'
  specific: true
  cause: The code, often an old Eigen or Boost, uses __CUDACC_VER__, which CUDA 9 removed.
  fix: Update that library or the project, or use __CUDACC_VER_MAJOR__.

- id: nvidia-runtime-file-exists
  match: 'nvidia-container-cli: mount error: file creation failed: .*file exists'
  cause: The image holds the NVIDIA driver's files, so the runtime cannot mount the host's.
  fix: Remove libcuda and libnvidia-* from the image, and build it without the NVIDIA runtime.

- id: cuda-home-is-a-list
  match: '''(?P<path>[^\s'']*:/\S*)/bin/nvcc''(?: failed|: No such file)'
  specific: true
  cause: The build looks for nvcc in "{path}", so CUDA_HOME has a colon in it, as if it were a list like PATH.
  fix: Set CUDA_HOME to the toolkit's folder alone, such as /usr/local/cuda.

- id: nvcc-given-host-options
  match:
    - "nvcc fatal +: Don't know what to do with"
    - 'nvcc fatal +: A single input file is required for a non-link phase'
  cause: nvcc took a part of its options for an input file. A host compiler's option, or a path with a space, reaches it unquoted.
  fix: Look at the command above that line. Pass host options through -Xcompiler, and quote or avoid paths with spaces.

- id: nvlink-empty-archive
  match: 'nvlink fatal +: Could not open input file ''\S+/lib(?:pthread|rt|dl)\.a'
  cause: Since glibc 2.34, libpthread.a, librt.a and libdl.a are empty, and the nvlink of older CUDA toolkits rejects them.
  fix: Use a newer CUDA, or keep those libraries out of the device link.

- id: cuda-function-now-built-in
  match: 'error: function "(?P<name>atomicAdd)\([^"]*" has already been defined'
  specific: true
  cause: The code defines its own {name}, which this CUDA has built in for the architecture that is compiled for.
  fix: Guard that definition with `#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 600` (700 for half), or update the project.

- id: nvcc-needs-option
  match: "error:? .*The experimental flag '(?P<flag>--expt-[\\w-]+)' can be used"
  cause: The CUDA code, or a library that it includes, needs nvcc's option {flag}.
  fix: Pass {flag} to nvcc (CMAKE_CUDA_FLAGS, NVCC_APPEND_FLAGS).

- id: nvidia-runtime-fails
  match: 'nvidia-container-cli: (?:ldcache|container|mount) error'
  general: true
  cause: The NVIDIA Container Toolkit on the host cannot set up the container. It is usually too old for the host's cgroups or ldconfig.
  fix: Update the toolkit, and check ldconfig and no-cgroups in /etc/nvidia-container-runtime/config.toml.
