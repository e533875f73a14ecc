# Bazel reports four different faults with the same message. The headers that it lists tell them apart.
- id: bazel-cache-from-symlinked-clang
  match: &inclusions
    - missing dependency declarations for the following files
    - includes the following non-builtin files with absolute paths
  then: &beside_link '''(?P<folder>/usr(?:/local)?/(?:lib|include)/clang/(?P<llvm>\d+)[\d.]*/include)/'
  near: '(?:(?:CC|COMPILER|COMPILER_PATH)=|^\s*)/usr/lib/llvm-\d+/bin/clang'
  unless: /usr(?:/local)?/bin/clang
  cause: >-
    The build names clang by its real path, yet Bazel lists headers in {folder}. The result is stale: it came from a
    cache that another toolchain filled.
  fix: &fresh_cache >-
    Run `bazel clean --expunge`. Give each toolchain its own disk or remote cache, or its own key in
    --remote_default_exec_properties; --noremote_accept_cached bypasses it.

- id: bazel-symlinked-clang
  match: *inclusions
  then: *beside_link
  cause: >-
    The toolchain calls clang through a symlink, such as /usr/bin/clang-{llvm}. Under -no-canonical-prefixes clang
    then takes its own headers from {folder}, which the toolchain does not declare.
  fix: Name the real path, /usr/lib/llvm-{llvm}/bin/clang, in CC and in the toolchain (CLANG_COMPILER_PATH).

- id: bazel-stale-cache
  match: *inclusions
  then: '''(?P<folder>/[^''\n]*?/(?:gcc/[\w-]+/[\d.]+|c\+\+/[\d.]+|clang/[\d.]+)|/usr/include(?=/(?:stdc-predef|features)\.h))/'
  cause: >-
    The headers in {folder} are a compiler's, but not those of the toolchain that Bazel configured: a stale result
    came from a remote or disk cache, or the compiler changed under an old output base.
  fix: *fresh_cache

- id: bazel-undeclared-system-headers
  match: *inclusions
  then: '\A(?:.*\n){1,3}?[^''\n]*''(?P<header>/(?!/|[^''\n]*/(?:external|execroot)/)[^''\n]+)'''
  cause: >-
    {header} is outside the workspace and outside the toolchain's include folders; CPATH or an -I option leads to
    it, or a dependency picks up the system's copy of its own headers.
  fix: >-
    Wrap that folder in a repository with a cc_library, or add it to cxx_builtin_include_directories, and keep it
    out of CPATH.

- id: bazel-undeclared-dependency
  match: *inclusions
  then: '\A(?:.*\n){1,3}?[^''\n]*''(?P<header>[^''\n]+)'''
  cause: >-
    The rule includes {header}, a header of its own or of a dependency, without declaring it. The compiler
    is not at fault.
  fix: Add the header to `hdrs` or `srcs`, or its library to `deps`; for an external dependency, patch or update it.

- id: bazel-inclusions
  match:
    - undeclared inclusion\(s\) in rule
    - absolute path inclusion\(s\) found in rule
  unless: the following (?:non-builtin )?files
  cause: Bazel rejects headers that nothing declares. The log lacks the list of those headers, which would show why.
  fix: Run `rolecast explain` on the whole log, with the lines that follow this one.

- id: bazel-google-credentials
  match:
    - The Application Default Credentials are not available
    - Your default credentials were not found
    - Could not open auth credentials file
    - Error reading credential file from environment variable GOOGLE_APPLICATION_CREDENTIALS
    - Failed to init auth credentials
    - '"error": "invalid_grant"'
  hides: [bazel-remote-refused]
  cause: The build asks for Google credentials, as for a remote cache, and there are none here, or they have expired.
  fix: >-
    Run `gcloud auth application-default login` or set GOOGLE_APPLICATION_CREDENTIALS; or build without the
    remote cache: drop --google_default_credentials and --remote_cache.

- id: bazel-remote-refused
  match:
    - Failed to query remote execution capabilities
    - Error initializing RemoteModule
    - 'ERROR: .*[Rr]emote.*(?:UNAUTHENTICATED|PERMISSION_DENIED)'
  cause: Bazel's remote cache or executor cannot be reached, or refuses these credentials.
  fix: Check its address and your credentials, or build without it, with --remote_cache= --remote_executor=.

- id: bazel-home-not-writable
  match:
    - "FATAL: mkdir\\('(?P<folder>[^']*)'\\).*(?:Permission denied|Read-only file system)"
    - "Output base directory '(?P<folder>[^']*)' (?:could not be created|must be readable and writable)"
    - 'could not create directory (?P<folder>\S*bazelisk\S*): .*permission denied'
  cause: Bazel cannot write to {folder}; HOME is unset or not writable for this user, as for a uid with no passwd entry.
  fix: Set HOME to a writable folder, or pass --output_user_root.

