"""Draw one study's figures, each from the tables that its `draw` names."""

import io
from importlib import import_module
from pathlib import Path

from common import studies
from common.job import load_table, start
from report.provenance import compute_figure_provenance


def save_figure(plot: studies.Plot, tables: Path, outputs: list[Path]) -> None:
    """Draw once, and save in the format of each output. Omitting the date makes it byte-stable."""
    draw = import_module(studies.get_module_name(plot.script)).draw
    figure = draw(*(load_table(tables / f"{name}.csv") for name in plot.tables))
    for output in outputs:
        if output.suffix == ".svg":
            image = io.StringIO()
            figure.savefig(image, format="svg", metadata={"Date": None, "Creator": None})
            output.write_text(f"{image.getvalue()}{compute_figure_provenance(plot, tables)}")
        elif output.suffix == ".pdf":
            figure.savefig(output, metadata={"CreationDate": None})
        else:
            figure.savefig(output)
        print(f"drew {output}")


if __name__ == "__main__":
    job = start()
    for name, plot in studies.find_figures().items():
        if outputs := [path for path in map(Path, job.output) if path.stem == name]:
            save_figure(plot, outputs[0].parents[1] / "tables", outputs)
