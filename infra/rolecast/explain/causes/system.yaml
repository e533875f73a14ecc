- id: git-dubious-ownership
  match:
    - "detected dubious ownership in repository at '(?P<folder>[^']*)'"
    - "unsafe repository \\('(?P<folder>[^']*)' is owned by someone else"
  cause: git refuses {folder} for dubious ownership; the checkout belongs to another user, as a mounted one does.
  fix: Run `git config --system --add safe.directory {folder}` (or '*'), or run as the checkout's owner.

- id: git-no-https
  match:
    - "'remote-https?' is not a git command"
    - "[Uu]nable to find remote helper for 'https?'"
  cause: git lacks its helper git-remote-https, so it cannot fetch over HTTPS.
  fix: Reinstall git; one built from source needs libcurl's headers first.

- id: disk-full
  match:
    - No space left on device
    - Disk quota exceeded
    - You don't have enough free space in
    - 'more space (?:needed )?on the \S+ filesystem'
    - 'needs \d+\w+ on the \S+ filesystem'
    - no space left on device
  hides: [apt-unmet-dependencies, apt-dependency-absent, dpkg-script-failed, apt-invalid-signature]
  cause: The disk is full, or a small tmpfs such as /tmp or /dev/shm is.
  fix: Free some space, point TMPDIR and the build's output at a larger disk, or raise --shm-size.

- id: temporary-folder
  match:
    - 'unable to make temporary file'
    - '[Cc]annot create temporary file in'
    - No usable temporary directory found
    - Couldn't create temporary file /tmp/apt
  cause: The folder for temporary files, TMPDIR or /tmp, is missing or not writable.
  fix: Create it with mode 1777, or correct TMPDIR.

- id: process-limit
  match:
    - Too many open files
    - '(?:fork|posix_spawn|pthread_create)\w*(?: failed)?: (?:retry: )?Resource temporarily unavailable'
  cause: The build reached a limit on open files or processes.
  fix: Run fewer jobs, or raise the container's `--ulimit nofile` or `--pids-limit`.

- id: locale-not-installed
  match:
    - 'locale::facet::_S_create_c_locale name not valid'
    - 'locale\.Error: unsupported locale setting'
  cause: LANG or LC_ALL names a locale that is not installed.
  fix: Use C.UTF-8, or {install:locales} and generate the locale (locale-gen or localedef).

- id: locale-not-utf8
  match: "Error: 'ascii' codec can't (?:en|de)code"
  cause: The locale is not UTF-8, so Python reads and writes text as ASCII.
  fix: Set LANG=C.UTF-8, and unset LC_ALL.

- id: untrusted-certificate
  match:
    - CERTIFICATE_VERIFY_FAILED
    - server (?:certificate )?verification failed
    - 'SSL certificate problem: '
    - 'x509: certificate signed by unknown authority'
    - error setting certificate (?:file|verify locations)
    - Problem with the SSL CA cert
    - 'ERROR: (?:cannot verify \S+ certificate|The certificate of \S+ is not trusted)'
    - 'x509: certificate has expired'
    - unable to get local issuer certificate
    - Could not find a suitable TLS CA certificate bundle
  cause: A server's certificate is not trusted; the CA certificates are missing, or a proxy signs with its own.
  fix: '{Install:ca-certificates}, and add the proxy''s certificate (update-ca-certificates or update-ca-trust, SSL_CERT_FILE).'

- id: ccache-not-writable
  match: 'ccache: error: .*(?:Permission denied|Read-only file system|Failed to create)'
  cause: ccache cannot write to its cache; HOME or CCACHE_DIR belongs to another user.
  fix: Set CCACHE_DIR to a folder that this user can write to.

- id: submodule-missing
  match:
    - "Did you run 'git submodule update"
    - '[Pp]lease run .?git submodule update'
    - 'Could not find any of CMakeLists\.txt, Makefile, setup\.py'
  cause: The checkout lacks its git submodules.
  fix: Run `git submodule update --init --recursive`.

