"""Gives an image its final settings."""

import json
from dataclasses import replace

from rolecast import credentials, provides
from rolecast.build.context import Build
from rolecast.build.squash import MAX_LAYERS, squash
from rolecast.build.state import ImageState
from rolecast.errors import CheckError
from rolecast.lock.sections import base_name
from rolecast.oci.image import Image
from rolecast.spec import Variant


def finish(build: Build, state: ImageState) -> Image | None:
    """Returns the image with the base's, the roles' and the spec's settings. A stale plan gets None."""
    variant = build.variant
    if build.log.first_stale:
        return None
    if not (image := squash(build.builder, state.image, build.log.records)):
        build.log.end("layers", "stale", why=f"there are over {MAX_LAYERS}, to be merged")
        return None
    # A spec named rolecast.yaml is called after its folder, on which the digest must not depend.
    title = None if variant.target.document.path.stem == "rolecast" else variant.target.name
    standard = {"title": title, "base.name": base_name(variant.lowest)}
    labels = {f"org.opencontainers.image.{key}": value for key, value in standard.items()}
    labels = {**image.config.get("Labels", {}), **labels, **variant.config["Labels"]}
    labels = {key: value for key, value in labels.items() if value is not None}
    added = {
        key: {**image.config.get(key, {}), **variant.config.get(key, {})}
        for key in ("ExposedPorts", "Volumes")
    }
    env = [f"{name}={value}" for name, value in final_environment(variant, state).items()]
    config = {**image.config, **variant.config, **added, "Env": env, "Labels": labels}
    image = replace(image, config={key: value for key, value in config.items() if value}, carried=None)
    refuse_secret_settings(build, image)
    variables = credentials.variables_among(image.env)
    credentials.refuse("the base or a role", variables, variant.target.spec.verify.waive)
    return image


def refuse_secret_settings(build: Build, image: Image) -> None:
    """Raises if the settings hold a secret. One that could be there by chance counts in the spec's alone."""
    secrets, variant = build.secrets, build.variant
    own, whole = json.dumps(variant.config, ensure_ascii=False).encode(errors="replace"), image.document()
    if named := secrets.named_in(own) or next(
        (n for form, n in secrets.needles.items() if form in whole), ""
    ):
        raise CheckError(f"{named} would end up in the image's settings", "take it out of `config`.")


def final_environment(variant: Variant, state: ImageState) -> dict[str, str]:
    """Returns the base's, the roles' and the spec's variables. In the spec's PATH, $PATH is expanded."""
    env = provides.environment(provides.parse(state.provides), state.image.env)
    own = dict(variant.config.get("Env", {}))
    if "PATH" in own:
        earlier = env.get("PATH", provides.DEFAULT_PATH)
        own["PATH"] = ":".join(
            earlier if each in ("$PATH", "${PATH}") else each for each in own["PATH"].split(":")
        )
    return env | own
