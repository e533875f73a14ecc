# Python packages whose native parts do not fit each other or the system.
- id: library-mismatch
  match:
    - '(?P<file>[^\s:''"(]{1,300}(?<![Ee]rror)): undefined symbol: (?P<symbol>\w+)'
    - '(?P<file>[^\s:''"(]{1,300}): symbol (?P<symbol>\w+),? version \S+ not defined in file'
    - 'Error relocating (?P<file>\S+): (?P<symbol>\w+): symbol not found'
  lookup: {symbol: loaded-symbols}
  hides: [torch-operator-missing, cudnn-init-failed]
  cause: '{file} needs {symbol}, which no loaded library has. {why}'
  fix: '{advice}'

- id: library-mismatch
  match:
    - '(?P<file>/[^\s:''"(]{0,300}(?:-packages|conda\w*|forge\w*|envs/[\w.-]+)/[^\s:]{1,300}): undefined symbol: (?P<symbol>\w+)'
    - '(?P<file>(?<![\w.])(?:/usr)?/lib(?:64)?/[^\s:]{1,300}): undefined symbol: (?P<symbol>\w+)'
    - '(?P<file>[^\s:''"(]{1,300}): symbol (?P<symbol>\w+),? version \S+ not defined in file'
  unless: 'symbol lookup error: \S+ undefined'
  general: true
  cause: >-
    {file} needs {symbol}, which no loaded library has. It was built against another version of a library than the one
    that was loaded, or was linked without that library.
  fix: >-
    See with `ldd -r` which copies are loaded, and take stray folders off LD_LIBRARY_PATH. Reinstall or rebuild it together
    with that library, from one source (apt, pip or one conda channel).

- id: symbol-version-not-found
  match:
    - '(?P<library>[^\s:''"]{1,300}): version .(?P<version>(?!GLIBC|CXXABI)[\w.]+). not found'
  cause: The {library} that was loaded lacks the version {version}; it is older than, or another build of, the one that is needed.
  fix: Take that copy (often conda's or a wheel's) off LD_LIBRARY_PATH, or update it.

- id: cuda-library-not-found
  match:
    - '(?P<library>lib(?:cudart|cublas|cudnn|cufft|curand|cusolver|cusparse|cupti|cufile|nccl|nvrtc|nvJitLink|nvToolsExt|nvinfer|nvjpeg|nvshmem|npp)[\w-]*\.so[\d.]*): cannot open shared object file'
    - '(?P<library>lib(?:cu|nv|nccl)[\w-]*\.so)\S* not found in the system path'
    - 'The (?P<library>cu[A-Z]\w+) library was not found'
    - 'Cannot load symbol (?P<library>cudnn|cublas)'
    - 'Unable to load any of \{(?P<library>libcudnn\w*\.so[\d.]*)'
    - 'Library (?P<library>libcu\w+\.so[\d.]*) is not found or cannot be loaded'
    - 'Unable to load (?P<library>cu[A-Z]\w+)\. Is it installed'
    - 'failed to open (?P<library>libnvrtc-builtins\.so[\d.]*\d)'
    - 'Could not load library (?P<library>libcudnn\w+\.so[\d.]*\d)\. Error: lib'
    - 'Could not find (?P<library>libcu\w+\.so[\d.]*\d)'
  cause: >-
    The loader does not find {library}. The package was built for another major version of CUDA or cuDNN than the one
    installed, or the library's folder is not searched.
  fix: >-
    Install the build of the package for this CUDA version, or that version of the library (the nvidia packages of pip,
    or the toolkit), and put its folder on LD_LIBRARY_PATH.

- id: cuda-libraries-not-loaded
  match: "Could not load dynamic library '(?P<library>lib(?:cudart|cublas|cudnn|cufft|curand|cusolver|cusparse)\\w*\\.so[\\d.]*)'"
  warning: true
  near: Cannot dlopen some GPU libraries
  cause: TensorFlow does not find {library}, and so uses no GPU. It was built for another version of CUDA or cuDNN, or the folder is not searched.
  fix: Install tensorflow[and-cuda], or the CUDA and cuDNN versions of this TensorFlow release with their folder on LD_LIBRARY_PATH.

- id: torch-library-not-found
  match: '(?P<library>lib(?:torch|c10|caffe2)\w*\.so): cannot open shared object file'
  cause: >-
    The loader does not find PyTorch's {library}. The extension was built for another version or build (CUDA or CPU) of
    PyTorch, or was imported before torch.
  fix: Import torch first. If that does not help, install the extension's build for this PyTorch and CUDA version, or rebuild it.

