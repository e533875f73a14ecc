"""`rolecast devcontainer`."""

import json
import re

from support import docker


def test_an_editor_would_get_the_shells_user_caches_and_devices(developer):
    developer.folder = developer.home / "my project, é"
    run = {"ports": [8888, "9000:80"], "env": {"A": "b c"}, "mounts": "./data:/data", "shm_size": "96m"}
    developer.write({"data/file": "data\n"}, run=run)
    developer.inside("echo cached > ~/.cache/bazel/file; echo kept > ~/file", "--network=none")
    developer.call("devcontainer", "--device=/dev/zero:/dev/lent", "-e", "a=b", cwd=developer.folder / "data")
    file = developer.folder / ".devcontainer/devcontainer.json"
    text = file.read_text().replace(developer.name, "IMAGE")
    assert not re.search(rf"{developer.home}|\bann\b|\b{developer.uid}\b|-for-", text)
    text = file.read_text().replace("${localWorkspaceFolder}", str(developer.folder))
    config = json.loads(text.replace("${devcontainerId}", developer.name))
    assert (config["forwardPorts"], config["appPort"]) == ([8888], ["127.0.0.1:9000:80"])

    docker("rmi", config["image"])
    program, *words = config["initializeCommand"]
    assert program == "rolecast" and "--extra-vars=a=b" in words
    developer.call(*words)
    options = [f"--mount={mount}" for mount in [config["workspaceMount"], *config["mounts"]]]
    options += [f"--env={name}={value}" for name, value in config["containerEnv"].items()]
    options += [*config["runArgs"], f"--workdir={config['workspaceFolder']}"]
    script = """id -u; sudo id -u; echo $A; cat ~/.cache/bazel/file ~/file /data/file; test -c /dev/lent
touch made; python3 -c 'import site; open(site.getsitepackages()[0] + "/mine.py", "w")'"""
    said = docker("run", "--rm", "--network=none", *options, config["image"], "sh", "-ec", script).stdout
    assert said == f"{developer.uid}\n0\nb c\ncached\nkept\ndata\n"
    assert (developer.folder / "made").stat().st_uid == developer.uid
    developer.inside("python3 -c 'import mine'", "--network=none")
    developer.inside("[ ! -e ~/file ]", "--network=none", "--reset")

    edited = json.loads(file.read_text()) | {"postCreateCommand": "make"}
    edited["customizations"]["vscode"] = {"extensions": ["mine"]}
    file.write_text(json.dumps(edited))
    developer.call("devcontainer", "--gpus")
    again = json.loads(file.read_text())
    assert (again["postCreateCommand"], again["customizations"]) == ("make", edited["customizations"])
    assert "--gpus=all" in again["runArgs"] and "--device=/dev/zero:/dev/lent" not in again["runArgs"]
