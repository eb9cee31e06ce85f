"""Ensembles of decision trees."""

from collections.abc import Iterable

from constraints import Dim
from infer_rules import Context, DType, Tensor, onnx
from infer_rules.core.operands import positive
from infer_rules.ml.rows import ML, classified

MACS = 0


def _rows(ctx: Context, x: Tensor, tested: Iterable[int]) -> Dim:
    rows, features = x.ranked(2)
    ctx.require(features > max(tested, default=-1), "the input has every feature that a tree tests")
    return rows


def _tested(features: tuple[int, ...], modes: tuple[str, ...]) -> list[int]:
    return [feature for feature, mode in zip(features, modes, strict=False) if mode != "LEAF"]


_NODES = (
    "Tensor x, int[] nodes_treeids = {}, int[] nodes_nodeids = {}, int[] nodes_featureids = {},"
    " str[] nodes_modes = {}, float[] nodes_values = {}, Constant nodes_values_as_tensor = none,"
    " int[] nodes_truenodeids = {}, int[] nodes_falsenodeids = {}, float[] nodes_hitrates = {},"
    " Constant nodes_hitrates_as_tensor = none, int[] nodes_missing_value_tracks_true = {},"
    " float[] base_values = {}, Constant base_values_as_tensor = none, str post_transform = NONE"
)


@onnx(
    "TreeEnsembleRegressor",
    f"({_NODES}, int n_targets, str aggregate_function = SUM, int[] target_treeids = {{}},"
    " int[] target_nodeids = {}, int[] target_ids = {}, float[] target_weights = {},"
    " Constant target_weights_as_tensor = none)",
    domain=ML,
)
def onnx_tree_ensemble_regressor(
    ctx: Context,
    x: Tensor,
    nodes_featureids: tuple[int, ...],
    nodes_modes: tuple[str, ...],
    n_targets: int,
) -> Tensor:
    rows = _rows(ctx, x, _tested(nodes_featureids, nodes_modes))
    return Tensor((rows, positive(n_targets, "n_targets")), DType.FLOAT32)


@onnx(
    "TreeEnsembleClassifier",
    f"({_NODES}, int[] classlabels_int64s = {{}}, str[] classlabels_strings = {{}},"
    " int[] class_treeids = {}, int[] class_nodeids = {}, int[] class_ids = {},"
    " float[] class_weights = {}, Constant class_weights_as_tensor = none) -> Tensor(y), Tensor(z)",
    domain=ML,
)
def onnx_tree_ensemble_classifier(
    ctx: Context,
    x: Tensor,
    nodes_featureids: tuple[int, ...],
    nodes_modes: tuple[str, ...],
    classlabels_int64s: tuple[int, ...],
    classlabels_strings: tuple[str, ...],
) -> tuple[Tensor, Tensor]:
    rows = _rows(ctx, x, _tested(nodes_featureids, nodes_modes))
    classes = len(classlabels_strings or classlabels_int64s)
    return classified(rows, classes, named=bool(classlabels_strings))


@onnx(
    "TreeEnsemble",
    "(Tensor x, int n_targets, int[] tree_roots, int[] nodes_featureids, Constant nodes_modes,"
    " Constant nodes_splits, int[] nodes_truenodeids, int[] nodes_falsenodeids,"
    " int[] nodes_trueleafs, int[] nodes_falseleafs, Constant nodes_hitrates = none,"
    " int[] nodes_missing_value_tracks_true = {}, Constant membership_values = none,"
    " int[] leaf_targetids, Constant leaf_weights, int aggregate_function = 1,"
    " int post_transform = 0)",
    domain=ML,
    since=5,
)
def onnx_tree_ensemble(
    ctx: Context, x: Tensor, nodes_featureids: tuple[int, ...], n_targets: int
) -> Tensor:
    return Tensor((_rows(ctx, x, nodes_featureids), positive(n_targets, "n_targets")), x.dtype)
