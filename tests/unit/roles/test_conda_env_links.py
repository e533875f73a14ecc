"""The program that links conda's packages into /usr/local, on a small system in a temporary folder."""

import json
import os
import subprocess
import sys

import pytest

from support import ROOT


class Machine:
    def __init__(self, root):
        self.root, self.prefix, self.local = root, root / "opt/conda-env", root / "usr/local"
        self.write("etc/debian_version")

    def write(self, path, text=""):
        (self.root / path).parent.mkdir(parents=True, exist_ok=True)
        (self.root / path).write_text(text)

    def package(self, name, files, depends=()):
        """A file whose text is None is there already."""
        for file, text in files.items():
            if text is not None:
                self.write(self.prefix / file, text)
        record = {"name": name, "files": list(files), "depends": list(depends)}
        self.write(self.prefix / f"conda-meta/{name}-1-0.json", json.dumps(record))

    def library(self, folder, name, source, *options, soname="1", version="V1"):
        """Compiles a library with versioned symbols, and returns its files."""
        self.write("versions", f"{version} {{ global: *; }};")
        self.write(file := self.root / folder / f"lib{name}.so.{soname}")
        linker = f"-Wl,-soname,{file.name},-rpath,$ORIGIN,--version-script,{self.root}/versions"
        command = ["gcc", "-shared", "-fPIC", "-xc", "-", "-o", file, linker, f"-L{file.parent}", *options]
        subprocess.run(command, input=source, text=True, check=True)
        if file.is_relative_to(self.prefix):
            file.with_name(f"lib{name}.so").symlink_to(file.name)
        return dict.fromkeys([f"lib/lib{name}.so", f"lib/{file.name}"])

    def link(self, *named, prefer=(), status=0):
        stamp = {"named": named, "locked": [], "pip": [], "variables": {}, "warnings": []}
        self.write(self.prefix / "conda-meta/rolecast", json.dumps(stamp))
        self.write(self.local / "lib/conda-env/prefer.json", json.dumps(prefer))
        command = [sys.executable, "-Bm", "conda_env_links", "--json", "--root", self.root]
        done = subprocess.run(
            command, cwd=ROOT / "roles/conda_env/files", env={}, capture_output=True, text=True
        )
        assert done.returncode == status, done.stderr
        return done.stderr if status else json.loads(done.stdout)

    def linked(self):
        paths = (path for path in self.local.rglob("*") if "conda-env" not in path.parts)
        return {str(path.relative_to(self.local)) for path in paths if not path.is_dir()}

    def answer_of(self, options):
        """Returns the status of a program that returns answer(), where the loader prefers the system."""
        program, source = self.root / "program", "int answer(void); int main(void) { return answer(); }"
        command = ["gcc", "-xc", "-", "-xnone", "-o", program, f"-L{self.local}/lib", *options.split()]
        subprocess.run(command, input=source, text=True, check=True)
        search = {"LD_LIBRARY_PATH": f"{self.root}/usr/lib:{self.local}/lib"}
        return subprocess.run(program, env=search).returncode


@pytest.fixture
def machine(tmp_path):
    return Machine(tmp_path)


def returning(number, name="answer"):
    return f"int {name}(void) {{ return {number}; }}"


@pytest.mark.parametrize("linker", ["bfd", "gold"])
def test_a_program_loads_the_library_whose_header_it_saw(machine, linker):
    machine.library("usr/lib", "both", returning(1))
    for name, number in (("both", 42), ("own", 43)):
        files = machine.library(machine.prefix / "lib", name, returning(number))
        machine.package(name, {f"include/{name}.h": "", **files})
    assert machine.link("both", "own")["env"] == {"LIBRARY_PATH": f"{machine.local}/lib"}
    assert [machine.answer_of(f"-l{name} -fuse-ld={linker}") for name in ("both", "own")] == [42, 43]
    assert {file for file in machine.linked() if file.endswith(".1")} == {"lib/libown.so.1"}


def test_a_library_that_needs_a_newer_libstdcxx_brings_it(machine):
    folder = machine.prefix / "lib"
    machine.library("usr/lib", "stdc++", returning(1, "old"), soname="6", version="GLIBCXX_3.4.1")
    runtime = machine.library(folder, "stdc++", returning(42, "new"), soname="6", version="GLIBCXX_3.4.99")
    machine.package("libstdcxx", runtime)
    files = machine.library(folder, "modern", "int new(void);" + returning("new()"), "-lstdc++")
    machine.package("modern", files, ["libstdcxx >=15"])
    machine.link("modern")
    assert machine.answer_of(f"-lmodern -Wl,--no-as-needed {machine.root}/usr/lib/libstdc++.so.6") == 42
    assert machine.linked() == {"lib/libmodern.so"}


