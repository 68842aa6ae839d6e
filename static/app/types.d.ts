// Generated from chat/protocol/ and the APIs' schemas.py by `python -m scripts.browser_types`.

export type JsonValue =
  | string | number | boolean | null | JsonValue[] | { [key: string]: JsonValue };

export type Status = "queued" | "running" | "waiting" | "paused" | "succeeded" | "failed" | "cancelled";

export type Outcome = "success" | "unverified" | "incomplete" | "timeout" | "truncated" | "budget" | "empty_fallback" | "cancelled" | "error";

export type Autonomy = "assisted" | "autonomous" | "supervised";

export type ApprovalReason = "tool" | "plan" | "result" | "question" | "outcome_unknown";

export type Reading = "private" | "untrusted";

export interface Error {
  code: string;
  message: string;
}

export interface RunStarted {
  mode: string;
}

/** Exactly one in each run, and the last. */
export interface RunFinished {
  status: "queued" | "running" | "waiting" | "paused" | "succeeded" | "failed" | "cancelled";
  outcome: "success" | "unverified" | "incomplete" | "timeout" | "truncated" | "budget" | "empty_fallback" | "cancelled" | "error";
  error?: Error | null;
}

/** A piece of a model's reply. A higher `attempt` on a path replaces all text before it. */
export interface Text {
  text: string;
  attempt: number;
}

export interface Token {
  text: string;
  attempt: number;
}

export interface Thinking {
  text: string;
  attempt: number;
}

/** `arguments` is the model's raw text where that was not a JSON object. */
export interface ToolCall {
  call_id: string;
  name: string;
  arguments: JsonValue;
}

/** An answer cites it as `[number]`. `excerpt`: a search quoted it, and it was not opened. With a `page`, it is of the document at that path of the API, and `quote` is what was found. */
export interface Source {
  url: string;
  title: string;
  number: number | null;
  excerpt: boolean;
  page: number | null;
  quote: string;
}

/** Has the path of its call. `files` are paths in the workspace. `reads` is what the content exposed the model to. `vouches`: its sources may be fetched. */
export interface ToolResult {
  call_id: string;
  ok: boolean;
  content: string;
  files?: string[];
  sources?: Source[];
  reads?: ("private" | "untrusted")[];
  vouches?: boolean;
}

/** For a tool, has the path of its call. */
export interface ApprovalRequested {
  approval_id: string;
  reason: "tool" | "plan" | "result" | "question" | "outcome_unknown";
  name: string | null;
  arguments: JsonValue;
}

/** `edited` is what the owner approved in place of the `arguments` that were shown. */
export interface ApprovalResolved {
  approval_id: string;
  reason: "tool" | "plan" | "result" | "question" | "outcome_unknown";
  approved: boolean;
  note: string;
  edited?: JsonValue;
}

/** Words that the owner sent to a run in progress. `late`: it ended without reading them. */
export interface Intervention {
  text: string;
  late: boolean;
}

/** Earlier messages were left out or shortened to fit the model's context. */
export interface Compress {
  dropped: number;
  shortened: number;
  tokens_before: number;
  tokens_after: number;
}

/** `detail` is an error code for `retrying` and a model id for `fallback_model`. It is a model id for `no_vision` too, and the files' names for `unreadable_image`. For `limit` it is a sentence: which of the admin's limits stopped a call, and when it resets. For `working` it names the stage, of which `done` out of `total` is behind. */
export interface Progress {
  code: "retrying" | "fallback_model" | "recovered" | "restored" | "paused" | "resumed" | "loop_detected" | "steps_exhausted" | "wary" | "no_vision" | "unreadable_image" | "limit" | "working";
  detail: string;
  done?: number | null;
  total?: number | null;
}

export interface FinalAnswer {
  text: string;
  outcome: "success" | "unverified" | "incomplete" | "timeout" | "truncated" | "budget" | "empty_fallback" | "cancelled" | "error";
}

/** An event as every transport carries it. */
export interface Envelope {
  seq: number;
  run_id: string;
  conversation_id: string | null;
  type: string;
  path: string;
  data: Record<string, JsonValue>;
}

export interface ExpertCard {
  slug: string;
  name: string;
  avatar: string;
  color: string;
  description: string;
}

