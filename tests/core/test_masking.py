import re
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sayso_core.masking import TAGS, mask

MASKED = [
    # Numbers
    ("ring me on (415) 555-0134 tonight", "ring me on [phone] tonight"),
    ("it's +1 415.555.0134", "it's [phone]"),
    ("my mobile is four one five, uh, five five five oh one double two", "my mobile is [phone]"),
    ("card 4111 1111 1111 1111 was refused", "card [number] was refused"),
    ("order AB123456 is late", "order AB[number] is late"),
    ("the code was 7 - 3 - 0 - 9", "the code was [number]"),
    ("the code was 7, um, 3, zero nine", "the code was [number]"),
    ("pin 12\u200b34", "pin [number]"),
    ("رقمي ٤٥٦٧٨", "رقمي [number]"),
    ("卡号是四五六七", "卡号是[number]"),
    ("four one five, uh, double five oh", "[number]"),
    ("it ends in triple seven two", "it ends in [number]"),
    ("since nineteen eighty four", "since [number]"),
    ("back in two thousand and six", "back in [number]"),
    ("die Nummer ist null acht eins fünf", "die Nummer ist [number]"),
    ("es cuatro cinco treinta y dos", "es [number]"),
    # Email addresses
    ("write to jo.li+bills@mail.example.com.", "write to [email]."),
    ("it's jo @ example.com", "it's [email]"),
    ("send it to john dot smith at example dot com please", "send it to [email] please"),
    ("my email is jo li eighty two at example dot co dot uk", "my email is [email]"),
    ("use k underscore best at gmail", "use [email]"),
    ("jo(at)example(dot)com", "[email]"),
    ("jo [at] example [dot] com", "[email]"),
    # Dates
    ("march third nineteen eighty", "[date]"),
    ("it was the 21st of June, 1975 I think", "it was the [date] I think"),
    ("that would be may twenty first eighty four", "that would be [date]"),
    ("I gave you 3/4/84 already", "I gave you [date] already"),
    ("flat 2, May 21st 1984", "flat 2, [date]"),
    ("DOB 1984-04-03", "DOB [date]"),
    ("my birthday is on the ninth of october", "my birthday is on the [date]"),
    ("born on 3/4", "born on [date]"),
    ("yes, April 9th", "yes, [date]"),
    ("ich bin am 3. März 1980 geboren", "ich bin am [date] geboren"),
    ("nací el 3 de marzo de 1980", "nací el [date]"),
    # Names
    ("my name is oyelaran vendhan and i need a sim", "my name is [name] and i need a sim"),
    ("My name’s Will Long, about my bill", "My name’s [name], about my bill"),
    ("my name is, uh, anneke van der berg", "my name is, uh, [name]"),
    ("MY NAME IS TOMASZ WRONA", "MY NAME IS [name]"),
    ("my name is John A. Castle", "my name is [name]"),
    ("my name is ana lee reporting a fault", "my name is [name] reporting a fault"),
    ("my name is ana lee castle", "my name is [name]"),
    ("my name is ana like russo", "my name is [name]"),
    ("hello this is grace okafor are you there", "hello this is [name] are you there"),
    ("name: Zed Quill", "name: [name]"),
    ("the name on the account is zed quill", "the name on the account is [name]"),
    ("this is river stone calling about roaming", "this is [name] calling about roaming"),
    ("hi this is oyelaran from flat two", "hi this is [name] from flat two"),
    ("I'm Mrs O'Hara-Finch and I'm cross", "I'm Mrs [name] and I'm cross"),
    ("i'm priya and my line is dead", "i'm [name] and my line is dead"),
    ("i'm mark", "i'm [name]"),
    ("thanks Thessaly", "thanks [name]"),
    ("thank you so much denise", "thank you so much [name]"),
    ("I spoke to Gareth earlier", "I spoke to [name] earlier"),
    ("that's spelled K-O-V-A-C", "that's spelled [name]"),
    ("it's h a double l e t", "it's [name]"),
    ("oyelaran is my name", "[name] is my name"),
    ("mein Name ist Uwe Brandt und ich warte", "mein Name ist [name] und ich warte"),
    ("je m'appelle Maëlle", "je m'appelle [name]"),
    ("tell sandra about the refund", "tell [name] about the refund"),
    ("I want Gareth Vendhan to ring back", "I want [name] to ring back"),
    ("send fifty to priya today", "send fifty to [name] today"),
    # Bare answers
    ("sandra okafor", "[name]"),
    ("yes it's mark brown", "yes it's [name]"),
    ("Helen Voss, 555-0142", "[name], [phone]"),
    ("27 Old Quarry Road, ZZ9 4QT", "[number] [name] Road, [number]"),
    ("forty two larch avenue", "[number] [name] avenue"),
]

