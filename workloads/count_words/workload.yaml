# A scan to the terminator, with loops that end at unpredictable places.
sources: [count_words.c]
function: count_words
params: {n: 16384}
buffers:
  text: {type: u8, count: n+1, fill: random, range: [32, 63], last: 0}
args: [text]
returns: i32
work: n
