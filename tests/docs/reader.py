"""A stand-in for a reader, who types a page's commands into a copy of the repository."""

import os
import re
import shutil
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def copy_sources(destination):
    """Copy what a clone would hold, with the changes that are not yet committed."""
    if not (ROOT / ".git").exists():
        leftovers = shutil.ignore_patterns("build", "dist", "__pycache__", ".*_cache")
        shutil.copytree(ROOT, destination, ignore=leftovers, dirs_exist_ok=True)
        return
    listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    for name in subprocess.check_output(listing, cwd=ROOT, encoding="utf-8").split("\0"):
        if (ROOT / name).is_file():
            (destination / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(ROOT / name, destination / name)


def fresh_variables(home):
    """This process's environment, less whatever leads back to the checkout under test."""
    ours = ("PYTHONPATH", "EXTLAB_BUILD", "CCACHE_BASEDIR", "PYTEST_CURRENT_TEST")
    variables = {name: value for name, value in os.environ.items() if name not in ours}
    folders = [each for each in os.get_exec_path() if not Path(each).is_relative_to(ROOT / "build")]
    return variables | {
        "PATH": os.pathsep.join(folders),
        "TORCH_EXTENSIONS_DIR": str(home / "torch_extensions"),
        "COLUMNS": "100",
    }


class Reader:
    def __init__(self, home):
        self.checkout = self.folder = home / "extlab"
        self.variables = fresh_variables(home)
        copy_sources(self.checkout)

    def follow(self, page, commands):
        """Run commands in order, from the root. Each must end, and print, as the page says."""
        self.folder = self.checkout
        for command in commands:
            status, output = self.type(f"{command.text} {command.marks.get('tested with', '')}")
            where = f"{page}:{command.line}: $ {command.text}\n{output}"
            assert (status != 0) == command.must_fail, f"exit status {status} at {where}"
            missing = "\n".join(command.unprinted(output))
            assert not missing, f"the page shows\n{missing}\nwhich was not printed at {where}"

    def type(self, text):
        if text.startswith("git clone "):  # The copy is the clone; its folder is entered next.
            self.folder = self.checkout.parent
            return 0, ""
        if change := re.fullmatch(r"cd (\S+) *", text):
            self.folder /= change[1]
            return int(not self.folder.is_dir()), ""
        done = subprocess.run(
            text,
            shell=True,
            executable=None if os.name == "nt" else shutil.which("bash"),
            cwd=self.folder,
            env=self.variables,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
        )
        return done.returncode, done.stdout.replace(f"{self.checkout}{os.sep}", "")
