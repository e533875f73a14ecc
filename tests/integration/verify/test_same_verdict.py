"""A verification that reuses passes, as `build` does, finds what a fresh one finds."""

import io
import os
import random
import tarfile
from contextlib import ExitStack
from dataclasses import dataclass, field, replace

import pytest

from rolecast.oci.image import Image
from rolecast.oci.store import Store
from rolecast.verify import Options, verify

SEEDS = int(os.environ.get("ROLECAST_TEST_SEEDS", "1"))
STEPS = 3
#: The last names framework.jax, which a broken Python hides, and tools.expected, so that it always matches.
CHECKS = ("tools", "python.starts", "*.*x*")
SITE = "usr/local/lib/python3.13/dist-packages"
BROKEN = "import os; os._exit(3)"
#: It takes an optional package if there is one, and reads a variable whose name no search would find.
JAX = """import importlib.metadata, importlib.util, os, types
assert not importlib.util.find_spec("optional") and "jax_mode".upper() not in os.environ
assert not importlib.metadata.entry_points(group="jax_plugins")
numpy, jit = types.SimpleNamespace(ones=list), lambda function: lambda x: 836
"""
#: A tool and a start-up hook of Python, each of which reads a variable in a file other than its own program.
FILES = {
    "usr/local/bin/fetcher": "#!/bin/sh\n. /usr/lib/fetcher.sh\necho fetcher 1.2",
    "usr/lib/fetcher.sh": '[ -z "$FETCHER_RC" ] || exit 2',
    f"{SITE}/hook.pth": "import os; os.environ.get('HOOK_MODE') and os._exit(3)",
    f"{SITE}/parts.pth": "import os; os.environ.get('PART_' + 'ONE') and os._exit(3)",
    "opt/modules": "-> /lib/linked",
    f"{SITE}/jax.py": JAX,
}
#: Each edit's files, variables and options.
HARMFUL = {
    "another version is expected": ({}, {}, {"expect": {"fetcher": "1", "python3": "3.99"}}),
    "an absent tool is expected": ({}, {}, {"expect": {"fetcher": "1", "absent": ""}}),
    "a variable stops an expected tool": ({}, {"FETCHER_RC": "/gone"}, {}),
    "a variable stops Python": ({}, {"HOOK_MODE": "1"}, {}),
    "a variable whose name is put together": ({}, {"PART_ONE": "1"}, {}),
    "a variable stops a framework": ({}, {"JAX_MODE": "1"}, {}),
    "a package that a framework looks for": ({f"{SITE}/optional.py": ""}, {}, {}),
    "a framework's plugin": ({f"{SITE}/extra-1.dist-info/entry_points.txt": "[jax_plugins]\na = a"}, {}, {}),
    "a folder appears on PYTHONPATH": ({"usr/lib/extra/sitecustomize.py": BROKEN}, {}, {}),
    "a file appears inside PYTHONPATH": ({"usr/libexec/sitecustomize.py": BROKEN}, {}, {}),
    "a folder appears behind a link": ({"usr/lib/linked/sitecustomize.py": BROKEN}, {}, {}),
    "a manual appears on PYTHONPATH": ({"usr/share/doc/examples/sitecustomize.py": BROKEN}, {}, {}),
}
HARMLESS = {
    "an unrelated variable": ({}, {"TEAM_MOTTO": "onward"}, {}),
    "a new program": ({"usr/bin/frobnicate": "#!/bin/sh"}, {}, {}),
    "a new folder": ({"usr/lib/unnamed/sitecustomize.py": BROKEN}, {}, {}),
    "a waiver": ({}, {}, {"waive": {"python": "known"}}),
}
EDITS = {
    **HARMFUL,
    **HARMLESS,
    "no waiver": ({}, {}, {"waive": {}}),
    "no PYTHONPATH": ({}, {"PYTHONPATH": ""}, {}),
    "another value": ({}, {"TEAM_MOTTO": "upward"}, {}),
    "a new module": ({f"{SITE}/new.py": ""}, {}, {}),
    "a newer tool": ({"usr/local/bin/fetcher": "#!/bin/sh\necho fetcher 2.0"}, {}, {}),
    "a promise": ({"etc/rolecast/a.json": '{"version": 1, "tools": {"cc": {"path": "/gone"}}}'}, {}, {}),
}


