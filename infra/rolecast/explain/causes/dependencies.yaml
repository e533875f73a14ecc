# Faults that are told by where the error is: in a dependency or a system header, not in the project's code.

- id: python-packages-mismatch
  match: 'ImportError: cannot import name ''(?P<name>\w+)'' from ''(?P<owner>[\w.]+)'' \(\S*-packages/'
  fallback: true
  cause: The installed version of {owner} has no {name}. It is older or newer than the code that imports it expects.
  fix: >-
    Install the version of that package which the project requires, or upgrade both together. `pip check` lists
    conflicts.

- id: python-attribute-mismatch
  match:
    - 'AttributeError: module ''(?P<owner>[\w.]+)'' has no attribute ''(?P<name>\w+)'''
    - 'No module named ''(?P<owner>\w+)\.(?P<name>[\w.]+)'''
  before: '-packages/(?P<user>\w+).*\n(?:(?!\s*File ).*\n){0,3}.*\Z'
  # A package that lacks one of its own modules was packaged wrongly.
  unless: '-packages/(\w+)/.*\n(?:(?!\s*File ).*\n){0,3}.*No module named ''\1\.'
  fallback: true
  cause: The package {user} uses {qualified}, which the installed version of {owner} does not have.
  fix: >-
    Install versions of {user} and {owner} that belong together, or reinstall {owner} if it is damaged. `pip check`
    lists conflicts.

- id: cython-version
  match:
    - 'Cython\.Compiler\.Errors\.CompileError'
    - Error compiling Cython file
  near: '/pip-(?:install|build-env)-|/builds-v\d/'
  lines: 60
  fallback: true
  cause: The package is built from source, and its code does not fit the Cython or NumPy that the build installed.
  fix: >-
    Install a newer release that has a wheel for this Python, or build it with an older Cython (Cython<3) and
    --no-build-isolation.

- id: prebuilt-library-unresolved
  match: '(?P<library>(?:/usr/(?:local/)?(?:lib|cuda)|/lib/|/lib64/|/opt/|\S*(?:conda\w*|forge\w*|libtorch|-packages)/)[^\s:]*\.(?:so[\d.]*|a))(?:\(\S+\))?: undefined reference to .(?P<symbol>[^''(]+)'
  fallback: true
  cause: >-
    The installed library {library} needs {symbol}. A library that it depends on is not linked, or is another version
    than the one it was built with.
  fix: >-
    Link its dependencies after it, and take them all from one source. Look for a second copy, often conda's or one in
    /usr/local, in -L and LD_LIBRARY_PATH.

- id: library-api-version
  match:
    - 'error: ''(?P<name>\w+)'' (?:is not a member of|in namespace) ''(?P<library>\w+)[\w:]*'''
    - 'error: no (?:member|type|template) named ''(?P<name>\w+)'' in (?:namespace )?''(?P<library>\w+)(?:::.*)?'''
    - 'error: ''(?:const )?(?:class|struct|using) (?P<library>\w+)::.*'' has no member named ''(?P<name>\w+)'''
    - 'error: (?:namespace|class) "(?P<library>\w+)[^"]*" has no member "(?P<name>\w+)"'
    - 'error: ''(?P<library>\w+)::(?P<name>[\w:]+)'' has not been declared'
  lookup: {library: namespaces}
  fallback: true
  cause: >-
    The headers of {title} in use do not declare {name}. That {title} is probably older or newer than the code expects.
  fix: >-
    Build against the version of {title} that the project names, or update the project. Check that no other copy comes
    first on the include path.

- id: dependency-lacks-include
  match: 'note: ''(?P<name>[\w:]+)'' is defined in header ''(?P<header><\w+>)'''
  before: '(?:\bexternal|\bthird[_-]?party|\b3rdparty|\b_deps|\bvendor|/pip-\w+-\w+|-packages)/\S+ error: (?:.*\n){1,6}.*\Z'
  warning: true
  cause: >-
    A dependency uses {name} without including {header}. The standard headers of older compilers included it indirectly,
    and this GCC is newer.
  fix: Update the dependency, add the include, or use an older GCC.

