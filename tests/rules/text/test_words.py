from symshape.testing import tensors
from tests.rules.fused.cases import one_of, sizes
from tests.rules.harness import checks


@checks("onnx.StringSplit")
def test_string_split(draw, op):
    x = draw(tensors(rank=(0, 3), dtype="object"))
    return dict(x=x, maxsplit=one_of(draw, None, 0, 1, -1), delimiter=one_of(draw, None, "d"))


@checks("com.microsoft.Tokenizer")
def test_tokenizer(draw, op):
    x = draw(tensors(rank=(1, 2), dtype="object"))
    return dict(x=x, mark=one_of(draw, False, True), mincharnum=1, pad_value="#", separators=[" "])


@checks("onnx.StringNormalizer")
def test_string_normalizer(draw, op):
    x = draw(tensors((*one_of(draw, (), (1,), (2,)), *sizes(draw, 1)), "object"))
    return dict(x=x, stopwords=one_of(draw, None, ["a", "Dd"]), is_case_sensitive=True, locale="C")


# onnxruntime refuses a pool that has an n-gram twice, which is not a matter of shapes.
@checks("onnx.TfIdfVectorizer", excused=lambda given: len(set(given["pool_int64s"])) == 1)
def test_tf_idf_vectorizer(draw, op):
    return dict(
        x=draw(tensors(rank=(1, 3), dtype="int64")),
        mode="TF",
        min_gram_length=1,
        max_gram_length=1,
        max_skip_count=0,
        ngram_counts=[0],
        ngram_indexes=[one_of(draw, 1, 4), 0],
        pool_int64s=[1, 2],
    )
