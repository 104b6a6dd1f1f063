// The page of `sweep`: geometric means, then every result.

const times = (value) => `${value.toFixed(3)}×`;
const declined = (row) => (row.decisions ?? []).filter((decision) => !decision.applied);

function headlineSection(sweep) {
  const count = (key) => whole(unique(sweep.results.map((row) => row[key])).length);
  const gated = sweep.threshold_percent != null;
  const slower = gated ? `, ${whole(sweep.regressions)} slower than the baseline by more than ${sweep.threshold_percent}%` : "";
  return html("section", { class: "answer" },
    html("p", { class: "faint" }, `Sweep of ${sweep.input}; every figure is simulated`),
    html("h1", null, `${whole(sweep.results.length)} results, ${whole(sweep.failures)} failed${slower}`),
    figures([count("name"), "workloads"], [count("core"), "cores"], [count("variant"), "variants"]),
    warnings(sweep.warnings));
}

function meansSection(sweep) {
  const best = largest(sweep.geometric_means.map((mean) => mean.speedup ?? 0));
  return section("Geometric means", "The speed-up is over each core's first variant, on the workloads that have both.", table([
    { title: "core", value: (mean) => mean.core },
    { title: "variant", value: (mean) => mean.variant, class: "code wrap" },
    numberColumn("results", (mean) => mean.measured, whole),
    numberColumn("failed", (mean) => mean.failed || null, whole),
    numberColumn("cycles per\nelement", (mean) => mean.cost),
    numberColumn("speed-up", (mean) => mean.speedup, times),
    { value: (mean) => mean.speedup, show: (speedup) => meter(speedup / best, speedup < 1) },
    numberColumn("against\nbaseline", (mean) => mean.change_percent, signedPercent),
  ], sweep.geometric_means));
}

function resultsSection(sweep) {
  const state = (row) => (row.verified === "failed" ? "failed" : row.regressed ? "slower" : declined(row).length > 0 ? "declined" : null);
  const urgent = (row) => row.verified === "failed" || row.regressed === true;
  const rows = [...sweep.results].sort((a, b) => urgent(b) - urgent(a));
  return section("Every result", "Failures and regressions first. Choose a heading to sort.", table([
    { title: "workload", value: (row) => row.name, class: "code" },
    { title: "region", value: (row) => row.region || null, class: "code" },
    { title: "core", value: (row) => row.core },
    { title: "variant", value: (row) => row.variant, class: "code wrap" },
    numberColumn("cycles", (row) => row.cost),
    { title: "per", value: (row) => row.cost_per || null },
    numberColumn("speed-up", (row) => row.speedup, times),
    numberColumn("against\nbaseline", (row) => row.change_percent, signedPercent),
    numberColumn("spills", (row) => row.spills || null, whole),
    { title: "bottleneck", value: (row) => row.bottleneck?.kind, cell: (_, row) => ({ tip: row.bottleneck.detail }) },
    { title: "state", value: state, show: (text, row) => tag(text, urgent(row)) },
    { title: "why", value: (row) => row.failure || declined(row)[0]?.reason, class: "wrap" },
  ], rows, { class: "rows" }));
}

show(headlineSection(data), meansSection(data), resultsSection(data));
