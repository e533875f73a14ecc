"""The image works for users other than root, and does not let them change its tools."""

import re
import shlex
from dataclasses import replace

import pytest

from rolecast.verify.harness.executor import UNKNOWN_UID
from rolecast.verify.harness.fault import Fault, raise_all
from rolecast.verify.harness.fixtures import each, image_only, when
from rolecast.verify.harness.image import ImageUnderTest
from rolecast.verify.harness.image_faults import closed_paths, closed_tmp

CACHES = re.compile(
    r"HOME|(XDG_CACHE|BAZELISK|TRITON)_HOME|(S?CCACHE|PIP_CACHE|UV_CACHE|CCACHE_TEMP)_?DIR|GO(CACHE|TMPDIR)"
    r"|(TRITON_CACHE|TORCHINDUCTOR_CACHE|TORCH_EXTENSIONS|JAX_COMPILATION_CACHE|CARGO_TARGET)_DIR|CUDA_CACHE_PATH"
)
#: Succeeds if the folder in $path can be written to, or made.
WRITABLE = (
    "case $path in /proc/* | /sys/*) exit 1 ;; esac; "
    'until [ -e "$path/." ] || [ -e "$path" ]; do path=${path%/*}; done; test -d "$path/" && test -w "$path/"'
)


@pytest.mark.slow
@image_only
def test_readable(image: ImageUnderTest) -> None:
    """Anyone can read the toolchain. What was installed under umask 077 works for root only."""
    if not image.run("command -v find").ok:
        pytest.skip("The image has no `find`.")
    raise_all(replace(fault, optional=True) for fault in closed_paths(image))


@image_only
def test_protected(image: ImageUnderTest) -> None:
    """No tool, and no folder on a search path, is writable for everyone."""
    folders = [*image.search_path("PATH"), *image.search_path("LD_LIBRARY_PATH")]
    paths = [*folders, *(tool.real for tool in image.tools.values())]
    run = image.run(
        f'for path in {shlex.join(paths)}; do [ ! -w "$path" ] || echo "$path"; done', UNKNOWN_UID
    )
    venv = image.features("install_deps").get("venv")  # The role may open it, so that anyone can pip install.
    raise_all(
        Fault(
            f"{path} is world-writable, so any user can replace the tools or libraries that others run.",
            f"Run `chmod o-w {path}`.",
            replace(run, command=f"test -w {path}", stdout=""),
            optional=True,
            subject=path,
        )
        for path in dict.fromkeys(run.stdout.splitlines())
        if not (venv and path.startswith(f"{venv}/"))
    )


def test_temporary(image: ImageUnderTest) -> None:
    """/tmp and $TMPDIR, where compilers write, are writable for everyone."""
    if fault := closed_tmp(image):
        raise fault


@each("name", lambda image: [n for n, value in image.env.items() if value[:1] == "/" and CACHES.fullmatch(n)])
def test_cache(image: ImageUnderTest, name: str) -> None:
    """The folder that a cache variable names is writable, even if root filled it during the build."""
    own = image.own_user
    context = own if own and image.has_user(own.name) else UNKNOWN_UID
    full = 'for inner in "$path"/*/; do [ ! -d "$inner" ] || [ -w "$inner" ] || exit; done'
    if not (run := image.run(f"path={shlex.quote(image.env[name])}; {full}; {WRITABLE}", context)).ok:
        path = image.env[name]
        cause = (
            f"{name} is {path}, which is not writable {'for you' if image.is_host else context.description}."
        )
        raise Fault(
            cause, f"Run `mkdir -p {path} && chmod -R a+rwX {path}`, or unset {name}.", run, True, name
        )


@when(lambda image: image.own_user)
def test_user(image: ImageUnderTest) -> None:
    """The image's own user exists, and can write to its home and its working folder."""
    context = image.own_user
    assert context
    name = context.name
    if not image.has_user(name):
        cause = f"The image's user, {name}, is not in /etc/passwd, so no container starts."
        raise Fault(cause, f"Create {name} with useradd, or change USER.", subject="USER")
    folders = {"home folder (HOME)": "$HOME"} if not name.isdigit() else {}
    if (workdir := image.info.config.get("WorkingDir") or "/") != "/":
        folders["working folder (WORKDIR)"] = shlex.quote(workdir)
    for what, folder in folders.items():
        if not (run := image.run(f"echo {folder}; test -d {folder} && test -w {folder}", context)).ok:
            path = run.stdout.strip()
            cause = f"The {what} of {name}, {path}, is missing or not writable for that user."
            fix = f"Run `mkdir -p {path} && chown -R {context.user} {path}`."
            raise Fault(cause, fix, run, optional=True, subject=path)
