"""may.toml. Every key has a default, so the file holds only what differs."""

import re
from datetime import time
from typing import Annotated, Literal, Self
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo

from pydantic import AfterValidator, Field, field_validator, model_validator

from may_runner.connectors.settings import ConnectorSettings, safe_for_a_key
from may_runner.hosts import can_carry_a_secret
from may_runner.settings_table import Table
from may_schema import mail_headers, times
from may_schema.actions import Tier
from may_schema.fields import parse_url
from may_schema.preferences import Hours, QuietHours
from may_schema.team import Name, SlackSettings

_Dollars = Annotated[float, Field(gt=0, allow_inf_nan=False)]
_Megabytes = Annotated[float, Field(gt=0, allow_inf_nan=False)]
_Count = Annotated[int, Field(ge=1)]
_SecretFile = Annotated[str, Field(pattern=r"^(\w[\w.-]*)?$")]
_Slots = Annotated[int, Field(ge=1, le=4)]


def _address(typed: str) -> str:
    """Also as it is copied from a mail client: Sam <sam@example.com>."""
    found = mail_headers.addresses(typed)
    if len(found) != 1 or not re.fullmatch(r"[^@\s-][^@\s]*@[^@\s-][^@\s]*", found[0]):
        raise ValueError(f'"{typed}" is not a mail address. Write one like "sam@example.com"')
    return found[0]


def _worker_name(typed: str) -> str:
    if not re.fullmatch(r"[a-z0-9]([a-z0-9-]{0,50}[a-z0-9])?", typed.lower()):
        raise ValueError('Use up to 52 letters, digits and hyphens, like "may-shop"')
    return typed.lower()


_Address = Annotated[str, AfterValidator(_address)]
_AddressOrEmpty = Annotated[str, AfterValidator(lambda typed: typed and _address(typed))]


class Owner(Table):
    name: str = ""
    business: str = ""
    email: _AddressOrEmpty = ""
    other_emails: list[_Address] = []
    timezone: times.Zone = "UTC"

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.timezone)


class Edge(Table):
    url: str = ""
    """A deployed edge. Empty means the embedded one."""
    port: Annotated[int, Field(ge=0, le=65535)] = 8787

    @field_validator("url")
    @classmethod
    def _safe_for_the_token(cls, url: str) -> str:
        if url and not can_carry_a_secret(url):
            raise ValueError('Write an https address, like "https://may.example.workers.dev"')
        return urlsplit(url).geturl().rstrip("/")


class Cloudflare(Table):
    """Written by `deploy`, and its proof that these are this home's to change."""

    account_id: str = ""
    name: Annotated[str, AfterValidator(_worker_name)] = "may"
    database_id: str = ""
    files_id: str = ""


class Backup(Table):
    folder: Annotated[str, Field(min_length=1)] = "backups"
    keep: _Count = 7
    database_mb: _Megabytes = 150
    """A restore holds three copies for a moment, and the free plan's database may be 500 MB."""
    files_mb: _Megabytes = 700


class Claude(Table):
    billing: Literal["auto", "login", "api_key"] = "auto"


class Profile(Table):
    """The limits of one kind of run."""

    model: Annotated[str, Field(min_length=1)] = "sonnet"
    timeout_seconds: _Count
    max_turns: _Count
    max_usd: _Dollars
    """For one job, over all its tries."""


class Triage(Profile):
    timeout_seconds: _Count = 90
    max_turns: _Count = 10
    max_usd: _Dollars = 1.0
    slots: _Slots = 2
    keep_ready: bool = True
    """Start the Claude CLI before a message comes. That answers sooner, and costs memory but no money."""


class Execution(Profile):
    timeout_seconds: _Count = 1800
    max_turns: _Count = 60
    max_usd: _Dollars = 5.0
    slots: _Slots = 2


class Research(Profile):
    timeout_seconds: _Count = 300
    max_turns: _Count = 15
    max_usd: _Dollars = 2.0


class Summary(Profile):
    model: Annotated[str, Field(min_length=1)] = "haiku"
    timeout_seconds: _Count = 60
    max_turns: _Count = 1
    max_usd: _Dollars = 0.05


class Missions(Profile):
    """Turns and money are for a spec that names none. The time is for each run of the loop."""

    timeout_seconds: _Count = 3600
    max_turns: _Count = 200
    max_usd: _Dollars = 5.0
    slots: _Slots = 2
    check_seconds: _Count = 600
    live_seconds: _Count = 600
    """How long after shipping a live address may take to pass."""
    off_hours: Hours = QuietHours(start=time(22), end=time(6))
    registries: list[Annotated[str, Field(pattern=r"^(\*\.)?[\w.-]+(:\d+)?$")]] = ["npm"]
    """The hosts that the sandbox may reach. "npm" is whichever one npm uses."""
    toolchains: list[Annotated[str, Field(min_length=1)]] = []
    """Folders of programs that the sandbox would hide, like "~/.cargo/bin"."""
    browser: str = ""