@dataclass(frozen=True)
class State:
    """What a spec gives: files on top of the base, variables, and the `verify` section."""

    files: dict = field(default_factory=dict)
    env: dict = field(
        default_factory=lambda: {"PYTHONPATH": "/lib/extra:/usr/libexec:/opt/modules:/usr/share/doc/examples"}
    )
    options: Options = field(default_factory=lambda: Options({"fetcher": "1", "python3": "3"}, only=CHECKS))

    def after(self, name):
        files, env, options = EDITS[name]
        return State(self.files | files, self.env | env, replace(self.options, **options))


def layer(files):
    archive = io.BytesIO()
    folders = {name[:n]: None for name in files for n, char in enumerate(name) if char == "/"}
    with tarfile.open(fileobj=archive, mode="w") as tar:
        for name, text in sorted((folders | files).items()):
            info = tarfile.TarInfo(name)
            info.mode = 0o755
            if text is None:
                info.type = tarfile.DIRTYPE
            elif text.startswith("-> "):
                info.type, info.linkname = tarfile.SYMTYPE, text[3:]
            else:
                info.size = len(text)
            tar.addfile(info, io.BytesIO(text.encode()) if info.size else None)
    return archive.getvalue()


@pytest.fixture(scope="module")
def check(engine, base_image, tmp_path_factory):
    """Verifies a state's image. The cache is the module's own, and has the passes of the first state."""
    cache, base = tmp_path_factory.mktemp("cache"), Image.of(engine.inspect(base_image), 0)
    store, refs = Store(cache), {}

    def run(state, reuse):
        image = replace(base, config={"Env": [*map("=".join, (base.env | state.env).items())]})
        for files in filter(None, (FILES, state.files)):
            image = image.with_layer(store.add([layer(files)]), "edit")
        if image.digest not in refs:
            refs[image.digest] = stack.enter_context(engine.loaded(store, image))
        return verify(engine, refs[image.digest], state.options, reuse=reuse, incremental=reuse)

    with ExitStack() as stack:
        stack.enter_context(pytest.MonkeyPatch.context()).setenv("ROLECAST_CACHE_DIR", str(cache))
        first = run(State(), reuse=True)
        assert first.ok, first.findings()
        yield run


def statuses(report):
    return {check.id: check.status for check in report.checks}


@pytest.mark.parametrize("name", HARMFUL)
def test_a_harmful_edit_fails(check, name):
    assert not check(State().after(name), reuse=True).ok


@pytest.mark.parametrize("name", HARMLESS)
def test_a_harmless_edit_reuses_passes_but_asks_for_what_is_expected(check, name):
    report = check(State().after(name), reuse=True)
    reused = {check.id for check in report.checks if check.reused}
    assert report.ok and "python.starts" in reused and "tools.expected[fetcher]" not in reused


def test_an_unrelated_package_does_not_run_the_frameworks_again(check):
    reused = {check.id for check in check(State().after("a new module"), reuse=True).checks if check.reused}
    assert "framework.jax" in reused and "python.starts" not in reused


@pytest.mark.parametrize("seed", range(SEEDS))
def test_random_edits_get_the_verdict_of_a_fresh_verification(check, seed):
    chance, state, made = random.Random(seed), State(), []
    for _ in range(STEPS):
        edited, names = state, chance.sample(sorted(EDITS), chance.randint(1, 2))
        for name in names:
            edited = edited.after(name)
        fresh = check(edited, reuse=False)
        assert statuses(check(edited, reuse=True)) == statuses(fresh), [*made, *names]
        if fresh.ok:
            state, made = edited, [*made, *names]