/** If every round is held and no tool is used. `cost` is in US dollars, or null if unknown. */
export interface Estimate {
  calls: number;
  tokens: number;
  cost: number | null;
}

/** This run holds rounds `first_round` to `rounds` of the meeting that it `continues`, if any. `degraded`: the moderator's choice was unusable, so the standing panel sits. `unasked`: the moderator was to put questions to the owner first, and could not. */
export interface BoardStarted {
  experts: ExpertCard[];
  rounds: number;
  degraded: boolean;
  unasked: boolean;
  topic: string;
  note: string;
  first_round: number;
  continues: string | null;
  models: Record<string, string>;
  estimate: Estimate | null;
}

/** A tool call that succeeded, such as `read_file` of `plan.txt`. */
export interface Source {
  tool: string;
  subject: string;
}

/** An `absent` expert has no text, and `cause` is `empty`, `budget`, `deadline` or an error. A `challenger` was told to argue against the majority. */
export interface BoardSpeech {
  expert: string;
  name: string;
  round: number;
  text: string;
  absent: boolean;
  cause: string;
  truncated: boolean;
  challenger: boolean;
  sources: Source[];
  avatar: string;
  color: string;
}

/** An expert's answer to an intervention that began with `@slug`. */
export interface BoardReply {
  expert: string;
  round: number;
  question: string;
  text: string;
  absent: boolean;
}

/** `text` is empty where the moderator gave none. */
export interface RoundSummary {
  round: number;
  text: string;
}

export interface Option {
  id: string;
  text: string;
}

/** `degraded`: the moderator named none, so they are the experts' opening positions. */
export interface BoardOptions {
  options: Option[];
  degraded: boolean;
}

/** `option` is null where the ballot failed or could not be read, and `cause` says which. */
export interface BoardVote {
  expert: string;
  round: number;
  option: string | null;
  reason: string;
  cause: string;
}

/** One model's answer to the topic, which the board never sees. */
export interface SingleAnswer {
  model: string;
  text: string;
  absent: boolean;
  truncated: boolean;
}

export interface Vote {
  expert: string;
  option: string;
}

export interface Count {
  option: string;
  text: string;
  votes: number;
}

export interface Change {
  expert: string;
  before: string;
  after: string;
}

export interface Dissent {
  expert: string;
  option: string;
  text: string;
}

/** `text` is all of this as Markdown, and `reasoning` the moderator's own part. `recommendation` is null if under half voted, or if a `tie` was left unbroken. `absent` lists those with no vote in the deciding `round`. `degraded`: the moderator's part is incomplete. `warnings` say, in the user's language, what else weakens the vote. */
export interface BoardConclusion {
  text: string;
  recommendation: Option | null;
  reasoning: string;
  round: number;
  votes: Vote[];
  tally: Count[];
  tie: boolean;
  changed: Change[];
  dissent: Dissent[];
  absent: string[];
  risks: string[];
  actions: string[];
  warnings: string[];
  ended: "rounds" | "settled" | "budget" | "absent";
  degraded: boolean;
}

/** A message began with `@slug`. The run's answer is that expert's. */
export interface ExpertAsked {
  expert: ExpertCard;
  model: string;
}

/** A query that was made. Its result is the `tool_result` at `path`. */
export interface Evidence {
  id: string;
  path: string;
  source: string;
  query: string;
  ok: boolean;
}

/** `support` says whether `quote` was found in the result of the query with that id. `unmatched` are the figures in `text` that neither that query nor the alert holds. */
export interface CheckedClaim {
  text: string;
  query: string;
  quote: string;
  support: "found" | "no_such_query" | "query_failed" | "not_in_result";
  unmatched: string[];
}

/** `sources` are those that the run could read. */
export interface Diagnosis {
  cause: string;
  claims: CheckedClaim[];
  next_steps: string[];
  queries: Evidence[];
  sources: string[];
}

export interface Phase {
  id: string;
  task: string;
  expert: string;
  depends_on: string[];
  status: "pending" | "running" | "reviewing" | "succeeded" | "failed";
}

/** Replaces the one before, since a changed plan may need other members. */
export interface TeamFormed {
  lead: ExpertCard;
  members: ExpertCard[];
}

