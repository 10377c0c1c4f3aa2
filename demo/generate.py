"""Write calls.csv, the demo's synthetic sample, from the phrasings beside this file."""

import csv
import io
import re
import tomllib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path
from random import Random
from typing import Any

FOLDER = Path(__file__).parent
SEED = 1
FIRST_DAY = date(2025, 2, 3)
DAYS = 91
DAILY_CONTACTS = (44, 40, 38, 37, 36, 24, 16)  # Monday to Sunday, before any spike.

UNDER_TWENTY = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen"
)
TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
ORDINALS = {1: "first", 2: "second", 3: "third", 9: "ninth", 12: "twelfth", 23: "twenty third"}


@dataclass(frozen=True)
class Spike:
    """A jump in traffic to `factor` times the usual, which fades over `days`."""

    start: date
    days: int
    factor: float


@dataclass(frozen=True)
class Topic:
    label: str
    weight: float
    phrasings: list[str]
    spike: Spike | None

    def weight_on(self, day: date) -> float:
        if self.spike is None or not 0 <= (age := (day - self.spike.start).days) < self.spike.days:
            return self.weight
        return self.weight * (1 + (self.spike.factor - 1) * (1 - age / self.spike.days))


def read_topics(tables: dict[str, Any]) -> list[Topic]:
    return [
        Topic(
            label,
            table["weight"],
            table["phrasings"].splitlines(),
            Spike(**table["spike"]) if "spike" in table else None,
        )
        for label, table in tables.items()
    ]


REASONS = read_topics(tomllib.loads((FOLDER / "reasons.toml").read_text(encoding="utf-8")))
SPEECH = tomllib.loads((FOLDER / "speech.toml").read_text(encoding="utf-8"))
TOPICS = REASONS + read_topics(SPEECH["other"])


