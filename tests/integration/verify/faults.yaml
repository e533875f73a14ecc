# Images in which checks fail. Each is `dev` after `script`, with the instructions in `changes`.
# The faults of one image do not touch each other, and only the checks under `finds` are run.
# There, each finding has its status and a regular expression that its cause and fix must match.

extras:
  script: |
    lib=/usr/lib/$(gcc -dumpmachine)
    rm /usr/lib/llvm-17/lib/LLVMgold.so /usr/bin/llvm-symbolizer* /usr/lib/llvm-17/bin/llvm-symbolizer
    rm $(gcc -print-file-name=libgcov.a) /usr/lib/gcc/*/*/libtsan.[as]* $lib/libc++.so.1* $lib/libc.a
    rm /usr/bin/ctest /usr/lib/git-core/git-remote-https /etc/gitconfig
    dpkg --purge --force-depends libomp-17-dev libjsoncpp26
    ldconfig
    fake ld.lld 'echo "ld.lld: error: unknown emulation" >&2; exit 1'
    fake strip ': > "$1"'
    fake gdb 'echo "Dwarf Error: wrong version in compilation unit header" >&2; exit 1'
    fake clang-tidy "echo \"error: 'stddef.h' file not found\"; exit 1"
  finds:
    link.lto[clang]: [warn, LLVMgold.*llvm-17-linker-tools]
    link.linker[lld]: [fail, unknown emulation]
    link.libraries[CC]: [fail, greeting]
    link.static[CXX]: [warn, libc6-dev]
    runtime.address-sanitizer[clang]: [fail, llvm-symbolizer]
    runtime.thread-sanitizer[gcc]: [warn, tsan]
    runtime.openmp[clang]: [fail, libomp-17-dev]
    runtime.coverage[gcc]: [warn, gcov]
    compile.libcxx[clang++]: [fail, 'libc\+\+\.so\.1.*libc\+\+1-17']
    assist.gdb[CC]: [fail, Dwarf Error]
    assist.gdb-string[CXX]: [fail, Dwarf Error]
    assist.clang-tidy: [fail, libclang-common]
    build.git: [warn, git-remote-https]
    build.git-checkout: [fail, safe.directory]
    packages.consistent[libjsoncpp26]: [warn, cmake depends]
    packages.files[cmake]: [warn, /usr/bin/ctest]

builds:
  script: |
    rm /usr/include/c++/*/thread /usr/share/cmake*/Modules/CMakeDetermineCXXCompiler.cmake
    echo 'disable = true' > /etc/ccache.conf
    echo 'build --no_such_option' >> /etc/bazel.bazelrc
    ln -s /usr/bin/g++ /usr/local/bin/gcc
    ln -s /usr/bin/gcc /usr/local/bin/c++
    ln -s /usr/bin/gcc /usr/local/bin/gcc-99
    echo 'export CC=/opt/gone/cc' > /etc/profile.d/zzz.sh
  changes:
    - ENV MAKEFLAGS=-n CMAKE_GENERATOR=Xcode CFLAGS=--cuda-path=/usr/local/cuda CXXFLAGS=-Ofast AR=/opt/gone/ar
  finds:
    build.make: [fail, MAKEFLAGS=-n breaks it]
    build.cmake: [fail, CMakeDetermineCXXCompiler]
    build.cmake-generator: [warn, CMAKE_GENERATOR=Xcode breaks it]
    build.ccache: [warn, disable = true]
    bazel.detected-toolchain: [fail, --no_such_option]
    compile.hello[gcc]: [fail, '/usr/local/bin/gcc.*g\+\+.*compiles C as C\+\+']
    compile.hello[c++]: [fail, is a C driver]
    compile.chosen[CC-root-login]: [fail, /opt/gone/cc]
    compile.standard-library[g++]: [fail, 'libstdc\+\+-14-dev']
    compile.werror[CC]: [fail, CFLAGS.*unused]
    compile.portable-flags[-Ofast]: [warn, floating-point]
    tools.variable[AR]: [fail, /opt/gone/ar does not exist]
    tools.gcc-has-cxx[g++-99]: [fail, 'apt-get install g\+\+-99']

unquoted-arguments:
  script: |
    printf '#!/bin/sh\nexec /usr/bin/gcc $@\n' > /usr/local/bin/gcc
    chmod 755 /usr/local/bin/gcc
  changes:
    - ENV CXXFLAGS=-fpie
  finds:
    compile.arguments[gcc]: [fail, '/usr/local/bin/gcc does not pass on.*"\$@"']
    compile.portable-flags[-fpie]: [warn, shared libraries]

