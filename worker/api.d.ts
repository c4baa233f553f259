// Written by `make docs` from the edge's OpenAPI document.
declare namespace Api {
  type Acknowledgement = {
    challenge: string | null;
  };
  type Action = {
    effect: Mail | Deploy | Ship | Rule | Command | PullRequest | Sync | Call | BoardChange | EventChange | Standing | Keep | Arrange | Document | RecordChange;
    tier: "auto" | "notify" | "approve";
    warnings: Array<string>;
    is_ticked: boolean;
    revises: number | null;
    id: number;
    status: "waiting" | "approved" | "queued" | "started" | "done" | "dropped";
    title: string;
    exact: string;
    envelope: string | null;
    sums: ShownSums | null;
    untrusted: boolean;
    one_of: string | null;
    is_replaced: boolean;
    veto_until: string | null;
    due_at: string | null;
    is_standing: boolean;
    last_attempt: "failed" | "unknown" | "partial" | null;
  };
  type Age = {
    label: string;
    is_late: boolean;
    count: number;
    totals: Array<Sum>;
  };
  type Answerer = {
    name: string;
    is_this_device: boolean;
  };
  type App = {
    id: number;
    name: string;
    kind: "url" | "expiry" | "repo" | "runner" | "ping";
    status: "green" | "unknown" | "stale" | "yellow" | "red";
    confirmed: boolean;
    detail: string;
    source: string;
    read_at: string | null;
    settings: NewCheck | null;
    url: string;
  };
  type Arrange = {
    kind: "change";
    change: string;
    exact: string;
  };
  type Ask = {
    id: number;
    kind: "was_this_you" | "proposal" | "decision" | "change" | "task" | "follow_up" | "approval" | "keep" | "go" | "blocker" | "review" | "retry";
    title: string;
    detail: string;
    answer: "yes" | "no" | "changes" | "lapsed" | null;
    card: Card | null;
    actions: Array<Action>;
    moved: Array<MovedAction>;
    is_proposal: boolean;
    is_quiet: boolean;
  };
  type Asks = {
    asks: Array<OpenAsk>;
    closed: Array<TrackedAsk>;
  };
  type BoardCell = {
    column: string;
    title: string;
    is_date: boolean;
    old: string;
    new: string;
  };
  type BoardChange = {
    kind: "board";
    key: string;
    board_id: string;
    board: string;
    item_id: string;
    name: string;
    parent_id: string;
    parent: string;
    cells: Array<BoardCell>;
    namesakes: Array<string>;
  };
  type CalendarLink = {
    name: string;
    url: string;
  };
  type Call = {
    kind: "call";
    server: string;
    address: string;
    tool: string;
    arguments: string;
  };
  type Cap = {
    period: string;
    setting: string;
    cap_usd: number;
    spent_usd: number;
    lifts_at: string;
  };
  type Card = {
    id: string;
    objective: string;
    status: "pending" | "running" | "complete" | "review" | "blocked" | "failed" | "cancelled";
    priority: "high" | "medium" | "low";
    repos: Array<string>;
    state: string;
    criteria: Array<Proof>;
    flags: Array<string>;
    cost_usd: number;
    cap_usd: number;
    files: Array<File>;
    is_queued: boolean;
    is_closed: boolean;
    can_take_back: boolean;
    can_resume: boolean;
    branch: string;
    shipments: Array<string>;
    taken_back: Array<string>;
    take_back_failed: boolean;
  };
  type Cards = {
    missions: Array<ShownCard>;
  };
  type Changed = {
    said: string;
    id: number | null;
    needs_a_tap: boolean;
  };
  type Check = {
    id: number;
    name: string;
    kind: "url" | "expiry" | "repo" | "runner" | "ping";
    status: "green" | "unknown" | "stale" | "yellow" | "red";
    confirmed: boolean;
    detail: string;
    source: string;
    read_at: string | null;
    settings: NewCheck | null;
  };
  type Clock = {
    home: string;
    trip: Trip | null;
  };
  type Command = {
    kind: "command";
    command: string;
    folder: string;
  };
  type CustomerJob = {
    job: string;
    stage: string;
    since: string;
  };
  type Customers = {
    customers: Array<ListedCustomer>;
    more: boolean;
  };
  type DayEntry = {
    kind: "event" | "reminder" | "routine";
    when: string;
    title: string;
    place: string;
    is_over: boolean;
  };
  type Deed = {
    kind: "remembered" | "decided" | "noted" | "edited" | "undone" | "arranged";
    text: string;
    undo: string | null;
    phone: PhoneDraft | null;
  };
  type Deploy = {
    kind: "deploy";
    repo: string;
    commit: string;
    command: string;
  };
  type Device = {
    id: number;
    name: string;
    paired_at: string;
    last_used_at: string | null;
    is_this_one: boolean;
  };
  type Devices = {
    devices: Array<Device>;
  };
  type Document = {
    kind: "document";
    key: string;
    type: "quote" | "invoice" | "credit note";
    seller: Seller;
    customer: Party;
    record: string;
    job: string;
    lines: Array<LineItem>;
    currency: string;
    tax_percent: string;
    tax_name: string;
    tax_rounding: number;
    date: string;
    due: string | null;
    number: string;
    version: number;
    refers_to: string;
    billed_before: Array<string>;
    assumed: Array<"tax" | "due" | "currency">;
    note: string;
    attachments: Array<File>;
  };
  type EffectHeading = {
    kind: string;
    title: string;
  };
  type Event = {
    id: number;
    ts: string;
    actor: string;
    action: string;
    detail: string;
    job_id: number | null;
    cost_usd: number | null;
    undo: string | null;
    effect: EffectHeading | null;
    words: string;
    is_finished_work: boolean;
    is_routine: boolean;
    undo_state: "possible" | "waiting" | "done" | "past" | null;
  };
  type EventChange = {
    kind: "event";
    key: string;
    what: "add" | "move" | "cancel";
    summary: string;
    when: may_schema__calendar_events__Span;
    place: string;
    notes: string;
    guests: Array<string>;
    tells_guests: boolean;
    calendar: string;
    existing: Existing | null;
    links: Array<CalendarLink>;
    attachments: Array<File>;
    clashes: Array<string>;
  };
  type Events = {
    events: Array<Event>;
  };
  type Existing = {
    url: string;
    occurrence: string;
    when: may_schema__calendar_events__Span;
    digest: string;
  };
  type File = {
    id: string;
    name: string;
    size: number;
  };
  type Fleet = {
    repos: Array<RepoCard>;
    as_of: string | null;
  };
  type Heading = {
    place: Place | null;
    file: File | null;
    at: string;
    sender: string;
    sender_name: string;
    reply_to: string;
    recipients: Array<string>;
    subject: string;
    message_id: string;
    references: Array<string>;
    is_bulk: boolean;
  };
  type History = {
    history: Array<Spell>;
  };
  type Hit = {
    id: number;
    role: "owner" | "may";
    agent: string | null;
    ts: string;
    excerpt: string;
  };
  type Hits = {
    hits: Array<Hit>;
    before: number | null;
  };
  type Keep = {
    kind: "keep";
    what: "fact" | "decision" | "edit" | "undo";
    text: string;
    old: string;
    target: string;
    context: string;
    cost: string;
    applies_to: string;
    broadcast: string;
    is_parked: boolean;
    source: string;
  };
  type LineItem = {
    text: string;
    quantity: string;
    price: string;
  };
  type ListedCustomer = {
    file: string;
    name: string;
    kind: string;
    emails: Array<string>;
    phones: Array<string>;
    address: string;
    owes: Array<Sum>;
    fault: string;
  };
  type ListedFile = {
    id: string;
    name: string;
    size: number;
    at: string;
    role: "owner" | "may";
    message_id: number | null;
    document: string | null;
    subject: string | null;
    untrusted: boolean;
    version: number;
    latest_version: number;
  };
  type ListedFiles = {
    files: Array<ListedFile>;
    before: string | null;
  };
  type ListedWorkflow = {
    name: string;
    description: string;
    starts: string;
    cron: string | null;
    events: Array<string>;
    mail: MailMatch | null;
  };
  type Mail = {
    kind: "mail";
    sender: string;
    to: Array<string>;
    cc: Array<string>;
    reply_to: Array<string>;
    subject: string;
    body: string;
    attachments: Array<File>;
    message_id: string;
    references: Array<string>;
    expects_reply: boolean;
    chases: string | null;
    after_days: number;
    document: Document | null;
    about: string;
    not_before: string | null;
  };
  type MailHeading = {
    sender: string;
    subject: string;
  };
  type MailItem = {
    id: number;
    heading: Heading;
    sorting: Sorting;
    is_waiting: boolean;
    ask_id: number | null;
    draft_id: number | null;
  };
  type MailMatch = {
    sender: string;
    subject: string;
  };
  type MailProof = {
    received: string;
    why_unproven: string | null;
  };
  type MailStatus = {
    address: string | null;
    private_address: string | null;
    unread: number;
    unsent: number;
    proof: MailProof | null;
  };
  type MailToday = {
    items: Array<MailItem>;
    more: number;
    rules: Record<string, "never" | "always">;
  };
  type Member = {
    name: string;
    title: string;
    job: string;
    icon: string;
    avatar: File | null;
  };
  type MemoryChange = {
    id: string;
    made: string;
    summary: string;
    source: string;
    is_undone: boolean;
  };
  type MemoryCopy = {
    items: Array<Remembered>;
    left_out: number;
    history: Array<MemoryChange>;
    as_of: string | null;
  };
  type Message = {
    id: number;
    thread: string;
    role: "owner" | "may";
    kind: "message" | "reply" | "ack" | "notice" | "reminder" | "alert" | "brief" | "report";
    agent: string | null;
    channel: string;
    content: string;
    html: string | null;
    ts: string;
    client_id: string | null;
    answers: Array<number>;
    stopped: Array<number>;
    about: Array<number>;
    is_good_news: boolean;
    receipt: "sent" | "working" | "parked" | "answered" | "stopped" | "retried" | null;
    untrusted: boolean;
    files: Array<File>;
    outside: string;
    mail: MailHeading | null;
    ask: Ask | null;
    deeds: Array<Deed>;
    reminder: string | null;
    recorded: string | null;
    transcripts: Array<Transcript>;
    links: Array<string>;
  };
  type MovedAction = {
    effect: Mail | Deploy | Ship | Rule | Command | PullRequest | Sync | Call | BoardChange | EventChange | Standing | Keep | Arrange | Document | RecordChange;
    tier: "auto" | "notify" | "approve";
    warnings: Array<string>;
    is_ticked: boolean;
    revises: number | null;
    id: number;
    status: "waiting" | "approved" | "queued" | "started" | "done" | "dropped";
    title: string;
    exact: string;
    envelope: string | null;
    sums: ShownSums | null;
    untrusted: boolean;
    one_of: string | null;
    is_replaced: boolean;
    veto_until: string | null;
    due_at: string | null;
    is_standing: boolean;
    last_attempt: "failed" | "unknown" | "partial" | null;
    why: "failed" | "unknown" | "held" | "revised";
  };
  type NewCheck = {
    type: "check";
    name: string;
    url: string | null;
    expect_status: number | null;
    expect_text: string | null;
    slow_seconds: number;
    every_minutes: number;
    expires: string | null;
    warn_days: number;
    repo: string | null;
    runner_minutes: number | null;
  };
  type Offer = {
    kind: "my_promise" | "my_question" | "their_promise";
    words: string;
    due: string | null;
  };
  type OpenAsk = {
    id: number;
    kind: "was_this_you" | "proposal" | "decision" | "change" | "task" | "follow_up" | "approval" | "keep" | "go" | "blocker" | "review" | "retry";
    title: string;
    detail: string;
    answer: "yes" | "no" | "changes" | "lapsed" | null;
    card: Card | null;
    actions: Array<Action>;
    moved: Array<MovedAction>;
    is_proposal: boolean;
    is_quiet: boolean;
    since: string;
    snoozed_until: string | null;
    due: string | null;
    untrusted: boolean;
  };
  type OpenInvoice = {
    file: string;
    customer: string;
    number: string;
    balance: Sum;
    due: string | null;
    count: number;
  };
  type OpenJob = {
    id: number;
    kind: "mail" | "outside_mail" | "triage" | "execution" | "mission" | "order" | "action" | "workflow" | "probe" | "speech" | "sort" | "draft";
    thread: string;
    status: "queued" | "running" | "done" | "parked" | "cancelled";
    waiting_for: "sign_in" | "billing" | "usage_limit" | "outage" | "daily_cap" | "dns" | "storage" | "mailbox" | null;
    workflow: string | null;
    awaits: string | null;
  };
  type Opening = {
    question: string;
  };
  type Owed = {
    day: string;
    totals: Array<Sum>;
    ages: Array<Age>;
    invoices: Array<OpenInvoice>;
    quotes: Array<WaitingQuote>;
    quotes_left_out: number;
    faulty_files: number;
  };
  type Page = {
    messages: Array<Message>;
    more: boolean;
  };
  type Paired = {
    device_id: number;
    token: string | null;
  };
  type PairingCode = {
    code: string;
    expires_in_minutes: number;
  };
  type Party = {
    name: string;
    address: string;
    email: string;
    phone: string;
  };
  type PhoneDraft = {
    via: "sms" | "whatsapp" | "call";
    to: Array<Recipient>;
    words: string;
    warnings: Array<string>;
  };
  type Place = {
    folder: "inbox" | "sent";
    uid_validity: number;
    uid: number;
    message_id: string;
  };
  type Presence = {
    online: boolean;
    last_seen: string | null;
    computer: string | null;
  };
  type Proof = {
    text: string;
    how: "run" | "url" | "file" | "judged";
    check: string;
    passed: boolean | null;
    evidence: string;
    passed_before: boolean;
  };
  type Pull = {
    number: number;
    title: string;
    url: string;
    is_draft: boolean;
    ci: "passing" | "failing" | "running" | "none" | null;
  };
  type PullRequest = {
    kind: "pull_request";
    repo: string;
    github: string;
    head: string;
    base: string;
    commit: string;
    subject: string;
    body: string;
  };
  type PushDevice = {
    name: string;
    is_this_one: boolean;
    reached_at: string | null;
    error: string | null;
  };
  type PushState = {
    public_key: string;
    devices: Array<PushDevice>;
  };
  type PushStatus = {
    devices: number;
    error: string | null;
    reached_at: string | null;
  };
  type Queue = {
    waiting: number;
    working: number;
    parked: number;
  };
  type QuietHours = {
    start: string;
    end: string;
  };
  type Recipient = {
    name: string;
    number: string;
  };
  type RecordChange = {
    kind: "record";
    change: string;
    title: string;
    exact: string;
    attachments: Array<File>;
  };
  type Remembered = {
    id: string;
    kind: "fact" | "decision" | "note";
    text: string;
    source: string;
    state: string;
  };
  type RepoCard = {
    name: string;
    branch: string;
    github: string;
    ahead: number;
    behind: number;
    pulls: Array<Pull> | null;
    ci: "passing" | "failing" | "running" | "none" | null;
    missions: Record<string, string>;
    stale_branches: Array<string>;
    troubles: Array<string>;
    advice: "ship" | "review" | "merge" | "fix" | "idle" | "unknown";
    why: string;
  };
  type Report = {
    last_run: string | null;
    overall_status: "green" | "unknown" | "stale" | "yellow" | "red";
    apps: Array<App>;
    tokens: Array<Token>;
    recent_deploys: Record<string, Array<string>>;
    context_summary: string;
    checks: Array<Check>;
    runner: Presence;
    edge: string;
    as_of: string;
    running: boolean;
  };
  type Rule = {
    kind: "rule";
    file: string;
    old: string;
    new: string;
  };
  type Schedule = {
    id: number;
    kind: "reminder" | "routine";
    text: string;
    cron: string | null;
    rrule: string | null;
    next_local: string | null;
    paused: boolean;
    next_at: string | null;
    when: string;
    untrusted: boolean;
    again_of: number | null;
  };
  type Schedules = {
    schedules: Array<Schedule>;
  };
  type Seller = {
    name: string;
    address: string;
    email: string;
    phone: string;
    tax_number: string;
    payment_details: Array<string>;
    logo: string;
  };
  type Ship = {
    kind: "ship";
    mission: string;
    repo: string;
    branch: string;
    commit: string;
    deploy: string;
  };
  type ShownCard = {
    id: string;
    objective: string;
    status: "pending" | "running" | "complete" | "review" | "blocked" | "failed" | "cancelled";
    priority: "high" | "medium" | "low";
    repos: Array<string>;
    state: string;
    criteria: Array<Proof>;
    flags: Array<string>;
    cost_usd: number;
    cap_usd: number;
    files: Array<File>;
    is_queued: boolean;
    is_closed: boolean;
    can_take_back: boolean;
    can_resume: boolean;
    branch: string;
    shipments: Array<string>;
    taken_back: Array<string>;
    take_back_failed: boolean;
    updated_at: string;
    ask_ids: Array<number>;
    is_paused: boolean;
    orders: Array<string>;
  };
  type ShownCustomer = {
    file: string;
    name: string;
    kind: string;
    emails: Array<string>;
    phones: Array<string>;
    address: string;
    owes: Array<Sum>;
    fault: string;
    aliases: Array<string>;
    sites: Array<string>;
    notes: string;
    jobs: Array<CustomerJob>;
    numbers: Array<string>;
    timeline: Array<TimelineEntry>;
    left_out: number;
    pdfs_on_computer: Array<string>;
  };
  type ShownPreferences = {
    quiet_hours: QuietHours | null;
    away: may_schema__preferences__Span | null;
    trip: Trip | null;
    morning_time: string;
    morning_days: Array<"mon" | "tue" | "wed" | "thu" | "fri" | "sat" | "sun">;
    paused: boolean;
    timezone: string;
    described: Array<string>;
  };
  type ShownSums = {
    prices: Array<string>;
    amounts: Array<string>;
    subtotal: string;
    tax: string;
    total: string;
  };
  type Sorting = {
    kind: "reply" | "enquiry" | "bill" | "information" | "unsorted";
    is_urgent: boolean;
    gist: string;
    offers: Array<Offer>;
  };
  type SpeechStatus = {
    version: number;
    progress: string | null;
  };
  type Spell = {
    status: "green" | "unknown" | "stale" | "yellow" | "red";
    detail: string;
    first_at: string;
    last_at: string;
    readings: number;
    since: string;
    until: string;
    lasted: string;
  };
  type Spending = {
    caps: Array<Cap>;
    by: Record<string, Record<string, Total>>;
    estimated_usd: number;
    today: string | null;
    as_of: string | null;
  };
  type Standing = {
    kind: "standing";
    address: string;
    approvals: number;
  };
  type Status = {
    host: "cloudflare" | "embedded";
    version: string;
    now: string;
    clock: Clock;
    configured_at: string | null;
    cron_at: string | null;
    runner: Presence;
    queue: Queue;
    trouble: string | null;
    paused: boolean;
    jobs: Array<OpenJob>;
    receipts: Record<string, "sent" | "working" | "parked" | "answered" | "stopped" | "retried">;
    speech: SpeechStatus;
    open_asks: Array<number>;
    needs_you: number;
    uses_team: boolean;
    uses_fleet: boolean;
    uses_customers: boolean;
    uses_mailbox: boolean;
    mail: MailStatus;
    push: PushStatus;
  };
  type Strips = {
    days: Array<string>;
    checks: Record<string, Array<"green" | "unknown" | "stale" | "yellow" | "red">>;
  };
  type Sum = {
    minor_units: number;
    currency: string;
    text: string;
  };
  type Sync = {
    kind: "sync";
    repo: string;
    branch: string;
    parent: string;
    commit: string;
    diff: string;
  };
  type Team = {
    agents: Array<Member>;
    workflows: Array<ListedWorkflow>;
    faults: Array<string>;
  };
  type Thread = {
    name: string;
    last_message_id: number;
    last_at: string;
    mail: MailHeading | null;
  };
  type Threads = {
    threads: Array<Thread>;
  };
  type TimelineEntry = {
    date: string;
    kind: "quote" | "invoice" | "credit note" | "payment" | "expense" | "note";
    number: string;
    text: string;
    amount: Sum | null;
    status: string;
    balance: Sum | null;
    due: string | null;
    link: string;
    pdf: File | null;
  };
  type Today = {
    day: string;
    entries: Array<DayEntry>;
    calendar_read_at: string | null;
    warnings: Array<string>;
  };
  type Token = {
    id: number;
    name: string;
    kind: "url" | "expiry" | "repo" | "runner" | "ping";
    status: "green" | "unknown" | "stale" | "yellow" | "red";
    confirmed: boolean;
    detail: string;
    source: string;
    read_at: string | null;
    settings: NewCheck | null;
    expires: string;
    days_left: number;
  };
  type Total = {
    cost_usd: number;
    input_tokens: number;
    output_tokens: number;
    runs: number;
  };
  type TrackedAsk = {
    id: number;
    kind: "was_this_you" | "proposal" | "decision" | "change" | "task" | "follow_up" | "approval" | "keep" | "go" | "blocker" | "review" | "retry";
    title: string;
    detail: string;
    answer: "yes" | "no" | "changes" | "lapsed" | null;
    card: Card | null;
    actions: Array<Action>;
    moved: Array<MovedAction>;
    is_proposal: boolean;
    is_quiet: boolean;
    since: string;
    snoozed_until: string | null;
    due: string | null;
    untrusted: boolean;
    answered_by: Answerer | null;
  };
  type Transcript = {
    file_id: string;
    state: "waiting" | "heard" | "silent" | "failed";
    text: string;
    problem: string;
    seconds: number;
    is_corrected: boolean;
  };
  type Trip = {
    start: string;
    until: string;
    timezone: string;
  };
  type Undone = {
    done: Array<string>;
    waiting: Array<string>;
  };
  type WaitingQuote = {
    file: string;
    customer: string;
    number: string;
    job: string;
    total: Sum;
    date: string;
  };
  type may_schema__calendar_events__Span = {
    start: string;
    end: string;
    is_all_day: boolean;
  };
  type may_schema__preferences__Span = {
    start: string;
    until: string;
  };
  type Reads = {
    "messages": Page;
    "messages/{message_id}": Message;
    "threads": Threads;
    "devices": Devices;
    "files/{file_id}": unknown;
    "files": ListedFiles;
    "events": Events;
    "undone": Undone;
    "health": Record<string, string | number>;
    "status": Status;
    "search": Hits;
    "transcripts": Page;
    "memory": MemoryCopy;
    "spending": Spending;
    "welcome": Opening;
    "fleet": Fleet;
    "today": Today;
    "customers": Customers;
    "customer": ShownCustomer;
    "money": Owed;
    "asks": Asks;
    "preferences": ShownPreferences;
    "schedules": Schedules;
    "sentinel": Report;
    "checks/{check_id}/history": History;
    "sentinel/days": Strips;
    "push": PushState;
    "missions": Cards;
    "actions/{action_id}": Action;
    "mailbox": MailToday;
    "team": Team;
  };
}