- id: seccomp-too-old
  match:
    - "RuntimeError: can't start new thread"
    - getaddrinfo\(\) thread failed to start
    - Problem executing scripts APT::Update::Post-Invoke 'rm -f
    - 'pthread_create failed.*(?:Operation not permitted|EPERM)'
    - 'Failed to start thread .*EPERM'
  cause: >-
    A thread or process cannot be started. Usually Docker or libseccomp on the host is too old for the image's glibc
    (2.34 or newer) and blocks clone3; otherwise a limit on processes was reached.
  fix: Update Docker (20.10.10 or newer), runc and libseccomp, or use an older base image. Also check `--pids-limit`.

- id: shell-is-not-bash
  match:
    - '\bsh: \d+: (?P<feature>source|\[\[|pushd|shopt): not found'
    - 'set: Illegal option (?P<feature>-o pipefail)'
  cause: The command uses {feature}, a feature of bash, and runs in /bin/sh, which is dash here.
  fix: 'Run it with bash (`executable: /bin/bash` in a role, SHELL in a Dockerfile), or write `.` for `source`.'

- id: no-systemd
  match: System has not been booted with systemd
  cause: The step starts or asks for a service, and no systemd runs in a container.
  fix: Skip that step in an image, and start the program itself when the container runs.

- id: noexec-mount
  match: failed to map segment from shared object
  cause: The library lies on a file system that is mounted noexec, often /tmp, or memory ran out.
  fix: Point TMPDIR or the installation at a file system that allows execution, or raise the memory limit.

- id: missing-program
  match:
    - '(?:^|: )(?P<file>[\w./+-]{1,100}): command not found$'
    - '\d: (?P<file>[\w./+-]{1,100}): not found$'
    - "(?:make(?:\\[\\d+\\])?|env): '?(?P<file>[\\w./+-]+)'?: No such file or directory"
    - "command '(?P<file>[^']+)' failed: No such file"
    - "unable to execute '(?P<file>[^']+)': No such file"
    - "No such file or directory: '(?P<file>[\\w+-]+|/usr/bin/[\\w+-]+)'"
    - "Cannot find command '(?P<file>\\w+)'"
    - "Can't exec .{1,2}?(?P<file>\\w+).{1,2}: No such file"
    - 'Failed to find required executable .{1,2}?(?P<file>[\w+-]+)'
    - 'exec: .{1,2}?(?P<file>[\w+-]+).{1,2}: executable file not found'
    - '(?P<file>CMake) must be installed to build'
    - '(?P<file>[\w+-]+): Command not found'
    - '[Ff]ailed to execute:? ''?(?P<file>[\w+-]+)''?:? No such file'
    - '[Cc]ould not find (?P<file>git|patchelf|swig) (?:for clone|executable|in PATH)'
    - 'Cannot find required utility .(?P<file>\w+).'
    - Bad (?P<file>git) executable
    - 'sh: (?:(?:line )?\d+: )?(?P<file>/usr/(?:local/)?bin/[\w+.-]+): No such file'
    - 'tar \(child\): (?P<file>\w+): Cannot exec: No such file'
    - 'Cannot run program .{1,2}?(?P<file>\w[\w+-]*).{1,2}(?: \(in directory [^)]*\))?: error=2,'
    - 'Could not find .(?P<file>protoc).\. If'
    - 'Unable to find (?P<file>libclang): '
    - 'is .(?P<file>[\w-]+). not installed\?'
    - '(?:^|sh: |sudo: )(?P<file>[\w+-]{2,40}): not found$'
    - 'zsh: command not found: (?P<file>[\w+-]+)'
    - "^Command '(?P<file>[\\w+-]+)' not found"
    - "The program '(?P<file>[\\w+-]+)' is currently not installed"
    - "env: can't execute '(?P<file>[\\w+-]+)': No such file"
    - '(?:xargs|nice|timeout|exec|ccache): (?P<file>[\w+-]+): No such file'
    - "Error: \\[Errno 2\\] No such file or directory: (?:b'|'/sbin/)(?P<file>[\\w+-]+)'"
    - 'Error: (?:Cannot|Could not) find .{0,2}?(?P<file>CMake|cmake|ninja).{0,2} executable'
    - 'Problem with the (?P<file>CMake) installation'
    - 'Error: (?P<file>llvm-config) failed executing'
  # No package provides a program in the project's own folders.
  unless: '(?:^|: )(?!/usr/|/s?bin/)[\w.+-]*/\S+: (?:[Cc]ommand )?not found'
  general: true
  cause: The program {file} is not installed, or not on PATH.
  fix: '{Install:{package}}.'

