"""Chooses Meson's configure step, and the compilers of the project's languages."""

import re

from rolecast.checkout.choose import cuda
from rolecast.checkout.cuda import CudaNeed
from rolecast.checkout.draft import BUILD_FOLDER, Draft
from rolecast.checkout.files import Files
from rolecast.checkout.package import Package

FILE = "meson.build"
FILES = (FILE,)
NO_DOWNLOADS = "--wrap-mode=nodownload"
_COMPILERS = {
    "cython": ("install_deps_pip", "cython"),
    "fortran": ("install_deps_packages", "gfortran"),
    "nasm": ("install_deps_packages", "nasm"),
    "rust": ("conda_env_packages", "rust"),
    "vala": ("install_deps_packages", "valac"),
}


def choose(package: Package, draft: Draft) -> bool:
    """Returns whether the project is configured with Meson."""
    files = package.files
    if not files.first(FILE):
        return False
    # pip's Meson, unlike Debian's, gives a project the Python that has pip's packages.
    wanted = files.search(FILE, r"^[^#\n]*?\bmeson_version\s*:\s*'\s*(>=?\s*\d+(?:\.\d+)*)\s*'")
    draft.add("install_deps_pip", f"meson{''.join(wanted.value.split())}" if wanted else "meson", FILE)
    draft.run[f"meson setup {BUILD_FOLDER} {NO_DOWNLOADS}"] = FILE
    add_languages(files, draft)
    return True


def add_languages(files: Files, draft: Draft) -> None:
    draft.use(FILE)
    if call := files.search(FILE, r"^[ \t]*project\s*\(\s*'[^'\n]*'([^:)]*)"):
        for language in re.findall(r"'(\w+)'", re.sub("#.*", "", call.value).lower()):
            if language == "cuda":
                cuda.add(CudaNeed(call.place), {}, draft)
            elif language in _COMPILERS:
                draft.add(*_COMPILERS[language], f"{call.place} names the language")
    if wraps := [name for name in files.tree if re.fullmatch(r"subprojects/[^/]+\.wrap", name)]:
        draft.leave("verify.run downloads no wrap, so what the build needs must be in the image", *wraps)
