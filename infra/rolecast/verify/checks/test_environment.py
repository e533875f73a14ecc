"""The variables are sound, and the same however the image is entered."""

import re
import shlex
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from rolecast import credentials, provides
from rolecast.verify.harness.executables import SYSTEM_FOLDERS
from rolecast.verify.harness.executor import ROOT, UNKNOWN_UID, Run, RunContext
from rolecast.verify.harness.fault import Fault, raise_all
from rolecast.verify.harness.fixtures import each, image_only, when
from rolecast.verify.harness.image import ContextView, ImageUnderTest
from rolecast.verify.harness.tools import HELPERS, KNOWN

#: What shells and distributions set for a terminal, and no build reads.
SESSION_VARIABLES = re.compile(
    r"_|PS\d|PROMPT\w*|RPROMPT|SHLVL|(OLD)?PWD|HOME|USER(NAME)?|LOGNAME|HOSTNAME|SHELL|MAIL|TERM\w*|HIST\w+"
    r"|LS_?COLORS|\w*_COLORS|COLORTERM|CLICOLOR|LESS\w*|\w*PAGER|EDITOR|VISUAL|MANPATH|INFOPATH|FPATH|INPUTRC"
    r"|XDG_\w+|DEBUGINFOD_\w+|GPG_TTY|SSH_\w+|CHARSET|LINES|COLUMNS|BASH\w*|ZSH\w*|which_declare|ROLECAST_ALIASES"
    r"|MODULE(PATH|SHOME|S_\w+)|_*MODULES_\w+|LOADEDMODULES|_*LMOD_\w+|S_COLORS|SELINUX_\w+"
)
SEARCH_PATHS = {
    "PATH": "programs are run",
    "LD_LIBRARY_PATH": "libraries are loaded",
    "LIBRARY_PATH": "libraries are linked",
    "CPATH": "headers are included",
    "C_INCLUDE_PATH": "headers are included",
    "CPLUS_INCLUDE_PATH": "headers are included",
    "PYTHONPATH": "modules are imported",
}
#: Variables that name something which must be there already, unlike a cache.
LOCATIONS = re.compile(
    r"(CUDA|CUDNN|NCCL|ROCM|JAVA|LLVM|CLANG|ONEAPI|MPI|BOOST|SYCL_TOOLKIT|CUDA_TOOLKIT)_(HOME|ROOT|PATH|DIR)"
    r"|(MKL|TBB|DPL|CMPLR_|GO|SYS)ROOT|VIRTUAL_ENV|CONDA_PREFIX|PYTHONHOME|CMAKE_TOOLCHAIN_FILE|BASH_ENV|SHELL"
    r"|\w+_SYMBOLIZER_PATH|SSL_CERT_(FILE|DIR)|\w+_CA_BUNDLE|PIP_(CERT|CONFIG_FILE|CONSTRAINT)|GIT_SSL_CAINFO"
    r"|GIT_EXEC_PATH|LOCPATH|NODE_EXTRA_CA_CERTS"
)
#: Variables that suit one command, and what they do to every other.
HARMFUL_VARIABLES = {
    "DESTDIR": "makes `make install` and `cmake --install` put their files below that folder",
    "GIT_DIR": "makes git use that repository in every checkout",
    "GIT_WORK_TREE": "makes git use that folder in every checkout",
    "GIT_SSL_NO_VERIFY": "makes git accept any server's certificate",
    "PYTHONOPTIMIZE": "removes the assertions from every Python program and test",
    "PYTHONINSPECT": "makes every Python script wait for input at its end",
}
PROXIES = re.compile(r"(https?|ftp|all)_proxy", re.IGNORECASE)
#: What a shell says only because the checks give it no terminal.
NO_TERMINAL = re.compile(
    r"job control|process group|ttyname|not a tty|Inappropriate ioctl|TERM|^logout$|^exit$"
)


