from dataclasses import fields
from pathlib import Path

import numpy as np
import pytest

import gsib
from common.settings import load_schemas
from fitted.joints.compare_on_joint import compare_methods
from fitted.joints.entries import JointEntry, parse_entries
from gsib.io.table import ReadOptions


def create_entry(directory, table, **settings):
    np.savetxt(directory / "joint.csv", table, delimiter=",")
    return JointEntry(
        "mine", str(directory / "joint.csv"), {"names": "none"}, replicates=4, **settings
    )


def test_compare_methods_on_planted_table_matches_theory(tmp_path):
    source = gsib.families.planted(32, 2, 0.8)
    _, required_samples = compare_methods(
        create_entry(tmp_path, source.joint.p.toarray(), clusters=2), seed=0
    )
    estimate, fit = (row for _, row in required_samples.iterrows())
    compression = gsib.Compression(source.joint, *source.labels(2))
    assert estimate.attainable == pytest.approx(compression.value(gsib.I_TX_TY))
    for column, loss in (("n_simultaneous", gsib.gsib_loss()), ("n_rival", gsib.two_gib_loss())):
        assert estimate[column] == pytest.approx(
            gsib.samples_needed(loss, compression, 0.1), rel=0.2
        )
    assert fit.n_simultaneous == pytest.approx(gsib.plan(32, 2, 0.8).samples, rel=0.5)


def test_compare_methods_on_independent_variables_skips_fitting(tmp_path):
    _, required_samples = compare_methods(
        create_entry(tmp_path, np.outer([1, 2, 4], [2, 5, 11]), clusters=2), seed=0
    )
    assert required_samples.task.tolist() == ["estimate"]


def test_invalid_entry_raises_error_naming_it(tmp_path):
    with pytest.raises(SystemExit, match=r"mine: clusters=3 exceeds .* 2 × 2 table"):
        create_entry(tmp_path, np.diag([1.0, 2, 0]), clusters=3).load_joint()
    with pytest.raises(SystemExit, match=r"mine: .*joint.csv"):
        create_entry(tmp_path, [[0.5, -0.1], [0.3, 0.3]], clusters=2).load_joint()
    with pytest.raises(ValueError, match="unique, got 'a' twice"):
        parse_entries([{"name": "a", "path": "a.csv"}] * 2)


@pytest.mark.parametrize("key", ["joints", "datasets"])
def test_entry_schema_accepts_every_read_option(key):
    schema = load_schemas(Path(__file__).parents[3] / "workflow/schemas")[key]
    assert {field.name for field in fields(ReadOptions)} - {"group"} <= set(
        schema["items"]["properties"]
    )


def test_entry_with_y_file_reads_and_tracks_both_files(tmp_path):
    x_path, y_path = str(tmp_path / "x.csv"), str(tmp_path / "y.csv")
    Path(x_path).write_text("stimulus\na\na\nb\n")
    Path(y_path).write_text("response\nu\nu\nv\n")
    options = {"x": "stimulus", "y": "response", "y_file": y_path, "clusters": 2}
    entry = parse_entries([{"name": "mine", "path": x_path} | options])["mine"]
    assert entry.paths == [x_path, y_path]
    assert entry.load_joint().toarray().tolist() == [[2, 0], [0, 1]]
