from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tokenizers import Tokenizer

from sayso_reducer.encoder import DIMENSIONS, Encoder, fetch_model
from sayso_reducer.encoder import built_in as module
from sayso_reducer.encoder.files import ENGLISH, MULTILINGUAL, VOCABULARY

SENTENCES = [
    "I lost my card on the train this morning",
    "my card has gone missing",
    "what time do you open on Saturday?",
    "uh yeah I'd like to pay my bill, it's $42.50",
    "Können Sie mir helfen?",
    "我想查余额",
    "yes",
    "the engineer came on Tuesday and replaced the router but it still drops every evening " * 9,
]

any_text = st.one_of(
    st.text(st.characters(), max_size=40),
    st.lists(st.sampled_from(SENTENCES), max_size=4).map(" ".join),
)


@pytest.fixture(scope="module")
def encoder():
    return Encoder(fetch_model())


def test_vectors_agree_with_the_published_graph(encoder):
    from sayso_reducer.encoder.network import onnxruntime  # Imported with its telemetry off.

    session = onnxruntime.InferenceSession(fetch_model() / ENGLISH.weights)
    tokenizer = Tokenizer.from_file(str(fetch_model() / VOCABULARY))
    tokenizer.no_padding()
    tokenizer.no_truncation()
    cosines = []
    for text, vector in zip(SENTENCES, encoder.encode(SENTENCES), strict=True):
        ids = np.array([tokenizer.encode(text).ids])
        inputs = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
        published = session.run(None, inputs)[0][0].mean(axis=0)
        cosines.append(vector @ published / np.linalg.norm(published))
    # The published graph's coarser quantisation accounts for most of the gap.
    assert min(cosines) > 0.96
    assert np.mean(cosines) > 0.985


def test_a_paraphrase_is_nearer_than_another_request(encoder):
    lost, missing, hours = encoder.encode(SENTENCES[:3])
    assert lost @ missing > lost @ hours + 0.3


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.lists(any_text, min_size=1, max_size=12), st.integers(1, 3), st.integers(1, 600))
def test_a_vector_has_the_same_bits_in_any_batch_on_any_threads(encoder, texts, threads, tokens):
    alone = np.vstack([encoder.encode([text]) for text in texts])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(module, "cpu_threads", lambda: threads)
        patch.setattr(module, "BATCH_TOKENS", tokens)
        assert encoder.encode(texts).tobytes() == alone.tobytes()


def test_threads_can_share_an_encoder(encoder):
    expected = encoder.encode(SENTENCES)
    with ThreadPoolExecutor(4) as pool:
        for vectors in pool.map(encoder.encode, [SENTENCES] * 8):
            np.testing.assert_array_equal(vectors, expected)


@pytest.mark.parametrize("text", ["", " \n", "\0", "\ud83d", "🙂", "[PAD]", "x" * 500, "語" * 600])
def test_any_text_gets_a_unit_vector(encoder, text):
    vectors = encoder.encode([text])
    assert (vectors.shape, vectors.dtype) == ((1, DIMENSIONS), np.float32)
    assert np.linalg.norm(vectors) == pytest.approx(1, abs=1e-6)


def test_no_texts_give_no_rows(encoder):
    assert encoder.encode([]).shape == (0, DIMENSIONS)


def test_a_typed_special_token_is_ordinary_text(encoder):
    np.testing.assert_array_equal(*encoder.encode(["a [SEP] b", "a [ sep ] b"]))


def test_the_end_of_a_long_text_counts_as_much_as_its_start(encoder):
    cards, flights = "my card was stolen " * 500, "book a cheap flight " * 500
    both, start, end = encoder.encode([cards + flights, cards, flights])
    assert start @ end < 0.3
    assert both @ start > 0.6
    assert both @ end > 0.6


def test_the_last_word_of_a_long_text_is_read(encoder):
    first, second = encoder.encode(["please " * 509 + word for word in ("stop", "continue")])
    assert not np.array_equal(first, second)


def test_the_multilingual_model_puts_translations_together_in_any_batch():
    encoder = Encoder(fetch_model(model=MULTILINGUAL), MULTILINGUAL)
    english = ["I lost my card", "Will it rain tomorrow?"]
    others = ["Ich habe meine Karte verloren", "明天会下雨吗？", "語" * 600, "", "\ud83d </s>"]
    vectors = encoder.encode(others)
    cosines = encoder.encode(english) @ vectors[:2].T
    assert cosines.diagonal().min() > 0.9
    assert np.fliplr(cosines).diagonal().max() < 0.3
    assert vectors.tobytes() == b"".join(encoder.encode([text]).tobytes() for text in others)
