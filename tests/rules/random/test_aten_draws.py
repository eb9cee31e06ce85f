from symshape.testing import broadcastable_shapes, shapes, tensors
from tests.rules.aten_layers import (
    counts,
    flags,
    named,
    perhaps,
    sizes_of,
    taking,
)
from tests.rules.harness import checks, ones


@checks(
    *named(
        """
        bernoulli poisson _standard_gamma _sample_dirichlet random random_ bernoulli.p geometric
        geometric_ bernoulli_.float cauchy cauchy_ exponential exponential_ log_normal log_normal_
        normal_ normal_functional uniform uniform_
        """
    )
)
def test_like_operand(draw, op):
    return taking(op, self=draw(tensors(rank=(0, 2), sizes=(0, 2))), p=0.5)


@checks(
    *named(
        """
        rand rand.generator randn randn.generator normal.float_float rand_like rand_like.generator
        randn_like randn_like.generator randint randint.generator randint.low randint.low_generator
        randint_like randint_like.generator randint_like.low_dtype randint_like.low_generator_dtype
        random.to random_.to random.from random_.from randperm randperm.generator
        """
    )
)
def test_by_attributes(draw, op):
    shape, high = draw(shapes((0, 2), (0, 2))), draw(counts)
    return taking(
        op,
        self=ones(*shape),
        size=list(shape),
        n=len(shape),
        **{"low": 1, "from": 1, "high": high, "to": high, "mean": 0.0, "std": 1.0},
        dtype=perhaps(draw, "float64"),
    )


@checks(
    *named("bernoulli.Tensor bernoulli_.Tensor binomial"),
    *named("normal.Tensor_Tensor normal.Tensor_float normal.float_Tensor"),
)
def test_by_parameters(draw, op):
    x, y = (ones(*shape) for shape in draw(broadcastable_shapes(rank=(0, 2))))
    mean, std = 0.0 if "float_" in op.name else x, 1.0 if "_float" in op.name else y
    return taking(op, self=x, p=y, count=x, prob=y, mean=mean, std=std)


@checks("aten.multinomial")
def test_multinomial(draw, op):
    x = ones(*draw(sizes_of((1, 2))))
    return dict(self=x, num_samples=draw(counts), replacement=draw(flags))
