# A compiler, library or generator that is too new or too old for the code.
# GCC and clang reject an option in different words, which tells whose option it is not.
- id: unknown-flag
  match: "error: unrecognized command.line option .(?P<flag>-[^'\"]*)"
  specific: true
  lookup: {flag: clang-flags}
  unless: &probe conftest|CMakeScratch|CMakeTmp
  cause: The compiler does not accept {flag}. The option is for clang, and the compiler is GCC.
  fix: '{advice}.'

- id: unknown-flag
  match: "error: (?:unknown argument:?|unknown warning option|unsupported option|optimization flag) '(?P<flag>[^']*)'"
  specific: true
  lookup: {flag: gcc-flags}
  unless: *probe
  cause: The compiler does not accept {flag}. The option is for GCC, and the compiler is clang.
  fix: '{advice}.'

- id: unknown-flag
  match: &rejected_flag
    - "error: unrecognized command.line option .(?P<flag>-[^'\"]*)"
    - "error: (?:unknown argument:?|unknown warning option|unsupported option|optimization flag) '(?P<flag>[^']*)'"
    - "error: invalid value '[^']*' in '(?P<flag>-std=[^']*)'"
    - "error: (?:unknown target CPU|bad value|unknown value) \\(?'?(?P<flag>[\\w.+-]+)"
    - "error: invalid feature modifier .*-march=(?P<flag>[\\w.+-]+)"
  specific: true
  lookup: {flag: compiler-flags}
  unless: *probe
  cause: The compiler is too old for {flag}, which needs {needs} or newer.
  fix: Install a newer compiler and name it in CC and CXX, or turn off the part of the build that uses this option.

- id: unknown-flag
  match: *rejected_flag
  specific: true
  lookup: {flag: vendor-flags}
  unless: *probe
  cause: The compiler does not accept {flag}. The option is for {owner}.
  fix: '{advice}.'

- id: header-of-other-version
  match:
    - "error: '(?P<header>[^']+)' file not found"
    - 'error: (?P<header>\S+): No such file or directory'
    - 'cannot open source file "(?P<header>[^"]+)"'
  lookup: {header: versioned-headers}
  cause: The compiler does not find {header}; {history}.
  fix: '{advice}.'