compilers:
  script: |
    gcc=$(dirname $(gcc -print-libgcc-file-name))
    mkdir $gcc/../15 && cp -a $gcc/crt* $gcc/libgcc* $gcc/../15/
  changes: [ENV CC=/usr/bin/clang-17]
  finds:
    compile.hello[clang++]: [fail, 'apt-get install g\+\+-15']
    compile.real-path[CC]: [fail, symlink.*/usr/lib/llvm-17/bin/clang]
    environment.promised[CC]: [fail, CC=/usr/lib/llvm-17/bin/clang]

wrapper:
  script: |
    touch /opt/prefix.h
    printf '#!/bin/sh\nexec /usr/lib/llvm-17/bin/clang -include /opt/prefix.h "$@"\n' > /opt/cc && chmod 755 /opt/cc
  changes: [ENV CC=/opt/cc]
  finds:
    bazel.written-toolchain: [fail, /opt/prefix.h is outside]

environment:
  script: |
    echo 'export SDK=/opt/sdk; alias make="make -j"' >> /root/.bashrc
    echo 'PATH=/usr/bin:/bin; echo Welcome' > /etc/profile.d/zzz.sh
    echo 'umask 077' >> /root/.bashrc
    echo 'export TYPED=1' >> /etc/bash.bashrc
    mkdir -p /srv/a/b/c/d; echo 'machine example.com password hunter22' | tee /srv/a/b/c/d/.netrc > /root/.netrc
    mkdir -p /opt/ccache/a /opt/open/stubs && chmod 777 /opt/open/stubs
    : > /etc/ssl/certs/ca-certificates.crt
    chmod 600 /usr/include/elf.h
    chmod 755 /tmp
  changes:
    - ENV LD_LIBRARY_PATH=:/opt/open/stubs CUDA_HOME=/usr/local/cuda LC_ALL=en_US.UTF-8 TZ=Mars/Olympus
    - ENV API_TOKEN=hunter22 https_proxy=http://proxy.invalid:3128 CCACHE_DIR=/opt/ccache
    - USER nobody
  finds:
    environment.same[root-login][PATH]: [fail, 'loses .*/opt/venv/bin.*/etc/profile']
    environment.same[root-login][SDK]: [fail, ': /root/.bashrc changes it']
    environment.same[root-login][make]: [fail, alias]
    environment.same[stranger-bash-interactive][TYPED]: [fail, /etc/bash.bashrc changes it]
    environment.start-up[root-login]: [warn, Welcome]
    environment.start-up[root-bash-interactive]: [warn, umask is 0077]
    environment.search-paths[LD_LIBRARY_PATH]: [warn, empty element]
    environment.location[CUDA_HOME]: [warn, does not exist]
    environment.leftovers[API_TOKEN]: [fail, secret]
    environment.leftovers[https_proxy]: [fail, proxy]
    environment.leftovers[/root/.netrc]: [fail, credentials]
    environment.leftovers[/srv/a/b/c/d/.netrc]: [fail, credentials]
    system.locale: [fail, en_US.UTF-8.*locale-gen]
    system.time-zone: [warn, tzdata]
    system.certificates: [warn, ca-certificates]
    permissions.readable[/usr/include/elf.h]: [warn, mode 600]
    permissions.protected[/opt/open/stubs]: [warn, world-writable]
    permissions.temporary: [fail, chmod 1777 /tmp]
    permissions.cache[CCACHE_DIR]: [warn, /opt/ccache]
    permissions.user: [warn, /nonexistent]

