import pytest
from pydantic import ValidationError

from sayso_core.errors import InvalidInputError
from sayso_gateway.imports.reading.options import ImportOptions
from sayso_gateway.imports.reading.utterances import Layout, Utterance


def test_other_columns_are_kept_and_the_id_is_never_guessed(read):
    result = read("id,text,label\n007, my card ,a | b|a\n")
    columns = {"id": "007", "label": "a | b|a"}
    assert result.utterances == [Utterance(2, " my card ", columns, ("a", "b"))]
    assert result.layout == Layout("csv", "text", "label", columns=("id", "label"))


@pytest.mark.parametrize(
    ("content", "column"),
    [
        ("message,text\nthis is a long note,hi\n", "text"),
        ("comment,customerUtterance\nthis is a long note,hi\n", "customerUtterance"),
        ("message_id,body\n17,hi\n", "body"),
        ("id,handler,reason\n1,Mary Jones,my card was stolen\n", "reason"),
        ("id,城市,内容\n1,北京,我的银行卡丢了怎么办\n", "内容"),
    ],
)
def test_the_text_column_is_found_by_name_then_by_content(read, content, column):
    assert read(content).layout.text_column == column


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("id,said,heard\n1,my card is lost,my cart is lost\n", "any of 'said', 'heard'"),
        ("text,Text\nhi,ho\n", r"any of 'text', 'Text \(2\)'"),
        ("input,said\nvoice,my card is lost\n", "any of 'input', 'said'"),
        ("id,speaker\n1,agent\n", "no column"),
    ],
)
def test_an_unclear_text_column_is_asked_for(read, content, message):
    with pytest.raises(InvalidInputError, match=message + ".*--text-column"):
        read(content)


def test_declared_columns_match_ignoring_case_and_space(read):
    options = {"text_column": " HEARD", "label_column": "kind", "id_column": "ref"}
    (utterance,) = read("Ref,said,heard,Kind\nr1,a card,a cart,x\n", **options).utterances
    assert (utterance.text, utterance.labels, utterance.external_id) == ("a cart", ("x",), "r1")


def test_a_missing_column_is_refused_with_the_choices(read):
    with pytest.raises(InvalidInputError, match=r"'kind'. Give --label-column one of 'id', 'text'"):
        read("id,text\n1,hi\n", label_column="kind")


def test_a_declared_id_may_not_be_blank(read):
    with pytest.raises(InvalidInputError, match="Row 3 has no id"):
        read("id,text\n1,hi\n,ho\n", id_column="id")


def test_repeated_names_keep_both_columns(read):
    assert read("text,tag,tag\nhi,a,b\n").utterances[0].columns == {"tag": "a", "tag (2)": "b"}
    with pytest.raises(InvalidInputError, match="--label-column"):
        read("text,label,label\nhi,a,b\n")


def test_a_blank_label_is_unlabelled_unless_declared_to_mean_none(read):
    content = "text,label\nhi,\n"
    assert read(content).utterances[0].labels is None
    assert read(content, blank_label_means_none=True).utterances[0].labels == ()
    assert read("text\nhi\n", blank_label_means_none=True).utterances[0].labels is None


def test_labels_can_be_turned_off(read):
    assert read("text,label\nhi,a\n", label_column="").utterances[0].labels is None


@pytest.mark.parametrize(
    "options", [{"delimiter": ";;"}, {"encoding": "rot13"}, {"encoding": "x"}, {"column": "a"}]
)
def test_unusable_options_are_refused(options):
    with pytest.raises(ValidationError):
        ImportOptions(**options)