/** The whole plan; it replaces the one before. Each `expert_step` then moves one phase on. `degraded`: the model's plan was unusable, so the whole task is one phase. */
export interface CollaborationGraph {
  phases: Phase[];
  degraded: boolean;
}

/** A phase's change to the workspace. `saved_as` is empty where the file was deleted, and differs from `path` where another phase had changed that file first. */
export interface KeptFile {
  path: string;
  saved_as: string;
}

/** Where a phase stands. Its work streams under `phase/ID/work-ATTEMPT/`. `text` is its result, or the start of one that is whole in `result_file`. `reused`: it was taken over from the run that this one redoes a part of. */
export interface ExpertStep {
  phase: string;
  expert: string;
  status: "running" | "reviewing" | "succeeded" | "failed";
  attempt: number;
  text: string;
  result_file: string;
  truncated: boolean;
  files: KeptFile[];
  error: Error | null;
  reused: boolean;
}

/** Between colleagues, for the work on `phase`. A `notice` says that the phase named in `text` has ended. An `answer` without text means that the colleague could not be reached. */
export interface ExpertMessage {
  phase: string;
  kind: "notice" | "question" | "answer";
  sender: string;
  recipient: string;
  text: string;
}

/** `unverified`: the reviewer was down. `phase` is empty where the whole work was checked. */
export interface ReviewResult {
  phase: string;
  verdict: "passed" | "failed" | "unverified";
  degraded: boolean;
  feedback: string;
  risk_flags: string[];
  attempt: number;
}

/** A member's objection to the plan, or words quoted from the result of `phase`. */
export interface Claim {
  expert: string;
  text: string;
  phase: string;
}

/** `debate` is its id. Its text streams under `debate/ID/`. */
export interface DebateStarted {
  debate: string;
  about: "plan" | "conflict";
  claims: Claim[];
}

/** Has the path under which its text streamed. A speaker whose call failed is `absent`. */
export interface DebateTurn {
  debate: string;
  expert: string;
  stage: "opening" | "argument" | "summary" | "verdict";
  text: string;
  absent: boolean;
}

/** `missing` and `unverified` hold ids of phases. `fallback`: all failed, and one agent answered alone. */
export interface TeamSynthesis {
  text: string;
  outcome: "success" | "unverified" | "incomplete" | "timeout" | "truncated" | "budget" | "empty_fallback" | "cancelled" | "error";
  missing: string[];
  unverified: string[];
  fallback: boolean;
}

/** Only the task agent gives `previous` and counts iterations. */
export interface StateChanged {
  state: "idle" | "planning" | "awaiting_approval" | "executing" | "verifying" | "answering" | "completed" | "failed";
  previous: "idle" | "planning" | "awaiting_approval" | "executing" | "verifying" | "answering" | "completed" | "failed" | null;
  iteration: number;
}

/** A tool was called in a state that does not allow it. Has the path of the call. */
export interface PhaseViolation {
  call_id: string;
  name: string;
  phase: string;
  allowed: string[];
}

/** The work goes on in a lesser way. `message` says so, in the user's language. */
export interface Fallback {
  code: "react" | "single_agent" | "not_compared" | "plan_not_reviewed" | "plan_not_revised" | "unread" | "lesser_search";
  message: string;
}

/** For a tool, has the path of its call. */
export interface TableWritten {
  table_id: string;
  name: string;
  action: "created" | "changed" | "deleted";
}

/** An attached spreadsheet did not become a table. The run goes on. */
export interface TableRefused {
  file_id: string;
  file_name: string;
  error: Error;
}

export interface Requirement {
  id: string;
  text: string;
  criteria: string[];
}

/** `requirements` are the ids of those that it serves. */
export interface Task {
  id: string;
  task: string;
  type: "code" | "file" | "shell" | "analysis" | "design" | "test";
  priority: "critical" | "high" | "medium" | "low";
  depends_on: string[];
  requirements: string[];
}

/** `base` is the project as it came, and `start` has the work of a run that this one continues. `notes` say what of it was left out or not followed. */
export interface TaskProject {
  base: string;
  start: string;
  files: number;
  iterations: number;
  notes: string[];
}

