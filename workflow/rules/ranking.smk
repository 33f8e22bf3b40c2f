"""Whether the bias of a loss changes its ranking of encoders."""


if 2 * config["ranking"]["groups"] > min(config["ranking"]["sizes"]):
    raise ValueError(
        "config.ranking: sizes must be at least twice groups={groups}, got {sizes}".format(**config["ranking"])
    )


rule rank_encoders:
    """Measure the error of the loss difference between two encoders, and its sign errors."""
    input:
        code("fitted/ranking/rank_encoders.py"),
    output:
        table("ranking"),
    log:
        f"{RESULTS}/logs/rank_encoders.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=2000,
        runtime=60,
    params:
        settings=config["ranking"],
        seed=config["seed"],
    script:
        "../scripts/fitted/ranking/rank_encoders.py"
