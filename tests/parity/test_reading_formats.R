write_files <- function(folder) {
  set.seed(1)
  cohort <- data.frame(
    days = c(5L, 12L, NA, 30L), died = c(TRUE, FALSE, NA, TRUE), score = c(runif(3), NA),
    site = c("K\u00f6ln", "Oslo", NA, "bern"), dose = factor(c("low", "high", NA, "low"), c("low", "mid", "high")),
    grade = ordered(c("z", "a", "a", "z"), c("z", "a")), seen = as.Date("2020-01-01") + 0:3
  )
  cohort$surv <- survival::Surv(1:4, c(1, 0, 1, 1))
  cohort$sex <- structure(c(2, 1, 2, 1), labels = c(male = 1, female = 2), class = "haven_labelled")
  saveRDS(cohort, file.path(folder, "cohort.rds"))
  model <- lm(days ~ score, cohort)
  helper <- function(x) x
  environment(helper) <- environment(model$terms) <- globalenv()
  save(model, cohort, helper, file = file.path(folder, "one.RData"), compress = "xz")
  other <- data.frame(a = 1, a = 2, check.names = FALSE)
  save(other, cohort, file = file.path(folder, "two.rda"))
  saveRDS(1:3, file.path(folder, "vector.rds"))

  coded <- data.frame(days = 1:4, died = c(1, 0, 1, 0), icd = c("250.1", "250.10", "008", "8"))
  spss <- c("haven_labelled_spss", "haven_labelled")
  coded$status <- structure(c(1, 0, 1, 9), labels = c(Alive = 0, Dead = 1, Lost = 9), na_values = 9, class = spss)
  coded$age <- structure(c(50, 999, 60, 990), na_range = c(990, Inf), class = spss)
  coded$arm <- structure(c("a", "x", "b", "a"), labels = c(Drug = "a", Sham = "b"), na_values = "x", class = spss)
  coded$spelt <- as.character(c(1e5, NA, 1 / 3, 2))
  saveRDS(coded, file.path(folder, "coded.rds"))
  fit <- glm(died ~ days, binomial, coded)
  bytes <- as.raw(1:3)
  save(fit, bytes, coded, cohort, file = file.path(folder, "models.RData"))
  coded$spelt <- NULL
  saveRDS(coded, file.path(folder, "zstd.rds"), compress = "zstd")
  saveRDS(structure(list(a = 1:2e9), class = "data.frame", row.names = c(NA, -2e9L)), file.path(folder, "long.rds"))
  saveRDS(list2DF(rep(list(1), 100001)), file.path(folder, "wide.rds"))

  labels <- c("b", "B", "\u00e9", "_a", "10x", "9x", "Z", "a b", "ab")
  plain <- data.frame(days = 1:18, died = c(TRUE, FALSE), label = labels, flag = c(TRUE, NA, FALSE), x = 1:18 / 10)
  write.csv(plain, file.path(folder, "plain.csv"))
  write.csv2(plain, file.path(folder, "plain2.csv"))
  write.table(plain, file.path(folder, "plain.txt"))
  saveRDS(plain, file.path(folder, "plain.rds"))
  list(score = cohort$score[1:3], levels = levels(factor(labels)))
}
