"""A program in a fork of the server does what `python main.py` does."""

import os
import subprocess
import venv

import pytest

from grader.run.outcome import Ending
from tests.running import run, write

PROGRAMS = {
    "a thread that outlasts the main one": """
        import threading, time
        threading.Thread(target=lambda: (time.sleep(0.05), print("late"))).start()
        threading.Thread(target=time.sleep, args=(60,), daemon=True).start()
    """,
    "a pool of threads": """
        from concurrent.futures import ThreadPoolExecutor
        print(sum(ThreadPoolExecutor(8).map(abs, range(100))))
    """,
    "atexit": "import atexit; atexit.register(print, 'last'); print('first', end='')",
    "a writer that is never closed": "out = open(1, 'w'); out.write('8')",
    "a writer in a cycle": """
        import os
        class Printer:
            def __init__(self): self.out, self.me = os.fdopen(1, "w"), self
            def method(self): pass
        printer = Printer()
        printer.out.write("8")
    """,
    "a writer beside a function": "out = open(1, 'w')\ndef f(): out.write('8')\nf()",
    "a replaced stdout": """
        import io, sys
        sys.stdout = io.TextIOWrapper(sys.stdout.buffer)
        print(8)
    """,
    "a finaliser": "class A:\n    def __del__(self): print('gone')\na = A()",
    "open(0)": "print(2 * int(open(0).read()))",
    "the buffer of stdin": "import sys; print(sys.stdin.buffer.read(), sys.stdin.isatty())",
    "the size of stdin": "import os; print(os.read(0, os.fstat(0).st_size))",
    "fileinput": "import fileinput\nfor line in fileinput.input(): print(line)",
    "its own names": """
        import os, sys
        print(__name__, os.path.basename(__file__), sys.argv, __spec__, __doc__, __package__)
        print(os.path.samefile(sys.path[0], "."), sorted(globals()))
    """,
    "pickling its own class": """
        import pickle
        class A: pass
        print(type(pickle.loads(pickle.dumps(A()))))
    """,
    "a dataclass": "from dataclasses import *\n@dataclass\nclass A: x: 'int'\nprint(A(1))",
    "exit": "print(8); exit()",
    "exit with a status": "import sys; print(8); sys.exit(3)",
    "exit with a message": "raise SystemExit('no')",
    "os._exit": "import os; print(8); os._exit(0)",
    "an exception": "def f():\n    1 / 0\nprint(8)\nf()",
    "the depth of recursion": """
        def dive(depth):
            try:
                return dive(depth + 1)
            except RecursionError:
                return depth
        print(dive(0))
    """,
    "a file of its own": "print(open('data.txt').read()); open('data.txt', 'w').write('x')",
    "a temporary copy": """
        import shutil, tempfile
        print(open(shutil.copy2("data.txt", tempfile.mkdtemp())).read())
    """,
    "the order of a set": "print(list({'winning', 'losing', 'draw', 'I', 'II'}))",
    "a subprocess": "import subprocess, sys; subprocess.run([sys.executable, '-c', 'print(8)'])",
    "asyncio": "import asyncio; print(asyncio.run(asyncio.sleep(0, 8)))",
    "modules in C": "import decimal, hashlib, sqlite3, zlib; print(zlib.crc32(b'8'))",
    "text beyond ASCII": "print('café 日本')",
}


@pytest.fixture(scope="module")
def python(tmp_path_factory):
    """One with no packages, which could load modules as it starts."""
    folder = tmp_path_factory.mktemp("bare")
    venv.create(folder, symlinks=os.name == "posix")
    return folder / ("bin/python" if os.name == "posix" else "Scripts/python.exe")


def plainly(python, folder):
    (folder / "input").write_text("4\n")
    with (folder / "input").open() as given:
        variables = {**os.environ, "PYTHONHASHSEED": "0", "PYTHONUTF8": "1"}
        variables.pop("PYTHONUNBUFFERED", None)
        return subprocess.run(
            [python, "-B", "main.py"],
            stdin=given,
            cwd=folder,
            env=variables,
            capture_output=True,
            encoding="utf-8",
        )


def assert_alike(python, tmp_path, source, others, fresh):
    plain = plainly(python, write(tmp_path, {"main.py": source, **others}))
    ours = run(source, others=others, fresh=fresh)
    assert ours.stdout == plain.stdout
    assert ours.stderr == plain.stderr.replace(f"{tmp_path.resolve()}{os.sep}", "")
    assert ours.cause == (f"exit status {plain.returncode}" if plain.returncode else "")


@pytest.mark.parametrize("fresh", [False, True])
@pytest.mark.parametrize("name", PROGRAMS)
def test_output_errors_and_status_are_the_same(python, tmp_path, name, fresh):
    assert_alike(python, tmp_path, PROGRAMS[name], {"data.txt": "data"}, fresh)


@pytest.mark.parametrize("module", ["random", "resource", "ctypes", "types", "os", "inside"])
def test_a_students_file_shadows_just_what_it_would_at_home(python, tmp_path, module):
    source = f"import {module}; print(getattr({module}, 'OWN', 'standard'))"
    assert_alike(
        python, tmp_path, source, {f"{module}.py": "OWN = 'own'; print('loaded')"}, fresh=False
    )


@pytest.mark.parametrize("fresh", [False, True])
def test_recursion_can_go_deep(fresh):
    source = """
        import sys
        sys.setrecursionlimit(10**6)
        def count(n): return n and 1 + count(n - 1)
        print(count(50_000))
    """
    assert run(source, fresh=fresh).stdout == "50000\n"


def test_a_thread_can_have_a_large_stack():
    source = """
        import threading
        threading.stack_size(2**27)
        threading.Thread(target=print, args=(8,)).start()
    """
    assert (run(source).ending, run(source).stdout) == (Ending.FINISHED, "8\n")


def test_a_python_that_was_built_for_old_systems_will_do(monkeypatch):
    monkeypatch.delattr("os.memfd_create", raising=False)
    assert run("print(input())", "7").stdout == "7\n"
