import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sayso_core.errors import InvalidInputError
from sayso_core.rules import Grammar, RuleSet
from sayso_reducer.analysis import Analyzer
from sayso_reducer.defaults import default_rules

HEADER = "#ABNF 1.0;\nroot $r;\n"
EXAMPLES = settings(derandomize=True, deadline=None, max_examples=300, database=None)


def compiled(base=None, **sources):
    base = base or RuleSet()
    own = [Grammar(name=name, source=source) for name, source in sources.items()]
    return Analyzer(base.model_copy(update={"grammars": (*base.grammars, *own)}))


def matches(rules, text, base=None):
    entities = compiled(base, own=HEADER + rules).analyze(text).entities
    return [text[entity.start : entity.end] for entity in entities if entity.kind == "own"]


def repeated(inner, bounds):
    least, extra = bounds
    most = "" if extra is None else least + extra
    return f"({inner[0]})<{least}-{most}>", f"(?:{inner[1]}){{{least},{most}}}"


# Each expansion comes with a regular expression for the same one-letter words.
EXPANSIONS = st.recursive(
    st.sampled_from(
        [
            *zip("abc", "abc", strict=True),
            ("$NULL", ""),
            ("$VOID", "x"),
            ("$p", "(?:ab|c)"),
            ("{t}", ""),
        ]
    ),
    lambda inner: (
        st.builds(lambda x, y: (f"{x[0]} {y[0]}", x[1] + y[1]), inner, inner)
        | st.builds(lambda x, y: (f"({x[0]} | {y[0]})", f"(?:{x[1]}|{y[1]})"), inner, inner)
        | inner.map(lambda x: (f"[{x[0]}]", f"(?:{x[1]})?"))
        | st.builds(repeated, inner, st.tuples(st.integers(0, 2), st.none() | st.integers(0, 2)))
    ),
    max_leaves=8,
)


@EXAMPLES
@given(EXPANSIONS, st.text("abc", max_size=7))
def test_matches_are_the_leftmost_longest_that_a_regular_expression_finds(expansion, letters):
    abnf, pattern = expansion
    expected, start = [], 0
    while start < len(letters):
        ends = range(len(letters), start, -1)
        end = next((end for end in ends if re.fullmatch(pattern, letters[start:end])), None)
        if end:
            expected.append(" ".join(letters[start:end]))
        start = end or start + 1
    assert matches(f"$r = {abnf}; $p = a b | c;", " ".join(letters)) == expected


@EXAMPLES
@given(st.lists(st.sampled_from([*'x;=|()[]<>{}"$/!*#-2 ', "$r", "<1->", "$<own>", "/*"])))
def test_any_source_compiles_or_is_refused_with_a_position(pieces):
    try:
        outcome = matches(f"$r = {''.join(pieces)};", "x x 2")
    except InvalidInputError as error:
        outcome = str(error)
    if isinstance(outcome, str):
        assert re.match(r"Grammar 'own', line 3, column \d+: ", outcome)
    else:
        assert all(span in "x x 2" for span in outcome)


def test_every_kind_of_declaration_and_annotation_is_read():
    source = """\ufeff#ABNF 1.0 ISO-8859-1;\r
    language fr-CA; mode voice; tag-format <semantics/1.0>; base <./grammars/>;
    lexicon <a.pls>~<application/pls+xml>; meta 'note' is "it's; fine"; http-equiv "a" is 'b';
    {var n = 0;};
    /** @example très grand */
    public $size = /2.5/ "très   grand"!fr {!{ out = "XL"; }!} // a comment
                 | /.5/ (petit)!fr<1-2 /0.4/> () {out.n = rules.n;};
    private $unused = petit déjeuner;
    """
    entities = compiled(size=source).analyze("Très grand, petit petit déjeuner").entities
    assert [entity.value for entity in entities] == ["XL", "petit petit"]


@pytest.mark.parametrize(
    ("rules", "text", "expected"),
    [
        ("$r = go far<2>;", "go far go far far", ["go far far"]),
        ("$r = red wine | beer;", "red beer", ["beer"]),
        ("$r = open $r close | x;", "open open x close", ["open x close"]),
        ("$r = very $r | good;", "very very good", ["very very good"]),
        ("$r = from $GARBAGE on;", "and from 3 May on we go", ["from 3 May on"]),
        ("$r = x<2-999999999>;", "x y x x x", ["x x x"]),
        ("$r = 北京 | 上海;", "我去上海了", ["上海"]),
        ("$r = $d<3>; $d = 1 | 2;", "121, x 1 2 2 x 1212 x 123", ["121", "1 2 2"]),
        ('$r = zx "-" $<builtin:digits>;', "ZX-12 zx34 zy56", ["ZX-12", "zx34"]),
        ("$r = (a | b)<2> 7;", "AB7 ac7", ["AB7"]),
        ("$r = gate {@start} $<builtin:word> {@end} now;", "gate B now, gate C", ["B"]),
        ("$r = nice | (is | very) nice {@ignore};", "Nice is nice", ["Nice"]),
    ],
)
def test_a_grammar_finds_its_spans(rules, text, expected):
    assert matches(rules, text) == expected


