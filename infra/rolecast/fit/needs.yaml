# How configure steps say what they lack: for each kind of thing, expressions with a group `name`.
# `version` is the least that will do, and `part` tells two failures about one name apart.

# In the error itself.
error:
  tool:
    - '(?P<name>CMake) (?P<version>\d[\d.]*\d)\S* or higher is required'
    - '(?P<name>Meson) version is \S+ but project requires >=? ?(?P<version>\d[\d.]*\d)'
    - 'Could not detect (?P<name>Ninja) v(?P<version>\d[\d.]*\d) or newer'
  cmake:
    - 'Could NOT find (?P<name>[\w.+-]+): Found unsuitable version "[^"]*", but required is at least "(?P<version>[\d.]+)"'
    - 'Could NOT find (?P<name>[\w.+-]+)(?: \(missing: (?P<part>[^)]*)\)|[ ,(]|$)'
    - 'package configuration file provided by "(?P<name>[\w.+-]+)"(?: \(requested version (?P<version>[\d.]+))?'
    - 'for package "(?P<name>[\w.+-]+)" that (?:is compatible with|exactly matches) requested version "(?P<version>[\d.]*)'
    - 'Failed to find (?:required )?Qt component "(?P<part>\w+)"\. Expected Config file at "\S+/(?P<name>\w+)Config\.cmake'
    - 'dependency (?P<name>[\w.+-]+) could not be found'
    - 'A required library with (?P<name>BLAS|LAPACK) API not found'
    - 'links to:? (?:target "?)?(?P<name>\w+)::(?P<part>[\w+-]+)"? but the target was not found'
    - '(?:Build|CMake) step for (?P<name>[\w.+-]+) failed'
  pkg-config:
    - 'Requested ''(?P<name>[\w.+-]+) >=? (?P<version>[\d.]+)'' but version'
    - 'Package dependency requirement ''(?P<name>[\w.+-]+) >=? (?P<version>[\d.]+)'' could not be satisfied'
    - 'Invalid version(?: of dependency)?, need ''(?P<name>[\w.+-]+)'' \[''>=? ?(?P<version>[\d.]+)'
    - 'No package ''(?P<name>[\w.+-]+)'' found'
    - 'Package ''(?P<name>[\w.+-]+)'',? (?:required by ''[^'']*'', )?not found'
    - 'Package (?P<name>[\w.+-]+) was not found in the pkg-config search path'
    - 'Dependency "?''?(?P<name>[\w.+-]+)"?''? (?:is required but )?not found'
    - 'Dependency lookup for (?P<name>[\w.+-]+) with method'
    - 'None of the required ''(?P<name>[\w.+-]+)'
    - '(?<=required packages were not found:)(?: - \S+)*? - (?P<name>[\w.+-]+)'
    - 'The system library `(?P<name>[\w.+-]+)` required by crate'
  header:
    - 'error: (?P<name>[\w./+-]+\.h(?:pp|xx|h)?): No such file'
    - 'header ''(?P<name>[\w./+-]+)'' not (?:found|usable)'
    - '(?<![\w./+-])(?P<name>[A-Za-z][\w/+-]*\.h(?:pp|xx|h)?)\b(?!:\d|\.)'
  library:
    - 'cannot find -l(?P<name>[\w.+-]+)'
    - 'library ''(?P<name>[\w.+-]+)'' not found'
    - '\b(?P<name>[A-Za-z][A-Za-z0-9]*)_(?:LIBRARY|LIBRARIES|LIB|INCLUDE_DIRS?)\b'
  program:
    - 'No CMAKE_(?P<name>Fortran)_COMPILER could be found'
    - 'Unknown compiler\(s\): \[\[''(?P<name>[\w.+-]+)'
    - 'Program ''(?P<name>[\w.+-]+)(?: [^'']*)?'' not found'
    - 'Can''t exec "(?P<name>[\w.+-]+)"'
    - '(?:^|\s|/)(?P<name>[A-Za-z][\w.+-]*): (?:command )?not found'
    - 'env: \W(?P<name>[\w.+-]+)\W: No such file'
    - 'No such file or directory: ''(?P<name>[\w+-]+)'''
    - 'using the following names: (?P<name>[\w.+-]+\w)'
    - '\b(?P<name>[A-Za-z][A-Za-z0-9]*)_(?:EXECUTABLE|PROGRAM|COMMAND|EXE|BIN)\b'
  file:
    - 'references the file "/(?P<name>usr/[\w./+-]+)"'
    - 'error: ''?/(?P<name>usr/[\w./+-]+)''?:? (?:does not exist|No such file)'
    - 'cannot open < (?P<name>gtk-doc\.make)'
  macro:
    - 'undefined macro: (?P<name>[A-Z]\w+)'
    - 'macro ''(?P<name>[A-Z]\w+)'' not found in library'
    - 'syntax error near unexpected token .{1,200}? `\s*(?P<name>[A-Z][A-Z0-9]+_\w+)\('
    - '\b(?P<name>(?:A[CMX]|LT)_[A-Z_0-9]+): (?:command )?not found'
    - 'must install (?P<name>xorg)-macros'
  package:
    - '\b[Ii]nstall (?:the )?(?:package )?[''"`]?(?P<name>[a-z][a-z0-9.+]*(?:-[a-z0-9.+]*\w)+)'
    - '\b[Ii]nstall (?:the )?[''"`]?(?P<name>[a-z][a-z0-9.+-]*\w)[''"`]? package'
  perl:
    - 'Can''t locate (?P<name>[\w/]+\.pm) in @INC'
    - '(?P<name>\w+(?:::\w+)+) perl module is required'
  python:
    - 'No module named ''?(?P<name>\w+)'
    - 'is missing modules: (?P<name>\w+)'

# In the lines before it, where an error of the project's own wording has its reason.
probe:
  cmake:
    - '^-- Could NOT find (?P<name>[\w.+-]+)'
  pkg-config:
    - 'dependency (?P<name>[\w.+-]+)(?: for \w+ machine)? found: NO\.? (?:Found|found) \S+ but need: ''>=? ?(?P<version>[\d.]+)'
    - '[Dd]ependency (?P<name>[\w.+-]+)(?: \(modules: (?P<part>[^)]*)\))? found: NO'
    - '[Pp]ackage ''(?P<name>[\w.+-]+)''(?:,? (?:required by ''[^'']*'', )?not)? found'
    - '^checking for (?P<name>[\w.+-]+) >=? (?P<version>[\d.]+).*\.\.\. no'
  header:
    - '^checking (?:for )?(?P<name>[\w./+-]+\.h(?:pp)?)(?: usability| presence)?\.\.\. no'
    - '(?:Has|Check usable) header "(?P<name>[\w./+-]+)".*: NO'
    - '^-- Looking for (?:C\+\+ )?(?:include (?:file )?)?(?P<name>[\w./+-]+\.h(?:pp)?) - not found'
  library:
    - ' in -l(?P<name>[\w.+-]+?)\.\.\. no'
    - '^Library (?P<name>[\w.+-]+) found: NO'
  program:
    - '^Program (?P<name>[\w.+-]+) .*found: NO'
    - '(?:^|\s|/)(?P<name>[A-Za-z][\w.+-]*): (?:command )?not found'
  probed:
    - '^checking for (?P<name>[\w.+-]+?)\.\.\. (?:no|not found)'
