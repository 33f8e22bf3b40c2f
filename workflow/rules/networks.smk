"""Trained networks on the information plane: Tishby and Zaslavsky. These tables are in bits."""

NETWORKS = config["networks"]
CURVE_TABLES = ["limit", "clusters", "bifurcations", "onsets"]
TRAINED_TABLES = [
    *(f"trained_{name}" for name in ("gaps", "advantage", "benefit")),
    *(f"network_{name}" for name in ("optima", "checks", "shown", "plane")),
]
LAYER_TABLES = [f"layer_{name}" for name in ("gaps", "contrasts", "excess", "placements")]
TASK_KINDS = ["independent", "mixed", "staged", "products"]
TRAINING_SETS = ["truth", *sorted({*NETWORKS["samples"], NETWORKS["shown"]["n"]})]


rule trace_ib_curve:
    """The voting task's IB curve and its bifurcations."""
    input:
        code("networks/trace_ib_curve.py"),
    output:
        **{name: table(f"network_{name}") for name in CURVE_TABLES},
    log:
        f"{RESULTS}/logs/trace_ib_curve.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=1000,
        runtime=30,
    params:
        **select_settings(NETWORKS, "max_beta", "points", "random_tables"),
        seed=config["seed"],
    script:
        "../scripts/networks/trace_ib_curve.py"


rule train_networks:
    """Every kind of network, trained on the population or on samples of one size, and evaluated."""
    input:
        code("networks/train_networks.py"),
    output:
        f"{RESULTS}/networks/{{n}}.pickle",
    log:
        f"{RESULTS}/logs/train_networks/{{n}}.log",
    priority: 1
    conda:
        ENVIRONMENT
    resources:
        mem_mb=2000,
        runtime=120,
    params:
        **select_settings(NETWORKS, "max_beta", "points", "sample_points", "branches", "seeds", "training"),
        **select_settings(NETWORKS, "constant", "other_constants", "levels", "shown"),
        seed=config["seed"],
    script:
        "../scripts/networks/train_networks.py"


rule tabulate_networks:
    """Means over the seeds, and paired differences between the kinds of network."""
    input:
        code("networks/tabulate_networks.py"),
        runs=expand(rules.train_networks.output, n=TRAINING_SETS),
    output:
        **{name: table(name) for name in TRAINED_TABLES},
    log:
        f"{RESULTS}/logs/tabulate_networks.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=1000,
        runtime=10,
    script:
        "../scripts/networks/tabulate_networks.py"


rule probe_layers:
    """Layers of each width and depth, trained between the bifurcations of tasks of one kind."""
    input:
        code("networks/probe_layers.py"),
    output:
        f"{RESULTS}/networks/layers/{{kind}}.csv",
    log:
        f"{RESULTS}/logs/probe_layers/{{kind}}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=1000,
        runtime=120,
    params:
        **NETWORKS["layers"],
        seed=config["seed"],
    script:
        "../scripts/networks/probe_layers.py"


rule tabulate_layers:
    """Where layers come nearest the IB curve, and where linear ones leave it."""
    input:
        code("networks/tabulate_layers.py"),
        probes=expand(rules.probe_layers.output, kind=TASK_KINDS),
    output:
        **{name: table(name) for name in LAYER_TABLES},
    log:
        f"{RESULTS}/logs/tabulate_layers.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=1000,
        runtime=10,
    script:
        "../scripts/networks/tabulate_layers.py"


rule scale_curve_errors:
    """The error along the empirical IB curve, against the numbers of clusters and inputs."""
    input:
        code("networks/scale_curve_errors.py"),
    output:
        scaling=table("network_scaling"),
        exponents=table("network_exponents"),
    log:
        f"{RESULTS}/logs/scale_curve_errors.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=1000,
        runtime=60,
    params:
        **NETWORKS["scaling"],
        seed=config["seed"],
    script:
        "../scripts/networks/scale_curve_errors.py"


rule couple_inputs:
    """One sigmoid unit against the posterior of dependent inputs."""
    input:
        code("networks/couple_inputs.py"),
    output:
        table("network_dependence"),
    log:
        f"{RESULTS}/logs/couple_inputs.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=1000,
        runtime=60,
    params:
        **NETWORKS["dependence"],
    script:
        "../scripts/networks/couple_inputs.py"
