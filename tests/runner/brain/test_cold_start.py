import json
import os
import shutil
import time
from types import SimpleNamespace

import pytest

from may_runner.base import listing, texts
from may_runner.brain import boot, cold_start, health, notes, store, sync
from may_runner.brain.baseline import Baseline
from may_runner.brain.scribe import Scribe
from may_runner.home.folder import Home
from may_runner.home.git import Git
from may_runner.ops.setup.interview import interview


def parts(brain):
    return {part.name: part.text for part in cold_start.start(brain.home).parts}


@pytest.fixture
def clones(new_brain, tmp_path):
    one, two = (new_brain(name, memory={"push": True}) for name in ("one", "two"))
    one.git("clone", "--quiet", "--bare", ".", tmp_path / "remote.git")
    one.git("remote", "add", "origin", tmp_path / "remote.git")
    shutil.rmtree(two.path)
    one.git("clone", "--quiet", tmp_path / "remote.git", two.path)
    return one, two


def test_two_clones_merge_cleanly(clones):
    for number, brain in enumerate(clones):
        brain.remember(f"Fact {number}.")
        brain.decide(f"Rule {number}.")
        for text in (f"Idea {number}.", "The same idea."):
            brain.change(
                text, lambda draft, _, brain=brain, text=text: notes.add(brain.home, draft, "idea", text)
            )
    for brain in (*clones, clones[0]):
        assert sync.sync(brain.home, push=True) is None
    one, two = map(parts, clones)
    assert one == two and all(each in str(one) for each in ("Fact 0", "Fact 1", "D1: ", "D1b: "))
    assert len([*clones[0].path.glob("notes/*")]) == 3


def test_nothing_is_pushed_until_the_owner_has_chosen_to(new_brain, tmp_path):
    adopted = new_brain("adopted")
    adopted.git("clone", "--quiet", "--bare", ".", remote := tmp_path / "remote.git")
    adopted.git("remote", "add", "origin", remote)
    before = adopted.git("ls-remote", "origin")
    adopted.remember("A private fact.")
    assert sync.sync(adopted.home, push=True) is None and adopted.git("ls-remote", "origin") == before
    assert "push = true" in sync.unchosen_push(adopted.home)

    said = []
    dialog = SimpleNamespace(
        can_ask=True, say=said.append, ask=lambda *_: "", confirm=lambda *_, default: True
    )
    answers = interview(tmp_path / "new", {"paths.brain": str(adopted.path)}, dialog)
    assert "whoever can read it" in said[0]
    adopted.home.save_settings(memory=answers["memory"])
    sync.sync(chosen := Home(adopted.home.root), push=True)
    assert adopted.git("ls-remote", "origin") != before and sync.unchosen_push(chosen) is None


def test_a_conflict_or_a_lost_remote_loses_nothing(clones, tmp_path):
    one, two = clones
    one.by_hand("USER.md", "From one\n")
    two.by_hand("USER.md", "From two\n")
    sync.sync(one.home, push=True)
    (fault,) = cold_start.start(two.home).faults
    assert "both changed USER.md" in fault and two.read("USER.md") == "From two\n"
    assert two.git("show", "origin/main:USER.md") == "From one\n" and two.git("status", "--porcelain") == ""

    shutil.rmtree(tmp_path / "remote.git")
    one.remember("While offline.")
    assert cold_start.catch_up(one.home, push=True) == [] and "While offline" in str(parts(one))


@pytest.mark.parametrize(
    ("claimed", "status"), [("complete", "review"), ("Failed", "failed"), ("?", "review")]
)
def test_a_mission_that_lags_its_result_is_mended_but_never_to_complete(brain, claimed, status):
    spec = '{\n  // "status": "pending" at first\n  "status": "pending", // mine\n  objective: "A tool"\n}'
    brain.by_hand("missions/M-1/mission.json", spec)
    brain.by_hand("missions/M-1/result.md", f"# Result\n## Status: {claimed}")
    brain.by_hand("missions/M-1/needs-sam.md", "A key")
    assert parts(brain)["Missions: open, or lately finished"].startswith(
        f"- M-1 ({status}): A tool See result.md, needs"
    )
    assert brain.read("missions/M-1/mission.json") == spec.replace('"pending", //', f'"{status}", //')


