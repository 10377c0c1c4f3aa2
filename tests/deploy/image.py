"""`make check-image`: carry out the Dockerfile in a scratch folder, and deploy the result.

conda-forge's Python and tini stand in for the base image and its Debian packages. The roles run as
an unprivileged user who cannot write to the install, with no network but loopback. It needs root,
on Linux.
"""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from deploy.image.rehearse import rehearse
from sayso import Client
from tests.deploy.compose import ROOT
from tests.deploy.harness import deployment
from tests.deploy.processes import unprivileged
from tests.deploy.programs import program


def instructions(dockerfile: str) -> Iterator[tuple[str, str]]:
    for line in dockerfile.replace("\\\n", "").splitlines():
        if line and not line.startswith("#"):
            word, _, rest = line.partition(" ")
            yield word, rest


def build(root: Path) -> dict:
    """Follow the instructions with `root` for `/`. Return the last stage's settings."""
    subprocess.run([program("python3.11"), "-m", "venv", root / "usr"], check=True)
    (root / "usr/bin/tini").symlink_to(program("tini"))
    (root / "tmp").mkdir()
    stages: dict[str, dict[str, str]] = {}
    text = re.sub(r"(?<=[ =\"])/(?=opt|src|tmp)", f"{root}/", (ROOT / "Dockerfile").read_text())
    for word, rest in instructions(text):
        print(word, rest, file=sys.stderr)
        match word, shlex.split(rest):
            case "FROM", [parent, *name]:
                variables = dict(stages.get(parent, {"PATH": f"{root}/usr/bin:{os.defpath}"}))
                stages[name[-1] if name else ""] = variables
            case "ENV", assignments:
                for name, _, value in (each.partition("=") for each in assignments):
                    variables[name] = value.replace("$PATH", variables["PATH"])
            case "WORKDIR", [path]:
                folder = Path(path)
                folder.mkdir()
            case "COPY", [*sources, target] if not sources[0].startswith("--from"):
                for source in sources:
                    _copy(ROOT / source, folder / target)
            case "RUN", [first, *_] if first != "apt-get":
                environment = os.environ | variables | {"TMPDIR": str(root / "tmp")}
                subprocess.run(rest, shell=True, cwd=folder, env=environment, check=True)
            case "ENTRYPOINT", _:
                entrypoint = json.loads(rest)
    for name in ("src", "tmp"):  # the last stage has neither
        shutil.rmtree(root / name)
    return {"entrypoint": entrypoint, "variables": variables}


def _copy(source: Path, target: Path) -> None:
    if source.is_dir():
        shutil.copytree(source, target, ignore=shutil.ignore_patterns("__pycache__"))
    else:
        shutil.copy(source, target)


def deploy(root: Path, entrypoint: list[str], variables: dict[str, str]) -> None:
    """Mine and train on other rows than the build did, and see that nothing had to be compiled."""
    header, *rows = (ROOT / "demo/calls.csv").read_text().splitlines(keepends=True)
    (root / "calls.csv").write_text("".join([header, *rows[::3]]))
    baked = _kernels(root / "opt/sayso/kernels")
    assert baked, "the image has no kernels"
    with deployment(start=False) as sayso:
        for process in sayso.roles:
            scratch = root / process.name
            scratch.mkdir()
            scratch.chmod(0o1777)
            process.command = [*entrypoint, "sayso", *process.command[1:]]
            process.environment |= variables | {"TMPDIR": str(scratch), "HOME": str(scratch)}
            process.options = unprivileged()
        sayso.up()
        with Client(sayso.url, sayso.token("support")) as client:
            rehearse(client.create_project("calls"), root / "calls.csv")
            (root / "anrufe.txt").write_text("Ich habe meine Karte verloren\nMein Netz ist weg\n")
            german = client.create_project("anrufe", language="de")  # the other encoder
            german.import_files(root / "anrufe.txt")
            german.cluster()
        for process in sayso.roles:
            assert process.terminate() == 0, process.log()
            assert "Traceback" not in process.log(), process.log()
            assert _kernels(root / process.name) == baked, f"{process.name} compiled a kernel"
    print(f"The main job ran on the image's files, with its {len(baked)} compiled kernels.")


def _kernels(folder: Path) -> set[str]:
    return {path.name for path in folder.rglob("*.nbc")}


def main() -> None:
    if os.geteuid() or sys.platform != "linux":
        sys.exit("This check needs root, on Linux, to drop its privileges and its network.")
    for name in ("postgres", "valkey-server", "docker-compose"):
        program(name)  # while there is a network
    with tempfile.TemporaryDirectory(prefix="sayso-image-", dir="/var/tmp") as root:
        Path(root).chmod(0o755)
        image = build(Path(root))
        offline = ["unshare", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
        again = [sys.executable, "-m", __spec__.name, root, json.dumps(image)]
        encoder = {"SAYSO_ENCODER_DIR": image["variables"]["SAYSO_ENCODER_DIR"]}
        subprocess.run([*offline, *again], env=os.environ | encoder, check=True)


if __name__ == "__main__":
    if len(sys.argv) == 1:
        main()
    else:
        deploy(Path(sys.argv[1]), **json.loads(sys.argv[2]))
