"""The packages that `init --project` takes from the files of pip, uv, conda, pixi, Rust, Go and Node."""

import pytest

PYPROJECT = """\
[project]
name = "My.Lib"
version = "1"
requires-python = ">=3.11"
dependencies = ["six", "colorama; sys_platform == 'win32'"]
[project.optional-dependencies]
test = ["my_lib[Fast]", "pytest"]
fast = ["my-lib[test]", "numpy"]
docs = ["sphinx"]
[dependency-groups]
dev = [{include-group = "Lint"}]
lint = ["ruff"]
release = ["twine"]
"""
COMMIT = "0123456789" * 4
PYPI = 'registry = "https://pypi.example/simple"'


def locked(name, version, source=PYPI, more=""):
    return f'[[package]]\nname = "{name}"\nversion = "{version}"\nsource = {{ {source} }}\n{more}\n'


def wheel(tags):
    return (
        f'wheels = [{{ url = "https://files.example/numpy-1.26.4-{tags}.whl", hash = "sha256:{"0" * 64}" }}]'
    )


def uv_project(numpy=""):
    own = """\
dependencies = [
  { name = "six" }, { name = "colorama", marker = "sys_platform == 'win32'" },
  { name = "tomli", marker = "python_full_version < '3.13'" }, { name = "part" }, { name = "fork" },
  { name = "ours" }, { name = "torch" },
]
[package.optional-dependencies]
test = [{ name = "pytest" }, { name = "numpy" }]
docs = [{ name = "sphinx" }]
[package.dev-dependencies]
dev = [{ name = "ruff" }]
release = [{ name = "twine" }]"""
    entries = [
        locked("my-lib", "1", 'editable = "."', own),
        locked("part", "1", 'editable = "libs/part"', 'dependencies = [{ name = "idna" }]'),
        locked("fork", "1", f'git = "https://git.example/fork?branch=main#{COMMIT}"'),
        locked("ours", "1", 'registry = "https://me:s3cret@index.example/simple"'),
        locked("torch", "2.5.1+cpu", 'registry = "https://wheels.example/cpu"'),
        locked("numpy", "1.26.4", more=numpy),
        *(
            locked(name, "1.2")
            for name in ("colorama", "idna", "pytest", "ruff", "six", "sphinx", "tomli", "twine")
        ),
    ]
    lock = 'version = 1\nrequires-python = ">=3.11"\n' + "".join(entries)
    return {"pyproject.toml": PYPROJECT, "uv.lock": lock}


def test_extras_and_groups_for_development(draft):
    spec = draft({"pyproject.toml": PYPROJECT})
    assert sorted(spec.pip) == ["numpy", "pytest", "ruff", "six"]
    assert "development: docs." in spec.notes and "development: release." in spec.notes
    assert "- numpy  # pyproject.toml:8\n" in spec.text


@pytest.mark.parametrize(
    "files",
    [
        {"setup.py": "A = ['six']\nsetup(install_requires=A, extras_require={'test': 'mock', 'a': 'b'})"},
        {
            "setup.py": "setup()",
            "setup.cfg": "[options]\ninstall_requires =\n  six # why\n[options.extras_require]\ntest = mock",
        },
    ],
)
def test_what_setuptools_is_told(draft, files):
    assert draft(files).pip == ["six", "mock"]


def test_uv_lock_gives_its_versions_for_the_image(draft, tmp_path):
    trap = {"libs/part/setup.py": "open('ran', 'w')", "requirements.txt": "six==0.1"}
    files = uv_project() | trap
    spec = draft(files)
    assert spec.vars == {
        "conda_env_packages": ["uv"],
        "install_deps_pip_extra_indexes": ["https://wheels.example/cpu"],
        "install_deps_pip": [
            f"fork @ git+https://git.example/fork@{COMMIT}",
            *("idna==1.2", "numpy==1.26.4", "pytest==1.2", "ruff==1.2", "six==1.2", "torch==2.5.1+cpu"),
        ],
    }
    for words in ('"-e ./libs/part"', "ours==1 is left out", "requirements.txt: uv.lock gives"):
        assert words in spec.notes
    assert "s3cret" not in spec.text
    assert {str(path.relative_to(tmp_path)) for path in tmp_path.rglob("*") if path.is_file()} == files.keys()


def test_the_python_is_one_that_the_lock_has_wheels_for(draft):
    spec = draft(uv_project(wheel("cp312-cp312-manylinux2014_x86_64")))
    assert spec.vars["install_deps_python"] == "3.12" and "tomli==1.2" in spec.pip


def test_a_lock_that_is_stale_or_against_the_build_s_requirements(draft):
    pyproject = PYPROJECT.replace('["six"', '["attrs", "six"') + "[build-system]\nrequires = ['numpy>=2']"
    spec = draft(uv_project() | {"pyproject.toml": pyproject})
    assert {"attrs", "numpy>=2"} <= set(spec.pip) and "numpy==1.26.4" not in spec.pip
    assert "uv.lock lacks attrs" in spec.notes and "the build requires numpy>=2" in spec.notes


