# No such core exists: Neoverse V1 with the SVE2 instructions that shuffle=bottom-top emits.
extends: neoverse-v1
name: v1-with-sve2
title: Neoverse V1, imagined with SVE2's bottom and top pairs
target: {features: [+sve2]}
sources:
  imagined: "estimate: timed as V1's SVE adds and shifts"
rules:
  - {name: SVE2 add wide, opcodes: "[SU]ADDW[BT]_Z*", uops: Z, latency: 2, region: integer, class: sve, source: imagined}
  - {name: SVE2 shift long, opcodes: "[SU]SHLL[BT]_Z*", uops: Z1, latency: 2, region: integer, class: sve, source: imagined}
