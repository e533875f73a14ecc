# Building Python extensions, when a package is installed or when it first runs.
- id: pip-build-isolation
  match: "No module named '?(?P<module>(?!distutils|pkg_resources|setuptools|imp\\b|pip\\b|_)\\w+)'?$"
  lines: 80
  near: 'pip-build-env-|Getting requirements to build|get_requires_for_build_|build-env-\w+/|/builds-v\d/|build_meta[.:]'
  cause: >-
    The package's build imports {module} without declaring it. pip and uv build in an isolated environment, which does not
    see the packages that are installed.
  fix: Install {module} first, and then this package with --no-build-isolation.

- id: setup-needs-module
  match: "No module named '?(?P<module>torch|numpy|Cython|cython|pybind11|packaging|psutil|wheel|cffi|tensorflow|setuptools_scm|mesonpy|scikit_build_core|hatchling|flit_core|poetry|maturin)'?$"
  lines: 40
  near: 'setup\.py|pyproject|subprocess-exited-with-error|\[end of output\]'
  cause: The package's build imports {module}, which is not installed yet, or is hidden by pip's build isolation.
  fix: Install {module} in an earlier command, and then this package with --no-build-isolation.

- id: build-backend-missing
  match:
    - 'BackendUnavailable: Cannot import ''(?P<module>[\w.]+)'''
    - 'Some build dependencies for \S+ are missing: ''(?P<module>[\w.-]+)'
  cause: The build backend {module} is not installed. With --no-build-isolation, pip installs no build requirements.
  fix: Install the packages in the project's build-system.requires first, or drop --no-build-isolation.

- id: missing-wheel
  match: invalid command 'bdist_wheel'
  cause: This setuptools is too old (before 70.1) to have bdist_wheel, and the package wheel is absent or no longer has it.
  fix: Run `pip install --upgrade setuptools wheel` first.

- id: setuptools-too-new
  match:
    - use_2to3 is invalid
    - &bad_extras "'extras_require' must be a dictionary whose values"
    - &bad_requirements "'(?:install_requires|tests_require|python_requires)' must be a string"
    - Invalid dash-separated (?:key|options)
    - "AttributeError: install_layout"
    - Multiple top-level (?:packages|modules) discovered in a flat-layout
    - 'InvalidVersion: Invalid version: ''[\w.-]*(?:ubuntu|build|deb|dev)\w*'''
    - '\.\* suffix can only be used with .==. or .!=. operators'
    - object has no attribute '(?:__NUMPY_SETUP__|convert_2to3_doctests)'
    - 'pkg_resources\.\S*InvalidRequirement: Expected'
  cause: The package is old, and a newer setuptools rejects its setup.py or setup.cfg.
  fix: Install a newer release of the package, or pin an older setuptools and wheel for its build (PIP_CONSTRAINT, or --no-build-isolation).

- id: setuptools-too-old
  match:
    - 'configuration error: .project\.license. must be valid exactly by one definition'
    - "canonicalize_version\\(\\) got an unexpected keyword argument 'strip_trailing_zero'"
    - "No module named 'packaging\\.licenses'"
    - 'Cannot import .packaging\.licenses'
    - 'ERROR: setuptools==[\d.]+ is used in combination with setuptools.scm'
    - "module 'setuptools\\.build_meta' has no attribute"
    - "has no attribute '_finalize_feature_opts'"
  cause: setuptools or packaging is too old for this project, or the two do not match.
  fix: Run `pip install --upgrade setuptools packaging`.

# An old setuptools rejects environment markers in the words in which a new one rejects loose versions.
- id: setuptools-too-old
  match: [*bad_extras, *bad_requirements]
  near: 'Command .?python setup\.py egg_info.? failed|Unknown distribution option|Setup script exited|/python(?:2\.7|3\.[0-5])/'
  specific: true
  cause: setuptools is probably too old to read this package's requirements.
  fix: Run `pip install --upgrade pip setuptools` first.

