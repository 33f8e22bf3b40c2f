# %%
from report.toolkit import table

counterexample = table("term_bounds").query("equation == 'Eq. 46' and rarer == 0.2").iloc[0]

# %% [markdown]
r"""
# Errata

We correct these misprints in the preprint of @martini2024, [arXiv:2309.05649](https://arxiv.org/abs/2309.05649). None changes a conclusion.

| location | as printed | should read |
|:---|:------|:------|
| Eq. 1 | $\log p(x,y)$, over $p(x)p(y)$ | the logarithm of the ratio $p(x,y)/p(x)p(y)$ |
| Eq. 19 | $\sum c_i$ | $\sum c_i^2$ |
| Eq. 28 | $H(T_X,T_X)$ | $H(T_X,T_Y)$ |
| Eq. 43 | $I(Y,T_Y)$ | $I(X,T_Y)$ |
| after Eq. 51 | the exponent in $Z_x$ | that exponent, over $\alpha_x$ |
| Eq. 54, first line | $\delta p(t_x \mid x)\, p(x,y)$, over $\sum p(x,y)$ | $p(t_x \mid x)\, \delta p(x,y)$, over $\sum p(t_x \mid x)\, p(x,y)$ |
| Eq. 57–58 | an absolute value, equal to a sum that can be negative | the absolute value of that sum |

Eq. 22 requires $N \ge 3$. Eq. 46, 65 and 69 bound the mean of a
squared logarithm by $\ln^2 K$, which is false in general ({{ claim("M12") }}). For two clusters of probability 0.2 and 0.8, $N$ times
the mean squared error is {{ format_number(counterexample.square_theory, 4) }}, and Eq. 46 allows {{ format_number(counterexample.printed, 4) }}. The error is still of order
$\ln K/\sqrt N$, which is all that the argument needs.
"""
