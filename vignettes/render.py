"""Run the walkthroughs, and write them as pages in build/vignettes.

With --update, the copies in this folder also get the new output. Name some to run only those.
"""

import re
import shutil
import subprocess
import sys
from functools import partial
from pathlib import Path
from typing import Any

import nbformat
from nbclient import NotebookClient
from nbconvert import HTMLExporter

from grbstat.parallel import parallel_map

HERE = Path(__file__).resolve().parent
PAGES = HERE.parent / "build" / "vignettes"


def run_notebook(source: Path, update: bool) -> Any:
    notebook = nbformat.read(source, as_version=4)
    client = NotebookClient(notebook, record_timing=False, extra_arguments=["--log-level=ERROR"])
    client.execute(cwd=str(PAGES))
    for cell in notebook.cells:
        for output in cell.get("outputs", ()):
            if output.get("name") == "stderr":  # a warning, without the kernel's temporary file
                output.text = re.sub(r"(?m)^\S+:\d+: (.*\n)  .*\n", r"\1", output.text)
    if update:
        nbformat.write(notebook, source)
    return notebook


def run_r_markdown(source: Path, update: bool) -> Any:
    load = "pkgload::load_all(dirname(dirname(commandArgs(TRUE))), quiet = TRUE)"
    knit = "invisible(knitr::knit(commandArgs(TRUE), quiet = TRUE))"
    subprocess.run(["Rscript", "-e", load, "-e", knit, source], cwd=PAGES, check=True)
    knitted = PAGES / f"{source.stem}.md"
    page = re.sub(r'\A---\ntitle: "(.*?)".*?\n---', r"# \1", knitted.read_text("utf-8"), flags=re.S)
    knitted.write_text(page, encoding="utf-8")
    if update:
        shutil.copy(knitted, HERE)
        shutil.copytree(PAGES / "figures", HERE / "figures", dirs_exist_ok=True)
    return nbformat.v4.new_notebook(cells=[nbformat.v4.new_markdown_cell(page)])


def render(source: Path, _seed: int, *, update: bool) -> None:
    run = run_r_markdown if source.suffix == ".Rmd" else run_notebook
    exporter = HTMLExporter(mathjax_url="", require_js_url="")
    page, _ = exporter.from_notebook_node(run(source, update))
    (PAGES / f"{source.stem}.html").write_text(page, encoding="utf-8")


if __name__ == "__main__":
    shutil.copytree(HERE / "data", PAGES / "data", dirs_exist_ok=True)
    sources = sorted([*HERE.glob("*.ipynb"), *HERE.parent.glob("r/vignettes/*.Rmd")])
    names = set(sys.argv[1:]) - {"--update"}
    sources = [source for source in sources if not names or source.stem in names]
    parallel_map(partial(render, update="--update" in sys.argv), sources)
    print(f"Ran {len(sources)} walkthroughs. Their pages are in {PAGES}.")
