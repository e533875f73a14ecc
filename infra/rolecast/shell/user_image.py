"""A built image with one more layer, which holds the calling user's account.

A new volume takes the owner of the folder that it covers, so the layer also holds the caches' folders. No
container has to start as root, and any tool that runs the image gets the same user as `rolecast shell`.
"""

import json
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from rolecast import __version__, settings
from rolecast.cache.inputs import digest
from rolecast.errors import SurroundingsError
from rolecast.oci.image import Image
from rolecast.oci.store import Store
from rolecast.runtime.docker.client import Engine
from rolecast.runtime.docker.container import Container
from rolecast.runtime.docker.load import SCRATCH_REPOSITORY, loaded
from rolecast.runtime.docker.owner import owned_name
from rolecast.shell.account import Caller, account_for
from rolecast.shell.caches import TOOLCHAIN_PROBE, cache_folders

#: Holds, as JSON, the version of this layout, what the image was made from and a `UserImage`.
_LABEL = "rolecast.shell"
_FORMAT = 1
#: Docker allows 128 characters in a tag, and a spec's tag has at most 115.
_SUFFIX_ROOM = 13


@dataclass(frozen=True)
class UserImage:
    ref: str
    user: str
    home: str
    #: Differs between images whose compiled files must not be mixed.
    toolchain: str
    #: The folder of each kind of cache.
    caches: Mapping[str, str]


def user_image(
    engine: Engine, ref: str, caller: Caller, env: Mapping[str, str], folders: Sequence[str]
) -> UserImage:
    """Returns the image with the caller's account, and makes it if need be.

    `env` may move the caches. The caller also becomes the owner of `folders`.
    """
    if not (info := engine.inspect(ref)):
        raise SurroundingsError(f"{ref} was removed from the engine as soon as it was built")
    image, own_ref = Image.of(info, settings.epoch()), _name(ref, caller)
    source = digest([_FORMAT, __version__, image.digest, asdict(caller), cache_folders("/", env), folders])
    if present := engine.inspect(own_ref):
        label = json.loads((present.config.get("Labels") or {}).get(_LABEL, "{}"))
        if label.get("source") == source:
            return UserImage(**label["personal"])
    with engine.start(info.id) as container:
        account = account_for(
            caller,
            image.config.get("User", ""),
            _said(container, "cat /etc/passwd"),
            _said(container, "cat /etc/group"),
            _said(container, "command -v bash") or "/bin/sh",
        )
        caches = cache_folders(account.home, image.env | dict(env))
        toolchain = digest([image.platform, _said(container, TOOLCHAIN_PROBE)])[:12]
        launchers = _launchers() if _said(container, "command -v ccache") else {}
        words = [str(caller.uid), str(caller.gid), account.home, account.passwd, account.group]
        layer = _settle(container, ref, [*words, *caches.values(), *folders])
    personal = UserImage(own_ref, account.name, account.home, toolchain, caches)
    own = {"HOME": account.home, "USER": account.name, "LOGNAME": account.name, "SHELL": account.shell}
    label = {"version": _FORMAT, "source": source, "personal": asdict(personal)}
    config = {
        **{key: value for key, value in image.config.items() if key not in ("Entrypoint", "Healthcheck")},
        "User": account.name,
        "Cmd": [account.shell],
        "Env": [f"{name}={value}" for name, value in (launchers | image.env | own).items()],
        "Labels": {**image.config.get("Labels", {}), _LABEL: json.dumps(label)},
    }
    _tag(engine, replace(image, config=config), layer, own_ref)
    return personal


def _name(ref: str, caller: Caller) -> str:
    suffix = f"-for-{caller.name}"
    fits = len(ref.rpartition(":")[2]) + len(suffix) <= 128
    return ref + (suffix if fits else f"-{digest(caller.name)}"[:_SUFFIX_ROOM])


def _launchers() -> dict[str, str]:
    return {f"CMAKE_{language}_COMPILER_LAUNCHER": "ccache" for language in ("C", "CXX", "CUDA")}


def _said(container: Container, script: str) -> str:
    return container.run(["/bin/sh", "-c", script], timeout=300).stdout.decode(errors="replace").strip()


def _settle(container: Container, ref: str, words: Sequence[str]) -> bytes:
    script = Path(__file__).with_name("settle.sh").read_text()
    result = container.run(["/bin/sh", "-c", script, "settle.sh", *words])
    if result.status:
        said = result.stderr.decode(errors="replace").strip()
        raise SurroundingsError(f"cannot add your account to {ref}: {said}")
    return result.stdout


def _tag(engine: Engine, image: Image, layer: bytes, ref: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        store = Store(Path(folder))
        with loaded(engine, store, image.with_layer(store.add([layer]), "rolecast shell")) as scratch:
            # The name never lapses, since another shell may be starting, and its former image still goes.
            former = f"{SCRATCH_REPOSITORY}:{owned_name()}"
            if engine.inspect(ref):
                engine.tag(ref, former)
            engine.tag(scratch, ref)
            engine.untag(former)
