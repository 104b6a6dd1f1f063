// The pipeline timeline, and register occupancy against time.

const rowHeight = 17;
const widestTimeline = 12000;

// An entry's cycles are those of fetch, dispatch, issue, completion and retirement.
const phases = [
  { name: "fetch to dispatch", class: "phase-front", height: 1, span: ({ cycles, queued }) => [cycles[0], queued] },
  { name: "waits for an operand", class: "phase-operand", height: 4, span: ({ queued, ready }) => [queued, ready] },
  { name: "waits for a port", class: "phase-port", height: 7, span: ({ cycles, ready }) => [ready, cycles[2]] },
  { name: "stalls on memory or data", class: "phase-stall", height: 8, span: ({ cycles, resumed }) => [cycles[2], resumed] },
  { name: "executes", class: "phase-execute", height: 12, span: ({ cycles, resumed }) => [resumed, Math.max(cycles[3], resumed + 0.3)] },
  { name: "waits to retire", class: "phase-retire", height: 2, span: ({ cycles }) => [cycles[3], cycles[4]] },
];

function phaseBox(phase, x, width, middle) {
  return svg("rect", { class: phase.class, x, width, y: middle - phase.height / 2, height: phase.height, rx: 1 });
}

function entryTip(entry, line) {
  const [, dispatched, issued, completed, retired] = entry.cycles;
  return [
    line.text,
    `dispatched ${dispatched}, issued ${issued}, done ${completed}, retired ${retired}`,
    entry.ports.length > 0 && `on ${entry.ports.join(" ")}`,
    entry.held_by && `held by: ${entry.held_by}`,
    entry.mispredicted && "mispredicted",
  ].filter(Boolean).join("\n");
}

function timelineSection(result) {
  if (!result.timeline) return null;
  const { entries, first } = result.timeline;
  const end = entries.at(-1).cycles[4] + 2;
  const longestLife = largest(entries.map(({ cycles }) => cycles[4] - cycles[0]), 1);
  const scale = Math.min(Math.max(800 / longestLife, 3), 14, widestTimeline / end);
  const x = (cycle) => +(8 + cycle * scale).toFixed(1);
  const middle = (index) => (index + 0.5) * rowHeight;
  const [width, height] = [Math.max(x(end), 880), entries.length * rowHeight];
  const consumers = entries.map(() => []);
  entries.forEach((entry, index) => entry.producers.forEach((producer) => consumers[producer].push(index)));

  const links = svg("g");
  const link = (from, to) => {
    const [x1, y1, x2, y2] = [x(entries[from].cycles[3]), middle(from), x(entries[to].cycles[2]), middle(to)];
    return [
      svg("path", { class: "link", d: `M${x1} ${y1}C${x1 + 18} ${y1} ${x2 - 24} ${y2} ${x2 - 5} ${y2}` }),
      svg("path", { class: "link-end", d: `M${x2} ${y2}l-6-3.5v7z` }),
    ];
  };
  const hover = (index, on) => {
    const mark = (name) => (other) => [names[other], rows[other]].forEach((element) => element.classList.toggle(name, on));
    mark("hovered")(index);
    entries[index].producers.forEach(mark("producer"));
    consumers[index].forEach(mark("consumer"));
    links.replaceChildren();
    if (on) fill(links, null, [entries[index].producers.map((from) => link(from, index)), consumers[index].map((to) => link(index, to))]);
  };
  const behaviour = (entry, index) => ({
    tip: entryTip(entry, result.listing[entry.listing]),
    onmouseenter: () => hover(index, true),
    onmouseleave: () => hover(index, false),
  });
  const digits = String(first + entries.length).length;
  const names = entries.map((entry, index) =>
    html("div", behaviour(entry, index),
      html("span", { class: "faint" }, String(first + index).padStart(digits)),
      html("span", { class: "series-1" }, entry.critical ? " \u25c6 " : "   "),
      result.listing[entry.listing].text));
  const rows = entries.map((entry, index) =>
    svg("g", { class: "entry", ...behaviour(entry, index) },
      svg("rect", { class: "band", y: index * rowHeight, width, height: rowHeight }),
      phases.map((phase) => {
        const [from, to] = phase.span(entry);
        return to > from && phaseBox(phase, x(from), Math.max(x(to) - x(from), 1), middle(index));
      })));

  const step = Math.max(roundStep(50 / scale), 1);
  const ticks = Array.from({ length: Math.ceil(width / scale / step) }, (_, count) => count * step);
  // Rows drift to the right as they go down, so the view follows the top one.
  let followed = 0;
  const follow = ({ target }) => {
    if (target.scrollTop === followed) return;
    followed = target.scrollTop;
    target.scrollLeft = x(entries[Math.min(Math.floor(followed / rowHeight), entries.length - 1)].cycles[0]) - 8;
  };
  const view = html("div", { class: "timeline scroll", tabindex: 0, onscroll: follow },
    html("div", { class: "names" }, html("div", { class: "ruler" }, "cycle"), names),
    html("div", null,
      svg("svg", { class: "ruler", width, height: rowHeight }, ticks.map((tick) => svg("text", { x: x(tick) + 2, y: 12 }, tick))),
      svg("svg", { width, height }, ticks.map((tick) => svg("line", { class: "grid", x1: x(tick), x2: x(tick), y2: height })), rows, links)));
  return section("Pipeline timeline",
    `Instructions ${whole(first)} to ${whole(first + entries.length - 1)} of the measured run. Point at one to see what it waits for, and what waits for it.`,
    legend(phases.map((phase) => phase.name), (index) => phaseBox(phases[index], 1, 16, 7)), view);
}

function occupancySection(result) {
  const renames = Object.keys(result.register_files).length > 0;
  const overRun = result.occupancy && (result.mode === "executed" || !result.timeline);
  const files = Object.entries((overRun ? result.occupancy : result.timeline?.occupancy) ?? {});
  if (files.length === 0) return null;
  const plot = ([file, { size, step, values }]) => html("div", { class: "plot" }, chart({
    series: [{ points: values.map((y, index) => ({ x: index * step, y })), line: true, area: true }],
    levels: [{ y: size, label: `capacity ${size}` }],
    x: { title: "cycle", whole: true, tight: true },
    y: { title: `${file} registers`, zero: true, whole: true },
    width: files.length > 2 ? 400 : 560,
    height: 190,
  }));
  const hint = `${renames ? "Physical registers in use" : "Live registers, as this core does not rename"}, over ${overRun ? "the measured run" : "the timeline"}.`;
  return section("Register occupancy", hint, columns(files.map(plot)));
}
