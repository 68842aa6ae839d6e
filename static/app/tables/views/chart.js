import { html } from "../../html.js";
import { formatNumber } from "../../format.js";
import { gettext, interpolate } from "../../i18n.js";
import { Note } from "../../run/notices.js";
import { displayText, hueOf, isNumeric, shownAs } from "../values.js";
import { byName, Problem, Sample, Select, useAnswer } from "../widgets.js";
import { counted, TOTALS } from "../words.js";
import { Pie, Plot } from "./plots.js";

/** @import {Field} from "../state.js" */
/** @import {Table} from "../store/table.js" */
/** @import {Chart, Groups} from "../types.js" */

const MOST_POINTS = { bar: 100, line: 1000, pie: 24 };
const KINDS = { bar: gettext("Bars"), line: gettext("Line"), pie: gettext("Pie") };
const BUCKETS = { day: gettext("Day"), month: gettext("Month"), year: gettext("Year") };

/** @param {Field} field */
const isDate = (field) => shownAs(field).startsWith("date");
/** @param {Field} field */
const isAmount = (field) => isNumeric(field) && shownAs(field) !== "duration";

/** A chart that nobody has set up counts the records by a likely field.
 * @param {Field[]} fields @returns {Chart} */
function firstChart(fields) {
  const likely = ["single_select", "date", "datetime", "text"];
  const [x] = [...likely.flatMap((each) => fields.filter((f) => shownAs(f) === each)), ...fields];
  return { type: "bar", x: x.id, y: null, function: "count", bucket: "month" };
}

/** @param {{table: Table}} props */
export function ChartView({ table }) {
  const fields = table.readable.value;
  const chart = table.layout.value.chart ?? firstChart(fields);
  const x = fields.find(({ id }) => id === chart.x) ?? fields[0];
  const y = fields.find(({ id }) => id === chart.y);
  const change = (/** @type {object} */ part) => table.arrange({ chart: { ...chart, ...part } });
  const bound = (/** @type {keyof Chart} */ key) => ({
    value: chart[key] ?? "",
    onValue: (/** @type {string} */ value) => change({ [key]: value }),
  });
  const { sum, average, min, max } = TOTALS;

  return html`<div class="chart-view">
    <div class="side-by-side">
      <${Select} label=${gettext("Chart")} choices=${Object.entries(KINDS)} ...${bound("type")} />
      <${Select} label=${gettext("For each")} choices=${byName(fields)} ...${bound("x")} />
      ${isDate(x) &&
      html`<${Select} label=${gettext("Period")} choices=${Object.entries(BUCKETS)}
        ...${bound("bucket")} />`}
      <${Select} label=${gettext("Show")} value=${y?.id ?? ""}
        choices=${[["", gettext("Number of records")], ...byName(fields.filter(isAmount))]}
        onValue=${(/** @type {string} */ id) =>
          change({ y: id || null, function: id ? "sum" : "count" })} />
      ${y &&
      html`<${Select} label=${gettext("Function")} ...${bound("function")}
        choices=${Object.entries({ sum, average, min, max })} />`}
    </div>
    <${Figure} key=${JSON.stringify(chart)} table=${table} chart=${chart} x=${x} y=${y} />
  </div>`;
}

/** @param {{table: Table, chart: Chart, x: Field, y?: Field}} props */
function Figure({ table, chart, x, y }) {
  const question = {
    ...table.scope.value,
    group: [x.id],
    measures: y ? [{ field: y.id, function: chart.function }] : [],
    bucket: chart.bucket,
    limit: MOST_POINTS[chart.type],
  };
  /** @type {ReturnType<typeof useAnswer<Groups>>} */
  const { answer, error } = useAnswer(`${table.url}/summary`, question, table.info.value?.revision);
  if (!answer) return html`<${Problem} error=${error} />`;

  const rounded =
    y && chart.function === "average" ? { ...y, options: { decimals: 2, ...y.options } } : y;
  const points = answer.groups.map(({ key: [key], count, values: [value] }) => ({
    label: displayText(x, key) || gettext("(empty)"),
    text: rounded ? displayText(rounded, value) : formatNumber(count),
    value: Number(y ? value : count),
    isEmpty: key === null,
    hue: x.options.choices?.length ? hueOf(x, String(key)) : undefined,
  }));
  const measure = y ? `${TOTALS[chart.function]}: ${y.name}` : gettext("Number of records");
  const title = interpolate(gettext("%(measure)s, by %(field)s"), { measure, field: x.name });
  const skipped = answer.groups.reduce((sum, { skipped: [count = 0] }) => sum + count, 0);
  const warnings = [
    answer.truncated &&
      counted(gettext("Only the first %(count)s groups are shown."), points.length),
    skipped && counted(gettext("Cells left out, such as errors: %(count)s"), skipped),
    chart.type === "pie" &&
      points.some(({ value }) => value < 0) &&
      gettext("A pie leaves out negative values."),
  ];
  if (!points.length) return html`<p class="muted">${gettext("No records match.")}</p>`;
  return html`
    <figure>
      <figcaption>${title}</figcaption>
      ${warnings.map((text) => (text ? html`<${Note} warning text=${text} />` : null))}
      <${chart.type === "pie" ? Pie : Plot} points=${points} type=${chart.type} title=${title}
        isPercent=${y && shownAs(y) === "percent"} />
    </figure>
    <${Sample} caption=${gettext("The chart's values")} head=${[x.name, measure]}
      rows=${points.map(({ label, text }) => [label, text])} />
  `;
}
