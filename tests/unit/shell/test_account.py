"""Which account the caller gets in an image."""

import pytest

from rolecast.shell.account import Caller, account_for

PASSWD = """root:x:0:0:root:/root:/bin/bash
daemon:x:1:1:daemon:/usr/sbin:/usr/sbin/nologin
dev:x:1000:1000::/home/dev:/bin/zsh
"""
GROUP = "root:x:0:\ndaemon:x:1:\ndialout:x:20:\ndev:x:1000:\n"


@pytest.mark.parametrize(
    ("caller", "default_user", "line", "group"),
    [
        (Caller("ann", 1234, 1234), "", "ann:*:1234:1234::/home/ann:/bin/bash", "ann:x:1234:"),
        (Caller("ann", 501, 20), "root", "ann:*:501:20::/home/ann:/bin/bash", "dialout:x:20:"),
        (Caller("ann", 1000, 1000), "", "dev:x:1000:1000::/home/dev:/bin/zsh", "dev:x:1000:"),
        (Caller("ann", 1234, 1234), "1000:1000", "dev:x:1234:1234::/home/dev:/bin/zsh", "group1234:x:1234:"),
        (Caller("daemon", 1234, 1), "", "daemon:*:1234:1::/home/daemon:/bin/bash", "daemon:x:1:"),
        (Caller("root", 0, 0), "dev", "root:x:0:0::/root:/bin/bash", "root:x:0:"),
    ],
)
def test_one_line_has_the_callers_name_and_number(caller, default_user, line, group):
    account = account_for(caller, default_user, PASSWD, GROUP, "/bin/bash")
    users = account.passwd.splitlines()
    assert [user for user in users if user.startswith(f"{account.name}:") or f"x:{caller.uid}:" in user] == [
        line
    ]
    assert [row for row in account.group.splitlines() if f":{caller.gid}:" in row] == [group]
    assert any(user.startswith("root:x:0:") for user in users)


@pytest.mark.parametrize(
    ("others", "default_user", "name"),
    [("dev:x:1001:1001::/home/dev:/bin/bash\n", "", "dev"), ("", "", "ann"), ("", "ubuntu", "ubuntu")],
)
def test_ubuntus_stock_account_gives_way(others, default_user, name):
    passwd = f"root:x:0:0::/root:/bin/bash\nubuntu:x:1000:1000:Ubuntu:/home/ubuntu:/bin/bash\n{others}"
    account = account_for(Caller("ann", 1000, 1000), default_user, passwd, "ubuntu:x:1000:\n", "/bin/bash")
    assert (account.name, account.home, account.group) == (name, f"/home/{name}", f"{name}:x:1000:\n")
    assert [line.partition(":")[0] for line in account.passwd.splitlines()] == ["root", name]


def test_the_callers_groups_get_names():
    group = account_for(Caller("ann", 1234, 1234, (20, 999)), "", PASSWD, GROUP, "/bin/bash").group
    assert {"dialout:x:20:ann", "group999:x:999:ann"} <= set(group.splitlines())