- id: bazel-no-user
  match: '\$USER is not set'
  cause: USER is not set, and this uid has no passwd entry from which Bazel could take a name.
  fix: Set USER (`docker run -e USER=dev`), or add the user to /etc/passwd.

- id: bazel-install-base-times
  match: "corrupt installation: file '(?P<file>[^']*)' is missing or modified"
  cause: >-
    Bazel wants the files of its install base to have a modification time years in the future. That of {file}
    was reset, as when an image's timestamps are clamped, or the file is gone.
  fix: Restore the times (`find FOLDER -exec touch -d 2100-01-01 {{}} +`), or remove an install base that Bazel unpacked.

- id: bazel-rule-removed
  match:
    - This rule has been removed from Bazel
    - "name '(?:cc_\\w+|CcInfo|cc_common|sh_(?:binary|test|library)|py_(?:binary|test|library))' is not defined"
  cause: Bazel 9 no longer has rules such as cc_binary built in.
  fix: >-
    Depend on rules_cc (rules_python, rules_shell) in MODULE.bazel and load the rule, as in
    load("@rules_cc//cc:cc_binary.bzl", "cc_binary"); or use the Bazel that the project's .bazelversion names.

- id: bazel-workspace-disabled
  match: WORKSPACE file is disabled by default in Bazel 8
  cause: Bazel 8 and later do not read WORKSPACE, where this project defines its repositories.
  fix: Use the Bazel that .bazelversion names, pass --enable_workspace to Bazel 8, or move to MODULE.bazel.

- id: bazel-launcher-refuses
  match: 'asks for Bazel (?P<version>\S+), and this is \S+ Set bazel_version'
  cause: The project needs Bazel {version}, and the role bazel installed another version.
  fix: Set bazel_version or bazel_version_file in the spec, and build the image again.

- id: bazel-wrong-version
  match:
    - "trying to build requires Bazel (?P<version>\\S+)"
    - 'Current Bazel version is \S+; expected at least (?P<version>[\d.]*\d)'
    - 'Bazel version \S+ is not compatible with module .*bazel_compatibility: \[(?P<version>[^\]]*)'
  cause: The project needs Bazel {version} (see its .bazelversion), and another version is installed.
  fix: Install that version, or Bazelisk, which follows .bazelversion.

- id: bazel-unknown-option
  match:
    - 'Unrecognized option: (?P<option>--[\w-]+)'
    - "Unknown startup option: '(?P<option>[^']*)'"
  near: 'ERROR: |FATAL'
  cause: This version of Bazel does not know {option}, which a bazelrc or the command gives it.
  fix: Use the Bazel that the project's .bazelversion names, or remove the option.

- id: bazel-unknown-config
  match: "Config value '(?P<config>[^']*)' is not defined in any \\.rc file"
  cause: No bazelrc defines --config={config}.
  fix: Run the project's configure script, or correct the name.

- id: bazelisk-offline
  match:
    - could not download Bazel
    - could not resolve the version '\S+' to an actual version number
  cause: Bazelisk does not hold this version of Bazel, and cannot download it.
  fix: Fetch the version of .bazelversion while building the image, or set BAZELISK_BASE_URL to a mirror.

- id: bazel-no-compiler
  match:
    - Cannot find gcc or CC
    - 'Cannot find \S*(?:gcc|clang)\S*, either correct your path or set the'
  cause: Bazel found no C++ compiler; CC names none, and gcc is not on the PATH that Bazel has.
  fix: Install one and set CC to its absolute path, or pass --repo_env=CC=PATH.

- id: bazel-compiler-absent
  match: 'execvp\((?P<program>[^,)]+), [^)]*\)"?: No such file'
  cause: A Bazel action runs {program}, which does not exist here; a bazelrc or an old output base names it.
  fix: Install it, or correct CC in .bazelrc, and run `bazel clean --expunge`.

- id: bazel-server-killed
  match:
    - Server terminated abruptly
    - 'java\.lang\.OutOfMemoryError'
    - Bazel ran out of memory
  cause: Bazel's server died, nearly always because it ran out of memory.
  fix: Lower --jobs, set --local_resources=memory=... or --host_jvm_args=-Xmx..., or give the container more memory.

