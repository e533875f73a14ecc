"""What a build prints, in a log and on a terminal."""

from types import SimpleNamespace

import pytest

from rolecast.api import StepResult
from rolecast.cli import display as display_module
from rolecast.cli.display import Display
from rolecast.cli.outcome import wrap_line


def follow(display, *names):
    return display.follow([SimpleNamespace(refs=[name]) for name in names])


@pytest.mark.parametrize(("names", "first"), [(["a:1"], "role"), (["a:1", "a:22"], "a:1")])
def test_only_one_of_several_images_is_named(capsys, names, first):
    follow(Display(), *names)[0].step_ended(StepResult("role", [], "cached"))
    assert capsys.readouterr().err.split()[0] == first


def test_quiet_shows_warnings_whatever_their_text(capsys):
    [image] = follow(display := Display(quiet=True), "a")
    for each in (display, image):
        each.say("warning: only a remark")
        each.warn("mind this")
    assert capsys.readouterr().err == "warning: mind this\n" * 2


def test_a_warning_releases_the_lines_that_waited_for_work(capsys):
    [image] = follow(Display(only_if_busy=True), "a")
    image.say("pulling my leg")
    assert not capsys.readouterr().err
    image.warn("mind this")
    assert capsys.readouterr().err == "pulling my leg\nwarning: mind this\n"


def test_a_log_gets_a_long_tasks_progress_twice_a_minute(capsys, monkeypatch):
    clock = SimpleNamespace(monotonic=lambda: second)
    monkeypatch.setattr(display_module, "time", clock)
    second = 0
    [image] = follow(Display(), "a")
    image.task_started("Compile")
    for second in range(70):
        image.task_progress(f"file {second}")
    assert capsys.readouterr().err.split() == ["Compile", "file", "30", "file", "60"]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("hint: one two three-four five six seven", "hint: one two\n      three-four five\n      six seven"),
        ("a  1 s  the files of b changed", "a  1 s  the files of b\n        changed"),
        ("see /a/path/that/is/longer/than/the/line", "see\n  /a/path/that/is/longer/than/the/line"),
        ("  $ make all the targets there are", "  $ make all the targets there are"),
    ],
)
def test_lines_wrap_between_words_and_under_their_column(line, expected):
    assert wrap_line(line, 22) == expected
