# pilot.csv is made up. A change in it makes the fixture stale.
pilot <- read.csv("pilot.csv")
coef(lm(response ~ dose, pilot))
