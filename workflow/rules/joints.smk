"""The fixed-encoder and the fitted comparison, on user-supplied joint distributions."""

from fitted.joints import entries as joints_entries

JOINTS = joints_entries.parse_entries(config["joints"])
JOINT_PARTS = {name: f"{RESULTS}/joints/{{joint}}.{name}.csv" for name in ["curves", "needed"]}
CHECKS["compare_on_joint"] = lambda job: JOINTS[job.wildcards.joint].load_joint()


rule compare_on_joint:
    """Measure the sample complexity of estimating and of fitting, on one distribution."""
    input:
        code("fitted/joints/compare_on_joint.py"),
    output:
        **JOINT_PARTS,
    log:
        f"{RESULTS}/logs/compare_on_joint/{{joint}}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=4000,
        runtime=240,
    params:
        entry=lambda wildcards: JOINTS[wildcards.joint],
        table_digests=lambda wildcards: [
            rerun_triggers.compute_table_digest(path) for path in JOINTS[wildcards.joint].paths
        ],
        seed=config["seed"],
    script:
        "../scripts/fitted/joints/compare_on_joint.py"


if JOINTS:

    rule tabulate_joints:
        """Concatenate the results of all distributions."""
        input:
            code("fitted/join_tables.py"),
            **{name: expand(part, joint=JOINTS) for name, part in JOINT_PARTS.items()},
        output:
            **{name: table(f"joints_{name}") for name in JOINT_PARTS},
        log:
            f"{RESULTS}/logs/tabulate_joints.log",
        conda:
            ENVIRONMENT
        resources:
            mem_mb=500,
            runtime=5,
        script:
            "../scripts/fitted/join_tables.py"
