"""A second process that compiles the largest kernel, while this one compiles the others."""

import atexit
import os
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from tagsmith.support.threads import cores


@cache
def compile_aside(kernel: Any, call: Callable[[], None]) -> None:
    """Have a module's function `call` the kernel, unless that is on disk already.

    Its first call here waits for that. If it went wrong, the kernel is compiled as any other is.
    """
    folder, name = kernel.stats.cache_path, kernel.py_func.__qualname__
    # In a frozen or embedded interpreter, `sys.executable` is another program.
    is_python = Path(sys.executable or "").name.lower().startswith("python")
    if folder and is_python and cores() > 1 and not any(Path(folder).glob(f"*.{name}-*.nbc")):
        code = f"from {call.__module__} import {call.__name__} as call; call()"
        quiet: dict[str, Any] = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.DEVNULL)
        variables = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))}
        with suppress(OSError):
            process = subprocess.Popen([sys.executable, "-P", "-c", code], env=variables, **quiet)
            atexit.register(process.wait)
            atexit.register(process.kill)  # which runs first
            compile_here = kernel.compile

            def compile_after(signature: Any) -> Any:
                process.wait()
                return compile_here(signature)

            kernel.compile = compile_after