- id: shared-memory-full
  match:
    - 'insufficient shared memory \(shm\)'
    - 'out of shared memory\. Please try to raise'
    - Error while creating shared memory segment /dev/shm
    - unable to write to file </torch_
  specific: true
  cause: The container's /dev/shm is too small; Docker's default is 64 MB.
  fix: Run with a larger --shm-size, or with --ipc=host.

- id: process-killed
  match:
    - 'exit code: 137'
    - 'returned a non-zero code: 137'
    - '^\S*(?:ba)?sh: line \d+: +\d+ Killed'
    - '(?:^|: (?:\S )*|\.\.\. ?)Killed$'
    - 'ResourceExhausted: .*cannot allocate memory'
    - 'sh: line \d+: +\d+ +Killed|: line \d+: +\d+ Killed'
    - oom[-_]kill event|OOMKilled
    - 'died with <Signals\.SIGKILL'
  fallback: true
  cause: The process was killed, nearly always because the machine or container ran out of memory.
  fix: Give it more memory, or run fewer jobs (MAX_JOBS, -j). For pip, pass --no-cache-dir.

- id: emulator-crash
  match: 'qemu: uncaught target signal (?:11|4|6)'
  hides: [dpkg-script-failed, compiler-crash, illegal-instruction]
  cause: A program crashed under QEMU, which emulates another architecture here. An old QEMU is the usual reason.
  fix: Update the host's QEMU and its binfmt handlers, or build on a machine of the image's own architecture.

- id: tool-not-on-path
  match: '(?:^|: )(?P<tool>conda|mamba|micromamba|bazel|bazelisk|uv|poetry|pyenv|rustup|nvidia-smi|cython|pytest|pipenv|virtualenv|tox|pipx|pixi|hipcc): (?:command )?not found'
  cause: "{tool} is not installed, or its folder is not on PATH. A build's shell reads neither .bashrc nor the profile."
  fix: Install it, and add its folder to the image's PATH (ENV) or call it by its full path.

- id: submodule-missing
  match: 'does not contain a CMakeLists\.txt file'
  before: '(?:third[_-]?party|3rdparty|extern(?:al)?|deps|dependencies|submodules|vendor)/\S+\s*\Z'
  cause: The folder of a dependency is empty, so the checkout probably lacks its git submodules.
  fix: Run `git submodule update --init --recursive`.

- id: storage-error
  match: ['(?:[Ee]rror|ERROR).*Input/output error', '(?:[Ee]rror|ERROR).*Stale file handle']
  cause: The file system failed to read or write, as network and shared folders do.
  fix: Build on a local disk (for Bazel, --output_user_root), and check the disk's health and quota.

