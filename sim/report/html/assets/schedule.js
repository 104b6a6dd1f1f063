// The kernel of a pipelined loop: which instruction, of which stage, takes each port in each cycle.

function slotOf(instruction, held) {
  const mnemonic = instruction.text.replace(/^.*? = /, "").split(/\s/)[0];
  return html("span",
    {
      class: `slot ${seriesClass(instruction.stage)}${held ? " held" : ""}`,
      tip: `${instruction.text}\nstage ${instruction.stage}, cycle ${instruction.cycle} of its iteration`,
    },
    html("b", null, instruction.stage), html("span", null, held ? "\u22ee" : mnemonic));
}

function scheduleSection(result) {
  const schedule = result.modulo_schedule;
  if (!schedule) return null;
  const rows = Array.from({ length: schedule.ii }, () => new Map(schedule.ports.map((port) => [port, []])));
  for (const instruction of schedule.instructions) {
    for (const { port, delay, hold } of instruction.ports) {
      for (let held = 0; held < Math.min(hold, schedule.ii); ++held) {
        rows[(instruction.cycle + delay + held) % schedule.ii].get(port)?.push(slotOf(instruction, held > 0));
      }
    }
  }
  const row = (slots, cycle) =>
    html("tr", null, html("td", { class: "faint" }, cycle), [...slots.values()].map((slot) => html("td", null, slot)));
  return section("Modulo schedule", "One pass through the kernel. The number before each instruction is its stage: how many passes ago its iteration began.",
    html("div", { class: "scroll" },
      html("table", { class: "schedule" },
        html("thead", null, html("tr", null, ["cycle", ...schedule.ports].map((name) => html("th", null, name)))),
        html("tbody", null, rows.map(row)))),
    figures(
      [schedule.ii, "initiation interval"],
      [schedule.res_mii, `ResMII (${schedule.busiest})`],
      [schedule.rec_mii, "RecMII"],
      [schedule.stages, "stages"],
      [schedule.unroll, "kernel unroll"],
      ...Object.entries(schedule.live).map(([file, { peak, size }]) => [`${peak} / ${size}`, `live ${file} values`])));
}
