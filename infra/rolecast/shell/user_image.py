"""A built image with one more layer, which holds the calling user's account and what is in lent/.

A new volume takes the owner of the folder that it covers, so the layer also holds the volumes' folders. No
container has to start as root, and any tool that runs the image gets the same user as `rolecast shell`.
"""

import json
import posixpath
import shlex
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from rolecast import __version__, settings
from rolecast.cache.inputs import digest
from rolecast.cache.paths import within
from rolecast.errors import SurroundingsError
from rolecast.oci import tars
from rolecast.oci.image import Image, ImageInfo
from rolecast.oci.names import split_tag
from rolecast.provides import DEFAULT_PATH
from rolecast.runtime import Sandbox
from rolecast.shell.account import Account, Caller, account_for
from rolecast.shell.place import Place
from rolecast.shell.project import Project, write_if_changed
from rolecast.shell.volumes import TOOLCHAIN_PROBE, cache_folders, home_volume

#: Where the files of lent/ are in a container. They name this path too.
_LENT = "/opt/rolecast-shell"
ENTER, VENV = f"{_LENT}/enter", f"{_LENT}/python"
_HERE = Path(__file__).parent
_KEPT_HOME = "/.rolecast-home"
#: Docker allows 128 characters in a tag, and a spec's tag has at most 115.
_SUFFIX_ROOM = 13
_PROBES = (
    "cat /etc/passwd",
    "cat /etc/group",
    "command -v bash || echo /bin/sh",
    "python3 -c 'import json, secrets, venv' && command -v python3",  # secrets came with 3.6
    "command -v ccache",
    TOOLCHAIN_PROBE,
)


@dataclass(frozen=True)
class Needs:
    caller: Caller
    #: It may move the caches.
    env: Mapping[str, str]
    #: The folders of further volumes, which the caller is to own.
    folders: Sequence[str]
    #: The folders in which something is mounted.
    parents: Sequence[str]


@dataclass(frozen=True)
class UserImage:
    ref: str
    #: The id of the image below the layer.
    built: str
    home: str
    #: Differs between images whose compiled files must not be mixed.
    toolchain: str
    #: The folder of each kind of cache.
    caches: Mapping[str, str]


def user_image(
    place: Place, project: Project, variant: str, ref: str, built: ImageInfo, needs: Needs
) -> tuple[UserImage, list[str]]:
    """Returns the image with the caller's account. If need be it makes that, and updates the project's home.

    The list has the files of the home that both the user and the image have changed.
    """
    lent = {str(path.relative_to(_HERE / "lent")): path.read_bytes() for path in _lent_files()}
    texts = {name: data.decode() for name, data in lent.items()}
    source = digest([__version__, texts, ref, built.id])
    wanted = digest(
        [source, asdict(needs.caller), cache_folders("/", needs.env), needs.folders, needs.parents]
    )
    record = project.state / f"image-{digest([place.name, variant])[:16]}.json"
    with suppress(OSError, KeyError, TypeError, ValueError):
        before = json.loads(record.read_bytes())
        image = UserImage(**before["image"])
        is_current = before["wanted"] == wanted and before["id"] == place.image_id(image.ref)
        if is_current and place.volumes(home_volume(project)):
            return image, []
    image, edited = _make(place, project, ref, built, needs, lent, source)
    made = {"wanted": wanted, "id": place.image_id(image.ref), "image": asdict(image)}
    write_if_changed(record, json.dumps(made).encode())
    return image, edited


def suffixed(ref: str, suffix: str) -> str:
    """Returns the name of an image that is derived from `ref`."""
    repository, tag = split_tag(ref.partition("@")[0])
    tag = tag or "latest"
    return f"{repository}:{tag}" + (
        suffix if len(tag + suffix) <= 128 else f"-{digest(suffix)}"[:_SUFFIX_ROOM]
    )


