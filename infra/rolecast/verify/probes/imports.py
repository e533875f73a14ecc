"""Runs the script in the arguments. If it succeeds, prints each top-level module that it looked for."""

import runpy
import sys

sought: "set[str]" = set()


class Recorder:
    def find_spec(self, name: str, *_: object) -> None:
        sought.add(name)


sys.meta_path.insert(0, Recorder())
sys.argv.pop(0)
sys.path.pop(0)
runpy.run_path(sys.argv[0], run_name="__main__")
print("imports:", *sorted({name.partition(".")[0] for name in [*sought, *sys.modules]}))
