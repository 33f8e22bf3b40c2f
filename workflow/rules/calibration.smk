"""Whether `gsib analyze` is calibrated, on tables from known distributions."""

REGIMES = {f"{regime['size']}_{regime['n']}": regime for regime in config["calibration"]["regimes"]}


rule simulate_analyses:
    """Analyze the tables of one size and N, and compare each answer with the population."""
    input:
        code("calibration/simulate_analyses.py"),
    output:
        f"{RESULTS}/calibration/{{regime}}.csv",
    log:
        f"{RESULTS}/logs/simulate_analyses/{{regime}}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=1000,
        runtime=60,
    params:
        regime=lambda wildcards: REGIMES[wildcards.regime],
        groups=config["calibration"]["groups"],
        strength=config["calibration"]["strength"],
        tables=select_settings(config["calibration"]["tables"], "chosen", "given", "given_noise"),
        seed=config["seed"],
    script:
        "../scripts/calibration/simulate_analyses.py"


rule simulate_dependence:
    """Analyze counts that are not independent draws, and compare each answer with the population."""
    input:
        code("calibration/simulate_dependence.py"),
    output:
        f"{RESULTS}/calibration_dependent.csv",
    log:
        f"{RESULTS}/logs/simulate_dependence.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=1000,
        runtime=60,
    params:
        groups=config["calibration"]["groups"],
        strength=config["calibration"]["strength"],
        tables=config["calibration"]["tables"]["dependent"],
        seed=config["seed"],
    script:
        "../scripts/calibration/simulate_dependence.py"


rule tabulate_calibration:
    """Tabulate the coverage of the intervals and the false positive rate of the test."""
    input:
        code("calibration/tabulate_calibration.py"),
        analyses=expand(rules.simulate_analyses.output, regime=REGIMES),
        dependent=rules.simulate_dependence.output,
    output:
        draws=table("calibration"),
        dependent=table("calibration_dependent"),
    log:
        f"{RESULTS}/logs/tabulate_calibration.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=500,
        runtime=5,
    script:
        "../scripts/calibration/tabulate_calibration.py"
