"""A container in which steps run, with the host's settings and the package managers' hooks in place."""

import itertools
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing

from rolecast import credentials, provides
from rolecast.build.builder import Builder
from rolecast.build.steps import lent_python
from rolecast.build.steps.caches import Caches
from rolecast.cache.results import AptLists, StepOutput
from rolecast.errors import SurroundingsError
from rolecast.lock.step_pins import StepPins
from rolecast.masking import Secrets
from rolecast.oci.image import Image
from rolecast.oci.tars import END, member, tar_of
from rolecast.packages import host, managers, uv
from rolecast.packages.apt import lists as apt_lists
from rolecast.packages.manager import BUNDLE, PackageManager
from rolecast.packages.managers import MANAGERS
from rolecast.runtime import Process, Result, Sandbox
from rolecast.runtime.agent_client import AgentClient
from rolecast.runtime.layers import LayerWriter
from rolecast.runtime.paths import DOWNLOADS, DOWNLOADS_VOLUME, LOCKED, UV, WORK


class StepContainer:
    """Call `prepare` and `watch` once, and then `write_pins`, `spawn` and `take` for each step."""

    def __init__(
        self,
        builder: Builder,
        image: Image,
        load: Callable[[Image], str],
        secrets: Secrets,
        caches: Caches,
        closed: bool,
    ) -> None:
        """`load` hands an image to the runtime and returns its reference. A `closed` one has no network."""
        self._builder, self._load, self._secrets, self._closed = builder, load, secrets, closed
        self._caches = caches
        self._gateway: Process | None = None
        self._store, self._image = builder.cache.store, image
        self._layers: LayerWriter | None = None
        self._needs_lists = False
        self._python, self._has_uv = "", False
        #: The package managers whose hooks have run before this step, and must run after it.
        self._hooked: list[PackageManager] = []
        self._container = builder.runtime.start(
            load(image),
            network="none" if closed else "host",
            volumes={WORK: "", DOWNLOADS: DOWNLOADS_VOLUME, **caches.volumes(closed)},
            tmpfs={"/run/secrets": "mode=0755"} if secrets.values else {},
        )

    def prepare(self, python: str | None, lists: AptLists | None) -> None:
        """Puts in the settings, the secrets, and apt's lists as the steps so far have left them."""
        self.put_host_settings(python)
        script = ["set -e", f"cd {WORK}", "mkdir -m 1777 tmp", apt_lists.DROP if lists else ""]
        script += [
            manager.setup(bool(self._secrets.values or self._secrets.needles))
            for manager in MANAGERS.values()
        ]
        self._check(["/bin/sh", "-c", "\n".join(script)], "prepare a container")
        for service in filter(None, (manager.service for manager in MANAGERS.values())):
            self.spawn(["/bin/sh", "-c", service]).close()
        for name, value in self._secrets.values.items():
            self._pass_secret(name, value)
        if python and self._closed and not self._builder.options.offline:
            from rolecast.build.steps.gateway import open_gateway

            self._gateway = open_gateway(self._container, python)
        if lists and lists.blob and not self._closed:
            since = None if self._builder.options.update is None else self._builder.cache.started
            self._needs_lists = not apt_lists.restore(self._container, self._store, lists, since)

    def put_host_settings(self, python: str | None) -> None:
        self._container.put(WORK, tar_of(host.files(python)))
        if python:
            lent_python.unpack(self._container, self._store, python)

    def write_pins(self, pins: StepPins) -> None:
        """Replaces the last step's locked files with these."""
        if pins.local_files is not None:
            self._check(["/bin/sh", "-c", f"rm -r {LOCKED} && mkdir {LOCKED}"], "clear the locked files")
            self._container.put(LOCKED, pins.archive())

    def watch(self, python: str, earlier: str = "") -> None:
        """Puts back what earlier steps left outside their layers, and starts to track changes."""
        self._python = python

        def prepare(agent: AgentClient) -> None:
            if not earlier:  # or else the hidden files would count as deleted
                self._caches.open(agent, self._closed)

        self._layers = LayerWriter(
            self._container, self._store, self._builder.epoch, python, earlier, prepare
        )
        self._layers.agent.ask("follow_bundles", bundle=BUNDLE, sources=host.image_bundles(self._image.env))
        if carried := self._image.carried:
            archive = itertools.chain(member("carried.tar", carried.size, self._store.read(carried)), [END])
            self._container.put(WORK, archive)
            self._layers.agent.ask("restore_carried", archive=f"{WORK}/carried.tar")
        if self._needs_lists:
            self._check(apt_lists.FETCH, "fetch apt's lists again")
        self._before_step()

    def spawn(self, argv: Sequence[str], user: str = "root") -> Process:
        if user != "root":  # whose home may be new
            self._caches.link()
        if UV in argv and not self._has_uv:
            self._container.put(
                WORK, uv.archive(self._store, self._image.platform, bool(self._builder.options.offline))
            )
            self._has_uv = True
        uid = "0" if user == "root" else user  # an image may have no passwd file
        return self._container.spawn(argv, user=uid, env=self._environment(user))

    def run(self, argv: Sequence[str]) -> Result:
        return self._container.run(argv, user="0", env=self._environment("root"))

    def take(
        self,
        below: Image | None = None,
        project: bytes = b"",
        prefixes: Sequence[str] = (),
        read_a_secret: bool = True,
    ) -> tuple[StepOutput, bool]:
        """Returns the step's output, and whether its files name the path `project`. It ran on `below`."""
        assert self._layers is not None
        layers, secrets = self._layers, self._secrets.needles
        self._hooked += [
            each for each in MANAGERS.values() if each.hook_after and self._read(each.hook_after)
        ]
        self._run_hooks("after")
        texts = self._read(managers.LOGS)
        self._caches.unlink(read_a_secret)
        changes = layers.take(
            (lambda: self._start_copy(below)) if below else None,
            secrets,
            [project] if project else [],
            prefixes,
            managers.INSTALLATION_FILES,
            credentials.PATHS,
            wheels_apart=below is not None,
        )
        texts |= self._read(managers.files_to_read(changes.noted))
        artifacts, unpinned = managers.downloads_of(texts, changes.noted)
        layers.agent.ask("delete", paths=managers.leftovers(texts))
        lists = apt_lists.save(layers, secrets, artifacts if self._closed else ())
        changed = provides.FOLDER in changes.touched
        provided = provides.files_in(self._container.get(provides.FOLDER)) if changed else None
        now = layers.take_carried(secrets)
        carried = None if now == (below or self._image).carried else now or self._store.add([END])
        self._before_step()
        output = StepOutput(
            changes.layer,
            changes.touched,
            provided,
            lists,
            artifacts=artifacts,
            unpinned=unpinned,
            carried=carried,
            deleted=changes.deleted,
            had_network=not self._closed,
            credentials=credentials.files_among(changes.texts),
            wheels=changes.wheels,
        )
        return output, project in changes.seen

    def close(self) -> None:
        try:
            if self._layers:
                self._layers.close()
        finally:
            self._container.close()
            if self._gateway:
                self._gateway.close()

    def _start_copy(self, image: Image) -> Sandbox:
        """Starts a second container, in which the agent can run too."""
        with ExitStack() as stack:
            copy = stack.enter_context(self._builder.runtime.start(self._load(image), volumes={WORK: ""}))
            lent_python.unpack(copy, self._store, self._python)
            stack.pop_all()
        return copy

    def _before_step(self) -> None:
        present = self._read([manager.hook_if for manager in MANAGERS.values() if manager.hook_if])
        self._hooked = [manager for manager in MANAGERS.values() if manager.hook_if in present]
        self._run_hooks("before")
        self._caches.link()

    def _run_hooks(self, action: str) -> None:
        for manager in self._hooked:
            self._check(manager.hook(self._python, action), f"track the packages of {manager.name}")

    def _read(self, paths: Sequence[str]) -> dict[str, str]:
        assert self._layers is not None
        return dict(self._layers.agent.ask("read", paths=paths)["texts"])

    def _pass_secret(self, name: str, value: bytes) -> None:
        script = 'head -c "$1" > "/run/secrets/$2" && chmod 444 "/run/secrets/$2"'
        with closing(self.spawn(["/bin/sh", "-c", script, "sh", str(len(value)), name])) as process:
            process.write(value)
            if (said := b"".join(data for _, data in process.frames())) or process.wait():
                raise SurroundingsError(
                    f'cannot pass on the secret "{name}": {said.decode(errors="replace")}'
                )

    def _environment(self, user: str) -> dict[str, str]:
        # Given an empty HOME, the engine fills in the user's own.
        own = {"HOME": "", "USER": user, "LOGNAME": user, "ROLECAST_TMP": f"{WORK}/tmp/{user}"}
        own["container"] = "docker"  # roles look for this to see that they are in a container
        own |= {
            name: value for name, value in self._caches.environment.items() if name not in self._image.env
        }
        of_host = host.environment(self._builder.epoch, user)
        return {k: v for k, v in of_host.items() if not (self._closed and k.lower().endswith("_proxy"))} | own

    def _check(self, argv: Sequence[str], action: str) -> None:
        if (result := self.run(argv)).status:
            raise SurroundingsError(f"cannot {action}: {self._secrets.mask(result.output)}")
