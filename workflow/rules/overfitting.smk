"""Overfitting: the in-sample minus the population information of fitted encoders."""

OVERFITTING_TABLE = config["overfitting"]["planted"]
if OVERFITTING_TABLE["groups"] > OVERFITTING_TABLE["size"]:
    raise ValueError(
        "config.overfitting.planted: groups={groups} exceeds size={size}".format(**OVERFITTING_TABLE)
    )


rule measure_overfitting:
    """Compare the in-sample excess with the fixed-encoder bias and the bounds."""
    input:
        code("fitted/overfitting/measure_overfitting.py"),
    output:
        table("overfitting"),
    log:
        f"{RESULTS}/logs/measure_overfitting.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=2000,
        runtime=120,
    params:
        settings=config["overfitting"],
        seed=config["seed"],
    script:
        "../scripts/fitted/overfitting/measure_overfitting.py"
