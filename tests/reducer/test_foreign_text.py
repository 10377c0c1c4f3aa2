import pytest

from sayso_reducer.encoder.foreign_text import is_foreign
from sayso_reducer.loaded import encoder


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("I lost my card on the train", False),
        ("card lost. balance. reset password. agent", False),
        ("my xfinity docsis ont and the moca rebooted", False),
        ("plz hlp my acount is blokd", False),
        ("4711 0815 $20", False),
        ("Ich möchte meine Rechnung bezahlen", True),
        ("no puedo pagar la factura de este mes", True),
        ("je veux payer ma facture de ce mois", True),
        ("ik wil mijn rekening van deze maand betalen", True),
        ("vorrei pagare la bolletta di questo mese", True),
        ("я хочу оплатить счёт", True),
        ("我想查 iPhone 的账单", True),
    ],
)
def test_only_another_language_is_foreign(text, expected):
    assert is_foreign([text] * 40, encoder().knows) == expected


def test_a_few_words_decide_nothing():
    assert not is_foreign(["Rechnung bezahlen"], encoder().knows)
