"""Times a role that compiles with ccache, after an edit below it, against its own cold run.

It exits with 1 if `caches` does not make the build five times as fast.
"""

import sys

import yaml

from harness import BASE, Comparison, bench, options

TARGET = 5
SOURCE = """#include <map>
#include <regex>
#include <string>
int count_NUMBER(const std::string& text) {
  std::map<std::string, int> words;
  std::regex word("[a-z]{NUMBER,}");
  for (std::sregex_iterator at(text.begin(), text.end(), word), end; at != end; ++at) ++words[at->str()];
  return words.size();
}
"""
COMPILE = """set -e
mkdir /src && cd /src
for n in $(seq {{ sources }}); do echo "$SOURCE" | sed "s/NUMBER/$n/" > $n.cc; done
ls *.cc | xargs -P "$(nproc)" -n 1 ccache g++ -O2 -fPIC -c
g++ -shared -o /usr/local/lib/libcount.so *.o
rm -r /src
"""
ROLES = {
    "tools": [{"apt": {"name": ["g++", "ccache"], "update_cache": True, "install_recommends": False}}],
    "below": [{"copy": {"dest": "/edit", "content": "{{ edit }}"}}],
    "library": [{"shell": COMPILE, "environment": {"SOURCE": SOURCE}}],
}


def main():
    parser = options(__doc__, runs=3)
    parser.add_argument("--sources", type=int, default=24, help="files to compile; default: %(default)s")
    args, cold, warm = parser.parse_args(), [], []
    with bench(args.client) as on:
        for number in range(args.runs):
            project = on.folder / f"project-{number}"  # a new project has empty caches
            for name, tasks in ROLES.items():
                (folder := project / "roles" / name / "tasks").mkdir(parents=True)
                (folder / "main.yml").write_text(yaml.safe_dump(tasks))

            def build(roles, edit, project=project):
                spec = {"base": BASE, "roles": roles, "caches": ["/root/.cache/ccache"]}
                spec["vars"] = {"sources": args.sources, "edit": edit}
                (project / "rolecast.yaml").write_text(yaml.safe_dump(spec))
                return on.rolecast(project)

            build(["tools"], "")
            cold.append(build([*ROLES], f"cold {number}"))
            warm.append(build([*ROLES], f"warm {number}"))
            assert {"below", "library"} <= cold[-1].ran & warm[-1].ran and "tools" not in cold[-1].ran
    title = "a role that compiles with ccache, after an edit below it"
    return Comparison.report([Comparison(title, "its own cold run", TARGET, warm, cold)])


if __name__ == "__main__":
    sys.exit(main())
