"""Builds this platform's release in `dist/`: an archive that holds the stripped command, and a wheel.

python -m pip install maturin
python tools/release.py
"""

import json
import shutil
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
DIST = ROOT / "dist"
DOCUMENTS = ["README.md", "LICENSE-APACHE", "LICENSE-MIT"]
FOLDERS = ["docs", "examples"]
WINDOWS = sys.platform == "win32"


def output(*command: str | Path) -> str:
    return subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.PIPE, text=True).stdout


def build_command() -> Path:
    # A flag for the last step alone leaves every dependency as the wheel's build can use it.
    cargo = ["cargo", "rustc", "--release", "--locked", "--bin", "warplift", "--message-format=json-render-diagnostics"]
    messages = [json.loads(line) for line in output(*cargo, "--", "-Cstrip=symbols").splitlines()]
    return Path(next(message["executable"] for message in messages if message.get("executable")))


def build_opencl_driver() -> Path:
    """Windows has no `exec` to write the driver, so its archive holds one."""
    cargo = ["cargo", "build", "--release", "--locked", "--package", "warplift-library"]
    messages = [json.loads(line) for line in output(*cargo, "--message-format=json-render-diagnostics").splitlines()]
    files = (Path(name) for message in messages for name in message.get("filenames", []))
    return next(file for file in files if file.name == "warplift_library.dll")


def make_archive(command: Path) -> None:
    version = tomllib.loads((ROOT / "Cargo.toml").read_text())["workspace"]["package"]["version"]
    name = f"warplift-{version}-{output('rustc', '--print', 'host-tuple').strip()}"
    with tempfile.TemporaryDirectory(dir=DIST) as scratch:
        top = Path(scratch, name)
        for folder in FOLDERS:
            shutil.copytree(ROOT / folder, top / folder)
        for file in [command, *(ROOT / document for document in DOCUMENTS)]:
            shutil.copy(file, top)
        if WINDOWS:
            shutil.copy(build_opencl_driver(), top / "OpenCL.dll")
        archive = Path(shutil.make_archive(str(top), "zip" if WINDOWS else "gztar", scratch, name))
        archive.replace(DIST / archive.name)


def main() -> None:
    DIST.mkdir(exist_ok=True)
    make_archive(build_command())
    output(sys.executable, "-m", "maturin", "build", "--release", "--out", DIST)
    print(*sorted(DIST.iterdir()), sep="\n")


if __name__ == "__main__":
    main()