loader:
  script: |
    mkdir -p /opt/old /opt/sdk /opt/cuda/stubs
    echo 'int f(void) { return 0; }' > /tmp/f.c
    echo 'GLIBCXX_3.4.19 { global: f; };' > /tmp/versions
    gcc -shared -Wl,-soname,libstdc++.so.6,--version-script=/tmp/versions /tmp/f.c -o /opt/old/libstdc++.so.6
    gcc -shared -Wl,-soname,libfresh.so.1 /tmp/f.c -o /usr/local/lib/libfresh.so.1
    gcc -shared /tmp/f.c -o /tmp/libgone.so
    echo 'int f(void); int main(void) { return f(); }' | gcc -xc - -L/tmp -lgone -o /usr/local/bin/needy
    echo '{"version": 1, "library_path": ["/opt/sdk"]}' > /etc/rolecast/sdk.json
    echo /opt/gone/libmalloc.so > /etc/ld.so.preload
  changes: ['ENV LD_LIBRARY_PATH=/opt/old:/opt/cuda/stubs']
  finds:
    loader.preload: [fail, /etc/ld.so.preload names /opt/gone/libmalloc.so]
    loader.cache: [fail, libfresh.so.1.*ldconfig]
    loader.promised[/opt/sdk]: [fail, does not search]
    loader.dependencies[libgone.so]: [warn, /usr/local/bin/needy]
    loader.stubs[/opt/cuda/stubs]: [warn, LD_LIBRARY_PATH]
    loader.libstdcxx: [fail, '/opt/old/libstdc\+\+.so.6, through LD_LIBRARY_PATH']

tools:
  script: |
    cp /usr/bin/ninja /usr/local/bin/ninja
    printf '\363\000' | dd of=/usr/local/bin/ninja bs=1 seek=18 conv=notrunc
    ln -s /opt/gone/mold /usr/local/bin/ld.mold
    printf '#!/opt/gone/python\n' > /usr/local/bin/lit && chmod 755 /usr/local/bin/lit
    ln -s /usr/bin/gcc /opt/venv/bin/clang-format
    ln -s /usr/lib/llvm-17/bin/clang++ /usr/local/bin/c++
    rm /usr/lib/llvm-17/bin/clangd
    chmod 700 /usr/bin/make
    echo '{"version": 1, "tools": {"git": {"path": "/usr/bin/git", "version": "1"}}}' > /etc/rolecast/zzz.json
  expect: {clang: "1", clagn: ""}
  finds:
    tools.start[/usr/local/bin/ninja]: [fail, another architecture.*riscv64]
    tools.start-for-others[/usr/bin/make]: [fail, mode 700]
    tools.files[/usr/local/bin/ld.mold]: [warn, dangling]
    tools.files[/usr/local/bin/lit]: [warn, interpreter /opt/gone/python]
    tools.promised[git]: [fail, promises git 1]
    tools.promised[clangd]: [fail, no such program]
    tools.expected[clang]: [fail, '17.0.6, but you expect clang 1']
    tools.expected[clagn]: [fail, did you mean "clang"]
    tools.pairs[cc]: [warn, 'cc and c\+\+ do not match']

python:
  script: |
    site=$(echo /opt/venv/lib/python*/site-packages)
    rm /usr/lib/python3*/lib-dynload/_sqlite3* /opt/venv/bin/python
    rm -r /usr/lib/python3*/ensurepip
    mkdir /opt/modules $site/fussy-1.dist-info && touch /opt/modules/this.py
    printf 'Metadata-Version: 2.1\nName: fussy\nVersion: 1\nRequires-Dist: setuptools<2\n' > $site/fussy-1.dist-info/METADATA
    echo 'import gone' > $site/broken.pth
    ln -sf /usr/bin/python3 /opt/venv/bin/python3
    sed -i '1s/python$/python3/' /opt/venv/bin/pip
    printf '#!/bin/sh\necho "pip 9.0 from /usr/lib/python2.7"\n' > /opt/venv/bin/pip3
  changes: [ENV PYTHONPATH=/opt/modules LDSHARED=false]
  finds:
    python.starts: [warn, broken.pth]
    python.name: [warn, python-is-python3]
    python.modules[sqlite3]: [warn, _sqlite3]
    python.path: [warn, /opt/modules/this.py shadows]
    python.setuptools: [warn, LDSHARED=false breaks it]
    python.pip: [fail, pip3 is the pip of another Python]
    python.requirements: [warn, fussy 1 has requirement]
    python.venv: [fail, 'python3\.\d+-venv']

newer:
  script: |
    rm /usr/include/python3*/Python.h /usr/lib/gcc/*/*/libubsan.[as]*
    printf '#!/bin/sh\n[ "$1" != --version ] || exec echo bazel 9.0.0\nexit 36\n' > /usr/local/bin/bazel
  finds:
    runtime.undefined-sanitizer[gcc]: [warn, ubsan]
    bazel.action: [fail, /usr/local/bin/bazel fails.*status 36]
    python.extension[root]: [fail, 'python3\.\d+-dev']

