"""Runs the code in Markdown pages against an installed filldown, each page in a folder with a copy of examples/.

A page's `python` blocks run as one program. A `c` or `cpp` block is built with pkg-config and run; one without a main
function becomes the body of one. An `sh` block runs if it begins with one of STARTS, so those that install do not.
"""

import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).parent.parent
STARTS = ("filldown ", "printf ", "cc ", "c++ ")
COMPILERS = {"c": "cc -std=c99 -Wall -Werror", "cpp": "c++ -std=c++20"}
LINKING = "$(pkg-config --cflags --libs filldown) -Wl,-rpath,$(pkg-config --variable=libdir filldown)"


def as_program(code: str) -> str:
    if "int main(" in code:
        return code
    code = re.sub(r"^#include .*\n", "", code, flags=re.MULTILINE)
    headers = ["<iostream>", *(f"<filldown/{each.name}>" for each in sorted(ROOT.glob("include/filldown/*.hpp")))]
    return "".join(f"#include {each}\n" for each in headers) + f"int main() {{\n{code}}}\n"


def commands_of(page: Path, folder: Path) -> list[str]:
    blocks = re.findall(r"^```(\w*)\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)
    commands = []
    for index, (language, code) in enumerate(blocks):
        if language == "sh" and code.startswith(STARTS):
            commands.append(code)
        elif language in COMPILERS:
            (folder / f"block{index}.{language}").write_text(as_program(code))
            commands.append(f"{COMPILERS[language]} block{index}.{language} {LINKING} && ./a.out")
    if python := [code for language, code in blocks if language == "python"]:
        (folder / "page.py").write_text("\n".join(python))
        commands.append(f"'{sys.executable}' page.py")
    return commands


def count_failures(page: Path) -> int:
    failures = 0
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(ROOT / "examples", Path(folder, "examples"))
        for command in commands_of(page, Path(folder)):
            done = subprocess.run(["bash", "-eo", "pipefail", "-c", command], cwd=folder, stdout=subprocess.DEVNULL)
            print(
                "ok    " if done.returncode == 0 else "FAILED", page.name, command.partition("\n")[0][:60], flush=True
            )
            failures += done.returncode != 0
    return failures


if __name__ == "__main__":
    sys.exit(sum(count_failures(Path(page)) for page in sys.argv[1:]) > 0)
