# %%
from report.toolkit import format_percent, load_config, table

settings = load_config()["networks"]
layers = settings["layers"]
contrast = table("layer_contrasts").query("control == 'midway' and among == 'all'").iloc[0]
departures = table("layer_placements").query("event == 'leaves' and among in ['all', 'later']")
strict = departures[departures.tolerance == departures.tolerance.min()].set_index("among")


def format_fraction(row):
    if not row.tasks:
        return "none"
    interval = f"{format_percent(row.share_low)} to {format_percent(row.share_high)}"
    return f"{format_percent(row.share)} of {row.tasks} ({interval})"


departure_table = (
    departures.assign(text=departures.apply(format_fraction, axis=1))
    .pivot(index="among", columns="tolerance", values="text")
    .rename(columns="by {:g} bits".format, index={"later": r"leaving after $\beta_2$"})
    .rename_axis(index="tasks")
    .reset_index()
)

# %% [markdown]
r"""
## Do layers belong just after bifurcations?

The paper conjectures that the optimal points for layers are right after the bifurcations ({{ claim("T8") }}). We draw
{{ layers.tasks }} tasks of each of four kinds, with six inputs, a label $y = \pm 1$, a random prior and

$$p(x|y) \propto \exp y \Big( \sum_j a_j x_j + \sum_k b_k\, x_{2k-1} x_{2k} \Big).$$

The coefficients are random, with $b = 0$ in *independent* tasks and $a = 0$ in tasks of *products*. *Mixed* tasks have both
terms, and *staged* ones have one strong input and weak products. We take the first {{ layers.bifurcations }} bifurcations
$\beta_1, \beta_2, \dots$, and {{ 4 * layers.points_per_quarter }} values of $\beta$ per interval, evenly spaced in $\ln\beta$.
*Just after* means in an interval's first quarter.

At each $\beta$ we train stochastic layers of {{ format_list(layers.units) }} units on the population. A *linear* layer sees the
inputs, and a deeper one {{ format_list(layers.features) }} features. The *relative gap* is a layer's gap over that of a constant layer.
We exclude layers whose relative gap is never under 90%, or is least only at the largest $\beta$.

A layer that is wide enough follows the curve over a range of $\beta$, and so has no single optimum. We therefore use a sign
test, which drops such ties: does a layer come closer to the curve just after bifurcations than in a control quarter
({{ ref("layers_and_bifurcations") }})? Against the midway control, {{ format_percent(contrast.tied_layers) }} of the layers tie and
the test decides {{ format_count(contrast.tasks, "task") }}. With that many, it detects a win rate of 80% with probability
{{ format_percent(contrast.power_to_confirm) }}, and refutes the conjecture with probability {{ format_percent(contrast.power_to_refute) }}
if the rate is ½. We fixed this test before computing it, but on the tasks of an
[earlier test](#deviations-from-the-original-rules). The paper does not define an optimal point, and another definition might give
another answer.

{{ figure("layers_and_bifurcations", "How close layers come to the IB curve, relative to the bifurcations.
(a) Means over tasks; the quarter just after each bifurcation is shaded. (b) The fraction of decided tasks in which just after
is better than each control, with 95% intervals. The dashed line is chance.") }}

## Where does a linear layer fail?

One sigmoid unit is the Bayes posterior if its inputs are independent given the label ({{ claim("T1") }}). We take
{{ 2 * settings.dependence.pairs }} inputs with equal $a$, raise $b$ from zero, and measure their dependence as
$\sum_j H(X_j|Y) - H(X|Y)$ ({{ ref("linear_layers") }}).

Section IV adds that linear separability breaks down at the bifurcations ({{ claim("T10") }}). We compare the widest linear layer
with the same layer on features, so that a lack of width is not taken for a lack of depth. It *leaves* the curve at the first $\beta$
from which its gap stays larger by a tolerance.

{{ figure("linear_layers", "A linear layer against the posterior, and against a layer with features.
(a) One unit, as its inputs become dependent. (b) The mean excess gap of a linear layer. The axis is logarithmic above the dashed
line, the strictest tolerance. The quarter just after each bifurcation is shaded.") }}

The table gives the fraction of tasks in which it leaves just after a bifurcation ({{ format_table_links(["layer_placements"]) }}); chance
gives 25%. A layer that can follow nothing must leave just after $\beta_1$, so the second row is the sharper test. A gap that opens
gradually passes a tolerance late, which counts against the claim.

{{ format_markdown_table(departure_table) }}

At the strictest tolerance, the rule's power to confirm a rate of 80% is {{ format_percent(strict.power_to_confirm["all"]) }} in the first row and
{{ format_percent(strict.power_to_confirm["later"]) }} in the second. Its power to refute, in the first row, is {{ format_percent(strict.power_to_refute["all"]) }}.
"""
