"""Times 40 roles that each write one file against 40 RUN lines. It exits with 1 if the target is missed."""

import sys

import yaml

from harness import BASE, Comparison, bench, options

STEPS, TARGET = 40, 0.3


def main():
    args = options(__doc__, runs=3).parse_args()
    row = Comparison(f"{STEPS} roles that each write one file", f"{STEPS} RUN lines", TARGET)
    with bench(args.client) as on:
        names = [f"role{number}" for number in range(STEPS)]
        for name in names:
            (folder := on.folder / "steps/roles" / name / "tasks").mkdir(parents=True)
            task = {"copy": {"dest": f"/{name}", "content": "{{ word }}"}}
            (folder / "main.yml").write_text(yaml.safe_dump([task]))
        (on.folder / "steps/rolecast.yaml").write_text(yaml.safe_dump({"base": BASE, "roles": names}))
        lines = ["ARG BASE", "FROM $BASE", "ARG WORD", *(f"RUN echo $WORD > /{name}" for name in names)]
        (dockerfile := on.folder / "steps/steps.Dockerfile").write_text("\n".join(lines))
        for number in range(args.runs):
            row.ours.append(build := on.rolecast(dockerfile.parent, "-e", f"word={number}"))
            row.theirs.append(on.buildkit(dockerfile, dockerfile.parent, BASE=BASE, WORD=number))
            assert build.ran >= set(names)
    return Comparison.report([row])


if __name__ == "__main__":
    sys.exit(main())