def in_words(number: int) -> str:
    """A number under 200, as it is said."""
    if number < 20:
        return UNDER_TWENTY.split()[number]
    if number >= 100:
        return "a hundred" + (f" and {in_words(number - 100)}" if number > 100 else "")
    return TENS.split()[number // 10 - 2] + (f" {in_words(number % 10)}" if number % 10 else "")


class Customer:
    """One contact's way of talking: transcribed speech on the phone, typing in chat."""

    def __init__(self, random: Random) -> None:
        self.random = random
        self.channel = "phone" if self.chance(0.65) else "chat"
        self.says_numbers = self.channel == "phone" and self.chance(0.65)

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def utter(self, topic: Topic) -> tuple[str, str]:
        """An utterance about `topic`, and its label."""
        text, label = self.phrase(topic), topic.label
        if topic in REASONS:
            second = self.random.choice(REASONS)
            if second != topic and self.chance(0.025):
                text = f"{text} {self.around('links')} {self.phrase(second)}"
                label = f"{label}|{second.label}"
            if self.chance(0.3):
                text = f"{self.around('openers')}, {text}"
            if self.chance(0.12):
                text = f"{text}, {self.around('closers')}"
        text = self.fill(text)
        return self.transcribed(text) if self.channel == "phone" else self.typed(text), label

    def phrase(self, topic: Topic) -> str:
        # Earlier phrasings are the commoner ones, which gives real traffic's exact duplicates.
        weights = [1 / (rank + 4) for rank in range(len(topic.phrasings))]
        return self.random.choices(topic.phrasings, weights)[0]

    def around(self, kind: str) -> str:
        lines: list[str] = SPEECH["around"][kind].splitlines()
        return self.random.choice(lines)

    def pick(self, kind: str) -> str:
        values: list[str] = SPEECH["values"][kind].split()
        return self.random.choice(values)

    def fill(self, text: str) -> str:
        text = re.sub(r"\{(.*?)\}", lambda choice: self.random.choice(choice[1].split("|")), text)
        return re.sub(r"<(\w+)>", lambda slot: self.value(slot[1]), text)

    def value(self, kind: str) -> str:
        between = self.random.randint
        makers: dict[str, Callable[[], str]] = {
            "name": lambda: f"{self.pick('first')} {self.pick('surname')}",
            "email": self.email,
            "phone": lambda: self.digits(f"555-01{between(0, 99):02}"),
            "account": lambda: self.digits(f"{between(1000, 9999)} {between(1000, 9999)}"),
            "order": lambda: f"LW {self.digits(str(between(100_000, 999_999)))}",
            "four": lambda: self.digits(str(between(1000, 9999))),
            "few": lambda: self.number(between(3, 9)),
            "money": lambda: self.money(between(15, 75)),
            "more_money": lambda: self.money(between(85, 190)),
            "street": lambda: f"{self.number(between(2, 99))} {self.fill('<tree> <road>')}",
            "date": self.day,
            "birth": self.birth_date,
        }
        return makers[kind]() if kind in makers else self.pick(kind)

    def number(self, number: int) -> str:
        return in_words(number) if self.says_numbers else str(number)

    def digits(self, written: str) -> str:
        if not self.says_numbers:
            return written
        said = " ".join(in_words(int(digit)) for digit in written if digit.isdigit())
        return said.replace("zero", self.random.choice(["oh", "zero"]))

    def money(self, dollars: int) -> str:
        if self.says_numbers:
            return f"{in_words(dollars)} {self.random.choice(['dollars', 'dollars', 'bucks'])}"
        return f"${dollars}{self.random.choice(['', '', '.50', '.99'])}"

    def email(self) -> str:
        address = self.fill("<first>.<surname>@example.com").lower()
        if self.channel == "chat":
            return address
        return address.replace(".", " dot ").replace("@", " at ")

    def day(self) -> str:
        if self.says_numbers:
            return f"{self.pick('month')} {self.random.choice(list(ORDINALS.values()))}"
        return f"{self.pick('month')} {self.random.randint(1, 28)}"

    def birth_date(self) -> str:
        year = self.random.randint(45, 99)
        if self.says_numbers:
            return f"{self.day()} nineteen {in_words(year)}"
        return f"{self.random.randint(1, 12)}/{self.random.randint(1, 28)}/19{year}"

    def transcribed(self, text: str) -> str:
        words = re.sub(r"[,!]|\.(?!\d)", "", text.lower()).split()
        if len(words) > 3 and self.chance(0.1):
            words = words[: self.random.randint(1, 3)] + words
        if self.chance(0.14):
            words.insert(0, self.random.choice(["uh", "um"]))
        while len(words) > 4 and self.chance(0.22):
            words.insert(self.random.randrange(1, len(words)), self.pick("filler"))
        if self.chance(0.05):
            words.insert(self.random.choice([0, len(words)]), self.pick("markup"))
        return " ".join(words)

    def typed(self, text: str) -> str:
        words = text.split()
        index = self.random.randrange(len(words))
        if (word := words[index]).isalpha() and word.islower() and len(word) > 4:
            at = self.random.randrange(1, len(word) - 1)
            words[index] = word[:at] + word[at + 1 :] if self.chance(0.2) else word
        text = " ".join(words)
        if self.chance(0.3):
            return text.lower().replace("'", "")
        if self.chance(0.03):
            return text.upper()
        if "@" in text or text.endswith("!"):
            return text
        asks = re.match(r"(?:why|how|what|when|where|who|can|could|is|are|do|does|will)\b", text)
        return text[0].upper() + text[1:] + ("?" if asks else self.random.choice(["", "."]))


def contacts(random: Random) -> Iterator[tuple[date, str, str, str]]:
    """Each contact's date, channel, text and label, in order of date."""
    usual = sum(topic.weight for topic in TOPICS)
    for offset in range(DAYS):
        day = FIRST_DAY + timedelta(offset)
        weights = [topic.weight_on(day) for topic in TOPICS]
        count = DAILY_CONTACTS[day.weekday()] * sum(weights) / usual * random.uniform(0.9, 1.25)
        for topic in random.choices(TOPICS, weights, k=round(count)):
            customer = Customer(random)
            yield day, customer.channel, *customer.utter(topic)


def sample() -> str:
    """The text of calls.csv."""
    out = io.StringIO()
    writer = csv.writer(out, lineterminator="\n")
    writer.writerow(["id", "date", "channel", "text", "label"])
    for number, contact in enumerate(contacts(Random(SEED)), start=1):
        writer.writerow([f"c{number:04}", *contact])
    return out.getvalue()


if __name__ == "__main__":
    (FOLDER / "calls.csv").write_text(sample(), encoding="utf-8", newline="")
