"""For `rolecast verify`: what an image was verified against when it was published."""

from typing import Any

from rolecast.cli.outcome import show_warning
from rolecast.errors import RolecastError
from rolecast.oci.image import FORMAT_LABEL, Image, ImageInfo
from rolecast.oci.names import REPOSITORY, Name, split_tag
from rolecast.runtime import open_runtime


def look_up(ref: str, runtime_name: str | None = None) -> dict[str, Any] | None:
    """Returns what the registry says of this very image's verification, or None if it says nothing.

    Only a registry that `ref` spells out is asked, and only about an image that rolecast built.
    """
    if not (match := REPOSITORY.fullmatch(split_tag(ref)[0])) or not match["host"]:
        return None
    info = (runtime := open_runtime(runtime_name)).inspect(ref)
    if not info or FORMAT_LABEL not in (info.config.get("Labels") or {}):
        return None
    try:
        return _from_registry(Name.parse(ref), info, dict(runtime.info))
    except RolecastError as error:
        show_warning(f"cannot tell what {ref} was verified against: {error.message}")
        return None


def described(published: dict[str, Any]) -> str:
    lines = [
        f"Published as {published['manifest']}, verified{' with --strict' * published['strict']} against:"
    ]
    if terms := published["terms"]:
        checks = "the same checks as now" if published["same_checks"] else "other checks than now"
        lines += [f"  rolecast {terms['rolecast']}, with {checks}"]
        lines += [f"  expected {tool} {version}".rstrip() for tool, version in terms["expect"].items()]
        lines += [f"  tests    {name} ({digest[:19]})" for name, digest in terms["tests"]]
        if terms["project"]:
            lines += [" ".join(["  project ", terms["project"][:19], *terms["configs"]])]
        lines += [f"  ran      {command}" for command in terms["run"]]
        lines += [f"  max size {terms['max_size']} bytes"] if terms["max_size"] else []
        lines += [f"  waived   {check}: {why}" for check, why in terms["waive"].items()]
    else:
        lines += ["  the checks of an earlier rolecast, which noted only a hash of its terms"]
    lines += [f"  attached {name}: {digest}" for name, digest in published["attachments"].items()]
    return "\n".join(line if line.isprintable() else repr(line) for line in lines)


def _from_registry(name: Name, info: ImageInfo, engine_info: dict[str, Any]) -> dict[str, Any] | None:
    import msgspec

    from rolecast.publish import proof
    from rolecast.registry.attachments import attached
    from rolecast.registry.published import Published
    from rolecast.registry.repository import Repository
    from rolecast.verify import checks_digest

    repository = Repository(name.host, name.path, engine_info)
    # The tag may have moved on since the image was pulled.
    pulled = [
        each.digest for each in map(Name.parse, info.repo_digests) if each.repository == name.repository
    ]
    for reference in dict.fromkeys([name.reference, *pulled]):
        found = Published.read(repository, reference, info.platform)
        if found and Image.of(found.info, 0) == Image.of(info, 0) and proof.was_verified(found.manifest):
            terms = proof.terms_of(found.manifest)
            return {
                "manifest": found.blob.digest,
                "strict": proof.was_strict(found.manifest),
                "terms": msgspec.to_builtins(terms),
                "same_checks": bool(terms and terms.checks == checks_digest()),
                "attachments": attached(repository, found.blob.digest),
            }
    return None