def shells(image: ImageUnderTest) -> list[RunContext]:
    """Returns every context with a shell that reads start-up files."""
    contexts = [context for context in image.contexts if context.shell]
    users = {"root": ROOT.user, "stranger": UNKNOWN_UID.user}
    owners = {"root": "root", "stranger": "an unknown uid"}
    if (own := image.own_user) and image.has_user(own.name):
        users["user"], owners["user"] = own.user, own.name
        contexts.append(
            RunContext("user-login", f"in the login shell of {own.name}", own.user, contexts[0].shell)
        )
    for name, path in image.shells.items():
        flags = {"interactive": "-i"} | ({"login": "-l"} if name == "zsh" else {})
        if name == "bash" and image.env.get("BASH_ENV"):
            flags["scripted"] = "--noprofile"
        contexts += [
            RunContext(f"{who}-{name}-{kind}", f"in {owners[who]}'s {kind} {name}", user, (path, flag, "-c"))
            for kind, flag in flags.items()
            for who, user in users.items()
            if name == "bash" or who != "user"
        ]
    return contexts


def start_up_files(image: ImageUnderTest, context: RunContext, line: str) -> list[str]:
    """Returns the shell's start-up files that have a matching line, or all of them if none has."""
    if "--noprofile" in context.shell:
        files = "$BASH_ENV"
    elif context.shell[0].endswith("zsh"):
        files = "/etc/zsh/* ~/.zshenv ~/.zprofile ~/.zshrc"
    else:
        login = "/etc/profile /etc/profile.d/* ~/.profile ~/.bash_profile " if "-l" in context.shell else ""
        files = f"{login}/etc/bash.bashrc ~/.bashrc"
    plain = replace(context, shell=())
    found = (
        image.run(f"grep -lsE {shlex.quote(f'^[^#]*({line})')} {files}", plain).stdout.split() if line else []
    )
    return found or files.split()


def differences(image: ImageUnderTest, plain: ContextView, shell: ContextView) -> Iterator[tuple[str, str]]:
    """Yields the name and a description of each variable or alias that the shell changes."""
    moved = {name: shell.commands.get(name) for name in {*plain.commands, *shell.commands}}
    moved = {name: path for name, path in sorted(moved.items()) if path != plain.commands.get(name)}
    moved = {name: path for name, path in moved.items() if name in image.tools or name not in HELPERS}
    real = image.resolve(*filter(None, moved.values())) if moved else {}
    tools = [
        f"{name} is {path or 'not found'}"
        for name, path in moved.items()
        if not (path and name in image.tools and real[path] == image.tools[name].real)
    ]
    before, after = ({*view.env.get("PATH", "").split(":")} for view in (plain, shell))
    usual = {*SYSTEM_FOLDERS, "/usr/local/bin", "/usr/local/sbin", "/usr/local/games"}
    folders = [
        f"{'loses' if folder in before else 'gains'} {folder}"
        for folder in sorted((before ^ after) - usual)
        if not folder.startswith(shell.env.get("HOME", "/root").rstrip("/") + "/.local") or folder in before
        if image.host.file(folder).is_directory
    ]
    if tools or folders:
        effect = f" ({', '.join(tools[:3])})" if tools else ""
        yield "PATH", f"PATH {' and '.join(folders) or 'differs'}{effect}"
    for name in sorted({*plain.env, *shell.env} - {"PATH"}):
        old, new = plain.env.get(name), shell.env.get(name)
        default_locale = old is None and re.fullmatch(r"LANG|LC_\w+", name)
        if (old or "") != (new or "") and not SESSION_VARIABLES.fullmatch(name) and not default_locale:
            yield name, f"{name} is {new or 'unset'} instead of {old or 'unset'}"
    for name, value in re.findall(r"(?m)^(?:alias )?([\w.+-]+)=(.*)", shell.env.get("ROLECAST_ALIASES", "")):
        if name in KNOWN:
            yield name, f"{name} is an alias for {value}"


