// Line and scatter charts. Series differ in marker and dash as well as in colour.

const markers = [
  "M-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0",
  "M-3.7-3.7h7.4v7.4h-7.4z",
  "M0-5l4.8 8.6h-9.6z",
  "M0-5.2l5.2 5.2-5.2 5.2-5.2-5.2z",
  "M0 5l4.8-8.6h-9.6z",
];
const dashes = [null, "6 3", "2 3"];

function seriesClass(index) {
  return `series-${index % 4}`;
}

function marker(index, x, y, attributes) {
  const d = markers[index % markers.length];
  return svg("path", { class: "point", d, transform: `translate(${x} ${y})`, ...attributes });
}

/** `swatch(index)` draws an item's sample about the point (9, 7). */
function legend(names, swatch) {
  const item = (name, index) => html("span", null, svg("svg", { width: 18, height: 14 }, swatch(index)), name);
  return html("div", { class: "legend" }, names.map(item));
}

function roundStep(least) {
  const power = 10 ** Math.floor(Math.log10(least));
  return [1, 2, 5, 10].map((factor) => factor * power).find((step) => step >= least);
}

function linearTicks(low, high, axis) {
  const step = Math.max(roundStep((high - low || 1) / 6), axis.whole ? 1 : 0);
  const ticks = [];
  for (let count = Math.ceil(low / step); count * step <= high; ++count) ticks.push(count * step);
  return ticks;
}

function logTicks(low, high) {
  const ticks = [];
  for (let power = Math.floor(Math.log10(low)); 10 ** power <= high; ++power) {
    ticks.push(...(high / low > 300 ? [1] : [1, 2, 5]).map((factor) => factor * 10 ** power));
  }
  return ticks.filter((tick) => tick >= low && tick <= high);
}

/** An axis is {title, log, whole, zero, tight, names}; with `names`, values are positions among them. */
function scaleOf(axis, values, from, to) {
  const warp = axis.log ? Math.log : (value) => value;
  const unwarp = axis.log ? Math.exp : (value) => value;
  const most = warp(largest(values));
  const least = axis.zero ? 0 : warp(-largest(values.map((value) => -value)));
  const margin = axis.names ? 0.5 : axis.tight && most > least ? 0 : 0.08 * (most - least || Math.abs(most) || 1);
  const [low, high] = [axis.zero ? 0 : least - margin, most + margin];
  const ticks = axis.names?.map((_, index) => index) ??
    (axis.log ? logTicks(unwarp(low), unwarp(high)) : linearTicks(low, high, axis));
  const compact = { notation: most >= 1e5 || axis.log ? "compact" : "standard", maximumSignificantDigits: 6 };
  return {
    ticks,
    label: (tick) => axis.names?.[tick] ?? tick.toLocaleString("en-US", compact),
    at: (value) => +(from + ((to - from) * (warp(value) - low)) / (high - low)).toFixed(1),
  };
}

function drawSeries(series, index, x, y) {
  const places = series.points.map((point) => [x.at(point.x), y.at(point.y)]);
  const path = `M${places.join("L")}`;
  const point = ({ tip, hollow, onclick }, at) =>
    marker(index, ...places[at], { tip, onclick, class: hollow ? "point hollow" : "point" });
  return svg("g", { class: seriesClass(index) },
    series.area && svg("path", { class: "area", d: `${path}V${y.at(0)}H${places[0][0]}z` }),
    series.line && svg("path", { class: "line", d: path, "stroke-dasharray": dashes[index % dashes.length] }),
    !series.area && series.points.map(point));
}

/**
 * `series` are {name, points: [{x, y, tip, hollow, onclick}], line, area}; `levels` are {y, label}, drawn
 * across; `diagonal` labels the line on which x equals y.
 */
function chart({ series, x: xAxis, y: yAxis, levels = [], diagonal, width = 560, height = 280 }) {
  const [left, right, top, bottom] = [52, width - 14, 12, height - 38];
  const points = series.flatMap((one) => one.points);
  let xs = points.map((point) => point.x);
  let ys = [...points, ...levels].map((point) => point.y);
  if (diagonal) xs = ys = [...xs, ...ys];
  const x = scaleOf(xAxis, xs, left, right);
  const y = scaleOf(yAxis, ys, bottom, top);
  const line = (name, x1, y1, x2, y2) => svg("line", { class: name, x1, y1, x2, y2 });
  const text = (content, at, anchor, more) => svg("text", { x: at[0], y: at[1], "text-anchor": anchor, ...more }, content);
  const guide = { class: "guide-label" };

  const drawing = svg("svg",
    { class: "chart", viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": `${yAxis.title} against ${xAxis.title}` },
    y.ticks.map((tick) => [line("grid", left, y.at(tick), right, y.at(tick)), text(y.label(tick), [left - 6, y.at(tick) + 4], "end")]),
    x.ticks.map((tick) => [line("axis", x.at(tick), bottom, x.at(tick), bottom + 4), text(x.label(tick), [x.at(tick), bottom + 16], "middle")]),
    line("axis", left, bottom, right, bottom),
    text(xAxis.title, [(left + right) / 2, height - 5], "middle"),
    text(yAxis.title, [-(top + bottom) / 2, 11], "middle", { transform: "rotate(-90)" }),
    diagonal && [line("guide", left, bottom, right, top), text(diagonal, [right - 34, top + 10], "end", guide)],
    levels.map((level) => line("guide", left, y.at(level.y), right, y.at(level.y))),
    series.map((one, index) => drawSeries(one, index, x, y)),
    levels.map((level) => text(level.label, [right, y.at(level.y) - 5], "end", guide)));
  const swatch = (index) => svg("g", { class: seriesClass(index) }, marker(index, 9, 7));
  return html("div", null, series.length > 1 && legend(series.map((one) => one.name), swatch), drawing);
}