companions:
  script: |
    bin=/usr/lib/llvm-17/bin
    old() { printf '#!/bin/sh\n[ "$1" != --version ] || exec echo "%s"\necho "%s" >&2; exit 1\n' "$2" "$3" > $1; chmod 755 $1; }
    old /usr/local/bin/gcov 'gcov (GCC) 9.5.0' "version 'B42*', prefer 'A95*'"
    old $bin/llvm-profdata 'LLVM version 14.0.6' 'raw profile version mismatch'
    old /usr/local/bin/gcc-ar 'GNU ar 2.30' "Cannot find plugin 'liblto_plugin.so'"
    old $bin/llvm-config 14.0.6 ''
    old /usr/local/bin/mpicxx 'g++ 14' 'x86_64-conda-linux-gnu-c++: not found'
    old /usr/local/bin/mpirun 'HYDRA build details:' ''
    old /usr/local/bin/gfortran 'GNU Fortran 14' "gfortran: fatal error: cannot execute 'f951'"
    old /usr/local/bin/protoc 'libprotoc 3.6.1' 'protoc: symbol lookup error'
    old /usr/local/bin/meson 1.0 'ERROR: Could not detect Ninja v1.8.2 or newer'
    old /usr/local/bin/autoreconf 2.72 'autom4te: error: need GNU m4 1.4 or later'
    old /usr/local/bin/automake 1.17 ''
    printf '#!/usr/bin/python3\nimport conans\n' > /usr/local/bin/conan
    printf '#!/bin/sh\nexec gcc -I/opt "$@"\n' > /usr/local/bin/mpicc
    printf '#define OPEN_MPI\n#define MPI_Initialized(flag) (*(flag) = 0)\n' > /opt/mpi.h
    printf '#!/bin/sh\n[ "$1" != --version ] || exec echo clang version 14.0.0\nexec clang++ "$@"\n' > /usr/local/bin/clang++-14
    chmod 755 /usr/local/bin/clang++-14 /usr/local/bin/conan /usr/local/bin/mpicc
    rm $bin/clang-scan-deps /usr/bin/clang-scan-deps* /usr/include/linux/futex.h
    echo 'static_assert(__cplusplus < 202000, "too new for this compiler");' >> /usr/include/c++/14/chrono
    ln -s libgone.so.1 /usr/lib/$(gcc -dumpmachine)/libgone.so
    rm /usr/bin/g++
    old /usr/local/bin/python3.9 'Python 3.9.2' '' && ln -sf /usr/local/bin/python3.9 /usr/bin/python3
    fake ccache : && sed -i '2i echo "ccache: /opt/conda/lib/libtinfo.so.6: no version information available" >&2' /usr/bin/ccache
  changes: [ENV PKG_CONFIG_LIBDIR=/opt]
  finds:
    companion.gcov[gcc]: [warn, 'gcov is version 9.5.0.*gcov-14']
    companion.llvm-cov[clang]: [warn, llvm-profdata is version 14]
    companion.archiver[gcc-ar]: [warn, gcc-ar]
    companion.llvm-config[clang]: [warn, is version 14.0.6]
    companion.mpi[mpicc]: [warn, 'Open MPI, and mpirun is that of MPICH']
    companion.mpi[mpicxx]: [warn, x86_64-conda-linux-gnu-c]
    companion.gfortran: [warn, f951|gfortran]
    companion.protoc: [warn, protoc]
    companion.cmake: [warn, clang-tools-17]
    build.meson: [warn, '[Nn]inja']
    build.autotools: [warn, m4]
    build.pkg-config: [warn, PKG_CONFIG_LIBDIR]
    compile.cxx20[clang++-14]: [warn, libstdc\+\+ 14]
    compile.system-libraries[gcc]: [warn, linux-libc-dev]
    tools.start-helpers[/usr/local/bin/conan]: [warn, conan]
    tools.links[/usr/lib/x86_64-linux-gnu/libgone.so]: [warn, dangling]
    tools.plain-names[g++]: [warn, no command named g\+\+]
    tools.own-libraries[/opt/conda/lib/libtinfo.so.6]: [warn, /opt/conda/lib off LD_LIBRARY_PATH]
    packages.system-python: [warn, switched to Python 3.9]
    packages.files[libstdc++-14-dev]: [warn, 'altered: /usr/include/c\+\+/14/chrono']

