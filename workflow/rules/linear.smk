"""Gaussian variables and linear encoders: PCA, the Gaussian bottleneck, CCA and PLS."""

LINEAR_MODEL = select_settings(config["linear"], "correlation", "aspect")


rule fit_directions:
    """Measure each method's sample complexity, relative to CCA's."""
    input:
        code("fitted/linear/fit_directions.py"),
    output:
        linear_gain=table("linear_gain"),
        linear_exponents=table("linear_exponents"),
    log:
        f"{RESULTS}/logs/fit_directions.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=2000,
        runtime=120,
    params:
        settings=LINEAR_MODEL | config["linear"]["needed"],
        seed=config["seed"],
    script:
        "../scripts/fitted/linear/fit_directions.py"


rule locate_thresholds:
    """Compare each method's overlap with theory, around its detection threshold."""
    input:
        code("fitted/linear/locate_thresholds.py"),
    output:
        linear_overlaps=table("linear_overlaps"),
        linear_thresholds=table("linear_thresholds"),
    log:
        f"{RESULTS}/logs/locate_thresholds.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=2000,
        runtime=120,
    params:
        settings=LINEAR_MODEL | config["linear"]["thresholds"],
        seed=config["seed"],
    script:
        "../scripts/fitted/linear/locate_thresholds.py"
