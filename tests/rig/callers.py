"""The owner and a runner, as the edge's routes see them."""

import uuid

from may_schema import PROTOCOL
from rig import mail
from rig.support import wait_for


def ok(response):
    assert response.is_success, f"{response.status_code}: {response.text}"
    return response.json() if response.content else None


class Owner:
    def __init__(self, client):
        self.client = client

    def send(self, content, **fields):
        body = {"content": content, "client_id": uuid.uuid4().hex, **fields}
        return ok(self.client.post("/api/message", json=body))["id"]

    def messages(self, kind=None):
        found = ok(self.client.get("/api/messages", params={"after": 0, "limit": 1000}))["messages"]
        return [message for message in found if kind in (None, message["kind"])]

    def texts(self, kind):
        return [message["content"] for message in self.messages(kind)]

    def replies_to(self, message_id):
        return [reply for reply in self.messages("reply") if message_id in reply["answers"]]

    def answer_to(self, message_id, seconds=40):
        (reply,) = wait_for(lambda: self.replies_to(message_id), seconds, every=0.1)
        return reply

    def ask(self, content, **fields):
        return self.answer_to(self.send(content, **fields))

    def notice(self, seconds=40):
        return wait_for(lambda: self.messages("notice"), seconds, every=0.1)[0]

    def status(self):
        return ok(self.client.get("/api/status"))

    def receipt(self, message_id):
        return ok(self.client.get(f"/api/messages/{message_id}"))["receipt"]

    def post(self, path, **body):
        return ok(self.client.post(f"/api/{path}", json=body))

    def get(self, path):
        return ok(self.client.get(f"/api/{path}"))

    def refusal(self, path, **body):
        response = self.client.post(f"/api/{path}", json=body)
        assert response.is_client_error, response.text
        return response.json()["error"]

    def asks(self):
        return ok(self.client.get("/api/asks"))["asks"]

    def tap(self, ask, answer):
        return ok(self.client.post(f"/api/asks/{ask['id']}", json={"answer": answer}))

    def events(self, action):
        return [event for event in ok(self.client.get("/api/events"))["events"] if event["action"] == action]


class HandDrivenRunner:
    def __init__(self, host, home="home-1"):
        self.client = host.runner
        self.home = home
        self.boot = uuid.uuid4().hex

    def hello(self, **fields):
        body = {
            "protocol": PROTOCOL,
            "home": self.home,
            "boot": self.boot,
            "computer": "Sample Mac",
            **fields,
        }
        return self.client.post("/api/runner/hello", json=body)

    def poll(self, wants=("triage", "execution"), holding=(), **fields):
        body = {"boot": self.boot, "wants": wants, "holding": [job["fence"] for job in holding], **fields}
        return self.client.post("/api/runner/poll", json=body)

    def claim(self, **fields):
        return ok(self.poll(**fields))["job"]

    def post(self, job, outcome, **fields):
        body = {"fence": job["fence"], "outcome": {"type": outcome, **fields}}
        return self.client.post("/api/runner/result", json=body)

    def answer(self, job, text="Done.", **fields):
        return self.post(job, "answer", text=text, **fields)

    def hand_off(self, job, **fields):
        handoff = {"text": "On it.", "classification": "COMPLEX_TASK", "instructions": "Write it.", **fields}
        return self.post(job, "handoff", **handoff)

    def change(self, job, key, change, untrusted=False):
        body = {"fence": job["fence"], "key": key, "untrusted": untrusted, "change": change}
        return self.client.post("/api/runner/change", json=body)

    def push_settings(self, **others):
        """Returns May's private address."""
        settings = {
            "address": mail.MAY,
            "owner_addresses": [mail.OWNER, mail.OWNER_AT_HOME],
            "staff": [mail.STAFF],
            "forward": {"billing@may.example": mail.OWNER},
            "app_url": "https://app.may.example",
        }
        ok(self.client.post("/api/preferences", json={"morning_days": []}))
        ok(self.client.post("/api/runner/settings", json={"mail": settings, **others}))
        return ok(self.client.get("/api/status"))["mail"]["private_address"]

    def read_mail(self, text="Hello", **fields):
        """Takes the next mail to be what its headers claim."""
        job = self.claim(wants=["mail", "outside_mail"])
        ok(self.post(job, "mail", **{"standing": job["mail"]["standing"], "text": text, **fields}))
        return job


def ids(job):
    return [message["id"] for message in job["messages"]]
