"""Whatever happens in a container, an image made of its layers holds the same files, merged or not."""

import random
import shlex
import socket
from contextlib import ExitStack, closing
from dataclasses import replace

import pytest

from rolecast.errors import StepError
from rolecast.oci.agent_line import AgentLine
from rolecast.oci.image import Image, Layer
from rolecast.oci.layers import Layers
from rolecast.oci.load import loaded
from rolecast.oci.merge import merged
from rolecast.oci.store import Store

EPOCH = 946684800
NAMES = ["a", "b", "sp ace", "ü", "line\nbreak", "n" * 120]
LISTING = r"""cd /t
find . -printf '%p %y %m %U:%G %l\0' -type f -printf '%p %Ts\0' -exec md5sum -z {} + | sort -z"""


def random_command(chance):
    one, other = (shlex.quote("/".join(["/t", *chance.choices(NAMES, k=chance.randint(1, 3))])) for _ in "12")
    return chance.choice(
        [
            f"mkdir -p {one}",
            f"mkdir -p {one} && echo {chance.random()} > {one}/a",
            f"rm -rf {one}; echo {chance.random()} > {one}",
            f"rm -rf {one}; ln -s nowhere {one}",
            f"rm -rf {one}; mkdir {one}",
            f"rm -rf {one}",
            f"ln -f {one}/a {other}",
            f"mv -T {one} {other}",
            f"chmod {chance.choice(['700', '4755', '1777'])} {one}",
            f"chown -h {chance.randrange(70000)} {one}",
            f"touch -c -h -d 2100-01-01 {one}",
        ]
    )


@pytest.fixture
def watched(engine, base_image, tmp_path):
    with engine.start(base_image) as container, closing(Layers(container, Store(tmp_path), EPOCH)) as layers:
        yield container, layers


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_applying_the_layers_gives_the_files(engine, base_image, tmp_path, watched, seed):
    (container, layers), chance = watched, random.Random(seed)
    image = Image.of(engine.inspect(base_image), EPOCH)
    for _ in range(8):
        container.run(["sh", "-c", "\n".join(["mkdir -p /t", *(random_command(chance) for _ in range(25))])])
        image = image.with_layer(layers.take({}).layer, "test")
    expected = container.run(["sh", "-c", LISTING]).stdout
    assert expected.count(b"\0") > 20
    store, (*base, a, b, c, d, e, f, g, h) = Store(tmp_path), image.layers
    groups = [[a], [b, c, d], [e, f, g, h]]
    fewer = [Layer(store.add(merged(store, [layer.blob for layer in group])), "test") for group in groups]
    assert fewer[0] == a
    for each in (image, replace(image, layers=(*base, *fewer))):
        with loaded(engine, store, each) as ref, engine.start(ref) as copy:
            assert copy.run(["sh", "-c", LISTING]).stdout == expected


def test_what_came_and_went_makes_no_layer(watched):
    container, layers = watched
    container.run(["sh", "-c", "touch /tmp/x /var/log/dpkg.log; rm /tmp/x; cat /etc/passwd"])
    assert layers.take({}).layer is None


def test_a_secret_across_two_chunks_is_found_and_nothing_is_stored(watched, tmp_path):
    container, layers = watched
    container.run(["sh", "-c", "{ head -c 1048570 /dev/zero; echo hunter2hunter2; } > /big"])
    with pytest.raises(StepError, match=r'"token".*/big'):
        layers.take({b"hunter2hunter2": "token"})
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]


def test_the_shortcut_and_the_engine_carry_the_same_layer(engine, base_image):
    """Small files are sent together and large ones in pieces, so there are both."""
    script = "mkdir /t; for n in 0 1 511 512 70000 262144 900000; do seq 999999 | head -c $n > /t/$n; done"
    archives = {}
    for network in ("host", "none"):
        with (
            engine.start(base_image, network=network) as container,
            closing(AgentLine(container, "python3", EPOCH)) as line,
        ):
            container.run(["sh", "-c", script])
            pieces = line.request("layer", {}, needles=[], prefixes=[], whole=False)
            archives[bool(line.shortcut)] = b"".join(pieces)
    assert archives[True] == archives[False]
    assert len(archives[True]) > 1_200_000


def test_only_the_agent_is_heard_on_the_shortcut(engine, base_image, monkeypatch):
    listen, others = socket.create_server, ExitStack()

    def after_two_other_callers(address, **options):
        listener = listen(address, **options)
        for said in (b"", b"0" * 32):
            caller = others.enter_context(socket.socket(socket.AF_UNIX))
            caller.connect(address)
            caller.sendall(said)
            caller.shutdown(socket.SHUT_WR if said else socket.SHUT_RD)
        return listener

    monkeypatch.setattr(socket, "create_server", after_two_other_callers)
    with (
        others,
        engine.start(base_image, network="host") as container,
        closing(AgentLine(container, "python3", EPOCH)) as line,
    ):
        assert line.shortcut
        assert line.ask("save_lists") == {"empty": True}


def test_discarding_deletes_what_the_layers_hold_and_nothing_in_a_volume(engine, base_image, tmp_path):
    with (
        engine.start(base_image, volumes={"/t/kept": ""}) as container,
        closing(Layers(container, Store(tmp_path), EPOCH)) as layers,
    ):
        container.run(["sh", "-c", "mkdir -p /t/a/b; touch /t/a/b/c /t/kept/c; ln -s kept /t/link"])
        layers.take({})
        layers.discard()
        assert container.run(["find", "/t"]).stdout.split() == [b"/t", b"/t/kept", b"/t/kept/c"]
