import pytest

from constraints import parse_condition, symbol
from symshape.checking.sizes import sizes_meeting

WISHES = {symbol(name).atom: wish for name, wish in zip("abc", (2, 3, 5), strict=True)}


def solved(*texts):
    sizes = sizes_meeting([parse_condition(text, symbol) for text in texts], WISHES)
    return sizes and tuple(sizes.values())


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        ([], (2, 3, 5)),
        (["a % 32 == 0", "b % 32 == 0"], (32, 64, 5)),
        (["a == b"], (2, 2, 5)),
        (["a <= 1"], (1, 3, 5)),
        (["a == 48000"], (48000, 3, 5)),
        (["a // 160 >= 100"], (16000, 3, 5)),
        (["a >= 192 or b != 16000", "a >= 96 or b == 16000"], (96, 3, 5)),
        (["a == other"], (2, 3, 5)),
    ],
)
def test_sizes_are_small_and_unequal(texts, expected):
    assert solved(*texts) == expected


def test_an_early_choice_is_taken_back():
    a, b, c = solved("a == b + c", "b >= 3", "c >= 4")
    assert (a, b >= 3, c >= 4) == (b + c, True, True)


def test_the_search_ends_where_nothing_fits():
    assert solved("a*a + b*b == 3") is None
