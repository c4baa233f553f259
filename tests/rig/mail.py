"""Sample mail to send to May, and what she sends back."""

import email
import email.policy
import email.utils
from dataclasses import dataclass
from email.message import EmailMessage

MAY = "may@may.example"
OWNER = "owner@shop.example"
OWNER_AT_HOME = "sample.owner@home.example"
STAFF = "staff@shop.example"
STRANGER = "customer@elsewhere.example"


def write(text="Hello", *, sender=OWNER, to=MAY, subject="Sample subject", html=None, files=None, **headers):
    """Other headers are given like `In_Reply_To=...`."""
    message = EmailMessage(email.policy.SMTP.clone(max_line_length=900))
    usual = {"Date": email.utils.formatdate(), "Message_ID": email.utils.make_msgid(domain="shop.example")}
    for name, value in {"From": sender, "To": to, "Subject": subject, **usual, **headers}.items():
        message[name.replace("_", "-")] = value
    message.set_content(html or text, subtype="html" if html else "plain")
    for name, data in (files or {}).items():
        message.add_attachment(data, "application", "octet-stream", filename=name)
    return message.as_bytes()


@dataclass
class SentMail:
    message_id: str
    to: str
    reply_to: str | None
    subject: str
    headers: dict
    text: str
    html: str
    attachments: dict
    """Sizes by name."""

    @classmethod
    def from_raw(cls, raw):
        mail = email.message_from_bytes(raw, policy=email.policy.default)
        text, html = (mail.get_body([kind]) for kind in ("plain", "html"))
        return cls(
            mail["message-id"],
            mail["to"],
            mail["reply-to"],
            mail["subject"],
            dict(mail.items()),
            text.get_content(),
            html and html.get_content(),
            {part.get_filename(): len(part.get_payload(decode=True)) for part in mail.iter_attachments()},
        )

    @classmethod
    def from_miniflare(cls, mail):
        (to,) = mail["to"]
        sizes = {each["filename"]: each["size"] for each in mail["attachments"]}
        return cls(
            mail["messageId"],
            to,
            mail.get("replyTo"),
            mail["subject"],
            mail["headers"],
            mail["text"],
            mail["html"],
            sizes,
        )
