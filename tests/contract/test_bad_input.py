"""A wrong rank, size, dtype or device: the error names the argument, the wanted and the given."""

import re

import pytest
import torch

from contract.implementations import NAMES, each_target

# With B = 5, I = 7 and S = 19. The last column is a number or a symbol that must be mentioned.
WRONG_SHAPES = [
    ("input", (7,), "B"),
    ("input", (1, 3, 5, 7), "B"),
    ("weights", (1, 26), "57"),
    ("weights", (2, 26), "57"),
    ("weights", (4, 26), "57"),
    ("weights", (60, 26), "57"),
    ("weights", (57, 25), "26"),
    ("weights", (26, 57), "57, 26"),
    ("weights", (57 * 26,), "57, 26|3S"),
    ("weights", (1, 57, 26), "57, 26|3S"),
    ("bias", (), "57|3S"),
    ("bias", (1,), "57"),
    ("bias", (56,), "57"),
    ("bias", (57, 1), "57"),
    ("bias", (5, 57), "57"),
    ("bias", (3, 19), "57"),
    ("bias", (1, 1, 57), "57|3S"),
    ("h", (19,), "B"),
    ("h", (1, 19), "5"),
    ("h", (6, 19), "5"),
    ("h", (1, 5, 19), "B"),
    ("c", (), "19|B"),
    ("c", (19,), "19|B"),
    ("c", (1, 19), "5"),
    ("c", (5, 1), "19"),
    ("c", (19, 5), "5, 19"),
]


def assert_refused(target, args, name, wanted, given):
    function = target.function
    for needs_gradients in (False, True):
        args = [t.detach().requires_grad_(needs_gradients and t.is_floating_point()) for t in args]
        with pytest.raises(RuntimeError) as caught:
            function(*args)
        message = str(caught.value)
        assert re.search(rf"expected.*\b{name}\b.*got.*({given})", message), message
        assert re.search(wanted, message.rpartition("got")[0]), message


@each_target("lltm_cell", "lltm")
def test_a_wrong_shape(target):
    for name, shape, wanted in WRONG_SHAPES:
        args = target.arguments()
        args[NAMES.index(name)] = args[0].new_zeros(shape)
        assert_refused(target, args, name, wanted, re.escape(str(list(shape))))


@each_target("lltm_cell", "lltm")
def test_a_step_is_not_a_sequence(target):
    input, *rest = target.arguments()
    input = input[0] if target.operator == "lltm" else input[None]
    assert_refused(target, [input, *rest], "input", "B", re.escape(str(list(input.shape))))


@each_target("lltm_cell", "lltm")
@pytest.mark.parametrize("name", NAMES[1:])
def test_a_dtype_unlike_the_inputs(target, name):
    args = target.arguments()
    args[NAMES.index(name)] = args[NAMES.index(name)].double()
    assert_refused(target, args, name, "float32|Float", "float64|Double")


@each_target()
@pytest.mark.parametrize(
    ("dtype", "given"),
    [(torch.int64, "int64|Long"), (torch.bool, "[Bb]ool"), (torch.complex64, "[Cc]omplex")],
    ids=["int64", "bool", "complex64"],
)
def test_a_dtype_that_is_not_floating_point(target, dtype, given):
    name = "x" if target.operator == "relu" else "input"
    assert_refused(target, [t.to(dtype) for t in target.arguments()], name, "[Ff]loat", given)


@each_target("lltm_cell", "lltm")
@pytest.mark.parametrize("name", NAMES[1:])
def test_a_device_unlike_the_inputs(target, name):
    """Without a GPU, the meta device is the only other one."""
    other = "cpu" if target.device == "cuda" else "meta"
    args = target.arguments()
    args[NAMES.index(name)] = args[NAMES.index(name)].to(other)
    assert_refused(target, args, name, f"(?i){target.device}", f"{other}|{other.upper()}")


@each_target("lltm")
def test_an_empty_sequence_is_checked_too(target):
    input, weights, *rest = target.arguments(T=0)
    assert_refused(target, [input, weights[:4], *rest], "weights", "57", r"\[4, 26\]")
