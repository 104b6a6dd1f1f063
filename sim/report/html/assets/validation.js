// The page of `validate`: predicted against measured.

function signedPercent(value) {
  return `${value > 0 ? "+" : ""}${value.toFixed(1)}%`;
}

function tenths(value) {
  return `${value.toFixed(1)}%`;
}

function accuracySection(validation) {
  const { overall } = validation;
  const things = `${whole(overall.rows)} ${validation.kind === "cases" ? "case" : "counter"}${overall.rows === 1 ? "" : "s"}`;
  return html("section", { class: "answer" },
    html("p", { class: "faint" }, `${validation.input} on ${validation.core}`),
    html("h1", null, validation.comparable ? `Mean error ${tenths(overall.mean_percent)} over ${things}` : "The counters are not of this code"),
    figures(
      [tenths(overall.median_percent), "median error"],
      [percent(overall.within_5_percent), "within 5%"],
      overall.rank_correlation != null && [overall.rank_correlation.toFixed(3), "rank correlation"],
      overall.llvm_mca_mean_percent != null && [tenths(overall.llvm_mca_mean_percent), "llvm-mca's mean error"],
      overall.refused > 0 && [whole(overall.refused), "not simulated"]),
    warnings(validation.warnings));
}

function scatterSection(validation) {
  const seriesOf = (name, key) => ({
    name,
    points: validation.rows.filter((row) => row.measured > 0 && row[key] > 0).map((row) => ({
      x: row.measured,
      y: row[key],
      hollow: key === "llvm_mca",
      tip: `${row.name}\nmeasured ${figure(row.measured)}, ${name} ${figure(row[key])}`,
    })),
  });
  const series = [seriesOf("Portent", "predicted"), seriesOf("llvm-mca", "llvm_mca")].filter((one) => one.points.length > 0);
  return series.length > 0 && section("Predicted against measured", "Above the line the model is too slow; below it, too fast.",
    html("div", { style: "max-width: 620px" },
      chart({ series, x: { title: "measured", log: true }, y: { title: "predicted", log: true }, diagonal: "exact", height: 400 })));
}

function groupsSection(validation) {
  return validation.groups.length > 0 && section("By group", "Absolute errors.", table([
    { title: "group", value: (group) => group.group, class: "wrap" },
    numberColumn("cases", (group) => group.rows, whole),
    numberColumn("mean", (group) => group.mean_percent, tenths),
    numberColumn("median", (group) => group.median_percent, tenths),
    numberColumn("llvm-mca\nmean", (group) => group.llvm_mca_mean_percent, tenths),
  ], validation.groups));
}

function suspectsSection(validation) {
  const change = ({ rows, before_percent: before, after_percent: after }) =>
    (rows > 0 ? `${tenths(before)} to ${tenths(after)} on ${whole(rows)}` : null);
  return validation.suspects.length > 0 && section("Suspects", "Figures of the description whose change lowers the error.", table([
    { title: "change", value: (suspect) => `--set '${suspect.path}=${suspect.to}'`, class: "code wrap" },
    { title: "from", value: (suspect) => suspect.from, class: "code" },
    { title: "rows that chose it", value: (suspect) => change(suspect.fitted) },
    { title: "other rows", value: (suspect) => change(suspect.held_out) },
    { title: "confirmed", value: (suspect) => (suspect.confirmed ? "yes" : "no") },
  ], validation.suspects));
}

function rowsSection(validation) {
  const size = (row) => Math.abs(row.error_percent ?? 0);
  const rows = [...validation.rows].sort((a, b) => size(b) - size(a));
  return section("Every row", "Largest error first. Choose a heading to sort.", table([
    { title: "name", value: (row) => row.name, class: "code wrap" },
    { title: "group", value: (row) => row.group || null },
    numberColumn("measured", (row) => row.measured),
    numberColumn("predicted", (row) => row.predicted),
    numberColumn("error", (row) => row.error_percent, signedPercent),
    { value: (row) => row.error_percent, show: (_, row) => meter(size(row) / 50, size(row) > 5) },
    numberColumn("llvm-mca", (row) => row.llvm_mca),
    { title: "note", value: (row) => row.note || null, class: "wrap" },
  ], rows, { class: "rows" }));
}

show(accuracySection(data), columns(scatterSection(data), groupsSection(data)), suspectsSection(data), rowsSection(data));
