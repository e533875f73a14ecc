- id: missing-libcxx
  match: &cxx_header >-
    error: '?(?:iostream|cstddef|cstdio|cstdlib|cstdint|cstring|cmath|cassert|climits|ctime|string|vector|memory|algorithm|atomic|array|map|set|new|limits|utility|functional|stdexcept|exception|type_traits|chrono|thread|mutex|sstream|fstream|tuple|complex|unordered_map|unordered_set|list|deque|queue|stack|iosfwd|iomanip|iterator|numeric|random|regex|bitset|typeinfo|initializer_list|condition_variable|future|ostream|istream|cerrno|cinttypes|cctype|cfloat|cstdarg|csignal|cwchar|ciso646|cxxabi\.h|bits/stdc\+\+\.h|bits/c\+\+config\.h)(?:' file not found|: No such file)
  near: -stdlib=libc\+\+
  cause: The headers of libc++ are not installed.
  fix: '{Install:libc++-{llvm}-dev libc++abi-{llvm}-dev}.'

- id: missing-libstdcxx
  match:
    - cannot find -lstdc\+\+(?!\w)
    - unable to find library -lstdc\+\+(?!\w)
    - 'library not found: stdc\+\+'
    - *cxx_header
  cause: >-
    The compiler chose a GCC whose C++ library, libstdc++, is not installed. clang takes the newest GCC that it
    finds, even if that version's g++ is not installed.
  fix: '{Install:g++-{gcc} libstdc++-{gcc}-dev}. `clang++ -v` shows the selected GCC installation.'

- id: old-libstdcxx-headers
  match: "error: '?(?P<header>filesystem|optional|variant|string_view|charconv|span|concepts|ranges|bit|compare|format|expected|source_location|print|any|coroutine|execution|memory_resource|numbers|barrier|latch|semaphore|stop_token|syncstream|stacktrace|generator|mdspan|flat_map|stdfloat|experimental/\\w+)(?:' file not found|: No such file)"
  cause: The C++ library in use, libstdc++ or libc++, is absent or too old to have <{header}>.
  fix: Install a newer g++; clang takes the library of the newest GCC that it finds.

- id: clang-too-old-for-libstdcxx
  match: 'include/c\+\+/(?P<gcc>1[3-9])/(?:bits/)?(?:tuple|chrono|ranges|stl_pair|format|utility)[\w.]*:\d+:\d+: error: '
  near: "requires clause differs|call to consteval function|deduced return type cannot be used before|errors? generated"
  unless: 'in instantiation of|requested here|required from'
  cause: This clang cannot compile parts of libstdc++ {gcc} in the newest language modes.
  fix: Use a newer clang, -stdlib=libc++, an older -std=, or an older GCC's library through --gcc-install-dir.

- id: missing-compiler-headers
  match: "error: '?(?P<header>stddef\\.h|stdarg\\.h|stdbool\\.h|float\\.h|stdatomic\\.h|[eix]mmintrin\\.h|arm_neon\\.h)(?:' file not found|: No such file)"
  cause: >-
    The compiler does not find its own headers, such as {header}: its resource directory is missing, or the
    compiler was copied away from it.
  fix: >-
    For clang, {install:libclang-common-{llvm}-dev} and call it by its real path. For GCC, {install:libgcc-{gcc}-dev}.
    Reinstall the package if it is there.

- id: unused-cuda-path
  match: "error: argument unused during compilation: '(?P<flag>--cuda-[^']*)'"
  cause: >-
    The CUDA option {flag} reaches a plain C or C++ compile, where it is unused, and -Werror makes that warning
    an error.
  fix: >-
    Take --cuda-path out of CFLAGS, CXXFLAGS and --copt, and give it to CUDA files only; or add
    -Wno-unused-command-line-argument (-Qunused-arguments).

- id: unused-flag
  match:
    - "error: argument unused during compilation: '(?P<flag>[^']*)'"
    - "error: (?P<flag>\\S+): 'linker' input unused"
    - "error: command.line option '(?P<flag>[^']*)' is valid for"
    - 'error: .*(?P<flag>-[\w-]+).* unused during compilation.*\[-Werror'
  cause: The option {flag} is unused in this compile, and -Werror makes that warning an error.
  fix: Give {flag} only to the steps that use it; linker options belong in LDFLAGS, C++ options in CXXFLAGS.

