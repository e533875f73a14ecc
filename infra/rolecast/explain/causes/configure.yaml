# Configure scripts, CMake, Meson and Ninja.
- id: cmake-too-old
  match: 'CMake (?P<version>[\d.]+) or higher is required'
  cause: The project needs CMake {version}, and an older one comes first on PATH.
  fix: Install a newer CMake, for instance with pip.

- id: cmake-too-new
  match: 'Compatibility with CMake < 3\.5 has been removed'
  cause: CMake 4 refuses a project whose cmake_minimum_required is below 3.5.
  fix: Set CMAKE_POLICY_VERSION_MINIMUM=3.5, or use CMake 3.

- id: cmake-modules-missing
  match:
    - Could not find (?P<module>CMAKE_ROOT)
    - 'Could not find cmake module file: (?P<module>\w+\.cmake)'
  hides: [cmake-no-compiler]
  cause: CMake does not find its own modules ({module}); share/cmake was deleted, or the program copied without it.
  fix: '{Install:cmake-data}, or reinstall the whole of CMake.'

- id: cmake-no-build-tool
  match: 'unable to find a build program corresponding to "(?P<generator>[^"]*)"'
  hides: [cmake-no-compiler]
  cause: CMake's generator is {generator}, and its program is not installed.
  fix: '{Install:make ninja-build}, or choose another generator with CMAKE_GENERATOR.'

- id: cmake-no-compiler
  match:
    - No CMAKE_(?:C|CXX)_COMPILER could be found
    - Could not find (?:the )?compiler (?:set|specified) in (?:the )?environment variable
    - is not a full path (?:and was not found in the PATH|to an existing compiler tool)
    - 'No CMAKE_(?:Fortran|ASM\w*|HIP)_COMPILER could be found'
    - 'CMAKE_(?:C|CXX)_COMPILER not set, after EnableLanguage'
    - 'your (?:C|CXX) compiler: .* was not found'
    - Cannot find appropriate C(?:\+\+)? compiler on this system
  cause: CMake finds no compiler; none is installed, or CC or CXX names one that is absent.
  fix: '{Install:gcc g++} or correct CC and CXX, and delete CMakeCache.txt.'

- id: cmake-package-not-found
  match:
    - 'Could NOT find (?P<name>(?!Threads|OpenMP)\w+)'
    - 'Could not find a (?:package )?configuration file (?:provided by|for package) .{0,1}"(?P<name>[\w.+-]+)'
    - 'By not providing .{0,1}"Find(?P<name>[\w.+-]+)\.cmake'
    - Unable to find the requested (?P<name>Boost) libraries
    - A required library with (?P<name>BLAS|LAPACK) API not found
    - 'Could not find (?P<name>[A-Z]\w+?)_(?:LIBRARY|LIB|INCLUDE_DIR|EXECUTABLE)\w* using the following'
  before: 'CMake Error(?:(?!CMake Warning)[\s\S])*\Z'
  general: true
  lookup: {name: build-dependencies}
  cause: CMake does not find {name}, or not the version that the project needs.
  fix: '{advice}. If it is installed in a folder of its own, add that to CMAKE_PREFIX_PATH.'

- id: pkg-config-package-not-found
  match:
    - "No package '(?P<name>[\\w.+-]+)' found"
    - "Package '(?P<name>[\\w.+-]+)',? (?:required by '[^']*', )?not found"
    - 'Package (?P<name>[\w.+-]+) was not found in the pkg-config search path'
    - 'ERROR: Dependency .{1,2}?(?P<name>\w[\w.+-]*).{1,2} not found'
    - "None of the required '(?P<name>[\\w.+-]+)[^']*' found"
  warning: true
  near: '(?i)\berror\b'
  unless: 'error: .*\n.*\^|Configuring done'
  general: true
  lookup: {name: build-dependencies}
  cause: pkg-config does not find {name}.
  fix: '{advice}. If it is installed in a folder of its own, add that to PKG_CONFIG_PATH.'

- id: missing-pkg-config
  match:
    - The pkg-config script could not be found
    - 'pkg-config (?:binary for machine \S+|command could) not (?:be )?found'
    - Did not find pkg-config by name
    - pkg-config is required
  hides: [pkg-config-package-not-found]
  cause: The build looks for libraries with pkg-config, which is not installed.
  fix: '{Install:pkgconf}, and install the development packages of those libraries.'

