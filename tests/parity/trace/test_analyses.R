suppressMessages(library(randomForestSRC)); pdf(NULL); set.seed(1)
data(veteran); data(wihs); wihs <- wihs[1:150, ]; iris2 <- droplevels(iris[61:150, ])
cars <- transform(mtcars, cyl = factor(cyl, c(2, 4, 6, 8)))
v <- rfsrc(Surv(time, status) ~ ., veteran, ntree = 30, use.uno = FALSE)
p <- partial(v, partial.type = "surv", partial.xvar = "age", partial.values = c(60, 50), partial.time = c(30, 90), partial.xvar2 = "trt", partial.values2 = 2) # agrees
d <- get.partial.plot.data(p) # agrees
d <- get.partial.plot.data(p, granule = TRUE) # agrees
p <- partial(v, partial.type = "mort", partial.xvar = "age", partial.values = 50, oob = FALSE) # mean nothing
d <- plot.variable(v, "karno", partial = TRUE, surv.type = "surv", time = 60, npts = 7, subset = veteran$trt == 1) # agrees
d <- plot.variable(v, surv.type = "surv") # agrees
d <- plot.variable(v, surv.type = "rel.freq") # agrees
s <- subsample(v, B = 3, verbose = FALSE) # agrees
d <- extract.subsample(s, alpha = 0.1) # corrected
s <- subsample(v, B = 2, joint = TRUE, verbose = FALSE) # argument joint
o <- tune.nodesize(Surv(time, status) ~ ., veteran, nodesize.try = c(3, 9), ntree.try = 5, trace = FALSE, use.uno = FALSE) # agrees
w <- rfsrc(Surv(time, status) ~ ., wihs, ntree = 30)
p <- partial(w, partial.type = "years.lost", partial.xvar = "cd4nadir", partial.values = 1:2) # agrees
d <- get.partial.plot.data(p) # agrees
d <- get.partial.plot.data(p, target = 1) # corrected
d <- plot.variable(w, "idu", target = 2, partial = TRUE) # agrees
d <- plot.variable(w, target = 2, surv.type = "cif") # agrees
o <- tune(Surv(time, status) ~ ., wihs, nodesize.try = 3, ntree.try = 5, do.best = FALSE, seed = 4) # corrected
m <- rfsrc(mpg ~ ., cars, ntree = 30, nodesize = 2, mtry = 10)
p <- partial(m, partial.xvar = "cyl", partial.values = cars$cyl) # agrees
d <- plot.variable(m, c("cyl", "wt"), partial = TRUE) # corrected
o <- tune(mpg ~ ., cars, nodesize.try = 2, ntree.try = 3, sampsize = function(n) n / 2) # agrees
o <- tune.nodesize(mpg ~ ., cars, nodesize.try = 2:3, ntree.try = 3, ntreeTry = 50, trace = FALSE) # agrees
o <- tune.nodesize(mpg ~ ., cars, nodesize.try = 2:3, ntree.try = 3, boot = "by.root", trace = FALSE) # argument boot
k <- rfsrc(Species ~ ., iris, ntree = 5)
p <- partial(k, partial.xvar = "Petal.Width", partial.values = 1:2) # agrees
d <- get.partial.plot.data(p, target = "virginica") # agrees
d <- plot.variable(k, target = 2) # agrees
d <- capture.output(print(k)) # corrected
d <- get.auc(iris$Species, k$predicted) # agrees
d <- get.brier.error(iris$Species, k$predicted.oob, vector = TRUE) # agrees
d <- get.confusion(iris$Species, k$predicted.oob) # agrees
d <- get.misclass.error(iris$Species, k$class) # agrees
d <- get.misclass.error(iris$Species, k$class.oob) # agrees
s <- subsample(k, B = 2, verbose = FALSE) # corrected
d <- capture.output(print(s)) # corrected
k <- rfsrc(Species ~ ., iris2, ntree = 5)
d <- capture.output(print(k)) # corrected
d <- get.imbalanced.performance(iris2$Species, k$predicted[, 1]) # agrees
