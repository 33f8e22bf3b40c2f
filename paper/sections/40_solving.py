# %%
from report.toolkit import load_config, table

settings = load_config()["solving"]
steps = table("trivial_points").set_index("kind")
sequential = steps.loc["sides in turn"]
parallel = steps.loc["sides at once"]
onsets = table("onset_betas").set_index("solution")

# %% [markdown]
r"""
# Solving the equations

Martini and Nemenman derive equations for the optimal encoders (their section 2), but report no numerical solutions.
They warn that iteration can end at a *trivial* point, where the encoders ignore their input, and cite a variational
version that avoids this [@abdelaleem2023variational].

## Stationarity and the deterministic limit

Our solver finds hard clusters at $\beta = \infty$ by local search. It then lowers $\beta$ and, for $\alpha > 0$,
finishes with the paper's iteration. We check its solutions with separate implementations of the equations and of the
loss, on the {{ settings.planes.family }} family with {{ settings.planes.size }} symbols and at most
{{ settings.planes.clusters }} clusters a side: for stationarity ({{ claim("M1") }}; {{ ref("stationarity") }}), and
for the limits $\alpha = 1$ and $\alpha \to 0$ ({{ claim("M2") }}; {{ ref("hardening") }}).

{{ figure("stationarity", ("The loss is stationary at the solutions of the paper's equations."
if verdict("M1") == "confirmed" else "The slope of the loss at the solutions of the paper's equations.") ~ "
Each point is the largest of four finite differences in random directions. Smoothing mixes in 10% of the uniform
encoder.") }}

{{ figure("hardening", ("The encoders become deterministic as α falls." if verdict("M2") == "confirmed"
else "The encoders as α falls.") ~ " Left: the GSIB encoder of X at β = " ~ settings.hardening.beta ~ ".
Right: the conditional entropy of the clusters, summed over the compressed sides.") }}

## The trivial points

Uniform encoders have the loss $(1-\alpha_X)\ln K + (1-\alpha_Y)\ln M$, which is zero only at $\alpha = 1$
({{ claim("M3") }}). There are $(2^K-1)(2^M-1)$ pairs of encoders that are uniform on a subset of the clusters, and
$2^K-1$ such one-sided encoders; {{ ref("trivial_points") }} counts the fixed points among them ({{ claim("M19") }}).

The paper classifies these points by comparing $\alpha$ with $p(x)$, which gives the sign of the Hessian's diagonal.
The eigenvalues decide, however. For each cluster, Eq. 13 is the matrix $[\alpha\,\mathrm{diag}(p) - p\,p^\top]/A(t)$,
with $p$ the vector of $p(x)$ and $A(t)$ the cluster's probability. Relative to $\mathrm{diag}(p)/A(t)$ its eigenvalues
are $\alpha - 1$, for a change common to all symbols, and $\alpha$, for changes that preserve $p(t)$. Neither depends on
$p(x)$ or $\beta$, since $I(T_X;T_Y)$ is of fourth order there. So the point is a maximum at $\alpha = 0$ and a saddle
for all $0 < \alpha < 1$. For SIB it is a local minimum, flat only toward other trivial points ({{ claim("M4") }}),
which strengthens the paper's warning.

SIB's optimum therefore leaves the trivial point by a jump. For a binary symmetric source with flip probability
{{ settings.onset.flip }}, the solver puts it at $\beta$ = {{ format_number(onsets.beta.SIB, 5) }} and the closed form at
{{ format_number(onsets.beta_exact.SIB, 5) }}; IB starts at {{ format_number(onsets.beta.IB, 5) }}.

{{ figure("trivial_points", "At α = 1 the trivial point has zero loss and no descent direction.
(a, b) Its loss, and the number of such points. (c) The extreme eigenvalues of the Hessian on a 3 × 3 table, from finite
differences at β = " ~ format_list(settings.trivial.betas) ~ " (points, which coincide) and from Eq. 13 (lines).
(d) IB and SIB on a binary symmetric source.") }}
"""

# %%
import pandas as pd

from report.toolkit import pm

SEARCH_LABELS = {
    "plain_soft": "paper's iteration, soft start",
    "plain_hard": "paper's iteration, hard start",
    "moves": "our solver, one hard start",
    "default": "our solver, defaults",
}
search_outcomes = table("trap_summary").set_index(["alpha", "method"])


def format_outcome(alpha, method, outcome):
    row = search_outcomes.loc[alpha, method]
    return pm(100 * row[outcome], 100 * row[f"{outcome}_se"])


outcome_table = pd.DataFrame(
    {"search": label}
    | {
        f"{name}, {outcome} (%)": format_outcome(alpha, method, outcome)
        for alpha, name in ((1, "SIB"), (0, "DSIB"))
        for outcome in ("trivial", "best")
    }
    for method, label in SEARCH_LABELS.items()
)

# %% [markdown]
r"""
## Does the iteration find the optimum?

We run the paper's iteration on the planted family ({{ settings.traps.groups }} latent classes and clusters, strength
{{ settings.traps.strength }}), from {{ format_count(settings.traps.starts, "random start") }} per size and $\beta$. A *soft*
start draws each encoder row uniformly from the simplex, and a *hard* start takes its most probable cluster. Our solver
gets the same hard starts, and {{ format_count(settings.traps.defaults, "fit") }} with its defaults. The best known loss is the
minimum over these and a start from the planted classes.

The paper gives no update order. We alternate the sides, which cannot raise the loss.
{% if parallel.rise > 0 -%}
A parallel update can: on a $2 \times 2$ example it goes from {{ format_number(parallel.cost) }} to
{{ format_number(parallel.cost + parallel.rise) }}, where alternation reaches {{ format_number(sequential.cost + sequential.rise) }}.
{%- endif %}

{{ figure("traps", "How often each search for the SIB optimum ends at a trivial point, and at the best known loss.
Bars are 95% intervals, and the points for one β are offset.") }}

The table pools the sizes and those $\beta$ of {{ ref("traps") }} whose optimum is non-trivial. The remaining runs end at
other local minima. The other studies use our solver, unless they say otherwise.

{{ format_markdown_table(outcome_table) }}
"""