- id: cmake-cache-moved
  match:
    - is different than the directory \S+ where CMakeCache
    - Does not match the generator used previously
    - does not match the source .* used to generate cache
  cause: The build folder was configured in another place or with another generator, as when a checkout is mounted or copied.
  fix: Delete the build folder, or run cmake with --fresh.

- id: cmake-old-policy
  match: 'Policy CMP\d+ may not be set to OLD behavior because this version of CMake'
  cause: CMake 4 dropped an old behaviour that the project asks for.
  fix: Use CMake 3 (`pip install 'cmake<4'`), or update the project.

- id: cmake-lacks-feature
  match:
    - 'Policy .{1,2}CMP\d+.{1,2} is not known to this version of CMake'
    - 'Unknown CMake command .{1,2}(?:add_link_options|target_link_(?:options|directories)|FetchContent_MakeAvailable|cmake_path|add_compile_definitions|target_precompile_headers|block)\b'
    - "_STANDARD is set to invalid value '\\d+'"
    - 'Unknown argument -[SB]\b'
    - 'Unrecognized .{1,2}version.{1,2} field'
    - 'CMake does not know the compile flags to use to enable it'
  cause: CMake is too old for a command, policy or language standard that the project uses.
  fix: Install a newer CMake, for instance with pip, and put it first on PATH.

- id: cmake-pip-wrapper
  match: "No module named '(?P<module>cmake|ninja)'"
  specific: true
  cause: The {module} on PATH is pip's wrapper script, and its module is hidden, as it is by pip's build isolation.
  fix: Uninstall pip's {module} and install the distribution's, or build with --no-build-isolation.

- id: cmake-no-module-scanner
  match: 'CMAKE_CXX_COMPILER_CLANG_SCAN_DEPS-NOTFOUND'
  cause: CMake scans C++20 sources for modules with clang-scan-deps, which is not installed.
  fix: '{Install:clang-tools-{llvm}}, or set CMAKE_CXX_SCAN_FOR_MODULES=OFF.'

- id: cmake-imported-file-missing
  match: 'The imported target .{1,2}?(?P<target>\w[\w:+-]*).{1,2} references the file'
  cause: An installed package's CMake files name a file of {target} that is not installed; distributions split it into several packages.
  fix: Install the package that has the file named below that line (`apt-file search`), or reinstall the library.

- id: compiler-does-not-work
  match:
    - is not able to compile a simple test program
    - compiler cannot create executables
    - 'cannot run C(?:\+\+)? compiled programs'
    - 'ERROR: Compiler \S+ can ?not compile programs'
    - 'C(?:\+\+)? preprocessor .* fails sanity check'
    - 'Broken toolchain: cannot link a simple C'
  fallback: true
  cause: >-
    The compiler cannot build or run a trivial program. Its C library or linker is missing, or CC, CFLAGS or LDFLAGS is
    wrong.
  fix: >-
    Read the compiler's own error in config.log or CMake's output. Correct those variables, or
    {install:build-essential}.

- id: configure-lacks-dependency
  match:
    - 'configure: error: (?P<message>.*(?:not found|[Cc]annot find|[Cc]ould not find|[Cc]an''t find|[Uu]nable to find|is required|are required|missing|not installed|not available|[Pp]lease install|too old|requires?\b|[Nn]o (?:suitable|usable|acceptable|working)|must be installed|[Yy]ou need|not met|[Ff]ailed to find|[Cc]ouldn''t find).*)'
    - 'ERROR: (?P<message>(?:Program|C\S* (?:shared or static )?library|C\S* header) .* not found.*)'
  unless: 'sources \(|install-sh'
  fallback: true
  cause: 'The configure step lacks a tool or library, or the version that it needs: {message}'
  fix: >-
    Install it with its development package (-dev with apt, -devel with dnf). config.log or meson-log.txt shows what was
    tried.

- id: cmake-library-not-found
  match: The following variables are used in this project, but they are set to NOTFOUND
  then: '^\s*(?P<name>\w+_\w+)\b(?: \(ADVANCED\))?$'
  general: true
  cause: CMake did not find the library or header for {name}.
  fix: >-
    Install that library's development package, or set {name} or CMAKE_PREFIX_PATH, and delete CMakeCache.txt. For a
    CUDA library that the toolkit has dropped, use a newer CMake.

