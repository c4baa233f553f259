"""A customer's file: finding it, editing it by hand, merging it and taking changes back."""

import pytest

from may_runner.base.errors import MayError
from may_runner.brain import change_log
from may_runner.brain.customers import books
from may_runner.features.customers import mentions, recording, reports
from may_runner.features.customers.changes import Contact, Merge
from rig.books import ANN, add, issue, pay, record


def edit(home, old, new, file="ann-lee.md"):
    path = home.customers / file
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new, 1))
    return path.read_text().partition(new)[0].count("\n") + 1


def test_a_record_is_found_by_name_address_or_phone_however_written(home):
    add(home, "Zoë O\u2019Brien & Sons Ltd", email="Zoe@Customer.example", phone="+44 20 7946 0123")
    for query in ("zoe obrien and sons", "O'BRIEN", "ZOE@customer.example", "(020) 7946-0123"):
        assert record(home, query).emails == ["zoe@customer.example"]
    add(home, "Pat O'Brien")
    with pytest.raises(books.Unclear, match=r"Pat O'Brien.*Zoë"):
        record(home, "obrien")


def test_a_message_brings_the_records_that_it_names_or_comes_from(home):
    add(home, email=ANN)
    add(home, "Bob Henderson")
    known = books.load(home)
    assert mentions.mentioned(known, "Where are we with the Hendersons?") == ["bob-henderson.md"]
    assert mentions.mentioned(known, "Quote this", f"From: <{ANN}>") == ["ann-lee.md"]
    assert mentions.mentioned(known, "They said yes", earlier="Quote to Ann Lee") == ["ann-lee.md"]
    assert mentions.mentioned(known, "What is the weather?") == []


@pytest.mark.parametrize("site", ["12 Oak Lane", "12a OAK LANE, Springfield", "Unit 4, 12 Oak Lane"])
def test_a_job_that_is_named_by_its_street_brings_its_record(home, site):
    add(home, email=ANN)
    edit(home, "- Kind: customer", f"- Kind: customer\n- Site: {site}")
    known = books.load(home)
    assert mentions.mentioned(known, "oak lane is done, bill the rest") == ["ann-lee.md"]
    assert mentions.mentioned(known, "Elm Lane is done, so cut the oak") == []
    assert mentions.mentioned(known, "Read this", "A stranger asks about Oak Lane") == []


def test_what_the_owner_writes_by_hand_is_read_and_kept(home):
    issue(home)
    edit(home, "- Kind: customer", "* **E-mail:** ann@new.example\nHas a dog.\n\n## Notes\nGate: left | side")
    pay(home, "1", "400")
    assert record(home).emails == ["ann@new.example"]
    assert "Has a dog.\n\n## Notes\nGate: left | side" in (home.customers / "ann-lee.md").read_text()


@pytest.mark.parametrize(
    ("old", "new", "why"),
    [
        ("| 400.00 USD |", "| lots |", "not a number"),
        ("| 400.00 USD |", "| 400.00 EUR |", "is in USD"),
        ("1,400.00 USD", "1,500.00 USD", "come to 1,400.00 USD"),
        ("| invoiced |", "| nearly |", "Stage: Write 'enquiry'"),
        ("| Date | Invoice |", "| Day | Invoice |", "these headings"),
        ("- Kind: customer", "- Email: ann at home", "is not right"),
    ],
)
def test_a_bad_hand_edit_names_its_line_and_disables_only_that_record(home, old, new, why):
    issue(home)
    pay(home, "INV-0001", "400")
    line = edit(home, old, new)

    assert issue(home, customer="Bob").number == "INV-0002"
    with pytest.raises(MayError, match=f"ann-lee.md, line {line}: .*{why}"):
        issue(home)
    assert "1 file that can't be read" in reports.owed_in_a_line(books.load(home), home.now().date())


def test_any_text_stays_in_its_cell(home):
    text = "A | B \\| C\\ # D; E <!-- F"
    issue(home, customer="# Ann | Lee", lines=[f"{text};2;5"])
    assert record(home, "ann lee").lines[0].text == text.replace("<", "&lt;")


def test_undo_takes_back_one_change_and_never_an_invoice(home):
    add(home)
    issue(home)
    pay(home, "INV-0001", "400")
    recording.make(home, Contact(name="Ann", phone="555 0100 200"), "a test")
    _, payment, creation = change_log.history(home)

    change_log.undo(home, payment.id, "a test")
    with pytest.raises(MayError, match="changed since"):
        change_log.undo(home, creation.id, "a test")

    ann = record(home)
    assert (ann.payments, ann.phones, len(ann.invoices)) == ([], ["555 0100 200"], 1)
    with pytest.raises(MayError, match="only be voided or credited"):
        books.change(home, "x", books.Origin("x"), lambda own: own.remove(ann))


def test_twins_are_merged_with_all_that_they_hold(home):
    add(home, email=ANN)
    issue(home, customer="Lee Farms")
    recording.make(home, Merge(twin="Lee Farms", into=ANN), "a test")
    ann = record(home, "Lee Farms")
    assert (ann.name, ann.invoices[0].number, len(books.load(home).records)) == ("Ann Lee", "INV-0001", 1)