@pytest.mark.parametrize("name", ["environment-dev.yml", "dev-environment.yaml", "conda_env_test.yml"])
def test_the_environment_for_development_goes_first(draft, name):
    text = "channels: [conda-forge, pytorch]\ndependencies: [python=3.11, pytest, pip: [-r more.txt]]"
    files = {name: text, "environment.yml": "dependencies: [demo]", "pytest.ini": ""}
    spec = draft(files | {"CMakeLists.txt": "find_package(ZLIB REQUIRED)"})
    assert spec.vars == {"conda_env_file": name, "install_deps_python": "3.11"}
    assert "conda_env" in spec.roles
    assert "Not used: environment.yml" in spec.notes and "conda-forge: pytorch." in spec.notes


def test_what_conda_forge_lacks_is_widened_or_left_out(draft):
    lines = [
        "rust=1.86.0",
        "clang=21",
        "bazel 7.4.1",
        "pywin32=1  # [win]",
        "pip: [six, -e .]",
        "pytorch-cuda",
    ]
    spec = draft({"environment.yml": "\n- ".join(["dependencies:", *lines])})
    assert spec.vars == {
        "conda_env_packages": ["rust>=1.86.0", "clang", "bazel 7.4.1"],
        "install_deps_pip": ["six"],
    }
    assert "environment.yml:2 says =1.86.0, which conda-forge lacks" in spec.text and '"-e ."' in spec.notes
    assert "pytorch-cuda is left out" in spec.notes


def test_a_long_environment_has_its_pins_widened_too(draft):
    names = [f"package{number}" for number in range(60)]
    spec = draft({"environment.yml": "\n- ".join(["dependencies:", "rust=1.86.0", *names])})
    assert spec.vars["conda_env_packages"] == ["rust>=1.86.0", *names]


PIXI = "[workspace]\nplatforms = ['linux-64']\n"


@pytest.mark.parametrize(
    ("files", "variables"),
    [
        ({"pixi.toml": PIXI, "environment.yml": "dependencies: []"}, {"conda_env_file": "pixi.toml"}),
        ({"pixi.toml": PIXI, "pixi.lock": ""}, {"conda_env_file": "pixi.lock"}),
        ({"pyproject.toml": PIXI.replace("[w", "[tool.pixi.w")}, {"conda_env_file": "pyproject.toml"}),
        (
            {"pixi.toml": f"{PIXI}[environments]\ndocs = []\ntest = ['test']"},
            {"conda_env_file": "pixi.toml", "conda_env_environment": "test"},
        ),
        ({"pixi.toml": PIXI.replace("linux", "osx")}, {}),
    ],
)
def test_pixi(draft, files, variables):
    assert draft(files).vars == variables


def engines(text):
    return {"package.json": f'{{"engines": {{"node": "{text}"}}}}'}


WORKSPACE = {
    "Cargo.toml": "[workspace]\nmembers = ['crates/*']\npackage.rust-version = '1.70'",
    "crates/a/Cargo.toml": "[package]\nrust-version.workspace = true\nedition = '2024'",
    "fuzz/Cargo.toml": "[package]\nrust-version = '1.99'",
}


@pytest.mark.parametrize(
    ("files", "wanted", "note"),
    [
        (WORKSPACE, "rust>=1.85", "Not used: fuzz/Cargo.toml"),
        ({"Cargo.toml": "[package]\nrust-version = '1.88'\nedition = '2024'"}, "rust>=1.88", ""),
        ({"Cargo.toml": "", "rust-toolchain": "1.85.0\n"}, "rust=1.85", ""),
        ({"Cargo.toml": "", "rust-toolchain": "toolchain.channel = '1.86'"}, "rust>=1.86", "lacks"),
        ({"Cargo.toml": "", "rust-toolchain.toml": "toolchain.channel = 'nightly'"}, "rust", "only stable"),
        ({"Cargo.toml": "[dependencies]\na = '1'"}, "rust", "compiles no Rust"),
        ({"pyproject.toml": "[build-system]\nbuild-backend = 'maturin'"}, "rust", ""),
        ({"go.mod": "module a\n\ngo 1.22 // old\n"}, "go>=1.22", ""),
        ({"go.mod": "go 1.22\ntoolchain go1.23.4\n"}, "go>=1.23.4", ""),
        (engines(">= 20"), "nodejs>=20", "no step of npm"),
        (engines("^18.17 || 20.x"), "nodejs>=18.17,<19|>=20,<21", ""),
        (engines("lts; $(x)"), "nodejs", "is no range"),
        ({"package.json": "{}", ".nvmrc": "v22.1.0"}, "nodejs>=22,<23", ""),
    ],
)
def test_a_language_comes_from_conda_forge(draft, files, wanted, note):
    spec = draft(files)
    assert spec.conda == [wanted] and note in spec.notes and "conda_env" in spec.roles


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8-sig", "\r\n"), ("utf-16", "\r\n")])
def test_files_as_windows_saves_them(draft, encoding, newline):
    files = uv_project() | WORKSPACE | engines("20") | {"go.mod": "go 1.22\n", "CMakeLists.txt": ""}
    files |= {"environment.yml": "dependencies:\n- python=3.12\n"}
    files |= {"CMakePresets.json": '{\n"configurePresets": [{"name": "dev"}]}'}
    clean = draft(files).text
    assert (
        draft({name: text.replace("\n", newline).encode(encoding) for name, text in files.items()}).text
        == clean
    )
