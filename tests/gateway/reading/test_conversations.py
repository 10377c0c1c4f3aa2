import pytest

from sayso_core.errors import InvalidInputError

TURNS = ["How can I help?", "My card is lost.", "I will block it.", "Thanks."]


def rows(speakers, header="call_id,speaker,text"):
    """Two calls of four turns, in which the speakers of each alternate."""
    lines = [
        f"c{call},{pair[index % 2]},{text}"
        for call, pair in enumerate([speakers[:2], speakers[-2:]])
        for index, text in enumerate(TURNS)
    ]
    return "\n".join([header, *lines])


def cell(agent, customer, joiner="\n"):
    return joiner.join([agent, customer][index % 2] + text for index, text in enumerate(TURNS))


def test_a_row_for_each_turn_keeps_both_sides_in_order(read):
    result = read(rows(["Agent", "Customer"]))
    assert [(u.conversation, u.position, u.speaker, u.is_customer) for u in result.utterances] == [
        (call, position, "Agent" if position % 2 else "Customer", not position % 2)
        for call in ("c0", "c1")
        for position in (1, 2, 3, 4)
    ]
    layout = result.layout
    assert (layout.speaker_column, layout.conversation_column) == ("speaker", "call_id")


@pytest.mark.parametrize(
    ("speakers", "header"),
    [
        (["assistant", "user"], "conversationId,role,content"),
        (["HUMAN_AGENT", "END_USER"], "session,Participant Type,message"),
        (["Customer Service", "Caller"], "id,who,text"),
        (["Maria", "Customer", "Tom", "Customer"], "chat,author,text"),
        (["Agent", "Ann", "Agent", "Bob"], "chat,author,text"),
        (["outbound", "inbound"], "ticket_id,direction,body"),
    ],
)
def test_the_customer_is_known_by_the_usual_names_or_by_elimination(read, speakers, header):
    result = read(rows(speakers, header))
    assert result.customer_texts == TURNS[1::2] * 2
    assert {u.conversation for u in result.utterances} == {"c0", "c1"}


@pytest.mark.parametrize(
    "content",
    [
        rows(["Speaker 1", "Speaker 2"]),
        'text\n"' + cell("Speaker 1: ", "Speaker 2: ") + '"',
        "text\n" + cell("Speaker 1: ", "Speaker 2: ", " "),
    ],
)
def test_anonymous_speakers_are_listed_until_the_customer_is_declared(read, content):
    with pytest.raises(InvalidInputError, match=r"'Speaker 1', 'Speaker 2'.*--customer"):
        read(content)
    assert set(read(content, customer=["speaker 2"]).customer_texts) == set(TURNS[1::2])
    with pytest.raises(InvalidInputError, match="'Speaker 1', 'Speaker 2'"):
        read(content, customer=["Speaker 3"])


def test_people_who_take_turns_in_a_cell_are_listed(read):
    content = 'text\n"' + cell("Maria: ", "Ann Lee: ") + '"'
    with pytest.raises(InvalidInputError, match="'Maria', 'Ann Lee'"):
        read(content)
    assert read(content, customer=["Ann Lee"]).customer_texts == TURNS[1::2]


@pytest.mark.parametrize("joiner", ["\n", "\r\n", "\n\n", " ", " | "])
@pytest.mark.parametrize(
    ("agent", "customer"),
    [
        ("Agent: ", "Customer: "),
        ("AGENT:", "CALLER:"),
        ("bot: ", "user: "),
        ("[00:01:02] Advisor: ", "[00:01:09] Client: "),
        ("2024-05-01 10:02:11 Agent: ", "2024-05-01 10:02:15 Customer: "),
        ("9:41 AM - Rep: ", "9:42 AM - Visitor: "),
        ("Agent (Maria): ", "Customer [00:12]: "),
        ("Agent Maria: ", "Customer: "),
        ("Virtual Assistant: ", "Customer 1: "),
    ],
)
def test_a_cell_is_split_at_its_speakers(read, agent, customer, joiner):
    result = read(f'id,transcript\n7,"{cell(agent, customer, joiner)}"\n')
    assert result.texts == TURNS
    assert result.customer_texts == TURNS[1::2]
    assert [(u.row, u.position) for u in result.utterances] == [(2, n) for n in (1, 2, 3, 4)]


