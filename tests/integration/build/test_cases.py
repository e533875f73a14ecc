"""Each case in cases/ is a series of builds in one folder, starting from an empty cache.

Before a build, `spec`, `roles` and `files` are written and `before` is run. The build gets `args`, `env`
and `base`. After it, `exit` is its status, `says` matches its messages, the roles under `cached` and
`built` have that status, `inside` succeeds in the image, and `outside` on the host.

Cases marked `both_connections` also run without Mitogen. ROLECAST_CONNECTION=plain runs them all so.
Cases marked `slow` are left to `make test-slow`.
"""

import re
from pathlib import Path

import pytest
import yaml

CASES = [
    case
    for path in sorted(Path(__file__).parent.glob("cases/*.yaml"))
    for case in yaml.safe_load(path.read_text())
]


def run_case(project, case, env):
    for step in case["builds"]:
        project.write(step.get("spec"), step.get("roles"), step.get("files"))
        project.outside(step.get("before", ""))
        base = step.get("base", project.base).replace("$IMAGE", project.image)
        build = project.build(
            *step.get("args", []), "--base", base, env=env | step.get("env", {}), status=step.get("exit", 0)
        )
        assert re.search(step.get("says", ""), build.said, re.DOTALL), build.said
        if wanted := {role: status for status in ("cached", "built") for role in step.get(status, [])}:
            assert {role: build.statuses.get(role) for role in wanted} == wanted, build.said
        if "inside" in step:
            project.inside(step["inside"])
        (project.folder.parent / "output").write_text(f"{build.document}{build.said}")
        project.outside(step.get("outside", ""))


def named(cases):
    return [pytest.param(c, id=c["id"], marks=[pytest.mark.slow] * c.get("slow", False)) for c in cases]


@pytest.mark.parametrize("case", named(CASES))
def test_case(project, case):
    run_case(project, case, {})


@pytest.mark.parametrize("case", named(c for c in CASES if c.get("both_connections")))
def test_case_without_mitogen(project, case):
    run_case(project, case, {"ROLECAST_CONNECTION": "plain"})
