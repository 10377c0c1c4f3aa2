import gzip

import pytest

from sayso_core.errors import InvalidInputError

TEXTS = ["hi, my card is lost", "NA", "what does the café charge?"]
ROWS = '"hi, my card is lost",card\nNA,other\nwhat does the café charge?,fees\n'
SAVED = "text,label\n" + ROWS
BARE = "hi, my card is lost{0}card\nNA{0}other\nwhat does the café charge?{0}fees\n"
SPACED = 'text, label\n"hi, my card is lost", card\nNA, other\nwhat does the café charge?, fees'


@pytest.mark.parametrize("name", ["calls.csv", "calls.TXT", "calls", "calls.xlsx", "calls.json"])
@pytest.mark.parametrize(
    "content",
    [
        SAVED,
        SAVED.replace("\n", "\r\n"),
        SAVED.replace("\n", "\r"),
        SAVED.replace("\n", ",,\n"),
        SPACED,
        " Text , LABEL\n" + ROWS,
        "text;label\n" + BARE.format(";"),
        "text\tlabel\n" + BARE.format("\t"),
        "text|label\n" + BARE.format("|"),
        "sep=^\ntext^label\n" + BARE.format("^"),
        "Calls, by week\nChannel,Phone\n\n" + SAVED,
        *(SAVED.encode(code) for code in ["utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252"]),
        gzip.compress(SAVED.encode(), mtime=0),
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(read, content, name):
    result = read(content, name)
    assert result.texts == TEXTS
    assert [u.labels for u in result.utterances] == [("card",), ("other",), ("fees",)]
    assert len(result.layout.columns) == 1


@pytest.mark.parametrize(
    "header", ["", "text\n", "Customer Message\n", "they_said\n", "Week 3\n\nutterance\n"]
)
@pytest.mark.parametrize("name", ["calls.csv", "calls.txt", "calls"])
@pytest.mark.parametrize(
    "texts",
    [
        ["hi, my card is lost", "yes, please", "no, thanks"],
        ["hello, quick question", "my card", "is it here"],
        ["send 1,200 now", "is it 2,500 or more", "pay 10,000"],
        ["one; two", "three; four"],
        ["hello", "message", "question", "NA", "null", "None"],
        ['"free" is not free', 'a 5" screen', "it's,odd"],
        ["[noise] hello", "{F uh} my card"],
        ["one\x0ctwo\u2028three"],
    ],
)
def test_one_column_keeps_its_sentences_whole(read, texts, name, header):
    assert read(header + "\n".join(texts), name).texts == texts


def test_one_column_of_csv_may_be_quoted_in_part(read):
    result = read('text\n"hi, there"\nyes, please\n"two\n\nlines, ""quoted"""\nbye')
    assert result.texts == ["hi, there", "yes, please", 'two\n\nlines, "quoted"', "bye"]
    assert [u.row for u in result.utterances] == [2, 3, 4, 5]


def test_quotes_in_plain_lines_are_text(read):
    assert read('"hello\nworld"\n', "calls.txt").texts == ['"hello', 'world"']


def test_tsv_written_without_quoting_keeps_its_quotes(read):
    texts = ['"free" is not free', '"hello', "bye"]
    assert read("text\tlabel\n" + "".join(f"{t}\tx\n" for t in texts)).texts == texts


@pytest.mark.parametrize("title", ["", "Week 3\n\n", "# exported\n"])
def test_columns_without_a_header_are_named_by_place(read, title):
    result = read(title + "7,my card is lost,card\n8,call,phone\n9,where is my refund,message\n")
    assert result.texts == ["my card is lost", "call", "where is my refund"]
    assert result.utterances[0].columns == {"column_1": "7", "column_3": "card"}


def test_an_unnamed_index_column_is_kept(read):
    result = read(",text\n0,hello\n1,my card\n")
    assert result.texts == ["hello", "my card"]
    assert result.utterances[1].columns == {"column_1": "1"}


def test_unusual_names_over_figures_are_a_header(read):
    result = read("When,Why did you get in touch today?\n2024-01-02,my card was stolen\n")
    assert result.texts == ["my card was stolen"]


def test_a_doubtful_first_row_is_settled_by_the_user(read):
    content = "foo,bar\nmy card is lost,card\nwhere is my money,refund\n"
    with pytest.raises(
        InvalidInputError, match=r"Row 1 could be a header.*--header or --no-header"
    ):
        read(content)
    assert read(content, header=True).texts == ["my card is lost", "where is my money"]
    assert read(content, header=False).texts[0] == "foo"


def test_the_word_text_below_the_first_line_is_settled_by_the_user(read):
    with pytest.raises(InvalidInputError, match="Row 2"):
        read("Week 3\ntext\nmy card\n")
    assert read("Week 3\ntext\nmy card\n", header=True).texts == ["my card"]
    assert len(read("Week 3\ntext\nmy card\n", header=False).texts) == 3


def test_a_delimiter_can_be_declared_or_ruled_out(read):
    assert read("text~label\nhi~x\n", delimiter="~").texts == ["hi"]
    assert read("yes,please\nno,thanks\n", delimiter="none").texts == ["yes,please", "no,thanks"]


def test_every_row_left_out_is_counted_with_its_reason(read):
    result = read("Week 3\n\ntext,label\nhi,a\n,\n\n,\n ,b\ntext,label\nbye\n")
    assert [(u.row, u.text) for u in result.utterances] == [(4, "hi"), (10, "bye")]
    assert result.skipped == {
        "title above the table": 1,
        "blank": 4,
        "no text": 1,
        "repeat of the header": 1,
    }


@pytest.mark.parametrize("content", ["", "\n\n", "\ufeff", "text,label\n", "utterance\n"])
def test_a_file_without_rows_has_no_utterances(read, content):
    assert read(content).texts == []


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("text,label\nok,a\nhi, there,b\n", "Row 3 has 3 cells"),
        ("text,\nhi, there\nbye,\n", "Row 2 has a value in a column without"),
        ("id,text,label\n1,my\ncard,a\n", "Rows 2 and 3 look like one row"),
        ('text,label\nok,a\n"hi,b\nbye,c\n', "Row 3 opens a double quote"),
        ('text,label\n"a\nb",a\n"hi,b\n"bye",c\n', r"Row 3 \(line 4\) opens"),
        ('text,label\n"hi,a\nmy card,b\nsize 5",c\n', "Row 2 opens a double quote"),
        ('text\nok\n"hi\nbye\n', "Row 3 opens a double quote"),
        ("text,,label\n" + "hi,,a\n" * 600 + "hi,stray,a\n", "Row 602 has a value in a column"),
        ("text\nok\nb\0ad and then some more words\n" + "fine\n" * 50, "Line 3 holds a NUL"),
    ],
)
def test_a_row_that_would_be_misread_is_refused(read, content, message):
    with pytest.raises(InvalidInputError, match=message):
        read(content)


def test_a_letter_with_commas_at_its_line_ends_is_one_cell(read):
    letter = "Hi,\nmy card is lost,\nthanks"
    assert read(f'text,label\n"{letter}",card\n').texts == [letter]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_the_first_accent_may_come_very_late(read, encoding):
    content = "text\n" + ("where is the card that I ordered " * 30 + "\n") * 2000 + "it’s £5\n"
    assert read(content.encode(encoding)).texts[-1] == "it’s £5"


def test_a_declared_encoding_is_used_and_checked(read):
    data = "text\nok\nzażółć\n".encode("cp1250")
    assert read(data, encoding="cp1250").texts == ["ok", "zażółć"]
    with pytest.raises(InvalidInputError, match="Line 3 holds bytes that are not utf-8"):
        read(data, encoding="utf-8")