- id: not-writable
  match:
    - 'cannot create (?:directory|regular file) .?(?P<path>/(?:usr|opt|etc|var|root|nonexistent|\.\w+)\b[^''":\s]*)'
    - 'could not create .?(?P<path>/(?:usr|opt|etc|var|root|nonexistent|\.\w+)\b[^''":\s]*)'
    - 'PermissionError: \[Errno 13\] Permission denied: .?(?P<path>/(?:usr|opt|etc|var|root|nonexistent|\.\w+)\b[^''":\s]*)'
    - 'file (?:cannot create directory:|INSTALL cannot (?:copy file .* to|make directory)) .?(?P<path>/(?:usr|opt|etc|var)\b[^''":\s]*)'
    - '\[Errno 30\] Read-only file system: .?(?P<path>/[^''":\s]*)'
    - '\[Errno 13\] Permission denied: .?(?P<path>/home/[\w.-]+/\.(?:cache|local|conda|config)[^''":\s]*)'
  near: Permission denied|Read-only|administrative\s+privileges
  fallback: true
  cause: >-
    This user may not write to {path}. If that lies under the home folder, HOME is unset or belongs to another user.
  fix: Run the step as root or choose a prefix that this user owns, and set HOME to a writable folder.

- id: uid-without-name
  match:
    - 'getpwuid\(\): uid not found'
    - No user exists for uid
    - No username set in the environment
  cause: This uid has no entry in /etc/passwd, and the program wants a user name.
  fix: Set USER and HOME (`docker run -e USER=dev -e HOME=/tmp`), or add the user to /etc/passwd.

- id: mpi-as-root
  match: has detected an attempt to run as root
  cause: Open MPI refuses to run as root.
  fix: Run as another user, or pass --allow-run-as-root.

- id: named-compiler-missing
  match:
    - '(?:command|unable to execute) ''(?P<tool>(?:\S*/)?(?:gcc|g\+\+|clang|clang\+\+|gfortran)-[\d.]+)''(?: failed)?: No such file'
    - 'No such file or directory: ''(?P<tool>(?:\S*/)?(?:gcc|g\+\+|clang|clang\+\+|gfortran)-[\d.]+)'''
    - '(?:^|: )(?P<tool>(?:\S*/)?(?:gcc|g\+\+|clang|clang\+\+|gfortran)-[\d.]+): (?:[Cc]ommand )?not found'
    - '(?:^|: )(?P<tool>(?:\S*/)?(?:gcc|g\+\+|clang|clang\+\+|gfortran)-[\d.]+): No such file'
  cause: The build runs {tool}, and that version of the compiler is not installed.
  fix: Install that version, or set CC and CXX to a compiler that the image has.

