"""What `shell` prints while it builds, and how `devcontainer` keeps a user's text from an editor."""

import re
from types import SimpleNamespace

import pytest

from rolecast.api import StepResult
from rolecast.cli.devcontainer import literal
from rolecast.cli.display import Display
from rolecast.errors import UsageError


def substituted(text):
    """Stands in for the first pass of the devcontainer CLI, on a host with TOKEN set."""

    def value(match):
        name, _, rest = match[1].partition(":")
        if name in ("env", "localEnv"):
            return {"TOKEN": "secret"}.get(rest.partition(":")[0], rest.partition(":")[2])
        return "/folder" if "WorkspaceFolder" in name else match[0]

    return re.sub(r"\$\{(.*?)\}", value, text)


@pytest.mark.parametrize(
    "text",
    ["${localEnv:TOKEN}", "a ${env:TOKEN:b} ${localWorkspaceFolder}", "${HOME}/$PATH", "${a ${env:TOKEN}"],
)
def test_a_text_survives_substitution(text):
    assert substituted(literal(text)) == text


@pytest.mark.parametrize("text", ["${containerEnv:PATH}", "${devcontainerId}", "${env:A:${env:TOKEN}}"])
def test_what_cannot_be_escaped_is_refused(text):
    with pytest.raises(UsageError, match="an editor would replace"):
        literal(text)


@pytest.mark.parametrize("status", ["cached", "built"])
def test_shell_speaks_only_when_there_is_work(capsys, status):
    with Display(only_if_busy=True) as display:
        [progress] = display.follow([SimpleNamespace(refs=["dev:latest"])])
        progress.step_ended(StepResult("base", [], "cached"))
        progress.step_ended(StepResult("role", [], status))
        progress.step_started("verify", "")
        progress.verified(SimpleNamespace(reused=True, ok=True, summary=str, findings=lambda: "a warning"))
    assert len(capsys.readouterr().err.splitlines()) == (0 if status == "cached" else 4)
