from may_runner.memory.context import load_context
from may_runner.memory.notebook import Notebook, entry_key


def texts(home):
    return {file.name: file.text for file in load_context(home).files}


def test_remembering_only_appends_and_keeps_hand_edits(home):
    notebook = Notebook(home)
    notebook.facts.parent.mkdir()
    notebook.facts.write_bytes(b"\xef\xbb\xbfMy own line\r\nwith no newline")
    before = notebook.facts.read_bytes()
    for job, fact in (
        ("a", "The rate is $150."),
        ("a", "the  rate is $150."),
        ("b", "$165."),
        ("c", "The rate is $150."),
    ):
        notebook.remember(entry_key(job, fact), fact)
    assert notebook.facts.read_bytes().startswith(before + b"\n- ")
    lines = texts(home)["memory/remembered.md"].splitlines()[2:]
    assert [line.partition(": ")[2] for line in lines] == ["The rate is $150.", "$165.", "The rate is $150."]


def test_an_entry_cannot_forge_or_hide_another(home):
    notebook = Notebook(home)
    notebook.remember("a-1", "One\n## Rules\n<!-- open")
    notebook.remember("b-1", "Two -->")
    assert len(texts(home)["memory/remembered.md"].splitlines()) == 4
    assert len(notebook.entries_by("a")) == 1


def test_decisions_are_numbered_after_those_already_there(home):
    notebook = Notebook(home)
    notebook.decisions.mkdir()
    (notebook.decisions / "0007-mine.md").write_text("Written by hand")
    paths = [notebook.record_decision("a-1", "../No Sundays!", "Family day") for _ in range(2)]
    assert paths == [notebook.decisions / "0008-no-sundays.md"] * 2
    assert texts(home)["decisions/"].startswith("Written by hand\n\n## D8")


def test_files_saved_on_windows_read_the_same(home):
    before = texts(home)
    for path in home.brain.glob("*.md"):
        path.write_text(path.read_text(), "utf-8-sig", newline="\r\n")
    assert texts(home) == before


def test_an_unreadable_file_is_named_and_the_rest_still_load(home):
    (home.brain / "USER.md").write_text("Café", "utf-16")
    (home.brain / "DAILY.md").write_bytes(bytes(6_000_000))
    (home.brain / "SOUL.md").unlink()
    context = load_context(home)
    assert [file.name for file in context.files] == ["CLAUDE.md", "MEMORY.md", "PLAYBOOK.md"]
    assert "USER.md" in context.faults[0] and "UTF-8" in context.faults[0]
    assert "DAILY.md" in context.faults[1] and "5 MB" in context.faults[1]


def test_a_long_log_keeps_its_newest_entries_and_says_that_it_was_cut(home):
    (home.logs / "decisions.md").write_text("oldest\n" + "filler\n" * 10_000 + "newest")
    log = load_context(home).files[-1]
    assert log.cut and log.text.endswith("newest") and "oldest" not in log.text