- id: cython-3
  match:
    - "AttributeError: .*cython_sources"
    - "Exception values are incompatible\\. Suggest adding 'noexcept'"
  cause: The package was written for Cython 0.29, and its build installed Cython 3.
  fix: Install a newer release of the package (PyYAML 6.0.1 or later), or build it with Cython<3 and --no-build-isolation.

- id: scm-version-unknown
  match: 'setuptools.scm was unable to detect version'
  cause: The package takes its version from git, and the source has no .git folder, or git is not installed.
  fix: Set SETUPTOOLS_SCM_PRETEND_VERSION, or build from a checkout with git installed.

- id: cuda-no-gpu-to-detect
  match: ['arch_list\[-1\] \+= .\+PTX', 'in _get_cuda_arch_flags']
  near: IndexError
  cause: PyTorch guesses the CUDA architectures from the GPUs that it sees, and there is none here, as in any image build.
  fix: Set TORCH_CUDA_ARCH_LIST, for example to "8.0;9.0".

- id: cuda-native-architecture
  match:
    - 'CUDA_ARCHITECTURES is set to .{1,2}native.{1,2}, but no'
    - 'CUDA_ARCHITECTURES is empty for target'
    - Failed to detect a default CUDA architecture
    - 'CMAKE_CUDA_ARCHITECTURES must be non-empty'
    - "Unsupported gpu architecture 'compute_(?:native)?'"
    - Failed to find a working CUDA architecture
    - 'Unknown compute capability\. Specify the target'
    - 'No GPUs found\. Please specify the target'
    - CMAKE_CUDA_ARCHITECTURES must be valid if set
  specific: true
  cause: The build cannot guess the CUDA architecture, because it sees no GPU or no working nvcc.
  fix: Name the architectures, as in -DCMAKE_CUDA_ARCHITECTURES=80 (CUDAARCHS, TORCH_CUDA_ARCH_LIST), and check CUDACXX.

- id: torch-unknown-architecture
  match: 'Unknown CUDA arch \((?P<target>[^)]*)\) or GPU not supported|Unknown CUDA Architecture Name (?P<name>\S+)'
  cause: This PyTorch does not know a requested CUDA architecture; it is older than the GPU, or TORCH_CUDA_ARCH_LIST is wrong.
  fix: Upgrade PyTorch, or set TORCH_CUDA_ARCH_LIST to architectures that it knows, with +PTX after the last.

- id: compiler-needed-at-run-time
  match:
    - Failed to find C compiler
    - No working C\+\+ compiler found
    - "Command '\\['which', '[cg]\\+\\+'\\]' returned non-zero"
    - 'g\+\+ not (?:available|detected)'
    - 'Compiler: \S+ is not found'
  cause: The package compiles code when it runs (Triton, torch.compile, JIT extensions), and the image has no compiler.
  fix: '{Install:gcc g++ python{python}-dev} in the image that runs it, or set CC and CXX.'

- id: triton-cannot-compile
  match: "Command '\\['\\S*(?:gcc|cc|clang)', '\\S+/(?:main|cuda_utils|__triton_launcher)\\.c'.*returned non-zero"
  general: true
  cause: Triton compiles a small module when it runs, and that failed. It needs gcc, Python's headers and libcuda.so.
  fix: '{Install:gcc libc6-dev python{python}-dev}, and put a libcuda.so (the toolkit''s stubs) on LIBRARY_PATH.'

