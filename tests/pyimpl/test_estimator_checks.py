"""scikit-learn's own checks of the classifiers and regressors."""

from sklearn.utils.estimator_checks import parametrize_with_checks

from pyimpl import AdaBoost, ClassificationTree, RegressionTree


def expected_failures(estimator):
    if not isinstance(estimator, AdaBoost):
        return {}
    reason = "its 10-row bags are too small to split, so every score is 0 and, as in R, a coin gives the class"
    return {"check_classifiers_classes": reason}


@parametrize_with_checks(
    [AdaBoost(), ClassificationTree(), ClassificationTree(prune="misclass"), RegressionTree(prune="deviance")],
    expected_failed_checks=expected_failures,
    xfail_strict=True,
)
def test_scikit_learns_checks(estimator, check):
    check(estimator)
