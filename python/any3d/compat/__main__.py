"""Runs an unmodified program with any3d's drop-ins."""

import os
import runpy
import sys
import types

from any3d.compat import _FOLDER, install

USAGE = "usage: python -m any3d.compat (SCRIPT | -m MODULE) [ARGUMENTS...]"


def main() -> None:
    """Runs the script or module as Python would, with the drop-ins in it and in its child processes."""
    arguments = sys.argv[1:]
    if arguments in (["-h"], ["--help"]):
        print(USAGE)
        return
    is_module = arguments[:1] == ["-m"]
    arguments = arguments[is_module:]
    if not arguments:
        sys.exit(USAGE)
    program = arguments[0]
    if not is_module and not os.path.exists(program):
        sys.exit(f"any3d.compat: there is no script {program!r}")

    install()
    # A child that multiprocessing spawns takes over `sys.path`, and any other reads the variable.
    sys.path.insert(1, _FOLDER)
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [_FOLDER, os.environ.get("PYTHONPATH")]))
    sys.argv[:] = arguments
    if is_module:
        runpy.run_module(program, run_name="__main__", alter_sys=True)
    elif os.path.isdir(program):
        runpy.run_path(program, run_name="__main__")
    else:
        _run_script(os.path.abspath(program))


def _run_script(path: str) -> None:
    """Unlike `runpy`, leaves the script as `__main__`, where its threads and exit handlers look for it."""
    if not getattr(sys.flags, "safe_path", False):
        sys.path[0] = os.path.dirname(os.path.realpath(path))
    with open(path, "rb") as script:
        code = compile(script.read(), path, "exec")
    module = sys.modules["__main__"] = types.ModuleType("__main__")
    module.__file__ = path
    exec(code, vars(module))


if __name__ == "__main__":
    main()
