"""`gsib analyze` on each of the user's own tables: see docs/analysis.md."""

from datasets.outputs import check_outputs

DATASET = f"{RESULTS}/datasets/{{dataset}}"
DATASETS = {entry["name"]: entry for entry in config["datasets"]}
if len(DATASETS) < len(config["datasets"]):
    raise WorkflowError("config.datasets: two entries have the same name")


rule analyze_dataset:
    """Find the clusters, held-out information and learning curve of one table."""
    input:
        code("datasets/analyze_dataset.py"),
    output:
        f"{DATASET}/summary.json",
        # Snakemake would delete these before the job, even if the user had just edited them.
        [update(f"{DATASET}/{name}") for name in ["report.html", "rows.csv", "columns.csv", "model.json"]],
    log:
        f"{RESULTS}/logs/analyze_dataset/{{dataset}}.log",
    conda:
        ENVIRONMENT
    threads: 2
    resources:
        mem_mb=4000,
        runtime=60,
    params:
        entry=lambda wildcards: {"seed": config["seed"]} | DATASETS[wildcards.dataset],
        # Not an input, in whose path Snakemake would read braces as a wildcard.
        contents=lambda wildcards: [
            rerun_triggers.compute_table_digest(path)
            for key, path in DATASETS[wildcards.dataset].items()
            if key in ("path", "y_file")
        ],
    script:
        "../scripts/datasets/analyze_dataset.py"


CHECKS["analyze_dataset"] = check_outputs
OTHER_OUTPUTS["datasets"] = expand(rules.analyze_dataset.output, dataset=DATASETS)
