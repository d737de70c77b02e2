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

  labels <- c("b", "B", "\u00e9", "_a", "10x", "9x", "Z", "a b", "ab")
  plain <- data.frame(days = 1:18, died = c(TRUE, FALSE), label = labels, flag = c(TRUE, NA, FALSE), x = 1:18 / 10)
  write.csv(plain, file.path(folder, "plain.csv"))
  write.csv2(plain, file.path(folder, "plain2.csv"))
  write.table(plain, file.path(folder, "plain.txt"))
  saveRDS(plain, file.path(folder, "plain.rds"))
  list(score = cohort$score[1:3], levels = levels(factor(labels)))
}
