"""Chooses the version of Go, and its step."""

from rolecast.checkout.draft import Draft
from rolecast.checkout.files import Files
from rolecast.checkout.versions import numbers

FILE = "go.mod"


def choose(files: Files, draft: Draft) -> None:
    if not files.first(FILE):
        return
    draft.use(FILE)
    # An older Go would download the toolchain that either line names.
    lines = (
        files.search(FILE, rf"^[ \t]*{key}(\d+(?:\.\d+)*)") for key in (r"go[ \t]+", r"toolchain[ \t]+go")
    )
    if wanted := max(filter(None, lines), key=lambda each: numbers(each.value), default=None):
        draft.add("conda_env_packages", f"go>={wanted.value}", wanted.place)
    else:
        draft.add("conda_env_packages", "go", FILE)
    if files.first("vendor/modules.txt") or not files.search(FILE, r"^[ \t]*require\b"):
        draft.run["GOTOOLCHAIN=local go build ./..."] = f"{FILE}; no module has to be downloaded"
    else:
        draft.run["GOTOOLCHAIN=local go list -m"] = f"{FILE}; Go accepts the module, and compiles nothing"
        draft.note("The modules need the network, so verify.run compiles no Go.")
