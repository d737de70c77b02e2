suppressMessages({library(rpart); library(survival); library(pec)})
set.seed(1)
fit <- rpart(Surv(pgtime, pgstat) ~ ., stagec[sample(146, 120), ], control = rpart.control(xval = sample(rep(1:4, 30))))
p <- xpred.rpart(fit, 2) # other rows
p <- predict(snip.rpart(fit, 3), stagec, "matrix")
curves <- pecRpart(Surv(pgtime, pgstat) ~ ., stagec, cp = 0.03)
p <- predictSurvProb(curves, stagec[1:9, ], c(10, 2, 17))
fit <- rpart(Kyphosis ~ ., kyphosis, parms = list(loss = matrix(c(0, 4, 1, 0), 2)), minbucket = 3)
p <- predict(prune(fit, 0.05), type = "vector")
p <- xpred.rpart(fit, 5, 2 * fit$cptable[, 1])
fit <- rpart(cbind(Age, Number) ~ Start, kyphosis, parms = list(shrink = 2))
fit <- rpart(Age ~ ., kyphosis, minsplit = 1, maxdepth = 1) # minbucket 0
fit <- tree::snip.tree(tree::tree(Species ~ ., iris), c(12, 7))
p <- tree::misclass.tree(fit, detail = TRUE)
fit <- ada::addtest(ada::ada(kyphosis[-1], kyphosis[[1]], iter = 3, nu = 1), kyphosis[-1], kyphosis[[1]])
fit <- rpart(skips ~ Opening + Mask, solder.balance, weights = rep(0:1, 360))
p <- xpred.rpart(fit, 2) # a row of weight 0
fit <- rpart(skips ~ Opening + Mask, solder.balance, maxsurrogate = 0)
p <- xpred.rpart(fit, 2)
p <- xpred.rpart(fit, as.integer(solder.balance$Mask)) # a level that only one fold has
fit <- rpart(skips ~ Opening + Mask, solder.balance)
p <- xpred.rpart(fit, as.integer(solder.balance$Mask))