- id: bazel-no-java
  match:
    - "Couldn't find java at"
    - Could not find system javabase
    - Cannot find Java binary bin/java
    - Could not find JDK|JDK not found, please set
  cause: Bazel does not find the Java runtime that it runs on.
  fix: Install a JDK and set JAVA_HOME or --server_javabase.

- id: bazel-download-checksum
  match: 'Checksum was \w+ but wanted \w+'
  cause: A download does not have the checksum that the build expects; the archive changed, or a proxy answered instead.
  fix: Fetch the address by hand to see what comes, and update the checksum only if you trust it.

- id: untrusted-certificate
  match:
    - PKIX path (?:building|validation) failed
    - unable to find valid certification path
    - the trustAnchors parameter must be non-empty
  specific: true
  hides: [bazel-download-failed]
  cause: >-
    Java does not trust a server's certificate, often a proxy's. Bazel runs on its own JDK, whose trust store ignores the
    system's CA certificates.
  fix: >-
    Add the certificate to a Java trust store (ca-certificates-java, or keytool -importcert), and for Bazel put
    `startup --host_jvm_args=-Djavax.net.ssl.trustStore=/etc/ssl/certs/java/cacerts` in .bazelrc.

- id: bazel-download-failed
  match:
    - 'Error downloading \[(?P<address>[^\],]+)'
    - 'Error accessing registry (?P<address>\S+?):? '
    - 'Error extracting (?P<address>\S+) to '
    - 'Error downloading (?:from )?(?P<address>https?://\S+)'
    - '(?P<address>\S+): cannot open git-upload-pack'
  general: true
  cause: Bazel cannot download {address}. The network or a proxy blocks it, or the file is gone.
  fix: Check the address and HTTPS_PROXY. Update the dependency, or put the file in a folder given with --distdir.

