- id: missing-python-headers
  match:
    - "error: '?(?:\\S*/)?(?:Python|pyconfig)\\.h(?:' file not found|: No such file)"
    - '^\s*Could NOT find Python\w* \(missing:.*(?:INCLUDE_DIR|Development|LIBRAR)'
    - 'ERROR: Python dependency not found'
  cause: Python's headers (Python.h) are not installed, so no extension can be built.
  fix: '{Install:python{python}-dev}.'

- id: missing-ensurepip
  match:
    - because ensurepip is not
    - No module named '?ensurepip
    - "'-m', 'ensurepip'.*returned non-zero"
  cause: Python cannot make a virtual environment with pip, because ensurepip or its wheel is not installed.
  fix: '{Install:python{python}-venv python3-pip-whl}.'

- id: missing-pip
  match: "No module named '?pip\\b"
  cause: This Python has no pip.
  fix: '{Install:python3-pip}, or `python -m ensurepip`.'

- id: missing-setuptools
  match:
    - No module named '(?P<module>distutils|setuptools|pkg_resources)[.']
    - 'Can not execute .setup\.py. since (?P<module>setuptools) is not available'
    - 'ImportError: No module named (?P<module>setuptools|pkg_resources|distutils)'
  cause: The build imports {module}, which Python 3.12 and later, and their virtual environments, do not bring.
  fix: Install setuptools with pip; pkg_resources needs a version below 81.

- id: missing-python-module
  match:
    - No module named '(?P<module>_ssl|_ctypes|_sqlite3|_bz2|_lzma|zlib|_curses|_tkinter|readline)'
    - the (?P<module>ssl) module in Python is not available
    - because the (?P<module>SSL) module is not available
    - The Python (?P<module>\w+) extension was not compiled
    - No module named '?(?P<module>_ssl|_ctypes|_sqlite3|_bz2|_lzma|_hashlib|_dbm|_gdbm)$
    - (?P<module>zlib) not available
    - Could not build the (?P<module>ssl) module
  hides: [pip-no-distribution]
  cause: This Python lacks the module {module}; it was built without that library's headers.
  fix: '{Install:libssl-dev libffi-dev libsqlite3-dev libbz2-dev liblzma-dev zlib1g-dev libreadline-dev libncurses-dev}, and build Python again.'

- id: python-library-not-found
  match:
    - No module named 'encodings'
    - Failed to import encodings module
  cause: Python does not find its standard library; PYTHONHOME is wrong, or Python was moved.
  fix: Unset PYTHONHOME, or install Python again in place.

- id: externally-managed-python
  match: 'error: externally-managed-environment'
  cause: pip refuses to install into the system's Python, which the distribution manages.
  fix: Make a virtual environment with `python3 -m venv` (virtualenv in a role), and put its bin/ first on PATH.

- id: numpy-abi-mismatch
  match:
    - numpy\.dtype size changed, may indicate binary incompatibility
    - A module that was compiled using NumPy 1\.x cannot be run in
    - numpy\.(?:ndarray|ufunc) size changed, may indicate binary incompatibility
    - 'module compiled against (?:API|ABI) version \w+ but this version of numpy'
    - 'numpy\._?core\.(?:multiarray|umath|_multiarray_umath) failed to import'
    - _ARRAY_API not found
    - 'RuntimeError: Numpy is not available'
  cause: An extension was compiled against another version of NumPy than the one installed.
  fix: Rebuild or upgrade the extension, or pin numpy to the version that it was built with (often numpy<2).

- id: wheel-for-another-python
  match: is not a supported wheel on this platform
  cause: The wheel is for another version of Python, another architecture or a newer glibc.
  fix: Compare its name with the tags that `pip debug --verbose` lists.

- id: python-too-old
  match:
    - "TypeError: '(?:type|ABCMeta)' object is not subscriptable"
    - 'TypeError: unsupported operand type\(s\) for \|: ''(?:type|_GenericAlias|types\.GenericAlias)'' and'
    - future feature annotations is not defined
    - 'sys\.stderr\.write\(f.{1,2}ERROR: '
    - 'This script does not work on Python [\d.]+'
  near: -packages/|/pip-|get-pip
  cause: The package uses a feature of a newer Python than this one.
  fix: Use a newer Python, or an older release of the package (or of pip) that supports this one.

- id: python-too-new
  match:
    - Missing parentheses in call to '(?:print|exec)'
    - 'ValueError: mutable default <class .* use default_factory'
    - PY_SSIZE_T_CLEAN macro must be defined
    - 'TypeError: (?:an integer is required \(got type bytes\)|code\(\) argument 13 must be str)'
    - '_evaluate\(\) missing 1 required keyword-only argument: ''recursive_guard'''
    - name '(?:execfile|unicode|basestring|xrange)' is not defined
  near: -packages/|/pip-|egg_info
  cause: The package was written for an older Python than this one.
  fix: Install a newer release of the package, or use an older Python.

- id: system-library-too-old
  match:
    - 'only supports (?P<library>OpenSSL) 1\.1\.1\+'
    - 'Python requires an? (?P<library>OpenSSL) [\d.]+ or newer'
    - unsupported version of (?P<library>sqlite3)
    - '(?P<library>SQLite) [\d.]+ or later is required'
  cause: The system's {library} is too old for this Python or package.
  fix: >-
    Use a newer base image or a Python from conda-forge, which brings its own {library}, or pin an older release
    (urllib3<2).
