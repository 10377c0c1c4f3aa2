"""What a command loads before it answers, and what keeps Numba from compiling twice."""

import inspect
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import grimp
import pytest
from numba.core.caching import NullCache
from numba.core.dispatcher import Dispatcher

from sayso.commands import COMMANDS
from sayso.main import parse

ROOT = Path(__file__).parents[2]
NAMES = [name for summaries in COMMANDS.values() for name in summaries]
SERVERS_ONLY = {"fastapi", "grpc", "jinja2", "numba", "numpy", "psycopg", "scipy"}


def imported_by(code):
    script = f"import sys\n{code}\nprint(*sys.modules, file=sys.stderr)"
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    return set(run.stderr.split())


def asking_for_help(*commands):
    lines = ["from contextlib import suppress", "from sayso.main import main"]
    lines += [f"with suppress(SystemExit): main({[*each, '--help']})" for each in commands]
    return "\n".join(lines)


def test_the_list_of_commands_needs_no_library():
    loaded = imported_by(asking_for_help([])) - imported_by("")
    assert {name.partition(".")[0] for name in loaded} - sys.stdlib_module_names == {
        "sayso",
        "sayso_core",
    }


def test_no_commands_help_loads_a_server_or_the_client():
    loaded = imported_by(asking_for_help(*([name] for name in NAMES)))
    assert {f"sayso.commands.{module}" for module in COMMANDS} <= loaded
    assert not loaded & {*SERVERS_ONLY, "httpx2", "rich"}


def test_a_command_that_finds_the_stack_running_loads_only_the_client():
    assert not imported_by("import sayso.client, sayso.local.stack") & {*SERVERS_ONLY, "psutil"}


@pytest.mark.parametrize("name", NAMES)
def test_every_listed_command_is_registered(name, capsys):
    with pytest.raises(SystemExit):
        parse([name, "--help"])
    assert f"usage: sayso {name} [-h] " in capsys.readouterr().out


@pytest.fixture(scope="module")
def kernels():
    packages = [
        path.name
        for pattern in ("core/sayso_*", "services/*/sayso_*")
        for path in ROOT.glob(pattern)
    ]
    graph = grimp.build_graph(*packages, include_external_packages=True, cache_dir=None)
    modules = map(import_module, graph.find_modules_that_directly_import("numba"))
    found = {
        each for module in modules for each in vars(module).values() if isinstance(each, Dispatcher)
    }
    assert len(found) > 50
    return found


def test_a_kernel_is_cached_or_is_part_of_another(kernels):
    names = (inspect.getclosurevars(kernel.py_func).globals.values() for kernel in kernels)
    parts = {each for used in names for each in used if isinstance(each, Dispatcher)}
    assert [kernel for kernel in kernels - parts if isinstance(kernel._cache, NullCache)] == []
