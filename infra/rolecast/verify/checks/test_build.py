"""Build systems, pkg-config, compiler caches and git."""

import re
import shlex
from collections.abc import Iterator

import pytest

from rolecast.verify.harness.compiler import Compiler, chosen, chosen_compilers, compilers
from rolecast.verify.harness.executor import SAMPLES, UNKNOWN_UID, Run
from rolecast.verify.harness.failures import diagnose, require
from rolecast.verify.harness.fault import Fault, optional
from rolecast.verify.harness.fixtures import image_only, needs, when
from rolecast.verify.harness.image import ImageUnderTest

MAIN = "int main(void) { return 0; }"
#: The variables that send sccache to a service.
REMOTE_STORAGE = re.compile(r"SCCACHE_(BUCKET|ENDPOINT|S3|REDIS|MEMCACHED|GCS|AZURE|GHA|WEBDAV|OSS|COS)\w*")

compiles_c = when(lambda image: chosen(image, "c"))


def proven_cc(image: ImageUnderTest) -> str:
    for compiler in chosen_compilers(image):
        compiler.prove()
    return chosen_compilers(image)[0].command


@compiles_c
@needs("make")
def test_make(image: ImageUnderTest) -> None:
    """make's built-in rules take CC and the flags from the environment."""
    script = f'make CC="{proven_cc(image)}" VPATH={SAMPLES} greet.o && test -s greet.o'
    require(image, script, UNKNOWN_UID)


@compiles_c
@needs("cmake")
def test_cmake(image: ImageUnderTest) -> None:
    """A project is configured, built and tested, with ninja if there is one."""
    proven_cc(image)
    generator = " -G Ninja" if image.has("ninja") else ""
    languages = "C;CXX" if chosen(image, "c++") else "C"
    script = f"cmake{generator} '-DLANGUAGES={languages}' {SAMPLES}/cmake && cmake --build . --target greet"
    # A launcher such as ccache needs a home, which a uid with no passwd entry lacks.
    require(image, f"HOME=$PWD; {script}", UNKNOWN_UID, prints="hello\n", timeout_factor=3)


@compiles_c
@needs("cmake")
def test_cmake_generator(image: ImageUnderTest) -> None:
    """CMake's default generator works: make, or what CMAKE_GENERATOR names."""
    with optional():
        require(image, f"cmake -DLANGUAGES=NONE {SAMPLES}/cmake")


@compiles_c
@when(lambda image: "meson" in image.helpers)
def test_meson(image: ImageUnderTest) -> None:
    proven_cc(image)
    script = f"meson setup out {SAMPLES}/meson && meson compile -C out && out/program"
    with optional():
        require(image, script, prints="hello\n", timeout_factor=3)


@when(lambda image: {"autoreconf", "automake"} <= image.helpers.keys())
def test_autotools(image: ImageUnderTest) -> None:
    """autoreconf makes a configure script. It needs m4, Perl's modules and automake's macros."""
    with optional():
        require(image, f"cp {SAMPLES}/autotools/* . && autoreconf -i && test -s configure", timeout_factor=3)


@needs("pkg-config")
def test_pkg_config(image: ImageUnderTest) -> None:
    """pkg-config finds the system's libraries. One from conda, or PKG_CONFIG_LIBDIR, hides them."""
    patterns = "/usr/lib/*-linux-*/pkgconfig/*.pc /usr/lib64/pkgconfig/*.pc"
    listed = image.run(f'for file in {patterns}; do [ ! -f "$file" ] || echo "$file"; done')
    if image.family != "conda" and (files := listed.stdout.splitlines()):
        folder, _, name = files[0].removesuffix(".pc").rpartition("/")
        run = image.run(f"pkg-config --print-errors --modversion {shlex.quote(name)}")
        if f"{name} was not found" in run.stderr or f"'{name}' found" in run.stderr:
            raise Fault(
                f"{image.tools['pkg-config'].path} does not search {folder}, so it finds none of the "
                "system's libraries.",
                f"Unset PKG_CONFIG_LIBDIR, use the system's pkg-config, or add {folder} to PKG_CONFIG_PATH.",
                run,
                optional=True,
            )


