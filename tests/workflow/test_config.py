"""The config, the grid, and the code that each job depends on."""

from pathlib import Path

import pytest
import yaml
from snakemake.exceptions import WorkflowError
from snakemake.utils import update_config

from common import settings, sources
from common.distributions import Distribution
from errors import grid
from fitted.efficiency import grid as efficiency_grid
from fitted.gain import grid as gain_grid
from gsib.cli.reproduce import build_command
from gsib.distributions.families import FAMILIES

ROOT = Path(__file__).parents[2]


def load_config(overlay="{}"):
    merged_config = yaml.safe_load((ROOT / "config/config.yaml").read_bytes())
    update_config(merged_config, yaml.safe_load(overlay))
    settings.validate_config(merged_config, ROOT / "workflow/schemas")
    grid.list_configurations(merged_config["errors"])
    efficiency_grid.create_curves(merged_config["efficiency"])
    gain_grid.list_comparisons(merged_config["gain"])
    return merged_config


@pytest.mark.parametrize("name", ["smoke", "large"])
def test_shipped_config_is_valid_and_has_own_name(name):
    assert load_config((ROOT / f"config/{name}.yaml").read_bytes())["name"] == name


@pytest.mark.parametrize(
    ("overlay", "message"),
    [
        ("networks: {criterion_beta: 5}", "config.networks: .*'criterion_beta'"),
        ("sead: 1", "'sead' was unexpected"),
        ("errors: {base: {cluster: 2}}", r"config.errors.base: .*'cluster'"),
        ("errors: {samples: [100, 1e4]}", r"config.errors.samples\[1\]"),
        ("errors: {alphas: [2]}", r"config.errors.alphas\[0\]"),
        ("errors: {base: {strength: .nan}}", "config.errors.base.strength: nan is not"),
        ("errors: {target_rms: .inf}", "config.errors.target_rms: inf is not"),
        ("errors: {draws_per_job: 1.0e+30}", "config.errors.draws_per_job"),
        ("errors: {base: {family: dirichlet}, sizes: [8192]}", "not 8192 × 8192"),
        ('name: "mine\\n"', "config.name"),
        ("name: ../up", "config.name"),
        ("errors: {families: {names: [plantd]}}", "'plantd' is not one of"),
        ("errors: {sizes: [2]}", "4 groups exceed"),
        ("errors: {replicates: {least: 9999}}", "least must not exceed most"),
        ("errors: {target_rms: 1.0e+200}", "config.errors.target_rms: .* maximum"),
        ("efficiency: {base: {per_symbol: [2, 1.0e+15]}}", "config.efficiency.* samples"),
        ("gain: {masses: [2, 2]}", "config.gain.masses"),
        ("gain: {pooled: {corrected_up_to: 0}}", "config.gain.pooled: corrected_up_to"),
        ("gain: {pooled: {pools: 1024, per_pool: [1, 65536]}}", "config.gain.pooled: .* symbols"),
        ("gain: {lopsided: {sizes_y: [8]}}", "config.gain.lopsided"),
    ],
)
def test_invalid_config_error_names_key(overlay, message):
    with pytest.raises((WorkflowError, ValueError), match=message):
        load_config(overlay)


def test_integral_float_is_converted_to_integer():
    samples = load_config("errors: {samples: [1.0e+3]}")["errors"]["samples"]
    assert [type(n) for n in samples] == [int]
    assert samples == [1000]


def test_family_with_wrong_shape_is_rejected(monkeypatch):
    monkeypatch.setitem(
        FAMILIES, "fixed_size", lambda size, *arguments: FAMILIES["planted"](8, *arguments)
    )
    with pytest.raises(ValueError, match=r"'fixed_size' must return 16 × 12 symbols, .* 8 × 8"):
        Distribution("fixed_size", 16, 12, 4, 0.6).create_seeded_source(0)


def test_batches_contain_each_cell_once():
    errors = load_config()["errors"]
    batched_cells = [cell for batch in grid.create_job_batches(errors).values() for cell in batch]
    assert sorted(map(str, batched_cells)) == sorted(
        set(map(str, grid.list_configurations(errors)))
    )


def test_job_depends_only_on_imported_modules():
    source_files = {
        Path(path).name
        for path in sources.find_source_files([sources.SCRIPTS / "errors/simulate_errors.py"])
    }
    assert {
        "accumulators.py",
        "sampling.py",
        "bounds.py",
        "families.py",
        "summaries.py",
    } <= source_files
    assert not source_files & {"style.py", "plot_styles.py", "moments.py", "hard.py"}


@pytest.mark.parametrize(
    "config_arguments", [["--configfile", "mine.yaml"], ["--configfile=mine.yaml"]]
)
def test_reproduce_applies_user_config_after_smoke_config(config_arguments):
    arguments = build_command([*config_arguments, "--smoke", "-n"])
    assert arguments[-5:-2] == ["--configfile", str(ROOT / "config/smoke.yaml"), "mine.yaml"]
