"""The size of an install without extras, with the pinned versions, in an empty environment.

python -m benchmarks.install
"""

import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.rig import table
from tests.support.processes import ROOT


def megabytes(files):
    return round(sum(each.lstat().st_size for each in files) / 1e6)


def main():
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["uv", "venv", "-q", "--python", sys.executable, folder], check=True)
        options = ["--python", folder, "--compile-bytecode", "--constraint", "requirements.txt"]
        subprocess.run(["uv", "pip", "install", "-q", *options, "."], cwd=ROOT, check=True)
        files = {each for each in Path(folder).rglob("*") if each.is_file()}
        bytecode = {each for each in files if each.suffix == ".pyc"}
        sizes = [megabytes(files - bytecode), megabytes(bytecode)]
    table(["installed MB", "bytecode MB, if compiled ahead"], [sizes])


if __name__ == "__main__":
    main()