/** The whole plan, with the tasks that have ended. It replaces the one before. `uncovered` are the ids of requirements that no task serves. `degraded`: the model's plan was unusable. `cached`: no model was asked. */
export interface TaskPlan {
  tasks: Task[];
  requirements: Requirement[];
  features: string[];
  risks: string[];
  uncovered: string[];
  degraded: boolean;
  cached: boolean;
}

export interface ChangedFile {
  path: string;
  change: "added" | "changed" | "deleted";
}

/** Where a task stands. Its work streams under `task/ID/work-ATTEMPT/`. `redoing`: another task changed the same lines first. `unchanged`: it was to change files, and changed none. `reused`: it was done by the run that this one continues. */
export interface TaskStep {
  task: string;
  status: "running" | "checking" | "fixing" | "redoing" | "succeeded" | "unchanged" | "failed" | "skipped";
  attempt: number;
  text: string;
  truncated: boolean;
  commit: string | null;
  files: ChangedFile[];
  error: Error | null;
  reused: boolean;
}

/** `message` is one line. `output` is what was printed, or while `running` its next piece. A failure whose severity is `warning` was there before the work, and does not fail the run. */
export interface CheckResult {
  name: string;
  command: string;
  result: "running" | "passed" | "failed" | "unverified";
  severity: "critical" | "error" | "warning";
  message: string;
  output: string;
  seconds: number;
}

/** A check, or the installation of dependencies, has begun or ended. `task` is empty where it is for the whole project. */
export interface TaskCheck {
  task: string;
  check: CheckResult;
}

/** A change that may have made the checks easier to pass. */
export interface Flag {
  code: "test_deleted" | "test_weakened" | "settings_changed" | "check_silenced";
  path: string;
  message: string;
}

/** Of one task's changes, or of everything where `task` is empty. `score` is out of 100. */
export interface Verification {
  task: string;
  commit: string;
  verdict: "passed" | "failed" | "unverified";
  score: number;
  checks: CheckResult[];
  flags: Flag[];
}

export interface Payloads {
  run_started: RunStarted;
  run_finished: RunFinished;
  token: Token;
  thinking: Thinking;
  tool_call: ToolCall;
  tool_result: ToolResult;
  approval_requested: ApprovalRequested;
  approval_resolved: ApprovalResolved;
  intervention: Intervention;
  compress: Compress;
  progress: Progress;
  final_answer: FinalAnswer;
  board_started: BoardStarted;
  board_speech: BoardSpeech;
  board_reply: BoardReply;
  round_summary: RoundSummary;
  board_options: BoardOptions;
  board_vote: BoardVote;
  single_answer: SingleAnswer;
  board_conclusion: BoardConclusion;
  expert_asked: ExpertAsked;
  team_formed: TeamFormed;
  collaboration_graph: CollaborationGraph;
  expert_step: ExpertStep;
  expert_message: ExpertMessage;
  review_result: ReviewResult;
  debate_started: DebateStarted;
  debate_turn: DebateTurn;
  team_synthesis: TeamSynthesis;
  state_changed: StateChanged;
  phase_violation: PhaseViolation;
  fallback: Fallback;
  table_written: TableWritten;
  table_refused: TableRefused;
  diagnosis: Diagnosis;
  task_project: TaskProject;
  task_plan: TaskPlan;
  task_step: TaskStep;
  task_check: TaskCheck;
  verification: Verification;
}

/** An envelope whose `type` decides the shape of its `data`. */
export type RunEvent = {
  [Type in keyof Payloads]: Omit<Envelope, "type" | "data"> & { type: Type; data: Payloads[Type] };
}[keyof Payloads];

export interface Page<Item> {
  results: Item[];
  next?: string | null;
}

export interface ErrorBody {
  error: Error;
}

/** `edit` names a user's message and `regenerate` an answer: the run adds a sibling of it. */
export interface NewRun {
  content?: string;
  conversation_id?: string | null;
  attachments?: string[] | null;
  mode?: string;
  model?: string | null;
  autonomy?: "assisted" | "autonomous" | "supervised";
  max_steps?: number;
  max_tokens?: number | null;
  options?: Record<string, JsonValue>;
  edit?: string | null;
  regenerate?: string | null;
}

export interface RunAccepted {
  run_id: string;
  conversation_id: string | null;
}

/** `cost` is in US dollars, and null where a price is unknown. */
export interface Usage {
  prompt_tokens: number;
  completion_tokens: number;
  cached_tokens: number;
  total_tokens: number;
  cost: number | null;
  estimated: boolean;
}

