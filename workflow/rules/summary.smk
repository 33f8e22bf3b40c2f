"""The tables that join several studies. No other rule file but the report's may read them all."""

SUMMARY_SOURCES = ["efficiency_needed", "gain_needed", "linear_gain", "words_gain"]
if "recording" in STUDIES:
    SUMMARY_SOURCES.append("recording_gain")
SUMMARY_TABLES = [
    "gain",
    "gain_collision",
    "gain_collision_exponents",
    "gain_exponents",
    "gain_headline",
    "solutions",
]


rule summarize_gains:
    """Join the sample complexity ratios of all studies, and fit their scaling exponents."""
    input:
        code("summary/summarize_gains.py"),
        tables=[table(name) for name in SUMMARY_SOURCES],
    output:
        **{name: table(name) for name in SUMMARY_TABLES},
    log:
        f"{RESULTS}/logs/summarize_gains.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=2000,
        runtime=10,
    params:
        words_target=config["words"]["target"],
    script:
        "../scripts/summary/summarize_gains.py"
