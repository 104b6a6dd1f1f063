// The page of `validate`: predicted against measured.

function tenths(value) {
  return `${value.toFixed(1)}%`;
}

function accuracySection(validation) {
  const things = `${whole(validation.scored)} ${validation.kind === "cases" ? "case" : "counter"}${validation.scored === 1 ? "" : "s"}`;
  return html("section", { class: "answer" },
    html("p", { class: "faint" }, `${validation.input} on ${validation.core}`),
    html("h1", null, validation.comparable ? `Mean error ${tenths(validation.mean_error_percent)} over ${things}` : "The counters are not of this code"),
    figures(
      [tenths(validation.median_error_percent), "median error"],
      [percent(validation.within_5_percent), "within 5%"],
      validation.rank_correlation != null && [validation.rank_correlation.toFixed(3), "rank correlation"],
      validation.llvm_mca_mean_error_percent != null && [tenths(validation.llvm_mca_mean_error_percent), "llvm-mca's mean error"],
      validation.refused > 0 && [whole(validation.refused), "not simulated"]),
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
    html("div", { class: "plot" },
      chart({ series, x: { title: "measured", log: true }, y: { title: "predicted", log: true }, diagonal: "exact", height: 400 })));
}

function groupsSection(validation) {
  return validation.groups.length > 0 && section("By group", "Absolute errors.", table([
    { title: "group", value: (group) => group.name, class: "wrap" },
    numberColumn("cases", (group) => group.scored, whole),
    numberColumn("mean", (group) => group.mean_error_percent, tenths),
    numberColumn("median", (group) => group.median_error_percent, tenths),
    numberColumn("llvm-mca\nmean", (group) => group.llvm_mca_mean_error_percent, tenths),
  ], validation.groups));
}

function suspectsSection(validation) {
  const change = ({ rows, error_before_percent: before, error_after_percent: after }) =>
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