@pytest.mark.parametrize(
    "rival", ["include/z.h", "lib64/libz.so", "share/pkgconfig/z.pc", "local/include/z.h"]
)
def test_a_package_gives_way_whole_to_what_is_installed_later(machine, rival):
    files = ["bin/z-config", "include/z.h", "include/z/more.h", "lib/libz.so", "lib/pkgconfig/z.pc"]
    machine.package("z", dict.fromkeys(files, ""))
    assert machine.link("z")["changed"] and machine.linked() == set(files)
    assert not machine.link("z")["changed"]
    (machine.root / "usr" / rival).unlink(missing_ok=True)
    machine.write(f"usr/{rival}", "the system's")
    [warning] = machine.link("z")["warnings"]
    assert f"the system has {machine.root}/usr/{rival}" in warning
    assert machine.linked() <= {"include/z.h"} and not (machine.local / "include/z").exists()
    assert (machine.root / "usr" / rival).read_text() == "the system's"


def test_compiled_code_does_not_meet_the_systems_header(machine):
    machine.write("usr/include/fmt.h")
    machine.package("fmt", {"include/fmt.h": "", **machine.library(machine.prefix / "lib", "fmt", "")})
    machine.package("log", {"include/log.h": "#include <fmt.h>", "lib/liblog.a": ""}, ["fmt"])
    machine.package("inward", {"include/inward.h": "", "lib/libinward.a": ""}, ["fmt"])
    assert "built for conda's fmt" in machine.link("log", "inward")["warnings"][0]
    assert machine.linked() == {"include/inward.h", "lib/libinward.a"}
    machine.write("usr/lib/libfmt.so.1")
    assert machine.link("log")["warnings"] == [] and "include/log.h" in machine.linked()


def test_commands(machine):
    machine.write("usr/bin/python3")
    machine.write("opt/venv/bin/cmake")
    record = {"path": [f"{machine.root}/opt/venv/bin"], "tools": {"cmake": {}}}
    machine.write("etc/rolecast/install_deps.json", json.dumps(record))
    python = ["bin/python", "bin/python3", "bin/python3.1", "bin/python3.12", "lib/libpython3.so"]
    machine.package("python", dict.fromkeys(python, ""), ["tk"])
    machine.package("tk", {"bin/wish": "", "include/tk.h": ""})
    machine.package("sqlite", {"bin/sqlite3": ""}, ["libsqlite", "tk"])
    machine.package("libsqlite", {"include/sqlite3.h": ""})
    for name in ("cmake", "pip"):
        machine.package(name, {f"bin/{name}": ""})
    [warning] = machine.link("cmake", "pip", "python", "sqlite")["warnings"]
    assert "cmake, pip, python" in warning and "conda_env_prefer" in warning
    assert machine.linked() == {"bin/python3.12", "bin/sqlite3", "include/sqlite3.h"}

    result, first = machine.link("cmake", prefer=["cmake"]), f"{machine.local}/lib/conda-env/bin"
    assert (result["folders"], result["warnings"], os.listdir(first)) == ([first], [], ["cmake"])
    assert result["tools"] == {"cmake": {"path": f"{first}/cmake"}}
    assert "that have commands are: cmake, pip" in machine.link("cmake", prefer=["cmak"], status=1)


def test_descriptions_name_the_prefix_only_for_what_is_not_linked(machine):
    machine.write("usr/bin/tool")
    (machine.root / "etc/debian_version").unlink()
    config, pc = "lib/cmake/a/aConfig.cmake", "lib/pkgconfig/a.pc"
    texts = {config: "${_IMPORT_PREFIX}/bin/tool ${_IMPORT_PREFIX}/include", pc: f"prefix={machine.prefix}"}
    machine.package("a", {"bin/tool": "", "include/a.h": "", **texts})
    assert machine.link("a")["env"] == {"PKG_CONFIG_PATH": f"{machine.local}/lib/pkgconfig"}
    assert (machine.local / pc).read_text() == f"prefix={machine.local}"
    assert (machine.local / config).read_text() == f"{machine.prefix}/bin/tool {machine.local}/include"
