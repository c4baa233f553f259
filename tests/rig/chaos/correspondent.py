"""The owner of a chaos run, who writes by app and mail, decides on cards, and heeds May's notices."""

from dataclasses import dataclass

import httpx

from rig import mail
from rig.callers import Owner, ok
from rig.support import wait_for

_APP_THREADS = ["chat", "quotes", "staff", "van"]
_MAIL_THREADS = 3
_MAILS_A_DAY = 300


@dataclass(frozen=True)
class Request:
    number: int
    kind: str
    thread: str

    @property
    def text(self):
        return f"{self.kind} #{self.number}"


class Correspondent(Owner):
    def __init__(self, host, relay, smtp, luck):
        super().__init__(host.pair())
        self._host, self._relay, self._smtp, self._luck = host, relay, smtp, luck
        self.sent = []
        self.approved_in_time = set()
        self._mails = 0

    def write(self, kind=None, mail_share=0.25):
        number, luck = len(self.sent) + 1, self._luck
        kind = kind or luck.choices(["question", "report", "mail", "draft"], [80, 7, 8, 5])[0]
        by_mail = luck.random() < mail_share and self._mails < _MAILS_A_DAY
        thread = f"mail-{luck.randrange(_MAIL_THREADS)}" if by_mail else luck.choice(_APP_THREADS)
        self.sent.append(request := Request(number, kind, thread))
        send = self._by_mail(request) if by_mail else self._by_app(request)
        for _ in range(2 if luck.random() < 0.05 else 1):  # As a phone or a mail server does when in doubt.
            wait_for(send)

    def _by_app(self, request):
        def send():
            body = {"content": request.text, "client_id": f"n{request.number}", "thread": request.thread}
            try:
                return ok(self.client.post(f"{self._relay.url}/api/message", json=body))
            except httpx.TransportError:
                return None

        return send

    def _by_mail(self, request):
        self._mails += 1
        root, to = f"<{request.thread}@shop.example>", self.status()["mail"]["private_address"]
        is_first = [each.thread for each in self.sent].count(request.thread) == 1
        raw = mail.write(request.text, to=to, **{"Message_ID" if is_first else "In_Reply_To": root})
        return lambda: self._host.deliver(raw, mail.OWNER, to) == "accepted"

    def attend(self):
        """Returns how many messages, jobs and asks are open."""
        status = self.status()
        if status["queue"]["parked"]:
            self.send("/retry")
        asks = self.asks() if status["needs_you"] else []
        for ask in asks:
            self._decide(ask)
        return max(len(status["receipts"]), len(status["jobs"]), len(asks))

    def _decide(self, ask):
        arrived = {each["subject"] for each in self._smtp.received}
        due = self.orders() - arrived if ask["title"] == "Do it again?" else self.orders()
        ticked = {each["id"]: each["effect"]["subject"] for each in ask["actions"]}
        ticked = {id: subject for id, subject in ticked.items() if subject in due}
        self.approved_in_time |= set(ticked.values()) - arrived
        yes = {"answer": "yes", "actions": [{"id": id} for id in ticked]}
        self.post(f"asks/{ask['id']}", **yes if ticked else {"answer": "no"})

    def orders(self):
        """The subjects of the mails that the customer should get."""
        return {f"Order {each.number}" for each in self.sent if each.kind == "mail"}

    def conversation(self):
        found, more = [], True
        while more:
            page = self.get(f"messages?after={found[-1]['id'] if found else 0}&limit=1000")
            found, more = found + page["messages"], page["more"]
        return found