def test_a_grammar_is_normalised_as_the_text_is():
    assert matches("$r = won't start;", "it will, uh, not start", default_rules()) == [
        "will, uh, not start"
    ]


def test_a_project_grammar_builds_on_the_library_and_wins_a_tie():
    analyzer = compiled(
        default_rules(), seat=HEADER + "$r = row $<number#cardinal> | 747 | jumbo {747};"
    )
    assert analyzer.reduce("row twelve, 747, jumbo, 748").normalized == (
        "<seat:row twelve> <seat:747> <seat:747> <number:748>"
    )


def test_a_file_reference_resolves_to_the_grammar_of_that_name():
    towns = "#ABNF 1.0; root $town; $town = Oslo {OSL}; public $port = Bergen {BGO};"
    analyzer = compiled(towns=towns, trip=HEADER + "$r = $<./towns.gram> to $<towns#port>;")
    assert analyzer.reduce("Oslo to Bergen").normalized == "<trip:OSL BGO>"
    with pytest.raises(InvalidInputError, match=r"\$town is private"):
        compiled(towns=towns, trip=HEADER + "$r = $<towns#town>;")


def test_a_grammar_may_list_thousands_of_phrases():
    phrases = " | ".join(f"port town{number}x" for number in range(5_000))
    assert matches(f"$r = {phrases};", "port town5000x or Port Town4999x") == ["Port Town4999x"]


@pytest.mark.parametrize(
    ("source", "line", "column", "problem"),
    [
        ("$r = x;", 1, 1, "the header"),
        ("#ABNF 1.0;\n$r = x;", 1, 1, "nothing can match"),
        ("#ABNF 1.0;\r\nmode loud;", 2, 6, "voice or dtmf"),
        (HEADER + "root $r;", 3, 1, "declared twice"),
        (HEADER + "$s = x;", 2, 6, r"\$r is not defined"),
        (HEADER + "$r = x\n  | $missing;", 4, 5, r"\$missing is not defined"),
        (HEADER + "$r = x;\n$r = y;", 4, 1, "already defined"),
        (HEADER + "$r = x\n$s = y;", 4, 4, "may lack its ';'"),
        (HEADER + "$r = (x;", 3, 8, r"expected '\)'"),
        (HEADER + "$r = x | ;", 3, 10, "expected a word"),
        (HEADER + "$r = x+;", 3, 7, "<1->"),
        (HEADER + '$r = "x;', 3, 6, "closing quote"),
        (HEADER + "$r = x; /* y", 3, 9, "close a comment"),
        (HEADER + "$r = x<3-2>;", 3, 7, "backwards"),
        (HEADER + "$r = x<1000000>;", 3, 7, "cannot fit"),
        (HEADER + "$r = (((x<99>)<99>)<99>)<99>;", 3, 1, "repeats inside repeats"),
        (HEADER + "$r = " + "(" * 5_000, 3, 56, "nested over 50"),
        (HEADER + "$r = $r x | x;", 3, 6, "left-recursive"),
        (HEADER + "$r = [x] $s;\n$s = $e $r;\n$e = $NULL;", 4, 9, "left-recursive"),
        (HEADER + "$r = $<https://example.org/a.gram#b>;", 3, 6, "fetches nothing"),
    ],
    ids=lambda value: str(value)[-24:],
)
def test_a_bad_grammar_gets_its_line_and_column(source, line, column, problem):
    where = f"Grammar 'own', line {line}, column {column}: "
    with pytest.raises(InvalidInputError, match=f"{where}.*{problem}"):
        compiled(own=source)


def test_a_long_chain_of_rules_is_refused():
    chain = "".join(f"$r{n} = $r{n + 1};" for n in range(3_000))
    with pytest.raises(InvalidInputError, match="nested over 100 deep"):
        matches(f"$r = $r0; {chain} $r3000 = x;", "x")


def test_a_grammar_with_exponentially_many_parses_is_named():
    with pytest.raises(InvalidInputError, match=r"'own' can match .* too many ways"):
        matches("$r = x $r y | x $r z | w;", "x " * 60)