class Workflows(Profile):
    """Time and turns are for each step. Money is for a whole run whose file names none."""

    timeout_seconds: _Count = 1800
    max_turns: _Count = 60
    max_usd: _Dollars = 5.0
    slots: _Slots = 2


class Judge(Profile):
    model: Annotated[str, Field(min_length=1)] = "haiku"
    timeout_seconds: _Count = 300
    max_turns: _Count = 30
    max_usd: _Dollars = 0.5
    """For each judging. It also counts against the mission's cap."""


class Tiers(Table):
    mail: Tier = "approve"
    deploy: Tier = "approve"
    rule: Tier = "approve"
    command: Tier = "approve"
    pull_request: Tier = "approve"
    call: Tier = "approve"
    notify_mail_to: list[_Address] = []
    """Mail to only these goes unless it is vetoed."""


class Mail(Table):
    address: _AddressOrEmpty = ""
    staff: list[_Address] = []
    forward: dict[_Address, _Address] = {}
    dns_server: Annotated[str, Field(pattern=r"^(\d{1,3}(\.\d{1,3}){3}(:\d{1,5})?)?$")] = ""
    """For DKIM keys. Empty means this computer's."""

    @field_validator("address")
    @classmethod
    def _leaves_room_for_the_secret(cls, address: str) -> str:
        if "+" in address:
            raise ValueError("Leave out the + part; May adds her own")
        return address


class Smtp(Table):
    """For mail to others, and for the embedded edge. The password is in secrets/smtp-password."""

    host: str = ""
    port: Annotated[int, Field(ge=1, le=65535)] = 587
    username: str = ""
    signature: str = ""


class Sentinel(Table):
    ping_url: Annotated[str, AfterValidator(lambda typed: typed and parse_url(typed))] = ""
    """An outside monitor, which the edge calls every five minutes."""
    patience_seconds: _Count = 600
    """How long the edge may be dead, or its cron silent, before the desktop is told."""


class Budget(Table):
    strangers_daily_usd: Annotated[float, Field(ge=0, allow_inf_nan=False)] = 0.5
    triggered_daily_usd: _Dollars = 5.0
    daily_usd: _Dollars = 20.0
    monthly_usd: _Dollars = 200.0
    window_usd: _Dollars | None = None
    window_hours: Annotated[float, Field(gt=0, le=744)] = 5
    chat_reserve_percent: Annotated[int, Field(ge=0, le=90)] = 15


class Folders(Table):
    read: list[Annotated[str, Field(min_length=1)]] = []


class Memory(Table):
    boot_tokens: Annotated[int, Field(ge=1000)] = 12_000
    push: bool = True
    """Whether syncing also sends the brain to its git remote."""


class Repo(Table):
    path: Annotated[str, Field(min_length=1)]
    policy: Literal["review", "ship"] = "review"
    branch: Annotated[str, Field(pattern=r"^(\w[\w./-]*)?$")] = ""
    """The one to ship to. Empty means the repo's main one."""
    setup: str = ""
    """Run in the sandbox before the checks, like "npm ci"."""
    deploy: str = ""
    github: Annotated[str, Field(pattern=r"^([\w.-]+/[\w.-]+)?$")] = ""
    """Like "you/site". Empty means what its origin says."""


class GitHub(Table):
    url: Annotated[str, AfterValidator(safe_for_a_key)] = "https://api.github.com"


class Slack(SlackSettings):
    url: Annotated[str, AfterValidator(safe_for_a_key)] = "https://slack.com/api"
    """For `add slack` only."""


class McpServer(Table):
    command: list[str] = []
    url: Annotated[str, AfterValidator(lambda typed: typed and safe_for_a_key(typed))] = ""
    token: _SecretFile = ""
    env: dict[str, str] = {}
    secrets: dict[str, _SecretFile] = {}
    """Variables, each with the file in secrets/ that holds its value."""
    reads: list[str] = []

    @model_validator(mode="after")
    def _is_reached_one_way(self) -> Self:
        if bool(self.command) == bool(self.url):
            raise ValueError('Give either command = ["program", "argument"] or url')
        return self


class Paths(Table):
    brain: Annotated[str, Field(min_length=1)] = "brain"
    system: Annotated[str, Field(min_length=1)] = "system"


class Settings(ConnectorSettings):
    owner: Owner = Owner()
    edge: Edge = Edge()
    cloudflare: Cloudflare = Cloudflare()
    backup: Backup = Backup()
    claude: Claude = Claude()
    triage: Triage = Triage()
    execution: Execution = Execution()
    research: Research = Research()
    summary: Summary = Summary()
    missions: Missions = Missions()
    judge: Judge = Judge()
    workflows: Workflows = Workflows()
    slack: Slack = Slack()
    github: GitHub = GitHub()
    mcp: dict[Name, McpServer] = {}
    tiers: Tiers = Tiers()
    mail: Mail = Mail()
    smtp: Smtp = Smtp()
    sentinel: Sentinel = Sentinel()
    budget: Budget = Budget()
    folders: Folders = Folders()
    memory: Memory = Memory()
    repos: dict[str, Repo] = {}
    paths: Paths = Paths()
