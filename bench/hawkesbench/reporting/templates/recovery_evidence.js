// The tables of pairs, and the evidence on the pair that is picked.
const rowOf = new Map();
const digits = (value, count = 3) => (value === null ? null : Number(value.toPrecision(count)));
const chance = (pair) => (pair.probability === null ? null : Math.floor(1000 * pair.probability) / 1000);
const colourOf = (pair) => (pair.why ? GREY : pair.ratio < 0 ? INHIBITS : EXCITES);

function listPairs() {
  const stated = [...data.edges, ...data.misses].some((pair) => pair.probability !== null);
  const sureness = stated ? ["probability", chance] : ["score", (pair) => digits(pair.score)];
  const ends = [["source", (pair) => data.names[pair.source]], ["target", (pair) => data.names[pair.target]]];
  const halves = ["holds in halves", (pair) => pair.evidence?.halves];
  const unit = data.lagUnit;
  const latency = [`latency${unit.name && ` (${unit.name})`}`, (pair) => digits(pair.latency * unit.scale)];
  fillTable("edges", data.edges, [...ends, ["ratio", (pair) => digits(pair.ratio)], sureness, latency, halves]);
  fillTable("misses", data.misses, [...ends, sureness, ["why it is no edge", (pair) => pair.why]]);
  const first = data.edges.find((pair) => pair.source !== pair.target) ?? data.edges[0] ?? data.misses[0];
  if (first) pickPair(first);
}

function fillTable(id, pairs, columns) {
  if (!pairs.length) return;
  const rows = pairs.map((pair) => columns.map(([, cell]) => cell(pair)));
  const table = page.table(id, { columns: columns.map(([name]) => name), rows });
  [...table.tBodies[0].rows].forEach((row, place) => {
    rowOf.set(pairs[place], row);
    row.tabIndex = 0;
    row.onclick = () => pickPair(pairs[place]);
    row.onkeydown = (event) => event.key === "Enter" && row.click();
  });
}

function pickPair(pair) {
  document.querySelector("tr.picked")?.classList.remove("picked");
  rowOf.get(pair).classList.add("picked");
  byId("evidence").hidden = false;
  byId("pair").textContent = `source ${data.names[pair.source]} → target ${data.names[pair.target]}`;
  byId("correlogram").hidden = byId("by-half").hidden = !pair.evidence;
  byId("halves").textContent = describe(pair);
  if (pair.evidence) drawEvidence(pair);
}

function describe(pair) {
  const error = pair.error ? ` ± ${digits(pair.error, 2)}` : "";
  const effect = `Each event of the source ${pair.ratio < 0 ? "removes" : "adds"} ${digits(Math.abs(pair.ratio))}${error} events of the target, over about ${pair.lasts}.`;
  const what = pair.why ? `Not an edge: ${pair.why}.` : effect;
  if (!pair.evidence) return what;
  const [first, second] = pair.evidence.z.map((z) => z.toFixed(1));
  const where = { both: "both halves", neither: "neither half alone", "first only": "the first half only", "second only": "the second half only" };
  return `${what} It shows in ${where[pair.evidence.halves]} (${first} and ${second} standard errors from no edge).`;
}

function drawEvidence(pair) {
  const { lags, counts, exposure, without, fitted, kernel, unit } = pair.evidence;
  const x = lags.slice(1).map((end, bin) => (end + lags[bin]) / 2);
  const width = lags.slice(1).map((end, bin) => end - lags[bin]);
  // The rate in each bin over these halves, from the number of events in a half and a bin.
  const rate = (halves, events) => x.map((_, bin) => {
    const sum = (value) => halves.reduce((total, half) => total + value(half, bin), 0);
    const watched = sum((half) => exposure[half][bin]);
    return watched ? sum(events) / watched : null;
  });
  const observed = (halves) => rate(halves, (half, bin) => counts[half][bin]);
  const noEdge = (halves) => rate(halves, (half, bin) => without[half][bin] * exposure[half][bin]);
  const bars = (halves) => ({ type: "bar", x, width, y: observed(halves), marker: { color: "#b9c6d8" }, name: "observed" });
  const line = (y, name, style) => ({ x, y, name, mode: "lines", line: style });
  const baseline = (halves) => line(noEdge(halves), "expected with no edge", { color: INK, width: 1.5 });
  const traces = [bars([0, 1]), baseline([0, 1])];
  if (!pair.why) {
    const withKernel = noEdge([0, 1]).map((value, bin) => (x[bin] > 0 ? value + kernel[bin] : null));
    traces.push(line(withKernel, "that, plus the fitted kernel", { color: colourOf(pair), width: 2.5 }));
    traces.push(line(fitted, "expected by the whole model", { color: "#5c3d99", width: 1.2, dash: "dot" }));
  }
  page.plot("correlogram", traces, {
    height: 340, margin: { t: 50, r: 10, l: 65, b: 45 }, legend: { orientation: "h", y: 1, yanchor: "bottom", font: { size: 11 } },
    xaxis: { title: { text: `lag after an event of the source (${unit})` }, zerolinecolor: GREY },
    yaxis: { title: { text: `events of the target / ${unit}` }, rangemode: "tozero", exponentformat: "e" },
  }, { displayModeBar: false });
  const halves = [0, 1].flatMap((half) => [bars([half]), baseline([half])].map((trace) => ({ ...trace, xaxis: half ? "x2" : "x" })));
  page.plot("by-half", halves, {
    height: 170, margin: { t: 5, r: 10, l: 65, b: 45 }, showlegend: false, yaxis: { rangemode: "tozero", exponentformat: "e" },
    xaxis: { domain: [0, 0.48], title: { text: "first half" } }, xaxis2: { domain: [0.52, 1], title: { text: "second half" } },
  }, { displayModeBar: false });
}