def test_a_mission_that_was_read_long_ago_shows_each_kind_of_change(brain, monkeypatch):
    monkeypatch.setattr(listing, "_COARSEST_CLOCK_SECONDS", 0.05)

    def listed_after(name, text):
        brain.by_hand(f"missions/M-1/{name}", text)
        time.sleep(0.1)
        return parts(brain).get("Missions: open, or lately finished")

    assert listed_after("notes.md", "No mission yet") is None
    assert listed_after("mission.json", '{status: "blocked", objective: "A"}') == "- M-1 (blocked): A"
    assert listed_after("mission.json", '{status: "blocked", objective: "B"}') == "- M-1 (blocked): B"
    assert "See needs-sam.md" in listed_after("needs-sam.md", "A key")
    assert "See result.md, needs-sam.md" in listed_after("result.md", "Stuck")


@pytest.mark.parametrize(
    "look",
    [
        cold_start.start,
        health.problems,
        health.accept_edits,
        lambda home: Baseline(home).keep_sound_changes("Keep"),
    ],
)
def test_many_files_changed_by_hand_do_not_each_start_git(brain, monkeypatch, look):
    names = [f"notes/café {number}.md" for number in range(60)]
    for name in names[:30]:
        brain.by_hand(name, "# Idea\n\nAs it was.\n")
    Baseline(brain.home).keep_sound_changes("Add notes")
    for name in names:
        brain.by_hand(name, "# Idea\n\nAs it is.\n")
    started, start = [], Git.__call__
    monkeypatch.setattr(
        Git, "__call__", lambda *given, **more: started.append(given) or start(*given, **more)
    )
    look(brain.home)
    assert 0 < len(started) < 15


@pytest.mark.parametrize("is_damaged", [False, True])
def test_earlier_texts_are_the_same_whether_read_together_or_alone(brain, is_damaged):
    written = {
        "a b.md": "One\n",
        "é.md": "\ufeffTwo",
        "empty.md": "",
        "same.md": "One\n",
        "lost.md": "Three\n",
    }
    paths = [brain.by_hand(f"notes/{name}", text) for name, text in written.items()]
    Git(brain.path).commit(paths, "Add notes")
    if is_damaged:
        sha = brain.git("rev-parse", "HEAD:notes/lost.md").strip()
        (brain.path / ".git/objects" / sha[:2] / sha[2:]).unlink()
    found = Git(brain.path).texts_at("HEAD", [*paths, brain.by_hand("notes/new.md", "Four")])
    assert list(found.values()) == ["One\n", "Two", "", "One\n", "" if is_damaged else "Three\n", ""]


def test_the_bundle_has_pending_items_health_and_procedures_but_no_commit_message(brain):
    brain.by_hand("sop/publish.md", "THE STEPS")
    (brain.home.state / "pending-brief.md").write_text("PENDING ITEM")
    report = {"last_run": "2030-01-07T07:15:00Z", "overall_status": "red", "context_summary": "A COMMIT"}
    brain.home.sentinel_file.parent.mkdir(parents=True)
    brain.home.sentinel_file.write_text(json.dumps(report | {"apps": [{"name": "Shop", "status": "red"}]}))
    text = cold_start.start(brain.home).text
    assert all(
        each in text for each in ("sop/publish.md", "PENDING ITEM", "Shop red, when last read at 2030")
    )
    assert "THE STEPS" not in text and "A COMMIT" not in text


def test_past_its_budget_the_bundle_points_to_files_and_keeps_the_small_ones_whole(brain):
    whole = parts(brain)
    (brain.home.logs / "decisions.md").write_text("OLDEST\n" + "A decision\n" * 100_000 + "NEWEST")
    brain.by_hand("USER.md", "FIRST\n" + "About the owner\n" * 10_000 + "LAST")
    bundle = cold_start.start(brain.home)
    assert 10_000 < texts.tokens(bundle.text) <= 12_000 and parts(brain)["SOUL.md"] == whole["SOUL.md"]
    assert [each in bundle.text for each in ("OLDEST", "NEWEST", "FIRST", "LAST")] == [
        False,
        True,
        True,
        False,
    ]
    assert f"Older lines are left out. Read or search {brain.home.logs}/decisions.md" in bundle.text
    assert cold_start.describe(brain.home, bundle)["tokens_saved"] > 250_000


