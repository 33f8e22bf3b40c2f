# %%
import pandas as pd

from report.toolkit import format_number, load_config, pm, table

BASELINE_LABELS = {
    "input": "raw input",
    "curve": "empirical curve",
    "cross_entropy": "cross-entropy",
    "deterministic": "deterministic",
    "ordinary": "uncompressed",
}
settings = load_config()["networks"]
training = settings["training"]
gap_table = pd.DataFrame(
    {
        r"$\beta$": f"{row.beta:g}",
        "bottleneck": pm(row.stochastic, row.stochastic_se),
        "deterministic, trained": pm(row.deterministic, row.deterministic_se),
        "deterministic, optimal": format_number(row.best_deterministic, 2),
    }
    for row in table("trained_advantage").itertuples()
)
benefits = table("trained_benefit")
benefit_table = (
    benefits.assign(text=benefits.benefit.combine(benefits.benefit_se, pm))
    .pivot(index="n", columns="rival", values="text")[list(BASELINE_LABELS)]
    .rename(columns=BASELINE_LABELS)
    .rename_axis(index="$n$")
    .reset_index()
)

# %% [markdown]
r"""
## Training toward the IB curve

Our network has {{ format_count(training.features, "tanh unit") }}, the *features*, under a last hidden layer $T$ of
{{ format_count(training.units, "stochastic unit") }}, each 1 with its sigmoid's probability. The output is the training
frequency of the label given $T$. A layer's *gap* is the excess of its $R/\beta + D$ over the IB curve's, on the
population. We compare five kinds of training ({{ ref("information_plane") }}).

- The *uncompressed* network has one real-valued output on the features, and minimises cross-entropy. We also
  quantise its output, to the best of {{ format_list(settings.levels) }} levels.
- The *bottleneck* network minimises $R + \beta D$, the paper's criterion.
- The *layer-wise* network starts as the bottleneck network of the largest $\beta$. Each smaller $\beta$ adds a stochastic
  layer, trained alone on section III-A's $I(h_{i-1};h_i) + \beta I(Y;h_{i-1}|h_i)$ ({{ claim("T14") }}).
- The *cross-entropy* network is the bottleneck network at $\beta = \infty$.
- The *deterministic* network minimises $H(T) + \beta D$ [@strouse2017], and its units are then thresholded.

Losses and gradients are sums over all inputs and states. The uncompressed network gets {{ 3 * training.iterations }}
iterations of L-BFGS. The others start from its features, try each number of active units briefly, and train the best for
{{ training.iterations }} iterations. We use {{ settings.seeds }} initializations on the population, and {{ settings.seeds }}
samples of each size. On samples the weight decay is $w/2n$ nats, with $w$ = {{ training.ordinary_decay }} for the uncompressed
network and {{ training.decay }} for the others.

The table gives the gaps after training on the population ({{ claim("T7") }}; {{ format_table_links(["trained_advantage"]) }}). The
trained baseline is the better of the deterministic and the quantised network. The last column is the optimum over all
deterministic encoders, which dynamic programming finds exactly.

{{ format_markdown_table(gap_table) }}

@shwartzziv2017 placed layers on this plane by binning activations. @saxe2019 showed that the compression seen in that way
depends on the activation function and the binning, and that networks generalize without it. @alemi2017 train stochastic
layers on a variational bound of our loss. What is new here is only that the distance to the curve is exact.

## Generalization

The paper holds that compression is necessary for generalization ({{ claim("T9") }}), and that moving toward the curve improves
it ({{ claim("T11") }}). Compression cannot lower the population distortion, so we measure the *excess log-loss* over the true
posterior ({{ ref("generalization") }}). A discrete layer, or the raw input, predicts from its sample counts with a pseudocount of ½.
The uncompressed network's output keeps {{ format_percent(benefits.rival_kept.min()) }} of $H(X)$. Each sample gets the $\beta$ that is
best on the population for the other samples, which favours compression.

{{ figure("generalization", ("A compressed network beats the raw input, but an uncompressed network can predict
as well or better." if verdict("T9") == "qualified" else "The predictions of networks with and without compression.") ~ "
(a) The excess log-loss. (b) Each baseline's log-loss minus the bottleneck network's, paired by sample.") }}

The table gives the log-loss, in bits, that the bottleneck network saves over each baseline, including the best encoder on the
empirical curve. It covers one task, one width, one weight decay per network, and $\beta$ up to {{ training.betas | max }}.

{{ format_markdown_table(benefit_table) }}
"""
