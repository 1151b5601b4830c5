"""The examples in the docs print what they say, and the notebook reaches its decision."""

import json
import os
import re
import subprocess
import sys
import venv

import pytest
from conftest import ROOT

WHEEL = os.environ.get("BELIEFCOVER_WHEEL")


def check_examples(page, python, folder):
    """A page's examples are one program. `# → ` marks what a line prints."""
    code = "\n".join(re.findall(r"```python\n(.*?)```", (ROOT / page).read_text("utf8"), re.DOTALL))
    (folder / "example.py").write_text(code, "utf8")
    command = [python, "-I", "-X", "utf8", "example.py"]
    printed = subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, encoding="utf8", check=True).stdout
    assert printed.splitlines() == re.findall(r"# → (.*)", code) != []


PAGES = [f"docs/{page.name}" for page in sorted(ROOT.glob("docs/*.md")) if "```python" in page.read_text("utf8")]


@pytest.mark.parametrize("page", ["README.md", *PAGES])
def test_a_page_prints_what_it_says(page, tmp_path):
    check_examples(page, sys.executable, tmp_path)


@pytest.mark.skipif(not WHEEL, reason="runs in CI, where BELIEFCOVER_WHEEL names the wheel")
def test_the_wheel_runs_the_example_in_a_new_environment(tmp_path):
    venv.create(tmp_path / "environment")
    python = tmp_path / "environment" / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
    install = ["-m", "pip", "--python", python, "install", "--quiet", "--no-compile", f"{WHEEL}[pandas]"]
    subprocess.run([sys.executable, *install], check=True)
    check_examples("README.md", python, tmp_path)


def run_notebook(name):
    cells, names = json.loads((ROOT / f"python/examples/{name}.ipynb").read_text("utf8"))["cells"], {}
    for cell in cells:
        if cell["cell_type"] == "code":
            exec("".join(cell["source"]), names)
    return names


def test_the_research_notebook_shows_what_it_says():
    names = run_notebook("research")
    errors = names["found"].to_frame().pivot(index="episodes", columns="estimator", values="rmse")
    assert (errors["Fading IS (new)"] < errors["Weighted per-decision IS"]).all()
    assert len(names["figure"].axes[0].containers) == 4
    assert names["table"].history.linf > 5 * names["table"].abstract.linf


def test_the_notebook_chooses_the_learnt_policy():
    names = run_notebook("decision")
    assert names["comparison"].best == ["learnt"]
    assert "after 20 hours" in names["comparison"]._repr_html_()
    # The best rule's true gain, which the notebook states.
    assert names["result"].difference.value == pytest.approx(2.25, abs=0.6)