- id: unknown-flag
  match:
    - "error: unknown (?:argument:?|warning option) '(?P<flag>[^']*)'"
    # GCC mentions an unknown -Wno- option only after another diagnostic, which is the real one.
    - "error: unrecognized command.line option '(?P<flag>(?!-Wno-)[^']*)'"
    - "error: unsupported option '(?P<flag>[^']*)'"
    - "error: invalid value '[^']*' in '(?P<flag>-std=[^']*)'"
    - "error: invalid argument '(?P<flag>-std=[^']*)' not allowed with"
    - "error: optimization flag '(?P<flag>[^']*)' is not supported"
    - "error: (?:unknown target CPU|bad value) [('](?P<flag>[^')]*)"
  unless: conftest|CMakeScratch|CMakeTmp
  cause: >-
    The compiler does not accept {flag}: the option needs a newer compiler, or is meant for another compiler (GCC or
    clang), language or processor.
  fix: Remove {flag} from CFLAGS, CXXFLAGS or the build's options, or use the compiler that it is meant for.

- id: missing-sanitizer-runtime
  match:
    - cannot (?:find|open) \S*?libclang_rt\.
    - "error: 'sanitizer/\\w+\\.h' file not found"
    - "no such file[\\w ]*: '\\S*?(?:libclang_rt\\.|san_ignorelist)"
  cause: clang's run-time libraries, compiler-rt, are not installed; sanitizers and coverage need them.
  fix: '{Install:libclang-rt-{llvm}-dev}.'

