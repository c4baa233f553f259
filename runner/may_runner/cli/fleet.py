"""`fleet` and `fleet sync`."""

import asyncio
import secrets
import sys

from may_runner import templates
from may_runner.cli.calls import with_edge
from may_runner.cli.output import print_json
from may_runner.errors import MayError
from may_runner.fleet import cards, sharing
from may_runner.home import Home, command, home_root
from may_runner.logs import printable
from may_schema import limits
from may_schema.actions import Proposal, Proposed

_NO_REPOS = 'No repo is opted in. Add to may.toml: [repos.site], and below it path = "its folder".'


def show(as_json: bool) -> None:
    fleet = asyncio.run(cards.survey(Home(home_root())))
    if as_json:
        return print_json(fleet.model_dump(mode="json"))
    return print(
        printable("\n\n".join(templates.render("team/repo.txt", card=card) for card in fleet.repos))
        or _NO_REPOS
    )


def sync() -> None:
    home, proposals, has_failed = Home(home_root()), [], False
    if not home.repos:
        raise MayError(_NO_REPOS)
    if not (files := sharing.shared_files(home)):
        raise MayError(
            f"You have no agents of your own to share. Make one with `{command('agent new NAME')}`."
        )
    for name in home.repos:
        try:
            effect = sharing.prepare(home, name, files)
        except MayError as error:
            print(printable(f"{name}: {error}"), file=sys.stderr)
            has_failed = True
            continue
        print(printable(f"{name}: {'differs' if effect else 'up to date'}"))
        proposals += [Proposal(effect=effect, tier="approve")] if effect else []
    for start in range(0, len(proposals), limits.ACTIONS_PER_CARD):
        card = Proposed(
            key=secrets.token_hex(8),
            actions=proposals[start : start + limits.ACTIONS_PER_CARD],
            untrusted=False,
        )
        with_edge(lambda edge, card=card: edge.tell("/api/runner/actions", card))  # type: ignore[misc]
        print("The changes wait for your approval in the app.")
    if has_failed:
        sys.exit(1)
