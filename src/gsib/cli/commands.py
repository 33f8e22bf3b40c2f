"""The work behind `gsib analyze` and `gsib predict`, with their printed output."""

import os
import sys
from dataclasses import fields
from pathlib import Path
from typing import Any, TextIO

import numpy as np

from gsib.analysis.model import load_model
from gsib.analysis.output import check_output_directory
from gsib.io.reader import read_data
from gsib.io.table import FeatureTable, NamedCounts, ReadOptions
lazy from gsib.analysis.analyze import analyze

LABEL_COLUMNS = {"line", "x_cluster", "y_cluster"}


def analyze_file(path: str | Path, out: str | Path, clusters: Any = None, **options: Any) -> None:
    """Read, analyze and save, and print what was read and found. `options` are named as flags."""
    check_output_directory(out)
    read_options = {field.name: options.pop(field.name, None) for field in fields(ReadOptions)}
    print_message(f"Reading {path}")
    angle_names = np.atleast_1d(options.get("circular", [])).astype(str).tolist()
    data = read_data(path, numeric=angle_names, **read_options)
    for note in [*data.notes, _format_size(data, options.get("samples"))]:
        print_message(f"  {note}")
    analysis = analyze(data, clusters, **options)
    for note in analysis.summary["notes"][len(data.notes) :]:
        print_message(f"  {note}")
    page_path = analysis.save(out) / "report.html"
    print_message("\n".join(["", *analysis.findings(), ""]))
    print_message(f"Wrote {page_path}, with the data beside it.")


def _format_size(data: NamedCounts | FeatureTable, samples: float | None) -> str:
    if isinstance(data, FeatureTable):
        return f"N = {len(data.x):,} rows."
    height, width = data.counts.shape
    total = data.counts.sum()
    label = "N =" if (data.counts.data % 1 == 0).all() and not samples else "sum"
    return f"{height:,} rows × {width:,} columns, {label} {total:,.{15 if total >= 1e6 else 6}g}."


def predict_file(directory: str, path: str, out: str, **read_options: Any) -> None:
    """Label the rows of the file `path` with the model in `directory`, and write them to `out`."""
    output_path = Path(out).expanduser()
    if os.path.lexists(output_path):
        with output_path.open(errors="replace") as file:
            if not set(file.readline(100).strip().split(",")) <= LABEL_COLUMNS:
                raise ValueError(
                    f"--out {out} exists and is not a file of labels; pass another path"
                )
    labels = load_model(directory).predict(path, **read_options)
    staging_path = output_path.with_name(f".gsib-staging-{output_path.name}")
    try:
        labels.to_csv(staging_path, lineterminator="\r\n", compression=None)
        staging_path.replace(output_path)
    finally:
        staging_path.unlink(missing_ok=True)
    print_message(f"Wrote {' and '.join(labels)} for {len(labels):,} rows to {out}.")
    if missing_count := labels.isna().any(axis=1).sum():
        print_message(f"Rows with a missing or unknown value have no label: {missing_count:,}.")


def print_message(text: str, stream: TextIO | None = None) -> None:
    """Print `text`, and discard further output if the pipe has been closed, as by `head`."""
    stream = stream or sys.stdout
    try:
        print(text, file=stream, flush=True)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
