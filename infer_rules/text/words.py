"""Splitting strings into words, dropping words, and counting them."""

from constraints import negate
from infer_rules import Context, DType, ModelError, Tensor, onnx
from infer_rules.core.fitting import is_empty
from infer_rules.core.operands import positive
from infer_rules.dialects import microsoft

_LONGEST = "the most words in one string"


@onnx(
    "StringSplit",
    "(Tensor x, str delimiter = none, int maxsplit = none) -> Tensor(y), Tensor(z)",
    since=20,
)
def onnx_string_split(ctx: Context, x: Tensor, maxsplit: int | None) -> tuple[Tensor, Tensor]:
    most = None if maxsplit is None or maxsplit < 0 else maxsplit + 1
    words = ctx.fresh("words", _LONGEST, hi=0 if 0 in x.shape else most)
    return Tensor((*x.shape, words), DType.STRING), x.like(DType.INT64)


@microsoft(
    "Tokenizer",
    "(Tensor x, bool mark, int mincharnum, str pad_value, str[] separators = none,"
    " str tokenexp = none)",
)
def microsoft_tokenizer(ctx: Context, x: Tensor, mincharnum: int) -> Tensor:
    positive(mincharnum, "mincharnum")
    shape = x.ranked(1, 2)
    if 0 in shape:  # onnxruntime adds no axis then
        return Tensor((*shape[:-1], 0), DType.STRING)
    ctx.assume(negate(is_empty(shape)), "there is a string to split")
    return Tensor((*shape, ctx.fresh("words", _LONGEST)), DType.STRING)


@onnx(
    "StringNormalizer",
    "(Tensor x, str[] stopwords = {}, bool is_case_sensitive = false,"
    " str case_change_action = NONE, str locale = none)",
    since=10,
)
def onnx_string_normalizer(ctx: Context, x: Tensor, stopwords: tuple[str, ...]) -> Tensor:
    *batch, count = x.ranked(1, 2)
    if batch:
        ctx.require_equal(batch[0], 1, "the batch has one entry")
    ctx.require(count >= 1, "there is a word")
    if stopwords:  # one empty string stands in if all words are dropped
        count = ctx.fresh("words", "the number of words that are not stop words", 1, count)
    return Tensor((1, count) if batch else (count,), DType.STRING)


@onnx(
    "TfIdfVectorizer",
    "(Tensor x, str mode, int min_gram_length, int max_gram_length, int max_skip_count,"
    " int[] ngram_counts, int[] ngram_indexes, int[] pool_int64s = none, str[] pool_strings = none,"
    " float[] weights = none)",
    since=9,
)
def onnx_tf_idf_vectorizer(
    ctx: Context,
    x: Tensor,
    min_gram_length: int,
    max_gram_length: int,
    max_skip_count: int,
    ngram_counts: tuple[int, ...],
    ngram_indexes: tuple[int, ...],
) -> Tensor:
    if not ngram_indexes or min(ngram_indexes + ngram_counts) < 0:
        raise ModelError("ngram_indexes and ngram_counts must list positions, counted from 0")
    if not 1 <= min_gram_length <= max_gram_length <= len(ngram_counts):
        raise ModelError("min_gram_length and max_gram_length must span lengths that the pool has")
    if max_skip_count < 0:
        raise ModelError("max_skip_count must not be negative")
    batch = x.ranked(0, 1, 2)[:-1]
    if batch:
        ctx.require(batch[0] >= 1, "the batch is not empty")
    return Tensor((*batch, max(ngram_indexes) + 1), DType.FLOAT32)