- id: cudnn-too-old
  match:
    - 'Loaded runtime CuDNN library: (?P<loaded>[\d.]*\d) .*but source was compiled with:? (?P<built>[\d.]*\d)'
    - 'PyTorch was compiled +against \((?P<built>[\d, ]+)\) but found runtime version \((?P<loaded>[\d, ]+)\)'
    - 'cuDNN version (?:mismatch|incompatibility): PyTorch was compiled against (?P<built>\d+) but linked against (?P<loaded>\d+)'
  hides: [cudnn-init-failed]
  cause: The package was built for cuDNN {built}, and cuDNN {loaded}, an older or incompatible one, was found first.
  fix: >-
    Upgrade nvidia-cudnn with pip (another package, such as torch, may have pinned it), and take the other cuDNN off
    LD_LIBRARY_PATH.

- id: cuda-library-too-old
  match:
    - 'Found (?P<library>\w+) version \d+, but JAX was built against version'
    - 'Outdated (?P<library>\w+) installation found'
  warning: true
  cause: The {library} that was loaded is older than the one that JAX was built against.
  fix: Take the system's CUDA off LD_LIBRARY_PATH, and run `pip install --upgrade 'jax[cuda12]'` (or cuda13).

- id: cudnn-init-failed
  match:
    - DNN library initialization failed
    - CUDNN_STATUS_(?:NOT_INITIALIZED|SUBLIBRARY_\w+|VERSION_MISMATCH)
    - 'Could not create cudnn handle: CUDNN_STATUS_INTERNAL_ERROR'
    - probably because cuDNN failed to initialize
    - (?:GET|FIND) was unable to find an engine to execute this computation
    - RET_CHECK failure .*dnn(?:_support)? != nullptr
    - DNN library is not found
  cause: cuDNN failed to start. Either the version that was loaded does not fit the package or the driver, or the GPU has no free memory.
  fix: >-
    Take other cuDNN versions off LD_LIBRARY_PATH and install the nvidia-cudnn that the package needs. Check free memory
    with nvidia-smi, and turn off preallocation (XLA_PYTHON_CLIENT_PREALLOCATE=false, TF_FORCE_GPU_ALLOW_GROWTH=true).

- id: torch-operator-missing
  match:
    - 'operator (?P<name>torchvision|torchaudio)::\w+ does not exist'
    - "Couldn't load custom C\\+\\+ ops\\. .*your PyTorch and (?P<name>torchvision)"
    - 'No such operator (?P<name>torchvision|torchaudio|xformers)::'
    - "Could not run '(?P<name>torchvision)::\\w+' with arguments from the 'CUDA' backend"
    - 'PyTorch and (?P<name>\w+) were compiled with different CUDA'
    - "partially initialized module '(?P<name>torchvision)' has no attribute 'extension'"
  cause: '{name} was built for another version or build (CPU or CUDA) of PyTorch than the one installed.'
  fix: Reinstall torch and {name} in one command, from one index, so that their versions match.

- id: built-without-cuda
  match:
    - Torch not compiled with CUDA enabled
    - '[Nn]ot [Cc]ompiled with (?:GPU|CUDA) support'
    - 'implementation for device cuda:\d+ not found'
    - 'packaging\.version\.parse\(torch\.version\.cuda\)'
  cause: PyTorch or one of its extensions is a CPU-only build. An extension is built so when it finds no CUDA toolkit or GPU.
  fix: Install the CUDA build. Rebuild an extension with CUDA_HOME, FORCE_CUDA=1 and TORCH_CUDA_ARCH_LIST set.

- id: jax-version-mismatch
  match:
    - 'jaxlib (?:is )?version \S+ (?:is newer than and incompatible|but this version of jax requires)'
    - Mismatched PJRT plugin PJRT API version
    - 'Unexpected PJRT_\w+ size'
  cause: jax, jaxlib and the accelerator's plugin are of different releases.
  fix: Install them together, as with `pip install --upgrade 'jax[cuda12]'`, and remove plugins of other versions.

- id: mkl-threading-layer
  match: MKL_THREADING_LAYER=INTEL is incompatible with
  cause: MKL uses Intel's OpenMP runtime, and GNU's libgomp is already loaded.
  fix: Set MKL_THREADING_LAYER=GNU, or import numpy first.