- id: missing-openmp
  match:
    - "error: '?omp\\.h(?:' file not found|: No such file)"
    - cannot find -lomp\b
    - unable to find library -lomp\b
    - Could NOT find OpenMP.*\(missing
  unless: '^-- Could NOT find OpenMP'
  cause: The compiler's OpenMP header, omp.h, or its runtime is not installed.
  fix: For clang, {install:libomp-{llvm}-dev}. For GCC, {install:libgcc-{gcc}-dev libgomp1}.

- id: unsymbolized-report
  match: '#0 0x[0-9a-f]+ +(?:in \S+ +)?\(\S+\+0x[0-9a-f]+\)'
  near: 'ERROR: \w+Sanitizer'
  unless: ['#\d+ 0x[0-9a-f]+ in ', 'DEADLYSIGNAL']
  cause: The sanitizer's report shows addresses and no source lines, because it found no working llvm-symbolizer.
  fix: '{Install:llvm-{llvm}} to get llvm-symbolizer, or point ASAN_SYMBOLIZER_PATH at one.'

- id: sanitizer-address-space
  match:
    - 'Sanitizer: unexpected memory mapping'
    - Shadow memory range interleaves with an existing memory mapping
    - 'Sanitizer: CHECK failed: .*ADDR_NO_RANDOMIZE'
  cause: The host's kernel randomizes addresses (ASLR) more widely than this sanitizer's runtime allows.
  fix: On the host run `sysctl vm.mmap_rnd_bits=28`, or use clang 18 or GCC 14.

- id: sanitizer-not-first
  match: ASan runtime does not come first in initial library list
  cause: Another library is loaded before AddressSanitizer's runtime, through LD_PRELOAD or because the program is not instrumented.
  fix: Put the runtime first in LD_PRELOAD (`gcc -print-file-name=libasan.so`), or unset LD_PRELOAD.

- id: compiler-killed
  match:
    - Killed signal terminated program
    - 'internal compiler error: Killed'
    - 'unable to execute command: Killed'
    - 'terminated with signal 9\b'
    - 'died due to signal 9\b'
    - '(?:Compiling|Linking|compilation of) .*failed:? \((?:Killed|Exit 137)\)'
    - '\*\*\* \[.*\.(?:o|obj|so|lo)\] (?:Killed|Error 137)'
    - 'FAILED: \[code=137\]'
    - "error: command '.*' failed with exit (?:code|status) (?:-9|137)"
    - virtual memory exhausted
    - 'out of memory allocating \d+ bytes'
    - '(?:LLVM ERROR|catastrophic error): out of memory'
    - 'ld(?:\.\w+)?: .*[Mm]emory exhausted'
  cause: The compiler or linker was killed, or gave up, because the machine or container ran out of memory.
  fix: >-
    Run fewer jobs at once (-j, --jobs, MAX_JOBS, or Bazel's --local_resources=memory=...), or give the container
    more memory.

- id: compiler-cannot-run-stage
  match:
    - "cannot execute '(?P<file>[^']+)': (?:execvp?|posix_spawnp?): No such file"
    - "error trying to exec '(?P<file>[^']+)'"
    - "fatal error: cannot find '(?P<file>[^']+)'"
    - 'Executable "(?P<file>[^"]+)" doesn''t exist'
    - "but (?P<file>liblto_plugin\\.so) not found"
    - "cannot read spec file '(?P<file>[^']+)'"
  unless: -fuse-ld=
  cause: The compiler cannot find {file}, a program or file that it needs.
  fix: '{Install:{package}}, or reinstall it if it is there.'

- id: missing-header
  match:
    - "error: '(?P<file>[^']+)' file not found"
    - 'error: (?P<file>\S+): No such file or directory'
  general: true
  # Bazel and CMake's superbuilds fetch these libraries themselves, so installing one would not help.
  unless: '(?s)(?:bazel-out/|\(Exit 1\)|sandbox|-prefix/src/|/_deps/).*error: ''?(?:absl|gtest|google|grpc\w*|pybind11|Eigen|glog|gflags|fmt|nlohmann|llvm)/'
  cause: The header {file} is not installed.
  fix: '{Install:{package}}.'

- id: stale-precompiled-header
  match:
    - PCH file (?:uses an? \w+ PCH format|built from a different branch)
    - has been modified since the precompiled header
  cause: A precompiled header is stale; it was made by another compiler, or before its sources changed.
  fix: Delete the build folder, and clear ccache if it is in use.

- id: header-for-other-processor
  match:
    - 'error: (?P<header>[a-z]mmintrin\.h|x86intrin\.h|cpuid\.h|arm_neon\.h|sys/io\.h): No such file'
    - 'error: .{0,8}This header is only meant to be used on (?P<header>x86) and x64'
  unless: '/x86_64-linux-gnu/\d+/include/'
  specific: true
  cause: The code uses {header}, which exists for another processor architecture only (x86 or ARM, such as aarch64).
  fix: >-
    Use a release that supports this architecture, turn off its SSE, AVX or NEON code, or build for the other platform.

- id: include-order-broken
  match: '/(?:cstdlib|cmath|std_abs\.h):\d+:\d+: fatal error: ''?(?P<header>stdlib\.h|math\.h)(?:'' file not found|: No such file)'
  near: '-isystem ?/usr/include\b|include_next'
  unless: 'features\.h'
  specific: true
  cause: >-
    The C++ library's #include_next does not find {header}. Usually -isystem /usr/include or CPLUS_INCLUDE_PATH changed
    the order of the system's include folders.
  fix: >-
    Remove /usr/include from -isystem and CPLUS_INCLUDE_PATH (in CMake, set CMAKE_NO_SYSTEM_FROM_IMPORTED). If the file
    is missing, {install:libc6-dev}.

- id: instruction-set-not-enabled
  match:
    - inlining failed in call to .*target specific option mismatch
    - 'always_inline function ''\w+'' requires target feature'
    - 'error: .{0,9}(?:SSE\S*|AVX\S*|NEON) (?:instruction set|support) not enabled'
    - 'Error: selected processor does not support'
  cause: >-
    The code uses instructions that the compiler's target options do not enable, or that this processor lacks under
    -march=native.
  fix: >-
    Pass the option for that instruction set (such as -mavx2, -mfma or a higher -march), or turn off that code path.

- id: unknown-flag
  match:
    - 'error: ''?-Werror=(?P<flag>[\w+=-]+)''?: no option'
    - 'error: unrecognized argument (?:to|in option) ''?(?P<flag>-[\w=+-]+)'
    - "error: unsupported argument '[^']*' to option '(?P<flag>[^']*)'"
    - 'Error: (?:invalid|unknown) (?P<flag>-march=|architecture) ?(?:option|.armv)'
    - 'error: ''?-W(?:no-)?error=(?P<flag>[\w+=-]+)''?: No option'
    - 'error: ''?-Wno-error=(?P<flag>[\w+=-]+)''?: no option'
    - "error: the clang compiler does not support '(?P<flag>[^']*)'"
    - "(?:g\\+\\+|cc): error: unrecognized option '(?P<flag>[^']*)'"
  cause: >-
    The compiler or assembler does not know this use of {flag}. It is too old, or the option is meant for another
    compiler.
  fix: Use a newer compiler or the one that the project names (GCC or clang), or remove the option.

- id: sanitizer-needs-ptrace
  match: LeakSanitizer does not work under ptrace
  cause: LeakSanitizer needs ptrace, which this container forbids or a debugger already uses.
  fix: Run with `--cap-add SYS_PTRACE`, or set ASAN_OPTIONS=detect_leaks=0.

- id: missing-multilib
  match: '/usr/include/[\w.]+:\d+:\d+: fatal error: ''?(?P<header>bits/libc-header-start\.h|bits/wordsize\.h|sys/cdefs\.h|bits/predefs\.h)(?:'' file not found|: No such file)'
  specific: true
  cause: >-
    The C library's headers are there, but not those for the target architecture ({header}), as with -m32 or a cross
    build.
  fix: >-
    For -m32, {install:g++-multilib}. For a cross build, install the target's C library or pass --sysroot. Otherwise
    reinstall libc6-dev.

- id: missing-multilib
  match: 'error: ''?gnu/stubs-32\.h(?:'' file not found|: No such file)'
  near: '-conda(?:_cos\d)?-linux-gnu'
  specific: true
  cause: The build passes -m32 to conda's compiler, whose sysroot has no 32-bit C library.
  fix: Remove -m32 from the flags, or build 32-bit code with the system's compiler and g++-multilib.

- id: sysroot-not-used
  match: '-conda[\w-]*-linux-gnu/\S+ fatal error: ''?(?P<header>features\.h|stdlib\.h|wchar\.h|assert\.h|math\.h)(?:'' file not found|: No such file)'
  unless: '-isystem ?/usr/include\b'
  specific: true
  cause: conda's C++ headers do not find the C library's {header}. The compiler is not using conda's sysroot, or it is missing.
  fix: >-
    Activate the environment so that CONDA_BUILD_SYSROOT is set, or pass it with --sysroot. If the folder is missing,
    install sysroot_linux-64.

- id: conda-headers-mixed
  match: '^\s*/usr/include/\S+:\d+:\d+: (?:fatal )?error: '
  before: '-conda[\w-]*-linux-gnu/(?:sysroot|include)/\S+:\d+[,:]'
  general: true
  cause: The compile mixes the system's headers in /usr/include with those of conda's sysroot, which is another glibc.
  fix: >-
    Take /usr/include out of -I and CPATH and install the libraries with conda, or deactivate conda and use the system's
    compiler.

- id: assembly-for-other-processor
  match:
    - "error: (?:unknown register name|invalid (?:output|input) constraint) '(?:%?[er][abcd]x|=?[abcd]|%?xmm\\d+)' in"
    - "Error: unknown mnemonic .(?:pause|rdtscp?|cpuid|[lms]fence|movq|pushq|bswap)'"
    - "error: (?:impossible constraint in 'asm'|'asm' operand has impossible constraints)"
  near: 'aarch64|arm64|ppc64|riscv|unknown mnemonic|cpuid'
  specific: true
  cause: The code has x86 assembly, and the compiler builds for another architecture, such as aarch64.
  fix: Use a release that supports this architecture, turn off its assembly code, or build for linux/amd64.

- id: char-is-unsigned
  match:
    - "error: narrowing conversion of '.{0,20}-\\d+.{0,3}' from 'int' to 'char'"
    - "error: constant expression evaluates to -\\d+ which cannot be narrowed to type 'char'"
  cause: char is unsigned on ARM and POWER, and the code assumes that it is signed, as on x86.
  fix: Pass -fsigned-char, or update the project.
