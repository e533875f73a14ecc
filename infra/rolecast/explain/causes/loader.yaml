- id: glibcxx-not-found
  match:
    - '(?P<library>[^\s:''"]{0,300}libstdc\+\+\.so\.6): version .?(?P<version>(?:GLIBCXX|CXXABI)_[\w.]*\d).? not found'
  cause: >-
    The libstdc++ that was loaded, {library}, lacks {version}: it is older than that of the compiler which built
    the program.
  fix: >-
    Take the older libstdc++ (often conda's) off LD_LIBRARY_PATH or update it (libstdc++6, libstdcxx-ng); or build
    with an older GCC, or with -static-libstdc++.

- id: glibcxx-not-linkable
  match: 'undefined reference to .*@+(?P<version>(?:GLIBCXX|CXXABI)_[\d.]*\d)'
  cause: A library needs {version}, and the libstdc++ that the linker found is older.
  fix: Link with the GCC that built the library, or a newer one.

- id: glibc-not-found
  match:
    - 'version .?GLIBC_(?P<version>[\w.]+).? not found'
    - 'undefined reference to .*@+GLIBC_(?P<version>2[\d.]*\d)'
    - 'Installer requires GLIBC >=(?P<version>[\d.]*\d)'
    - 'nothing provides __glibc >=(?P<version>[\d.]*\d)'
  cause: The program or library was built on a newer system; it needs glibc {version} (GLIBC_{version}), and this one is older.
  fix: Use a newer base image, or build on the oldest system that it must run on. glibc cannot be upgraded alone.

- id: missing-runtime-library
  match:
    - &missing '(?P<file>lib[\w.+-]{1,80}): cannot open shared object file'
  general: true
  cause: The shared library {file} is not installed, or not where the loader looks.
  fix: '{Install:{package}}. If it is there, reinstall it and run ldconfig.'

- id: library-not-found
  match:
    - *missing
    - 'Error loading shared library (?P<file>\S+): No such'
  general: true
  cause: The loader does not find the shared library {file}.
  fix: >-
    Install it, in the version that the program was built with. If it is there, link with an rpath, or add its folder to /etc/ld.so.conf.d and run ldconfig, or to
    LD_LIBRARY_PATH.

- id: damaged-library
  match:
    - '(?P<file>[^\s:]{1,200}\.so[\w.]*): file too short'
    - '(?P<file>[^\s:]{1,200}\.so[\w.]*): invalid ELF header'
  cause: The shared library {file} is damaged, or is not a library at all, such as a Git LFS pointer or a symlink copied as text.
  fix: Install it again, or take its folder off LD_LIBRARY_PATH.

- id: library-mismatch
  match: 'symbol lookup error: (?P<file>\S+): undefined symbol: (?P<symbol>\S+)'
  general: true
  cause: >-
    {file} was built against another version of a shared library than the one that was loaded, which lacks
    {symbol}.
  fix: See with `ldd` which copy is loaded, and take its folder off LD_LIBRARY_PATH or out of ld.so.conf.d.

- id: missing-loader
  match:
    - '(?P<file>[^\s:]{1,200}): cannot execute: required file not found'
    - '(?P<file>[^\s:]{1,200}): (?:\S+: )?bad interpreter'
  cause: >-
    {file} exists, but its interpreter does not: the one on its shebang line, or the loader of another C library
    (musl or glibc).
  fix: Install that interpreter, or install the program again where it is to run.

- id: windows-line-endings
  match:
    - "\\$'\\\\r': command not found"
    - "env: '\\w+\\\\r'"
  cause: A script has Windows line endings (CRLF).
  fix: Convert it with dos2unix, and set core.autocrlf=input in git.

- id: duplicate-openmp
  match: 'OMP: Error #15: Initializing'
  cause: Two OpenMP runtimes, such as libomp and libiomp5, are loaded into one process.
  fix: Link every library against the same one.

- id: musl-not-glibc
  match: ['Error loading shared library ld-linux', 'Error relocating \S+: (?:__\w+|gnu_get_libc_version|\w+64|mallinfo|backtrace\w*): symbol not found']
  specific: true
  cause: The program was built for glibc, and this system has musl, as Alpine does.
  fix: Use a base image with glibc, or a build for musl.

- id: library-of-older-release
  match: '(?P<file>lib(?:ssl|crypto)\.so\.(?:1\.[01][\d.]*|10)|lib(?:tinfo|ncursesw?)\.so\.5|libffi\.so\.[67]|libgfortran\.so\.[34]|libcrypt\.so\.1|libnsl\.so\.1|libpng12\.so\.0|libreadline\.so\.[67]|libidn\.so\.11|libxml2\.so\.2|libmpfr\.so\.4|libicu\w+\.so\.\d+|libboost_\w+\.so\.[\d.]+|libprotobuf\.so\.\d+): cannot open shared object file'
  cause: >-
    The program needs {file}. It was built for another release of the distribution, and this one has another version of
    that library, or none installed.
  fix: >-
    Install a build of the program for this release, or rebuild it. Otherwise install the compatibility package that has
    {file} (such as libtinfo5, ncurses-compat-libs or libxcrypt-compat).

- id: conda-library-missing
  match: '(?P<file>lib(?:ssl|crypto|ffi|icu\w+|boost_\w+|protobuf|readline|tinfo|archive|gfortran|openblas|hdf5\w*|gsl|tiff|jpeg|png\d*|poppler|netcdf|fmt|absl_\w+|iconv|zstd|sqlite3|mamba|nsl)\.so\.[\d.]*\d): cannot open shared object file'
  near: 'conda\d?/|forge\d?/|mamba/'
  specific: true
  cause: >-
    A package in this conda environment needs {file}, and the environment has another version of that library, or none.
    Mixed channels are the usual reason.
  fix: >-
    Use `conda install` to get the version of the library that has this file, or create the environment again from one
    channel.

- id: missing-loader
  match:
    - '^\s*exec /\S+: no such file or directory'
    - 'exec user process caused:? .{0,2}no such file or directory'
    - '/conda\.exe: (?:No such file or directory|not found)'
  cause: >-
    The program exists, but its interpreter does not. It is built for another C library (musl or glibc) or architecture,
    or is a script with a wrong shebang or Windows line endings.
  fix: Check it with `file`. Use a base image with that C library or interpreter, or convert the script with dos2unix.