- id: bazel-too-new-or-old
  match:
    - "name '(?P<feature>(?:native\\.)?(?:new_)?(?:http_archive|git_repository)|set|JavaInfo|PyInfo|ProtoInfo|subrule|macro)' is not defined"
    - 'The (?P<feature>native \w+ rule) is deprecated'
    - "(?:rule|repository_rule|aspect|attr\\.\\w+|download\\w*)\\(\\) got unexpected keyword argument '(?P<feature>\\w+)'"
    - "no such (?:target|package) '(?P<feature>@+bazel_tools//[^']*)'"
    - "'(?:apple_common|java_common|cc_common|repository_ctx|module_ctx)' value has no field or method '(?P<feature>\\w+)'"
    - 'Use --(?P<feature>incompatible_\w+)=false to temporarily disable'
    - "attributes (?P<feature>'cpu' and 'compiler') have been deprecated"
    - 'Please (?P<feature>(?:up|down)grade) your bazel installation'
    - '/external/.*no such attribute ''(?P<feature>\w+)'' in ''\w+'' rule'
    - 'no such attribute ''(?P<feature>exec_properties|target_compatible_with|local_defines|implementation_deps|additional_\w+_inputs|exec_tools|applicable_licenses|package_metadata|conlyopts|cxxopts)'' in'
    - '/external/.*(?:got|has) (?:an )?unexpected keyword(?: argument)? ''(?P<feature>\w+)'''
    - '/external/\S+:\d+:\d+: name ''(?P<feature>\w+)'' is not defined'
    - Constraints from (?P<feature>@bazel_tools//platforms) have been removed
    - (?P<feature>cfg = .{1,2}(?:data|host).{1,2}) on an attribute
    - 'no native function or rule ''(?P<feature>\w+)'''
    - type '(?P<feature>depset)' is not iterable
    - Returning a (?P<feature>struct from a rule) implementation function is deprecated
    - 'The (?P<feature>\w+) symbol has been removed, add the following to your BUILD'
    - 'Bazel (?:version )?(?P<feature>[\d.]+) or (?:higher|newer|later|greater) is required'
    - "(?:load|file) '@+bazel_tools//(?P<feature>[^']*)'(?:: | does not contain)"
    - The repository '@+(?P<feature>rules_(?:cc|java|python|proto|license|shell)|platforms|bazel_features)' could not be resolved
    - 'lib\.syntax\.(?P<feature>\w+)\S* cannot be cast'
  cause: This version of Bazel is newer or older than the project or its rules expect ({feature}).
  fix: Use the Bazel that the project's .bazelversion names, as Bazelisk does, or update the rules.

- id: bazel-cuda-not-configured
  match:
    - 'Could not find any (?P<file>\S+) matching version'
    - 'Cuda Configuration Error: (?P<file>.{1,120})'
    - 'The supported (?P<file>CUDA|CUDNN) versions are'
    - 'Cannot find (?P<file>cudnn\.h|libcu\w+\.so\S*|libdevice\S*|cuda library \S+) ?(?:under|in|$)'
    - Inconsistent (?P<file>CUDA) toolkit path
    - '(?P<file>CUDA|cuDNN) version detected from \S+ \(.*does not match'
    - 'Invalid (?P<file>compute capability): '
  cause: Bazel's CUDA rules do not find the version of CUDA, cuDNN or NCCL that was configured.
  fix: >-
    Set a supported version in HERMETIC_CUDA_VERSION and HERMETIC_CUDNN_VERSION. In older releases, install the
    development packages and name their folders in TF_CUDA_PATHS.

- id: bazel-python-not-configured
  match:
    - 'Python Configuration Error'
    - 'Could not find requirements_lock\.txt file matching specified Python version'
  cause: Bazel's Python rules find no usable Python, or one that lacks numpy, or a version that the project does not support.
  fix: Set HERMETIC_PYTHON_VERSION to a supported version. In older releases, set PYTHON_BIN_PATH to a Python that has numpy.

- id: bazel-sandbox
  match:
    - 'linux-sandbox[\w-]*\.cc:\d+: .{1,2}(?:mount|clone|remount|sethostname).*(?:Operation not permitted|Permission denied)'
    - "'(?:linux-)?sandbox(?:ed)?' was requested for explicit default strategies but no strategy"
  cause: Bazel's sandbox needs namespaces and mounts that this container or kernel forbids.
  fix: Pass --spawn_strategy=processwrapper-sandbox (or local).

- id: bazel-python-as-root
  match: The current user is root, please run as non-root when using the hermetic Python
  cause: This version of rules_python refuses to set up its interpreter as root.
  fix: Build as another user, update rules_python, or set ignore_root_user_error = True on the toolchain.

- id: bazel-starlark-in-dependency
  match: 'Error(?: in \w+)?: .*(?:has no field or method|does not contain symbol|unexpected keyword|got value of type|is not defined)'
  before: 'File .{1,2}\S*/external/(?P<rules>[\w.~+-]+)/.*\n.*\n.*\Z'
  fallback: true
  cause: >-
    The rules in {rules} fail inside their own code, so they probably do not fit this version of Bazel or of other
    rules.
  fix: Use the Bazel that the project's .bazelversion names, or update {rules}.

- id: bazel-repository-not-visible
  match: 'No repository visible as ''(?P<name>@[\w.-]+)'' from'
  unless: WORKSPACE file is disabled
  hides: [bazel-too-new-or-old]
  general: true
  cause: >-
    MODULE.bazel does not declare {name}. Bazel 7 and later use Bzlmod by default, and Bazel 8 no longer reads
    WORKSPACE.
  fix: >-
    Use the Bazel that .bazelversion names, pass --noenable_bzlmod --enable_workspace, or add a bazel_dep or use_repo
    for it.

- id: bazel-no-toolchain-for-cpu
  match:
    - 'does not contain a toolchain for (?:cpu|CPU) ''(?P<cpu>[\w-]+)'''
    - 'No (?:default_)?toolchain found for cpu ''(?P<cpu>[\w-]+)'''
  cause: The C++ toolchain that Bazel was given has no compiler for the processor {cpu}.
  fix: >-
    Correct --cpu and --crosstool_top, or use a release that supports this architecture, and run `bazel clean
    --expunge`.

- id: bazel-ccache-in-sandbox
  match: 'ccache: error: .*(?:Read-only file system|Failed to create)'
  near: 'bazel-out/|sandbox|\(Exit 1\)'
  specific: true
  cause: The compiler is ccache's wrapper, and Bazel's sandbox does not let it write to its cache.
  fix: >-
    Name the real compiler in CC, or pass --sandbox_writable_path with ccache's folder, or
    --action_env=CCACHE_DISABLE=1.

- id: glibcxx-not-found
  match: 'bazel-out/\S+: (?P<library>\S*libstdc\+\+\.so\.6): version .?(?P<version>(?:GLIBCXX|CXXABI)_[\w.]*\d).? not found'
  specific: true
  cause: >-
    A tool that Bazel built loads {library}, an older libstdc++ than its compiler's, which lacks {version}. Bazel clears
    LD_LIBRARY_PATH for actions.
  fix: >-
    Link with an rpath to the compiler's lib64 (--linkopt and --host_linkopt), set BAZEL_LINKLIBS=-l%:libstdc++.a, or
    pass --action_env=LD_LIBRARY_PATH and --host_action_env=LD_LIBRARY_PATH.

- id: bazel-layering-check
  match: does not depend on a module exporting '(?P<header>[^']+)'
  near: '\bexternal/|@\w+//'
  cause: >-
    With clang, Bazel's layering_check demands that a rule depends directly on the library of {header}, and a
    dependency's rule does not.
  fix: Update the dependency, or pass --features=-layering_check and --host_features=-layering_check.

