"""A large wheel's layer outlasts changes beside it and below it."""

import json
import zipfile

from support import docker


def write_wheel(folder, name, size):
    files = {
        f"{name}/__init__.py": f"def name():\n    return {name!r}\n",
        f"{name}/data": "x" * size,
        f"{name}-1.dist-info/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: 1\n",
        f"{name}-1.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    }
    files[f"{name}-1.dist-info/RECORD"] = "".join(f"{path},,{len(text)}\n" for path, text in files.items())
    with zipfile.ZipFile(folder / f"{name}-1-py3-none-any.whl", "w", zipfile.ZIP_DEFLATED) as wheel:
        for path, text in files.items():
            wheel.writestr(path, text)


def test_one_more_package_and_a_new_layer_below_leave_the_large_wheels_layers(project):
    for name, size in {"large": 5_000_000, "larger": 6_000_000, "added": 1}.items():
        write_wheel(project.folder, name, size)
    project.outside(
        """tar -cf tools.tar *.whl -C "$(python -c 'import pip; print(pip.__path__[0])')/.." pip"""
    )
    pip = "python3 -m pip install --no-index --find-links /dev/shm --prefix /opt/pip {{ wanted }}"
    roles = {
        "below": [{"shell": "date -d @0 > /below", "when": "'added' in wanted"}],
        "wheels": [
            {"unarchive": {"src": "tools.tar", "dest": "/dev/shm"}},
            {"shell": f"PYTHONPATH=/dev/shm {pip}"},
        ],
    }

    def layers(wanted):
        project.write({"roles": [*roles], "vars": {"wanted": wanted}}, roles)
        assert project.build().image["steps"][-1]["size"] > 11_000_000
        return json.loads(docker("inspect", "--format={{json .RootFS.Layers}}", project.image).stdout)

    before, after = layers("large larger"), layers("added large larger")
    assert before[-3:-1] == after[-3:-1] and before[-1] != after[-1] and len(after) == len(before) + 1
    script = """cd /opt/pip/local/lib/*/*-packages; test large/data -nt /below
        python3 -Bvc 'import large, larger, added' 2>&1 | grep -c "dist-packages/.*pyc matches" """
    assert project.inside(script) == "3\n"
