---
bazel_files_prefix: /opt/bazel

# Without the condition, every step that names the version would depend on the current folder.
bazel_files_version_file: >-
  {{ query('first_found', [bazel_version_file, bazel_version_file | realpath], skip=true) | join
     if bazel_version_file else '' }}
bazel_files_version: >-
  {{ lookup('file', bazel_files_version_file).splitlines()[:1]
     | join | regex_replace('^\ufeff', '') | trim
     if bazel_version_file else bazel_version | string }}

bazel_files_is_release: "{{ bazel_files_version is match('[0-9]+[.][0-9]+[.][0-9]+(rc[0-9]+)?$') }}"

# By what `uname -m` says.
bazel_files_processors:
  x86_64: {name: amd64, in_release: x86_64}
  aarch64: {name: arm64, in_release: arm64}

bazel_files_bazelisk_sha256:
  1.26.0:
    amd64: 6539c12842ad76966f3d493e8f80d67caa84ec4a000e220d5459833c967c12bc
    arm64: 54f85ef4c23393f835252cc882e5fea596e8ef3c4c2056b059f8067cd19f0351

# The JDK's needs for windows, fonts, sound and printing. Bazel's server has none of them.
bazel_files_spare_packages:
  [alsa-lib, cairo, font*, freetype, giflib, graphite2, harfbuzz, icu, keyutils, krb5, lcms2, lerc, libcups, libdeflate,
   libedit, libfreetype*, libglib, libharfbuzz, libjpeg-turbo, libpng, libtiff, libwebp-base, libxcb,
   ncurses, pixman, xorg-*]
bazel_files_spare_paths:
  - include
  - lib/*.a
  - lib/jvm/demo
  - lib/jvm/jmods
  - lib/jvm/lib/server/classes_nocoops*.jsa # only speeds up the start of a heap of over 32 GB
  - lib/jvm/lib/src.zip
  - lib/jvm/man
  - man
  - share/doc
  - share/gir-1.0
  - share/info
  - share/locale
  - share/man