- id: bazel-include-outside-root
  match: The include path '(?P<folder>[^']+)' references a path outside of the execution root
  cause: Bazel refuses the include folder {folder}, which is outside the workspace and the toolchain.
  fix: Wrap that folder in a new_local_repository with a cc_library, or add it to cxx_builtin_include_directories.

- id: bazel-cgroups
  match: 'jdk\.internal\.platform\.CgroupInfo\.getMountPoint'
  cause: The JDK inside this Bazel is too old for the cgroup v2 layout of this kernel.
  fix: Use a newer Bazel, or put `startup --host_jvm_args=-XX:-UseContainerSupport` in .bazelrc.

- id: bazel-lockfile-version
  match:
    - 'MODULE\.bazel\.lock is (?:no longer up-to-date|not supported by this version)'
    - 'Failed to read and parse the MODULE\.bazel\.lock'
  cause: MODULE.bazel.lock is out of date, or was written by another version of Bazel.
  fix: Use the Bazel that .bazelversion names, or run `bazel mod deps --lockfile_mode=update`.

- id: bazel-no-compiler
  match:
    - 'No matching toolchains found for types:?\s+\S*tools/cpp:toolchain_type'
    - Unable to find a CC toolchain using toolchain resolution
  cause: >-
    Bazel has no C++ toolchain for the target platform. Either it found no compiler, or --platforms or a rule's
    transition asks for a platform that no registered toolchain serves.
  fix: >-
    Install a compiler and set CC, or register a toolchain for that platform. --toolchain_resolution_debug=.* shows why
    each was rejected.

- id: bazel-layering-check
  match: missing dependency declarations for the following files
  then: '\A.*\n.*\.cppmap'''
  specific: true
  cause: >-
    The listed files are module maps, which clang's layering_check adds. Without a sandbox, some versions of Bazel and
    clang report them as undeclared.
  fix: Pass --features=-layering_check and --host_features=-layering_check, build in the sandbox, or update Bazel.

- id: bazel-configure-failed
  match:
    - 'error occurred during the fetch of repository ''(?:[\w~+]*[~+])?local_config_(?P<what>cuda|nccl|tensorrt|rocm|sycl|cc|python)'''
    - no such package '@+local_config_(?P<what>cuda|nccl|tensorrt|rocm|sycl|cc|python)//
  fallback: true
  cause: >-
    Bazel's rule that detects {what} on this machine failed. That tool is missing or of an unsupported version, or this
    Bazel does not fit the project.
  fix: >-
    Read the end of the traceback below that line. Use the Bazel that .bazelversion names, and run the project's
    configure script again.

- id: bazel-no-init
  match: Attempted to kill stale server process
  cause: Bazel's old server stays as a zombie, because the container's first process does not reap children.
  fix: Run the container with `--init`, or pass --batch to Bazel.

- id: bazel-outside-workspace
  match: 'command is only supported from within a workspace'
  cause: Bazel finds no MODULE.bazel or WORKSPACE file in this folder or above it.
  fix: Run it in the project's root (WORKDIR in a Dockerfile), and check that those files were copied.

- id: bazel-wrong-java
  match:
    - 'Unrecognized (?:VM )?option:? ''?(?:--add-opens|--add-exports|CompactStrings|UseParallelOldGC)'
    - 'InaccessibleObjectException: Unable to make'
  cause: The JDK in use is older or newer than this Bazel or its Java rules support.
  fix: Use Bazel's own JDK (unset --server_javabase) with --java_runtime_version=remotejdk_17, or install the JDK that it names.

- id: bazel-rules-mismatch
  match:
    - '/external/(?P<rules>[\w.~+-]+)/\S+ file ''[^'']+'' does not contain symbol'
    - '/external/(?P<rules>[\w.~+-]+)/\S+ no such target ''@'
    - '/external/(?P<rules>[\w.~+-]+)/\S+ in \w+ rule @\S+ \w'
    - '(?P<rules>\w+)\(\), parameter ''\w+'' is (?:experimental|deprecated)'
  fallback: true
  cause: Bazel fails inside {rules}, which probably does not fit this version of Bazel or of the other rules that it uses.
  fix: Use the Bazel that the project's .bazelversion names, or update those rules and the toolchain together.