- id: ninja-needed
  match:
    - 'Ninja is required to load C\+\+ extensions'
    - '''\[''ninja'', ''--version''\]'' returned non-zero'
  cause: PyTorch builds this extension when it runs, and ninja is not on PATH.
  fix: '{Install:ninja-build}, or install ninja with pip and put its folder on PATH.'

- id: static-libpython
  match:
    - 'libpython3[\w.]*\.a\b.*(?:recompile with -fPIC|can ?not be used)'
    - 'libpython3[\w.]*\.a: (?:error adding symbols|could not read symbols)'
    - "No rule to make target '\\S*libpython3[\\w.]*\\.(?:a|so)"
    - 'Python (?:was built without a shared library|library not found: libpython)'
    - (?:built|compiled|configured) without .?--enable-shared
    - (?:[Rr]ebuild|[Rr]ecompile|[Rr]einstall) (?:your )?Python with .?--enable-shared
    - 'libpython3[\w.]*\.a.*(?:generated with LTO version|lto1)'
  specific: true
  hides: [not-position-independent]
  cause: This Python was built without a shared libpython, and the build needs one.
  fix: >-
    Build Python with --enable-shared (PYTHON_CONFIGURE_OPTS for pyenv), or use one that has it. An extension need not
    link libpython at all (Python::Module in CMake).

- id: libpython-not-found
  match: '(?P<library>libpython[23][\w.]*\.so[\d.]*): cannot open shared object file'
  cause: >-
    The loader does not find {library}. That Python's lib folder is not searched, it was built without a shared
    library, or the program was built for another Python version.
  fix: >-
    Add that Python's lib folder (in conda, $CONDA_PREFIX/lib) to LD_LIBRARY_PATH or ld.so.conf.d, or build Python
    with --enable-shared. For the system's Python, {install:libpython{python}-dev}.

- id: missing-rust
  match:
    - "[Cc]an't find Rust compiler"
    - Cargo, the Rust package manager, is not installed
    - rustup could not choose a version of
  cause: The package has no wheel for this Python and platform, and building it needs Rust.
  fix: Upgrade pip and choose a release that has a wheel for this Python, or {install:cargo} to get Rust.

- id: rust-too-old
  match:
    - 'requires rustc (?:version )?[\d.]+'
    - 'feature .edition20\d\d. is required'
    - 'lock file version .?\d.? (?:requires|was found)'
  cause: The code needs a newer Rust than the one installed.
  fix: Install a newer Rust, with rustup or from conda-forge, or use a prebuilt wheel.

- id: pyo3-python-too-new
  match: "is newer than PyO3's maximum supported version"
  cause: This release of the package has no wheel for this Python, which is too new for its PyO3.
  fix: Install a newer release of the package, or use an older Python.

- id: missing-client-library
  match:
    - '(?P<file>pg_config) executable not found'
    - '(?P<file>(?:mysql|mariadb)_config) not found'
    - 'Specify (?P<file>MYSQLCLIENT_CFLAGS) and'
    - 'make sure the (?P<file>libxml2) and libxslt development packages'
    - 'headers or library files could not be found for (?P<file>\w+)'
    - "ould not (?:find|run) '?(?P<file>\\w+-config)"
    - 'Failed to get options via (?P<file>\w+-config)'
    - no (?P<file>lapack|BLAS)/(?:blas resources|LAPACK libraries) found
    - (?P<file>GDAL) API version must be specified
    - Cannot compile (?P<file>MPI) programs
    - Could not find directory of (?P<file>OpenSSL) installation
    - (?P<file>sndfile) library not found
    - failed to find (?P<file>libmagic)
    - '(?P<file>PortAudio) library not found'
    - 'Could not find lib(?:rary)? (?P<file>geos_c) or load'
    - 'no library called .{1,2}(?P<file>cairo)\S* was found'
  cause: The package is built from source, and the development files of a C library that it wraps are not installed.
  fix: '{Install:{package}}, or install a release of the package that has a wheel for this Python.'

- id: no-working-compiler
  match:
    - 'Unknown compiler\(s\): \[\[.(?P<file>[\w+]+)'
    - 'no acceptable C compiler found in \$PATH(?P<file>)'
    - 'linker .(?P<file>cc). not found'
  cause: The build compiles code, and no compiler for its language is installed.
  fix: '{Install:build-essential}, or install a prebuilt wheel. For Fortran, {install:gfortran}.'

- id: auditwheel-too-recent
  match: because of the presence of too-recent versioned symbols
  cause: The wheel was built against a newer glibc or libstdc++ than the manylinux tag allows.
  fix: Build it in the manylinux image of that tag, or pass a newer tag to --plat.

- id: python-build-names-lost-tool
  match:
    - '(?:command|unable to execute) ''(?P<tool>clang(?:\+\+)?|\S*/llvm-ar|/tools/\S+|/opt/rh/\S+|/tmp/\S+/bin/\S+)''(?: failed)?: No such file'
    - 'error: \[Errno 2\] No such file or directory: ''(?P<tool>clang(?:\+\+)?|\S*llvm-ar|/tools/\S+|/opt/rh/\S+)'''
  specific: true
  cause: >-
    The build runs {tool}, which is not here. Unless CC, CXX or AR is set, setuptools takes the tools that this Python
    was built with (sysconfig).
  fix: Set CC, CXX, LDSHARED and AR to tools that the image has, or install that tool.

