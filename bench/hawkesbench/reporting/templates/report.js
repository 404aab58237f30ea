// The choices of the report's page, and what follows from them. `data` comes from report_page.py.

const byId = (id) => document.getElementById(id);
const pickers = ["scenario", "hints", "d"].map(byId);
const boxes = [...document.querySelectorAll("#methods input")];
const variants = data.variants;
let place = data.start;

const isHere = (item) => item.place.every((part, i) => part === place[i]);
const isChosen = (item) => !item.variant || boxes[variants.indexOf(item.variant)].checked;
const currentCell = () => data.cells.find(isHere);
const rowsOf = ({ rows: [first, end] }) => Array.from({ length: end - first }, (_, i) => first + i);

// Offer these values, keep `wanted` if it is among them, and return the one that is selected.
function offer(select, values, wanted, title = String) {
  select.replaceChildren(...values.map((value) => page.element("option", { value }, title(value))));
  select.selectedIndex = Math.max(0, values.indexOf(wanted));
  select.chosen = () => values[select.selectedIndex];
  return select.chosen();
}

// Each picker offers only what exists under the ones before it.
function offerPlaces() {
  let cells = data.cells;
  place = pickers.map((select, i) => {
    const value = offer(select, [...new Set(cells.map((cell) => cell.place[i]))], place[i]);
    cells = cells.filter((cell) => cell.place[i] === value);
    return value;
  });
  const cell = currentCell();
  const lengths = new Set(cell.curves.flatMap(rowsOf).map((row) => data.counts.T_over_log_d[row]));
  offer(byId("length"), [...lengths].sort((a, b) => a - b), cell.length);
  const present = cell.curves.map((curve) => curve.variant);
  boxes.forEach((box, i) => (box.parentElement.style.opacity = present.includes(variants[i]) ? 1 : 0.45));
}

function showCharts(id, charts) {
  const holder = byId(id);
  const narrowed = charts.map((chart) => ({ ...chart, series: chart.series.filter(isChosen), all: chart.series }));
  const shown = narrowed.filter(({ series, all }) => series.some((one) => one.variant) || !all.some((one) => one.variant));
  const part = holder.closest("section, details");
  if (part) part.hidden = !shown.length;
  holder.querySelectorAll(".js-plotly-plot").forEach((plot) => Plotly.purge(plot));
  if (!shown.length) return holder.replaceChildren(page.element("p", {}, holder.dataset.empty ?? ""));
  if (part?.open === false) return holder.replaceChildren();
  holder.replaceChildren(...shown.map(() => page.element("div")));
  shown.forEach((chart, i) => drawChart(holder.children[i], chart));
}

const chartsHere = (...kinds) => kinds.flatMap((kind) => data.charts[kind].filter(isHere)).map(({ json }) => JSON.parse(json));

// Rows are objects; a column that is empty in all of them is left out.
function showRows(id, rows) {
  const columns = Object.keys(rows[0] ?? {}).filter((name) => rows.some((row) => row[name] !== ""));
  page.table(id, { columns, rows: rows.map((row) => columns.map((name) => row[name])) });
}

const rowsHere = (name) => data.tables[name].filter((row) => isHere(row) && isChosen(row));

function showAnswer() {
  const [best, next] = rowsHere("leaderboard");
  const c50 = best?.cells.c50 ?? "";
  let answer = "";
  if (/^\d/.test(c50)) answer = `${best.variant} gets half the trials exact at T / log d = ${c50}.`;
  else if (c50.startsWith("under")) answer = `${best.variant} gets half the trials exact at a T / log d ${c50}.`;
  else if (best) answer = "No method got half the trials exact at the lengths tried. Compare them at a fixed length, below.";
  if (/^\d/.test(next?.cells.c50)) answer += ` Next is ${next.variant}, at ${next.cells.c50}.`;
  byId("answer").textContent = answer;
}

function showFixedLength() {
  const { T_over_log_d, trials, failed, exact } = data.counts;
  const length = byId("length").chosen();
  const points = currentCell().curves.filter(isChosen).map((curve) => ({
    curve,
    row: rowsOf(curve).find((row) => T_over_log_d[row] === length),
  }));
  const measures = data.measures.filter(({ mean }) => points.some(({ row }) => (mean[row] ?? null) !== null));
  const cellsOf = ({ curve, row }) => {
    if (row === undefined || !trials[row]) {
      return [curve.variant, curve.cut, row === undefined ? "not run at this length" : "skipped", ...measures.map(() => "")];
    }
    const figure = ({ mean, margin, absent }) => {
      if (mean[row] === null) return failed[row] === trials[row] ? "failed" : absent;
      return margin[row] ? `${mean[row]} ± ${margin[row]}` : mean[row];
    };
    const outcome = `${exact[row]} of ${trials[row]}${failed[row] ? `, ${failed[row]} failed` : ""}`;
    return [curve.variant, curve.cut, outcome, ...measures.map(figure)];
  };
  page.table("fixed", { columns: ["method", "cut", "exact", ...measures.map(({ title }) => title)], rows: points.map(cellsOf) });
}

function showMeasure() {
  const measure = byId("measure").chosen();
  if (!measure) return showCharts("measured", []);
  const { mean, margin, title, share } = measure;
  const within = (value) => (share ? Math.min(1, Math.max(0, value)) : value);
  const series = currentCell().curves.map((curve) => {
    const rows = rowsOf(curve).filter((row) => mean[row] !== null);
    return {
      kind: "curve",
      label: curve.variant,
      variant: curve.variant,
      look: data.looks[variants.indexOf(curve.variant)],
      x: rows.map((row) => data.counts.T_over_log_d[row]),
      y: rows.map((row) => mean[row]),
      yEnds: [-1, 1].map((side) => rows.map((row) => within(mean[row] + side * margin[row]))),
    };
  });
  const drawn = series.filter(({ x }) => x.length);
  const chart = { title: `${place[0]}, hints=${place[1]}, d = ${place[2]}`, x: data.lengthAxis, y: { title }, series: drawn };
  showCharts("measured", drawn.length ? [chart] : []);
}

function showAll() {
  showAnswer();
  showCharts("cost", chartsHere("cost_of_recovery", "cost"));
  for (const kind of Object.keys(data.charts).filter((name) => !name.startsWith("cost"))) {
    showCharts(kind, chartsHere(kind));
  }
  for (const name of Object.keys(data.tables)) showRows(name, rowsHere(name).map((row) => row.cells));
  byId("cuts").parentElement.hidden = !rowsHere("cuts").length;
  showFixedLength();
  showMeasure();
}

for (const select of pickers) {
  select.onchange = () => {
    place = pickers.map((picker) => picker.chosen());
    offerPlaces();
    showAll();
  };
}
boxes.forEach((box) => (box.onchange = showAll));
byId("length").onchange = showFixedLength;
byId("measure").onchange = showMeasure;
// Charts in a closed section are drawn when it opens, since plotly needs their width.
for (const holder of document.querySelectorAll("details > .charts")) {
  holder.parentElement.ontoggle = () => showCharts(holder.id, chartsHere(holder.id));
}
offer(byId("measure"), data.measures, data.measures[0], ({ title }) => title);
offerPlaces();
showAll();