- id: command-too-long
  match: Argument list too long
  specific: true
  cause: A command line or the environment is longer than the kernel allows.
  fix: >-
    Use response files (CMAKE_NINJA_FORCE_RESPONSE_FILE, Bazel's --features=compiler_param_file), or build in a folder
    with a shorter path.

- id: not-executable
  match: '(?:sh|make(?:\[\d+\])?|execvp): (?:(?:line )?\d+: )?(?P<file>[^\s:]*/[^\s:]+): Permission denied$'
  cause: >-
    {file} cannot be run or written by this user. It lacks the execute bit, belongs to another user, or lies on a noexec
    mount.
  fix: Run `chmod +x` on it (COPY --chmod, or mode in a role), and check its owner and mount.

- id: uid-taken
  match: ['useradd: UID (?P<id>\d+) is not unique', 'groupadd: GID .(?P<id>\d+). already exists']
  cause: The base image already has a user or group with the id {id}, as Ubuntu 24.04 has "ubuntu".
  fix: Use that user, delete it first, or choose another id.

- id: git-too-old
  match:
    - "git: '(?P<feature>sparse-checkout|switch|restore|worktree)' is not a git command"
    - 'Unknown option: (?P<feature>-C)$'
    - unknown option .(?P<feature>filter=blob:none|shallow-submodules|recurse-submodules)
  cause: This git is too old for {feature}.
  fix: Install a newer git, from a newer base image or from conda-forge.

- id: submodule-missing
  match:
    - 'The source directory .{1,2}\S*/(?:third[_-]?party|3rd[_-]?party|extern(?:al)?s?|deps|(?:sub)?modules|vendor|contrib)/\S+ does not appear to contain CMakeLists'
    - 'No rule to make target .(?:\S*/)?(?:third[_-]?party|3rd[_-]?party|submodules)/\S+\.(?:c|cc|cpp|h|hpp)'''
    - 'error: ''?(?:\.\./)*(?:3rd[_-]?party|thirdparty|submodules)/\S+?(?:'' file not found|: No such file)'
    - '(?:ERROR|[Ee]rror).*submodules? (?:(?:is |are |was |were )?(?:not (?:initiali[sz]ed|checked out|found)|missing)|update --init)'
  unless: bazel-out/
  cause: A dependency's files are missing from the source tree, so the checkout probably lacks its git submodules.
  fix: Run `git submodule update --init --recursive`. A source archive from a git host has no submodules, so clone instead.

- id: submodule-missing
  match:
    - 'Cannot find source file:'
    - add_subdirectory given source
  then: '\A\s+.?(?:\S*/)?(?:third[_-]?party|3rd[_-]?party|extern(?:al)?s?|deps|submodules|vendor)/'
  cause: A dependency's files are missing from the source tree, so the checkout probably lacks its git submodules.
  fix: Run `git submodule update --init --recursive`.

- id: missing-program
  match: 'execvp\((?P<file>git|patch|unzip|zip|make|cmake|perl|python3?|bash|tar|xz|curl|wget|m4), [^)]*\)"?: No such file'
  specific: true
  cause: The program {file} is not installed, or not on PATH.
  fix: '{Install:{package}}.'

- id: script-needs-bash
  match:
    - '\.sh: (?:\S+: )?Syntax error: .{1,2}\(.{1,2} unexpected'
    - '\d: (?:\S+: )?Syntax error: (?:.{1,2}\(.{1,2}|redirection) unexpected'
    - '\d: (?:\S+: )?Bad substitution'
    - '\.sh: \d+: (?:\S+: )?(?:\[\[|source|pushd|declare|function): not found'
  fallback: true
  cause: The script probably uses bash's syntax and runs in /bin/sh, which is dash here. A program for another architecture can fail so too.
  fix: Run it with bash (SHELL in a Dockerfile, SHELL=/bin/bash for make).

- id: engine-not-reachable
  match:
    - Cannot connect to the Docker daemon
    - permission denied while trying to connect to the [Dd]ocker
  cause: The Docker daemon is not running, or this user may not use its socket.
  fix: Start the daemon or correct DOCKER_HOST, and add the user to the group docker.

- id: builder-too-old
  match:
    - 'the (?P<feature>--\w+) option requires BuildKit'
    - '[Uu]nknown flag: (?P<feature>mount|link|chmod|from|platform|checksum|parents)$'
  cause: The Dockerfile uses {feature}, which this builder is too old for.
  fix: Build with BuildKit (`docker buildx build`, DOCKER_BUILDKIT=1), from a current Docker.

- id: owner-not-mapped
  match:
    - potentially insufficient UIDs or GIDs available in user namespace
    - 'tar: .*Cannot change ownership to uid \d+'
  cause: A file's owner cannot be set here. The engine is rootless and does not map that id, or the file system has no owners.
  fix: Unpack with `tar --no-same-owner`, or give the user a larger range in /etc/subuid and /etc/subgid.

- id: no-symbolic-links
  match:
    - 'failed to create symbolic link.*(?:Operation not supported|Protocol error|Function not implemented)'
    - 'cmake_symlink_library: System Error: (?:Operation not supported|Protocol error|Function not implemented)'
  cause: The build folder is on a file system without symbolic links, such as a shared folder of Windows or a virtual machine.
  fix: Build in a folder on a Linux file system.

- id: missing-time-zones
  match:
    - 'ZoneInfoNotFoundError: '
    - "No such file or directory: '/(?:usr/share/zoneinfo|etc/localtime)"
  cause: The image has no time zone data, or lacks that zone.
  fix: '{Install:tzdata}. Old zone names are in tzdata-legacy on Debian 13 and Ubuntu 24.04.'

- id: named-compiler-missing
  match:
    - '(?:sh|make(?:\[\d+\])?): (?:(?:line )?\d+: )?(?P<tool>\S*/bin/(?:gcc|g\+\+|clang|clang\+\+|cc|c\+\+)): No such file'
  unless: ': /usr/bin/'
  cause: The build runs {tool}, and there is no compiler at that path.
  fix: Install it there, or set CC and CXX (or the build's own setting) to a compiler that the image has.

- id: out-of-memory
  match:
    - '^\s*MemoryError$'
    - '\[Errno 12\] Cannot allocate memory'
    - '(?:fork|vfork|posix_spawn): Cannot allocate memory'
  fallback: true
  cause: The machine or container ran out of memory.
  fix: Give it more memory, or run fewer jobs (MAX_JOBS, -j). For pip, pass --no-cache-dir.

- id: git-history-missing
  match:
    - 'fatal: No names found, cannot describe anything'
    - 'fatal: No tags can describe'
    - 'fatal: [Nn]ot a git repository'
  then: 'CalledProcessError: Command .{1,4}git|CMake Error.*(?:[Gg]it|[Vv]ersion)'
  lines: 25
  fallback: true
  cause: The build takes its version from git, and the source has no .git folder, or is a shallow clone without tags.
  fix: Build from a full clone (`git fetch --unshallow --tags`), and keep .git out of .dockerignore.

- id: git-file-transport
  match: "transport 'file' not allowed"
  cause: Since 2.38.1, git refuses submodules at local paths.
  fix: Pass `-c protocol.file.allow=always` if you trust them.

- id: kernel-too-old
  match: 'FATAL: kernel too old'
  cause: The host's kernel is older than the image's glibc supports.
  fix: Update the host, or use an older base image.

- id: page-size
  match:
    - ELF load command (?:address/offset|alignment) not (?:properly |page-)aligned
    - Unsupported system page size
  cause: The library was built for smaller memory pages than this kernel has, as on ARM servers, or strip or patchelf damaged it.
  fix: Install a newer build, or rebuild it here (-Wl,-z,max-page-size=65536) with a current patchelf.

- id: cross-tool-missing
  match:
    - '(?P<prefix>(?:aarch64|arm\w*|x86_64|i686|riscv64|powerpc64le|s390x)-[\w-]*linux-[a-z]+)-(?P<tool>gcc|g\+\+|cc|c\+\+|gfortran|ar|as|ld|nm|strip|ranlib|objcopy): (?:[Cc]ommand )?not found'
    - '(?P<prefix>(?:aarch64|arm\w*|x86_64|i686|riscv64|powerpc64le|s390x)-[\w-]*linux-[a-z]+)-(?P<tool>gcc|g\+\+|cc|c\+\+|gfortran|ar|as|ld|nm|strip|ranlib|objcopy): No such file'
  unless: -conda
  cause: The build runs {prefix}-{tool}, a tool of the toolchain for that target, which is not installed or has another prefix here.
  fix: >-
    Install that toolchain (Debian's packages are g++-TARGET and binutils-TARGET). For a native build, name the plain tools
    in CC, CXX and AR.

- id: tool-not-on-path
  match:
    - "No such file or directory: '(?P<tool>conda|bazel|bazelisk|uv|poetry|hipcc)'"
    - Cannot find (?P<tool>bazel)\. Please install
  cause: "{tool} is not installed, or its folder is not on PATH. A build's shell reads neither .bashrc nor the profile."
  fix: Install it, and add its folder to the image's PATH (ENV) or call it by its full path.

- id: missing-software-collection
  match:
    - '/opt/rh/(?P<name>[\w.-]+)/enable: No such file'
    - 'Unable to open /etc/scl/(?:conf|prefixes)/(?P<name>[\w.-]+)'
  cause: The software collection {name} is not installed. For compilers, RHEL 7 has devtoolset-N, and later releases gcc-toolset-N.
  fix: Install it with dnf or yum, or enable one that /opt/rh has.
