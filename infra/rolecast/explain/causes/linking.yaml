- id: missing-linker
  match:
    - "invalid linker name in argument '-fuse-ld=(?P<linker>[^']+)'"
    - "fatal error: cannot find 'ld'"
  near: -fuse-ld=(?P<linker>[\w./-]+)
  cause: The linker that -fuse-ld={linker} asks for is not installed, or not on PATH.
  fix: Install it with ld.{linker} on PATH, or drop the option. For lld, {install:lld-{llvm}}. For gold, {install:binutils-gold}.

- id: missing-lto-plugin
  match:
    - 'LLVMgold\.so: (?:error loading plugin|could not load plugin|cannot open)'
  cause: Link-time optimisation with clang and GNU ld needs the plugin LLVMgold.so, which is missing.
  fix: '{Install:llvm-{llvm}-linker-tools}, or link with -fuse-ld=lld.'

- id: archiver-without-lto-plugin
  match:
    - plugin needed to handle lto object
    - 'archive has no index; run ranlib'
  unless: '^\s*(?:\S*/)?(?:nm|strip): '
  cause: '`ar` wrote no index for link-time optimised objects, because it did not find the compiler''s LTO plugin.'
  fix: Use gcc-ar or llvm-ar (AR=...), or restore liblto_plugin.so in /usr/lib/bfd-plugins.

- id: lto-version-mismatch
  match:
    - 'generated with LTO version \S+ instead of the expected'
    - "\\(Producer: 'LLVM[^']*' Reader: 'LLVM"
  cause: The linker reads link-time optimised objects from another version of the compiler.
  fix: Use the linker and plugin of the compiler's own version, and rebuild every object.

- id: conda-linker
  match:
    - '(?:compiler_compat/|-conda[\w-]*-linux-gnu[/-](?:bin/)?)ld: cannot find (?P<file>-l(?:c|m|pthread|dl|rt|util|gcc\w*|crypt|z|aio|GL)\b|/(?:usr/)?lib\S+|S?crt\w+\.o)'
    - '(?:compiler_compat/|-conda[\w-]*-linux-gnu[/-](?:bin/)?)ld: .*undefined reference to .(?P<file>\w+@+GLIBC_\w[\w.]*)'
    - 'compiler_compat/ld: warning: (?P<file>\S+), needed by \S+, not found'
    - 'compiler_compat/ld: (?P<file>\S+): (?:file not recognized|unable to initialize decompress|unknown type)'
  specific: true
  warning: true
  hides: [glibc-not-found, glibcxx-not-linkable, library-needed-by-library, linked-symbol, missing-library]
  near: 'cannot find|undefined reference'
  cause: The build uses conda's linker, which does not search the system's libraries or fit its glibc, and so lacks {file}.
  fix: >-
    Use one toolchain: remove or rename compiler_compat/ld in the conda environment so that the system's linker runs, or
    install conda's compilers (gxx_linux-64, sysroot_linux-64) and take the libraries from conda too.

- id: library-needed-by-library
  match: 'warning: (?P<library>\S+), needed by (?P<user>\S+), not found'
  warning: true
  near: undefined reference to
  hides: [library-version-not-linkable, linked-symbol]
  cause: '{user} needs {library}, which the linker does not find.'
  fix: Install that version of the library, and pass its folder with -Wl,-rpath-link.

- id: library-version-not-linkable
  match: '(?P<user>[^\s:]{1,300}\.so[\d.]*): undefined reference to .(?P<symbol>[^@\n]+@+(?!GLIBC|CXXABI)[\w.]+)'
  cause: '{user} needs {symbol}, and the linker found another build of that library, often conda''s.'
  fix: Take all libraries from one source. Deactivate conda, or take its folders out of PATH, -L and CMAKE_PREFIX_PATH, and configure afresh.

- id: missing-library
  match:
    - 'cannot find (?P<file>-l[\w+.-]+|[^\s:'']+\.(?:[oa]|so[\d.]*))(?![\w.])'
    - unable to find library (?P<file>-l\S+)
    - 'cannot open (?P<file>\S+\.[oa]): No such'
  general: true
  cause: The linker cannot find {file}.
  fix: '{Install:{package}}, or reinstall it if it is there.'

- id: cxx-linked-as-c
  match:
    - "undefined reference to [`'](?:__gxx_personality_v0|std::ios_base::Init::Init|std::cout|operator new\\()"
    - 'undefined symbol: (?:__gxx_personality_v0|std::ios_base::Init::Init|std::cout|operator new\()'
  cause: C++ code was linked without the C++ library, libstdc++, as happens when the C driver links it.
  fix: Link with g++ or clang++ (check CXX), or add -lstdc++.