export interface RunDetail {
  id: string;
  conversation_id: string | null;
  mode: string;
  model: string;
  status: "queued" | "running" | "waiting" | "paused" | "succeeded" | "failed" | "cancelled";
  outcome: "success" | "unverified" | "incomplete" | "timeout" | "truncated" | "budget" | "empty_fallback" | "cancelled" | "error" | null;
  answer: string | null;
  result: JsonValue;
  error: Error | null;
  limit?: string | null;
  usage: Usage;
  created_at: string;
  finished_at: string | null;
}

/** One attempt at a model call, or one tool call. `status` is `ok`, `running` or a cause. */
export interface TraceStep {
  path: string;
  kind: "model" | "tool";
  name: string;
  attempt: number;
  status: string;
  started_at: string;
  duration_ms: number | null;
  usage: Usage | null;
}

export interface Trace {
  run_id: string;
  steps: TraceStep[];
  usage: Usage;
}

export interface ApprovalAnswer {
  approve: boolean;
  note?: string;
}

export interface NewIntervention {
  content: string;
}

export interface NewFeedback {
  rating: 1 | -1;
  comment?: string;
}

export interface ChatRequest {
  message: string;
  conversation_id?: string | null;
}

export interface FileInfo {
  id: string;
  name: string;
  size: number;
}

export interface WorkspaceFile {
  path: string;
  size: number;
}

/** A run's events up to `last_seq`, with each stream of text joined into one event. */
export interface RunSnapshot {
  id: string;
  mode: string;
  model: string;
  status: "queued" | "running" | "waiting" | "paused" | "succeeded" | "failed" | "cancelled";
  rating: 1 | -1 | null;
  last_seq: number;
  events: RunEvent[];
}

/** `siblings` are the versions of this message, itself included, oldest first. */
export interface MessageDetail {
  id: string;
  role: "user" | "assistant";
  content: string;
  run_id: string | null;
  siblings: string[];
  attachments: FileInfo[];
  run: RunSnapshot | null;
}

export interface ConversationSummary {
  id: string;
  title: string;
  updated_at: string;
  active_run_id: string | null;
  active_status: "queued" | "running" | "waiting" | "paused" | "succeeded" | "failed" | "cancelled" | null;
  pinned: boolean;
  archived: boolean;
}

/** The newest messages of the chosen branch. `earlier` is the URL of those before them. */
export interface ConversationDetail {
  id: string;
  title: string;
  updated_at: string;
  active_run_id: string | null;
  active_status: "queued" | "running" | "waiting" | "paused" | "succeeded" | "failed" | "cancelled" | null;
  pinned: boolean;
  archived: boolean;
  messages: MessageDetail[];
  earlier: string | null;
  model: string | null;
  autonomy: "assisted" | "autonomous" | "supervised";
  collections?: string[];
  assistant?: string;
  board?: JsonValue;
  debate?: JsonValue;
  collaboration?: JsonValue;
}

export interface NewConversation {
  title?: string;
}

/** `branch` names a message; the conversation then follows the newest path through it. */
export interface ConversationChange {
  title?: string | null;
  branch?: string | null;
  pinned?: boolean | null;
  archived?: boolean | null;
}

export interface ModelChoice {
  id: string;
  provider: string;
  default: boolean;
}

/** `cost` is in US dollars, and null where a price is unknown; `known_cost` is then a part. */
export interface Spent {
  tokens: number;
  cost: number | null;
  known_cost: number;
  unpriced_tokens: number;
}

export interface SpentOnModel {
  tokens: number;
  cost: number | null;
  known_cost: number;
  unpriced_tokens: number;
  model: string;
}

export interface SpentOnDay {
  tokens: number;
  cost: number | null;
  known_cost: number;
  unpriced_tokens: number;
  day: string;
}

/** `reserved` is held by calls in flight. Dollars leave out what `unpriced_tokens` cost. */
export interface OwnLimit {
  name: string;
  shared: boolean;
  period: "run" | "day" | "month";
  unit: "tokens" | "dollars";
  size: number;
  used: number | null;
  reserved: number | null;
  unpriced_tokens: number;
  resets_at: string | null;
}

