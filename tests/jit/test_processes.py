import subprocess
import sys

import pytest

from tagsmith import Recommender
from tagsmith.methods.blend.evidence.finding import find_candidates, find_none
from tagsmith.support.threads import cores

MODULE = """
from tagsmith.jit import kernel
from tagsmith.jit.processes import compile_aside

@kernel
def double(number):
    return 2 * number

def call():
    {call}

def main():
    compile_aside(double, call)
    print(double(4), len(double.stats.cache_hits))
"""


@pytest.mark.skipif(cores() < 2, reason="one core compiles alone")
@pytest.mark.parametrize(("call", "printed"), [("double(1)", "8 1"), ("raise OSError", "8 0")])
def test_a_kernel_comes_from_the_second_process_unless_that_fails(tmp_path, call, printed):
    (tmp_path / "doubling.py").write_text(MODULE.format(call=call))
    code = f"import sys; sys.path.append({str(tmp_path)!r}); import doubling; doubling.main()"
    run = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert (run.stdout.strip(), run.stderr) == (printed, "")


def test_the_second_process_compiles_for_the_types_that_models_pass(tmp_path):
    find_none()
    Recommender.train([f"a post about {n} things #a" for n in range(9)]).save(tmp_path / "model")
    for model in (Recommender.empty(), Recommender.load(tmp_path / "model")):
        assert model.suggest("A heron on the weir")[0].reasons
        assert model.complete("A heron on the weir", "bir")
    assert len(find_candidates.signatures) == 1