- id: mkl-cannot-load
  match: 'MKL FATAL ERROR: [Cc]annot load'
  cause: MKL cannot load the rest of its libraries; they are missing or come from two versions of MKL.
  fix: Reinstall mkl, keep one MKL on LD_LIBRARY_PATH, and link with libmkl_rt.

- id: static-tls
  match: ['cannot allocate memory in static TLS block', 'cannot load any more object with static TLS']
  cause: A library with static thread-local storage, often libgomp, was loaded after glibc's reserve for that was used up.
  fix: Put that library in LD_PRELOAD or import its package first, or use a newer glibc.

- id: executable-stack
  match: cannot enable executable stack as shared object requires
  cause: The library asks for an executable stack, which glibc 2.41 and later refuse when it is loaded at run time.
  fix: Install a newer release of the package, or run `patchelf --clear-execstack` on the library.

- id: pybind-mismatch
  match:
    - 'generic_type: type .{1,200} (?:is already registered|referenced unknown base type)'
  cause: Two extensions that share pybind11 types were built with different compilers or versions, or one is installed twice.
  fix: Remove duplicate installations, and rebuild the extension with the compiler and pybind11 of the package that it extends.

- id: extension-for-another-python
  match:
    - 'Python version mismatch: module was compiled for'
    - 'Module use of python\d+\.dll conflicts'
    - "No module named '(?:numpy\\._?core\\._multiarray_umath|_cffi_backend|apt_pkg)'"
    - No module named '?(?:dnf|yum|libdnf|rpm)'?$
    - 'dynamic module does not define module export function \(PyInit_(?:cv2|_\w+|\w+_boost)\)'
    - Importing the numpy C-extensions failed
    - 'dynamic module does not define init function \(init\w+'
    - 'ImportError: bad magic number in'
  cause: A compiled module was built for another version of Python than the one that runs.
  fix: Reinstall it with this Python, and take other Pythons' packages off PYTHONPATH. Leave /usr/bin/python3 as the distribution's.

- id: protobuf-runtime-mismatch
  match:
    - Descriptors cannot (?:not )?be created directly
    - Detected (?:incompatible|mismatched) Protobuf Gencode/Runtime
    - 'This program (?:requires|was compiled against) version \S+ of the Protocol Buffer runtime'
  cause: The code was generated by a protoc of another version than the protobuf runtime that is installed.
  fix: Install the protobuf version that it was generated for (3.20 for code from before protoc 3.19), or regenerate it.

- id: jax-without-gpu
  match:
    - but a CUDA-enabled jaxlib is not installed
    - Backend '(?:cuda|rocm)' is not in the list of known backends
    - "Unknown backend: 'gpu' requested, but no platforms"
    - 'RuntimeError: Unknown backend:? ''?(?:gpu|cuda)\b'
  warning: true
  cause: The installed jaxlib has no GPU plugin.
  fix: Run `pip install --upgrade 'jax[cuda12]'` (or cuda13), which installs the plugin of the matching version.

- id: extension-not-built
  match:
    - 'No module named ''(?P<module>[\w.]+\._(?:C|C_\w+|ext|\w*cuda\w*|core_C|pywrap\w+)|amp_C|(?:fused|scaled)_\w+_cuda|flash_attn_\w*cuda|\w+_cuda(?:_ext)?|_pywrap_\w+|MultiScaleDeformableAttention)'''
    - cannot import name '(?P<module>_C|_ext)' from
    - name '(?P<module>_C)' is not defined
    - Failed to load PyTorch (?P<module>C extensions)
    - you should not try to import (?P<module>numpy) from
  general: true
  cause: >-
    The compiled part of the package ({module}) is missing. It was not built, as happens without CUDA, or was built for
    another Python, or the source folder hides the installed package.
  fix: >-
    Run Python outside the source folder. Otherwise rebuild the package with this Python, CUDA_HOME and
    --no-build-isolation, or install a wheel with its CUDA extensions.

- id: loaded-twice
  match:
    - "CommandLine Error: Option '[^']+' registered more than once"
    - 'File already exists in database: \S+\.proto'
    - Only a single TORCH_LIBRARY can be used to register
    - Couldn't build proto file into descriptor pool
  cause: >-
    Two copies of one library (LLVM, protobuf or PyTorch) are loaded into the process, often one static and one shared.
  fix: Link every part against the same shared copy, and remove duplicate installations.

