"""A developer who is not root, with a folder and a cache of their own."""

import os
import secrets
import subprocess
import sys

import yaml

import unprivileged
from support import docker


class Developer:
    """Under root, an unused uid that may read Python wherever it lies. Otherwise the caller."""

    def __init__(self, home, base, uid=None):
        self.is_made_up = os.getuid() == 0
        self.uid = (uid or 40000 + secrets.randbelow(20000)) if self.is_made_up else os.getuid()
        self.home, self.base = home, base
        self.folder = home / 'my "project", é'
        self.folder.mkdir()
        self.name = f"rolecast-test-{secrets.token_hex(5)}"
        self.env = {"ROLECAST_CACHE_DIR": str(home / "cache"), "PYTHONDONTWRITEBYTECODE": "1"}
        self.env |= {"USER": "ann", "HOME": str(home)} if self.is_made_up else {}
        self._volumes_before = self.volumes()
        self.write()

    def write(self, files=None, **spec):
        spec = yaml.safe_dump({"base": self.base, "image": self.name} | spec)
        for name, text in {"rolecast.yaml": spec, **(files or {})}.items():
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / name).write_text(text)
        self.own_home()

    def own_home(self):
        subprocess.run(["chown", "-h", str(self.uid), self.home], check=True)
        # The native runtime's cache has files of subordinate ids.
        own = [path for path in self.home.iterdir() if path.name != "cache"]
        subprocess.run(["chown", "-hR", str(self.uid), *own], check=True)

    def start(self, command, *words, **options):
        return self.spawn([sys.executable, "-m", "rolecast", command, "--no-verify", *words], **options)

    def spawn(self, command, env=None, **options):
        become = []
        if self.is_made_up:
            socket = os.environ.get("DOCKER_HOST", "/var/run/docker.sock").removeprefix("unix://")
            become = [
                "setpriv",
                f"--reuid={self.uid}",
                f"--regid={self.uid}",
                f"--groups={os.stat(socket).st_gid}",
            ]
            become += ["--inh-caps=+dac_read_search", "--ambient-caps=+dac_read_search"]
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        return subprocess.Popen(
            [*become, *command],
            env=os.environ | self.env | (env or {}),
            text=True,
            **{"cwd": self.folder, **pipes, **options},
        )

    def call(self, *words, status=0, stdin=None, **options):
        """Gives standard output and standard error."""
        with self.start(*words, **options) as process:
            out, err = process.communicate(stdin)
        assert process.returncode == status, out + err
        return out, err

    def inside(self, script, *words, **options):
        return self.call("shell", *words, "--", "bash", "-ec", script, **options)[0]

    def volumes(self):
        return set(docker("volume", "ls", "-q", f"--filter=name=rolecast-shell-{self.uid}-").stdout.split())

    def clear_engine(self):
        names = docker("images", "--format={{.Repository}}:{{.Tag}}", self.name).stdout.split()
        for name in (name for name in names if "-for-" in name or name.endswith("-devcontainer")):
            if containers := docker("ps", "-aq", f"--filter=ancestor={name}").stdout.split():
                docker("rm", "--force", *containers, check=False)
        volumes = self.volumes() - self._volumes_before
        docker("volume", "rm", "--force", self.name, *volumes)
        if names:
            docker("rmi", "--force", *names)


class DeveloperWithNoEngine(Developer):
    """The user of unprivileged.py, who has subordinate ids."""

    def __init__(self, home, base):
        self.is_made_up, self.uid, self.home = True, unprivileged.UID, home
        self.base, self.folder = f"docker-archive:{home}/base.tar", home / 'my "project", é'
        self.name, self.env = "native", {"PYTHONDONTWRITEBYTECODE": "1"}
        docker("save", "--output", home / "base.tar", base)
        self.write()

    def spawn(self, command, env=None, cwd=None, **options):
        move = ["sh", "-c", 'cd "$0" && exec "$@"', cwd or self.folder]
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        return subprocess.Popen(
            unprivileged.command(self.home, *move, *command),
            env=os.environ | self.env | (env or {}),
            text=True,
            **pipes | options,
        )

    def clear_engine(self):
        pass