READABLE = [
    "",
    "this is ridiculous",
    "This is Ridiculous",
    "THIS IS OUTRAGEOUS",
    "this is my third time calling",
    "I'm calling about my bill",
    "I'm locked out",
    "i'm overdrawn",
    "i'm tring to pay",
    "I I I don't know",
    "my name is spelled wrong on the bill",
    "I need to change my name",
    "change my name please",
    "my last name differs from the passport",
    "thanks anyway",
    "no thanks, that'll do",
    "Thanks. Will you text me?",
    "Thanks. Roaming is next",
    "did I miss something",
    "bill",
    "the 100 meg plan",
    "bill please",
    "two or three days",
    "it takes 10-15 minutes",
    "come at ten thirty am or 11:45",
    "$50",
    "you took £49.99 and then 12.50 euros",
    "two hundred and fifty dollars",
    "a thousand times",
    "oh oh oh oh",
    "amount due 100",
    "the bill of March 3rd is wrong",
    "may I pay in two parts",
    "look at my account dot",
    "I bought it at example.com",
    "it is a 5 minute drive",
    "a table at Cafe Julia",
    "a flight to San Jose",
    "a room at the Hyatt in Davis",
    "the branch on Murray Street",
    "ella no puede pagar",
    "was läuft im Kino",
    "Passwort vergessen",
]

DIGIT_WORDS = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]
WORDS = sorted({word for pair in MASKED for text in pair for word in text.split()})
GAPS = [" ", " ", " ", " ", ", ", ". ", "-", "", "\n"]

# Shuffled pieces of the cases above set the rules off far more often than random text does.
jumbles = st.lists(st.tuples(st.sampled_from(WORDS), st.sampled_from(GAPS)), max_size=12).map(
    lambda pairs: "".join(word + gap for word, gap in pairs)
)
texts = jumbles | st.text()
quick = settings(max_examples=400, derandomize=True, deadline=None)


@pytest.mark.parametrize(("text", "expected"), MASKED)
def test_personal_details_become_tags(text, expected):
    assert mask(text) == expected


@pytest.mark.parametrize("text", READABLE)
def test_ordinary_text_stays_as_it_is(text):
    assert mask(text) == text


@quick
@given(texts, st.text(st.characters(categories=["Nd"]), min_size=4, max_size=20), texts)
def test_no_run_of_four_digits_survives(before, digits, after):
    assert not re.search(r"\d{4}", mask(before + digits + after))


@quick
@given(
    jumbles,
    st.lists(st.sampled_from([*DIGIT_WORDS, *"0123456789"]), min_size=4, max_size=16),
    st.sampled_from([" ", "-", ".", ", ", " uh "]),
)
def test_no_run_of_four_spoken_or_grouped_digits_survives(before, digits, gap):
    digit = rf"\b(?:\d|{'|'.join(DIGIT_WORDS)})\b"
    masked = mask(f"{before} {gap.join(digits)}")
    assert not re.search(re.escape(gap).join([digit] * 4), masked)


@quick
@given(texts)
def test_masking_twice_changes_nothing(text):
    assert mask(mask(text)) == mask(text)


@quick
@given(texts)
def test_what_is_not_a_tag_comes_from_the_text_in_order(text):
    rest = iter(text)
    kept = re.sub("|".join(map(re.escape, TAGS)) + r"|\s", "", mask(text))
    assert all(character in rest for character in kept)


@pytest.mark.parametrize("piece", ["a", "a.", "1 ", "one ", "my name ", "x at ", "a@", "may 1 "])
def test_the_end_of_a_long_repetitive_text_is_masked(piece):
    text = piece * (20_000 // len(piece)) + "; my name is Zed Quill"
    assert mask(text).endswith("; my name is [name]")


def test_importing_does_not_load_the_dictionary():
    script = "import sys, sayso_core.masking; sys.exit('spellchecker' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("my name is [noise] Zbigniew Kowalczyk", "my name is [name]"),
        ("my name is <unk> zbigniew", "my name is [name]"),
        ("my pin is one two (inaudible) three four", "my pin is [number]"),
        ("jo dot li [background noise] [cough] at example dot com", "[email]"),
        ("my bill [noise] is wrong (again)", "my bill [noise] is wrong (again)"),
    ],
)
def test_a_transcribers_note_does_not_hide_a_detail(text, masked):
    assert mask(text) == masked