- id: cxx-abi-mismatch
  match:
    - "undefined reference to [`'](?:c10|at|torch|caffe2?|tensorflow|tsl|xla|google|gflags|cv|boost|llvm|mlir|YAML|Json|grpc|re2|leveldb|testing|arrow)::.*(?:std::(?:__cxx11::basic_)?string|abi:cxx11)"
    - 'undefined symbol: _ZN?K?(?:3c10|2at|5torch|6caffe2|10tensorflow|3xla|3tsl)\w*(?:cxx11|(?:RK|E|_)Ss)'
  cause: >-
    The code was built against another C++ ABI (_GLIBCXX_USE_CXX11_ABI, which changes std::string) or another version of
    a library that it uses, such as PyTorch.
  fix: >-
    Rebuild it against the installed library with the same -D_GLIBCXX_USE_CXX11_ABI (for pip, --no-build-isolation
    --no-cache-dir --no-binary), or install the build that matches that library's version and ABI.

- id: libcxx-mixed-with-libstdcxx
  match:
    - "undefined reference to [`']std::__1::"
    - 'undefined symbol: std::__1::'
  cause: Objects compiled for libc++ were linked with libstdc++.
  fix: Pass -stdlib=libc++ to every compile and link, or to none.

- id: not-position-independent
  match:
    - 'recompile with -fPI[CE]'
    - 'relocation R_\w+ against .* can ?not be used when making a (?:shared|PIE) object'
  cause: An object or static library that is not position-independent went into a shared library or PIE.
  fix: Rebuild it with -fPIC (CMAKE_POSITION_INDEPENDENT_CODE=ON), and remove -fno-pie from the flags.

- id: old-binutils
  match:
    - "unknown type \\[0x13\\] section [`']\\.relr\\.dyn"
    - unable to initialize decompress status for section
    - 'Error: no such instruction: [`''](?:v|t|ldtile|sttile|endbr|shlx|sarx|serialize)'
    - 'Error: (?:unsupported instruction .v|unknown architectural extension|unknown pseudo-op: .\.base64|junk at end of line, first unrecognized character is .\{)'
    - "as: unrecognized option '--gdwarf-5"
    - 'unrecognized relocation \(0x2[ab]\)|unsupported reloc 4[23]'
    - 'unable to get decompressed section|unsupported compression type'
    - '\.s:\d+: Error: (?:unknown mnemonic|operand type mismatch for .v|no such instruction|unknown or missing system register)'
    - "DWARF error: (?:invalid or unhandled FORM value|found dwarf version '5')"
    - 'Error: file number less than one'
  cause: The linker or assembler is older than the compiler or C library; conda's compiler_compat/ld is often the one.
  fix: Use the system's binutils or newer ones; see which `ld` and `as` come first on PATH.

- id: wrong-architecture
  match:
    - 'cannot execute binary file'
    - '[Ee]xec format error'
    - 'Relocations in generic ELF \(EM: \d+\)'
    - 'error adding symbols: file in wrong format'
    - 'is incompatible with (?:elf\S+|aarch64\w*)'
    - 'wrong ELF class'
    - "Could not open '/lib(?:64)?/ld-linux|failed to open elf at /lib64/ld-linux"
    - 'package architecture \(\w+\) does not match system'
    - no match(?:ing manifest)? for (?:platform in manifest|linux/)
    - 'unsupported ELF machine number \d+'
  cause: A program or library is built for another architecture, such as x86-64 (amd64) on aarch64 (arm64), or is damaged.
  fix: Compare `file PATH` with `uname -m`, and install the build for this processor, or run with --platform.

- id: illegal-instruction
  match: 'Illegal instruction(?:$| +\(core dumped\)|\): )'
  cause: A program used an instruction that this processor lacks, probably from -march=native on another machine.
  fix: Build for a common baseline, such as -march=x86-64-v2, and do not share caches across processors.

- id: processor-too-old
  match:
    - CPU does not support x86-64-v\d
    - CPU ISA level is lower than required
    - 'was (?:compiled to use|built using) \w+ instructions, (?:but these aren|which your CPU)'
  cause: The program or base image needs instructions, such as AVX, that this processor, virtual machine or emulator lacks.
  fix: Pass the host's processor through to the virtual machine, avoid emulation, or use a build for older processors.

- id: linked-symbol
  match:
    - "undefined reference to (?:symbol )?[`'](?P<symbol>[^'(@\\n]+)"
    - 'error: undefined (?:hidden )?symbol: (?P<symbol>[^(@\n]+)'
  general: true
  lookup: {symbol: linked-symbols}
  cause: The linker does not find {symbol}. {why}
  fix: '{advice}'