- id: cmake-no-threads
  match: '^\s*Could NOT find Threads \(missing'
  unless: ^-- Could NOT find Threads
  cause: >-
    CMake's test for pthreads did not compile, which usually means that the compiler's flags or C library are broken.
  fix: >-
    Read the test's error in CMakeFiles/CMakeConfigureLog.yaml, and correct CFLAGS. If the C library is missing,
    {install:libc6-dev}.

- id: build-tool-too-old
  match:
    - '(?P<tool>Meson) version is [\d.]+ but project requires'
    - '(?P<tool>ninja) version \([\d.]+\) incompatible with build file'
    - 'multiple outputs aren''t \(yet\?\) supported by (?P<tool>depslog)'
    - 'Could not detect (?P<tool>Ninja) v[\d.]+ or newer'
    - '(?P<tool>Autoconf) version [\d.]+ or higher is required'
    - 'require (?P<tool>Automake) [\d.]+, but have'
    - 'Could NOT find (?P<tool>BISON|SWIG|FLEX): Found unsuitable version'
    - 'require (?P<tool>bison) [\d.]+, but have'
  cause: A build tool ({tool}) is missing or too old for this project.
  fix: Install a newer version, with pip for Meson and Ninja or from conda-forge, and put it first on PATH.

- id: autoconf-macro-missing
  match:
    - 'possibly undefined macro: (?:AC_PROG_LIBTOOL|LT_\w+|AM_\w+|PKG_\w+|AC_MSG_ERROR|AC_DEFINE|AX_\w+)'
    - Libtool library used but .LIBTOOL. is undefined
    - 'line \d+: .(?:\s*)(?:PKG_CHECK_MODULES|PKG_PROG_PKG_CONFIG|LT_INIT|LT_PREREQ|AX_\w+|AM_INIT_AUTOMAKE)\('
    - '(?:AC_PROG_LIBTOOL|LT_INIT|PKG_PROG_PKG_CONFIG|AX_\w+): command not found'
  cause: autoconf lacks the macros of libtool, pkg-config or the Autoconf Archive.
  fix: '{Install:libtool pkgconf automake autoconf-archive}, and then `autoreconf -fi`.'

