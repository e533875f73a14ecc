"""What `config.env` leaves for a shell that starts with no environment."""

import json
import runpy
import subprocess

import pytest

from rolecast.build.copy.environment import for_shells, write_environment
from rolecast.build.copy.layer import NewLayer
from rolecast.oci.store import Store
from rolecast.oci.tree import FileTree
from rolecast.settings import SHIPPED

ROLE = runpy.run_path(str(SHIPPED / "roles/rolecast_provide/library/rolecast_provide.py"))
PROFILE = "/etc/profile.d/rolecast.sh"
PROMISE = {"version": 1, "env": {"CC": "clang", "KEPT": "a\nrolecast_path=b\ncase "}, "path": ["/opt/sdk"]}
ODD = "it's $HOME `id` \\1\n"


@pytest.fixture
def image(tmp_path, layer):
    """Gives the files after a role and each of the given `config.env`."""

    def after(*environments):
        store = Store(tmp_path)
        files = {PROFILE[1:]: ROLE["profile"]([PROMISE]), "etc/rolecast/sdk.json": json.dumps(PROMISE)}
        tree = FileTree(store, [store.add([layer(files)])])
        for env in environments:
            write_environment(new := NewLayer(tree, 0, ""), for_shells(env))
            tree.add(store.add(new.archive()))
        return tree

    return after


def seen(profile, *names, **given):
    script = profile + "printf '%s\\0' " + " ".join(f'"${name}"' for name in names)
    shell = subprocess.run(["/bin/sh", "-ec", script], env={"PATH": "/bin"} | given, capture_output=True)
    return shell.stdout.decode().split("\0")[:-1]


def test_the_spec_outranks_roles_and_its_base_but_not_the_caller(image):
    tree = image({"A": "base", "B": "base"}, {"CC": ODD, "A": "own", "PATH": "/\\1:/bin", "a;b": "1"})
    found = seen(tree.text(PROFILE), "CC", "A", "B", "KEPT", "PATH")
    assert found == [ODD, "own", "base", PROMISE["env"]["KEPT"], "/\\1:/bin"]
    assert seen(tree.text(PROFILE), "A", A="caller") == ["caller"]


def test_the_variables_survive_a_role_of_a_later_image_which_outranks_them(image):
    tree = image({"A": "1", "B": "1", "CC": "gcc"})
    records = [json.loads(tree.text(path)) for path in tree.glob("/etc/rolecast/*.json")] + [
        {"env": {"B": "2"}}
    ]
    records.sort(key=lambda record: record.get("rank", 50))
    assert seen(ROLE["profile"](records), "A", "B", "CC") == ["1", "2", "gcc"]
