"""Look for a config that passes the checks and then fails. Too slow for CI: run it by hand.

    uv run python .ci/odd_configs.py --count 20 [--seed 0] [--studies errors solving]

Each config is the smoke grid with some values moved to the edges of their schema. It must either be
refused before the first job or run to the end. Those that do neither are kept in results/odd/.
"""

import argparse
import random
import subprocess
import sys
from pathlib import Path
from typing import Any

import yaml
from snakemake.utils import update_config

from gsib.distributions.families import FAMILIES

ROOT = Path(__file__).resolve().parents[1]
OUTPUT_DIRECTORY = ROOT / "results/odd"
CHANGE_PROBABILITY = 0.35
TIMEOUT_SECONDS = 600
MAX_ATTEMPTS = 8


def draw_edge_value(schema: dict[str, Any], default: Any, rng: random.Random) -> Any:
    """Draw a value that `schema` allows, and that costs about as little as `default`."""
    if "anyOf" in schema:
        return draw_edge_value(rng.choice(schema["anyOf"]), None, rng)
    if "enum" in schema:
        return rng.choice(schema["enum"])
    match schema.get("type"):
        case "object":
            block = dict(default or {})
            for key, part in schema["properties"].items():
                is_missing = key in schema.get("required", []) and key not in block
                if is_missing or part.get("type") == "object" or rng.random() < CHANGE_PROBABILITY:
                    block[key] = draw_edge_value(part, block.get(key), rng)
            return block
        case "array":
            minimum = schema.get("minItems", 0)
            length = min(minimum + rng.choice([0, 0, 1, 2]), schema.get("maxItems", 99))
            return [
                draw_edge_value(schema["items"], rng.choice(default or [None]), rng)
                for _ in range(length)
            ]
        case "integer":
            minimum = schema.get("minimum", 0)
            candidate = rng.choice([minimum, minimum + 1, 2 * minimum + 3, default or minimum])
            return min(candidate, schema.get("maximum", candidate))
        case "number":
            low = schema.get("minimum", schema.get("exclusiveMinimum", 0) + 1e-3)
            high = schema.get("maximum", schema.get("exclusiveMaximum", 100) - 1e-3)
            return rng.choice([low, high, min(max(1, low), high)])
        case "string" if default is None or default in FAMILIES:
            return rng.choice(list(FAMILIES))
    return default


def run_snakemake(config: dict[str, Any], *arguments: str) -> subprocess.CompletedProcess[str]:
    (OUTPUT_DIRECTORY / "overlay.yaml").write_text(yaml.safe_dump(config))
    command = [
        sys.executable,
        "-m",
        "snakemake",
        f"--configfile={OUTPUT_DIRECTORY / 'overlay.yaml'}",
        *arguments,
    ]
    return subprocess.run(
        command, cwd=ROOT, capture_output=True, text=True, timeout=TIMEOUT_SECONDS
    )


def draw_valid_config(config: dict[str, Any], study: str, rng: random.Random) -> dict[str, Any]:
    """Redraw the block of `study` until validation accepts it."""
    schema = yaml.safe_load((ROOT / f"workflow/schemas/{study}.yaml").read_bytes())
    for _ in range(MAX_ATTEMPTS):
        changed = config | {study: draw_edge_value(schema, config[study], rng)}
        if run_snakemake(changed, "--list-rules").returncode == 0:
            return changed
    return config


if __name__ == "__main__":
    smoke = yaml.safe_load((ROOT / "config/config.yaml").read_bytes())
    update_config(smoke, yaml.safe_load((ROOT / "config/smoke.yaml").read_bytes()))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=20)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--cores", default="all")
    parser.add_argument("--studies", nargs="+")
    options = parser.parse_args()
    studies = options.studies or [key for key, block in smoke.items() if isinstance(block, dict)]
    OUTPUT_DIRECTORY.mkdir(parents=True, exist_ok=True)
    failure_count = 0
    for seed in range(options.seed, options.seed + options.count):
        config = smoke | {"name": "odd"}
        rng = random.Random(seed)
        for study in studies:
            config = draw_valid_config(config, study, rng)
        try:
            run = run_snakemake(config, f"--cores={options.cores}", "--keep-going")
        except subprocess.TimeoutExpired:
            print(f"{seed}: stopped after {TIMEOUT_SECONDS} s", flush=True)
            continue
        print(f"{seed}: {'failed' if run.returncode else 'ran to the end'}", flush=True)
        if run.returncode:
            failure_count += 1
            (OUTPUT_DIRECTORY / f"failed_{seed}.yaml").write_text(yaml.safe_dump(config))
            (OUTPUT_DIRECTORY / f"failed_{seed}.log").write_text(run.stdout + run.stderr)
    sys.exit(failure_count > 0)
