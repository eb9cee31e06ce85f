"""Linear models, support vector machines and trees."""

from math import comb

import numpy as np

from tests.rules.fused.cases import one_of, sizes
from tests.rules.harness import checks, ones

FEATURES = 3
KERNEL = dict(kernel_params=[1.0, 1.0, 1.0])
STUMP = dict(
    nodes_treeids=[0, 0, 0],
    nodes_nodeids=[0, 1, 2],
    nodes_featureids=[FEATURES - 1, 7, 7],
    nodes_modes=["BRANCH_LEQ", "LEAF", "LEAF"],
    nodes_values=[0.0] * 3,
    nodes_truenodeids=[1, 0, 0],
    nodes_falsenodeids=[2, 0, 0],
)
LINKS = dict(  # the same stump, in the form that TreeEnsemble takes
    tree_roots=[0],
    nodes_truenodeids=[0],
    nodes_falsenodeids=[1],
    nodes_trueleafs=[1],
    nodes_falseleafs=[1],
    leaf_targetids=[0, 0],
)


def samples(draw):
    features = FEATURES + one_of(draw, 0, 0, 0, 1, -1)
    return ones(*sizes(draw, one_of(draw, 1, 1, 0)), features)


def labels(draw, count, numbers="classlabels_ints"):
    return one_of(draw, {numbers: [*range(count)]}, dict(classlabels_strings=[*"abcd"[:count]]))


def leaves(kind):
    columns = dict(treeids=[0, 0], nodeids=[1, 2], ids=[0, 0], weights=[1.0, 1.0])
    return {f"{kind}_{name}": column for name, column in columns.items()}


@checks("ai.onnx.ml.LinearRegressor")
def test_linear_regressor(draw, op):
    targets = one_of(draw, 1, 2)
    return dict(x=samples(draw), coefficients=[1.0] * FEATURES * targets, targets=targets)


@checks("ai.onnx.ml.LinearClassifier")
def test_linear_classifier(draw, op):
    planes = one_of(draw, 1, 2, 3)
    model = dict(coefficients=[1.0] * FEATURES * planes, intercepts=[0.0] * planes)
    return dict(x=samples(draw), **model, **labels(draw, max(planes, 2)))


@checks("ai.onnx.ml.SVMRegressor")
def test_svm_regressor(draw, op):
    supported = dict(coefficients=[1.0] * 2, n_supports=2, support_vectors=[1.0] * 2 * FEATURES)
    model = one_of(draw, dict(coefficients=[1.0] * FEATURES), supported)
    return dict(x=samples(draw), rho=[0.0], **model, **KERNEL)


@checks("ai.onnx.ml.SVMClassifier")
def test_svm_classifier(draw, op):
    classes = one_of(draw, 2, 3, 4)
    by_pair, by_feature = [1.0] * comb(classes, 2), [1.0] * classes * FEATURES
    supported = dict(
        coefficients=by_pair * 2, vectors_per_class=[1] * classes, support_vectors=by_feature
    )
    model = one_of(draw, dict(coefficients=by_feature), supported)
    model |= one_of(draw, {}, dict(prob_a=by_pair, prob_b=by_pair))
    return dict(x=samples(draw), rho=by_pair, **model, **KERNEL, **labels(draw, classes))


def has_other_links(*tables):
    """Whether a tree is linked in another way. Links are weights, and no rule checks those."""
    links = {
        name: column
        for table in tables
        for name, column in table.items()
        if name != "nodes_featureids"
    }
    return lambda arguments: any(arguments[name] != column for name, column in links.items())


@checks("ai.onnx.ml.TreeEnsembleRegressor", excused=has_other_links(STUMP, leaves("target")))
def test_tree_ensemble_regressor(draw, op):
    return dict(x=samples(draw), n_targets=one_of(draw, 1, 2), **STUMP, **leaves("target"))


@checks("ai.onnx.ml.TreeEnsembleClassifier", excused=has_other_links(STUMP, leaves("class")))
def test_tree_ensemble_classifier(draw, op):
    classes = labels(draw, one_of(draw, 2, 3), "classlabels_int64s")
    return dict(x=samples(draw), **classes, **STUMP, **leaves("class"))


@checks("ai.onnx.ml.TreeEnsemble", excused=has_other_links(LINKS))
def test_tree_ensemble(draw, op):
    dtype = one_of(draw, "float32", "float64")
    return dict(
        x=samples(draw).astype(dtype),
        n_targets=one_of(draw, 1, 2),
        nodes_featureids=[FEATURES - 1],
        nodes_modes=np.zeros(1, "uint8"),
        nodes_splits=ones(1, dtype=dtype),
        leaf_weights=ones(2, dtype=dtype),
        **LINKS,
    )
