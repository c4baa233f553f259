"""However a client writes a mail, the sender's new words come out whole and nobody else's are among them."""

import base64
import html
import quopri
import re
import textwrap
from email.header import Header
from urllib.parse import quote

from hypothesis import given
from hypothesis import strategies as st

from may_runner.mail.reader import read_mail
from properties.budget import examples
from rig.mail import write

SAM = "Sample Sender <sam@example.com>"
HEADER_BLOCK = f"From: {SAM}\nSent: Monday, January 5, 2026 9:00 AM\nTo: May\nSubject: Hi"
INTRODUCTIONS = [
    f"On Mon, Jan 5, 2026 at 9:00 AM {SAM} wrote:",
    "On Mon, Jan 5, 2026 at 9:00 AM Sample Sender <\nsam@example.com> wrote:",
    f"Am 05.01.2026 um 09:00 schrieb {SAM}:",
    f"Le lun. 5 janv. 2026 à 09:00, {SAM} a écrit :",
    f"2026年1月5日(月) 9:00 {SAM}:",
    f"-----Original Message-----\n{HEADER_BLOCK}",
    f"{'_' * 32}\n{HEADER_BLOCK}",
]
FORWARDS = [
    f"---------- Forwarded message ---------\n{HEADER_BLOCK}",
    f"Begin forwarded message:\n\n{HEADER_BLOCK}",
]
TRANSFER_ENCODINGS = {"8bit": bytes, "base64": base64.encodebytes, "quoted-printable": quopri.encodestring}
CHARSETS = ["utf-8", "utf-16", "windows-1252", "iso-8859-15", "koi8-r", "gb18030"]
THEIRS = "THEIRS"

# Near misses for a quote's introduction, and what each encoding has to escape.
WORDS = [
    "On",
    "Monday",
    "From",
    "wrote",
    "2026",
    "9:00",
    "=20",
    "=",
    "<b>",
    "&amp;",
    "*a_b*",
    "--",
    ".",
    "€5",
    "1.",
]


def is_plainly_own(line):
    """After two dashes, "wrote" with a date and a time is how some clients introduce a quote."""
    return line.strip("-= ") and not line.startswith("--")


words = st.sampled_from(WORDS) | st.text(st.characters(categories=["L", "N"]), min_size=1, max_size=8)
lines = st.lists(words, min_size=1, max_size=12).map(" ".join).filter(is_plainly_own)
paragraphs = st.lists(lines, min_size=1, max_size=3)


def marked(text, mark="> "):
    return textwrap.indent(text, mark, lambda _: True)


@st.composite
def replies(draw):
    """The sender's paragraphs, and the text that holds them with someone else's."""
    own, introduction = draw(paragraphs), draw(st.sampled_from(INTRODUCTIONS))
    theirs = "\n".join(f"{THEIRS} {line}" for line in draw(paragraphs))
    history = marked(theirs, draw(st.sampled_from(["> ", ">", ">> ", "> > "])))
    layouts = [
        [*own, introduction, history],
        [*own, introduction, theirs],
        [*own, marked(f"{introduction}\n\n{theirs}")],
        [*own, draw(st.sampled_from(FORWARDS)), theirs],
        [introduction, history, *own],
        [introduction, *(each for paragraph in own for each in (history, paragraph))],
    ]
    return own, "\n\n".join(draw(st.sampled_from(layouts)))


def as_flowed(text):
    """RFC 3676, with quotes and headers left on their own lines."""
    flowed = []
    for line in text.split("\n"):
        is_kept = not line or line[0] == ">" or "@" in line or "---" in line
        flowed.append(line if is_kept else " \n".join(f" {each}" for each in wrapped(line)))
    return "\n".join(flowed)


def wrapped(line):
    pieces = textwrap.wrap(line, 30, break_long_words=False, break_on_hyphens=False)
    return [line] if "--" in pieces else pieces  # That one would be a signature's mark.


def as_html(text):
    blocks = []
    for block in text.split("\n\n"):
        tag = "blockquote" if block[0] == ">" else "p"
        inside = "<br>".join(html.escape(line.lstrip("> ")) for line in block.split("\n"))
        blocks.append(f"<{tag}>{inside}</{tag}>")
    return "".join(blocks)


FORMS = {"text/plain": str, "text/plain; format=flowed": as_flowed, "text/html": as_html}


def can_hold(charset, text):
    return text.encode(charset, "ignore").decode(charset) == text