@each("context", shells)
@image_only
def test_same(image: ImageUnderTest, context: RunContext) -> None:
    """A shell sees what `docker run` sees. CI steps and notebooks read no start-up file."""
    shell = image.view(context)
    if not shell.complete:
        return  # `environment.start-up` reports it.
    plain = image.view(ROOT if context.is_root else UNKNOWN_UID)
    if not context.is_root and plain.commands != image.view(ROOT).commands:
        plain = replace(plain, commands=shell.commands)  # `tools.start-for-others` reports it.
    changed: dict[str, dict[str, str]] = defaultdict(dict)
    files = {}
    for name, difference in differences(image, plain, shell):
        files[name] = start_up_files(image, context, f"{name}=")
        # Of the files that set a variable, the last to be read decides. An alias is a fault by itself.
        changed[name if name in KNOWN else files[name][-1]][name] = difference
    faults = []
    for source, group in changed.items():
        suspects = " or ".join(dict.fromkeys(file for name in group for file in files[name]))
        names, first = ", ".join(group), next(iter(group))
        cause = f"{'; '.join(group.values())} {context.description}: {suspects} changes "
        cause += f"{'them' if len(group) > 1 else 'it'}, and a command run with no shell sees something else."
        fix = (
            f"Provide {names} by the image's ENV{' or PATH' * (first in KNOWN)}, and not by a start-up file."
        )
        fix += " Debian's /etc/profile resets PATH, so restore it in /etc/profile.d." * ("PATH" in group)
        run = Run(f"{shlex.join(context.shell)} 'command -v {first} || printenv {first}'", context=context)
        fault = Fault(cause, fix, run, optional=not image.has_role("configure_env"), roots=(source,))
        faults += [replace(fault, subject=name) for name in group]
    raise_all(faults)


@each("context", shells)
@image_only
def test_start_up(image: ImageUnderTest, context: RunContext) -> None:
    """A shell reaches its command, complains of nothing, and leaves new files readable."""
    view = image.view(context)
    run = replace(view.run, command=f"{shlex.join(context.shell)} true", stdout="")
    files = " or ".join(start_up_files(image, context, ""))
    if not view.complete:
        how = "hangs until it times out" if run.timed_out else "ends before it runs its command"
        cause = f"A shell {how} {context.description}: {files} waits, exits or replaces it."
        raise Fault(
            cause, "Remove the `exit`, `exec` or `read` from that file.", run, subject="start-up exit"
        )
    usual = image.view(ROOT).run.stderr.splitlines()
    said = [line for line in run.stderr.splitlines() if line.strip() and line not in usual]
    said = [line for line in said if not NO_TERMINAL.search(line) and "locale" not in line]
    if not context.is_root:  # RHEL's /etc/profile runs `id -un`, and an unknown uid has no name.
        said = [line for line in said if not re.search(r"cannot find name for (user|group) ID", line)]
    if "-i" in context.shell:  # A terminal may be greeted.
        said = [line for line in said if re.search(r"not found|No such file|denied|error|unbound", line)]
    if said:
        cause = f"A start-up file ({files}) prints {context.description}: {said[0][:200]}"
        fix = "Correct or silence that line of the file: its output mixes with that of every command."
        raise Fault(cause, fix, run, optional=True, subject="start-up output")
    if int(view.umask, 8) & 0o006 != 0o002:
        files = " or ".join(start_up_files(image, context, "umask"))
        cause = (
            f"The umask is {view.umask} {context.description}: {files} sets it, "
            "and new files get wrong permissions."
        )
        raise Fault(
            cause, "Set umask 022 or 002.", replace(run, stdout=view.umask), optional=True, subject="umask"
        )


def test_search_paths(image: ImageUnderTest) -> None:
    """Search paths hold absolute folders only. `X=$X:/dir` with X unset adds the current folder."""
    faults = {}
    for context in reversed(image.contexts[:2]):
        for name, effect in SEARCH_PATHS.items():
            value = image.view(context).env.get(name, "")
            for element in value.split(":") if value else ():
                if "$" in element or element.startswith("~"):
                    cause = f"{name} has the element {element}, which nothing expands."
                elif not element.startswith("/") and not (element and name == "PYTHONPATH"):
                    kind = f"the relative element {element}" if element else "an empty element"
                    cause = f"{name} has {kind}, so {effect} from the current folder."
                else:
                    continue
                fix = f"Give {name} absolute folders only; to add one, write /dir${{{name}:+:${name}}}."
                run = Run(f"printenv {name}", stdout=value, context=context)
                faults[name] = Fault(cause, fix, run, optional=True, subject=name)
    if not {"/usr/bin", "/bin"} & {*image.search_path("PATH")}:
        run = Run("printenv PATH", stdout=image.env.get("PATH", ""))
        cause = "PATH has neither /usr/bin nor /bin, so the system's own commands are not found."
        faults["PATH"] = Fault(cause, "Add to PATH instead of replacing it.", run, subject="PATH")
    raise_all(faults.values())


