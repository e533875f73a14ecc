"""install_deps with a Python from conda-forge, and pip against an index on loopback."""

from loopback import publish_uv, publish_wheel

BUILD = """
cd "$(mktemp -d)"
echo '#include <Python.h>
static PyModuleDef module = {PyModuleDef_HEAD_INIT, "built", PY_VERSION};
PyMODINIT_FUNC PyInit_built(void) { return PyModule_Create(&module); }' > built.c
$CC -shared -fPIC $(python3-config --includes) built.c -o built.so
python -c 'import built, sqlite3, ssl, alpha, beta; print(built.__doc__)'
"""


def test_another_python_replaces_the_environment(start_target, dev_image, site):
    target = start_target(dev_image)
    target.sh(f"printf '[global]\\nindex-url = {site.url}/empty\\n' > /etc/pip.conf")
    publish_uv(site)
    digest = publish_wheel(site, "alpha", "1")
    publish_wheel(site, "alpha", "2")
    publish_wheel(site, "beta", "1", "alpha<2")
    (target.folder / "lock.txt").write_text(f"alpha==1 \\\n    --hash=sha256:{digest}\n")
    (target.folder / "new.txt").write_text("alpha==2\n")
    common = {"install_deps_pip_extra_indexes": [f"{site.url}/extra"], "install_deps_pip_defaults": ["beta"]}

    conflict, done = target.apply(
        ("install_deps", common | {"install_deps_pip_requirements": ["new.txt"]}),
        (
            "install_deps",
            common | {"install_deps_pip_requirements": "lock.txt", "install_deps_python": "3.11"},
        ),
    )

    assert "No solution found" in conflict
    assert done == ""
    assert target.sh(BUILD).startswith("3.11.")
    assert target.sh("pip freeze").split() == ["alpha==1", "beta==1"]
    assert target.sh(f"grep -rl {site.url}/extra /etc /opt/venv || true") == ""
