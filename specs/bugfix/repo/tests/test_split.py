import pytest
from basket.split import split_bill


def test_even_bill():
    assert split_bill(900, 3) == [300, 300, 300]


def test_no_cent_is_lost():
    assert split_bill(1000, 3) == [334, 333, 333]


def test_nobody_to_pay():
    with pytest.raises(ValueError, match="someone"):
        split_bill(100, 0)
