"""Checks of the backward pass."""

from extlab.harness.layouts import LAYOUTS
from extlab.harness.procedures import backward, backward_again, forward
from extlab.harness.subject import Subject, Verdicts


def gradients(subject: Subject) -> Verdicts:
    subject.need_gradients()
    yield from subject.compare(subject.example, backward)


def gradient_layouts(subject: Subject) -> Verdicts:
    subject.need_gradients()
    example = subject.example
    incoming = example.incoming(forward(subject.op, example))
    for kind, layout in LAYOUTS.items():
        if any(layout(grad) is not None for grad in incoming.values()):
            case = example.vary(f"incoming gradients {kind}", incoming_layout=kind)
            yield from subject.compare(case, backward)


def gradient_subsets(subject: Subject) -> Verdicts:
    subject.need_gradients()
    example = subject.example
    for needs in _subsets(example.needs):
        case = example.vary(f"gradients for {', '.join(needs)} alone", needs=needs)
        yield from subject.compare(case, backward)
    outputs = tuple(example.incoming(forward(subject.op, example)))
    for uses in _subsets(outputs) if len(outputs) > 1 else ():
        case = example.vary(f"a loss that uses {', '.join(uses)} alone", uses=uses)
        yield from subject.compare(case, backward)


def retain_graph(subject: Subject) -> Verdicts:
    subject.need_gradients()
    yield from subject.compare(subject.example.vary("a second backward pass"), backward_again)


def _subsets(names: tuple[str, ...]) -> list[tuple[str, ...]]:
    """Each name alone, and each left out."""
    alone = [(name,) for name in names]
    without = [tuple(other for other in names if other != name) for name in names]
    return [*alone, *without] if len(names) > 2 else [*alone]