@each(
    "name", lambda image: [name for name, value in image.env.items() if value and LOCATIONS.fullmatch(name)]
)
def test_location(image: ImageUnderTest, name: str) -> None:
    """A variable such as CUDA_HOME or SSL_CERT_FILE names something that exists."""
    value = image.env[name]
    run = image.run(f'path=${{{name}%%:*}}; test -e "$path" || command -v "$path"')
    if not run.ok:
        alike = [other for other in image.env if LOCATIONS.fullmatch(other) and image.env[other] == value]
        names = ", ".join(alike)
        cause = f"{names} {'are' if alike[1:] else 'is'} {value}, which does not exist."
        raise Fault(cause, f"Install what belongs there, or correct or unset {names}.", run, True, name)


def test_harmful(image: ImageUnderTest) -> None:
    """No variable that was meant for one step of the image's build changes every later command."""
    raise_all(
        Fault(
            f"{name} is {image.env[name]}, which {harm}.",
            f"Remove {name} from {image.env_source}, and set it for the command that needs it.",
            Run(f"printenv {name}", stdout=image.env[name]),
            optional=True,
            subject=name,
        )
        for name, harm in HARMFUL_VARIABLES.items()
        if image.env.get(name, "") not in ("", "0", "false")
    )


@image_only
def test_leftovers(image: ImageUnderTest) -> None:
    """No proxy or credential of the machine that built the image was left in it."""
    listed = image.run(credentials.LISTING).stdout.split("\0")
    paths = {path: shlex.quote(path) for path in listed if re.fullmatch(credentials.PATHS, path)}
    reads = {path: f"test -f {word} && head -c {credentials.READ} {word}" for path, word in paths.items()}
    answers = image.run_all(reads.values()) if reads else {}
    files = credentials.files_among({path: answers[read].stdout for path, read in reads.items()})
    variables = credentials.variables_among(image.env)
    found = {file: (f"{file} holds credentials.", f"test -s {shlex.quote(file)}") for file in files}
    found |= {name: (f"{name} in the image's ENV holds a secret.", f"printenv {name}") for name in variables}
    faults = [
        Fault(cause, credentials.fix_for(subject), Run(command), subject=subject, needs_named_waiver=True)
        for subject, (cause, command) in found.items()
    ]
    proxies = [n for n, value in image.env.items() if value and n not in found and PROXIES.fullmatch(n)]
    cause, fix = (
        f"The image's ENV names a proxy, in {', '.join(proxies)}.",
        'Set proxies while building only. To drop that of a base, set it to "" under `config.env`.',
    )
    faults += [Fault(cause, fix, Run(f"printenv {name}"), subject=name) for name in proxies]
    raise_all(faults)


@when(lambda image: image.provisions)
def test_promised(image: ImageUnderTest) -> None:
    """The variables and PATH entries of every role are there with no shell."""
    env = image.view(ROOT).env
    promised = provides.environment(image.provisions, {"PATH": ""})
    lost = [f for f in promised.pop("PATH").split(":") if f and f not in env.get("PATH", "").split(":")]
    causes = {
        n: f"{n}={value}, and it is {env.get(n, 'unset')}"
        for n, value in promised.items()
        if env.get(n) != value
    }
    causes |= {"PATH": f"{', '.join(lost)} on PATH, which is {env.get('PATH')}"} if lost else {}
    raise_all(
        Fault(
            f"A role promises {'; '.join(causes.values())}.",
            f"Set {', '.join(causes)} through configure_env and not in a later layer, so that shells agree.",
            Run(f"printenv {name}", stdout=env.get(name, "")),
            subject=name,
        )
        for name in causes
    )