def sound_compilers(image: ImageUnderTest) -> Iterator[tuple[Compiler, str]]:
    """Yields each compiler that works, with the name for a source file in its language."""
    for compiler in compilers(image):
        try:
            compiler.prove()
        except Fault:
            continue  # `compile.hello` reports it.
        yield compiler, "main.c" if compiler.language == "c" else "main.cc"


@compiles_c
@needs("ccache")
def test_ccache(image: ImageUnderTest) -> None:
    """With each compiler, a file that is compiled twice comes from the cache, and still links."""
    proven_cc(image)
    for compiler, source in sound_compilers(image):
        cc = shlex.quote(compiler.tool.path)
        script = f"HOME=$PWD; export CCACHE_LOGFILE=log; echo '{MAIN}' >{source}"
        script += f" && ccache {cc} -c {source} && ccache {cc} -c {source} && {cc} main.o && ./a.out"
        script += (
            ' && while read -r line; do case $line in *Result:*) echo "${line#*Result: }";; esac; done <log'
        )
        with optional():
            run = require(image, script)
            if "hit" not in run.stdout:
                settings = image.run("ccache --show-config").stdout.splitlines()
                own = [
                    line for line in settings if not any(path in line for path in image.redirects.values())
                ]
                changed = "; ".join(line for line in own if not line.startswith("(default)"))
                raise Fault(
                    f"ccache caches nothing: the second compile of a file with {cc} was no hit. "
                    f"Its settings: {changed}.",
                    "Remove the setting that disables it, such as CCACHE_DISABLE or a line of ccache.conf.",
                    run,
                )


@when(lambda image: "sccache" in image.helpers and (compilers(image) or image.has("rustc")))
def test_sccache(image: ImageUnderTest) -> None:
    """With each compiler, a file that is compiled twice comes from the cache of a server of our own."""
    builds = {
        f"{shlex.quote(c.tool.path)} -c {source}": (MAIN, source) for c, source in sound_compilers(image)
    }
    if image.has("rustc"):
        builds["rustc --crate-name a --crate-type lib --emit=dep-info,link --out-dir . a.rs"] = ("", "a.rs")
    remote = " ".join(name for name in image.env if REMOTE_STORAGE.fullmatch(name))
    start = f"unset SCCACHE_NO_DAEMON {remote}; export SCCACHE_DIR=$PWD/cache SCCACHE_SERVER_UDS=$PWD/socket"
    start += "; trap 'sccache --stop-server >/dev/null 2>&1' EXIT"

    def explain(run: Run) -> Fault:
        if re.search(r"Address family not supported|cache storage failed", run.output):
            pytest.skip("This sccache needs the network, for its server or its storage.")
        if not run.ok:
            return diagnose(image, run)
        cause = f"sccache caches nothing: the second compile of a file with {build.split()[0]} was no hit."
        return Fault(cause, "See its statistics in the output, and its configuration file.", run)

    for build, (text, source) in builds.items():
        script = f"{start}; echo '{text}' >{source} && sccache {build} && sccache {build} && sccache -s"
        with optional():
            require(image, script, accept=has_hit, explain=explain)


def has_hit(run: Run) -> bool:
    return run.ok and bool(re.search(r"(?m)^Cache hits +[1-9]", run.stdout))


@needs("git")
def test_git(image: ImageUnderTest) -> None:
    """git commits, clones, and has its helper for HTTPS."""
    # A person's own hooks and signing key are left alone.
    settings = "-c user.name=dev -c user.email=dev@example.com -c commit.gpgsign=false -c core.hooksPath=none"
    commit = f"git {settings} -C a commit -q --allow-empty -m hello"
    script = (
        f"git init -q a && {commit} && git {settings} clone -q file://$PWD/a b && git -C b log --format=%s"
    )
    if image.is_host:  # They would lead git to the person's own repository.
        script = f"unset GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE GIT_OBJECT_DIRECTORY GIT_COMMON_DIR; {script}"
    require(image, script, prints="hello\n")
    # Called with no address, the helper only starts and shows its usage.
    with optional():
        require(image, "git remote-https", accept=lambda run: "usage" in run.stderr)


@needs("git")
@when(lambda image: image.has_role("configure_env"))
@image_only
def test_git_checkout(image: ImageUnderTest) -> None:
    """git accepts a mounted checkout, which belongs to another user."""
    folder = image.folder()
    require(image, "git init -q checkout", folder=folder)
    require(image, "git -C checkout status", UNKNOWN_UID, folder=folder)