- id: dependency-refuses-toolchain
  match: '(?P<header>(?:/usr/(?:local/)?(?:include|cuda|lib)|\bexternal/|third[_-]?party/|_deps/|-packages/)\S*?)(?::\d+)+: (?:fatal )?error: (?:#error |.{1,2}(?=.*(?:support|version|requires)))(?P<message>.{1,200})'
  near: '#\s*error'
  fallback: true
  cause: "{header} refuses this compiler, its options or another library's version: {message}"
  fix: Give it what the message asks for, or use a version of that library which supports this toolchain.

- id: compiler-rejects-system-header
  match: '(?P<header>/\S*include/(?:[\w-]+/)?(?:c\+\+|bits|sys|linux)/[^\s:(]+)(?:(?::\d+)+|\(\d+\)): error:? (?:expected|unknown type|use of undeclared|no member|no template|''[^'']+'' (?:has not been|was not|does not name)|.*attribute|missing binary|invalid suffix)'
  unless: required from|requested here|in instantiation|detected during|in expansion of macro|expanded from macro|before '(?:namespace|extern|typedef)'
  fallback: true
  cause: >-
    The compiler cannot parse {header}. It is too old for these system headers, or the headers of two compilers or C
    libraries are mixed.
  fix: >-
    Use a newer compiler or an older GCC's headers (--gcc-install-dir, -ccbin), and take other toolchains (often
    conda's) out of CPATH, CPLUS_INCLUDE_PATH and -I.

# Only installed code counts. What lies under external/ or third_party/ is built with the project's own options and patches.
- id: dependency-does-not-compile
  match: '(?:/pip-install-\w+|-packages|/usr(?:/local)?/include|/usr/lib(?!/gcc)|/usr/local(?=/cuda)|(?:conda\w*|forge\w*|envs/[\w.-]+)/include)/(?P<dependency>[\w.+~-]+)\S*(?::\d+|\(\d+\)): error: '
  unless: required from|requested here|in instantiation|detected during|in expansion of macro|expanded from macro|previous (?:definition|declaration)
  fallback: true
  cause: >-
    The error is inside a dependency, {dependency}, and not in the project's code. That version probably does not fit
    this compiler, language standard or another library.
  fix: Update the dependency, or build with the compiler version and -std= that the project names.

- id: cython-output-too-old
  match: '\.(?:c|cpp)(?::\d+)+: error: '
  near: '\b__Pyx_\w+|\b__pyx_\w+'
  lines: 4
  fallback: true
  cause: C code that Cython generated does not compile. It is usually older than this Python, NumPy or compiler.
  fix: Install a newer release of the package, regenerate its C code with a newer Cython, or use an older Python.

- id: source-package-fails
  match:
    - '^\s*(?:Key|Attribute|Type|Name|Import|Value|Syntax|Runtime)Error: \S'
  before: '/pip-(?:install|build)-\w+/(?P<name>[A-Za-z][\w.-]*?)(?:_[0-9a-f]{32})?/setup\.py'
  lines: 40
  fallback: true
  cause: pip found no wheel of {name} for this Python and platform, and the setup.py of its source release fails here.
  fix: Choose a release of {name} that has a wheel for this Python, or the Python version that this release supports.

- id: packaging-tools-mismatch
  match:
    - '^\s*(?:Attribute|Import|Assertion)Error: \S'
    - '^\s*TypeError: .*\(\) (?:got|missing|takes)'
  before: '-packages/(?P<tool>setuptools|pip|pkg_resources|wheel|_distutils_hack|importlib_metadata|packaging|setuptools_scm|virtualenv)/.*\n(?:(?!\s*File ).*\n){0,3}\Z'
  fallback: true
  cause: >-
    {tool} fails inside its own code. Its version does not fit this Python or a package that it uses, such as packaging
    or importlib-metadata.
  fix: >-
    In a fresh virtual environment, run `python -m pip install --upgrade pip setuptools wheel packaging
    importlib-metadata`.

- id: source-package-does-not-compile
  match: '\.(?:c|cc|cpp|h|hpp|cu)(?:(?::\d+)+|\(\d+\)): error: '
  near: '/pip-install-\w+/(?P<name>[A-Za-z][\w.-]*?)(?:_[0-9a-f]{32})?/'
  lines: 40
  fallback: true
  cause: >-
    pip found no wheel of {name} for this Python and platform, and its source does not compile with this Python,
    compiler or libraries.
  fix: >-
    Choose a release of {name} that has a wheel for this Python, or build with the versions that this release supports.