def _make(
    place: Place,
    project: Project,
    ref: str,
    built: ImageInfo,
    needs: Needs,
    lent: Mapping[str, bytes],
    source: str,
) -> tuple[UserImage, list[str]]:
    image, caller = Image.of(built, settings.epoch()), needs.caller
    with place.open_sandbox(built.id, {_KEPT_HOME: home_volume(project)}) as sandbox:
        said = sandbox.run(["/bin/sh", "-c", "\nprintf '\\0'\n".join(_PROBES)], timeout=300).stdout
        answers = [each.strip() for each in said.decode(errors="replace").split("\0")]
        if len(answers) < len(_PROBES):
            raise SurroundingsError(f"cannot add your account to {ref}: its /bin/sh does not work")
        passwd, group, shell, python, ccache, toolchain = answers[: len(_PROBES)]
        account = account_for(caller, image.config.get("User", ""), passwd, group, shell)
        caches = cache_folders(account.home, image.env | dict(needs.env))
        facts = {"lent": _LENT, "venv": VENV, "python": python, "image": ref, "source": source}
        script = "".join(f"rolecast_{name}={shlex.quote(value)}\n" for name, value in facts.items())
        files = {f"{_LENT[1:]}/{name}": data for name, data in {**lent, "facts.sh": script.encode()}.items()}
        headers = [tars.folder_header(path[1:]).tobuf() for path in (_LENT, f"{_LENT}/bin")]
        sandbox.put("/", b"".join([*headers, tars.tar_of(files)]))
        owner = [str(caller.uid), str(caller.gid), account.home]
        folders = [VENV, *caches.values(), *needs.folders]
        layer = _run(sandbox, ref, "settle.sh", [*owner, account.passwd, account.group, *folders])
        at_home = [each for each in [*folders, *needs.parents] if within(each, account.home)]
        edited = _run(sandbox, ref, "seed_home.sh", [*owner, _KEPT_HOME, *at_home]).decode(errors="replace")
    config = {
        **{key: value for key, value in image.config.items() if key not in ("Entrypoint", "Healthcheck")},
        "User": account.name,
        "Cmd": [account.shell],
        "Env": [f"{name}={value}" for name, value in _env(image.env, account, python, ccache).items()],
    }
    own_ref = place.add_image(replace(image, config=config), layer, suffixed(ref, f"-for-{caller.name}"))
    made = UserImage(own_ref, built.id, account.home, digest([image.platform, toolchain])[:12], caches)
    return made, [posixpath.normpath(f"~/{path}") for path in edited.splitlines()]


def _env(of_image: Mapping[str, str], account: Account, python: str, ccache: str) -> dict[str, str]:
    defaults = {"EDITOR": "editor", "UV_LINK_MODE": "copy"}  # uv's cache is on another volume
    defaults |= {f"CMAKE_{each}_COMPILER_LAUNCHER": "ccache" for each in ("C", "CXX", "CUDA") if ccache}
    defaults |= {"ENV": f"{_LENT}/profile.sh"} if account.shell == "/bin/sh" else {}
    path = [*([f"{VENV}/bin"] if python else []), f"{_LENT}/bin", of_image.get("PATH", DEFAULT_PATH)]
    own = {"HOME": account.home, "USER": account.name, "LOGNAME": account.name, "SHELL": account.shell}
    return {**defaults, **of_image, **own, "PATH": ":".join(path)} | ({"VIRTUAL_ENV": VENV} if python else {})


def _lent_files() -> list[Path]:
    return sorted(
        path for pattern in ("lent/*", "lent/bin/*") for path in _HERE.glob(pattern) if path.is_file()
    )


def _run(sandbox: Sandbox, ref: str, script: str, words: Sequence[str]) -> bytes:
    result = sandbox.run(["/bin/sh", "-c", (_HERE / script).read_text(), script, *words], workdir="/")
    if result.status:
        said = result.stderr.decode(errors="replace").strip()
        raise SurroundingsError(f"cannot add your account to {ref}: {said}")
    return result.stdout
