"""Checks the manual's translations of optmath's penalties to other libraries. Usage: translations.py OPTMATH."""

import json
import shutil
import subprocess
import sys
import tempfile
import warnings
from pathlib import Path

import numpy as np
import statsmodels.api as sm
from sklearn.linear_model import ElasticNet, Lasso, LogisticRegression
from timing import Array

warnings.simplefilter("ignore")
random = np.random.default_rng(1)
n, a, r = 200, 4.0, 1.5
x = random.normal(size=(n, 5)) * [1, 2, 0.5, 1, 3] + 1
scores = x[:, :3] * [1, -0.5, 2] + random.gumbel(size=(n, 3))
line, two, three = scores.sum(axis=1), (scores[:, 0] > scores[:, 2]).astype(float), scores.argmax(axis=1).astype(float)
weights = random.integers(1, 4, n)
scratch = tempfile.TemporaryDirectory()
table = str(Path(scratch.name, "table.csv"))


def ours(command: str, y: Array, flags: str, key: str = "coefficients") -> Array:
    np.savetxt(table, np.column_stack([x, weights, y]), delimiter=",", header="a,b,c,d,e,w,y", comments="")
    weighing = [] if "--weights" in flags else ["--drop", "w"]
    argv = [sys.argv[1], command, table, "--json", *flags.split(), *weighing]
    return np.array(json.loads(subprocess.run(argv, check=True, capture_output=True).stdout)[key])


def scikit(model: ElasticNet | LogisticRegression, y: Array) -> Array:
    model.set_params(tol=1e-12, max_iter=100_000).fit(x, y)
    return np.column_stack([np.atleast_1d(model.intercept_), np.atleast_2d(model.coef_)]).ravel()


def glmnet(family: str, l1: float, l2: float, options: str = "standardize=FALSE") -> Array:
    """Fit the table that ours has last written, at lambda = l1 + l2 and alpha = l1/lambda."""
    code = f"""d <- read.csv("{table}"); b <- coef(glmnet::glmnet(as.matrix(d[1:5]), d$y, family="{family}",
      lambda={l1 + l2}, alpha={l1 / (l1 + l2)}, thresh=1e-18, {options}))
      cat(format(unlist(lapply(c(b), as.vector)), digits=15))"""
    rscript = shutil.which("Rscript", path=Path(sys.executable).parent) or "Rscript"
    return np.array(subprocess.run([rscript, "-e", code], check=True, capture_output=True).stdout.split(), float)


def agree(name: str, got: Array, want: Array) -> None:
    print(f"{name}: {abs(got - np.ravel(want)).max():.1e}")
    np.testing.assert_allclose(got, np.ravel(want), atol=1e-5, rtol=1e-5)


lasso, ridge, both = f"--lasso {a}", f"--ridge {r}", f"--lasso {a} --ridge {r}"
agree("Lasso", ours("linreg", line, lasso), scikit(Lasso(a / (2 * n)), line))
agree("ElasticNet", ours("linreg", line, both), scikit(ElasticNet((a + 2 * r) / (2 * n), l1_ratio=a / (a + 2 * r)), line))
agree("glmnet, gaussian", ours("linreg", line, both), glmnet("gaussian", a / (2 * n), r * line.std() / n))
agree(
    "glmnet, standardized", ours("linreg", line, lasso + " --standardize"), glmnet("gaussian", a / (2 * n), 0, "standardize=TRUE")
)
agree(
    "glmnet, weighted",
    ours("logreg", two, both + " --standardize --weights w"),
    glmnet("binomial", a / weights.sum(), 2 * r / weights.sum(), "weights=d$w"),
)
for family, y in {"binomial": two, "multinomial": three}.items():
    agree(f"glmnet, {family}", ours("logreg", y, both), glmnet(family, a / n, 2 * r / n))
    agree(f"ridge, {family}", ours("logreg", y, ridge), scikit(LogisticRegression(C=1 / (2 * r), solver="newton-cg"), y))
    saga = LogisticRegression(C=1 / (a + 2 * r), l1_ratio=a / (a + 2 * r), solver="saga")
    agree(f"elastic net, {family}", ours("logreg", y, both), scikit(saga, y))
for flags, c, ratio in [(ridge, 1 / (2 * r), 0), (lasso, 1 / a, 1)]:
    liblinear = LogisticRegression(C=c, l1_ratio=ratio, solver="liblinear", fit_intercept=False, tol=1e-8, max_iter=1000)
    agree("LIBLINEAR " + flags, ours("logreg", two, flags + " --no-intercept"), liblinear.fit(x, two).coef_)
design = sm.add_constant(x)
for name, fit, y, flags in [
    ("Logit", sm.Logit(two, design).fit(disp=0), two, ""),
    ("MNLogit", sm.MNLogit(three, design).fit(disp=0), three, ""),
    ("GLM", sm.GLM(two, design, sm.families.Binomial(), freq_weights=weights).fit(), two, "--weights w"),
]:
    bic = fit.bic_llf if name == "GLM" else fit.bic
    for key, want in {"coefficients": fit.params.T, "standard_errors": fit.bse.T, "aic": fit.aic, "bic": bic}.items():
        agree(f"{name}, {key}", ours("logreg", y, flags, key), want)
