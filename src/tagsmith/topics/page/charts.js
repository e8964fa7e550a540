// A topic's volume and shares. Each point is [posts, share, low, high].

const DAY = 86400000;
const PERIOD = DAY * { day: 1, week: 7, month: 31, year: 366 }[data.timeline.by];
const starts = data.timeline.groups.map(Date.parse);
const span = starts.at(-1) + PERIOD - starts[0];
const largest = (values) => values.reduce((a, b) => Math.max(a, b), 0);

const described = ([posts, share, low, high]) =>
  `${counted(posts, "post")}, ${percent(share)} (${percent(low)} to ${percent(high)})`;

// A bar for each period, as one path. `ends` gives a point's lower and upper edge.
function bars(points, left, width, ends) {
  const thickness = (PERIOD / span) * width;
  const drawn = thickness > 5 ? thickness - 1 : thickness;
  return points.map((point, i) => {
    const [bottom, top] = ends(point);
    return `M${left + ((starts[i] - starts[0]) / span) * width} ${bottom}V${top}h${drawn}V${bottom}z`;
  }).join("");
}

function sparkline(topic) {
  const points = data.timeline.shares[topic];
  const peak = largest(points.map(([posts]) => posts)) || 1;
  return svg("svg", { viewBox: "0 0 200 26", preserveAspectRatio: "none", "aria-hidden": true },
    svg("path", { class: "rule", d: "M0 25.5H200" }),
    svg("path", { fill: colourOf(topic), d: bars(points, 0, 200, ([posts]) => [25, 25 - (25 * posts) / peak]) }));
}

// Round values from 0 to at least `peak`.
function ticks(peak, leastStep) {
  const power = 10 ** Math.floor(Math.log10(Math.max(peak / 4, leastStep)));
  const step = [1, 2, 5, 10].map((m) => m * power).find((s) => 4 * s >= peak);
  return Array.from({ length: Math.max(1, Math.ceil(peak / step - 1e-9)) + 1 }, (_, i) => i * step);
}

const tickPercent = (share) => `${+(100 * share).toFixed(2)}%`;

function timeChart(topic, width, asShare) {
  const points = data.timeline.shares[topic];
  const [left, top, bottom] = [48, 10, 170];
  // A quiet period's wide interval may leave the chart, rather than flatten all the rest.
  const peak = largest(points.map((point) => point[asShare ? 1 : 0]));
  const levels = asShare ? ticks(Math.min(1, 1.3 * peak), 0.001) : ticks(peak, 1);
  const y = (value) => Math.max(0, bottom - ((bottom - top) * value) / levels.at(-1));
  const shape = (ends, opacity) =>
    svg("path", { fill: colourOf(topic), opacity, d: bars(points, left, width - left, ends) });
  const dates = [0, 0.5, 1].map((at) => {
    const day = new Date(starts[0] + at * (starts.at(-1) - starts[0])).toISOString().slice(0, 10);
    const anchor = ["start", "middle", "end"][2 * at];
    return svg("text", { x: left + at * (width - left), y: bottom + 18, "text-anchor": anchor }, day);
  });
  const reading = html("p", { class: "quiet" }, "\u00a0");
  const read = (event) => {
    const time = starts[0] + ((event.offsetX - left) / (width - left)) * span;
    const i = Math.max(0, starts.findLastIndex((start) => start <= time));
    reading.textContent = `${data.timeline.groups[i]}: ${described(points[i])}`;
  };
  const chart = svg("svg", { height: bottom + 24, onpointermove: read, onpointerdown: read },
    ...levels.flatMap((level) => [
      svg("path", { class: "rule", d: `M${left} ${y(level)}H${width}` }),
      svg("text", { x: left - 6, y: y(level) + 4, "text-anchor": "end" }, (asShare ? tickPercent : number)(level)),
    ]),
    ...(asShare
      ? [shape(([, , low, high]) => [y(low), y(high)], 0.25), shape(([, share]) => [y(share) + 1, y(share) - 1], 1)]
      : [shape(([posts]) => [bottom, y(posts)], 1)]),
    ...dates);
  return [chart, reading];
}

function groupChart(topic, width) {
  const points = data.grouped.shares[topic];
  const [left, right, step] = [Math.min(150, 0.4 * width), width - 20, 22];
  const levels = ticks(largest(points.map((point) => point[3])), 0.001);
  const x = (share) => left + ((right - left) * share) / levels.at(-1);
  const bottom = step * points.length;
  return [svg("svg", { height: bottom + 22 },
    ...levels.flatMap((level) => [
      svg("path", { class: "rule", d: `M${x(level)} 0V${bottom}` }),
      svg("text", { x: x(level), y: bottom + 16, "text-anchor": "middle" }, tickPercent(level)),
    ]),
    ...points.map((point, i) => {
      const [y, name] = [step * (i + 0.5), data.grouped.groups[i] || "(none)"];
      return svg("g", {},
        svg("title", {}, `${name}: ${described(point)}`),
        svg("text", { x: left - 10, y: y + 4, "text-anchor": "end" }, shortened(name, Math.floor(left / 8))),
        svg("path", { stroke: colourOf(topic), "stroke-width": 6, opacity: 0.3, d: `M${x(point[2])} ${y}H${x(point[3])}` }),
        svg("circle", { fill: colourOf(topic), cx: x(point[1]), cy: y, r: 4 }));
    }))];
}

function showCharts(topic) {
  const { timeline, grouped } = data;
  const charts = [];
  if (starts.length) {
    charts.push([`Posts a ${timeline.by}`, (width) => timeChart(topic, width, false)]);
    charts.push([`Share of each ${timeline.by}, with 95% interval`, (width) => timeChart(topic, width, true)]);
  }
  if (grouped.count) {
    const cut = grouped.count > grouped.groups.length ? ` (largest ${grouped.groups.length} of ${number(grouped.count)})` : "";
    charts.push([`Share by ${grouped.by}${cut}, with 95% interval`, (width) => groupChart(topic, width)]);
  }
  const frames = charts.map(([title]) => html("div", {}, html("h3", {}, title)));
  byId("charts").replaceChildren(...frames);
  byId("findings").hidden = !charts.length;
  frames.forEach((frame, i) => frame.append(...charts[i][1](frame.clientWidth)));
  byId("charted").value = topic;
}
