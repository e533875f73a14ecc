"""Reads a request as one line of JSON, and answers with lines of JSON:

{"packages": {NAME: VERSION}}   everything is downloaded, and the archives follow; "named", "locked", "pip",
                                "variables" and "warnings" are as in the role's README
{"archive": PATH}               a part of the prefix; the next replaces it once a line has been read
{"error": MESSAGE}              the last line of a failure; "unavailable" is true if nothing solves

The request {"locate": CHANNEL} gets the one answer {"url": ADDRESS}, which is the mirror's if one is set.
"""

import asyncio
import json
import os
import re
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

try:
    from . import cache, environment, host, lock, pack, solve, stage
    from .request import Request, RequestError, UnavailableError
except ModuleNotFoundError as missing:
    hint = f"install py-rattler and platformdirs for {sys.executable}"
    print(json.dumps({"error": f"the controller has no module {missing.name}: {hint}."}))
    sys.exit(1)


def say(**message: object) -> None:
    print(json.dumps(message), flush=True)


def refuse(message: str) -> None:
    """Reports an error and ends the process, from any thread."""
    say(error=message)
    os._exit(1)


def without_secrets(text: str) -> str:
    """Returns the text without the password or token that a channel's address may hold."""
    return re.sub(r"(?<=://)[^/\s]+@|(?<=/)t/[^/\s]+/", "", text)


def message_of(error: Exception) -> str:
    message = without_secrets(str(error))
    if unreachable := re.search(r"error sending request for url \(\w+://([^/]+)", message):
        return f"Unable to connect to {unreachable[1]}: {message}"
    return message


async def make(request: Request) -> None:
    with cache.workspace() as workspace:
        network = host.network(workspace)
        asked = environment.read(request, workspace)
        request = replace(request, packages=[*asked.specs, *request.packages])
        records = await lock.records_for(request, network, workspace, asked.locked)
        folder, archive = workspace / "prefix", workspace / "part.tar"
        versions = {record.name.normalized: str(record.version) for record in records}
        if request.solve_only:
            say(packages=versions)
            return
        await stage.install(records, folder, request, network, refuse)
        named = {*map(solve.name_in, request.packages)}
        say(
            packages=versions,
            named=sorted(named),
            locked=sorted(record.name.normalized for record in asked.locked),
            pip=asked.pip,
            variables=asked.variables,
            warnings=list(dict.fromkeys(map(without_secrets, asked.warnings))),
        )
        for paths in pack.parts(folder, request):
            pack.write(archive, folder, paths)
            say(archive=str(archive))
            if not sys.stdin.readline():
                return


def locate(channel: str) -> str:
    with tempfile.TemporaryDirectory() as workspace:
        network = host.network(Path(workspace))
    mirrors = (urls[0] for name, urls in network.config.mirrors.items() if f"/{channel}" in name and urls)
    return str(next(mirrors, None) or network.locate(channel))


try:
    if "locate" in (asked := json.loads(sys.stdin.readline())):
        say(url=locate(asked["locate"]))
    else:
        asyncio.run(make(Request(**asked)))
except (RequestError, OSError) as error:
    say(error=message_of(error), unavailable=isinstance(error, UnavailableError))
    sys.exit(1)
except KeyboardInterrupt:
    sys.exit(130)
