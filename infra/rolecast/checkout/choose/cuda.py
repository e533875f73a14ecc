"""Chooses CUDA, its source and its GPUs."""

import re
from collections.abc import Iterable

from rolecast.checkout import bazel, cuda, offers
from rolecast.checkout.bazelrc import Bazelrc, Setting
from rolecast.checkout.choose.refusals import ask_conda, cannot_be_had
from rolecast.checkout.draft import Draft
from rolecast.checkout.files import Found
from rolecast.checkout.project import Project
from rolecast.checkout.versions import minor


def choose(project: Project, requirements: Iterable[Found], draft: Draft) -> None:
    rc, wheels = project.bazelrc_for(None), cuda.of_wheels(requirements)
    need = cuda.from_bazel(rc.variables(list(draft.configs))) or cuda.from_cmake(project.cmake)
    if not need and not draft.configs and "bazel" in draft.roles:
        need = _optional(rc, draft)
    if wheels and not offers.has_cuda(wheels.value):
        draft.note(f"{wheels.place}: the wheels are for CUDA {wheels.value}. {offers.cuda_hint()}")
    elif wheels and not need:
        need = cuda.CudaNeed(wheels.place, wheels)
    elif wheels and need and cuda.accepts(need, wheels.value) and (need.or_later or not need.version):
        need = cuda.CudaNeed(need.place, wheels, downloads=need.downloads, capabilities=need.capabilities)
    if need:
        add(need, rc.variables(list(draft.configs)), draft)


def add(need: cuda.CudaNeed, variables: dict[str, Setting], draft: Draft) -> None:
    """Adds the role for a need. `variables` are those of a Bazel build."""
    draft.roles["cuda"] = need.place
    version = offers.cuda_for(need)
    if wanted := need.version:
        if not version:
            raise cannot_be_had("CUDA", wanted, offers.cuda_hint())
        said = f" says {wanted.value}{' or later' * need.or_later}" * (version != wanted.value)
        draft.set("cuda_version", version, wanted.place + said)
    if need.downloads:
        draft.set("cuda_source", "hermetic", f"{need.place}: Bazel downloads CUDA, so none is installed")
        for library in ("cudnn", "nccl"):
            setting = variables.get(f"HERMETIC_{library.upper()}_VERSION")
            if setting and offers.cuda_takes(version, library, setting.value):
                draft.set(f"cuda_{library}_version", setting.value, setting.source)
    elif ask_conda("cuda-nvcc-impl", f"={minor(version)}", draft).refusal:
        draft.set("cuda_source", "redist", f"conda-forge lacks {minor(version)}, so it comes from NVIDIA")
    if listed := need.capabilities:
        for name in re.findall(r"[^\s,;]+", listed.value):
            if offers.cuda_compiles_for(version, name):
                draft.add("cuda_compute_capabilities", name, listed.place)
            else:
                draft.note(f"{listed.place}: CUDA {version} cannot compile for {name}, which is left out.")


def _optional(rc: Bazelrc, draft: Draft) -> cuda.CudaNeed | None:
    """Returns what the plainest config for CUDA needs. It gates the tag if it needs nothing installed."""
    local = sorted(bazel.local_configs(rc, offers.architecture()), key=lambda c: (c != "cuda", len(c)))
    needs = {c: need for c in local if (need := cuda.from_bazel(rc.variables([c])))}
    for config, need in needs.items():
        if need.version and offers.cuda_for(need):
            if need.downloads and re.fullmatch(r"[\w.+-]+", config):
                draft.configs[config] = f"{need.place}; `init --config NAME` takes another"
            return need
    for config, need in list(needs.items())[:1]:
        asks = f"CUDA {need.version.value}" if need.version else "CUDA, and names no version"
        draft.note(f"--config={config} needs {asks}, so it is left out. {offers.cuda_hint()}")
    return None