- id: output-too-large
  match:
    - 'relocation truncated to fit: R_(?:X86_64_(?:PC32|PLT32|32|GOTPCREL|REX)|AARCH64_(?:CALL|JUMP)26)'
    - 'relocation R_X86_64_(?:PC32|32) out of range'
    - failed to convert GOTPCREL relocation
  cause: The program or library is too large for the default code model (2 GB), often from debug information or many GPU architectures.
  fix: Build for fewer architectures or without debug information, split it into shared libraries, or pass -mcmodel=large.

- id: version-script-undefined
  match: 'version script assignment of .* failed: symbol not defined'
  cause: lld 17 and newer reject a version script that names an undefined symbol.
  fix: Pass -Wl,--undefined-version, or update the project.

- id: incompatible-library
  match: 'skipping incompatible \S+ when searching for (?P<library>\S+)'
  near: cannot find
  hides: [missing-library, missing-libstdcxx]
  cause: The only {library} that the linker finds is built for another architecture, as when -m32 meets 64-bit libraries.
  fix: Install the library for the target architecture, or correct the compiler's target. For -m32, {install:g++-multilib}.

- id: glibc-mixed
  match:
    - 'undefined reference to .(?P<symbol>\w+)@+GLIBC_PRIVATE'
    - '(?:symbol|undefined symbol:) (?P<symbol>\w+),? version GLIBC_PRIVATE'
  general: true
  cause: Parts of two glibc versions are mixed, often the system's and that of conda's sysroot, so {symbol} is missing.
  fix: >-
    Use one toolchain with its own libraries. Take the other glibc's folder out of -L, LIBRARY_PATH and LD_LIBRARY_PATH,
    or deactivate conda.

- id: sysroot-not-used
  match:
    - this linker was not configured to use sysroots
    - '(?:cannot open|cannot find) /(?:usr/)?lib64/lib(?:c|m|pthread|mvec|c_nonshared|pthread_nonshared)\.(?:so|a)\b'
  unless: 'compiler_compat/ld|-conda[\w-]*-linux-gnu[/-](?:bin/)?ld'
  hides: [missing-library]
  specific: true
  cause: >-
    The linker does not use the sysroot that the compiler or its C library is made for, as when conda's toolchain is
    mixed with another linker.
  fix: >-
    Pass --sysroot to the link too, and use the compiler and linker of one toolchain, all conda's or all the system's.

- id: cxx-abi-mismatch
  match: 'undefined reference to [`''].*(?:\[abi:cxx11\]|std::string\b)'
  near: -D_GLIBCXX_USE_CXX11_ABI=0
  lines: 30
  cause: >-
    Some of the code is compiled with _GLIBCXX_USE_CXX11_ABI=0 and some without, and std::string differs between the two
    C++ ABIs.
  fix: Build every object and library with the same value. With PyTorch, use the build with the cxx11 ABI.

- id: library-not-on-command-line
  match: '(?P<library>[^\s:]+\.so[\d.]*): error adding symbols: DSO missing from command line'
  cause: >-
    The code uses {library} directly and does not link it. Newer linkers do not take symbols from indirect dependencies.
  fix: Add that library with -l after the objects, or pass -Wl,--copy-dt-needed-entries.

- id: damaged-object
  match:
    - '(?P<file>[^\s:]+\.(?:o|a|so[\d.]*)): file not recognized: [Ff]ile (?:truncated|format not recognized)'
    - '(?P<file>[^\s:]+\.(?:o|a|so[\d.]*)): file format not recognized; treating as linker script'
  general: true
  cause: >-
    The linker cannot read {file}. It is cut short, a Git LFS pointer, for another architecture, or LTO bitcode that
    this linker does not know.
  fix: >-
    Check it with `file`. Delete and rebuild or fetch it, and for -flto link with the compiler's own linker or plugin.

- id: framework-library-not-linkable
  match:
    - 'cannot find -l(?P<library>torch\w*|c10\w*|tensorflow\w*|mkl_\w+|onnxruntime|magma|sycl|amdhip64)\b'
    - 'unable to find library -l(?P<library>torch\w*|c10\w*|tensorflow\w*|mkl_\w+|onnxruntime|magma|sycl|amdhip64)\b'
  cause: >-
    The linker does not find lib{library}.so. Its folder is not given, this version or build of the package lacks it, or
    only a versioned name is installed.
  fix: >-
    Pass the folder with -L (torch.utils.cpp_extension.library_paths(), tf.sysconfig.get_link_flags(), MKLROOT), and
    install the package's development files.

