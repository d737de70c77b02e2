"""Splits GBSG2, grows a forest and scores it, with the numbers that this R script gives:

set.seed(1)
rows <- sample(nrow(GBSG2), 480)
fit <- rfsrc(Surv(time, cens) ~ ., GBSG2[rows, ])
test <- GBSG2[-rows, ]
survival::concordance(Surv(test$time, test$cens) ~ predict(fit, test)$predicted, reverse = TRUE)
f <- Surv(time, cens) ~ horTh + age + menostat + tsize + tgrade + pnodes + progrec + estrec
crps(pec(fit, f, test, cens.model = "marginal"))
"""

from parity import datasets
from pyimpl import RandomSurvivalForest, RRandom, survival_outcome
from pyimpl.metrics import concordance, integrated_brier_score, pec_grid

data = datasets.load("GBSG2")
stream = RRandom(1)
rows = stream.sample(len(data), 480) - 1
train, test = data.iloc[rows], data.drop(index=rows)
predictors = data.columns.drop(["time", "event"])
y_train, y_test = (survival_outcome(part["time"], part["event"]) for part in (train, test))

forest = RandomSurvivalForest(random_state=stream).fit(train[predictors], y_train)

times = pec_grid(y_test)
survival = forest.predict_survival_function(test[predictors], times=times)
print(f"Harrell's C: {concordance(y_test, forest.predict(test[predictors])).value:.7f}")
print(f"Integrated Brier score: {integrated_brier_score(y_test, survival, times).value:.7f}")
