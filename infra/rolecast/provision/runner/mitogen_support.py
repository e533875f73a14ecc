"""Adapts Mitogen, which keeps one Python interpreter alive in the container, to the runner."""

import re
from contextlib import suppress
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import CodeType
from typing import Any

import ansible
import ansible_mitogen.affinity
import ansible_mitogen.module_finder
import ansible_mitogen.planner
import ansible_mitogen.process
import ansible_mitogen.strategy
import mitogen.core
import mitogen.master
import mitogen.minify
import mitogen.parent

from rolecast.provision.runner import describe, in_container, module_utils, plugins
from rolecast.provision.runner.compat import Function, around
from rolecast.provision.runner.strategy import StepStrategy
from rolecast.provision.runner.trace import OFF, Trace

#: Replacements in the source of `ansible.module_utils.basic`.
QUICK_OUTPUT = {
    b" stdout = b''\n": b" stdout = b'' if prompt_re else bytearray()\n",
    b" stderr = b''\n": b" stderr = b'' if prompt_re else bytearray()\n",
    b" rc = cmd.returncode\n": (
        b" rc = cmd.returncode;"
        b" stdout, stderr = map(sys.modules['ansible_mitogen.target'].kept_output, (stdout, stderr))\n"
    ),
}


class MitogenStepStrategy(ansible_mitogen.strategy.StrategyMixin, StepStrategy):  # type: ignore[misc]
    def _smuggle_to_connection_reset(self, task: Any, play_context: Any, *_: Any) -> Any:
        return play_context


def install(trace: Trace) -> None:
    for function in (in_container.is_stale_interpreter, in_container.set_output_read):
        function.__module__ = "ansible_mitogen.target"  # where it is in the container
    # Mitogen pins its processes to processors, on which the variants of a matrix would then queue.
    ansible_mitogen.affinity.policy = ansible_mitogen.affinity.Policy()
    # Mitogen minifies its own code, and compiles each module to list its imports. Both are skipped: they
    # would take a second of each run.
    around(mitogen.minify, "minimize_source")(lambda _, source: mitogen.core.to_text(source))
    mitogen.master.compile = ansible_mitogen.module_finder.compile = _compiled

    @around(ansible_mitogen.process.ClassicWorkerModel, "__init__")
    def start(original: Function, *args: Any, **kwargs: Any) -> None:
        """Forks the process that holds the connections. All steps share it, so its reads are not traced."""
        with trace.limited(OFF):
            original(*args, **kwargs)

    @around(mitogen.parent.Connection, "get_boot_command")
    def boot(original: Function, connection: Any) -> list[str]:
        """Keeps the interpreter's own name, by which a relocated Python (conda's, uv's) finds its library."""
        command: list[str] = original(connection)
        keep_name = "import os;os.execl=lambda path,*_:os.execv(path,[path]);"
        return [keep_name + word if word.startswith("import sys;") else word for word in command]

    @around(ansible_mitogen.process.MuxProcess, "worker_main")
    def serve(original: Function, *args: Any) -> None:
        trace.stop()
        original(*args)

    @around(ansible_mitogen.process, "_setup_responder")
    def serve_modules(original: Function, responder: Any) -> None:
        original(responder)
        responder.add_source_modifier("ansible_mitogen.runner", _like_a_plain_run)
        responder.add_source_modifier("ansible_mitogen.target", _with_our_functions)
        responder.add_source_modifier("ansible.module_utils.basic", _with_quick_output)
        for name in module_utils.ADDITIONS:
            responder.add_source_modifier(name, _with_addition)

    @around(ansible_mitogen.planner, "invoke")
    def invoke(original: Function, invocation: Any) -> Any:
        """Notes the module by its name, and none of the files that Mitogen opens to send it."""
        plugins.LOADERS["modules"].find_plugin_with_context(invocation.module_name)
        with trace.limited(OFF):
            # A plain run starts a new interpreter for each task, and so sees what the last one installed.
            if invocation.connection.get_chain().call(in_container.is_stale_interpreter):
                invocation.connection.reset()
                invocation.connection._connect()
                invocation.connection.get_chain().call(in_container.is_stale_interpreter)  # notes its state
            invocation.connection.get_chain().call_no_reply(
                in_container.set_output_read, _reads_output(invocation)
            )
            return original(invocation)


def _reads_output(invocation: Any) -> bool:
    """Says whether anything can read what a module's commands print: the module, or the playbook."""
    task = invocation.action._task
    is_rescued = any(getattr(parent, "rescue", None) for parent in describe.parents(task))
    in_conditions = re.search(r"\b_task\b", repr([task.changed_when, task.failed_when, task.until]))
    is_command = task.resolved_action in ("ansible.builtin.command", "ansible.builtin.shell")
    return bool(not is_command or task.register or is_rescued or in_conditions)


def _compiled(source: bytes, name: str, mode: str) -> CodeType:
    """Compiles a module, or takes it from Python's cache of bytecode. `name` is its path or its name."""
    library = Path(ansible.__file__).parents[1]
    stem = name.removesuffix(".py") if "/" in name else name.replace(".", "/")
    for path in (library / f"{stem}.py", library / stem / "__init__.py"):
        with suppress(OSError):
            is_same = path.is_relative_to(library) and path.read_bytes() == source
            if is_same and (cached := SourceFileLoader(name, str(path)).get_code(name)):
                return cached
    code: CodeType = compile(source, name, mode)
    return code


def _with_our_functions(_name: str, path: str, source: bytes, is_package: bool) -> tuple[str, bytes, bool]:
    return path, source + b"\n" + Path(in_container.__file__).read_bytes(), is_package


def _with_addition(name: str, path: str, source: bytes, is_package: bool) -> tuple[str, bytes, bool]:
    return path, source + module_utils.ADDITIONS[name], is_package


def _with_quick_output(_name: str, path: str, source: bytes, is_package: bool) -> tuple[str, bytes, bool]:
    """Makes `run_command` linear. It copies all output so far at each read, a minute's work for 50 MB."""
    for old, new in QUICK_OUTPUT.items():
        source = source.replace(old, new)
    return path, source, is_package


def _like_a_plain_run(_name: str, path: str, source: bytes, is_package: bool) -> tuple[str, bytes, bool]:
    """Keeps one task's working folder and /etc/environment from reaching the next.

    A build that resumes after that task would see neither, and nor does a plain run in a container.
    """
    changes = (
        b"\nEnvironmentFileWatcher.check = lambda self: None"
        b"\nRunner._revert_cwd = lambda self: ansible_mitogen.target.return_to_start()\n"
    )
    return path, source + changes, is_package