- id: torch-jit-stale
  match: 'torch_extensions/\S+\.so: cannot open shared object file'
  fallback: true
  cause: PyTorch compiles this extension when it is first used, and that build failed or was interrupted.
  fix: >-
    Delete its folder in ~/.cache/torch_extensions and run again to see the compiler's error. It needs ninja, g++ and a
    matching nvcc.

- id: torch-compile-unsupported
  match:
    - Cannot find a working triton installation
    - 'Python [\d.]+\+? not yet supported for torch\.compile'
    - '(?:Dynamo|torch\.compile) is not supported on Python'
  cause: >-
    torch.compile cannot work here. Triton is missing or does not match, or this Python is too new for this PyTorch.
  fix: Install a newer PyTorch with the Triton that it requires, or use an older Python.

- id: cuda-toolkit-not-found
  match: was requested, but nvcc was not found
  near: Traceback|Error
  warning: true
  cause: The package compiles CUDA code, and the build finds no CUDA toolkit (nvcc).
  fix: >-
    Use a devel image or install the toolkit, and set CUDA_HOME. Or install a prebuilt wheel for this PyTorch and CUDA.

- id: cuda-no-gpu-to-detect
  match: No CUDA runtime is found, using CUDA_HOME
  then: 'IndexError: list index out of range'
  lines: 120
  cause: PyTorch sees no GPU, as in any image build, and so cannot guess the CUDA architectures.
  fix: Set TORCH_CUDA_ARCH_LIST, for example to "8.0;9.0", and FORCE_CUDA=1.

- id: pip-build-isolation
  match:
    - 'depends on .(?P<module>[\w-]+)., but doesn''t declare it as a build'
    - Unable to pre-compile ops without (?P<module>torch) installed
    - 'Error: .*(?:[Pp]lease install|[Uu]nable to import|requires) (?P<module>PyTorch|torch|[Nn]um[Pp]y|Cython) (?:before|first|to be installed|to build)'
  cause: >-
    The package's build imports {module} without declaring it. It is not installed yet, or the isolated build
    environment of pip or uv hides it.
  fix: Install {module} first, and then this package with --no-build-isolation.

- id: static-libpython
  match: 'libpython3[\w.]*\.a\(\S+\): (?:warning: )?relocation'
  near: final link failed|ld returned|fPIC
  hides: [not-position-independent]
  specific: true
  warning: true
  cause: The build links the static libpython into a shared library, and it is not position-independent.
  fix: Build Python with --enable-shared, or do not link libpython into an extension (Python::Module in CMake).

- id: setuptools-without-pkg-resources
  match: No module named '?pkg_resources'?$
  near: 'pip-build-env-|Getting requirements to build|get_requires_for_build_|/builds-v\d/|build_meta[.:]'
  lines: 60
  specific: true
  cause: The package's build imports pkg_resources, which the newest setuptools, as an isolated build installs it, no longer has.
  fix: >-
    Install a newer release of the package, or install 'setuptools<81' and wheel first and then this package with
    --no-build-isolation.

- id: zip-timestamps
  match: ZIP does not support timestamps before 1980
  cause: A file's modification time is before 1980, as when timestamps are reset to zero, and a wheel cannot store that.
  fix: Set SOURCE_DATE_EPOCH=315532800, or touch the files.
