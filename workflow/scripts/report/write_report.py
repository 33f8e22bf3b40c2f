"""Run the sections of the paper and of its supplement, and number their figures."""

import os
import re
from pathlib import Path
from typing import Any

import jinja2
import jupytext
import yaml

from common.job import start
from report.provenance import ROOT
from report.typesetting import DOCUMENTS, Document, check_links, typeset_document


def render_section(path: Path) -> str:
    """Run the code cells in order, and render each Markdown cell with the names defined so far."""
    from report import toolkit  # reads GSIB_RESULTS on import

    # `{#` starts an identifier in Pandoc's Markdown, so it cannot start a comment.
    templates = jinja2.Environment(undefined=jinja2.StrictUndefined, comment_start_string="{##")
    templates.globals |= {name: getattr(toolkit, name) for name in toolkit.__all__}
    namespace: dict[str, Any] = {}
    parts = []
    print(f"running {path.name}", flush=True)
    for cell in jupytext.read(path, fmt="py:percent").cells:
        if cell.cell_type == "code":
            exec(compile(cell.source, f"a cell of {path.name}", "exec"), namespace)
        else:
            parts.append(templates.from_string(cell.source).render(namespace))
    return "\n\n".join(parts)


def render_document(document: Document) -> str:
    sections = sorted((ROOT / "paper" / document.directory).glob("*.py"))
    return "\n\n".join(map(render_section, sections))


def number_figures(texts: dict[Document, str], drawn_names: list[str]) -> dict[Document, str]:
    """Number the figures within each document, and resolve references from both."""
    labels = [
        (name, f"{document.figure_prefix}{number}")
        for document, text in texts.items()
        for number, name in enumerate(re.findall(r"\]\(figures/(\w+)\.svg\)", text), 1)
    ]
    figure_names = [name for name, _ in labels]
    referenced_names = re.findall(r"<number (\w+)>", "".join(texts.values()))
    if invalid_names := sorted(
        {name for name in [*drawn_names, *referenced_names] if figure_names.count(name) != 1}
    ):
        raise ValueError(
            f"the paper and its supplement must show each figure once; see {invalid_names}"
        )
    return {
        document: re.sub(r"<number (\w+)>", lambda name: dict(labels)[name[1]], text)
        for document, text in texts.items()
    }


if __name__ == "__main__":
    job = start()
    results = Path(job.output.config).parent
    os.environ["GSIB_RESULTS"] = str(results)
    Path(job.output.config).write_text(yaml.safe_dump(job.params.config, sort_keys=False))
    texts = {document: render_document(document) for document in DOCUMENTS}
    for document, text in number_figures(
        texts, [Path(path).stem for path in job.input.figures]
    ).items():
        typeset_document(document, text, results)
    check_links(results)