- id: cxx-abi-mismatch
  match: '(?P<file>/[^\s:''"(]{0,300}(?:-packages|conda\w*|forge\w*|envs/[\w.-]+|/usr/lib|/usr/local/lib)/[^\s:]{1,300}): undefined symbol: (?P<symbol>_Z\w*(?:cxx11|(?:RK|E|_)Ss)\w*)'
  cause: >-
    {file} needs {symbol}, which uses std::string. The library that should have it was built with the other C++ ABI
    (_GLIBCXX_USE_CXX11_ABI), or is another version.
  fix: >-
    Rebuild it against the installed library with the same -D_GLIBCXX_USE_CXX11_ABI, or install both from one source and
    release.

- id: mkl-not-found
  match: '(?P<library>lib(?:mkl_(?!sycl)\w+|iomp5)\.so[\d.]*): cannot open shared object file'
  cause: >-
    The loader does not find {library}. MKL or Intel's OpenMP is missing, is another version than the program was built
    for, or is in a folder that is not searched.
  fix: >-
    Install the mkl (or intel-openmp) version that has this file, with conda or pip. With oneAPI, source setvars.sh, or
    link with an rpath to its lib folder or add that to LD_LIBRARY_PATH.

- id: package-version-refused
  match:
    - 'Error: (?P<message>MMCV==\S+ is used but incompatible.*)'
    - '(?:Import|Runtime|Assertion)Error: (?P<message>.*(?:[Rr]equires|needs) (?:[Tt]orch|PyTorch|NumPy|numpy|jax\w*|[Tt]ensor[Ff]low|[Tt]riton|CUDA|cuDNN)\b ?(?:version )?(?:[<>=]=?|at least)? ?\d.*)'
    - '(?:Import|Runtime)Error: (?P<message>.*was (?:built|compiled) (?:for|with|against) .*\d.*)'
    - 'VersionConflict: (?P<message>.*)'
    - 'DistributionNotFound: (?P<message>.*)'
    - 'ImportError: (?P<message>.*(?:[Rr]equires|needs) [\w+.-]+ ?(?:version )?(?:[<>=]=? ?|at least )?\d+\.\d.*)'
    - 'RuntimeError: (?P<message>Building \S+ requires \S+ \d.*)'
    - 'RuntimeError: (?P<message>no \w+ .*with version >= ?\d.*)'
  fallback: true
  cause: 'A package refuses the installed version of another: {message}'
  fix: Install the versions that the message names, in one pip command so that they are resolved together.

- id: cuda-handle-not-created
  match:
    - '(?:gpu|cu)solverDnCreate\(&?\w*\) failed'
    - CUBLAS_STATUS_(?:NOT_INITIALIZED|ALLOC_FAILED) when calling .cublasCreate
    - failed to create cublas handle
    - 'operation cu\w+Get(?:Version|Property)\(.*failed: .*internal error'
  cause: >-
    cuBLAS or cuSOLVER failed to start. Either the GPU has no free memory, or CUDA libraries of different versions were
    loaded.
  fix: >-
    Check free memory with nvidia-smi and turn off preallocation (XLA_PYTHON_CLIENT_PREALLOCATE=false). Take other CUDA
    toolkits off LD_LIBRARY_PATH.

- id: qt-platform-plugin
  match: Could not load the Qt platform plugin .{1,2}xcb
  cause: >-
    Qt cannot load its X11 plugin. Its xcb libraries are missing, there is no display, or OpenCV's wheel brings another
    Qt.
  fix: >-
    Set QT_QPA_PLATFORM=offscreen or install opencv-python-headless. With a display, QT_DEBUG_PLUGINS=1 names the
    missing library.

- id: library-mismatch
  match: '(?:^\s*|Error ?: ?)undefined symbol: (?P<symbol>\w+)'
  unless: '\t\(/| {3}\(/'
  lookup: {symbol: loaded-symbols}
  cause: No loaded library has {symbol}, which a module needs. {why}
  fix: '{advice}'

- id: torch-operator-missing
  match:
    - '(?P<name>xFormers) can''t load C\+\+/CUDA extensions'
    - (?P<name>xFormers) wasn't build with CUDA support
  near: Error
  lines: 60
  warning: true
  cause: '{name} was built for another version of PyTorch, CUDA or Python than the one installed.'
  fix: Reinstall torch and xformers in one command, from one index, so that their versions match.

- id: torch-without-backend
  match: 'Distributed package doesn''t have (?P<backend>NCCL|MPI) built in'
  cause: This build of PyTorch has no {backend} backend.
  fix: Install a CUDA build for NCCL, build from source for MPI, or use the backend gloo.
