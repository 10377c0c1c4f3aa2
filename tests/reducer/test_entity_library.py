import random

import pytest

from sayso_reducer.analysis import Analyzer
from sayso_reducer.defaults import default_rules

ENGLISH = Analyzer(default_rules())

# A text, in which braces mark the entity; its kind; its value.
ENTITIES = """
{a hundred and five} pens | number | 105
{1,250.5} litres | number | 1250.5
{2.5 million} users | number | 2500000
{three point one four} | number | 3.14
code {oh oh seven nine} | number | 0079
since {nineteen eighty-four} | number | 1984
{٣٤} | number | 34
the {2} may be wrong | number | 2
{3} pounds of rice | number | 3
an extension {10} days long | number | 10
{$1,200.50} | money | 1200.50 USD
{nine euros and five cents} | money | 9.05 EUR
this {one hundred dollar} note | money | 100 USD
{£5k} | money | 5000 GBP
{a buck} | money | 1 USD
{40 CHF} | money | 40 CHF
due {May 3rd, 2031} | date | 2031-05-03
for {the twenty first of June} | date | --06-21
{august ninth twenty thirty} | date | 2030-08-09
pay on {the 5th} | date | ---05
back in {March} | date | --03
{2030-1-9} | date | 2030-01-09
{3/4/30} | date | 3/4/30
{next Friday} | date | next friday
{5:30 p.m}. | time | 17:30
{12 am} | time | 00:00
{quarter to one} | time | 12:45
{half past seven in the evening} | time | 19:30
meet at {six oh five} | time | 06:05
{+44 20 7946 0958} | phone | +442079460958
{650.555.0199} | phone | 6505550199
{one eight hundred five five five oh one nine nine} | phone | 18005550199
call me on {five double five oh one nine nine} | phone | 5550199
{Zed.Lee+x@Example.co.uk}. | email | zed.lee+x@example.co.uk
my email is {zed dot lee at example dot org} | email | zed.lee@example.org
{4111-1111-1111-1111} | card | 4111111111111111
the card ending in {four two four two} | card | 4242
acct no. {0012345678} | account | 0012345678
account number is {one two triple three} | account | 12333
ext. {204} | extension | 204
extension {forty two} | extension | 42
"""


def found(text):
    return [(e.kind, e.value, text[e.start : e.end]) for e in ENGLISH.analyze(text).entities]


@pytest.mark.parametrize("line", ENTITIES.strip().splitlines())
def test_an_entity_has_its_span_and_canonical_value(line):
    marked, kind, value = line.split(" | ")
    span = marked[marked.index("{") + 1 : marked.index("}")]
    assert found(marked.replace("{", "").replace("}", "")) == [(kind, value, span)]


@pytest.mark.parametrize(
    "text",
    [
        "oh, I see",
        "may I come in",
        "you may first ask",
        "hold on a second",
        "the second one",
        "no one came",
        "one moment",
        "on the 3rd floor",
        "a euro account",
        "a charge at shop dot com",
        "my 401k and W2",
    ],
)
def test_ordinary_words_are_not_entities(text):
    assert found(text) == []


def test_a_currency_sign_belongs_to_the_amount_after_it():
    assert found("20 $30 vouchers") == [("number", "20", "20"), ("money", "30 USD", "$30")]


def spelled(number):
    small = "one two three four five six seven eight nine ten eleven twelve thirteen fourteen"
    small = ["", *f"{small} fifteen sixteen seventeen eighteen nineteen".split()]
    tens = ["", "", "twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"]
    for size, name in (
        (10**9, "billion"),
        (10**6, "million"),
        (1000, "thousand"),
        (100, "hundred"),
    ):
        if number >= size:
            return f"{spelled(number // size)} {name} {spelled(number % size)}"
    return small[number] if number < 20 else f"{tens[number // 10]} {small[number % 10]}"


def test_spoken_and_written_numbers_have_the_same_value():
    chance = random.Random(0)
    large = [chance.randrange(1, 10 ** chance.randrange(3, 13)) for _ in range(1_000)]
    for number in (*range(1, 1_200), *large):
        for text in (spelled(number), f"{number:,}"):
            assert ENGLISH.reduce(text).normalized == f"<number:{number}>"
