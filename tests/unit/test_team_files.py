import random
import shutil

import pytest

from may_runner.team import roster, when
from rig.team import OVERNIGHT, write

VALUES = {
    "needsspec": "True",
    "ben_verdict": "pass",
    "count": "10",
    "cf_preview": "failure",
    "input": "Fix it",
}


@pytest.mark.parametrize(
    ("text", "holds"),
    [
        *(
            (each, True)
            for each in ("needsSpec == true", "ben_verdict == PASS", "Ben.Verdict = 'Pass'", "needsSpec")
        ),
        *(
            (each, True)
            for each in ("count > 9 && !unset", "cf-preview != success", "'fix' in input", "count == 10.0")
        ),
        *(
            (each, False)
            for each in ("unset == true", "unset == PASS", "unset > 1", "not (count >= 10 or unset)")
        ),
        ("input == 'a && b' || false", False),
    ],
)
def test_conditions(text, holds):
    assert when.holds(text, VALUES) is holds


@pytest.mark.parametrize(
    "text",
    [
        "__import__('os')",
        "true or open('x')",
        "a[0]",
        "a + 1",
        "1 < a < 2",
        "a ==",
        "(" * 140 + "a",
        "a is b",
        "a" * 301,
    ],
)
def test_nothing_else_is_a_condition(text):
    with pytest.raises(ValueError, match=r"Write names|over 300"):
        when.checked(text)


def test_any_text_is_a_condition_or_is_refused_whatever_the_values():
    pieces = [
        *"()!<>=&|'\"\\\0\n.-[]é",
        " a ",
        " count ",
        " in ",
        " not ",
        " or ",
        "1",
        "1e999",
        "nan",
        " == ",
    ]
    generator, accepted = random.Random(1), 0
    for _ in range(5000):
        text = "".join(generator.choices(pieces, k=generator.randint(1, 6)))
        try:
            when.checked(text)
        except ValueError:
            continue
        accepted += 1
        assert when.holds(text, {"a": "sNaN", "count": "1e99999"}) in (True, False)
    assert accepted > 100


def test_all_that_ships_loads_and_starts_only_when_asked(home):
    team = roster.load(home)
    assert team.faults == {} and (len(team.agents), len(team.workflows)) == (7, 5)
    assert {each.listed.starts for each in team.workflows.values()} == {"only when you ask"}
    assert {name for name, each in team.agents.items() if each.skill.outward} == {
        "calendar",
        "marketing",
        "support",
    }


def test_files_as_people_save_them_and_as_the_framework_has_them(home):
    write(home.system, "agents/Atlas/prompt.md", "Watch the boards.")
    write(home.system, "agents/Atlas/config.json", '{"model": "haiku", "board": 42, // sample\n}')
    for name in ("steph", "kai", "bob", "lace", "simon", "ben"):
        write(home.brain, f"agents/{name}/skill.md", "Sample job.")
    write(home.brain, "workflows/overnight-builder/SKILL.md", OVERNIGHT)
    clean = roster.load(home)
    assert clean.agents["atlas"].skill.model == "haiku" and "42" in clean.agents["atlas"].config
    assert "needs `schedule`" in clean.workflows["overnight-builder"].listed.starts

    shutil.rmtree(home.brain / "workflows/overnight-builder")
    typed = "\n" + OVERNIGHT.replace("steps:", "Steps:\n").replace("agent: bob", "Agent: Bob").replace(
        "fix_loop", "Fix-Loop"
    )
    (home.brain / "workflows/Overnight Builder.md").write_bytes(
        typed.replace("\n", "\r\n").encode("utf-8-sig")
    )
    assert roster.load(home).workflows["overnight-builder"].plan == clean.workflows["overnight-builder"].plan


BOMB = "a: &a [x, x, x, x]\n" + "".join(
    f"{b}: &{b} [*{a}, *{a}, *{a}, *{a}]\n" for a, b in zip("abcdefghijk", "bcdefghijkl", strict=True)
)


@pytest.mark.parametrize(
    ("file", "front", "said"),
    [
        ("agents/x/SKILL.md", "name: x\ntools: [memory, bash]", 'line 3: tools: There is no "bash"'),
        (
            "agents/x/SKILL.md",
            "name: x\noutwards: yes",
            'line 3: outwards: That is not a field. Did you mean "outward"?',
        ),
        ("agents/x/SKILL.md", "name: x\nmodel: a\nModel: b", "line 4: model comes twice"),
        ("agents/x/SKILL.md", BOMB, "over 2000 values"),
        ("agents/x/CHARACTER.md", "tone: dry", "SKILL.md, line 1: It is missing"),
        (
            "workflows/x.md",
            "steps:\n  - agent: may\n  - agent: nobody",
            "line 4: agent: There is no working agent",
        ),
        ("workflows/x.md", "steps:\n  - agent: may\n    when: rm(x)", "line 4: when: Write names"),
        ("workflows/x.md", "steps:\n  - {agent: may, if: x}", "line 3: if: That is not a field"),
        ("workflows/x.md", "steps:\n  - {action: fix_loop}", "line 3: steps: No earlier step"),
        ("workflows/x.md", "steps: [{agent: may}]\nschedule: */5 * * * *", "line 3: That is not YAML"),
        (
            "workflows/x.md",
            "steps: [{agent: may}]\nschedule: '*/5 * * * *'",
            "line 3: schedule: It would fire more often",
        ),
        ("workflows/x.md", "description: None", "line 1: steps"),
    ],
)
def test_a_faulty_file_names_its_line_and_disables_only_itself(home, file, front, said):
    write(home.brain, file, f"---\n{front}\n---\nSample.")
    team = roster.load(home)
    assert said in team.faults["x"] and (len(team.agents), len(team.workflows), len(team.faults)) == (7, 5, 1)