@st.composite
def parts(draw, text, form):
    charset = draw(st.sampled_from([each for each in CHARSETS if can_hold(each, text)]))
    encoding = "base64" if charset == "utf-16" else draw(st.sampled_from(list(TRANSFER_ENCODINGS)))
    headers = f"Content-Type: {form}; charset={charset}\nContent-Transfer-Encoding: {encoding}\n\n"
    return headers.encode() + TRANSFER_ENCODINGS[encoding](FORMS[form](text).encode(charset))


def multipart(kind, *children):
    mark = f"--sample-{kind}".encode()
    heading = f"Content-Type: multipart/{kind}; boundary=sample-{kind}\n".encode()
    return b"\n".join([heading, *(each for child in children for each in (mark, child)), mark + b"--"])


@st.composite
def mails(draw, text):
    body = draw(parts(text, draw(st.sampled_from(list(FORMS)))))
    if draw(st.booleans()):
        body = multipart("alternative", body, draw(parts(text, "text/html")))
    if draw(st.booleans()):
        body = multipart(
            "mixed", body, f"Content-Disposition: attachment; filename=a.txt\n\n{THEIRS}".encode()
        )
    return (b"From: owner@shop.example\nSubject: Re: Hi\n" + body).replace(
        b"\n", draw(st.sampled_from([b"\r\n", b"\n"]))
    )


@examples(60)
@given(replies(), st.data())
def test_the_senders_words_survive_any_quoting_and_encoding(reply, data):
    own, text = reply
    reading = read_mail(data.draw(mails(text)))
    assert reading.text == "\n\n".join(own)
    assert (reading.quoted + reading.forwarded).count(THEIRS) == text.count(THEIRS)
    assert reading.problems == []


@examples(30)
@given(lines, st.lists(st.tuples(st.text(min_size=1), st.binary()), max_size=4))
def test_each_attachment_keeps_its_bytes_under_a_safe_name_of_its_own(subject, files):
    attached = [
        b"Content-Disposition: attachment; filename*=utf-8''%b\nContent-Transfer-Encoding: base64\n\n%b"
        % (quote(name, safe="").encode(), base64.encodebytes(data))
        for name, data in files * 2
    ]
    heading = f"Subject: {Header(subject, 'utf-8').encode()}\n".encode()
    reading = read_mail(heading + multipart("mixed", b"\nHello", *attached))
    assert (reading.subject, reading.text) == (subject, "Hello")
    assert [each.data for each in reading.attachments] == [data for _, data in files * 2]
    names = [each.name for each in reading.attachments]
    assert len({name.casefold() for name in names}) == len(names)
    assert all(re.fullmatch(r"[^./\\\0][^/\\\0]*", name) and len(name.encode()) < 256 for name in names)


SECRET = "key" + "0123456789abcdef01234567"
WHOLE = write(
    f"Hello {SECRET}",
    to=f"may+{SECRET}@may.example",
    files={"a.ics": b"a"},
    Date="Mon, 7 Jan 2030 12:00:00 +0000",
    Message_ID="<1@shop.example>",
)
DAMAGE = [
    *(
        b"\n",
        b"\0",
        b"\xff",
        b'"',
        b";",
        b"(",
        b"<",
        b"=?utf-7?q?+2AA-?=",
        b"=?x?b?=?=",
        b"; charset*=x''%ff",
    ),
    *(b"; name*0*=a; name*=b", b"; boundary*=\0''a", b"; format*=idna''%ff", b"; charset=\xff"),
    *(
        b"\nContent-Type: " + kind
        for kind in (b"message/rfc822", b"multipart/mixed", b"text/html", b"text/calendar")
    ),
    *(b"\nContent-Transfer-Encoding: " + each for each in (b"base64", b"uuencode")),
]


@examples(60)
@given(st.data())
def test_a_damaged_mail_is_still_read_and_never_shows_the_secret(data):
    lines = re.sub(rb"=+\d+==", b"sample", WHOLE).split(b"\r\n")
    for _ in range(data.draw(st.integers(1, 4))):
        at = data.draw(st.integers(0, len(lines) - 1))
        kept = data.draw(st.just(lines[at]) | st.integers(0, 40).map(lambda end, at=at: lines[at][:end]))
        lines[at] = kept + data.draw(st.sampled_from(DAMAGE) | st.binary(max_size=5))
    reading = read_mail(b"\r\n".join(lines))
    assert SECRET not in reading.model_dump_json(exclude={"attachments", "enclosed_attachments"})
