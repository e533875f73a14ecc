"""Installing or importing the package costs other programs nothing."""

import subprocess
import sys


def test_the_plugin_leaves_other_runs_alone(tmp_path):
    (tmp_path / "test_plain.py").write_text(
        "import sys\n"
        "def test_plain(host, pytestconfig):\n"
        "    assert pytestconfig.pluginmanager.has_plugin('rolecast')\n"
        "    assert host.backend.NAME == 'local'\n"
        "    assert not {'docker', 'rolecast.verify.harness.fixtures'} & {*sys.modules}\n"
    )
    done = subprocess.run([sys.executable, "-m", "pytest"], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


def test_importing_is_light():
    script = (
        "import sys, rolecast.verify; print({'pytest', 'testinfra', 'rich', 'docker', 'yaml'} & "
        "{*sys.modules})"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "set()\n"