/** `models` and `days` are this month's. */
export interface OwnUsage {
  time_zone: string;
  today: Spent;
  month: Spent;
  models: SpentOnModel[];
  days: SpentOnDay[];
  limits: OwnLimit[];
}

export interface NewCollection {
  name: string;
}

export interface CollectionDetail {
  id: string;
  name: string;
  documents: number;
}

/** `words_only`: it can be searched, but lacks the embedding model's vectors. `notes` say, for people, what went wrong. `problem` is the code of a file that `failed`. */
export interface DocumentDetail {
  id: string;
  name: string;
  size: number;
  status: "reading" | "embedding" | "ready" | "words_only" | "interrupted" | "failed";
  pages: number;
  passages: number;
  embedded: number;
  scanned: number[];
  problem: string;
  notes: string[];
}

export interface PassageQuery {
  q?: string;
  limit?: number;
}

export interface FoundPassage {
  document_id: string;
  name: string;
  page: number;
  text: string;
}

/** Best first. `notes` say where the search fell short. */
export interface FoundPassages {
  results: FoundPassage[];
  next?: null;
  notes: string[];
}

/** The beginning of a file: `rows` for CSV, and `pages` for any other. */
export interface FileText {
  pages?: string[];
  rows?: string[][];
  truncated: boolean;
}

/** `shared` experts are files in the data folder. `overrides`: it is a copy of such a file. */
export interface ExpertDetail {
  slug: string;
  name: string;
  avatar: string;
  color: string;
  description: string;
  persona: string;
  model: string;
  collections: string[];
  origin: "builtin" | "shared" | "own";
  overrides: boolean;
}

export interface NewExpert {
  slug: string;
  name: string;
  description?: string;
  color?: string;
  avatar?: string;
  model?: string;
  persona: string;
  collections?: string[];
}

export interface ExpertChange {
  name?: string | null;
  description?: string | null;
  color?: string | null;
  avatar?: string | null;
  model?: string | null;
  persona?: string | null;
  collections?: string[] | null;
}

export interface NewPanel {
  name: string;
  experts: string[];
  rounds?: number;
}

export interface PanelDetail {
  id: string;
  name: string;
  experts: string[];
  rounds: number;
}

export interface PanelChange {
  name?: string | null;
  experts?: string[] | null;
  rounds?: number | null;
}

/** The experts' slugs and the panels' names. */
export interface Imported {
  experts: string[];
  panels: string[];
}

export interface Estimates {
  board: Estimate;
  single: Estimate;
}

export interface Costs {
  board: Usage;
  single: Usage | null;
}

export interface BoardDetail {
  experts: ExpertCard[];
  rounds: number;
  degraded?: boolean;
  unasked?: boolean;
  topic?: string;
  note?: string;
  first_round?: number;
  continues?: string | null;
  models?: Record<string, string>;
  estimate?: Estimate | null;
  run_id: string;
  speeches: BoardSpeech[];
  replies: BoardReply[];
  summaries: RoundSummary[];
  options: BoardOptions | null;
  votes: BoardVote[];
  single: SingleAnswer | null;
  conclusion: BoardConclusion | null;
  cost: Costs;
}

/** `cron` has five fields. `time_zone` is such as `Asia/Shanghai`, or else the server's. */
export interface Schedule {
  cron: string;
  time_zone?: string;
  inputs?: Record<string, string>;
}

/** `source` is the YAML. */
export interface NewPipeline {
  source: string;
  schedule?: Schedule | null;
}

/** A `schedule` of null removes it. */
export interface PipelineChange {
  source?: string | null;
  schedule?: Schedule | null;
}

export interface NamedInput {
  name: string;
  description: string;
  default: string | null;
}

/** `skipped` says why the last run that was due did not start. */
export interface PipelineSummary {
  id: string;
  name: string;
  description: string;
  inputs: NamedInput[];
  schedule: Schedule | null;
  next_due: string | null;
  skipped: string;
}

export interface PipelineDetail {
  id: string;
  name: string;
  description: string;
  inputs: NamedInput[];
  schedule: Schedule | null;
  next_due: string | null;
  skipped: string;
  source: string;
}

export interface NewPipelineRun {
  inputs?: Record<string, string>;
  attachments?: string[] | null;
}

