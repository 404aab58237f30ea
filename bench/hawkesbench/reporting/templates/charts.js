// Drawing a chart of charts.py with plotly.

// An end beyond the measured range is not drawn, but the other one is.
const known = (ends, middle) => ends.map((end) => end.map((value, i) => value ?? middle[i]));

function bars(ends, middle, colour) {
  if (!ends) return { visible: false };
  const [low, high] = known(ends, middle);
  const reach = (end) => end.map((value, i) => Math.abs(value - middle[i]));
  return { symmetric: false, array: reach(high), arrayminus: reach(low), color: colour, thickness: 1.2, width: 0 };
}

function tracesOf(series, bandOpacity) {
  const { kind, label, look, x, y } = series;
  const name = label || series.variant;
  const banded = kind === "curve" && x.length > 1 && series.yEnds;
  const main = {
    x, y, name,
    legendgroup: name,
    showlegend: Boolean(label),
    mode: { curve: "lines+markers", points: "markers", line: "lines" }[kind],
    line: { color: look.colour, dash: look.dash, width: kind === "line" ? 1.3 : 2 },
    marker: { color: look.colour, symbol: look.marker, size: kind === "points" ? 10 : 7 },
    error_x: bars(series.xEnds, x, look.colour),
    error_y: bars(banded ? null : series.yEnds, y, look.colour),
    hoverlabel: { namelength: -1 },
  };
  if (!banded) return [main];
  const [low, high] = known(series.yEnds, y);
  const there = x.map((_, i) => i).filter((i) => y[i] !== null);
  const back = [...there].reverse();
  const band = {
    x: [...there, ...back].map((i) => x[i]),
    y: [...there.map((i) => low[i]), ...back.map((i) => high[i])],
    mode: "none", fill: "toself", fillcolor: look.colour, opacity: bandOpacity,
    legendgroup: name, showlegend: false, hoverinfo: "skip",
  };
  return [band, main];
}

// Round numbers for a logarithmic axis, which plotly would label with bare digits.
function roundTicks(values) {
  const positive = values.filter((value) => value > 0);
  const low = positive.reduce((a, b) => Math.min(a, b), Infinity);
  const high = positive.reduce((a, b) => Math.max(a, b), 0);
  const spread = high / low;
  const steps = spread < 3 ? [1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 7, 8] : spread < 12 ? [1, 1.5, 2, 3, 5, 7] : spread < 300 ? [1, 2, 5] : [1];
  const ticks = spread < 1.3 ? [low, high] : [];
  for (let power = Math.floor(Math.log10(low)) - 1; spread >= 1.3 && power <= Math.log10(high) + 1; power++) {
    ticks.push(...steps.map((step) => Number((step * 10 ** power).toPrecision(2))));
  }
  return ticks.map((tick) => [tick, String(tick)]);
}

function axisOf(axis, values) {
  const ticks = axis.ticks?.length ? axis.ticks : axis.log ? roundTicks(values) : [];
  return {
    title: { text: axis.title },
    type: axis.log ? "log" : "linear",
    automargin: true,
    zeroline: false,
    ...(axis.span && { range: [...axis.span] }),
    ...(ticks.length && { tickvals: ticks.map(([at]) => at), ticktext: ticks.map(([, text]) => text) }),
  };
}

function drawChart(holder, chart) {
  const all = (name) => chart.series.flatMap((series) => [...series[name], ...(series[`${name}Ends`] ?? []).flat()]);
  const rows = chart.y.ticks?.length;
  // As `Chart.band_opacity`, but of the methods that are chosen.
  const bandOpacity = Math.min(0.12, 0.3 / chart.series.filter(({ kind }) => kind === "curve").length);
  const narrow = holder.clientWidth < 700;
  const layout = {
    title: { text: chart.title, font: { size: 14 } },
    xaxis: axisOf(chart.x, all("x")),
    yaxis: axisOf(chart.y, all("y")),
    height: rows ? 130 + 24 * rows : 440,
    showlegend: !rows,
    legend: { tracegroupgap: 0, ...(narrow && { orientation: "h", y: -0.22 }) },
    hovermode: "closest",
  };
  page.plot(holder, chart.series.flatMap((series) => tracesOf(series, bandOpacity)), layout);
}
