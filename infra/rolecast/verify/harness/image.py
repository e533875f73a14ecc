"""The image under test: what it holds, and what its roles promise."""

import re
import shlex
from collections.abc import Callable, Hashable, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from rolecast import provides
from rolecast.errors import UsageError
from rolecast.explain.causes.families import Family, family_of, install_advice
from rolecast.oci.image import ImageInfo
from rolecast.runtime import Sandbox
from rolecast.verify.harness.backend import host_for
from rolecast.verify.harness.executor import CALLER, ROOT, UNKNOWN_UID, Executor, Run, RunContext
from rolecast.verify.harness.tools import (
    COMMAND_VARIABLES,
    HELPERS,
    KNOWN,
    OTHER_VERSION_OPTIONS,
    Tool,
    program_in,
    version_in,
    version_question,
)
from rolecast.verify.options import Options

T = TypeVar("T")


@dataclass(frozen=True)
class ContextView:
    """What a command sees in one context: its variables, tools and umask."""

    run: Run
    env: Mapping[str, str]
    #: Where each tool is found.
    commands: Mapping[str, str]
    umask: str
    #: What `ulimit -a` prints.
    limits: str
    #: False if the shell ended or hung before it ran the command.
    complete: bool


class ImageUnderTest(Executor):
    """An image's container or the machine itself, and what was found in it. Checks get it as `image`."""

    def __init__(self, container: Sandbox, info: ImageInfo, options: Options, emulated: bool = False) -> None:
        super().__init__(container, options.timeout)
        self.info = info
        self.options = options
        #: What messages call it.
        self.noun = "this machine" if self.is_host else "the image"
        #: Where its variables are set.
        self.env_source = "your environment" if self.is_host else "the image's ENV"
        #: Whether its programs are for another processor than the machine's.
        self.emulated = emulated
        #: testinfra's view of the same container, as root.
        self.host = host_for(self._shells, info.id, ROOT.user, options.timeout)
        #: The image's ENV.
        self.env: dict[str, str] = dict(e.partition("=")[::2] for e in info.config.get("Env") or ())
        #: The variables that have been found to break a command. The next failure tries them first.
        self.guilty_variables: set[str] = set()
        #: The top-level modules that the frameworks looked for. Their checks depend on no others.
        self.imported: set[str] = set()
        #: Tables that checks add to a bug report, by title.
        self.notes: dict[str, dict[str, str]] = {}
        self._results: dict[Hashable, Future[Any]] = {}

        survey = self.probe("survey")
        if not (rows := survey.rows):
            raise UsageError(f"/bin/sh does not work in {self.noun}: {survey.output or 'it hangs'}")
        self.os_release: dict[str, str] = dict(re.findall(r'(?m)^(\w+)="?(.*?)"?$', rows[0][1]))
        self.provisions = provides.parse({row[1]: row[2] for row in rows if row[0] == "provision"})
        #: The tools that roles promise, each with "path" and perhaps "version".
        self.roles = [each.name for each in self.provisions if each.name != provides.OF_CONFIG]
        self.promised = {name: tool for role in self.provisions for name, tool in role.tools.items()}
        self.shells = {row[1]: row[2] for row in rows if row[0] == "shell"}
        login = (self.shells.get("bash", "/bin/sh"), "-l", "-c")
        #: Root and a uid with no passwd entry, each without and with a login shell.
        #: On the machine itself there is no other user, and a person's start-up files are not run.
        self.contexts: tuple[RunContext, ...] = (
            (CALLER,)
            if self.is_host
            else (
                ROOT,
                RunContext("root-login", "in root's login shell", ROOT.user, login),
                UNKNOWN_UID,
                RunContext("stranger-login", "in another user's login shell", UNKNOWN_UID.user, login),
            )
        )
        numbered = sorted(row[1] for row in rows if row[0] == "numbered" and re.search(r"-[\d.]+$", row[1]))
        chosen = [program_in(self.env.get(name, "")) for name in COMMAND_VARIABLES]
        #: The commands that answer --version.
        self._versioned = [*KNOWN, *numbered, *filter(None, chosen)]
        self._versioned += [name for name, tool in self.promised.items() if tool.get("version")]
        self.tools = self._find_tools()
        #: Where root finds those of `HELPERS` that the image has.
        self.helpers = {name: path for name, path in self.view(ROOT).commands.items() if name in HELPERS}

    @property
    def system_family(self) -> Family:
        return family_of(self.os_release)

    @property
    def family(self) -> Family:
        """Whose packages the toolchain comes from: conda-forge's if its compiler does, or the system's."""
        names = (program_in(self.env.get("CC", "")), "cc", "gcc", "clang")
        said = next((self.tools[name].answer.stdout for name in names if name in self.tools), "")
        return "conda" if re.search(r"conda-forge|-conda-linux", said) else self.system_family

    def advice(self, packages: str) -> str:
        """Returns how to install packages for this toolchain, as a sentence with no full stop.

        `packages` are Debian's names, separated by spaces.
        """
        return install_advice(packages, self.family)

    def features(self, role: str) -> Mapping[str, Any]:
        """Returns what a role promises besides its tools, or nothing if the image lacks the role."""
        return next((provision.features for provision in self.provisions if provision.name == role), {})

    def has_role(self, role: str) -> bool:
        return any(provision.name == role for provision in self.provisions)

    def has_user(self, name: str) -> bool:
        """Returns whether the engine can start a command as this user."""
        passwd = self.once("passwd", lambda: self.read("/etc/passwd")) or b""
        return name.isdigit() or f"\n{name}:".encode() in b"\n" + passwd

    @property
    def own_user(self) -> RunContext | None:
        """The user that the image is meant to be run as, if not root."""
        user = self.info.config.get("User") or self.features("configure_env").get("user") or "root"
        context = RunContext("user", f"as {user}", user)
        return None if context.is_root or self.is_host else context

    def has(self, *tools: str) -> bool:
        """Returns whether all of these tools start. The check `tools.start` reports a broken one."""
        return all(name in self.tools and self.tools[name].works for name in tools)

    def search_path(self, name: str) -> list[str]:
        """Returns the absolute folders in a variable such as PATH."""
        value = self.view(ROOT).env.get(name, "")
        return list(dict.fromkeys(folder for folder in value.split(":") if folder.startswith("/")))

    def once(self, key: Hashable, work: Callable[[], T]) -> T:
        """Calls `work` once for each key. Every caller gets its result, or its exception."""
        mine: Future[T] = Future()
        future = self._results.setdefault(key, mine)
        if future is mine:
            try:
                mine.set_result(work())
            except BaseException as error:
                mine.set_exception(error)
        result: T = future.result()
        return result

    def view(self, context: RunContext) -> ContextView:
        """Returns what a command sees in a context."""

        def look() -> ContextView:
            names = dict.fromkeys([*self._versioned, *self.promised, *self.options.expect, *HELPERS])
            run = self.probe("context", *names, context=context)
            return ContextView(
                run,
                env={row[1]: row[2] for row in run.rows if row[0] == "variable"},
                commands={row[1]: row[2] for row in run.rows if row[0] == "command"},
                umask=next((row[1] for row in run.rows if row[0] == "umask"), ""),
                limits=next((row[1] for row in run.rows if row[0] == "limits"), ""),
                complete=["end"] in run.rows,
            )

        return self.once(context, look)

    def views(self) -> list[ContextView]:
        """Returns the view in each of `contexts`."""
        with ThreadPoolExecutor() as pool:
            return list(pool.map(self.view, self.contexts))

    def resolve(self, *paths: str) -> dict[str, str]:
        """Returns the real path of each path, with links resolved."""
        return {path: real for path, real, _ in self.probe("real", *paths).rows}

    def _find_tools(self) -> dict[str, Tool]:
        """Returns the tools on root's PATH, and asks each for its version."""
        wanted = {*self._versioned, *self.promised, *self.options.expect}
        found = {name: path for name, path in self.view(ROOT).commands.items() if name in wanted}
        asked = {*self._versioned, *self.options.expect}
        questions = {name: version_question(name, path) for name, path in found.items()}
        with ThreadPoolExecutor() as pool:
            links = pool.submit(self.probe, "real", *found.values())
            answers = self.run_all(questions[name] for name in found if name in asked)
        resolved = {path: (real, kind == "link") for path, real, kind in links.result().rows}
        tools = {
            name: Tool(name, path, *resolved[path], answers.get(questions[name], Run("")))
            for name, path in found.items()
        }
        for name in tools.keys() & self.options.expect.keys() - {*self._versioned}:
            tools[name] = replace(
                self._ask_in_other_ways(tools[name]), may_be_silent=not self.options.expect[name]
            )
        return tools

    def _ask_in_other_ways(self, tool: Tool) -> Tool:
        """Returns an unknown command with the first of its answers that has a version."""
        for option in () if tool.version or tool.answer.timed_out else OTHER_VERSION_OPTIONS:
            answer = self.run(f"{shlex.quote(tool.path)} {option}")
            if answer.ok and version_in(answer.stdout or answer.stderr):
                return replace(tool, answer=answer)
        return tool