/** `due` is null unless the schedule started it. */
export interface PastRun {
  run_id: string;
  conversation_id: string;
  status: "queued" | "running" | "waiting" | "paused" | "succeeded" | "failed" | "cancelled";
  outcome: "success" | "unverified" | "incomplete" | "timeout" | "truncated" | "budget" | "empty_fallback" | "cancelled" | "error" | null;
  created_at: string;
  due: string | null;
}

/** By default `slug` is made from the name, and `model` and `tools` are those of the run. */
export interface NewAssistant {
  name: string;
  prompt: string;
  slug?: string;
  description?: string;
  model?: string;
  tools?: string[] | null;
  collections?: string[];
  shared?: boolean;
}

/** Only `tools` can be set to null. */
export interface AssistantChange {
  name?: string | null;
  prompt?: string | null;
  slug?: string | null;
  description?: string | null;
  model?: string | null;
  tools?: string[] | null;
  collections?: string[] | null;
  shared?: boolean | null;
}

/** It is not `mentionable` where `@slug` means an expert, or an assistant of this user's own. */
export interface AssistantSummary {
  id: string;
  slug: string;
  name: string;
  description: string;
  model: string;
  shared: boolean;
  owner: string;
  own: boolean;
  mentionable: boolean;
}

/** Only its owner is told its `collections`. */
export interface AssistantDetail {
  id: string;
  slug: string;
  name: string;
  description: string;
  model: string;
  shared: boolean;
  owner: string;
  own: boolean;
  mentionable: boolean;
  prompt: string;
  tools: string[] | null;
  collections: string[];
}

/** `origin` is the MCP server or the plugin, and empty for a built-in tool. */
export interface ToolInfo {
  name: string;
  description: string;
  origin: string;
}

export interface NewMemory {
  text: string;
}

export interface MemoryDetail {
  id: string;
  text: string;
  created_at: string;
}

/** Empty for none. */
export interface CustomInstructions {
  text: string;
}

/** `outdated`: the conversation has changed since, and the link does not show that. */
export interface SharedLink {
  conversation_id: string;
  title: string;
  url: string;
  messages: number;
  shared_at: string;
  outdated: boolean;
}

export interface Sharing {
  link: SharedLink | null;
}

export interface Omission {
  kind: string;
  count: number;
  text: string;
}

/** The `result` of an import's run. The first three count conversations. */
export interface ImportReport {
  added: number;
  extended: number;
  unchanged: number;
  messages: number;
  left_out: Omission[];
}

export interface NewWebhook {
  url: string;
  events?: ("run.finished" | "run.waiting")[];
  active?: boolean;
}

export interface WebhookChange {
  url?: string | null;
  events?: ("run.finished" | "run.waiting")[] | null;
  active?: boolean | null;
}

export interface WebhookDetail {
  id: string;
  url: string;
  events: ("run.finished" | "run.waiting")[];
  active: boolean;
  created_at: string;
}

/** The secret is shown this once. */
export interface WebhookWithSecret {
  id: string;
  url: string;
  events: ("run.finished" | "run.waiting")[];
  active: boolean;
  created_at: string;
  secret: string;
}

export interface OpenApproval {
  approval_id: string;
  reason: "tool" | "plan" | "result" | "question" | "outcome_unknown";
  name: string | null;
}

/** It holds nothing that a user or a model wrote. `error` is a code. */
export interface RunNews {
  run_id: string;
  conversation_id: string | null;
  mode: string;
  status: "queued" | "running" | "waiting" | "paused" | "succeeded" | "failed" | "cancelled";
  outcome: "success" | "unverified" | "incomplete" | "timeout" | "truncated" | "budget" | "empty_fallback" | "cancelled" | "error" | null;
  error: string | null;
  approvals: OpenApproval[];
}

/** `data` is null in a `ping`. */
export interface WebhookMessage {
  type: "run.finished" | "run.waiting" | "ping";
  timestamp: string;
  data: RunNews | null;
}

/** `result` is the last attempt's HTTP status or cause, and `explanation` says it in words. */
export interface DeliveryDetail {
  id: string;
  message: WebhookMessage;
  state: "pending" | "delivered" | "failed";
  attempts: number;
  next_attempt: string | null;
  result: string;
  explanation: string;
}
