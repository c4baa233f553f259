"""The model of a chaos run. Each message is a numbered request, and each answer names those it read."""

import collections
import re

from rig.model import fail, hand_off, hang, say, use

CUSTOMER = "customer@elsewhere.example"
_MAILS_PER_TRIAGE = 4
_TO_THE_CUSTOMER = ("mail", "draft")  # The owner approves the first kind, and rejects the second.
_REQUEST = re.compile(r"(question|report|mail|draft) #(\d+)")


def numbers(text):
    return [int(number) for number in re.findall(r"#(\d+)", text)]


class Script:
    def __init__(self, model):
        self.spell = collections.deque()
        """Steps that the next calls get instead."""
        model.triage = lambda call: self._unless_under_a_spell(_triage(call))
        model.execution = lambda call: self._unless_under_a_spell(_execution(call))

    def refuse(self, status):
        """Often enough to outlast the CLI's own retries."""
        self.spell.extend([fail(status, retry_after_ms=10)] * 4)

    def hang(self):
        self.spell.append(hang())

    def _unless_under_a_spell(self, step):
        try:
            return self.spell.popleft()
        except IndexError:
            return step


def _triage(call):
    requests = _requests(call.new_messages)
    kinds = collections.Counter(kind for kind, _ in requests)
    if kinds["report"] or sum(kinds[kind] for kind in _TO_THE_CUSTOMER) > _MAILS_PER_TRIAGE:
        return say("On it.") if call.turn else hand_off()
    return _work(call, requests)


def _execution(call):
    return _work(call, _requests(call.prompt.rpartition("The owner's request:")[2]))


def _requests(prompt):
    return _REQUEST.findall(prompt.rpartition("</message>")[0])


def _work(call, requests):
    """It proposes a mail unless it can see that this has been done, as a sensible model would."""
    proposed = re.findall(r"Order \d+\b", str(call.body["messages"]))
    for kind, number in requests:
        if kind in _TO_THE_CUSTOMER and f"Order {number}" not in proposed:
            return use("propose_action", kind="mail", to=CUSTOMER, subject=f"Order {number}", body="Ready.")
    return say("Answering", *(f" #{number}" for _, number in requests))
