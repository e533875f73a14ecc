#!/usr/bin/python
"""Configures conda-forge's GCC or clang, so that it and its programs need no activated environment."""

from __future__ import annotations

import os
import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ansible.module_utils.basic import AnsibleModule

HEADER = "# Written by the role conda_compiler.\n"
#: The libraries that clang's programs may need. The prefix's other libraries would hide the base's.
RUNTIMES = ("libatomic.", "libc++", "libgcc_s.so.", "libomp.", "libstdc++.so.", "libunwind.")
#: Adds options to a link. In clang's own configuration they would make `clang -v` try to link.
LINKER = """\
#!/bin/sh
{header}case " $* " in *" -static "* | *" -r "*) ;; *) set -- "$@" -rpath {runtime} ;; esac
exec {linker} "$@" {options}
"""


class Link(NamedTuple):
    target: str


class Toolchain:
    """Says which files to add to a prefix. Each is a text or a link."""

    def __init__(self, prefix: str, machine: str, base_libraries: bool, static_libstdcxx: bool) -> None:
        self.prefix, self.triple = Path(prefix), f"{machine}-conda-linux-gnu"
        #: GCC's own folder, which holds libstdc++ for clang too.
        self.gcc = next(self.prefix.glob(f"lib/gcc/{self.triple}/*/crtbegin.o")).parent
        self.compile_options: list[str] = []
        self.first_link_options: list[str] = []
        self.last_link_options: list[str] = []
        if base_libraries:  # searched last, so that the C library is always the sysroot's
            multiarch = f"{machine}-linux-gnu"
            includes = ("/usr/local/include", f"/usr/include/{multiarch}", "/usr/include")
            libraries = ("/usr/local/lib64", "/usr/local/lib", f"/usr/lib/{multiarch}", "/usr/lib64")
            self.compile_options = [f"-idirafter {folder}" for folder in includes]
            # The base's libraries may use symbols of a glibc that is newer than the sysroot.
            self.last_link_options = [*(f"-L{folder}" for folder in libraries), "--allow-shlib-undefined"]
        if static_libstdcxx:  # unlike -static-libstdc++, this also holds for an explicit -lstdc++
            self.first_link_options = [f"-L{self.prefix}/static"]
            self.last_link_options.append("--exclude-libs=libstdc++.a")

    def files(self) -> Iterator[tuple[Path, str | Link]]:
        if self.first_link_options:
            yield self.prefix / "static/libstdc++.a", Link(f"{self.gcc}/libstdc++.a")
        yield from self._for_clang() if (self.prefix / "bin/clang").exists() else self._for_gcc()

    def _for_gcc(self) -> Iterator[tuple[Path, str | Link]]:
        for program in self.prefix.glob(f"bin/{self.triple}-*"):
            if program.suffix != ".cfg":
                yield program.with_name(program.name[len(self.triple) + 1 :]), Link(program.name)
        for plugin in self.prefix.glob("libexec/gcc/*/*/liblto_plugin.so"):  # ar needs it for -flto
            yield self.prefix / "lib/bfd-plugins" / plugin.name, Link(str(plugin))
        specs = {
            "cpp_unique_options": self.compile_options,
            "link": self.first_link_options,
            "link_libgcc": self.last_link_options,
        }
        yield self.gcc / "conda.specs", "".join(f"*{k}:\n+ {' '.join(v)}\n\n" for k, v in specs.items() if v)

    def _for_clang(self) -> Iterator[tuple[Path, str | Link]]:
        programs, runtime = self.prefix / "bin", self.prefix / "runtime"
        for library in self.prefix.glob("lib/lib*"):
            if library.name.startswith(RUNTIMES):
                yield runtime / library.name, Link(f"../lib/{library.name}")
        if (openmp := self.prefix / "include/omp.h").exists():
            for header in self.prefix.glob("lib/clang/*/include/stddef.h"):
                yield header.with_name("omp.h"), Link(str(openmp))

        # conda-forge has no plugin for link-time optimization with GNU ld.
        options = [f"--sysroot={self.prefix}/{self.triple}/sysroot", "-fuse-ld=lld"]
        options += ["-fstandalone-debug"]  # or gdb cannot print a std::string
        options += self.compile_options + self.first_link_options
        for driver in ("clang", "clang++", "clang-cpp"):
            yield programs / f"{self.triple}-{driver}.cfg", HEADER + "\n".join(options) + "\n"

        linkers = {"ld.lld": [f"{programs}/lld", "-flavor", "gnu"]}
        if not (gnu := programs / f"{self.triple}-ld").is_symlink():  # or the script would call itself
            linkers[f"{gnu.name}.bfd"] = [str(gnu)]
        for name, linker in linkers.items():
            script = LINKER.format(
                header=HEADER,
                runtime=shlex.quote(str(runtime)),
                linker=shlex.join(linker),
                options=shlex.join([f"-L{runtime}", *self.last_link_options]),
            )
            yield programs / name, script


def write(path: Path, content: str | Link) -> bool:
    """Replaces the file, never what it links to, and returns whether it differed."""
    if path.is_symlink():
        if content == Link(os.readlink(path)):
            return False
    elif path.exists() and isinstance(content, str) and path.read_bytes() == content.encode():
        return False
    path.parent.mkdir(exist_ok=True)
    path.unlink(missing_ok=True)
    if isinstance(content, Link):
        path.symlink_to(content.target)
    else:
        path.write_text(content)
        path.chmod(0o755 if content.startswith("#!") else 0o644)
    return True


def main() -> None:
    text, flag = {"type": "str", "required": True}, {"type": "bool", "required": True}
    module = AnsibleModule(
        {"prefix": text, "machine": text, "base_libraries": flag, "static_libstdcxx": flag}
    )
    os.umask(0o022)
    changes = [write(path, content) for path, content in list(Toolchain(**module.params).files())]
    module.exit_json(changed=any(changes))


if __name__ == "__main__":
    main()