- id: standard-too-old
  match:
    - "error: '(?P<name>\\w+)' (?:is not a member of|in namespace) 'std'"
    - "error: 'std::(?P<name>\\w+)' has not been declared"
    - "error: no (?:member|template|type) named '(?P<name>\\w+)' in namespace 'std'"
    - 'error: namespace "std" has no member "(?P<name>\w+)"'
  lookup: {name: standard-names}
  unless: "did you forget to '#include|fixable by adding '#include"
  cause: >-
    std::{name} needs {standard} and the C++ library of {library} or newer. The code is compiled for an older standard or
    with an older compiler, or lacks the include.
  fix: Compile with -std= set to {standard} or later (CMAKE_CXX_STANDARD, Bazel's --cxxopt), and with a newer compiler if need be.

- id: name-of-other-version
  match:
    - "error: '(?:std::|::)?(?P<name>\\w+)' (?:was not declared|has not been declared|undeclared|does not name a type|is not a member of|in namespace 'std')"
    - "error: (?:use of undeclared identifier|unknown type name|implicit declaration of function|call to undeclared function) '(?P<name>\\w+)'"
    - "error: no (?:member|template|type) named '(?P<name>\\w+)' in"
    - "error: .* has no member named '(?P<name>\\w+)'"
    - "error: too (?:few|many) arguments to function '(?:[\\w *]+ \\*?)?(?P<name>_?Py\\w+|\\w+_v\\d)"
    - "error: .*incomplete (?:type|typedef|definition of type) '(?:const |struct )*(?P<name>\\w+)'"
    - 'identifier "(?P<name>\w+)" is undefined'
    - 'error: (?:class|struct) "\w+" has no member "(?P<name>\w+)"'
    - 'error: (?P<name>texture) is not a template'
  lookup: {name: versioned-names}
  cause: The code uses {name}, which the headers here do not declare as it expects. {history}
  fix: '{advice}'

- id: needs-newer-standard
  match:
    - 'error:? .*C\+\+ versions less than (?P<standard>C\+\+\d+) are not supported'
    - 'error:? .*(?P<standard>C\+\+\d\d) or later compatible compiler is required'
    - 'error:? .*You need (?P<standard>C\+\+\d\d) to compile'
    - 'error:? .*(?:requires|[Rr]equired is|only supports)(?: at least)? (?P<standard>C\+\+ ?\d\d)'
    - 'requires compiler and library support for the ISO (?P<standard>C\+\+ ?\d+)'
    - 'requires the language dialect .{1,2}?(?P<standard>C\w+\d\d)'
    - 'error: .for. loop initial declarations are only allowed in (?P<standard>C99)'
    - "Value '(?P<standard>c\\+\\+\\d+)' is not defined for option 'std'"
    - 'error: .*only available with ''?-std=(?P<standard>c\+\+\w+)'
    - 'error: .*(?:is an?|are an?) (?P<standard>C\+\+\d\d) extension'
    - 'error: .*(?P<standard>C\+\+\d\d) (?:or (?:later|newer|higher) )?(?:support )?is required'
    - 'does not support (?:the )?(?P<standard>C\+\+ ?\d\d)'
    - 'The compiler feature .{1,2}?(?P<standard>cxx_std_\d+).{1,2} is not known'
  cause: The code or a library that it includes needs {standard}. The build asks for an older standard, or the compiler or CMake is too old.
  fix: Raise -std= (CMAKE_CXX_STANDARD, Bazel's --cxxopt and --host_cxxopt), and use a newer compiler, nvcc or CMake if it lacks that standard.

- id: compiler-too-old
  match:
    - 'Host (?:GCC|Clang) version must be at least (?P<version>[\d.]*\d)'
    - 'too old version of GCC\. We need GCC (?P<version>\d+)'
    - 'requires (?:at least )?(?:GCC|gcc|[Cc]lang) ?(?:version )?>=? ?(?P<version>[\d.]*\d)'
    - '(?:GCC|[Cc]lang)[ -](?P<version>[\d.]*\d) or (?:newer|later|higher) is required'
    - 'libstdc\+\+ version (?:must|should) be at least (?P<version>[\d.]*\d)'
    - '(?:GCC|gcc|G\+\+|g\+\+|[Cc]lang) (?:version )?(?:must|should|needs to) be (?:at least|>=) (?P<version>[\d.]*\d)'
    - '[Rr]equires? (?:at least )?(?:GCC|gcc|g\+\+|[Cc]lang)[ -](?P<version>[\d.]*\d)(?:\+| or (?:newer|later|higher|greater|above))'
  cause: The compiler is too old; the project needs version {version} or newer.
  fix: Install a newer compiler (g++-N, or gcc-toolset-N with dnf), name it in CC and CXX, and delete the build folder.

- id: new-warning-is-error
  match: 'error: .*\[-W(?:error[=,](?:-W)?)?(?P<warning>[\w+-]+=?)\]'
  lookup: {warning: new-warnings}
  cause: The compiler is newer than the code. The warning -W{warning} came or grew with {since}, and it is an error here (-Werror).
  fix: Update the code or dependency, pass -Wno-error={warning} (Bazel's --copt and --host_copt), or use an older compiler.

- id: dependency-werror
  match:
    - '(?P<dependency>(?:\bexternal|\bthird[_-]?party|\b3rdparty|\b_?deps|\bvendor|\bsub(?:projects|modules)|\b(?:contrib|ext|extern|dependencies|googletest|boringssl|abseil-cpp|benchmark-src)|\bbuildtrees|-packages|/pip-(?:install|req-build)-\w+|/usr(?:/local)?/(?:include|cuda[\d.-]*)|/usr/lib(?:64)?)/[\w.+~-]+)\S*:\d+: error: .*\[-Werror[=,](?:-W)?(?P<warning>[\w+-]+)=?\d?\]'
  cause: >-
    The warning -W{warning} in a dependency, {dependency}, is an error under -Werror. This compiler is probably newer than
    those that the dependency was tested with.
  fix: Update the dependency, pass -Wno-error={warning} (Bazel's --copt and --host_copt), or use an older compiler.

- id: old-c-rejected
  match:
    - 'error: .*\[-W(?P<warning>incompatible-pointer-types|int-conversion|implicit-int|return-mismatch)\]'
    - 'error: .*\[-W(?P<warning>implicit-function-declaration)\]'
  lines: 40
  near: '\b(?:external|third[_-]?party|3rdparty|_?deps|vendor|buildtrees)/|pip-(?:install|build|req)|[Bb]uilding wheel|build/temp\.|error: command '
  unless: '(?s)(?:Processing \.|Obtaining file:).*implicit-function'
  cause: GCC 14 and clang 16 make -W{warning} an error, and this C code was written for older compilers, which only warned.
  fix: Install a newer release of the package, pass -Wno-error={warning} in CFLAGS, or use an older compiler.

- id: c23-default
  match:
    - "error: '(?:bool|true|false)' cannot be defined via 'typedef'"
    - "error: cannot use keyword '(?:true|false|bool|nullptr)' as enumeration constant"
    - "is a keyword with '-std=c23' onwards"
    - 'error: too many arguments to function ''\w+''; expected 0, have \d'
    - 'error: conflicting types for ''\w+''; have ''[\w *]+\(void\)'''
  warning: true
  near: 'error: '
  cause: GCC 15 compiles C as C23 by default, where bool, true and false are keywords, and the code is older.
  fix: Pass -std=gnu17 in CFLAGS, or update the project.

- id: cxx17-removed
  match:
    - "error: ISO C\\+\\+1[7z] does not allow (?P<feature>dynamic exception specifications|'register')"
  cause: The code uses {feature}, which C++17 removed. GCC 11 and clang 16 and newer default to C++17.
  fix: Compile it with -std=gnu++14, or update the project.

- id: no-common-symbols
  match: 'ld[\w.]*: \S+\(\.bss\+0x\w+\): multiple definition of .(?P<symbol>yylloc|yylval|yyin)'
  cause: GCC 10 and clang 11 and newer default to -fno-common, and this code defines {symbol} in several files.
  fix: Pass -fcommon in CFLAGS, or update the project.

- id: sigstksz-not-constant
  match:
    - "error: call to non-'?constexpr'? function 'long int sysconf"
    - "error: size of array 'altStackMem'"
    - "error: no matching function for call to 'max\\(long int, int\\)'"
    - 'HAVE_LIBSIGSEGV && SIGSTKSZ'
  cause: Since glibc 2.34, SIGSTKSZ and MINSIGSTKSZ are not constants, and this copy of Catch2, doctest, Abseil or gnulib is older.
  fix: Update that dependency, or build on a base image with an older glibc.

- id: protoc-mismatch
  match:
    - 'This file was generated by an? (?:newer|older) version of protoc'
    - Protobuf C\+\+ gencode is built with an incompatible version
    - regenerate this file with a newer version of protoc
  hides: [name-of-other-version, header-of-other-version, missing-header]
  cause: The code was generated by a protoc of another version than the protobuf headers that it is compiled with.
  fix: >-
    Use protoc, headers and library of one version and regenerate the code. Look for a second protobuf, often conda's or
    one in /usr/local, on PATH and the include path.

- id: protoc-too-old
  match:
    - '--experimental_allow_proto3_optional was not set'
    - "Explicit 'optional' labels are disallowed in the Proto3"
    - 'Unrecognized syntax identifier .{1,2}proto3'
    - '\.proto:\d+:\d+: Expected "required", "optional", or "repeated"'
  cause: protoc is too old for these .proto files.
  fix: Install protoc 3.15 or newer, and put it first on PATH.

- id: flatbuffers-mismatch
  match: 'error: .*Non-compatible flatbuffers version included'
  cause: The code was generated by a flatc of another version than the FlatBuffers headers in use.
  fix: Use the FlatBuffers version that the project pins, or regenerate the code; take other copies off the include path.

- id: autotools-version
  match:
    - "'(?P<tool>(?:aclocal|automake)-[\\d.]+)' is missing on your system"
    - '(?P<tool>(?:aclocal|automake)-[\d.]+): (?:command )?not found'
    - '(?P<tool>libtool): Version mismatch error'
  warning: true
  cause: The generated build files ask for another version of {tool}, usually because a checkout or copy changed their times.
  fix: '{Install:autoconf automake libtool}, and then `autoreconf -fi`.'

- id: java-version
  match:
    - UnsupportedClassVersionError
    - Unsupported class file major version
    - 'error: (?:invalid (?:source|target) release|release version \d+ not supported)'
  cause: The JDK in use is older or newer than the code or the build tool needs.
  fix: Install the JDK version that the project names, and set JAVA_HOME (for Bazel, --java_runtime_version).

- id: python-name-of-other-version
  match:
    - "No module named '?(?P<name>[\\w.]+)"
    - "module '(?P<owner>[\\w.]+)' has no attribute '(?P<name>\\w+)'"
    - "'(?P<owner>\\w+)' object has no attribute '(?P<name>\\w+)'"
    - "cannot import name '(?P<name>\\w+)' from '(?P<owner>[\\w.]+)'"
  specific: true
  lookup: {qualified: python-names}
  cause: The code uses {qualified}, and {history}.
  fix: '{advice}'

- id: compiler-crash
  match:
    - 'internal compiler error: (?!Killed)'
    - 'clang frontend command failed (?:due to signal|with exit code 13[49])'
    - "nvcc error +: '\\w+' died(?! due to signal 9)"
    - 'PLEASE submit a bug report to \S+ and include the crash'
    - 'ld terminated with signal (?:11|6)\b'
    - 'ld\.gold: internal error'
    - 'unable to execute command: (?:Segmentation fault|Aborted)'
  unless: Killed
  cause: The compiler itself crashed. That is a bug in this compiler version or, if it is not repeatable, a lack of memory.
  fix: Use another version of the compiler, usually a newer one. If the failing file changes from run to run, run fewer jobs.

- id: nvcc-old-for-gcc-11
  match: 'std_function\.h.*error: parameter packs not expanded'
  cause: The nvcc of CUDA 11.5 and older cannot compile std::function from the C++ library of GCC 11.
  fix: Use CUDA 11.6.2 or newer, or {install:gcc-10 g++-10} and name that g++ in -ccbin.

- id: nvcc-old-for-headers
  match:
    - '(?P<header>/(?:include/c\+\+/[\d.]+|lib/gcc/[\w-]+/[\d.]+/include)/[\w/.]+)\(\d+\): error'
    - '/usr/include/(?P<header>(?:[\w-]+/)?bits/[\w-]+|stdio|stdlib|wchar|math|string|unistd)\.h\(\d+\): error'
  general: true
  unless: 'detected during|static assertion failed'
  cause: nvcc cannot parse the headers of the host compiler or C library. That GCC or glibc is too new for this CUDA.
  fix: Use an older GCC as the host compiler (`-ccbin g++-N`, CUDAHOSTCXX), or a newer CUDA.

- id: nvcc-unknown-option
  match: "nvcc fatal +: Unknown option '(?P<flag>[^']*)'"
  cause: nvcc does not know {flag}. The option needs a newer CUDA, or is meant for the host compiler.
  fix: Use a newer CUDA toolkit and check which nvcc is first on PATH, or pass a host option through -Xcompiler.

- id: linker-unknown-option
  match:
    - "\\bld(?:\\.\\w+)?: unrecognized option '(?P<flag>[^']*)'"
    - "\\bld\\.lld: error: unknown argument:? '(?P<flag>[^']*)'"
    - '\bld\.gold: (?P<flag>\S+): unknown option'
    - 'ld: (?P<flag>-\w+) may not be used without -shared'
    - 'ld(?:\.\w+)?: unrecogni[sz]ed emulation mode: (?P<flag>\S+)'
  cause: The linker does not know {flag}. The option is for another linker (GNU ld, gold, lld) or a newer version.
  fix: Choose that linker with -fuse-ld=, update binutils, or remove the option from LDFLAGS.

- id: coverage-version
  match:
    - "\\.gc(?:no|da):version '[^']*', prefer"
    - 'raw profile version mismatch|unsupported instrumentation profile format version'
    - unsupported coverage format version
    - '\.gcda:Version mismatch'
  warning: true
  cause: gcov, llvm-cov or llvm-profdata is of another version than the compiler that made the data.
  fix: Use the tool of the compiler's own version (gcov-{gcc}, llvm-cov-{llvm}; for clang's --coverage, `llvm-cov gcov`).

- id: no-common-symbols
  match:
    - '\(\.bss\+0x\w+\): multiple definition of .(?P<symbol>\w+)'''
    - '\.h:\d+: multiple definition of .(?P<symbol>\w+)'''
  near: '\.c\b|\bg?cc |\.c\.o'
  unless: '\.(?:cpp|cc|cxx)\b|[gc]\+\+|[Ii]n function'
  cause: >-
    This C code defines {symbol} in several files. GCC 10 and clang 11 and newer reject that, because they default to
    -fno-common.
  fix: Pass -fcommon in CFLAGS, or declare it extern in the header.

- id: gfortran-argument-mismatch
  match:
    - 'Error: (?:Type|Rank) mismatch (?:between actual argument|in argument)'
    - 'Error: BOZ literal constant at'
  cause: gfortran 10 and newer reject mismatched arguments and BOZ constants that older versions allowed.
  fix: Pass -fallow-argument-mismatch (and -fallow-invalid-boz) in FFLAGS, or update the project.

- id: fortran-module-version
  match: created by a different version of GNU Fortran
  cause: A Fortran module was compiled by another version of gfortran.
  fix: Rebuild the library with this gfortran, or use the gfortran that built it.

- id: fortify-redefined
  match: 'error: .{1,2}_FORTIFY_SOURCE.{1,2} (?:macro )?redefined'
  cause: >-
    This distribution's compiler already defines _FORTIFY_SOURCE, the build defines it again, and -Werror makes that an
    error.
  fix: Pass -U_FORTIFY_SOURCE before the build's own definition, or drop -Werror.

- id: deprecated-by-newer-library
  match: 'error: ''(?P<name>[^'']+)'' is deprecated(?:: Since OpenSSL|.*\[-Werror[=,](?:-W)?deprecated-declarations\])'
  near: /usr/(?:local/)?include/|Since OpenSSL|/include/python3|/cuda
  cause: A newer version of a system library has deprecated {name}, and -Werror makes that warning an error.
  fix: Update the project, or pass -Wno-error=deprecated-declarations.

- id: torch-api-changed
  match: (?:cannot convert|conversion (?:function )?from) .{1,2}const at::(?:DeprecatedTypeProperties|Type).{1,2} to .{1,2}c10::ScalarType
  cause: The extension passes tensor.type() to AT_DISPATCH, which newer versions of PyTorch no longer accept.
  fix: >-
    Replace .type() with .scalar_type() there, update the extension, or install the older PyTorch that it was written
    for.

- id: standard-too-old
  match:
    - "error: '(?P<name>static_assert|nullptr|constexpr|noexcept|thread_local|decltype|alignas|char16_t)' (?:was not declared|does not name a type)"
    - "error: unknown type name '(?P<name>constexpr|thread_local|concept|consteval|requires)'"
    - "error: '(?P<name>concept|consteval|constinit|requires)' does not name a type"
  cause: The keyword {name} needs a newer language standard than the one that the code is compiled for.
  fix: Raise -std= (CMAKE_CXX_STANDARD), and use a newer compiler if this one lacks that standard.

- id: protoc-mismatch
  match: '\.pb\.(?:h|cc)(?::\d+)+: error: .*(?:google::protobuf|PROTOBUF_|marked ''(?:override|final)''|overriding final)'
  general: true
  cause: >-
    Code that protoc generated does not compile against these protobuf headers, so the two are probably of different
    versions.
  fix: >-
    Use protoc, headers and library of one version and regenerate the code. Look for a second protobuf, often conda's or
    one in /usr/local.

- id: generator-mismatch
  match:
    - This file was generated using the (?P<tool>moc) from
    - '(?P<tool>protoc-gen-[\w-]+|grpc_\w+_plugin): program not found or is not executable'
    - The (?P<tool>grpc) package installed is at version .* but the generated code
    - '\.yy?:[\d.-]+: (?:error: )?invalid directive.*(?P<tool>%define|%code|%empty|%precedence)'
  cause: A code generator ({tool}) is missing, or is of another version than the code or its library needs.
  fix: Install the generator from the same release as the library, put it first on PATH, and regenerate the code.

- id: c23-default
  match: 'error: two or more data types in declaration specifiers'
  then: '\A(?:.*\n){1,3}.*typedef.* bool\b'
  cause: In C23, which GCC 15 compiles by default, bool is a keyword, and this code defines it.
  fix: Pass -std=gnu17 in CFLAGS, or update the project.

- id: nvcc-miscompiles-headers
  match:
    - 'include/c\+\+/[\d.]+/(?P<header>tuple):\d+:\d+: error: mismatched argument pack'
    - '(?P<header>basic_string\.tcc):\d+:\d+: error: cannot call member function .*_M_set_sharable'
    - 'pybind11/(?P<header>cast\.h):\d+:\d+: error: expected template-name before'
  general: true
  cause: >-
    This nvcc rewrites {header} into code that the host compiler rejects. It is a known fault of some pairs of CUDA and
    GCC versions.
  fix: Use a newer CUDA, or an older GCC as the host compiler (-ccbin).

- id: glibc-now-declares-it
  match: 'error: (?:static declaration of|conflicting types for|ambiguating new declaration of|redefinition of) ''(?:[\w ]+ )?(?P<name>gettid|memfd_create|strlcpy|strlcat|getrandom|renameat2|statx|copy_file_range|close_range|closefrom|sched_[gs]etattr|sched_attr|arc4random\w*|reallocarray|pidfd_\w+|mount_attr|fadd|fmul|fsqrt|canonicalize)\b'
  cause: A newer glibc declares {name}, and the code has its own version from before that.
  fix: Update the project or the dependency, rename its own {name}, or build on an older base image.

- id: bundled-code-too-old
  match:
    - '(?P<part>sanitizer)_\w+\.\w+:\d+:\d+: error: (?:size of array ''assertion_failed|static.assert)'
    - Please port (?P<part>gnulib)
    - assignment of read-only member '(?P<part>rapidjson)::GenericStringRef
    - undefined template 'std::(?P<part>char_traits)<unsigned
    - 'invalid conversion from ''const (?P<part>char8_t)\*'''
  cause: The code's use of {part} is older than this compiler, C++ standard or C library, which no longer accepts it.
  fix: Update the project or its bundled copy, or build with an older compiler or base image.

- id: functional-not-included
  match: "error: '(?P<name>function|bind)' (?:is not a member of|in namespace) 'std'"
  unless: did you forget|fixable by adding
  cause: >-
    The code uses std::{name} without including <functional>, which the C++ library of GCC 7 and newer no longer
    includes indirectly.
  fix: Add the include or update the project, or pass `-include functional`.

- id: protoc-no-includes
  match: '(?P<file>google/protobuf/\w+\.proto): File not found'
  cause: protoc does not find {file}, one of protobuf's own files.
  fix: "{Install:libprotobuf-dev}, or keep the include folder of protoc's release beside its bin folder."

- id: python-no-longer-includes
  match: "error: (?:implicit declaration of|call to undeclared) function '(?P<name>close|unlink|read|write|getpid|sleep|usleep|isatty|lseek|ftruncate|dup2?|pipe|access|sysconf|getuid)'"
  near: 'cpython-3(?:1[3-9])|python3\.1[3-9]'
  specific: true
  cause: >-
    The code calls {name} without including <unistd.h>, and this newer Python's headers or compiler no longer let that
    pass.
  fix: Add the include or update the package, or pass `-include unistd.h` in CFLAGS.

- id: c-warning-now-error
  match: 'error: .*\[-W(?P<warning>implicit-int|declaration-missing-parameter-type)\]'
  fallback: true
  cause: The code leaves out a type, as C89 allowed. GCC 14 and clang 16 make that an error, where older compilers only warned.
  fix: Add the type, or pass -std=gnu89 or -Wno-error={warning} in CFLAGS.

- id: compiler-lacks-feature
  match: 'sorry, unimplemented: (?P<feature>.+)'
  cause: 'This GCC does not implement something that the code uses: {feature}.'
  fix: Use a newer GCC, or clang.

- id: linker-crash
  match:
    - 'BFD .*assertion fail'
    - 'BFD .*internal error, aborting'
  near: 'internal error|ld returned|ld terminated|linker command failed'
  cause: The linker itself failed. That is a bug in this version of binutils.
  fix: Use newer binutils, or another linker (-fuse-ld=lld).

- id: python-api-changed
  match:
    - 'error: lvalue required as'
    - 'error: expression is not assignable'
    - "error: invalid conversion from 'const char\\*' to 'char\\*'"
  then: '\A(?:.*\n){1,3}?.*\b(?P<name>Py_(?:TYPE|SIZE|REFCNT)|PyUnicode_AsUTF8\w*)\('
  cause: A newer Python changed {name} in its C API, and this extension is older.
  fix: Install a newer release of the package, or use an older Python.

- id: python-name-of-other-version
  match: 'AttributeError: .(?P<name>np\.\w+). was removed in the NumPy 2'
  cause: The code uses {name}, and NumPy 2 removed it.
  fix: Install a newer release of the package that uses it, or numpy<2.

- id: standard-too-old
  match:
    - 'error: .*not allowed in C\+\+98 mode'
    - 'error: in C\+\+98 .* must be initialized by constructor'
  cause: The code needs C++11, and is compiled as C++98, the default before GCC 6.
  fix: Pass -std=c++11 or later, or use a newer compiler.

- id: std-byte-clash
  match: "error: reference to 'byte' is ambiguous"
  cause: C++17 brought std::byte, which clashes with the code's own byte. GCC 11 and clang 16 and newer default to C++17.
  fix: Compile it with -std=gnu++14, or update the project.
