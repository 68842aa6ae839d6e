// Generated from bitable/ by `python -m scripts.table_types`.

import type { JsonValue } from "../types.js";

export type FieldType = "text" | "number" | "currency" | "percent" | "checkbox" | "date" | "datetime" | "duration" | "single_select" | "multi_select" | "url" | "link" | "lookup" | "rollup" | "formula" | "ai";

export type PlainType = "text" | "number" | "currency" | "percent" | "checkbox" | "date" | "datetime" | "duration" | "single_select" | "multi_select" | "url";

export type Rollup = "sum" | "average" | "min" | "max" | "count" | "count_distinct" | "join";

export type Total = "count" | "filled" | "empty" | "distinct" | "sum" | "average" | "min" | "max";

export interface Choice {
  name: string;
  color: string;
}

/** Each type of field reads those that concern it. */
export interface Options {
  decimals: number | null;
  currency: string | null;
  format: "number" | "currency" | "percent" | "duration" | null;
  choices: Choice[];
  table: string | null;
  show: string | null;
  link: string | null;
  field: string | null;
  function: "sum" | "average" | "min" | "max" | "count" | "count_distinct" | "join" | null;
  instruction: string | null;
  output: "text" | "number" | "currency" | "percent" | "checkbox" | "date" | "datetime" | "duration" | "single_select" | "multi_select" | "url" | null;
  mode: "toolcall" | "json" | "text" | null;
  model: string | null;
}

/** `pending`: being recalculated or converted. `restricted`: it draws on a table that the caller cannot read, and has no values. With `run_id`, values are ready when that run ends. */
export interface FieldInfo {
  id: string;
  name: string;
  type: string;
  options: Record<string, JsonValue>;
  formula: string | null;
  result: string;
  pending: boolean;
  progress: number;
  restricted: boolean;
  can_undo: boolean;
  run_id: string | null;
}

export interface Failure {
  id: number;
  value: string;
}

/** Of `total` filled cells, `failed` would be emptied. */
export interface ConversionPreview {
  total: number;
  failed: number;
  examples: Failure[];
}

/** `file_name` is that of the file from which it was imported. */
export interface TableInfo {
  id: string;
  name: string;
  role: "viewer" | "editor" | "owner";
  record_count: number;
  revision: number;
  fields: FieldInfo[];
  file_name: string | null;
}

export interface ShareInfo {
  username: string;
  role: "viewer" | "editor";
  user_id: number;
}

/** Of records, `name` has the first few titles. `role` is the reader's in the table. */
export interface Trashed {
  id: string;
  kind: "table" | "field" | "records";
  name: string;
  record_count: number | null;
  table_id: string;
  table_name: string;
  role: "viewer" | "editor" | "owner";
  deleted_at: string;
}

/** `pending` names the fields being recalculated, and `written` the run that wrote a cell. */
export interface Row {
  id: number;
  version: number;
  fields: Record<string, JsonValue>;
  errors: Record<string, string>;
  pending: string[];
  written: Record<string, string>;
}

export interface Records {
  results: Row[];
  total: number;
  revision: number;
  offset: number;
  next: string | null;
}

export interface Provenance {
  field: string;
  run_id: string;
  conversation_id: string | null;
  model: string;
  sources: JsonValue[];
  at: string;
}

/** `kept` counts the changes left alone because of what was done after them. */
export interface Undone {
  undone: number;
  kept: number;
}

/** For each measure, `skipped` counts the cells that it had to leave out, such as errors. */
export interface Group {
  key: JsonValue[];
  count: number;
  values: JsonValue[];
  skipped: number[];
}

export interface Groups {
  groups: Group[];
  truncated: boolean;
}

export interface SortKey {
  field: string;
  descending: boolean;
}

export interface Chart {
  type: "bar" | "line" | "pie";
  x: string;
  y: string | null;
  function: "count" | "filled" | "empty" | "distinct" | "sum" | "average" | "min" | "max";
  bucket: "day" | "month" | "year" | null;
}

export interface Layout {
  kind: "grid" | "chart";
  sort: SortKey[];
  group: string[];
  totals: Record<string, "count" | "filled" | "empty" | "distinct" | "sum" | "average" | "min" | "max">;
  hidden: string[];
  widths: Record<string, number>;
  chart: Chart | null;
}

export interface ViewInfo {
  kind: "grid" | "chart";
  sort: SortKey[];
  group: string[];
  totals: Record<string, "count" | "filled" | "empty" | "distinct" | "sum" | "average" | "min" | "max">;
  hidden: string[];
  widths: Record<string, number>;
  chart: Chart | null;
  name: string;
  filter: string;
  id: string;
}

export interface RecordResult {
  type: string;
  value: JsonValue;
  id: number;
}

export interface FunctionInfo {
  name: string;
  signature: string;
  help: string;
  category: string;
}

export interface Answer {
  value: string;
  example: string;
}

/** Answered by sending one of the choices' values as `option`. */
export interface Question {
  column: string;
  option: string;
  message: string;
  choices: Answer[];
}

export interface LeftOut {
  row: number;
  reason: "title" | "header" | "total" | "note";
  cells: string[];
}

export interface ColumnPreview {
  name: string;
  type: "text" | "number" | "currency" | "percent" | "checkbox" | "date" | "datetime" | "duration" | "single_select" | "multi_select" | "url";
  options: Record<string, string>;
  samples: (string | null)[];
  note: string;
}

export interface SheetPreview {
  left_out: LeftOut[];
  left_out_count: number;
  notes: string[];
  name: string;
  header_row: number | null;
  row_count: number;
  columns: ColumnPreview[];
  skipped: string[];
  questions: Question[];
}

export interface Preview {
  file_id: string | null;
  sheet_names: string[];
  sheets: SheetPreview[];
}

/** `missing` counts the records whose key did not come. With `prune` they are `deleted`. */
export interface ImportedTable {
  left_out: LeftOut[];
  left_out_count: number;
  notes: string[];
  id: string;
  name: string;
  rows: number;
  inserted: number;
  updated: number;
  deleted: number;
  missing: number;
}

export interface Imported {
  tables: ImportedTable[];
}

/** Empty for a table that was not imported. */
export interface TableOrigin {
  source: string | null;
  source_table: string | null;
  query: string | null;
  key: string | null;
  left_out: LeftOut[];
  left_out_count: number;
  notes: string[];
  file_name: string | null;
  sheet: string | null;
  refreshed_at: string | null;
}

/** `tables` is given where the source was asked for by name. */
export interface SourceInfo {
  name: string;
  kind: string;
  tables: string[] | null;
}

export interface TrialRow {
  id: number;
  fields: Record<string, JsonValue>;
  error: string | null;
}

/** For all `rows`, at the trial's rate. `cost` is in US dollars, and null without prices. */
export interface Estimate {
  rows: number;
  tokens: number;
  cost: string | null;
  seconds: number;
}

export interface FillResult {
  total: number;
  filled: number;
  failed: number;
  spared: number;
  table_id: string;
  trial: TrialRow[] | null;
  estimate: Estimate | null;
}

/** `undone`: none of the cells that it filled is left. */
export interface FillInfo {
  total: number;
  filled: number;
  failed: number;
  spared: number;
  run_id: string;
  fields: string[];
  status: string;
  undone: boolean;
}

export interface FailedRow {
  id: number;
  fields: string[];
  reason: string;
  run_id: string;
}