def test_files_saved_on_windows_read_the_same(brain):
    brain.decide("No Sundays.", applies_to="bob")
    before = parts(brain)
    for path in brain.path.rglob("*.md"):
        path.write_text(path.read_text(), "utf-8-sig", newline="\r\n")
    assert parts(brain) == before


def test_a_missing_huge_or_foreign_file_is_named_and_the_rest_still_load(brain):
    (brain.path / "USER.md").write_text("Café", "utf-16")
    (brain.path / "DAILY.md").write_bytes(bytes(6_000_000))
    (brain.path / "SOUL.md").unlink()
    brain.by_hand("missions/M-1/mission.json", "[")
    bundle = cold_start.start(brain.home)
    assert [part.name for part in bundle.parts] == ["CLAUDE.md", "MEMORY.md", "PLAYBOOK.md"]
    said = (("SOUL.md", "missing"), ("USER.md", "UTF-8"), ("DAILY.md", "5 MB"), ("mission.json", "JSON"))
    assert all(
        name in fault and cause in fault for (name, cause), fault in zip(said, bundle.faults, strict=True)
    )


def test_a_delta_has_only_what_changed_and_stays_small(brain):
    brain.remember("OLD FACT")
    sha = cold_start.describe(brain.home, boot.load(brain.home))["sha"]
    assert "Nothing has changed" in notes.delta(brain.home, sha)
    brain.remember("NEW FACT")
    brain.by_hand("USER.md", brain.read("USER.md") + "BY HAND\n")
    for number in range(100):
        brain.by_hand(f"notes/{number}.md", "A long note. " * 20)
    delta = notes.delta(brain.home, sha)
    assert "NEW FACT" in delta and "+BY HAND" in delta and "OLD FACT" not in delta
    assert "more files changed" in delta and texts.tokens(delta) < 850
    with pytest.raises(store.Refused, match="no such commit"):
        notes.delta(brain.home, "--output=x")


def test_the_scribe_archives_a_session_before_it_overwrites_it_and_carries_open_goals_over(brain):
    old = "Date: 2026-03-01\n## Current Goals\n- [x] Done one\n- [ ] Open one\n\n## Mine\nOWN WORDS\n"
    (session := brain.home.state / "session.md").write_text(old)
    scribe = Scribe(brain.home)
    scribe.goal("Use ghp_" + "a" * 36)
    scribe.goal_ended("Open one", "done")
    assert "OWN WORDS" in (brain.home.logs / "sessions.md").read_text()
    assert "OWN WORDS" in next(brain.path.glob("notes/*")).read_text()
    assert (
        "- [x] Open one — done" in session.read_text() and "- [ ] Use [a GitHub token]" in session.read_text()
    )
    assert "Done one" not in session.read_text()


def test_a_merge_does_not_revive_a_corrected_fact(clones):
    one, two = clones
    one.remember("The rate is $150.")
    for brain in clones:
        sync.sync(brain.home, push=True)
    one.remember("The rate is $165.", replaces="$150")
    two.remember("The van is red.")
    for brain in clones:
        sync.sync(brain.home, push=True)
    facts = two.read("memory/remembered.md")
    assert (
        facts.count("$150") == facts.count("~~The rate is $150.~~") == 1
        and "van" in facts
        and "$165" in facts
    )


def test_only_memory_is_pushed_and_never_a_loss_or_a_private_branch(clones):
    one, two = clones
    (one.path / "SOUL.md").unlink()
    assert "SOUL.md" in cold_start.catch_up(one.home, push=True)[0]
    two.git("checkout", "--quiet", "-b", "private")
    two.remember("On a branch.")
    one.by_hand("script.sh", "The owner's code")
    one.git("add", "script.sh")
    one.git("commit", "--quiet", "-m", "Mine")
    before = one.git("ls-remote", "origin")
    assert [sync.sync(brain.home, push=True) for brain in clones] == [None, None]
    assert one.git("ls-remote", "origin") == before
    os.utime(one.home.runner_state / "sync-succeeded", (0, 0))
    assert "changes script.sh" in sync.sync(one.home, push=True)
