"""The `warplift` command and the pytest plugin, as processes."""

import os
import re
import shutil
import signal
import subprocess
import sys
import tomllib
from importlib.metadata import EntryPoint
from pathlib import Path

import numpy as np
import pytest

import warplift

PROJECT = Path(__file__).resolve().parents[2]
ENVIRONMENT = {"PYTHONPATH": str(Path(warplift.__file__).parents[1]), "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
has_exec = pytest.mark.skipif(sys.platform != "linux", reason="there is no `exec`")


def python(*words, cwd=None):
    environment = {**os.environ, **ENVIRONMENT}
    return subprocess.run(
        [sys.executable, *words], cwd=cwd, env=environment, capture_output=True, text=True, check=False
    )


def command(*words, cwd=None):
    return python("-m", "warplift", *words, cwd=cwd)


def run_pytest(folder, *words):
    return python("-m", "pytest", "-p", "warplift.pytest_plugin", "-p", "xdist", *words, cwd=folder)


def test_the_entry_points_exist_and_do_without_numpy():
    project = tomllib.loads((PROJECT / "pyproject.toml").read_text())["project"]
    script, plugin = project["scripts"]["warplift"], project["entry-points"]["pytest11"]["warplift"]
    assert callable(EntryPoint("", script, "").load())
    assert (
        python("-c", f"import sys, {script.split(':')[0]}, {plugin}; print('numpy' in sys.modules)").stdout == "False\n"
    )
    assert all(getattr(warplift, name) for name in warplift.__all__)


def test_the_command_gives_its_status(corpus):
    assert command("--version").stdout == f"warplift {warplift.__version__}\n"
    assert command("test", corpus / "programs/saxpy").returncode == 0
    assert command("run", corpus / "faults/trap/case.toml").returncode == 3
    assert command("run").returncode == 2


@has_exec
@pytest.mark.parametrize("runtime", [["-lcudart"], [PROJECT / "tests/exec/hosts/static_runtime.c"]])
def test_exec_runs_dynamic_and_static_programs(corpus, tmp_path, runtime):
    assert command("exec", "--write-libraries", tmp_path).returncode == 0
    source, program = PROJECT / "tests/exec/hosts/saxpy.c", tmp_path / "saxpy"
    subprocess.run(
        ["cc", "-pthread", f'-DCORPUS="{corpus}"', source, "-L", tmp_path, *runtime, "-o", program], check=True
    )
    ran = command("exec", "--summary", "--", program)
    assert ran.returncode == 0 and "launches: 3" in ran.stderr, ran.stderr


@has_exec
def test_programs_inherit_none_of_pythons_signal_settings():
    status = command("exec", "--", "grep", "SigIgn", "/proc/self/status").stdout
    assert not int(status.split()[1], 16) & (1 << signal.SIGPIPE - 1 | 1 << signal.SIGXFSZ - 1)


@pytest.fixture
def suite(corpus, tmp_path):
    """Four builds that pass, a case that fails, a broken file, and a file that isn't a launch file."""
    shutil.copytree(corpus / "programs/saxpy", tmp_path / "saxpy")
    text = (tmp_path / "saxpy/case.toml").read_text()
    (tmp_path / "saxpy/wrong.toml").write_text(text.replace("2.5", "3.5").replace('cubin", "sm_21', 'cubin"] #'))
    (tmp_path / "broken.toml").write_text(text.replace("grid", "gird"))
    (tmp_path / "other.toml").write_text("launch = true\n")
    return tmp_path


@pytest.mark.parametrize("options", [[], ["-n", "2"]])
def test_pytest_collects_each_build(suite, options):
    ran = run_pytest(suite, "-rA", *options)
    assert "2 failed, 4 passed" in ran.stdout, ran.stdout + ran.stderr
    assert "PASSED saxpy/case.toml::sm_21-m32.cubin" in ran.stdout
    assert "FAILED saxpy/wrong.toml::sm_20.cubin" in ran.stdout
    assert "did you mean `grid`" in ran.stdout


def test_pytest_passes_options_on(suite):
    assert "4 passed" in run_pytest(suite, "saxpy/case.toml", "-m", "warplift", "--warplift-engine=interp").stdout
    assert "4 failed" in run_pytest(suite, "saxpy/case.toml", "--warplift-device=gtx280").stdout
    assert "auto, jit, interp" in run_pytest(suite, "--warplift-engine=fast").stderr


def test_the_examples_run(tmp_path):
    assert python(PROJECT / "examples/saxpy/saxpy.py").returncode == 0
    ran = python(PROJECT / "examples/mandelbrot/mandelbrot.py", cwd=tmp_path)
    assert ran.returncode == 0, ran.stderr
    assert (tmp_path / "mandelbrot.png").read_bytes().startswith(b"\x89PNG\r\n\x1a\n")


def test_statistics_count_each_kernels_accesses(corpus):
    module = warplift.load(corpus / "programs/saxpy/sm_20.cubin", stats=True)
    x, y = np.ones(64, np.float32), np.ones(64, np.float32)
    module["saxpy"][1, 64](np.int32(64), np.float32(2), x, y)
    (counts,) = module.device.statistics()
    assert counts["total"]["memory"]["global_load"]["bytes_requested"] == 2 * 64 * 4


def test_the_manuals_code_runs():
    blocks = re.findall(r"```python\n(.*?)```", (PROJECT / "docs/python.md").read_text(), re.DOTALL)
    assert len(blocks) == 4
    ran = python("-c", "".join(blocks), cwd=PROJECT)
    assert ran.returncode == 0, ran.stderr
