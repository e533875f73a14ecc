"""`rolecast explain --image` and `--host`, with real checks."""

import json

from support import rolecast


def explain(log, *words):
    done = rolecast("explain", "-", "--json", *words, stdin=log)
    return done.returncode, json.loads(done.stdout)


def test_the_checks_confirm_a_cause_and_find_another(base_image, derive):
    image = derive(base_image, "rm -f /usr/bin/ninja", "ENV CC=/opt/gone/gcc")
    status, result = explain("/bin/sh: 1: ninja: not found\n", "--image", image)
    found = [(finding["id"], finding["status"]) for finding in result["findings"]]
    assert (status, found[:2]) == (0, [("missing-program", "confirmed"), ("tools.variable[CC]", "found")])


def test_the_checks_drop_a_cause_that_the_machine_does_not_have():
    _, result = explain("/bin/sh: 1: tar: not found\n", "--host")
    assert [(finding["id"], finding["checks"]) for finding in result["dropped"]] == [
        ("missing-program", ["tools.expected[tar]"])
    ]
