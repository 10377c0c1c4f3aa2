import pytest

from sayso_core.errors import InvalidInputError
from sayso_reducer.analysis import Analyzer
from sayso_reducer.defaults import default_rules
from sayso_reducer.languages import LANGUAGES

ENGLISH = Analyzer(default_rules())

CLONES = """
post two hundred leaflets | post 200 leaflets
the fee came to £12 | the fee came to twelve pounds
erm, the parcel is, uh, late | the parcel is late
[coughing] renew my permit (inaudible) | renew my permit
we’ve moved house | we have moved house
I'm gonna travel | I am going to travel
the lift doesn't work | the lift is not working
why isn't the lift working | why is the lift not working
where is the nearest A.T.M.? | where is the nearest automated teller machine
what is your I B A N | what is your IBAN
ring 020 7946 0958 | ring six five zero five five five oh one nine nine
book it for the ninth of May | book it for 2031-01-02
wake me at 6:15 | wake me at seven o'clock
one ticket to Oslo | 4 tickets to Oslo
what is the expiry date of my permit | what is my permit expiry date
I need to see parcel tracking history | I need see history of the parcel tracking
fly to Oslo from Rome | fly from Rome to Oslo
switch the alerts off | switch off the alerts
yesterday I lost my keys | I have lost my keys yesterday
my parcel is late, why? | why is my parcel late
Hello, could you please renew my permits | I'd like to renew the permit
checking my voicemail | check voicemail
cancelling my bookings | cancel the booking
it was canceled | it has been cancelled
list your policies | list your policy
ＲＥＮＥＷ my per\u00admit | renew my permit
👍🏽 | 👍
"""

NOT_CLONES = """
I received the code | I never received the code
a room with breakfast | a room without breakfast
there is a signal | there is no signal
I am able to sign in | I am unable to sign in
I can sign in | I want to sign in
I cannot pay | I did not pay
I want to renew | I do not want to renew
the phone works but the modem does not | the modem works but the phone does not
tea instead of coffee | coffee instead of tea
fly from Oslo to Rome | fly from Rome to Oslo
a parcel to Ann | a parcel from Ann
swap $20 for €20 | swap €20 for $20
change 20 dollars into yen | change 20 yen into dollars
turn the heating up | turn the heating down
sign me in | sign me out
call before noon | call after noon
orders over $30 | orders under $30
where do I pay | how do I pay
who signed | what signed
how much is it | how long is it
is the shop open | the shop is open
do I have a voucher | can I have a voucher
did I pay | should I pay
what do I do | what is it
what is my name | what is your name
what is a tariff | what is my tariff
Ann paid Bob | Bob paid Ann
I called the landlord | the landlord called me
I called the landlord | the landlord called
I owe you | you owe me
I am charged monthly | I charged monthly
order a check | check an order
cancel my trip | I cancelled my trip
I have vouchers | I need vouchers
I want a plumber | I need a plumber
I like the blue one | I would like the blue one
number of cards | card number
deposit checking | deposit check
change my booking | change my book
any news | any new
see my activity | see my activation
call my accountant | call my account
the organ | the organization
I need a will | I need it
can I pay a fee | will I pay a fee
the first flight | the second flight
wait a second | wait a minute
you may go | you go
I need a new one | I need a new 2
send my W2 | send my W4
my balance is -20 | my balance is 20
a fee of 5% | a fee of 5
what is 6 + 3 | what is 6 * 3
I use C++ | I use C#
close [savings] | close [checking]
press <enter> | press <delete>
my plan (cancelled) | my plan
go to the ER | go to the
uh huh | nuh uh
hmm | uh
? | !
:) | :(
great 😀 | great 😡
hi | hey please
"""


def pairs(table):
    return [tuple(line.split(" | ")) for line in table.strip().splitlines()]


@pytest.mark.parametrize(("first", "second"), pairs(CLONES))
def test_variants_of_one_utterance_are_clones(first, second):
    assert ENGLISH.reduce(first).family == ENGLISH.reduce(second).family


@pytest.mark.parametrize(("first", "second"), pairs(NOT_CLONES))
def test_different_meanings_are_not_clones(first, second):
    assert ENGLISH.reduce(first).family != ENGLISH.reduce(second).family


@pytest.mark.parametrize(
    ("word_order", "families"), [("strict", 3), ("flexible", 2), ("ignored", 1)]
)
def test_word_order_is_a_setting(word_order, families):
    analyzer = Analyzer(default_rules().model_copy(update={"word_order": word_order}))
    texts = ["fly from Oslo to Rome", "fly to Rome from Oslo", "fly from Rome to Oslo"]
    assert len({analyzer.reduce(text).family for text in texts}) == families


def test_terms_are_ordered_stems_and_placeholders_without_noise():
    terms = ENGLISH.reduce("Um, the copies of my statements cost $4").terms
    assert terms == ("copi", "statement", "cost", "<money>")


def test_a_phrase_among_single_words_is_refused():
    with pytest.raises(InvalidInputError, match=r"'you know'.*paraphrases"):
        Analyzer(default_rules().model_copy(update={"noise_words": ("you know",)}))


@pytest.mark.parametrize("language", sorted(LANGUAGES))
def test_every_language_drops_markup_and_finds_written_entities(language):
    reduced = Analyzer(default_rules(language)).reduce("[noise] xq 42 zed@example.org 2030-05-06")
    assert reduced.generalized == "xq <number> <email> <date>"


@pytest.mark.parametrize(
    ("language", "first", "second", "same"),
    [
        ("de-AT", "äh bitte meine Karten sperren", "die Karte sperren", True),
        ("de", "von Wien nach Graz", "nach Graz von Wien", True),
        ("de", "von Wien nach Graz", "von Graz nach Wien", False),
        ("de", "Licht ein", "Licht", False),
        ("de", "um acht", "acht", False),
        ("es", "bloquear mis tarjetas por favor", "bloquear la tarjeta", True),
        ("es", "funciona", "no funciona", False),
        ("fr", "l’adresse", "mon adresse", True),
        ("fr", "j'ai payé", "je n'ai pas payé", False),
        ("ru", "заблокировать карту", "заблокировать карты", True),
        ("tr", "KAPALI", "kapalı", True),
        ("hi", "कम", "काम", False),
        ("zh_CN", "从北京到上海", "从上海到北京", False),
        ("zh", "转账100元", "转账２５元", True),
    ],
)
def test_the_language_picks_the_stemmer_and_rules(language, first, second, same):
    analyzer = Analyzer(default_rules(language))
    assert (analyzer.reduce(first).family == analyzer.reduce(second).family) == same


@pytest.mark.parametrize(
    ("language", "text", "terms"),
    [
        ("zh", "查余额", ("查", "查余", "余", "余额", "额")),
        ("ja", "カード", ("カー", "ード")),
        ("ko", "카드를", ("카드", "드를")),
        ("th", "บัตร", ("บัต", "ตร")),
    ],
)
def test_scripts_without_spaces_give_pairs_of_characters(language, text, terms):
    assert Analyzer(default_rules(language)).reduce(text).terms == terms


@pytest.mark.parametrize("code", ["xx", "english", "", "en/../de"])
def test_an_unknown_language_is_refused(code):
    with pytest.raises(InvalidInputError, match="not a known language code"):
        default_rules(code)