def test_a_colon_inside_a_turn_does_not_split_it(read):
    said = "I told the agent: no.\nOrder number: 12\nCustomer Number: 5\nNote: by 10:30"
    result = read(f'text\n"Call 7\nAgent: Hello\nCustomer: {said}"\n')
    assert result.texts == ["Call 7", "Hello", said]
    assert result.customer_texts == [said]
    assert read("text\nAgent: Hi. Customer: I told the agent: no").customer_texts == [
        "I told the agent: no"
    ]


def test_an_agent_may_go_by_name_in_a_cell(read):
    assert read('text\n"' + cell("Maria: ", "Customer: ") + '"').customer_texts == TURNS[1::2]


def test_turns_of_a_cell_get_ids_but_not_the_label_of_the_call(read):
    content = "id,text,label\n7,Agent: Hello Customer: My card,card\n8,just my card,card\n"
    result = read(content, id_column="id")
    assert [(u.external_id, u.conversation, u.labels) for u in result.utterances] == [
        ("7#1", "7", None),
        ("7#2", "7", None),
        ("8#1", "8", None),
    ]
    assert result.customer_texts == ["My card", "just my card"]
    declared = read(content, label_column="label")
    assert [u.labels for u in declared.utterances] == [None, ("card",), ("card",)]


def test_blank_lines_part_the_conversations_of_a_text_file(read):
    call = cell("Agent: ", "Customer: ")
    result = read(f"{call}\n\nCall 2\n{call}\n", "calls.txt")
    assert result.customer_texts == TURNS[1::2] * 2
    assert [u.position for u in result.utterances] == [1, 2, 3, 4] * 2
    assert result.skipped == {"blank": 1, "no speaker": 1}


def test_a_blank_conversation_cell_continues_the_one_above(read):
    result = read("call,speaker,text\n1,agent,hi\n,customer,my card\n2,agent,hi\n,customer,bye\n")
    assert [u.conversation for u in result.utterances] == ["1", "1", "2", "2"]


@pytest.mark.parametrize(
    "content",
    [
        "text\nquestion: where is my card\nerror: 404\nnote: call me\nhelp: now\n",
        "text\nagent: please\nagent: now\nmy card\n",
        "text\nI told the agent: no and the customer: yes\nCustomer number: 12\n",
        'text\n"Name: Ann\nSubject: my card\nMessage: it is lost"\n',
        "speaker,text\n" + "".join(f"spk{n % 7},my card\n" for n in range(30)),
        "speaker,text\n" + "".join(f"caller_{n},my card\n" for n in range(30)),
        "call_id,speaker,text\n" + "".join(f"{n // 3},s{n // 3},my card\n" for n in range(30)),
        "author,text\nGuest,hi\nann,hi\nbob,hi\ncy,hi\ndi,hi\n",
        "direction,text\ninbound,my card\noutbound,my bill\ninbound,my card\n",
        "text,label\nput me through,agent\nI am new here,customer\n",
    ],
)
def test_ordinary_utterances_are_not_taken_for_conversations(read, content):
    result = read(content)
    assert result.utterances
    assert all(u.is_customer and u.speaker is u.conversation is None for u in result.utterances)


def test_recognition_can_be_turned_off(read):
    assert len(read(rows(["Agent", "Customer"]), speaker_column="").customer_texts) == 8


def test_a_speaker_who_first_appears_late_is_not_guessed_at(read):
    with pytest.raises(InvalidInputError, match="'agent', 'Ann'"):
        read("speaker,text\n" + "agent,hello\n" * 600 + "Ann,my card\n")


def test_a_file_in_which_no_customer_speaks_is_refused(read):
    with pytest.raises(InvalidInputError, match="'agent', 'bot'"):
        read("speaker,text\nagent,hello\nbot,hello\n")


@pytest.mark.parametrize("said", ["I need a human", "I am a customer", "get me an Agent"])
def test_a_role_word_at_the_end_of_an_unpunctuated_turn_stays_in_it(read, said):
    result = read(f"text\nCustomer: {said} Agent: {said} Customer: bye")
    assert [(u.speaker, u.text) for u in result.utterances] == [
        ("Customer", said),
        ("Agent", said),
        ("Customer", "bye"),
    ]


def test_a_time_that_ends_a_turn_is_not_taken_for_a_timestamp(read):
    assert read("text\nCustomer: make it 7:30 pm Agent: done").texts == ["make it 7:30 pm", "done"]


def test_prefixes_are_found_where_line_breaks_are_missing(read):
    assert read('text\n"Agent: a\nCustomer: b Agent: c\nCustomer: d"').texts == list("abcd")
    assert read("text\n" + cell("Maria: ", "Customer: ", " ")).customer_texts == TURNS[1::2]