- id: autoconf-unknown-processor
  match: cannot guess build type; you must specify one
  cause: The project's config.guess is older than this processor architecture.
  fix: Run `autoreconf -fi`, or pass --build=aarch64-unknown-linux-gnu (or this machine's triple).

- id: cmake-wrong-version-found
  match:
    - 'Could NOT find (?P<name>\w+): Found unsuitable version .{1,2}?(?P<found>\d[\w.-]*)'
    - 'Found unsuitable (?P<name>Qt) version .{1,2}?(?P<found>\d[\w.-]*)'
  unless: '^-- Could NOT find \w+: Found unsuitable'
  specific: true
  cause: CMake found {name} {found}, which is not the version that the project or one of its dependencies needs.
  fix: >-
    Install the version that the message asks for, point CMake at it ({name}_ROOT or CMAKE_PREFIX_PATH), and delete
    CMakeCache.txt.

- id: cmake-lacks-feature
  match: include could not find (?:load|requested) file
  then: '\A:\s+(?P<module>Find\w+|FetchContent|Check(?:IPOSupported|LinkerFlag|CompilerFlag|PIESupported|Source\w+)|GoogleTest)$'
  cause: CMake has no module {module}. If that is one of CMake's own, this CMake is too old.
  fix: Install a newer CMake, for instance with pip, and put it first on PATH.

- id: cmake-lacks-feature
  match:
    - '(?P<command>list|file|string) does not recognize sub-command'
    - '(?P<command>install|find_package|target_\w+) (?:given|called with) \w+ argument'
    - 'required internal CMake variable not set.*(?P<command>CMAKE_CUDA\d+_\w+)'
    - Unknown argument (?P<command>--preset|--install|--fresh|--parallel)
  near: /_deps/|third[_-]?party|-packages/|--preset|CUDA
  fallback: true
  cause: >-
    CMake does not understand this use of {command}, so it is probably older than the project or a dependency needs.
  fix: Install a newer CMake, for instance with pip, and put it first on PATH.

- id: library-path-gone
  match:
    - 'No rule to make target ''(?P<file>/(?:usr|opt|lib)\S+\.(?:so[\d.]*|a))'''
    - 'ninja: error: ''(?P<file>/(?:usr|opt|lib)\S+\.(?:so[\d.]*|a))'', needed by'
    - '(?:cc|\+\+): error: (?P<file>/(?:usr|opt|lib)\S+\.(?:so[\d.]*|a)): No such file'
    - 'error: no such file or directory: ''(?P<file>/(?:usr|opt|lib)\S+\.(?:so[\d.]*|a))'''
  cause: >-
    The build links {file}, which does not exist. Its development package is missing, or CMake's cache or a prebuilt
    package names a path of another system.
  fix: >-
    Install the package that has it, and delete the build folder. If an installed package's CMake files name that path,
    rebuild or replace that package.

- id: cmake-no-numpy
  match: '^\s*Could NOT find Python\w* \(missing: (?:Python\d?_NumPy_INCLUDE_DIRS|NumPy)'
  specific: true
  cause: CMake found Python, but not NumPy's headers in it.
  fix: Install numpy into that Python, and name the right one with -DPython3_EXECUTABLE (or -DPython_EXECUTABLE).

- id: cmake-cached-tool-gone
  match: '''(?P<tool>\S*(?:ninja|make))'' ''(?:--version|-C)'''
  then: 'failed with:\s+[Nn]o such file or directory'
  hides: [cmake-no-compiler]
  cause: >-
    CMake runs {tool}, which does not exist. Its cache often keeps the path from an earlier build, such as one in pip's
    temporary build environment.
  fix: Delete the build folder, or build with --no-build-isolation. If the tool is not installed, {install:ninja-build make}.

- id: cmake-tool-not-found
  match:
    - '(?P<name>\w+)-NOTFOUND: (?:[Cc]ommand )?not found'
    - '(?P<name>\w+)-NOTFOUND: (?:No such file|program not found)'
    - '(?P<name>\w+)-NOTFOUND'', needed by'
  general: true
  cause: CMake did not find the program or file for {name}, and the build uses it all the same.
  fix: Install it or name it with -D{name}=PATH, and delete CMakeCache.txt.

- id: cmake-download-failed
  match:
    - Each download failed
    - 'error: downloading ''\S+'' failed'
    - 'Failed to clone repository: '
  general: true
  cause: CMake cannot fetch a dependency. The build has no network, a proxy blocks it, or the address is gone.
  fix: >-
    Check the address and https_proxy. Update the dependency, or give CMake a local copy (FETCHCONTENT_SOURCE_DIR_NAME).

- id: cmake-without-https
  match: 'Protocol .{0,2}https.{0,2} not supported or disabled in libcurl'
  hides: [cmake-download-failed]
  cause: This CMake or curl was built without TLS, so it cannot download over HTTPS.
  fix: Install a release build, or build it again with OpenSSL's headers (for CMake, `./bootstrap --system-curl`).

- id: cmake-dependency-target-missing
  match: 'but the target was not found|links to target .{1,2}\w+::'
  near: '(?P<target>(?P<library>CUDA|Boost|MPI|OpenMP|Python3?|absl|[Pp]rotobuf|gRPC|GTest|Qt[56]|hip|roc|MKL|TBB|OpenSSL|ZLIB|zstd|CURL|LibXml2|Eigen3|OpenGL|HDF5|hdf5|Terminfo|LibEdit)::\w+)'
  lines: 4
  general: true
  cause: >-
    CMake has no target {target}. That part of {library} is not installed, or the version of {library} or of CMake in use
    does not define it.
  fix: Install that part's development package or the version of {library} that the project names, or use a newer CMake.

- id: cmake-module-removed
  match: 'Could not find a package configuration file provided by .{1,2}(?P<name>boost_system)\b'
  specific: true
  hides: [cmake-package-not-found]
  cause: CMake does not find {name}. Boost 1.89 dropped that library, and an older Boost ships it in a package of its own.
  fix: With Boost 1.89 or newer, remove `system` from the components of find_package. Otherwise {install:libboost-all-dev}.

- id: configure-lacks-dependency
  match: 'CMake Error at .*\((?:message|MESSAGE)\):'
  then: '\A\s+(?!Could NOT)(?P<message>.*(?:not (?:be |been )?found|[Cc]an ?not find|[Cc]ould(?: not|n''t) (?:find|locate)|[Cc]an''t find|(?:[Uu]nable|[Ff]ailed) to (?:find|locate)|[Dd]id not find|not installed|[Pp]lease install|too old|or (?:newer|later|higher|greater|above)|at least (?:version \d|\d+\.\d)|is required to|\bNo .* found|(?:[Uu]nsupported|[Ii]nsufficient) (?:compiler|gcc|GCC|CUDA|version)).*)'
  unless: '(?i)\(message\):\s+.*(?:\bsources?\b|version string|\btarget\b|\bdata\b|\btests?\b|\.(?:cpp|cc|txt|in)\b)'
  lines: 3
  fallback: true
  cause: 'The configure step lacks a tool or library, or the version that it needs: {message}'
  fix: >-
    Install it with its development package (-dev with apt, -devel with dnf), or add its folder to CMAKE_PREFIX_PATH, and
    delete CMakeCache.txt.

- id: ninja-clock
  match:
    - "manifest 'build\\.ninja' still dirty after"
    - newly created file is older than distributed files
    - 'ERROR: Clock skew detected'
  cause: Some source or build files have a modification time in the future, so the build never sees them as up to date.
  fix: Correct the clock, or reset the times with `find . -exec touch {{}} +`, and delete the build folder.

- id: make-jobserver
  match: "invalid --jobserver-(?:auth|fds) string '?fifo:"
  cause: GNU make 4.4 started an older make, which does not know its kind of job server.
  fix: Keep one make on PATH, or pass --jobserver-style=pipe to the newer one.

- id: missing-perl-module
  match: 'Can''t locate (?P<module>[\w/]+\.pm) in @INC'
  cause: Perl lacks the module {module}. Small images have only a part of Perl's standard library.
  fix: '{Install:perl}. For any other module, `apt-file search {module}` or `dnf provides ''*/{module}''` names the package.'

- id: cmake-include-path-gone
  match: 'Imported target .{1,2}?(?P<target>\w[\w:+-]*).{1,2} includes non-existent path'
  cause: >-
    The CMake files of {target} name an include folder that does not exist. A development package is missing, or the
    package was built on another system.
  fix: Install the package that has the folder named below that line, or rebuild or replace the package of {target}.

- id: cmake-unknown-compiler
  match: 'known features for (?:C|CXX|CUDA) compiler'
  cause: CMake does not know this compiler's features. The compiler is too new or too old for this CMake, or does not run.
  fix: Use a newer CMake, check CC and CXX, and delete CMakeCache.txt.

- id: cmake-target-as-library
  match: '(?:cannot find|unable to find library) -l(?P<target>[\w+-]+::[\w+-]+|\w+-NOTFOUND)'
  cause: CMake passed {target} to the linker as a library's name, because it did not find that package or library.
  fix: Install its development package and see that find_package finds it (CMAKE_PREFIX_PATH), and delete CMakeCache.txt.

- id: stale-dependency-files
  match: 'No rule to make target .(?P<file>/(?:usr|opt)/\S+\.h(?:pp)?)'', needed by'
  cause: The build folder remembers {file}, which is gone. The compiler or a library changed since the last build.
  fix: Delete the build folder, or run `make clean`.

- id: cmake-package-missing
  match:
    - '^\s*Could NOT find (?P<name>(?!Threads|OpenMP)\w+)'
    - '^\s*Could not find a package configuration file provided by .{0,1}"(?P<name>[\w.+-]+)'
  unless: 'CMake Warning|^-- Could NOT|Configuring done'
  lines: 20
  lookup: {name: build-dependencies}
  fallback: true
  cause: CMake does not find {name}, or not the version that the project needs.
  fix: '{advice}. If it is installed in a folder of its own, add that to CMAKE_PREFIX_PATH.'

- id: meson-not-usable
  match: 'meson-python: error: (?:Could not find meson version|meson executable .* not found|Could not find the specified meson)'
  cause: meson-python finds no Meson that runs. It is not installed, or the project's own copy, as NumPy has, is an empty submodule.
  fix: Run `git submodule update --init` in a checkout. With --no-build-isolation, install meson and ninja first.