- id: dependency-werror-target
  match: warnings being treated as errors
  then: '\*\*\* \[(?:third[_-]?party|3rdparty|external|_deps)/(?P<dependency>[\w.+-]+)/'
  fallback: true
  cause: >-
    A warning in a dependency, {dependency}, is an error under -Werror. The dependency was probably not tested with this
    compiler version.
  fix: Update the dependency, pass -Wno-error, or use another version of the compiler.

- id: python-too-old
  match: '^\s*SyntaxError: (?:invalid syntax|future feature|f-string|Non-ASCII)'
  before: 'File .{1,2}\S*/python(?P<version>2\.7|3\.\d+)/(?:site|dist)-packages/(?P<name>\w+).*\n(?:(?!\s*File ).*\n){0,3}\Z'
  unless: '\basync\b ?[=)]|\.async\b|print [''"]|except \w+, '
  general: true
  cause: Python {version} cannot parse the installed {name}, which was probably written for a newer Python.
  fix: Use a newer Python, or install a release of {name} that supports {version}.

- id: missing-python-package
  match: '(?:ModuleNotFoundError|ImportError|/python[\d.]*): No module named ''?(?P<module>\w+)''?$'
  lookup: {module: python-packages}
  fallback: true
  cause: The Python that runs this step does not have {module}. It is not installed, or was installed for another Python.
  fix: Run `python -m pip install {project}` with that same Python, and check which one is first on PATH.

- id: setup-lacks-dependency
  match:
    - '^\s*(?:Runtime|OS|Environment|Assertion)Error: (?P<message>.*(?:[Cc]ould not (?:find|locate)|[Cc]annot find|[Uu]nable to (?:find|locate)|not found|not installed|must be installed|[Pp]lease install).*)'
    - '^\s*Exception: (?P<message>.*(?:[Cc]ould not (?:find|locate)|[Cc]annot find|[Uu]nable to (?:find|locate)|not found|not installed|must be installed|[Pp]lease install).*)'
  near: 'setup\.py|pyproject\.toml|subprocess-exited-with-error|\[end of output\]'
  unless: '(?i)version (?:string|info|number)|__version__|readme|(?:error|exception): .*\.(?:txt|md|rst|cfg)\b'
  fallback: true
  cause: "The package's build lacks a tool or library: {message}"
  fix: Install it with its development package before this package, or install a release that has a wheel for this Python.

- id: library-api-version
  match:
    - 'error: no matching function for call to ''(?P<library>llvm|clang|mlir|nvinfer1|nvonnxparser|google)::(?:[\w<>:]*::)?(?P<name>\w+)\('
    - 'error: looser (?:exception specification|throw specifier) .*::(?P<name>\w+)\((?P<library>nvinfer1)::'
  lookup: {library: namespaces}
  fallback: true
  cause: >-
    The headers of {title} in use declare {name} otherwise than the code expects. Its interfaces change between versions,
    so this one is probably older or newer than the code.
  fix: Build against the version of {title} that the project names, or update the project.

- id: fmt-version
  match:
    - 'error: .*Cannot format an argument\. To make type T formattable'
    - "error: call to consteval function '(?:fmt|spdlog)::"
  fallback: true
  cause: fmt rejects this call. Versions 8 to 11 each became stricter, and some do not compile with newer compilers.
  fix: Build against the versions of fmt and spdlog that the project names, or update the project.

- id: source-release-incomplete
  match: 'Error: \[Errno 2\] No such file or directory: ''(?:\S*/)?(?P<file>(?:requirements|README|LICENSE|CHANGE|HISTORY|VERSION)[\w.-]*)'''
  before: '/pip-install-\w+/(?P<name>[A-Za-z][\w.-]*?)(?:_[0-9a-f]{32})?/setup\.py'
  fallback: true
  cause: pip builds the dependency {name} from source, and its source release lacks {file}.
  fix: Check that {name} is the package that you mean. Choose another release, or install it from its repository.
