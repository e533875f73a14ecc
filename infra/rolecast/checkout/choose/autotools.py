"""Chooses the commands that make and run a `configure` script."""

import os
import re

from rolecast.checkout.draft import Draft
from rolecast.checkout.files import Files
from rolecast.checkout.package import Package

_SCRIPTS = ("autogen.sh", "bootstrap", "bootstrap.sh", "buildconf", "autogen")
FILES = ("configure.ac", "configure.in", "configure", *_SCRIPTS)
#: The Debian packages that a macro needs.
_MACROS = {
    r"LT_INIT|A[CM]_PROG_LIBTOOL": "libtool",
    r"LT_LIB_DLLOAD|LT_SYS_SYMBOL_USCORE|LTDL_INIT": "libltdl-dev",
    r"AM_GNU_GETTEXT\w*|AM_ICONV": "gettext autopoint",
    r"AX_\w+": "autoconf-archive",
    r"A[CM]_PROG_LEX": "flex",
    r"AC_PROG_YACC": "bison",
    r"AC_PROG_F(C|77)": "gfortran",
    r"GTK_DOC_CHECK": "gtk-doc-tools",
    r"IT_PROG_INTLTOOL": "intltool",
}
_DOWNLOADS = r"^[^#\n]*?(\b(?:wget|curl|git +clone|git +submodule)\b|download\w*\.sh)"


def choose(package: Package, draft: Draft) -> bool:
    """Returns whether the project is configured with a script."""
    files = package.files
    source = files.first("configure.ac", "configure.in")
    if source:
        _add_generation(files, source, draft)
    elif not files.first("configure"):
        return False
    elif package.exists or files.first("Cargo.toml", "go.mod"):
        draft.leave("the project has another build, and no configure.ac", "configure")
        return False
    draft.use("configure")
    command = _call(files, "configure") if files.first("configure") else "./configure"
    draft.run[command] = source or "configure"
    return True


def _add_generation(files: Files, source: str, draft: Draft) -> None:
    draft.use(source)
    for name in ("autoconf", "automake"):
        draft.add("install_deps_packages", name, source)
    has_copies = any(re.search(r"(^|/)ax_\w+\.m4$", name) for name in files.tree)
    for macro, names in _MACROS.items():
        if names == "autoconf-archive" and has_copies:
            continue
        if found := files.search(source, rf"^(?![ \t]*dnl)[^#\n]*?\b((?:{macro}))\b"):
            for name in names.split():
                draft.add("install_deps_packages", name, f"{found.place} calls {found.value}")
    command, why = "autoreconf --force --install", source
    has_rpath = any(name.endswith("config.rpath") for name in files.tree)
    if files.search(source, r"^[ \t]*(AM_ICONV)") and not has_rpath:  # automake wants it, and cannot add it
        given = files.search(source, r"^[ \t]*AC_CONFIG_AUX_DIR\(\[?([\w./-]+)")
        copy = f"install -D /usr/share/gettext/config.rpath ./{given.value if given else '.'}/config.rpath"
        command = f"{copy} && {command}"
    if (script := files.first(*_SCRIPTS)) and files.first("bootstrap.conf") and files.first("bootstrap"):
        draft.add("install_deps_packages", "gnulib", "bootstrap.conf; the script would download it")
        draft.use("bootstrap", script)
        command = f"{_call(files, 'bootstrap')} --skip-po --no-git --gnulib-srcdir=/usr/share/gnulib"
        why = "bootstrap.conf"
    elif script and (download := files.search(script, _DOWNLOADS)):
        draft.leave(f"{download.place} needs the network, so autoreconf runs in its place", script)
    elif script:
        draft.use(script)
        command, why = f"NOCONFIGURE=1 {_call(files, script)}", script
    if files.first("configure"):
        command, why = (
            f"test -f configure || {command}",
            f"{why}; the copy lacks a configure that git ignores",
        )
    draft.run[command] = why


def _call(files: Files, script: str) -> str:
    """Returns the command for a script. An archive or another system may have dropped its mode."""
    return f"./{script}" if os.stat(files.root / script).st_mode & 0o100 else f"bash {script}"
