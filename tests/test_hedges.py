"""Denied, supposed and hedged statements are told from asserted ones."""

import pytest

from storage.index.tokens import tokenize
from workers.language import hedges


@pytest.mark.parametrize(
    ("sentence", "doubt"),
    [
        ("Zorin causes gout.", None),
        ("It is a myth that Zorin causes gout.", "denied"),
        ("The trial failed to show that Zorin causes gout.", "denied"),
        ("There is no evidence that a dose of Zorin causes gout.", "denied"),
        ("Nobody thinks Zorin causes gout.", "denied"),
        ("It was wrongly believed by many that Zorin causes gout.", "denied"),
        ("It is wrong to say that Zorin causes gout.", "denied"),
        ("Zorin does not cause gout.", "denied"),
        ("Neither Zorin nor tea causes gout.", "denied"),
        ("If Zorin causes gout, we stop.", "supposed"),
        ("We asked whether Zorin causes gout.", "supposed"),
        ("Suppose that Zorin causes gout.", "supposed"),
        ("Does Zorin cause gout?", "supposed"),
        ("Zorin may cause gout.", "hedged"),
        ("Critics claim that Zorin causes gout.", "hedged"),
        ("There is no doubt that Zorin causes gout.", None),
        ("They did not know that Zorin causes gout.", None),
        ("We showed that Zorin causes gout.", None),
        ("Tests were not cheap and showed that Zorin causes gout.", None),
        ("If taken daily, Zorin causes gout.", None),
        ("Zorin not only stains but causes gout.", None),
        ("Zorin (not to be chewed) causes gout.", None),
        ("Zorin in May caused gout.", None),
    ],
)
def test_the_doubt_about_a_statement(sentence, doubt):
    tokens = tokenize(sentence)
    assert hedges.of_statement(tokens, tokens.index("Zorin"), tokens.index("gout") + 1) == doubt