wheels:
  script: |
    site=$(echo /opt/venv/lib/python*/site-packages)
    sed -i --follow-symlinks -E "s#(['\"]AR['\"]:) *['\"][^'\"]*['\"]#\1 '/tools/llvm-ar'#" /usr/lib/python3*/_sysconfigdata_*.py
    echo 'raise SystemExit("error: invalid command '"'bdist_wheel'"'")' > $site/setuptools/command/bdist_wheel.py
    echo 'raise ValueError("numpy.dtype size changed, may indicate binary incompatibility")' > $site/pandas.py
    echo 'rolecast-backend==0' > /opt/constraints.txt
    rm /usr/lib/*/libpython3*.so /usr/lib/python3*/config-*/libpython3*
    printf '#!/bin/sh\necho .cpython-39-x86_64-linux-gnu.so\n' > /opt/venv/bin/python3-config
    printf '#!/bin/sh\necho "cannot repair: too-recent versioned symbols" >&2; exit 2\n' > /usr/local/bin/auditwheel
    chmod 755 /opt/venv/bin/python3-config /usr/local/bin/auditwheel
  changes: [ENV PIP_CONSTRAINT=/opt/constraints.txt AUDITWHEEL_PLAT=manylinux_2_28_x86_64]
  finds:
    python.build-tools[/tools/llvm-ar]: [warn, sysconfig]
    python.embedding: [warn, python3]
    python.config: [warn, belongs to another Python]
    python.imports[pandas]: [warn, another version of NumPy]
    wheel.setuptools: [warn, bdist_wheel]
    wheel.isolated: [warn, PIP_CONSTRAINT=/opt/constraints.txt breaks it]
    wheel.manylinux: [fail, newer glibc]

bare:
  script: |
    lib=/usr/lib/$(gcc -dumpmachine)
    mkdir /opt/lib
    mv $lib/libjsoncpp.so* $lib/libsqlite3.so* /opt/lib && ldconfig
    rm /usr/bin/python3 && ln -sf /usr/bin/python3.13 /opt/venv/bin/python3 && ln -sf python3 /opt/venv/bin/python
    printf '#!/bin/sh\nexec clang "$@"\n' > /opt/cc && chmod 755 /opt/cc && rm -f /usr/bin/clang /usr/local/bin/clang
  changes: [ENV LD_LIBRARY_PATH=/opt/lib CC=/opt/cc]
  finds:
    bare.tools[/usr/bin/cmake]: [warn, needs the variable LD_LIBRARY_PATH.*ldconfig]
    bare.compiler[CC]: [warn, needs the variable PATH]
    bare.python: [warn, needs the variable LD_LIBRARY_PATH]
    bare.python3: [warn, ln -s /usr/bin/python3.13]

settings:
  script: |
    printf '#define ZLIB_VERSION "1.0.4"\nconst char *zlibVersion(void);\n' > /usr/local/include/zlib.h
    ln -sf /usr/lib/$(gcc -dumpmachine)/libz.so.1 /usr/local/lib/libz.so
    printf '[install]\nuser = yes\n' > /etc/pip.conf
    rm /usr/bin/cc
  changes: [ENV PIP_IGNORE_INSTALLED=1 DESTDIR=/staging]
  finds:
    link.versions: [warn, /usr/local/include/zlib.h is the header of zlib 1.0.4]
    python.pip-settings[PIP_IGNORE_INSTALLED]: [warn, overwrite]
    python.pip-settings[pip.conf's user]: [warn, virtual environment]
    tools.cc: [warn, no command named cc]
    environment.harmful[DESTDIR]: [warn, make install]

pip-and-path:
  script: |
    site=$(echo /opt/venv/lib/python*/site-packages)
    echo 'def main(): print("cmake version 3.27.0")' > $site/cmake.py
    printf '#!/opt/venv/bin/python\nfrom cmake import main\nmain()\n' > /opt/venv/bin/cmake
    chmod 755 /opt/venv/bin/cmake
    mkdir -p /opt/tools && mv /usr/bin/ninja /opt/tools
  changes: ['ENV PATH=/opt/venv/bin:/opt/tools:/usr/local/bin:/usr/bin:/bin']
  finds:
    wheel.isolated-tools[/opt/venv/bin/cmake]: [warn, isolated builds.*pip uninstall cmake]
    bare.commands[/opt/tools]: [warn, ninja is only in /opt/tools]
