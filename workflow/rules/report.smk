"""Figures, the claims table, the report, and the committed copies of them all."""

TABLES = [name for study in STUDIES for name in get_study_tables(study)]
PUBLISHED_TABLES = [*TABLES, "claims", "deviations"]
FIGURES = studies.find_drawable_figures(TABLES)
TARGETS = [*get_figure_paths(FIGURES), *(path for paths in OTHER_OUTPUTS.values() for path in paths)]

for study in STUDIES:
    plots = {name: plot for name, plot in FIGURES.items() if plot.study == study}

    rule:
        """One study's tables and figures, as in `snakemake --cores all errors`."""
        name:
            study
        input:
            [table(name) for name in get_study_tables(study)],
            get_figure_paths(plots),
            OTHER_OUTPUTS.get(study, []),

    if not plots:
        continue

    rule:
        """Draw one study's figures, in one job so that Matplotlib is imported once."""
        name:
            f"draw_{study}"
        input:
            code("report/draw_figures.py", *(plot.script for plot in plots.values())),
            sorted({table(name) for plot in plots.values() for name in plot.tables}),
        output:
            [mark_for_report(path, study) for path in get_figure_paths(plots)],
        log:
            f"{RESULTS}/logs/draw_{study}.log",
        group:
            "report"
        conda:
            ENVIRONMENT
        resources:
            mem_mb=1000,
            runtime=10,
        script:
            "../scripts/report/draw_figures.py"


rule judge_claims:
    """Evaluate each claim of both papers on this run's tables."""
    input:
        code("report/judge_claims.py", *studies.find_claim_files()),
        tables=[table(name) for name in TABLES],
    output:
        claims=mark_for_report(table("claims"), "report"),
        deviations=table("deviations"),
    log:
        f"{RESULTS}/logs/judge_claims.log",
    group:
        "report"
    conda:
        ENVIRONMENT
    resources:
        mem_mb=1000,
        runtime=10,
    script:
        "../scripts/report/judge_claims.py"


rule write_report:
    """Write the paper and its supplement, each as an offline page, a PDF and Markdown."""
    input:
        code("report/write_report.py", *ROOT.glob("paper/*/*.py")),
        [ROOT / "paper" / name for name in ["layout.lua", "report.css", "report.typ"]],
        ROOT / "paper/references.bib",
        ROOT / "CITATION.cff",
        tables=[table(name) for name in PUBLISHED_TABLES],
        figures=[f"{RESULTS}/figures/{name}.svg" for name in FIGURES],
    output:
        [
            mark_for_report(f"{RESULTS}/{name}.{suffix}", "report")
            for name in ["report", "supplement"]
            for suffix in ["html", "pdf", "md"]
        ],
        config=f"{RESULTS}/config.yaml",
    log:
        f"{RESULTS}/logs/write_report.log",
    group:
        "report"
    conda:
        ENVIRONMENT
    resources:
        mem_mb=2000,
        runtime=10,
    params:
        config=config,
    script:
        "../scripts/report/write_report.py"


TARGETS += rules.write_report.output
CHECKS["write_report"] = lambda job: pandoc.find_executable()

if IS_PAPER:
    # The copies are not outputs, which Snakemake would delete before the job and after a failure.
    PUBLISHED_PATHS = publishing.get_published_paths(RESULTS, PUBLISHED_TABLES)
    AGREEMENT = f"{RESULTS}/agreement.txt"

    rule compare_with_published:
        """Compare the run with the published results, and replace those only if they are stale."""
        input:
            code("report/compare_with_published.py"),
            ROOT / ".ci/tolerances.yaml",
            list(PUBLISHED_PATHS),
        output:
            agreement=AGREEMENT,
            rerun_marker=temp(touch(f"{RESULTS}/.compare_again")),  # requesting it reruns the job
        log:
            f"{RESULTS}/logs/compare_with_published.log",
        localrule: True
        conda:
            ENVIRONMENT
        resources:
            mem_mb=500,
            runtime=5,
        params:
            published_paths=lambda wildcards: PUBLISHED_PATHS,
        script:
            "../scripts/report/compare_with_published.py"

    TARGETS.append(AGREEMENT)
    if not publishing.is_compared(AGREEMENT, PUBLISHED_PATHS):
        TARGETS.append(rules.compare_with_published.output.rerun_marker)

if IS_PAPER and publishing.is_in_clone():

    rule publish:
        """On request, replace the published figures, tables and report with this run's."""
        input:
            list(PUBLISHED_PATHS),
        log:
            f"{RESULTS}/logs/publish.log",
        localrule: True
        conda:
            ENVIRONMENT
        resources:
            mem_mb=500,
            runtime=5,
        params:
            published_paths=lambda wildcards: PUBLISHED_PATHS,
        script:
            "../scripts/report/publish.py"


rerun_triggers.add_digest_params(workflow.rules, RESULTS)
