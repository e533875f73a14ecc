"""Chooses the version of Rust, and cargo's step."""

import fnmatch
import os
import re
import shlex
from typing import Any

from rolecast.checkout.choose.refusals import ask_conda
from rolecast.checkout.draft import Draft
from rolecast.checkout.files import Files, Found, at, list_at
from rolecast.checkout.package import Package
from rolecast.checkout.versions import minor, numbers

FILE = "Cargo.toml"
#: The first Rust that knows each edition.
_EDITIONS = {"2018": "1.31", "2021": "1.56", "2024": "1.85"}


def choose(package: Package, draft: Draft) -> None:
    files = package.files
    given = os.path.normpath(str(at(package.pyproject, "tool", "maturin", "manifest-path") or FILE))
    root = files.first(FILE, *[given] * (not given.startswith(("/", ".."))))
    if not (root or package.backend == "maturin" or package.builds_with("setuptools-rust", "maturin")):
        return
    manifests = _manifests(files, root) if root else {}
    wanted = _version(files, manifests, draft)
    draft.add("conda_env_packages", f"rust{wanted.value}", wanted.place or root or package.place)
    if not root:
        return
    draft.use(*manifests, lock := os.path.join(os.path.dirname(root), "Cargo.lock"))
    where = f" --manifest-path={shlex.quote(root)}" * (root != FILE)
    config = files.first(".cargo/config.toml", ".cargo/config") or ".cargo/config.toml"
    sources = at(files.toml(config), "source")
    folders = [at(sources, name, "directory") for name in sources] if isinstance(sources, dict) else []
    is_vendored = any(folder and os.path.isdir(files.root / str(folder)) for folder in folders)
    if is_vendored or not (any(map(_needs_crates, manifests.values())) or files.search(lock, "^source = ")):
        draft.run[f"cargo check --offline{where}"] = f"{root}; no crate has to be downloaded"
    else:
        command = f"cargo metadata --offline --no-deps --format-version=1{where} > /dev/null"
        draft.run[command] = f"{root}; cargo reads the manifests, and compiles nothing"
        draft.note(
            "The crates need the network, so verify.run compiles no Rust. "
            "Build scripts, and the system's libraries that they need, are not tried."
        )


def _manifests(files: Files, root: str) -> dict[str, Any]:
    """Returns the manifest and those of its workspace's members."""
    manifests = {root: files.toml(root)}
    known = [name for name in files.tree if name.endswith(f"/{FILE}")]
    for member in list_at(manifests[root], "workspace", "members")[:1000]:
        pattern = os.path.normpath(os.path.join(os.path.dirname(root), str(member), FILE))
        for name in fnmatch.filter(known, pattern):
            if name.count("/") == pattern.count("/") and name not in manifests:
                manifests[name] = files.toml(name)
    return manifests


def _needs_crates(manifest: Any) -> bool:
    targets = at(manifest, "target")
    tables = [manifest, at(manifest, "workspace"), *(targets.values() if isinstance(targets, dict) else ())]
    lists = [at(table, f"{kind}dependencies") for table in tables for kind in ("", "dev-", "build-")]
    crates = [crate for each in lists if isinstance(each, dict) for crate in each.values()]
    return not all(at(crate, "path") or at(crate, "workspace") for crate in crates)


def _version(files: Files, manifests: dict[str, Any], draft: Draft) -> Found:
    """Returns the constraint on conda-forge's rust."""
    minimums = [Found("", "")]
    for name, manifest in manifests.items():
        for table in (at(manifest, "package"), at(manifest, "workspace", "package")):
            if numbers(version := str(at(table, "rust-version"))):
                minimums.append(
                    Found(".".join(map(str, numbers(version))), files.place_of(name, "rust-version"))
                )
            if first := _EDITIONS.get(str(at(table, "edition"))):
                minimums.append(Found(first, f"{files.place_of(name, 'edition')}, by its edition"))
    if channel := _channel(files, draft):
        if re.fullmatch(r"\d+\.\d+(\.\d+)?", channel.value):
            if not ask_conda("rust", f"={minor(channel.value)}", draft).refusal:
                return Found(f"={minor(channel.value)}", channel.place)
            draft.note(
                f"{channel.place} says {channel.value}, which conda-forge lacks, so Rust is a later one."
            )
            minimums.append(channel)
        elif channel.value != "stable":
            draft.note(
                f"{channel.place} says {channel.value}. conda-forge has only stable Rust, which is taken."
            )
    oldest = max(minimums, key=lambda each: numbers(each.value))
    return Found(oldest.value and f">={oldest.value}", oldest.place)


def _channel(files: Files, draft: Draft) -> Found | None:
    """Returns the toolchain that rustup would take."""
    if not (name := files.first("rust-toolchain", "rust-toolchain.toml")):
        return None
    draft.use(name)
    if len(lines := files.lines(name)) == 1 and "=" not in lines[0].value:
        return lines[0]
    toolchain = at(files.toml(name), "toolchain")
    others = [each for each in list_at(toolchain, "components") if each not in ("cargo", "clippy", "rustfmt")]
    if left := [*others, *list_at(toolchain, "targets")]:
        draft.note(f"{name}: these components and targets are left out: {', '.join(map(str, left))}.")
    channel = at(toolchain, "channel")
    return Found(str(channel), files.place_of(name, "channel")) if channel else None