- id: no-separate-filesystem-library
  match: '(?:cannot find|unable to find library) -l(?P<library>(?:std)?c\+\+(?:fs|experimental))\b'
  specific: true
  cause: This toolchain has no lib{library}. Newer C++ libraries include std::filesystem, and very old ones lack it.
  fix: Remove -l{library} with GCC 9 or libc++ 9 and newer, or use a newer compiler.

- id: gcc-toolset-incomplete
  match:
    - 'cannot find -lstdc\+\+_nonshared'
    - 'inaccessible plugin file \S+annobin\.so'
    - '/usr/lib/rpm/redhat/redhat-(?:hardened|annobin)-\w+''?: No such file'
  specific: true
  cause: A part of Red Hat's toolchain is missing, which the compiler or Python's own build flags name.
  fix: >-
    Run `dnf install redhat-rpm-config`, and for a gcc-toolset-N also its libstdc++-devel and annobin-plugin-gcc
    packages.

- id: static-link-of-shared-library
  match: attempted static link of dynamic object .(?P<file>[^']+)
  cause: The link is static (-static), and {file} is a shared library.
  fix: Install the static version of that library and link it instead, or drop -static.

- id: mpi-not-linkable
  match:
    - Cannot link MPI programs
    - 'mpi4py.*cannot load MPI library|RuntimeError: cannot load MPI library'
  cause: >-
    MPI's library cannot be linked or loaded. It is not installed, or the system's MPI is used with conda's linker
    (compiler_compat/ld).
  fix: >-
    In conda, install mpi4py and MPI from conda-forge, or remove compiler_compat/ld. Otherwise {install:libopenmpi-dev}.

- id: threads-not-linked
  match: Enable multithreading to use std::thread
  cause: The program uses std::thread and was linked without libpthread, which is separate before glibc 2.34.
  fix: Compile and link with -pthread.

- id: missing-library
  match: '(?:cannot find|unable to find library) -lunwind\b'
  near: 'clang|libc\+\+|compiler-rt'
  cause: The linker cannot find -lunwind, which clang needs with libc++ or compiler-rt.
  fix: '{Install:libunwind-{llvm}-dev}.'

- id: missing-x11-library
  match: '(?:cannot find|unable to find library) -l(?P<name>xcb(?:-\w+)*|xkbcommon(?:-x11)?|X[a-z]\w+|wayland-\w+)\b'
  general: true
  cause: The linker cannot find lib{name}.so. Only the library's development package has that file.
  fix: >-
    Install the development package of lib{name}. `apt-file search lib{name}.so` or `dnf provides '*/lib{name}.so'`
    names it.

- id: missing-linker
  match:
    - "does not support '-fuse-ld=(?P<linker>[\\w.-]+)'"
    - "LINKER_TYPE '(?P<linker>\\w+)' is unknown or not supported"
  cause: The compiler cannot link with {linker}. That linker is not installed or not on PATH, or the compiler is too old for it.
  fix: Install it or drop the option, and delete CMakeCache.txt. For lld, {install:lld-{llvm}}. For gold, {install:binutils-gold}.

- id: linker-lacks-compression
  match:
    - 'is compressed with ELFCOMPRESS_\w+, but lld is not built with'
    - LLVM was not built with LLVM_ENABLE_Z
  cause: The objects have compressed debug sections, and this LLVM was built without that kind of compression.
  fix: Use the distribution's lld or GNU ld, or compile with -gz=none.

- id: static-library-missing
  match: 'have you installed the static version of the (?P<name>\S+) library'
  hides: [missing-library, missing-libstdcxx]
  cause: The link is static, and only the shared version of lib{name} is installed.
  fix: >-
    Install its static version, or link without -static. With apt that is in the library's -dev package, such as
    libc6-dev; with dnf in its -static package, such as glibc-static or libstdc++-static, from CRB.

- id: library-path-is-a-folder
  match:
    - 'ld: cannot find (?P<path>/\S+/lib(?:64)?)/?: [Ff]ile format not recognized'
    - '(?P<path>/\S+): (?:file not recognized|read): Is a directory'
  cause: The linker was given the folder {path} in place of a library, usually through a CMake variable such as CUDNN_LIBRARY.
  fix: Set that variable to the library's file, or pass the folder with -L.

- id: bazel-linker-not-on-path
  match: "collect2: fatal error: cannot find 'ld'"
  near: 'bazel-out/|Linking .* failed: \(Exit|linux-sandbox'
  specific: true
  cause: >-
    GCC does not find the linker that Bazel chose. Bazel's actions have a PATH of their own, and that linker (often gold or
    lld) is not on it or was removed.
  fix: >-
    Install the linker in /usr/bin, or pass its folder with --linkopt=-B and --host_linkopt=-B, and run `bazel clean
    --expunge`.
