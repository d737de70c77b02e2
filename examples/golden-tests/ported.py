"""The code under test."""

import numpy as np
import pandas as pd


def least_squares(x, y):
    slope, intercept = np.polyfit(x, y, 1)
    return {"(Intercept)": intercept, "dose": slope}


def skewness(x):
    centred = np.asarray(x) - np.mean(x)
    return np.mean(centred**3) / np.mean(centred**2) ** 1.5


def arm_means(trial: pd.DataFrame):
    return trial.groupby("arm", as_index=False)["response"].mean()
